/* The tuned numbers of the reach index. None changes a path. */
#ifndef VP_BASE_TUNING_REACH_H
#define VP_BASE_TUNING_REACH_H

enum {
  /* Regions searched. The index is labelled anew once proofs have searched so many for each of its tiles, and
   * VP_REACH_BASE_CREDIT more, which is about what labelling costs. */
  VP_REACH_CREDIT_PER_SUMMARY = 3,
  /* Or after any proof, once the cache has grown to this share of what it was: building cost far more than labelling.
   */
  VP_REACH_OUTGROWN_PERCENT = 150,
  /* Tiles that the index may summarise before a search starts: those of a few edits. */
  VP_REACH_EARLY_TILES = 24,
  /* Work of a long search, or effort of a long proof, that allows it one tile more. */
  VP_REACH_WORK_FOR_A_TILE = 64,
  /* Effort of a proof after which the index is asked again. Most proofs that find a way have ended by then. */
  VP_REACH_EFFORT_BEFORE_ASKING = 2048,
  /* Tiles, neither cached nor ever summarised, that the index builds at once, as where an edit has opened a cave. More
   * than that are the edge of what has been explored, which may have no end. */
  VP_REACH_MOST_NEW_TILES = 6,
  /* The index is labelled anew once patches have made it so many times as large, and so many items more. */
  VP_REACH_GROWTH_FACTOR = 3,
  VP_REACH_GROWTH_SLACK = 16384,
  /* A divisor of the budget. Reach indexes outlast their tiles as long as together they take no more than that. */
  VP_BUDGET_REACH_DIVISOR = 3
};

#endif
