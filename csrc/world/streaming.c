/* Streaming: the protocol by which the host loads and unloads chunks. The core never calls a loader. A call that lacks
 * cells lists them and returns, and the host writes each chunk between a begin and an end.
 * - A declined chunk is not asked for again in the same round, so the repeats of a call come to an end.
 * - The edits to an awaited chunk outlast its load, whether or not that is kept. */
#include "base/status.h"
#include "world/chunks.h"

const vp_want *vp_world_wanted(const vp_world *world, uint32_t *count) {
  *count = world->wanted.count;
  return world->wanted.items;
}

void vp_world_next_round(vp_world *world) {
  if (!vp_has_declined_chunks(world)) {
    return;
  }

  vp_lock(world);
  /* A running search began in an earlier round, and must not ask again for what it was refused. */
  if (!world->searches_running || world->declined.count > VP_MAX_DECLINED_CHUNKS) {
    vp_map_clear(&world->memory, &world->declined);
  }
  /* Rounds are values in a map, so they skip 0. */
  world->round++;
  if (world->round == 0) {
    world->round = 1;
  }
  vp_unlock(world);
}

/* With the lock held. */
static vp_status begin_load(vp_world *world, vp_pos position) {
  const vp_chunk *chunk = vp_map_find(&world->chunks, position);
  bool awaited = vp_chunk_is(chunk, VP_CHUNK_AWAITED) && !vp_chunk_is(chunk, VP_CHUNK_STORED);
  if ((chunk && !awaited) || vp_chunk_loading(world, position)) {
    return VP_NOT_FOUND;
  }

  vp_chunk_data edits = awaited ? vp_chunk_data_of(chunk) : vp_uniform(VP_UNKNOWN);
  vp_load load = {.chunk = position, .awaited = awaited, .edits = edits};
  if (!VP_PUSH(&world->memory, world->loading, load)) {
    return VP_NO_MEMORY;
  }
  vp_chunk_data_retain(edits);
  return VP_OK;
}

vp_status vp_chunk_begin_load(vp_world *world, vp_pos chunk) {
  VP_TRY(vp_check_pos(world, chunk));
  vp_lock(world);
  vp_status status = begin_load(world, vp_chunk_of(chunk));
  vp_unlock(world);
  return status;
}

static bool forget_chunk(void *chunk, void *context) {
  vp_world *world = context;
  if (vp_chunk_is(chunk, VP_CHUNK_STORED)) {
    VP_ASSERT(world->stored_count > 0);
    world->stored_count--;
  }
  return vp_chunk_drop(chunk, world);
}

/* With the lock held. */
static void unload(vp_world *world, vp_box chunks) {
  vp_map_remove_if(&world->chunks, chunks, forget_chunk, world);
  vp_world_announce_box(world, (vp_box){vp_corner_of(chunks.min), vp_chunk_box(chunks.max).max});
}

/* The cells that were edited are those that are not unloaded. False without memory. */
static bool lay_edits_over(vp_world *world, const vp_load *load, const vp_chunk *loaded) {
  vp_material cells[VP_CHUNK_CELLS];
  vp_material edits[VP_CHUNK_CELLS];
  vp_chunk_data_unpack(vp_chunk_data_of(loaded), cells);
  vp_chunk_data_unpack(load->edits, edits);
  for (uint32_t i = 0; i < VP_CHUNK_CELLS; i++) {
    cells[i] = edits[i] == VP_UNKNOWN ? cells[i] : edits[i];
  }

  vp_chunk_data data;
  if (!vp_chunk_data_pack(&world->memory, cells, &data)) {
    return false;
  }
  return vp_chunk_put(world, load->chunk, data);
}

/* If the load is not to be kept, or cannot be, the chunk is again what it was. Its entry is there, so that needs no
 * memory. */
static vp_status end_awaited_load(vp_world *world, const vp_load *load, bool keep) {
  const vp_chunk *loaded = vp_map_find(&world->chunks, load->chunk);
  if (!load->written || !loaded || vp_chunk_is(loaded, VP_CHUNK_STORED)) {
    return VP_OK;
  }
  if (keep && lay_edits_over(world, load, loaded)) {
    return VP_OK;
  }

  vp_chunk_put(world, load->chunk, vp_chunk_data_retain(load->edits));
  vp_chunk_await(world, load->chunk);
  return keep ? VP_NO_MEMORY : VP_OK;
}

/* With the lock held. The load ends even without memory. */
static vp_status end_load(vp_world *world, vp_load *load, bool keep) {
  vp_pos position = load->chunk;
  vp_status status = VP_OK;
  if (load->awaited) {
    status = end_awaited_load(world, load, keep);
  } else if (load->written && !keep) {
    unload(world, (vp_box){position, position});
  }

  vp_chunk_data_release(&world->memory, load->edits);
  world->loading.count--;
  *load = world->loading.items[world->loading.count];

  const vp_chunk *chunk = vp_map_find(&world->chunks, position);
  bool declined = !chunk || vp_chunk_is(chunk, VP_CHUNK_AWAITED);
  if (declined && !vp_map_put(&world->memory, &world->declined, position, world->round)) {
    return VP_NO_MEMORY;
  }
  return status;
}

vp_status vp_chunk_end_load(vp_world *world, vp_pos chunk, bool keep) {
  vp_load *load = vp_chunk_loading(world, vp_chunk_of(chunk));
  if (!load) {
    return vp_refuse(world, "no load of that chunk has begun");
  }

  vp_lock(world);
  vp_status status = end_load(world, load, keep);
  vp_unlock(world);
  return status;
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
