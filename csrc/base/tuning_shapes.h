/* The tuned numbers of the cell memo. None changes an answer. */
#ifndef VP_BASE_TUNING_SHAPES_H
#define VP_BASE_TUNING_SHAPES_H

enum {
  /* Cells beside a chunk that are unpacked as classes, if the agent's rules read that far. A leap reads 3. */
  VP_CLASS_GRID_MARGIN = 4,
  /* Runs of cells, and tests for hazards, that one evaluation may read and still be memoized. A walker's reads 2 to 4,
   * and that of a digger three cells wide about 40. */
  VP_READ_LOG_RUNS = 128,
  VP_READ_LOG_PROBES = 32,

  /* Slots of 32 bytes in one trie, both powers of two. At most half are used. A walker's on real terrain needs a few
   * thousand. */
  VP_TRIE_FIRST_SLOTS = 1024,
  VP_TRIE_MAX_SLOTS = 131072,
  /* Bytes that one thread's memos may keep from one build to the next, and the part of a world's budget that they may
   * take. The least recently used go first. */
  VP_CELL_MEMO_BYTES = 12 << 20,
  VP_CELL_MEMO_BUDGET_DIVISOR = 6,
  /* Memos that one thread keeps, each for one profile in one direction. A game has a few dozen kinds of mob. */
  VP_CELL_MEMOS_KEPT = 64
};

#endif
