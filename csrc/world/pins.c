/* Pins: boxes whose chunks are never evicted. Each chunk counts the pins that touch it, so eviction needs one look-up
 * however many there are. A pin changes no cell, so nothing is announced. */
#include "base/status.h"
#include "world/chunks.h"

static vp_pin *find_pin(const vp_world *world, vp_id id) {
  for (uint32_t i = 0; i < world->pins.count; i++) {
    if (world->pins.items[i].id == id) {
      return &world->pins.items[i];
    }
  }
  return NULL;
}

/* With the lock held. False without memory, and then nothing has changed. */
static bool count_pin(vp_world *world, vp_box chunks) {
  vp_map *pinned = &world->pinned;
  if (!vp_map_reserve(&world->memory, pinned, pinned->count + (uint32_t)vp_box_volume(chunks))) {
    return false;
  }
  VP_EACH (chunk, chunks) {
    bool had_room = vp_map_put(&world->memory, pinned, chunk, vp_map_value(pinned, chunk) + 1);
    VP_ASSERT(had_room);
    (void)had_room;
  }
  return true;
}

/* With the lock held. */
static void uncount_pin(vp_world *world, vp_box chunks) {
  VP_EACH (chunk, chunks) {
    vp_entry *entry = vp_map_find(&world->pinned, chunk);
    VP_ASSERT(entry);
    if (entry->value > 1) {
      entry->value--;
    } else {
      vp_map_remove(&world->pinned, entry);
    }
  }
}

/* The box has been checked. A new pin has no chunks yet. */
static vp_status place_pin(vp_world *world, vp_pin *pin, vp_box box) {
  VP_TRY(vp_ask_for_box(world, box));
  vp_box chunks = vp_box_chunks(box);
  if (vp_same(chunks.min, pin->chunks.min) && vp_same(chunks.max, pin->chunks.max)) {
    return VP_OK;
  }

  vp_lock(world);
  bool counted = count_pin(world, chunks);
  if (counted) {
    uncount_pin(world, pin->chunks);
    pin->chunks = chunks;
  }
  vp_unlock(world);
  return counted ? VP_OK : VP_NO_MEMORY;
}

vp_status vp_pin_add(vp_world *world, vp_box box, vp_id *id) {
  VP_TRY(vp_check_box(world, &box, VP_MAX_PIN_CHUNKS));
  if (world->pins.count >= VP_MAX_FEATURES || world->last_id == UINT32_MAX) {
    return vp_refuse(world, "the limit of %d pins is reached", VP_MAX_FEATURES);
  }
  if (!VP_RESERVE(&world->memory, world->pins, (size_t)world->pins.count + 1)) {
    return VP_NO_MEMORY;
  }

  vp_pin pin = {.id = world->last_id + 1, .chunks = vp_no_box()};
  VP_TRY(place_pin(world, &pin, box));
  world->pins.items[world->pins.count] = pin;
  world->pins.count++;
  world->last_id = pin.id;
  *id = pin.id;
  return VP_OK;
}

vp_status vp_pin_move(vp_world *world, vp_id id, vp_box box) {
  VP_TRY(vp_check_box(world, &box, VP_MAX_PIN_CHUNKS));
  vp_pin *pin = find_pin(world, id);
  return pin ? place_pin(world, pin, box) : VP_NOT_FOUND;
}

vp_status vp_pin_remove(vp_world *world, vp_id id) {
  vp_pin *pin = find_pin(world, id);
  if (!pin) {
    return VP_NOT_FOUND;
  }

  vp_lock(world);
  uncount_pin(world, pin->chunks);
  vp_map_shrink(&world->memory, &world->pinned);
  vp_unlock(world);
  world->pins.count--;
  *pin = world->pins.items[world->pins.count];
  return VP_OK;
}
