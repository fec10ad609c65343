#include "rules/terms.h"

#include <string.h>

#include "base/map.h"

/* These bound the time to compile, and the scratch memory to run, whatever a script defines. */
enum { MOST_TERMS = 1 << 20, MOST_EFFORT = 1 << 26, SCANNED_FOR_REPEATS = 64 };

void vp_terms_begin(vp_terms *terms, vp_memory *memory, vp_program *program) {
  *terms = (vp_terms){.memory = memory, .program = program};
  terms->no_memory = !VP_PUSH(memory, program->terms, (vp_term){.kind = VP_TERM_OR}) ||
                     !VP_PUSH(memory, program->terms, (vp_term){.kind = VP_TERM_AND});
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
  terms->too_large |= program->terms.count == MOST_TERMS || term.first > 8 * MOST_TERMS;
  terms->no_memory |= !VP_RESERVE(terms->memory, program->operands, (size_t)term.first + term.count) ||
                      !VP_PUSH(terms->memory, program->terms, term) ||
                      !vp_index_add(terms->memory, &terms->index, hash, program->terms.count - 1);
  if (vp_terms_failed(terms)) return VP_NEVER;
  for (uint32_t i = 0; i < term.count; i++) program->operands.items[program->operands.count++] = operands[i];
  return program->terms.count - 1;
}

uint32_t vp_term_literal(vp_terms *terms, vp_sheet sheet, vp_pos at) {
  vp_program *program = terms->program;
  uint32_t index = 0;
  for (; index < program->sheets.count; index++) {
    vp_sheet known = program->sheets.items[index];
    if (known.kind == sheet.kind && known.of == sheet.of && known.value == sheet.value &&
        known.negated == sheet.negated)
      break;
  }
  terms->effort += index / 16;
  if (index == program->sheets.count) terms->no_memory |= !VP_PUSH(terms->memory, program->sheets, sheet);
  if (vp_terms_failed(terms)) return VP_NEVER;
  program->reach = vp_box_join(program->reach, (vp_box){at, at});
  return intern(terms, (vp_term){.kind = VP_TERM_LITERAL, .sheet = index, .at = at}, NULL);
}

void vp_group_add(vp_terms *terms, vp_group *group, uint32_t term) {
  terms->too_large |= ++terms->effort > MOST_EFFORT;
  group->settled |= term == (group->every ? VP_NEVER : VP_ALWAYS) || vp_terms_failed(terms);
  if (group->settled || term <= VP_ALWAYS) return;
  for (uint32_t i = group->start; i < terms->pending.count && i < group->start + SCANNED_FOR_REPEATS; i++)
    if (terms->pending.items[i] == term) return;
  terms->no_memory |= !VP_PUSH(terms->memory, terms->pending, term);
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
