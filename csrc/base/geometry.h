/* Cells, boxes and chunks. A "chunk position" counts chunks; the public API names a chunk by its lowest cell. */
#ifndef VP_BASE_GEOMETRY_H
#define VP_BASE_GEOMETRY_H

#include "base/assert.h"
#include "voxelpath.h"

enum { VP_CHUNK_CELLS = 4096, VP_CHUNK_ROWS = 256 };

static inline int32_t vp_min(int32_t a, int32_t b) {
  return a < b ? a : b;
}
static inline int32_t vp_max(int32_t a, int32_t b) {
  return a > b ? a : b;
}
static inline int32_t vp_abs(int32_t a) {
  return a < 0 ? -a : a;
}
static inline int32_t vp_clamp(int32_t a, int32_t low, int32_t high) {
  return vp_min(vp_max(a, low), high);
}
/* Rounds down, also below zero. Every supported compiler shifts signed numbers arithmetically. */
static inline int32_t vp_div16(int32_t a) {
  return a >> 4;
}

static inline vp_pos vp_at(int32_t x, int32_t y, int32_t z) {
  return (vp_pos){x, y, z};
}
static inline vp_pos vp_add(vp_pos a, vp_pos b) {
  return vp_at(a.x + b.x, a.y + b.y, a.z + b.z);
}
static inline vp_pos vp_sub(vp_pos a, vp_pos b) {
  return vp_at(a.x - b.x, a.y - b.y, a.z - b.z);
}
static inline vp_pos vp_raised(vp_pos a, int32_t dy) {
  return vp_at(a.x, a.y + dy, a.z);
}
static inline bool vp_same(vp_pos a, vp_pos b) {
  return a.x == b.x && a.y == b.y && a.z == b.z;
}
static inline vp_pos vp_lower(vp_pos a, vp_pos b) {
  return vp_at(vp_min(a.x, b.x), vp_min(a.y, b.y), vp_min(a.z, b.z));
}
static inline vp_pos vp_upper(vp_pos a, vp_pos b) {
  return vp_at(vp_max(a.x, b.x), vp_max(a.y, b.y), vp_max(a.z, b.z));
}

/* A quarter turn takes +x to +z. */
static inline vp_pos vp_turned(vp_pos a, int turns) {
  for (; turns > 0; turns--) {
    a = vp_at(-a.z, a.y, a.x);
  }
  return a;
}

static inline bool vp_in_range(vp_pos a) {
  int32_t most = VP_MAX_COORDINATE;
  return a.x >= -most && a.x <= most && a.y >= -most && a.y <= most && a.z >= -most && a.z <= most;
}

/* Three squares of 2^31 and a bit still fit. */
static inline uint64_t vp_distance2(vp_pos a, vp_pos b) {
  int64_t x = (int64_t)a.x - b.x;
  int64_t y = (int64_t)a.y - b.y;
  int64_t z = (int64_t)a.z - b.z;
  return (uint64_t)(x * x) + (uint64_t)(y * y) + (uint64_t)(z * z);
}

/* A total order, for ties that must not depend on the order of discovery. */
static inline bool vp_before(vp_pos a, vp_pos b) {
  return a.y != b.y ? a.y < b.y : a.z != b.z ? a.z < b.z : a.x < b.x;
}

static inline vp_pos vp_chunk_of(vp_pos a) {
  return vp_at(vp_div16(a.x), vp_div16(a.y), vp_div16(a.z));
}
static inline vp_pos vp_corner_of(vp_pos chunk) {
  return vp_at(chunk.x * 16, chunk.y * 16, chunk.z * 16);
}
/* A cell's index within its chunk: x fastest, then y, then z. */
static inline uint32_t vp_index_of(vp_pos a) {
  return (uint32_t)((a.x & 15) | (a.y & 15) << 4 | (a.z & 15) << 8);
}
static inline vp_pos vp_local(uint32_t index) {
  return vp_at((int32_t)(index & 15), (int32_t)(index >> 4 & 15), (int32_t)(index >> 8));
}
static inline bool vp_is_local(vp_pos a) {
  return (uint32_t)(a.x | a.y | a.z) < 16;
}

