#include "rules/terms.h"

#include <string.h>

#include "base/map.h"
#include "rules/traits.h"

/* These bound the time to compile, and the scratch memory to run, whatever a script defines. */
enum { MOST_TERMS = 1 << 20, MOST_EFFORT = 1 << 26, SCANNED_FOR_REPEATS = 64 };
/* A small group within one of its own kind is spelt out there, and literals of one cell become one: the sieve's cost is
 * in the number of terms. Both stop in a program that has grown large, so that they bring none to the limits. */
enum { LARGEST_SPELT_OUT = 12, MOST_JOINED_SHEETS = 256, LARGE_PROGRAM = 1 << 16 };

void vp_terms_begin(vp_terms *terms, vp_memory *memory, vp_program *program) {
  *terms = (vp_terms){.memory = memory, .program = program};
  /* An empty group still points into the operands. */
  terms->no_memory = !VP_RESERVE(memory, program->operands, 1) ||
                     !VP_PUSH(memory, program->terms, (vp_term){.kind = VP_TERM_OR}) ||
                     !VP_PUSH(memory, program->terms, (vp_term){.kind = VP_TERM_AND}) ||
                     !VP_PUSH(memory, program->sheets, (vp_sheet){.kind = VP_SHEET_BLANK}) ||
                     !VP_PUSH(memory, program->sheets, (vp_sheet){.kind = VP_SHEET_BLANK, .negated = true}) ||
                     !VP_PUSH(memory, program->sheets, (vp_sheet){.kind = VP_SHEET_FLAG, .value = VP_TRAIT_SPECIAL});
}

void vp_terms_end(vp_terms *terms) {
  vp_index_free(terms->memory, &terms->index);
  VP_DISCARD(terms->memory, terms->pending);
}

static bool same_term(const vp_program *program, const vp_term *known, const vp_term *term, const uint32_t *operands) {
  return known->kind == term->kind && known->sheet == term->sheet && vp_same(known->at, term->at) &&
         known->count == term->count &&
         (!term->count || !memcmp(program->operands.items + known->first, operands, term->count * sizeof *operands));
}

static uint32_t intern(vp_terms *terms, vp_term term, const uint32_t *operands) {
  vp_program *program = terms->program;
  uint32_t hash = (uint32_t)vp_hash_bytes(operands, term.count * sizeof *operands, term.kind) + vp_hash_pos(term.at) +
                  term.sheet * 0x9E3779B1u;
  VP_CANDIDATES(known, &terms->index, hash)
  if (same_term(program, &program->terms.items[known], &term, operands)) return known;
  term.first = program->operands.count;
  terms->too_large |= program->terms.count == MOST_TERMS + LARGE_PROGRAM || term.first > 8 * MOST_TERMS + LARGE_PROGRAM;
  terms->no_memory |= !VP_RESERVE(terms->memory, program->operands, (size_t)term.first + term.count) ||
                      !VP_PUSH(terms->memory, program->terms, term) ||
                      !vp_index_add(terms->memory, &terms->index, hash, program->terms.count - 1);
  if (vp_terms_failed(terms)) return VP_NEVER;
  for (uint32_t i = 0; i < term.count; i++) program->operands.items[program->operands.count++] = operands[i];
  return program->terms.count - 1;
}

/* The number of the sheet, or the count of sheets if it is new. */
static uint32_t find_sheet(const vp_program *program, vp_sheet sheet) {
  uint32_t index = 0;
  for (; index < program->sheets.count; index++) {
    vp_sheet known = program->sheets.items[index];
    if (known.kind == sheet.kind && known.of == sheet.of && known.value == sheet.value &&
        known.negated == sheet.negated && known.other == sheet.other)
      break;
  }
  return index;
}

