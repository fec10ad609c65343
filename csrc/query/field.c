/* A flow field as the host sees it: made, moved, read and freed. field_layers.h has its state, and field_upkeep.h keeps
 * it up to date. Host's thread only. */
#include "query/field.h"

#include "query/engine.h"
#include "query/field_doors.h"
#include "query/field_upkeep.h"
#include "tile/agent.h"

/* Limits that the manual states. */
enum { LARGEST_GOAL_RADIUS = 64, MOST_GOAL_CELLS = 1 << 22 };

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
    VP_TRY(vp_check_offset(world, goal->offset));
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
  field->is_quiet = false;
  return VP_OK;
}

static void unlist(const vp_field *field) {
  vp_engine *engine = vp_engine_of(field->agent->world);
  VP_ASSERT(engine->fields.items[field->place] == field);
  engine->fields.count--;
  vp_field *last = engine->fields.items[engine->fields.count];
  engine->fields.items[field->place] = last;
  last->place = field->place;
}

static void free_field(vp_field *field) {
  vp_agent *agent = field->agent;
  vp_memory *memory = &agent->world->memory;
  unlist(field);
  vp_search_destroy(field->coming);
  vp_field_drop_layers(field);
  vp_map_free(memory, &field->conflicts);
  VP_DISCARD(memory, field->fallbacks);
  VP_DISCARD(memory, field->bans);
  vp_free(memory, (void *)field->query.goals);
  vp_free(memory, field);
  vp_agent_destroy(agent);
}

static void free_fallbacks(vp_field *field) {
  for (uint32_t i = 0; i < field->fallbacks.count; i++) {
    free_field(field->fallbacks.items[i]);
  }
  field->fallbacks.count = 0;
}

void vp_field_destroy(vp_field *field) {
  if (!field) {
    return;
  }
  vp_world_disown(&field->owned);
  free_fallbacks(field);
  free_field(field);
}

static void destroy_owned(vp_owned *owned) {
  vp_field_destroy((vp_field *)owned);
}

/* It has no goals yet. NULL without memory. */
static vp_field *allocate_field(vp_agent *agent, const vp_query *query) {
  vp_memory *memory = &agent->world->memory;
  vp_engine *engine = vp_engine_of(agent->world);
  vp_field *made = vp_alloc_zero(memory, sizeof *made);
  if (!made || !VP_PUSH(memory, engine->fields, made)) {
    vp_free(memory, made);
    return NULL;
  }
  made->place = engine->fields.count - 1;
  agent->users++;
  made->agent = agent;
  made->query = (vp_query){.snap = query->snap,
                           .snap_radius = query->snap_radius,
                           .has_max_cost = true,
                           .max_cost = query->has_max_cost ? query->max_cost : VP_DEFAULT_FIELD_COST,
                           .has_within = query->has_within,
                           .within = query->within,
                           .max_work = query->max_work,
                           .drift = query->drift,
                           .jobs = query->jobs};
  made->may_grow = !query->has_max_cost;
  made->conflicts = VP_MAP_OF(vp_conflict);
  return made;
}

vp_status vp_field_create(vp_agent *agent, const vp_query *query, vp_field **field) {
  if (!vp_between(query->drift, 0, VP_MAX_RADIUS)) {
    return vp_refuse(agent->world, "drift must be from 0 to the limit of %d", VP_MAX_RADIUS);
  }
  if (vp_rules_drain(&agent->profile->rules)) {
    return vp_refuse(agent->world, "a field has one way from each cell, so it cannot count an agent's breath");
  }
  vp_field *made = allocate_field(agent, query);
  if (!made) {
    return VP_NO_MEMORY;
  }

  vp_status status = set_goals(made, query->goals, query->goal_count);
  if (status == VP_OK) {
    status = vp_field_start(made);
  }
  if (status != VP_OK) {
    vp_field_destroy(made);
    return status;
  }
  vp_world_own(agent->world, &made->owned, destroy_owned);
  *field = made;
  return VP_OK;
}

static vp_status move_goals(vp_field *field, const vp_goal *goals, uint32_t goal_count, bool now) {
  VP_TRY(set_goals(field, goals, goal_count));
  return vp_field_follow_goals(field, now);
}

vp_status vp_field_move(vp_field *field, const vp_goal *goals, uint32_t goal_count, bool now) {
  vp_status status = move_goals(field, goals, goal_count, now);
  for (uint32_t i = 0; status == VP_OK && i < field->fallbacks.count; i++) {
    status = move_goals(field->fallbacks.items[i], goals, goal_count, now);
  }
  /* None may be left with other goals than the field's. */
  if (status != VP_OK) {
    free_fallbacks(field);
  }
  return status;
}

