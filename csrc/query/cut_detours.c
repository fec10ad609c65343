#include "query/cut_detours.h"

#include "query/build_path.h"
#include "query/plan.h"
#include "query/round_trip.h"
#include "query/splice.h"

/* ---- Finding the detours ---- */

static uint64_t least_cost(const vp_search *search, const vp_waypoint *from, const vp_waypoint *to) {
  return vp_bound_between(&search->profile->bounds[0], (vp_box){from->pos, from->pos}, (vp_box){to->pos, to->pos});
}

/* Rough ground makes a path dear, and no edit mends that. It shows within short legs, and a detour does not. */
static uint32_t usual_factor(const vp_search *search, const vp_path *path) {
  const vp_waypoint *steps = path->steps.items;
  uint32_t last = path->steps.count - 1;
  uint64_t along_legs = 1;
  for (uint32_t first = 0; first < last; first += VP_DETOUR_LEG) {
    uint32_t end = first + VP_DETOUR_LEG < last ? first + VP_DETOUR_LEG : last;
    along_legs += least_cost(search, &steps[first], &steps[end]);
  }
  uint64_t factor = (uint64_t)steps[last].cost * VP_DETOUR_MARGIN / along_legs;
  return factor < VP_MOST_USUAL_FACTOR ? (uint32_t)factor : VP_MOST_USUAL_FACTOR;
}

/* The stretch within a range of steps that has the most to gain. Its `gain` is 0 if none has any. */
static vp_detour worst_detour(const vp_search *search, const vp_path *path, uint32_t first, uint32_t last) {
  const vp_waypoint *steps = path->steps.items;
  uint32_t stride = 1 + (last - first) / VP_DETOUR_SAMPLES;
  uint32_t factor = search->workspace->detours.usual_factor;
  vp_detour worst = {0};
  for (uint32_t from = first; from < last; from += stride) {
    for (uint32_t back = 0; back < last - from; back += stride) {
      uint32_t to = last - back;
      uint64_t usual = least_cost(search, &steps[from], &steps[to]) * factor / VP_ONE + VP_DETOUR_SLACK;
      uint64_t cost = steps[to].cost - steps[from].cost;
      if (cost > usual + worst.gain) {
        worst = (vp_detour){from, to, (uint32_t)(cost - usual)};
      }
    }
  }
  worst.last = worst.last + VP_DETOUR_OVERRUN < last ? worst.last + VP_DETOUR_OVERRUN : last;
  return worst;
}

/* Takes the worst, and then the worst of each range that is left between those that it has. */
static void find_detours(const vp_search *search, const vp_path *path, vp_detours *detours) {
  uint32_t next = 0;
  while (next <= detours->count && detours->count < VP_MOST_DETOURS) {
    vp_detour *at = &detours->items[next];
    uint32_t first = next > 0 ? detours->items[next - 1].last : 0;
    uint32_t last = next < detours->count ? at->first : path->steps.count - 1;
    vp_detour worst = worst_detour(search, path, first, last);
    if (worst.gain == 0) {
      next++;
      continue;
    }
    memmove(at + 1, at, (detours->count - next) * sizeof *at);
    *at = worst;
    detours->count++;
  }
}

static void take_up_next_detour(vp_detours *detours) {
  detours->work = 0;
  detours->is_improving = false;
}

void vp_answer_or_cut_detours(vp_search *search, vp_path *path) {
  bool has_useful_links = search->workspace->astar.heuristic.count > 1;
  vp_detours *detours = &search->workspace->detours;
  detours->count = 0;
  detours->usual_factor = usual_factor(search, path);
  if (has_useful_links) {
    /* A link that is a short cut may start where only an edit leads, so then any path may be a detour. */
    detours->items[0] = (vp_detour){0, path->steps.count - 1, vp_path_fixed_cost(path)};
    detours->count = 1;
  } else {
    find_detours(search, path, detours);
  }
  if (detours->count == 0 || vp_search_keeps_reversible(search)) {
    vp_answer_with_path(search, path);
    return;
  }

  take_up_next_detour(detours);
  search->fallback_path = path;
  search->workspace->astar.options.ban_count = 0;
  search->progress.attempt_state = VP_ATTEMPT_NOT_STARTED;
  search->progress.stage = VP_STAGE_CUT_DETOURS;
}

/* ---- Searching ---- */

/* They are taken from the last to the first, since a short cut renumbers the steps after it. */
static vp_detour *detour_at_hand(const vp_search *search) {
  vp_detours *detours = &search->workspace->detours;
  VP_ASSERT(detours->count > 0);
  return &detours->items[detours->count - 1];
}

static vp_implicit_astar *astar_of(const vp_search *search) {
  return &search->workspace->implicit[VP_PROOF_FORWARD];
}

static uint64_t most_work_of_search(const vp_detours *detours) {
  if (!detours->is_improving) {
    return VP_IMPLICIT_WORK;
  }
  return detours->work < VP_WORK_TO_END_IMPROVING ? VP_WORK_TO_END_IMPROVING - detours->work : 0;
}

