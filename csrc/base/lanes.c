#include "base/lanes.h"

#include <string.h>

#include "base/platform.h"

/* In a row of a table, which has a lane for each portal. */
enum { MOST_VECTORS = 2 * VP_PORTAL_LANES / VP_LANES };

/* Closes every lane. The estimates then overwrite those that have a portal. */
static VP_ALWAYS_INLINE void close_all_lanes(vp_portal_costs *portal_costs, uint32_t count) {
  VP_ASSERT(count <= 2 * VP_PORTAL_LANES);
  for (int lane = 0; lane < VP_PORTAL_LANES; lane++) {
    portal_costs[0].estimate[lane] = VP_CLOSED;
  }
  if (count > VP_PORTAL_LANES) {
    for (int lane = 0; lane < VP_PORTAL_LANES; lane++) {
      portal_costs[1].estimate[lane] = VP_CLOSED;
    }
  }
}

static VP_ALWAYS_INLINE int16_t *estimate_at(vp_portal_costs *portal_costs, uint32_t portal) {
  return &portal_costs[portal / VP_PORTAL_LANES].estimate[portal % VP_PORTAL_LANES];
}

/* ---- Plain C, in loops that the compiler vectorises ---- */

typedef struct {
  uint16_t lanes[VP_LANES];
} portable_vector;

static VP_ALWAYS_INLINE portable_vector portable_load(const uint16_t *lanes) {
  portable_vector vector;
  memcpy(vector.lanes, lanes, sizeof vector.lanes);
  return vector;
}

static VP_ALWAYS_INLINE void portable_store(uint16_t *lanes, portable_vector vector) {
  memcpy(lanes, vector.lanes, sizeof vector.lanes);
}

/* Defines the operation whose lane `i` is `value`. Its parameters come last. */
#define LANE_BY_LANE(name, value, ...)                                                                                 \
  static VP_ALWAYS_INLINE portable_vector portable_##name(__VA_ARGS__) {                                               \
    portable_vector result;                                                                                            \
    VP_ROLLED for (int i = 0; i < VP_LANES; i++) {                                                                     \
      result.lanes[i] = (uint16_t)(value);                                                                             \
    }                                                                                                                  \
    return result;                                                                                                     \
  }
LANE_BY_LANE(broadcast, twice, uint32_t twice)
LANE_BY_LANE(fill, number, uint16_t number)
LANE_BY_LANE(add, a.lanes[i] + b.lanes[i], portable_vector a, portable_vector b)
LANE_BY_LANE(subtract, a.lanes[i] - b.lanes[i], portable_vector a, portable_vector b)
LANE_BY_LANE(or, a.lanes[i] | b.lanes[i], portable_vector a, portable_vector b)
LANE_BY_LANE(min, a.lanes[i] < b.lanes[i] ? a.lanes[i] : b.lanes[i], portable_vector a, portable_vector b)
LANE_BY_LANE(where_equal, a.lanes[i] == b.lanes[i] ? yes.lanes[i] : no.lanes[i], portable_vector a, portable_vector b,
             portable_vector yes, portable_vector no)
#undef LANE_BY_LANE

static VP_ALWAYS_INLINE bool portable_any(portable_vector vector) {
  uint16_t bits = 0;
  for (int i = 0; i < VP_LANES; i++) {
    bits |= vector.lanes[i];
  }
  return bits != 0;
}

static void portable_transpose(vp_lane_table table, uint16_t *columns) {
  for (size_t lane = 0; lane < table.lanes; lane++) {
    for (size_t node = 0; node < table.count; node++) {
      columns[lane * table.count + node] = vp_lane_row(table, node)[lane];
    }
  }
}

static void portable_transpose_to_bytes(vp_lane_table table, uint8_t *columns) {
  for (size_t lane = 0; lane < table.lanes; lane++) {
    for (size_t node = 0; node < table.count; node++) {
      columns[lane * table.count + node] = (uint8_t)vp_lane_row(table, node)[lane];
    }
  }
}

