/* Turns in passages. A passage is a run of narrow steps of a member's way. One that has its turn marks each move
 * through it, and no other gets a turn while any of its own moves is marked in reverse. So any number may follow each
 * other, and the other side waits a few steps back. One that has waited long marks its moves as wanted, which ends the
 * stream.
 *
 * A gap of a few lanes is a passage too, where no narrower one is near. There the marks are counts on its
 * cross-sections, and the other side waits only for a stream.
 *
 * A member that is inside a passage never waits for a turn, so nobody waits while holding one. Turns only save time:
 * two that meet inside are sorted out by giving way. */
#ifndef VP_CROWD_TURNS_H
#define VP_CROWD_TURNS_H

#include "crowd/state.h"

/* Marks the moves of a member that has its turn, or has waited long for it. The crowd's `turns` start empty. */
vp_status vp_mark_turn(const vp_member *member);

/* Finds the next passage of a way that has changed. */
vp_status vp_find_passage(vp_member *member);

/* Gives the member its turn, or queues it, or does neither while its passage is far off. */
vp_status vp_seek_turn(vp_member *member);

/* Whether a member that is queued must not claim this step. */
static inline bool vp_is_kept_free(const vp_member *member, uint32_t step) {
  return member->is_queued && step + VP_CROWD_EXIT_STEPS >= member->passage_first;
}

typedef enum { VP_PASSAGE_FREE, VP_PASSAGE_BUSY, VP_PASSAGE_OPPOSED } vp_passage_use;

/* Whether anyone has a turn for this move, or for its reverse. A gap is busy once someone has waited long for it. */
vp_passage_use vp_use_of_move(const vp_crowd *crowd, vp_pos from, vp_pos to);

#endif
