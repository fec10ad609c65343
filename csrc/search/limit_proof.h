/* Shows that no path keeps within a limit on its cost or on the blocks that it places, by a search backward from the
 * goals, cell by cell.
 *
 * The end of a digger's or a builder's path is often its dear part. A search from the start does not know that, and
 * tries all the cheap ground first. One from the goals pays at once, and soon has nothing left within the limit.
 * It leaves out all that can only rule a path out, such as its own edits, so it can fail to prove but cannot be wrong.
 */
#ifndef VP_SEARCH_LIMIT_PROOF_H
#define VP_SEARCH_LIMIT_PROOF_H

#include "base/heap.h"
#include "rules/bound.h"
#include "search/goals.h"

typedef struct {
  vp_limit limit; /* VP_LIMIT_MAX_COST or VP_LIMIT_BLOCKS */
  uint32_t most;
  vp_bound bound; /* admissible; for VP_LIMIT_MAX_COST */
  vp_pos start;
  const vp_goals *goals;
} vp_limit_claim;

/* All zero at first; it keeps its buffers from one search to the next. */
typedef struct {
  vp_limit_claim claim;
  vp_tile_set tile_set;
  vp_heap queue; /* a priority, above the number of a search tile and a cell */
  uint32_t seeded_goals;
  uint64_t current; /* the entry that is out of the queue and not expanded yet, or 0 */
  uint64_t expansions;
  bool has_pruned; /* so it is the limit that stops it, and not the terrain */
} vp_limit_proof;

/* Whether the goals are a few cells, which is what it needs. */
bool vp_limit_proof_suits(const vp_goals *goals);

void vp_limit_proof_begin(vp_memory *memory, vp_limit_proof *proof, const vp_limit_claim *claim);

/* VP_OK once it has done so much work in all, or VP_PENDING if time is up before. Its answers are VP_LIMIT, and
 * VP_NOT_FOUND when it cannot tell. */
vp_status vp_limit_proof_run(vp_limit_proof *proof, vp_run_context *run_context, uint64_t work);

/* In bytes. */
size_t vp_limit_proof_size(const vp_limit_proof *proof);

/* Lets go of its tiles. */
void vp_limit_proof_end(vp_memory *memory, vp_limit_proof *proof);
void vp_limit_proof_free(vp_memory *memory, vp_limit_proof *proof);

#endif
