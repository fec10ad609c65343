#include "world/features.h"

#include <string.h>

#include "base/status.h"
#include "base/tuning.h"
#include "base/units.h"
#include "world/materials.h"

/* ---- Announcing an obstacle ----
 * The lock is held. The obstacle has just covered some cells, or left them. */

typedef struct {
  vp_world *world;
  const vp_feature *obstacle; /* it need not be in the world's list */
  bool covers;
} obstacle_change;

/* The cells that show one material while the obstacle is not there. */
typedef struct {
  vp_material material;
  vp_box box;
} covered_cells;

static void announce_overlay(vp_world *world, vp_box box) {
  vp_world_announce(world, &(vp_change){.kind = VP_CHANGED_OVERLAY, .box = box});
}

/* Gives what a part of a chunk shows without the obstacle. A cell that a newer one hides cannot change, so it is given
 * as the obstacle's own material. False if the chunk's cells are not at hand. */
static bool read_uncovered(const obstacle_change *change, vp_pos position, vp_box part, vp_material *cells) {
  const vp_world *world = change->world;
  const vp_feature *own = change->obstacle;
  const vp_chunk *chunk = vp_map_find(&world->chunks, position);
  if (vp_chunk_is_absent(world, chunk)) {
    return false;
  }
  vp_chunk_data_unpack_into(chunk ? vp_chunk_data_of(chunk) : vp_uniform(world->background), position, part, cells);

  for (uint32_t i = 0; i < world->obstacles.count; i++) {
    const vp_feature *other = &world->obstacles.items[i];
    if (other->id == own->id || !vp_boxes_overlap(other->box, part)) {
      continue;
    }
    vp_box overlap = vp_box_intersection(other->box, part);
    VP_EACH (pos, overlap) {
      cells[vp_box_offset(part, pos)] = other->id < own->id ? other->obstacle.material : own->obstacle.material;
    }
  }
  return true;
}

/* Groups the cells that change by their material. False if there are too many materials. */
static bool group_by_material(const obstacle_change *change, vp_box part, const vp_material *cells,
                              covered_cells groups[VP_OBSTACLE_MATERIALS_APART], uint32_t *count) {
  *count = 0;
  VP_EACH (pos, part) {
    vp_material material = cells[vp_box_offset(part, pos)];
    if (material == change->obstacle->obstacle.material) {
      continue;
    }

    uint32_t group = 0;
    while (group < *count && groups[group].material != material) {
      group++;
    }
    if (group == VP_OBSTACLE_MATERIALS_APART) {
      return false;
    }
    if (group == *count) {
      groups[group] = (covered_cells){material, vp_no_box()};
      *count += 1;
    }
    groups[group].box = vp_box_union(groups[group].box, (vp_box){pos, pos});
  }
  return true;
}

/* Announces each material's cells as an edit, which a profile ignores if it cannot tell the two materials apart. */
static void announce_in_chunk(const obstacle_change *change, vp_pos position, vp_box part) {
  vp_material cells[VP_CHUNK_CELLS];
  covered_cells groups[VP_OBSTACLE_MATERIALS_APART];
  uint32_t count = 0;
  if (!read_uncovered(change, position, part, cells) || !group_by_material(change, part, cells, groups, &count)) {
    announce_overlay(change->world, part);
    return;
  }

  vp_chunk_data over = vp_uniform(change->obstacle->obstacle.material);
  for (uint32_t i = 0; i < count; i++) {
    vp_chunk_data under = vp_uniform(groups[i].material);
    vp_change edit = {.kind = VP_CHANGED_CELLS,
                      .box = groups[i].box,
                      .before = change->covers ? under : over,
                      .after = change->covers ? over : under};
    vp_world_announce(change->world, &edit);
  }
}

static void announce_obstacle(const obstacle_change *change, vp_box box) {
  if (vp_box_empty(box)) {
    return;
  }
  if (vp_box_volume(box) > VP_MOST_OBSTACLE_CELLS_COMPARED) {
    announce_overlay(change->world, box);
    return;
  }
  vp_box chunks = vp_box_chunks(box);
  VP_EACH (position, chunks) {
    announce_in_chunk(change, position, vp_box_intersection(box, vp_chunk_box(position)));
  }
}

/* The same for the cells of a box that lie outside another. */
static void announce_obstacle_outside(const obstacle_change *change, vp_box box, vp_box other) {
  vp_box hole = vp_box_intersection(box, other);
  if (vp_box_empty(hole)) {
    announce_obstacle(change, box);
    return;
  }

  vp_box parts[VP_PARTS_AROUND_HOLE];
  vp_box_without(box, hole, parts);
  for (size_t i = 0; i < VP_PARTS_AROUND_HOLE; i++) {
    announce_obstacle(change, parts[i]);
  }
}

