#include "base/packing.h"

#include <string.h>

#include "base/platform.h"

/* The cells that `assign` takes at a time: a few of the widest vectors, and a divisor of a chunk. */
enum { ASSIGN_CELLS = 128 };

/* One bit of each of eight bytes, as a byte. The multiplier shifts bit 0 of byte i to bit i of the top byte. */
static uint32_t bit_of_each(const uint8_t bytes[8], uint32_t bit) {
  const uint64_t lowest_bits = 0x0101010101010101u;
  const uint64_t multiplier = 0x0102040810204080u;

  /* Compilers make this one load where bytes are little-endian. */
  uint64_t word = bytes[0] | (uint64_t)bytes[1] << 8 | (uint64_t)bytes[2] << 16 | (uint64_t)bytes[3] << 24 |
                  (uint64_t)bytes[4] << 32 | (uint64_t)bytes[5] << 40 | (uint64_t)bytes[6] << 48 |
                  (uint64_t)bytes[7] << 56;
  uint64_t bits = (word >> bit) & lowest_bits;
  return (uint32_t)((bits * multiplier) >> 56);
}

static void portable_extract(vp_plane *out, const uint8_t indices[VP_CHUNK_CELLS], uint32_t bit) {
  for (size_t row = 0; row < VP_CHUNK_ROWS; row++) {
    uint32_t low = bit_of_each(indices + VP_CHUNK * row, bit);
    uint32_t high = bit_of_each(indices + VP_CHUNK * row + 8, bit);
    out->rows[row] = (uint16_t)(low | high << 8);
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
#define TARGET VP_WITH_AVX2_ONLY

/* Shifts the bit to the top of each byte, from where one instruction collects two rows of them. */
TARGET static void avx2_extract(vp_plane *out, const uint8_t indices[VP_CHUNK_CELLS], uint32_t bit) {
  __m128i to_top = _mm_cvtsi32_si128(7 - (int)bit);
  for (size_t row = 0; row < VP_CHUNK_ROWS; row += 2) {
    __m256i bytes = _mm256_loadu_si256((const void *)(indices + VP_CHUNK * row));
    int32_t two_rows = _mm256_movemask_epi8(_mm256_sll_epi16(bytes, to_top));
    memcpy(out->rows + row, &two_rows, sizeof two_rows);
  }
}

#include "base/packing.inc"
#endif

const vp_packing_kernels *vp_choose_packing_kernels(bool portable) {
#ifdef VP_HAS_AVX2
  if (!portable && vp_cpu_has_avx2()) {
    return &avx2_kernels;
  }
#endif
  (void)portable;
  return &portable_kernels;
}
