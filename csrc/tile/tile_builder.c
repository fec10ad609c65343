/* Reads across move planes: which of them have a cell. */
#include <string.h>

#include "tile/tile_builder.h"

/* Where the transposed planes have the byte of a cell. */
static uint16_t byte_of(uint32_t cell) {
  const uint16_t probe = 0x100;
  return (uint16_t)((cell & 7) * sizeof(vp_plane) + 2 * (cell >> 4) + ((cell >> 3 & 1) ^ *(const uint8_t *)&probe));
}

uint64_t *vp_tile_builder_masks(vp_tile_builder *builder, const vp_plane *const *planes, uint32_t plane_count,
                                const uint16_t *cells, uint32_t count) {
  size_t words = plane_count ? (plane_count + 63) / 64 : 1;
  uint64_t *masks = vp_plane_eval_take(&builder->plane_eval, count * (words * sizeof *masks + sizeof(uint16_t)));
  if (!masks) return NULL;
  uint16_t *places = (uint16_t *)(masks + count * words);
  memset(masks, 0, count * words * sizeof *masks);
  for (size_t i = 0; i < count; i++) places[i] = byte_of(cells[i]);
  for (uint32_t first = 0; first < plane_count; first += 8) {
    const vp_plane *eight[8];
    bool some = false;
    for (uint32_t i = 0; i < 8; i++) {
      eight[i] = first + i < plane_count && planes[first + i] ? planes[first + i] : &vp_no_cells;
      some |= eight[i] != &vp_no_cells;
    }
    if (!some) continue;
    _Alignas(32) vp_plane turned[8];
    builder->plane_eval.kernels->transpose(turned, eight);
    uint64_t *mask = masks + first / 64, weight = (uint64_t)1 << first % 64;
    for (size_t i = 0; i < count; i++) mask[i * words] |= ((const uint8_t *)turned)[places[i]] * weight;
  }
  return masks;
}
