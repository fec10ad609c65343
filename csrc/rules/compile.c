/* Compiles an agent's moves. It mirrors judge_move.c, which the specs hold to the same answers. */
#include "rules/compile.h"

#include "rules/traits.h"
#include "rules/translate.h"

/* One way to one y, with the cell that the term is about at the origin. */
typedef struct {
  const vp_directed_move *directed_move;
  int32_t dy;
  vp_pos start, end;
  vp_swept swept;
} placed_move;

static uint32_t any_type(vp_translator *t, vp_pos pos, uint32_t edits) {
  vp_group group = vp_group_open(&t->terms, false);
  for (uint32_t type = 0; type < t->rules->types.count; type++) {
    if (edits >> t->rules->types.items[type].edit & 1) {
      vp_group_add(&t->terms, &group, vp_translate_type(t, type, pos));
    }
  }
  return vp_group_close(&t->terms, &group);
}

/* With `edited`, a type's number + 1: true if the list names it, and the other types that have an edit do not count. */
static uint32_t listed_type(vp_translator *t, vp_type_list list, vp_pos pos, bool unedited, uint32_t edited) {
  for (uint32_t i = 0; i < list.count; i++) {
    if (t->rules->type_lists.items[list.first + i] + 1 == edited) {
      return VP_ALWAYS;
    }
  }
  vp_group group = vp_group_open(&t->terms, false);
  for (uint32_t i = 0; i < list.count; i++) {
    uint32_t type = t->rules->type_lists.items[list.first + i];
    if (!unedited || !t->rules->types.items[type].edit) {
      vp_group_add(&t->terms, &group, vp_translate_type(t, type, pos));
    }
  }
  return vp_group_close(&t->terms, &group);
}

/* No full cell from the end's own up to the layer below the start. */
static uint32_t drop_scan(vp_translator *t, const placed_move *m) {
  if (!vp_directed_move_scans_down(m->directed_move, m->dy)) {
    return VP_ALWAYS;
  }
  vp_box_test hollow = {.kind = VP_HAS, .rule = VP_TRAIT_STOPS, .negated = true, .every = true};
  return vp_translate_cells(t, hollow, (vp_box){m->end, vp_raised(m->end, -m->dy - 1)});
}

static uint32_t edit_possible(vp_translator *t, const placed_move *m) {
  const vp_directed_move *directed_move = m->directed_move;
  if (!directed_move->edit) {
    return VP_ALWAYS;
  }
  if (directed_move->edit == VP_EDIT_PLACE) {
    vp_pos under = vp_raised(m->end, -1);
    uint32_t open = vp_translate_cells(t, (vp_box_test){.kind = VP_HAS, .rule = VP_TAG_OPEN}, (vp_box){under, under});
    return vp_term_pair(&t->terms, true, open, vp_translate_allowed(t, directed_move->owner, under));
  }
  vp_box_test needed = {.kind = VP_HAS, .rule = vp_edit_tag(directed_move->edit)};
  vp_box_test allowed = {.kind = VP_EDITABLE, .rule = directed_move->owner, .edit = directed_move->edit, .every = true};
  uint32_t some = vp_translate_swept(t, needed, m->start, &m->swept, true);
  return vp_term_pair(&t->terms, true, some, vp_translate_swept(t, allowed, m->start, &m->swept, true));
}

/* The move from a cell as it is or, with `edited`, from a cell of that type (its number + 1) after its edit.
 * Gives the part that is about the start alone in *outset. */
static uint32_t compile_variant(vp_translator *t, const placed_move *m, uint32_t edited, bool backward,
                                uint32_t *outset) {
  vp_terms *terms = &t->terms;
  const vp_directed_move *directed_move = m->directed_move;
  uint32_t there = edited ? vp_translate_type(t, edited - 1, m->start) : VP_ALWAYS;
  if (edited) {
    there = vp_term_pair(terms, true, there, vp_translate_no_stay(t, m->start));
  }
  uint32_t ends_somewhere = edited ? any_type(t, m->end, vp_directed_move_may_end_after(directed_move)) : VP_ALWAYS;
  t->assumed = edited ? t->rules->types.items[edited - 1].edit : VP_EDIT_NONE;
  t->assumed_at = m->start;
  *outset = vp_term_pair(terms, true, there, listed_type(t, directed_move->from, m->start, true, edited));
  *outset = vp_term_pair(terms, true, *outset,
                         vp_translate_rule(t, directed_move->when, m->start, directed_move->turn, NULL));
  vp_group group = vp_group_open(terms, true);
  if (!backward || *outset == VP_NEVER) {
    vp_group_add(terms, &group, *outset);
  }
  if (!group.settled) {
    vp_group_add(terms, &group, listed_type(t, directed_move->into, m->end, false, 0));
    vp_group_add(terms, &group, vp_translate_rule(t, directed_move->finish, m->end, directed_move->turn, NULL));
    vp_group_add(terms, &group, drop_scan(t, m));
    vp_group_add(terms, &group, *outset);
    vp_group_add(terms, &group, vp_translate_rule(t, directed_move->when, m->start, directed_move->turn, &m->swept));
    vp_group_add(terms, &group, edit_possible(t, m));
    vp_group_add(terms, &group, ends_somewhere);
    vp_group_add(terms, &group, vp_translate_allowed(t, directed_move->owner, m->end));
  }
  t->assumed = VP_EDIT_NONE;
  return vp_group_close(terms, &group);
}

