/* Chooses where a partial path ends: closest to the goal or, on a journey, at the edge of the loaded world that
 * was seen longest ago. Going to what is freshest in memory is what would make an NPC shuttle in a dead end. */
#include "search/closest.h"

#include "search/journey.h"

enum { PROBE = 2, MOST_REMEMBERED = 1 << 18 };

typedef struct {
  vp_astar *astar;
  vp_journey *journey; /* NULL to go by distance */
  bool found;
  uint32_t seen;
  double distance;
  uint32_t cost;
  vp_pos pos;
} chooser;

/* When the journey last saw the unloaded chunk beside a cell: 0 for never. */
static uint32_t last_seen_beside(const chooser *c, const vp_search_tile *search_tile, vp_pos pos) {
  uint32_t oldest = UINT32_MAX;
  for (uint32_t i = 0; i < search_tile->tile->unknown_chunk_count; i++) {
    vp_pos chunk = search_tile->tile->unknown_chunks[i];
    vp_pos apart = vp_sub(vp_box_nearest(vp_chunk_box(chunk), pos), pos);
    int32_t gap = vp_abs(apart.x) + vp_abs(apart.y) + vp_abs(apart.z);
    uint32_t seen = vp_map_value(&c->journey->seen, chunk);
    if (!apart.x + !apart.y + !apart.z >= 2 && gap <= PROBE + c->astar->profile->rules.body.max.x && seen < oldest) {
      oldest = seen;
    }
  }
  return oldest;
}

static void consider(chooser *c, const vp_search_tile *search_tile, uint32_t cell, uint32_t cost) {
  if (c->journey && !vp_plane_has(search_tile->tile->unknown_cells, cell)) {
    return;
  }
  vp_pos pos = vp_add(search_tile->corner, vp_local(cell));
  uint32_t seen = c->journey ? last_seen_beside(c, search_tile, pos) : 0;
  double distance = vp_goals_distance(c->astar->goals, (vp_box){pos, pos}) + (c->journey ? cost / (2.0 * VP_ONE) : 0);
  if (c->found && (seen != c->seen           ? seen > c->seen
                   : distance != c->distance ? distance > c->distance
                                             : cost >= c->cost)) {
    return;
  }
  *c = (chooser){c->astar, c->journey, true, seen, distance, cost, pos};
}

static bool worth_a_look(const chooser *c, const vp_search_tile *search_tile) {
  if (c->journey) {
    return search_tile->tile->unknown_cells != NULL;
  }
  return !c->found || vp_goals_distance(c->astar->goals, vp_chunk_box(vp_chunk_of(search_tile->corner))) <= c->distance;
}

/* The cost to a cell that was only passed by is guessed from the label's, for breaking ties. */
static void consider_from(chooser *c, const vp_label *label, uint32_t cell) {
  vp_box from = {vp_local(label->cell), vp_local(label->cell)};
  vp_box to = {vp_local(cell), vp_local(cell)};
  consider(c, label->search_tile, cell,
           vp_capped(label->cost + vp_bound_between(&c->astar->profile->bounds[0], from, to)));
}

static void consider_label(chooser *c, const vp_label *label) {
  const vp_search_tile *search_tile = label->search_tile;
  consider(c, search_tile, label->cell, label->cost);
  if (label->box_mask && c->astar->goals->count) {
    vp_box box = vp_box_shift(vp_box_around_cell(label->cell, label->box_mask), search_tile->corner);
    consider_from(c, label, vp_index_of(vp_box_nearest(box, c->astar->goals->items[0].pos)));
  }
}

static void consider_cluster_state(chooser *c, const vp_cluster_state *cluster_state) {
  vp_search_tile *search_tile = vp_tile_set_find(&c->astar->tile_set, vp_chunk_of(cluster_state->corner));
  if (!worth_a_look(c, search_tile)) {
    return;
  }
  const vp_region_record *region = &search_tile->regions->list[cluster_state->region];
  const vp_cluster_entry *cluster_entrys = c->astar->cluster_states.cluster_entrys.items;
  for (uint32_t number = cluster_state->last_cluster_entry; number != VP_NO_CLUSTER_ENTRY;
       number = cluster_entrys[number].earlier) {
    const vp_cluster_entry *cluster_entry = &cluster_entrys[number];
    vp_label label = {.search_tile = search_tile, .cost = (uint32_t)cluster_entry->cost * VP_COARSE_COST};
    label.cell = cluster_entry->portal != VP_NO_PORTAL
                     ? (uint16_t)vp_index_of(vp_cluster_state_portal_pos(
                           c->astar->cluster_states.list.items[cluster_entry->from], cluster_entry->portal))
                     : c->astar->labels.items[cluster_entry->from].cell;
    for (uint32_t i = 0; i < region->size; i++) {
      consider_from(c, &label, search_tile->tile->cells[search_tile->regions->members[region->first + i]]);
    }
  }
}

/* The newest are the likeliest, and rule most of the others out. */
static void choose(chooser *c) {
  const vp_astar *astar = c->astar;
  for (uint32_t i = astar->labels.count; i--;) {
    if (worth_a_look(c, astar->labels.items[i].search_tile)) {
      consider_label(c, &astar->labels.items[i]);
    }
  }
  for (uint32_t i = astar->cluster_states.list.count; i--;) {
    consider_cluster_state(c, astar->cluster_states.list.items[i]);
  }
}

/* A journey that cannot grow only remembers less. */
static void remember(vp_astar *astar, vp_journey *journey) {
  if (journey->seen.count > MOST_REMEMBERED) {
    vp_map_free(astar->memory, &journey->seen);
  }
  journey->clock++;
  for (uint32_t i = 0; i < astar->tile_set.list.count; i++) {
    const vp_search_tile *search_tile = astar->tile_set.list.items[i];
    if (search_tile->attempt == astar->attempt &&
        !vp_map_put(astar->memory, &journey->seen, vp_chunk_of(search_tile->corner), journey->clock)) {
      return;
    }
  }
}

vp_pos vp_closest_reached(vp_astar *astar, vp_journey *journey) {
  chooser c = {.astar = astar, .journey = journey};
  if (journey) {
    vp_lock(journey->world);
    choose(&c);
    remember(astar, journey);
    vp_unlock(journey->world);
  }
  c.journey = NULL;
  if (!c.found) {
    choose(&c);
  }
  return c.pos;
}
