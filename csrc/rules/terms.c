#include "rules/terms.h"

#include <string.h>

#include "base/map.h"
#include "base/tuning.h"
#include "rules/traits.h"

/* An entry of the computed table. It is free if its count is 0. */
typedef struct vp_computed_group {
  uint16_t kind, count;
  uint32_t term;
  uint32_t operands[VP_COMPILE_COMPUTED_OPERANDS];
} computed_group;

static bool add_constants(vp_memory *memory, vp_program *program) {
  static const vp_term TERMS[] = {[VP_NEVER] = {.kind = VP_TERM_OR}, [VP_ALWAYS] = {.kind = VP_TERM_AND}};
  static const vp_predicate PREDICATES[] = {
      [VP_NEVER] = {.kind = VP_PREDICATE_CONSTANT},
      [VP_ALWAYS] = {.kind = VP_PREDICATE_CONSTANT, .negated = true},
      [VP_CELL_EVAL_PREDICATE] = {.kind = VP_PREDICATE_FLAG, .value = VP_TRAIT_NEEDS_CELL_EVAL}};

  /* The constant terms are empty groups, which still point into the operands. */
  if (!VP_RESERVE(memory, program->operands, 1)) {
    return false;
  }
  for (size_t i = 0; i < sizeof TERMS / sizeof *TERMS; i++) {
    if (!VP_PUSH(memory, program->terms, TERMS[i])) {
      return false;
    }
  }
  for (size_t i = 0; i < sizeof PREDICATES / sizeof *PREDICATES; i++) {
    if (!VP_PUSH(memory, program->predicates, PREDICATES[i])) {
      return false;
    }
  }
  return true;
}

void vp_terms_begin(vp_terms *terms, vp_memory *memory, vp_program *program) {
  VP_ASSERT(program->terms.count == 0 && program->predicates.count == 0);
  *terms = (vp_terms){.memory = memory, .program = program};
  terms->computed = vp_alloc_zero(memory, VP_COMPILE_COMPUTED_GROUPS * sizeof *terms->computed);
  terms->no_memory = !terms->computed || !add_constants(memory, program);
}

void vp_terms_end(vp_terms *terms) {
  VP_ASSERT(terms->pending.count == 0);
  vp_index_free(terms->memory, &terms->index);
  vp_index_free(terms->memory, &terms->predicate_index);
  vp_free(terms->memory, terms->computed);
  VP_DISCARD(terms->memory, terms->pending);
}

/* ---- Hash-consing ---- */

/* The lists are short, and a call to memcmp() would cost more. */
static bool same_operands(const uint32_t *a, const uint32_t *b, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    if (a[i] != b[i]) {
      return false;
    }
  }
  return true;
}

/* Only a literal is far of itself. Other terms are so through their operands. */
static bool same_term(const vp_program *program, const vp_term *known, const vp_term *term, const uint32_t *operands) {
  if (known->kind != term->kind || known->count != term->count || !vp_same(known->at, term->at)) {
    return false;
  }
  if (term->kind == VP_TERM_LITERAL) {
    return known->predicate == term->predicate && known->is_far == term->is_far;
  }
  return same_operands(program->operands.items + known->first, operands, term->count);
}

static uint32_t hash_term(const vp_term *term, const uint32_t *operands) {
  uint64_t hash = vp_hash_word(vp_pack_offset(term->at), (uint64_t)term->kind << 1 | term->is_far);
  hash = vp_hash_word(hash, term->predicate);
  for (uint32_t i = 0; i < term->count; i++) {
    hash = vp_hash_word(hash, operands[i]);
  }
  return (uint32_t)hash;
}

/* Appends a term, and makes room for its operands. False without memory. */
static bool append_term(vp_terms *terms, vp_term term, uint32_t hash) {
  vp_program *program = terms->program;
  if (!VP_RESERVE(terms->memory, program->operands, (size_t)program->operands.count + term.count)) {
    return false;
  }
  if (!VP_PUSH(terms->memory, program->terms, term)) {
    return false;
  }
  return vp_index_add(terms->memory, &terms->index, hash, program->terms.count - 1);
}

