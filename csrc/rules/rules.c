#include "rules/rules.h"

#include <string.h>

#include "base/status.h"
#include "rules/conditions.h"
#include "world/world.h"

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
  int32_t width = vp_max(1, vp_div16(vp_sixteenths_up(def->width) + VP_SIXTEENTHS - 1));
  rules->height = vp_max(1, vp_sixteenths_up(def->height));
  rules->step = vp_sixteenths_down(def->step);
  rules->fall = vp_sixteenths_down(def->fall);
  rules->body =
      (vp_box){{-((width - 1) / 2), 0, -((width - 1) / 2)}, {width / 2, vp_div16(rules->height - 1), width / 2}};
  rules->margin = (int32_t)def->hazard_margin;
  rules->margin_cost = rules->margin ? vp_fixed(def->hazard_cost) : VP_ONE;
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
  uint32_t flags = (VP_DIGGABLE << 1) - 1;
  vp_material_override material_override = {
      .set = def->set & flags, .clear = def->clear & flags, .dig = vp_fixed(def->dig)};
  material_override.cost = def->cost > 0 ? vp_fixed_factor(def->cost) : 0;
  VP_TRY(read_name(world, def->tag, &material_override.tag));
  if (def->adds_tags) {
    VP_TRY(read_names(world, def->tags, &material_override.tags));
  }
  return VP_PUSH(&world->memory, rules->material_overrides, material_override) ? VP_OK : VP_NO_MEMORY;
}

static vp_status read_type(vp_world *world, const vp_type_def *def, vp_symbol_list needs, vp_rules *rules) {
  vp_type type = {.edit = def->edit};
  if ((uint32_t)def->edit > VP_EDIT_OPEN || (def->move_count && !def->moves)) {
    return vp_refuse(world, "a region type is malformed");
  }
  if (rules->types.count == VP_MAX_TYPES) {
    return vp_refuse(world, "an agent is past the limit of %d region types", VP_MAX_TYPES);
  }
  VP_TRY(read_name(world, def->name, &type.name));
  VP_TRY(vp_rules_add_condition(world, rules, def->where, false, &rules->place_reach, &type.where));
  type.keeps_out_of_void = def->where && vp_rule_keeps_out_of_void(rules, type.where);
  if (def->where && def->edit) {
    rules->edits |= 1u << def->edit;
  }
  return VP_PUSH(&world->memory, rules->types, type) && VP_PUSH(&world->memory, rules->needs, needs) ? VP_OK
                                                                                                     : VP_NO_MEMORY;
}

/* Lists the types that have cells and that `names` names. With `edit`, only those that a move with it may enter. */
static vp_status list_types(vp_world *world, vp_rules *rules, vp_names names, uint32_t own, const vp_edit_kind *edit,
                            vp_type_list *list) {
  vp_symbol_list named = {0};
  VP_TRY(read_names(world, names, &named));
  *list = (vp_type_list){rules->type_lists.count, 0};
  for (uint32_t i = 0; i < rules->types.count; i++) {
    const vp_type *type = &rules->types.items[i];
    bool is_named = named.count ? vp_list_has(named, type->name) || vp_list_has(named, VP_WORD_ANY) : i == own;
    /* "Any" means the places where the agent stands as it is; an edited cell counts as what the edit makes of it. */
    if (!edit && type->edit && named.count && !vp_list_has(named, type->name)) {
      is_named = false;
    }
    if (!is_named || type->where == VP_NO_RULE || (edit && type->edit && type->edit != *edit)) {
      continue;
    }
    if (!VP_PUSH(&world->memory, rules->type_lists, i)) {
      return VP_NO_MEMORY;
    }
    list->count++;
  }
  return VP_OK;
}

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

static void set_heights(const vp_move_def *def, vp_directed_move *directed_move) {
  directed_move->lift = vp_sixteenths_up(def->lift);
  directed_move->min_dy = directed_move->max_dy = def->by.y;
  if (!def->rises) {
    return;
  }
  directed_move->min_rise = vp_sixteenths_up(def->min_rise);
  directed_move->max_rise = vp_sixteenths_down(def->max_rise);
  /* Feet are 0 to 16 sixteenths above their cell's bottom, at either end. */
  directed_move->min_dy = vp_div16(directed_move->min_rise - 1);
  directed_move->max_dy = vp_div16(directed_move->max_rise + VP_SIXTEENTHS);
}

