/* A flow field: a flood from its goals that is kept, and searched again when an edit reaches it or its goals move.
 *
 * With a drift, goals that have moved a little get only a local field: a small flood that reaches as far as the old
 * goals. Whoever follows the old field comes into the local one before arriving, and its costs fall all the way to a
 * goal. A local field that has grown large gets one of its own in the same way.
 *
 * Host's thread only. After a refresh that succeeds, `serving` and every local field have their workspaces. */
#include "query/confirm.h"
#include "query/search.h"
#include "tile/agent.h"

/* Limits that the manual states. */
enum { LARGEST_GOAL_RADIUS = 64, MOST_GOAL_CELLS = 1 << 22 };
enum { MOST_LOCAL_FIELDS = 2 };

typedef struct {
  vp_search *search;
  double drift; /* the most that it costs from a goal of the search that it refines to one of its own */
} local_field;

/* What the next read must do first, whether or not the world has changed. */
typedef enum {
  DO_NOTHING,
  TRY_LOCAL_FIELD,           /* if none will do, a job is started and the old answers serve */
  TRY_LOCAL_FIELD_OR_SEARCH, /* the move asked for the new goals at once */
  SEARCH_NOW
} pending_work;

struct vp_field {
  vp_owned owned;
  vp_agent *agent;
  vp_query query; /* owns its goals, which are the newest that it was given */
  bool may_grow;  /* it was given no max_cost */

  vp_search *serving;
  bool serving_may_grow;    /* the field may, and that search holds few enough places to go farther */
  bool serving_met_unknown; /* it ran into unloaded cells */
  uint64_t checked_at;      /* the world's `changes` when it was last known to be current */
  local_field local_fields[MOST_LOCAL_FIELDS]; /* the widest first */
  uint32_t local_field_count;

  vp_search *coming; /* or NULL: it replaces `serving` once it is confirmed */
  bool outdated;     /* no search or local field is for the newest goals */
  pending_work pending;
  vp_limit limit; /* of the last read that failed */
};

static const vp_flood *flood_of(const vp_search *search) {
  VP_ASSERT(search->for_field && search->workspace);
  return &search->workspace->flood;
}

/* ---- Making and freeing ---- */

static vp_status check_goals(vp_world *world, const vp_goal *goals, uint32_t count) {
  if (count == 0 || count > VP_MAX_GOALS || !goals) {
    return vp_refuse(world, "a field needs from 1 to the limit of %d goals", VP_MAX_GOALS);
  }
  double cells = 0;
  for (const vp_goal *goal = goals; goal < goals + count; goal++) {
    if ((uint32_t)goal->kind > VP_GOAL_TOUCH) {
      return vp_refuse(world, "a field's goals must be positions, near or touch");
    }
    if (goal->kind == VP_GOAL_NEAR && !vp_between(goal->radius, 0, LARGEST_GOAL_RADIUS)) {
      return vp_refuse(world, "the radius of a field's goal must be from 0 to the limit of %d", LARGEST_GOAL_RADIUS);
    }
    VP_TRY(vp_check_pos(world, goal->pos));
    if (goal->kind == VP_GOAL_NEAR) {
      cells += vp_box_volume(vp_box_around(goal->pos, (int32_t)goal->radius));
    }
  }
  /* Every cell of every goal starts the flood, before any work is counted. */
  if (cells > MOST_GOAL_CELLS) {
    return vp_refuse(world, "the boxes round a field's goals are past the limit of %d cells in all", MOST_GOAL_CELLS);
  }
  return VP_OK;
}

static vp_status set_goals(vp_field *field, const vp_goal *goals, uint32_t count) {
  vp_world *world = field->agent->world;
  VP_TRY(check_goals(world, goals, count));
  vp_goal *copy = vp_alloc_copy(&world->memory, goals, count * sizeof *goals);
  if (!copy) {
    return VP_NO_MEMORY;
  }
  vp_free(&world->memory, (void *)field->query.goals);
  field->query.goals = copy;
  field->query.goal_count = count;
  field->outdated = true;
  return VP_OK;
}

static void keep_local_fields(vp_field *field, uint32_t count) {
  while (field->local_field_count > count) {
    field->local_field_count--;
    vp_search_destroy(field->local_fields[field->local_field_count].search);
  }
}

