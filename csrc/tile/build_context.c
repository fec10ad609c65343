#include "tile/build_context.h"

vp_build_context vp_host_build_context(vp_profile *profile) {
  vp_world *world = profile->world;
  return (vp_build_context){
      .profile = profile,
      .scratch = &world->graph->scratch,
      .round = world->round,
      .wanted = &world->wanted,
  };
}

/* Tiles that lie side by side want the same chunks, so a repeat is nearly always among the last few. */
static bool was_just_deferred(const vp_wants *deferred, vp_pos chunk) {
  uint32_t first = deferred->count > VP_DEFERRED_WANTS_COMPARED ? deferred->count - VP_DEFERRED_WANTS_COMPARED : 0;
  for (uint32_t i = first; i < deferred->count; i++) {
    if (vp_same(deferred->items[i].chunk, chunk)) {
      return true;
    }
  }
  return false;
}

vp_status vp_defer_wants(vp_build_context *context, vp_status status, vp_wants *deferred) {
  if (status != VP_NEEDS_CHUNKS) {
    return status;
  }
  for (uint32_t i = 0; i < context->wanted->count; i++) {
    vp_want want = context->wanted->items[i];
    if (!was_just_deferred(deferred, want.chunk) && !VP_PUSH(&context->profile->world->memory, *deferred, want)) {
      return VP_NO_MEMORY;
    }
  }
  return VP_OK;
}

vp_status vp_ask_deferred(vp_build_context *context, vp_status status, vp_wants *deferred) {
  vp_memory *memory = &context->profile->world->memory;
  /* A turn that ran out of time before it asked would come to the same chunks in the next, and so on for ever. */
  if ((status == VP_OK || status == VP_PENDING) && deferred->count > 0) {
    status = vp_wants_copy(memory, context->wanted, deferred);
  }
  VP_DISCARD(memory, *deferred);
  return status;
}