/* ---- What the three lists share ---- */

static const char **name_of(const vp_world *world, const vp_features *list, vp_feature *feature) {
  if (list == &world->zones) {
    return &feature->zone.name;
  }
  if (list == &world->links) {
    return &feature->link.name;
  }
  VP_ASSERT(list == &world->obstacles);
  return &feature->obstacle.name;
}

/* NULL for an obstacle. */
static vp_names *capabilities_of(const vp_world *world, const vp_features *list, vp_feature *feature) {
  if (list == &world->zones) {
    return &feature->zone.forbid;
  }
  return list == &world->links ? &feature->link.needs : NULL;
}

static void free_feature(vp_world *world, const vp_features *list, vp_feature *feature) {
  vp_free(&world->memory, (void *)*name_of(world, list, feature));
  vp_names *capabilities = capabilities_of(world, list, feature);
  if (capabilities) {
    vp_free(&world->memory, (void *)capabilities->names);
  }
  if (list == &world->zones) {
    vp_free(&world->memory, (void *)feature->zone.applies_to.names);
  }
}

static void announce_feature(vp_world *world, vp_change_kind kind, const vp_feature *feature, vp_box box) {
  vp_world_announce(world, &(vp_change){.kind = kind, .box = box, .feature = feature});
}

static void announce_link(vp_world *world, const vp_feature *link) {
  announce_feature(world, VP_CHANGED_LINK, link, (vp_box){link->box.min, link->box.min});
  announce_feature(world, VP_CHANGED_LINK, link, (vp_box){link->box.max, link->box.max});
}

/* A zone that forbids a link at the end that it leads to takes it away at the other end too. */
static void announce_zone(vp_world *world, const vp_feature *zone) {
  world->zone_changes++;
  announce_feature(world, VP_CHANGED_ZONE, zone, zone->box);
  for (uint32_t i = 0; i < world->links.count; i++) {
    const vp_feature *link = &world->links.items[i];
    bool leads_in =
        vp_box_has(zone->box, link->box.max) || (link->link.both_ways && vp_box_has(zone->box, link->box.min));
    if (leads_in && (zone->zone.forbid_all || vp_lists_overlap(zone->capabilities, link->capabilities))) {
      announce_link(world, link);
    }
  }
}

/* With the lock held: a feature has been added or removed. */
static void announce(vp_world *world, const vp_features *list, const vp_feature *feature, bool added) {
  if (list == &world->zones) {
    announce_zone(world, feature);
  } else if (list == &world->links) {
    announce_link(world, feature);
  } else {
    announce_obstacle(&(obstacle_change){.world = world, .obstacle = feature, .covers = added}, feature->box);
  }
}

static vp_status check_addition(vp_world *world, const vp_features *list, vp_feature *feature) {
  const char *name = *name_of(world, list, feature);
  const vp_names *capabilities = capabilities_of(world, list, feature);
  if ((name && strlen(name) > VP_MAX_NAME) || (capabilities && !vp_names_valid(*capabilities))) {
    return vp_refuse(world, "names are limited to %d bytes, and lists to %d names", VP_MAX_NAME, VP_MAX_TAGS);
  }
  if (list->count >= VP_MAX_FEATURES || world->last_id == UINT32_MAX) {
    return vp_refuse(world, "the limit of %d zones, links or obstacles is reached", VP_MAX_FEATURES);
  }
  return VP_OK;
}

/* Replaces the caller's strings by copies. After VP_NO_MEMORY the feature owns nothing. */
static vp_status copy_strings(vp_world *world, const vp_features *list, vp_feature *feature) {
  vp_memory *memory = &world->memory;
  vp_names *capabilities = capabilities_of(world, list, feature);
  if (capabilities) {
    if (!vp_intern_list(memory, &world->symbols, *capabilities, &feature->capabilities)) {
      return VP_NO_MEMORY;
    }
    capabilities->names = vp_list_names(memory, &world->symbols, feature->capabilities);
    if (!capabilities->names) {
      return VP_NO_MEMORY;
    }
  }

  const char **name = name_of(world, list, feature);
  if (*name) {
    *name = vp_alloc_copy(memory, *name, strlen(*name) + 1);
    if (!*name) {
      free_feature(world, list, feature);
      return VP_NO_MEMORY;
    }
  }

  if (feature->applies_to.count > 0) {
    const char **names = vp_list_names(memory, &world->symbols, feature->applies_to);
    if (!names) {
      free_feature(world, list, feature);
      return VP_NO_MEMORY;
    }
    feature->zone.applies_to = (vp_names){names, feature->applies_to.count};
  }
  return VP_OK;
}

