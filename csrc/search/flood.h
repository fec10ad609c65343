/* A flood spreads backward from a field's goals, and marks each cell with its cost and its next move.
 *
 * It goes in rounds, each of which takes the cells that are less than one cheap move dearer than the cheapest. Those
 * can seldom improve each other, so they need no order, and are taken in batches with hardly a branch. A cell that is
 * improved after all is taken again. */
#ifndef VP_SEARCH_FLOOD_H
#define VP_SEARCH_FLOOD_H

#include "base/heap.h"
#include "search/dense_tile.h"
#include "search/tile_set.h"

#define VP_NOT_REACHED UINT32_MAX
enum { VP_FLOOD_BATCH = 64, VP_KNOWN_MOVES = 128, VP_SLICE_GRAIN = 16 };

typedef struct {
  uint32_t cost; /* 0 at a goal, or VP_NOT_REACHED */
  uint32_t move;
} vp_field_cell;

typedef struct {
  vp_pos to; /* about the cell that it starts from; but a link's end may be too far off for that */
  uint32_t cost;
  vp_symbol action;
  uint16_t directed_move;
  bool is_link;
} vp_flood_move;

/* One chunk of a flood. It lasts as long as its search tile. */
typedef struct vp_dense_tile {
  struct vp_dense_tile *near[VP_PACKED_SIDES]; /* those that arcs have led to */
  vp_search_tile *search_tile;
  uint32_t number;
  uint32_t first_link;   /* its tile's links are the flood's moves from here on */
  const uint32_t *moves; /* of each arc */
  const vp_packed_arc *packed_arcs;
  const uint32_t *lists, *pool, *rows; /* its tile's; the rows are never NULL */
  uint32_t link_count;
  uint32_t unchecked; /* a cell that costs less than this is within all limits */
  vp_field_cell field_cells[];
} vp_dense_tile;

typedef struct {
  vp_entry entry;
  const uint32_t *rows;
  vp_dense_tile *dense_tile;
  uint8_t slices[VP_CHUNK]; /* roughly where the marks of each z begin, so that a reader need not wait for the row */
} vp_dense_tile_entry;

/* A marked cell whose arcs are still to be followed. The packed node has its node. */
typedef struct {
  vp_packed_node packed_node;
  vp_dense_tile *dense_tile;
} vp_front_cell;

/* A way to a cell that was cheaper than its mark when it was found. */
typedef struct {
  vp_packed_node packed_node;
  vp_dense_tile *dense_tile;
  uint32_t node, move;
} vp_candidate;

typedef VP_ARRAY(vp_front_cell) vp_front;

/* All zero at first; it keeps its buffers from one search to the next. */
typedef struct {
  vp_map by_chunk; /* of vp_dense_tile_entry */
  vp_box chunks;   /* round them all */
  VP_ARRAY(vp_dense_tile *) dense_tiles;
  VP_ARRAY(vp_flood_move) moves;
  uint32_t known_moves[VP_KNOWN_MOVES]; /* by hash; guesses, which are checked */
  VP_ARRAY(vp_pos) sources;
  vp_limit limit_hit; /* the first limit that ruled something out */

  vp_profile *profile;
  vp_tile_set *tile_set;
  vp_run_context *run_context;
  vp_box within;
  uint32_t max_cost, stride;

  vp_front now, later; /* for this round, from `sifted` on; for those after it */
  vp_heap distant;     /* the cells that would wait in `later` for many rounds */
  VP_ARRAY(vp_candidate) candidates;
  uint32_t sifted, round_end, least_later;
  uint32_t batch_count, batch_done;
  vp_front_cell batch[VP_FLOOD_BATCH + 1];
} vp_flood;

/* The tile set must be a backward one, and empty. */
void vp_flood_begin(vp_flood *flood, vp_profile *profile, vp_tile_set *tile_set, uint32_t max_cost, vp_box within);
vp_status vp_flood_seed(vp_flood *flood, vp_run_context *run_context, vp_pos pos);
/* Takes a batch of at most `most` cells, or finishes one that was interrupted, and adds them to `steps`. */
vp_status vp_flood_expand(vp_flood *flood, vp_run_context *run_context, uint32_t most, uint64_t *steps);
uint32_t vp_flood_count(const vp_flood *flood);
/* Whether a marked cell might have more arcs if more were loaded. */
bool vp_flood_met_unknown(const vp_flood *flood);
size_t vp_flood_size(const vp_flood *flood);
void vp_flood_free(vp_memory *memory, vp_flood *flood);

static inline bool vp_flood_done(const vp_flood *flood) {
  return !flood->batch_count && flood->sifted == flood->now.count && !flood->later.count && !flood->distant.count;
}

/* NULL for a cell that it has not reached. */
static inline const vp_field_cell *vp_flood_cell(const vp_flood *flood, vp_pos pos, const vp_dense_tile **dense_tile) {
  vp_pos chunk = vp_chunk_of(pos);
  const vp_dense_tile_entry *entry = vp_box_has(flood->chunks, chunk) ? vp_map_find(&flood->by_chunk, chunk) : NULL;
  if (!entry) {
    return NULL;
  }
  const char *likely =
      (const char *)&entry->dense_tile->field_cells[(size_t)entry->slices[pos.z & 15] * VP_SLICE_GRAIN];
  for (uintptr_t line = 0; line < 4; line++) {
    VP_PREFETCH(
        (const char *)((uintptr_t)likely + 64 * line)); /* NOLINT(performance-no-int-to-ptr): may be past them */
  }
  uint32_t cell = vp_index_of(pos);
  uint32_t row = entry->rows[cell >> 4];
  if (!(row >> (cell & 15) & 1)) {
    return NULL;
  }
  const vp_field_cell *field_cell = &(*dense_tile = entry->dense_tile)->field_cells[vp_row_node(row, cell & 15, false)];
  return field_cell->cost == VP_NOT_REACHED ? NULL : field_cell;
}

#endif
