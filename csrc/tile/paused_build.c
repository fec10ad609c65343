#include "tile/paused_build.h"

void vp_tile_order_drop_patch(vp_memory *memory, vp_tile_order *order) {
  vp_tile_release(memory, order->patch.stale);
  vp_tile_release(memory, order->patch.previous);
  order->patch = (vp_patch){0};
}

void vp_tile_order_release(vp_memory *memory, vp_tile_order *order) {
  vp_tile_order_drop_patch(memory, order);
  vp_traits_release(memory, order->traits);
}

void vp_paused_build_swap(vp_paused_build *paused, vp_build_scratch *scratch) {
  vp_build_scratch of_thread = *scratch;
  *scratch = paused->scratch;
  scratch->memos = of_thread.memos;
  paused->scratch = of_thread;
  paused->scratch.memos.count = 0;
  paused->has_buffers = true;

  /* It may point into the view itself. */
  scratch->view.last = NULL;
  paused->scratch.view.last = NULL;
}

void vp_paused_build_free(vp_memory *memory, vp_paused_build *paused) {
  if (paused->builder) {
    vp_tile_order_release(memory, &paused->order);
    paused->builder = NULL;
  }
  if (paused->has_buffers) {
    vp_build_scratch_free(memory, &paused->scratch);
    paused->has_buffers = false;
  }
  paused->tries = 0;
}
