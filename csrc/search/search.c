/* A search as the host sees it: made, run, confirmed against later edits, and freed. */
#include "search/search.h"

enum { SPARE_DESKS = 4, LARGEST_SPARE = 1 << 23, MOST_RESTARTS = 8 };

bool vp_search_take_desk(vp_search *search) {
  vp_world *world = search->world;
  vp_lock(world);
  search->desk = vp_engine_of(world)->spare_desks;
  if (search->desk) vp_engine_of(world)->spare_desks = search->desk->next, vp_engine_of(world)->spare_desk_count--;
  vp_retain(&(search->traits = search->kind->traits)->refs);
  search->edits_at_start = world->edits;
  search->changes_at_start = world->changes;
  search->invalidations_at_start = search->kind->invalidations;
  vp_unlock(world);
  if (!search->desk) search->desk = vp_alloc_zero(&world->memory, sizeof *search->desk);
  if (!search->desk) return false;
  vp_view_open(&search->desk->view, world, search->round, false);
  search->goals.view = &search->desk->view;
  search->desk->quest.steps = search->desk->quest.breadth = search->desk->quest.labels.count = 0;
  search->desk->quest.shelf.backward = search->floods;
  return true;
}

static void free_desk(vp_memory *memory, vp_desk *desk) {
  vp_quest_free(memory, &desk->quest);
  vp_flood_free(memory, &desk->flood);
  for (int side = 0; side < 2; side++)
    vp_closure_free(memory, &desk->proof.sides[side]), vp_closure_free(memory, &desk->way_back.sides[side]);
  vp_view_free(&desk->view);
  VP_DISCARD(memory, desk->passages);
  vp_free(memory, desk);
}

void vp_search_return_desk(vp_search *search) {
  vp_world *world = search->world;
  vp_desk *desk = search->desk;
  vp_traits_release(&world->memory, search->traits);
  search->traits = NULL;
  search->desk = NULL;
  if (!desk) return;
  vp_visits_reset(&world->memory, &desk->quest.visits);
  vp_shelf_empty(&world->memory, &desk->quest.shelf);
  if (search->progress.proof_begun)
    vp_proof_end(&world->memory, &desk->proof), vp_proof_end(&world->memory, &desk->way_back);
  vp_view_close(&desk->view);
  size_t size = vp_quest_size(&desk->quest) + vp_flood_size(&desk->flood) + desk->proof.sides[0].shelf.arena.size +
                desk->proof.sides[1].shelf.arena.size;
  vp_lock(world);
  bool kept = vp_engine_of(world)->spare_desk_count < SPARE_DESKS && size <= LARGEST_SPARE;
  if (kept)
    desk->next = vp_engine_of(world)->spare_desks, vp_engine_of(world)->spare_desks = desk,
    vp_engine_of(world)->spare_desk_count++;
  vp_unlock(world);
  if (!kept) free_desk(&world->memory, desk);
}

void vp_free_spare_desks(vp_world *world) {
  while (vp_engine_of(world)->spare_desks) {
    vp_desk *desk = vp_engine_of(world)->spare_desks;
    vp_engine_of(world)->spare_desks = desk->next;
    free_desk(&world->memory, desk);
  }
  vp_engine_of(world)->spare_desk_count = 0;
}

static vp_status check_query(vp_world *world, vp_query *query) {
  if (!query->goal_count || query->goal_count > VP_MAX_GOALS || !query->goals)
    return vp_refuse(world, "a query needs from 1 to the limit of %d goals", VP_MAX_GOALS);
  if ((uint32_t)query->question > VP_ASK_ROUND_TRIP || (uint32_t)query->snap > VP_SNAP_NEAREST)
    return vp_refuse(world, "a query is of no known kind");
  if (query->has_max_cost && !(query->max_cost >= 0)) return vp_refuse(world, "max_cost must not be below 0");
  if (query->journey && query->journey->world != world) return vp_refuse(world, "the journey belongs to another world");
  if (query->snap == VP_SNAP_NEAREST) VP_TRY(vp_check_radius(world, query->snap_radius));
  if (query->has_within) VP_TRY(vp_check_box(world, &query->within, 0));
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
  vp_search_return_desk(search);
  vp_path_free(memory, search->path);
  vp_goals_free(memory, &search->goals);
  VP_DISCARD(memory, search->wanted);
  VP_DISCARD(memory, search->unloaded);
  vp_journey_destroy(search->query.journey);
  vp_kind_release(search->kind);
  vp_agent_destroy(search->agent);
  vp_free(memory, search);
}

void vp_search_destroy(vp_search *search) {
  if (search && (!search->submitted || vp_jobs_withdraw(search))) vp_search_free(search);
}

static void destroy_owned(vp_owned *owned) { vp_search_destroy((vp_search *)owned); }

