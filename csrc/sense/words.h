/* Puts into words why a condition holds or fails. The cell eval gives every verdict; this only looks for what decided
 * it.
 */
#ifndef VP_SENSE_WORDS_H
#define VP_SENSE_WORDS_H

#include "rules/cell_eval.h"

/* Text past VP_MAX_EXPLANATION is dropped. */
typedef struct {
  vp_cell_eval *cell_eval;
  char *text;
  size_t length;
  vp_pos subject;     /* the cell last described, */
  size_t subject_end; /* and where that ended, so that what follows at once need not name it again */
} vp_speaker;

void vp_say(vp_speaker *speaker, const char *words);
void vp_say_name(vp_speaker *speaker, vp_symbol name);
void vp_say_pos(vp_speaker *speaker, vp_pos pos);
/* `value` is in ten-thousandths. */
void vp_say_decimal(vp_speaker *speaker, int64_t value);
void vp_say_height(vp_speaker *speaker, int32_t sixteenths);
/* As "(1, 2, 3) is 'stone'". */
void vp_say_cell(vp_speaker *speaker, vp_pos cell);
/* For a rule that does not hold. The arguments are those of vp_eval_rule(). */
void vp_say_why_not(vp_speaker *speaker, uint32_t rule, vp_pos pos, int turn, const vp_swept *swept);

#endif
