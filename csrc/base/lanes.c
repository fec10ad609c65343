#include "base/lanes.h"

#include <string.h>

#include "base/vectors.h"

/* Lowers `width` lanes of one node, and says whether any changed. `width` is a constant at each call. */
static ALWAYS_INLINE bool portable_lower(const vp_lane_graph *graph, uint16_t *distances, const int width,
                                         uint32_t node) {
  size_t lanes = graph->lanes;
  uint16_t *own = distances + node * lanes, best[4 * VP_LANES];
  ROLLED for (int lane = 0; lane < width; lane++) best[lane] = own[lane];
  for (uint32_t arc = graph->first[node]; arc < graph->first[node + 1]; arc++) {
    const uint16_t *beyond = distances + (graph->arcs[arc] & 0xffff) * lanes;
    uint16_t cost = (uint16_t)(graph->arcs[arc] >> 16);
    ROLLED for (int lane = 0; lane < width; lane++) {
      uint16_t through = (uint16_t)((beyond[lane] & ~VP_ARC_MASK) + cost);
      best[lane] = (uint16_t)(through < best[lane] ? through : best[lane]);
    }
  }
  uint16_t lowered = 0;
  ROLLED for (int lane = 0; lane < width; lane++) lowered |= (uint16_t)(own[lane] ^ best[lane]), own[lane] = best[lane];
  return lowered > VP_ARC_MASK;
}

static int32_t steps_to(const vp_lane_slopes *slopes, vp_pos way) {
  int32_t x = vp_abs(way.x), z = vp_abs(way.z), most = 0;
  for (uint32_t i = 0; i < slopes->count; i++)
    most = vp_max(most, slopes->items[i].long_side * vp_max(x, z) + slopes->items[i].short_side * vp_min(x, z) +
                            vp_max(slopes->items[i].up * way.y, slopes->items[i].down * -way.y));
  return most >> VP_SLOPE_BITS;
}

static ALWAYS_INLINE void pass_all(vp_tolls *tolls, uint32_t count) {
  for (int lane = 0; lane < VP_TOLL_LANES; lane++) tolls[0].estimate[lane] = VP_PASSED;
  for (int lane = 0; count > VP_TOLL_LANES && lane < VP_TOLL_LANES; lane++) tolls[1].estimate[lane] = VP_PASSED;
}

static int32_t portable_estimate(const vp_lane_slopes *slopes, vp_pos goal, const int16_t *places, uint32_t count,
                                 vp_tolls *tolls) {
  int32_t base =
      steps_to(slopes, vp_sub(goal, vp_at(places[0], places[count], places[(size_t)2 * count]))) - VP_WIDEST_TOLL;
  pass_all(tolls, count);
  for (uint32_t lane = 0; lane < count; lane++) {
    vp_pos gate = vp_at(places[lane], places[count + lane], places[2 * count + lane]);
    tolls[lane / VP_TOLL_LANES].estimate[lane % VP_TOLL_LANES] =
        (int16_t)vp_clamp(steps_to(slopes, vp_sub(goal, gate)) - base, 0, VP_HIGHEST_ESTIMATE);
  }
  return base;
}

enum { portable_has_avx2 = false, avx2_has_avx2 = true };

#define KERNEL(name) portable_##name
#define TARGET
#include "base/lanes.inc"
#undef KERNEL
#undef TARGET

#ifdef VP_HAS_AVX2
#define KERNEL(name) avx2_##name
#define TARGET VP_WITH_AVX2
#include <immintrin.h>

/* Eight lanes are loaded twice over, so that one loop serves every width. */
TARGET static ALWAYS_INLINE __m256i load_lanes(const uint16_t *lanes, const int width) {
  return width == VP_LANES ? _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)lanes))
                           : _mm256_loadu_si256((const void *)lanes);
}

