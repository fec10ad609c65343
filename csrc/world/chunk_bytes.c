#include "world/chunk_bytes.h"

#include <string.h>

#include "base/status.h"
#include "world/chunks.h"
#include "world/materials.h"

/* A record's flags. */
enum { EDITED = 1, AWAITED = 2 };
enum { PLANE_BYTES = 2 * VP_CHUNK_ROWS, CHECKSUM_BYTES = 4 };

/* What an exported chunk starts with. */
static const uint8_t MAGIC[4] = {'V', 'P', 'C', 1};

/* ---- Records ---- */

static void write_words(vp_writer *writer, const uint16_t *words, size_t count) {
  uint8_t *room = vp_write_room(writer, 2 * count);
  if (!room) {
    return;
  }
  for (size_t i = 0; i < count; i++) {
    room[2 * i] = (uint8_t)words[i];
    room[2 * i + 1] = (uint8_t)(words[i] >> 8);
  }
}

static uint16_t word_at(const uint8_t *bytes, size_t index) {
  return (uint16_t)(bytes[2 * index] | bytes[2 * index + 1] << 8);
}

void vp_write_chunk(vp_writer *writer, const vp_chunk *chunk) {
  VP_ASSERT(chunk && !vp_chunk_is(chunk, VP_CHUNK_STORED));
  uint32_t flags = 0;
  if (vp_chunk_is(chunk, VP_CHUNK_EDITED)) {
    flags |= EDITED;
  }
  if (vp_chunk_is(chunk, VP_CHUNK_AWAITED)) {
    flags |= AWAITED;
  }
  vp_write_pos(writer, vp_corner_of(chunk->entry.key));
  vp_write_number(writer, flags, 2);

  vp_chunk_data data = vp_chunk_data_of(chunk);
  uint32_t count;
  const vp_material *palette = vp_chunk_data_palette(&data, &count);
  vp_write_number(writer, count, 2);
  write_words(writer, palette, count);
  if (!data.cells) {
    return;
  }

  /* A reader works out the number of planes from the palette's length. */
  VP_ASSERT(data.cells->bits == vp_palette_bits(count));
  for (uint32_t bit = 0; bit < data.cells->bits; bit++) {
    write_words(writer, data.cells->planes[bit].rows, VP_CHUNK_ROWS);
  }
}

vp_status vp_read_chunk(vp_world *world, vp_reader *reader, vp_chunk_record *record) {
  vp_reader start = *reader;
  vp_pos corner = vp_read_pos(reader);
  uint64_t flags = vp_read_number(reader, 2);
  *record = (vp_chunk_record){.position = vp_chunk_of(corner), .edited = flags & EDITED, .awaited = flags & AWAITED};
  record->count = (uint32_t)vp_read_number(reader, 2);
  record->bits = vp_palette_bits(record->count);
  record->palette = vp_read_bytes(reader, 2 * (uint64_t)record->count);
  record->planes = vp_read_bytes(reader, PLANE_BYTES * (uint64_t)record->bits);
  record->whole = (vp_bytes){start.next, start.left - reader->left};
  if (reader->truncated) {
    return vp_refuse(world, "a chunk is cut short");
  }

  bool valid_flags = flags == 0 || flags == EDITED || flags == (EDITED | AWAITED);
  bool valid_count = record->count > 0 && record->count <= VP_CHUNK_CELLS;
  bool is_corner = vp_index_of(corner) == 0;
  if (!valid_flags || !valid_count || !is_corner) {
    return vp_refuse(world, "a chunk has an impossible header");
  }
  return vp_check_pos(world, corner);
}

static vp_status check_palette(vp_world *world, const vp_chunk_record *record) {
  /* A bit for each material. */
  uint8_t seen[(VP_MAX_MATERIALS + 7) / 8];
  memset(seen, 0, (world->materials.count + 7) / 8);

  for (uint32_t i = 0; i < record->count; i++) {
    vp_material material = word_at(record->palette, i);
    VP_TRY(vp_check_material(world, material));
    uint8_t bit = (uint8_t)(1u << (material % 8));
    if (seen[material / 8] & bit) {
      return vp_refuse(world, "a chunk lists a material twice");
    }
    seen[material / 8] |= bit;
  }
  return VP_OK;
}

/* Whether no cell's index is above the palette's last. It compares 64 cells at a time, from the lowest bit up: an index
 * is above if its bit is higher than the last's, or is the same and the lower bits were above. */
static bool within_palette(const vp_cells *cells) {
  uint32_t last = cells->count - 1u;
  uint64_t any_above = 0;
  for (size_t word = 0; word < VP_CHUNK_CELLS / 64; word++) {
    uint64_t above = 0;
    for (uint32_t bit = 0; bit < cells->bits; bit++) {
      uint64_t ones = vp_plane_word(&cells->planes[bit], word);
      bool last_has_one = last >> bit & 1;
      above = last_has_one ? above & ones : above | ones;
    }
    any_above |= above;
  }
  return !any_above;
}

vp_status vp_record_data(vp_world *world, const vp_chunk_record *record, vp_chunk_data *data) {
  VP_TRY(check_palette(world, record));
  *data = vp_uniform(word_at(record->palette, 0));
  if (!record->bits) {
    return VP_OK;
  }

  vp_material palette[VP_CHUNK_CELLS];
  for (uint32_t i = 0; i < record->count; i++) {
    palette[i] = word_at(record->palette, i);
  }
  vp_cells *cells = vp_cells_create(&world->memory, record->bits, palette, record->count);
  if (!cells) {
    return VP_NO_MEMORY;
  }
  data->cells = cells;

  for (size_t bit = 0; bit < record->bits; bit++) {
    for (size_t row = 0; row < VP_CHUNK_ROWS; row++) {
      cells->planes[bit].rows[row] = word_at(record->planes + PLANE_BYTES * bit, row);
    }
  }
  if (within_palette(cells)) {
    return VP_OK;
  }
  vp_chunk_data_release(&world->memory, *data);
  return vp_refuse(world, "a chunk has a cell that its palette lacks");
}

