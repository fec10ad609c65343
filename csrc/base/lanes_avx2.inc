/* Sixteen lanes in one AVX2 register, and the lane kernels that lanes.inc leaves to each instruction set. */
#include <immintrin.h>

#define avx2_load(lanes) _mm256_loadu_si256((const void *)(lanes))
#define avx2_store(lanes, a) _mm256_storeu_si256((void *)(lanes), a)
#define avx2_broadcast(twice) _mm256_set1_epi32((int32_t)(twice))
#define avx2_fill(number) _mm256_set1_epi16((int16_t)(number))
#define avx2_add _mm256_add_epi16
#define avx2_subtract _mm256_sub_epi16
#define avx2_or _mm256_or_si256
#define avx2_min _mm256_min_epu16
#define avx2_where_equal(a, b, yes, no) _mm256_blendv_epi8(no, yes, _mm256_cmpeq_epi16(a, b))
#define avx2_any(a) (!_mm256_testz_si256(a, a))

enum { HALF_LANES = VP_LANES / 2 };

/* A perfect shuffle of eight vectors, in each half by itself. Three of them transpose both halves. */
TARGET static VP_ALWAYS_INLINE void shuffle(const __m256i *in, __m256i *out) {
  for (size_t i = 0; i < HALF_LANES / 2; i++) {
    out[2 * i] = _mm256_unpacklo_epi16(in[i], in[i + HALF_LANES / 2]);
    out[2 * i + 1] = _mm256_unpackhi_epi16(in[i], in[i + HALF_LANES / 2]);
  }
}

/* Gives sixteen nodes' numbers in each of eight lanes. */
TARGET static VP_ALWAYS_INLINE void transpose_eight(const uint16_t *lanes, size_t stride, __m256i *columns) {
  __m256i rows[HALF_LANES];
  for (size_t i = 0; i < HALF_LANES; i++) {
    __m256i low = _mm256_castsi128_si256(_mm_loadu_si128((const void *)(lanes + i * stride)));
    rows[i] = _mm256_inserti128_si256(low, _mm_loadu_si128((const void *)(lanes + (i + HALF_LANES) * stride)), 1);
  }
  shuffle(rows, columns);
  shuffle(columns, rows);
  shuffle(rows, columns);
}

/* `as_bytes` is a constant at each call. The last sixteen nodes overlap those before them. */
TARGET static VP_ALWAYS_INLINE void transpose_by_vectors(vp_lane_table table, void *out, const bool as_bytes) {
  VP_ASSERT(table.count >= VP_LANES);
  for (size_t lane = 0; lane < table.lanes; lane += HALF_LANES) {
    for (size_t next = 0; next < table.count; next += VP_LANES) {
      size_t node = next + VP_LANES <= table.count ? next : table.count - VP_LANES;
      __m256i columns[HALF_LANES];
      transpose_eight(vp_lane_row(table, node) + lane, vp_whole_vectors(table.lanes), columns);

      for (size_t i = 0; i < HALF_LANES && lane + i < table.lanes; i++) {
        size_t at = (lane + i) * table.count + node;
        if (!as_bytes) {
          avx2_store((uint16_t *)out + at, columns[i]);
        } else {
          __m128i high = _mm256_extracti128_si256(columns[i], 1);
          _mm_storeu_si128((void *)((uint8_t *)out + at), _mm_packus_epi16(_mm256_castsi256_si128(columns[i]), high));
        }
      }
    }
  }
}

TARGET static void avx2_transpose(vp_lane_table table, uint16_t *columns) {
  if (table.count < VP_LANES) {
    portable_transpose(table, columns);
  } else {
    transpose_by_vectors(table, columns, false);
  }
}

TARGET static void avx2_transpose_to_bytes(vp_lane_table table, uint8_t *columns) {
  if (table.count < VP_LANES) {
    portable_transpose_to_bytes(table, columns);
  } else {
    transpose_by_vectors(table, columns, true);
  }
}

/* The sums saturate, so whatever lies past a column's entries gives UINT16_MAX. */
TARGET static void avx2_least_sums(const vp_lane_columns *original, const uint16_t *costs, uint16_t *sums) {
  const vp_lane_columns columns = *original;
  for (size_t column = 0; column < columns.count; column++) {
    const uint16_t *entries = columns.first + column * columns.stride;
    __m256i least = avx2_fill(UINT16_MAX);
    for (size_t i = 0; i < columns.length; i += VP_LANES) {
      least = avx2_min(least, _mm256_adds_epu16(avx2_load(costs + i), avx2_load(entries + i)));
    }
    __m128i halves = _mm_min_epu16(_mm256_castsi256_si128(least), _mm256_extracti128_si256(least, 1));
    sums[column] = (uint16_t)_mm_cvtsi128_si32(_mm_minpos_epu16(halves));
  }
}

