/* Random agents, sound or not. What the compiler takes must then answer as the reference does. */
#include <math.h>

#include "game.h"

enum { MOST_TYPES = 3, MOST_MOVES = 4, MOST_OPERANDS = 3, MOST_CONDITIONS = 96 };

static const char *const NAMES[] = {"a", "b", "c", "any", "absent"};

typedef struct {
  dice *d;
  vp_condition conditions[MOST_CONDITIONS + MOST_OPERANDS];
  uint32_t condition_count;
  vp_move_def moves[MOST_TYPES][MOST_MOVES];
  vp_type_def types[MOST_TYPES];
  vp_override override;
  vp_agent_def agent;
} draft;

/* Mostly a number of quarters up to `most`; now and then one at or past a limit. */
static double roll_number(dice *d, double least, double most) {
  static const double odd[] = {0, -1, NAN, INFINITY, -INFINITY, 1e300, 1e-300, 8, 16, 17, 255, 256, 10000, 10001};
  return one_in(d, 64) ? PICK(d, odd) : least + roll(d, (uint32_t)(4 * (most - least)) + 1) / 4.0;
}

static int32_t roll_offset(dice *d) {
  static const int32_t usual[] = {0, 1, -1, 0, 1, 2, 0, -2};
  static const int32_t odd[] = {5, -17, 32, -32, 33, INT32_MAX, INT32_MIN};
  return one_in(d, 128) ? PICK(d, odd) : PICK(d, usual);
}

static vp_pos roll_offsets(dice *d) {
  vp_pos pos;
  pos.x = roll_offset(d), pos.y = roll_offset(d), pos.z = roll_offset(d);
  return pos;
}

static vp_names roll_names(dice *d) {
  uint32_t first = roll(d, COUNT(NAMES) - 1);
  return (vp_names){NAMES + first, roll(d, 3)};
}

static vp_edit_kind roll_edit(dice *d) {
  return one_in(d, 6) ? (vp_edit_kind)roll(d, VP_EDIT_OPEN + 2) : VP_EDIT_NONE;
}

static const vp_condition *roll_conditions(draft *r, uint32_t count, vp_condition_kind last_kind) {
  vp_condition *list = r->conditions + r->condition_count;
  if (r->condition_count >= MOST_CONDITIONS) {
    return NULL;
  }
  r->condition_count += count;
  for (vp_condition *c = list; c < list + count; c++) {
    c->kind = (vp_condition_kind)roll(r->d, one_in(r->d, 128) ? VP_IF_LEVEL + 2 : last_kind + 1);
    if (last_kind == VP_IF_NONE && !one_in(r->d, 3)) {
      c->kind = VP_IF_CELL;
    }
    if (one_in(r->d, 6)) {
      c->at = roll_offsets(r->d);
    }
    if (c->kind == VP_IF_CELL) {
      c->tag = TAGS[roll(r->d, one_in(r->d, 2) ? COUNT(TAGS) : 2)];
    }
    if (c->kind == VP_IF_LEVEL) {
      c->level = roll_number(r->d, 0, 1);
    }
    if (c->kind == VP_IF_CELL || c->kind == VP_IF_LEVEL) {
      continue;
    }
    c->operand_count = (1 + roll(r->d, 6) / 2) % (MOST_OPERANDS + !one_in(r->d, 8));
    bool is_cycle = one_in(r->d, 256);
    c->operands =
        is_cycle ? r->conditions : roll_conditions(r, c->operand_count, c->kind > VP_IF_NONE ? VP_IF_NONE : last_kind);
  }
  return list;
}

static void roll_move(draft *r, vp_move_def *move) {
  dice *d = r->d;
  move->by = roll_offsets(d);
  move->turns = !one_in(d, 4);
  if ((move->rises = one_in(d, 3))) {
    move->by.y = 0;
    move->min_rise = roll_number(d, -4, 1);
    move->max_rise = move->min_rise + roll_number(d, 0, 3);
    move->rise_cost = roll_number(d, 0, 1);
  }
  if (!move->rises && same_pos(move->by, (vp_pos){0, 0, 0})) {
    move->by.x = !one_in(d, 64);
  }
  move->sweeps_box = one_in(d, 3);
  if (one_in(d, 6)) {
    move->lift = roll_number(d, 0, 2);
  }
  move->cost = roll_number(d, 0.25, 3);
  if (one_in(d, 2)) {
    move->from = roll_names(d), move->into = roll_names(d);
  }
  if (one_in(d, 2)) {
    move->when = roll_conditions(r, 1, VP_IF_LEVEL);
  }
  if (one_in(d, 6)) {
    move->finish = roll_conditions(r, 1, VP_IF_TOUCH);
  }
  move->edit = roll_edit(d);
}

static void roll_agent(draft *r) {
  dice *d = r->d;
  vp_agent_def *agent = &r->agent;
  *agent = (vp_agent_def){.types = r->types, .overrides = &r->override, .hazard_cost = 3};
  agent->height = roll_number(d, 0.25, 2.5), agent->width = one_in(d, 3) ? roll_number(d, 0.25, 3) : 1;
  agent->step = roll_number(d, 0, 1), agent->fall = roll_number(d, 0, 3);
  if (one_in(d, 8)) {
    agent->hazard_margin = roll(d, VP_MAX_MARGIN + 2);
  }
  if ((agent->override_count = one_in(d, 4))) {
    r->override.tag = PICK(d, TAGS), r->override.set = roll(d, 256), r->override.clear = roll(d, 256);
    r->override.dig = roll_number(d, 0, 2), r->override.cost = roll_number(d, 0, 2);
    r->override.adds_tags = one_in(d, 2), r->override.tags = (vp_names){&PICK(d, TAGS), 1};
  }
  agent->type_count = 1 + roll(d, MOST_TYPES);
  for (uint32_t i = 0; i < agent->type_count; i++) {
    vp_type_def *type = &r->types[i];
    *type = (vp_type_def){NAMES[i], .edit = roll_edit(d), .moves = r->moves[i]};
    if (!one_in(d, 8)) {
      type->where = roll_conditions(r, 1, VP_IF_TOUCH);
    }
    type->move_count = 1 + roll(d, MOST_MOVES);
    for (uint32_t k = 0; k < type->move_count; k++) {
      roll_move(r, &r->moves[i][k]);
    }
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  static act *const acts[] = {ask_trip, ask_trip,   ask_about_places, ask_about_sight, fill_box,
                              ask_trip, check_path, move_field,       read_field};
  dice d = {.bytes = bytes, .left = size};
  draft r = {.d = &d};
  rig rig;
  rig_open(&rig, roll_ground(&d));
  roll_agent(&r);
  for (int i = 0; i < AGENTS; i++) {
    rig.agent_defs[i] = &r.agent;
  }
  vp_status status = make_agent(&rig.live, 0);
  EXPECT(status == VP_OK || (status == VP_INVALID && *vp_world_error(rig.live.world)), "compiling gives %d", status);
  for (uint32_t i = 0; status == VP_OK && i < COUNT(acts); i++) {
    play(&rig, acts[i], &d);
  }
  close_and_count(&rig);
  return 0;
}
