#ifndef VP_SEARCH_RECENT_EDITS_H
#define VP_SEARCH_RECENT_EDITS_H

#include "search/astar_state.h"

/* What the last steps of a path have dug and placed near its end. */
typedef struct {
  vp_box cleared[24];
  vp_pos placed[12];
  uint32_t cleared_count, placed_count;
} vp_recent_edits;

void vp_recent_edits_of(const vp_astar *astar, uint32_t label, vp_recent_edits *recent_edits);

/* Whether they rule out an arc: it needs a floor that was dug, or room where a block was placed. */
bool vp_recent_edits_block(const vp_recent_edits *recent_edits, const vp_rules *rules, vp_pos from, const vp_arc *arc);

#endif
