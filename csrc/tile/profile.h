/* A kind is what all agents with equal rules share: the compiled rules, and the tiles made with them. */
#ifndef VP_GRAPH_KIND_H
#define VP_GRAPH_KIND_H

#include "rules/bound.h"
#include "rules/plane_eval.h"
#include "tile/tile.h"

enum { VP_SHARED_TILES = 16, VP_COLUMN_STAMPS = 16, VP_COLUMN_BITS = 5 };

/* A suspect tile is not served: an edit has come near it. It is kept because the tile that is built in its place is
 * often the same, and then its regions and clusters, and the portals that lead into it, are good as they are. */
enum { VP_CACHED_VALID = 1, VP_CACHED_STALE };

typedef struct {
  vp_entry entry; /* sound or suspect */
  vp_tile *tile;
  vp_tile *former; /* or NULL: the one before it, since many edits are undone, such as a door's */
  uint32_t last_use;
} vp_cached;

static inline void vp_cached_release(vp_memory *memory, vp_cached *cached) {
  vp_tile_release(memory, cached->tile);
  vp_tile_release(memory, cached->former);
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
static inline bool vp_undisturbed(vp_profile *profile, vp_box cells, uint64_t since) {
  for (int32_t z = cells.min.z >> VP_COLUMN_BITS; z <= cells.max.z >> VP_COLUMN_BITS; z++)
    for (int32_t x = cells.min.x >> VP_COLUMN_BITS; x <= cells.max.x >> VP_COLUMN_BITS; x++)
      if (*vp_column_stamp(profile, x, z) >= since) return false;
  return true;
}

struct vp_agent {
  vp_owned owned;
  uint32_t users; /* the host, and its paths, searches and fields */
  vp_world *world;
  vp_profile *profile;
};

/* The buffers for building tiles. Each thread has its own; all zero at first. */
typedef struct {
  vp_view view;
  vp_plane_scratch planes;
  VP_ARRAY(vp_arc) arcs, own_arcs;
  VP_ARRAY(uint32_t) pool;
  vp_index arc_index, list_index;
  vp_directed_links directed_links;
  VP_ARRAY(vp_pos) unknown_chunks;
} vp_build_scratch;

void vp_build_scratch_free(vp_memory *memory, vp_build_scratch *scratch);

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

bool vp_graph_create(vp_world *world, const vp_hierarchy_hooks *hooks);
void vp_graph_destroy(vp_world *world);

/* ---- kind.c: on the host's thread ---- */

void vp_profile_release(vp_profile *profile);
/* Frees the kinds that nothing uses, but for the `keep` used last. */
void vp_drop_idle_profiles(vp_world *world, uint32_t keep);
/* Brings its traits up to date with the materials. Comes before any other use of a kind by the host. */
vp_status vp_profile_sync(vp_profile *profile);

/* A cell eval with its own view, for one call by the host. Close gives VP_NEEDS_CHUNKS or VP_NO_MEMORY if what was
 * judged cannot be trusted, and `status` otherwise. */
typedef struct {
  vp_cell_eval cell_eval;
  vp_view view;
} vp_eval_session;

vp_status vp_eval_session_open(vp_eval_session *eval_session, vp_agent *agent);
vp_status vp_eval_session_close(vp_eval_session *eval_session, vp_status status);

/* ---- cache.c ---- */

/* Who asks for a tile. */
typedef struct {
  vp_profile *profile;
  vp_build_scratch *scratch;
  uint32_t round;
  vp_wants *wanted; /* filled on VP_NEEDS_CHUNKS */
  uint32_t builds;  /* counts the tiles, regions, links and clusters that it had to build */
} vp_build_context;

/* An asker for a call by the host; what it wants is what vp_world_wanted() gives. */
vp_build_context vp_host_build_context(vp_profile *profile);
/* Gives a tile that the caller releases. */
vp_status vp_tile_get(vp_build_context *context, vp_pos chunk, bool backward, vp_tile **tile);
/* For a call that starts over after each load, and so must not ask for its chunks one by one. Defer turns
 * VP_NEEDS_CHUNKS into VP_OK and adds the wants to `lacking`; ask wants them all, if `status` is VP_OK, and frees it.
 */
vp_status vp_defer_wants(vp_build_context *context, vp_status status, vp_wants *lacking);
vp_status vp_ask_deferred(vp_build_context *context, vp_status status, vp_wants *lacking);
/* Gives it only if it is cached, or NULL. Whether it lacks chunks is not checked. */
vp_tile *vp_tile_peek(vp_profile *profile, vp_pos chunk, bool backward);
/* With the lock held: the tile that is cached and sound, or NULL. It is not retained. */
static inline const vp_tile *vp_tile_if_valid(const vp_profile *profile, vp_pos chunk, bool backward) {
  const vp_cached *cached = vp_map_find(&profile->tiles[backward], chunk);
  return cached && cached->entry.value == VP_CACHED_VALID ? cached->tile : NULL;
}
/* With threads the table may not be touched without the lock. */
static inline void vp_tile_prefetch(const vp_profile *profile, vp_pos chunk) {
  const vp_map *tiles = &profile->tiles[0];
  if (!profile->world->monitor && tiles->count)
    VP_PREFETCH(vp_map_slot(tiles, vp_hash_pos(chunk) & (tiles->capacity - 1)));
}
vp_traits *vp_profile_traits(vp_profile *profile);
/* With the lock held. */
void vp_profile_forget_tiles(vp_profile *profile);
void vp_graph_observe(vp_world *world, const vp_change *change);

/* ---- build.c ---- */

/* Builds a tile, and leaves the build scratch's view open on what it read. */
vp_status vp_tile_build(vp_build_context *context, const vp_traits *traits, vp_pos chunk, bool backward,
                        vp_tile **tile);

#endif