static void summarize_literal(const vp_program *program, vp_term *term) {
  int16_t y = (int16_t)term->at.y;
  term->summary.needs = program->predicates.items[term->predicate].needs;
  if (term->is_far) {
    term->far_min_y = y;
    term->far_max_y = y;
  } else {
    term->summary.min_y = (int16_t)vp_min(0, y);
    term->summary.max_y = (int16_t)vp_max(0, y);
  }
}

/* A range reads what its first layer does, what its last does, and nothing that is not between those. */
static void summarize_range(const vp_term *layer, vp_term *term) {
  term->summary = vp_term_summary_at(layer, term->at.y);
  term->is_far = true;
  term->far_min_y = layer->far_min_y;
  term->far_max_y = layer->far_max_y;
}

static void summarize_group(const vp_program *program, vp_term *term, const uint32_t *operands) {
  int32_t min_y = 0;
  int32_t max_y = 0;
  int32_t far_min_y = INT16_MAX;
  int32_t far_max_y = INT16_MIN;
  vp_ingredients of_any = 0;
  vp_ingredients of_all = ~(vp_ingredients)0;
  for (uint32_t i = 0; i < term->count; i++) {
    const vp_term *operand = &program->terms.items[operands[i]];
    min_y = vp_min(min_y, operand->summary.min_y);
    max_y = vp_max(max_y, operand->summary.max_y);
    of_any |= operand->summary.needs;
    of_all &= operand->summary.needs;
    if (operand->is_far) {
      far_min_y = vp_min(far_min_y, operand->far_min_y);
      far_max_y = vp_max(far_max_y, operand->far_max_y);
    }
  }

  term->summary = (vp_term_summary){term->kind == VP_TERM_AND ? of_any : of_all, (int16_t)min_y, (int16_t)max_y};
  term->is_far = far_min_y <= far_max_y;
  term->far_min_y = (int16_t)far_min_y;
  term->far_max_y = (int16_t)far_max_y;
}

static void summarize(const vp_program *program, vp_term *term, const uint32_t *operands) {
  if (term->kind == VP_TERM_LITERAL) {
    summarize_literal(program, term);
  } else if (term->kind == VP_TERM_AND || term->kind == VP_TERM_OR) {
    summarize_group(program, term, operands);
  } else {
    summarize_range(&program->terms.items[operands[0]], term);
  }
}

/* The number of the term, which is added if it is new. */
static uint32_t intern(vp_terms *terms, vp_term term, const uint32_t *operands) {
  vp_program *program = terms->program;
  uint32_t hash = hash_term(&term, operands);
  VP_CANDIDATES (known, &terms->index, hash) {
    if (same_term(program, &program->terms.items[known], &term, operands)) {
      return known;
    }
  }

  if (program->terms.count == VP_COMPILE_MAX_TERMS + VP_COMPILE_LARGE_PROGRAM ||
      program->operands.count > VP_COMPILE_MAX_OPERANDS + VP_COMPILE_LARGE_PROGRAM) {
    terms->too_large = true;
  }
  if (term.kind != VP_TERM_LITERAL) {
    term.first = program->operands.count;
  }
  summarize(program, &term, operands);
  if (!append_term(terms, term, hash)) {
    terms->no_memory = true;
  }
  if (vp_terms_failed(terms)) {
    return VP_NEVER;
  }

  uint32_t number = program->terms.count - 1;
  for (uint32_t i = 0; i < term.count; i++) {
    VP_ASSERT(operands[i] < number);
    program->operands.items[program->operands.count++] = operands[i];
  }
  return number;
}

/* ---- Literals ---- */

