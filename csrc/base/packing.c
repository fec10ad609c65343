#include "base/packing.h"

#include <string.h>

#include "base/platform.h"

/* The cells that `assign` takes at a time: a few of the widest vectors, and a divisor of a chunk. */
enum { ASSIGN_CELLS = 128 };

/* A set of bytes, laid out for a vector shuffle to look up: the top bit of a byte picks a table, its low four bits an
 * entry, and the other three a bit of that. */
typedef struct {
  uint8_t tables[2][16];
} byte_set;

static inline void add_value(vp_byte_values *values, byte_set *seen, uint8_t byte) {
  uint8_t *entry = &seen->tables[byte >> 7][byte & 15];
  uint8_t bit = (uint8_t)(1u << (byte >> 4 & 7));
  if (!(*entry & bit)) {
    *entry |= bit;
    values->items[values->count] = byte;
    values->count++;
  }
}

/* A row's worth of bytes that repeats the one before is skipped at once. */
static void portable_list_values(vp_byte_values *values, const uint8_t *bytes, size_t count) {
  byte_set seen = {{{0}}};
  values->count = 0;
  for (size_t start = 0; start < count; start += VP_CHUNK) {
    bool whole = count - start >= VP_CHUNK;
    if (whole && start > 0 && memcmp(bytes + start, bytes + start - VP_CHUNK, VP_CHUNK) == 0) {
      continue;
    }
    size_t end = whole ? start + VP_CHUNK : count;
    for (size_t i = start; i < end; i++) {
      add_value(values, &seen, bytes[i]);
    }
  }
}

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

/* A bit for each of 32 bytes that is not in the set. A shuffle gives 0 for an index whose top bit is set. */
TARGET static VP_ALWAYS_INLINE uint32_t avx2_unseen(const byte_set *seen, const uint8_t *bytes) {
  const __m256i powers_of_two = _mm256_set1_epi64x((int64_t)0x8040201008040201u);
  __m256i lower_table = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)seen->tables[0]));
  __m256i upper_table = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)seen->tables[1]));

  __m256i block = _mm256_loadu_si256((const void *)bytes);
  __m256i flipped = _mm256_xor_si256(block, _mm256_set1_epi8(INT8_MIN));
  __m256i entries = _mm256_or_si256(_mm256_shuffle_epi8(lower_table, block), _mm256_shuffle_epi8(upper_table, flipped));
  __m256i bits = _mm256_shuffle_epi8(powers_of_two, _mm256_and_si256(_mm256_srli_epi16(block, 4), _mm256_set1_epi8(7)));
  return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_and_si256(entries, bits), _mm256_setzero_si256()));
}

TARGET static void avx2_list_values(vp_byte_values *values, const uint8_t *bytes, size_t count) {
  byte_set seen = {{{0}}};
  values->count = 0;
  size_t start = 0;
  while (count - start >= sizeof(__m256i)) {
    uint32_t unseen = avx2_unseen(&seen, bytes + start);
    if (unseen) {
      add_value(values, &seen, bytes[start + vp_lowest_bit(unseen)]);
    } else {
      start += sizeof(__m256i);
    }
  }
  for (size_t i = start; i < count; i++) {
    add_value(values, &seen, bytes[i]);
  }
}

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

#ifdef VP_HAS_NEON
#include <arm_neon.h>

#define KERNEL(name) neon_##name
#define TARGET

enum { MASK_BITS_PER_BYTE = 4, ROWS_AT_A_TIME = 8 };

/* Four bits for each of sixteen bytes that is not in the set. NEON has no instruction that collects one. */
static VP_ALWAYS_INLINE uint64_t neon_unseen(const byte_set *seen, const uint8_t *bytes) {
  uint8x16_t block = vld1q_u8(bytes);
  uint8x16_t low_bits = vandq_u8(block, vdupq_n_u8(15));
  uint8x16_t in_lower_table = vqtbl1q_u8(vld1q_u8(seen->tables[0]), low_bits);
  uint8x16_t in_upper_table = vqtbl1q_u8(vld1q_u8(seen->tables[1]), low_bits);
  uint8x16_t entries = vbslq_u8(vcltzq_s8(vreinterpretq_s8_u8(block)), in_upper_table, in_lower_table);

  uint8x16_t positions = vandq_u8(vshrq_n_u8(block, 4), vdupq_n_u8(7));
  uint8x16_t bits = vshlq_u8(vdupq_n_u8(1), vreinterpretq_s8_u8(positions));
  uint8x16_t unseen = vceqzq_u8(vandq_u8(entries, bits));
  uint8x8_t mask = vshrn_n_u16(vreinterpretq_u16_u8(unseen), MASK_BITS_PER_BYTE);
  return vget_lane_u64(vreinterpret_u64_u8(mask), 0);
}

static void neon_list_values(vp_byte_values *values, const uint8_t *bytes, size_t count) {
  byte_set seen = {{{0}}};
  values->count = 0;
  size_t start = 0;
  while (count - start >= sizeof(uint8x16_t)) {
    uint64_t unseen = neon_unseen(&seen, bytes + start);
    if (unseen) {
      add_value(values, &seen, bytes[start + vp_lowest_bit(unseen) / MASK_BITS_PER_BYTE]);
    } else {
      start += sizeof(uint8x16_t);
    }
  }
  for (size_t i = start; i < count; i++) {
    add_value(values, &seen, bytes[i]);
  }
}

/* Each cell that has the bit becomes the weight of its place in a byte. Three rounds of adding neighbours sum these. */
static void neon_extract(vp_plane *out, const uint8_t indices[VP_CHUNK_CELLS], uint32_t bit) {
  const uint8x16_t weights = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201u));
  const uint8x16_t wanted = vdupq_n_u8((uint8_t)(1u << bit));
  for (size_t row = 0; row < VP_CHUNK_ROWS; row += ROWS_AT_A_TIME) {
    uint8x16_t sums[ROWS_AT_A_TIME];
    for (size_t i = 0; i < ROWS_AT_A_TIME; i++) {
      sums[i] = vandq_u8(vtstq_u8(vld1q_u8(indices + VP_CHUNK * (row + i)), wanted), weights);
    }
    for (size_t count = ROWS_AT_A_TIME / 2; count > 0; count /= 2) {
      for (size_t i = 0; i < count; i++) {
        sums[i] = vpaddq_u8(sums[2 * i], sums[2 * i + 1]);
      }
    }
    vst1q_u16(out->rows + row, vreinterpretq_u16_u8(sums[0]));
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
#ifdef VP_HAS_NEON
  if (!portable) {
    return &neon_kernels;
  }
#endif
  (void)portable;
  return &portable_kernels;
}
