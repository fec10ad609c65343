/* A set of the 16 x 16 columns of one chunk: a bit plane as it is seen from above. */
#ifndef VP_BASE_COLUMNS_H
#define VP_BASE_COLUMNS_H

#include "base/plane.h"

/* Bit x of rows[z]. All zero is empty. */
typedef struct {
  uint16_t rows[VP_CHUNK];
} vp_columns;

static inline vp_columns vp_columns_of_plane(const vp_plane *plane) {
  vp_columns columns = {0};
  for (uint32_t row = 0; row < VP_CHUNK_ROWS; row++) {
    columns.rows[row / VP_CHUNK] |= plane->rows[row];
  }
  return columns;
}

/* The box is relative to the chunk's corner, and must lie in the chunk. */
static inline vp_columns vp_columns_of_box(vp_box box) {
  VP_ASSERT(vp_is_local(box.min) && vp_is_local(box.max));
  vp_columns columns = {0};
  for (int32_t z = box.min.z; z <= box.max.z; z++) {
    columns.rows[z] = vp_coordinates_between(box.min.x, box.max.x);
  }
  return columns;
}

static inline bool vp_columns_overlap(const vp_columns *a, const vp_columns *b) {
  uint32_t common = 0;
  for (size_t z = 0; z < VP_CHUNK; z++) {
    common |= a->rows[z] & b->rows[z];
  }
  return common != 0;
}

static inline bool vp_columns_empty(const vp_columns *columns) {
  return !vp_columns_overlap(columns, columns);
}

/* Adds those of `more` that are `allowed`. True if any of them is new. */
static inline bool vp_columns_add(vp_columns *columns, const vp_columns *more, const vp_columns *allowed) {
  uint32_t added = 0;
  for (size_t z = 0; z < VP_CHUNK; z++) {
    uint16_t row = more->rows[z] & allowed->rows[z];
    added |= row & ~(uint32_t)columns->rows[z];
    columns->rows[z] |= row;
  }
  return added != 0;
}

/* The columns of the chunk that are at one of the box's offsets in x and z from any of these. */
static inline vp_columns vp_columns_dilated(const vp_columns *columns, vp_box offsets) {
  vp_columns along_x = {0};
  for (int32_t dx = vp_max(offsets.min.x, 1 - VP_CHUNK); dx <= vp_min(offsets.max.x, VP_CHUNK - 1); dx++) {
    for (size_t z = 0; z < VP_CHUNK; z++) {
      along_x.rows[z] |= (uint16_t)((uint32_t)columns->rows[z] << (VP_CHUNK + dx) >> VP_CHUNK);
    }
  }

  vp_columns dilated = {0};
  for (int32_t dz = offsets.min.z; dz <= offsets.max.z; dz++) {
    for (int32_t z = vp_max(dz, 0); z < vp_min(VP_CHUNK + dz, VP_CHUNK); z++) {
      dilated.rows[z] |= along_x.rows[z - dz];
    }
  }
  return dilated;
}

#endif
