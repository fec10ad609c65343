/* A slice's sixteen rows in two NEON registers, with the same operations as the portable slice. */
#include <arm_neon.h>

/* Not uint16x8x2_t, whose halves GCC keeps in neighbouring registers at the price of many moves. */
typedef struct {
  uint16x8_t low, high;
} neon_slice;

static VP_ALWAYS_INLINE neon_slice neon_load(const uint16_t *rows) {
  return (neon_slice){vld1q_u16(rows), vld1q_u16(rows + SLICE_ROWS / 2)};
}

static VP_ALWAYS_INLINE void neon_store(uint16_t *rows, neon_slice a) {
  vst1q_u16(rows, a.low);
  vst1q_u16(rows + SLICE_ROWS / 2, a.high);
}

static VP_ALWAYS_INLINE neon_slice neon_repeat(uint16_t row) {
  return (neon_slice){vdupq_n_u16(row), vdupq_n_u16(row)};
}

static VP_ALWAYS_INLINE neon_slice neon_and(neon_slice a, neon_slice b) {
  return (neon_slice){vandq_u16(a.low, b.low), vandq_u16(a.high, b.high)};
}

static VP_ALWAYS_INLINE neon_slice neon_or(neon_slice a, neon_slice b) {
  return (neon_slice){vorrq_u16(a.low, b.low), vorrq_u16(a.high, b.high)};
}

static VP_ALWAYS_INLINE neon_slice neon_xor(neon_slice a, neon_slice b) {
  return (neon_slice){veorq_u16(a.low, b.low), veorq_u16(a.high, b.high)};
}

static VP_ALWAYS_INLINE bool neon_is_empty(neon_slice a) {
  return vmaxvq_u32(vreinterpretq_u32_u16(vorrq_u16(a.low, a.high))) == 0;
}

/* A negative count shifts down, and one of 16 either way leaves nothing. */
static VP_ALWAYS_INLINE neon_slice neon_shifted(neon_slice a, int32_t by) {
  int16x8_t counts = vdupq_n_s16((int16_t)by);
  return (neon_slice){vshlq_u16(a.low, counts), vshlq_u16(a.high, counts)};
}

static VP_ALWAYS_INLINE neon_slice neon_down(neon_slice a, uint32_t by) {
  return neon_shifted(a, -(int32_t)by);
}

static VP_ALWAYS_INLINE neon_slice neon_up(neon_slice a, uint32_t by) {
  return neon_shifted(a, (int32_t)by);
}
