/* Vector operations on g and h of a block of 32 portals, which are kept in 16-bit lanes.
 *
 * Every loop here has a fixed length and no branch, so that the compiler vectorises it: each `?:` becomes a minimum or
 * a mask. A closed portal, and a lane that has no portal, has VP_CLOSED set in its estimate, so its f is at least that
 * much. No sum of a cost and an estimate overflows a lane. */
#ifndef VP_SEARCH_PORTAL_COSTS_H
#define VP_SEARCH_PORTAL_COSTS_H

#include "base/lanes.h"
#include "base/platform.h"

/* A block is worked on in two halves, so that a bit for each lane of a half fits in a lane. */
enum { VP_HALF_BLOCK = VP_PORTAL_LANES / 2 };

static const uint16_t VP_LANE_BITS[VP_HALF_BLOCK] = {1,   2,   4,    8,    16,   32,   64,    128,
                                                     256, 512, 1024, 2048, 4096, 8192, 16384, 32768};

static VP_ALWAYS_INLINE void vp_portal_costs_forget(vp_portal_costs *block) {
  for (int lane = 0; lane < VP_PORTAL_LANES; lane++) {
    block->cost[lane] = VP_UNREACHED;
  }
}

/* Relaxes every portal from an entry with this cost and this row of distances. The row is read past its last portal,
 * into lanes that count as closed. */
static VP_ALWAYS_INLINE void vp_portal_costs_lower(vp_portal_costs *restrict block, const uint8_t *restrict row,
                                                   int16_t scale, int16_t cost) {
  for (int lane = 0; lane < VP_PORTAL_LANES; lane++) {
    int16_t through = (int16_t)(row[lane] * scale + cost);
    block->cost[lane] = (int16_t)(through < block->cost[lane] ? through : block->cost[lane]);
  }
}

/* The least f of the block. */
static VP_ALWAYS_INLINE int32_t vp_portal_costs_least(const vp_portal_costs *block) {
  uint16_t least = UINT16_MAX;
  VP_ROLLED for (int lane = 0; lane < VP_HALF_BLOCK; lane++) {
    uint16_t low = (uint16_t)(block->cost[lane] + block->estimate[lane]);
    uint16_t high = (uint16_t)(block->cost[lane + VP_HALF_BLOCK] + block->estimate[lane + VP_HALF_BLOCK]);
    uint16_t lesser = high < low ? high : low;
    least = lesser < least ? lesser : least;
  }
  return least;
}

/* A bit for each lane whose f is at most `limit`. */
static VP_ALWAYS_INLINE uint32_t vp_portal_costs_due(const vp_portal_costs *block, int16_t limit) {
  uint16_t low_bits = 0;
  uint16_t high_bits = 0;
  VP_ROLLED for (int lane = 0; lane < VP_HALF_BLOCK; lane++) {
    int16_t low = (int16_t)(block->cost[lane] + block->estimate[lane]);
    int16_t high = (int16_t)(block->cost[lane + VP_HALF_BLOCK] + block->estimate[lane + VP_HALF_BLOCK]);
    /* A negated comparison is all ones or all zeros, as a vector comparison is. */
    low_bits |= (uint16_t)(-(low <= limit) & VP_LANE_BITS[lane]);
    high_bits |= (uint16_t)(-(high <= limit) & VP_LANE_BITS[lane]);
  }
  return low_bits | (uint32_t)high_bits << VP_HALF_BLOCK;
}

/* Closes the lanes whose bits are set. */
static VP_ALWAYS_INLINE void vp_portal_costs_close(vp_portal_costs *block, uint32_t portals) {
  uint16_t low_bits = (uint16_t)portals;
  uint16_t high_bits = (uint16_t)(portals >> VP_HALF_BLOCK);
  VP_ROLLED for (int lane = 0; lane < VP_HALF_BLOCK; lane++) {
    int low = low_bits & VP_LANE_BITS[lane] ? VP_CLOSED : 0;
    block->estimate[lane] = (int16_t)(block->estimate[lane] | low);
    int high = high_bits & VP_LANE_BITS[lane] ? VP_CLOSED : 0;
    block->estimate[lane + VP_HALF_BLOCK] = (int16_t)(block->estimate[lane + VP_HALF_BLOCK] | high);
  }
}

#endif