void vp_field_destroy(vp_field *field) {
  if (!field) {
    return;
  }
  vp_agent *agent = field->agent;
  vp_world_disown(&field->owned);
  vp_search_destroy(field->serving);
  vp_search_destroy(field->coming);
  keep_local_fields(field, 0);
  vp_free(&agent->world->memory, (void *)field->query.goals);
  vp_free(&agent->world->memory, field);
  vp_agent_destroy(agent);
}

static void destroy_owned(vp_owned *owned) {
  vp_field_destroy((vp_field *)owned);
}

static vp_status make_coming_search(vp_field *field) {
  vp_search *search;
  VP_TRY(vp_search_make(field->agent, &field->query, true, &search));
  vp_search_destroy(field->coming);
  field->coming = search;
  field->outdated = false;
  return VP_OK;
}

vp_status vp_field_create(vp_agent *agent, const vp_query *query, vp_field **field) {
  if (!vp_between(query->drift, 0, VP_MAX_RADIUS)) {
    return vp_refuse(agent->world, "drift must be from 0 to the limit of %d", VP_MAX_RADIUS);
  }
  vp_field *made = vp_alloc_zero(&agent->world->memory, sizeof *made);
  if (!made) {
    return VP_NO_MEMORY;
  }
  agent->users++;
  made->agent = agent;
  made->query = (vp_query){.snap = query->snap,
                           .snap_radius = query->snap_radius,
                           .has_max_cost = true,
                           .max_cost = query->has_max_cost ? query->max_cost : VP_DEFAULT_FIELD_COST,
                           .has_within = query->has_within,
                           .within = query->within,
                           .max_work = query->max_work,
                           .drift = query->drift};
  made->may_grow = !query->has_max_cost;
  made->pending = SEARCH_NOW;

  vp_status status = set_goals(made, query->goals, query->goal_count);
  if (status == VP_OK) {
    status = make_coming_search(made);
  }
  if (status != VP_OK) {
    vp_field_destroy(made);
    return status;
  }
  vp_world_own(agent->world, &made->owned, destroy_owned);
  *field = made;
  return VP_OK;
}

/* ---- Whole searches ---- */

static void serve_coming_if_done(vp_field *field) {
  vp_search *search = field->coming;
  if (!search || !search->confirmed) {
    return;
  }
  vp_search_destroy(field->serving);
  field->serving = search;
  field->coming = NULL;
  keep_local_fields(field, 0);

  /* A search that ran out of memory has no flood. */
  bool has_flood = search->workspace != NULL;
  bool has_unknown_goal = search->progress.unknown_parts & VP_UNKNOWN_GOAL;
  field->serving_met_unknown = has_unknown_goal || (has_flood && vp_flood_met_unknown(flood_of(search)));
  field->serving_may_grow = field->may_grow && has_flood && vp_flood_count(flood_of(search)) < VP_SMALL_FIELD;
  field->checked_at = search->changes_at_start;
}

/* A job that is under way is left to finish, or goals that move every tick would never be served. */
static vp_status submit_job_if_due(vp_field *field) {
  serve_coming_if_done(field);
  if (!field->outdated || field->coming || field->pending != DO_NOTHING) {
    return VP_OK;
  }
  VP_TRY(make_coming_search(field));
  vp_status status = vp_search_submit(field->coming, 0, 0);
  if (status != VP_OK) {
    field->pending = SEARCH_NOW;
  }
  return status;
}

static bool search_is_current(const vp_field *field, vp_search *search) {
  if (!search || !search->workspace || search->profile != field->agent->profile) {
    return false;
  }
  /* A load matters only to a field that ran into unloaded cells. */
  bool may_differ = search->world->edits != search->edits_at_start || field->serving_met_unknown;
  return search->world->changes == field->checked_at || !may_differ || vp_search_current(search);
}

static bool check_current(vp_field *field) {
  if (!search_is_current(field, field->serving)) {
    return false;
  }
  for (uint32_t i = 0; i < field->local_field_count; i++) {
    if (!search_is_current(field, field->local_fields[i].search)) {
      return false;
    }
  }
  field->checked_at = field->agent->world->changes;
  return true;
}

/* ---- Local fields ---- */

