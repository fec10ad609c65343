/* A kind is what all agents with equal rules share: the compiled rules, and the tiles made with them. */
#ifndef VP_TILE_PROFILE_H
#define VP_TILE_PROFILE_H

#include "rules/bound.h"
#include "tile/build_scratch.h"

enum { VP_SHARED_TILES = 16, VP_COLUMN_STAMPS = 16, VP_COLUMN_BITS = 5 };

/* A suspect tile is not served: an edit has come near it. It is kept because the tile that is built in its place is
 * often the same, and then its regions and clusters, and the portals that lead into it, are good as they are. */
enum { VP_CACHED_VALID = 1, VP_CACHED_STALE };

typedef struct {
  vp_entry entry; /* sound or suspect */
  vp_tile *tile;
  vp_tile *previous; /* or NULL: the one before it, since many edits are undone, such as a door's */
  uint32_t last_use;
} vp_cached;

static inline void vp_cached_release(vp_memory *memory, vp_cached *cached) {
  vp_tile_release(memory, cached->tile);
  vp_tile_release(memory, cached->previous);
}

typedef struct vp_profile {
  vp_world *world;
  uint32_t users; /* agents and searches; counted on the host's thread */
  uint32_t last_use;
  uint64_t id;
  vp_rules rules;
  vp_program program;
  struct vp_profile *walk_only; /* or NULL: the same agent without its digging and building, of which this is a user */
  vp_bound bounds[2];           /* among cubes, among shapes */

  /* Under the world's lock; only the host's thread replaces the traits. */
  vp_traits *traits;
  vp_map tiles[2]; /* of vp_cached: forward, backward */
  vp_tile *empty, *shared[VP_SHARED_TILES];
  uint64_t invalidations; /* grows whenever a change may have mattered to its tiles */

  struct vp_reach_index *reach_index; /* the host's thread alone uses these three */
  uint64_t rebuild_credit;
  /* What `invalidations` became when a tile in a plot, a column of 32 by 32 cells, last ceased to be sound. The plots
   * repeat across the world. */
  uint64_t column_stamps[VP_COLUMN_STAMPS * VP_COLUMN_STAMPS];
} vp_profile;

static inline uint64_t *vp_column_stamp(vp_profile *profile, int32_t plot_x, int32_t plot_z) {
  return &profile
              ->column_stamps[(plot_x & (VP_COLUMN_STAMPS - 1)) + VP_COLUMN_STAMPS * (plot_z & (VP_COLUMN_STAMPS - 1))];
}

/* Whether every tile that touches the box, and was sound when `invalidations` were one less than `since`, still is.
 * Eviction aside. */
static inline bool vp_columns_unchanged(vp_profile *profile, vp_box cells, uint64_t since) {
  for (int32_t z = cells.min.z >> VP_COLUMN_BITS; z <= cells.max.z >> VP_COLUMN_BITS; z++) {
    for (int32_t x = cells.min.x >> VP_COLUMN_BITS; x <= cells.max.x >> VP_COLUMN_BITS; x++) {
      if (*vp_column_stamp(profile, x, z) >= since) {
        return false;
      }
    }
  }
  return true;
}

struct vp_cluster;

/* The hierarchy hangs its data on tiles and kinds. These let this layer free that without calling upward. */
typedef struct {
  void (*free_cluster)(vp_memory *memory, struct vp_cluster *cluster); /* these two take NULL too */
  size_t (*cluster_size)(const struct vp_cluster *cluster);
  void (*drop_reach_index)(vp_profile *profile);
} vp_hierarchy_hooks;

typedef struct vp_graph {
  const vp_hierarchy_hooks *hooks;
  VP_ARRAY(vp_profile *) profiles;
  vp_build_scratch scratch; /* the host's thread's */
  uint64_t last_profile_id, builds;
  atomic_uint last_serial;
  atomic_size_t region_count;
} vp_graph;

static inline uint32_t vp_next_serial(vp_world *world) {
  return atomic_fetch_add_explicit(&world->graph->last_serial, 1, memory_order_relaxed) + 1;
}

#endif
