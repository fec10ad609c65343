/* Writes a save. Chunks go in the order of their positions, so the bytes do not depend on the history of the map that
 * holds them. It takes no lock: it runs on the host's thread, and no other changes what it reads. */
#include <stdlib.h>
#include <string.h>

#include "base/status.h"
#include "world/chunk_bytes.h"
#include "world/chunks.h"
#include "world/save_format.h"

/* ---- Listing the chunks ---- */

typedef struct {
  vp_pos position;
  vp_bytes stored;     /* its record, if the chunk is not held */
  const vp_load *load; /* if it is in mid-load */
} listed_chunk;

typedef VP_ARRAY(listed_chunk) chunk_list;

static int compare_chunks(const void *a, const void *b) {
  vp_pos first = ((const listed_chunk *)a)->position;
  vp_pos second = ((const listed_chunk *)b)->position;
  if (vp_same(first, second)) {
    return 0;
  }
  return vp_before(first, second) ? -1 : 1;
}

/* The loader has yet to finish a chunk in mid-load, so of that only the edits that awaited it are kept. */
static vp_status list_chunks(vp_world *world, chunk_list *list) {
  /* One more, so that the array is never NULL, which qsort() and bsearch() forbid. */
  if (!VP_RESERVE(&world->memory, *list, (size_t)world->chunks.count + 1)) {
    return VP_NO_MEMORY;
  }

  uint32_t cursor = 0;
  for (vp_chunk *chunk = vp_map_next(&world->chunks, &cursor); chunk; chunk = vp_map_next(&world->chunks, &cursor)) {
    const vp_load *load = vp_chunk_loading(world, chunk->entry.key);
    if (!load || load->awaited) {
      list->items[list->count] = (listed_chunk){.position = chunk->entry.key, .load = load};
      list->count++;
    }
  }
  qsort(list->items, list->count, sizeof *list->items, compare_chunks);
  return VP_OK;
}

/* Matches the exported chunks that the host has passed to the stored ones. Any that are out of date are ignored. */
static vp_status take_stored(vp_world *world, chunk_list *list, vp_bytes stored) {
  vp_reader reader = {.next = stored.data, .left = stored.size};
  while (reader.left) {
    vp_chunk_record record;
    uint32_t checksum;
    VP_TRY(vp_read_exported(world, &reader, &record, &checksum));

    listed_chunk key = {.position = record.position};
    listed_chunk *listed = bsearch(&key, list->items, list->count, sizeof key, compare_chunks);
    const vp_chunk *chunk = vp_map_find(&world->chunks, record.position);
    if (listed && vp_chunk_is(chunk, VP_CHUNK_STORED) && chunk->checksum == checksum) {
      listed->stored = record.whole;
    }
  }
  return VP_OK;
}

/* Asks for the stored chunks whose bytes are still missing. */
static vp_status ask_for_stored(vp_world *world, const chunk_list *list) {
  world->wanted.count = 0;
  if (!world->stored_count) {
    return VP_OK;
  }

  for (uint32_t i = 0; i < list->count; i++) {
    const listed_chunk *listed = &list->items[i];
    const vp_chunk *chunk = vp_map_find(&world->chunks, listed->position);
    if (listed->stored.size || !vp_chunk_is(chunk, VP_CHUNK_STORED)) {
      continue;
    }
    if (!VP_PUSH(&world->memory, world->wanted, (vp_want){vp_corner_of(listed->position), true})) {
      return VP_NO_MEMORY;
    }
  }
  return world->wanted.count ? VP_NEEDS_CHUNKS : VP_OK;
}

/* ---- Records ---- */

/* NULL is written as an empty name. */
static void write_name(vp_writer *writer, const char *name) {
  const char *text = name ? name : "";
  vp_write_bytes(writer, text, strlen(text) + 1);
}

static void write_names(vp_writer *writer, vp_names names) {
  vp_write_number(writer, names.count, 2);
  for (uint32_t i = 0; i < names.count; i++) {
    write_name(writer, names.names[i]);
  }
}

/* Starts a record of a zone, a link or an obstacle. */
static void write_feature(vp_writer *writer, vp_box box, const char *name) {
  vp_write_pos(writer, box.min);
  vp_write_pos(writer, box.max);
  write_name(writer, name);
}

static void write_material(vp_writer *writer, const vp_world *world, uint32_t material) {
  const vp_material_def *def = vp_material_get(world, material);
  vp_write_number(writer, material, 2);
  write_name(writer, def->name);
  vp_write_number(writer, def->flags, 4);
  vp_write_double(writer, def->dig);
  vp_write_double(writer, def->cost);
  write_names(writer, def->tags);
  vp_write_number(writer, def->box_count, 2);
  for (uint32_t i = 0; i < VP_BOX_COORDINATES * def->box_count; i++) {
    vp_write_double(writer, def->boxes[i]);
  }
}

/* Of the built-in materials, only air can have been redefined. */
static void write_materials(vp_writer *writer, const vp_world *world) {
  write_material(writer, world, VP_AIR);
  for (uint32_t material = VP_FIRST_HOST_MATERIAL; material < world->materials.count; material++) {
    write_material(writer, world, material);
  }
}

static void write_background(vp_writer *writer, const vp_world *world) {
  vp_write_number(writer, world->background, 2);
  vp_write_number(writer, world->loads, 1);
}

static bool has_zone_for_some(const vp_world *world) {
  for (uint32_t i = 0; i < world->zones.count; i++) {
    if (world->zones.items[i].applies_to.count > 0) {
      return true;
    }
  }
  return false;
}

