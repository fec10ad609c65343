/* Turns conditions into terms, for cubes. It mirrors judge_place.c, which the specs hold to the same answers. */
#ifndef VP_RULES_TRANSLATE_H
#define VP_RULES_TRANSLATE_H

#include "rules/sweep.h"
#include "rules/terms.h"

typedef struct {
  uint32_t key[7], term;
} vp_translated;

typedef struct {
  vp_terms terms;
  const vp_rules *rules;
  vp_edit_kind assumed; /* the edit that is taken as made at `assumed_at` */
  vp_pos assumed_at;
  int32_t farthest; /* how far from its cell a test may read */
  VP_ARRAY(vp_translated) known;
  vp_index known_index;
} vp_translator;

/* What is asked of each of a set of cells. */
typedef enum {
  VP_PASSES,   /* the operands of `rule` */
  VP_HAS,      /* the standard tag or trait flag `rule` */
  VP_EDITABLE, /* an edit of kind `edit`, by the type `rule`, is allowed here or not needed */
} vp_box_test_kind;

typedef struct {
  vp_box_test_kind kind;
  uint32_t rule;
  vp_edit_kind edit;
  int turn;
  bool negated, every;
} vp_box_test;

uint32_t vp_translate_cells(vp_translator *t, vp_box_test box_test, vp_box cells);
/* The cells of a sweep from `start`, with or without the body at its ends. */
uint32_t vp_translate_swept(vp_translator *t, vp_box_test box_test, vp_pos start, const vp_swept *swept,
                            bool with_ends);
/* With no `swept`, the keys about a move hold, so that the result is true wherever the rule can be. */
uint32_t vp_translate_rule(vp_translator *t, uint32_t rule, vp_pos pos, int turn, const vp_swept *swept);
uint32_t vp_translate_type(vp_translator *t, uint32_t type, vp_pos pos);
/* No type without an edit has a `where` that holds. */
uint32_t vp_translate_no_stay(vp_translator *t, vp_pos pos);
uint32_t vp_translate_allowed(vp_translator *t, uint32_t type, vp_pos cell);

#endif
