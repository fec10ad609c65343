/* A kind is what all agents with equal rules share: the compiled rules, and the charts made with them. */
#ifndef VP_GRAPH_KIND_H
#define VP_GRAPH_KIND_H

#include "graph/chart.h"
#include "rules/bound.h"
#include "rules/sieve.h"

enum { VP_SHARED_CHARTS = 16, VP_PLOTS = 16, VP_PLOT_BITS = 5 };

/* A suspect chart is not served: an edit has come near it. It is kept because the chart that is built in its place is
 * often the same, and then its regions and patches, and the gates that lead into it, are good as they are. */
enum { VP_SOUND = 1, VP_SUSPECT };

typedef struct {
  vp_entry entry; /* sound or suspect */
  vp_chart *chart;
  vp_chart *former; /* or NULL: the one before it, since many edits are undone, such as a door's */
  uint32_t last_use;
} vp_cached;

static inline void vp_cached_release(vp_memory *memory, vp_cached *cached) {
  vp_chart_release(memory, cached->chart);
  vp_chart_release(memory, cached->former);
}

typedef struct vp_kind {
  vp_world *world;
  uint32_t users; /* agents and searches; counted on the host's thread */
  uint32_t last_use;
  uint64_t id;
  vp_rules rules;
  vp_program program;
  struct vp_kind *plain; /* or NULL: the same agent without its digging and building, of which this is a user */
  vp_bound bounds[2];    /* among cubes, among shapes */

  /* Under the world's lock; only the host's thread replaces the traits. */
  vp_traits *traits;
  vp_map charts[2]; /* of vp_cached: forward, backward */
  vp_chart *empty, *shared[VP_SHARED_CHARTS];
  uint64_t invalidations; /* grows whenever a change may have mattered to its charts */

  struct vp_atlas *atlas; /* the host's thread alone uses these three */
  uint64_t atlas_debt;
  /* What `invalidations` became when a chart in a plot, a column of 32 by 32 cells, last ceased to be sound. The plots
   * repeat across the world. */
  uint64_t disturbed_at[VP_PLOTS * VP_PLOTS];
} vp_kind;

static inline uint64_t *vp_plot_disturbed_at(vp_kind *kind, int32_t plot_x, int32_t plot_z) {
  return &kind->disturbed_at[(plot_x & (VP_PLOTS - 1)) + VP_PLOTS * (plot_z & (VP_PLOTS - 1))];
}

/* Whether every chart that touches the box, and was sound when `invalidations` were one less than `since`, still is.
 * Eviction aside. */
static inline bool vp_undisturbed(vp_kind *kind, vp_box cells, uint64_t since) {
  for (int32_t z = cells.min.z >> VP_PLOT_BITS; z <= cells.max.z >> VP_PLOT_BITS; z++)
    for (int32_t x = cells.min.x >> VP_PLOT_BITS; x <= cells.max.x >> VP_PLOT_BITS; x++)
      if (*vp_plot_disturbed_at(kind, x, z) >= since) return false;
  return true;
}

struct vp_agent {
  vp_owned owned;
  uint32_t users; /* the host, and its paths, searches and fields */
  vp_world *world;
  vp_kind *kind;
};

/* The buffers for building charts. Each thread has its own; all zero at first. */
typedef struct {
  vp_view view;
  vp_sieve_scratch scratch;
  VP_ARRAY(vp_arc) arcs, own_arcs;
  VP_ARRAY(uint32_t) pool;
  vp_index arc_index, list_index;
  vp_passages passages;
  VP_ARRAY(vp_pos) doubted;
} vp_workshop;

void vp_workshop_free(vp_memory *memory, vp_workshop *workshop);

struct vp_patch;

/* The hierarchy hangs its data on charts and kinds. These let this layer free that without calling upward. */
typedef struct {
  void (*free_patch)(vp_memory *memory, struct vp_patch *patch); /* these two take NULL too */
  size_t (*patch_size)(const struct vp_patch *patch);
  void (*drop_atlas)(vp_kind *kind);
} vp_hierarchy_hooks;

