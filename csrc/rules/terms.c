#include "rules/terms.h"

#include <string.h>

#include "rules/traits.h"

/* These bound the time to compile, and the scratch memory to run, whatever a script defines. */
enum { MOST_TERMS = 1 << 20, MOST_EFFORT = 1 << 26, SCANNED_FOR_REPEATS = 64 };
/* A small group within one of its own kind is spelt out there, and literals of one cell become one: the plane eval's
 * cost is in the number of terms. Both stop in a program that has grown large, so that they bring none to the limits.
 */
enum { LARGEST_SPELT_OUT = 12, MOST_JOINED_PREDICATES = 256, LARGE_PROGRAM = 1 << 16 };

void vp_terms_begin(vp_terms *terms, vp_memory *memory, vp_program *program) {
  *terms = (vp_terms){.memory = memory, .program = program};
  /* An empty group still points into the operands. */
  terms->no_memory =
      !VP_RESERVE(memory, program->operands, 1) || !VP_PUSH(memory, program->terms, (vp_term){.kind = VP_TERM_OR}) ||
      !VP_PUSH(memory, program->terms, (vp_term){.kind = VP_TERM_AND}) ||
      !VP_PUSH(memory, program->predicates, (vp_predicate){.kind = VP_PREDICATE_BLANK}) ||
      !VP_PUSH(memory, program->predicates, (vp_predicate){.kind = VP_PREDICATE_BLANK, .negated = true}) ||
      !VP_PUSH(memory, program->predicates,
               (vp_predicate){.kind = VP_PREDICATE_FLAG, .value = VP_TRAIT_NEEDS_CELL_EVAL});
}

void vp_terms_end(vp_terms *terms) {
  vp_index_free(terms->memory, &terms->index);
  VP_DISCARD(terms->memory, terms->pending);
}

static bool same_term(const vp_program *program, const vp_term *known, const vp_term *term, const uint32_t *operands) {
  return known->kind == term->kind && known->predicate == term->predicate && vp_same(known->at, term->at) &&
         known->count == term->count &&
         (!term->count || !memcmp(program->operands.items + known->first, operands, term->count * sizeof *operands));
}

static uint32_t intern(vp_terms *terms, vp_term term, const uint32_t *operands) {
  vp_program *program = terms->program;
  uint32_t hash = (uint32_t)vp_hash_bytes(operands, term.count * sizeof *operands, term.kind) + vp_hash_pos(term.at) +
                  term.predicate * 0x9E3779B1u;
  VP_CANDIDATES (known, &terms->index, hash) {
    if (same_term(program, &program->terms.items[known], &term, operands)) {
      return known;
    }
  }
  term.first = program->operands.count;
  terms->too_large |= program->terms.count == MOST_TERMS + LARGE_PROGRAM || term.first > 8 * MOST_TERMS + LARGE_PROGRAM;
  terms->no_memory |= !VP_RESERVE(terms->memory, program->operands, (size_t)term.first + term.count) ||
                      !VP_PUSH(terms->memory, program->terms, term) ||
                      !vp_index_add(terms->memory, &terms->index, hash, program->terms.count - 1);
  if (vp_terms_failed(terms)) {
    return VP_NEVER;
  }
  for (uint32_t i = 0; i < term.count; i++) {
    program->operands.items[program->operands.count++] = operands[i];
  }
  return program->terms.count - 1;
}

/* The number of the predicate, or the count of predicates if it is new. */
static uint32_t find_predicate(const vp_program *program, vp_predicate predicate) {
  uint32_t index = 0;
  for (; index < program->predicates.count; index++) {
    vp_predicate known = program->predicates.items[index];
    if (known.kind == predicate.kind && known.of == predicate.of && known.value == predicate.value &&
        known.negated == predicate.negated && known.other == predicate.other) {
      break;
    }
  }
  return index;
}

static uint32_t literal_of(vp_terms *terms, vp_predicate predicate, uint32_t index, vp_pos at) {
  if (index == terms->program->predicates.count) {
    terms->no_memory |= !VP_PUSH(terms->memory, terms->program->predicates, predicate);
  }
  return vp_terms_failed(terms) ? VP_NEVER
                                : intern(terms, (vp_term){.kind = VP_TERM_LITERAL, .predicate = index, .at = at}, NULL);
}

