/* Lists the unloaded chunks that might change a search's answer. */
#include "query/stages.h"

enum { MOST_UNLOADED_LISTED = 64 };

/* Keeps the list sorted by how far out of the way each chunk is. */
void vp_search_note_unloaded(vp_search *search, vp_pos corner) {
  vp_pos *list = search->unloaded.items;
  double detour[2];
  uint32_t at = search->unloaded.count;
  for (uint32_t i = 0; i < search->unloaded.count; i++) {
    if (vp_same(list[i], corner)) {
      return;
    }
  }
  if (!VP_RESERVE(&search->world->memory, search->unloaded, MOST_UNLOADED_LISTED + 1)) {
    return;
  }
  for (list = search->unloaded.items; at; list[at] = list[at - 1], at--) {
    for (int k = 0; k < 2; k++) {
      vp_box chunk = vp_chunk_box(vp_chunk_of(k ? corner : list[at - 1]));
      detour[k] = vp_goals_distance(&search->goals, chunk) +
                  sqrt((double)vp_distance2(vp_box_nearest(chunk, search->query.from), search->query.from));
    }
    if (detour[0] < detour[1] || (detour[0] == detour[1] && vp_before(list[at - 1], corner))) {
      break;
    }
  }
  list[at] = corner;
  search->unloaded.count += search->unloaded.count < MOST_UNLOADED_LISTED;
}

void vp_search_list_unloaded(vp_search *search, const vp_proof *proof) {
  for (int side = 0; side < 2; side++) {
    for (uint32_t i = 0; i < proof->sides[side].tile_set.list.count; i++) {
      const vp_search_tile *search_tile = proof->sides[side].tile_set.list.items[i];
      bool matters = search_tile->tile->unknown_cells && !search_tile->reached;
      for (uint32_t region = 0; search_tile->reached && region < search_tile->regions->count; region++) {
        matters |= search_tile->reached[region] && search_tile->regions->list[region].unknown;
      }
      for (uint32_t k = 0; matters && k < search_tile->tile->unknown_chunk_count; k++) {
        vp_search_note_unloaded(search, vp_corner_of(search_tile->tile->unknown_chunks[k]));
      }
    }
  }
}
