/* Translates conditions into terms, for a world of cubes. It mirrors cell_eval.c, which the specs hold to the same
 * answers. Positions are relative to the cell that the term is evaluated at, and each function gives a term's number.
 *
 * A quantifier becomes a test over a box of cells. Boxes are halved at aligned coordinates, as in a segment tree, and
 * the results are memoized, so that moves whose sweeps overlap share most of their terms. Whole conditions
 * are memoized too. A key holds only what the result can depend on, so that moves, turns and edits share their work.
 *
 * The term that serves all the depths of a move is made by translating that move with its far end at VP_FAR_Y, above or
 * below. Whatever lies nearer to that than to the origin becomes relative to the far end, and a box that reaches from
 * the one to the other becomes a range. */
#ifndef VP_RULES_TRANSLATE_H
#define VP_RULES_TRANSLATE_H

#include "rules/rule_facts.h"
#include "rules/sweep.h"
#include "rules/terms.h"

/* A power of two that is more than twice as far as any move and its conditions reach. */
enum { VP_FAR_Y = 1024 };

typedef enum {
  VP_TEST_RULE,     /* the rule `subject` holds, with no sweep */
  VP_TEST_OPERANDS, /* one of the operands of the rule `subject` holds */
  VP_TEST_FLAG,     /* the cell has the standard tag or trait flag `subject` */
  VP_TEST_EDITABLE  /* the type `subject` may make the `edit` here, or need not */
} vp_box_test_kind;

/* What is asked of each of a set of cells. */
typedef struct {
  vp_box_test_kind kind;
  uint32_t subject;
  vp_edit_kind edit;
  int turn;
  bool negated;
  bool every; /* all the cells must pass, rather than one */
} vp_box_test;

/* A box test, its box and the assumed edit, packed. */
typedef struct {
  uint64_t words[3];
} vp_box_test_key;

typedef struct {
  vp_box_test_key key;
  uint32_t term;
} vp_translated_test;

typedef struct {
  vp_terms terms;
  const vp_rules *rules;
  vp_edit_kind assumed; /* the edit that is taken as made for the body at `assumed_at` */
  vp_pos assumed_at;
  vp_rule_facts *facts; /* of each rule */
  VP_ARRAY(vp_translated_test) memo;
  vp_index memo_index;
} vp_translator;

/* Starts on a zeroed program, and nothing may be translated if that leaves `terms` failed. The end frees the working
 * memory, and leaves the failure flags in `terms`. */
void vp_translator_begin(vp_translator *translator, vp_memory *memory, const vp_rules *rules, vp_program *program);
void vp_translator_end(vp_translator *translator);

/* The highest dy from which on down a move is deep: nothing that is read around its end can be a cell that was edited
 * at its start, and some layer of the shaft between them cannot be either. */
static inline int32_t vp_highest_deep_dy(const vp_rules *rules) {
  return -2 - rules->end_reach.max.y;
}

uint32_t vp_translate_cells(vp_translator *translator, vp_box_test test, vp_box cells);

/* Tests the cells of a sweep from `start`, with or without those of the body at its ends. */
uint32_t vp_translate_swept(vp_translator *translator, vp_box_test test, vp_pos start, const vp_swept *swept,
                            bool with_ends);

/* As vp_eval_rule(): with no `swept`, the conditions that describe a move hold, so that the result is true wherever
 * the rule can be. */
uint32_t vp_translate_rule(vp_translator *translator, uint32_t rule, vp_pos pos, int turn, const vp_swept *swept);

enum { VP_TYPES_IN_WORD = 64 };

/* A bit for each of the rules' types. All zero is empty. */
typedef struct {
  uint64_t words[VP_MAX_TYPES / VP_TYPES_IN_WORD];
} vp_type_set;

static inline void vp_type_set_add(vp_type_set *types, uint32_t type) {
  VP_ASSERT(type < VP_MAX_TYPES);
  types->words[type / VP_TYPES_IN_WORD] |= (uint64_t)1 << (type % VP_TYPES_IN_WORD);
}

/* The position is of one of the types, as vp_eval_type() tells. */
uint32_t vp_translate_types(vp_translator *translator, const vp_type_set *types, vp_pos pos);

/* None of the types has a `where` that holds. */
uint32_t vp_translate_no_where(vp_translator *translator, const vp_type_set *types, vp_pos pos);

/* No zone forbids the cell to the type's moves. */
uint32_t vp_translate_not_forbidden(vp_translator *translator, uint32_t type, vp_pos cell);

#endif
