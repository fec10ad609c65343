/* A search as the host sees it: made, run, confirmed against later edits, and freed. */
#include "query/state.h"

#include "base/status.h"
#include "search/astar.h"
#include "search/journey.h"
#include "tile/agent.h"

enum { SPARE_WORKSPACES = 4, LARGEST_SPARE = 1 << 23, MOST_RESTARTS = 8 };

bool vp_search_take_workspace(vp_search *search) {
  vp_world *world = search->world;
  vp_lock(world);
  search->workspace = vp_engine_of(world)->spare_workspaces;
  if (search->workspace) {
    vp_engine_of(world)->spare_workspaces = search->workspace->next, vp_engine_of(world)->spare_workspace_count--;
  }
  vp_retain(&(search->traits = search->profile->traits)->refs);
  search->edits_at_start = world->edits;
  search->changes_at_start = world->changes;
  search->invalidations_at_start = search->profile->invalidations;
  vp_unlock(world);
  if (!search->workspace) {
    search->workspace = vp_alloc_zero(&world->memory, sizeof *search->workspace);
  }
  if (!search->workspace) {
    return false;
  }
  vp_view_open(&search->workspace->view, world, search->round, false);
  search->goals.view = &search->workspace->view;
  search->workspace->astar.expansions = search->workspace->astar.chunks_touched =
      search->workspace->astar.labels.count = 0;
  search->workspace->astar.tile_set.backward = search->floods;
  return true;
}

static void free_workspace(vp_memory *memory, vp_workspace *workspace) {
  vp_astar_free(memory, &workspace->astar);
  vp_flood_free(memory, &workspace->flood);
  for (int side = 0; side < 2; side++) {
    vp_reach_set_free(memory, &workspace->proof.sides[side]),
        vp_reach_set_free(memory, &workspace->return_proof.sides[side]);
  }
  vp_view_free(&workspace->view);
  VP_DISCARD(memory, workspace->directed_links);
  vp_free(memory, workspace);
}

void vp_search_return_workspace(vp_search *search) {
  vp_world *world = search->world;
  vp_workspace *workspace = search->workspace;
  vp_traits_release(&world->memory, search->traits);
  search->traits = NULL;
  search->workspace = NULL;
  if (!workspace) {
    return;
  }
  vp_cluster_states_reset(&world->memory, &workspace->astar.cluster_states);
  vp_tile_set_empty(&world->memory, &workspace->astar.tile_set);
  if (search->progress.proof_begun) {
    vp_proof_end(&world->memory, &workspace->proof), vp_proof_end(&world->memory, &workspace->return_proof);
  }
  vp_view_close(&workspace->view);
  size_t size = vp_astar_size(&workspace->astar) + vp_flood_size(&workspace->flood) +
                workspace->proof.sides[0].tile_set.arena.size + workspace->proof.sides[1].tile_set.arena.size;
  vp_lock(world);
  bool kept = vp_engine_of(world)->spare_workspace_count < SPARE_WORKSPACES && size <= LARGEST_SPARE;
  if (kept) {
    workspace->next = vp_engine_of(world)->spare_workspaces, vp_engine_of(world)->spare_workspaces = workspace,
    vp_engine_of(world)->spare_workspace_count++;
  }
  vp_unlock(world);
  if (!kept) {
    free_workspace(&world->memory, workspace);
  }
}

void vp_free_spare_workspaces(vp_world *world) {
  while (vp_engine_of(world)->spare_workspaces) {
    vp_workspace *workspace = vp_engine_of(world)->spare_workspaces;
    vp_engine_of(world)->spare_workspaces = workspace->next;
    free_workspace(&world->memory, workspace);
  }
  vp_engine_of(world)->spare_workspace_count = 0;
}

