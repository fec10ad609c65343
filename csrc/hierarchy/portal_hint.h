/* Prefetch hints. Looking beyond a portal follows a chain of pointers, each of which is a cache miss that must wait for
 * the one before. So a portal remembers where that chain last led, and a search asks for all its links at once.
 *
 * A hint is only ever prefetched, and never read through. It may therefore be out of date, or torn by another thread.
 */
#ifndef VP_HIERARCHY_PORTAL_HINT_H
#define VP_HIERARCHY_PORTAL_HINT_H

#include "hierarchy/cluster.h"

/* An address is kept as its distance from the hint's own cluster, in units of this many bytes. One that is too far off
 * wraps around, and is merely of no use. */
enum { VP_HINT_UNIT = 16 };

static inline void vp_hint_store(const vp_cluster *cluster, uint32_t portal, vp_hint_kind kind, const void *address) {
  _Atomic int32_t *hint = &vp_cluster_portal_hints(cluster)[portal].offsets[kind];
  int32_t offset = (int32_t)((intptr_t)((uintptr_t)address - (uintptr_t)cluster) / VP_HINT_UNIT);
  /* A store that changes nothing would still take the line from the other threads. */
  if (atomic_load_explicit(hint, memory_order_relaxed) != offset) {
    atomic_store_explicit(hint, offset, memory_order_relaxed);
  }
}

static VP_ALWAYS_INLINE void vp_hint_prefetch(const vp_cluster *cluster, uint32_t portal, vp_hint_kind kind,
                                              size_t lines) {
  int32_t offset = atomic_load_explicit(&vp_cluster_portal_hints(cluster)[portal].offsets[kind], memory_order_relaxed);
  uintptr_t address = (uintptr_t)cluster + (uintptr_t)offset * VP_HINT_UNIT;
  for (size_t line = 0; line < lines; line++) {
    VP_PREFETCH((const void *)(address + line * VP_CACHE_LINE_BYTES)); /* NOLINT(performance-no-int-to-ptr) */
  }
}

#endif
