/* The working memory of one query, and a pool of it, so that a warm query allocates little more than its path.
 *
 * A workspace belongs to one search at a time. In the pool it keeps its buffers, but holds no tile and no cells. */
#ifndef VP_QUERY_WORKSPACE_H
#define VP_QUERY_WORKSPACE_H

#include "search/astar_state.h"
#include "search/escape.h"
#include "search/flood.h"
#include "search/implicit_astar.h"
#include "search/limit_proof.h"
#include "search/proof.h"
#include "search/relaxed_proof.h"
#include "tile/paused_build.h"

/* The steps of a path from `first` to `last`, which cost `gain` more than they might. */
typedef struct {
  uint32_t first, last, gain;
} vp_detour;

/* Where a short cut leaves a path and rejoins it, by the steps of that path; and the second step in the new one. */
typedef struct {
  uint32_t leaves, rejoins, rejoins_as;
} vp_splice;

/* In the order of their steps. No two overlap. */
typedef struct {
  vp_detour items[VP_MOST_DETOURS];
  uint32_t count;
  uint32_t usual_factor; /* what a stretch of this path may cost over its bound without being one, in units of VP_ONE */
  uint64_t work;         /* of the searches for the detour at hand */
  bool is_improving;     /* that detour has had its greedy search */
  bool has_run_out;      /* the last search for a short cut used all of its allowance */
  vp_splice splice;      /* of the path that is being checked */
} vp_detours;

typedef struct vp_workspace {
  struct vp_workspace *next; /* in the pool */
  vp_astar astar;
  vp_implicit_astar implicit[VP_PROOF_SIDES];
  vp_detours detours; /* that are yet to be tried */
  vp_proof proof;
  /* For a round trip, the way back; for a digger or a builder, the way without edits; for a partial path, the way to
   * any cell that is nearer than its end. No query needs two of these at once. */
  vp_proof second_proof;
  vp_limit_proof limit_proof;
  vp_relaxed_proof relaxed_proof;
  vp_resolved_goal nearer_items[VP_MOST_GOALS_FOR_NEARER_PROOF];
  vp_goals nearer_goals; /* of `nearer_items` */
  vp_paused_build paused_build;
  vp_view view;
  vp_escape escape;
  vp_directed_links directed_links; /* scratch for setting a heuristic */
  vp_flood flood;                   /* it uses the tile set of `astar`, and is counted in its expansions */
} vp_workspace;

/* Under the world's lock. All zero is empty. */
typedef struct {
  vp_workspace *first;
  uint32_t count;
} vp_workspace_pool;

/* With the lock held: a spare workspace, or NULL. */
vp_workspace *vp_workspace_take_spare(vp_workspace_pool *pool);
/* Lets go of the tiles and the nodes of A* and of the proofs that serve one attempt, and counts its work from nothing.
 */
void vp_workspace_drop_attempts(vp_memory *memory, vp_workspace *workspace);
/* Lets go of all that the workspace holds, then keeps it in the pool or frees it. Takes the lock. */
void vp_workspace_give_back(vp_world *world, vp_workspace_pool *pool, vp_workspace *workspace);
/* With the lock held: in bytes. */
size_t vp_workspace_pool_size(const vp_workspace_pool *pool);

void vp_workspace_pool_free(vp_memory *memory, vp_workspace_pool *pool);

#endif
