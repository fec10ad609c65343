/* A tile while it is being built, and the operations that the stages of a build share.
 *
 * A builder and all that it points to live in the build scratch, until the next build. The stages return no status:
 * lack of memory and wanted chunks are noted in the scratch's view, and the builder's contents count only while that
 * view's status is VP_OK. */
#ifndef VP_TILE_TILE_BUILDER_H
#define VP_TILE_TILE_BUILDER_H

#include "rules/cell_eval.h"
#include "tile/profile.h"

/* A builder's reach always covers the moves down to this dy. A deeper move adds to it only where it is tried, so that
 * an agent that can fall far does not make every tile depend on the cells far below. */
enum { VP_SHALLOW_DY = -1 };

/* A move, and the nodes that have it. */
typedef struct {
  const vp_compiled_move *move;
  const vp_plane *cells;
} vp_move_plane;

typedef struct {
  vp_profile *profile;
  vp_build_scratch *scratch;
  vp_plane_eval plane_eval;
  vp_cell_eval cell_eval;
  struct vp_cell_queries *queries; /* NULL until vp_cell_queries_prepare() */
  vp_pos chunk, corner;
  bool backward;
  const vp_plane *scope; /* the cells that are evaluated: all, or a patch's dirty ones */

  /* In time slices, a build that is listing arcs is paused. Before that it is broken off, and only its memo is kept. */
  double deadline;                    /* or 0 */
  double least_seconds;               /* that it goes on for in any case, from its first look at the clock */
  bool broken_off;                    /* the view is then marked as failed, which stops every stage */
  struct vp_arc_builder *arc_builder; /* while arcs are being listed */

  /* What the tile depends on. */
  vp_box reach; /* the cells, relative to a cell of the chunk, that decide its types and arcs */

  vp_plane unknown_cells;

  /* What vp_classify() finds. */
  const vp_plane *nodes;
  const vp_plane *needs_cell_eval; /* the nodes near shapes or hazards, which are in no move plane */
  vp_move_plane *moves;            /* those that some node has, in the order of the program */
  uint32_t move_count, node_count;
  bool mixed_types;
  uint8_t type; /* of every node, unless the types are mixed */

  /* As in a vp_tile. */
  uint32_t patched_from, pool_count_when_whole;
  vp_dirty_cells patched_cells;

  /* These start uncleared, and must stay last. */
  uint16_t cells[VP_CHUNK_CELLS]; /* by node; until the nodes are known, scratch for lists of cells */
  uint32_t lists[VP_CHUNK_CELLS]; /* by node: where its list starts in the scratch's pool; until then, scratch */
  uint8_t types[VP_CHUNK_CELLS];  /* by cell, if the types are mixed */
} vp_tile_builder;

/* Never at its first call, so each turn gets further. */
static inline bool vp_tile_builder_is_late(vp_tile_builder *builder) {
  if (builder->deadline == 0) {
    return false;
  }
  double now = vp_clock();
  if (builder->least_seconds > 0) {
    builder->deadline = fmax(builder->deadline, now + builder->least_seconds);
    builder->least_seconds = 0;
  }
  return now >= builder->deadline;
}

/* Clears `mixed_types` if all the nodes have one type after all. */
void vp_tile_builder_merge_equal_types(vp_tile_builder *builder);

/* ---- Moves, in the builder's direction ---- */

/* One of the scratch's `directed_links` as a tile with these nodes has it. False if it has none there: a link is taken
 * only from a node where the agent can be without an edit. */
bool vp_tile_builder_link(const vp_tile_builder *builder, const vp_tile *tile, uint32_t index, vp_off_grid_link *link);

/* The cells that decide a move, relative to the node that has it. */
vp_box vp_tile_builder_move_reach(const vp_tile_builder *builder, const vp_directed_move *move, int32_t dy);

/* ---- Arcs, once they are listed ---- */

/* As vp_arcs_of(). The numbers are those of the scratch's `arcs`. */
static inline const uint32_t *vp_tile_builder_arcs_of(const vp_tile_builder *builder, uint32_t node) {
  return builder->scratch->pool.items + builder->lists[node];
}

/* Whether an arc of the node leads to one of these cells, which are relative to the builder's corner. */
bool vp_tile_builder_has_arc_into(const vp_tile_builder *builder, uint32_t node, vp_box cells);

/* ---- The cells around the chunk ---- */

/* The chunks within the builder's reach. */
static inline vp_box vp_tile_builder_chunks(const vp_tile_builder *builder) {
  return vp_box_chunks(vp_box_grow(vp_chunk_box(builder->chunk), builder->reach));
}

/* The builder's cells, relative to its corner, that have some cell of a chunk within `reach`. There may be none. */
vp_box vp_tile_builder_readers(const vp_tile_builder *builder, vp_pos chunk, vp_box reach);

/* Whether one of vp_tile_builder_chunks() is within reach of any of these cells. */
bool vp_tile_builder_reaches(const vp_tile_builder *builder, const vp_plane *cells, vp_pos chunk);

/* Whether any chunk within reach of these cells has a material in its palette for which `test` is true. */
bool vp_tile_builder_may_hold(vp_tile_builder *builder, const vp_plane *cells, bool (*test)(const vp_trait *));

/* Unpacks the cells nearest the chunk into the view's dense box, unless that has been done. */
void vp_tile_builder_unpack(vp_tile_builder *builder);

/* Marks the chunks that have unloaded cells within `reach` of a box of the chunk's cells, and wants those that can be
 * asked for. */
void vp_tile_builder_note_unknown(vp_tile_builder *builder, vp_box local, vp_box reach);

/* The same for one cell, which is also added to `unknown_cells`. */
void vp_tile_builder_note_unknown_cell(vp_tile_builder *builder, uint32_t cell, vp_box reach);

/* ---- Move masks ----
 * A cell's move mask has a bit for each of the builder's move planes that has the cell. */

enum { VP_MOVE_MASK_WORD_BITS = 64 };

/* The length of one mask, which is at least one word. */
static inline uint32_t vp_move_mask_words(const vp_tile_builder *builder) {
  uint32_t words = (builder->move_count + VP_MOVE_MASK_WORD_BITS - 1) / VP_MOVE_MASK_WORD_BITS;
  return words > 0 ? words : 1;
}

/* The masks of `count` cells, one after another. NULL without memory. */
uint64_t *vp_tile_builder_masks(vp_tile_builder *builder, const uint16_t *cells, uint32_t count);

#endif
