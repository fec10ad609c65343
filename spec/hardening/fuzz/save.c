/* Saves. The input is the sections; the frame and the checksum are put around them, so that the reader is reached. */
#include "../rig/rig.h"
#include "base/bytes.h"
#include "world/save_format.h"

static vp_status read_save(site *site, blob saved, size_t budget) {
  size_t progress = 0;
  vp_status status;
  site->world = vp_world_create(&(vp_world_def){.memory = budget});
  do {
    status = vp_deserialize(site->world, (vp_bytes){saved.bytes, saved.size}, &progress);
  } while (status == VP_PENDING);
  EXPECT(status == VP_OK || (status == VP_INVALID && *vp_world_error(site->world)), "reading gives %d", status);
  return status;
}

static blob framed(const uint8_t *sections, size_t size) {
  size_t total = VP_SAVE_HEADER_BYTES + size + VP_SAVE_CHECKSUM_BYTES;
  vp_writer writer = {malloc(total), total, 0};
  vp_write_bytes(&writer, VP_SAVE_MAGIC, VP_SAVE_MAGIC_BYTES);
  vp_write_number(&writer, VP_SAVE_VERSION, 4);
  vp_write_number(&writer, total, 8);
  vp_write_bytes(&writer, sections, size);
  vp_write_number(&writer, vp_crc32(writer.bytes, writer.size), VP_SAVE_CHECKSUM_BYTES);
  return (blob){writer.bytes, total};
}

/* What was opened can be searched, and saved in a form that opens to the same again. */
static void use(site *opened) {
  vp_box bounds = {0};
  trip_def trip = {.query = {.goal_count = 1, .max_work = 200, .partial = true}};
  vp_path *path;
  if (vp_world_bounds(opened->world, &bounds) == VP_OK) {
    trip.query.from = bounds.min;
    trip.goals[0].pos = bounds.min;
  }
  if (trip.query.from.y < 1000) {
    trip.query.from.y += 4;
  }
  MUST(vp_agent_create(opened->world, stock_agent(1), &opened->agents[0]));
  search_on(opened, &trip, &path);

  site again = {0};
  blob first;
  blob second;
  MUST(save(opened, &first));
  MUST(read_save(&again, first, 0));
  MUST(save(&again, &second));
  EXPECT(first.size == second.size && memcmp(first.bytes, second.bytes, first.size) == 0, "a save changes when opened");
  free(first.bytes);
  free(second.bytes);
  vp_world_destroy(again.world);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  vp_save_inspect((vp_bytes){bytes, size}, &(vp_bytes){0});
  site opened = {0};
  blob saved = framed(bytes, size);
  if (read_save(&opened, saved, size % 2) == VP_OK) {
    use(&opened);
  }
  vp_world_destroy(opened.world);
  free(saved.bytes);
  return 0;
}

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);

/* Mutation alone would take long to find a whole save, so now and then it starts from a real one. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed) {
  if (size > 16 && seed % 512 != 0) {
    return LLVMFuzzerMutate(bytes, size, capacity);
  }
  rig rig;
  random_source dice = {.state = seed};
  blob saved;
  rig_open(&rig, (rig_options){.size = {6, 6, 6}, .terrain = seed, .sampling = 1});
  for (int i = 0; i < 6; i++) {
    play(&rig, change_feature, &dice);
  }
  MUST(save(&rig.live, &saved));
  size = saved.size - VP_SAVE_HEADER_BYTES - VP_SAVE_CHECKSUM_BYTES;
  if (size > capacity) {
    size = capacity;
  }
  memcpy(bytes, saved.bytes + VP_SAVE_HEADER_BYTES, size);
  free(saved.bytes);
  rig_close(&rig);
  return size;
}
