#include "tile/build_context.h"

vp_build_context vp_host_build_context(vp_profile *profile) {
  vp_world *world = profile->world;
  return (vp_build_context){profile, &world->graph->scratch, world->round, &world->wanted, 0};
}

vp_status vp_defer_wants(vp_build_context *context, vp_status status, vp_wants *lacking) {
  if (status != VP_NEEDS_CHUNKS) {
    return status;
  }
  for (uint32_t i = 0; i < context->wanted->count; i++) {
    if (!VP_PUSH(&context->profile->world->memory, *lacking, context->wanted->items[i])) {
      return VP_NO_MEMORY;
    }
  }
  return VP_OK;
}

vp_status vp_ask_deferred(vp_build_context *context, vp_status status, vp_wants *lacking) {
  vp_memory *memory = &context->profile->world->memory;
  if (status == VP_OK && lacking->count) {
    status = vp_wants_copy(memory, context->wanted, lacking);
  }
  VP_DISCARD(memory, *lacking);
  return status;
}
