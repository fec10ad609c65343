/* The search's loop, and what its three kinds of step share. */
#include "search/astar.h"

#include "base/status.h"
#include "search/expand_batch.h"
#include "search/expand_cell.h"
#include "search/expand_cluster.h"
#include "search/relax.h"

/* The grains are a twentieth and a fifth of a cell. */
enum { EXACT_GRAIN = 9, QUICK_GRAIN = 11 };

void vp_astar_begin(vp_astar *astar) {
  vp_cluster_states_reset(astar->memory, &astar->cluster_states);
  vp_arena_reset(&astar->arena);
  astar->labels.count = 0;
  vp_queue_reset(&astar->queue, astar->options.reopens ? EXACT_GRAIN : QUICK_GRAIN);
  astar->attempt++;
  astar->affordable_coarse_cost = astar->prunes ? -1 : (int32_t)(astar->options.max_cost / VP_COARSE_COST);
  astar->goal_corners = vp_no_box();
  for (uint32_t i = 0; i < astar->goals->count; i++) {
    vp_box box = astar->goals->items[i].box;
    astar->goal_corners = vp_box_join(astar->goal_corners, (vp_box){vp_corner_of(vp_chunk_of(box.min)), box.max});
  }

  vp_batches_reset(&astar->batches);
  astar->current = 0;
  astar->arrived = VP_NO_LABEL;
  astar->limit_hit = VP_LIMIT_NONE;
  astar->skipped_cells = astar->blocked_by_own_edits = false;
}

void vp_astar_free(vp_memory *memory, vp_astar *astar) {
  vp_tile_set_free(memory, &astar->tile_set);
  vp_arena_free(memory, &astar->arena);
  VP_DISCARD(memory, astar->labels);
  VP_DISCARD(memory, astar->abstract_path);
  VP_DISCARD(memory, astar->reversed_path);
  VP_DISCARD(memory, astar->written);
  vp_cluster_states_free(memory, &astar->cluster_states);
  vp_queue_free(memory, &astar->queue);
}

size_t vp_astar_size(const vp_astar *astar) {
  return astar->arena.size + astar->tile_set.arena.size + vp_alloc_size(astar->labels.items) +
         vp_cluster_states_size(&astar->cluster_states) + vp_queue_size(&astar->queue);
}

vp_status vp_astar_seed(vp_astar *astar, vp_pos pos) {
  vp_label label = {.parent = VP_NO_LABEL, .cell = (uint16_t)vp_index_of(pos), .arrival = VP_BY_START};
  VP_TRY(vp_tile_set_fetch(&astar->tile_set, astar->run_context, vp_chunk_of(pos), &label.search_tile));
  return vp_relax(astar, &label, 0);
}

static bool is_stale(const vp_astar *astar, uint64_t item) {
  uint32_t number = vp_item_number(item);
  return item & 1 ? astar->cluster_states.queue_handles.items[number]->queue_handle != number
                  : astar->labels.items[number].closed;
}

vp_status vp_astar_run(vp_astar *astar, uint64_t until) {
  while (astar->arrived == VP_NO_LABEL) {
    if (!astar->current && vp_expands_in_batches(astar)) {
      VP_TRY(vp_expand_batch(astar, until));
    }
    if (!astar->current) {
      if (vp_queue_empty(&astar->queue)) {
        return VP_NOT_FOUND;
      }
      if (astar->expansions >= until) {
        return VP_PENDING;
      }
      uint64_t item = vp_queue_pop(&astar->queue);
      if (is_stale(astar, item)) {
        continue;
      }
      astar->current = item;
    }
    uint32_t number = vp_item_number(astar->current);
    VP_TRY(astar->current & 1 ? vp_expand_cluster(astar, astar->cluster_states.queue_handles.items[number])
                              : vp_expand_cell(astar, number));
    astar->current = 0;
  }
  return VP_OK;
}
