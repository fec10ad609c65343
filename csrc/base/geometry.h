/* Integer geometry: positions, axis-aligned boxes, and the division of space into chunks of 16 x 16 x 16 cells.
 * A box includes both its corners, and is empty if `min` is above `max` on any axis. Inside the core a chunk's position
 * counts chunks, whereas the public API names a chunk by its lowest cell. */
#ifndef VP_BASE_GEOMETRY_H
#define VP_BASE_GEOMETRY_H

#include "base/assert.h"
#include "voxelpath.h"

/* ---- Numbers ---- */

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

/* ---- Positions ---- */

static inline vp_pos vp_at(int32_t x, int32_t y, int32_t z) {
  return (vp_pos){x, y, z};
}

static inline vp_pos vp_add(vp_pos a, vp_pos b) {
  return vp_at(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline vp_pos vp_sub(vp_pos a, vp_pos b) {
  return vp_at(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline vp_pos vp_raised(vp_pos pos, int32_t dy) {
  return vp_at(pos.x, pos.y + dy, pos.z);
}

static inline bool vp_same(vp_pos a, vp_pos b) {
  return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* A step, named by the cells at its ends. */
typedef struct {
  vp_pos from, to;
} vp_step_ends;

/* Such lists hold only the few steps that a check has refused, so a scan will do. */
static inline bool vp_steps_include(const vp_step_ends *steps, uint32_t count, vp_pos from, vp_pos to) {
  for (uint32_t i = 0; i < count; i++) {
    if (vp_same(steps[i].from, from) && vp_same(steps[i].to, to)) {
      return true;
    }
  }
  return false;
}

/* The minimum on each axis. */
static inline vp_pos vp_lower(vp_pos a, vp_pos b) {
  return vp_at(vp_min(a.x, b.x), vp_min(a.y, b.y), vp_min(a.z, b.z));
}

/* The maximum on each axis. */
static inline vp_pos vp_upper(vp_pos a, vp_pos b) {
  return vp_at(vp_max(a.x, b.x), vp_max(a.y, b.y), vp_max(a.z, b.z));
}

/* Rotates by quarter turns around the y axis. One takes +x to +z. */
static inline vp_pos vp_turned(vp_pos pos, int turns) {
  for (; turns > 0; turns--) {
    pos = vp_at(-pos.z, pos.y, pos.x);
  }
  return pos;
}

static inline bool vp_in_range(vp_pos pos) {
  int32_t limit = VP_MAX_COORDINATE;
  return pos.x >= -limit && pos.x <= limit && pos.y >= -limit && pos.y <= limit && pos.z >= -limit && pos.z <= limit;
}

/* The squared distance. Positions in range are little more than 2^31 apart on each axis, so it fits. */
static inline uint64_t vp_distance2(vp_pos a, vp_pos b) {
  int64_t x = (int64_t)a.x - b.x;
  int64_t y = (int64_t)a.y - b.y;
  int64_t z = (int64_t)a.z - b.z;
  return (uint64_t)(x * x) + (uint64_t)(y * y) + (uint64_t)(z * z);
}

/* A total order, for ties that must not depend on the order of discovery. */
static inline bool vp_before(vp_pos a, vp_pos b) {
  if (a.y != b.y) {
    return a.y < b.y;
  }
  if (a.z != b.z) {
    return a.z < b.z;
  }
  return a.x < b.x;
}

/* ---- Boxes ---- */

/* The box between two corners in any order. */
static inline vp_box vp_box_of(vp_pos a, vp_pos b) {
  return (vp_box){vp_lower(a, b), vp_upper(a, b)};
}

static inline vp_box vp_box_around(vp_pos center, int32_t radius) {
  vp_pos reach = vp_at(radius, radius, radius);
  return (vp_box){vp_sub(center, reach), vp_add(center, reach)};
}

/* The empty box that joins with any box to give that box. */
static inline vp_box vp_no_box(void) {
  return (vp_box){{INT32_MAX, INT32_MAX, INT32_MAX}, {INT32_MIN, INT32_MIN, INT32_MIN}};
}

/* The bounding box of both. */
static inline vp_box vp_box_union(vp_box a, vp_box b) {
  return (vp_box){vp_lower(a.min, b.min), vp_upper(a.max, b.max)};
}

/* The intersection, which may be empty. */
static inline vp_box vp_box_intersection(vp_box a, vp_box b) {
  return (vp_box){vp_upper(a.min, b.min), vp_lower(a.max, b.max)};
}

static inline vp_box vp_box_shift(vp_box box, vp_pos offset) {
  return (vp_box){vp_add(box.min, offset), vp_add(box.max, offset)};
}

/* The Minkowski sum: every cell that an offset in `reach` leads to from a cell in the box. */
static inline vp_box vp_box_grow(vp_box box, vp_box reach) {
  return (vp_box){vp_add(box.min, reach.min), vp_add(box.max, reach.max)};
}

enum { VP_PARTS_AROUND_HOLE = 6 };

/* What is left of a box lies before and after a hole within it in x, then in z, then in y. Any part may be empty. */
static inline void vp_box_without(vp_box box, vp_box hole, vp_box parts[VP_PARTS_AROUND_HOLE]) {
  vp_pos min = box.min;
  vp_pos max = box.max;
  parts[0] = (vp_box){min, {hole.min.x - 1, max.y, max.z}};
  parts[1] = (vp_box){{hole.max.x + 1, min.y, min.z}, max};
  parts[2] = (vp_box){{hole.min.x, min.y, min.z}, {hole.max.x, max.y, hole.min.z - 1}};
  parts[3] = (vp_box){{hole.min.x, min.y, hole.max.z + 1}, {hole.max.x, max.y, max.z}};
  parts[4] = (vp_box){{hole.min.x, min.y, hole.min.z}, {hole.max.x, hole.min.y - 1, hole.max.z}};
  parts[5] = (vp_box){{hole.min.x, hole.max.y + 1, hole.min.z}, {hole.max.x, max.y, hole.max.z}};
}

/* The reflection through the origin. */
static inline vp_box vp_box_mirror(vp_box box) {
  vp_pos origin = vp_at(0, 0, 0);
  return (vp_box){vp_sub(origin, box.max), vp_sub(origin, box.min)};
}

static inline bool vp_box_empty(vp_box box) {
  return box.min.x > box.max.x || box.min.y > box.max.y || box.min.z > box.max.z;
}

/* Whether they share a cell. */
static inline bool vp_boxes_overlap(vp_box a, vp_box b) {
  return !vp_box_empty(vp_box_intersection(a, b));
}

static inline bool vp_box_has(vp_box box, vp_pos pos) {
  return pos.x >= box.min.x && pos.x <= box.max.x && pos.y >= box.min.y && pos.y <= box.max.y && pos.z >= box.min.z &&
         pos.z <= box.max.z;
}

static inline bool vp_box_holds(vp_box outer, vp_box inner) {
  return vp_box_has(outer, inner.min) && vp_box_has(outer, inner.max);
}

/* The cell of the box that is nearest to `pos`. */
static inline vp_pos vp_box_nearest(vp_box box, vp_pos pos) {
  return vp_lower(vp_upper(pos, box.min), box.max);
}

/* A double, since a box may hold 2^93 cells. */
static inline double vp_box_volume(vp_box box) {
  double width = (double)box.max.x - box.min.x + 1;
  double height = (double)box.max.y - box.min.y + 1;
  double depth = (double)box.max.z - box.min.z + 1;
  return width * height * depth;
}

/* The n-th position of a box, in the order of VP_EACH. */
static inline vp_pos vp_box_nth(vp_box box, uint64_t n) {
  VP_ASSERT(!vp_box_empty(box));
  uint64_t width = (uint64_t)((int64_t)box.max.x - box.min.x + 1);
  uint64_t height = (uint64_t)((int64_t)box.max.y - box.min.y + 1);
  uint64_t row = n / width;
  return vp_add(box.min, vp_at((int32_t)(n % width), (int32_t)(row % height), (int32_t)(row / height)));
}

/* The inverse of vp_box_nth(), for a box that is small enough to be an array. */
static inline size_t vp_box_offset(vp_box box, vp_pos pos) {
  VP_ASSERT(vp_box_has(box, pos));
  size_t width = (size_t)(box.max.x - box.min.x) + 1;
  size_t height = (size_t)(box.max.y - box.min.y) + 1;
  vp_pos within = vp_sub(pos, box.min);
  return (size_t)within.x + width * ((size_t)within.y + height * (size_t)within.z);
}

/* Moves `pos` to the next position of the box. After the last, its z lies beyond the box. */
static inline void vp_box_advance(const vp_box *box, vp_pos *pos) {
  pos->x++;
  if (pos->x <= box->max.x) {
    return;
  }
  pos->x = box->min.x;

  pos->y++;
  if (pos->y <= box->max.y) {
    return;
  }
  pos->y = box->min.y;

  pos->z++;
}

/* Declares `pos` and loops over the positions of a box variable: x fastest, then y, then z. It is a single loop, so
 * `break` leaves the whole of it. */
#define VP_EACH(pos, box)                                                                                              \
  for (vp_pos pos = (box).min; (pos).z <= (box).max.z && !vp_box_empty(box); vp_box_advance(&(box), &(pos)))

/* ---- Chunks ---- */

/* A row is the sixteen cells along x at one y and z. */
enum { VP_CHUNK_CELLS = 4096, VP_CHUNK_ROWS = 256 };

static inline vp_pos vp_chunk_of(vp_pos cell) {
  return vp_at(vp_div16(cell.x), vp_div16(cell.y), vp_div16(cell.z));
}

/* A chunk's lowest cell. */
static inline vp_pos vp_corner_of(vp_pos chunk) {
  return vp_at(chunk.x * VP_CHUNK, chunk.y * VP_CHUNK, chunk.z * VP_CHUNK);
}

/* A cell's index within its chunk: x fastest, then y, then z. */
static inline uint32_t vp_index_of(vp_pos cell) {
  return (uint32_t)((cell.x & 15) | (cell.y & 15) << 4 | (cell.z & 15) << 8);
}

/* The cell with that index, relative to its chunk's lowest cell. */
static inline vp_pos vp_local(uint32_t index) {
  return vp_at((int32_t)(index & 15), (int32_t)(index >> 4 & 15), (int32_t)(index >> 8));
}

/* Whether a position relative to a chunk's lowest cell lies in that chunk. One comparison tests all six limits. */
static inline bool vp_is_local(vp_pos pos) {
  return (uint32_t)(pos.x | pos.y | pos.z) < VP_CHUNK;
}

/* The cells of a chunk. */
static inline vp_box vp_chunk_box(vp_pos chunk) {
  vp_pos corner = vp_corner_of(chunk);
  return (vp_box){corner, vp_add(corner, vp_at(VP_CHUNK - 1, VP_CHUNK - 1, VP_CHUNK - 1))};
}

/* The chunks that a box of cells touches. */
static inline vp_box vp_box_chunks(vp_box cells) {
  return (vp_box){vp_chunk_of(cells.min), vp_chunk_of(cells.max)};
}

#endif
