/* The state of one query, as a state machine that any thread can take up where another left it.
 *
 * A stage does some of its work and may set the next stage. It returns VP_OK to go on, VP_PENDING when time is up,
 * VP_NEEDS_CHUNKS or VP_NO_MEMORY. After the first two it is called again, and must then come to the same result as if
 * it had not been interrupted. A plain `find` goes through the top row:
 *
 *   SNAP_ENDS -> START_ATTEMPT -> EXPAND -> BUILD_PATH -> (CORRIDOR) -> (CHEAPER_PATH) -> ENDED
 *       |           ^    ^          |           |
 *       |           |    '- PROVE <-'           |     nothing is left to expand: is there a way at all?
 *       |           '---------------------------'     the path breaks a limit: make another attempt
 *       |-> WALK_ONLY -> (CORRIDOR) -> (CUT_DETOURS) -> ENDED    an agent that digs or builds, and may not need to
 *       |       ^
 *       |       v
 *       |-> IMPLICIT_ATTEMPT -> ENDED                 one that has to; if that fails, on to START_ATTEMPT
 *       |-> PROVE <-> PROVE_RETURN -> ENDED           `reachable`, which needs no path
 *       |-> RECHECK -> ENDED                          a job whose "no way" has been overtaken by edits
 *       |-> REPLAY_MENDED <-> SEARCH_GAP -> ENDED     a job whose path has been broken by edits
 *       '-> FLOOD -> ENDED                            a field
 *
 * For a partial path, EXPAND goes to CHOOSE_END now and then. Once the goals are given up, that leads to START_ATTEMPT.
 * For a round trip, ENDED goes on to WAY_BACK, which may start the search over.
 */
#ifndef VP_QUERY_STATE_H
#define VP_QUERY_STATE_H

#include "base/status.h"
#include "base/tuning.h"
#include "query/workspace.h"
#include "search/closest.h"
#include "search/snap.h"

typedef enum {
  VP_STAGE_SNAP_ENDS,
  VP_STAGE_WALK_ONLY,
  VP_STAGE_CUT_DETOURS,
  VP_STAGE_IMPLICIT_ATTEMPT,
  VP_STAGE_START_ATTEMPT,
  VP_STAGE_EXPAND,
  VP_STAGE_CHOOSE_END,
  VP_STAGE_BUILD_PATH,
  VP_STAGE_CORRIDOR,
  VP_STAGE_CHEAPER_PATH,
  VP_STAGE_PROVE,
  VP_STAGE_PROVE_RETURN,
  VP_STAGE_FLOOD,
  VP_STAGE_RECHECK,
  VP_STAGE_REPLAY_MENDED,
  VP_STAGE_SEARCH_GAP,
  VP_STAGE_WAY_BACK,
  VP_STAGE_ENDED
} vp_stage;

/* What the attempts are for. */
typedef enum {
  VP_FOR_GOALS,
  VP_FOR_NEARER_GOAL, /* a path that is cheaper than `fallback_path`, to any goal but its own */
  VP_FOR_DISCOUNT,    /* a path that is cheaper than `fallback_path`, by a discount that lies near it */
  /* A partial path may be needed, so every cell within the limits counts, and not only those on the way to a goal. */
  VP_FOR_CLOSEST_CELL,
  VP_FOR_GAP,         /* a way past the broken step of `fallback_path` */
  VP_FOR_PARTIAL_PATH /* the goals are given up, and the outcome is set: the path is to `substitute_goal` */
} vp_purpose;

/* What a run of the stages goes on from, once edits have overtaken the runs before it. */
typedef enum {
  VP_FROM_NOTHING,
  VP_FROM_BROKEN_PATH, /* which is kept as `fallback_path` */
  VP_FROM_NO_WAY       /* the proof, if there was one; a partial path is kept as `fallback_path` */
} vp_origin;

/* How finely the attempts search. It only ever gets finer. */
typedef enum {
  VP_USE_HIERARCHY, /* clusters and boxes, with a weighted heuristic */
  VP_USE_CELLS,     /* cell by cell, with a weighted heuristic */
  VP_USE_EXACT      /* cell by cell, for the cheapest path */
} vp_precision;

/* Whether the heuristic is lowered for cheap materials and zones. */
typedef enum {
  VP_DISCOUNTS_UNDECIDED, /* until the first attempt */
  VP_DISCOUNTS_IGNORED,   /* for now: the corridor around a path is yet to be looked at */
  VP_DISCOUNTS_NONE,      /* there are none in the corridor */
  VP_DISCOUNTS_COUNTED
} vp_discount_state;

