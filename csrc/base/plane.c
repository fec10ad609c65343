#include "base/plane.h"

#include <string.h>

#include "base/platform.h"

#define TIMES4(x) x, x, x, x
#define COUNT2(n) (n), (n) + 1, (n) + 1, (n) + 2
#define COUNT4(n) COUNT2(n), COUNT2((n) + 1), COUNT2((n) + 1), COUNT2((n) + 2)
#define COUNT6(n) COUNT4(n), COUNT4((n) + 1), COUNT4((n) + 1), COUNT4((n) + 2)
#define FULL16 TIMES4(0xffff), TIMES4(0xffff), TIMES4(0xffff), TIMES4(0xffff)
#define FULL64 FULL16, FULL16, FULL16, FULL16

const vp_plane vp_no_cells = {{0}}, vp_all_cells = {{FULL64, FULL64, FULL64, FULL64}};
const uint8_t vp_bits_in_byte[256] = {COUNT6(0), COUNT6(1), COUNT6(1), COUNT6(2)};

uint32_t vp_plane_list(const vp_plane *plane, uint16_t *indices) {
  uint32_t count = 0;
  if (plane == &vp_no_cells) {
    return 0;
  }
  for (uint32_t word = 0; word < 64; word++) {
    uint64_t bits = vp_plane_word(plane, word);
    if (bits == UINT64_MAX) {
      for (size_t i = 0; i < 64; i++) {
        indices[count + i] = (uint16_t)(word * 64 + (uint32_t)i);
      }
      count += 64;
      continue;
    }
    for (; bits; bits &= bits - 1) {
      indices[count++] = (uint16_t)(word * 64 + vp_lowest_bit(bits));
    }
  }
  return count;
}

static int32_t highest_bit(uint32_t bits) {
  int32_t bit = 15;
  while (!(bits >> bit & 1)) {
    bit--;
  }
  return bit;
}

vp_box vp_plane_bounds(const vp_plane *plane) {
  uint32_t xs = 0;
  uint32_t ys = 0;
  uint32_t zs = 0;
  for (uint32_t row = 0; row < VP_CHUNK_ROWS; row++) {
    uint32_t some = plane->rows[row] != 0;
    xs |= plane->rows[row], ys |= some << (row & 15), zs |= some << (row >> 4);
  }
  if (!xs) {
    return vp_no_box();
  }
  return (vp_box){{(int32_t)vp_lowest_bit(xs), (int32_t)vp_lowest_bit(ys), (int32_t)vp_lowest_bit(zs)},
                  {highest_bit(xs), highest_bit(ys), highest_bit(zs)}};
}

void vp_plane_paint(vp_plane *plane, vp_box local) {
  local = vp_box_meet(local, vp_chunk_box(vp_at(0, 0, 0)));
  if (vp_box_empty(local)) {
    return;
  }
  uint16_t bits = (uint16_t)((2u << local.max.x) - (1u << local.min.x));
  for (int32_t z = local.min.z; z <= local.max.z; z++) {
    for (int32_t y = local.min.y; y <= local.max.y; y++) {
      plane->rows[y + 16 * z] |= bits;
    }
  }
}

/* Any sixteen of these rows, as a slice, mask all below or all above some y. */
static const uint16_t WINDOW[48] = {[16] = FULL16};

#define KERNEL(name) portable_##name
#define TARGET
#include "base/slice_portable.inc"

#include "base/kernels.inc"
#undef KERNEL
#undef TARGET

#ifdef VP_HAS_AVX2
#define KERNEL(name) avx2_##name
#define TARGET __attribute__((target("avx2")))
#include "base/slice_avx2.inc"

#include "base/kernels.inc"
#endif

const vp_kernels *vp_choose_kernels(bool portable) {
  return VP_WIDEST_KERNELS(portable, true);
}
