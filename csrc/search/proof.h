/* A proof decides whether there is a way at all, by a bidirectional search on the graph of regions alone.
 *
 * One side spreads from the start and one backward from the goals. It ends as soon as either is enclosed, which makes
 * it finite even in an endless world. A side that has met unloaded cells proves nothing by running out. */
#ifndef VP_SEARCH_PROOF_H
#define VP_SEARCH_PROOF_H

#include "search/goals.h"
#include "search/reach_set.h"

/* The end that a flood begins at: the start, or the goals. A digger's search takes turns between the same two. */
typedef enum { VP_PROOF_FORWARD, VP_PROOF_BACKWARD, VP_PROOF_SIDES } vp_proof_side;

static inline vp_proof_side vp_other_side(vp_proof_side side) {
  return side == VP_PROOF_FORWARD ? VP_PROOF_BACKWARD : VP_PROOF_FORWARD;
}

typedef enum {
  VP_FORWARD_UNSEEDED, /* the start is still to be added */
  VP_FORWARD_SEEKING,  /* its next region is still to be searched for a goal */
  VP_FORWARD_AT_GOAL   /* its next region has been reported to hold one, and is still to be expanded */
} vp_forward_state;

/* All zero at first; its sides keep their buffers from one search to the next. */
typedef struct {
  vp_reach_set sides[VP_PROOF_SIDES];
  vp_pos start;
  const vp_goals *goals;

  vp_forward_state forward_state;
  bool forward_only;      /* a goal is unbounded, or the backward side has nothing more to tell */
  uint32_t seeded_goals;  /* those whose regions are on the backward side */
  uint64_t seeded_chunks; /* of the next goal */
  uint32_t tile_limit;    /* UINT32_MAX until a side runs out among unloaded cells; then where the other gives up */

  uint32_t stale_tiles[VP_PROOF_SIDES]; /* so many of each side's first tiles are still to be refreshed */

  bool goal_exists; /* the agent can be in some cell that meets a goal, or that is taken for granted */
  vp_pos found;     /* a cell that meets a goal and can be reached */
} vp_proof;

/* With `unknown_goals`, more cells might meet a goal if more were loaded. */
void vp_proof_begin(vp_memory *memory, vp_proof *proof, vp_pos start, const vp_goals *goals, bool unknown_goals);

/* Begins a proof that has found no way again, for a world that has been edited and for ends that may have moved. A side
 * that was enclosed is refreshed instead of searched anew. After this, VP_OK only means that there may be a way. */
void vp_proof_resume(vp_memory *memory, vp_proof *proof, vp_pos start, bool unknown_goals);

/* Lets go of its tiles. */
void vp_proof_end(vp_memory *memory, vp_proof *proof);

/* Expands one region, seeds one chunk, or refreshes some tiles. Returns VP_PENDING, or an answer: VP_OK,
 * VP_UNREACHABLE, VP_UNLOADED or VP_BAD_GOAL. With `backward_only` it may also return VP_NOT_FOUND, when that side
 * cannot tell. With `each_goal`, VP_OK comes with a cell in `found`, and further calls find further goals. */
vp_status vp_proof_advance(vp_proof *proof, vp_run_context *run_context, bool backward_only, bool each_goal);

/* Advances it until it has an answer, has used more than so much effort in all, or time is up. */
vp_status vp_proof_run(vp_proof *proof, vp_run_context *run_context, bool backward_only, uint64_t effort);

static inline uint32_t vp_proof_tile_count(const vp_proof *proof) {
  return proof->sides[VP_PROOF_FORWARD].tile_set.list.count + proof->sides[VP_PROOF_BACKWARD].tile_set.list.count;
}

static inline uint64_t vp_proof_effort(const vp_proof *proof) {
  return proof->sides[VP_PROOF_FORWARD].effort + proof->sides[VP_PROOF_BACKWARD].effort;
}

#endif
