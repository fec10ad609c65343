/* Stored chunks. The input alters an exported chunk. Both its checksum and the world's memory of that are put right,
 * which no store could do, so that the reader is reached. */
#include "../rig/rig.h"
#include "base/bytes.h"
#include "world/world.h"

enum { CHECKSUM_BYTES = 4, HEAD_BYTES = 48 };

static const vp_pos CORNER = {16, -16, 0};

static size_t alter(random_source *dice, uint8_t *bytes, size_t size) {
  while (dice->left > 0) {
    size_t at = roll(dice, one_in(dice, 2) ? 256 : HEAD_BYTES);
    if (at >= HEAD_BYTES) {
      at = (at * 256 + roll(dice, 256)) % VP_MAX_CHUNK_BYTES;
    }
    if (one_in(dice, 16)) {
      size = at < CHECKSUM_BYTES ? CHECKSUM_BYTES : at;
    }
    bytes[at] = (uint8_t)roll(dice, 256);
  }
  return size;
}

static vp_status restore_altered(vp_world *world, const uint8_t *bytes, size_t size) {
  uint32_t checksum = vp_crc32(bytes, size - CHECKSUM_BYTES);
  vp_chunk *chunk = vp_map_find(&world->chunks, vp_chunk_of(CORNER));
  uint32_t true_checksum = chunk->checksum;
  vp_writer exact = {malloc(size), size, 0};
  vp_write_bytes(&exact, bytes, size - CHECKSUM_BYTES);
  vp_write_number(&exact, checksum, CHECKSUM_BYTES);
  chunk->checksum = checksum;

  vp_serialize(world, (vp_bytes){0}, (vp_bytes){exact.bytes, size}, NULL, 0, &(size_t){0});
  vp_status status = vp_chunk_restore(world, CORNER, exact.bytes, size);
  if (status != VP_OK) {
    chunk->checksum = true_checksum;
  }
  free(exact.bytes);
  return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t input_size) {
  random_source dice = {.bytes = input, .left = input_size};
  vp_world *world = vp_world_create(&(vp_world_def){0});
  for (uint32_t material = ROCK; material < MATERIALS; material++) {
    MUST(define_material(world, material, 0));
  }
  MUST(vp_world_set(world, CORNER, VP_AIR));
  int32_t placed = roll_between(&dice, 0, MATERIALS - ROCK);
  for (int32_t i = placed - 1; i >= 0; i--) {
    MUST(vp_world_set(world, (vp_pos){CORNER.x + i, CORNER.y + i, 0}, (vp_material)(ROCK + i)));
  }

  uint8_t exported[VP_MAX_CHUNK_BYTES] = {0};
  uint8_t altered[VP_MAX_CHUNK_BYTES];
  size_t size;
  MUST(vp_chunk_export(world, CORNER, exported, &size));
  MUST(vp_chunk_release(world, CORNER, exported, size));
  memcpy(altered, exported, sizeof altered);
  size_t altered_size = alter(&dice, altered, size);
  if (restore_altered(world, altered, altered_size) != VP_OK) {
    MUST(vp_chunk_restore(world, CORNER, exported, size));
  }

  vp_material cells[VP_CHUNK_CELLS];
  MUST(vp_world_set(world, CORNER, PANE));
  MUST(vp_world_get_area(world, chunk_around(CORNER), cells));
  for (size_t i = 0; i < VP_CHUNK_CELLS; i++) {
    EXPECT((i && cells[i] == cells[i - 1]) || vp_material_get(world, cells[i]), "a cell holds no material");
  }
  vp_world_destroy(world);
  return 0;
}
