/* A field is a flood from its goals that is kept.
 *
 * With a drift, goals that have moved a little get only a local field: a small flood that reaches as far as the old
 * goals. Whoever follows the old field comes into the local field before arriving, and the local field's costs fall all
 * the way to a goal. A local field that has grown large gets one of its own in the same way.
 */
#include "base/status.h"
#include "query/state.h"
#include "tile/agent.h"

enum {
  USUAL_MAX_COST = 128,
  LARGEST_GOAL_RADIUS = 64,
  MOST_GOAL_CELLS = 1 << 22,
  LOCAL_FIELD_MARGIN = 2,
  MOST_LOCAL_FIELDS = 2,
  SMALL_FIELD = 1 << 15
};

typedef struct {
  vp_search *search;
  double drift; /* the dearest way from a goal of the search that it refines to one of its own */
} local_field;

struct vp_field {
  vp_owned owned;
  vp_agent *agent;
  vp_query query; /* owns its goals, which are the newest that it was given */
  vp_search *serving, *coming;
  local_field local_fields[MOST_LOCAL_FIELDS]; /* the widest first */
  uint32_t local_field_count;
  bool local_field_due; /* the goals have moved, and a local field is to be tried first */
  bool hurried;         /* that move asked for the new goals at once */
  bool outdated;        /* neither search is for the newest goals */
  bool urgent;          /* the next read must wait for them */
  bool elastic;         /* it was given no max_cost */
  bool is_small;        /* it is elastic, and the serving search holds few enough places to go farther */
  bool unknown;         /* the serving search ran into unloaded cells */
  uint64_t checked_at;
  vp_limit limit;
};