/* The offsets along one axis from eight portals to the nearest place from `low` to `high`, in 32 bits each. */
TARGET static VP_ALWAYS_INLINE __m256i offsets_to(int32_t low, int32_t high, const int16_t *coordinates) {
  __m256i widened = _mm256_cvtepi16_epi32(_mm_loadu_si128((const void *)coordinates));
  __m256i nearest = _mm256_min_epi32(_mm256_max_epi32(widened, _mm256_set1_epi32(low)), _mm256_set1_epi32(high));
  return _mm256_sub_epi32(nearest, widened);
}

TARGET static VP_ALWAYS_INLINE __m256i times(__m256i cells, int32_t slope) {
  return _mm256_mullo_epi32(cells, _mm256_set1_epi32(slope));
}

/* As estimate_offset(), for the eight portals from `places` on. */
TARGET static VP_ALWAYS_INLINE __m256i bound_eight(const vp_lane_slopes *slopes, const vp_box *box,
                                                   const int16_t *places, size_t count) {
  __m256i x = _mm256_abs_epi32(offsets_to(box->min.x, box->max.x, places));
  __m256i y = offsets_to(box->min.y, box->max.y, places + count);
  __m256i z = _mm256_abs_epi32(offsets_to(box->min.z, box->max.z, places + 2 * count));
  __m256i longer = _mm256_max_epi32(x, z);
  __m256i shorter = _mm256_min_epi32(x, z);

  __m256i largest = _mm256_setzero_si256();
  VP_ROLLED for (uint32_t i = 0; i < slopes->count; i++) {
    const vp_lane_slope *slope = &slopes->items[i];
    __m256i horizontal = _mm256_add_epi32(times(longer, slope->long_side), times(shorter, slope->short_side));
    __m256i vertical = _mm256_max_epi32(times(y, slope->up), times(y, -slope->down));
    largest = _mm256_max_epi32(largest, _mm256_add_epi32(horizontal, vertical));
  }
  return _mm256_srai_epi32(largest, VP_SLOPE_BITS);
}

/* As estimate_portal(), for the same eight. */
TARGET static VP_ALWAYS_INLINE __m256i estimate_eight(const vp_lane_heuristic *heuristic, const int16_t *places,
                                                      size_t count) {
  __m256i least = _mm256_set1_epi32(INT32_MAX);
  for (uint32_t i = 0; i < heuristic->target_count; i++) {
    const vp_lane_target *target = &heuristic->targets[i];
    __m256i bounds = bound_eight(heuristic->slopes, &target->box, places, count);
    __m256i estimates = _mm256_add_epi32(bounds, _mm256_set1_epi32(target->extra));
    least = _mm256_min_epi32(least, _mm256_max_epi32(estimates, _mm256_set1_epi32(target->least)));
  }
  return least;
}

/* Stores eight estimates less the base, clamped to a lane's range. Lanes from `portals_left` on are closed. */
TARGET static VP_ALWAYS_INLINE void store_eight(int16_t *out, __m256i estimates, int32_t base, uint32_t portals_left) {
  __m256i relative = _mm256_sub_epi32(estimates, _mm256_set1_epi32(base));
  __m128i narrowed = _mm_packus_epi32(_mm256_castsi256_si128(relative), _mm256_extracti128_si256(relative, 1));
  __m128i clamped = _mm_min_epu16(narrowed, _mm_set1_epi16(VP_MAX_LANE_ESTIMATE));

  __m128i lane_numbers = _mm_setr_epi16(0, 1, 2, 3, 4, 5, 6, 7);
  __m128i has_portal = _mm_cmpgt_epi16(_mm_set1_epi16((int16_t)portals_left), lane_numbers);
  _mm_storeu_si128((void *)out, _mm_blendv_epi8(_mm_set1_epi16(VP_CLOSED), clamped, has_portal));
}

TARGET static int32_t avx2_estimate(const vp_lane_heuristic *heuristic, const int16_t *places, uint32_t count,
                                    vp_portal_costs *portal_costs) {
  __m256i estimates = estimate_eight(heuristic, places, count);
  int32_t base = _mm256_cvtsi256_si32(estimates) - VP_LANE_DISTANCE_LIMIT;
  close_all_lanes(portal_costs, count);
  store_eight(estimate_at(portal_costs, 0), estimates, base, count);

  for (uint32_t first = 8; first < count; first += 8) {
    estimates = estimate_eight(heuristic, places + first, count);
    store_eight(estimate_at(portal_costs, first), estimates, base, count - first);
  }
  return base;
}

enum { avx2_has_avx2 = true };
