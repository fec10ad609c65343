/* A profile is what all agents with equal rules share: the compiled rules, and the cache of tiles made with them. A
 * world's graph is the set of its profiles, and those with nearly equal rules form a family, which family.h describes.
 *
 * This header holds only the data, which everything that builds or searches tiles reads. agent.h creates and frees
 * profiles and the graph, and cache.h fills and invalidates the caches. Both call the tile builder, which reads a
 * profile, so the data stands below all three. */
#ifndef VP_TILE_PROFILE_H
#define VP_TILE_PROFILE_H

#include "base/tuning.h"
#include "rules/bound.h"

#include "tile/build_scratch.h"
#include "tile/tile_inputs.h"

/* ---- Entries of the tile cache ---- */

/* A tile is stale once an edit has come near it, and is then not served. It is still right for the cells that are not
 * dirty, so it is kept to be patched. Often that changes nothing. Its regions and clusters, and the portals that lead
 * into it, then stay good. */
enum { VP_CACHED_VALID = 1, VP_CACHED_STALE };

/* A moment at which an entry was valid. */
typedef struct {
  uint64_t edits;  /* the Zobrist hash of the edits since then, which is 0 once they have all been undone */
  uint32_t serial; /* of the tile that it had; or 0 if this is no checkpoint */
} vp_checkpoint;

/* One for a door that is open, and one for when it is shut. */
enum { VP_CHECKPOINTS = 2 };

/* Owns a reference to each of its tiles. What a look-up touches comes first. */
typedef struct {
  vp_entry entry; /* the key is the chunk, and the value is VP_CACHED_VALID or VP_CACHED_STALE */
  vp_tile *tile;
  uint32_t serial;   /* the tile's, which a check can then read without a second cache miss */
  uint32_t last_use; /* by the world's `use_clock` */

  vp_dirty_cells dirty; /* while it is stale */

  bool had_enclosed_goal; /* of a backward tile: a proof from a goal here has run out of regions */
  bool was_undone;        /* an edit here has been undone before */
  vp_tile *previous;      /* or NULL: the tile before it, since many edits are undone, such as a door's */
  vp_tile_inputs inputs;  /* those of the checkpoints' tiles too */
  vp_checkpoint checkpoints[VP_CHECKPOINTS]; /* the newer first */
} vp_tile_entry;

/* With the lock held: gives up an entry's reference to a tile, which may be NULL. */
static inline void vp_tile_release_from_entry(vp_memory *memory, vp_tile *tile) {
  if (tile) {
    VP_ASSERT(tile->entry_refs > 0);
    tile->entry_refs--;
    vp_tile_release(memory, tile);
  }
}

/* With the lock held. */
static inline void vp_tile_entry_release(vp_memory *memory, vp_tile_entry *cached) {
  vp_tile_release_from_entry(memory, cached->tile);
  vp_tile_release_from_entry(memory, cached->previous);
}

/* ---- Families ---- */

/* Under the world's lock. */
typedef struct {
  VP_ARRAY(struct vp_profile *) members;
  vp_tile *empty;                   /* or NULL: the shared tile without nodes */
  vp_tile *shared[VP_SHARED_TILES]; /* the shared tiles that are one box, and then NULLs */
} vp_family;

/* ---- Profiles ---- */

typedef struct vp_profile {
  vp_world *world;
  uint32_t users;    /* agents, searches, and profiles whose `walk_only` it is; counted on the host's thread */
  uint32_t last_use; /* when it lost its last user, by the graph's `profile_clock` */
  uint64_t id;       /* never used again in this world */
  vp_rules rules;
  vp_program program; /* every member of the family has a copy, and the last frees the arrays */
  vp_family *family;
  struct vp_profile *walk_only; /* or NULL: the same agent without its digging and building */
  vp_bound bounds[2];           /* among cubes, among shapes */

  /* These are under the world's lock. Only the host's thread replaces the traits. */
  vp_traits *traits;
  vp_map tiles[2];        /* of vp_tile_entry: forward, backward */
  uint64_t invalidations; /* grows whenever a change may have mattered to its tiles */

  struct vp_discount_column *discount_columns; /* or NULL; under the lock too */

  /* A proof has found a goal enclosed, and no path has been found since. It is only a hint as to what to try first. */
  atomic_bool last_goal_was_enclosed;

  /* Only the host's thread uses these. */
  struct vp_reach_index *reach_index; /* or NULL */
  uint64_t rebuild_credit;            /* the work of proofs that a reach index would have saved */
  /* For each column of the world, what `invalidations` became when a tile in it last went stale. Distant columns share
   * a stamp. */
  uint64_t column_stamps[VP_COLUMN_STAMPS * VP_COLUMN_STAMPS];
} vp_profile;

/* A column's coordinates are those of its cells, shifted down by VP_COLUMN_BITS. */
static inline uint64_t *vp_column_stamp(vp_profile *profile, int32_t column_x, int32_t column_z) {
  int32_t x = column_x & (VP_COLUMN_STAMPS - 1);
  int32_t z = column_z & (VP_COLUMN_STAMPS - 1);
  return &profile->column_stamps[x + VP_COLUMN_STAMPS * z];
}

static inline uint64_t *vp_column_stamp_of_chunk(vp_profile *profile, vp_pos chunk) {
  vp_pos corner = vp_corner_of(chunk);
  return vp_column_stamp(profile, corner.x >> VP_COLUMN_BITS, corner.z >> VP_COLUMN_BITS);
}

/* Whether every tile that touches the box, and was valid when `invalidations` was `since` - 1, is still valid. */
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

/* ---- The graph ---- */

struct vp_cluster;

/* The hierarchy hangs its data on regions and profiles. These let this layer free that data without calling upward. */
typedef struct {
  void (*free_cluster)(vp_memory *memory, struct vp_cluster *cluster); /* takes NULL too */
  void (*drop_reach_index)(vp_profile *profile);
  /* With the lock held, on the host's thread: these cells have changed for the profile, and the tiles of these chunks
   * may have read them, whether or not they are still cached. The cache has dealt with its own. */
  void (*cells_changed)(vp_profile *profile, bool backward, vp_box cells, vp_change_kind kind, vp_box chunks);
} vp_hierarchy_hooks;

typedef struct vp_graph {
  const vp_hierarchy_hooks *hooks;
  VP_ARRAY(vp_profile *) profiles; /* no two have equal rules */
  vp_build_scratch scratch;        /* for the host's thread */
  uint64_t profile_clock;          /* ticks when a profile is compiled or loses its last user */
  uint32_t eviction_cursor;        /* the slot of every table at which the budget looks next */
  uint32_t slots_in_vain;          /* that the cursor has passed since anything was evicted */
  uint32_t eviction_age;           /* by the world's `use_clock`: the least at which things last had to go, or 0 */
  uint64_t builds;                 /* of tiles, for the statistics; under the world's lock */
  atomic_uint last_serial;
  atomic_size_t region_count; /* of all tiles, for the statistics */
} vp_graph;

/* A serial number for a new tile or supercluster. Any thread may call it. */
static inline uint32_t vp_next_serial(vp_world *world) {
  return atomic_fetch_add_explicit(&world->graph->last_serial, 1, memory_order_relaxed) + 1;
}

#endif
