/* Builds a program's terms, with hash-consing and constant folding. The plane evaluator's cost is in the number of
 * terms, so a small group within one of its own kind is flattened too, and literals of one cell are joined into one.
 *
 * That is done when a group is closed. Most groups come up many times, so a computed table, as in a BDD package,
 * remembers what the latest lists of operands came to.
 *
 * Failure is sticky: once memory has run out or a limit is passed, every call gives VP_NEVER, and the caller need only
 * look at the end. */
#ifndef VP_RULES_TERMS_H
#define VP_RULES_TERMS_H

#include "base/index.h"
#include "rules/program.h"

typedef struct {
  vp_memory *memory;
  vp_program *program;
  vp_index index;                     /* of the program's terms, by hash */
  vp_index predicate_index;           /* of its predicates, but for those that every program has */
  VP_ARRAY(uint32_t) pending;         /* a stack of the operands of the groups that are open */
  struct vp_computed_group *computed; /* the computed table */
  uint64_t effort; /* the work so far, counted so that the limit on it is the same on every machine */
  uint32_t joined_predicates, ingredients;
  bool no_memory, too_large; /* both may be set */
} vp_terms;

/* An "and" or an "or" that is being filled. Groups nest: only the innermost may be added to or closed. */
typedef struct {
  vp_term_kind kind;
  uint32_t start; /* in `pending` */
  bool decided;   /* a constant has fixed its value, so that further operands need not be built */
} vp_group;

/* An offset as 48 bits, for keys that are hashed and compared a word at a time. */
static inline uint64_t vp_pack_offset(vp_pos at) {
  VP_ASSERT(vp_box_has(vp_box_around(vp_at(0, 0, 0), INT16_MAX), at));
  return (uint64_t)(uint16_t)at.x << 32 | (uint64_t)(uint16_t)at.y << 16 | (uint16_t)at.z;
}

/* One step of Fibonacci hashing. The product's upper half is folded down, since an index takes the low bits. */
static inline uint64_t vp_hash_word(uint64_t hash, uint64_t word) {
  uint64_t product = (hash * 31 + word) * UINT64_C(0x9E3779B97F4A7C15);
  return product ^ (product >> 32);
}

/* Gives an empty program its constants. */
void vp_terms_begin(vp_terms *terms, vp_memory *memory, vp_program *program);
/* Frees the working memory, and leaves the program and the failure flags. */
void vp_terms_end(vp_terms *terms);

static inline bool vp_terms_failed(const vp_terms *terms) {
  return terms->no_memory || terms->too_large;
}

/* If it `is_far`, the y of `at` is relative to the far end. */
uint32_t vp_term_literal(vp_terms *terms, vp_predicate predicate, vp_pos at, bool is_far);

/* `kind` is VP_TERM_EVERY_LAYER or VP_TERM_SOME_LAYER. The layer has no range in it. */
uint32_t vp_term_range(vp_terms *terms, vp_term_kind kind, uint32_t layer, int32_t first_far_y);

/* `kind` is VP_TERM_AND or VP_TERM_OR. */
static inline vp_group vp_group_open(const vp_terms *terms, vp_term_kind kind) {
  VP_ASSERT(kind == VP_TERM_AND || kind == VP_TERM_OR);
  return (vp_group){kind, terms->pending.count, vp_terms_failed(terms)};
}

/* Operands are evaluated in the order in which they are added. */
void vp_group_add(vp_terms *terms, vp_group *group, uint32_t term);
uint32_t vp_group_close(vp_terms *terms, vp_group *group);

/* A group of two. */
uint32_t vp_term_pair(vp_terms *terms, vp_term_kind kind, uint32_t a, uint32_t b);

static inline uint32_t vp_term_and(vp_terms *terms, uint32_t a, uint32_t b) {
  return vp_term_pair(terms, VP_TERM_AND, a, b);
}

static inline uint32_t vp_term_or(vp_terms *terms, uint32_t a, uint32_t b) {
  return vp_term_pair(terms, VP_TERM_OR, a, b);
}

#endif
