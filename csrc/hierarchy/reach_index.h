/* The reach index makes "is there a way?" a look-up, and keeps it one while the world is edited. It has a condensation
 * of the graph of regions (condensation.h) for each direction. As in a proof, there is no way if the start is enclosed
 * going forward, or the goal going backward.
 *
 * A change only makes summaries stale. A question searches the components from one end, summarises anew the tiles
 * whose gates it has reached, and repeats that until it reaches no more. A patched index can only rule a way out. The
 * proofs that it fails to save earn it credit, and with enough of that it takes in every cached tile and is labelled
 * anew. That is also how it first comes to be.
 *
 * Invariants:
 * - It only ever gives the answer that a search over the regions would, or none.
 * - Without memory it is dropped, and nothing fails.
 * - Only the host's thread uses it. */
#ifndef VP_HIERARCHY_REACH_INDEX_H
#define VP_HIERARCHY_REACH_INDEX_H

#include "rules/cell_eval.h"
#include "tile/build_context.h"

/* ---- Asking ---- */

/* What questions may spend. */
typedef struct {
  uint32_t tiles; /* that may still be summarised, and built if need be; it is counted down */
  bool early;     /* there may well be a way, so spend nothing unless the index already suggests that there is none */
} vp_reach_allowance;

/* Whether one cell can be reached from another; VP_MAYBE if the index cannot tell. It may want chunks. */
vp_status vp_reach_index_query(vp_build_context *context, vp_pos from, vp_pos to, vp_reach_allowance *allowance,
                               vp_tribool *answer);

/* Counts work that the index might have saved, and labels it anew once that is more than labelling costs. */
void vp_reach_index_add_credit(vp_profile *profile, uint64_t regions_searched);
/* Whether there is an index, and no change has reached it since it was labelled. */
bool vp_reach_index_is_exact(const vp_profile *profile);

/* ---- Changes and eviction ---- */

/* The hook `cells_changed`. */
void vp_reach_index_invalidate(vp_profile *profile, bool backward, vp_box cells, vp_change_kind kind, vp_box chunks);

/* Whether it has a reference to this tile of the chunk. */
bool vp_reach_index_holds(const vp_profile *profile, bool backward, vp_pos chunk, const vp_tile *tile);
/* Lets go of the chunk's tile, and keeps its summary. */
void vp_reach_index_detach(vp_profile *profile, bool backward, vp_pos chunk);

/* In bytes, without the tiles that it holds. */
size_t vp_reach_index_size(const vp_profile *profile);
/* Frees the index, if there is one, and forgets the credit. */
void vp_reach_index_drop(vp_profile *profile);

#endif