static uint32_t literal_of(vp_terms *terms, vp_sheet sheet, uint32_t index, vp_pos at) {
  if (index == terms->program->sheets.count) terms->no_memory |= !VP_PUSH(terms->memory, terms->program->sheets, sheet);
  return vp_terms_failed(terms) ? VP_NEVER
                                : intern(terms, (vp_term){.kind = VP_TERM_LITERAL, .sheet = index, .at = at}, NULL);
}

uint32_t vp_term_literal(vp_terms *terms, vp_sheet sheet, vp_pos at) {
  uint32_t index = find_sheet(terms->program, sheet);
  terms->effort += index > terms->joined_sheets ? (index - terms->joined_sheets) / 16 : 0;
  terms->program->reach = vp_box_join(terms->program->reach, (vp_box){at, at});
  return literal_of(terms, sheet, index, at);
}

static bool is_small(const vp_terms *terms) {
  return terms->program->terms.count + terms->program->operands.count < LARGE_PROGRAM &&
         terms->effort < 16 * LARGE_PROGRAM;
}

static bool is_of_materials(const vp_program *program, const vp_term *term) {
  return term->kind == VP_TERM_LITERAL && program->sheets.items[term->sheet].kind != VP_SHEET_ZONE;
}

/* Whether a sheet is `part`, or was made of it and others by joins of this kind. */
static bool takes_in(const vp_program *program, uint32_t whole, uint32_t part, vp_sheet_kind kind) {
  for (; whole != part && program->sheets.items[whole].kind == kind; whole = program->sheets.items[whole].value)
    if (program->sheets.items[whole].other == part) return true;
  return whole == part;
}

/* Makes the literal at `place` in an open group stand for `added` too, if that can be done. */
static bool join_literals(vp_terms *terms, bool every, uint32_t *place, vp_term added) {
  const vp_program *program = terms->program;
  vp_term own = program->terms.items[*place];
  if (!vp_same(own.at, added.at) || !is_of_materials(program, &own)) return false;
  vp_sheet joined = {.kind = every ? VP_SHEET_BOTH : VP_SHEET_EITHER, .value = own.sheet, .other = added.sheet};
  if (takes_in(program, own.sheet, added.sheet, joined.kind)) return true;
  uint32_t index = find_sheet(program, joined);
  if (index == program->sheets.count && terms->joined_sheets == MOST_JOINED_SHEETS) return false;
  terms->joined_sheets += index == program->sheets.count;
  *place = literal_of(terms, joined, index, own.at);
  return true;
}

static void add_operand(vp_terms *terms, const vp_group *group, uint32_t term) {
  vp_term added = terms->program->terms.items[term];
  bool joins = is_small(terms) && is_of_materials(terms->program, &added);
  for (uint32_t i = group->start; i < terms->pending.count && i < group->start + SCANNED_FOR_REPEATS; i++)
    if (terms->pending.items[i] == term ||
        (joins && join_literals(terms, group->every, &terms->pending.items[i], added)))
      return;
  terms->no_memory |= !VP_PUSH(terms->memory, terms->pending, term);
}

void vp_group_add(vp_terms *terms, vp_group *group, uint32_t term) {
  terms->too_large |= ++terms->effort > MOST_EFFORT;
  group->settled |= term == (group->every ? VP_NEVER : VP_ALWAYS) || vp_terms_failed(terms);
  if (group->settled || term <= VP_ALWAYS) return;
  vp_term added = terms->program->terms.items[term];
  if (added.kind != (group->every ? VP_TERM_AND : VP_TERM_OR) || added.count > LARGEST_SPELT_OUT || !is_small(terms)) {
    add_operand(terms, group, term);
    return;
  }
  for (uint32_t i = 0; i < added.count; i++) add_operand(terms, group, terms->program->operands.items[added.first + i]);
}

uint32_t vp_group_close(vp_terms *terms, vp_group *group) {
  uint32_t count = terms->pending.count - group->start;
  terms->pending.count = group->start;
  if (vp_terms_failed(terms)) return VP_NEVER;
  if (group->settled || !count) return group->settled == group->every ? VP_NEVER : VP_ALWAYS;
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