/* The most that it costs from a goal of the old flood to one of the new; HUGE_VAL if the new misses one. */
static double drift_between(const vp_flood *old, const vp_flood *fresh) {
  double drift = old->sources.count > 0 ? 0 : HUGE_VAL;
  for (uint32_t i = 0; i < old->sources.count; i++) {
    const vp_dense_tile *tile;
    const vp_field_cell *cell = vp_flood_cell(fresh, old->sources.items[i], &tile);
    drift = fmax(drift, cell ? (double)cell->cost / VP_ONE : HUGE_VAL);
  }
  return drift;
}

/* The sum over the local fields from this one on. */
static double drift_from(const vp_field *field, uint32_t first) {
  double drift = 0;
  for (uint32_t i = first; i < field->local_field_count; i++) {
    drift += field->local_fields[i].drift;
  }
  return drift;
}

/* Layer 0 is the whole field, and each later one the local field that refines the layer before. */
static const vp_flood *flood_of_layer(const vp_field *field, uint32_t layer) {
  VP_ASSERT(layer <= field->local_field_count);
  return flood_of(layer == 0 ? field->serving : field->local_fields[layer - 1].search);
}

/* Replaces all that is finer than a layer by a local field of this reach, if that takes in all the layer's goals. */
static vp_status try_local_field(vp_field *field, uint32_t layer, double reach) {
  VP_ASSERT(layer < MOST_LOCAL_FIELDS);
  vp_query query = field->query;
  query.max_cost = reach;
  vp_search *search;
  VP_TRY(vp_search_make(field->agent, &query, true, &search));
  vp_status status = vp_search_finish(search);

  bool has_flood = status == VP_OK && search->workspace;
  double drift = has_flood ? drift_between(flood_of_layer(field, layer), flood_of(search)) : HUGE_VAL;
  if (drift > reach) {
    vp_search_destroy(search);
    return status;
  }
  keep_local_fields(field, layer);
  field->local_fields[layer] = (local_field){search, drift};
  field->local_field_count = layer + 1;
  field->outdated = false;
  return VP_OK;
}

/* Tries the cheapest first: a second local field, while it is at most half as wide as the first. */
static vp_status try_local_fields(vp_field *field) {
  double most = field->query.drift;
  double inner = drift_from(field, 1) + VP_LOCAL_FIELD_MARGIN;
  double outer = drift_from(field, 0) + VP_LOCAL_FIELD_MARGIN;
  if (field->local_field_count > 0 && 2 * inner <= field->local_fields[0].drift && outer <= most) {
    VP_TRY(try_local_field(field, 1, inner));
  }
  if (field->outdated) {
    VP_TRY(try_local_field(field, 0, fmin(outer, most)));
  }
  if (field->outdated && outer < most) {
    VP_TRY(try_local_field(field, 0, most));
  }
  return VP_OK;
}

static vp_status follow_drift(vp_field *field) {
  if (check_current(field)) {
    VP_TRY(try_local_fields(field));
  }
  bool must_search = field->outdated && field->pending == TRY_LOCAL_FIELD_OR_SEARCH;
  field->pending = must_search ? SEARCH_NOW : DO_NOTHING;
  return VP_OK;
}

/* ---- Moving and refreshing ---- */

vp_status vp_field_move(vp_field *field, const vp_goal *goals, uint32_t goal_count, bool now) {
  VP_TRY(set_goals(field, goals, goal_count));
  serve_coming_if_done(field);
  if (field->pending == SEARCH_NOW) {
    return VP_OK;
  }
  if (field->query.drift > 0 && !field->coming) {
    field->pending = now ? TRY_LOCAL_FIELD_OR_SEARCH : TRY_LOCAL_FIELD;
  } else {
    field->pending = now ? SEARCH_NOW : DO_NOTHING;
  }
  return submit_job_if_due(field);
}

vp_status vp_field_refresh(vp_field *field) {
  if (field->pending == TRY_LOCAL_FIELD || field->pending == TRY_LOCAL_FIELD_OR_SEARCH) {
    VP_TRY(follow_drift(field));
  }
  VP_TRY(submit_job_if_due(field));
  if (field->pending == DO_NOTHING && check_current(field)) {
    return VP_OK;
  }

  /* If this is interrupted for chunks, the next read goes on with the same search. */
  field->pending = SEARCH_NOW;
  if (field->outdated || !field->coming || field->coming->submitted) {
    VP_TRY(make_coming_search(field));
  }
  VP_TRY(vp_search_finish(field->coming));
  serve_coming_if_done(field);
  field->pending = DO_NOTHING;
  field->checked_at = field->agent->world->changes;
  return field->serving->workspace ? VP_OK : VP_NO_MEMORY;
}