typedef struct vp_graph {
  const vp_hierarchy_hooks *hooks;
  VP_ARRAY(vp_kind *) kinds;
  vp_workshop workshop; /* the host's thread's */
  uint64_t last_kind_id, builds;
  atomic_uint last_serial;
  atomic_size_t region_count;
} vp_graph;

static inline uint32_t vp_next_serial(vp_world *world) {
  return atomic_fetch_add_explicit(&world->graph->last_serial, 1, memory_order_relaxed) + 1;
}

bool vp_graph_create(vp_world *world, const vp_hierarchy_hooks *hooks);
void vp_graph_destroy(vp_world *world);

/* ---- kind.c: on the host's thread ---- */

void vp_kind_release(vp_kind *kind);
/* Frees the kinds that nothing uses, but for the `keep` used last. */
void vp_drop_idle_kinds(vp_world *world, uint32_t keep);
/* Brings its traits up to date with the materials. Comes before any other use of a kind by the host. */
vp_status vp_kind_sync(vp_kind *kind);

/* A judge with its own view, for one call by the host. Close gives VP_NEEDS_CHUNKS or VP_NO_MEMORY if what was
 * judged cannot be trusted, and `status` otherwise. */
typedef struct {
  vp_judge judge;
  vp_view view;
} vp_hearing;

vp_status vp_hearing_open(vp_hearing *hearing, vp_agent *agent);
vp_status vp_hearing_close(vp_hearing *hearing, vp_status status);

/* ---- cache.c ---- */

/* Who asks for a chart. */
typedef struct {
  vp_kind *kind;
  vp_workshop *workshop;
  uint32_t round;
  vp_wants *wanted; /* filled on VP_NEEDS_CHUNKS */
  uint32_t builds;  /* counts the charts, regions, links and patches that it had to build */
} vp_asker;

/* An asker for a call by the host; what it wants is what vp_world_wanted() gives. */
vp_asker vp_host_asker(vp_kind *kind);
/* Gives a chart that the caller releases. */
vp_status vp_chart_get(vp_asker *asker, vp_pos chunk, bool backward, vp_chart **chart);
/* For a call that starts over after each load, and so must not ask for its chunks one by one. Defer turns
 * VP_NEEDS_CHUNKS into VP_OK and adds the wants to `lacking`; ask wants them all, if `status` is VP_OK, and frees it.
 */
vp_status vp_defer_wants(vp_asker *asker, vp_status status, vp_wants *lacking);
vp_status vp_ask_deferred(vp_asker *asker, vp_status status, vp_wants *lacking);
/* Gives it only if it is cached, or NULL. Whether it lacks chunks is not checked. */
vp_chart *vp_chart_peek(vp_kind *kind, vp_pos chunk, bool backward);
/* With the lock held: the chart that is cached and sound, or NULL. It is not retained. */
static inline const vp_chart *vp_chart_sound(const vp_kind *kind, vp_pos chunk, bool backward) {
  const vp_cached *cached = vp_map_find(&kind->charts[backward], chunk);
  return cached && cached->entry.value == VP_SOUND ? cached->chart : NULL;
}
/* With threads the table may not be touched without the lock. */
static inline void vp_chart_prefetch(const vp_kind *kind, vp_pos chunk) {
  const vp_map *charts = &kind->charts[0];
  if (!kind->world->monitor && charts->count)
    VP_PREFETCH(vp_map_slot(charts, vp_hash_pos(chunk) & (charts->capacity - 1)));
}
vp_traits *vp_kind_traits(vp_kind *kind);
/* With the lock held. */
void vp_kind_forget_charts(vp_kind *kind);
void vp_graph_observe(vp_world *world, const vp_change *change);

/* ---- build.c ---- */

/* Builds a chart, and leaves the workshop's view open on what it read. */
vp_status vp_chart_build(vp_asker *asker, const vp_traits *traits, vp_pos chunk, bool backward, vp_chart **chart);

#endif
