/* Reading and editing cells. Bulk edits take the lock for one chunk at a time, so that workers go on. */
#include "world/chunks.h"

#include <string.h>

#include "base/status.h"
#include "world/materials.h"

vp_load *vp_chunk_loading(vp_world *world, vp_pos position) {
  for (uint32_t i = 0; i < world->loading.count; i++) {
    if (vp_same(world->loading.items[i].chunk, position)) {
      return &world->loading.items[i];
    }
  }
  return NULL;
}

/* A chunk in mid-load counts as declined, so that the loader's own calls never ask for it. */
bool vp_chunk_askable(const vp_world *world, vp_pos position, const vp_chunk *chunk, uint32_t round) {
  if (vp_chunk_is(chunk, VP_CHUNK_STORED)) {
    return true;
  }
  if (chunk && !vp_chunk_is(chunk, VP_CHUNK_AWAITED)) {
    return false;
  }
  if (!world->loads || !vp_in_range(vp_corner_of(position))) {
    return false;
  }
  uint32_t declined = vp_map_value(&world->declined, position);
  return (!declined || (int32_t)(declined - round) < 0) && !vp_chunk_loading((vp_world *)world, position);
}

enum { MOST_WANTED = 256, CHECKED_AT_ONCE = 4096 };

/* Where an edit's cells come from: one material, an array of them, or bytes and a palette. */
typedef struct {
  vp_box box;
  vp_material fill;
  const vp_material *cells;
  const uint8_t *bytes;
  const int32_t *palette;
} source;

static vp_chunk_data block_at(const vp_world *world, const vp_chunk *chunk) {
  return chunk ? vp_chunk_data_of(chunk) : vp_uniform(world->background);
}

/* Notes a write, and says what kind of change it is. */
static vp_change_kind note_write(vp_world *world, vp_chunk *chunk, bool was_held) {
  vp_load *load = vp_chunk_loading(world, chunk->entry.key);
  if (chunk->entry.value & VP_CHUNK_STORED) {
    world->stored_count--;
  }
  chunk->entry.value = VP_CHUNK_KNOWN | (load ? chunk->entry.value & VP_CHUNK_EDITED : VP_CHUNK_EDITED);
  chunk->last_use = ++world->use_clock;
  if (load) {
    load->written = true;
  }
  return was_held ? VP_CHANGED_CELLS : load ? VP_CHANGED_LOADED : VP_CHANGED_BOX;
}

/* Whether derived data was made from what block_at() gives. A dropped or stored chunk had other cells. */
static bool is_held(const vp_world *world, const vp_chunk *chunk) {
  return chunk ? !(chunk->entry.value & VP_CHUNK_STORED) : !world->loads;
}

bool vp_chunk_put(vp_world *world, vp_pos position, vp_chunk_data data) {
  vp_chunk *chunk = vp_map_find(&world->chunks, position);
  vp_change change = {.box = vp_chunk_box(position), .before = block_at(world, chunk), .after = data};
  bool was_held = is_held(world, chunk);
  if (!chunk) {
    chunk = vp_map_add(&world->memory, &world->chunks, position, VP_CHUNK_KNOWN);
  }
  if (!chunk) {
    vp_chunk_data_release(&world->memory, data);
    return false;
  }
  chunk->cells = data.cells;
  chunk->uniform = data.uniform;
  change.kind = note_write(world, chunk, was_held);
  vp_world_announce(world, &change);
  vp_chunk_data_release(&world->memory, change.before);
  return true;
}

/* Whether a chunk is awaited after an edit to part of it. */
static bool will_be_awaited(vp_world *world, vp_pos position) {
  if (!world->loads || world->background != VP_UNKNOWN || vp_chunk_loading(world, position)) {
    return false;
  }
  const vp_chunk *chunk = vp_map_find(&world->chunks, position);
  return !chunk || vp_chunk_is(chunk, VP_CHUNK_AWAITED);
}

void vp_chunk_await(vp_world *world, vp_pos position) {
  ((vp_chunk *)vp_map_find(&world->chunks, position))->entry.value |= VP_CHUNK_AWAITED;
}

static bool want(vp_world *world, vp_pos position, const vp_chunk *chunk) {
  return VP_PUSH(&world->memory, world->wanted, (vp_want){vp_corner_of(position), vp_chunk_is(chunk, VP_CHUNK_STORED)});
}

/* Asks for the chunks that the box covers only in part; for a read, for the stored ones that it touches. */
static vp_status ask_for(vp_world *world, vp_box box, bool reading) {
  if (!world->stored_count && (reading || !world->loads)) {
    return VP_OK;
  }
  vp_box chunks = vp_box_chunks(box);
  bool failed = false;
  world->wanted.count = 0;
  vp_lock(world);
  VP_EACH (position, chunks) {
    const vp_chunk *chunk = vp_map_find(&world->chunks, position);
    if (reading ? !vp_chunk_is(chunk, VP_CHUNK_STORED) : vp_box_holds(box, vp_chunk_box(position))) {
      continue;
    }
    if (vp_chunk_askable(world, position, chunk, world->round)) {
      failed = !want(world, position, chunk);
    }
    if (failed || world->wanted.count == MOST_WANTED) {
      break;
    }
  }
  vp_unlock(world);
  return failed ? VP_NO_MEMORY : world->wanted.count ? VP_NEEDS_CHUNKS : VP_OK;
}

