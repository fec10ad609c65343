/* Puts into words why a condition fails, by finding a witness: the cell and the tag that decided it. Every answer comes
 * from the scalar evaluator, so an explanation cannot disagree with a search.
 *
 * The text always ends in a zero after a call. What does not fit is dropped, and the text then ends in "...". */
#ifndef VP_SENSE_WORDS_H
#define VP_SENSE_WORDS_H

#include "rules/cell_eval.h"

typedef struct {
  vp_cell_eval *eval;
  char *text; /* VP_MAX_EXPLANATION bytes */
  size_t length;

  /* The cell last described, and the text's length after that, or 0. What follows at once need not name it again. */
  vp_pos subject;
  size_t subject_end;
} vp_explanation;

void vp_say(vp_explanation *out, const char *words);
void vp_say_name(vp_explanation *out, vp_symbol name);
void vp_say_pos(vp_explanation *out, vp_pos pos);
/* `value` is in units of VP_ONE. */
void vp_say_decimal(vp_explanation *out, int64_t value);
/* Says it in cells. */
void vp_say_height(vp_explanation *out, int32_t sixteenths);
/* As "(1, 2, 3) is 'stone'". */
void vp_say_cell(vp_explanation *out, vp_pos cell);
/* For a rule that does not hold. The arguments are those of vp_eval_rule(). */
void vp_say_why_not(vp_explanation *out, uint32_t rule, vp_pos pos, int turn, const vp_swept *swept);

#endif
