/* The search's loop, and what its three kinds of step share. */
#include "search/astar_state.h"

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

vp_status vp_astar_enter_tile(vp_astar *astar, vp_search_tile *search_tile) {
  const vp_astar_options *options = &astar->options;
  vp_box chunk = vp_chunk_box(vp_chunk_of(search_tile->corner));
  search_tile->goal_count = 0;
  if (vp_box_has(astar->goal_corners, search_tile->corner))
    VP_TRY(vp_goals_list(astar->goals, astar->memory, &astar->arena, search_tile));
  search_tile->states = NULL;
  search_tile->pages = NULL;
  search_tile->cleared = 0;
  search_tile->dense_tile = NULL;

  search_tile->inside = !options->has_within || vp_box_holds(options->within, chunk);
  search_tile->by_cells =
      !search_tile->inside || (chunk.min.x <= options->by_cells.max.x && vp_boxes_touch(options->by_cells, chunk));
  if (search_tile->tile->box_masks) {
    search_tile->by_cells |= !options->strides || (search_tile->goal_count && astar->heuristic.away);
  } else {
    search_tile->by_cells |= !options->clusters;
  }
  astar->chunks_touched += search_tile->by_cells || search_tile->tile->box_masks;
  search_tile->attempt = astar->attempt;
  return VP_OK;
}

static void note_cut(vp_astar *astar, vp_limit limit) {
  if (!astar->limit_hit) astar->limit_hit = limit;
}

bool vp_astar_over_limits(vp_astar *astar, const vp_label *label) {
  const vp_astar_options *options = &astar->options;
  vp_pos pos = vp_label_pos(label);
  vp_limit limit = VP_LIMIT_NONE;
  if (!label->search_tile->inside && !vp_box_has(options->within, pos) && label->arrival != VP_BY_START)
    limit = VP_LIMIT_WITHIN;
  else if (label->blocks > options->blocks)
    limit = VP_LIMIT_BLOCKS;
  else if (label->cost > VP_COST_CEILING ||
           (label->arrival != VP_BY_START &&
            label->cost - label->blocks * options->block_penalty +
                    (astar->prunes ? vp_heuristic_full(&astar->true_heuristic, pos) : 0) >
                options->max_cost))
    limit = VP_LIMIT_MAX_COST;
  note_cut(astar, limit);
  return limit != VP_LIMIT_NONE;
}

vp_status vp_relax(vp_astar *astar, const vp_label *label, uint32_t facing) {
  vp_search_tile *search_tile = label->search_tile;
  uint32_t node = vp_node_at(search_tile->tile, label->cell);
  if (node == VP_NO_NODE) return VP_OK;
  if (search_tile->attempt != astar->attempt) VP_TRY(vp_astar_enter_tile(astar, search_tile));
  if (search_tile->by_cells || search_tile->tile->box_masks) return vp_relax_cell(astar, label, node, facing);
  VP_TRY(vp_search_tile_regions(astar->run_context, search_tile));
  return vp_relax_member(astar, label, search_tile->regions->of_node[node]);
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
    if (!astar->current && vp_astar_batches(astar)) VP_TRY(vp_expand_batch(astar, until));
    if (!astar->current) {
      if (vp_queue_empty(&astar->queue)) return VP_NOT_FOUND;
      if (astar->expansions >= until) return VP_PENDING;
      uint64_t item = vp_queue_pop(&astar->queue);
      if (is_stale(astar, item)) continue;
      astar->current = item;
    }
    uint32_t number = vp_item_number(astar->current);
    VP_TRY(astar->current & 1 ? vp_expand_cluster(astar, astar->cluster_states.queue_handles.items[number])
                              : vp_expand_cell(astar, number));
    astar->current = 0;
  }
  return VP_OK;
}
