/* Sixteen lanes in two NEON registers, and the lane kernels that lanes.inc leaves to each instruction set. */
#include <arm_neon.h>

enum { HALF_LANES = VP_LANES / 2, PORTALS_AT_A_TIME = 4 };

typedef struct {
  uint16x8_t low, high;
} neon_vector;

static VP_ALWAYS_INLINE neon_vector neon_load(const uint16_t *lanes) {
  return (neon_vector){vld1q_u16(lanes), vld1q_u16(lanes + HALF_LANES)};
}

static VP_ALWAYS_INLINE void neon_store(uint16_t *lanes, neon_vector a) {
  vst1q_u16(lanes, a.low);
  vst1q_u16(lanes + HALF_LANES, a.high);
}

static VP_ALWAYS_INLINE neon_vector neon_broadcast(uint32_t twice) {
  uint16x8_t half = vreinterpretq_u16_u32(vdupq_n_u32(twice));
  return (neon_vector){half, half};
}

static VP_ALWAYS_INLINE neon_vector neon_fill(uint16_t number) {
  return (neon_vector){vdupq_n_u16(number), vdupq_n_u16(number)};
}

/* Defines the operation that applies an intrinsic to each half. */
#define HALF_BY_HALF(name, intrinsic)                                                                                  \
  static VP_ALWAYS_INLINE neon_vector neon_##name(neon_vector a, neon_vector b) {                                      \
    return (neon_vector){intrinsic(a.low, b.low), intrinsic(a.high, b.high)};                                          \
  }
HALF_BY_HALF(add, vaddq_u16)
HALF_BY_HALF(subtract, vsubq_u16)
HALF_BY_HALF(or, vorrq_u16)
HALF_BY_HALF(min, vminq_u16)
HALF_BY_HALF(equal, vceqq_u16)
#undef HALF_BY_HALF

static VP_ALWAYS_INLINE neon_vector neon_where_equal(neon_vector a, neon_vector b, neon_vector yes, neon_vector no) {
  neon_vector equal = neon_equal(a, b);
  return (neon_vector){vbslq_u16(equal.low, yes.low, no.low), vbslq_u16(equal.high, yes.high, no.high)};
}

static VP_ALWAYS_INLINE bool neon_any(neon_vector a) {
  return vmaxvq_u32(vreinterpretq_u32_u16(vorrq_u16(a.low, a.high))) != 0;
}

/* A perfect shuffle of eight registers. Three of them transpose it. */
static VP_ALWAYS_INLINE void shuffle(const uint16x8_t *in, uint16x8_t *out) {
  for (size_t i = 0; i < HALF_LANES / 2; i++) {
    out[2 * i] = vzip1q_u16(in[i], in[i + HALF_LANES / 2]);
    out[2 * i + 1] = vzip2q_u16(in[i], in[i + HALF_LANES / 2]);
  }
}

/* Gives eight nodes' numbers in each of eight lanes. */
static VP_ALWAYS_INLINE void transpose_eight(const uint16_t *lanes, size_t stride, uint16x8_t *columns) {
  uint16x8_t rows[HALF_LANES];
  for (size_t i = 0; i < HALF_LANES; i++) {
    rows[i] = vld1q_u16(lanes + i * stride);
  }
  shuffle(rows, columns);
  shuffle(columns, rows);
  shuffle(rows, columns);
}

/* `as_bytes` is a constant at each call. The last eight nodes overlap those before them. */
static VP_ALWAYS_INLINE void transpose_by_vectors(vp_lane_table table, void *out, const bool as_bytes) {
  VP_ASSERT(table.count >= HALF_LANES);
  for (size_t lane = 0; lane < table.lanes; lane += HALF_LANES) {
    for (size_t next = 0; next < table.count; next += HALF_LANES) {
      size_t node = next + HALF_LANES <= table.count ? next : table.count - HALF_LANES;
      uint16x8_t columns[HALF_LANES];
      transpose_eight(vp_lane_row(table, node) + lane, vp_whole_vectors(table.lanes), columns);

      for (size_t i = 0; i < HALF_LANES && lane + i < table.lanes; i++) {
        size_t at = (lane + i) * table.count + node;
        if (as_bytes) {
          vst1_u8((uint8_t *)out + at, vmovn_u16(columns[i]));
        } else {
          vst1q_u16((uint16_t *)out + at, columns[i]);
        }
      }
    }
  }
}

static void neon_transpose(vp_lane_table table, uint16_t *columns) {
  if (table.count < HALF_LANES) {
    portable_transpose(table, columns);
  } else {
    transpose_by_vectors(table, columns, false);
  }
}

static void neon_transpose_to_bytes(vp_lane_table table, uint8_t *columns) {
  if (table.count < HALF_LANES) {
    portable_transpose_to_bytes(table, columns);
  } else {
    transpose_by_vectors(table, columns, true);
  }
}