/* How much of the corridor has been looked at. */
typedef struct {
  uint32_t step, goal;
  int32_t row; /* of chunks, around the present steps or goal */
} vp_corridor_cursor;

typedef enum { VP_ATTEMPT_NOT_STARTED, VP_ATTEMPT_SEEDING, VP_ATTEMPT_RUNNING } vp_attempt_state;

/* The extra cost of a placed block, which rises each time that a path has placed too many. */
typedef enum { VP_PENALTY_NONE, VP_PENALTY_LOW, VP_PENALTY_HIGH } vp_block_penalty_level;

/* What is known of whether there is a way, limits aside. */
typedef enum { VP_WAY_UNDECIDED, VP_WAY_EXISTS, VP_WAY_RULED_OUT } vp_reachability;

typedef enum {
  VP_PROOF_NOT_STARTED,
  VP_PROOF_RUNNING,
  VP_PROOF_BACKWARD_ONLY, /* it is being rechecked, and the goals were enclosed */
  VP_PROOF_FORWARD_ONLY   /* its backward side cannot decide, so it is no longer run beside an attempt */
} vp_proof_state;

/* The steps of a broken path that are being replaced. */
typedef struct {
  vp_pos start;         /* of the whole path, once it is snapped */
  uint32_t first, last; /* these two are kept, but a first of 0 stands for `start` */
  uint32_t margin;
  bool to_goals; /* all the rest is replaced */
} vp_gap_cursor;

/* Of a proof that runs beside attempts. */
typedef enum {
  VP_ATTEMPT_PROOF_NOT_STARTED,
  VP_ATTEMPT_PROOF_RUNNING,
  VP_ATTEMPT_PROOF_FAILED,
  VP_ATTEMPT_PROOF_PROVED
} vp_attempt_proof_state;

/* Of the walk that a digger or a builder tries first. */
typedef enum {
  VP_WALK_UNDISTURBED,
  VP_WALK_PUT_OFF, /* it has spread far, so the implicit graph is searched before it goes any further */
  VP_WALK_RESUMED  /* what that has found, if anything, is `fallback_path` */
} vp_walk_state;

/* Of the way back from the end of a round trip's path. */
typedef enum {
  VP_WAY_BACK_UNCHECKED,
  VP_WAY_BACK_WALKING, /* one without digging or building is being sought */
  VP_WAY_BACK_EDITING, /* there is none, and one with them is being sought */
  VP_WAY_BACK_LACKING,
  VP_WAY_BACK_SETTLED
} vp_way_back_state;

/* Bits for the parts of a query that ran into unloaded cells, after which a failure is "unloaded". */
enum { VP_UNKNOWN_GOAL = 1, VP_UNKNOWN_RETURN = 2 };

/* How far a query has come since it was last started. */
typedef struct {
  vp_stage stage;
  vp_origin origin;
  bool was_interrupted; /* so the world may have changed since it was started */

  vp_pos start;          /* once it is snapped */
  uint32_t ends_snapped; /* the start comes first, then the goals */
  vp_snap_scan snap_scan;
  bool cannot_escape;

  vp_purpose purpose;
  vp_precision precision;
  vp_level top_level; /* clusters or superclusters: the highest that an attempt has been allowed */
  vp_discount_state discounts;
  vp_corridor_cursor corridor;
  vp_attempt_state attempt_state;
  uint32_t attempts;   /* that have been started, for the goals or else for a partial path */
  bool is_work_spent;  /* so "max_work" is the answer, whatever has been edited meanwhile */
  bool counts_reserve; /* since a path that did not has overdrawn it */
  uint32_t doublings;  /* of the weight, since attempts on the implicit graph have taken long */
  vp_walk_state walk;
  uint32_t failed_replays;
  uint32_t replayed; /* steps of `unchecked_path`, or of the path that is being mended */
  vp_gap_cursor gap;
  vp_block_penalty_level block_penalty_level;
  uint64_t next_check;              /* the count of expansions at which the limits are next checked */
  uint64_t expansion_limit;         /* the count at which VP_STAGE_WALK_ONLY or VP_STAGE_SEARCH_GAP gives up */
  vp_proof_side first_side, side;   /* of VP_STAGE_IMPLICIT_ATTEMPT: the one that began, and the one that is running */
  vp_resolved_goal substitute_goal; /* a partial path's end, or the start for the proof of a way back */

  vp_end_scan end_scan;
  vp_pos end_before_scan;
  uint64_t work_when_end_chosen;

  vp_reachability reachability;
  vp_status no_way_reason; /* if it is ruled out: VP_UNREACHABLE, VP_UNLOADED or VP_BAD_GOAL */
  vp_proof_state proof_state;
  vp_attempt_proof_state second_proof_state, limit_proof_state, relaxed_proof_state;
  bool are_sides_too_large; /* for any proof to enclose one, as the relaxed proof has seen */
  uint32_t
      builds_before_proof;     /* after so many, the proof runs beside the attempt, however little work that has done */
  uint64_t work_before_proof;  /* after this much, the proof runs beside the attempt, whatever it has to build */
  uint32_t builds;             /* of tiles, regions and clusters, in the runs before the present one */
  uint32_t most_recheck_tiles; /* a proof that grows beyond these has been opened up by the edits */
  uint32_t unknown_parts;
  uint32_t index_tiles;       /* that the reach index has summarised for this query */
  uint64_t work_before_index; /* after this much, the reach index is asked again */
  vp_way_back_state way_back;

  uint32_t goals_seeded;  /* into a flood */
  uint64_t cells_seeded;  /* of the next goal's box */
  uint32_t tiles_counted; /* of a flood that is done */
} vp_progress;

