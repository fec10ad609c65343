/* The overburden is the rock above a place. A search that starts under it adds the time to dig through what is still
 * above to its heuristic. Digging up then does not raise f, and so the search floods a narrow cone, not a ball.
 *
 * That overestimates where a cave or a slope leads up for less. Such a way is still taken if it is near the cone. */
#ifndef VP_SEARCH_OVERBURDEN_H
#define VP_SEARCH_OVERBURDEN_H

#include "rules/cell_eval.h"

/* All zero is none. */
typedef struct {
  int32_t top;        /* the lowest y that is clear of it */
  uint32_t cell_cost; /* for each cell below that */
} vp_overburden;

/* Measures it from `pos` up to the height `highest`. The path leads up through it if `rising`, and otherwise down. The
 * view's status says whether the result can be used. */
vp_overburden vp_measure_overburden(vp_cell_eval *eval, vp_pos pos, int32_t highest, bool rising);

static inline uint64_t vp_overburden_cost(vp_overburden overburden, int32_t y) {
  return y < overburden.top ? (uint64_t)((int64_t)overburden.top - y) * overburden.cell_cost : 0;
}

#endif
