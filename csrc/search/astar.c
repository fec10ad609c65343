#include "search/astar.h"

#include "base/status.h"
#include "search/expand_batch.h"
#include "search/expand_cell.h"
#include "search/expand_cluster.h"
#include "search/relax.h"

static vp_box goal_corners_of(const vp_goals *goals) {
  vp_box corners = vp_no_box();
  for (uint32_t i = 0; i < goals->count; i++) {
    vp_box box = goals->items[i].box;
    box.min = vp_corner_of(vp_chunk_of(box.min));
    corners = vp_box_union(corners, box);
  }
  return corners;
}

static void start_pruning(vp_astar *astar) {
  astar->prunes = true;
  astar->unchecked_coarse_cost = -1;
}

void vp_astar_begin(vp_astar *astar) {
  const vp_astar_options *options = &astar->options;
  VP_ASSERT(options->states_per_node == 1 || options->states_per_node == 2 || options->states_per_node == VP_FACINGS);
  VP_ASSERT(options->ban_count <= VP_MOST_BANS);
  VP_ASSERT(!astar->tile_set.backward);

  /* The cluster states lie in the arena, so they go first. */
  vp_cluster_states_reset(astar->memory, &astar->cluster_states);
  vp_arena_reset(&astar->arena);
  vp_array_move_cancel(astar->memory, &astar->growth);
  astar->labels.count = 0;
  astar->reserves.count = 0;
  vp_queue_reset(&astar->queue, options->reopens ? VP_EXACT_BUCKET_BITS : VP_WEIGHTED_BUCKET_BITS);
  vp_batches_reset(&astar->batches);

  astar->prunes = false;
  astar->unchecked_coarse_cost = (int32_t)(options->max_cost / VP_COARSE_COST);
  if (options->prune_above == VP_ALWAYS_PRUNE) {
    start_pruning(astar);
  }
  astar->goal_corners = goal_corners_of(astar->goals);

  astar->attempt++;
  astar->current = VP_NO_QUEUE_ITEM;
  astar->portals_left = 0;
  astar->arrived = VP_NO_LABEL;
  astar->limit_hit = VP_LIMIT_NONE;
  astar->skipped_cells = false;
  astar->blocked_by_own_edits = false;
}

vp_status vp_astar_seed(vp_astar *astar, vp_pos pos) {
  vp_label label = {.parent = VP_NO_LABEL, .cell = (uint16_t)vp_index_of(pos), .arrival = VP_BY_START};
  VP_TRY(vp_tile_set_fetch(&astar->tile_set, astar->run_context, vp_chunk_of(pos), &label.search_tile));
  return vp_relax(astar, &label, 0);
}

static bool is_stale(const vp_astar *astar, uint64_t item) {
  uint32_t number = vp_item_number(item);
  if (vp_item_is_group(item)) {
    VP_ASSERT(number < astar->cluster_states.queue_handles.count);
    return astar->cluster_states.queue_handles.items[number]->queue_handle != number;
  }
  VP_ASSERT(number < astar->labels.count);
  return astar->labels.items[number].closed;
}

static vp_status expand(vp_astar *astar, uint64_t item) {
  uint32_t number = vp_item_number(item);
  if (vp_item_is_group(item)) {
    return vp_expand_cluster(astar, astar->cluster_states.queue_handles.items[number]);
  }
  return vp_expand_cell(astar, number);
}

/* Makes the best item of the queue the current one, unless it is stale. */
static vp_status take_next(vp_astar *astar, uint64_t until) {
  if (vp_queue_empty(&astar->queue)) {
    return VP_NOT_FOUND;
  }
  if (astar->expansions >= until) {
    return VP_PENDING;
  }

  uint64_t item = vp_queue_pop(&astar->queue);
  if (is_stale(astar, item)) {
    return VP_OK;
  }
  if (vp_item_priority(item) > astar->options.max_priority) {
    return VP_NOT_FOUND;
  }
  if (vp_item_priority(item) > astar->options.prune_above) {
    start_pruning(astar);
  }
  astar->current = item;
  return VP_OK;
}

/* VP_PENDING if time is up first. */
static vp_status make_room(vp_astar *astar) {
  vp_memory *memory = astar->memory;
  vp_array_move *growth = &astar->growth;
  while (!VP_GROW_IN_STEPS(memory, growth, astar->labels) || !VP_GROW_IN_STEPS(memory, growth, astar->queue.entries) ||
         !VP_GROW_IN_STEPS(memory, growth, astar->queue.overflow)) {
    if (vp_out_of_time(astar->run_context)) {
      return VP_PENDING;
    }
  }
  return VP_OK;
}

vp_status vp_astar_run(vp_astar *astar, uint64_t until) {
  bool is_sliced = astar->run_context->build.deadline > 0;
  VP_ASSERT(is_sliced || !astar->growth.block);
  if (is_sliced) {
    VP_TRY(make_room(astar));
  }
  while (astar->arrived == VP_NO_LABEL) {
    if (astar->current == VP_NO_QUEUE_ITEM && vp_expands_in_batches(astar)) {
      VP_TRY(vp_expand_batch(astar, until));
    }
    if (astar->current == VP_NO_QUEUE_ITEM) {
      VP_TRY(take_next(astar, until));
    }
    if (astar->current != VP_NO_QUEUE_ITEM) {
      VP_TRY(expand(astar, astar->current));
      astar->current = VP_NO_QUEUE_ITEM;
      if (is_sliced && astar->expansions % VP_EXPANSIONS_BETWEEN_CLOCKS == 0 && astar->arrived == VP_NO_LABEL) {
        return VP_PENDING;
      }
    }
  }
  return VP_OK;
}

size_t vp_astar_size(const vp_astar *astar) {
  return astar->arena.size + astar->tile_set.arena.size + vp_alloc_size(astar->labels.items) +
         vp_alloc_size(astar->reserves.items) + vp_cluster_states_size(&astar->cluster_states) +
         vp_queue_size(&astar->queue) + vp_heuristic_size(&astar->heuristic) +
         vp_heuristic_size(&astar->admissible_heuristic);
}

void vp_astar_free(vp_memory *memory, vp_astar *astar) {
  vp_heuristic_free(memory, &astar->heuristic);
  vp_heuristic_free(memory, &astar->admissible_heuristic);
  vp_tile_set_free(memory, &astar->tile_set);
  vp_arena_free(memory, &astar->arena);
  vp_array_move_cancel(memory, &astar->growth);
  VP_DISCARD(memory, astar->labels);
  VP_DISCARD(memory, astar->reserves);
  VP_DISCARD(memory, astar->abstract_path);
  VP_DISCARD(memory, astar->reversed_path);
  VP_DISCARD(memory, astar->step_buffer);
  vp_cluster_states_free(memory, &astar->cluster_states);
  vp_queue_free(memory, &astar->queue);
}
