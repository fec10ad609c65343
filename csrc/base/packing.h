/* The vector kernels that turn a chunk of bytes into bit planes. */
#ifndef VP_BASE_PACKING_H
#define VP_BASE_PACKING_H

#include "base/plane.h"

typedef struct {
  uint8_t least, most;
} vp_byte_span;

typedef struct {
  /* The lowest and the highest of the bytes, of which there must be some. */
  vp_byte_span (*span)(const uint8_t *bytes, size_t count);
  /* Copies a chunk whose rows and slices lie so far apart, and says whether all its bytes are the same. */
  bool (*gather)(uint8_t out[VP_CHUNK_CELLS], const uint8_t *bytes, size_t row_stride, size_t slice_stride);
  /* From cell `first` on, gives `label` to the cells that hold `byte`. Their labels must be 255. */
  void (*label)(uint8_t labels[VP_CHUNK_CELLS], const uint8_t bytes[VP_CHUNK_CELLS], uint32_t first, uint8_t byte,
                uint8_t label);
  /* The cells whose label has this bit. */
  void (*slice)(vp_plane *out, const uint8_t labels[VP_CHUNK_CELLS], uint32_t bit);
} vp_packing_kernels;

/* The widest kernels that this processor runs, or the plain ones. All give the same results. */
const vp_packing_kernels *vp_choose_packing_kernels(bool portable);

#endif
