/* Decides whether there is a way at all, on the graph of regions alone. One side spreads from the start and one
 * backward from the goals, so that it ends as soon as either is enclosed, even in an endless world. */
#ifndef VP_SEARCH_PROOF_H
#define VP_SEARCH_PROOF_H

#include "base/heap.h"
#include "search/goals.h"

typedef struct {
  vp_search_tile *search_tile;
  uint32_t region;
} vp_reached;

/* All the regions that one end reaches, or is reached from. All zero at first; it keeps its buffers. */
typedef struct {
  vp_tile_set tile_set;
  VP_ARRAY(vp_reached) reached;
  vp_heap queue;
  vp_box toward;    /* regions nearer this come first */
  vp_box bounds;    /* chunks outside are passed over */
  uint32_t current; /* the region being spread from + 1 */
  bool unknown;
  uint64_t effort;
} vp_reach_set;

void vp_reach_set_begin(vp_memory *memory, vp_reach_set *reach_set, bool backward, vp_box toward);
vp_status vp_reach_set_add(vp_reach_set *reach_set, vp_run_context *run_context, vp_pos pos);
static inline bool vp_reach_set_spent(const vp_reach_set *reach_set) {
  return !reach_set->current && !reach_set->queue.count;
}
/* The region that the next vp_reach_set_spread() follows the links of. The reach set must not be spent. */
vp_reached vp_reach_set_next(vp_reach_set *reach_set);
vp_status vp_reach_set_spread(vp_reach_set *reach_set, vp_run_context *run_context);
void vp_reach_set_free(vp_memory *memory, vp_reach_set *reach_set);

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
static inline uint32_t vp_proof_search_tiles(const vp_proof *proof) {
  return proof->sides[0].tile_set.list.count + proof->sides[1].tile_set.list.count;
}
static inline uint64_t vp_proof_effort(const vp_proof *proof) {
  return proof->sides[0].effort + proof->sides[1].effort;
}
void vp_proof_end(vp_memory *memory, vp_proof *proof);

#endif
