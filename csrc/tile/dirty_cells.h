/* The dirty cells of a tile: those whose types or arcs a change may have altered. They are kept as a set of coordinates
 * on each axis, and are all the cells that have one of each. That takes six bytes, and two edits in opposite corners
 * dirty only the corners, where a bounding box would take in the whole chunk. */
#ifndef VP_TILE_DIRTY_CELLS_H
#define VP_TILE_DIRTY_CELLS_H

#include "base/plane.h"

/* A bit for each coordinate within the chunk. All zero is empty, and no axis is empty unless all are. */
typedef struct {
  uint16_t xs, ys, zs;
} vp_dirty_cells;

static inline vp_dirty_cells vp_all_dirty(void) {
  return (vp_dirty_cells){UINT16_MAX, UINT16_MAX, UINT16_MAX};
}

static inline bool vp_any_dirty(vp_dirty_cells dirty) {
  return dirty.xs != 0;
}

/* The box is relative to the chunk's corner, and may reach outside the chunk. */
static inline vp_dirty_cells vp_dirty_box(vp_box cells) {
  vp_box part = vp_box_intersection(cells, vp_chunk_box(vp_at(0, 0, 0)));
  if (vp_box_empty(part)) {
    return (vp_dirty_cells){0};
  }
  return (vp_dirty_cells){vp_coordinates_between(part.min.x, part.max.x),
                          vp_coordinates_between(part.min.y, part.max.y),
                          vp_coordinates_between(part.min.z, part.max.z)};
}

/* The least such set that holds both. */
static inline vp_dirty_cells vp_dirty_union(vp_dirty_cells a, vp_dirty_cells b) {
  return (vp_dirty_cells){a.xs | b.xs, a.ys | b.ys, a.zs | b.zs};
}

static inline bool vp_dirty_holds(vp_dirty_cells outer, vp_dirty_cells inner) {
  return ((inner.xs & ~outer.xs) | (inner.ys & ~outer.ys) | (inner.zs & ~outer.zs)) == 0;
}

static inline uint32_t vp_dirty_count(vp_dirty_cells dirty) {
  return vp_bits_in_row(dirty.xs) * vp_bits_in_row(dirty.ys) * vp_bits_in_row(dirty.zs);
}

/* The set must not be empty. */
static inline vp_box vp_dirty_bounds(vp_dirty_cells dirty) {
  vp_box bounds;
  vp_span_of_bits(dirty.xs, &bounds.min.x, &bounds.max.x);
  vp_span_of_bits(dirty.ys, &bounds.min.y, &bounds.max.y);
  vp_span_of_bits(dirty.zs, &bounds.min.z, &bounds.max.z);
  return bounds;
}

static inline void vp_dirty_to_plane(vp_dirty_cells dirty, vp_plane *plane) {
  *plane = vp_no_cells;
  for (uint32_t zs = dirty.zs; zs; zs &= zs - 1) {
    for (uint32_t ys = dirty.ys; ys; ys &= ys - 1) {
      plane->rows[vp_lowest_bit(ys) + VP_CHUNK * vp_lowest_bit(zs)] = dirty.xs;
    }
  }
}

#endif
