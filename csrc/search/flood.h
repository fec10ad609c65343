/* A bucketed reverse Dijkstra, which makes a flow field: it spreads backward from the goals, and gives each cell that
 * it reaches its cost and its next move.
 *
 * It goes in rounds, each of which expands the cells that cost less than one cheap move more than the cheapest. Those
 * can seldom improve each other, so they need no order, and go in batches with hardly a branch. A cell that is improved
 * after all is expanded again. An entry in a queue is stale, and is dropped, once its cell has a lower cost.
 * A batch can be interrupted, for a chunk or for time, and finished later with the same result. */
#ifndef VP_SEARCH_FLOOD_H
#define VP_SEARCH_FLOOD_H

#include "base/heap.h"
#include "base/tuning.h"
#include "search/dense_tile.h"

#define VP_NOT_REACHED UINT32_MAX

typedef struct vp_field_cell {
  uint32_t cost; /* 0 at a goal, or VP_NOT_REACHED */
  uint32_t move; /* the next one towards a goal, as an index into the flood's moves */
} vp_field_cell;

typedef struct {
  vp_pos to; /* relative to the cell that it starts from; but absolute for a link, whose end may be too far for that */
  uint32_t cost;
  vp_symbol action;
  uint16_t directed_move;
  bool is_link;
} vp_flood_move;

/* Nodes are counted in units of this many where they have to fit a byte. */
enum { VP_SLICE_GRAIN = VP_CHUNK_CELLS / (UINT8_MAX + 1) };

/* One chunk of a flood, with all that a reader needs to find a field cell without waiting for the dense tile. */
typedef struct {
  vp_entry entry;
  const uint32_t *rows;
  vp_dense_tile *dense_tile;
  uint8_t slice_starts[VP_CHUNK]; /* the first node of each z, in grains, to prefetch by before the row has come */
} vp_flood_chunk;

/* A cell that has been reached, and whose arcs are still to be followed. */
typedef struct {
  vp_packed_node packed; /* its tag is its node */
  vp_dense_tile *dense_tile;
} vp_open_cell;

typedef VP_ARRAY(vp_open_cell) vp_open_cells;

/* All zero at first; it keeps its buffers from one search to the next. */
typedef struct {
  vp_map by_chunk;                       /* of vp_flood_chunk */
  vp_box chunks;                         /* holds all of those */
  VP_ARRAY(vp_dense_tile *) dense_tiles; /* in the tile set's arena, so each lasts as long as its search tile */
  VP_ARRAY(vp_flood_move) moves;
  uint32_t move_cache[VP_FLOOD_MOVE_CACHE]; /* indices of moves by hash; only guesses, which are checked */
  VP_ARRAY(vp_pos) sources;                 /* the cells that it was seeded with */
  vp_limit limit_hit;                       /* the first limit that ruled something out */

  vp_profile *profile;
  vp_tile_set *tile_set;
  vp_run_context *run_context;
  vp_box within;
  uint32_t max_cost;

  uint32_t round_width, round_end; /* as costs; a cell is due in this round if it costs less than the end */
  vp_open_cells now;               /* this round looks through these */
  uint32_t now_taken;              /* and has taken so many */
  vp_open_cells later;             /* the next round looks through these */
  uint32_t least_later;            /* the next round starts no later than this cost */
  vp_heap distant;                 /* the cells that would wait in `later` for many rounds */

  VP_ARRAY(vp_candidate) candidates;      /* of the batch */
  uint32_t batch_count, batch_done;       /* both are 0 between batches */
  vp_open_cell batch[VP_FLOOD_BATCH + 1]; /* the last is only there to be overwritten */
} vp_flood;

/* ---- Making a field ---- */

/* The tile set must be a backward one, and empty. */
void vp_flood_begin(vp_flood *flood, vp_profile *profile, vp_tile_set *tile_set, uint32_t max_cost, vp_box within);

/* Makes a cell a goal, unless the agent cannot be there or it is one already. */
vp_status vp_flood_seed(vp_flood *flood, vp_run_context *run_context, vp_pos pos);

/* Expands a batch of at most `max_cells`, which is up to VP_FLOOD_BATCH, or finishes one that was interrupted. The
 * cells are added to `*expansions`. The flood must not be done. */
vp_status vp_flood_expand(vp_flood *flood, vp_run_context *run_context, uint32_t max_cells, uint64_t *expansions);

static inline bool vp_flood_done(const vp_flood *flood) {
  return !flood->batch_count && flood->now_taken == flood->now.count && !flood->later.count && !flood->distant.count;
}

/* The bytes of its moves and queues. The tile set counts the dense tiles. */
size_t vp_flood_size(const vp_flood *flood);
void vp_flood_free(vp_memory *memory, vp_flood *flood);

/* ---- Reading it ---- */

/* How many cells it has reached. */
uint32_t vp_flood_count(const vp_flood *flood);

/* Whether a cell that it has reached might have more arcs if more were loaded. */
bool vp_flood_met_unknown(const vp_flood *flood);

/* The field cells follow their dense tile in memory, so that their address is known without reading it. */
static inline vp_field_cell *vp_field_cells_after(vp_dense_tile *dense_tile) {
  return (vp_field_cell *)(void *)(dense_tile + 1);
}

/* NULL for a cell that it has not reached. For any other, `*dense_tile` is set to the one that holds it. */
static inline const vp_field_cell *vp_flood_cell(const vp_flood *flood, vp_pos pos, const vp_dense_tile **dense_tile) {
  vp_pos chunk = vp_chunk_of(pos);
  const vp_flood_chunk *entry = vp_box_has(flood->chunks, chunk) ? vp_map_find(&flood->by_chunk, chunk) : NULL;
  if (!entry) {
    return NULL;
  }

  /* The wait for the field cell overlaps the wait for its row. The lines may lie past the array, hence the integer. */
  uint32_t cell = vp_index_of(pos);
  const vp_field_cell *field_cells = vp_field_cells_after(entry->dense_tile);
  size_t slice_start = (size_t)entry->slice_starts[vp_local(cell).z] * VP_SLICE_GRAIN;
  uintptr_t likely = (uintptr_t)(field_cells + slice_start);
  for (uintptr_t line = 0; line < VP_FLOOD_PREFETCH_LINES; line++) {
    VP_PREFETCH((const char *)(likely + line * VP_CACHE_LINE_BYTES)); /* NOLINT(performance-no-int-to-ptr): see above */
  }

  uint32_t node = vp_node_in_rows(entry->rows, cell);
  if (node == VP_NO_NODE || field_cells[node].cost == VP_NOT_REACHED) {
    return NULL;
  }
  *dense_tile = entry->dense_tile;
  return &field_cells[node];
}

#endif