/* ---- Fallbacks ---- */

static bool is_fallback_for(const vp_field *fallback, const vp_conflict *conflict) {
  vp_step_ends own = fallback->bans.items[fallback->bans.count - 1];
  return conflict && vp_same(own.from, conflict->step.from) && vp_same(own.to, conflict->step.to);
}

static vp_status start_fallback(vp_field *made, const vp_conflict *conflict) {
  const vp_field *parent = made->parent;
  vp_memory *memory = &made->agent->world->memory;
  if (!VP_RESERVE(memory, made->bans, (size_t)parent->bans.count + 1)) {
    return VP_NO_MEMORY;
  }
  for (uint32_t i = 0; i < parent->bans.count; i++) {
    made->bans.items[i] = parent->bans.items[i];
  }
  made->bans.items[parent->bans.count] = conflict->step;
  made->bans.count = parent->bans.count + 1;
  made->opening = conflict->entry.key;
  made->may_grow = parent->may_grow;
  VP_TRY(set_goals(made, parent->query.goals, parent->query.goal_count));
  return vp_field_start(made);
}

/* Replaces `*answering`, which has the conflict, with its fallback. */
static vp_status fall_back(vp_field *field, const vp_conflict *conflict, vp_field **answering) {
  for (uint32_t i = 0; i < field->fallbacks.count; i++) {
    vp_field *fallback = field->fallbacks.items[i];
    if (fallback->parent == *answering && is_fallback_for(fallback, conflict)) {
      *answering = fallback;
      return VP_OK;
    }
  }
  if (field->fallbacks.count == VP_MOST_BANS) {
    field->limit = VP_LIMIT_OWN_EDITS;
    return VP_LIMIT;
  }

  vp_field *made = allocate_field(field->agent, &(*answering)->query);
  if (!made) {
    return VP_NO_MEMORY;
  }
  made->parent = *answering;
  vp_status status = start_fallback(made, conflict);
  if (status == VP_OK && !VP_PUSH(&field->agent->world->memory, field->fallbacks, made)) {
    status = VP_NO_MEMORY;
  }
  if (status != VP_OK) {
    free_field(made);
    return status;
  }
  *answering = made;
  return VP_OK;
}

/* Frees the fallbacks for conflicts that `parent` no longer has, and theirs in turn. */
static void free_needless_fallbacks(vp_field *field, const vp_field *parent) {
  vp_field **items = field->fallbacks.items;
  uint32_t kept = 0;
  for (uint32_t i = 0; i < field->fallbacks.count; i++) {
    vp_field *fallback = items[i];
    bool is_needed = fallback->parent != NULL;
    if (fallback->parent == parent) {
      is_needed = is_fallback_for(fallback, vp_map_find(&parent->conflicts, fallback->opening));
    }
    if (is_needed) {
      items[kept] = fallback;
      kept++;
      continue;
    }
    for (uint32_t later = i + 1; later < field->fallbacks.count; later++) {
      items[later]->parent = items[later]->parent == fallback ? NULL : items[later]->parent;
    }
    free_field(fallback);
  }
  field->fallbacks.count = kept;
}

/* ---- Reading ---- */

static bool can_stay(const vp_field_reading *found) {
  const vp_rules *rules = &found->flood->profile->rules;
  return !rules->edits ||
         vp_node_needs_no_edit(rules, vp_flood_tile_read(found->flood, found->at.tile), found->at.node);
}

static vp_status snap_reader(const vp_field *field, vp_snap snap, vp_point offset, vp_pos *pos) {
  vp_eval_session session;
  VP_TRY(vp_eval_session_open(&session, field->agent));
  vp_run_context context = {.build = vp_host_build_context(field->agent->profile)};
  vp_snap_options how = {.snap = snap, .radius = field->query.snap_radius, .offset = offset};
  vp_status status = vp_snap_end(&session.cell_eval, &context, how, pos);
  return vp_eval_session_close(&session, status == VP_NOT_FOUND ? VP_BAD_START : status);
}

/* The nearest place among the tiles that a flood holds. */
typedef struct {
  vp_pos centre, pos;
  uint64_t distance2; /* squared, to `pos`; or else the radius */
  bool found;
} nearest_place;

