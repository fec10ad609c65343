#include "query/confirm.h"

#include "path/check.h"
#include "path/replay.h"
#include "query/round_trip.h"
#include "query/target.h"
#include "tile/agent.h"

typedef enum { HOLDS, MUST_RESTART, MUST_RECHECK, MUST_MEND } verdict;

bool vp_search_learn_materials(vp_search *search) {
  if (vp_profile_sync(search->profile) == VP_OK && vp_goals_learn_materials(search->profile, &search->goals) == VP_OK) {
    return true;
  }
  vp_search_drop_paths(search);
  vp_search_end(search, VP_NO_MEMORY, VP_LIMIT_NONE);
  return false;
}

void vp_search_stop_running(vp_search *search) {
  VP_ASSERT(!search->confirmed && search->world->searches_running > 0);
  search->world->searches_running--;
}

/* ---- Whether an answer holds ---- */

static bool proof_current(const vp_proof *proof, vp_profile *profile) {
  return vp_tile_set_is_current(&proof->sides[VP_PROOF_FORWARD].tile_set, profile) &&
         vp_tile_set_is_current(&proof->sides[VP_PROOF_BACKWARD].tile_set, profile);
}

bool vp_search_current(vp_search *search) {
  const vp_workspace *workspace = search->workspace;
  VP_ASSERT(workspace && search->progress.stage == VP_STAGE_ENDED);
  vp_lock(search->world);
  bool cells_current = vp_view_current(&workspace->view);
  bool no_tile_changed = search->profile->invalidations == search->invalidations_at_start;
  bool is_edited = search->world->edits != search->edits_at_start;
  vp_unlock(search->world);

  if (!cells_current || (is_edited && search->progress.relaxed_proof_state == VP_ATTEMPT_PROOF_PROVED)) {
    return false;
  }
  /* The cache knows nothing of private tiles. */
  if (no_tile_changed && !search->assumption && !search->round_trip) {
    return true;
  }
  vp_profile *profile = search->profile;
  return vp_tile_set_is_current(&workspace->astar.tile_set, profile) &&
         vp_tile_set_is_current(&workspace->limit_proof.tile_set, profile) &&
         proof_current(&workspace->proof, profile) && proof_current(&workspace->second_proof, profile);
}

static bool keeps_being_overtaken(const vp_search *search) {
  return search->submitted && search->restarts >= VP_RESTARTS_BEFORE_MENDING;
}

/* A whole path need only still be valid, and work that has run out stays run out. */
static bool rests_on_all_it_read(const vp_search *search) {
  if (!search->workspace || (search->outcome.status == VP_LIMIT && search->progress.is_work_spent)) {
    return false;
  }
  return search->submitted || search->restarts < VP_MOST_RESTARTS;
}

static bool unchanged_near(const vp_search *search, const vp_waypoints *steps) {
  const vp_world *world = search->world;
  for (uint32_t i = 0; i < steps->count; i++) {
    vp_box chunks = vp_box_chunks(vp_box_shift(search->profile->rules.place_reach, steps->items[i].pos));
    if (vp_chunks_changed_since(world, chunks, search->changes_at_start)) {
      return false;
    }
  }
  return world->stamp_of_all <= search->changes_at_start;
}

/* For a job that keeps being overtaken, and has been again. */
static verdict judge_outdated_job(vp_search *search) {
  vp_outcome *outcome = &search->outcome;
  if (outcome->status == VP_OK) {
    /* A route promises no more than its entries: each leg is searched when it is asked for. */
    return search->query.question == VP_ASK_ROUTE && unchanged_near(search, &search->path->steps) ? HOLDS
                                                                                                  : MUST_RESTART;
  }
  if (outcome->status != VP_LIMIT) {
    bool has_no_start = search->progress.ends_snapped == 0;
    return has_no_start || search->query.question == VP_ASK_ROUND_TRIP ? MUST_RESTART : MUST_RECHECK;
  }
  /* An attempt on tiles from different times may fail for no reason, and then says "max_work". */
  if (outcome->limit == VP_LIMIT_MAX_WORK || search->job.outdated_limits < VP_RESTARTS_FOR_A_LIMIT) {
    search->job.outdated_limits += outcome->limit != VP_LIMIT_MAX_WORK;
    return MUST_RESTART;
  }
  outcome->limit = VP_LIMIT_MAX_WORK;
  search->progress.is_work_spent = true;
  return HOLDS;
}

/* As vp_path_check(), or VP_PENDING. The next call passes quickly over what this one has found valid. */
static vp_status check_path(vp_path *path, double deadline, uint32_t *broken) {
  uint32_t end = path->steps.count - 1;
  uint32_t length = deadline > 0 ? VP_REPLAYED_STEPS_BETWEEN_CHECKS : end;
  for (uint32_t first = 0;; first += length) {
    vp_stretch stretch = {path, first, length < end - first ? first + length : end};
    bool is_quick = vp_stretch_untouched(stretch);
    if (!is_quick) {
      VP_TRY(vp_stretch_check(stretch, broken));
    }
    if (stretch.last == end) {
      path->valid_at = path->agent->world->changes;
      return VP_OK;
    }
    if (!is_quick && vp_clock() >= deadline) {
      return VP_PENDING;
    }
  }
}