/* Gives the feature the next id, and puts it at the end of its list. */
static vp_status add_feature(vp_world *world, vp_features *list, vp_feature feature, vp_id *id) {
  VP_TRY(check_addition(world, list, &feature));
  VP_TRY(copy_strings(world, list, &feature));
  feature.id = world->last_id + 1;
  VP_ASSERT(!list->count || list->items[list->count - 1].id < feature.id);

  vp_lock(world);
  bool added = VP_PUSH(&world->memory, *list, feature);
  if (added) {
    announce(world, list, &feature, true);
  }
  vp_unlock(world);
  if (!added) {
    free_feature(world, list, &feature);
    return VP_NO_MEMORY;
  }

  world->last_id = feature.id;
  *id = feature.id;
  return VP_OK;
}

/* A binary search. NULL if there is none. */
static vp_feature *find_feature(const vp_features *list, vp_id id) {
  uint32_t low = 0;
  uint32_t high = list->count;
  while (low < high) {
    uint32_t middle = (low + high) / 2;
    if (list->items[middle].id == id) {
      return &list->items[middle];
    }
    if (list->items[middle].id < id) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return NULL;
}

static vp_status remove_feature(vp_world *world, vp_features *list, vp_id id) {
  vp_feature *found = find_feature(list, id);
  if (!found) {
    return VP_NOT_FOUND;
  }

  vp_feature feature = *found;
  size_t later_count = list->count - (size_t)(found - list->items) - 1;
  vp_lock(world);
  memmove(found, found + 1, later_count * sizeof *found);
  list->count--;
  announce(world, list, &feature, false);
  vp_unlock(world);

  free_feature(world, list, &feature);
  return VP_OK;
}

static const vp_feature *feature_at(const vp_features *list, uint32_t index, vp_id *id) {
  if (index >= list->count) {
    return NULL;
  }
  if (id) {
    *id = list->items[index].id;
  }
  return &list->items[index];
}

/* ---- Zones, links and obstacles ---- */

static vp_status check_cost(vp_world *world, double cost) {
  if (!vp_between(cost, 0, VP_MAX_COST)) {
    return vp_refuse(world, "cost must be above 0 and within the limit of %d", VP_MAX_COST);
  }
  return VP_OK;
}

vp_status vp_zone_add(vp_world *world, const vp_zone_def *def, vp_id *id) {
  vp_feature feature = {.zone = *def};
  VP_TRY(vp_check_box(world, &feature.zone.box, 0));
  VP_TRY(check_cost(world, def->cost));
  feature.box = feature.zone.box;
  feature.cost = vp_fixed_factor(def->cost);

  if (!vp_names_valid(def->applies_to)) {
    return vp_refuse(world, "applies_to is limited to %d names of 1 to %d bytes", VP_MAX_TAGS, VP_MAX_NAME);
  }
  if (def->applies_to.count > 0 &&
      !vp_intern_list(&world->memory, &world->symbols, def->applies_to, &feature.applies_to)) {
    return VP_NO_MEMORY;
  }
  feature.zone.applies_to = (vp_names){0};
  return add_feature(world, &world->zones, feature, id);
}

vp_status vp_zone_move(vp_world *world, vp_id id, vp_box box) {
  VP_TRY(vp_check_box(world, &box, 0));
  vp_feature *zone = find_feature(&world->zones, id);
  if (!zone) {
    return VP_NOT_FOUND;
  }
  if (vp_box_holds(box, zone->box) && vp_box_holds(zone->box, box)) {
    return VP_OK;
  }

  vp_feature old = *zone;
  vp_lock(world);
  zone->box = box;
  zone->zone.box = box;
  announce_zone(world, &old);
  announce_zone(world, zone);
  vp_unlock(world);
  return VP_OK;
}

vp_status vp_link_add(vp_world *world, const vp_link_def *def, vp_id *id) {
  vp_feature feature = {.link = *def, .box = {def->from, def->to}};
  VP_TRY(vp_check_pos(world, def->from));
  VP_TRY(vp_check_pos(world, def->to));
  VP_TRY(check_cost(world, def->cost));
  if (def->action && !vp_name_valid(def->action)) {
    return vp_refuse(world, "a link's action must have 1 to %d bytes", VP_MAX_NAME);
  }

  feature.cost = vp_fixed_factor(def->cost);
  feature.action = vp_intern(&world->memory, &world->symbols, def->action ? def->action : "link");
  if (feature.action == VP_NO_SYMBOL) {
    return VP_NO_MEMORY;
  }
  feature.link.action = vp_symbol_name(&world->symbols, feature.action);
  return add_feature(world, &world->links, feature, id);
}

vp_status vp_obstacle_add(vp_world *world, const vp_obstacle_def *def, vp_id *id) {
  vp_feature feature = {.obstacle = *def};
  VP_TRY(vp_check_box(world, &feature.obstacle.box, VP_MAX_OBSTACLE_CHUNKS));
  VP_TRY(vp_check_material(world, def->material));
  feature.box = feature.obstacle.box;
  return add_feature(world, &world->obstacles, feature, id);
}

vp_status vp_obstacle_move(vp_world *world, vp_id id, vp_box box) {
  VP_TRY(vp_check_box(world, &box, VP_MAX_OBSTACLE_CHUNKS));
  vp_feature *obstacle = find_feature(&world->obstacles, id);
  if (!obstacle) {
    return VP_NOT_FOUND;
  }
  vp_box old = obstacle->box;
  if (vp_same(old.min, box.min) && vp_same(old.max, box.max)) {
    return VP_OK;
  }

  vp_lock(world);
  obstacle->box = box;
  obstacle->obstacle.box = box;
  announce_obstacle_outside(&(obstacle_change){.world = world, .obstacle = obstacle, .covers = false}, old, box);
  announce_obstacle_outside(&(obstacle_change){.world = world, .obstacle = obstacle, .covers = true}, box, old);
  vp_unlock(world);
  return VP_OK;
}

vp_status vp_zone_remove(vp_world *world, vp_id id) {
  return remove_feature(world, &world->zones, id);
}

vp_status vp_link_remove(vp_world *world, vp_id id) {
  return remove_feature(world, &world->links, id);
}

vp_status vp_obstacle_remove(vp_world *world, vp_id id) {
  return remove_feature(world, &world->obstacles, id);
}

const vp_zone_def *vp_zone_at(const vp_world *world, uint32_t index, vp_id *id) {
  const vp_feature *feature = feature_at(&world->zones, index, id);
  return feature ? &feature->zone : NULL;
}

const vp_link_def *vp_link_at(const vp_world *world, uint32_t index, vp_id *id) {
  const vp_feature *feature = feature_at(&world->links, index, id);
  return feature ? &feature->link : NULL;
}

const vp_obstacle_def *vp_obstacle_at(const vp_world *world, uint32_t index, vp_id *id) {
  const vp_feature *feature = feature_at(&world->obstacles, index, id);
  return feature ? &feature->obstacle : NULL;
}

/* ---- Obstacles over cells ---- */

/* Lays the obstacles from `first` on over the data, and puts the result in the cache, which owns it. */
static bool lay_obstacles(vp_world *world, vp_pos chunk, uint32_t first, vp_chunk_data *data) {
  vp_material cells[VP_CHUNK_CELLS];
  vp_chunk_data_unpack(*data, cells);
  for (uint32_t i = first; i < world->obstacles.count; i++) {
    const vp_obstacle_def *obstacle = &world->obstacles.items[i].obstacle;
    vp_box part = vp_box_intersection(obstacle->box, vp_chunk_box(chunk));
    VP_EACH (pos, part) {
      cells[vp_index_of(pos)] = obstacle->material;
    }
  }
  if (!vp_chunk_data_pack(&world->memory, cells, data)) {
    return false;
  }

  vp_chunk *covered = vp_map_add(&world->memory, &world->obstacle_overlays, chunk, VP_CHUNK_KNOWN);
  if (!covered) {
    vp_chunk_data_release(&world->memory, *data);
    return false;
  }
  vp_chunk_set_data(covered, *data);
  return true;
}

bool vp_overlay_obstacles(vp_world *world, vp_pos chunk, vp_chunk_data *data) {
  const vp_chunk *covered = vp_map_find(&world->obstacle_overlays, chunk);
  if (covered) {
    *data = vp_chunk_data_of(covered);
    return true;
  }

  for (uint32_t i = 0; i < world->obstacles.count; i++) {
    if (vp_boxes_overlap(world->obstacles.items[i].box, vp_chunk_box(chunk))) {
      return lay_obstacles(world, chunk, i, data);
    }
  }
  return true;
}

static void free_list(vp_world *world, vp_features *list) {
  for (uint32_t i = 0; i < list->count; i++) {
    free_feature(world, list, &list->items[i]);
  }
  VP_DISCARD(&world->memory, *list);
}

void vp_features_free(vp_world *world) {
  free_list(world, &world->zones);
  free_list(world, &world->links);
  free_list(world, &world->obstacles);
}
