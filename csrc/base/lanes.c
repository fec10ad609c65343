#include "base/lanes.h"

#include <string.h>

#include "base/platform.h"

typedef struct {
  uint16_t lanes[VP_LANES];
} plain_vector;

static VP_ALWAYS_INLINE plain_vector portable_load(const uint16_t *lanes) {
  plain_vector loaded;
  memcpy(loaded.lanes, lanes, sizeof loaded.lanes);
  return loaded;
}

static VP_ALWAYS_INLINE void portable_store(uint16_t *lanes, plain_vector a) {
  memcpy(lanes, a.lanes, sizeof a.lanes);
}

#define LANE_BY_LANE(name, value, ...)                                                                                 \
  static VP_ALWAYS_INLINE plain_vector portable_##name(__VA_ARGS__) {                                                  \
    plain_vector result;                                                                                               \
    VP_ROLLED for (int i = 0; i < VP_LANES; i++) result.lanes[i] = (uint16_t)(value);                                  \
    return result;                                                                                                     \
  }
LANE_BY_LANE(spread, twice, uint32_t twice)
LANE_BY_LANE(add, a.lanes[i] + b.lanes[i], plain_vector a, plain_vector b)
LANE_BY_LANE(less, a.lanes[i] - b.lanes[i], plain_vector a, plain_vector b)
LANE_BY_LANE(either, a.lanes[i] | b.lanes[i], plain_vector a, plain_vector b)
LANE_BY_LANE(min, a.lanes[i] < b.lanes[i] ? a.lanes[i] : b.lanes[i], plain_vector a, plain_vector b)
LANE_BY_LANE(where_equal, a.lanes[i] == b.lanes[i] ? yes.lanes[i] : no.lanes[i], plain_vector a, plain_vector b,
             plain_vector yes, plain_vector no)
#undef LANE_BY_LANE

static VP_ALWAYS_INLINE bool portable_any(plain_vector a) {
  uint16_t some = 0;
  for (int i = 0; i < VP_LANES; i++) {
    some |= a.lanes[i];
  }
  return some;
}

static int32_t steps_to(const vp_lane_slopes *slopes, vp_pos directed_move) {
  int32_t x = vp_abs(directed_move.x);
  int32_t z = vp_abs(directed_move.z);
  int32_t most = 0;
  for (uint32_t i = 0; i < slopes->count; i++) {
    most = vp_max(most, slopes->items[i].long_side * vp_max(x, z) + slopes->items[i].short_side * vp_min(x, z) +
                            vp_max(slopes->items[i].up * directed_move.y, slopes->items[i].down * -directed_move.y));
  }
  return most >> VP_SLOPE_BITS;
}

static VP_ALWAYS_INLINE void pass_all(vp_portal_costs *portal_costs, uint32_t count) {
  for (int lane = 0; lane < VP_PORTAL_LANES; lane++) {
    portal_costs[0].estimate[lane] = VP_CLOSED;
  }
  for (int lane = 0; count > VP_PORTAL_LANES && lane < VP_PORTAL_LANES; lane++) {
    portal_costs[1].estimate[lane] = VP_CLOSED;
  }
}

static int32_t portable_estimate(const vp_lane_slopes *slopes, vp_pos goal, const int16_t *places, uint32_t count,
                                 vp_portal_costs *portal_costs) {
  int32_t base =
      steps_to(slopes, vp_sub(goal, vp_at(places[0], places[count], places[(size_t)2 * count]))) - VP_WIDEST_DISTANCE;
  pass_all(portal_costs, count);
  for (uint32_t lane = 0; lane < count; lane++) {
    vp_pos portal = vp_at(places[lane], places[count + lane], places[2 * count + lane]);
    portal_costs[lane / VP_PORTAL_LANES].estimate[lane % VP_PORTAL_LANES] =
        (int16_t)vp_clamp(steps_to(slopes, vp_sub(goal, portal)) - base, 0, VP_HIGHEST_ESTIMATE);
  }
  return base;
}

enum { portable_has_avx2 = false, avx2_has_avx2 = true };

#define KERNEL(name) portable_##name
#define VECTOR plain_vector
#define TARGET
#include "base/lanes.inc"
#undef KERNEL
#undef VECTOR
#undef TARGET