static vp_chunk_data hold_block(vp_world *world, vp_pos position) {
  vp_lock(world);
  vp_chunk_data data = vp_chunk_data_retain(block_at(world, vp_map_find(&world->chunks, position)));
  vp_unlock(world);
  return data;
}

vp_status vp_world_get(vp_world *world, vp_pos pos, vp_material *material) {
  VP_TRY(vp_check_pos(world, pos));
  VP_TRY(ask_for(world, (vp_box){pos, pos}, true));
  vp_lock(world);
  *material = vp_chunk_data_get(block_at(world, vp_map_find(&world->chunks, vp_chunk_of(pos))), vp_index_of(pos));
  vp_unlock(world);
  return VP_OK;
}

static bool set_cell(vp_world *world, vp_pos pos, vp_material material) {
  vp_chunk *chunk = vp_map_find(&world->chunks, vp_chunk_of(pos));
  vp_chunk_data data = block_at(world, chunk);
  vp_material old = vp_chunk_data_get(data, vp_index_of(pos));
  if (chunk && old == material) {
    return true;
  }
  if (!vp_chunk_data_set(&world->memory, &data, vp_index_of(pos), material)) {
    return false;
  }
  if (!chunk) {
    return vp_chunk_put(world, vp_chunk_of(pos), data);
  }
  chunk->cells = data.cells;
  chunk->uniform = data.uniform;
  vp_world_announce(world,
                    &(vp_change){note_write(world, chunk, true), {pos, pos}, vp_uniform(old), vp_uniform(material)});
  return true;
}

vp_status vp_world_set(vp_world *world, vp_pos pos, vp_material material) {
  VP_TRY(vp_check_pos(world, pos));
  VP_TRY(vp_check_material(world, material));
  VP_TRY(ask_for(world, (vp_box){pos, pos}, false));
  vp_lock(world);
  bool awaited = will_be_awaited(world, vp_chunk_of(pos)), done = set_cell(world, pos, material);
  if (done && awaited) {
    vp_chunk_await(world, vp_chunk_of(pos));
  }
  vp_unlock(world);
  return done ? VP_OK : VP_NO_MEMORY;
}

static size_t offset_in(vp_box box, vp_pos pos) {
  size_t wide = (size_t)(box.max.x - box.min.x) + 1;
  size_t high = (size_t)(box.max.y - box.min.y) + 1;
  return (size_t)(pos.x - box.min.x) + wide * ((size_t)(pos.y - box.min.y) + high * (size_t)(pos.z - box.min.z));
}

static void copy_row(const source *from, vp_pos start, size_t count, vp_material *row) {
  if (from->cells) {
    memcpy(row, from->cells + offset_in(from->box, start), count * sizeof *row);
    return;
  }
  const uint8_t *bytes = from->bytes ? from->bytes + offset_in(from->box, start) : NULL;
  for (size_t x = 0; x < count; x++) {
    row[x] = bytes ? (vp_material)from->palette[bytes[x]] : from->fill;
  }
}

static bool compose(vp_world *world, vp_pos position, const source *from, vp_chunk_data *data) {
  vp_box part = vp_box_meet(from->box, vp_chunk_box(position));
  bool whole = vp_box_holds(part, vp_chunk_box(position));
  *data = vp_uniform(from->fill);
  if (whole && !from->cells && !from->bytes) {
    return true;
  }
  if (whole && from->bytes) {
    size_t first = offset_in(from->box, part.min);
    size_t row_stride = offset_in(from->box, vp_raised(part.min, 1)) - first;
    size_t slice_stride = offset_in(from->box, vp_add(part.min, vp_at(0, 0, 1))) - first;
    return vp_chunk_data_pack_bytes(&world->memory, world->packing,
                                    (vp_byte_chunk){from->bytes + first, row_stride, slice_stride, from->palette},
                                    data);
  }
  vp_material cells[VP_CHUNK_CELLS];
  if (!whole) {
    vp_chunk_data old = hold_block(world, position);
    vp_chunk_data_unpack(old, cells);
    vp_chunk_data_release(&world->memory, old);
  }
  for (vp_pos row = part.min; row.z <= part.max.z; row.z++) {
    for (row.y = part.min.y; row.y <= part.max.y; row.y++) {
      copy_row(from, row, (size_t)(part.max.x - part.min.x) + 1, cells + vp_index_of(row));
    }
  }
  return vp_chunk_data_pack(&world->memory, cells, data);
}

static vp_status write_box(vp_world *world, const source *from) {
  VP_TRY(ask_for(world, from->box, false));
  vp_box chunks = vp_box_chunks(from->box);
  VP_EACH (position, chunks) {
    vp_chunk_data data;
    if (!compose(world, position, from, &data)) {
      return VP_NO_MEMORY;
    }
    vp_lock(world);
    bool awaited = !vp_box_holds(from->box, vp_chunk_box(position)) && will_be_awaited(world, position);
    bool done = vp_chunk_put(world, position, data);
    if (done && awaited) {
      vp_chunk_await(world, position);
    }
    vp_unlock(world);
    if (!done) {
      return VP_NO_MEMORY;
    }
  }
  return VP_OK;
}

