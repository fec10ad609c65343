/* The spheres that one query avoids. Tiles know nothing of them: whoever adds up a path's cost multiplies each move
 * that ends in one. Factors are at least 1, so every bound and heuristic stays good.
 *
 * It never changes, and is counted by reference: a search and the paths that come of it share one. */
#ifndef VP_PATH_AVOIDANCE_H
#define VP_PATH_AVOIDANCE_H

#include "base/units.h"
#include "world/world.h"

typedef struct {
  vp_pos center;
  uint32_t factor;
  uint64_t radius2; /* squared */
} vp_sphere;

typedef struct {
  vp_refs refs;
  uint32_t count;
  vp_sphere spheres[];
} vp_avoidance;

/* Checks and copies the host's spheres, of which there must be some. */
vp_status vp_avoidance_create(vp_world *world, const vp_avoided_sphere *given, uint32_t count, vp_avoidance **made);

/* All of these take NULL too, which avoids nothing. */

static inline vp_avoidance *vp_avoidance_retain(vp_avoidance *avoidance) {
  if (avoidance) {
    vp_retain(&avoidance->refs);
  }
  return avoidance;
}

void vp_avoidance_release(vp_memory *memory, vp_avoidance *avoidance);

/* Whether a cell of the box lies in a sphere. */
bool vp_avoidance_touches(const vp_avoidance *avoidance, vp_box cells);

/* What a move to `end` costs, which would otherwise cost `cost`. Overlapping spheres multiply, as zones do. */
static inline uint32_t vp_avoiding_cost(const vp_avoidance *avoidance, vp_pos end, uint32_t cost) {
  for (uint32_t i = 0; avoidance && i < avoidance->count; i++) {
    const vp_sphere *sphere = &avoidance->spheres[i];
    if (vp_distance2(end, sphere->center) <= sphere->radius2) {
      cost = vp_scaled(cost, sphere->factor);
    }
  }
  return cost;
}

#endif
