#include "search/closest.h"

#include "base/tuning.h"
#include "search/journey.h"

static bool is_better(const vp_path_end *end, const vp_path_end *other) {
  if (end->last_seen != other->last_seen) {
    return end->last_seen < other->last_seen;
  }
  if (end->distance != other->distance) {
    return end->distance < other->distance;
  }
  return end->cost < other->cost;
}

/* Whether a chunk is near a cell, and straight along one axis from it. */
static bool is_beside(const vp_rules *rules, vp_pos chunk, vp_pos pos) {
  vp_pos apart = vp_sub(vp_box_nearest(vp_chunk_box(chunk), pos), pos);
  int32_t gap = vp_abs(apart.x) + vp_abs(apart.y) + vp_abs(apart.z);
  bool is_straight = gap == vp_max(vp_abs(apart.x), vp_max(vp_abs(apart.y), vp_abs(apart.z)));
  return is_straight && gap <= VP_JOURNEY_EDGE_GAP + rules->body.max.x;
}

/* When the journey last saw the unloaded chunk beside a cell that it saw longest ago: 0 for never, and UINT32_MAX if
 * there is no such chunk. */
static uint32_t last_seen_beside(const vp_end_scan *scan, const vp_astar *astar, const vp_tile *tile, vp_pos pos) {
  uint32_t oldest = UINT32_MAX;
  for (uint32_t i = 0; i < tile->unknown_chunk_count; i++) {
    vp_pos chunk = tile->unknown_chunks[i];
    if (is_beside(&astar->profile->rules, chunk, pos)) {
      uint32_t seen = vp_map_value(&scan->journey->seen, chunk);
      oldest = seen < oldest ? seen : oldest;
    }
  }
  return oldest;
}

static bool may_hold_better(const vp_end_scan *scan, const vp_astar *astar, const vp_search_tile *search_tile) {
  if (scan->journey) {
    return search_tile->tile->unknown_cells != NULL;
  }
  vp_box cells = vp_chunk_box(vp_chunk_of(search_tile->corner));
  return !scan->found || vp_goals_distance(astar->goals, cells) <= scan->best.distance;
}

/* The search tile has passed may_hold_better(). */
static void consider_cell(vp_end_scan *scan, const vp_astar *astar, const vp_search_tile *search_tile, uint32_t cell,
                          uint32_t cost) {
  if (scan->journey && !vp_plane_has(search_tile->tile->unknown_cells, cell)) {
    return;
  }

  vp_pos pos = vp_add(search_tile->corner, vp_local(cell));
  vp_path_end end = {.distance = vp_goals_distance(astar->goals, (vp_box){pos, pos}), .cost = cost, .pos = pos};
  if (scan->journey) {
    end.last_seen = last_seen_beside(scan, astar, search_tile->tile, pos);
    end.distance += cost / ((double)VP_JOURNEY_COST_PER_DISTANCE * VP_ONE);
  }

  if (!scan->found || is_better(&end, &scan->best)) {
    scan->found = true;
    scan->best = end;
  }
}

/* A cell of a box or a cluster has no label of its own. Its cost is guessed from the way in, for breaking ties. */
static void consider_unlabelled(vp_end_scan *scan, const vp_astar *astar, const vp_label *way_in, uint32_t cell) {
  vp_box from = {vp_local(way_in->cell), vp_local(way_in->cell)};
  vp_box to = {vp_local(cell), vp_local(cell)};
  uint64_t onward = vp_bound_between(&astar->profile->bounds[0], from, to);
  consider_cell(scan, astar, way_in->search_tile, cell, vp_capped(way_in->cost + onward));
}

static void consider_label(vp_end_scan *scan, const vp_astar *astar, const vp_label *label) {
  const vp_goals *goals = astar->goals;
  if (!may_hold_better(scan, astar, label->search_tile)) {
    return;
  }

  consider_cell(scan, astar, label->search_tile, label->cell, label->cost);
  if (label->box_mask && goals->count) {
    vp_box box = vp_box_shift(vp_box_around_cell(label->cell, label->box_mask), label->search_tile->corner);
    consider_unlabelled(scan, astar, label, vp_index_of(vp_box_nearest(box, goals->items[0].pos)));
  }
}

