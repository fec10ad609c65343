#include "rules/rules.h"

#include <string.h>

#include "base/status.h"
#include "rules/conditions.h"
#include "world/world.h"

/* VP_DIGGABLE is the highest of a material's flags. */
enum { MATERIAL_FLAGS = (VP_DIGGABLE << 1) - 1 };

typedef enum { MOVE_START, MOVE_END } move_side;

/* ---- The body and the overrides ---- */

static int32_t cells_to_hold(int32_t sixteenths) {
  return vp_div16(sixteenths + VP_SIXTEENTHS - 1);
}

static vp_status read_body(vp_world *world, const vp_agent_def *def, vp_rules *rules) {
  if (!(def->height > 0 && def->height <= VP_MAX_BODY && def->width > 0 && def->width <= VP_MAX_BODY)) {
    return vp_refuse(world, "height and width must be above 0 and within the limit of %d", VP_MAX_BODY);
  }
  if (!vp_between(def->step, 0, VP_MAX_RISE) || !vp_between(def->fall, 0, VP_MAX_RISE)) {
    return vp_refuse(world, "step and fall must be from 0 to the limit of %d", VP_MAX_RISE);
  }
  if (def->hazard_margin > VP_MAX_MARGIN || (def->hazard_margin && !vp_between(def->hazard_cost, 1, VP_MAX_COST))) {
    return vp_refuse(world, "hazard_margin is limited to %d, and hazard_cost must be from 1 to %d", VP_MAX_MARGIN,
                     VP_MAX_COST);
  }

  if (!vp_between(def->reserve, 0, VP_MAX_COST)) {
    return vp_refuse(world, "the reserve must be from 0 to the limit of %d", VP_MAX_COST);
  }

  rules->height = vp_max(1, vp_sixteenths_up(def->height));
  rules->width = vp_clamp(vp_sixteenths_up(def->width), 1, VP_SIXTEENTHS);
  rules->reserve = def->reserve > 0 ? vp_fixed_factor(def->reserve) : 0;
  rules->step = vp_sixteenths_down(def->step);
  rules->fall = vp_sixteenths_down(def->fall);
  rules->lifts = 1;
  rules->margin = (int32_t)def->hazard_margin;
  rules->margin_cost = rules->margin ? vp_fixed(def->hazard_cost) : VP_ONE;

  /* A body of even width has its extra cell on the positive side. */
  int32_t width = vp_max(1, cells_to_hold(vp_sixteenths_up(def->width)));
  int32_t low = -((width - 1) / 2);
  int32_t high = width / 2;
  rules->body = (vp_box){{low, 0, low}, {high, vp_div16(rules->height - 1), high}};
  rules->place_reach = vp_box_grow(rules->body, (vp_box){{0, -1, 0}, {0, 1, 0}});
  rules->end_reach = vp_box_grow(rules->place_reach, vp_box_around(vp_at(0, 0, 0), rules->margin));
  return VP_OK;
}

static vp_status read_names(vp_world *world, vp_names names, vp_symbol_list *list) {
  if (!vp_names_valid(names)) {
    return vp_refuse(world, "a list is limited to %d names of 1 to %d bytes", VP_MAX_TAGS, VP_MAX_NAME);
  }
  return vp_intern_list(&world->memory, &world->symbols, names, list) ? VP_OK : VP_NO_MEMORY;
}

static vp_status read_name(vp_world *world, const char *name, vp_symbol *symbol) {
  if (!vp_name_valid(name)) {
    return vp_refuse(world, "a name must have 1 to %d bytes", VP_MAX_NAME);
  }
  *symbol = vp_intern(&world->memory, &world->symbols, name);
  return *symbol == VP_NO_SYMBOL ? VP_NO_MEMORY : VP_OK;
}

static vp_status read_override(vp_world *world, const vp_override *def, vp_rules *rules) {
  if (!vp_between(def->dig, 0, VP_MAX_COST) || !vp_between(def->cost, 0, VP_MAX_COST)) {
    return vp_refuse(world, "an override's cost and dig must be from 0 to the limit of %d", VP_MAX_COST);
  }

  vp_material_override override = {.set = def->set & MATERIAL_FLAGS,
                                   .clear = def->clear & MATERIAL_FLAGS,
                                   .dig = vp_fixed(def->dig),
                                   .cost = def->cost > 0 ? vp_fixed_factor(def->cost) : 0};
  VP_TRY(read_name(world, def->tag, &override.tag));
  if (def->adds_tags) {
    VP_TRY(read_names(world, def->tags, &override.tags));
  }
  return VP_PUSH(&world->memory, rules->material_overrides, override) ? VP_OK : VP_NO_MEMORY;
}

