/* Reads a save, trusting none of it. A section is a run of records with no count, and each record goes through the
 * same checks as a host's call, so the work and the memory are bounded by the bytes that are really there. */
#include <string.h>

#include "base/status.h"
#include "world/chunk_bytes.h"
#include "world/chunks.h"
#include "world/save_format.h"

enum { MAX_SECTIONS = 256 };

/* ---- Records ---- */

/* Reads one record, and adds what it describes to the world. */
typedef vp_status record_reader(vp_world *world, vp_reader *reader);

/* NULL for an empty name. A name with no end makes the reader truncated. */
static const char *read_name(vp_reader *reader) {
  const uint8_t *terminator = reader->left ? memchr(reader->next, 0, reader->left) : NULL;
  uint64_t size = terminator ? (uint64_t)(terminator - reader->next) + 1 : UINT64_MAX;
  const char *name = (const char *)vp_read_bytes(reader, size);
  return name && *name ? name : NULL;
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
  vp_pos max = vp_read_pos(reader);
  return (vp_box){min, max};
}

static vp_status check_not_truncated(vp_world *world, const vp_reader *reader) {
  if (reader->truncated) {
    return vp_refuse(world, "a record runs past the end of its section");
  }
  return VP_OK;
}

static vp_status read_material(vp_world *world, vp_reader *reader) {
  const char *tags[VP_MAX_TAGS];
  double boxes[VP_BOX_COORDINATES * VP_MAX_BOXES];
  uint64_t number = vp_read_number(reader, 2);
  vp_material_def def = {.name = read_name(reader), .boxes = boxes};
  def.flags = (uint32_t)vp_read_number(reader, 4);
  def.dig = vp_read_double(reader);
  def.cost = vp_read_double(reader);
  def.tags = read_names(reader, tags);
  def.box_count = (uint32_t)vp_read_number(reader, 2);
  for (uint32_t i = 0; i < VP_BOX_COORDINATES * def.box_count && i < VP_BOX_COORDINATES * VP_MAX_BOXES; i++) {
    boxes[i] = vp_read_double(reader);
  }
  VP_TRY(check_not_truncated(world, reader));

  /* Chunks name materials by number, so each must get the one that it had. Only air is redefined, and comes first. */
  uint32_t next = world->materials.count;
  vp_material material;
  VP_TRY(vp_material_define(world, &def, &material));
  bool is_new = material == next;
  bool is_leading_air = material == VP_AIR && next == VP_FIRST_HOST_MATERIAL;
  if (material != number || !(is_new || is_leading_air)) {
    return vp_refuse(world, "its materials are out of order");
  }
  return VP_OK;
}

static vp_status read_background(vp_world *world, vp_reader *reader) {
  vp_material background = (vp_material)vp_read_number(reader, 2);
  bool had_loader = vp_read_number(reader, 1);
  VP_TRY(check_not_truncated(world, reader));

  /* A world that gains a loader also gains the default background of one. */
  if (world->loads && !had_loader && background == VP_AIR) {
    background = VP_UNKNOWN;
  }
  return vp_world_set_background(world, background);
}

static vp_status read_any_zone(vp_world *world, vp_reader *reader, bool has_applies_to) {
  const char *forbid[VP_MAX_TAGS];
  const char *applies_to[VP_MAX_TAGS];
  vp_zone_def def = {.box = read_box(reader)};
  def.name = read_name(reader);
  def.cost = vp_read_double(reader);
  def.forbid_all = vp_read_number(reader, 1);
  def.forbid = read_names(reader, forbid);
  if (has_applies_to) {
    def.applies_to = read_names(reader, applies_to);
  }
  VP_TRY(check_not_truncated(world, reader));

  vp_id id;
  return vp_zone_add(world, &def, &id);
}

static vp_status read_zone(vp_world *world, vp_reader *reader) {
  return read_any_zone(world, reader, false);
}

static vp_status read_zone_for_some(vp_world *world, vp_reader *reader) {
  return read_any_zone(world, reader, true);
}

static vp_status read_link(vp_world *world, vp_reader *reader) {
  const char *needs[VP_MAX_TAGS];
  vp_box ends = read_box(reader);
  vp_link_def def = {.from = ends.min, .to = ends.max, .name = read_name(reader)};
  def.action = read_name(reader);
  def.cost = vp_read_double(reader);
  def.both_ways = vp_read_number(reader, 1);
  def.needs = read_names(reader, needs);
  VP_TRY(check_not_truncated(world, reader));

  vp_id id;
  return vp_link_add(world, &def, &id);
}

static vp_status read_obstacle(vp_world *world, vp_reader *reader) {
  vp_obstacle_def def = {.box = read_box(reader)};
  def.name = read_name(reader);
  def.material = (vp_material)vp_read_number(reader, 2);
  VP_TRY(check_not_truncated(world, reader));

  vp_id id;
  return vp_obstacle_add(world, &def, &id);
}

static vp_status read_chunk(vp_world *world, vp_reader *reader) {
  vp_chunk_record record;
  VP_TRY(vp_read_chunk(world, reader, &record));
  if (vp_chunk_known(world, vp_corner_of(record.position))) {
    return vp_refuse(world, "it holds a chunk twice");
  }
  vp_chunk_data data;
  VP_TRY(vp_record_data(world, &record, &data));

  vp_lock(world);
  bool put = vp_chunk_put(world, record.position, data);
  if (put && record.awaited) {
    vp_chunk_await(world, record.position);
  }
  if (put && !record.edited) {
    /* Putting it counted as an edit. */
    vp_chunk *chunk = vp_map_find(&world->chunks, record.position);
    VP_ASSERT(chunk);
    chunk->entry.value = VP_CHUNK_KNOWN;
  }
  vp_unlock(world);
  return put ? VP_OK : VP_NO_MEMORY;
}