/* A job is in the queue of its state. The three from READY on are active: they may hold a workspace. */
typedef enum {
  VP_JOB_UNQUEUED,
  VP_JOB_WAITING, /* for room among the active ones */
  VP_JOB_READY,
  VP_JOB_RUNNING,
  VP_JOB_NEEDS_CHUNKS,
  VP_JOB_FINISHED, /* but not yet confirmed against later edits */
  VP_JOB_DELIVERED,
  VP_JOB_STATES
} vp_job_state;

/* A job is in the list of its state and, while it waits for a trial, in that of its trial's level too. */
typedef enum { VP_LIST_OF_STATE, VP_LIST_OF_TRIAL, VP_JOB_LIST_KINDS } vp_job_list_kind;

typedef struct {
  struct vp_search *previous, *next;
} vp_job_links;

/* Under the world's lock. */
typedef struct {
  vp_job_state state;
  bool cancelled;
  bool on_trial;
  uint8_t trial_level; /* of its present or next trial; VP_TRIAL_LEVELS if it gets no more */
  int32_t priority;
  uint32_t turn;   /* orders the waiting jobs of one priority */
  uint64_t ticket; /* the host's name for it */

  double seconds; /* of its turns, since it was last admitted */
  /* The host's thread alone uses these two. */
  uint32_t deferred_checks; /* of all its paths */
  uint32_t outdated_limits; /* answers that named a limit, and could not be confirmed */

  vp_job_links links[VP_JOB_LIST_KINDS];
} vp_job;

struct vp_search {
  vp_owned owned;
  vp_world *world;
  vp_agent *agent;
  vp_profile *profile; /* the agent's, when the search was last started */
  vp_query query;      /* without its lists, which are below */
  bool for_field;      /* it floods backward from the goals, to every cell within max_cost */
  vp_flood_bans field_bans;
  vp_goals goals;
  vp_pos *given_positions; /* of each goal, before snapping */
  vp_goals sought;         /* `goals`, or the substitute goal alone */

  /* Each is NULL unless the query has that option. */
  vp_assumption *assumption;
  vp_avoidance *avoidance;
  struct vp_round_trip *round_trip;

  uint32_t round; /* the world's round of loads, when it was made */
  uint32_t restarts;
  uint64_t edits_at_start, changes_at_start, invalidations_at_start;
  vp_progress progress;
  vp_workspace *workspace; /* NULL before it starts, and once its answer needs nothing of it */
  vp_traits *traits;       /* held as long as the workspace is */
  vp_path *fallback_path;  /* the best so far, just while a cheaper one is sought */
  vp_path *unchecked_path; /* one that has been found, until it has been replayed to its end */
  vp_waypoints escape;     /* the way from the given start to the snapped one, or none */
  vp_wants wanted;

  vp_outcome outcome;
  vp_path *path; /* the answer, once it has ended */
  VP_ARRAY(vp_pos) unloaded;

  /* The host's thread alone writes these two. */
  bool submitted; /* as a job */
  bool confirmed; /* its answer is final */
  vp_job job;
};

static inline vp_progress vp_progress_at_start(void) {
  return (vp_progress){.stage = VP_STAGE_SNAP_ENDS, .top_level = VP_LEVEL_CLUSTERS};
}

static inline bool vp_search_wants_steps(const vp_search *search) {
  return search->query.question == VP_ASK_PATH || search->query.question == VP_ASK_ROUTE;
}

