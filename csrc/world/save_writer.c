/* Writes a save. It takes no lock: it runs on the host's thread, and no other changes what it reads. */
#include <stdlib.h>
#include <string.h>

#include "base/status.h"
#include "world/chunk_bytes.h"
#include "world/chunks.h"
#include "world/save_format.h"

typedef struct {
  vp_pos position;
  vp_bytes stored;     /* its record, if the chunk is not held */
  const vp_load *load; /* if it is in mid-load */
} listed_chunk;

typedef VP_ARRAY(listed_chunk) chunk_list;

static int compare_chunks(const void *a, const void *b) {
  vp_pos first = ((const listed_chunk *)a)->position;
  vp_pos second = ((const listed_chunk *)b)->position;
  return vp_before(second, first) - vp_before(first, second);
}

/* The loader has yet to finish a chunk in mid-load, so of that only the edits that awaited it are kept. */
static vp_status list_chunks(vp_world *world, chunk_list *list) {
  uint32_t cursor = 0;
  if (!VP_RESERVE(&world->memory, *list, (size_t)world->chunks.count + 1)) {
    return VP_NO_MEMORY;
  }
  for (const vp_chunk *chunk; (chunk = vp_map_next(&world->chunks, &cursor));) {
    const vp_load *load = vp_chunk_loading(world, chunk->entry.key);
    if (!load || load->awaited) {
      list->items[list->count++] = (listed_chunk){.position = chunk->entry.key, .load = load};
    }
  }
  qsort(list->items, list->count, sizeof *list->items, compare_chunks);
  return VP_OK;
}

static vp_status take_stored(vp_world *world, chunk_list *list, vp_bytes stored) {
  for (vp_reader reader = {.next = stored.data, .left = stored.size}; reader.left;) {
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

static vp_status ask_for_stored(vp_world *world, const chunk_list *list) {
  world->wanted.count = 0;
  for (uint32_t i = 0; world->stored_count && i < list->count; i++) {
    const listed_chunk *listed = &list->items[i];
    if (listed->stored.size || !(vp_map_value(&world->chunks, listed->position) & VP_CHUNK_STORED)) {
      continue;
    }
    if (!VP_PUSH(&world->memory, world->wanted, (vp_want){vp_corner_of(listed->position), true})) {
      return VP_NO_MEMORY;
    }
  }
  return world->wanted.count ? VP_NEEDS_CHUNKS : VP_OK;
}

static void write_name(vp_writer *writer, const char *name) {
  vp_write_bytes(writer, name ? name : "", name ? strlen(name) + 1 : 1);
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

static void write_materials(vp_writer *writer, const vp_world *world) {
  for (uint32_t material = VP_AIR; material < world->materials.count;
       material = material ? material + 1 : VP_PLACED + 1) {
    const vp_material_def *def = vp_material_get(world, material);
    vp_write_number(writer, material, 2);
    write_name(writer, def->name);
    vp_write_number(writer, def->flags, 4);
    vp_write_double(writer, def->dig);
    vp_write_double(writer, def->cost);
    write_names(writer, def->tags);
    vp_write_number(writer, def->box_count, 2);
    for (uint32_t i = 0; i < 6 * def->box_count; i++) {
      vp_write_double(writer, def->boxes[i]);
    }
  }
}

static void write_background(vp_writer *writer, const vp_world *world) {
  vp_write_number(writer, world->background, 2);
  vp_write_number(writer, world->loads, 1);
}

static void write_zones(vp_writer *writer, const vp_world *world) {
  const vp_zone_def *zone;
  for (uint32_t i = 0; (zone = vp_zone_at(world, i, NULL)); i++) {
    write_feature(writer, zone->box, zone->name);
    vp_write_double(writer, zone->cost);
    vp_write_number(writer, zone->forbid_all, 1);
    write_names(writer, zone->forbid);
  }
}

static void write_links(vp_writer *writer, const vp_world *world) {
  const vp_link_def *link;
  for (uint32_t i = 0; (link = vp_link_at(world, i, NULL)); i++) {
    write_feature(writer, (vp_box){link->from, link->to}, link->name);
    write_name(writer, link->action);
    vp_write_double(writer, link->cost);
    vp_write_number(writer, link->both_ways, 1);
    write_names(writer, link->needs);
  }
}

static void write_obstacles(vp_writer *writer, const vp_world *world) {
  const vp_obstacle_def *obstacle;
  for (uint32_t i = 0; (obstacle = vp_obstacle_at(world, i, NULL)); i++) {
    write_feature(writer, obstacle->box, obstacle->name);
    vp_write_number(writer, obstacle->material, 2);
  }
}

static void write_awaiting_edits(vp_writer *writer, const vp_load *load) {
  vp_chunk edits = {.entry = {load->chunk, VP_CHUNK_KNOWN | VP_CHUNK_EDITED | VP_CHUNK_AWAITED}};
  edits.cells = load->edits.cells;
  edits.uniform = load->edits.uniform;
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

/* Gives a writer for a length that is known only later. */
static vp_writer leave_length(vp_writer *writer) {
  return (vp_writer){vp_write_room(writer, 8), 8, 0};
}

typedef struct {
  vp_writer length;
  size_t start;
} section;

static section begin_section(vp_writer *writer, const char *name) {
  vp_write_bytes(writer, name, VP_SECTION_NAME_BYTES);
  vp_writer length = leave_length(writer);
  return (section){length, writer->size};
}

static void end_section(const vp_writer *writer, section begun) {
  vp_write_number(&begun.length, writer->size - begun.start, 8);
}

static void write_save(vp_writer *writer, const vp_world *world, vp_bytes host, const chunk_list *chunks) {
  static const struct {
    const char *name;
    void (*write)(vp_writer *, const vp_world *);
  } PARTS[] = {{"MATS", write_materials},
               {"BACK", write_background},
               {"ZONE", write_zones},
               {"LINK", write_links},
               {"OBST", write_obstacles}};
  vp_write_bytes(writer, VP_SAVE_MAGIC, VP_SAVE_MAGIC_BYTES);
  vp_write_number(writer, VP_SAVE_VERSION, 4);
  vp_writer total = leave_length(writer);
  section begun = begin_section(writer, "host");
  vp_write_bytes(writer, host.data, host.size);
  end_section(writer, begun);
  for (size_t i = 0; i < sizeof PARTS / sizeof *PARTS; i++) {
    begun = begin_section(writer, PARTS[i].name);
    PARTS[i].write(writer, world);
    end_section(writer, begun);
  }
  begun = begin_section(writer, "CELL");
  write_chunks(writer, world, chunks);
  end_section(writer, begun);
  size_t checked = writer->size;
  vp_writer checksum = {vp_write_room(writer, VP_SAVE_CHECKSUM_BYTES), VP_SAVE_CHECKSUM_BYTES, 0};
  vp_write_number(&total, writer->size, 8);
  if (checksum.bytes) {
    vp_write_number(&checksum, vp_crc32(writer->bytes, checked), VP_SAVE_CHECKSUM_BYTES);
  }
}

vp_status vp_serialize(vp_world *world, vp_bytes host, vp_bytes stored, uint8_t *bytes, size_t capacity, size_t *size) {
  chunk_list chunks = {0};
  vp_writer writer = {bytes, capacity, 0};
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
  return status == VP_OK && writer.size > capacity ? VP_LIMIT : status;
}
