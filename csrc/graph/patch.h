/* A patch lets a search cross a region of surface in one step: it has gates, every member's distance to each,
 * and signposts, which give the move to make towards each.
 *
 * A gate is a cell outside the region that one move leads to. It stands for its neighbours, the other such cells
 * nearby, which nearly always lie in the same region as it does. The patch cannot know that, since it is made from
 * one chunk alone; the search checks it when it first goes through, and the gate remembers. */
#ifndef VP_GRAPH_PATCH_H
#define VP_GRAPH_PATCH_H

#include "graph/regions.h"

enum { VP_MOST_GATES = 64 };

/* Each gate has `count` signposts, together, so that following them touches little memory. They go by the members'
 * ranks, or if there is a `width` by their columns, which needs nothing of the chart. */
typedef struct {
  uint32_t at; /* in bytes */
  uint16_t count;
  uint8_t width, first;
} vp_signposts;

static inline uint32_t vp_signpost_of(vp_signposts posts, uint32_t cell) {
  return (cell & 15) + (cell >> 8) * posts.width - posts.first;
}

/* One block, whose other parts follow in the order of the functions below. */
typedef struct vp_patch {
  /* Under the world's lock: the district that it was last a member of, and the one before, since many edits are undone.
   */
  struct vp_district *districts[2];
  const vp_chart *chart;
  vp_signposts signposts;
  uint16_t distances_at, landings_at; /* in bytes */
  uint16_t code_count;
  uint8_t gate_count;
  uint8_t scale, shift; /* its distances count `scale` << `shift` steps; a visit's lanes, 1 << `shift` */
  int16_t places[];     /* every gate's x about the chunk's corner, then every y, then every z */
} vp_patch;

static inline vp_pos vp_gate_pos(const vp_patch *patch, uint32_t gate) {
  const int16_t *x = patch->places + gate;
  return vp_at(x[0], x[patch->gate_count], x[(size_t)2 * patch->gate_count]);
}

/* See search/landing.h. */
static inline _Atomic uint64_t *vp_patch_landings(const vp_patch *patch) {
  return (_Atomic uint64_t *)(void *)((char *)patch + patch->landings_at);
}

/* Where each gate's neighbours start, and where the last one's end. The neighbours follow. */
static inline uint16_t *vp_patch_neighbour_starts(const vp_patch *patch) {
  return (uint16_t *)(void *)(vp_patch_landings(patch) + patch->gate_count);
}

/* Cells of the gate's chunk. */
static inline const uint16_t *vp_gate_neighbours(const vp_patch *patch, uint32_t gate, uint32_t *count) {
  const uint16_t *starts = vp_patch_neighbour_starts(patch);
  *count = starts[gate + 1] - starts[gate];
  return starts + starts[gate];
}

/* A row for each member, by rank, with a distance for each gate, which is never 0. VP_TOLL_LANES more follow the last
 * row. */
static inline uint8_t *vp_patch_distances(const vp_patch *patch) { return (uint8_t *)patch + patch->distances_at; }

/* The numbers in the chart of the arcs that its signposts have codes for. */
static inline uint16_t *vp_patch_coded_arcs(const vp_patch *patch) {
  return (uint16_t *)(void *)((char *)patch + patch->signposts.at) - patch->code_count;
}

static inline uint8_t *vp_patch_signposts(const vp_patch *patch, uint32_t gate) {
  return (uint8_t *)patch + patch->signposts.at + (size_t)gate * patch->signposts.count;
}

static inline uint32_t vp_patch_unit(const vp_patch *patch) { return (uint32_t)patch->scale << patch->shift; }
/* Chooses, and gives, the finest unit in which a distance of so many steps fits a byte. */
uint32_t vp_patch_set_unit(vp_patch *patch, uint32_t longest);

/* The bytes up to the end of the landings. */
size_t vp_patch_head_size(size_t gates);
/* Sets up those bytes. */
void vp_patch_start(vp_patch *patch, size_t gates, size_t distances_at);
void vp_gate_place(vp_patch *patch, uint32_t gate, vp_pos pos);

/* Goes through the neighbours of a gate that lie in other regions than it does, in the chart that it leads into. That
 * must have its regions, unless it is a volume, where every neighbour counts. */
typedef struct {
  const vp_chart *chart;
  const uint16_t *next;
  uint32_t left, gate_cell, own_region, last_region;
  uint32_t cell, detour; /* The way to it is not known, so it is costed as a roundabout one, of so many more cells. */
} vp_strays;

vp_strays vp_strays_of(const vp_patch *patch, uint32_t gate, const vp_chart *chart);
bool vp_next_stray(vp_strays *strays);

/* For a region that is searched cell by cell: one with links or too many gates. */
extern vp_patch vp_no_patch;

void vp_patch_free(vp_memory *memory, vp_patch *patch);
size_t vp_patch_size(const vp_patch *patch);

/* These give NULL without memory. */
vp_patch *vp_patch_build(vp_asker *asker, const vp_chart *chart, vp_regions *regions, uint32_t region);
static inline vp_patch *vp_patch_of(vp_asker *asker, const vp_chart *chart, vp_regions *regions, uint32_t region) {
  vp_patch *patch = atomic_load_explicit(&regions->list[region].patch, memory_order_acquire);
  return patch ? patch : vp_patch_build(asker, chart, regions, region);
}
/* A patch with the one gate `to`, about the chunk's corner, that the caller frees. */
vp_patch *vp_patch_towards(vp_asker *asker, const vp_chart *chart, const vp_regions *regions, uint32_t region,
                           vp_pos to);

#endif
