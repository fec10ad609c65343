/* Random agents, valid or not. What the compiler takes must then answer as the reference does. */
#include <math.h>

#include "game.h"

enum { MAX_TYPES = 3, MAX_MOVES = 4, MAX_OPERANDS = 3, MAX_CONDITIONS = 96 };

static const char *const NAMES[] = {"a", "b", "c", "any", "absent"};

typedef struct {
  random_source *dice;
  vp_condition conditions[MAX_CONDITIONS + MAX_OPERANDS];
  uint32_t condition_count;
  vp_move_def moves[MAX_TYPES][MAX_MOVES];
  vp_type_def types[MAX_TYPES];
  vp_override override;
  vp_agent_def agent;
} agent_builder;

/* Mostly a number of quarters up to `most`; now and then one at or past a limit. */
static double roll_number(random_source *dice, double least, double most) {
  static const double odd[] = {0, -1, NAN, INFINITY, -INFINITY, 1e300, 1e-300, 8, 16, 17, 255, 256, 10000, 10001};
  return one_in(dice, 64) ? PICK(dice, odd) : least + roll(dice, (uint32_t)(4 * (most - least)) + 1) / 4.0;
}

static int32_t roll_offset(random_source *dice) {
  static const int32_t usual[] = {0, 1, -1, 0, 1, 2, 0, -2};
  static const int32_t odd[] = {5, -17, 32, -32, 33, INT32_MAX, INT32_MIN};
  return one_in(dice, 128) ? PICK(dice, odd) : PICK(dice, usual);
}

static vp_pos roll_offsets(random_source *dice) {
  vp_pos pos;
  pos.x = roll_offset(dice);
  pos.y = roll_offset(dice);
  pos.z = roll_offset(dice);
  return pos;
}

static vp_names roll_names(random_source *dice) {
  uint32_t first = roll(dice, COUNT(NAMES) - 1);
  return (vp_names){NAMES + first, roll(dice, 3)};
}

static vp_edit_kind roll_edit(random_source *dice) {
  return one_in(dice, 6) ? (vp_edit_kind)roll(dice, VP_EDIT_OPEN + 2) : VP_EDIT_NONE;
}

/* All of a condition but its operands. */
static void roll_condition(random_source *dice, vp_condition *condition, vp_condition_kind last_kind) {
  uint32_t kinds = one_in(dice, 128) ? VP_IF_CARRIED + 2 : last_kind + 1;
  condition->kind = (vp_condition_kind)roll(dice, kinds);
  if (last_kind == VP_IF_NONE && !one_in(dice, 3)) {
    condition->kind = VP_IF_CELL;
  }
  if (one_in(dice, 6)) {
    condition->at = roll_offsets(dice);
  }
  if (condition->kind == VP_IF_CELL) {
    uint32_t tags = one_in(dice, 2) ? COUNT(TAGS) : 2;
    condition->tag = TAGS[roll(dice, tags)];
  }
  if (condition->kind == VP_IF_LEVEL) {
    condition->level = roll_number(dice, 0, 1);
  }
}

/* From 1 to MAX_OPERANDS, and now and then none. */
static uint32_t roll_operand_count(random_source *dice) {
  uint32_t count = 1 + roll(dice, 6) / 2;
  bool may_be_empty = one_in(dice, 8);
  return may_be_empty && count == MAX_OPERANDS ? 0 : count;
}

static const vp_condition *roll_conditions(agent_builder *builder, uint32_t count, vp_condition_kind last_kind) {
  vp_condition *list = builder->conditions + builder->condition_count;
  if (builder->condition_count >= MAX_CONDITIONS) {
    return NULL;
  }
  builder->condition_count += count;

  for (uint32_t i = 0; i < count; i++) {
    vp_condition *condition = &list[i];
    roll_condition(builder->dice, condition, last_kind);
    if (condition->kind == VP_IF_CELL || condition->kind == VP_IF_LEVEL || condition->kind == VP_IF_CARRIED) {
      continue;
    }
    condition->operand_count = roll_operand_count(builder->dice);
    bool is_cycle = one_in(builder->dice, 256);
    vp_condition_kind last_operand_kind = condition->kind > VP_IF_NONE ? VP_IF_NONE : last_kind;
    condition->operands =
        is_cycle ? builder->conditions : roll_conditions(builder, condition->operand_count, last_operand_kind);
  }
  return list;
}