static inline vp_box vp_box_of(vp_pos a, vp_pos b) {
  return (vp_box){vp_lower(a, b), vp_upper(a, b)};
}
static inline vp_box vp_box_join(vp_box a, vp_box b) {
  return (vp_box){vp_lower(a.min, b.min), vp_upper(a.max, b.max)};
}
static inline vp_box vp_box_meet(vp_box a, vp_box b) {
  return (vp_box){vp_upper(a.min, b.min), vp_lower(a.max, b.max)};
}
static inline vp_box vp_box_shift(vp_box a, vp_pos by) {
  return (vp_box){vp_add(a.min, by), vp_add(a.max, by)};
}
/* Every cell that an offset in `reach` leads to from a cell in `a`. */
static inline vp_box vp_box_grow(vp_box a, vp_box reach) {
  return (vp_box){vp_add(a.min, reach.min), vp_add(a.max, reach.max)};
}
static inline vp_box vp_box_around(vp_pos a, int32_t r) {
  return (vp_box){vp_sub(a, vp_at(r, r, r)), vp_add(a, vp_at(r, r, r))};
}
static inline vp_box vp_box_mirror(vp_box a) {
  return (vp_box){vp_sub(vp_at(0, 0, 0), a.max), vp_sub(vp_at(0, 0, 0), a.min)};
}
static inline bool vp_box_empty(vp_box a) {
  return a.min.x > a.max.x || a.min.y > a.max.y || a.min.z > a.max.z;
}
static inline bool vp_boxes_touch(vp_box a, vp_box b) {
  return !vp_box_empty(vp_box_meet(a, b));
}
static inline vp_pos vp_box_nearest(vp_box a, vp_pos p) {
  return vp_lower(vp_upper(p, a.min), a.max);
}
static inline bool vp_box_has(vp_box a, vp_pos p) {
  return p.x >= a.min.x && p.x <= a.max.x && p.y >= a.min.y && p.y <= a.max.y && p.z >= a.min.z && p.z <= a.max.z;
}
static inline bool vp_box_holds(vp_box a, vp_box b) {
  return vp_box_has(a, b.min) && vp_box_has(a, b.max);
}
static inline vp_box vp_box_chunks(vp_box a) {
  return (vp_box){vp_chunk_of(a.min), vp_chunk_of(a.max)};
}
static inline vp_box vp_chunk_box(vp_pos chunk) {
  return (vp_box){vp_corner_of(chunk), vp_add(vp_corner_of(chunk), vp_at(15, 15, 15))};
}
/* Joins with any box to give that box. */
static inline vp_box vp_no_box(void) {
  return (vp_box){{INT32_MAX, INT32_MAX, INT32_MAX}, {INT32_MIN, INT32_MIN, INT32_MIN}};
}
/* As a double, since a box may hold 2^93 cells. */
static inline double vp_box_volume(vp_box a) {
  return ((double)a.max.x - a.min.x + 1) * ((double)a.max.y - a.min.y + 1) * ((double)a.max.z - a.min.z + 1);
}
/* The n-th position of a box, in the order of VP_EACH. */
static inline vp_pos vp_box_nth(vp_box a, uint64_t n) {
  uint64_t wide = (uint64_t)((int64_t)a.max.x - a.min.x + 1);
  uint64_t high = (uint64_t)((int64_t)a.max.y - a.min.y + 1);
  return vp_add(a.min, vp_at((int32_t)(n % wide), (int32_t)(n / wide % high), (int32_t)(n / wide / high)));
}

static inline void vp_box_advance(const vp_box *a, vp_pos *p) {
  if (++p->x <= a->max.x) {
    return;
  }
  p->x = a->min.x;
  if (++p->y <= a->max.y) {
    return;
  }
  p->y = a->min.y;
  p->z++;
}

/* One loop over the positions of a box variable, so that `break` leaves it whole. */
#define VP_EACH(p, box)                                                                                                \
  for (vp_pos p = (box).min; (p).z <= (box).max.z && !vp_box_empty(box); vp_box_advance(&(box), &(p)))

#endif
