#include "tile/boxes.h"

#include <string.h>

#include "base/tuning.h"

#define NO_LIST UINT32_MAX

/* The lowest bit of each coordinate, in a cell's index or in a box mask. */
enum { X_BIT = 1, Y_BIT = VP_CHUNK, Z_BIT = VP_CHUNK * VP_CHUNK };

enum {
  WHOLE_CHUNK_MASK = VP_CHUNK_CELLS - 1,
  LARGEST_PARTIAL_MASK = (VP_LONGEST_BOX_EDGE - 1) * (X_BIT | Y_BIT | Z_BIT),
  BLOCKS_PER_EDGE = VP_CHUNK / 2
};

/* The lists of 2 x 2 x 2 cells, x fastest. A cell that is no node has NO_LIST. */
typedef struct {
  uint32_t lists[8];
} block;

/* Blocks that have been merged form a group, which is known by its lowest block, the root. */
typedef struct {
  block blocks[VP_BOX_MASKS];
  uint16_t parents[VP_BOX_MASKS]; /* of each block: a lower block of its group, or itself for a root */
  uint16_t roots[VP_BOX_MASKS];   /* ascending; it may still list those that the last pass merged away */
  uint32_t root_count;
} block_groups;

/* The lowest cell of a block: the inverse of vp_box_mask_index(). */
static uint32_t corner_of_block(uint32_t index) {
  uint32_t x = index % BLOCKS_PER_EDGE;
  uint32_t y = index / BLOCKS_PER_EDGE % BLOCKS_PER_EDGE;
  uint32_t z = index / (BLOCKS_PER_EDGE * BLOCKS_PER_EDGE);
  return 2 * (x * X_BIT + y * Y_BIT + z * Z_BIT);
}

static void read_block(const vp_tile *tile, uint32_t corner, block *out) {
  for (uint32_t pair = 0; pair < 4; pair++) {
    uint32_t cell = corner + pair % 2 * Y_BIT + pair / 2 * Z_BIT;
    uint32_t node_bits = tile->rows[cell / VP_CHUNK] >> (cell % VP_CHUNK);
    uint32_t first_is_node = node_bits & 1;
    uint32_t second_is_node = node_bits >> 1 & 1;

    const uint32_t *lists = tile->lists + vp_nodes_before(tile, cell);
    out->lists[2 * pair] = first_is_node ? lists[0] : NO_LIST;
    out->lists[2 * pair + 1] = second_is_node ? lists[first_is_node] : NO_LIST;
  }
}

/* A block's boxes are two cells long on each axis along which its lists do not change. Exclusive or compares them
 * without branches. */
static uint16_t mask_within_block(const block *cells) {
  const uint32_t *at = cells->lists;
  uint32_t x_changes = (at[0] ^ at[1]) | (at[2] ^ at[3]) | (at[4] ^ at[5]) | (at[6] ^ at[7]);
  uint32_t y_changes = (at[0] ^ at[2]) | (at[1] ^ at[3]) | (at[4] ^ at[6]) | (at[5] ^ at[7]);
  uint32_t z_changes = (at[0] ^ at[4]) | (at[1] ^ at[5]) | (at[2] ^ at[6]) | (at[3] ^ at[7]);

  uint32_t x_mask = x_changes ? 0 : X_BIT;
  uint32_t y_mask = y_changes ? 0 : Y_BIT;
  uint32_t z_mask = z_changes ? 0 : Z_BIT;
  return (uint16_t)(x_mask | y_mask | z_mask);
}

/* Whether the group at the root `low` can take in the block `high`, whose cells differ from its own in `bit`. */
static bool can_merge(const block_groups *groups, const uint16_t *box_masks, uint32_t low, uint32_t high,
                      uint32_t bit) {
  bool reaches_high = box_masks[low] & (bit >> 1);
  if (low == high || !reaches_high) {
    return false;
  }
  if (groups->parents[high] != high || box_masks[high] != box_masks[low]) {
    return false;
  }
  return memcmp(&groups->blocks[low], &groups->blocks[high], sizeof(block)) == 0;
}

/* Merges each pair of equal groups whose cells differ only in this bit of their indices. */
static void merge_along(block_groups *groups, uint16_t *box_masks, uint32_t bit) {
  uint32_t block_bit = vp_box_mask_index(bit);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < groups->root_count; i++) {
    uint16_t low = groups->roots[i];
    if (groups->parents[low] != low) {
      continue;
    }
    groups->roots[kept] = low;
    kept++;

    uint32_t high = low | block_bit;
    if (can_merge(groups, box_masks, low, high, bit)) {
      box_masks[low] |= (uint16_t)bit;
      groups->parents[high] = low;
    }
  }
  groups->root_count = kept;
}

void vp_find_boxes(const vp_tile *tile, uint16_t box_masks[VP_BOX_MASKS]) {
  block_groups groups;
  groups.root_count = VP_BOX_MASKS;
  for (uint32_t i = 0; i < VP_BOX_MASKS; i++) {
    read_block(tile, corner_of_block(i), &groups.blocks[i]);
    box_masks[i] = mask_within_block(&groups.blocks[i]);
    groups.parents[i] = (uint16_t)i;
    groups.roots[i] = (uint16_t)i;
  }
  for (uint32_t i = 0; i < tile->link_count; i++) {
    uint32_t cell = tile->cells[tile->links[i].node];
    box_masks[vp_box_mask_index(cell)] = 0;
  }

  for (uint32_t edge = 2; edge < VP_CHUNK; edge *= 2) {
    merge_along(&groups, box_masks, edge * X_BIT);
    merge_along(&groups, box_masks, edge * Y_BIT);
    merge_along(&groups, box_masks, edge * Z_BIT);
  }

  /* A parent comes before its children, so one pass hands each root's mask down to its whole group. */
  uint16_t limit = box_masks[0] == WHOLE_CHUNK_MASK ? WHOLE_CHUNK_MASK : LARGEST_PARTIAL_MASK;
  for (uint32_t i = 0; i < VP_BOX_MASKS; i++) {
    box_masks[i] = box_masks[groups.parents[i]] & limit;
  }
}
