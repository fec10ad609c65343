/* The tuned numbers of the heuristic's targets, and of a search's use of the processor's caches. */
#ifndef VP_BASE_TUNING_LINKS_H
#define VP_BASE_TUNING_LINKS_H

enum {
  /* Targets that are measured to separately from one chunk or cluster. The rest share a box. (paths) */
  VP_NEAR_TARGETS = 12,
  /* Goals that are targets of their own; 64 or more. Each is looked at for every chunk and cluster. Any more share
   * boxes, whose edges are at first about their distance from the start, shifted down by the second number. (paths) */
  VP_MOST_GOAL_TARGETS = 96,
  VP_GOAL_GROUP_SHIFT = 3,
  /* Links are ranked until no other can give a way that is cheaper than this percentage of the estimate at the start,
   * plus so many cells. Few searches get further than that. (paths) */
  VP_SHORT_CUT_HORIZON_PERCENT = 200,
  VP_SHORT_CUT_HORIZON_CELLS = 32,
  /* Bounds that may be worked out to rank the links, which is enough for 500 two-way links in full. (paths) */
  VP_SHORT_CUT_BOUNDS = 1 << 18
};

enum {
  /* Cache lines that are asked for as soon as a search has the address. They hold the records of a tile's first
   * regions, and the places and targets of a usual cluster's portals. */
  VP_PREFETCHED_REGION_LINES = 3,
  VP_PREFETCHED_CLUSTER_LINES = 7,
  /* Slots for each item. Clearing halves an index that had more, so that one large use does not slow all later ones. */
  VP_INDEX_SHRINK_RATIO = 16
};

#endif