vp_status vp_search_make(vp_agent *agent, const vp_query *given, bool floods, vp_search **made) {
  vp_world *world = agent->world;
  vp_query query = *given;
  VP_TRY(check_query(world, &query));
  VP_TRY(vp_kind_sync(agent->kind));
  vp_search *search =
      vp_alloc_zero(&world->memory, sizeof *search + query.goal_count * (sizeof(vp_aim) + sizeof(vp_pos)));
  if (!search) return VP_NO_MEMORY;
  search->world = world;
  (search->agent = agent)->users++;
  (search->kind = agent->kind)->users++;
  if (query.journey) query.journey->users++;
  search->query = query;
  search->query.goals = NULL;
  search->floods = floods;
  search->round = world->round;
  search->outcome.status = VP_PENDING;
  search->goals = (vp_goals){.items = (vp_aim *)(search + 1), .count = query.goal_count};
  search->given = (vp_pos *)(search->goals.items + query.goal_count);
  for (uint32_t i = 0; i < query.goal_count; i++) search->given[i] = query.goals[i].pos;
  vp_status status = vp_goals_read(search->kind, query.goals, &search->goals);
  if (status != VP_OK) return vp_search_free(search), status;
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
  vp_search_return_desk(search);
  vp_path_free(&search->world->memory, search->path);
  search->path = NULL;
  search->progress = (vp_progress){0};
  search->unloaded.count = 0;
  search->agent->kind->users++;
  vp_kind_release(search->kind);
  search->kind = search->agent->kind;
  search->goals.rules = &search->kind->rules;
  search->restarts++;
  search->goals.material_count = 0; /* they may have been redefined */
  if (vp_kind_sync(search->kind) == VP_OK && vp_goals_learn_materials(search->kind, &search->goals) == VP_OK)
    return VP_PENDING;
  vp_search_end(search, VP_NO_MEMORY, VP_LIMIT_NONE);
  return VP_OK;
}

bool vp_search_current(vp_search *search) {
  vp_desk *desk = search->desk;
  vp_lock(search->world);
  bool cells_current = vp_view_current(&desk->view),
       untouched = search->kind->invalidations == search->invalidations_at_start;
  vp_unlock(search->world);
  if (untouched || !cells_current) return cells_current;
  bool current = vp_shelf_current(&desk->quest.shelf, search->kind);
  for (int side = 0; current && search->progress.proof_begun && side < 2; side++)
    current = vp_shelf_current(&desk->proof.sides[side].shelf, search->kind) &&
              vp_shelf_current(&desk->way_back.sides[side].shelf, search->kind);
  return current;
}

/* A whole path need only still be valid. Any other answer rests on everything that the search looked at. */
static vp_status still_holds(vp_search *search, bool *holds) {
  *holds = search->kind == search->agent->kind;
  if (!*holds || search->world->edits == search->edits_at_start || search->outcome.status == VP_NO_MEMORY) return VP_OK;
  if (search->desk)
    *holds = vp_search_current(search) || (search->restarts >= MOST_RESTARTS && search->kind == search->agent->kind);
  if (!*holds || !search->path || search->query.question != VP_ASK_PATH) return VP_OK;
  uint32_t broken;
  search->path->agent = search->agent;
  vp_status status = vp_path_check(search->path, 0, &broken);
  *holds = status == VP_OK;
  return status == VP_UNREACHABLE ? VP_OK : status;
}

vp_status vp_search_confirm(vp_search *search) {
  bool holds;
  vp_status status = still_holds(search, &holds);
  if (status == VP_NEEDS_CHUNKS) return status;
  if (status == VP_OK && !holds && search->restarts < MOST_RESTARTS && restart(search) == VP_PENDING) return VP_PENDING;
  if (status != VP_OK || !holds) {
    vp_path_free(&search->world->memory, search->path);
    search->path = NULL;
    /* Only a loader that keeps editing what the search relies on uses up the restarts. */
    if (search->outcome.status != VP_NO_MEMORY)
      vp_search_end(search, status == VP_OK ? VP_LIMIT : status, status == VP_OK ? VP_LIMIT_MAX_WORK : VP_LIMIT_NONE);
  }
  if (!search->floods) vp_search_return_desk(search);
  count_running(search, false);
  search->confirmed = true;
  return VP_OK;
}

vp_status vp_search_finish(vp_search *search) {
  vp_status status = search->confirmed ? VP_OK : VP_PENDING;
  while (status == VP_PENDING) {
    if (vp_kind_sync(search->kind) != VP_OK || vp_goals_learn_materials(search->kind, &search->goals) != VP_OK)
      vp_search_end(search, VP_NO_MEMORY, VP_LIMIT_NONE);
    vp_runner runner = {.asker = vp_host_asker(search->kind)};
    runner.asker.round = search->round;
    VP_TRY(vp_search_work(search, &runner, true));
    status = vp_search_confirm(search);
  }
  return status;
}

vp_status vp_search_run(vp_search *search) {
  if (search->submitted) return vp_refuse(search->world, "a job is run by vp_world_update");
  VP_TRY(vp_search_finish(search));
  return search->outcome.status;
}

vp_outcome vp_search_outcome(const vp_search *search) {
  return search->confirmed ? search->outcome : (vp_outcome){.status = VP_PENDING};
}

vp_path *vp_search_take_path(vp_search *search) {
  vp_path *path = search->confirmed ? search->path : NULL;
  if (!path) return NULL;
  search->path = NULL;
  vp_path_hand_over(path, search->agent);
  return path;
}