/* Compilers do not keep the running minimum in registers, and this loop is a fifth of all building. */
TARGET static ALWAYS_INLINE bool avx2_lower(const vp_lane_graph *graph, uint16_t *distances, const int width,
                                            uint32_t node) {
  const __m256i steps = _mm256_set1_epi16(~VP_ARC_MASK);
  const int rest = width - 2 * VP_LANES;
  size_t lanes = graph->lanes;
  uint16_t *own = distances + node * lanes;
  __m256i old = load_lanes(own, width), old_rest = rest > 0 ? load_lanes(own + 16, rest) : old, best = old,
          best_rest = old_rest;
  for (const uint32_t *arc = graph->arcs + graph->first[node], *end = graph->arcs + graph->first[node + 1]; arc < end;
       arc++) {
    const uint16_t *beyond = distances + (*arc & 0xffff) * lanes;
    __m256i cost = _mm256_set1_epi16((int16_t)(*arc >> 16));
    best = _mm256_min_epu16(best, _mm256_add_epi16(_mm256_and_si256(load_lanes(beyond, width), steps), cost));
    if (rest > 0)
      best_rest =
          _mm256_min_epu16(best_rest, _mm256_add_epi16(_mm256_and_si256(load_lanes(beyond + 16, rest), steps), cost));
  }
  memcpy(own, &best, (size_t)(rest > 0 ? 16 : width) * sizeof *own);
  memcpy(own + (rest > 0 ? 16 : 0), &best_rest, (size_t)(rest > 0 ? rest : 0) * sizeof *own);
  return !_mm256_testz_si256(_mm256_or_si256(_mm256_xor_si256(old, best), _mm256_xor_si256(old_rest, best_rest)),
                             steps);
}

TARGET static ALWAYS_INLINE __m256i way_to(int32_t goal, const int16_t *places) {
  return _mm256_sub_epi32(_mm256_set1_epi32(goal), _mm256_cvtepi16_epi32(_mm_loadu_si128((const void *)places)));
}

TARGET static ALWAYS_INLINE __m256i times(__m256i cells, int32_t slope) {
  return _mm256_mullo_epi32(cells, _mm256_set1_epi32(slope));
}

TARGET static ALWAYS_INLINE __m256i eight_steps_to(const vp_lane_slopes *slopes, vp_pos goal, const int16_t *places,
                                                   size_t count) {
  __m256i x = _mm256_abs_epi32(way_to(goal.x, places)), y = way_to(goal.y, places + count),
          z = _mm256_abs_epi32(way_to(goal.z, places + 2 * count));
  __m256i longer = _mm256_max_epi32(x, z), shorter = _mm256_min_epi32(x, z), most = _mm256_setzero_si256();
  ROLLED for (uint32_t i = 0; i < slopes->count; i++) {
    __m256i level =
        _mm256_add_epi32(times(longer, slopes->items[i].long_side), times(shorter, slopes->items[i].short_side));
    __m256i height = _mm256_max_epi32(times(y, slopes->items[i].up), times(y, -slopes->items[i].down));
    most = _mm256_max_epi32(most, _mm256_add_epi32(level, height));
  }
  return _mm256_srai_epi32(most, VP_SLOPE_BITS);
}

TARGET static int32_t avx2_estimate(const vp_lane_slopes *slopes, vp_pos goal, const int16_t *places, uint32_t count,
                                    vp_tolls *tolls) {
  const __m128i passed = _mm_set1_epi16(VP_PASSED), order = _mm_setr_epi16(0, 1, 2, 3, 4, 5, 6, 7);
  __m256i steps = eight_steps_to(slopes, goal, places, count);
  int32_t base = _mm256_cvtsi256_si32(steps) - VP_WIDEST_TOLL;
  pass_all(tolls, count);
  for (uint32_t first = 0;; steps = eight_steps_to(slopes, goal, places + first, count)) {
    steps = _mm256_sub_epi32(steps, _mm256_set1_epi32(base));
    __m128i narrow = _mm_packus_epi32(_mm256_castsi256_si128(steps), _mm256_extracti128_si256(steps, 1));
    __m128i used = _mm_cmpgt_epi16(_mm_set1_epi16((int16_t)(count - first)), order);
    _mm_storeu_si128((void *)(tolls[first / VP_TOLL_LANES].estimate + first % VP_TOLL_LANES),
                     _mm_blendv_epi8(passed, _mm_min_epu16(narrow, _mm_set1_epi16(VP_HIGHEST_ESTIMATE)), used));
    if ((first += 8) >= count) return base;
  }
}

#include "base/lanes.inc"

const vp_lane_kernels *vp_choose_lane_kernels(bool portable) {
  return !portable && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") ? &avx2_kernels
                                                                                       : &portable_kernels;
}
#else
const vp_lane_kernels *vp_choose_lane_kernels(bool portable) {
  (void)portable;
  return &portable_kernels;
}
#endif
