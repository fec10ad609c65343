/* Tuned numbers of the features. */
#ifndef VP_BASE_TUNING_SHARING_H
#define VP_BASE_TUNING_SHARING_H

enum {
  /* Cells. Where an obstacle comes to or leaves more than this, they are announced without a look at which of them
   * change, so that the call stays within some tens of microseconds. */
  VP_MOST_OBSTACLE_CELLS_COMPARED = 16384,

  /* Materials under an obstacle, in one chunk, whose cells are announced apart. Any more are announced together. */
  VP_OBSTACLE_MATERIALS_APART = 8
};

#endif
