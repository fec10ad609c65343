#include "base/plane.h"

#include <string.h>

#define TIMES4(x) x, x, x, x
#define COUNT2(n) (n), (n) + 1, (n) + 1, (n) + 2
#define COUNT4(n) COUNT2(n), COUNT2((n) + 1), COUNT2((n) + 1), COUNT2((n) + 2)
#define COUNT6(n) COUNT4(n), COUNT4((n) + 1), COUNT4((n) + 1), COUNT4((n) + 2)
#define FULL16 TIMES4(0xffff), TIMES4(0xffff), TIMES4(0xffff), TIMES4(0xffff)
#define FULL64 FULL16, FULL16, FULL16, FULL16

const vp_plane vp_no_cells = {{0}}, vp_all_cells = {{FULL64, FULL64, FULL64, FULL64}};
const uint8_t vp_bits_in_byte[256] = {COUNT6(0), COUNT6(1), COUNT6(1), COUNT6(2)};

uint32_t vp_plane_list(const vp_plane *plane, uint16_t indices[VP_CHUNK_CELLS]) {
  uint32_t count = 0;
  if (plane == &vp_no_cells) return 0;
  for (uint32_t word = 0; word < 64; word++)
    for (uint64_t bits = vp_plane_word(plane, word); bits; bits &= bits - 1)
      indices[count++] = (uint16_t)(word * 64 + vp_lowest_bit(bits));
  return count;
}

static int32_t highest_bit(uint32_t bits) {
  int32_t bit = 15;
  while (!(bits >> bit & 1)) bit--;
  return bit;
}

vp_box vp_plane_bounds(const vp_plane *plane) {
  uint32_t xs = 0, ys = 0, zs = 0;
  for (uint32_t row = 0; row < VP_CHUNK_ROWS; row++) {
    uint32_t some = plane->rows[row] != 0;
    xs |= plane->rows[row], ys |= some << (row & 15), zs |= some << (row >> 4);
  }
  if (!xs) return vp_no_box();
  return (vp_box){{(int32_t)vp_lowest_bit(xs), (int32_t)vp_lowest_bit(ys), (int32_t)vp_lowest_bit(zs)},
                  {highest_bit(xs), highest_bit(ys), highest_bit(zs)}};
}

void vp_plane_paint(vp_plane *plane, vp_box local) {
  local = vp_box_meet(local, vp_chunk_box(vp_at(0, 0, 0)));
  if (vp_box_empty(local)) return;
  uint16_t bits = (uint16_t)((2u << local.max.x) - (1u << local.min.x));
  for (int32_t z = local.min.z; z <= local.max.z; z++)
    for (int32_t y = local.min.y; y <= local.max.y; y++) plane->rows[y + 16 * z] |= bits;
}

/* A short loop that is unrolled first is no longer widened. */
#if defined(__clang__)
#define ROLLED
#define ALWAYS_INLINE inline __attribute__((always_inline))
#elif defined(__GNUC__)
#define ROLLED _Pragma("GCC unroll 1")
#define ALWAYS_INLINE inline __attribute__((always_inline))
#else
#define ROLLED
#define ALWAYS_INLINE inline
#endif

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
#include "base/kernels.inc"
#undef KERNEL
#undef TARGET

/* GCC does not align the stack for 256-bit spills on Windows. */
#if defined(__GNUC__) && defined(__x86_64__) && !defined(_WIN32)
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

#include "base/kernels.inc"

const vp_kernels *vp_choose_kernels(bool portable) {
  return !portable && __builtin_cpu_supports("avx2") ? &avx2_kernels : &portable_kernels;
}
#else
const vp_kernels *vp_choose_kernels(bool portable) {
  (void)portable;
  return &portable_kernels;
}
#endif