/* ---- Sections ---- */

typedef struct {
  const uint8_t *name;
  vp_reader contents;
} save_section;

static bool is_named(const save_section *section, const char *name) {
  return memcmp(section->name, name, VP_SECTION_NAME_BYTES) == 0;
}

/* NULL for a section that the core does not read. */
static record_reader *reader_for(const save_section *section) {
  static const struct {
    const char *name;
    record_reader *read;
  } KNOWN[] = {{"MATS", read_material}, {"BACK", read_background}, {"ZONE", read_zone}, {"ZON2", read_zone_for_some},
               {"LINK", read_link},     {"OBST", read_obstacle},   {"CELL", read_chunk}};
  for (size_t i = 0; i < sizeof KNOWN / sizeof *KNOWN; i++) {
    if (is_named(section, KNOWN[i].name)) {
      return KNOWN[i].read;
    }
  }
  return NULL;
}

/* A reader of all that lies between the header and the checksum. */
static vp_reader sections_of(vp_bytes save) {
  size_t size = save.size > VP_SAVE_CHECKSUM_BYTES ? save.size - VP_SAVE_CHECKSUM_BYTES : 0;
  vp_reader sections = {.next = save.data, .left = size};
  vp_read_bytes(&sections, VP_SAVE_HEADER_BYTES);
  return sections;
}

/* False at the end, or if the section is truncated. */
static bool next_section(vp_reader *sections, save_section *section) {
  if (!sections->left) {
    return false;
  }
  section->name = vp_read_bytes(sections, VP_SECTION_NAME_BYTES);
  uint64_t length = vp_read_number(sections, VP_SAVE_LENGTH_BYTES);
  section->contents = (vp_reader){.next = vp_read_bytes(sections, length), .left = (size_t)length};
  return !sections->truncated;
}

/* ---- The whole save ---- */

/* These two give NULL, or what is wrong. */
static const char *check_magic(vp_bytes save) {
  if (!save.size) {
    return "it is empty";
  }
  size_t compared = save.size < VP_SAVE_MAGIC_BYTES ? save.size : VP_SAVE_MAGIC_BYTES;
  if (memcmp(save.data, VP_SAVE_MAGIC, compared) == 0) {
    return NULL;
  }
  bool has_letters = save.size >= 4 && memcmp(save.data + 1, "VXP", 3) == 0;
  return has_letters ? "it was changed in transfer, as if it were text" : "it is not a voxelpath save";
}

static const char *check_frame(vp_bytes save) {
  const char *problem = check_magic(save);
  if (problem) {
    return problem;
  }

  vp_reader header = {.next = save.data, .left = save.size};
  vp_read_bytes(&header, VP_SAVE_MAGIC_BYTES);
  uint64_t version = vp_read_number(&header, VP_SAVE_VERSION_BYTES);
  uint64_t size = vp_read_number(&header, VP_SAVE_LENGTH_BYTES);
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
  vp_reader trailer = {.next = save.data + checked, .left = VP_SAVE_CHECKSUM_BYTES};
  uint64_t checksum = vp_read_number(&trailer, VP_SAVE_CHECKSUM_BYTES);
  if (version == 0 || checksum != vp_crc32(save.data, checked)) {
    return "it is damaged: its checksum does not match";
  }
  return NULL;
}

const char *vp_save_inspect(vp_bytes save, vp_bytes *host) {
  const char *problem = check_frame(save);
  *host = (vp_bytes){save.data, 0};
  if (problem) {
    return problem;
  }

  vp_reader sections = sections_of(save);
  save_section section;
  uint32_t count = 0;
  while (next_section(&sections, &section)) {
    count++;
    bool optional = section.name[0] >= 'a' && section.name[0] <= 'z';
    if (count > MAX_SECTIONS) {
      return "it is past the limit of 256 sections";
    }
    if (!optional && !reader_for(&section)) {
      return "it has a section that needs a newer version of voxelpath";
    }
    if (is_named(&section, "host")) {
      *host = (vp_bytes){section.contents.next, section.contents.left};
    }
  }
  return sections.truncated ? "it is damaged: a section runs past its end" : NULL;
}

static vp_status check_start(vp_world *world, vp_bytes save) {
  if (world->materials.count > VP_FIRST_HOST_MATERIAL || world->chunks.count || world->last_id) {
    return vp_refuse(world, "a save can be read only into a new world");
  }

  vp_bytes host;
  const char *problem = vp_save_inspect(save, &host);
  return problem ? vp_refuse(world, "%s", problem) : VP_OK;
}

/* `*progress` is the offset of the first record that has not been read. */
static vp_status read_section(vp_world *world, vp_bytes save, save_section *section, size_t *progress) {
  record_reader *read = reader_for(section);
  if (!read) {
    return VP_OK;
  }

  size_t start = (size_t)(section->contents.next - save.data);
  if (*progress > start) {
    vp_read_bytes(&section->contents, *progress - start);
  }

  for (uint32_t count = 1; section->contents.left; count++) {
    VP_TRY(read(world, &section->contents));
    *progress = (size_t)(section->contents.next - save.data);
    if (read == read_chunk && count >= VP_SAVE_CHUNKS_BETWEEN_TRIMS && vp_world_over_budget(world)) {
      return VP_PENDING;
    }
  }
  return VP_OK;
}

vp_status vp_deserialize(vp_world *world, vp_bytes save, size_t *progress) {
  if (!*progress) {
    VP_TRY(check_start(world, save));
  }

  vp_reader sections = sections_of(save);
  save_section section;
  while (next_section(&sections, &section)) {
    VP_TRY(read_section(world, save, &section, progress));
  }
  return VP_OK;
}
