/* Reads a save, trusting none of it. A section is a run of records with no count, and each record goes through the
 * same checks as a host's call, so the work and the memory are bounded by the bytes that are really there. */
#include <string.h>

#include "base/status.h"
#include "world/chunk_bytes.h"
#include "world/chunks.h"
#include "world/save_format.h"

enum { MOST_SECTIONS = 256, CHUNKS_BETWEEN_TRIMS = 128 };

typedef vp_status record_reader(vp_world *world, vp_reader *reader);

static const char *read_name(vp_reader *reader) {
  const uint8_t *end = reader->left ? memchr(reader->next, 0, reader->left) : NULL;
  const uint8_t *name = vp_read_bytes(reader, end ? (uint64_t)(end - reader->next) + 1 : UINT64_MAX);
  return name && *name ? (const char *)name : NULL;
}

/* A count past the limit is kept, for the definition's own check to refuse. */
static vp_names read_names(vp_reader *reader, const char *room[VP_MAX_TAGS]) {
  vp_names names = {room, (uint32_t)vp_read_number(reader, 2)};
  for (uint32_t i = 0; i < names.count && i < VP_MAX_TAGS; i++) {
    room[i] = read_name(reader);
  }
  return names;
}

static vp_box read_box(vp_reader *reader) {
  vp_pos min = vp_read_pos(reader);
  return (vp_box){min, vp_read_pos(reader)};
}

static vp_status check_whole(vp_world *world, const vp_reader *reader) {
  return reader->cut ? vp_refuse(world, "a record runs past the end of its section") : VP_OK;
}

static vp_status read_material(vp_world *world, vp_reader *reader) {
  const char *tags[VP_MAX_TAGS];
  double boxes[6 * VP_MAX_BOXES];
  uint64_t number = vp_read_number(reader, 2);
  vp_material_def def = {.name = read_name(reader), .boxes = boxes};
  def.flags = (uint32_t)vp_read_number(reader, 4);
  def.dig = vp_read_double(reader);
  def.cost = vp_read_double(reader);
  def.tags = read_names(reader, tags);
  def.box_count = (uint32_t)vp_read_number(reader, 2);
  for (uint32_t i = 0; i < 6 * def.box_count && i < 6 * VP_MAX_BOXES; i++) {
    boxes[i] = vp_read_double(reader);
  }
  VP_TRY(check_whole(world, reader));
  uint32_t next = world->materials.count;
  vp_material material;
  VP_TRY(vp_material_define(world, &def, &material));
  bool in_order = material == number && (material == next || (material == VP_AIR && next == VP_PLACED + 1));
  return in_order ? VP_OK : vp_refuse(world, "its materials are out of order");
}

/* A world that gains a loader also gains the default background of one. */
static vp_status read_background(vp_world *world, vp_reader *reader) {
  vp_material background = (vp_material)vp_read_number(reader, 2);
  bool had_loader = vp_read_number(reader, 1);
  VP_TRY(check_whole(world, reader));
  return vp_world_set_background(world, world->loads && !had_loader && background == VP_AIR ? VP_UNKNOWN : background);
}

static vp_status read_zone(vp_world *world, vp_reader *reader) {
  const char *forbid[VP_MAX_TAGS];
  vp_zone_def def = {.box = read_box(reader)};
  def.name = read_name(reader);
  def.cost = vp_read_double(reader);
  def.forbid_all = vp_read_number(reader, 1);
  def.forbid = read_names(reader, forbid);
  VP_TRY(check_whole(world, reader));
  return vp_zone_add(world, &def, &(vp_id){0});
}

static vp_status read_link(vp_world *world, vp_reader *reader) {
  const char *needs[VP_MAX_TAGS];
  vp_box ends = read_box(reader);
  vp_link_def def = {.from = ends.min, .to = ends.max, .name = read_name(reader)};
  def.action = read_name(reader);
  def.cost = vp_read_double(reader);
  def.both_ways = vp_read_number(reader, 1);
  def.needs = read_names(reader, needs);
  VP_TRY(check_whole(world, reader));
  return vp_link_add(world, &def, &(vp_id){0});
}

static vp_status read_obstacle(vp_world *world, vp_reader *reader) {
  vp_obstacle_def def = {.box = read_box(reader)};
  def.name = read_name(reader);
  def.material = (vp_material)vp_read_number(reader, 2);
  VP_TRY(check_whole(world, reader));
  return vp_obstacle_add(world, &def, &(vp_id){0});
}

static vp_status read_chunk(vp_world *world, vp_reader *reader) {
  vp_chunk_record record;
  vp_chunk_data data;
  VP_TRY(vp_read_chunk(world, reader, &record));
  if (vp_chunk_known(world, vp_corner_of(record.position))) {
    return vp_refuse(world, "it holds a chunk twice");
  }
  VP_TRY(vp_record_data(world, &record, &data));
  vp_lock(world);
  bool put = vp_chunk_put(world, record.position, data);
  if (put && record.awaited) {
    vp_chunk_await(world, record.position);
  }
  if (put && !record.edited) {
    ((vp_chunk *)vp_map_find(&world->chunks, record.position))->entry.value = VP_CHUNK_KNOWN;
  }
  vp_unlock(world);
  return put ? VP_OK : VP_NO_MEMORY;
}

