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

#define KERNEL(name) portable_##name
#define TARGET
#include "base/lanes.inc"
#undef KERNEL
#undef TARGET

#ifdef VP_HAS_AVX2
#define KERNEL(name) avx2_##name
#define TARGET __attribute__((target("avx2")))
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

#include "base/lanes.inc"

const vp_lane_kernels *vp_choose_lane_kernels(bool portable) {
  return !portable && __builtin_cpu_supports("avx2") ? &avx2_kernels : &portable_kernels;
}
#else
const vp_lane_kernels *vp_choose_lane_kernels(bool portable) {
  (void)portable;
  return &portable_kernels;
}
#endif
