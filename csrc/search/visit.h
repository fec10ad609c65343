/* A visit is what one pass knows of one patch or district: the ways into it so far, and the best cost to each of its
 * gates.
 *
 * Costs here are in steps, the unit of the finest patch. A visit keeps them as 16-bit lanes about a base of its own,
 * in fixed blocks, so that the loops below have no branches and the compiler widens them. */
#ifndef VP_SEARCH_VISIT_H
#define VP_SEARCH_VISIT_H

#include "base/vectors.h"
#include "graph/district.h"
#include "search/shelf.h"

#define VP_NO_ENTRANCE UINT32_MAX
#define VP_NO_GATE UINT32_MAX

typedef struct vp_visit {
  uint64_t name; /* see vp_visit_name() */
  const uint8_t *distances;
  int32_t base, estimate_base; /* what a lane of 0 stands for */
  int32_t least;               /* of the lanes' costs plus estimates, as it was last queued */
  int32_t bar;                 /* a way in that costs this much is taken to be no use */
  uint32_t number, ticket, last_entrance;
  uint32_t same_block; /* for a district: the number + 1 of the visit to its block before it, or 0 */
  uint8_t gate_count, stride, scale, shift;
  uint16_t region;
  vp_pos corner;                 /* that its gates' places are about */
  const vp_patch *patch;         /* NULL for a region that is searched cell by cell */
  vp_district *district;         /* held; or NULL, and then it has a region */
  struct vp_visit *next_entered; /* in the list `entered`, the last of which names itself; or NULL */
  vp_tolls tolls[];
} vp_visit;

/* One way into a patch. */
typedef struct {
  const uint8_t *row; /* of distances from there */
  uint32_t from;      /* the visit whose gate it came through, or else its label */
  uint32_t earlier;
  int32_t cost;
  uint32_t gate; /* or VP_NO_GATE */
} vp_entrance;

/* The visits of one pass. All zero at first. */
typedef struct {
  VP_ARRAY(vp_visit *) list, tickets; /* a ticket is a place in the queue, and only a visit's newest counts */
  VP_ARRAY(vp_entrance) entrances;
  vp_visit **table; /* by name, in the pass's arena; NULL until the first visit */
  uint32_t table_shift;
  vp_map blocks; /* the corner of a block -> the number + 1 of the newest visit to a district in it */
  /* Those that the crossing under way has entered. They get their tickets at its end, by when their rows have come. */
  vp_visit *entered;
} vp_visits;

void vp_visits_reset(vp_memory *memory, vp_visits *visits);
void vp_visits_free(vp_memory *memory, vp_visits *visits);
size_t vp_visits_size(const vp_visits *visits);

static inline uint64_t vp_visit_name(uint32_t serial, uint32_t region) { return (uint64_t)serial << 32 | region << 16; }

static inline vp_visit **vp_visit_place(const vp_visits *visits, uint64_t name) {
  uint64_t place = name * 0x9E3779B97F4A7C15u >> visits->table_shift;
  while (visits->table[place] && visits->table[place]->name != name)
    place = (place + 1) & UINT64_MAX >> visits->table_shift;
  return &visits->table[place];
}

static inline vp_visit *vp_visit_named(const vp_visits *visits, uint64_t name) {
  return visits->table ? *vp_visit_place(visits, name) : NULL;
}

static inline bool vp_visit_is_wide(const vp_visit *visit) { return visit->gate_count > VP_TOLL_LANES; }

static inline int32_t vp_visit_cost(const vp_visit *visit, uint32_t gate) {
  return visit->base + (visit->tolls[gate / VP_TOLL_LANES].cost[gate % VP_TOLL_LANES] << visit->shift);
}

static inline const uint8_t *vp_visit_row(const vp_visit *visit, uint32_t rank) {
  return visit->distances + (size_t)rank * visit->stride;
}

static inline vp_pos vp_visit_gate_pos(const vp_visit *visit, uint32_t gate) {
  return vp_add(visit->corner, vp_gate_pos(visit->patch, gate));
}

/* A row is read past its last gate, into lanes that count as passed. */
static ALWAYS_INLINE void vp_tolls_lower(vp_tolls *restrict tolls, const uint8_t *restrict row, int16_t scale,
                                         int16_t cost) {
  for (int lane = 0; lane < VP_TOLL_LANES; lane++) {
    int16_t through = (int16_t)(row[lane] * scale + cost);
    tolls->cost[lane] = (int16_t)(through < tolls->cost[lane] ? through : tolls->cost[lane]);
  }
}

static ALWAYS_INLINE int32_t vp_tolls_least(const vp_tolls *tolls) {
  uint16_t least = UINT16_MAX;
  ROLLED for (int lane = 0; lane < 16; lane++) {
    uint16_t low = (uint16_t)(tolls->cost[lane] + tolls->estimate[lane]),
             high = (uint16_t)(tolls->cost[lane + 16] + tolls->estimate[lane + 16]);
    low = high < low ? high : low;
    least = low < least ? low : least;
  }
  return least;
}

static const uint16_t VP_LANE_BITS[16] = {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};

/* A bit for each lane whose cost plus estimate is at most `last`. */
static ALWAYS_INLINE uint32_t vp_tolls_due(const vp_tolls *tolls, int16_t last) {
  uint16_t low = 0, high = 0;
  ROLLED for (int lane = 0; lane < 16; lane++) {
    low |= (uint16_t)(-((int16_t)(tolls->cost[lane] + tolls->estimate[lane]) <= last) & VP_LANE_BITS[lane]);
    high |= (uint16_t)(-((int16_t)(tolls->cost[lane + 16] + tolls->estimate[lane + 16]) <= last) & VP_LANE_BITS[lane]);
  }
  return low | (uint32_t)high << 16;
}

static ALWAYS_INLINE void vp_tolls_close(vp_tolls *tolls, uint32_t gates) {
  uint16_t low = (uint16_t)gates, high = (uint16_t)(gates >> 16);
  ROLLED for (int lane = 0; lane < 16; lane++) {
    tolls->estimate[lane] = (int16_t)(tolls->estimate[lane] | (low & VP_LANE_BITS[lane] ? VP_PASSED : 0));
    tolls->estimate[lane + 16] = (int16_t)(tolls->estimate[lane + 16] | (high & VP_LANE_BITS[lane] ? VP_PASSED : 0));
  }
}

static ALWAYS_INLINE int32_t vp_visit_least(const vp_visit *visit) {
  int32_t least = vp_tolls_least(visit->tolls);
  return vp_visit_is_wide(visit) ? vp_min(least, vp_tolls_least(visit->tolls + 1)) : least;
}

/* Its place in the queue. */
static inline uint32_t vp_visit_key(const vp_visit *visit) {
  return (uint32_t)(visit->base + visit->estimate_base + (visit->least << visit->shift)) * VP_STEP;
}

#endif
