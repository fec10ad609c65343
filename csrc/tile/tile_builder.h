/* A tile in the making. survey.c finds its nodes and moves as bit planes, arcs.c turns those into each node's list
 * of arcs, and assemble.c packs the result. */
#ifndef VP_TILE_TILE_BUILDER_H
#define VP_TILE_TILE_BUILDER_H

#include "rules/cell_eval.h"
#include "tile/profile.h"

typedef struct {
  const vp_compiled_move *move;
  const vp_plane *cells;
} vp_move_plane;

typedef struct {
  vp_profile *profile;
  vp_build_scratch *scratch;
  vp_plane_eval plane_eval;
  vp_cell_eval cell_eval;
  vp_pos chunk, corner;
  bool backward;
  vp_box reach; /* the cells, about a cell of the chunk, that decide its types and arcs */

  const vp_plane *nodes;
  const vp_plane *needs_cell_eval; /* cells near shapes, which the cell eval decides one by one */
  vp_plane unknown_cells;
  vp_move_plane *moves;
  uint32_t move_count, node_count;
  bool mixed;
  uint8_t type; /* of every node, unless they are mixed */
  uint16_t cells[VP_CHUNK_CELLS];
  uint32_t lists[VP_CHUNK_CELLS]; /* by node */
  uint8_t types[VP_CHUNK_CELLS];  /* by cell, if they are mixed */
} vp_tile_builder;

/* masks.c: for each of some cells, a bit for each plane that has it, in whole words. A plane may be NULL. NULL without
 * memory.
 */
uint64_t *vp_tile_builder_masks(vp_tile_builder *builder, const vp_plane *const *planes, uint32_t plane_count,
                                const uint16_t *cells, uint32_t count);
/* The cells, about a move's start or in a backward tile builder its end, that decide it. */
vp_box vp_tile_builder_move_reach(const vp_tile_builder *builder, const vp_directed_move *directed_move, int32_t dy);
/* Notes that these cells of the chunk depend on unloaded ones within `reach`, and wants what can be asked for. */
void vp_tile_builder_note_unknown(vp_tile_builder *builder, vp_box local, vp_box reach);
/* Unpacks the cells nearest the chunk for the cell eval, once. */
void vp_tile_builder_unpack(vp_tile_builder *builder);
/* Whether any chunk within the tile builder's reach of these cells may hold a material for which `test` is true. */
bool vp_tile_builder_may_hold(vp_tile_builder *builder, const vp_plane *cells, bool (*test)(const vp_trait *));

static inline vp_pos vp_tile_builder_offset(const vp_tile_builder *builder, const vp_directed_move *directed_move,
                                            int32_t dy) {
  return builder->backward ? vp_sub(vp_at(0, 0, 0), vp_directed_move_offset(directed_move, dy))
                           : vp_directed_move_offset(directed_move, dy);
}

static inline vp_arc vp_tile_builder_arc(const vp_tile_builder *builder, uint32_t directed_move_index, int32_t dy,
                                         uint32_t cost, int32_t feet) {
  const vp_directed_move *directed_move = &builder->profile->rules.directed_moves.items[directed_move_index];
  vp_pos by = vp_tile_builder_offset(builder, directed_move, dy);
  return (vp_arc){cost,
                  (int16_t)by.y,
                  (int8_t)by.x,
                  (int8_t)by.z,
                  (uint16_t)directed_move_index,
                  (uint8_t)feet,
                  (uint8_t)directed_move->edit};
}

static inline vp_box vp_tile_builder_chunks(const vp_tile_builder *builder) {
  return vp_box_chunks(vp_box_grow(vp_chunk_box(builder->chunk), builder->reach));
}

#endif
