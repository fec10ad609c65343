#include "world/chunks.h"

#include <string.h>

#include "base/status.h"
#include "world/materials.h"

/* ---- The table ---- */

vp_load *vp_chunk_loading(vp_world *world, vp_pos position) {
  for (uint32_t i = 0; i < world->loading.count; i++) {
    if (vp_same(world->loading.items[i].chunk, position)) {
      return &world->loading.items[i];
    }
  }
  return NULL;
}

/* Whether the chunk's load was declined in that round or a later one. Rounds may wrap. */
static bool declined_since(const vp_world *world, vp_pos position, uint32_t round) {
  uint32_t declined_in = vp_map_value(&world->declined, position);
  return declined_in && (int32_t)(declined_in - round) >= 0;
}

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
  /* A chunk in mid-load counts as declined, so that the loader's own calls never ask for it. */
  return !declined_since(world, position, round) && !vp_chunk_loading((vp_world *)world, position);
}

/* The result is borrowed. */
static vp_chunk_data data_or_background(const vp_world *world, const vp_chunk *chunk) {
  return chunk ? vp_chunk_data_of(chunk) : vp_uniform(world->background);
}

/* Whether derived data was made from what data_or_background() gives. A dropped or stored chunk had other cells. */
static bool knows_cells(const vp_world *world, const vp_chunk *chunk) {
  return chunk ? !vp_chunk_is(chunk, VP_CHUNK_STORED) : !world->loads;
}

/* Updates the flags of a chunk that has been written to, and says what kind of change that was. A loader's writes are
 * the chunk's contents, and no edits. */
static vp_change_kind note_write(vp_world *world, vp_chunk *chunk, bool knew_cells) {
  if (vp_chunk_is(chunk, VP_CHUNK_STORED)) {
    VP_ASSERT(world->stored_count > 0);
    world->stored_count--;
  }

  vp_load *load = vp_chunk_loading(world, chunk->entry.key);
  if (load) {
    load->written = true;
  }
  bool edited = !load || vp_chunk_is(chunk, VP_CHUNK_EDITED);
  chunk->entry.value = VP_CHUNK_KNOWN | (edited ? VP_CHUNK_EDITED : 0);
  vp_chunk_note_use(world, chunk);

  /* A loader may write a chunk in many steps. Those that nobody has seen are all part of the load, and must not pass
   * for edits to the tiles that have outlasted the chunk. */
  bool is_unseen_load = load && !load->awaited && !load->seen;
  if (knew_cells && !is_unseen_load) {
    return VP_CHANGED_CELLS;
  }
  return load ? VP_CHANGED_LOADED : VP_CHANGED_BOX;
}

bool vp_chunk_put(vp_world *world, vp_pos position, vp_chunk_data data) {
  vp_chunk *chunk = vp_map_find(&world->chunks, position);
  vp_change change = {.box = vp_chunk_box(position), .before = data_or_background(world, chunk), .after = data};
  bool knew_cells = knows_cells(world, chunk);
  if (!chunk) {
    chunk = vp_map_add(&world->memory, &world->chunks, position, VP_CHUNK_KNOWN);
  }
  if (!chunk) {
    vp_chunk_data_release(&world->memory, data);
    return false;
  }

  vp_chunk_set_data(chunk, data);
  change.kind = note_write(world, chunk, knew_cells);
  vp_world_announce(world, &change);
  vp_chunk_data_release(&world->memory, change.before);
  return true;
}

void vp_chunk_await(vp_world *world, vp_pos position) {
  vp_chunk *chunk = vp_map_find(&world->chunks, position);
  VP_ASSERT(chunk && !vp_chunk_is(chunk, VP_CHUNK_STORED));
  chunk->entry.value |= VP_CHUNK_AWAITED;
}

/* Whether a chunk is awaited after an edit to part of it. */
static bool will_be_awaited(vp_world *world, vp_pos position) {
  if (!world->loads || world->background != VP_UNKNOWN || vp_chunk_loading(world, position)) {
    return false;
  }
  const vp_chunk *chunk = vp_map_find(&world->chunks, position);
  return !chunk || vp_chunk_is(chunk, VP_CHUNK_AWAITED);
}

