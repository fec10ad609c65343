/* What a host does for its world: loading, storing and saving. */
#include <float.h>

#include "rig.h"

static blob *stored(rig *rig, vp_pos chunk) {
  vp_pos min = rig->box.min;
  vp_pos max = rig->box.max;
  vp_box chunks = {{min.x >> 4, min.y >> 4, min.z >> 4}, {max.x >> 4, max.y >> 4, max.z >> 4}};
  vp_pos key = {chunk.x >> 4, chunk.y >> 4, chunk.z >> 4};
  EXPECT(box_has(chunks, key), "a chunk of void is not worth storing");
  return &rig->store[index_in(chunks, key)];
}

static vp_status write_generated(site *site, vp_box box) {
  const rig *rig = site->rig;
  vp_material cells[VP_CHUNK * VP_CHUNK * VP_CHUNK];
  vp_box loadable = {chunk_around(rig->box.min).min, chunk_around(rig->box.max).max};
  if (!box_has(loadable, box.min)) {
    return vp_world_fill(site->world, box, VP_VOID);
  }
  EACH_CELL(pos, box) {
    cells[index_in(box, pos)] = box_has(rig->box, pos) ? rig->generated[index_in(rig->box, pos)] : VP_VOID;
  }
  return vp_world_set_area(site->world, box, cells);
}

static vp_status load(site *site, vp_pos chunk) {
  TRY(vp_chunk_begin_load(site->world, chunk));
  vp_status written = write_generated(site, chunk_around(chunk));
  vp_status ended = vp_chunk_end_load(site->world, chunk, written == VP_OK);
  site->rig->counts.loads++;
  return written == VP_OK ? ended : written;
}

static vp_status restore(site *site, vp_pos chunk) {
  const blob *kept = stored(site->rig, chunk);
  return vp_chunk_restore(site->world, chunk, kept->bytes, kept->size);
}

vp_status serve(site *site) {
  uint32_t count;
  const vp_want *wanted = vp_world_wanted(site->world, &count);
  EXPECT(count > 0, "chunks are needed, but none is wanted");
  vp_want *copy = malloc(count * sizeof *copy);
  memcpy(copy, wanted, count * sizeof *copy);

  vp_status status = VP_OK;
  for (uint32_t i = 0; i < count && status != VP_NO_MEMORY; i++) {
    status = copy[i].stored ? restore(site, copy[i].chunk) : load(site, copy[i].chunk);
    EXPECT(status != VP_INVALID, "%s", vp_world_error(site->world));
  }
  free(copy);
  return status == VP_NO_MEMORY ? status : VP_OK;
}

static void store_chunk(rig *rig, vp_pos chunk) {
  uint8_t bytes[VP_MAX_CHUNK_BYTES];
  blob *kept = stored(rig, chunk);
  vp_box pinned = {chunk_around(rig->pinned.min).min, rig->pinned.max};
  EXPECT(!rig->pin || !box_has(pinned, chunk), "a pinned chunk is to be stored");
  MUST(vp_chunk_export(rig->live.world, chunk, bytes, &kept->size));
  free(kept->bytes);
  kept->bytes = malloc(kept->size);
  memcpy(kept->bytes, bytes, kept->size);
  MUST(vp_chunk_release(rig->live.world, chunk, bytes, kept->size));
  rig->counts.evictions++;
}

void trim(rig *rig) {
  vp_pos chunks[64];
  /* Every third time it has first been cut short, by a deadline that is long past. */
  if (rig->counts.acts % 3 == 2) {
    vp_world_trim_until(rig->live.world, DBL_MIN, chunks, COUNT(chunks));
  }
  uint32_t count = vp_world_trim(rig->live.world, chunks, COUNT(chunks));
  for (uint32_t i = count; i > 0; i--) {
    store_chunk(rig, chunks[i - 1]);
  }
}

vp_status save(site *site, blob *saved) {
  vp_bytes host = {(const uint8_t *)"host", 4};
  vp_bytes none = {0};
  *saved = (blob){0};
  vp_status status = SERVED(site, vp_serialize(site->world, host, none, NULL, 0, &saved->size));
  if (status != VP_LIMIT) {
    return status;
  }
  saved->bytes = malloc(saved->size);
  return vp_serialize(site->world, host, none, saved->bytes, saved->size, &saved->size);
}
