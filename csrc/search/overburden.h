/* The overburden is the rock above a place. A search that starts under it adds the time to dig through what is still
 * above to its heuristic. Digging up then does not raise f, and so the search floods a narrow cone, not a ball.
 *
 * That overestimates where a cave or a stair leads up for less. So a label counts only a part of it while it is close
 * to its seed, or is walking: the search first looks around, and follows any way that it finds open. */
#ifndef VP_SEARCH_OVERBURDEN_H
#define VP_SEARCH_OVERBURDEN_H

#include "rules/cell_read.h"

/* All zero is none. */
typedef struct {
  int32_t top;        /* the lowest y that is clear of it */
  uint32_t cell_cost; /* for each cell below that */
} vp_overburden;

/* Measures it from `pos` up to the height `highest`. The path leads up through it if `rising`, and otherwise down. The
 * view's status says whether the result can be used. */
vp_overburden vp_measure_overburden(vp_cell_eval *eval, vp_pos pos, int32_t highest, bool rising);

/* For a label at the height `y`, that has cost so much since its seed. */
static inline uint64_t vp_overburden_cost(vp_overburden overburden, int32_t y, uint32_t cost, bool is_editing) {
  uint64_t whole = y < overburden.top ? (uint64_t)((int64_t)overburden.top - y) * overburden.cell_cost : 0;
  bool is_close = cost < (uint64_t)VP_CELLS_LOOKED_AROUND * overburden.cell_cost;
  return is_editing && !is_close ? whole : whole * VP_OPEN_OVERBURDEN_PERCENT / 100;
}

#endif