uint32_t vp_term_literal(vp_terms *terms, vp_predicate predicate, vp_pos at) {
  uint32_t index = find_predicate(terms->program, predicate);
  terms->effort += index > terms->joined_predicates ? (index - terms->joined_predicates) / 16 : 0;
  terms->program->reach = vp_box_join(terms->program->reach, (vp_box){at, at});
  return literal_of(terms, predicate, index, at);
}

static bool is_small(const vp_terms *terms) {
  return terms->program->terms.count + terms->program->operands.count < LARGE_PROGRAM &&
         terms->effort < 16 * LARGE_PROGRAM;
}

static bool is_of_materials(const vp_program *program, const vp_term *term) {
  return term->kind == VP_TERM_LITERAL && program->predicates.items[term->predicate].kind != VP_PREDICATE_ZONE;
}

/* Whether a predicate is `part`, or was made of it and others by joins of this kind. */
static bool takes_in(const vp_program *program, uint32_t whole, uint32_t part, vp_predicate_kind kind) {
  for (; whole != part && program->predicates.items[whole].kind == kind;
       whole = program->predicates.items[whole].value) {
    if (program->predicates.items[whole].other == part) {
      return true;
    }
  }
  return whole == part;
}

/* Makes the literal at `place` in an open group stand for `added` too, if that can be done. */
static bool join_literals(vp_terms *terms, bool every, uint32_t *place, vp_term added) {
  const vp_program *program = terms->program;
  vp_term own = program->terms.items[*place];
  if (!vp_same(own.at, added.at) || !is_of_materials(program, &own)) {
    return false;
  }
  vp_predicate joined = {
      .kind = every ? VP_PREDICATE_BOTH : VP_PREDICATE_EITHER, .value = own.predicate, .other = added.predicate};
  if (takes_in(program, own.predicate, added.predicate, joined.kind)) {
    return true;
  }
  uint32_t index = find_predicate(program, joined);
  if (index == program->predicates.count && terms->joined_predicates == MOST_JOINED_PREDICATES) {
    return false;
  }
  terms->joined_predicates += index == program->predicates.count;
  *place = literal_of(terms, joined, index, own.at);
  return true;
}

static void add_operand(vp_terms *terms, const vp_group *group, uint32_t term) {
  vp_term added = terms->program->terms.items[term];
  bool joins = is_small(terms) && is_of_materials(terms->program, &added);
  for (uint32_t i = group->start; i < terms->pending.count && i < group->start + SCANNED_FOR_REPEATS; i++) {
    if (terms->pending.items[i] == term ||
        (joins && join_literals(terms, group->every, &terms->pending.items[i], added))) {
      return;
    }
  }
  terms->no_memory |= !VP_PUSH(terms->memory, terms->pending, term);
}

void vp_group_add(vp_terms *terms, vp_group *group, uint32_t term) {
  terms->too_large |= ++terms->effort > MOST_EFFORT;
  group->settled |= term == (group->every ? VP_NEVER : VP_ALWAYS) || vp_terms_failed(terms);
  if (group->settled || term <= VP_ALWAYS) {
    return;
  }
  vp_term added = terms->program->terms.items[term];
  if (added.kind != (group->every ? VP_TERM_AND : VP_TERM_OR) || added.count > LARGEST_SPELT_OUT || !is_small(terms)) {
    add_operand(terms, group, term);
    return;
  }
  for (uint32_t i = 0; i < added.count; i++) {
    add_operand(terms, group, terms->program->operands.items[added.first + i]);
  }
}

uint32_t vp_group_close(vp_terms *terms, vp_group *group) {
  uint32_t count = terms->pending.count - group->start;
  terms->pending.count = group->start;
  if (vp_terms_failed(terms)) {
    return VP_NEVER;
  }
  if (group->settled || !count) {
    return group->settled == group->every ? VP_NEVER : VP_ALWAYS;
  }
  const uint32_t *operands = terms->pending.items + group->start;
  return count == 1
             ? operands[0]
             : intern(terms, (vp_term){.kind = group->every ? VP_TERM_AND : VP_TERM_OR, .count = count}, operands);
}

uint32_t vp_term_pair(vp_terms *terms, bool every, uint32_t a, uint32_t b) {
  vp_group group = vp_group_open(terms, every);
  vp_group_add(terms, &group, a);
  vp_group_add(terms, &group, b);
  return vp_group_close(terms, &group);
}
