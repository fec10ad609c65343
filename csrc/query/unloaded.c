#include "query/unloaded.h"

/* The manual states this limit. */
enum { MOST_LISTED = 64 };

/* The length of the straight lines from the start to the chunk, and from there to a goal. */
static double distance_through(const vp_search *search, vp_pos corner) {
  vp_box chunk = vp_chunk_box(vp_chunk_of(corner));
  vp_pos from = search->query.from;
  return vp_goals_distance(&search->goals, chunk) + sqrt((double)vp_distance2(vp_box_nearest(chunk, from), from));
}

static bool comes_before(const vp_search *search, vp_pos a, vp_pos b) {
  double through_a = distance_through(search, a);
  double through_b = distance_through(search, b);
  return through_a < through_b || (through_a == through_b && vp_before(a, b));
}

void vp_note_unloaded(vp_search *search, vp_pos corner) {
  for (uint32_t i = 0; i < search->unloaded.count; i++) {
    if (vp_same(search->unloaded.items[i], corner)) {
      return;
    }
  }
  /* The extra place takes the chunk that falls off the end. */
  if (!VP_RESERVE(&search->world->memory, search->unloaded, MOST_LISTED + 1)) {
    return;
  }

  vp_pos *list = search->unloaded.items;
  uint32_t place = search->unloaded.count;
  while (place > 0 && !comes_before(search, list[place - 1], corner)) {
    list[place] = list[place - 1];
    place--;
  }
  list[place] = corner;
  if (search->unloaded.count < MOST_LISTED) {
    search->unloaded.count++;
  }
}

/* A tile in which no region was reached was looked at for a cell that might be a place, if more were loaded. */
static bool met_unknown_cells(const vp_search_tile *held) {
  return held->reached ? held->met_unknown : held->tile->unknown_cells != NULL;
}

void vp_note_unloaded_of_proof(vp_search *search, const vp_proof *proof) {
  for (int side = 0; side < VP_PROOF_SIDES; side++) {
    const vp_tile_set *tiles = &proof->sides[side].tile_set;
    for (uint32_t i = 0; i < tiles->list.count; i++) {
      if (!met_unknown_cells(tiles->list.items[i])) {
        continue;
      }
      const vp_tile *tile = tiles->list.items[i]->tile;
      for (uint32_t k = 0; k < tile->unknown_chunk_count; k++) {
        vp_note_unloaded(search, vp_corner_of(tile->unknown_chunks[k]));
      }
    }
  }
}
