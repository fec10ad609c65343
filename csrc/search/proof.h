/* Decides whether there is a way at all, on the graph of regions alone. One side spreads from the start and one
 * backward from the goals, so that it ends as soon as either is enclosed, even in an endless world. */
#ifndef VP_SEARCH_PROOF_H
#define VP_SEARCH_PROOF_H

#include "search/goals.h"
#include "search/reach_set.h"

typedef struct {
  vp_reach_set sides[2]; /* forward, backward */
  vp_pos start;
  const vp_goals *goals;
  bool started;
  bool one_sided;   /* the goals are boundless, or the backward side has nothing more to tell */
  uint32_t seeded;  /* the goals whose regions are on the backward side */
  uint64_t scanned; /* chunks of the next goal */
  bool goal_exists;
  uint32_t search_tiles_when_spent; /* how many both sides held when one ran out, in doubt */
  bool paused_at_goal;
  vp_pos found; /* a cell that meets a goal and can be reached */
} vp_proof;

void vp_proof_begin(vp_memory *memory, vp_proof *proof, vp_pos start, const vp_goals *goals, bool unknown_goals);
/* One step: VP_PENDING, or VP_OK, VP_UNREACHABLE, VP_UNLOADED or VP_BAD_GOAL. With `backward_only` it may also give
 * VP_NOT_FOUND, when that side cannot tell. After VP_OK with `each_goal`, further steps find further goals. */
vp_status vp_proof_step(vp_proof *proof, vp_run_context *run_context, bool backward_only, bool each_goal);
static inline uint32_t vp_proof_tile_count(const vp_proof *proof) {
  return proof->sides[0].tile_set.list.count + proof->sides[1].tile_set.list.count;
}
static inline uint64_t vp_proof_effort(const vp_proof *proof) {
  return proof->sides[0].effort + proof->sides[1].effort;
}
void vp_proof_end(vp_memory *memory, vp_proof *proof);

#endif
