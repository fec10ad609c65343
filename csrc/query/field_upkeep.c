#include "query/field_upkeep.h"

#include "query/engine.h"
#include "query/search.h"
#include "tile/agent.h"

/* ---- Searches ---- */

static vp_status make_search(vp_field *field, double reach, vp_search **search) {
  vp_query query = field->query;
  query.max_cost = reach;
  VP_TRY(vp_search_make(field->agent, &query, true, search));

  /* A job that is cancelled may outlast its field, so it has a copy. */
  for (uint32_t i = 0; i < field->bans.count; i++) {
    if (!VP_PUSH(&field->agent->world->memory, (*search)->field_bans, field->bans.items[i])) {
      vp_search_destroy(*search);
      return VP_NO_MEMORY;
    }
  }
  return VP_OK;
}

static vp_status make_coming(vp_field *field, uint32_t layer, double reach) {
  vp_search *search;
  VP_TRY(make_search(field, reach, &search));
  vp_search_destroy(field->coming);
  field->coming = search;
  field->coming_layer = layer;
  field->coming_drift = (vp_drift_scan){0};
  field->outdated = false;
  return VP_OK;
}

static vp_search *take_coming(vp_field *field) {
  vp_search *search = field->coming;
  field->coming = NULL;
  field->work += search->outcome.work;
  return search;
}

static vp_status submit_coming(vp_field *field, uint32_t layer, double reach) {
  VP_TRY(make_coming(field, layer, reach));
  vp_status status = vp_search_submit(field->coming, 0, 0);
  if (status != VP_OK) {
    vp_search_destroy(take_coming(field));
    field->outdated = true;
  }
  return status;
}

static bool coming_is_done(const vp_field *field) {
  return field->coming && field->coming->confirmed;
}

/* For a whole search that is done. One that ran out of memory has no flood, and is to be made again. */
static vp_status serve_coming(vp_field *field) {
  vp_search *search = take_coming(field);
  if (!search->workspace) {
    vp_search_destroy(search);
    field->outdated = true;
    field->duty = field->query.jobs ? VP_FIELD_DO_NOTHING : VP_FIELD_SEARCH_NOW;
    return VP_NO_MEMORY;
  }
  vp_field_set_layer(field, 0, search, 0, search->submitted);
  field->trial = VP_TRY_INNER;
  return VP_OK;
}

/* A job may have run out of memory long ago, so that is not reported: the search is only made again. */
static void collect_job(vp_field *field) {
  if (coming_is_done(field)) {
    (void)serve_coming(field);
  }
}

/* ---- Local fields ---- */

/* The layer and the reach of the local field that a trial stands for. False if it is not worth trying: a second local
 * field is, while it is at most half as wide as the first. */
static bool plan_local_field(const vp_field *field, vp_field_trial trial, uint32_t *layer, double *reach) {
  double most = field->query.drift;
  double inner = vp_drift_beyond(field, 1) + VP_LOCAL_FIELD_MARGIN;
  double outer = vp_drift_beyond(field, 0) + VP_LOCAL_FIELD_MARGIN;
  *layer = 1;
  switch (trial) {
  case VP_TRY_INNER:
    *layer = 2;
    *reach = inner;
    return field->layer_count > 1 && 2 * inner <= field->layers[1].drift && outer <= most;
  case VP_TRY_OUTER:
    *reach = fmin(outer, most);
    return true;
  default:
    *reach = most;
    return outer < most;
  }
}

/* ---- Without `jobs` ---- */

/* The local field becomes this layer if it takes in all the goals of the layer before. */
static vp_status try_local_field(vp_field *field, uint32_t layer, double reach) {
  vp_search *search;
  VP_TRY(make_search(field, reach, &search));
  vp_status status = vp_search_finish(search);
  field->work += search->outcome.work;

  vp_drift_scan scan = {0};
  bool has_flood = status == VP_OK && search->workspace;
  for (bool is_measured = !has_flood; !is_measured;) {
    is_measured = vp_measure_drift(&scan, vp_flood_of_layer(field, layer - 1), &search->workspace->flood);
  }
  if (!has_flood || scan.drift > reach) {
    vp_search_destroy(search);
    return status;
  }
  vp_field_set_layer(field, layer, search, scan.drift, false);
  field->outdated = false;
  return VP_OK;
}

