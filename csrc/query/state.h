/* A query from start to finish, as a state machine that any thread can take up where another left it. */
#ifndef VP_QUERY_SEARCH_H
#define VP_QUERY_SEARCH_H

#include "search/astar_state.h"
#include "search/flood.h"
#include "search/proof.h"
#include "search/snap.h"

/* The working memory of one search. A few are kept for the next. */
typedef struct vp_workspace {
  struct vp_workspace *next;
  vp_astar astar;
  vp_proof proof, return_proof;
  vp_view view;
  vp_directed_links directed_links;
  vp_flood flood; /* on the A* search's tile set, and counted in its steps */
} vp_workspace;

typedef enum {
  VP_STAGE_SNAP_ENDS,
  VP_STAGE_WALK_ONLY,
  VP_STAGE_WITH_EDITS,
  VP_STAGE_START_ATTEMPT,
  VP_STAGE_EXPAND,
  VP_STAGE_BUILD_PATH,
  VP_STAGE_PROVE,
  VP_STAGE_PROVE_RETURN,
  VP_STAGE_FLOOD,
  VP_STAGE_ENDED
} vp_stage;
typedef enum { VP_UNSUBMITTED, VP_WAITING, VP_READY, VP_RUNNING, VP_LACKING, VP_FINISHED, VP_DELIVERED } vp_job_state;

/* How far one try at a query has come. All zero at its start. */
typedef struct {
  vp_stage stage;
  uint32_t placed; /* ends that have been snapped: the start, then the goals */
  vp_snap_scan snap_scan;
  vp_pos start;
  bool unknown_goals, unknown_return, proof_begun;
  uint64_t batch_end; /* the step at which the search next looks up from its work */
  bool known_reachable, proof_idle;
  vp_status proven;           /* why there is no way, if that is known already; VP_OK if not */
  bool closing_in;            /* the goal is given up, and the search is for the partial path's end */
  vp_resolved_goal last_stop; /* that end */
  uint32_t tries;             /* passes that have been started */
  bool aimed;                 /* the pass has begun, and is being seeded */
  bool exact, by_cells, by_superclusters;
  bool seeded;           /* a pass of scout.c is under way */
  uint64_t scouting_end; /* the step at which it is given up */
  uint32_t block_pressure, replays_failed;
  uint64_t looks_back_late; /* the work after which the backward side starts, whatever it has to build */
  uint32_t sources;         /* of a flood, that have been seeded, */
  uint64_t source_cells;    /* and how many cells of the next */
} vp_progress;

struct vp_search {
  vp_owned owned;
  vp_world *world;
  vp_agent *agent;
  vp_profile *profile;
  vp_query query;         /* with no goals: those are below */
  bool floods;            /* for a field: backward from the goals, to every cell within max_cost */
  vp_goals goals, sought; /* as asked; as searched for just now */
  vp_pos *given;          /* each goal's position before snapping */

  uint32_t round, restarts;
  uint64_t edits_at_start, changes_at_start, invalidations_at_start;
  vp_progress progress;
  vp_workspace *workspace;
  vp_traits *traits;
  vp_wants wanted;
  bool counted_running, submitted, confirmed; /* the host's thread alone uses these */

  vp_outcome outcome;
  vp_path *path;
  VP_ARRAY(vp_pos) unloaded;

  struct { /* under the world's lock */
    vp_job_state state;
    bool cancelled, active;
    int32_t priority;
    uint64_t ticket, turn;
    uint32_t heap_index;
    struct vp_search *previous, *next;
  } job;
};

/* A world, with what its queries share. Every vp_world is the first member of one. All is under the world's lock. */
typedef struct {
  vp_world world;
  struct vp_jobs *jobs;
  vp_workspace *spare_workspaces;
  uint32_t spare_workspace_count;
  struct vp_cheapest_zones {
    bool known;
    uint64_t zone_changes; /* the world's, when `factor` was worked out */
    uint32_t factor;
  } cheapest_zones[2]; /* of single zones; of overlapping ones */
} vp_engine;

static inline vp_engine *vp_engine_of(const vp_world *world) {
  return (vp_engine *)world;
}

static inline vp_cell_eval vp_search_cell_eval(vp_search *search) {
  return (vp_cell_eval){.rules = &search->profile->rules, .traits = search->traits, .view = &search->workspace->view};
}

vp_status vp_search_make(vp_agent *agent, const vp_query *query, bool floods, vp_search **search);
void vp_search_free(vp_search *search);
/* Whether an ended search's answer holds for the world as it is. If not, it is made ready to start again and
 * VP_PENDING is returned. */
vp_status vp_search_confirm(vp_search *search);
/* Whether all that an ended search looked at is unchanged. It must still have its workspace. */
bool vp_search_current(vp_search *search);
/* Runs and confirms it here and now: VP_OK once it has its outcome, or VP_NEEDS_CHUNKS. */
vp_status vp_search_finish(vp_search *search);
bool vp_search_take_workspace(vp_search *search);
void vp_search_return_workspace(vp_search *search);
/* With the lock held. */
void vp_free_spare_workspaces(vp_world *world);

/* Works until the search has ended (VP_OK), the run context's time is up (VP_PENDING) or chunks are wanted. */
vp_status vp_search_work(vp_search *search, vp_run_context *run_context, bool on_host);
void vp_search_end(vp_search *search, vp_status status, vp_limit limit);

bool vp_jobs_create(vp_world *world, uint32_t threads);
/* Stops the workers; the jobs themselves are still the host's. */
void vp_jobs_stop(vp_world *world);
void vp_jobs_destroy(vp_world *world);
/* True if the search may be freed now; otherwise a worker has it, and a later update frees it. */
bool vp_jobs_withdraw(vp_search *search);
/* With the lock held. */
void vp_free_idle_scratch(vp_world *world);
uint32_t vp_jobs_count(const vp_world *world);

#endif
