#include "binding/rules.h"

#include "binding/handle.h"
#include "binding/record.h"
#include "binding/values.h"

/* A guess at the derived data that a dropped agent would hold. */
enum { AGENT_BYTES = 256 << 10 };

static const char *const edit_names[] = {"none", "dig", "place", "open", NULL};

/* A table that has been read as a condition, and how many nodes its tree has. */
typedef struct {
  const void *table;
  vp_condition condition;
  uint32_t count, depth; /* the latter is that at which it stood */
} known_condition;

enum { KNOWN_CONDITIONS = 127 };

/* What has been read so far, to hold it to the limits. Moves share most of their conditions, so those are kept in a
 * direct-mapped cache. The record holds every table, so no address is used again meanwhile. */
typedef struct {
  uint32_t depth, conditions, moves;
  known_condition known[KNOWN_CONDITIONS];
} rule_counts;

static vp_pos field_offset(lua_State *L, int table, const char *key) {
  if (!vpl_push_field(L, table, key)) {
    return (vp_pos){0, 0, 0};
  }
  vp_pos offset = vpl_check_cell(L, -1, &(vpl_units){.size = 1, .are_cells = true}, key);
  lua_pop(L, 1);
  return offset;
}

/* Recursion is bounded by the limit on nesting. */
static void read_condition(vpl_arena *arena, int item, void *into, void *context) {
  static const char *const kinds[] = {"cell",      "all",   "any",   "none",      "body",  "part",    "floor", "feet",
                                      "footprint", "touch", "swept", "swept_top", "level", "carried", NULL};
  static const vpl_list operands = {
      .key = "operands", .max = VP_MAX_CONDITIONS, .size = sizeof(vp_condition), .read = read_condition};
  lua_State *L = arena->L;
  rule_counts *counts = context;
  counts->depth++;
  if (counts->depth > VP_MAX_NESTING) {
    vpl_raise(L, "conditions are past the limit of %d on nesting", VP_MAX_NESTING);
  }
  const void *table = lua_topointer(L, item);
  known_condition *known = &counts->known[(uintptr_t)table % KNOWN_CONDITIONS];
  bool is_known = table && known->table == table && counts->depth <= known->depth;
  uint32_t count_before = counts->conditions;
  counts->conditions += is_known ? known->count : 1;
  if (counts->conditions > VP_MAX_CONDITIONS) {
    vpl_raise(L, "the agent is past the limit of %d conditions", VP_MAX_CONDITIONS);
  }

  vp_condition *condition = into;
  if (is_known) {
    *condition = known->condition;
    counts->depth--;
    return;
  }
  condition->kind = (vp_condition_kind)vpl_field_choice(L, item, "kind", kinds);
  condition->at = field_offset(L, item, "at");
  condition->tag = vpl_field_name(arena, item, "tag");
  condition->level = vpl_field_number(L, item, "level");
  condition->operands = vpl_field_list(arena, item, &operands, counts, &condition->operand_count);
  if (condition->kind == VP_IF_CELL && !condition->tag) {
    vpl_raise(L, "a cell's condition needs a tag");
  }
  *known = (known_condition){table, *condition, counts->conditions - count_before, counts->depth};
  counts->depth--;
}

static const vp_condition *field_condition(vpl_arena *arena, int table, const char *key, rule_counts *counts) {
  if (!vpl_push_field(arena->L, table, key)) {
    return NULL;
  }
  vp_condition *condition = vpl_allocate(arena, 1, sizeof *condition);
  read_condition(arena, lua_gettop(arena->L), condition, counts);
  lua_pop(arena->L, 1);
  return condition;
}

const vp_condition *vpl_field_condition(vpl_arena *arena, int table, const char *key) {
  return field_condition(arena, table, key, &(rule_counts){0});
}

static void read_move(vpl_arena *arena, int item, void *into, void *context) {
  lua_State *L = arena->L;
  rule_counts *counts = context;
  counts->moves++;
  if (counts->moves > VP_MAX_MOVES) {
    vpl_raise(L, "the agent is past the limit of %d moves", VP_MAX_MOVES);
  }

  *(vp_move_def *)into = (vp_move_def){
      .by = field_offset(L, item, "by"),
      .turns = vpl_field_flag(L, item, "turns"),
      .rises = vpl_field_flag(L, item, "min_rise"),
      .min_rise = vpl_field_number(L, item, "min_rise"),
      .max_rise = vpl_field_number(L, item, "max_rise"),
      .sweeps_box = vpl_field_flag(L, item, "sweeps_box"),
      .lift = vpl_field_number(L, item, "lift"),
      .cost = vpl_field_number(L, item, "cost"),
      .rise_cost = vpl_field_number(L, item, "rise_cost"),
      .from = vpl_field_names(arena, item, "from"),
      .into = vpl_field_names(arena, item, "into"),
      .when = field_condition(arena, item, "when", counts),
      .finish = field_condition(arena, item, "finish", counts),
      .action = vpl_field_name(arena, item, "action"),
      .edit = (vp_edit_kind)vpl_field_choice(L, item, "edit", edit_names),
      .digs = vpl_field_flag(L, item, "digs"),
      .wet = vpl_field_flag(L, item, "wet"),
      .min_hurdle = vpl_field_number(L, item, "min_hurdle"),
      .max_hurdle = vpl_field_number(L, item, "max_hurdle"),
  };
}