static void portable_least_sums(const vp_lane_columns *columns, const uint16_t *costs, uint16_t *sums) {
  for (size_t column = 0; column < columns->count; column++) {
    const uint16_t *entries = columns->first + column * columns->stride;
    uint16_t least = UINT16_MAX;
    for (size_t i = 0; i < columns->length; i++) {
      uint16_t sum = (uint16_t)(costs[i] + entries[i]);
      least = sum < least ? sum : least;
    }
    sums[column] = least;
  }
}

/* The heuristic of an offset, in coarse units. */
static int32_t estimate_offset(const vp_lane_slopes *slopes, vp_pos offset) {
  int32_t x = vp_abs(offset.x);
  int32_t z = vp_abs(offset.z);
  int32_t longer = vp_max(x, z);
  int32_t shorter = vp_min(x, z);

  int32_t largest = 0;
  for (uint32_t i = 0; i < slopes->count; i++) {
    const vp_lane_slope *slope = &slopes->items[i];
    int32_t horizontal = slope->long_side * longer + slope->short_side * shorter;
    int32_t vertical = vp_max(slope->up * offset.y, slope->down * -offset.y);
    largest = vp_max(largest, horizontal + vertical);
  }
  return largest >> VP_SLOPE_BITS;
}

static int32_t estimate_portal(const vp_lane_heuristic *heuristic, vp_pos pos) {
  int32_t least = INT32_MAX;
  for (uint32_t i = 0; i < heuristic->target_count; i++) {
    const vp_lane_target *target = &heuristic->targets[i];
    vp_box box = target->box;
    vp_pos nearest = vp_at(vp_clamp(pos.x, box.min.x, box.max.x), vp_clamp(pos.y, box.min.y, box.max.y),
                           vp_clamp(pos.z, box.min.z, box.max.z));
    int32_t estimate = estimate_offset(heuristic->slopes, vp_sub(nearest, pos)) + target->extra;
    least = vp_min(least, vp_max(estimate, target->least));
  }
  return least;
}

static vp_pos portal_position(const int16_t *places, size_t count, size_t portal) {
  return vp_at(places[portal], places[count + portal], places[2 * count + portal]);
}

/* The base puts the first portal's estimate in the middle of a lane's range, which leaves room for the others'. */
static int32_t portable_estimate(const vp_lane_heuristic *heuristic, const int16_t *places, uint32_t count,
                                 vp_portal_costs *portal_costs) {
  int32_t base = estimate_portal(heuristic, portal_position(places, count, 0)) - VP_LANE_DISTANCE_LIMIT;
  close_all_lanes(portal_costs, count);

  for (uint32_t portal = 0; portal < count; portal++) {
    int32_t estimate = estimate_portal(heuristic, portal_position(places, count, portal));
    *estimate_at(portal_costs, portal) = (int16_t)vp_clamp(estimate - base, 0, VP_MAX_LANE_ESTIMATE);
  }
  return base;
}

enum { portable_has_avx2 = false };

#define KERNEL(name) portable_##name
#define VECTOR portable_vector
#define TARGET
#include "base/lanes.inc"
#undef KERNEL
#undef VECTOR
#undef TARGET

/* ---- Vector instructions ---- */

#ifdef VP_HAS_AVX2
#define KERNEL(name) avx2_##name
#define VECTOR __m256i
#define TARGET VP_WITH_AVX2
#include "base/lanes_avx2.inc"

#include "base/lanes.inc"
#endif

#ifdef VP_HAS_NEON
#define KERNEL(name) neon_##name
#define VECTOR neon_vector
#define TARGET
#include "base/lanes_neon.inc"

#include "base/lanes.inc"
#endif

const vp_lane_kernels *vp_choose_lane_kernels(bool portable) {
#ifdef VP_HAS_AVX2
  if (!portable && vp_cpu_has_avx2() && vp_cpu_has_bit_instructions()) {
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
