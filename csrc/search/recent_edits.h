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
  vp_box near; /* the cells that a move from that end depends on; other edits are left out */
} vp_recent_edits;

/* See `since_edit` of vp_label. */
static inline uint8_t vp_since_edit_after(uint8_t since_edit, const vp_arc *arc) {
  if (vp_edits_terrain(arc->edit)) {
    return 1;
  }
  bool is_recent = since_edit && since_edit < VP_RECENT_EDIT_STEPS;
  return is_recent ? (uint8_t)(since_edit + 1) : 0;
}

/* Starts with none, for a path that ends here. */
void vp_recent_edits_begin(vp_recent_edits *edits, const vp_rules *rules, vp_pos end);

/* Adds those of one step, which ends at `to`. At most VP_RECENT_EDIT_STEPS may be added. */
void vp_recent_edits_add(vp_recent_edits *edits, const vp_rules *rules, const vp_arc *arc, vp_pos to);

/* Lists those of the path to the label with this number. */
void vp_recent_edits_of(const vp_astar *astar, uint32_t number, vp_recent_edits *edits);

/* Whether they rule out an arc: it needs a floor that was dug, or room where a block was placed. */
bool vp_recent_edits_block(const vp_recent_edits *edits, const vp_rules *rules, vp_pos from, const vp_arc *arc);

#endif