static uint32_t hash_predicate(vp_predicate predicate) {
  uint64_t form = (uint64_t)predicate.kind << 8 | (uint64_t)predicate.of << 1 | predicate.negated;
  return (uint32_t)vp_hash_word(form << 32 | predicate.other, (uint64_t)predicate.value << 16);
}

/* The number of the predicate, or the count of predicates if it is new. */
static uint32_t find_predicate(const vp_terms *terms, vp_predicate predicate) {
  uint32_t hash = hash_predicate(predicate);
  VP_CANDIDATES (number, &terms->predicate_index, hash) {
    const vp_predicate *known = &terms->program->predicates.items[number];
    if (known->kind == predicate.kind && known->of == predicate.of && known->value == predicate.value &&
        known->negated == predicate.negated && known->other == predicate.other) {
      return number;
    }
  }
  return terms->program->predicates.count;
}

/* What a new predicate needs. A test for a tag or a flag is an ingredient. That of what an edit leaves is the same one
 * as that of a cell: if it holds at all, then it holds for every material, and the ingredient is everywhere. */
static vp_ingredients needs_of_new_predicate(vp_terms *terms, vp_predicate predicate) {
  const vp_predicate *known = terms->program->predicates.items;
  if (predicate.kind == VP_PREDICATE_BOTH) {
    return known[predicate.value].needs | known[predicate.other].needs;
  }
  if (predicate.kind == VP_PREDICATE_EITHER) {
    return known[predicate.value].needs & known[predicate.other].needs;
  }

  bool tests_material = predicate.kind == VP_PREDICATE_TAG || predicate.kind == VP_PREDICATE_FLAG;
  if (!tests_material || predicate.negated) {
    return 0;
  }
  for (uint32_t i = 0; i < terms->program->predicates.count; i++) {
    if (known[i].needs && known[i].kind == predicate.kind && known[i].value == predicate.value) {
      return known[i].needs;
    }
  }
  if (terms->ingredients == VP_MAX_INGREDIENTS) {
    return 0;
  }
  terms->ingredients++;
  return (vp_ingredients)1 << (terms->ingredients - 1);
}

/* False without memory. */
static bool append_predicate(vp_terms *terms, vp_predicate predicate) {
  predicate.needs = needs_of_new_predicate(terms, predicate);
  if (!VP_PUSH(terms->memory, terms->program->predicates, predicate)) {
    return false;
  }
  uint32_t number = terms->program->predicates.count - 1;
  return vp_index_add(terms->memory, &terms->predicate_index, hash_predicate(predicate), number);
}

uint32_t vp_term_literal(vp_terms *terms, vp_predicate predicate, vp_pos at, bool is_far) {
  if (vp_terms_failed(terms)) {
    return VP_NEVER;
  }
  uint32_t number = find_predicate(terms, predicate);
  if (number == terms->program->predicates.count && !append_predicate(terms, predicate)) {
    terms->no_memory = true;
    return VP_NEVER;
  }
  return intern(terms, (vp_term){.kind = VP_TERM_LITERAL, .is_far = is_far, .predicate = number, .at = at}, NULL);
}

/* ---- Ranges ---- */

uint32_t vp_term_range(vp_terms *terms, vp_term_kind kind, uint32_t layer, int32_t first_far_y) {
  VP_ASSERT(kind == VP_TERM_EVERY_LAYER || kind == VP_TERM_SOME_LAYER);
  if (vp_terms_failed(terms)) {
    return VP_NEVER;
  }
  if (!terms->program->terms.items[layer].is_far) {
    return layer;
  }
  return intern(terms, (vp_term){.kind = (uint8_t)kind, .at = vp_at(0, first_far_y, 0), .count = 1}, &layer);
}

/* ---- Groups ---- */

/* Whether flattening and joining are still on. */
static bool is_small(const vp_terms *terms) {
  const vp_program *program = terms->program;
  return program->terms.count + program->operands.count < VP_COMPILE_LARGE_PROGRAM &&
         terms->effort < VP_COMPILE_LARGE_EFFORT;
}

