/* Zones, links and obstacles: three lists in the order of their ids. */
#include "world/features.h"

#include <string.h>

#include "base/status.h"
#include "base/units.h"
#include "world/materials.h"

static const char **name_of(const vp_world *world, const vp_features *list, vp_feature *feature) {
  return list == &world->zones   ? &feature->zone.name
         : list == &world->links ? &feature->link.name
                                 : &feature->obstacle.name;
}

static vp_names *names_of(const vp_world *world, const vp_features *list, vp_feature *feature) {
  return list == &world->zones ? &feature->zone.forbid : list == &world->links ? &feature->link.needs : NULL;
}

static void free_feature(vp_world *world, const vp_features *list, vp_feature *feature) {
  vp_names *names = names_of(world, list, feature);
  vp_free(&world->memory, (void *)*name_of(world, list, feature));
  if (names) {
    vp_free(&world->memory, (void *)names->names);
  }
}

static void announce(vp_world *world, const vp_features *list, vp_box box) {
  if (list == &world->zones) {
    world->zone_changes++;
  }
  if (list == &world->links) {
    vp_world_announce_box(world, (vp_box){box.min, box.min});
  }
  vp_world_announce_box(world, list == &world->links ? (vp_box){box.max, box.max} : box);
}

/* Replaces the caller's strings by copies, and puts the feature at the end of its list. */
static vp_status add(vp_world *world, vp_features *list, vp_feature feature, vp_id *id) {
  vp_memory *memory = &world->memory;
  const char **name = name_of(world, list, &feature);
  const char *given = *name;
  vp_names *names = names_of(world, list, &feature);
  if ((given && strlen(given) > VP_MAX_NAME) || (names && !vp_names_valid(*names))) {
    return vp_refuse(world, "names are limited to %d bytes, and lists to %d names", VP_MAX_NAME, VP_MAX_TAGS);
  }
  if (list->count >= VP_MAX_FEATURES || world->last_id == UINT32_MAX) {
    return vp_refuse(world, "the limit of %d zones, links or obstacles is reached", VP_MAX_FEATURES);
  }
  if (names && !vp_intern_list(memory, &world->symbols, *names, &feature.capabilities)) {
    return VP_NO_MEMORY;
  }
  if (names) {
    names->names = vp_list_names(memory, &world->symbols, feature.capabilities);
  }
  if (given) {
    *name = vp_alloc_copy(memory, given, strlen(given) + 1);
  }
  feature.id = world->last_id + 1;
  vp_lock(world);
  bool added = (!names || names->names) && (!given || *name) && VP_PUSH(memory, *list, feature);
  if (added) {
    announce(world, list, feature.box);
  }
  vp_unlock(world);
  if (!added) {
    free_feature(world, list, &feature);
    return VP_NO_MEMORY;
  }
  *id = ++world->last_id;
  return VP_OK;
}

static vp_feature *find(const vp_features *list, vp_id id) {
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
  vp_feature *found = find(list, id);
  if (!found) {
    return VP_NOT_FOUND;
  }
  vp_feature feature = *found;
  vp_lock(world);
  list->count--;
  memmove(found, found + 1, (size_t)(list->items + list->count - found) * sizeof *found);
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

static vp_status check_cost(vp_world *world, double cost) {
  return vp_between(cost, 0, VP_MAX_COST)
             ? VP_OK
             : vp_refuse(world, "cost must be above 0 and within the limit of %d", VP_MAX_COST);
}

vp_status vp_zone_add(vp_world *world, const vp_zone_def *def, vp_id *id) {
  vp_feature feature = {.zone = *def};
  VP_TRY(vp_check_box(world, &feature.zone.box, 0));
  VP_TRY(check_cost(world, def->cost));
  feature.box = feature.zone.box;
  feature.cost = vp_fixed_factor(def->cost);
  return add(world, &world->zones, feature, id);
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
  return add(world, &world->links, feature, id);
}

vp_status vp_obstacle_add(vp_world *world, const vp_obstacle_def *def, vp_id *id) {
  vp_feature feature = {.obstacle = *def};
  VP_TRY(vp_check_box(world, &feature.obstacle.box, VP_MAX_OBSTACLE_CHUNKS));
  VP_TRY(vp_check_material(world, def->material));
  feature.box = feature.obstacle.box;
  return add(world, &world->obstacles, feature, id);
}

vp_status vp_obstacle_move(vp_world *world, vp_id id, vp_box box) {
  VP_TRY(vp_check_box(world, &box, VP_MAX_OBSTACLE_CHUNKS));
  vp_feature *obstacle = find(&world->obstacles, id);
  if (!obstacle) {
    return VP_NOT_FOUND;
  }
  vp_box old = obstacle->box;
  if (vp_same(old.min, box.min) && vp_same(old.max, box.max)) {
    return VP_OK;
  }
  vp_lock(world);
  obstacle->box = obstacle->obstacle.box = box;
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

static bool lay_obstacles(vp_world *world, vp_pos chunk, uint32_t first, vp_chunk_data *data) {
  vp_material cells[VP_CHUNK_CELLS];
  vp_chunk_data_unpack(*data, cells);
  for (uint32_t i = first; i < world->obstacles.count; i++) {
    const vp_obstacle_def *obstacle = &world->obstacles.items[i].obstacle;
    vp_box part = vp_box_meet(obstacle->box, vp_chunk_box(chunk));
    VP_EACH (pos, part) {
      cells[vp_index_of(pos)] = obstacle->material;
    }
  }
  if (!vp_chunk_data_pack(&world->memory, cells, data)) {
    return false;
  }
  vp_chunk *covered = vp_map_add(&world->memory, &world->covered, chunk, VP_CHUNK_KNOWN);
  if (!covered) {
    vp_chunk_data_release(&world->memory, *data);
    return false;
  }
  covered->cells = data->cells;
  covered->uniform = data->uniform;
  return true;
}

bool vp_overlay_obstacles(vp_world *world, vp_pos chunk, vp_chunk_data *data) {
  const vp_chunk *covered = vp_map_find(&world->covered, chunk);
  if (covered) {
    *data = vp_chunk_data_of(covered);
  }
  for (uint32_t i = 0; !covered && i < world->obstacles.count; i++) {
    if (vp_boxes_touch(world->obstacles.items[i].box, vp_chunk_box(chunk))) {
      return lay_obstacles(world, chunk, i, data);
    }
  }
  return true;
}

void vp_features_free(vp_world *world) {
  vp_features *lists[] = {&world->zones, &world->links, &world->obstacles};
  for (int i = 0; i < 3; i++) {
    for (uint32_t k = 0; k < lists[i]->count; k++) {
      free_feature(world, lists[i], &lists[i]->items[k]);
    }
    VP_DISCARD(&world->memory, *lists[i]);
  }
}
