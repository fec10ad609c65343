/* Chooses where a partial path ends: closest to the goal or, on a journey, at the edge of the loaded world that
 * was seen longest ago. Going to what is freshest in memory is what would make an NPC shuttle in a dead end. */
#include "search/quest.h"

enum { PROBE = 2, MOST_REMEMBERED = 1 << 18 };

typedef struct {
  vp_quest *quest;
  vp_journey *journey; /* NULL to go by distance */
  bool found;
  uint32_t seen;
  double distance;
  uint32_t cost;
  vp_pos pos;
} chooser;

/* When the journey last saw the unloaded chunk beside a cell: 0 for never. */
static uint32_t last_seen_beside(const chooser *c, const vp_slot *slot, vp_pos pos) {
  uint32_t oldest = UINT32_MAX;
  for (uint32_t i = 0; i < slot->chart->doubted_count; i++) {
    vp_pos chunk = slot->chart->doubted[i], apart = vp_sub(vp_box_nearest(vp_chunk_box(chunk), pos), pos);
    int32_t gap = vp_abs(apart.x) + vp_abs(apart.y) + vp_abs(apart.z);
    uint32_t seen = vp_map_value(&c->journey->seen, chunk);
    if (!apart.x + !apart.y + !apart.z >= 2 && gap <= PROBE + c->quest->kind->rules.body.max.x && seen < oldest)
      oldest = seen;
  }
  return oldest;
}

static void consider(chooser *c, const vp_slot *slot, uint32_t cell, uint32_t cost) {
  if (c->journey && !vp_plane_has(slot->chart->doubts, cell)) return;
  vp_pos pos = vp_add(slot->corner, vp_local(cell));
  uint32_t seen = c->journey ? last_seen_beside(c, slot, pos) : 0;
  double distance = vp_goals_distance(c->quest->goals, (vp_box){pos, pos}) + (c->journey ? cost / (2.0 * VP_ONE) : 0);
  if (c->found && (seen != c->seen           ? seen > c->seen
                   : distance != c->distance ? distance > c->distance
                                             : cost >= c->cost))
    return;
  *c = (chooser){c->quest, c->journey, true, seen, distance, cost, pos};
}

static bool worth_a_look(const chooser *c, const vp_slot *slot) {
  if (c->journey) return slot->chart->doubts != NULL;
  return !c->found || vp_goals_distance(c->quest->goals, vp_chunk_box(vp_chunk_of(slot->corner))) <= c->distance;
}

/* The cost to a cell that was only passed by is guessed from the label's, for breaking ties. */
static void consider_from(chooser *c, const vp_label *label, uint32_t cell) {
  vp_box from = {vp_local(label->cell), vp_local(label->cell)}, to = {vp_local(cell), vp_local(cell)};
  consider(c, label->slot, cell, vp_capped(label->cost + vp_bound_between(&c->quest->kind->bounds[0], from, to)));
}

static void consider_label(chooser *c, const vp_label *label) {
  const vp_slot *slot = label->slot;
  consider(c, slot, label->cell, label->cost);
  if (label->span && c->quest->goals->count) {
    vp_box box = vp_box_shift(vp_box_round_cell(label->cell, label->span), slot->corner);
    consider_from(c, label, vp_index_of(vp_box_nearest(box, c->quest->goals->items[0].pos)));
  }
}

static void consider_visit(chooser *c, const vp_visit *visit) {
  vp_slot *slot = vp_shelf_find(&c->quest->shelf, vp_chunk_of(visit->corner));
  if (!worth_a_look(c, slot)) return;
  const vp_region_record *region = &slot->regions->list[visit->region];
  const vp_entrance *entrances = c->quest->visits.entrances.items;
  for (uint32_t number = visit->last_entrance; number != VP_NO_ENTRANCE; number = entrances[number].earlier) {
    const vp_entrance *entrance = &entrances[number];
    vp_label label = {.slot = slot, .cost = (uint32_t)entrance->cost * VP_STEP};
    label.cell =
        entrance->gate != VP_NO_GATE
            ? (uint16_t)vp_index_of(vp_visit_gate_pos(c->quest->visits.list.items[entrance->from], entrance->gate))
            : c->quest->labels.items[entrance->from].cell;
    for (uint32_t i = 0; i < region->size; i++)
      consider_from(c, &label, slot->chart->cells[slot->regions->members[region->first + i]]);
  }
}

/* The newest are the likeliest, and rule most of the others out. */
static void choose(chooser *c) {
  const vp_quest *quest = c->quest;
  for (uint32_t i = quest->labels.count; i--;)
    if (worth_a_look(c, quest->labels.items[i].slot)) consider_label(c, &quest->labels.items[i]);
  for (uint32_t i = quest->visits.list.count; i--;) consider_visit(c, quest->visits.list.items[i]);
}

/* A journey that cannot grow only remembers less. */
static void remember(vp_quest *quest, vp_journey *journey) {
  if (journey->seen.count > MOST_REMEMBERED) vp_map_free(quest->memory, &journey->seen);
  journey->clock++;
  for (uint32_t i = 0; i < quest->shelf.list.count; i++) {
    const vp_slot *slot = quest->shelf.list.items[i];
    if (slot->pass == quest->pass &&
        !vp_map_put(quest->memory, &journey->seen, vp_chunk_of(slot->corner), journey->clock))
      return;
  }
}

vp_pos vp_quest_closest(vp_quest *quest, vp_journey *journey) {
  chooser c = {.quest = quest, .journey = journey};
  if (journey) {
    vp_lock(journey->world);
    choose(&c);
    remember(quest, journey);
    vp_unlock(journey->world);
  }
  c.journey = NULL;
  if (!c.found) choose(&c);
  return c.pos;
}

static void free_journey(vp_owned *owned) {
  vp_journey *journey = (vp_journey *)owned;
  vp_world_disown(owned);
  vp_map_free(&journey->world->memory, &journey->seen);
  vp_free(&journey->world->memory, journey);
}

vp_status vp_journey_create(vp_world *world, vp_journey **journey) {
  *journey = vp_alloc(&world->memory, sizeof **journey);
  if (!*journey) return VP_NO_MEMORY;
  **journey = (vp_journey){.world = world, .users = 1, .seen = VP_MAP_OF(vp_entry)};
  vp_world_own(world, &(*journey)->owned, free_journey);
  return VP_OK;
}

void vp_journey_destroy(vp_journey *journey) {
  if (journey && !--journey->users) free_journey(&journey->owned);
}