/* ---- Moves ---- */

static vp_status check_move(vp_world *world, const vp_move_def *def) {
  if (!vp_box_has(vp_box_around(vp_at(0, 0, 0), VP_MAX_OFFSET), def->by)) {
    return vp_refuse(world, "a move's 'by' is past the limit of %d cells", VP_MAX_OFFSET);
  }
  if (!(def->cost > 0 && def->cost <= VP_MAX_COST) || !vp_between(def->rise_cost, 0, VP_MAX_COST)) {
    return vp_refuse(world, "a move's cost must be above 0 and within the limit of %d", VP_MAX_COST);
  }
  if (!vp_between(def->lift, 0, VP_MAX_OFFSET)) {
    return vp_refuse(world, "a move's lift must be from 0 to %d", VP_MAX_OFFSET);
  }
  if ((uint32_t)def->edit > VP_EDIT_OPEN) {
    return vp_refuse(world, "a move's edit is of no known kind");
  }
  if (!vp_between(def->min_hurdle, 0, def->max_hurdle) || def->max_hurdle > VP_MAX_RISE) {
    return vp_refuse(world, "a move's hurdle must run from low to high, from 0 to the limit of %d", VP_MAX_RISE);
  }
  if (def->rises &&
      (def->by.y || !vp_between(def->min_rise, -VP_MAX_RISE, def->max_rise) || def->max_rise > VP_MAX_RISE)) {
    return vp_refuse(world, "a move's rise must run from low to high within the limit of %d, with no y in 'by'",
                     VP_MAX_RISE);
  }
  if (!def->rises && vp_same(def->by, vp_at(0, 0, 0))) {
    return vp_refuse(world, "a move's 'by' must lead to another cell");
  }
  return VP_OK;
}

static void set_heights(const vp_move_def *def, vp_directed_move *move) {
  move->lift = vp_sixteenths_up(def->lift);
  move->min_hurdle = vp_sixteenths_up(def->min_hurdle);
  move->max_hurdle = vp_sixteenths_down(def->max_hurdle);
  if (!def->rises) {
    move->min_dy = def->by.y;
    move->max_dy = def->by.y;
    return;
  }

  move->min_rise = vp_sixteenths_up(def->min_rise);
  move->max_rise = vp_sixteenths_down(def->max_rise);
  /* Feet are 0 to 16 sixteenths above their cell's bottom, at either end. */
  move->min_dy = vp_div16(move->min_rise - 1);
  move->max_dy = vp_div16(move->max_rise + VP_SIXTEENTHS);
}

/* Whether a move's `from` or `into`, which holds `names`, takes in a type. */
static bool move_admits_type(const vp_rules *rules, const vp_directed_move *move, move_side side, vp_symbol_list names,
                             uint32_t index) {
  const vp_type *type = &rules->types.items[index];
  bool edited = type->edit != VP_EDIT_NONE;
  if (type->where == VP_NO_RULE) {
    return false;
  }
  if (side == MOVE_END && edited && type->edit != move->edit) {
    return false;
  }

  if (!names.count) {
    return index == move->owner;
  }
  if (vp_list_has(names, type->name)) {
    return true;
  }
  /* At the start, "any" means where the agent can be without an edit. An edited cell counts as what the edit makes of
   * it. */
  return vp_list_has(names, VP_WORD_ANY) && !(side == MOVE_START && edited);
}

static vp_status list_types(vp_world *world, vp_rules *rules, vp_directed_move *move, move_side side, vp_names given) {
  vp_symbol_list names = {0};
  VP_TRY(read_names(world, given, &names));

  vp_type_list *list = side == MOVE_START ? &move->from : &move->into;
  *list = (vp_type_list){rules->type_lists.count, 0};
  for (uint32_t type = 0; type < rules->types.count; type++) {
    if (!move_admits_type(rules, move, side, names, type)) {
      continue;
    }
    if (!VP_PUSH(&world->memory, rules->type_lists, type)) {
      return VP_NO_MEMORY;
    }
    list->count++;
  }
  return VP_OK;
}

