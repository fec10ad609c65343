#include "path/avoidance.h"

#include "base/status.h"

static vp_status check_sphere(vp_world *world, const vp_avoided_sphere *sphere) {
  if (!vp_between(sphere->cost, 1, VP_MAX_COST)) {
    return vp_refuse(world, "the cost of what is avoided must be from 1 to the limit of %d", VP_MAX_COST);
  }
  VP_TRY(vp_check_radius(world, sphere->radius));
  return vp_check_pos(world, sphere->center);
}

vp_status vp_avoidance_create(vp_world *world, const vp_avoided_sphere *given, uint32_t count, vp_avoidance **made) {
  if (!given || count > VP_MAX_AVOIDED) {
    return vp_refuse(world, "avoid is malformed, or past the limit of %d spheres", VP_MAX_AVOIDED);
  }
  for (uint32_t i = 0; i < count; i++) {
    VP_TRY(check_sphere(world, &given[i]));
  }

  vp_avoidance *avoidance = vp_alloc(&world->memory, sizeof *avoidance + count * sizeof(vp_sphere));
  if (!avoidance) {
    return VP_NO_MEMORY;
  }
  atomic_init(&avoidance->refs, 1);
  avoidance->count = count;
  for (uint32_t i = 0; i < count; i++) {
    avoidance->spheres[i] = (vp_sphere){given[i].center, vp_fixed(given[i].cost), vp_within2(given[i].radius)};
  }
  *made = avoidance;
  return VP_OK;
}

void vp_avoidance_release(vp_memory *memory, vp_avoidance *avoidance) {
  if (!avoidance) {
    return;
  }
  bool was_last = vp_release(&avoidance->refs);
  if (was_last) {
    vp_free(memory, avoidance);
  }
}

bool vp_avoidance_touches(const vp_avoidance *avoidance, vp_box cells) {
  for (uint32_t i = 0; avoidance && i < avoidance->count; i++) {
    const vp_sphere *sphere = &avoidance->spheres[i];
    if (vp_distance2(vp_box_nearest(cells, sphere->center), sphere->center) <= sphere->radius2) {
      return true;
    }
  }
  return false;
}