typedef struct {
  const uint8_t *name;
  vp_reader contents;
} section;

static bool is_named(const section *s, const char *name) {
  return !memcmp(s->name, name, VP_SECTION_NAME_BYTES);
}

/* NULL for a section that the core does not read. */
static record_reader *reader_for(const section *s) {
  static const struct {
    const char *name;
    record_reader *read;
  } KNOWN[] = {{"MATS", read_material}, {"BACK", read_background}, {"ZONE", read_zone},
               {"LINK", read_link},     {"OBST", read_obstacle},   {"CELL", read_chunk}};
  for (size_t i = 0; i < sizeof KNOWN / sizeof *KNOWN; i++) {
    if (is_named(s, KNOWN[i].name)) {
      return KNOWN[i].read;
    }
  }
  return NULL;
}

static vp_reader sections_of(vp_bytes save) {
  vp_reader sections = {.next = save.data,
                        .left = save.size > VP_SAVE_CHECKSUM_BYTES ? save.size - VP_SAVE_CHECKSUM_BYTES : 0};
  vp_read_bytes(&sections, VP_SAVE_HEADER_BYTES);
  return sections;
}

/* False at the end, or if the section is cut. */
static bool next_section(vp_reader *sections, section *s) {
  if (!sections->left) {
    return false;
  }
  s->name = vp_read_bytes(sections, VP_SECTION_NAME_BYTES);
  uint64_t length = vp_read_number(sections, 8);
  s->contents = (vp_reader){.next = vp_read_bytes(sections, length), .left = (size_t)length};
  return !sections->cut;
}

static const char *check_frame(vp_bytes save) {
  if (!save.size) {
    return "it is empty";
  }
  if (memcmp(save.data, VP_SAVE_MAGIC, save.size < VP_SAVE_MAGIC_BYTES ? save.size : VP_SAVE_MAGIC_BYTES) != 0) {
    bool mangled = save.size >= 4 && !memcmp(save.data + 1, "VXP", 3);
    return mangled ? "it was changed in transfer, as if it were text" : "it is not a voxelpath save";
  }
  vp_reader header = {.next = save.data, .left = save.size};
  vp_read_bytes(&header, VP_SAVE_MAGIC_BYTES);
  uint64_t version = vp_read_number(&header, 4);
  uint64_t size = vp_read_number(&header, 8);
  if (version > VP_SAVE_VERSION) {
    return "it was saved by a newer version of voxelpath";
  }
  if (header.left < VP_SAVE_CHECKSUM_BYTES || size > save.size) {
    return "it is cut short";
  }
  if (size < save.size) {
    return "it is damaged: more bytes follow its end";
  }
  size_t checked = save.size - VP_SAVE_CHECKSUM_BYTES;
  uint64_t checksum =
      vp_read_number(&(vp_reader){.next = save.data + checked, .left = VP_SAVE_CHECKSUM_BYTES}, VP_SAVE_CHECKSUM_BYTES);
  return version && checksum == vp_crc32(save.data, checked) ? NULL : "it is damaged: its checksum does not match";
}

const char *vp_save_inspect(vp_bytes save, vp_bytes *host) {
  const char *problem = check_frame(save);
  *host = (vp_bytes){save.data, 0};
  if (problem) {
    return problem;
  }
  vp_reader sections = sections_of(save);
  section s;
  for (uint32_t count = 1; next_section(&sections, &s); count++) {
    bool optional = s.name[0] >= 'a' && s.name[0] <= 'z';
    if (count > MOST_SECTIONS) {
      return "it is past the limit of 256 sections";
    }
    if (!optional && !reader_for(&s)) {
      return "it has a section that needs a newer version of voxelpath";
    }
    if (is_named(&s, "host")) {
      *host = (vp_bytes){s.contents.next, s.contents.left};
    }
  }
  return sections.cut ? "it is damaged: a section runs past its end" : NULL;
}

static vp_status check_start(vp_world *world, vp_bytes save) {
  if (world->materials.count > VP_PLACED + 1 || world->chunks.count || world->last_id) {
    return vp_refuse(world, "a save can be read only into a new world");
  }
  const char *problem = vp_save_inspect(save, &(vp_bytes){0});
  return problem ? vp_refuse(world, "%s", problem) : VP_OK;
}

/* `*progress` is the offset of the first record that has not been read. */
static vp_status read_section(vp_world *world, vp_bytes save, section *s, size_t *progress) {
  record_reader *read = reader_for(s);
  size_t start = (size_t)(s->contents.next - save.data);
  if (*progress > start) {
    vp_read_bytes(&s->contents, *progress - start);
  }
  for (uint32_t count = 1; read && s->contents.left; count++) {
    VP_TRY(read(world, &s->contents));
    *progress = (size_t)(s->contents.next - save.data);
    if (read == read_chunk && count >= CHUNKS_BETWEEN_TRIMS && vp_world_over_budget(world)) {
      return VP_PENDING;
    }
  }
  return VP_OK;
}

vp_status vp_deserialize(vp_world *world, vp_bytes save, size_t *progress) {
  if (!*progress) {
    VP_TRY(check_start(world, save));
  }
  section s;
  for (vp_reader sections = sections_of(save); next_section(&sections, &s);) {
    VP_TRY(read_section(world, save, &s, progress));
  }
  return VP_OK;
}
