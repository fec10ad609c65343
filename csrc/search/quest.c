/* The search's loop, and what its three kinds of step share. */
#include "search/quest.h"

/* The grains are a twentieth and a fifth of a cell. */
enum { EXACT_GRAIN = 9, QUICK_GRAIN = 11 };

void vp_quest_begin(vp_quest *quest) {
  vp_visits_reset(quest->memory, &quest->visits);
  vp_arena_reset(&quest->arena);
  quest->labels.count = 0;
  vp_queue_reset(&quest->queue, quest->tactics.reopens ? EXACT_GRAIN : QUICK_GRAIN);
  quest->pass++;
  quest->affordable_steps = quest->prunes ? -1 : (int32_t)(quest->tactics.max_cost / VP_STEP);
  quest->goal_corners = vp_no_box();
  for (uint32_t i = 0; i < quest->goals->count; i++) {
    vp_box box = quest->goals->items[i].box;
    quest->goal_corners = vp_box_join(quest->goal_corners, (vp_box){vp_corner_of(vp_chunk_of(box.min)), box.max});
  }

  vp_swathes_reset(&quest->swathes);
  quest->current = 0;
  quest->arrived = VP_NO_LABEL;
  quest->cut = VP_LIMIT_NONE;
  quest->strode = quest->shunned = false;
}

void vp_quest_free(vp_memory *memory, vp_quest *quest) {
  vp_shelf_free(memory, &quest->shelf);
  vp_arena_free(memory, &quest->arena);
  VP_DISCARD(memory, quest->labels);
  VP_DISCARD(memory, quest->stops);
  VP_DISCARD(memory, quest->way_back);
  VP_DISCARD(memory, quest->written);
  vp_visits_free(memory, &quest->visits);
  vp_queue_free(memory, &quest->queue);
}

size_t vp_quest_size(const vp_quest *quest) {
  return quest->arena.size + quest->shelf.arena.size + vp_block_size(quest->labels.items) +
         vp_visits_size(&quest->visits) + vp_queue_size(&quest->queue);
}

vp_status vp_quest_enter_slot(vp_quest *quest, vp_slot *slot) {
  const vp_tactics *tactics = &quest->tactics;
  vp_box chunk = vp_chunk_box(vp_chunk_of(slot->corner));
  slot->goal_count = 0;
  if (vp_box_has(quest->goal_corners, slot->corner))
    VP_TRY(vp_goals_list(quest->goals, quest->memory, &quest->arena, slot));
  slot->states = NULL;
  slot->pages = NULL;
  slot->cleared = 0;
  slot->yard = NULL;

  slot->inside = !tactics->has_within || vp_box_holds(tactics->within, chunk);
  slot->by_cells =
      !slot->inside || (chunk.min.x <= tactics->by_cells.max.x && vp_boxes_touch(tactics->by_cells, chunk));
  if (slot->chart->levels) {
    slot->by_cells |= !tactics->strides || (slot->goal_count && quest->compass.away);
  } else {
    slot->by_cells |= !tactics->patches;
  }
  quest->breadth += slot->by_cells || slot->chart->levels;
  slot->pass = quest->pass;
  return VP_OK;
}

static void note_cut(vp_quest *quest, vp_limit limit) {
  if (!quest->cut) quest->cut = limit;
}

bool vp_quest_over_limits(vp_quest *quest, const vp_label *label) {
  const vp_tactics *tactics = &quest->tactics;
  vp_pos pos = vp_label_pos(label);
  vp_limit limit = VP_LIMIT_NONE;
  if (!label->slot->inside && !vp_box_has(tactics->within, pos) && label->arrival != VP_BY_START)
    limit = VP_LIMIT_WITHIN;
  else if (label->blocks > tactics->blocks)
    limit = VP_LIMIT_BLOCKS;
  else if (label->cost > VP_COST_CEILING ||
           (label->arrival != VP_BY_START && label->cost - label->blocks * tactics->surcharge +
                                                     (quest->prunes ? vp_compass_full(&quest->true_compass, pos) : 0) >
                                                 tactics->max_cost))
    limit = VP_LIMIT_MAX_COST;
  note_cut(quest, limit);
  return limit != VP_LIMIT_NONE;
}

vp_status vp_quest_reach(vp_quest *quest, const vp_label *label, uint32_t facing) {
  vp_slot *slot = label->slot;
  uint32_t node = vp_node_at(slot->chart, label->cell);
  if (node == VP_NO_NODE) return VP_OK;
  if (slot->pass != quest->pass) VP_TRY(vp_quest_enter_slot(quest, slot));
  if (slot->by_cells || slot->chart->levels) return vp_quest_reach_cell(quest, label, node, facing);
  VP_TRY(vp_slot_regions(quest->runner, slot));
  return vp_quest_reach_member(quest, label, slot->regions->of_node[node]);
}

vp_status vp_quest_seed(vp_quest *quest, vp_pos pos) {
  vp_label label = {.parent = VP_NO_LABEL, .cell = (uint16_t)vp_index_of(pos), .arrival = VP_BY_START};
  VP_TRY(vp_shelf_fetch(&quest->shelf, quest->runner, vp_chunk_of(pos), &label.slot));
  return vp_quest_reach(quest, &label, 0);
}

static bool is_stale(const vp_quest *quest, uint64_t item) {
  uint32_t number = vp_item_number(item);
  return item & 1 ? quest->visits.tickets.items[number]->ticket != number : quest->labels.items[number].closed;
}

vp_status vp_quest_run(vp_quest *quest, uint64_t until) {
  while (quest->arrived == VP_NO_LABEL) {
    if (!quest->current && vp_quest_mows(quest)) VP_TRY(vp_quest_mow(quest, until));
    if (!quest->current) {
      if (vp_queue_empty(&quest->queue)) return VP_NOT_FOUND;
      if (quest->steps >= until) return VP_PENDING;
      uint64_t item = vp_queue_pop(&quest->queue);
      if (is_stale(quest, item)) continue;
      quest->current = item;
    }
    uint32_t number = vp_item_number(quest->current);
    VP_TRY(quest->current & 1 ? vp_quest_cross(quest, quest->visits.tickets.items[number])
                              : vp_quest_step(quest, number));
    quest->current = 0;
  }
  return VP_OK;
}