static vp_status follow_drift(vp_field *field) {
  for (vp_field_trial trial = VP_TRY_INNER; trial < VP_TRY_WHOLE && field->outdated; trial++) {
    uint32_t layer;
    double reach;
    if (plan_local_field(field, trial, &layer, &reach)) {
      VP_TRY(try_local_field(field, layer, reach));
    }
  }
  bool must_search = field->outdated && field->duty == VP_FIELD_TRY_LOCAL_OR_SEARCH;
  field->duty = must_search ? VP_FIELD_SEARCH_NOW : VP_FIELD_DO_NOTHING;
  return VP_OK;
}

/* A job that is under way is left to finish, or goals that move every tick would never be served. */
static vp_status submit_job_if_due(vp_field *field) {
  collect_job(field);
  if (!field->outdated || field->coming || field->duty != VP_FIELD_DO_NOTHING) {
    return VP_OK;
  }
  vp_status status = submit_coming(field, 0, field->query.max_cost);
  if (status != VP_OK) {
    field->duty = VP_FIELD_SEARCH_NOW;
  }
  return status;
}

/* If this is interrupted for chunks, the next read goes on with the same mending. */
static vp_status mend_now(vp_field *field) {
  while (!field->beyond_mending && field->mends_in_read < VP_MOST_MENDS_A_READ &&
         (field->is_mending || vp_field_is_behind(field))) {
    if (!field->is_mending) {
      vp_field_begin_mending(field);
    }
    VP_TRY(vp_field_go_on_mending(field, 0));
    field->mends_in_read++;
  }
  if (field->beyond_mending) {
    field->duty = VP_FIELD_SEARCH_NOW;
  }
  return VP_OK;
}

/* If this is interrupted for chunks, the next read goes on with the same search. */
static vp_status search_now(vp_field *field) {
  if (field->outdated || !field->coming || field->coming->submitted) {
    VP_TRY(make_coming(field, 0, field->query.max_cost));
  }
  VP_TRY(vp_search_finish(field->coming));
  VP_TRY(serve_coming(field));
  field->duty = VP_FIELD_DO_NOTHING;
  return VP_OK;
}

static vp_status refresh_now(vp_field *field) {
  collect_job(field);
  if (field->duty != VP_FIELD_SEARCH_NOW) {
    VP_TRY(mend_now(field));
  }
  if (field->duty == VP_FIELD_TRY_LOCAL || field->duty == VP_FIELD_TRY_LOCAL_OR_SEARCH) {
    VP_TRY(follow_drift(field));
  }
  VP_TRY(submit_job_if_due(field));
  if (field->duty == VP_FIELD_SEARCH_NOW) {
    VP_TRY(search_now(field));
  }

  field->mends_in_read = 0;
  field->is_quiet = !field->coming && !vp_field_is_behind(field);
  field->checked_at = field->agent->world->changes;
  return VP_OK;
}

/* ---- With `jobs` ---- */

static bool needs_search(const vp_field *field) {
  return !field->coming && (field->outdated || field->beyond_mending);
}

static bool needs_mending(const vp_field *field) {
  return !field->is_mending && !field->beyond_mending && vp_field_is_behind(field);
}

static vp_status submit_next_trial(vp_field *field) {
  bool may_be_local = field->query.drift > 0 && field->layer_count > 0 && !field->beyond_mending &&
                      field->layers[0].search->query.max_cost == field->query.max_cost;
  while (may_be_local && field->trial < VP_TRY_WHOLE) {
    uint32_t layer;
    double reach;
    bool is_worthwhile = plan_local_field(field, field->trial, &layer, &reach);
    field->trial++;
    if (is_worthwhile) {
      return submit_coming(field, layer, reach);
    }
  }
  return submit_coming(field, 0, field->query.max_cost);
}

/* One step of judging a local field that is done. True once it has become a layer, or has been given up. */
static bool judge_coming(vp_field *field) {
  const vp_search *search = field->coming;
  vp_drift_scan *scan = &field->coming_drift;
  bool may_serve = search->workspace && !field->beyond_mending;
  if (may_serve &&
      !vp_measure_drift(scan, vp_flood_of_layer(field, field->coming_layer - 1), &search->workspace->flood)) {
    return false;
  }

  if (may_serve && scan->drift <= search->query.max_cost) {
    vp_field_set_layer(field, field->coming_layer, take_coming(field), scan->drift, true);
    field->trial = VP_TRY_INNER;
  } else {
    vp_retire_search(take_coming(field));
    field->outdated = true;
  }
  return true;
}

/* A local field waits for the end of a mending, and the next mending comes before the next local field, so neither
 * keeps the other out. */
