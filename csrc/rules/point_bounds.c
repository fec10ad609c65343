#include "rules/point_bounds.h"

#include "base/platform.h"

vp_point_bound vp_point_bound_of(const vp_convex_bound *bound, bool towards_box, bool has_avx2) {
  vp_point_bound result = {.count = bound->count, .has_avx2 = has_avx2};
  for (uint32_t i = 0; i < bound->count; i++) {
    const vp_facet *facet = &bound->facets[i];
    result.facets[i].long_side = facet->long_side;
    result.facets[i].short_side = facet->short_side;
    result.facets[i].above = towards_box ? facet->down : facet->up;
    result.facets[i].below = towards_box ? facet->up : facet->down;
  }
  result.is_flat =
      bound->count == 1 || (bound->count == 2 && !bound->facets[1].long_side && !bound->facets[1].short_side);
  return result;
}

/* ---- Plain C ---- */

static double larger(double a, double b) {
  return a > b ? a : b;
}

static double smaller(double a, double b) {
  return a < b ? a : b;
}

static double offset_from(double low, double high, double coordinate) {
  return coordinate - smaller(larger(coordinate, low), high);
}

static double bound_of_point(const vp_point_bound *bound, const vp_points *points, uint32_t i, vp_box box) {
  double x = fabs(offset_from(box.min.x, box.max.x, points->x[i]));
  double y = offset_from(box.min.y, box.max.y, points->y[i]);
  double z = fabs(offset_from(box.min.z, box.max.z, points->z[i]));

  double most = 0;
  for (uint32_t j = 0; j < bound->count; j++) {
    double horizontal = bound->facets[j].long_side * larger(x, z) + bound->facets[j].short_side * smaller(x, z);
    double vertical = larger(bound->facets[j].above * y, -bound->facets[j].below * y);
    most = larger(most, horizontal + vertical);
  }
  return most;
}

static uint32_t portable_bounds(const vp_point_bound *bound, const vp_points *points, vp_box box, double extra,
                                bool lowers, double *values) {
  uint32_t least = 0;
  for (uint32_t i = 0; i < points->count; i++) {
    double value = bound_of_point(bound, points, i, box) + (points->cost[i] + extra);
    values[i] = lowers ? smaller(value, values[i]) : value;
    least = values[i] < values[least] ? i : least;
  }
  return least;
}

/* ---- AVX2 ---- */

#ifdef VP_HAS_AVX2
#include <immintrin.h>

/* `is_cell` is a constant, and says that `low` and `high` are the same. */
VP_WITH_AVX2 static VP_ALWAYS_INLINE __m256d offsets_from(double low, double high, const bool is_cell,
                                                          const double *coordinates) {
  __m256d four = _mm256_loadu_pd(coordinates);
  __m256d nearest = _mm256_set1_pd(low);
  if (!is_cell) {
    nearest = _mm256_min_pd(_mm256_max_pd(four, nearest), _mm256_set1_pd(high));
  }
  return _mm256_sub_pd(four, nearest);
}

VP_WITH_AVX2 static VP_ALWAYS_INLINE __m256d times(__m256d cells, double slope) {
  return _mm256_mul_pd(cells, _mm256_set1_pd(slope));
}

VP_WITH_AVX2 static VP_ALWAYS_INLINE __m256d magnitudes(__m256d four) {
  return _mm256_andnot_pd(_mm256_set1_pd(-0.0), four);
}

/* The least of the four, in every lane. */
VP_WITH_AVX2 static VP_ALWAYS_INLINE __m256d least_of_four(__m256d four) {
  __m256d of_pairs = _mm256_min_pd(four, _mm256_permute_pd(four, 5));
  return _mm256_min_pd(of_pairs, _mm256_permute2f128_pd(of_pairs, of_pairs, 1));
}

