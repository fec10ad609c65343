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
#define VP_NO_FLOOD_MOVE UINT32_MAX

typedef struct vp_field_cell {
  uint32_t cost; /* 0 at a goal, or VP_NOT_REACHED */
  uint32_t move; /* the next one towards a goal, as an index into the flood's moves; or VP_NO_FLOOD_MOVE */
} vp_field_cell;

typedef struct {
  vp_pos to; /* relative to the cell that it starts from; but absolute for a link, whose end may be too far for that */
  uint32_t cost;
  vp_symbol action;
  uint16_t directed_move;
  bool is_link;
} vp_flood_move;

static inline vp_pos vp_end_of_flood_move(const vp_flood_move *move, vp_pos start) {
  return move->is_link ? move->to : vp_add(start, move->to);
}

/* Steps that no way may take. */
typedef VP_ARRAY(vp_step_ends) vp_flood_bans;

/* What mending keeps for a tile that it has touched. */
typedef struct {
  /* For each z: the cells that have lost their cost or are new, and those that are to be expanded again. */
  vp_dirty_cells cleared[VP_CHUNK], to_reopen[VP_CHUNK];
  vp_tile *old_tile;         /* retained; NULL if the flood did not hold the chunk, or keeps no old answers */
  vp_field_cell old_cells[]; /* for each of that tile's nodes */
} vp_tile_mend;

/* Counts of the cells that have been reached. */
typedef struct {
  uint32_t reached;
  uint32_t sources;    /* those that meet a goal */
  uint32_t unknown;    /* those that might have more arcs if more were loaded */
  uint32_t door_tiles; /* tiles in which a door is opened, unless the agent digs or builds */
} vp_flood_tally;

/* It lies in the tile set's arena, and stays at its address when its tile is replaced. */
typedef struct {
  vp_dense_tile dense;
  void *own_arrays;     /* NULL until then, as its first arrays follow it in the arena */
  vp_tile_mend *mend;   /* or NULL */
  vp_flood_tally tally; /* when it was last counted */
} vp_flood_tile;

/* Nodes are counted in units of this many where they have to fit a byte. */
enum { VP_SLICE_GRAIN = VP_CHUNK_CELLS / (UINT8_MAX + 1) };

/* One chunk of a flood, with all that a reader needs to find a field cell without waiting for the dense tile. */
typedef struct {
  vp_entry entry;
  const uint32_t *rows;
  const vp_field_cell *field_cells;
  vp_flood_tile *flood_tile;
  uint8_t slice_starts[VP_CHUNK]; /* the first node of each z, in grains, to prefetch by before the row has come */
} vp_flood_chunk;

/* A cell that has been reached, and whose arcs are still to be followed. */
typedef struct {
  vp_packed_node packed; /* its tag is its node */
  vp_dense_tile *dense_tile;
} vp_open_cell;

typedef VP_ARRAY(vp_open_cell) vp_open_cells;

/* A node, by the number of its flood tile. */
typedef struct {
  uint32_t tile, node;
} vp_flood_cursor;

