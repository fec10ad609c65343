/* The type and the arcs of single cells of a builder's chunk, as the memoized cell evaluator gives them. A build uses
 * this near shapes and hazards, where bit planes cannot decide. */
#ifndef VP_TILE_CELL_QUERIES_H
#define VP_TILE_CELL_QUERIES_H

#include "tile/memo_eval.h"
#include "tile/tile_builder.h"

/* Allows questions about a box of the chunk's cells, besides any earlier box. Its work grows with the box. False if the
 * view has failed. */
bool vp_cell_queries_prepare(vp_tile_builder *builder, vp_box local);

/* The same for a build that was paused. It may be on another thread by now, so nothing of the earlier memo is used. */
bool vp_cell_queries_resume(vp_tile_builder *builder, vp_box local);

/* Sets each cell's type, as vp_memo_eval_type() gives it. The caller notes a cell that is unknown. */
void vp_query_types(vp_tile_builder *builder, const uint16_t *cells, uint32_t count, uint32_t *types);

/* Sets the scratch's `memo_arcs` to a node's arcs, heading by heading. It may note the cell as unknown. False if the
 * view has failed. `hints` is NULL, or points to the node's first from vp_query_hints(). */
bool vp_query_arcs(vp_tile_builder *builder, uint32_t cell, const uint32_t *hints);

/* Looks up to VP_TRIE_BATCH nodes up together, which is faster. `hints` gets a row of that length for each of the
 * memo's headings, with a column for each node. Nodes whose columns are equal, and free of VP_NO_ANSWER, have equal
 * arcs. */
void vp_query_hints(const vp_tile_builder *builder, const uint16_t *cells, uint32_t count, uint32_t *hints);

/* Makes the builder's reach cover the deepest moves that the queries so far have tried. */
void vp_cell_queries_extend_reach(vp_tile_builder *builder);

/* The memo that holds the arcs. */
vp_cell_memo *vp_cell_queries_memo(const vp_tile_builder *builder);

#endif