/* Ties are broken as vp_nearest_place() breaks them. */
static void seek_place_in(const vp_flood *flood, vp_pos chunk, nearest_place *best) {
  if (vp_distance2(vp_box_nearest(vp_chunk_box(chunk), best->centre), best->centre) > best->distance2) {
    return;
  }
  const vp_flood_chunk *entry = vp_flood_chunk_at(flood, chunk);
  const vp_tile *tile = entry ? vp_flood_tile_read(flood, entry->flood_tile) : NULL;
  for (uint32_t node = 0; tile && node < tile->node_count; node++) {
    vp_pos pos = vp_add(vp_corner_of(chunk), vp_local(tile->cells[node]));
    uint64_t distance2 = vp_distance2(pos, best->centre);
    bool wins_tie = distance2 == best->distance2 && (!best->found || vp_before(pos, best->pos));
    if ((distance2 < best->distance2 || wins_tie) && vp_node_needs_no_edit(&flood->profile->rules, tile, node)) {
      *best = (nearest_place){best->centre, pos, distance2, true};
    }
  }
}

/* The reader's own chunk comes first, since a place there rules out most of the others. */
static vp_status snap_to_held_place(const vp_field *field, vp_pos *pos) {
  const vp_flood *flood = vp_flood_of_layer(field, 0);
  nearest_place best = {.centre = *pos, .distance2 = vp_within2(field->query.snap_radius)};
  seek_place_in(flood, vp_chunk_of(*pos), &best);
  vp_box in_range = vp_box_chunks(vp_box_around(*pos, (int32_t)ceil(sqrt((double)best.distance2))));
  VP_EACH (chunk, in_range) {
    seek_place_in(flood, chunk, &best);
  }
  if (!best.found) {
    return VP_BAD_START;
  }
  *pos = best.pos;
  return VP_OK;
}

/* With `jobs` it builds no tile, and asks for chunks only for a reader in one that the field holds. Any other reader
 * whose cells are not at hand stays where it is. */
static vp_status snap_reader_without_search(const vp_field *field, bool is_held, vp_point offset, vp_pos *pos) {
  bool seeks_nearest = field->query.snap == VP_SNAP_NEAREST;
  vp_pos snapped = *pos;
  vp_status status = snap_reader(field, seeks_nearest ? VP_SNAP_NONE : field->query.snap, offset, &snapped);
  if (status == VP_NEEDS_CHUNKS && !is_held) {
    return VP_OK;
  }
  if (status == VP_BAD_START && seeks_nearest) {
    return snap_to_held_place(field, pos);
  }
  *pos = snapped;
  return status;
}

static vp_status explain_miss(vp_field *field) {
  const vp_search *search = field->layers[0].search;
  field->limit = search->outcome.limit;
  if (search->outcome.status != VP_OK) {
    return search->outcome.status;
  }
  if (field->limit != VP_LIMIT_NONE) {
    return VP_LIMIT;
  }
  if (vp_field_search_met_unknown(search)) {
    return VP_UNLOADED;
  }
  return vp_flood_of_layer(field, 0)->tally.sources > 0 ? VP_UNREACHABLE : VP_BAD_GOAL;
}

/* A field with no max_cost reaches farther for a reader that it misses, while that is cheap. */
static bool should_grow(const vp_field *field) {
  const vp_search *search = field->layers[0].search;
  return field->may_grow && vp_flood_of_layer(field, 0)->tally.reached < VP_SMALL_FIELD &&
         search->outcome.limit == VP_LIMIT_MAX_COST && search->query.max_cost < VP_MAX_PATH_COST;
}

/* Asking again before that is served changes nothing. */
static void ask_to_grow(vp_field *field) {
  double reach = fmin(2 * field->layers[0].search->query.max_cost, VP_MAX_PATH_COST);
  if (field->query.max_cost < reach) {
    field->query.max_cost = reach;
    field->outdated = true;
    field->is_quiet = false;
  }
}

/* For a position that is no place to stay, or that the field misses. */
static vp_status read_near(vp_field *field, vp_point offset, vp_pos *pos, vp_field_reading *found) {
  VP_TRY(snap_reader(field, field->query.snap, offset, pos));
  *found = vp_field_read(field, *pos);
  while (!found->at.cell && should_grow(field)) {
    ask_to_grow(field);
    field->duty = VP_FIELD_SEARCH_NOW;
    VP_TRY(vp_field_refresh(field));
    *found = vp_field_read(field, *pos);
  }
  return found->at.cell ? VP_OK : explain_miss(field);
}

