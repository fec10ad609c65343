/* A decision trie that memoizes the cell evaluator by what it reads. An inner node is one read, relative to the cell in
 * question: some bits of the classes in a run, or a probe for hazards. It has a child for each result that has been
 * met. A leaf is an answer. Terrain repeats itself on this small scale, so a few thousand nodes serve a whole world.
 *
 * - The path to a leaf covers all that the evaluation which made it read. It may cover more.
 * - All nodes but the roots lie in one hash table, keyed by their parent and the result of its read.
 * - A look-up looks at no chunk that the evaluation would not, so a tile does not depend on what the trie holds. */
#ifndef VP_TILE_READ_TRIE_H
#define VP_TILE_READ_TRIE_H

#include "tile/cell_classes.h"

/* A read is near if it lies in the grid, for every cell that is asked about. */
typedef enum {
  VP_TRIE_FREE,
  VP_TRIE_NEAR_RUN,
  VP_TRIE_NEAR_PROBE,
  VP_TRIE_FAR_RUN,
  VP_TRIE_FAR_PROBE,
  VP_TRIE_LEAF
} vp_trie_kind;

typedef struct {
  uint64_t key; /* the result of its parent's read */
  union {
    uint64_t mask;   /* of a run, in the order of the bytes in memory; 0 for a probe */
    uint32_t answer; /* of a leaf; its meaning is the caller's */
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

/* Where the search for a child starts. */
static inline size_t vp_trie_home(const vp_read_trie *trie, uint32_t parent, uint64_t key) {
  return (size_t)((key + parent) * VP_HASH_MULTIPLIER >> trie->shift);
}

/* The slot of this child, which is free if there is none. */
static inline vp_trie_node *vp_trie_slot(const vp_read_trie *trie, uint32_t parent, uint64_t key) {
  for (size_t i = vp_trie_home(trie, parent, key);; i = (i + 1) & (trie->capacity - 1)) {
    vp_trie_node *slot = &trie->slots[i];
    if ((slot->key == key && slot->parent == parent) || slot->kind == VP_TRIE_FREE) {
      return slot;
    }
  }
}

/* The slow parts of vp_trie_find(). The child is NULL if the read needs a chunk that the view has not seen. */
const vp_trie_node *vp_trie_child(const vp_read_trie *trie, const vp_trie_node *node, vp_class_grid *grid,
                                  vp_pos local);
void vp_trie_log_read(const vp_trie_node *node, vp_read_log *log);

/* The answer for one of the chunk's cells, or NULL. It lasts until the trie changes. The grid must hold the cell's near
 * runs. Unless `log` is NULL, the reads on the way are added to it, so that a look-up can be memoized in its turn. */
static VP_ALWAYS_INLINE const uint32_t *vp_trie_find(const vp_read_trie *trie, const vp_trie_node *root,
                                                     vp_class_grid *grid, vp_pos local, vp_read_log *log) {
  VP_ASSERT(vp_box_holds(grid->filled, vp_box_shift(trie->near, local)));
  const uint8_t *origin = grid->cells + vp_grid_index(local);
  const vp_trie_node *node = root;
  while (node->kind != VP_TRIE_LEAF) {
    if (log && node->kind != VP_TRIE_FREE) {
      vp_trie_log_read(node, log);
    }

    /* Where there is no hazard a probe gives 0, just as a run with its empty mask does. */
    if (node->kind == VP_TRIE_NEAR_RUN || (node->kind == VP_TRIE_NEAR_PROBE && grid->hazard_free)) {
      uint64_t run;
      memcpy(&run, origin + node->grid_offset, sizeof run);
      node = vp_trie_slot(trie, node->id, run & node->mask);
      continue;
    }
    node = node->kind == VP_TRIE_FREE ? NULL : vp_trie_child(trie, node, grid, local);
    if (!node) {
      return NULL;
    }
  }
  return &node->answer;
}

#define VP_NO_ANSWER UINT32_MAX

/* The answers for many of the chunk's cells, as far as the grid alone gives them, and VP_NO_ANSWER for the others. The
 * look-ups take their steps in turn, so that the processor fetches many nodes at once. */
void vp_trie_find_many(const vp_read_trie *trie, const vp_trie_node *root, const vp_class_grid *grid,
                       const uint16_t *cells, uint32_t count, uint32_t *answers);

/* Adds the answer of the evaluation that made the log, and uses the log up. False if it cannot be memoized, or if the
 * view has failed for lack of memory. */
bool vp_trie_add(vp_read_trie *trie, vp_trie_node *root, vp_class_grid *grid, vp_read_log *log, uint32_t answer);

#endif
