#include "rules/arrange.h"

#include "base/tuning.h"

/* The context of a term that nothing uses. No term needs every ingredient, since none needs the top one. */
#define UNUSED (~(vp_ingredients)0)

typedef struct {
  vp_ingredients context;
  uint32_t number; /* its new one */
} placement;

/* For each bucket of contexts: first its size, and then its next free position. */
typedef struct {
  uint32_t terms[VP_COMPILE_CONTEXT_BUCKETS];
  uint32_t operands[VP_COMPILE_CONTEXT_BUCKETS];
} bucket_table;

static uint32_t bucket_of(vp_ingredients context) {
  return context % VP_COMPILE_CONTEXT_BUCKETS;
}

/* The constants have the empty context, and so keep their numbers. */
static void find_root_contexts(const vp_program *program, placement *placements) {
  for (uint32_t i = 0; i < program->terms.count; i++) {
    placements[i].context = i <= VP_ALWAYS ? 0 : UNUSED;
  }
  for (uint32_t type = 0; type < VP_MAX_TYPES; type++) {
    placements[program->types[type]].context = 0;
  }
  for (int backward = 0; backward < 2; backward++) {
    for (uint32_t i = 0; i < program->moves[backward].count; i++) {
      const vp_compiled_move *move = &program->moves[backward].items[i];
      placements[move->term].context &= move->summary.needs;
      placements[move->guard].context = 0;
    }
  }
}

/* Also counts what goes in each bucket. A term's operands are read only where its own needs are met too. */
static void find_contexts(const vp_program *program, placement *placements, bucket_table *sizes) {
  find_root_contexts(program, placements);
  for (uint32_t remaining = program->terms.count; remaining > 0; remaining--) {
    const vp_term *term = &program->terms.items[remaining - 1];
    vp_ingredients context = placements[remaining - 1].context;
    if (context == UNUSED) {
      continue;
    }

    vp_ingredients within = context | term->summary.needs;
    sizes->terms[bucket_of(context)]++;
    sizes->operands[bucket_of(within)] += term->count;
    for (uint32_t i = 0; i < term->count; i++) {
      uint32_t operand = program->operands.items[term->first + i];
      VP_ASSERT(operand < remaining - 1);
      placements[operand].context &= within;
    }
  }
}

/* Turns the sizes of the buckets into their starts, and gives their sum. */
static uint32_t to_starts(uint32_t sizes[VP_COMPILE_CONTEXT_BUCKETS]) {
  uint32_t total = 0;
  for (uint32_t bucket = 0; bucket < VP_COMPILE_CONTEXT_BUCKETS; bucket++) {
    uint32_t size = sizes[bucket];
    sizes[bucket] = total;
    total += size;
  }
  return total;
}

static void copy_terms(const vp_program *program, placement *placements, bucket_table *next, vp_term *terms,
                       uint32_t *operands) {
  for (uint32_t old = 0; old < program->terms.count; old++) {
    vp_ingredients context = placements[old].context;
    if (context == UNUSED) {
      continue;
    }
    uint32_t number = next->terms[bucket_of(context)];
    next->terms[bucket_of(context)]++;
    placements[old].number = number;

    const vp_term *term = &program->terms.items[old];
    uint32_t *first = &next->operands[bucket_of(context | term->summary.needs)];
    terms[number] = *term;
    if (term->kind != VP_TERM_LITERAL) {
      terms[number].first = *first;
    }
    for (uint32_t i = 0; i < term->count; i++) {
      operands[*first + i] = placements[program->operands.items[term->first + i]].number;
    }
    *first += term->count;
  }
}

static void renumber_roots(vp_program *program, const placement *placements) {
  VP_ASSERT(placements[VP_NEVER].number == VP_NEVER && placements[VP_ALWAYS].number == VP_ALWAYS);
  for (uint32_t type = 0; type < VP_MAX_TYPES; type++) {
    program->types[type] = placements[program->types[type]].number;
  }
  for (int backward = 0; backward < 2; backward++) {
    for (uint32_t i = 0; i < program->moves[backward].count; i++) {
      vp_compiled_move *move = &program->moves[backward].items[i];
      move->term = placements[move->term].number;
      move->guard = placements[move->guard].number;
    }
  }
}

static bool arrange(vp_memory *memory, vp_program *program, placement *placements) {
  bucket_table buckets = {{0}, {0}};
  find_contexts(program, placements, &buckets);
  uint32_t term_count = to_starts(buckets.terms);
  uint32_t operand_count = to_starts(buckets.operands);

  vp_term *terms = vp_alloc(memory, term_count * sizeof *terms);
  uint32_t *operands = vp_alloc(memory, operand_count * sizeof *operands);
  if (!terms || !operands) {
    vp_free(memory, terms);
    vp_free(memory, operands);
    return false;
  }
  copy_terms(program, placements, &buckets, terms, operands);
  renumber_roots(program, placements);

  vp_free(memory, program->terms.items);
  program->terms.items = terms;
  program->terms.count = term_count;
  program->terms.capacity = term_count;
  vp_free(memory, program->operands.items);
  program->operands.items = operands;
  program->operands.count = operand_count;
  program->operands.capacity = operand_count;
  return true;
}

bool vp_program_arrange(vp_memory *memory, vp_program *program) {
  placement *placements = vp_alloc_zero(memory, program->terms.count * sizeof *placements);
  if (!placements) {
    return false;
  }
  bool arranged = arrange(memory, program, placements);
  vp_free(memory, placements);
  return arranged;
}