/* Whether a move from there might end in a chunk that the flood holds. */
static bool is_within_a_move(const vp_flood *flood, vp_pos pos) {
  vp_box chunks = vp_box_chunks(vp_box_shift(flood->move_reach, pos));
  VP_EACH (chunk, chunks) {
    if (vp_flood_chunk_at(flood, chunk)) {
      return true;
    }
  }
  return false;
}

/* As read_near(), with `jobs`. There is no old answer for a place that has only come with an edit. */
static vp_status read_near_without_search(vp_field *field, vp_point offset, vp_pos *pos, vp_field_reading *found) {
  VP_TRY(snap_reader_without_search(field, found->at.tile != NULL, offset, pos));
  *found = vp_field_read(field, *pos);
  if (found->at.cell) {
    return VP_OK;
  }
  if (should_grow(field)) {
    ask_to_grow(field);
    return VP_PENDING;
  }
  bool may_be_new = found->at.node == VP_NO_NODE && is_within_a_move(found->flood, *pos);
  return may_be_new && vp_field_pending(field) ? VP_PENDING : explain_miss(field);
}

static vp_status prepare_read(vp_field *field) {
  if (field->query.jobs) {
    return field->layer_count > 0 ? VP_OK : VP_PENDING;
  }
  bool is_current = field->is_quiet && field->agent->world->changes == field->checked_at;
  return is_current ? VP_OK : vp_field_refresh(field);
}

static inline vp_status read_layers(vp_point offset, vp_field_answer *answer) {
  vp_field *field = answer->field;
  VP_TRY(prepare_read(field));
  answer->found = vp_field_read(field, answer->pos);
  if (answer->found.at.cell && can_stay(&answer->found)) {
    return VP_OK;
  }
  VP_TRY(vp_check_offset(field->agent->world, offset));
  return field->query.jobs ? read_near_without_search(field, offset, &answer->pos, &answer->found)
                           : read_near(field, offset, &answer->pos, &answer->found);
}

/* The field's own way shows that only the bans can have cut the reader off. */
static vp_status read_fallback(vp_field *field, vp_point offset, vp_field_answer *answer) {
  vp_status status = read_layers(offset, answer);
  if (status == VP_LIMIT || status == VP_UNREACHABLE) {
    field->limit = status == VP_LIMIT ? answer->field->limit : VP_LIMIT_OWN_EDITS;
    return VP_LIMIT;
  }
  return status;
}

static vp_status avoid_conflicts(vp_field *field, vp_pos pos, vp_point offset, vp_field_answer *answer) {
  for (;;) {
    if (!answer->field->knows_conflicts) {
      VP_TRY(vp_find_conflicts(answer->field));
      free_needless_fallbacks(field, answer->field);
    }
    const vp_conflict *conflict = vp_conflict_on_way(answer->field, answer->pos);
    if (!conflict) {
      return VP_OK;
    }
    VP_TRY(fall_back(field, conflict, &answer->field));
    answer->pos = pos;
    VP_TRY(read_fallback(field, offset, answer));
  }
}

vp_status vp_field_ask(vp_field *field, vp_pos pos, vp_point offset, vp_field_answer *answer) {
  answer->field = field;
  answer->pos = pos;
  if (!vp_in_range(pos)) {
    vp_check_pos(field->agent->world, pos);
    return VP_INVALID;
  }
  VP_TRY(read_layers(offset, answer));
  bool has_no_conflict = field->knows_conflicts && field->nearest_conflict == UINT64_MAX;
  return has_no_conflict ? VP_OK : avoid_conflicts(field, pos, offset, answer);
}

vp_status vp_field_next_from(vp_field *field, vp_pos pos, vp_point offset, vp_move *move, double *remaining) {
  vp_field_answer answer;
  VP_TRY(vp_field_ask(field, pos, offset, &answer));
  const vp_field_cell *cell = answer.found.at.cell;
  *remaining = (double)cell->cost / VP_ONE + vp_drift_beyond(answer.field, answer.found.layer);
  if (cell->cost == 0) {
    return VP_ARRIVED;
  }
  const vp_flood_move *next = vp_next_move(&answer.found);
  const char *action = vp_symbol_name(&field->agent->world->symbols, next->action);
  *move = (vp_move){vp_end_of_flood_move(next, answer.pos), action, (double)next->cost / VP_ONE};
  return VP_OK;
}

vp_status vp_field_next(vp_field *field, vp_pos pos, vp_move *move, double *remaining) {
  return vp_field_next_from(field, pos, (vp_point){0, 0, 0}, move, remaining);
}

vp_limit vp_field_limit(const vp_field *field) {
  return field->limit;
}
