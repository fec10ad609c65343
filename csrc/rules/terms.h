/* Builds a program's terms, folding constants and sharing equal terms. Once it has failed, every call gives VP_NEVER.
 */
#ifndef VP_RULES_TERMS_H
#define VP_RULES_TERMS_H

#include "base/index.h"
#include "rules/program.h"

typedef struct {
  vp_memory *memory;
  vp_program *program;
  vp_index index;
  VP_ARRAY(uint32_t) pending; /* the operands of the groups that are open */
  uint64_t effort;
  uint32_t joined_predicates;
  bool no_memory, too_large;
} vp_terms;

/* An "and" or an "or" that is being filled. Groups nest. */
typedef struct {
  uint32_t start;
  bool every, settled;
} vp_group;

void vp_terms_begin(vp_terms *terms, vp_memory *memory, vp_program *program);
void vp_terms_end(vp_terms *terms);
static inline bool vp_terms_failed(const vp_terms *terms) {
  return terms->no_memory || terms->too_large;
}

uint32_t vp_term_literal(vp_terms *terms, vp_predicate predicate, vp_pos at);
static inline vp_group vp_group_open(const vp_terms *terms, bool every) {
  return (vp_group){terms->pending.count, every, vp_terms_failed(terms)};
}
void vp_group_add(vp_terms *terms, vp_group *group, uint32_t term);
uint32_t vp_group_close(vp_terms *terms, vp_group *group);
uint32_t vp_term_pair(vp_terms *terms, bool every, uint32_t a, uint32_t b);

#endif