static void read_type(vpl_arena *arena, int item, void *into, void *context) {
  static const vpl_list moves = {.key = "moves", .max = VP_MAX_MOVES, .size = sizeof(vp_move_def), .read = read_move};
  vp_type_def *type = into;
  type->name = vpl_field_name(arena, item, "name");
  if (!type->name) {
    vpl_raise(arena->L, "a region type needs a name");
  }
  type->needs = vpl_field_names(arena, item, "requires");
  type->where = field_condition(arena, item, "where", context);
  type->edit = (vp_edit_kind)vpl_field_choice(arena->L, item, "edit", edit_names);
  type->drains = field_condition(arena, item, "drains", context);
  type->escapes = vpl_field_flag(arena->L, item, "escapes");
  type->cost = vpl_field_number(arena->L, item, "cost");
  type->moves = vpl_field_list(arena, item, &moves, context, &type->move_count);
}

static void read_override(vpl_arena *arena, int item, void *into, void *context) {
  (void)context;
  lua_State *L = arena->L;
  vp_override *override = into;
  *override = (vp_override){
      .tag = vpl_field_name(arena, item, "tag"),
      .set = vpl_field_count(L, item, "flags", VPL_ALL_MATERIAL_FLAGS),
      .clear = vpl_field_count(L, item, "cleared", VPL_ALL_MATERIAL_FLAGS),
      .dig = vpl_field_number(L, item, "dig"),
      .cost = vpl_field_number(L, item, "cost"),
      .tags = vpl_field_names(arena, item, "tags"),
  };
  override->adds_tags = override->tags.count > 0;
  if (!override->tag) {
    vpl_raise(L, "an override needs a tag");
  }
}

static vp_agent_def read_agent(vpl_arena *arena, int table) {
  static const vpl_list types = {.key = "types", .max = VP_MAX_TYPES, .size = sizeof(vp_type_def), .read = read_type};
  static const vpl_list overrides = {
      .key = "overrides", .max = VP_MAX_MATERIALS, .size = sizeof(vp_override), .read = read_override};
  lua_State *L = arena->L;
  vpl_check_table(L, table, "a definition");
  vp_agent_def def = {
      .height = vpl_field_number(L, table, "height"),
      .width = vpl_field_number(L, table, "width"),
      .step = vpl_field_number(L, table, "step"),
      .fall = vpl_field_number(L, table, "fall"),
      .hazard_margin = vpl_field_count(L, table, "hazard_margin", VP_MAX_MARGIN),
      .hazard_cost = vpl_field_number(L, table, "hazard_cost"),
      .reserve = vpl_field_number(L, table, "breath"),
      .can = vpl_field_names(arena, table, "can"),
  };
  def.types = vpl_field_list(arena, table, &types, &(rule_counts){0}, &def.type_count);
  def.overrides = vpl_field_list(arena, table, &overrides, NULL, &def.override_count);
  return def;
}

static int agent_create(lua_State *L) {
  lua_settop(L, 2);
  vpl_arena arena;
  vpl_push_arena(L, &arena);
  vp_agent_def def = read_agent(&arena, 2);
  vpl_handle *handle = vpl_new(L, VPL_AGENT);
  vpl_ref world = vpl_check(L, 1, VPL_WORLD);
  vp_agent *agent = NULL;
  vp_status status = vp_agent_create(world.world, &def, &agent);
  if (status != VP_OK) {
    return vpl_push_failure(L, world.world, status);
  }
  vpl_adopt(L, handle, &world, agent, AGENT_BYTES);
  return 1;
}

static int agent_redefine(lua_State *L) {
  lua_settop(L, 2);
  vpl_arena arena;
  vpl_push_arena(L, &arena);
  vp_agent_def def = read_agent(&arena, 2);
  vpl_ref agent = vpl_check(L, 1, VPL_AGENT);
  return vpl_push_status(L, agent.world, vp_agent_redefine(agent.object, &def));
}

const luaL_Reg vpl_rule_functions[] = {{"agent", agent_create}, {"redefine", agent_redefine}, {NULL, NULL}};
