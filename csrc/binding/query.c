#include "binding/query.h"

#include "binding/handle.h"
#include "binding/record.h"
#include "binding/values.h"

static void read_cell(vpl_arena *arena, int item, void *into, void *units) {
  *(vp_pos *)into = vpl_check_cell(arena->L, item, units, "each of except");
}

static void read_assumed(vpl_arena *arena, int item, void *into, void *units) {
  vp_assumed_cell *cell = into;
  cell->pos = vpl_check_cell(arena->L, item, units, "each position in assume");
  cell->material = (vp_material)vpl_field_count(arena->L, item, "material", UINT16_MAX);
}

static void read_avoided(vpl_arena *arena, int item, void *into, void *units) {
  vp_avoided_sphere *sphere = into;
  sphere->center = vpl_check_cell(arena->L, item, units, "each center in avoid");
  sphere->cost = vpl_field_number(arena->L, item, "cost");
  if (vpl_push_field(arena->L, item, "radius")) {
    sphere->radius = vpl_check_distance(arena->L, -1, units, "each radius in avoid", VP_MAX_RADIUS);
  }
}

static void read_goal(vpl_arena *arena, int item, void *into, void *context) {
  static const char *const kinds[] = {"cell", "near", "touch", "column", "level", "away", "material", "reach", NULL};
  static const vpl_list except = {
      .key = "except", .max = VP_MAX_LISTED_CELLS, .size = sizeof(vp_pos), .read = read_cell};
  lua_State *L = arena->L;
  const vpl_units *units = context;
  vp_goal *goal = into;
  goal->kind = (vp_goal_kind)vpl_field_choice(L, item, "kind", kinds);
  vp_point at = vpl_check_position(L, item, "goal");

  /* The axes that a goal leaves free must not be held to the limits. */
  bool anywhere = goal->kind == VP_GOAL_MATERIAL;
  if (anywhere || goal->kind == VP_GOAL_COLUMN) {
    at.y = units->origin[1];
  }
  if (anywhere || goal->kind == VP_GOAL_LEVEL) {
    at = (vp_point){units->origin[0], at.y, units->origin[2]};
  }
  goal->pos = vpl_cell_and_offset_of(L, at, units, "goal", &goal->offset);
  if (goal->kind == VP_GOAL_CELL) {
    return;
  }

  if (vpl_push_field(L, item, "radius")) {
    goal->radius = vpl_check_distance(L, -1, units, "radius", anywhere ? VP_MAX_RADIUS : VP_MAX_COORDINATE);
  }
  goal->tag = vpl_field_name(arena, item, "tag");
  if (anywhere && !goal->tag) {
    vpl_raise(L, "a material goal needs a tag");
  }
  if (anywhere) {
    goal->except = vpl_field_list(arena, item, &except, context, &goal->except_count);
  }
}

static void read_limits(lua_State *L, int table, const vpl_units *units, vp_query *query) {
  query->has_max_cost = vpl_push_field(L, table, "max_cost");
  if (query->has_max_cost) {
    query->max_cost = vpl_check_number(L, -1, "max_cost", 0, VP_MAX_PATH_COST);
  }
  query->has_blocks = vpl_push_field(L, table, "blocks");
  if (query->has_blocks) {
    query->blocks = (uint32_t)vpl_check_integer(L, -1, "blocks", 0, INT32_MAX);
  }
  if (vpl_push_field(L, table, "drift")) {
    query->drift = vpl_check_number(L, -1, "drift", 0, VP_MAX_RADIUS);
  }
  if (vpl_push_field(L, table, "max_work")) {
    query->max_work = (uint64_t)vpl_check_integer(L, -1, "max_work", 1, VPL_MAX_WORK);
  }
  query->has_within = vpl_push_field(L, table, "within");
  if (!query->has_within) {
    return;
  }
  vpl_check_table(L, -1, "within");
  lua_rawgeti(L, -1, 1);
  lua_rawgeti(L, -2, 2);
  query->within.min = vpl_check_cell(L, -2, units, "within[1]");
  query->within.max = vpl_check_cell(L, -1, units, "within[2]");
}

/* Few queries have any of these, so they are in a table of their own, which costs the others one look-up. */
static void read_extras(vpl_arena *arena, int table, vpl_units *units, vp_query *query) {
  static const vpl_list assume = {
      .key = "assume", .max = VP_MAX_LISTED_CELLS, .size = sizeof(vp_assumed_cell), .read = read_assumed};
  static const vpl_list avoid = {
      .key = "avoid", .max = VP_MAX_AVOIDED, .size = sizeof(vp_avoided_sphere), .read = read_avoided};
  query->round_trip = vpl_field_flag(arena->L, table, "round_trip");
  query->no_load = vpl_field_flag(arena->L, table, "no_load");
  query->eye_height = vpl_field_number(arena->L, table, "eye_height");
  query->assume = vpl_field_list(arena, table, &assume, units, &query->assume_count);
  query->avoid = vpl_field_list(arena, table, &avoid, units, &query->avoid_count);
}

vp_query vpl_read_query(vpl_arena *arena, int table, int owner, vpl_kind owner_kind) {
  static const char *const questions[] = {"path", "route", "reachable", "round_trip", NULL};
  static const vpl_list goals = {.key = "goals", .max = VP_MAX_GOALS, .size = sizeof(vp_goal), .read = read_goal};
  lua_State *L = arena->L;
  int top = lua_gettop(L);
  vpl_units units = vpl_check(L, owner, owner_kind).units;

  vp_query query = {.question = (vp_question)vpl_field_choice(L, table, "ask", questions),
                    .exact = vpl_field_flag(L, table, "exact"),
                    .partial = vpl_field_flag(L, table, "partial"),
                    .escape = vpl_field_flag(L, table, "escape"),
                    .snap = vpl_field_flag(L, table, "no_snap") ? VP_SNAP_NONE : VP_SNAP_SINK};
  query.goals = vpl_field_list(arena, table, &goals, &units, &query.goal_count);
  if (vpl_push_field(L, table, "snap_radius")) {
    query.snap = VP_SNAP_NEAREST;
    query.snap_radius = vpl_check_distance(L, -1, &units, "snap", VP_MAX_RADIUS);
  }
  read_limits(L, table, &units, &query);
  if (vpl_push_field(L, table, "extras")) {
    read_extras(arena, lua_gettop(L), &units, &query);
  }
  /* Last, since an allocation could free it. */
  if (vpl_push_field(L, table, "journey")) {
    vpl_ref beside = vpl_check(L, owner, owner_kind);
    query.journey = vpl_check_beside(L, -1, VPL_JOURNEY, &beside).object;
  }
  lua_settop(L, top);
  return query;
}
