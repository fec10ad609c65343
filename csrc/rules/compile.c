#include "rules/compile.h"

#include "base/map.h"
#include "base/tuning.h"
#include "rules/arrange.h"
#include "rules/cell_eval.h"
#include "rules/traits.h"
#include "rules/translate.h"
#include "world/world.h"

/* One directed move to one y. The origin is its start or, if it is `backward`, its end. */
typedef struct {
  const vp_directed_move *move;
  int32_t dy;
  bool backward;
  vp_pos start, end;
  vp_swept swept;
} move_instance;

typedef struct {
  uint32_t whole;
  uint32_t at_start; /* the part that is the same for every dy */
} move_terms;

typedef struct {
  uint32_t term, guard;
} move_roots;

/* ---- The parts of a move ---- */

/* The types whose edit is in the set `edits`. */
static vp_type_set types_with_edits(const vp_rules *rules, uint32_t edits) {
  vp_type_set types = {0};
  for (uint32_t type = 0; type < rules->types.count; type++) {
    if (edits & vp_edit_bit(rules->types.items[type].edit)) {
      vp_type_set_add(&types, type);
    }
  }
  return types;
}

/* The position is of a type whose edit is in the set `edits`. */
static uint32_t has_type(vp_translator *translator, uint32_t edits, vp_pos pos) {
  vp_type_set types = types_with_edits(translator->rules, edits);
  return vp_translate_types(translator, &types, pos);
}

/* The same, of those in a move's `from` or `into`. */
static uint32_t has_listed_type(vp_translator *translator, vp_type_list list, uint32_t edits, vp_pos pos) {
  const vp_rules *rules = translator->rules;
  vp_type_set types = {0};
  for (uint32_t i = 0; i < list.count; i++) {
    uint32_t type = vp_type_list_at(rules, list, i);
    if (edits & vp_edit_bit(rules->types.items[type].edit)) {
      vp_type_set_add(&types, type);
    }
  }
  return vp_translate_types(translator, &types, pos);
}

/* The agent cannot be at the position without an edit. */
static uint32_t needs_edit(vp_translator *translator, vp_pos pos) {
  vp_type_set types = types_with_edits(translator->rules, VP_WITHOUT_EDIT);
  return vp_translate_no_where(translator, &types, pos);
}

/* The end is of a type whose edit a move from an edited cell may rely on. */
static uint32_t end_is_place(vp_translator *translator, const move_instance *instance) {
  return has_type(translator, vp_directed_move_may_end_after(instance->move), instance->end);
}

/* The end is of a type in the move's `into`. */
static uint32_t end_has_type(vp_translator *translator, const move_instance *instance) {
  return has_listed_type(translator, instance->move->into, VP_AFTER_ANY_EDIT, instance->end);
}

/* There is no full cell from the end's own up to the layer below the start. */
static uint32_t drop_is_clear(vp_translator *translator, const move_instance *instance) {
  if (!vp_directed_move_scans_down(instance->move, instance->dy)) {
    return VP_ALWAYS;
  }
  vp_box_test not_full = {.kind = VP_TEST_FLAG, .subject = VP_TRAIT_STOPS, .negated = true, .every = true};
  vp_box shaft = {instance->end, vp_raised(instance->end, -instance->dy - 1)};
  return vp_translate_cells(translator, not_full, shaft);
}

static uint32_t has_flag(vp_translator *translator, uint32_t flag, bool negated, vp_pos cell) {
  vp_box_test test = {.kind = VP_TEST_FLAG, .subject = flag, .negated = negated};
  return vp_translate_cells(translator, test, (vp_box){cell, cell});
}

static uint32_t may_place(vp_translator *translator, const move_instance *instance) {
  vp_terms *terms = &translator->terms;
  vp_pos under = vp_raised(instance->end, -1);
  uint32_t has_room = has_flag(translator, VP_TAG_OPEN, false, under);
  if (instance->move->wet) {
    uint32_t liquid = has_flag(translator, VP_TAG_LIQUID, false, under);
    liquid = vp_term_and(terms, liquid, has_flag(translator, VP_TAG_SOLID, true, under));
    has_room = vp_term_or(terms, has_room, liquid);
  }
  return vp_term_and(terms, has_room, vp_translate_not_forbidden(translator, instance->move->owner, under));
}