static vp_status read_move(vp_world *world, const vp_move_def *def, uint32_t owner, vp_rules *rules,
                           uint32_t *move_count) {
  VP_TRY(check_move(world, def));
  vp_directed_move directed_move = {
      .rises = def->rises, .sweeps_box = def->sweeps_box, .edit = def->edit, .owner = owner};
  directed_move.cost = vp_fixed_factor(def->cost);
  directed_move.rise_cost = vp_fixed(def->rise_cost);
  directed_move.action = rules->types.items[owner].name;
  set_heights(def, &directed_move);
  if (def->action) {
    VP_TRY(read_name(world, def->action, &directed_move.action));
  }
  VP_TRY(list_types(world, rules, def->from, owner, NULL, &directed_move.from));
  VP_TRY(list_types(world, rules, def->into, owner, &def->edit, &directed_move.into));
  if (!directed_move.from.count || !directed_move.into.count) {
    return VP_OK;
  }
  vp_box reach = rules->place_reach;
  VP_TRY(vp_rules_add_condition(world, rules, def->when, true, &reach, &directed_move.when));
  VP_TRY(vp_rules_add_condition(world, rules, def->finish, false, &reach, &directed_move.finish));
  reach.max.y += vp_div16(directed_move.lift + VP_SIXTEENTHS - 1);
  rules->end_reach = vp_box_join(rules->end_reach, reach);
  if (directed_move.edit) {
    rules->edits |= 1u << directed_move.edit;
  }
  for (int turns = def->turns ? 4 : 1; directed_move.turn < turns; directed_move.turn++) {
    directed_move.by = vp_turned(def->by, directed_move.turn);
    rules->move_reach =
        vp_box_join(rules->move_reach, (vp_box){vp_directed_move_offset(&directed_move, directed_move.min_dy),
                                                vp_directed_move_offset(&directed_move, directed_move.max_dy)});
    *move_count += (uint32_t)(directed_move.max_dy - directed_move.min_dy + 1);
    if (*move_count > VP_MAX_MOVES) {
      return vp_refuse(world, "an agent is past the limit of %d moves, each turn and height counted", VP_MAX_MOVES);
    }
    if (!VP_PUSH(&world->memory, rules->directed_moves, directed_move)) {
      return VP_NO_MEMORY;
    }
  }
  return VP_OK;
}

static bool is_left_out(vp_edit_kind edit, bool edits_terrain) {
  return !edits_terrain && (edit == VP_EDIT_DIG || edit == VP_EDIT_PLACE);
}

/* Types are read before any move, since a move may name a later one. */
static vp_status read_types(vp_world *world, const vp_agent_def *def, bool edits_terrain, vp_rules *rules) {
  const vp_type_def *had[VP_MAX_TYPES] = {0};
  for (uint32_t i = 0; i < def->type_count; i++) {
    vp_symbol_list needs = {0};
    VP_TRY(read_names(world, def->types[i].needs, &needs));
    if (!vp_list_holds(rules->can, needs) || is_left_out(def->types[i].edit, edits_terrain)) {
      continue;
    }
    VP_TRY(read_type(world, &def->types[i], needs, rules));
    had[rules->types.count - 1] = &def->types[i];
  }
  uint32_t move_count = 0;
  for (uint32_t type = 0; type < VP_MAX_TYPES && had[type]; type++) {
    for (uint32_t i = 0; i < had[type]->move_count; i++) {
      if (!is_left_out(had[type]->moves[i].edit, edits_terrain)) {
        VP_TRY(read_move(world, &had[type]->moves[i], type, rules, &move_count));
      }
    }
  }
  rules->end_reach = vp_box_join(rules->end_reach, rules->place_reach);
  return VP_OK;
}

