#include "base/packing.h"

#include <string.h>

#include "base/platform.h"

/* Gathers one bit of each of eight bytes with a multiplication. */
static uint32_t bit_of_each(const uint8_t b[8], uint32_t bit) {
  uint64_t word = b[0] | (uint64_t)b[1] << 8 | (uint64_t)b[2] << 16 | (uint64_t)b[3] << 24 | (uint64_t)b[4] << 32 |
                  (uint64_t)b[5] << 40 | (uint64_t)b[6] << 48 | (uint64_t)b[7] << 56;
  return (uint32_t)((word >> bit & 0x0101010101010101u) * 0x0102040810204080u >> 56);
}

static void portable_slice(vp_plane *out, const uint8_t labels[VP_CHUNK_CELLS], uint32_t bit) {
  for (size_t row = 0; row < VP_CHUNK_ROWS; row++) {
    out->rows[row] = (uint16_t)(bit_of_each(labels + 16 * row, bit) | bit_of_each(labels + 16 * row + 8, bit) << 8);
  }
}

#define KERNEL(name) portable_##name
#define TARGET
#include "base/packing.inc"
#undef KERNEL
#undef TARGET

#ifdef VP_HAS_AVX2
#include <immintrin.h>

#define KERNEL(name) avx2_##name
#define TARGET __attribute__((target("avx2")))

TARGET static void avx2_slice(vp_plane *out, const uint8_t labels[VP_CHUNK_CELLS], uint32_t bit) {
  __m128i to_top = _mm_cvtsi32_si128(7 - (int)bit);
  for (size_t row = 0; row < VP_CHUNK_ROWS; row += 2) {
    int32_t two_rows =
        _mm256_movemask_epi8(_mm256_sll_epi16(_mm256_loadu_si256((const void *)(labels + 16 * row)), to_top));
    memcpy(out->rows + row, &two_rows, sizeof two_rows);
  }
}

#include "base/packing.inc"
#endif

const vp_packing_kernels *vp_choose_packing_kernels(bool portable) {
  return VP_WIDEST_KERNELS(portable, true);
}
