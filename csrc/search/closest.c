#include "search/closest.h"

#include "base/tuning.h"
#include "search/journey.h"

/* A cell where the path might end. They are compared by the first three fields, in order, and less is better. */
typedef struct {
  uint32_t last_seen; /* 0 without a journey */
  double distance;
  uint32_t cost;
  vp_pos pos;
} path_end;

typedef struct {
  const vp_astar *astar;
  const vp_journey *journey; /* NULL to go by distance alone */
  bool found;
  path_end best;
} end_scan;

static bool is_better(const path_end *end, const path_end *other) {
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
static uint32_t last_seen_beside(const end_scan *scan, const vp_tile *tile, vp_pos pos) {
  uint32_t oldest = UINT32_MAX;
  for (uint32_t i = 0; i < tile->unknown_chunk_count; i++) {
    vp_pos chunk = tile->unknown_chunks[i];
    if (is_beside(&scan->astar->profile->rules, chunk, pos)) {
      uint32_t seen = vp_map_value(&scan->journey->seen, chunk);
      oldest = seen < oldest ? seen : oldest;
    }
  }
  return oldest;
}

static bool may_hold_better(const end_scan *scan, const vp_search_tile *search_tile) {
  if (scan->journey) {
    return search_tile->tile->unknown_cells != NULL;
  }
  vp_box cells = vp_chunk_box(vp_chunk_of(search_tile->corner));
  return !scan->found || vp_goals_distance(scan->astar->goals, cells) <= scan->best.distance;
}

/* The search tile has passed may_hold_better(). */
static void consider_cell(end_scan *scan, const vp_search_tile *search_tile, uint32_t cell, uint32_t cost) {
  if (scan->journey && !vp_plane_has(search_tile->tile->unknown_cells, cell)) {
    return;
  }

  vp_pos pos = vp_add(search_tile->corner, vp_local(cell));
  path_end end = {.distance = vp_goals_distance(scan->astar->goals, (vp_box){pos, pos}), .cost = cost, .pos = pos};
  if (scan->journey) {
    end.last_seen = last_seen_beside(scan, search_tile->tile, pos);
    end.distance += cost / ((double)VP_JOURNEY_COST_PER_DISTANCE * VP_ONE);
  }

  if (!scan->found || is_better(&end, &scan->best)) {
    scan->found = true;
    scan->best = end;
  }
}

/* A cell of a box or a cluster has no label of its own. Its cost is guessed from the way in, for breaking ties. */
static void consider_unlabelled(end_scan *scan, const vp_label *way_in, uint32_t cell) {
  vp_box from = {vp_local(way_in->cell), vp_local(way_in->cell)};
  vp_box to = {vp_local(cell), vp_local(cell)};
  uint64_t onward = vp_bound_between(&scan->astar->profile->bounds[0], from, to);
  consider_cell(scan, way_in->search_tile, cell, vp_capped(way_in->cost + onward));
}

static void consider_label(end_scan *scan, const vp_label *label) {
  const vp_goals *goals = scan->astar->goals;
  if (!may_hold_better(scan, label->search_tile)) {
    return;
  }

  consider_cell(scan, label->search_tile, label->cell, label->cost);
  if (label->box_mask && goals->count) {
    vp_box box = vp_box_shift(vp_box_around_cell(label->cell, label->box_mask), label->search_tile->corner);
    consider_unlabelled(scan, label, vp_index_of(vp_box_nearest(box, goals->items[0].pos)));
  }
}

static uint16_t cell_of_entry(const vp_astar *astar, const vp_cluster_entry *entry) {
  if (entry->portal == VP_NO_PORTAL) {
    return astar->labels.items[entry->from].cell;
  }
  const vp_cluster_state *from = astar->cluster_states.list.items[entry->from];
  return (uint16_t)vp_index_of(vp_cluster_state_portal_pos(from, entry->portal));
}

/* Considers every member of a cluster, from each way into it. */
static void consider_cluster(end_scan *scan, const vp_cluster_state *state) {
  const vp_astar *astar = scan->astar;
  vp_search_tile *search_tile = vp_tile_set_find(&astar->tile_set, vp_chunk_of(state->corner));
  VP_ASSERT(search_tile && !state->supercluster); /* the attempt has entered every region by itself */
  if (!may_hold_better(scan, search_tile)) {
    return;
  }

  const vp_region_record *region = &search_tile->regions->list[state->region];
  const uint16_t *members = search_tile->regions->members + region->first;
  uint32_t number = state->last_entry;
  while (number != VP_NO_CLUSTER_ENTRY) {
    const vp_cluster_entry *entry = &astar->cluster_states.entries.items[number];
    vp_label way_in = {.search_tile = search_tile,
                       .cost = (uint32_t)entry->cost * VP_COARSE_COST,
                       .cell = cell_of_entry(astar, entry)};
    for (uint32_t i = 0; i < region->size; i++) {
      consider_unlabelled(scan, &way_in, search_tile->tile->cells[members[i]]);
    }
    number = entry->earlier;
  }
}

/* The newest come first: they are the likeliest, and rule most of the others out. */
static void consider_all(end_scan *scan) {
  const vp_astar *astar = scan->astar;
  for (uint32_t i = astar->labels.count; i > 0; i--) {
    consider_label(scan, &astar->labels.items[i - 1]);
  }
  for (uint32_t i = astar->cluster_states.list.count; i > 0; i--) {
    consider_cluster(scan, astar->cluster_states.list.items[i - 1]);
  }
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

vp_pos vp_closest_reached(vp_astar *astar, vp_journey *journey) {
  end_scan scan = {.astar = astar, .journey = journey};
  if (journey) {
    vp_lock(journey->world);
    consider_all(&scan);
    remember_chunks(astar, journey);
    vp_unlock(journey->world);
  }

  /* A journey that has reached no edge of the loaded world goes by distance too. */
  if (!scan.found) {
    scan.journey = NULL;
    consider_all(&scan);
  }
  return scan.best.pos;
}