static vp_status check_query(vp_world *world, vp_query *query) {
  if (!query->goal_count || query->goal_count > VP_MAX_GOALS || !query->goals) {
    return vp_refuse(world, "a query needs from 1 to the limit of %d goals", VP_MAX_GOALS);
  }
  if ((uint32_t)query->question > VP_ASK_ROUND_TRIP || (uint32_t)query->snap > VP_SNAP_NEAREST) {
    return vp_refuse(world, "a query is of no known kind");
  }
  if (query->has_max_cost && !(query->max_cost >= 0)) {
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
  query->partial = (query->partial || query->journey) && query->question <= VP_ASK_ROUTE;
  return vp_check_pos(world, query->from);
}

static void count_running(vp_search *search, bool running) {
  search->world->searches_running += (uint32_t)running - search->counted_running;
  search->counted_running = running;
}

void vp_search_free(vp_search *search) {
  vp_memory *memory = &search->world->memory;
  vp_world_disown(&search->owned);
  count_running(search, false);
  vp_search_return_workspace(search);
  vp_path_free(memory, search->path);
  vp_goals_free(memory, &search->goals);
  VP_DISCARD(memory, search->wanted);
  VP_DISCARD(memory, search->unloaded);
  vp_journey_destroy(search->query.journey);
  vp_profile_release(search->profile);
  vp_agent_destroy(search->agent);
  vp_free(memory, search);
}

void vp_search_destroy(vp_search *search) {
  if (search && (!search->submitted || vp_jobs_withdraw(search))) {
    vp_search_free(search);
  }
}

static void destroy_owned(vp_owned *owned) {
  vp_search_destroy((vp_search *)owned);
}

vp_status vp_search_make(vp_agent *agent, const vp_query *given, bool floods, vp_search **made) {
  vp_world *world = agent->world;
  vp_query query = *given;
  VP_TRY(check_query(world, &query));
  VP_TRY(vp_profile_sync(agent->profile));
  vp_search *search =
      vp_alloc_zero(&world->memory, sizeof *search + query.goal_count * (sizeof(vp_resolved_goal) + sizeof(vp_pos)));
  if (!search) {
    return VP_NO_MEMORY;
  }
  search->world = world;
  (search->agent = agent)->users++;
  (search->profile = agent->profile)->users++;
  if (query.journey) {
    query.journey->users++;
  }
  search->query = query;
  search->query.goals = NULL;
  search->floods = floods;
  search->round = world->round;
  search->outcome.status = VP_PENDING;
  search->goals = (vp_goals){.items = (vp_resolved_goal *)(search + 1), .count = query.goal_count};
  search->given = (vp_pos *)(search->goals.items + query.goal_count);
  for (uint32_t i = 0; i < query.goal_count; i++) {
    search->given[i] = query.goals[i].pos;
  }
  vp_status status = vp_goals_read(search->profile, query.goals, &search->goals);
  if (status != VP_OK) {
    return vp_search_free(search), status;
  }
  count_running(search, true);
  *made = search;
  return VP_OK;
}

vp_status vp_search_create(vp_agent *agent, const vp_query *query, vp_search **search) {
  VP_TRY(vp_search_make(agent, query, false, search));
  vp_world_own(agent->world, &(*search)->owned, destroy_owned);
  return VP_OK;
}

static vp_status restart(vp_search *search) {
  vp_search_return_workspace(search);
  vp_path_free(&search->world->memory, search->path);
  search->path = NULL;
  search->progress = (vp_progress){0};
  search->unloaded.count = 0;
  search->agent->profile->users++;
  vp_profile_release(search->profile);
  search->profile = search->agent->profile;
  search->goals.rules = &search->profile->rules;
  search->restarts++;
  search->goals.material_count = 0; /* they may have been redefined */
  if (vp_profile_sync(search->profile) == VP_OK && vp_goals_learn_materials(search->profile, &search->goals) == VP_OK) {
    return VP_PENDING;
  }
  vp_search_end(search, VP_NO_MEMORY, VP_LIMIT_NONE);
  return VP_OK;
}

bool vp_search_current(vp_search *search) {
  vp_workspace *workspace = search->workspace;
  vp_lock(search->world);
  bool cells_current = vp_view_current(&workspace->view),
       untouched = search->profile->invalidations == search->invalidations_at_start;
  vp_unlock(search->world);
  if (untouched || !cells_current) {
    return cells_current;
  }
  bool current = vp_tile_set_current(&workspace->astar.tile_set, search->profile);
  for (int side = 0; current && search->progress.proof_begun && side < 2; side++) {
    current = vp_tile_set_current(&workspace->proof.sides[side].tile_set, search->profile) &&
              vp_tile_set_current(&workspace->return_proof.sides[side].tile_set, search->profile);
  }
  return current;
}

/* A whole path need only still be valid. Any other answer rests on everything that the search looked at. */
static vp_status still_holds(vp_search *search, bool *holds) {
  *holds = search->profile == search->agent->profile;
  if (!*holds || search->world->edits == search->edits_at_start || search->outcome.status == VP_NO_MEMORY) {
    return VP_OK;
  }
  if (search->workspace) {
    *holds =
        vp_search_current(search) || (search->restarts >= MOST_RESTARTS && search->profile == search->agent->profile);
  }
  if (!*holds || !search->path || search->query.question != VP_ASK_PATH) {
    return VP_OK;
  }
  uint32_t broken;
  search->path->agent = search->agent;
  vp_status status = vp_path_check(search->path, 0, &broken);
  *holds = status == VP_OK;
  return status == VP_UNREACHABLE ? VP_OK : status;
}

vp_status vp_search_confirm(vp_search *search) {
  bool holds;
  vp_status status = still_holds(search, &holds);
  if (status == VP_NEEDS_CHUNKS) {
    return status;
  }
  if (status == VP_OK && !holds && search->restarts < MOST_RESTARTS && restart(search) == VP_PENDING) {
    return VP_PENDING;
  }
  if (status != VP_OK || !holds) {
    vp_path_free(&search->world->memory, search->path);
    search->path = NULL;
    /* Only a loader that keeps editing what the search relies on uses up the restarts. */
    if (search->outcome.status != VP_NO_MEMORY) {
      vp_search_end(search, status == VP_OK ? VP_LIMIT : status, status == VP_OK ? VP_LIMIT_MAX_WORK : VP_LIMIT_NONE);
    }
  }
  if (!search->floods) {
    vp_search_return_workspace(search);
  }
  count_running(search, false);
  search->confirmed = true;
  return VP_OK;
}

vp_status vp_search_finish(vp_search *search) {
  vp_status status = search->confirmed ? VP_OK : VP_PENDING;
  while (status == VP_PENDING) {
    if (vp_profile_sync(search->profile) != VP_OK ||
        vp_goals_learn_materials(search->profile, &search->goals) != VP_OK) {
      vp_search_end(search, VP_NO_MEMORY, VP_LIMIT_NONE);
    }
    vp_run_context run_context = {.build = vp_host_build_context(search->profile)};
    run_context.build.round = search->round;
    VP_TRY(vp_search_work(search, &run_context, true));
    status = vp_search_confirm(search);
  }
  return status;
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
  vp_path *path = search->confirmed ? search->path : NULL;
  if (!path) {
    return NULL;
  }
  search->path = NULL;
  vp_path_hand_over(path, search->agent);
  return path;
}