/* The sums saturate, so whatever lies past a column's entries gives UINT16_MAX. */
static void neon_least_sums(const vp_lane_columns *original, const uint16_t *costs, uint16_t *sums) {
  const vp_lane_columns columns = *original;
  for (size_t column = 0; column < columns.count; column++) {
    const uint16_t *entries = columns.first + column * columns.stride;
    uint16x8_t least = vdupq_n_u16(UINT16_MAX);
    for (size_t i = 0; i < columns.length; i += HALF_LANES) {
      least = vminq_u16(least, vqaddq_u16(vld1q_u16(costs + i), vld1q_u16(entries + i)));
    }
    sums[column] = vminvq_u16(least);
  }
}

/* The offsets along one axis from four portals to the nearest place from `low` to `high`, in 32 bits each. */
static VP_ALWAYS_INLINE int32x4_t offsets_to(int32_t low, int32_t high, const int16_t *coordinates) {
  int32x4_t widened = vmovl_s16(vld1_s16(coordinates));
  int32x4_t nearest = vminq_s32(vmaxq_s32(widened, vdupq_n_s32(low)), vdupq_n_s32(high));
  return vsubq_s32(nearest, widened);
}

/* As estimate_offset(), for the four portals from `places` on. */
static VP_ALWAYS_INLINE int32x4_t bound_four(const vp_lane_slopes *slopes, const vp_box *box, const int16_t *places,
                                             size_t count) {
  int32x4_t x = vabsq_s32(offsets_to(box->min.x, box->max.x, places));
  int32x4_t y = offsets_to(box->min.y, box->max.y, places + count);
  int32x4_t z = vabsq_s32(offsets_to(box->min.z, box->max.z, places + 2 * count));
  int32x4_t longer = vmaxq_s32(x, z);
  int32x4_t shorter = vminq_s32(x, z);

  int32x4_t largest = vdupq_n_s32(0);
  VP_ROLLED for (uint32_t i = 0; i < slopes->count; i++) {
    const vp_lane_slope *slope = &slopes->items[i];
    int32x4_t horizontal = vmlaq_n_s32(vmulq_n_s32(longer, slope->long_side), shorter, slope->short_side);
    int32x4_t vertical = vmaxq_s32(vmulq_n_s32(y, slope->up), vmulq_n_s32(y, -slope->down));
    largest = vmaxq_s32(largest, vaddq_s32(horizontal, vertical));
  }
  return vshrq_n_s32(largest, VP_SLOPE_BITS);
}

/* As estimate_portal(), for the same four. */
static VP_ALWAYS_INLINE int32x4_t estimate_four(const vp_lane_heuristic *heuristic, const int16_t *places,
                                                size_t count) {
  int32x4_t least = vdupq_n_s32(INT32_MAX);
  for (uint32_t i = 0; i < heuristic->target_count; i++) {
    const vp_lane_target *target = &heuristic->targets[i];
    int32x4_t bounds = bound_four(heuristic->slopes, &target->box, places, count);
    int32x4_t estimates = vaddq_s32(bounds, vdupq_n_s32(target->extra));
    least = vminq_s32(least, vmaxq_s32(estimates, vdupq_n_s32(target->least)));
  }
  return least;
}

/* Stores four estimates less the base, clamped to a lane's range. Lanes from `portals_left` on are closed. */
static VP_ALWAYS_INLINE void store_four(int16_t *out, int32x4_t estimates, int32_t base, uint32_t portals_left) {
  static const uint16_t LANE_NUMBERS[PORTALS_AT_A_TIME] = {0, 1, 2, 3};
  uint16x4_t narrowed = vqmovun_s32(vsubq_s32(estimates, vdupq_n_s32(base)));
  uint16x4_t clamped = vmin_u16(narrowed, vdup_n_u16(VP_MAX_LANE_ESTIMATE));
  uint16x4_t has_portal = vcgt_u16(vdup_n_u16((uint16_t)portals_left), vld1_u16(LANE_NUMBERS));
  vst1_s16(out, vreinterpret_s16_u16(vbsl_u16(has_portal, clamped, vdup_n_u16(VP_CLOSED))));
}

static int32_t neon_estimate(const vp_lane_heuristic *heuristic, const int16_t *places, uint32_t count,
                             vp_portal_costs *portal_costs) {
  int32x4_t estimates = estimate_four(heuristic, places, count);
  int32_t base = vgetq_lane_s32(estimates, 0) - VP_LANE_DISTANCE_LIMIT;
  close_all_lanes(portal_costs, count);
  store_four(estimate_at(portal_costs, 0), estimates, base, count);

  for (uint32_t first = PORTALS_AT_A_TIME; first < count; first += PORTALS_AT_A_TIME) {
    estimates = estimate_four(heuristic, places + first, count);
    store_four(estimate_at(portal_costs, first), estimates, base, count - first);
  }
  return base;
}

enum { neon_has_avx2 = false };
