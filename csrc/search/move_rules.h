/* What one query adds to the moves of its tiles: it multiplies those that end in a sphere that it avoids, and a round
 * trip may have to keep to moves that can be undone. Both are applied as a label is relaxed, so no tile changes.
 *
 * - A chunk from which a move could end in a sphere is searched cell by cell. So no table of distances and no stride
 *   ever leads into one.
 * - Whether a move can be undone is judged on the tiles, and on geometry. That need not be exact: the way back is
 * proved once the path is whole. */
#ifndef VP_SEARCH_MOVE_RULES_H
#define VP_SEARCH_MOVE_RULES_H

#include "search/astar_state.h"

static inline bool vp_has_move_rules(const vp_astar *astar) {
  return astar->avoidance || astar->one_way;
}

/* Whether a move from one of these cells could end in a sphere. */
static inline bool vp_is_near_avoided(const vp_astar *astar, vp_box cells) {
  return astar->avoidance &&
         vp_avoidance_touches(astar->avoidance, vp_box_grow(cells, astar->profile->rules.move_reach));
}

/* For a search tile that is being entered: sets its `has_own_rules`, and may set its `by_cells`. */
void vp_set_move_rules(const vp_astar *astar, vp_search_tile *search_tile);

/* Gives the label its true cost, or false if its last move may not be made. */
bool vp_apply_move_rules(vp_astar *astar, vp_label *label);

#endif
