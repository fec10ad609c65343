/* The tiles that one search holds, in one direction. They do not change under it and are not evicted. */
#ifndef VP_SEARCH_TILE_SET_H
#define VP_SEARCH_TILE_SET_H

#include "tile/regions.h"

typedef struct vp_search_tile {
  vp_pos corner;
  uint32_t serial; /* the tile's, which is often all that is needed of it */
  vp_tile *tile;
  vp_regions *regions; /* NULL until asked for */
  uint32_t place;      /* in the tile set's table */

  /* The owner's, for the pass that it has numbered so. */
  uint32_t attempt, goal_count;
  bool by_cells, inside, has_cluster_states;
  struct vp_node_state *states;     /* for each node */
  uint64_t cleared;                 /* a bit for each 64 nodes whose states are ready */
  struct vp_node_state **pages;     /* in their place where it has boxes: for each 64 cells, or NULL */
  struct vp_dense_tile *dense_tile; /* or NULL; see swathes.c */
  uint8_t *reached;                 /* for each region */
  uint32_t *goals;                  /* those that a cell here might meet */

  struct vp_search_tile *near[27];
} vp_search_tile;

static inline bool vp_search_tile_has_boxes(const vp_search_tile *search_tile) {
  return !search_tile->by_cells && search_tile->tile->box_masks;
}

/* All zero at first; it keeps its buffers from one search to the next. */
typedef struct {
  vp_search_tile **table; /* by corner, with open addressing; or NULL */
  uint32_t mask;
  VP_ARRAY(vp_search_tile *) list; /* in the order of first use */
  vp_arena arena;
  size_t held; /* bytes of tiles */
  bool backward;
} vp_tile_set;

static inline vp_search_tile **vp_tile_set_place(const vp_tile_set *tile_set, vp_pos corner) {
  uint32_t mixed =
      (uint32_t)corner.x * 0x09E3779Bu + (uint32_t)corner.y * 0x085EBCA7u + (uint32_t)corner.z * 0x0C2B2AE3u;
  uint32_t place = (uint32_t)((uint64_t)mixed * (tile_set->mask + 1) >> 32);
  while (tile_set->table[place] && !vp_same(tile_set->table[place]->corner, corner)) {
    place = (place + 1) & tile_set->mask;
  }
  return &tile_set->table[place];
}

static inline vp_search_tile *vp_tile_set_find(const vp_tile_set *tile_set, vp_pos chunk) {
  return tile_set->table ? *vp_tile_set_place(tile_set, vp_corner_of(chunk)) : NULL;
}

/* For a chunk that is not on the tile set. */
vp_status vp_tile_set_add(vp_tile_set *tile_set, vp_run_context *run_context, vp_pos chunk,
                          vp_search_tile **search_tile);
static inline vp_status vp_tile_set_fetch(vp_tile_set *tile_set, vp_run_context *run_context, vp_pos chunk,
                                          vp_search_tile **search_tile) {
  *search_tile = vp_tile_set_find(tile_set, chunk);
  return *search_tile ? VP_OK : vp_tile_set_add(tile_set, run_context, chunk, search_tile);
}

/* The search tile of the cell at `local` about another search tile's corner, if the tile set has it. */
static inline vp_search_tile *vp_tile_set_known_near(const vp_tile_set *tile_set, vp_search_tile *from, vp_pos local) {
  uint32_t x = (uint32_t)(vp_div16(local.x) + 1);
  uint32_t y = (uint32_t)(vp_div16(local.y) + 1);
  uint32_t z = (uint32_t)(vp_div16(local.z) + 1);
  vp_search_tile *far = NULL;
  vp_search_tile **known = x < 3 && y < 3 && z < 3 ? &from->near[x + 3 * y + 9 * z] : &far;
  if (!*known) {
    *known = vp_tile_set_find(tile_set, vp_chunk_of(vp_add(from->corner, local)));
  }
  return *known;
}

static inline vp_status vp_tile_set_near(vp_tile_set *tile_set, vp_run_context *run_context, vp_search_tile *from,
                                         vp_pos local, vp_search_tile **search_tile) {
  *search_tile = vp_tile_set_known_near(tile_set, from, local);
  return *search_tile ? VP_OK
                      : vp_tile_set_add(tile_set, run_context, vp_chunk_of(vp_add(from->corner, local)), search_tile);
}

static inline vp_status vp_search_tile_regions(vp_run_context *run_context, vp_search_tile *search_tile) {
  if (search_tile->regions) {
    return VP_OK;
  }
  search_tile->regions = vp_regions_of(&run_context->build, search_tile->tile);
  return search_tile->regions ? vp_check_time(run_context) : VP_NO_MEMORY;
}

/* Whether every tile on the tile set is still the kind's own for its chunk. */
bool vp_tile_set_current(const vp_tile_set *tile_set, vp_profile *profile);
void vp_tile_set_empty(vp_memory *memory, vp_tile_set *tile_set);
void vp_tile_set_free(vp_memory *memory, vp_tile_set *tile_set);

#endif