static vp_status judge_path(vp_search *search, double deadline, verdict *result) {
  vp_path *path = search->path;
  uint32_t broken = 0;
  path->agent = search->agent;
  vp_status of_target = vp_check_target(search);
  if (of_target == VP_UNREACHABLE) {
    *result = MUST_RESTART;
    return VP_OK;
  }
  VP_TRY(of_target);

  vp_status status = check_path(path, search->job.deferred_checks < VP_MOST_DEFERRED_CHECKS ? deadline : 0, &broken);
  if (status == VP_PENDING) {
    search->job.deferred_checks++;
  }
  /* Mending the last step changes nothing, and leads to a new proof of the way back. */
  if (status == VP_OK && !vp_way_back_current(search)) {
    search->progress.replayed = path->steps.count - 1;
    *result = path->partial ? MUST_RESTART : MUST_MEND;
  }
  if (status != VP_UNREACHABLE) {
    return status;
  }

  if (!keeps_being_overtaken(search) || (path->partial && (broken == 0 || search->round_trip))) {
    *result = MUST_RESTART;
  } else if (path->partial) {
    path->steps.count = broken;
    vp_path_drop_edits_from(path, broken);
  } else {
    search->progress.replayed = broken;
    *result = MUST_MEND;
  }
  return VP_OK;
}

static vp_status judge(vp_search *search, double deadline, verdict *result) {
  /* A field mends what its job has missed. */
  if (search->for_field && search->submitted) {
    *result = HOLDS;
    return VP_OK;
  }
  *result = search->profile == search->agent->profile ? HOLDS : MUST_RESTART;
  if (search->round_trip && !vp_round_trip_failures_current(search)) {
    *result = MUST_RESTART;
  }
  /* A path that has been mended, or kept through a recheck, is older than the last run. */
  bool may_be_outdated = search->world->edits != search->edits_at_start || search->progress.origin != VP_FROM_NOTHING;
  if (*result != HOLDS || !may_be_outdated || search->outcome.status == VP_NO_MEMORY) {
    return VP_OK;
  }
  /* No check of a path looks at the steps of its escape. */
  if (search->escape.count > 0 && search->restarts < VP_RESTARTS_BEFORE_MENDING &&
      !unchanged_near(search, &search->escape)) {
    *result = MUST_RESTART;
  } else if (rests_on_all_it_read(search) && !vp_search_current(search)) {
    *result = keeps_being_overtaken(search) ? judge_outdated_job(search) : MUST_RESTART;
  }
  bool has_path = search->path && search->query.question == VP_ASK_PATH;
  return *result == HOLDS && has_path ? judge_path(search, deadline, result) : VP_OK;
}

/* ---- What is done about it ---- */

static void restart(vp_search *search) {
  vp_search_forget_progress(search);

  /* The agent and the materials may have been redefined. */
  search->agent->profile->users++;
  vp_profile_release(search->profile);
  search->profile = search->agent->profile;
  search->goals.rules = &search->profile->rules;
}

static void start_recheck(vp_search *search) {
  if (search->path) {
    search->fallback_path = search->path;
    search->path = NULL;
  }
  vp_workspace_drop_attempts(&search->world->memory, search->workspace);
  search->progress = vp_progress_at_start();
  search->progress.origin = VP_FROM_NO_WAY;
  search->unloaded.count = 0;
}

static void start_mending(vp_search *search) {
  vp_path *path = search->path;
  VP_ASSERT(!search->workspace);
  search->path = NULL;
  vp_search_mend(search, path, search->progress.replayed, search->world->changes);
}

/* False without memory, which ends the search. */
static bool run_again(vp_search *search, verdict result) {
  if (search->round_trip) {
    vp_round_trip_reset(search);
  }
  if (result == MUST_RECHECK) {
    start_recheck(search);
  } else if (result == MUST_MEND) {
    start_mending(search);
  } else {
    restart(search);
  }
  search->restarts++;
  search->goals.material_count = 0;
  return vp_search_learn_materials(search);
}

/* Replaces an answer that cannot be confirmed. */
static void fail(vp_search *search, vp_status status, vp_limit limit) {
  vp_search_drop_paths(search);
  if (search->outcome.status != VP_NO_MEMORY) {
    vp_search_end(search, status, limit);
  }
}

/* A path that was kept through a recheck may start where an earlier run's escape ended. */
static void add_escape(vp_search *search) {
  vp_waypoints *escape = &search->escape;
  vp_path *path = search->path;
  if (!path || escape->count == 0 || !vp_same(escape->items[escape->count - 1].pos, path->steps.items[0].pos)) {
    return;
  }
  /* No leg could end in the middle of an escape, so all of it is a route's first. */
  if (search->query.question == VP_ASK_ROUTE && escape->count > 2) {
    escape->items[1] = escape->items[escape->count - 1];
    escape->count = 2;
  }
  if (!vp_path_prepend(&search->world->memory, path, escape)) {
    fail(search, VP_NO_MEMORY, VP_LIMIT_NONE);
  }
}

vp_status vp_search_confirm(vp_search *search, double deadline) {
  VP_ASSERT(search->progress.stage == VP_STAGE_ENDED);
  verdict result;
  vp_status status = judge(search, deadline, &result);
  if (status == VP_NEEDS_CHUNKS || status == VP_PENDING) {
    return status;
  }

  uint32_t most_restarts = search->submitted ? VP_MOST_JOB_RESTARTS : VP_MOST_RESTARTS;
  if (status != VP_OK) {
    fail(search, status, VP_LIMIT_NONE);
  } else if (result != HOLDS && search->restarts >= most_restarts) {
    fail(search, VP_LIMIT, VP_LIMIT_MAX_WORK);
  } else if (result != HOLDS && run_again(search, result)) {
    return VP_PENDING;
  }

  add_escape(search);

  /* A field is read from the workspace. */
  if (!search->for_field) {
    vp_search_return_workspace(search);
  }
  vp_search_stop_running(search);
  search->confirmed = true;
  return VP_OK;
}