bool vp_field_pending(vp_field *field) {
  /* If that fails, the next read does the work. */
  if (submit_job_if_due(field) != VP_OK) {
    field->pending = SEARCH_NOW;
  }
  return field->pending == DO_NOTHING && (field->outdated || field->coming);
}

/* ---- Reading ---- */

typedef struct {
  const vp_field_cell *cell; /* NULL where the field does not reach */
  const vp_dense_tile *tile;
  const vp_flood *flood;
  uint32_t layer;
} reading;

/* From the finest layer that reaches the position. */
static inline reading read_at(const vp_field *field, vp_pos pos) {
  reading found = {.layer = field->local_field_count};
  for (;;) {
    found.flood = flood_of_layer(field, found.layer);
    found.cell = vp_flood_cell(found.flood, pos, &found.tile);
    if (found.cell || found.layer == 0) {
      return found;
    }
    found.layer--;
  }
}

static bool can_stay(reading found) {
  const vp_rules *rules = &found.flood->profile->rules;
  uint32_t node = (uint32_t)(found.cell - found.tile->field_cells);
  return !rules->edits || vp_node_needs_no_edit(rules, found.tile->search_tile->tile, node);
}

static vp_status snap_reader(vp_field *field, vp_pos *pos) {
  vp_eval_session session;
  VP_TRY(vp_eval_session_open(&session, field->agent));
  vp_run_context context = {.build = vp_host_build_context(field->agent->profile)};
  vp_snap_options how = {.snap = field->query.snap, .radius = field->query.snap_radius};
  vp_status status = vp_snap_end(&session.cell_eval, &context, how, pos);
  return vp_eval_session_close(&session, status == VP_NOT_FOUND ? VP_BAD_START : status);
}

static vp_status explain_miss(vp_field *field) {
  const vp_search *search = field->serving;
  field->limit = search->outcome.limit;
  if (search->outcome.status != VP_OK) {
    return search->outcome.status;
  }
  if (field->limit != VP_LIMIT_NONE) {
    return VP_LIMIT;
  }
  if (field->serving_met_unknown) {
    return VP_UNLOADED;
  }
  return flood_of(search)->sources.count > 0 ? VP_UNREACHABLE : VP_BAD_GOAL;
}

static bool should_grow(const vp_field *field) {
  return field->serving_may_grow && field->serving->outcome.limit == VP_LIMIT_MAX_COST &&
         field->query.max_cost < VP_MAX_PATH_COST;
}

/* For a position that is no place to stay, or that the field misses. A field with no max_cost reaches farther for it,
 * while that is cheap. */
static vp_status read_near(vp_field *field, vp_pos *pos, reading *found) {
  VP_TRY(snap_reader(field, pos));
  *found = read_at(field, *pos);
  while (!found->cell && should_grow(field)) {
    field->query.max_cost = fmin(2 * field->query.max_cost, VP_MAX_PATH_COST);
    field->outdated = true;
    field->pending = SEARCH_NOW;
    VP_TRY(vp_field_refresh(field));
    *found = read_at(field, *pos);
  }
  return found->cell ? VP_OK : explain_miss(field);
}

vp_status vp_field_next(vp_field *field, vp_pos pos, vp_move *move, double *remaining) {
  vp_world *world = field->agent->world;
  if (!vp_in_range(pos)) {
    return vp_check_pos(world, pos);
  }
  if (field->pending != DO_NOTHING || field->coming || world->changes != field->checked_at ||
      !field->serving->workspace) {
    VP_TRY(vp_field_refresh(field));
  }
  reading found = read_at(field, pos);
  if (!found.cell || !can_stay(found)) {
    VP_TRY(read_near(field, &pos, &found));
  }

  *remaining = (double)found.cell->cost / VP_ONE + drift_from(field, found.layer);
  if (found.cell->cost == 0) {
    return VP_ARRIVED;
  }
  const vp_flood_move *next = &found.flood->moves.items[found.cell->move];
  vp_pos to = next->is_link ? next->to : vp_add(pos, next->to);
  *move = (vp_move){to, vp_symbol_name(&world->symbols, next->action), (double)next->cost / VP_ONE};
  return VP_OK;
}

vp_limit vp_field_limit(const vp_field *field) {
  return field->limit;
}
