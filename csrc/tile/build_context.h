#ifndef VP_TILE_BUILD_CONTEXT_H
#define VP_TILE_BUILD_CONTEXT_H

#include "tile/profile.h"

/* Who asks for a tile. */
typedef struct {
  vp_profile *profile;
  vp_build_scratch *scratch;
  uint32_t round;
  vp_wants *wanted; /* filled on VP_NEEDS_CHUNKS */
  uint32_t builds;  /* counts the tiles, regions, links and clusters that it had to build */
} vp_build_context;

/* An asker for a call by the host; what it wants is what vp_world_wanted() gives. */
vp_build_context vp_host_build_context(vp_profile *profile);

/* For a call that starts over after each load, and so must not ask for its chunks one by one. Defer turns
 * VP_NEEDS_CHUNKS into VP_OK and adds the wants to `lacking`; ask wants them all, if `status` is VP_OK, and frees it.
 */
vp_status vp_defer_wants(vp_build_context *context, vp_status status, vp_wants *lacking);

vp_status vp_ask_deferred(vp_build_context *context, vp_status status, vp_wants *lacking);

/* Scratch for building one part; it is given back by the next vp_scratch_reset(). */
static inline void vp_scratch_reset(vp_build_context *context) {
  vp_arena_reset(&context->scratch->planes.arena);
}

static inline void *vp_scratch_take(vp_build_context *context, size_t size) {
  return vp_arena_take(&context->profile->world->memory, &context->scratch->planes.arena, size);
}

/* Whoever is running a search just now: the host or a worker. */
typedef struct {
  vp_build_context build;
  double deadline; /* 0 for none */
  uint32_t builds_at_last_check;
} vp_run_context;

static inline bool vp_out_of_time(const vp_run_context *run_context) {
  return run_context->deadline > 0 && vp_clock() >= run_context->deadline;
}

/* VP_PENDING once building has used up the run context's time. Whatever called it is repeated later, and finds it
 * built. */
static inline vp_status vp_check_time(vp_run_context *run_context) {
  if (run_context->builds_at_last_check == run_context->build.builds) {
    return VP_OK;
  }
  run_context->builds_at_last_check = run_context->build.builds;
  return vp_out_of_time(run_context) ? VP_PENDING : VP_OK;
}

#endif