/* Takes the lock. The caller releases the result. */
static vp_chunk_data retain_data_at(vp_world *world, vp_pos position) {
  vp_lock(world);
  const vp_chunk *chunk = vp_map_find(&world->chunks, position);
  vp_chunk_data data = vp_chunk_data_retain(data_or_background(world, chunk));
  vp_unlock(world);
  return data;
}

vp_status vp_world_bounds(vp_world *world, vp_box *bounds) {
  *bounds = vp_no_box();
  uint32_t cursor = 0;
  vp_lock(world);
  for (vp_chunk *chunk = vp_map_next(&world->chunks, &cursor); chunk; chunk = vp_map_next(&world->chunks, &cursor)) {
    *bounds = vp_box_union(*bounds, vp_chunk_box(chunk->entry.key));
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

/* ---- Asking for chunks ---- */

typedef enum { FOR_READING, FOR_WRITING, FOR_KEEPING } purpose;

/* With the lock held. A read needs the stored chunks that its box touches, a write those that it covers in part, and a
 * pin all. */
static vp_status list_wanted(vp_world *world, vp_box box, purpose use) {
  world->wanted.count = 0;
  vp_box chunks = vp_box_chunks(box);
  VP_EACH (position, chunks) {
    const vp_chunk *chunk = vp_map_find(&world->chunks, position);
    bool stored = vp_chunk_is(chunk, VP_CHUNK_STORED);
    bool is_overwritten = use == FOR_WRITING && vp_box_holds(box, vp_chunk_box(position));
    bool needed = use == FOR_READING ? stored : !is_overwritten;
    if (!needed || !vp_chunk_askable(world, position, chunk, world->round)) {
      continue;
    }

    if (!VP_PUSH(&world->memory, world->wanted, (vp_want){vp_corner_of(position), stored})) {
      return VP_NO_MEMORY;
    }
    if (world->wanted.count == VP_MAX_WANTED_BY_BOX) {
      break;
    }
  }
  return world->wanted.count ? VP_NEEDS_CHUNKS : VP_OK;
}

/* VP_OK if the host has nothing to give before the box is read or written. */
static vp_status ask_for_chunks(vp_world *world, vp_box box, purpose use) {
  bool may_load = use != FOR_READING && world->loads;
  if (!world->stored_count && !may_load) {
    return VP_OK;
  }

  vp_lock(world);
  vp_status status = list_wanted(world, box, use);
  vp_unlock(world);
  return status;
}

vp_status vp_ask_for_box(vp_world *world, vp_box box) {
  return ask_for_chunks(world, box, FOR_KEEPING);
}

/* ---- Reading ---- */

vp_status vp_world_get(vp_world *world, vp_pos pos, vp_material *material) {
  VP_TRY(vp_check_pos(world, pos));
  VP_TRY(ask_for_chunks(world, (vp_box){pos, pos}, FOR_READING));

  vp_lock(world);
  const vp_chunk *chunk = vp_map_find(&world->chunks, vp_chunk_of(pos));
  *material = vp_chunk_data_get(data_or_background(world, chunk), vp_index_of(pos));
  vp_unlock(world);
  return VP_OK;
}

vp_status vp_world_get_area(vp_world *world, vp_box box, vp_material *cells) {
  VP_TRY(vp_check_box(world, &box, VP_MAX_BOX_CHUNKS));
  VP_TRY(ask_for_chunks(world, box, FOR_READING));

  vp_box chunks = vp_box_chunks(box);
  VP_EACH (position, chunks) {
    vp_chunk_data data = retain_data_at(world, position);
    vp_chunk_data_unpack_into(data, position, box, cells);
    vp_chunk_data_release(&world->memory, data);
  }
  return VP_OK;
}

/* ---- Writing one cell ---- */

/* The finalizer of SplitMix64 (Steele, Lea and Flood, 2014), which is a bijection. */
static uint64_t scramble(uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9u;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EBu;
  return bits ^ bits >> 31;
}

/* Cells get distinct keys if they are nearer than 65,536, and those that one tile reads always are. */
static uint64_t zobrist_key(vp_pos pos, vp_material material) {
  uint64_t cell = (uint64_t)(uint16_t)pos.x << 32 | (uint64_t)(uint16_t)pos.y << 16 | (uint16_t)pos.z;
  return scramble(cell << 16 | material);
}

/* With the lock held. False without memory. */
static bool set_cell(vp_world *world, vp_pos pos, vp_material material) {
  vp_chunk *chunk = vp_map_find(&world->chunks, vp_chunk_of(pos));
  VP_ASSERT(!vp_chunk_is(chunk, VP_CHUNK_STORED));
  vp_chunk_data data = data_or_background(world, chunk);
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

  vp_chunk_set_data(chunk, data);
  vp_change change = {.box = {pos, pos}, .before = vp_uniform(old), .after = vp_uniform(material)};
  change.kind = note_write(world, chunk, true);
  if (change.kind == VP_CHANGED_CELLS) {
    change.zobrist_key = zobrist_key(pos, old) ^ zobrist_key(pos, material);
  }
  vp_world_announce(world, &change);
  return true;
}

vp_status vp_world_set(vp_world *world, vp_pos pos, vp_material material) {
  VP_TRY(vp_check_pos(world, pos));
  VP_TRY(vp_check_material(world, material));
  VP_TRY(ask_for_chunks(world, (vp_box){pos, pos}, FOR_WRITING));

  vp_lock(world);
  bool awaited = will_be_awaited(world, vp_chunk_of(pos));
  bool written = set_cell(world, pos, material);
  if (written && awaited) {
    vp_chunk_await(world, vp_chunk_of(pos));
  }
  vp_unlock(world);
  return written ? VP_OK : VP_NO_MEMORY;
}

/* ---- Writing a box ---- */

/* The box's new cells come from `cells`, or from `bytes` and their `palette`, or else are all `fill`. */
typedef struct {
  vp_box box;
  vp_material fill;
  const vp_material *cells;
  const uint8_t *bytes;
  const int32_t *palette;
} bulk_edit;

static size_t cell_count(vp_box box) {
  return vp_box_offset(box, box.max) + 1;
}

static void copy_row(const bulk_edit *edit, vp_pos start, size_t count, vp_material *row) {
  if (edit->cells) {
    memcpy(row, edit->cells + vp_box_offset(edit->box, start), count * sizeof *row);
  } else if (edit->bytes) {
    const uint8_t *bytes = edit->bytes + vp_box_offset(edit->box, start);
    for (size_t x = 0; x < count; x++) {
      row[x] = (vp_material)edit->palette[bytes[x]];
    }
  } else {
    for (size_t x = 0; x < count; x++) {
      row[x] = edit->fill;
    }
  }
}

/* The bytes of a chunk that lies wholly in the edit's box. */
static vp_byte_chunk bytes_of_chunk(const bulk_edit *edit, vp_pos position) {
  size_t width = (size_t)(edit->box.max.x - edit->box.min.x) + 1;
  size_t height = (size_t)(edit->box.max.y - edit->box.min.y) + 1;
  return (vp_byte_chunk){.bytes = edit->bytes + vp_box_offset(edit->box, vp_corner_of(position)),
                         .row_stride = width,
                         .slice_stride = width * height,
                         .materials = edit->palette};
}

/* Makes what the chunk will hold after the edit, for the caller to own. False without memory. */
static bool make_edited_data(vp_world *world, vp_pos position, const bulk_edit *edit, vp_chunk_data *data) {
  vp_box part = vp_box_intersection(edit->box, vp_chunk_box(position));
  bool whole = vp_box_holds(part, vp_chunk_box(position));
  if (whole && edit->bytes) {
    return vp_chunk_data_pack_bytes(&world->memory, world->packing, bytes_of_chunk(edit, position), data);
  }
  if (whole && !edit->cells) {
    *data = vp_uniform(edit->fill);
    return true;
  }

  vp_material cells[VP_CHUNK_CELLS];
  if (!whole) {
    vp_chunk_data old = retain_data_at(world, position);
    vp_chunk_data_unpack(old, cells);
    vp_chunk_data_release(&world->memory, old);
  }

  size_t width = (size_t)(part.max.x - part.min.x) + 1;
  for (int32_t z = part.min.z; z <= part.max.z; z++) {
    for (int32_t y = part.min.y; y <= part.max.y; y++) {
      vp_pos start = vp_at(part.min.x, y, z);
      copy_row(edit, start, width, cells + vp_index_of(start));
    }
  }
  return vp_chunk_data_pack(&world->memory, cells, data);
}

static vp_status write_chunk(vp_world *world, vp_pos position, const bulk_edit *edit) {
  vp_chunk_data data;
  if (!make_edited_data(world, position, edit, &data)) {
    return VP_NO_MEMORY;
  }

  vp_lock(world);
  bool awaited = !vp_box_holds(edit->box, vp_chunk_box(position)) && will_be_awaited(world, position);
  bool written = vp_chunk_put(world, position, data);
  if (written && awaited) {
    vp_chunk_await(world, position);
  }
  vp_unlock(world);
  return written ? VP_OK : VP_NO_MEMORY;
}

static vp_status write_box(vp_world *world, const bulk_edit *edit) {
  VP_TRY(ask_for_chunks(world, edit->box, FOR_WRITING));
  vp_box chunks = vp_box_chunks(edit->box);
  VP_EACH (position, chunks) {
    VP_TRY(write_chunk(world, position, edit));
  }
  return VP_OK;
}

vp_status vp_world_fill(vp_world *world, vp_box box, vp_material material) {
  VP_TRY(vp_check_box(world, &box, VP_MAX_BOX_CHUNKS));
  VP_TRY(vp_check_material(world, material));
  if (vp_same(box.min, box.max)) {
    return vp_world_set(world, box.min, material);
  }
  return write_box(world, &(bulk_edit){.box = box, .fill = material});
}

vp_status vp_world_set_area(vp_world *world, vp_box box, const vp_material *cells) {
  VP_TRY(vp_check_box(world, &box, VP_MAX_BOX_CHUNKS));
  size_t count = cell_count(box);
  for (size_t i = 0; i < count; i++) {
    if (i == 0 || cells[i] != cells[i - 1]) {
      VP_TRY(vp_check_material(world, cells[i]));
    }
  }
  return write_box(world, &(bulk_edit){.box = box, .cells = cells});
}

void vp_list_byte_values(const vp_world *world, const uint8_t *bytes, size_t count, vp_byte_values *values) {
  world->packing->list_values(values, bytes, count);
}

vp_status vp_world_set_listed_bytes(vp_world *world, vp_box box, const uint8_t *bytes, const vp_byte_values *values,
                                    const int32_t palette[256]) {
  VP_TRY(vp_check_box(world, &box, VP_MAX_BOX_CHUNKS));
  for (uint32_t i = 0; i < values->count; i++) {
    int byte = values->items[i];
    if (palette[byte] < 0) {
      return vp_refuse(world, "the data holds the value %d, which the palette lacks; add palette[%d]", byte, byte);
    }
    VP_TRY(vp_check_material(world, (uint32_t)palette[byte]));
  }

  if (values->count == 1) {
    return write_box(world, &(bulk_edit){.box = box, .fill = (vp_material)palette[values->items[0]]});
  }
  return write_box(world, &(bulk_edit){.box = box, .bytes = bytes, .palette = palette});
}

vp_status vp_world_set_bytes(vp_world *world, vp_box box, const uint8_t *bytes, const int32_t palette[256]) {
  VP_TRY(vp_check_box(world, &box, VP_MAX_BOX_CHUNKS));
  vp_byte_values values;
  vp_list_byte_values(world, bytes, cell_count(box), &values);
  return vp_world_set_listed_bytes(world, box, bytes, &values, palette);
}
