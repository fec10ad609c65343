/* Keeps a digger or builder from being hindered by its own last edits.
 *
 * Tiles describe the world before any of a path's edits, so an arc may stand on a cell that the path has dug, or go
 * through a block that it has placed. This is a quick test of that on geometry alone. It need not be complete: the
 * finished path is replayed on the real cells, which catches the rest. */
#ifndef VP_SEARCH_RECENT_EDITS_H
#define VP_SEARCH_RECENT_EDITS_H

#include "search/astar_state.h"

/* What the last steps of a path have dug and placed near its end. */
typedef struct {
  vp_box dug[2 * VP_RECENT_EDIT_STEPS]; /* a step digs room for the body at both its ends */
  vp_pos placed[VP_RECENT_EDIT_STEPS];
  uint32_t dug_count, placed_count;
} vp_recent_edits;

/* Lists those of the path to the label with this number. */
void vp_recent_edits_of(const vp_astar *astar, uint32_t number, vp_recent_edits *edits);

/* Whether they rule out an arc: it needs a floor that was dug, or room where a block was placed. */
bool vp_recent_edits_block(const vp_recent_edits *edits, const vp_rules *rules, vp_pos from, const vp_arc *arc);

#endif