static uint64_t allowance_for(const vp_search *search, const vp_detour *detour) {
  const vp_waypoint *steps = search->fallback_path->steps.items;
  uint64_t cells = least_cost(search, &steps[detour->first], &steps[detour->last]) / VP_ONE;
  uint64_t gain = detour->gain / VP_ONE;
  uint64_t worth = VP_SHORT_CUT_WORK + VP_SHORT_CUT_WORK_A_CELL * cells + VP_SHORT_CUT_WORK_A_CELL_OF_GAIN * gain +
                   gain * gain * VP_SHORT_CUT_WORK_AREA_PERCENT / 100;
  uint64_t most = most_work_of_search(&search->workspace->detours);
  uint64_t spent = search->workspace->astar.expansions;
  uint64_t limit = vp_search_within_half_of_work(search, spent + (worth < most ? worth : most));
  return limit > spent ? limit - spent : 0;
}

static vp_status begin_attempt(vp_search *search, const vp_detour *detour) {
  const vp_waypoint *steps = search->fallback_path->steps.items;
  search->progress.substitute_goal = vp_resolved_goal_at(steps[detour->last].pos);
  search->sought = (vp_goals){
      .items = &search->progress.substitute_goal, .count = 1, .rules = search->goals.rules, .view = search->goals.view};
  vp_implicit_problem problem = vp_plan_short_cut(search, detour);

  VP_TRY(vp_implicit_astar_begin(astar_of(search), &problem, (vp_overburden){0}));
  for (uint32_t i = detour->first; i <= detour->last; i++) {
    VP_TRY(vp_implicit_astar_seed(astar_of(search), steps[i].pos, steps[i].cost - steps[detour->first].cost));
  }
  search->progress.attempt_state = VP_ATTEMPT_RUNNING;
  return VP_OK;
}

/* The step of the detour to which the search has saved the most, or its first. */
static uint32_t best_step(const vp_search *search, const vp_detour *detour) {
  const vp_implicit_astar *astar = astar_of(search);
  const vp_waypoint *steps = search->fallback_path->steps.items;
  uint32_t best = detour->first;
  uint32_t most_saved = VP_LEAST_SHORT_CUT_SAVING;
  for (uint32_t i = detour->first + 1; i <= detour->last; i++) {
    uint32_t label = vp_implicit_astar_label_at(astar, steps[i].pos);
    uint32_t before = steps[i].cost - steps[detour->first].cost;
    uint32_t now = label == VP_NO_LABEL ? before : vp_implicit_astar_cost(astar, label);
    if (before > now + most_saved) {
      best = i;
      most_saved = before - now;
    }
  }
  return best;
}

/* Sets `unchecked_path`. VP_NOT_FOUND if nothing was gained, and VP_PENDING to be called again. */
static vp_status search_short_cut(vp_search *search, vp_run_context *context, const vp_detour *detour) {
  if (search->progress.attempt_state == VP_ATTEMPT_NOT_STARTED) {
    VP_TRY(begin_attempt(search, detour));
  }
  vp_implicit_astar *astar = astar_of(search);
  uint64_t allowance = allowance_for(search, detour);
  vp_status status = vp_implicit_astar_run(astar, context, search->traits, allowance);
  if (status != VP_OK && status != VP_NOT_FOUND && status != VP_LIMIT) {
    return status;
  }

  search->workspace->detours.has_run_out = status == VP_LIMIT;
  uint32_t rejoins = best_step(search, detour);
  if (rejoins != detour->first) {
    VP_TRY(vp_splice_short_cut(search, context, astar, detour->first, rejoins));
  }
  search->workspace->astar.expansions += astar->work;
  search->workspace->detours.work += astar->work;
  return search->unchecked_path ? VP_OK : VP_NOT_FOUND;
}

/* ---- The stage ---- */

/* Makes a cheaper path the fallback path, and gives what that has saved. */
static uint32_t adopt(vp_search *search, vp_path *path) {
  vp_detour *detour = detour_at_hand(search);
  vp_path *old = search->fallback_path;
  uint32_t saved = vp_path_fixed_cost(old) - vp_path_fixed_cost(path);
  int64_t last = (int64_t)detour->last + path->steps.count - old->steps.count;
  vp_path_free(&search->world->memory, old);
  search->fallback_path = path;
  detour->last = last > detour->first ? (uint32_t)last : detour->first;
  return saved;
}

/* A broken step after the short cut is not the search's to avoid. Then it is the step that has edited its floor or its
 * room, or else the one by which the short cut came in. */
