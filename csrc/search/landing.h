/* What lies beyond a gate. A patch cannot know, since it is made from one chunk alone, so the first search to go
 * through works it out and leaves it in the gate's landing. So does `prepare`. Whoever looks into the same chart would
 * work out the same, so no lock is needed.
 *
 * A landing is the name of the visit that the gate leads to, with the rank of the member and these flags in its low
 * bits. So a landing with a flag names no visit, and nor does one into a chart that the search does not hold. */
#ifndef VP_SEARCH_LANDING_H
#define VP_SEARCH_LANDING_H

#include "search/quest.h"

enum {
  VP_LANDING_RANK = VP_CHUNK_CELLS - 1,
  VP_LANDING_ODD = VP_CHUNK_CELLS,         /* the gate's own cell is no member, or some of its neighbours stray */
  VP_LANDING_DEAD_END = 2 * VP_CHUNK_CELLS /* a small region that leads nowhere but back */
};

/* A portal's landing has the number of a row where a gate's has a rank, and the row must be seen as written. */
static inline uint64_t vp_landing_known(const _Atomic uint64_t *landings, uint32_t gate) {
  return atomic_load_explicit((_Atomic uint64_t *)&landings[gate], memory_order_acquire);
}

/* Whether it says that a gate and all its neighbours lie in one region of that chart. */
static inline bool vp_landing_is_whole(uint64_t landing, uint32_t serial) {
  return landing >> 32 == serial && !(landing & VP_LANDING_ODD);
}

static inline void vp_landing_leave(const vp_patch *patch, uint32_t gate, uint64_t landing) {
  atomic_store_explicit(&vp_patch_landings(patch)[gate], landing, memory_order_release);
}

static ALWAYS_INLINE void vp_prefetch_beyond(const vp_quest *quest, const vp_visit *visit, uint32_t gate) {
  if (visit->district)
    VP_PREFETCH(&visit->district->plan.portals[gate]);
  else
    vp_chart_prefetch(quest->kind, vp_chunk_of(vp_visit_gate_pos(visit, gate)));
}

typedef struct {
  uint64_t landing;
  vp_visit *visit;
} vp_landed;

/* Sets the gate's landing, and gives the visit that it leads to, which is started if need be. There is none for a dead
 * end, or for a gate that is odd in this pass. */
vp_status vp_quest_land(vp_quest *quest, const vp_visit *visit, uint32_t gate, vp_landed *landed);
/* On the host's thread: works out the landings of a chunk's patches, as far as what they lead into is built. */
void vp_prepare_landings(vp_kind *kind, vp_pos chunk);
/* districts.c: as vp_quest_land(), for a district's portal. */
vp_status vp_quest_land_portal(vp_quest *quest, const vp_visit *visit, uint32_t gate, vp_landed *landed);
/* Offers the gate's cell, and those of its neighbours that lie in other regions, as any other cell is offered. */
vp_status vp_quest_pass_by_label(vp_quest *quest, const vp_visit *visit, uint32_t gate);

#endif
