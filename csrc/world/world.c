#include "world/world.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/status.h"
#include "base/units.h"

bool vp_chunk_drop(void *chunk, void *world) {
  vp_chunk_data_release(&((vp_world *)world)->memory, vp_chunk_data_of(chunk));
  return true;
}

void vp_world_announce(vp_world *world, const vp_change *change) {
  vp_box everywhere = vp_box_around(vp_at(0, 0, 0), INT32_MAX);
  vp_box chunks = vp_box_chunks(change->kind == VP_CHANGED_ALL ? everywhere : change->box);
  VP_ASSERT(change->kind != VP_CHANGED_CELLS || vp_same(chunks.min, chunks.max));

  world->changes++;
  world->materials_in_use = world->materials.count;
  if (change->kind != VP_CHANGED_LOADED) {
    world->edits++;
  }

  if (vp_box_volume(chunks) > VP_CHANGE_STAMPS) {
    world->stamp_of_all = world->changes;
  } else {
    VP_EACH (chunk, chunks) {
      world->stamps[vp_stamp_of(chunk)] = world->changes;
    }
  }

  vp_map_remove_if(&world->obstacle_overlays, chunks, vp_chunk_drop, world);
  if (world->observer) {
    world->observer(world, change);
  }
}

void vp_world_announce_box(vp_world *world, vp_box box) {
  vp_world_announce(world, &(vp_change){.kind = VP_CHANGED_BOX, .box = box});
}

void vp_world_own(vp_world *world, vp_owned *object, void (*destroy)(vp_owned *)) {
  *object = (vp_owned){.previous = &world->owned, .next = world->owned.next, .destroy = destroy};
  object->next->previous = object;
  world->owned.next = object;
}

void vp_world_disown(vp_owned *object) {
  if (!object->next) {
    return;
  }

  VP_ASSERT(object->previous->next == object && object->next->previous == object);
  object->previous->next = object->next;
  object->next->previous = object->previous;
  object->previous = NULL;
  object->next = NULL;
}

const char *vp_world_error(const vp_world *world) {
  return world->error;
}

vp_status vp_refuse(vp_world *world, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(world->error, sizeof world->error, format, arguments);
  va_end(arguments);
  return VP_INVALID;
}

vp_status vp_check_pos(vp_world *world, vp_pos pos) {
  if (!vp_in_range(pos)) {
    return vp_refuse(world, "a coordinate is past the limit of %d", VP_MAX_COORDINATE);
  }
  return VP_OK;
}

vp_status vp_check_box(vp_world *world, vp_box *box, uint32_t max_chunks) {
  *box = vp_box_of(box->min, box->max);
  VP_TRY(vp_check_pos(world, box->min));
  VP_TRY(vp_check_pos(world, box->max));

  double chunks = vp_box_volume(vp_box_chunks(*box));
  if (max_chunks && chunks > max_chunks) {
    return vp_refuse(world, "the box touches %.0f chunks, past the limit of %u; use smaller boxes", chunks, max_chunks);
  }
  return VP_OK;
}

vp_status vp_check_radius(vp_world *world, double radius) {
  if (!vp_between(radius, 0, VP_MAX_RADIUS)) {
    return vp_refuse(world, "a radius must be from 0 to the limit of %d cells", VP_MAX_RADIUS);
  }
  return VP_OK;
}
