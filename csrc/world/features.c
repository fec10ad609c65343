#include "world/features.h"

#include <string.h>

#include "base/status.h"
#include "base/units.h"
#include "world/materials.h"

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
}

/* With the lock held. A link changes only its two ends. */
static void announce(vp_world *world, const vp_features *list, vp_box box) {
  if (list == &world->zones) {
    world->zone_changes++;
  }
  if (list == &world->links) {
    vp_world_announce_box(world, (vp_box){box.min, box.min});
    vp_world_announce_box(world, (vp_box){box.max, box.max});
  } else {
    vp_world_announce_box(world, box);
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
    announce(world, list, feature.box);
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
  announce(world, list, feature.box);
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
  return add_feature(world, &world->zones, feature, id);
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
  vp_world_announce_box(world, old);
  vp_world_announce_box(world, box);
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
