/* A proof on a relaxation of the graph, for a barrier that can be seen from above, such as a ravine or a wall. It needs
 * no tile, which matters for an agent that edits: to enclose its side of a ravine takes thousands of dear ones.
 *
 * A node of the relaxation is a column of one chunk in which the agent can be at some height. It leads to every such
 * column that lies within the box around the agent's moves, and along links. Every real way is a way in it, so if one
 * side of a bidirectional flood is enclosed without meeting the other, there is no way. If they meet, nothing is shown.
 *
 * Each side first spreads towards the other's end. If that does not lead there, it turns outward, so that a side which
 * is too large to enclose soon shows it by its extent.
 *
 * - It holds no cells, so its verdict is only for a world that has not been edited since it began.
 * - A run can be interrupted, for a chunk or for time, and repeated with the same result. */
#ifndef VP_SEARCH_RELAXED_PROOF_H
#define VP_SEARCH_RELAXED_PROOF_H

#include "base/columns.h"
#include "rules/links.h"
#include "search/proof.h"

typedef struct {
  vp_pos chunk;
  vp_columns nodes;
  vp_columns reached[VP_PROOF_SIDES];
  bool is_queued[VP_PROOF_SIDES];
} vp_relaxed_chunk;

typedef struct {
  vp_box end;    /* the start, or the cells that may meet the goal */
  vp_heap queue; /* a priority above the number of a chunk */
  vp_box extent; /* around the chunks that it has expanded */
  uint32_t expansions;
  bool has_taken_link; /* so its extent says nothing of its size */
} vp_relaxed_side;

/* All zero at first. It keeps its buffers from one search to the next. */
typedef struct {
  VP_ARRAY(vp_relaxed_chunk) chunks;
  vp_map numbers; /* by chunk; one more than its index in `chunks` */
  vp_relaxed_side sides[VP_PROOF_SIDES];
  vp_directed_links links;
  bool is_seeded;
  uint32_t current; /* the chunk that is out of a queue and not yet expanded, or VP_NO_ITEM */
  vp_proof_side current_side;
} vp_relaxed_proof;

void vp_relaxed_proof_begin(vp_memory *memory, vp_relaxed_proof *proof, vp_pos start, vp_box goal);

/* VP_UNREACHABLE if there is no way, VP_LIMIT if both sides are too large for any proof to enclose, VP_NOT_FOUND if it
 * cannot tell, and VP_PENDING if time is up. */
vp_status vp_relaxed_proof_run(vp_relaxed_proof *proof, vp_run_context *context, const vp_traits *traits);

size_t vp_relaxed_proof_size(const vp_relaxed_proof *proof);
void vp_relaxed_proof_free(vp_memory *memory, vp_relaxed_proof *proof);

#endif