static vp_status set_goals(vp_field *field, const vp_goal *goals, uint32_t count) {
  vp_world *world = field->agent->world;
  if (!count || count > VP_MAX_GOALS || !goals) {
    return vp_refuse(world, "a field needs from 1 to the limit of %d goals", VP_MAX_GOALS);
  }
  double cells = 0;
  for (uint32_t i = 0; i < count; i++) {
    if ((uint32_t)goals[i].kind > VP_GOAL_TOUCH) {
      return vp_refuse(world, "a field's goals must be positions, near or touch");
    }
    if (goals[i].kind == VP_GOAL_NEAR && !vp_between(goals[i].radius, 0, LARGEST_GOAL_RADIUS)) {
      return vp_refuse(world, "the radius of a field's goal must be from 0 to the limit of %d", LARGEST_GOAL_RADIUS);
    }
    VP_TRY(vp_check_pos(world, goals[i].pos));
    if (goals[i].kind == VP_GOAL_NEAR) {
      cells += vp_box_volume(vp_box_around(goals[i].pos, (int32_t)goals[i].radius));
    }
  }
  /* Every cell of every goal starts the flood, before any work is counted. */
  if (cells > MOST_GOAL_CELLS) {
    return vp_refuse(world, "the boxes round a field's goals are past the limit of %d cells in all", MOST_GOAL_CELLS);
  }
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
    vp_search_destroy(field->local_fields[--field->local_field_count].search);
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

static vp_status start_search(vp_field *field) {
  vp_search *search;
  VP_TRY(vp_search_make(field->agent, &field->query, true, &search));
  vp_search_destroy(field->coming);
  field->coming = search;
  field->outdated = false;
  return VP_OK;
}

vp_status vp_field_create(vp_agent *agent, const vp_query *query, vp_field **made) {
  if (!vp_between(query->drift, 0, VP_MAX_RADIUS)) {
    return vp_refuse(agent->world, "drift must be from 0 to the limit of %d", VP_MAX_RADIUS);
  }
  vp_field *field = vp_alloc_zero(&agent->world->memory, sizeof *field);
  if (!field) {
    return VP_NO_MEMORY;
  }
  (field->agent = agent)->users++;
  field->query = (vp_query){.snap = query->snap,
                            .snap_radius = query->snap_radius,
                            .has_max_cost = true,
                            .has_within = query->has_within,
                            .within = query->within,
                            .max_work = query->max_work,
                            .drift = query->drift};
  field->query.max_cost = query->has_max_cost ? query->max_cost : USUAL_MAX_COST;
  field->elastic = !query->has_max_cost;
  field->urgent = true;
  vp_status status = set_goals(field, query->goals, query->goal_count);
  if (status == VP_OK) {
    status = start_search(field);
  }
  if (status != VP_OK) {
    return vp_field_destroy(field), status;
  }
  vp_world_own(agent->world, &(*made = field)->owned, destroy_owned);
  return VP_OK;
}

static bool ran_into_doubt(const vp_search *search) {
  return search->progress.unknown_goals || (search->workspace && vp_flood_met_unknown(&search->workspace->flood));
}

static void take_over(vp_field *field) {
  if (!field->coming || !field->coming->confirmed) {
    return;
  }
  vp_search_destroy(field->serving);
  field->serving = field->coming;
  field->coming = NULL;
  keep_local_fields(field, 0);
  field->unknown = ran_into_doubt(field->serving);
  field->is_small =
      field->elastic && field->serving->workspace && vp_flood_count(&field->serving->workspace->flood) < SMALL_FIELD;
  field->checked_at = field->serving->changes_at_start;
}

/* A job that is under way is left to finish, or goals that move every tick would never be served. */
static vp_status submit_newest(vp_field *field) {
  take_over(field);
  if (!field->outdated || field->coming || field->urgent || field->local_field_due) {
    return VP_OK;
  }
  VP_TRY(start_search(field));
  vp_status status = vp_search_submit(field->coming, 0, 0);
  field->urgent = status != VP_OK;
  return status;
}

vp_status vp_field_move(vp_field *field, const vp_goal *goals, uint32_t goal_count, bool now) {
  VP_TRY(set_goals(field, goals, goal_count));
  take_over(field);
  field->local_field_due = field->query.drift > 0 && !field->urgent && !field->coming;
  field->hurried = now;
  field->urgent |= now && !field->local_field_due;
  return submit_newest(field);
}

static bool still_holds(const vp_field *field, vp_search *search) {
  if (!search || !search->workspace || search->profile != field->agent->profile) {
    return false;
  }
  /* A load matters only to a field that ran into unloaded cells. */
  bool may_differ = search->world->edits != search->edits_at_start || field->unknown;
  return search->world->changes == field->checked_at || !may_differ || vp_search_current(search);
}

static bool is_current(vp_field *field) {
  if (!still_holds(field, field->serving)) {
    return false;
  }
  for (uint32_t i = 0; i < field->local_field_count; i++) {
    if (!still_holds(field, field->local_fields[i].search)) {
      return false;
    }
  }
  field->checked_at = field->agent->world->changes;
  return true;
}

/* The dearest way from a goal of the old flood to one of the new; HUGE_VAL if the new misses one. */
static double drift_of(const vp_flood *old, const vp_flood *fresh) {
  double drift = old->sources.count ? 0 : HUGE_VAL;
  for (uint32_t i = 0; i < old->sources.count; i++) {
    const vp_field_cell *field_cell = vp_flood_cell(fresh, old->sources.items[i], &(const vp_dense_tile *){NULL});
    drift = fmax(drift, field_cell ? (double)field_cell->cost / VP_ONE : HUGE_VAL);
  }
  return drift;
}

/* Of the local fields from this one on. */
static double drift_from(const vp_field *field, uint32_t first) {
  double drift = 0;
  for (uint32_t i = first; i < field->local_field_count; i++) {
    drift += field->local_fields[i].drift;
  }
  return drift;
}

/* Puts a local field of this reach in a place, and drops any after it, if it takes in all the goals of the search
 * before. */
static vp_status try_local_field(vp_field *field, uint32_t place, double reach) {
  const vp_search *refined = place ? field->local_fields[place - 1].search : field->serving;
  vp_query query = field->query;
  vp_search *search;
  query.max_cost = reach;
  VP_TRY(vp_search_make(field->agent, &query, true, &search));
  vp_status status = vp_search_finish(search);
  double drift =
      status == VP_OK && search->workspace ? drift_of(&refined->workspace->flood, &search->workspace->flood) : HUGE_VAL;
  if (drift > reach) {
    return vp_search_destroy(search), status;
  }
  keep_local_fields(field, place);
  field->local_fields[field->local_field_count++] = (local_field){search, drift};
  field->outdated = false;
  return VP_OK;
}

static vp_status follow_drift(vp_field *field) {
  double most = field->query.drift;
  double inner = drift_from(field, 1) + LOCAL_FIELD_MARGIN;
  double outer = drift_from(field, 0) + LOCAL_FIELD_MARGIN;
  if (is_current(field)) {
    if (field->local_field_count && 2 * inner <= field->local_fields[0].drift && outer <= most) {
      VP_TRY(try_local_field(field, 1, inner));
    }
    if (field->outdated) {
      VP_TRY(try_local_field(field, 0, fmin(outer, most)));
    }
    if (field->outdated && outer < most) {
      VP_TRY(try_local_field(field, 0, most));
    }
  }
  field->local_field_due = false;
  field->urgent |= field->outdated && field->hurried;
  return VP_OK;
}

vp_status vp_field_refresh(vp_field *field) {
  if (field->local_field_due) {
    VP_TRY(follow_drift(field));
  }
  VP_TRY(submit_newest(field));
  if (!field->urgent && is_current(field)) {
    return VP_OK;
  }
  field->urgent = true;
  if (field->outdated || !field->coming || field->coming->submitted) {
    VP_TRY(start_search(field));
  }
  VP_TRY(vp_search_finish(field->coming));
  take_over(field);
  field->urgent = false;
  field->checked_at = field->agent->world->changes;
  return field->serving->workspace ? VP_OK : VP_NO_MEMORY;
}

static vp_status snap(vp_field *field, vp_pos *pos) {
  vp_eval_session eval_session;
  VP_TRY(vp_eval_session_open(&eval_session, field->agent));
  vp_run_context run_context = {.build = vp_host_build_context(field->agent->profile)};
  vp_status status = vp_snap_end(&eval_session.cell_eval, &run_context,
                                 (vp_snapping){field->query.snap, field->query.snap_radius, false, NULL}, pos);
  return vp_eval_session_close(&eval_session, status == VP_NOT_FOUND ? VP_BAD_START : status);
}

static vp_status why_not(vp_field *field) {
  const vp_search *search = field->serving;
  field->limit = search->outcome.limit;
  if (search->outcome.status != VP_OK) {
    return search->outcome.status;
  }
  if (field->limit) {
    return VP_LIMIT;
  }
  return field->unknown ? VP_UNLOADED : search->workspace->flood.sources.count ? VP_UNREACHABLE : VP_BAD_GOAL;
}

typedef struct {
  const vp_field_cell *field_cell; /* NULL where the field does not reach */
  const vp_dense_tile *dense_tile;
  const vp_flood *flood;
  uint32_t finer; /* the first local field that is finer than it */
} reading;

static inline reading read_at(const vp_field *field, vp_pos pos) {
  for (reading r = {.finer = field->local_field_count};; r.finer--) {
    r.flood = &(r.finer ? field->local_fields[r.finer - 1].search : field->serving)->workspace->flood;
    r.field_cell = vp_flood_cell(r.flood, pos, &r.dense_tile);
    if (r.field_cell || !r.finer) {
      return r;
    }
  }
}

/* A field with no max_cost reaches farther for a reader that it misses, while that is cheap. */
static bool may_stretch(const vp_field *field) {
  return field->is_small && field->serving->outcome.limit == VP_LIMIT_MAX_COST &&
         field->query.max_cost < VP_MAX_PATH_COST;
}

static vp_status stretch(vp_field *field) {
  field->query.max_cost = fmin(2 * field->query.max_cost, VP_MAX_PATH_COST);
  field->outdated = field->urgent = true;
  return vp_field_refresh(field);
}

static bool stays_there(reading r) {
  const vp_rules *rules = &r.flood->profile->rules;
  return !rules->edits ||
         vp_node_stays(rules, r.dense_tile->search_tile->tile, (uint32_t)(r.field_cell - r.dense_tile->field_cells));
}

/* For a position that is no place to stay, or that the field misses. */
static vp_status read_near(vp_field *field, vp_pos *pos, reading *r) {
  VP_TRY(snap(field, pos));
  for (*r = read_at(field, *pos); !r->field_cell && may_stretch(field); *r = read_at(field, *pos)) {
    VP_TRY(stretch(field));
  }
  return r->field_cell ? VP_OK : why_not(field);
}

vp_status vp_field_next(vp_field *field, vp_pos pos, vp_move *move, double *remaining) {
  vp_world *world = field->agent->world;
  if (!vp_in_range(pos)) {
    return vp_check_pos(world, pos);
  }
  if (field->urgent || field->local_field_due || field->coming || world->changes != field->checked_at ||
      !field->serving->workspace) {
    VP_TRY(vp_field_refresh(field));
  }
  reading r = read_at(field, pos);
  if (!r.field_cell || !stays_there(r)) {
    VP_TRY(read_near(field, &pos, &r));
  }
  *remaining = (double)r.field_cell->cost / VP_ONE + drift_from(field, r.finer);
  if (!r.field_cell->cost) {
    return VP_ARRIVED;
  }
  const vp_flood_move *next = &r.flood->moves.items[r.field_cell->move];
  *move = (vp_move){next->is_link ? next->to : vp_add(pos, next->to), vp_symbol_name(&world->symbols, next->action),
                    (double)next->cost / VP_ONE};
  return VP_OK;
}

vp_limit vp_field_limit(const vp_field *field) {
  return field->limit;
}
bool vp_field_pending(vp_field *field) {
  /* If that fails, the next read does the work. */
  if (submit_newest(field) != VP_OK) {
    field->urgent = true;
  }
  return !field->urgent && !field->local_field_due && (field->outdated || field->coming);
}
