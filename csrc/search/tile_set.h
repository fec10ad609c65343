/* The tiles that one search has pinned, all of one direction, each with the search's own state for it.
 *
 * The set holds a reference to each tile, so none changes under the search or is freed, and a look-up needs no lock.
 * A search tile stays at its address until the set is emptied. */
#ifndef VP_SEARCH_TILE_SET_H
#define VP_SEARCH_TILE_SET_H

#include "base/index.h"
#include "base/map.h"
#include "tile/regions.h"

/* The 3 x 3 x 3 chunks around a tile, by x, then y, then z. */
enum { VP_NEAR_TILES = 27 };

typedef struct vp_search_tile {
  vp_pos corner;
  uint32_t serial;        /* the tile's, which is often all that is needed of it */
  vp_tile *tile;          /* NULL once it has been let go */
  vp_regions *regions;    /* NULL until vp_search_tile_regions() */
  uint64_t private_since; /* 0, or as vp_assumed_tile() has set it */

  /* These start as zero, and belong to the algorithm that owns the set. */
  uint32_t attempt;                 /* the one that they were set up for */
  uint32_t unexpanded;              /* regions that a reach set has not expanded, once it has reached one */
  uint32_t goal_count;              /* the length of `goals` */
  bool by_cells;                    /* it is searched without clusters or boxes */
  bool inside;                      /* the whole chunk lies in the query's `within` */
  bool has_own_rules;               /* the moves that end here are put to move_rules.h */
  bool has_cluster_states;          /* so it has been counted in `chunks_touched` */
  bool met_unknown;                 /* what a reach set has added here might lead further if more were loaded */
  struct vp_node_state *states;     /* for each node */
  uint64_t cleared;                 /* a bit for each 64 nodes whose states are ready */
  struct vp_node_state **pages;     /* in place of `states` where it has boxes: for each 64 cells; or NULL */
  struct vp_dense_tile *dense_tile; /* or NULL: its form for batched expansion */
  uint8_t *reached;                 /* for each region */
  vp_plane *missed;                 /* or NULL: cells that a reach set was led to, but could not add */
  uint32_t *spent;                  /* for each node: what a limit proof has spent to get there */
  uint32_t *goals;                  /* those that a cell here might meet */

  /* A cache of look-ups. Most tiles are crossed by clusters and never use it, so it is not cleared. */
  uint32_t known_near; /* a bit for each that is set */
  struct vp_search_tile *near[VP_NEAR_TILES];
} vp_search_tile;

/* All zero at first. It keeps its buffers from one search to the next. */
typedef struct {
  VP_ARRAY(vp_search_tile *) list; /* in the order of first use */
  vp_index by_corner;              /* into `list` */
  vp_arena arena;
  size_t held_bytes; /* an estimate of the bytes that it keeps from being evicted; 0 in a world without a budget */
  bool backward;
} vp_tile_set;

/* Whether this attempt crosses it box by box. */
static inline bool vp_search_tile_has_boxes(const vp_search_tile *search_tile) {
  return !search_tile->by_cells && vp_tile_is_volume(search_tile->tile);
}

/* Makes sure that it has its `regions`, which may have to be built. */
static inline vp_status vp_search_tile_regions(vp_run_context *run_context, vp_search_tile *search_tile) {
  if (search_tile->regions) {
    return VP_OK;
  }
  search_tile->regions = vp_regions_of(&run_context->build, search_tile->tile);
  return search_tile->regions ? vp_check_time(run_context) : VP_NO_MEMORY;
}

/* NULL if the chunk is not in the set. */
static inline vp_search_tile *vp_tile_set_find(const vp_tile_set *set, vp_pos chunk) {
  vp_pos corner = vp_corner_of(chunk);
  uint32_t hash = vp_hash_pos(corner);
  VP_CANDIDATES (number, &set->by_corner, hash) {
    vp_search_tile *search_tile = set->list.items[number];
    if (vp_same(search_tile->corner, corner)) {
      return search_tile;
    }
  }
  return NULL;
}

/* Pins the tile of a chunk that is not in the set, and builds it if need be. If a whole build uses up the time, the
 * tile is added all the same, so that a repeated call of vp_tile_set_fetch() makes progress. */
vp_status vp_tile_set_add(vp_tile_set *set, vp_run_context *run_context, vp_pos chunk, vp_search_tile **search_tile);

/* Finds a chunk's search tile, or adds it. */
static inline vp_status vp_tile_set_fetch(vp_tile_set *set, vp_run_context *run_context, vp_pos chunk,
                                          vp_search_tile **search_tile) {
  *search_tile = vp_tile_set_find(set, chunk);
  return *search_tile ? VP_OK : vp_tile_set_add(set, run_context, chunk, search_tile);
}

/* As vp_tile_set_find(), for the cell at `local` relative to the corner of `from`. */
static inline vp_search_tile *vp_tile_set_find_near(const vp_tile_set *set, vp_search_tile *from, vp_pos local) {
  uint32_t x = (uint32_t)(vp_div16(local.x) + 1);
  uint32_t y = (uint32_t)(vp_div16(local.y) + 1);
  uint32_t z = (uint32_t)(vp_div16(local.z) + 1);
  bool is_near = x < 3 && y < 3 && z < 3;
  uint32_t index = x + 3 * y + 9 * z;
  if (is_near && (from->known_near >> index & 1)) {
    return from->near[index];
  }

  vp_search_tile *found = vp_tile_set_find(set, vp_chunk_of(vp_add(from->corner, local)));
  if (is_near && found) {
    from->near[index] = found;
    from->known_near |= 1u << index;
  }
  return found;
}

/* As vp_tile_set_fetch(), for the cell at `local` relative to the corner of `from`. */
static inline vp_status vp_tile_set_fetch_near(vp_tile_set *set, vp_run_context *run_context, vp_search_tile *from,
                                               vp_pos local, vp_search_tile **search_tile) {
  *search_tile = vp_tile_set_find_near(set, from, local);
  if (*search_tile) {
    return VP_OK;
  }
  return vp_tile_set_add(set, run_context, vp_chunk_of(vp_add(from->corner, local)), search_tile);
}

/* With the lock held: whether it stands for the profile's valid tile for its chunk. */
bool vp_search_tile_is_current(const vp_tile_set *set, const vp_profile *profile, const vp_search_tile *search_tile);

/* Whether every tile in the set is still the profile's valid tile for its chunk. It takes the world's lock. */
bool vp_tile_set_is_current(const vp_tile_set *set, vp_profile *profile);

/* Releases one tile, and keeps its search tile. */
void vp_tile_set_let_go(vp_tile_set *set, vp_world *world, vp_search_tile *search_tile);

/* Gives a search tile another tile, and takes over the caller's reference to that. */
void vp_tile_set_replace(vp_tile_set *set, vp_world *world, vp_search_tile *search_tile, vp_tile *tile);

/* Releases the tiles, and keeps the buffers. */
void vp_tile_set_clear(vp_memory *memory, vp_tile_set *set);

void vp_tile_set_free(vp_memory *memory, vp_tile_set *set);

#endif
