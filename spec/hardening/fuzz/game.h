/* What the fuzzers that play acts share. */
#ifndef FUZZ_GAME_H
#define FUZZ_GAME_H

#include "../rig/rig.h"

static unsigned long long acts_played, answers_checked;

/* An act's time goes with the chunks that it builds, so the box may lie in one, or across a face, an edge or a corner
 * of several. Those at the end lie at the limit of coordinates. */
static rig_options roll_ground(random_source *dice) {
  enum { LAST = VP_MAX_COORDINATE };
  static const struct {
    vp_pos corner, size;
  } boxes[] = {{{5, 5, 5}, {6, 6, 6}},
               {{12, 5, 5}, {8, 6, 6}},
               {{5, -3, 5}, {6, 7, 6}},
               {{-4, 0, -3}, {9, 8, 7}},
               {{-3, -2, -3}, {6, 7, 6}},
               {{0, 0, 0}, {20, 9, 18}},
               {{-9, -2, -7}, {20, 9, 18}},
               {{LAST - 6, -LAST, -LAST + 5}, {6, 6, 6}},
               {{LAST - 20, -LAST, -LAST + 7}, {20, 9, 18}}};
  uint32_t box = roll(dice, COUNT(boxes));
  return (rig_options){.corner = boxes[box].corner, .size = boxes[box].size, .terrain = roll(dice, 256), .sampling = 1};
}

static void close_and_count(rig *rig) {
  acts_played += rig->counts.acts;
  answers_checked += rig->counts.compared + rig->counts.referenced;
  rig_close(rig);
}

__attribute__((destructor)) static void print_counts(void) {
  fprintf(stderr, "Played %llu acts, and checked %llu answers\n", acts_played, answers_checked);
}

#endif