/* All zero at first; it keeps its buffers from one search to the next. */
typedef struct {
  vp_map by_chunk; /* of vp_flood_chunk */
  vp_box chunks;   /* holds all of those */
  VP_ARRAY(vp_flood_tile *) tiles;
  VP_ARRAY(vp_flood_move) moves; /* no two are equal */
  vp_index move_index;
  vp_box move_reach;    /* holds the `to` of every move but the links */
  vp_flood_tally tally; /* the sum over its tiles */
  size_t own_bytes;     /* of its tiles' own arrays */

  vp_limit limit_hit;            /* the first limit that ruled something out */
  bool met_within, met_max_cost; /* each is set if that limit rules something out, and may be left set */
  vp_flood_cursor limit_cursor;  /* where mending last found that one does */

  bool is_mending;                   /* so a tile must be touched before it is written to */
  bool reads_old;                    /* readers get the answers from before the mending */
  VP_ARRAY(vp_flood_tile *) touched; /* those that have a `mend` */

  vp_profile *profile;
  vp_tile_set *tile_set;
  vp_run_context *run_context;
  vp_box within;
  uint32_t max_cost;
  const vp_flood_bans *bans;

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

/* The tile set must be a backward one, and empty. The bans must outlast the flood's use. */
void vp_flood_begin(vp_flood *flood, vp_profile *profile, vp_tile_set *tile_set, uint32_t max_cost, vp_box within,
                    const vp_flood_bans *bans);

static inline bool vp_flood_bans_step(const vp_flood *flood, vp_pos from, vp_pos to) {
  return vp_steps_include(flood->bans->items, flood->bans->count, from, to);
}

/* Makes a cell a goal, unless the agent cannot be there or it is one already. */
vp_status vp_flood_seed(vp_flood *flood, vp_run_context *run_context, vp_pos pos);

/* Expands a batch of at most `max_cells`, which is up to VP_FLOOD_BATCH, or finishes one that was interrupted. The
 * cells are added to `*expansions`. The flood must not be done. */
vp_status vp_flood_expand(vp_flood *flood, vp_run_context *run_context, uint32_t max_cells, uint64_t *expansions);

static inline bool vp_flood_done(const vp_flood *flood) {
  return !flood->batch_count && flood->now_taken == flood->now.count && !flood->later.count && !flood->distant.count;
}

/* Empties the queues, so that it is done. */
void vp_flood_stop(vp_flood *flood);

/* Has a cell that it has reached expanded again. False without memory. */
bool vp_flood_reopen(vp_flood *flood, const vp_dense_tile *dense_tile, uint32_t node);

/* The bytes of its moves, queues and own arrays. The tile set counts the rest of its tiles. */
size_t vp_flood_size(const vp_flood *flood);
/* It must have no tiles. */
void vp_flood_free(vp_memory *memory, vp_flood *flood);

/* ---- Reading it ---- */

static inline const vp_flood_chunk *vp_flood_chunk_at(const vp_flood *flood, vp_pos chunk) {
  return vp_box_has(flood->chunks, chunk) ? vp_map_find(&flood->by_chunk, chunk) : NULL;
}

/* What a reader finds at a position. */
typedef struct {
  const vp_field_cell *cell; /* NULL if it has not been reached */
  const vp_flood_tile *tile; /* NULL if the flood does not hold its chunk */
  uint32_t node;             /* in vp_flood_tile_read(); or VP_NO_NODE */
} vp_flood_reading;

/* The tile that readers are answered from, or NULL. */
static inline const vp_tile *vp_flood_tile_read(const vp_flood *flood, const vp_flood_tile *tile) {
  return flood->reads_old && tile->mend ? tile->mend->old_tile : tile->dense.search_tile->tile;
}

static inline vp_flood_reading vp_flood_read(const vp_flood *flood, vp_pos pos) {
  vp_flood_reading found = {.node = VP_NO_NODE};
  const vp_flood_chunk *entry = vp_flood_chunk_at(flood, vp_chunk_of(pos));
  if (!entry) {
    return found;
  }
  found.tile = entry->flood_tile;

  /* The wait for the field cell overlaps the wait for its row. The lines may lie past the array, hence the integer. */
  uint32_t cell = vp_index_of(pos);
  const vp_field_cell *field_cells = entry->field_cells;
  size_t slice_start = (size_t)entry->slice_starts[vp_local(cell).z] * VP_SLICE_GRAIN;
  uintptr_t likely = (uintptr_t)(field_cells + slice_start);
  for (uintptr_t line = 0; line < VP_FLOOD_PREFETCH_LINES; line++) {
    VP_PREFETCH((const char *)(likely + line * VP_CACHE_LINE_BYTES)); /* NOLINT(performance-no-int-to-ptr): see above */
  }

  if (flood->reads_old && found.tile->mend) {
    const vp_tile_mend *mend = found.tile->mend;
    field_cells = mend->old_cells;
    found.node = mend->old_tile ? vp_node_at(mend->old_tile, cell) : VP_NO_NODE;
  } else {
    found.node = vp_node_in_rows(entry->rows, cell);
  }
  if (found.node != VP_NO_NODE && field_cells[found.node].cost != VP_NOT_REACHED) {
    found.cell = &field_cells[found.node];
  }
  return found;
}

#endif
