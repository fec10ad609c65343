#include "search/shelf.h"

#include <string.h>

enum { FEWEST_PLACES = 128, MOST_PLACES_KEPT = 1 << 12 };

static bool grow_table(vp_memory *memory, vp_shelf *shelf) {
  uint32_t places = shelf->table ? 4 * (shelf->mask + 1) : FEWEST_PLACES;
  vp_slot **table = vp_alloc_zero(memory, places * sizeof(vp_slot *));
  if (!table) return false;
  vp_free(memory, (void *)shelf->table);
  shelf->table = table, shelf->mask = places - 1;
  for (uint32_t i = 0; i < shelf->list.count; i++) {
    vp_slot *slot = shelf->list.items[i];
    vp_slot **place = vp_shelf_place(shelf, slot->corner);
    *place = slot, slot->place = (uint32_t)(place - table);
  }
  return true;
}

vp_status vp_shelf_add(vp_shelf *shelf, vp_runner *runner, vp_pos chunk, vp_slot **slot) {
  vp_memory *memory = &runner->asker.kind->world->memory;
  vp_slot *fresh = NULL;
  vp_chart *chart;
  VP_TRY(vp_chart_get(&runner->asker, chunk, shelf->backward, &chart));
  if ((2 * shelf->list.count < shelf->mask || grow_table(memory, shelf)) &&
      VP_RESERVE(memory, shelf->list, (size_t)shelf->list.count + 1))
    fresh = vp_arena_take(memory, &shelf->arena, sizeof *fresh);
  if (!fresh) {
    vp_chart_release(memory, chart);
    return VP_NO_MEMORY;
  }
  vp_slot **place = vp_shelf_place(shelf, vp_corner_of(chunk));
  /* In parts, which compilers clear with a few stores rather than a slow string instruction. */
  memset(fresh, 0, offsetof(vp_slot, near));
  for (int z = 0; z < 3; z++) memset((void *)&fresh->near[(size_t)9 * z], 0, 9 * sizeof(vp_slot *));
  fresh->corner = vp_corner_of(chunk);
  fresh->serial = chart->serial;
  fresh->chart = chart;
  fresh->place = (uint32_t)(place - shelf->table);
  *slot = *place = shelf->list.items[shelf->list.count++] = fresh->near[13] = fresh;
  /* Regions and patches come to about three times their chart. */
  if (runner->asker.kind->world->budget && !chart->shared)
    shelf->held += vp_block_size(chart) * (chart->levels ? 1 : 4);
  return vp_runner_check(runner);
}

bool vp_shelf_current(const vp_shelf *shelf, vp_kind *kind) {
  bool current = true;
  vp_lock(kind->world);
  for (uint32_t i = 0; current && i < shelf->list.count; i++) {
    const vp_slot *slot = shelf->list.items[i];
    current = vp_chart_sound(kind, vp_chunk_of(slot->corner), shelf->backward) == slot->chart;
  }
  vp_unlock(kind->world);
  return current;
}

static void free_table(vp_memory *memory, vp_shelf *shelf) {
  vp_free(memory, (void *)shelf->table);
  shelf->table = NULL, shelf->mask = 0;
}

void vp_shelf_empty(vp_memory *memory, vp_shelf *shelf) {
  for (uint32_t i = 0; i < shelf->list.count; i++) {
    shelf->table[shelf->list.items[i]->place] = NULL;
    vp_chart_release(memory, shelf->list.items[i]->chart);
  }
  if (shelf->mask >= MOST_PLACES_KEPT) free_table(memory, shelf);
  shelf->list.count = 0;
  shelf->held = 0;
  vp_arena_reset(&shelf->arena);
}

void vp_shelf_free(vp_memory *memory, vp_shelf *shelf) {
  vp_shelf_empty(memory, shelf);
  free_table(memory, shelf);
  VP_DISCARD(memory, shelf->list);
  vp_arena_free(memory, &shelf->arena);
}