/* Adds the move in each of its directions. `move_count` counts every direction and height, for the limit. */
static vp_status add_directions(vp_world *world, const vp_move_def *def, vp_directed_move move, vp_rules *rules,
                                uint32_t *move_count) {
  int turns = def->turns ? VP_QUARTER_TURNS : 1;
  for (int turn = 0; turn < turns; turn++) {
    move.turn = turn;
    move.by = vp_turned(def->by, turn);
    vp_box ends = {vp_directed_move_offset(&move, move.min_dy), vp_directed_move_offset(&move, move.max_dy)};
    rules->move_reach = move.escapes ? rules->move_reach : vp_box_union(rules->move_reach, ends);

    *move_count += move.escapes ? 0 : (uint32_t)(move.max_dy - move.min_dy + 1);
    if (*move_count > VP_MAX_MOVES || rules->escape_moves.count > VP_MAX_MOVES) {
      return vp_refuse(world, "an agent is past the limit of %d moves, each turn and height counted", VP_MAX_MOVES);
    }
    bool added = move.escapes ? VP_PUSH(&world->memory, rules->escape_moves, move)
                              : VP_PUSH(&world->memory, rules->directed_moves, move);
    if (!added) {
      return VP_NO_MEMORY;
    }
  }
  return VP_OK;
}

static void note_edits(const vp_directed_move *move, vp_rules *rules) {
  bool places = move->edit == VP_EDIT_PLACE;
  if (move->edit != VP_EDIT_NONE) {
    rules->edits |= vp_edit_bit(move->edit);
  }
  if (move->digs) {
    rules->edits |= vp_edit_bit(VP_EDIT_DIG);
  }
  rules->placing_digs |= places && move->digs;
  rules->digs_wet |= move->wet && move->digs;
  rules->places_wet |= move->wet && places;
}

static vp_status read_move(vp_world *world, const vp_move_def *def, uint32_t owner, bool escapes, vp_rules *rules,
                           uint32_t *move_count) {
  VP_TRY(check_move(world, def));
  double factor = rules->types.items[owner].factor;
  vp_directed_move move = {.rises = def->rises,
                           .sweeps_box = def->sweeps_box,
                           .cost = vp_fixed_factor(fmin(def->cost * factor, VP_MAX_COST)),
                           .rise_cost = vp_fixed(fmin(def->rise_cost * factor, VP_MAX_COST)),
                           .action = rules->types.items[owner].name,
                           .edit = def->edit,
                           .digs = def->edit == VP_EDIT_DIG || (def->edit == VP_EDIT_PLACE && def->digs),
                           .wet = def->wet,
                           .escapes = escapes,
                           .owner = owner};
  if (escapes && def->edit != VP_EDIT_NONE) {
    return vp_refuse(world, "a move of a type that escapes cannot edit");
  }
  set_heights(def, &move);
  if (def->action) {
    VP_TRY(read_name(world, def->action, &move.action));
  }

  VP_TRY(list_types(world, rules, &move, MOVE_START, def->from));
  VP_TRY(list_types(world, rules, &move, MOVE_END, def->into));
  if (!escapes && (!move.from.count || !move.into.count)) {
    return VP_OK; /* This agent can never make the move. */
  }

  /* The reach counts from the box around both ends. Its height varies, so only its length and width are used. */
  vp_box span = vp_box_of(vp_at(0, 0, 0), vp_at(def->by.x, 0, def->by.z));
  vp_box reach = rules->place_reach;
  VP_TRY(vp_rules_add_condition(world, rules, def->when, VP_OF_MOVE, span, &reach, &move.when));
  VP_TRY(vp_rules_add_condition(world, rules, def->finish, VP_OF_POSITION, vp_box_mirror(span), &reach, &move.finish));
  if (!escapes) {
    reach.max.y += cells_to_hold(move.lift);
    rules->end_reach = vp_box_union(rules->end_reach, reach);
    rules->lifts |= 1u << (move.lift % VP_SIXTEENTHS);
    note_edits(&move, rules);
  }
  return add_directions(world, def, move, rules, move_count);
}

/* ---- Region types ---- */

static vp_status read_drain(vp_world *world, const vp_condition *condition, vp_rules *rules) {
  if (!condition || !rules->reserve) {
    return VP_OK;
  }
  uint32_t rule = VP_NO_RULE;
  VP_TRY(vp_rules_add_condition(world, rules, condition, VP_OF_POSITION, (vp_box){0}, &rules->place_reach, &rule));
  return VP_PUSH(&world->memory, rules->drains, rule) ? VP_OK : VP_NO_MEMORY;
}

