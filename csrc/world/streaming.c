/* Chunks coming and going: loads, declined loads and unloading. */
#include "base/status.h"
#include "world/chunks.h"

enum { MOST_DECLINED = 1 << 16 };

const vp_want *vp_world_wanted(const vp_world *world, uint32_t *count) {
  *count = world->wanted.count;
  return world->wanted.items;
}

void vp_world_next_round(vp_world *world) {
  if (!world->declined.count) {
    return;
  }
  vp_lock(world);
  if (!world->searches_running || world->declined.count > MOST_DECLINED) {
    vp_map_clear(&world->memory, &world->declined);
  }
  if (!++world->round) {
    world->round = 1;
  }
  vp_unlock(world);
}

vp_status vp_chunk_begin_load(vp_world *world, vp_pos chunk) {
  VP_TRY(vp_check_pos(world, chunk));
  vp_pos position = vp_chunk_of(chunk);
  vp_status status = VP_NOT_FOUND;
  vp_lock(world);
  const vp_chunk *held = vp_map_find(&world->chunks, position);
  bool awaited = vp_chunk_is(held, VP_CHUNK_AWAITED) && !vp_chunk_is(held, VP_CHUNK_STORED);
  vp_load load = {
      .chunk = position, .awaited = awaited, .edits = awaited ? vp_chunk_data_of(held) : vp_uniform(VP_UNKNOWN)};
  if ((!held || awaited) && !vp_chunk_loading(world, position)) {
    status = VP_PUSH(&world->memory, world->loading, load) ? VP_OK : VP_NO_MEMORY;
  }
  if (status == VP_OK) {
    vp_chunk_data_retain(load.edits);
  }
  vp_unlock(world);
  return status;
}

static bool forget(void *entry, void *world) {
  if (vp_chunk_is(entry, VP_CHUNK_STORED)) {
    ((vp_world *)world)->stored_count--;
  }
  return vp_chunk_drop(entry, world);
}

static void unload(vp_world *world, vp_box chunks) {
  vp_map_sweep(&world->chunks, chunks, forget, world);
  vp_world_announce_box(world, (vp_box){vp_corner_of(chunks.min), vp_chunk_box(chunks.max).max});
}

static bool lay_edits_over(vp_world *world, const vp_load *load, const vp_chunk *loaded) {
  vp_material cells[VP_CHUNK_CELLS];
  vp_material edits[VP_CHUNK_CELLS];
  vp_chunk_data data;
  vp_chunk_data_unpack(vp_chunk_data_of(loaded), cells);
  vp_chunk_data_unpack(load->edits, edits);
  for (uint32_t i = 0; i < VP_CHUNK_CELLS; i++) {
    cells[i] = edits[i] == VP_UNKNOWN ? cells[i] : edits[i];
  }
  return vp_chunk_data_pack(&world->memory, cells, &data) && vp_chunk_put(world, load->chunk, data);
}

/* If the load cannot be kept, an awaited chunk is again what it was. Its entry is there, so that needs no memory. */
static bool end_awaited_load(vp_world *world, const vp_load *load, bool keep) {
  const vp_chunk *loaded = vp_map_find(&world->chunks, load->chunk);
  if (!load->written || !loaded || vp_chunk_is(loaded, VP_CHUNK_STORED) ||
      (keep && lay_edits_over(world, load, loaded))) {
    return true;
  }
  vp_chunk_put(world, load->chunk, vp_chunk_data_retain(load->edits));
  vp_chunk_await(world, load->chunk);
  return !keep;
}

vp_status vp_chunk_end_load(vp_world *world, vp_pos chunk, bool keep) {
  vp_pos position = vp_chunk_of(chunk);
  vp_load *load = vp_chunk_loading(world, position);
  if (!load) {
    return vp_refuse(world, "no load of that chunk has begun");
  }
  vp_lock(world);
  bool ended = !load->awaited || end_awaited_load(world, load, keep);
  if (!load->awaited && load->written && !keep) {
    unload(world, (vp_box){position, position});
  }
  vp_chunk_data_release(&world->memory, load->edits);
  *load = world->loading.items[--world->loading.count];
  const vp_chunk *held = vp_map_find(&world->chunks, position);
  if (!held || vp_chunk_is(held, VP_CHUNK_AWAITED)) {
    ended &= vp_map_put(&world->memory, &world->declined, position, world->round);
  }
  vp_unlock(world);
  return ended ? VP_OK : VP_NO_MEMORY;
}

vp_status vp_world_unload(vp_world *world, vp_box box) {
  VP_TRY(vp_check_box(world, &box, VP_MAX_BOX_CHUNKS));
  vp_lock(world);
  unload(world, vp_box_chunks(box));
  vp_unlock(world);
  return VP_OK;
}

bool vp_chunk_known(vp_world *world, vp_pos pos) {
  vp_lock(world);
  bool known = vp_map_find(&world->chunks, vp_chunk_of(pos)) != NULL;
  vp_unlock(world);
  return known;
}