static bool is_material_literal(const vp_program *program, const vp_term *term) {
  return term->kind == VP_TERM_LITERAL && program->predicates.items[term->predicate].kind != VP_PREDICATE_ZONE;
}

/* Whether a predicate is `part`, or was made of it and others by joins of this kind. */
static bool predicate_includes(const vp_program *program, uint32_t whole, uint32_t part, vp_predicate_kind kind) {
  while (whole != part) {
    const vp_predicate *joined = &program->predicates.items[whole];
    if (joined->kind != kind) {
      return false;
    }
    if (joined->other == part) {
      return true;
    }
    VP_ASSERT(joined->value < whole);
    whole = joined->value;
  }
  return true;
}

/* Makes an operand stand for the literal `added` too, which is of the same cell. False if that cannot be done. */
static bool try_join(vp_terms *terms, vp_term_kind group_kind, uint32_t *operand, uint32_t added) {
  const vp_program *program = terms->program;
  vp_term present = program->terms.items[*operand];
  uint32_t predicate = program->terms.items[added].predicate;
  vp_predicate_kind kind = group_kind == VP_TERM_AND ? VP_PREDICATE_BOTH : VP_PREDICATE_EITHER;
  if (predicate_includes(program, present.predicate, predicate, kind)) {
    return true;
  }

  vp_predicate joined = {.kind = kind, .value = present.predicate, .other = predicate};
  if (find_predicate(terms, joined) == program->predicates.count) {
    if (terms->joined_predicates == VP_COMPILE_MAX_JOINED_PREDICATES) {
      return false;
    }
    terms->joined_predicates++;
  }
  *operand = vp_term_literal(terms, joined, present.at, present.is_far);
  return true;
}

/* The first operands of a group that is being simplified, as later ones are compared with them. Equal keys mean that
 * two are the same term, or literals that may be joined. */
typedef struct {
  vp_term_kind kind;
  bool joins;
  uint32_t start; /* in `pending` */
  uint32_t count; /* of keys */
  uint64_t keys[VP_COMPILE_DUPLICATE_SCAN];
} simplified_group;

static uint64_t operand_key(const vp_program *program, const simplified_group *group, uint32_t operand) {
  const vp_term *term = &program->terms.items[operand];
  if (!group->joins || !is_material_literal(program, term)) {
    return operand;
  }
  return (uint64_t)(1 + term->is_far) << 48 | vp_pack_offset(term->at);
}

/* Pushes an operand, unless one of the first `compared` is the same or can be joined with it. */
static void add_operand(vp_terms *terms, simplified_group *group, uint32_t compared, uint32_t operand) {
  uint64_t key = operand_key(terms->program, group, operand);
  for (uint32_t i = 0; i < compared; i++) {
    if (group->keys[i] != key) {
      continue;
    }
    uint32_t *present = &terms->pending.items[group->start + i];
    if (*present == operand || try_join(terms, group->kind, present, operand)) {
      return;
    }
  }

  if (!VP_PUSH(terms->memory, terms->pending, operand)) {
    terms->no_memory = true;
  } else if (group->count < VP_COMPILE_DUPLICATE_SCAN) {
    group->keys[group->count] = key;
    group->count++;
  }
}

/* The operands of a group that is flattened are simplified already, and so are not compared with each other. */
static void add_flattened(vp_terms *terms, simplified_group *group, uint32_t operand) {
  const vp_program *program = terms->program;
  uint32_t compared = group->count;
  const vp_term *term = &program->terms.items[operand];
  if (term->kind != group->kind || term->count > VP_COMPILE_MAX_FLATTENED || !group->joins) {
    add_operand(terms, group, compared, operand);
    return;
  }

  uint32_t end = term->first + term->count;
  for (uint32_t i = term->first; i < end && !vp_terms_failed(terms); i++) {
    add_operand(terms, group, compared, program->operands.items[i]);
  }
}

