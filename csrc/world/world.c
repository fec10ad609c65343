#include "world/world.h"

#include <stdarg.h>
#include <stdio.h>

bool vp_world_init(vp_world *world, const vp_world_def *def) {
  world->kernels = vp_choose_kernels(def->portable);
  world->packing = vp_choose_packing_kernels(def->portable);
  world->lanes = vp_choose_lane_kernels(def->portable);
  world->portable = def->portable;
  world->budget = def->memory;
  world->loads = def->loads;
  world->background = def->loads ? VP_UNKNOWN : VP_AIR;
  world->chunks = world->covered = VP_MAP_OF(vp_chunk);
  world->declined = VP_MAP_OF(vp_entry);
  world->round = 1;
  world->owned.previous = world->owned.next = &world->owned;
  if (def->threads) world->monitor = vp_monitor_create(&world->memory);
  return (!def->threads || world->monitor) && vp_symbols_init(&world->memory, &world->symbols) &&
         vp_materials_init(world);
}

static void free_chunks(vp_world *world, vp_map *chunks) {
  uint32_t cursor = 0;
  for (vp_chunk *chunk; (chunk = vp_map_next(chunks, &cursor));) vp_chunk_drop(chunk, world);
  vp_map_free(&world->memory, chunks);
}

void vp_world_free_contents(vp_world *world) {
  vp_memory *memory = &world->memory;
  free_chunks(world, &world->chunks);
  free_chunks(world, &world->covered);
  vp_features_free(world);
  vp_materials_free(world);
  vp_symbols_free(memory, &world->symbols);
  vp_map_free(memory, &world->declined);
  for (uint32_t i = 0; i < world->loading.count; i++) vp_chunk_data_release(memory, world->loading.items[i].edits);
  VP_DISCARD(memory, world->loading);
  VP_DISCARD(memory, world->wanted);
  vp_monitor_destroy(memory, world->monitor);
}

void vp_world_own(vp_world *world, vp_owned *object, void (*destroy)(vp_owned *)) {
  *object = (vp_owned){&world->owned, world->owned.next, destroy};
  object->next->previous = world->owned.next = object;
}

void vp_world_disown(vp_owned *object) {
  if (!object->next) return;
  object->previous->next = object->next;
  object->next->previous = object->previous;
  object->next = object->previous = NULL;
}

const char *vp_world_error(const vp_world *world) { return world->error; }

vp_status vp_refuse(vp_world *world, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(world->error, sizeof world->error, format, arguments);
  va_end(arguments);
  return VP_INVALID;
}

vp_status vp_check_pos(vp_world *world, vp_pos pos) {
  return vp_in_range(pos) ? VP_OK : vp_refuse(world, "a coordinate is past the limit of %d", VP_MAX_COORDINATE);
}

vp_status vp_check_box(vp_world *world, vp_box *box, uint32_t most_chunks) {
  *box = vp_box_of(box->min, box->max);
  VP_TRY(vp_check_pos(world, box->min));
  VP_TRY(vp_check_pos(world, box->max));
  double chunks = vp_box_volume(vp_box_chunks(*box));
  if (!most_chunks || chunks <= most_chunks) return VP_OK;
  return vp_refuse(world, "the box touches %.0f chunks, past the limit of %u; use smaller boxes", chunks, most_chunks);
}

vp_status vp_check_material(vp_world *world, uint32_t material) {
  return vp_material_get(world, material) ? VP_OK : vp_refuse(world, "there is no material number %u", material);
}

vp_status vp_check_radius(vp_world *world, double radius) {
  return vp_between(radius, 0, VP_MAX_RADIUS)
             ? VP_OK
             : vp_refuse(world, "a radius must be from 0 to the limit of %d cells", VP_MAX_RADIUS);
}

void vp_world_announce(vp_world *world, const vp_change *change) {
  vp_box chunks =
      vp_box_chunks(change->kind == VP_CHANGED_ALL ? vp_box_around(vp_at(0, 0, 0), INT32_MAX) : change->box);
  world->changes++;
  world->materials_in_use = world->materials.count;
  world->edits += change->kind != VP_CHANGED_LOADED;
  if (vp_box_volume(chunks) > VP_STAMPS)
    world->stamp_of_all = world->changes;
  else
    VP_EACH(chunk, chunks) world->stamps[vp_stamp_of(chunk)] = world->changes;
  vp_map_sweep(&world->covered, chunks, vp_chunk_drop, world);
  if (world->observer) world->observer(world, change);
}

void vp_world_announce_box(vp_world *world, vp_box box) {
  vp_world_announce(world, &(vp_change){.kind = VP_CHANGED_BOX, .box = box});
}

vp_status vp_world_set_background(vp_world *world, vp_material material) {
  VP_TRY(vp_check_material(world, material));
  vp_lock(world);
  world->background = material;
  vp_world_announce(world, &(vp_change){.kind = VP_CHANGED_ALL});
  vp_unlock(world);
  return VP_OK;
}

vp_material vp_world_background(const vp_world *world) { return world->background; }