/* What must hold at the origin for this move, and for every lower one of its way. */
static uint32_t compile_guard(vp_translator *t, const placed_move *m, bool backward, uint32_t outsets) {
  if (!vp_directed_move_scans_down(m->directed_move, m->dy)) {
    return VP_ALWAYS;
  }
  uint32_t near = outsets;
  if (backward) {
    near = t->rules->edits ? any_type(t, m->end, vp_directed_move_may_end_after(m->directed_move))
                           : listed_type(t, m->directed_move->into, m->end, false, 0);
  }
  return vp_term_pair(&t->terms, true, near, drop_scan(t, m));
}

static vp_compiled_move compile_move(vp_translator *t, uint32_t directed_move_index, int32_t dy, bool backward) {
  const vp_directed_move *directed_move = &t->rules->directed_moves.items[directed_move_index];
  vp_pos by = vp_directed_move_offset(directed_move, dy);
  vp_pos origin = vp_at(0, 0, 0);
  placed_move m = {directed_move, dy, backward ? vp_sub(origin, by) : origin, backward ? origin : by,
                   vp_swept_by(t->rules, directed_move, dy, 0, 0)};
  uint32_t term = VP_NEVER;
  uint32_t outsets = VP_NEVER;
  for (uint32_t edited = 0; edited <= t->rules->types.count; edited++) {
    if (edited && !t->rules->types.items[edited - 1].edit) {
      continue;
    }
    uint32_t outset;
    uint32_t variant = compile_variant(t, &m, edited, backward, &outset);
    term = vp_term_pair(&t->terms, false, term, variant);
    outsets = vp_term_pair(&t->terms, false, outsets, outset);
  }
  return (vp_compiled_move){directed_move_index,
                            dy,
                            vp_directed_move_cost(directed_move, dy * VP_SIXTEENTHS),
                            term,
                            compile_guard(t, &m, backward, outsets),
                            0,
                            VP_NO_RULE};
}

static bool possible_among_cubes(const vp_directed_move *directed_move, int32_t dy) {
  return !directed_move->rises ||
         (dy * VP_SIXTEENTHS >= directed_move->min_rise && dy * VP_SIXTEENTHS <= directed_move->max_rise &&
          (dy || directed_move->by.x || directed_move->by.z));
}

static void compile_moves(vp_translator *t, vp_program *program, bool backward) {
  vp_memory *memory = t->terms.memory;
  vp_map last_with_offset = VP_MAP_OF(vp_entry);
  for (uint32_t index = 0; index < t->rules->directed_moves.count; index++) {
    const vp_directed_move *directed_move = &t->rules->directed_moves.items[index];
    uint32_t first = program->moves[backward].count;
    for (int32_t dy = directed_move->max_dy; dy >= directed_move->min_dy && !vp_terms_failed(&t->terms); dy--) {
      if (!possible_among_cubes(directed_move, dy)) {
        continue;
      }
      vp_compiled_move move = compile_move(t, index, dy, backward);
      move.same_ends = vp_map_value(&last_with_offset, vp_directed_move_offset(directed_move, dy)) - 1;
      t->terms.no_memory |= !VP_PUSH(memory, program->moves[backward], move) ||
                            !vp_map_put(memory, &last_with_offset, vp_directed_move_offset(directed_move, dy),
                                        program->moves[backward].count);
    }
    for (; first < program->moves[backward].count; first++) {
      program->moves[backward].items[first].directed_move_end = program->moves[backward].count;
    }
  }
  vp_map_free(memory, &last_with_offset);
}

vp_status vp_program_compile(vp_world *world, const vp_rules *rules, vp_program *program) {
  vp_translator t = {.rules = rules};
  vp_box reach = rules->end_reach;
  t.farthest = vp_max(vp_max(reach.max.x, -reach.min.x), vp_max(reach.max.y, -reach.min.y)) + 1;
  vp_terms_begin(&t.terms, &world->memory, program);
  for (uint32_t type = 0; type < rules->types.count; type++) {
    program->types[type] = vp_translate_type(&t, type, vp_at(0, 0, 0));
  }
  vp_box of_types = program->reach;
  for (int backward = 0; backward < 2; backward++) {
    /* Nothing is remembered, so that each literal that this direction reads is counted in its reach. */
    t.known.count = 0;
    vp_index_clear(&world->memory, &t.known_index);
    program->reach = of_types;
    compile_moves(&t, program, backward);
    program->reaches[backward] = program->reach;
  }
  program->reach = vp_box_join(program->reaches[0], program->reaches[1]);
  VP_DISCARD(&world->memory, t.known);
  vp_index_free(&world->memory, &t.known_index);
  vp_terms_end(&t.terms);
  if (t.terms.too_large) {
    return vp_refuse(world, "an agent's rules are past the limit of what can be compiled; use a smaller body, fewer "
                            "moves or simpler conditions");
  }
  return t.terms.no_memory ? VP_NO_MEMORY : VP_OK;
}

void vp_program_free(vp_memory *memory, vp_program *program) {
  VP_DISCARD(memory, program->predicates);
  VP_DISCARD(memory, program->terms);
  VP_DISCARD(memory, program->operands);
  VP_DISCARD(memory, program->moves[0]);
  VP_DISCARD(memory, program->moves[1]);
}
