/* Chooses where a partial path ends, among all the cells that an attempt has reached: the closest to a goal.
 *
 * On a journey it explores the frontier instead, and ends at the edge of the loaded world that was seen longest ago.
 * Going to what was seen last is what would make an NPC go back and forth in a dead end. */
#ifndef VP_SEARCH_CLOSEST_H
#define VP_SEARCH_CLOSEST_H

#include "search/astar_state.h"

/* A cell where the path might end. They are compared by the first three fields, in order, and less is better. */
typedef struct {
  uint32_t last_seen; /* 0 without a journey */
  double distance;
  uint32_t cost;
  vp_pos pos;
} vp_path_end;

/* All zero before the first scan. A later one replaces the end only by one that is nearer, so that the choice does not
 * depend on how long the search goes on once nothing nearer can be reached. */
typedef struct {
  bool found;
  vp_path_end best;
  vp_journey *journey; /* NULL to go by distance alone */
  uint32_t labels_left, clusters_left;
} vp_end_scan;

/* `journey` may be NULL. If not, it will remember the chunks that the attempt has entered. */
void vp_end_scan_begin(vp_end_scan *scan, const vp_astar *astar, vp_journey *journey);

/* Looks at some more of the cells. True once `best` is chosen. */
bool vp_end_scan_advance(vp_end_scan *scan, const vp_astar *astar);

#endif
