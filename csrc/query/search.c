#include "query/search.h"

#include "query/confirm.h"
#include "query/options.h"
#include "query/round_trip.h"
#include "query/stages.h"
#include "search/journey.h"
#include "tile/agent.h"

/* Also puts the query in its normal form. */
static vp_status check_query(vp_world *world, vp_query *query) {
  if (query->goal_count == 0 || query->goal_count > VP_MAX_GOALS || !query->goals) {
    return vp_refuse(world, "a query needs from 1 to the limit of %d goals", VP_MAX_GOALS);
  }
  if ((uint32_t)query->question > VP_ASK_ROUND_TRIP || (uint32_t)query->snap > VP_SNAP_NEAREST) {
    return vp_refuse(world, "a query is of no known kind");
  }
  if (query->has_max_cost && !vp_between(query->max_cost, 0, HUGE_VAL)) {
    return vp_refuse(world, "max_cost must not be below 0");
  }
  if (query->journey && query->journey->world != world) {
    return vp_refuse(world, "the journey belongs to another world");
  }
  if (query->snap == VP_SNAP_NEAREST) {
    VP_TRY(vp_check_radius(world, query->snap_radius));
  }
  if (query->has_within) {
    VP_TRY(vp_check_box(world, &query->within, 0));
  }

  bool wants_steps = query->question == VP_ASK_PATH || query->question == VP_ASK_ROUTE;
  query->partial = wants_steps && (query->partial || query->journey);
  VP_TRY(vp_check_offset(world, query->from_offset));
  return vp_check_pos(world, query->from);
}

/* The goals and their given positions follow the search in its allocation. NULL without memory. */
static vp_search *allocate_search(vp_agent *agent, const vp_query *query) {
  vp_world *world = agent->world;
  size_t goal_bytes = query->goal_count * (sizeof(vp_resolved_goal) + sizeof(vp_pos));
  vp_search *search = vp_alloc_zero(&world->memory, sizeof *search + goal_bytes);
  if (!search) {
    return NULL;
  }

  search->world = world;
  search->agent = agent;
  search->profile = agent->profile;
  search->query = *query;
  search->query.goals = NULL;
  search->round = world->round;
  search->progress = vp_progress_at_start();
  search->outcome.status = VP_PENDING;
  search->goals.items = (vp_resolved_goal *)(search + 1);
  search->goals.count = query->goal_count;
  search->given_positions = (vp_pos *)(search->goals.items + query->goal_count);
  for (uint32_t i = 0; i < query->goal_count; i++) {
    search->given_positions[i] = query->goals[i].pos;
  }

  agent->users++;
  agent->profile->users++;
  if (query->journey) {
    query->journey->users++;
  }
  world->searches_running++;
  return search;
}

vp_status vp_search_make(vp_agent *agent, const vp_query *query, bool for_field, vp_search **search) {
  vp_query checked = *query;
  VP_TRY(check_query(agent->world, &checked));
  VP_TRY(vp_profile_sync(agent->profile));
  /* Regions know nothing of a reserve, so only a path can tell. */
  if (checked.question == VP_ASK_REACHABLE && !for_field && vp_rules_drain(&agent->profile->rules)) {
    checked.question = VP_ASK_PATH;
  }
  vp_search *made = allocate_search(agent, &checked);
  if (!made) {
    return VP_NO_MEMORY;
  }

  made->for_field = for_field;
  vp_status status = vp_goals_read(made->profile, checked.goals, &made->goals);
  if (status == VP_OK) {
    status = vp_options_read(made);
  }
  if (status != VP_OK) {
    vp_search_free(made);
    return status;
  }
  *search = made;
  return VP_OK;
}

void vp_search_free(vp_search *search) {
  vp_memory *memory = &search->world->memory;
  VP_ASSERT(search->job.state == VP_JOB_UNQUEUED);
  vp_world_disown(&search->owned);
  if (!search->confirmed) {
    vp_search_stop_running(search);
  }

  vp_search_return_workspace(search);
  vp_search_drop_paths(search);
  vp_goals_free(memory, &search->goals);
  VP_DISCARD(memory, search->field_bans);
  VP_DISCARD(memory, search->escape);
  vp_options_free(search);
  VP_DISCARD(memory, search->wanted);
  VP_DISCARD(memory, search->unloaded);
  vp_journey_destroy(search->query.journey);
  vp_profile_release(search->profile);
  vp_agent_destroy(search->agent);
  vp_free(memory, search);
}

/* ---- Running ---- */

vp_status vp_search_finish(vp_search *search) {
  while (!search->confirmed) {
    if (vp_search_learn_materials(search)) {
      vp_run_context context = {.build = vp_host_build_context(search->profile)};
      context.build.round = search->round;
      VP_TRY(vp_run_stages(search, &context, true));
    }
    if (vp_search_confirm(search, 0) == VP_NEEDS_CHUNKS) {
      return VP_NEEDS_CHUNKS;
    }
  }
  return VP_OK;
}

vp_status vp_search_run(vp_search *search) {
  if (search->submitted) {
    return vp_refuse(search->world, "a job is run by vp_world_update");
  }
  VP_TRY(vp_search_finish(search));
  return search->outcome.status;
}

vp_outcome vp_search_outcome(const vp_search *search) {
  return search->confirmed ? search->outcome : (vp_outcome){.status = VP_PENDING};
}

vp_path *vp_search_take_path(vp_search *search) {
  if (!search->confirmed || !search->path) {
    return NULL;
  }
  vp_path *path = search->path;
  search->path = NULL;
  if (search->round_trip) {
    vp_round_trip_shape_answer(search, path);
  }
  vp_path_hand_over(path, search->agent);
  return path;
}
