#include "search/shelf.h"

vp_status vp_shelf_fetch(vp_shelf *shelf, vp_runner *runner, vp_pos chunk, vp_slot **slot) {
  if ((*slot = vp_shelf_find(shelf, chunk))) return VP_OK;
  vp_memory *memory = &runner->asker.kind->world->memory;
  vp_chart *chart;
  VP_TRY(vp_chart_get(&runner->asker, chunk, shelf->backward, &chart));
  shelf->slots.stride = sizeof(vp_shelved);
  vp_slot *fresh = vp_arena_take(memory, &shelf->arena, sizeof *fresh);
  vp_shelved *shelved = fresh && VP_RESERVE(memory, shelf->list, (size_t)shelf->list.count + 1)
                            ? vp_map_add(memory, &shelf->slots, chunk, 1)
                            : NULL;
  if (!shelved) {
    vp_chart_release(memory, chart);
    return VP_NO_MEMORY;
  }
  *fresh = (vp_slot){.corner = vp_corner_of(chunk), .serial = chart->serial, .chart = chart};
  *slot = shelved->slot = shelf->list.items[shelf->list.count++] = fresh->near[13] = fresh;
  /* Regions and patches come to about three times their chart. */
  if (runner->asker.kind->world->budget && !chart->shared)
    shelf->held += vp_block_size(chart) * (chart->levels ? 1 : 4);
  return vp_runner_check(runner);
}

bool vp_shelf_current(const vp_shelf *shelf, vp_kind *kind) {
  bool current = true;
  vp_lock(kind->world);
  for (uint32_t i = 0; current && i < shelf->list.count; i++)
    current =
        vp_chart_sound(kind, vp_chunk_of(shelf->list.items[i]->corner), shelf->backward) == shelf->list.items[i]->chart;
  vp_unlock(kind->world);
  return current;
}

void vp_shelf_empty(vp_memory *memory, vp_shelf *shelf) {
  for (uint32_t i = 0; i < shelf->list.count; i++) vp_chart_release(memory, shelf->list.items[i]->chart);
  shelf->list.count = 0;
  shelf->held = 0;
  vp_map_clear(memory, &shelf->slots);
  vp_arena_reset(&shelf->arena);
}

void vp_shelf_free(vp_memory *memory, vp_shelf *shelf) {
  vp_shelf_empty(memory, shelf);
  vp_map_free(memory, &shelf->slots);
  VP_DISCARD(memory, shelf->list);
  vp_arena_free(memory, &shelf->arena);
}
