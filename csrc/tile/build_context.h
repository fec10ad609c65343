/* The context of a request for derived data: whose tiles are meant, which thread's scratch builds them, and where the
 * chunks that must be loaded first are reported. Work in time slices also has a deadline.
 *
 * A context belongs to one thread. A call that gives VP_NEEDS_CHUNKS or VP_PENDING is repeated later, and then finds
 * cached whatever it has built. */
#ifndef VP_TILE_BUILD_CONTEXT_H
#define VP_TILE_BUILD_CONTEXT_H

#include "tile/profile.h"

typedef struct {
  vp_profile *profile;
  vp_build_scratch *scratch;
  uint32_t round;                  /* of loading: a chunk that was declined in this round is not asked for again */
  vp_wants *wanted;                /* filled on VP_NEEDS_CHUNKS */
  uint32_t builds;                 /* counts the tiles, regions, clusters and superclusters that had to be built */
  double deadline;                 /* by vp_clock(), or 0 for none */
  struct vp_paused_build *paused;  /* keeps a tile that the deadline has stopped; with NULL, each is built at one go */
  const vp_assumption *assumption; /* or NULL; see private_tile.h */
  uint64_t private_since;          /* set with each tile that is given under an assumption; see vp_assumed_tile() */
} vp_build_context;

/* The context for a call by the host. The chunks that it wants are what vp_world_wanted() gives. */
vp_build_context vp_host_build_context(vp_profile *profile);

/* ---- Asking for many chunks at once ----
 * These serve a call that starts over after each load, and so must not ask for its chunks one by one. */

/* Turns VP_NEEDS_CHUNKS into VP_OK, and adds the wanted chunks to `deferred`. Any other status passes through. */
vp_status vp_defer_wants(vp_build_context *context, vp_status status, vp_wants *deferred);

/* If `status` is VP_OK or VP_PENDING and any chunks were deferred, wants them all. Frees `deferred` in any case. */
vp_status vp_ask_deferred(vp_build_context *context, vp_status status, vp_wants *deferred);

/* ---- Scratch memory ---- */

/* Gives back all that vp_scratch_take() gave. Building a tile or its regions does this too. */
static inline void vp_scratch_reset(vp_build_context *context) {
  vp_arena_reset(&context->scratch->planes.arena);
}

/* Uncleared memory, or NULL if there is none. */
static inline void *vp_scratch_take(vp_build_context *context, size_t size) {
  return vp_arena_take(&context->profile->world->memory, &context->scratch->planes.arena, size);
}

/* ---- Deadlines ---- */

/* The thread that is running a search just now, which is the host's or a worker. */
typedef struct {
  vp_build_context build;
  uint32_t builds_at_last_check;
} vp_run_context;

static inline bool vp_out_of_time(const vp_run_context *context) {
  return context->build.deadline > 0 && vp_clock() >= context->build.deadline;
}

/* Gives VP_PENDING once building has used up the time. The clock is read only if something has been built since the
 * last check, so a caller that is repeated always gets further. */
static inline vp_status vp_check_time(vp_run_context *context) {
  if (context->builds_at_last_check == context->build.builds) {
    return VP_OK;
  }
  context->builds_at_last_check = context->build.builds;
  return vp_out_of_time(context) ? VP_PENDING : VP_OK;
}

#endif
