/* Decides whether there is a way at all, on the graph of regions alone. One side spreads from the start and one
 * backward from the goals, so that it ends as soon as either is enclosed, even in an endless world. */
#ifndef VP_SEARCH_PROOF_H
#define VP_SEARCH_PROOF_H

#include "base/heap.h"
#include "search/goals.h"

typedef struct {
  vp_slot *slot;
  uint32_t region;
} vp_reached;

/* All the regions that one end reaches, or is reached from. All zero at first; it keeps its buffers. */
typedef struct {
  vp_shelf shelf;
  VP_ARRAY(vp_reached) reached;
  vp_heap queue;
  vp_box toward;    /* regions nearer this come first */
  vp_box bounds;    /* chunks outside are passed over */
  uint32_t current; /* the region being spread from + 1 */
  bool in_doubt;
  uint64_t effort;
} vp_closure;

void vp_closure_begin(vp_memory *memory, vp_closure *closure, bool backward, vp_box toward);
vp_status vp_closure_add(vp_closure *closure, vp_runner *runner, vp_pos pos);
static inline bool vp_closure_spent(const vp_closure *closure) { return !closure->current && !closure->queue.count; }
/* The region that the next vp_closure_spread() follows the links of. The closure must not be spent. */
vp_reached vp_closure_next(vp_closure *closure);
vp_status vp_closure_spread(vp_closure *closure, vp_runner *runner);
void vp_closure_free(vp_memory *memory, vp_closure *closure);

typedef struct {
  vp_closure sides[2]; /* forward, backward */
  vp_pos start;
  const vp_goals *goals;
  bool started;
  bool one_sided;   /* the goals are boundless, or the backward side has nothing more to tell */
  uint32_t seeded;  /* the goals whose regions are on the backward side */
  uint64_t scanned; /* chunks of the next goal */
  bool goal_exists;
  uint32_t slots_when_spent; /* how many both sides held when one ran out, in doubt */
  bool paused_at_goal;
  vp_pos found; /* a cell that meets a goal and can be reached */
} vp_proof;

void vp_proof_begin(vp_memory *memory, vp_proof *proof, vp_pos start, const vp_goals *goals, bool doubtful_goals);
/* One step: VP_PENDING, or VP_OK, VP_UNREACHABLE, VP_UNLOADED or VP_BAD_GOAL. With `backward_only` it may also give
 * VP_NOT_FOUND, when that side cannot tell. After VP_OK with `each_goal`, further steps find further goals. */
vp_status vp_proof_step(vp_proof *proof, vp_runner *runner, bool backward_only, bool each_goal);
static inline uint32_t vp_proof_slots(const vp_proof *proof) {
  return proof->sides[0].shelf.list.count + proof->sides[1].shelf.list.count;
}
static inline uint64_t vp_proof_effort(const vp_proof *proof) {
  return proof->sides[0].effort + proof->sides[1].effort;
}
void vp_proof_end(vp_memory *memory, vp_proof *proof);

#endif