vp_status vp_world_fill(vp_world *world, vp_box box, vp_material material) {
  VP_TRY(vp_check_box(world, &box, VP_MAX_BOX_CHUNKS));
  VP_TRY(vp_check_material(world, material));
  if (vp_same(box.min, box.max)) {
    return vp_world_set(world, box.min, material);
  }
  return write_box(world, &(source){.box = box, .fill = material});
}

vp_status vp_world_set_area(vp_world *world, vp_box box, const vp_material *cells) {
  VP_TRY(vp_check_box(world, &box, VP_MAX_BOX_CHUNKS));
  for (size_t i = 0, count = offset_in(box, box.max) + 1; i < count; i++) {
    if (!i || cells[i] != cells[i - 1]) {
      VP_TRY(vp_check_material(world, cells[i]));
    }
  }
  return write_box(world, &(source){.box = box, .cells = cells});
}

static void note_bytes(const uint8_t *bytes, size_t count, bool seen[256]) {
  size_t i = 0;
  for (; i + 16 <= count; i += 16) {
    if (i && !memcmp(bytes + i, bytes + i - 16, 16)) {
      continue;
    }
    for (size_t k = i; k < i + 16; k++) {
      seen[bytes[k]] = true;
    }
  }
  for (; i < count; i++) {
    seen[bytes[i]] = true;
  }
}

/* Marks the values that occur and might be refused. A run is passed over if all from its least to its most are good. */
static void note_suspect_bytes(const vp_world *world, const uint8_t *bytes, size_t count, const int32_t palette[256],
                               bool seen[256]) {
  uint16_t bad_before[257] = {0};
  for (int byte = 0; byte < 256; byte++) {
    bad_before[byte + 1] = bad_before[byte] + !vp_material_get(world, (uint32_t)palette[byte]);
  }
  for (size_t size; count; bytes += size, count -= size) {
    size = count < CHECKED_AT_ONCE ? count : CHECKED_AT_ONCE;
    vp_byte_span span = world->packing->span(bytes, size);
    if (bad_before[span.least] != bad_before[span.most + 1]) {
      note_bytes(bytes, size, seen);
    }
  }
}

vp_status vp_world_set_bytes(vp_world *world, vp_box box, const uint8_t *bytes, const int32_t palette[256]) {
  VP_TRY(vp_check_box(world, &box, VP_MAX_BOX_CHUNKS));
  bool seen[256] = {false};
  note_suspect_bytes(world, bytes, offset_in(box, box.max) + 1, palette, seen);
  for (int byte = 0; byte < 256; byte++) {
    if (!seen[byte]) {
      continue;
    }
    if (palette[byte] < 0) {
      return vp_refuse(world, "the data holds the value %d, which the palette lacks; add palette[%d]", byte, byte);
    }
    VP_TRY(vp_check_material(world, (uint32_t)palette[byte]));
  }
  return write_box(world, &(source){.box = box, .bytes = bytes, .palette = palette});
}

vp_status vp_world_get_area(vp_world *world, vp_box box, vp_material *cells) {
  VP_TRY(vp_check_box(world, &box, VP_MAX_BOX_CHUNKS));
  VP_TRY(ask_for(world, box, true));
  vp_box chunks = vp_box_chunks(box);
  VP_EACH (position, chunks) {
    vp_box part = vp_box_meet(box, vp_chunk_box(position));
    vp_chunk_data data = hold_block(world, position);
    for (vp_pos start = part.min; start.z <= part.max.z; start.z++) {
      for (start.y = part.min.y; start.y <= part.max.y; start.y++) {
        vp_material row[16];
        vp_chunk_data_unpack_row(data, vp_index_of(start) >> 4, row);
        memcpy(cells + offset_in(box, start), row + (start.x & 15),
               ((size_t)(part.max.x - part.min.x) + 1) * sizeof *row);
      }
    }
    vp_chunk_data_release(&world->memory, data);
  }
  return VP_OK;
}

vp_status vp_world_bounds(vp_world *world, vp_box *bounds) {
  uint32_t cursor = 0;
  *bounds = vp_no_box();
  vp_lock(world);
  for (vp_chunk *chunk; (chunk = vp_map_next(&world->chunks, &cursor));) {
    *bounds = vp_box_join(*bounds, vp_chunk_box(chunk->entry.key));
  }
  vp_unlock(world);
  return vp_box_empty(*bounds) ? VP_NOT_FOUND : VP_OK;
}

vp_status vp_world_set_background(vp_world *world, vp_material material) {
  VP_TRY(vp_check_material(world, material));
  vp_lock(world);
  world->background = material;
  vp_world_announce(world, &(vp_change){.kind = VP_CHANGED_ALL});
  vp_unlock(world);
  return VP_OK;
}

vp_material vp_world_background(const vp_world *world) {
  return world->background;
}
