#include "base/plane.h"

#include <string.h>

enum { FULL_ROW = 0xffff, SLICE_ROWS = 16, HALF_SLICES = VP_CHUNK / 2, WORD_CELLS = 64 };

#define FULL_4_ROWS FULL_ROW, FULL_ROW, FULL_ROW, FULL_ROW
#define FULL_16_ROWS FULL_4_ROWS, FULL_4_ROWS, FULL_4_ROWS, FULL_4_ROWS
#define FULL_64_ROWS FULL_16_ROWS, FULL_16_ROWS, FULL_16_ROWS, FULL_16_ROWS

const vp_plane vp_no_cells = {{0}};
const vp_plane vp_all_cells = {{FULL_64_ROWS, FULL_64_ROWS, FULL_64_ROWS, FULL_64_ROWS}};

/* For every number of two, four or six bits in turn: n plus how many of its bits are set. */
#define COUNTS_2(n) (n), (n) + 1, (n) + 1, (n) + 2
#define COUNTS_4(n) COUNTS_2(n), COUNTS_2((n) + 1), COUNTS_2((n) + 1), COUNTS_2((n) + 2)
#define COUNTS_6(n) COUNTS_4(n), COUNTS_4((n) + 1), COUNTS_4((n) + 1), COUNTS_4((n) + 2)

const uint8_t vp_bits_in_byte[256] = {COUNTS_6(0), COUNTS_6(1), COUNTS_6(1), COUNTS_6(2)};

uint32_t vp_plane_list(const vp_plane *plane, uint16_t *indices) {
  if (plane == &vp_no_cells) {
    return 0;
  }

  uint32_t count = 0;
  for (uint32_t word = 0; word < VP_CHUNK_CELLS / WORD_CELLS; word++) {
    uint32_t first = word * WORD_CELLS;
    uint64_t bits = vp_plane_word(plane, word);

    /* A full word, as in open air, gets a loop that is vectorised. */
    if (bits == UINT64_MAX) {
      for (size_t i = 0; i < WORD_CELLS; i++) {
        indices[count + i] = (uint16_t)(first + (uint32_t)i);
      }
      count += WORD_CELLS;
      continue;
    }

    for (; bits; bits &= bits - 1) {
      indices[count] = (uint16_t)(first + vp_lowest_bit(bits));
      count++;
    }
  }
  return count;
}

/* The row with the cells from `min_x` to `max_x`. */
static VP_ALWAYS_INLINE uint16_t row_between(int32_t min_x, int32_t max_x) {
  return (uint16_t)((2u << max_x) - (1u << min_x));
}

void vp_plane_paint(vp_plane *plane, vp_box local) {
  vp_box clipped = vp_box_intersection(local, vp_chunk_box(vp_at(0, 0, 0)));
  if (vp_box_empty(clipped)) {
    return;
  }

  uint16_t row = row_between(clipped.min.x, clipped.max.x);
  for (int32_t z = clipped.min.z; z <= clipped.max.z; z++) {
    for (int32_t y = clipped.min.y; y <= clipped.max.y; y++) {
      plane->rows[y + SLICE_ROWS * z] |= row;
    }
  }
}

/* 1 << y, as a table, since not every instruction set shifts each element of a vector by its own count. */
static const uint16_t ROW_BITS[SLICE_ROWS] = {1,   2,   4,    8,    16,   32,   64,    128,
                                              256, 512, 1024, 2048, 4096, 8192, 16384, 32768};

/* An empty, a full and an empty slice. Any sixteen rows in a run mask off all that is below, or above, some y. */
static const uint16_t Y_MASKS[3 * SLICE_ROWS] = {[SLICE_ROWS] = FULL_16_ROWS};

#define KERNEL(name) portable_##name
#define TARGET
#include "base/slice_portable.inc"

#include "base/kernels.inc"
#undef KERNEL
#undef TARGET

#ifdef VP_HAS_AVX2
#define KERNEL(name) avx2_##name
#define TARGET VP_WITH_AVX2_ONLY
#include "base/slice_avx2.inc"

#include "base/kernels.inc"
#endif

#ifdef VP_HAS_NEON
#define KERNEL(name) neon_##name
#define TARGET
#include "base/slice_neon.inc"

#include "base/kernels.inc"
#endif

const vp_plane_kernels *vp_choose_plane_kernels(bool portable) {
#ifdef VP_HAS_AVX2
  if (!portable && vp_cpu_has_avx2()) {
    return &avx2_kernels;
  }
#endif
#ifdef VP_HAS_NEON
  if (!portable) {
    return &neon_kernels;
  }
#endif
  (void)portable;
  return &portable_kernels;
}

vp_box vp_plane_bounds(const vp_plane *plane) {
  return portable_bounds(plane, vp_chunk_box(vp_at(0, 0, 0)));
}