static vp_status read_type(vp_world *world, const vp_type_def *def, vp_symbol_list needs, vp_rules *rules) {
  if ((uint32_t)def->edit > VP_EDIT_OPEN || (def->move_count && !def->moves)) {
    return vp_refuse(world, "a region type is malformed");
  }
  if (rules->types.count == VP_MAX_TYPES) {
    return vp_refuse(world, "an agent is past the limit of %d region types", VP_MAX_TYPES);
  }
  if (!vp_between(def->cost, 0, VP_MAX_COST)) {
    return vp_refuse(world, "a region type's cost must be above 0 and within the limit of %d", VP_MAX_COST);
  }

  vp_type type = {.edit = def->edit, .factor = def->cost > 0 ? def->cost : 1};
  VP_TRY(read_name(world, def->name, &type.name));
  VP_TRY(
      vp_rules_add_condition(world, rules, def->where, VP_OF_POSITION, (vp_box){0}, &rules->place_reach, &type.where));
  VP_TRY(read_drain(world, def->drains, rules));
  type.keeps_out_of_void = def->where && vp_rule_keeps_out_of_void(rules, type.where);
  if (def->where && def->edit != VP_EDIT_NONE) {
    rules->edits |= vp_edit_bit(def->edit);
  }

  if (!VP_PUSH(&world->memory, rules->types, type)) {
    return VP_NO_MEMORY;
  }
  return VP_PUSH(&world->memory, rules->needs, needs) ? VP_OK : VP_NO_MEMORY;
}

static bool is_left_out(vp_edit_kind edit, bool edits_terrain) {
  return !edits_terrain && (edit == VP_EDIT_DIG || edit == VP_EDIT_PLACE);
}

/* Types are read before any move, since a move may name a later one. */
static vp_status read_types(vp_world *world, const vp_agent_def *def, bool edits_terrain, vp_rules *rules) {
  const vp_type_def *kept[VP_MAX_TYPES] = {0};
  for (uint32_t i = 0; i < def->type_count; i++) {
    vp_symbol_list needs = {0};
    VP_TRY(read_names(world, def->types[i].needs, &needs));
    if (!vp_list_holds(rules->can, needs) || is_left_out(def->types[i].edit, edits_terrain)) {
      continue;
    }
    VP_TRY(read_type(world, &def->types[i], needs, rules));
    kept[rules->types.count - 1] = &def->types[i];
  }

  uint32_t move_count = 0;
  for (uint32_t type = 0; type < VP_MAX_TYPES && kept[type]; type++) {
    for (uint32_t i = 0; i < kept[type]->move_count; i++) {
      const vp_move_def *move = &kept[type]->moves[i];
      if (!is_left_out(move->edit, edits_terrain)) {
        VP_TRY(read_move(world, move, type, kept[type]->escapes, rules, &move_count));
      }
    }
  }
  rules->end_reach = vp_box_union(rules->end_reach, rules->place_reach);
  return VP_OK;
}

/* ---- The fingerprint: every field that matters but `height` and `width`, in lists of words that start with their
 * length ---- */

typedef struct {
  vp_memory *memory;
  vp_rules *rules;
  bool failed;
} fingerprint_writer;

static void write_list(fingerprint_writer *writer, const uint32_t *words, size_t count) {
  vp_rules *rules = writer->rules;
  if (writer->failed) {
    return;
  }
  if (!VP_RESERVE(writer->memory, rules->fingerprint, rules->fingerprint.count + count + 1)) {
    writer->failed = true;
    return;
  }

  rules->fingerprint.items[rules->fingerprint.count++] = (uint32_t)count;
  for (size_t i = 0; i < count; i++) {
    rules->fingerprint.items[rules->fingerprint.count++] = words[i];
  }
}

#define WRITE_FIELDS(writer, ...)                                                                                      \
  write_list(writer, (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))

static void write_moves(fingerprint_writer *writer, const vp_directed_move *moves, uint32_t count) {
  WRITE_FIELDS(writer, count);
  for (uint32_t i = 0; i < count; i++) {
    const vp_directed_move *move = &moves[i];
    WRITE_FIELDS(writer, move->by.x, move->by.y, move->by.z, move->turn, move->rises, move->sweeps_box, move->min_rise,
                 move->max_rise, move->lift, move->min_hurdle, move->max_hurdle, move->cost, move->rise_cost,
                 move->from.first, move->from.count, move->into.first, move->into.count, move->when, move->finish,
                 move->action, move->edit, move->digs, move->wet, move->owner);
  }
}

