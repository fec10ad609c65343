/* A slice's sixteen rows in one AVX2 register, with the same operations as the portable slice. */
#include <immintrin.h>

typedef __m256i avx2_slice;

TARGET static VP_ALWAYS_INLINE avx2_slice avx2_load(const uint16_t *rows) {
  return _mm256_loadu_si256((const void *)rows);
}

TARGET static VP_ALWAYS_INLINE void avx2_store(uint16_t *rows, avx2_slice a) {
  _mm256_storeu_si256((void *)rows, a);
}

TARGET static VP_ALWAYS_INLINE avx2_slice avx2_repeat(uint16_t row) {
  return _mm256_set1_epi16((short)row);
}

TARGET static VP_ALWAYS_INLINE avx2_slice avx2_and(avx2_slice a, avx2_slice b) {
  return _mm256_and_si256(a, b);
}

TARGET static VP_ALWAYS_INLINE avx2_slice avx2_or(avx2_slice a, avx2_slice b) {
  return _mm256_or_si256(a, b);
}

TARGET static VP_ALWAYS_INLINE avx2_slice avx2_xor(avx2_slice a, avx2_slice b) {
  return _mm256_xor_si256(a, b);
}

TARGET static VP_ALWAYS_INLINE bool avx2_is_empty(avx2_slice a) {
  return _mm256_testz_si256(a, a);
}

TARGET static VP_ALWAYS_INLINE avx2_slice avx2_down(avx2_slice a, uint32_t by) {
  return _mm256_srli_epi16(a, (int)by);
}

TARGET static VP_ALWAYS_INLINE avx2_slice avx2_up(avx2_slice a, uint32_t by) {
  return _mm256_slli_epi16(a, (int)by);
}