#ifdef VP_HAS_AVX2
#define KERNEL(name) avx2_##name
#define TARGET VP_WITH_AVX2
#include <immintrin.h>

#define VECTOR __m256i
#define avx2_load(lanes) _mm256_loadu_si256((const void *)(lanes))
#define avx2_store(lanes, a) _mm256_storeu_si256((void *)(lanes), a)
#define avx2_spread(twice) _mm256_set1_epi32((int32_t)(twice))
#define avx2_add _mm256_add_epi16
#define avx2_less _mm256_sub_epi16
#define avx2_either _mm256_or_si256
#define avx2_min _mm256_min_epu16
#define avx2_where_equal(a, b, yes, no) _mm256_blendv_epi8(no, yes, _mm256_cmpeq_epi16(a, b))
#define avx2_any(a) (!_mm256_testz_si256(a, a))

TARGET static VP_ALWAYS_INLINE __m256i directed_move_to(int32_t goal, const int16_t *places) {
  return _mm256_sub_epi32(_mm256_set1_epi32(goal), _mm256_cvtepi16_epi32(_mm_loadu_si128((const void *)places)));
}

TARGET static VP_ALWAYS_INLINE __m256i times(__m256i cells, int32_t slope) {
  return _mm256_mullo_epi32(cells, _mm256_set1_epi32(slope));
}

TARGET static VP_ALWAYS_INLINE __m256i eight_steps_to(const vp_lane_slopes *slopes, vp_pos goal, const int16_t *places,
                                                      size_t count) {
  __m256i x = _mm256_abs_epi32(directed_move_to(goal.x, places));
  __m256i y = directed_move_to(goal.y, places + count);
  __m256i z = _mm256_abs_epi32(directed_move_to(goal.z, places + 2 * count));
  __m256i longer = _mm256_max_epi32(x, z);
  __m256i shorter = _mm256_min_epi32(x, z);
  __m256i most = _mm256_setzero_si256();
  VP_ROLLED for (uint32_t i = 0; i < slopes->count; i++) {
    __m256i level =
        _mm256_add_epi32(times(longer, slopes->items[i].long_side), times(shorter, slopes->items[i].short_side));
    __m256i height = _mm256_max_epi32(times(y, slopes->items[i].up), times(y, -slopes->items[i].down));
    most = _mm256_max_epi32(most, _mm256_add_epi32(level, height));
  }
  return _mm256_srai_epi32(most, VP_SLOPE_BITS);
}

TARGET static int32_t avx2_estimate(const vp_lane_slopes *slopes, vp_pos goal, const int16_t *places, uint32_t count,
                                    vp_portal_costs *portal_costs) {
  const __m128i passed = _mm_set1_epi16(VP_CLOSED);
  const __m128i order = _mm_setr_epi16(0, 1, 2, 3, 4, 5, 6, 7);
  __m256i steps = eight_steps_to(slopes, goal, places, count);
  int32_t base = _mm256_cvtsi256_si32(steps) - VP_WIDEST_DISTANCE;
  pass_all(portal_costs, count);
  for (uint32_t first = 0;; steps = eight_steps_to(slopes, goal, places + first, count)) {
    steps = _mm256_sub_epi32(steps, _mm256_set1_epi32(base));
    __m128i narrow = _mm_packus_epi32(_mm256_castsi256_si128(steps), _mm256_extracti128_si256(steps, 1));
    __m128i used = _mm_cmpgt_epi16(_mm_set1_epi16((int16_t)(count - first)), order);
    _mm_storeu_si128((void *)(portal_costs[first / VP_PORTAL_LANES].estimate + first % VP_PORTAL_LANES),
                     _mm_blendv_epi8(passed, _mm_min_epu16(narrow, _mm_set1_epi16(VP_HIGHEST_ESTIMATE)), used));
    if ((first += 8) >= count) {
      return base;
    }
  }
}

#include "base/lanes.inc"
#endif

const vp_lane_kernels *vp_choose_lane_kernels(bool portable) {
  return VP_WIDEST_KERNELS(portable, __builtin_cpu_supports("bmi2"));
}
