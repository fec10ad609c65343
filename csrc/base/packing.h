/* The vector kernels that turn a chunk of bytes into bit planes, so that a bulk edit need not visit its cells one by
 * one. The bytes are gathered, each cell is given its palette index, and each bit of the indices becomes a plane. */
#ifndef VP_BASE_PACKING_H
#define VP_BASE_PACKING_H

#include "base/plane.h"

/* The index of a cell that has none yet. All its bits are set, so that an "and" assigns an index. */
enum { VP_UNASSIGNED_INDEX = 255 };

/* The distinct values of some bytes, in the order of their first occurrence. */
typedef struct {
  uint32_t count;
  uint8_t items[UINT8_MAX + 1];
} vp_byte_values;

typedef struct {
  void (*list_values)(vp_byte_values *values, const uint8_t *bytes, size_t count);
  /* Copies a chunk whose rows and slices lie so far apart, and says whether all its bytes are the same. */
  bool (*gather)(uint8_t out[VP_CHUNK_CELLS], const uint8_t *bytes, size_t row_stride, size_t slice_stride);
  /* Gives `index` to the cells that hold `byte`. They must be unassigned, and none may come before cell `first`. */
  void (*assign)(uint8_t indices[VP_CHUNK_CELLS], const uint8_t bytes[VP_CHUNK_CELLS], uint32_t first, uint8_t byte,
                 uint8_t index);
  /* Writes the plane of the cells whose index has this bit. */
  void (*extract)(vp_plane *out, const uint8_t indices[VP_CHUNK_CELLS], uint32_t bit);
} vp_packing_kernels;

/* The widest kernels that this processor runs, or with `portable` those in plain C. All give the same results. */
const vp_packing_kernels *vp_choose_packing_kernels(bool portable);

#endif