static uint32_t edit_is_possible(vp_translator *translator, const move_instance *instance) {
  const vp_directed_move *move = instance->move;
  uint32_t placing = move->edit == VP_EDIT_PLACE ? may_place(translator, instance) : VP_ALWAYS;
  vp_edit_kind removal = vp_directed_move_removal(move);
  if (removal == VP_EDIT_NONE) {
    return placing;
  }

  vp_box_test needed = {.kind = VP_TEST_FLAG, .subject = vp_edit_tag(removal)};
  vp_box_test allowed = {.kind = VP_TEST_EDITABLE, .subject = move->owner, .edit = removal, .every = true};
  uint32_t some_needed = vp_translate_swept(translator, needed, instance->start, &instance->swept, true);
  uint32_t all_allowed = vp_translate_swept(translator, allowed, instance->start, &instance->swept, true);
  return vp_term_and(&translator->terms, placing, vp_term_and(&translator->terms, some_needed, all_allowed));
}

/* ---- Whole moves ---- */

/* The move from a cell of a type that has this edit, once that is made. With none, it is from a cell as it is. */
static move_terms compile_variant(vp_translator *translator, const move_instance *instance, vp_edit_kind edit) {
  vp_terms *terms = &translator->terms;
  const vp_directed_move *move = instance->move;
  vp_pos start = instance->start;
  VP_ASSERT(translator->assumed == VP_EDIT_NONE);

  /* These test the cells as they are, so they come before the edit is assumed. */
  uint32_t at_start = VP_ALWAYS;
  uint32_t is_listed = VP_NEVER;
  uint32_t ends_in_place = VP_ALWAYS;
  if (edit != VP_EDIT_NONE) {
    at_start = has_type(translator, vp_edit_bit(edit), start);
    is_listed = has_listed_type(translator, move->from, vp_edit_bit(edit), start);
    is_listed = is_listed == at_start ? VP_ALWAYS : is_listed;
    at_start = vp_term_and(terms, at_start, needs_edit(translator, start));
    ends_in_place = end_is_place(translator, instance);
    translator->assumed = edit;
    translator->assumed_at = start;
  }
  if (is_listed != VP_ALWAYS) {
    uint32_t is_plain = has_listed_type(translator, move->from, VP_WITHOUT_EDIT, start);
    at_start = vp_term_and(terms, at_start, vp_term_or(terms, is_listed, is_plain));
  }
  at_start = vp_term_and(terms, at_start, vp_translate_rule(translator, move->when, start, move->turn, NULL));

  /* The tests of the origin come first, since they are shared by many moves and read the fewest chunks. */
  vp_group group = vp_group_open(terms, VP_TERM_AND);
  if (!instance->backward || at_start == VP_NEVER) {
    vp_group_add(terms, &group, at_start);
  }
  if (!group.decided) {
    vp_group_add(terms, &group, end_has_type(translator, instance));
    vp_group_add(terms, &group, vp_translate_rule(translator, move->finish, instance->end, move->turn, NULL));
    vp_group_add(terms, &group, drop_is_clear(translator, instance));
    vp_group_add(terms, &group, at_start);
    vp_group_add(terms, &group, vp_translate_rule(translator, move->when, start, move->turn, &instance->swept));
    vp_group_add(terms, &group, edit_is_possible(translator, instance));
    vp_group_add(terms, &group, ends_in_place);
    vp_group_add(terms, &group, vp_translate_not_forbidden(translator, move->owner, instance->end));
  }
  translator->assumed = VP_EDIT_NONE;
  return (move_terms){vp_group_close(terms, &group), at_start};
}

static void add_variant(vp_translator *translator, const move_instance *instance, vp_edit_kind edit, move_terms *any) {
  move_terms variant = compile_variant(translator, instance, edit);
  any->whole = vp_term_or(&translator->terms, any->whole, variant.whole);
  any->at_start = vp_term_or(&translator->terms, any->at_start, variant.at_start);
}

/* The move whose guard the one to `dy` takes. A higher move's serves too, and is evaluated once for all that share it.
 */
static int32_t dy_of_guard(int32_t dy) {
  return dy < -VP_COMPILE_GUARD_INTERVAL ? dy + -dy % VP_COMPILE_GUARD_INTERVAL : dy;
}