static vp_status take_fingerprint(vp_memory *memory, vp_rules *rules) {
  fingerprint_writer writer = {.memory = memory, .rules = rules};
  WRITE_FIELDS(&writer, rules->body.max.y, rules->step, rules->fall, rules->body.min.x, rules->body.max.x,
               rules->margin, rules->margin_cost, rules->rules.count, rules->types.count, rules->reserve);
  write_list(&writer, rules->drains.items, rules->drains.count);
  write_list(&writer, rules->can.items, rules->can.count);
  write_list(&writer, rules->atoms.items, rules->atoms.count);
  write_list(&writer, rules->type_lists.items, rules->type_lists.count);

  for (uint32_t i = 0; i < rules->rules.count; i++) {
    const vp_rule *rule = &rules->rules.items[i];
    WRITE_FIELDS(&writer, rule->kind, rule->at.x, rule->at.y, rule->at.z, rule->value, rule->first, rule->count);
  }
  for (uint32_t i = 0; i < rules->types.count; i++) {
    const vp_type *type = &rules->types.items[i];
    WRITE_FIELDS(&writer, type->name, type->where, type->edit);
    write_list(&writer, rules->needs.items[i].items, rules->needs.items[i].count);
  }
  write_moves(&writer, rules->directed_moves.items, rules->directed_moves.count);
  write_moves(&writer, rules->escape_moves.items, rules->escape_moves.count);
  for (uint32_t i = 0; i < rules->material_overrides.count; i++) {
    const vp_material_override *override = &rules->material_overrides.items[i];
    WRITE_FIELDS(&writer, override->tag, override->set, override->clear, override->dig, override->cost);
    write_list(&writer, override->tags.items, override->tags.count);
  }
  return writer.failed ? VP_NO_MEMORY : VP_OK;
}

/* ---- The whole ---- */

vp_status vp_rules_read(vp_world *world, const vp_agent_def *def, bool edits_terrain, vp_rules *rules) {
  if ((def->type_count && !def->types) || (def->override_count && !def->overrides) ||
      def->override_count > VP_MAX_MATERIALS) {
    return vp_refuse(world, "an agent's lists are malformed, or it is past the limit of %d overrides",
                     VP_MAX_MATERIALS);
  }

  VP_TRY(read_body(world, def, rules));
  VP_TRY(read_names(world, def->can, &rules->can));
  VP_TRY(vp_rules_add_standard_atoms(&world->memory, rules));
  for (uint32_t i = 0; i < def->override_count; i++) {
    VP_TRY(read_override(world, &def->overrides[i], rules));
  }
  VP_TRY(read_types(world, def, edits_terrain, rules));
  VP_TRY(take_fingerprint(&world->memory, rules));
  VP_FIT(&world->memory, rules->rules);
  VP_FIT(&world->memory, rules->directed_moves);
  VP_FIT(&world->memory, rules->fingerprint);
  return VP_OK;
}

void vp_rules_free(vp_memory *memory, vp_rules *rules) {
  VP_DISCARD(memory, rules->rules);
  VP_DISCARD(memory, rules->types);
  VP_DISCARD(memory, rules->needs);
  VP_DISCARD(memory, rules->type_lists);
  VP_DISCARD(memory, rules->directed_moves);
  VP_DISCARD(memory, rules->escape_moves);
  VP_DISCARD(memory, rules->drains);
  VP_DISCARD(memory, rules->material_overrides);
  VP_DISCARD(memory, rules->atoms);
  VP_DISCARD(memory, rules->fingerprint);
}

bool vp_rules_equal_but_for_size(const vp_rules *a, const vp_rules *b) {
  VP_ASSERT(a->fingerprint.count > 0 && b->fingerprint.count > 0);
  return a->fingerprint.count == b->fingerprint.count &&
         memcmp(a->fingerprint.items, b->fingerprint.items, a->fingerprint.count * sizeof(uint32_t)) == 0;
}

bool vp_rules_equal(const vp_rules *a, const vp_rules *b) {
  return a->height == b->height && a->width == b->width && vp_rules_equal_but_for_size(a, b);
}