/* As bound_of_point(), for the four points from `first` on. `is_usual` is a constant; see avx2_bounds(). */
VP_WITH_AVX2 static VP_ALWAYS_INLINE __m256d bounds_of_four(const vp_point_bound *bound, const vp_points *points,
                                                            uint32_t first, vp_box box, const bool is_usual) {
  __m256d x = magnitudes(offsets_from(box.min.x, box.max.x, is_usual, points->x + first));
  __m256d y = offsets_from(box.min.y, box.max.y, is_usual, points->y + first);
  __m256d z = magnitudes(offsets_from(box.min.z, box.max.z, is_usual, points->z + first));
  __m256d longer = _mm256_max_pd(x, z);
  __m256d shorter = _mm256_min_pd(x, z);
  __m256d depth = _mm256_xor_pd(y, _mm256_set1_pd(-0.0));

  __m256d most = _mm256_setzero_pd();
  for (uint32_t j = 0; j < bound->count; j++) {
    __m256d cost = _mm256_max_pd(times(y, bound->facets[j].above), times(depth, bound->facets[j].below));
    if (j == 0 || !is_usual) {
      __m256d along = times(longer, bound->facets[j].long_side);
      cost = _mm256_add_pd(_mm256_add_pd(along, times(shorter, bound->facets[j].short_side)), cost);
    }
    most = j == 0 ? cost : _mm256_max_pd(most, cost);
  }
  return most;
}

/* Each lane keeps its own least value, and the index of that. */
VP_WITH_AVX2 static VP_ALWAYS_INLINE uint32_t bounds_by_fours(const vp_point_bound *bound, vp_points points, vp_box box,
                                                              const bool is_usual, double extra, bool lowers,
                                                              double *values) {
  __m256d indices = _mm256_setr_pd(0, 1, 2, 3);
  __m256d least = _mm256_set1_pd(HUGE_VAL);
  __m256d least_indices = _mm256_setzero_pd();
  for (uint32_t first = 0; first < points.count; first += VP_POINTS_AT_A_TIME) {
    __m256d costs = _mm256_add_pd(_mm256_loadu_pd(points.cost + first), _mm256_set1_pd(extra));
    __m256d four = _mm256_add_pd(bounds_of_four(bound, &points, first, box, is_usual), costs);
    if (lowers) {
      four = _mm256_min_pd(four, _mm256_loadu_pd(values + first));
    }
    _mm256_storeu_pd(values + first, four);

    /* Past the last point every bit is set. That is a NaN, which is not less than anything, and which the minimum
     * passes over as its first operand. */
    four = _mm256_or_pd(four, _mm256_cmp_pd(indices, _mm256_set1_pd(points.count), _CMP_GE_OQ));
    least_indices = _mm256_blendv_pd(least_indices, indices, _mm256_cmp_pd(four, least, _CMP_LT_OQ));
    least = _mm256_min_pd(four, least);
    indices = _mm256_add_pd(indices, _mm256_set1_pd(VP_POINTS_AT_A_TIME));
  }

  __m256d is_least = _mm256_cmp_pd(least, least_of_four(least), _CMP_EQ_OQ);
  return (uint32_t)_mm256_cvtsd_f64(least_of_four(_mm256_blendv_pd(indices, least_indices, is_least)));
}

VP_WITH_AVX2 static uint32_t avx2_bounds(const vp_point_bound *bound, const vp_points *points, vp_box box, double extra,
                                         bool lowers, double *values) {
  /* The usual case is compiled apart: a flat bound to one cell. A second facet that it lacks is all zero. */
  if (bound->is_flat && lowers && vp_same(box.min, box.max)) {
    const vp_point_bound flat = {.facets = {bound->facets[0], bound->facets[1]}, .count = 2};
    return bounds_by_fours(&flat, *points, box, true, extra, true, values);
  }
  return bounds_by_fours(bound, *points, box, false, extra, lowers, values);
}
#endif

/* ---- Either ---- */

static uint32_t bounds(const vp_point_bound *bound, const vp_points *points, vp_box box, double extra, bool lowers,
                       double *values) {
  VP_ASSERT(points->count > 0);
#ifdef VP_HAS_AVX2
  if (bound->has_avx2) {
    return avx2_bounds(bound, points, box, extra, lowers, values);
  }
#endif
  return portable_bounds(bound, points, box, extra, lowers, values);
}

uint32_t vp_point_bounds(const vp_point_bound *bound, const vp_points *points, vp_box box, double *values) {
  return bounds(bound, points, box, 0, false, values);
}

uint32_t vp_point_bounds_lower(const vp_point_bound *bound, const vp_points *points, vp_box box, double extra,
                               double *values) {
  return bounds(bound, points, box, extra, true, values);
}