static bool print_words(vp_memory *memory, vp_rules *rules, const uint32_t *words, size_t count) {
  if (!VP_RESERVE(memory, rules->fingerprint, rules->fingerprint.count + count + 1)) {
    return false;
  }
  rules->fingerprint.items[rules->fingerprint.count++] = (uint32_t)count;
  for (size_t i = 0; i < count; i++) {
    rules->fingerprint.items[rules->fingerprint.count++] = words[i];
  }
  return true;
}

#define PRINT(...)                                                                                                     \
  print_words(memory, r, (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))

static bool take_fingerprint(vp_memory *memory, vp_rules *r) {
  bool ok = PRINT(r->height, r->step, r->fall, r->body.min.x, r->body.max.x, r->margin, r->margin_cost, r->rules.count,
                  r->types.count, r->directed_moves.count) &&
            print_words(memory, r, r->can.items, r->can.count) &&
            print_words(memory, r, r->atoms.items, r->atoms.count) &&
            print_words(memory, r, r->type_lists.items, r->type_lists.count);
  for (uint32_t i = 0; ok && i < r->rules.count; i++) {
    const vp_rule *c = &r->rules.items[i];
    ok = PRINT(c->kind, c->at.x, c->at.y, c->at.z, c->value, c->first, c->count);
  }
  for (uint32_t i = 0; ok && i < r->types.count; i++) {
    const vp_type *t = &r->types.items[i];
    ok = PRINT(t->name, t->where, t->edit) && print_words(memory, r, r->needs.items[i].items, r->needs.items[i].count);
  }
  for (uint32_t i = 0; ok && i < r->directed_moves.count; i++) {
    const vp_directed_move *w = &r->directed_moves.items[i];
    ok = PRINT(w->by.x, w->by.y, w->by.z, w->turn, w->rises, w->sweeps_box, w->min_rise, w->max_rise, w->lift, w->cost,
               w->rise_cost, w->from.first, w->from.count, w->into.first, w->into.count, w->when, w->finish, w->action,
               w->edit, w->owner);
  }
  for (uint32_t i = 0; ok && i < r->material_overrides.count; i++) {
    const vp_material_override *a = &r->material_overrides.items[i];
    ok = PRINT(a->tag, a->set, a->clear, a->dig, a->cost) && print_words(memory, r, a->tags.items, a->tags.count);
  }
  return ok;
}

vp_status vp_rules_read(vp_world *world, const vp_agent_def *def, bool edits_terrain, vp_rules *rules) {
  if ((def->type_count && !def->types) || (def->override_count && !def->overrides) ||
      def->override_count > VP_MAX_MATERIALS) {
    return vp_refuse(world, "an agent's lists are malformed, or it is past the limit of %d overrides",
                     VP_MAX_MATERIALS);
  }
  VP_TRY(read_body(world, def, rules));
  VP_TRY(read_names(world, def->can, &rules->can));
  for (vp_symbol tag = 0; tag < VP_STANDARD_TAGS; tag++) {
    if (!VP_PUSH(&world->memory, rules->atoms, tag)) {
      return VP_NO_MEMORY;
    }
  }
  for (uint32_t i = 0; i < def->override_count; i++) {
    VP_TRY(read_override(world, &def->overrides[i], rules));
  }
  VP_TRY(read_types(world, def, edits_terrain, rules));
  return take_fingerprint(&world->memory, rules) ? VP_OK : VP_NO_MEMORY;
}

void vp_rules_free(vp_memory *memory, vp_rules *rules) {
  VP_DISCARD(memory, rules->rules);
  VP_DISCARD(memory, rules->types);
  VP_DISCARD(memory, rules->needs);
  VP_DISCARD(memory, rules->type_lists);
  VP_DISCARD(memory, rules->directed_moves);
  VP_DISCARD(memory, rules->material_overrides);
  VP_DISCARD(memory, rules->atoms);
  VP_DISCARD(memory, rules->fingerprint);
}

bool vp_rules_equal(const vp_rules *a, const vp_rules *b) {
  return a->fingerprint.count == b->fingerprint.count &&
         !memcmp(a->fingerprint.items, b->fingerprint.items, a->fingerprint.count * sizeof(uint32_t));
}
