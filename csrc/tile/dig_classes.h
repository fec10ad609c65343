/* Memo keys for a digger's arcs. A cell's dig class is the index of its dig time among the distinct times around the
 * chunk. A node's dig key packs the classes of all the cells that its moves may dig into one number.
 *
 * Nodes with the same key and the same moves have the same arcs, which in ragged ground spares pricing most of them. */
#ifndef VP_TILE_DIG_CLASSES_H
#define VP_TILE_DIG_CLASSES_H

#include "base/tuning.h"
#include "tile/tile_builder.h"

/* The most cells that one key can hold. */
enum { VP_DIG_CLASS_CELLS = 64 / VP_DIG_CLASS_BITS };

/* All zero at first. */
typedef struct {
  const uint8_t *at_corner; /* the class of the chunk's corner, within an array for all the unpacked cells */
  int32_t y_stride, z_stride;
  int32_t offsets[VP_DIG_CLASS_CELLS]; /* in that array, from a node to each cell of its key, lowest bits first */
  uint32_t offset_count;
} vp_dig_classes;

/* Makes a cell, relative to the node, part of the key, and gives the mask of its bits there. Gives 0 if the key is
 * full, or if for some node that cell is not unpacked. */
uint64_t vp_dig_classes_add(vp_dig_classes *classes, vp_tile_builder *builder, vp_pos offset);

/* Works out the class of each unpacked cell, once all cells of the key have been added. False if they have too many
 * distinct dig times, or without memory. */
bool vp_dig_classes_finish(vp_dig_classes *classes, vp_tile_builder *builder);

/* Marks the cells whose key may differ from that of the cell before in x, and the first cell of each row. */
void vp_dig_classes_mark_changes(const vp_dig_classes *classes, vp_plane *run_starts);

/* The distance in the array of classes between cells that are `offset` apart. */
static inline int32_t vp_dig_classes_offset(const vp_dig_classes *classes, vp_pos offset) {
  return offset.x + offset.y * classes->y_stride + offset.z * classes->z_stride;
}

static inline uint64_t vp_dig_key(const vp_dig_classes *classes, uint32_t cell) {
  const uint8_t *at_node = classes->at_corner + vp_dig_classes_offset(classes, vp_local(cell));
  uint64_t key = 0;
  for (uint32_t i = classes->offset_count; i > 0; i--) {
    key = key << VP_DIG_CLASS_BITS | at_node[classes->offsets[i - 1]];
  }
  return key;
}

#endif
