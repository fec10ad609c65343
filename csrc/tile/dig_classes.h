/* The times that it takes to dig the cells round a node, packed into one number. Nodes with the same number and the
 * same moves have the same arcs, and in ragged ground that spares pricing most of them. */
#ifndef VP_TILE_DIG_CLASSES_H
#define VP_TILE_DIG_CLASSES_H

#include "tile/tile_builder.h"

enum { VP_DIG_CLASS_CELLS = 64 / VP_DIG_CLASS_BITS };

/* All zero at first. */
typedef struct {
  const uint8_t
      *dig_classes;   /* for each unpacked cell, from the chunk's corner: which of the distinct times is its own */
  int32_t row, slice; /* from one dig class to the next in y, and in z */
  int32_t offsets[VP_DIG_CLASS_CELLS];
  uint32_t count;
} vp_dig_classes;

/* Takes in a cell, about the node, and gives its bits in the number; 0 if it is one too many, or is not unpacked. */
uint64_t vp_dig_classes_add(vp_dig_classes *classes, vp_tile_builder *builder, vp_pos offset);
/* Dig classes the unpacked cells. False if they have too many distinct times, or without memory. */
bool vp_dig_classes_finish(vp_dig_classes *classes, vp_tile_builder *builder);
/* Marks the cells whose number may differ from that of the cell before, which includes the first of each row. */
void vp_dig_classes_mark_changes(const vp_dig_classes *classes, vp_plane *run_starts);

static inline uint64_t vp_dig_classes_around(const vp_dig_classes *classes, uint32_t cell) {
  vp_pos at = vp_local(cell);
  const uint8_t *own = classes->dig_classes + (at.x + at.y * classes->row + at.z * classes->slice);
  uint64_t dig_classes = 0;
  for (uint32_t i = classes->count; i--;) {
    dig_classes = dig_classes << VP_DIG_CLASS_BITS | own[classes->offsets[i]];
  }
  return dig_classes;
}

#endif
