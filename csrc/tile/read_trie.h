/* A decision trie that memoizes the cell evaluator by what it reads. An inner node is one read, relative to the cell in
 * question: some bits of the classes in a run, or a probe for hazards. It has a child for each result that has been met.
 * A leaf is an answer. Terrain repeats itself on this small scale, so a few thousand nodes serve a whole world.
 *
 * - The path to a leaf covers all that the evaluation which made it read. It may cover more.
 * - All nodes but the roots lie in one hash table, keyed by their parent and the result of its read.
 * - A look-up looks at no chunk that the evaluation would not, so a tile does not depend on what the trie holds. */
#ifndef VP_TILE_READ_TRIE_H
#define VP_TILE_READ_TRIE_H

#include "tile/cell_classes.h"

typedef enum {
  VP_TRIE_FREE,
  VP_TRIE_NEAR_RUN, /* a run that the grid holds, for every cell that is asked about */
  VP_TRIE_FAR_RUN,
  VP_TRIE_PROBE,
  VP_TRIE_LEAF
} vp_trie_kind;

/* What a leaf holds. Its meaning is the caller's. */
typedef struct {
  uint32_t value;
  uint16_t count;
  int16_t depth;
} vp_trie_answer;

typedef struct {
  uint64_t key; /* the result of its parent's read */
  union {
    uint64_t mask; /* of a run, in the order of the bytes in memory */
    vp_trie_answer answer;
  };
  uint32_t parent, id;
  int16_t grid_offset; /* of a near run */
  int16_t y;           /* with x and z, the run's lowest cell, or the position that is probed */
  int8_t x, z;
  uint8_t kind;
} vp_trie_node;

/* All zero is empty, but the caller sets `near`. The caller also keeps the roots, which start all zero. */
typedef struct {
  vp_box near; /* the cells of the near runs, which are one run high */
  vp_trie_node *slots;
  uint32_t count, capacity;
  uint32_t shift; /* takes a hash to a slot */
  uint32_t last_id;
  bool full; /* it has turned an answer away */
} vp_read_trie;

/* The slot of this child, which is free if there is none. */
static inline vp_trie_node *vp_trie_slot(const vp_read_trie *trie, uint32_t parent, uint64_t key) {
  const uint64_t odd_factor = 0xC2B2AE3D27D4EB4Fu;
  uint64_t hash = (key ^ key >> 29 ^ parent * odd_factor) * VP_HASH_MULTIPLIER;
  for (size_t i = hash >> trie->shift;; i = (i + 1) & (trie->capacity - 1)) {
    vp_trie_node *slot = &trie->slots[i];
    if ((slot->key == key && slot->parent == parent) || slot->kind == VP_TRIE_FREE) {
      return slot;
    }
  }
}

/* The slow part of vp_trie_find(): the result of any inner node's read. False if it needs a chunk that is not seen. */
bool vp_trie_read(vp_class_grid *grid, const vp_trie_node *node, vp_pos local, uint64_t *key);

/* The answer for one of the chunk's cells, or NULL. It lasts until the trie changes. The grid must hold the near runs.
 */
static inline const vp_trie_answer *vp_trie_find(const vp_read_trie *trie, const vp_trie_node *root,
                                                 vp_class_grid *grid, vp_pos local) {
  VP_ASSERT(vp_box_holds(grid->filled, vp_box_shift(trie->near, local)));
  const uint8_t *origin = grid->cells + vp_grid_index(local);
  const vp_trie_node *node = root;
  for (;;) {
    if (node->kind == VP_TRIE_NEAR_RUN) {
      uint64_t run;
      memcpy(&run, origin + node->grid_offset, sizeof run);
      node = vp_trie_slot(trie, node->id, run & node->mask);
      continue;
    }
    if (node->kind == VP_TRIE_LEAF) {
      return &node->answer;
    }
    uint64_t key;
    if (node->kind == VP_TRIE_FREE || !vp_trie_read(grid, node, local, &key)) {
      return NULL;
    }
    node = vp_trie_slot(trie, node->id, key);
  }
}

/* Adds the answer of the evaluation that made the log, and uses the log up. False if it cannot be memoized, or if the
 * view has failed for lack of memory. */
bool vp_trie_add(vp_read_trie *trie, vp_trie_node *root, vp_class_grid *grid, vp_read_log *log, vp_trie_answer answer);

#endif