static void roll_move(agent_builder *builder, vp_move_def *move) {
  random_source *dice = builder->dice;
  move->by = roll_offsets(dice);
  move->turns = !one_in(dice, 4);
  move->rises = one_in(dice, 3);
  if (move->rises) {
    move->by.y = 0;
    move->min_rise = roll_number(dice, -4, 1);
    move->max_rise = move->min_rise + roll_number(dice, 0, 3);
    move->rise_cost = roll_number(dice, 0, 1);
  }
  if (!move->rises && same_pos(move->by, (vp_pos){0, 0, 0})) {
    move->by.x = one_in(dice, 64) ? 0 : 1;
  }
  move->sweeps_box = one_in(dice, 3);
  if (one_in(dice, 6)) {
    move->lift = roll_number(dice, 0, 2);
  }
  move->cost = roll_number(dice, 0.25, 3);
  if (one_in(dice, 2)) {
    move->from = roll_names(dice);
    move->into = roll_names(dice);
  }
  if (one_in(dice, 2)) {
    move->when = roll_conditions(builder, 1, VP_IF_CARRIED);
  }
  if (one_in(dice, 6)) {
    move->finish = roll_conditions(builder, 1, VP_IF_TOUCH);
  }
  move->edit = roll_edit(dice);
  move->digs = one_in(dice, 4);
  move->wet = one_in(dice, 4);
  if (one_in(dice, 4)) {
    move->min_hurdle = roll_number(dice, 0, 1);
    move->max_hurdle = move->min_hurdle + roll_number(dice, 0, 2);
  }
}

static void roll_agent(agent_builder *builder) {
  random_source *dice = builder->dice;
  vp_agent_def *agent = &builder->agent;
  *agent = (vp_agent_def){.types = builder->types, .overrides = &builder->override, .hazard_cost = 3};
  agent->height = roll_number(dice, 0.25, 2.5);
  agent->width = one_in(dice, 3) ? roll_number(dice, 0.25, 3) : 1;
  agent->step = roll_number(dice, 0, 1);
  agent->fall = roll_number(dice, 0, 3);
  if (one_in(dice, 8)) {
    agent->hazard_margin = roll(dice, VP_MAX_MARGIN + 2);
  }
  if (one_in(dice, 4)) {
    agent->override_count = 1;
    builder->override.tag = PICK(dice, TAGS);
    builder->override.set = roll(dice, 256);
    builder->override.clear = roll(dice, 256);
    builder->override.dig = roll_number(dice, 0, 2);
    builder->override.cost = roll_number(dice, 0, 2);
    builder->override.adds_tags = one_in(dice, 2);
    builder->override.tags = (vp_names){&PICK(dice, TAGS), 1};
  }

  agent->type_count = 1 + roll(dice, MAX_TYPES);
  for (uint32_t i = 0; i < agent->type_count; i++) {
    vp_type_def *type = &builder->types[i];
    *type = (vp_type_def){.name = NAMES[i], .edit = roll_edit(dice), .moves = builder->moves[i]};
    type->escapes = one_in(dice, 8);
    if (!one_in(dice, 8)) {
      type->where = roll_conditions(builder, 1, VP_IF_TOUCH);
    }
    if (one_in(dice, 8)) {
      type->drains = roll_conditions(builder, 1, VP_IF_TOUCH);
      agent->reserve = roll_number(dice, 1, 8);
    }
    type->move_count = 1 + roll(dice, MAX_MOVES);
    for (uint32_t k = 0; k < type->move_count; k++) {
      roll_move(builder, &builder->moves[i][k]);
      builder->moves[i][k].action = type->escapes ? "escape" : NULL;
    }
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  static act *const acts[] = {ask_trip, ask_trip,   ask_about_places, ask_about_sight, fill_box,
                              ask_trip, check_path, move_field,       read_field};
  random_source dice = {.bytes = bytes, .left = size};
  agent_builder builder = {.dice = &dice};
  rig rig;
  rig_open(&rig, roll_ground(&dice));
  roll_agent(&builder);
  for (int i = 0; i < AGENTS; i++) {
    rig.agent_defs[i] = &builder.agent;
  }

  vp_status status = make_agent(&rig.live, 0);
  EXPECT(status == VP_OK || (status == VP_INVALID && *vp_world_error(rig.live.world)), "compiling gives %d", status);
  for (uint32_t i = 0; status == VP_OK && i < COUNT(acts); i++) {
    play(&rig, acts[i], &dice);
  }
  close_and_count(&rig);
  return 0;
}