static uint16_t cell_of_entry(const vp_astar *astar, const vp_cluster_entry *entry) {
  if (entry->portal == VP_NO_PORTAL) {
    return astar->labels.items[entry->from].cell;
  }
  const vp_cluster_state *from = astar->cluster_states.list.items[entry->from];
  return (uint16_t)vp_index_of(vp_cluster_state_portal_pos(from, entry->portal));
}

/* Considers every member of a cluster, from each way into it. Gives how many cells that makes. */
static uint32_t consider_cluster(vp_end_scan *scan, const vp_astar *astar, const vp_cluster_state *state) {
  vp_search_tile *search_tile = vp_tile_set_find(&astar->tile_set, vp_chunk_of(state->corner));
  VP_ASSERT(search_tile && !state->supercluster); /* the attempt has entered every region by itself */
  if (!may_hold_better(scan, astar, search_tile)) {
    return 1;
  }

  uint32_t considered = 1;
  const vp_region_record *region = &search_tile->regions->list[state->region];
  const uint16_t *members = search_tile->regions->members + region->first;
  uint32_t number = state->last_entry;
  while (number != VP_NO_CLUSTER_ENTRY) {
    const vp_cluster_entry *entry = &astar->cluster_states.entries.items[number];
    vp_label way_in = {.search_tile = search_tile,
                       .cost = (uint32_t)entry->cost * VP_COARSE_COST,
                       .cell = cell_of_entry(astar, entry)};
    for (uint32_t i = 0; i < region->size; i++) {
      consider_unlabelled(scan, astar, &way_in, search_tile->tile->cells[members[i]]);
    }
    considered += region->size;
    number = entry->earlier;
  }
  return considered;
}

/* The newest come first: they are the likeliest, and rule most of the others out. True once none is left. */
static bool consider_some(vp_end_scan *scan, const vp_astar *astar) {
  uint32_t considered = 0;
  while (scan->labels_left > 0 && considered < VP_ENDS_BETWEEN_CHECKS) {
    scan->labels_left--;
    consider_label(scan, astar, &astar->labels.items[scan->labels_left]);
    considered++;
  }
  while (scan->clusters_left > 0 && considered < VP_ENDS_BETWEEN_CHECKS) {
    scan->clusters_left--;
    considered += consider_cluster(scan, astar, astar->cluster_states.list.items[scan->clusters_left]);
  }
  return scan->labels_left == 0 && scan->clusters_left == 0;
}

/* Lack of memory is no error: a journey that cannot grow only remembers less. */
static void remember_chunks(const vp_astar *astar, vp_journey *journey) {
  if (journey->seen.count > VP_JOURNEY_MAX_CHUNKS) {
    vp_map_free(astar->memory, &journey->seen);
  }

  journey->clock++;
  for (uint32_t i = 0; i < astar->tile_set.list.count; i++) {
    const vp_search_tile *search_tile = astar->tile_set.list.items[i];
    if (search_tile->attempt != astar->attempt) {
      continue;
    }
    if (!vp_map_put(astar->memory, &journey->seen, vp_chunk_of(search_tile->corner), journey->clock)) {
      return;
    }
  }
}

void vp_end_scan_begin(vp_end_scan *scan, const vp_astar *astar, vp_journey *journey) {
  VP_ASSERT(!journey || !scan->found);
  scan->best.cost = 0;
  scan->journey = journey;
  scan->labels_left = astar->labels.count;
  scan->clusters_left = astar->cluster_states.list.count;
}

bool vp_end_scan_advance(vp_end_scan *scan, const vp_astar *astar) {
  vp_journey *journey = scan->journey;
  if (!journey) {
    return consider_some(scan, astar);
  }

  vp_lock(journey->world);
  bool is_done = consider_some(scan, astar);
  if (is_done) {
    remember_chunks(astar, journey);
  }
  vp_unlock(journey->world);

  /* A journey that has reached no edge of the loaded world goes by distance too. */
  if (is_done && !scan->found) {
    vp_end_scan_begin(scan, astar, NULL);
    return false;
  }
  return is_done;
}