static uint32_t step_to_ban(const vp_search *search, const vp_path *path, uint32_t broken) {
  vp_splice splice = search->workspace->detours.splice;
  if (broken <= splice.rejoins_as) {
    return broken;
  }
  const vp_waypoint *steps = path->steps.items;
  vp_box needed = vp_box_grow(vp_box_of(steps[broken - 1].pos, steps[broken].pos), search->profile->rules.body);
  needed.min.y--;
  uint32_t culprit = splice.rejoins_as;
  for (uint32_t i = 0; i < path->edits.count; i++) {
    vp_edit edit = path->edits.items[i];
    if (edit.step > splice.leaves && edit.step <= splice.rejoins_as && vp_box_has(needed, edit.pos)) {
      culprit = edit.step;
    }
  }
  return culprit;
}

/* Takes over a path with a short cut, and sets what it has saved. True if it has a step that is now banned. */
static bool weigh(vp_search *search, vp_path *path, uint32_t broken, uint32_t *saved) {
  vp_limit limit = vp_limit_broken_by(search, path, broken);
  if (limit == VP_LIMIT_NONE && vp_path_fixed_cost(path) < vp_path_fixed_cost(search->fallback_path)) {
    *saved = adopt(search, path);
    return false;
  }
  bool is_banned = limit == VP_LIMIT_OWN_EDITS && vp_ban_implicit_step(search, path, step_to_ban(search, path, broken));
  vp_path_free(&search->world->memory, path);
  return is_banned;
}

/* Makes what is left of the detour the one at hand, if that is worth a less greedy search. */
static bool improve_detour(vp_search *search, uint32_t saved) {
  vp_detours *detours = &search->workspace->detours;
  vp_detour *detour = detour_at_hand(search);
  bool was_quick = !detours->is_improving && !detours->has_run_out && detours->work < VP_QUICK_SHORT_CUT_WORK;
  bool is_promising = saved >= VP_SAVING_TO_IMPROVE || (was_quick && detour->gain > VP_GAIN_TO_IMPROVE);
  if (!is_promising || detours->work >= VP_WORK_TO_END_IMPROVING) {
    return false;
  }
  detours->is_improving = true;
  *detour = worst_detour(search, search->fallback_path, detour->first, detour->last);
  return detour->gain > 0;
}

/* A detour's gain, less the cost of its steps that edit. Those go through an obstacle already, and not round one. */
static uint32_t walked_gain(const vp_path *path, const vp_detour *detour) {
  uint32_t editing = 0;
  uint32_t counted = detour->first;
  for (uint32_t i = 0; i < path->edits.count; i++) {
    uint32_t step = path->edits.items[i].step;
    if (step > counted && step <= detour->last) {
      editing += path->steps.items[step].cost - path->steps.items[step - 1].cost;
      counted = step;
    }
  }
  return detour->gain > editing ? detour->gain - editing : 0;
}

/* A long detour may lead round a lake, at whose shore its search has run out, and then round a thin wall. So what is
 * left of it, from a step that is much nearer to its end, gets a search of its own. False if that is not worth one. */
static bool narrow_detour(vp_search *search) {
  vp_detour *detour = detour_at_hand(search);
  if (!search->workspace->detours.has_run_out) {
    return false;
  }
  const vp_path *path = search->fallback_path;
  const vp_waypoint *steps = path->steps.items;
  uint64_t nearer = least_cost(search, &steps[detour->first], &steps[detour->last]) * VP_NARROWED_PERCENT / 100;
  uint32_t first = detour->first + 1;
  while (first < detour->last && least_cost(search, &steps[first], &steps[detour->last]) > nearer) {
    first++;
  }
  if (first >= detour->last) {
    return false;
  }
  search->workspace->detours.is_improving = false;
  *detour = worst_detour(search, path, first, detour->last);
  return walked_gain(path, detour) >= VP_LEAST_NARROWED_GAIN;
}

static vp_status run_attempt(vp_search *search, vp_run_context *context, vp_path **path, uint32_t *broken) {
  if (!search->unchecked_path) {
    VP_TRY(search_short_cut(search, context, detour_at_hand(search)));
  }
  VP_TRY(vp_replay_short_cut(search, context));
  return vp_check_path(search, context, path, broken);
}

vp_status vp_stage_cut_detours(vp_search *search, vp_run_context *context) {
  VP_ASSERT(search->fallback_path);
  vp_path *path = NULL;
  uint32_t broken = 0;
  vp_status status = run_attempt(search, context, &path, &broken);
  if (status != VP_OK && status != VP_NOT_FOUND) {
    return status == VP_PENDING ? VP_OK : status;
  }
  search->progress.attempt_state = VP_ATTEMPT_NOT_STARTED;
  uint32_t saved = 0;
  if (status == VP_OK && weigh(search, path, broken, &saved)) {
    return VP_OK;
  }
  if (improve_detour(search, saved) || narrow_detour(search)) {
    return VP_OK;
  }

  take_up_next_detour(&search->workspace->detours);
  search->workspace->detours.count--;
  if (search->workspace->detours.count == 0) {
    vp_answer_with_cheaper(search, NULL);
  }
  return VP_OK;
}
