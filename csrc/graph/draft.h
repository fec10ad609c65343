/* A chart in the making. survey.c finds its nodes and moves as bit planes, arcs.c turns those into each node's list
 * of arcs, and assemble.c packs the result. */
#ifndef VP_GRAPH_DRAFT_H
#define VP_GRAPH_DRAFT_H

#include "graph/kind.h"

/* With no more nodes than this, a chart is a volume only for an agent that digs or builds. */
enum { VP_VOLUME_NODES = 1280 };

typedef struct {
  const vp_compiled_move *move;
  const vp_plane *cells;
} vp_move_plane;

typedef struct {
  vp_kind *kind;
  vp_workshop *workshop;
  vp_sieve sieve;
  vp_judge judge;
  vp_pos chunk, corner;
  bool backward;
  vp_box reach; /* the cells, about a cell of the chunk, that decide its types and arcs */

  const vp_plane *nodes;
  const vp_plane *special; /* cells near shapes, which the judge decides one by one */
  vp_plane doubts;
  vp_move_plane *moves;
  uint32_t move_count, node_count;
  bool mixed;
  uint8_t type; /* of every node, unless they are mixed */
  uint16_t cells[VP_CHUNK_CELLS];
  uint32_t lists[VP_CHUNK_CELLS]; /* by node */
  uint8_t types[VP_CHUNK_CELLS];  /* by cell, if they are mixed */
} vp_draft;

/* Whether either has succeeded is for the workshop's view to say. */
void vp_survey(vp_draft *draft);
void vp_list_arcs(vp_draft *draft);
/* The finished chart, which may be one that the kind shares among chunks, or NULL for want of memory. */
vp_chart *vp_draft_pack(vp_kind *kind, const vp_draft *draft, bool saw_absent);

/* masks.c: for each of some cells, a bit for each plane that has it, in whole words. A plane may be NULL. NULL without
 * memory.
 */
uint64_t *vp_draft_masks(vp_draft *draft, const vp_plane *const *planes, uint32_t plane_count, const uint16_t *cells,
                         uint32_t count);
/* The cells, about a move's start or in a backward draft its end, that decide it. */
vp_box vp_draft_move_reach(const vp_draft *draft, const vp_way *way, int32_t dy);
/* Notes that these cells of the chunk depend on unloaded ones within `reach`, and wants what can be asked for. */
void vp_draft_doubt(vp_draft *draft, vp_box local, vp_box reach);
/* Unpacks the cells nearest the chunk for the judge, once. */
void vp_draft_unpack(vp_draft *draft);
/* Whether any chunk within the draft's reach of these cells may hold a material for which `test` is true. */
bool vp_draft_may_hold(vp_draft *draft, const vp_plane *cells, bool (*test)(const vp_trait *));

static inline vp_pos vp_draft_offset(const vp_draft *draft, const vp_way *way, int32_t dy) {
  return draft->backward ? vp_sub(vp_at(0, 0, 0), vp_way_offset(way, dy)) : vp_way_offset(way, dy);
}

static inline vp_arc vp_draft_arc(const vp_draft *draft, uint32_t way_index, int32_t dy, uint32_t cost, int32_t feet) {
  const vp_way *way = &draft->kind->rules.ways.items[way_index];
  vp_pos by = vp_draft_offset(draft, way, dy);
  return (vp_arc){cost,          (int16_t)by.y,     (int8_t)by.x, (int8_t)by.z, (uint16_t)way_index,
                  (uint8_t)feet, (uint8_t)way->edit};
}

#endif
