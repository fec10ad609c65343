/* The boxes of a volume. In a box, every cell has the same arcs at the same costs: no rule tells them apart. Each edge
 * is a power of two by itself, so the cells along a flat wall or floor are sheets, and those along a corner are rods.
 */
#include "tile/boxes.h"

#include <string.h>

#define NO_LIST UINT32_MAX
enum { HALF_A_CHUNK = 0x777 }; /* as a span */

/* The lists of 2x2x2 cells, x fastest. */
typedef struct {
  uint32_t lists[8];
} block;

static void read_block(const vp_tile *tile, uint32_t corner, block *cells) {
  for (uint32_t row = 0; row < 4; row++) {
    uint32_t cell = corner | (row & 1) << 4 | (row & 2) << 7;
    uint32_t bits = tile->rows[cell >> 4] >> (cell & 15);
    const uint32_t *lists = tile->lists + vp_nodes_before(tile, cell);
    cells->lists[2 * row] = bits & 1 ? lists[0] : NO_LIST;
    cells->lists[2 * row + 1] = bits & 2 ? lists[bits & 1] : NO_LIST;
  }
}

static uint16_t box_mask_of_block(const block *cells) {
  const uint32_t *l = cells->lists;
  uint32_t x = (l[0] ^ l[1]) | (l[2] ^ l[3]) | (l[4] ^ l[5]) | (l[6] ^ l[7]);
  uint32_t y = (l[0] ^ l[2]) | (l[1] ^ l[3]) | (l[4] ^ l[6]) | (l[5] ^ l[7]);
  uint32_t z = (l[0] ^ l[4]) | (l[1] ^ l[5]) | (l[2] ^ l[6]) | (l[3] ^ l[7]);
  return (uint16_t)((x ? 0 : 0x001) | (y ? 0 : 0x010) | (z ? 0 : 0x100));
}

static uint32_t corner_of(uint32_t index) {
  return (index & 7) << 1 | (index & 070) << 2 | (index & 0700) << 3;
}

/* Joins the pairs of boxes that are alike, and whose cells differ in this bit. Boxes are known by their first blocks,
 * which `firsts` lists. Gives how many of them may still grow. */
static uint32_t join(const block *blocks, uint16_t *box_masks, uint16_t *owners, uint16_t *firsts, uint32_t count,
                     uint32_t bit) {
  uint32_t apart = vp_box_mask_index(bit);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < count; i++) {
    uint32_t first = firsts[i];
    uint32_t second = first | apart;
    if (owners[first] != first) {
      continue;
    }
    firsts[kept++] = (uint16_t)first;
    if (first == second || !(box_masks[first] & bit >> 1) || owners[second] != second ||
        box_masks[second] != box_masks[first] || memcmp(&blocks[first], &blocks[second], sizeof *blocks) != 0) {
      continue;
    }
    box_masks[first] |= (uint16_t)bit;
    owners[second] = (uint16_t)first;
  }
  return kept;
}

void vp_find_boxes(const vp_tile *tile, uint16_t box_masks[VP_BOX_MASKS]) {
  block blocks[VP_BOX_MASKS];
  uint16_t owners[VP_BOX_MASKS];
  uint16_t firsts[VP_BOX_MASKS];
  uint32_t count = VP_BOX_MASKS;
  for (uint32_t i = 0; i < VP_BOX_MASKS; i++) {
    read_block(tile, corner_of(i), &blocks[i]);
    box_masks[i] = box_mask_of_block(&blocks[i]);
    owners[i] = firsts[i] = (uint16_t)i;
  }
  /* A link is taken only from its own cell, which therefore stands alone. */
  for (uint32_t i = 0; i < tile->link_count; i++) {
    box_masks[vp_box_mask_index(tile->cells[tile->links[i].node])] = 0;
  }
  for (uint32_t edge = 2; edge < VP_CHUNK; edge *= 2) {
    for (uint32_t bit = edge; bit < VP_CHUNK_CELLS; bit *= VP_CHUNK) {
      count = join(blocks, box_masks, owners, firsts, count, bit);
    }
  }
  /* One way through a box is kept, which near an obstacle may be far from the best. So only a chunk that is all alike
   * has a box as long as itself. */
  uint16_t most = box_masks[0] == VP_CHUNK_CELLS - 1 ? box_masks[0] : HALF_A_CHUNK;
  for (uint32_t i = 0; i < VP_BOX_MASKS; i++) {
    box_masks[i] = box_masks[owners[i]] & most;
  }
}