static void write_zones(vp_writer *writer, const vp_world *world) {
  bool has_applies_to = has_zone_for_some(world);
  for (uint32_t i = 0; i < world->zones.count; i++) {
    const vp_zone_def *zone = &world->zones.items[i].zone;
    write_feature(writer, zone->box, zone->name);
    vp_write_double(writer, zone->cost);
    vp_write_number(writer, zone->forbid_all, 1);
    write_names(writer, zone->forbid);
    if (has_applies_to) {
      write_names(writer, zone->applies_to);
    }
  }
}

static void write_links(vp_writer *writer, const vp_world *world) {
  for (uint32_t i = 0; i < world->links.count; i++) {
    const vp_link_def *link = &world->links.items[i].link;
    write_feature(writer, (vp_box){link->from, link->to}, link->name);
    write_name(writer, link->action);
    vp_write_double(writer, link->cost);
    vp_write_number(writer, link->both_ways, 1);
    write_names(writer, link->needs);
  }
}

static void write_obstacles(vp_writer *writer, const vp_world *world) {
  for (uint32_t i = 0; i < world->obstacles.count; i++) {
    const vp_obstacle_def *obstacle = &world->obstacles.items[i].obstacle;
    write_feature(writer, obstacle->box, obstacle->name);
    vp_write_number(writer, obstacle->material, 2);
  }
}

static void write_awaiting_edits(vp_writer *writer, const vp_load *load) {
  vp_chunk edits = {.entry = {load->chunk, VP_CHUNK_KNOWN | VP_CHUNK_EDITED | VP_CHUNK_AWAITED}};
  vp_chunk_set_data(&edits, load->edits);
  vp_write_chunk(writer, &edits);
}

static void write_chunks(vp_writer *writer, const vp_world *world, const chunk_list *list) {
  for (const listed_chunk *listed = list->items; listed < list->items + list->count; listed++) {
    if (listed->stored.size) {
      vp_write_bytes(writer, listed->stored.data, listed->stored.size);
    } else if (listed->load) {
      write_awaiting_edits(writer, listed->load);
    } else {
      vp_write_chunk(writer, vp_map_find(&world->chunks, listed->position));
    }
  }
}

/* ---- The whole save ---- */

/* Skips a field whose value is known only later, and returns a writer for it. */
static vp_writer reserve_field(vp_writer *writer, size_t size) {
  return (vp_writer){.bytes = vp_write_room(writer, size), .capacity = size};
}

typedef struct {
  vp_writer length;
  size_t start; /* of its contents */
} open_section;

static open_section begin_section(vp_writer *writer, const char *name) {
  vp_write_bytes(writer, name, VP_SECTION_NAME_BYTES);
  vp_writer length = reserve_field(writer, VP_SAVE_LENGTH_BYTES);
  return (open_section){length, writer->size};
}

static void end_section(const vp_writer *writer, open_section section) {
  vp_write_number(&section.length, writer->size - section.start, VP_SAVE_LENGTH_BYTES);
}

static void write_save(vp_writer *writer, const vp_world *world, vp_bytes host, const chunk_list *chunks) {
  /* A world that needs no newer section stays open to older readers. */
  const struct {
    const char *name;
    void (*write)(vp_writer *, const vp_world *);
  } sections[] = {{"MATS", write_materials},
                  {"BACK", write_background},
                  {has_zone_for_some(world) ? "ZON2" : "ZONE", write_zones},
                  {"LINK", write_links},
                  {"OBST", write_obstacles}};

  vp_write_bytes(writer, VP_SAVE_MAGIC, VP_SAVE_MAGIC_BYTES);
  vp_write_number(writer, VP_SAVE_VERSION, VP_SAVE_VERSION_BYTES);
  vp_writer total_length = reserve_field(writer, VP_SAVE_LENGTH_BYTES);

  open_section section = begin_section(writer, "host");
  vp_write_bytes(writer, host.data, host.size);
  end_section(writer, section);

  for (size_t i = 0; i < sizeof sections / sizeof *sections; i++) {
    section = begin_section(writer, sections[i].name);
    sections[i].write(writer, world);
    end_section(writer, section);
  }

  section = begin_section(writer, "CELL");
  write_chunks(writer, world, chunks);
  end_section(writer, section);

  size_t checked = writer->size;
  vp_writer checksum = reserve_field(writer, VP_SAVE_CHECKSUM_BYTES);
  vp_write_number(&total_length, writer->size, VP_SAVE_LENGTH_BYTES);
  if (checksum.bytes) {
    vp_write_number(&checksum, vp_crc32(writer->bytes, checked), VP_SAVE_CHECKSUM_BYTES);
  }
}

vp_status vp_serialize(vp_world *world, vp_bytes host, vp_bytes stored, uint8_t *bytes, size_t capacity, size_t *size) {
  chunk_list chunks = {0};
  vp_writer writer = {.bytes = bytes, .capacity = capacity};
  vp_status status = list_chunks(world, &chunks);
  if (status == VP_OK) {
    status = take_stored(world, &chunks, stored);
  }
  if (status == VP_OK) {
    status = ask_for_stored(world, &chunks);
  }
  if (status == VP_OK) {
    write_save(&writer, world, host, &chunks);
  }
  VP_DISCARD(&world->memory, chunks);

  *size = writer.size;
  if (status == VP_OK && writer.size > capacity) {
    return VP_LIMIT;
  }
  return status;
}