/* The term for the operands from `start` to the top of `pending`. It leaves more on that stack. */
static uint32_t simplify(vp_terms *terms, vp_term_kind kind, uint32_t start) {
  simplified_group group; /* Its keys are not cleared. */
  group.kind = kind;
  group.joins = is_small(terms);
  group.start = terms->pending.count;
  group.count = 0;
  for (uint32_t i = start; i < group.start && !vp_terms_failed(terms); i++) {
    add_flattened(terms, &group, terms->pending.items[i]);
  }
  if (vp_terms_failed(terms)) {
    return VP_NEVER;
  }

  const uint32_t *operands = terms->pending.items + group.start;
  uint32_t count = terms->pending.count - group.start;
  return count == 1 ? operands[0] : intern(terms, (vp_term){.kind = (uint8_t)kind, .count = count}, operands);
}

/* As simplify(), through the computed table. */
static uint32_t simplify_once(vp_terms *terms, vp_term_kind kind, uint32_t start) {
  uint32_t count = terms->pending.count - start;
  if (count > VP_COMPILE_COMPUTED_OPERANDS) {
    return simplify(terms, kind, start);
  }

  const uint32_t *operands = terms->pending.items + start;
  uint64_t hash = kind;
  for (uint32_t i = 0; i < count; i++) {
    hash = vp_hash_word(hash, operands[i]);
  }
  computed_group *entry = &terms->computed[hash % VP_COMPILE_COMPUTED_GROUPS];
  if (entry->kind == kind && entry->count == count && same_operands(entry->operands, operands, count)) {
    return entry->term;
  }

  entry->kind = (uint16_t)kind;
  entry->count = (uint16_t)count;
  memcpy(entry->operands, operands, count * sizeof *operands);
  entry->term = simplify(terms, kind, start);
  return entry->term;
}

/* The constant that decides a group, and the one that it ignores. */
static uint32_t absorbing_constant(const vp_group *group) {
  return group->kind == VP_TERM_AND ? VP_NEVER : VP_ALWAYS;
}

static uint32_t neutral_constant(const vp_group *group) {
  return group->kind == VP_TERM_AND ? VP_ALWAYS : VP_NEVER;
}

void vp_group_add(vp_terms *terms, vp_group *group, uint32_t term) {
  terms->effort++;
  if (terms->effort > VP_COMPILE_MAX_EFFORT) {
    terms->too_large = true;
  }
  if (term == absorbing_constant(group) || vp_terms_failed(terms)) {
    group->decided = true;
  }
  if (group->decided || term == neutral_constant(group)) {
    return;
  }

  VP_ASSERT(term < terms->program->terms.count);
  if (!VP_PUSH(terms->memory, terms->pending, term)) {
    terms->no_memory = true;
  }
}

static uint32_t term_of_group(vp_terms *terms, const vp_group *group) {
  if (vp_terms_failed(terms)) {
    return VP_NEVER;
  }
  if (group->decided) {
    return absorbing_constant(group);
  }

  uint32_t count = terms->pending.count - group->start;
  if (count == 0) {
    return neutral_constant(group);
  }
  return count == 1 ? terms->pending.items[group->start] : simplify_once(terms, group->kind, group->start);
}

uint32_t vp_group_close(vp_terms *terms, vp_group *group) {
  VP_ASSERT(group->start <= terms->pending.count);
  uint32_t term = term_of_group(terms, group);
  terms->pending.count = group->start;
  return term;
}

uint32_t vp_term_pair(vp_terms *terms, vp_term_kind kind, uint32_t a, uint32_t b) {
  vp_group group = vp_group_open(terms, kind);
  if (!group.decided && (a == neutral_constant(&group) || b == neutral_constant(&group))) {
    return a == neutral_constant(&group) ? b : a;
  }
  vp_group_add(terms, &group, a);
  vp_group_add(terms, &group, b);
  return vp_group_close(terms, &group);
}
