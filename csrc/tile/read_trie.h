/* A decision trie that memoizes the cell evaluator by what it reads. An inner node is one read, relative to the cell in
 * question: some bits of the classes in a run, or a probe for hazards. It has a child for each result that has been
 * met. A leaf is an answer. Terrain repeats itself on this small scale, so a few thousand nodes serve a whole world.
 *
 * - The path to a leaf covers all that the evaluation which made it read. It may cover more.
 * - All nodes but the root lie in one hash table, keyed by their parent and the result of its read.
 * - A trie can be asked at a `turn`: its reads are then turned by so many quarters about the cell.
 * - A trie that is full forgets everything.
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
  int16_t y; /* with x and z, the run's lowest cell, or the position that is probed */
  int8_t x, z;
  uint8_t kind;
} vp_trie_node;

/* All zero is empty, but the caller sets `near`. */
typedef struct {
  vp_box near; /* the cells of the near runs, which are one run high */
  vp_trie_node root;
  vp_trie_node *slots;
  uint32_t count, capacity;
  uint32_t shift; /* takes a hash to a slot */
  uint32_t last_id;

} vp_read_trie;

/* A trie, and the turn at which it is asked. */
typedef struct {
  vp_read_trie *trie;
  int32_t turn;
  int16_t x_stride, z_stride; /* in a grid, of the trie's own axes */
} vp_turned_trie;

static inline vp_turned_trie vp_trie_turned(vp_read_trie *trie, int32_t turn) {
  return (vp_turned_trie){trie, turn, (int16_t)vp_grid_offset(vp_turned(vp_at(1, 0, 0), turn)),
                          (int16_t)vp_grid_offset(vp_turned(vp_at(0, 0, 1), turn))};
}

#define VP_NO_ANSWER UINT32_MAX

/* The answer for one of the chunk's cells, or VP_NO_ANSWER. The grid must hold the cell's near runs. */
uint32_t vp_trie_find(vp_turned_trie turned, vp_class_grid *grid, vp_pos local);

/* Cells that are looked up together. */
enum { VP_TRIE_BATCH = 64 };

typedef struct {
  uint32_t count;
  int32_t origins[VP_TRIE_BATCH]; /* the index of each cell in the grid */
} vp_trie_batch;

/* The answers that the grid alone gives, and VP_NO_ANSWER for the other cells. The look-ups take their steps in turn,
 * so that the processor neither waits for one's next node nor guesses where it ends. */
void vp_trie_find_batch(vp_turned_trie turned, const vp_class_grid *grid, const vp_trie_batch *batch,
                        uint32_t *answers);

/* The same for one cell in up to VP_TRIE_BATCH tries. */
void vp_tries_find(const vp_turned_trie *tries, uint32_t count, const vp_class_grid *grid, vp_pos local,
                   uint32_t *answers);

/* Whether the evaluation that made the log has read a shape with a direction, so that it holds at no other turn. */
bool vp_log_has_direction(vp_class_grid *grid, const vp_read_log *log);

/* Adds the answer of the evaluation that made the log, and uses the log up. False if it cannot be memoized, or if the
 * view has failed for lack of memory. */
bool vp_trie_add(vp_turned_trie turned, vp_class_grid *grid, vp_read_log *log, uint32_t answer);

#endif