/* What must hold at the origin for this move, and for every lower one of its directed move. */
static uint32_t compile_guard(vp_translator *translator, const move_instance *instance, uint32_t at_start) {
  if (!vp_directed_move_scans_down(instance->move, instance->dy)) {
    return VP_ALWAYS;
  }
  uint32_t at_origin = at_start;
  if (instance->backward) {
    at_origin = translator->rules->edits ? end_is_place(translator, instance) : end_has_type(translator, instance);
  }

  move_instance higher = *instance;
  higher.dy = dy_of_guard(instance->dy);
  higher.end.y += instance->backward ? 0 : higher.dy - instance->dy;
  return vp_term_and(&translator->terms, at_origin, drop_is_clear(translator, &higher));
}

static move_roots compile_move(vp_translator *translator, uint32_t index, int32_t dy, bool backward) {
  const vp_rules *rules = translator->rules;
  const vp_directed_move *move = &rules->directed_moves.items[index];
  vp_pos by = vp_directed_move_offset(move, dy);
  vp_pos origin = vp_at(0, 0, 0);
  move_instance instance = {.move = move,
                            .dy = dy,
                            .backward = backward,
                            .start = backward ? vp_sub(origin, by) : origin,
                            .end = backward ? origin : by,
                            .swept = vp_swept_by(rules, move, dy, 0, 0)};

  move_terms any = {VP_NEVER, VP_NEVER};
  add_variant(translator, &instance, VP_EDIT_NONE, &any);
  for (vp_edit_kind edit = VP_EDIT_DIG; edit <= VP_EDIT_OPEN; edit++) {
    if (vp_rules_make_edit(rules, edit)) {
      add_variant(translator, &instance, edit, &any);
    }
  }

  return (move_roots){any.whole, compile_guard(translator, &instance, any.at_start)};
}

/* ---- The table of moves ---- */

static bool possible_among_cubes(const vp_directed_move *move, int32_t dy) {
  if (move->min_hurdle > 0) {
    return false;
  }
  if (!move->rises) {
    return true;
  }
  int32_t rise = dy * VP_SIXTEENTHS;
  bool goes_somewhere = dy != 0 || move->by.x != 0 || move->by.z != 0;
  return rise >= move->min_rise && rise <= move->max_rise && goes_somewhere;
}

static bool is_deep(const vp_rules *rules, const vp_directed_move *move, int32_t dy) {
  return move->rises && dy <= vp_highest_deep_dy(rules);
}

static vp_compiled_move table_entry(const vp_translator *translator, uint32_t index, int32_t dy, bool backward,
                                    move_roots roots) {
  const vp_program *program = translator->terms.program;
  VP_ASSERT(roots.term < program->terms.count);
  int32_t sign = backward ? -1 : 1;
  return (vp_compiled_move){
      .directed_move = index,
      .dy = dy,
      .cost = vp_directed_move_cost(&translator->rules->directed_moves.items[index], dy * VP_SIXTEENTHS),
      .term = roots.term,
      .summary = vp_term_summary_at(&program->terms.items[roots.term], sign * dy),
      .guard = roots.guard,
      .far_y = (int16_t)(sign * dy),
      .guard_far_y = (int16_t)(sign * dy_of_guard(dy))};
}

/* Appends a move, chained to the last with its offset. `counts` maps each offset to the length that the table had
 * just after that last one. False without memory. */
static bool append_move(vp_memory *memory, vp_program *program, bool backward, vp_compiled_move move, vp_pos offset,
                        vp_map *counts) {
  uint32_t count_then = vp_map_value(counts, offset);
  move.previous_with_offset = count_then ? count_then - 1 : VP_NO_RULE;
  if (!VP_PUSH(memory, program->moves[backward], move)) {
    return false;
  }
  return vp_map_put(memory, counts, offset, program->moves[backward].count);
}