/* ---- The host's store ---- */

vp_status vp_read_exported(vp_world *world, vp_reader *reader, vp_chunk_record *record, uint32_t *checksum) {
  const uint8_t *start = vp_read_bytes(reader, sizeof MAGIC);
  if (!start || memcmp(start, MAGIC, sizeof MAGIC) != 0) {
    vp_refuse(world, "they are not a stored chunk");
    return VP_INVALID;
  }

  VP_TRY(vp_read_chunk(world, reader, record));
  *checksum = (uint32_t)vp_read_number(reader, CHECKSUM_BYTES);
  if (reader->truncated) {
    return vp_refuse(world, "a chunk is cut short");
  }
  if (*checksum != vp_crc32(start, sizeof MAGIC + record->whole.size)) {
    return vp_refuse(world, "a chunk's checksum does not match");
  }
  return VP_OK;
}

/* The entry of the chunk with this cell, if it is held and not in mid-load; else NULL. */
static vp_chunk *find_exportable(vp_world *world, vp_pos cell) {
  vp_chunk *chunk = vp_map_find(&world->chunks, vp_chunk_of(cell));
  if (!chunk || vp_chunk_is(chunk, VP_CHUNK_STORED) || vp_chunk_loading(world, chunk->entry.key)) {
    return NULL;
  }
  return chunk;
}

/* The writer must be new, with room for VP_MAX_CHUNK_BYTES. Returns the checksum. */
static uint32_t write_exported(vp_writer *writer, const vp_chunk *chunk) {
  vp_write_bytes(writer, MAGIC, sizeof MAGIC);
  vp_write_chunk(writer, chunk);
  VP_ASSERT(writer->size + CHECKSUM_BYTES <= writer->capacity);
  uint32_t checksum = vp_crc32(writer->bytes, writer->size);
  vp_write_number(writer, checksum, CHECKSUM_BYTES);
  return checksum;
}

vp_status vp_chunk_export(vp_world *world, vp_pos chunk, uint8_t bytes[VP_MAX_CHUNK_BYTES], size_t *size) {
  vp_writer writer = {.bytes = bytes, .capacity = VP_MAX_CHUNK_BYTES};
  vp_lock(world);
  const vp_chunk *held = find_exportable(world, chunk);
  if (held) {
    write_exported(&writer, held);
  }
  vp_unlock(world);
  *size = writer.size;
  return held ? VP_OK : VP_NOT_FOUND;
}

/* With the lock held. Nothing is announced: the cells are still what they were, so derived data stays valid. */
static vp_status release(vp_world *world, vp_pos cell, vp_bytes exported) {
  vp_chunk *chunk = find_exportable(world, cell);
  if (!chunk || vp_chunk_is_pinned(world, chunk->entry.key)) {
    return VP_NOT_FOUND;
  }

  uint8_t current[VP_MAX_CHUNK_BYTES];
  vp_writer writer = {.bytes = current, .capacity = sizeof current};
  uint32_t checksum = write_exported(&writer, chunk);
  if (exported.size != writer.size || memcmp(exported.data, current, exported.size) != 0) {
    return VP_NOT_FOUND;
  }

  vp_chunk_drop(chunk, world);
  vp_chunk_set_data(chunk, vp_uniform(VP_UNKNOWN));
  chunk->checksum = checksum;
  chunk->entry.value |= VP_CHUNK_STORED;
  world->stored_count++;
  return VP_OK;
}

vp_status vp_chunk_release(vp_world *world, vp_pos chunk, const uint8_t *bytes, size_t size) {
  vp_lock(world);
  vp_status status = release(world, chunk, (vp_bytes){bytes, size});
  vp_unlock(world);
  return status;
}

/* With the lock held. */
static vp_status restore(vp_world *world, vp_pos position, vp_reader reader) {
  vp_chunk *chunk = vp_map_find(&world->chunks, position);
  if (!vp_chunk_is(chunk, VP_CHUNK_STORED)) {
    return VP_NOT_FOUND;
  }

  vp_chunk_record record;
  uint32_t checksum;
  VP_TRY(vp_read_exported(world, &reader, &record, &checksum));
  if (reader.left) {
    return vp_refuse(world, "more bytes follow the chunk");
  }
  if (!vp_same(record.position, position)) {
    return vp_refuse(world, "they belong to another chunk");
  }
  if (checksum != chunk->checksum) {
    return vp_refuse(world, "they are not what was last put; does another world share the store?");
  }

  vp_chunk_data data;
  VP_TRY(vp_record_data(world, &record, &data));
  VP_ASSERT(world->stored_count > 0 && !chunk->cells);
  world->stored_count--;
  chunk->entry.value &= ~(uint32_t)VP_CHUNK_STORED;
  vp_chunk_set_data(chunk, data);
  vp_chunk_note_use(world, chunk);

  vp_change change = {
      .kind = VP_CHANGED_LOADED, .box = vp_chunk_box(position), .before = vp_uniform(VP_UNKNOWN), .after = data};
  vp_world_announce(world, &change);
  return VP_OK;
}

vp_status vp_chunk_restore(vp_world *world, vp_pos chunk, const uint8_t *bytes, size_t size) {
  vp_lock(world);
  vp_status status = restore(world, vp_chunk_of(chunk), (vp_reader){.next = bytes, .left = size});
  vp_unlock(world);
  return status;
}
