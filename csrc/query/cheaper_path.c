#include "query/cheaper_path.h"

#include "query/attempt.h"
#include "query/build_path.h"
#include "query/plan.h"
#include "search/astar.h"

/* VP_OK on arrival, VP_NOT_FOUND if nothing is cheaper or the work runs out, and VP_PENDING to be called again. */
static vp_status expand(vp_search *search) {
  vp_progress *progress = &search->progress;
  vp_astar *astar = &search->workspace->astar;
  if (astar->arrived == VP_NO_LABEL && vp_attempt_check_due(search)) {
    if (vp_search_out_of_work(search)) {
      return VP_NOT_FOUND;
    }
    vp_plan_superclusters(search);
    progress->next_check = astar->expansions + VP_EXPANSIONS_BETWEEN_CHECKS;
  }
  return vp_astar_run(astar, progress->next_check);
}

static vp_status run_attempt(vp_search *search, vp_run_context *context, vp_path **path, uint32_t *broken) {
  VP_TRY(vp_attempt_start(search, context));
  VP_TRY(expand(search));
  return vp_build_path(search, context, path, broken);
}

static bool has_possible_goal(const vp_goals *goals) {
  for (uint32_t i = 0; i < goals->count; i++) {
    if (!goals->items[i].impossible) {
      return true;
    }
  }
  return false;
}

/* A path must end at its first step that meets any goal. */
static bool passes_goal(const vp_goals *goals, const vp_resolved_goal *goal, const vp_path *path) {
  for (uint32_t i = 0; i + 1 < path->steps.count; i++) {
    if (vp_resolved_goal_met(goals, goal, path->steps.items[i].pos)) {
      return true;
    }
  }
  return false;
}

vp_status vp_stage_cheaper_path(vp_search *search, vp_run_context *context) {
  vp_purpose purpose = search->progress.purpose;
  VP_ASSERT((purpose == VP_FOR_NEARER_GOAL || purpose == VP_FOR_DISCOUNT) && search->fallback_path);
  vp_resolved_goal *found = &search->goals.items[search->fallback_path->goal];
  if (purpose == VP_FOR_NEARER_GOAL) {
    /* This hides the goal from the attempt. A restart snaps every goal anew, and so clears it. */
    found->impossible = true;
  }

  vp_path *path = NULL;
  uint32_t broken = 0;
  vp_status status = has_possible_goal(&search->goals) ? run_attempt(search, context, &path, &broken) : VP_NOT_FOUND;
  if (status == VP_PENDING) {
    return VP_OK;
  }
  if (status != VP_OK && status != VP_NOT_FOUND) {
    return status;
  }

  if (path && (broken < path->steps.count || passes_goal(&search->goals, found, path))) {
    vp_path_free(&search->world->memory, path);
    path = NULL;
  }
  vp_answer_with_cheaper(search, path);
  return VP_OK;
}