static void compile_moves(vp_translator *translator, vp_program *program, bool backward) {
  vp_terms *terms = &translator->terms;
  vp_map counts = VP_MAP_OF(vp_entry);
  for (uint32_t index = 0; index < translator->rules->directed_moves.count; index++) {
    const vp_directed_move *move = &translator->rules->directed_moves.items[index];
    uint32_t first = program->moves[backward].count;
    move_roots roots = {VP_NEVER, VP_NEVER};
    bool roots_are_deep = false;
    for (int32_t dy = move->max_dy; dy >= move->min_dy && !vp_terms_failed(terms); dy--) {
      if (!possible_among_cubes(move, dy)) {
        continue;
      }
      if (!roots_are_deep) {
        roots_are_deep = is_deep(translator->rules, move, dy);
        roots = compile_move(translator, index, roots_are_deep ? -VP_FAR_Y : dy, backward);
      }
      vp_compiled_move compiled = table_entry(translator, index, dy, backward, roots);
      if (!append_move(terms->memory, program, backward, compiled, vp_directed_move_offset(move, dy), &counts)) {
        terms->no_memory = true;
      }
    }

    uint32_t end = program->moves[backward].count;
    for (uint32_t i = first; i < end; i++) {
      program->moves[backward].items[i].directed_move_end = end;
    }
  }
  vp_map_free(terms->memory, &counts);
}

/* ---- The reach ---- */

/* Marks a term as read, and takes in its heights. */
static void add_root(const vp_program *program, uint32_t term, int32_t far_y, bool *is_read, vp_box *reach) {
  vp_term_summary summary = vp_term_summary_at(&program->terms.items[term], far_y);
  reach->min.y = vp_min(reach->min.y, summary.min_y);
  reach->max.y = vp_max(reach->max.y, summary.max_y);
  is_read[term] = true;
}

/* Each term's operands must have lower numbers than it has. False without memory. */
static bool find_reach(vp_memory *memory, vp_program *program, bool backward) {
  bool *is_read = vp_alloc_zero(memory, program->terms.count * sizeof *is_read);
  if (!is_read) {
    return false;
  }

  vp_box reach = {{0, 0, 0}, {0, 0, 0}};
  for (uint32_t type = 0; type < VP_MAX_TYPES; type++) {
    add_root(program, program->types[type], 0, is_read, &reach);
  }
  for (uint32_t i = 0; i < program->moves[backward].count; i++) {
    const vp_compiled_move *move = &program->moves[backward].items[i];
    add_root(program, move->term, move->far_y, is_read, &reach);
    add_root(program, move->guard, move->guard_far_y, is_read, &reach);
  }

  for (uint32_t remaining = program->terms.count; remaining > 0; remaining--) {
    const vp_term *term = &program->terms.items[remaining - 1];
    if (!is_read[remaining - 1]) {
      continue;
    }
    vp_pos column = vp_at(term->at.x, 0, term->at.z);
    reach = vp_box_union(reach, (vp_box){column, column});
    for (uint32_t i = 0; i < term->count; i++) {
      is_read[program->operands.items[term->first + i]] = true;
    }
  }
  program->reaches[backward] = reach;
  vp_free(memory, is_read);
  return true;
}

/* ---- The whole ---- */

vp_status vp_program_compile(vp_world *world, const vp_rules *rules, vp_program *program) {
  VP_ASSERT(rules->types.count <= VP_MAX_TYPES);
  vp_translator translator;
  vp_translator_begin(&translator, &world->memory, rules, program);
  for (uint32_t type = 0; type < rules->types.count && !vp_terms_failed(&translator.terms); type++) {
    vp_type_set only = {0};
    vp_type_set_add(&only, type);
    program->types[type] = vp_translate_types(&translator, &only, vp_at(0, 0, 0));
  }
  compile_moves(&translator, program, false);
  compile_moves(&translator, program, true);
  vp_translator_end(&translator);

  if (translator.terms.too_large) {
    return vp_refuse(world, "an agent's rules are past the limit of what can be compiled; use a smaller body, fewer "
                            "moves or simpler conditions");
  }
  if (translator.terms.no_memory || !find_reach(&world->memory, program, false) ||
      !find_reach(&world->memory, program, true)) {
    return VP_NO_MEMORY;
  }
  return vp_program_arrange(&world->memory, program) ? VP_OK : VP_NO_MEMORY;
}

void vp_program_free(vp_memory *memory, vp_program *program) {
  VP_DISCARD(memory, program->predicates);
  VP_DISCARD(memory, program->terms);
  VP_DISCARD(memory, program->operands);
  VP_DISCARD(memory, program->moves[0]);
  VP_DISCARD(memory, program->moves[1]);
}