static vp_status take_turn_with_jobs(vp_field *field, double deadline) {
  if (coming_is_done(field) && field->coming_layer == 0) {
    collect_job(field);
  } else if (coming_is_done(field) && !field->is_mending && !judge_coming(field)) {
    return VP_OK;
  }

  if (needs_mending(field)) {
    vp_field_begin_mending(field);
  }
  if (needs_search(field)) {
    VP_TRY(submit_next_trial(field));
  }
  return field->is_mending ? vp_field_go_on_mending(field, deadline) : VP_OK;
}

/* ---- Either kind ---- */

vp_status vp_field_start(vp_field *field) {
  if (field->query.jobs) {
    return submit_coming(field, 0, field->query.max_cost);
  }
  field->duty = VP_FIELD_SEARCH_NOW;
  return make_coming(field, 0, field->query.max_cost);
}

vp_status vp_field_follow_goals(vp_field *field, bool now) {
  if (field->query.jobs) {
    return VP_OK;
  }
  collect_job(field);
  if (field->duty == VP_FIELD_SEARCH_NOW) {
    return VP_OK;
  }
  if (field->query.drift > 0 && !field->coming) {
    field->duty = now ? VP_FIELD_TRY_LOCAL_OR_SEARCH : VP_FIELD_TRY_LOCAL;
  } else {
    field->duty = now ? VP_FIELD_SEARCH_NOW : VP_FIELD_DO_NOTHING;
  }
  return submit_job_if_due(field);
}

static bool is_pending_with_jobs(const vp_field *field) {
  return field->coming || field->is_mending || needs_search(field) || needs_mending(field);
}

vp_status vp_field_refresh(vp_field *field) {
  if (field->query.jobs) {
    return vp_field_pending(field) ? VP_PENDING : VP_OK;
  }
  return refresh_now(field);
}

static bool is_pending(vp_field *field) {
  if (field->query.jobs) {
    return is_pending_with_jobs(field);
  }
  /* If that fails, the next read does the work. */
  (void)submit_job_if_due(field);
  return field->duty == VP_FIELD_DO_NOTHING && (field->outdated || field->coming);
}

bool vp_field_pending(vp_field *field) {
  bool pending = is_pending(field);
  for (uint32_t i = 0; i < field->fallbacks.count; i++) {
    pending |= is_pending(field->fallbacks.items[i]);
  }
  return pending;
}

/* ---- Turns ---- */

static bool wants_turn(const vp_field *field) {
  if (coming_is_done(field)) {
    return true;
  }
  return field->query.jobs && (field->is_mending || needs_search(field) || needs_mending(field));
}

static vp_status take_turn(vp_field *field, double deadline) {
  if (field->query.jobs) {
    return take_turn_with_jobs(field, deadline);
  }
  collect_job(field);
  return VP_OK;
}

/* The next in the round that wants a turn, or NULL. */
static vp_field *find_turn(const vp_engine *engine) {
  for (uint32_t i = 0; i < engine->fields.count; i++) {
    vp_field *field = engine->fields.items[(engine->next_field + i) % engine->fields.count];
    if (wants_turn(field)) {
      return field;
    }
  }
  return NULL;
}

bool vp_fields_want_turn(vp_world *world) {
  const vp_engine *engine = vp_engine_of(world);
  return engine->retired.count > 0 || find_turn(engine) != NULL;
}

vp_status vp_fields_update(vp_world *world, double deadline) {
  vp_engine *engine = vp_engine_of(world);
  for (bool has_worked = false;; has_worked = true) {
    vp_field *field = find_turn(engine);
    if (!field && engine->retired.count == 0) {
      return VP_OK;
    }
    double now = vp_clock();
    if (has_worked && now >= deadline) {
      return VP_PENDING;
    }

    /* Freeing comes first, so that retired floods cannot pile up. */
    if (engine->retired.count > 0) {
      vp_shed_retired(world);
      continue;
    }

    /* The round goes on even if it needs chunks, so that one that keeps failing holds up no other field. */
    engine->next_field = field->place + 1;
    vp_status status = take_turn(field, fmax(now, fmin(deadline, now + VP_HOST_TURN_SECONDS)));
    if (status != VP_OK && status != VP_PENDING) {
      return status;
    }
  }
}

uint32_t vp_fields_waiting(vp_world *world) {
  const vp_engine *engine = vp_engine_of(world);
  uint32_t count = 0;
  for (uint32_t i = 0; i < engine->fields.count; i++) {
    const vp_field *field = engine->fields.items[i];
    bool has_job = field->coming && !field->coming->confirmed;
    if (field->query.jobs && !has_job && is_pending_with_jobs(field)) {
      count++;
    }
  }
  return count;
}