static inline bool vp_search_has_substitute_goal(const vp_search *search) {
  const vp_progress *progress = &search->progress;
  return progress->purpose == VP_FOR_PARTIAL_PATH || (progress->purpose == VP_FOR_GAP && !progress->gap.to_goals);
}

/* The most that the whole path may cost. */
static inline uint32_t vp_search_max_cost(const vp_search *search) {
  return search->query.has_max_cost ? vp_fixed(fmin(search->query.max_cost, VP_MAX_PATH_COST)) : VP_COST_CEILING;
}

static inline uint32_t vp_search_escape_cost(const vp_search *search) {
  return search->escape.count > 0 ? search->escape.items[search->escape.count - 1].cost : 0;
}

/* The most that it may cost from the snapped start on. */
static inline uint32_t vp_search_cost_limit(const vp_search *search) {
  VP_ASSERT(vp_search_escape_cost(search) <= vp_search_max_cost(search));
  return vp_search_max_cost(search) - vp_search_escape_cost(search);
}

/* With superclusters, which tiles a search holds depends on what was cached. Its limits must not. */
static inline uint32_t vp_search_chunks_touched(const vp_search *search) {
  const vp_astar *astar = &search->workspace->astar;
  return search->progress.top_level == VP_LEVEL_SUPERCLUSTERS ? astar->chunks_touched : astar->tile_set.list.count;
}

/* In the unit of max_work. */
static inline uint64_t vp_search_work_done(const vp_search *search) {
  return search->workspace->astar.expansions + (uint64_t)VP_WORK_OF_A_CHUNK * vp_search_chunks_touched(search);
}

/* What comes before the attempts on tiles is not counted as work if it finds nothing, so it may take only half of a
 * max_work. */
static inline uint64_t vp_search_within_half_of_work(const vp_search *search, uint64_t work) {
  uint64_t half = (search->query.max_work + 1) / 2;
  return half > 0 && half < work ? half : work;
}

/* Whether the world has any. It takes the lock. */
static inline bool vp_search_may_take_links(const vp_search *search) {
  vp_lock(search->world);
  bool has_links = search->world->links.count > 0;
  vp_unlock(search->world);
  return has_links;
}

static inline vp_cell_eval vp_search_cell_eval(vp_search *search) {
  return (vp_cell_eval){.rules = &search->profile->rules, .traits = search->traits, .view = &search->workspace->view};
}

static inline uint32_t vp_path_fixed_cost(const vp_path *path) {
  VP_ASSERT(path->steps.count > 0);
  return path->steps.items[path->steps.count - 1].cost;
}

/* Starts the search: notes the state of the world, and takes a workspace. False without memory. */
bool vp_search_take_workspace(vp_search *search);
/* Notes the state of the world anew, and forgets the cells that it has read. */
void vp_search_catch_up(vp_search *search);
/* Does nothing if it has none. */
void vp_search_return_workspace(vp_search *search);
void vp_search_drop_paths(vp_search *search);

/* Both take the search back to its first stage. The first is for a stage to call, and keeps the workspace. */
void vp_search_start_over(vp_search *search);
void vp_search_forget_progress(vp_search *search);

/* Makes it begin again from a path that is broken at this step, and was valid before it when the world's `changes` were
 * `valid_at`. It must hold no tiles. */
void vp_search_mend(vp_search *search, vp_path *path, uint32_t broken, uint64_t valid_at);

/* Whether so much work, so many chunks or so many bytes of state and tiles are more than the query may use. */
bool vp_search_exceeds_limits(const vp_search *search, uint64_t work, uint32_t chunks, size_t bytes);
/* The same, for what its attempts have used. */
bool vp_search_out_of_work(const vp_search *search);
/* The same, for one of its proofs. */
bool vp_proof_exceeds_limits(const vp_search *search, const vp_proof *proof);

/* Sends the search to VP_STAGE_START_ATTEMPT. */
void vp_search_try_again(vp_search *search);
void vp_search_rule_out(vp_search *search, vp_status reason);
/* Sets the outcome, and ends the search. */
void vp_search_end(vp_search *search, vp_status status, vp_limit limit);
/* Whether the attempt, should it fail, will not have seen the cell where a partial path must end. */
bool vp_search_may_miss_closest_cell(const vp_search *search);
/* Starts the attempts over, with their own allowance of work, so that they cannot miss it. */
void vp_search_seek_closest_cell(vp_search *search);
/* Ends it with this reason or, if a partial path is asked for, goes on to find that path. */
void vp_search_give_up(vp_search *search, vp_status status, vp_limit limit);

#endif
