#ifndef VP_SEARCH_PORTAL_COSTS_H
#define VP_SEARCH_PORTAL_COSTS_H

#include "base/lanes.h"
#include "base/platform.h"

/* A row is read past its last portal, into lanes that count as passed. */
static VP_ALWAYS_INLINE void vp_portal_costs_lower(vp_portal_costs *restrict portal_costs, const uint8_t *restrict row,
                                                   int16_t scale, int16_t cost) {
  for (int lane = 0; lane < VP_PORTAL_LANES; lane++) {
    int16_t through = (int16_t)(row[lane] * scale + cost);
    portal_costs->cost[lane] = (int16_t)(through < portal_costs->cost[lane] ? through : portal_costs->cost[lane]);
  }
}

static VP_ALWAYS_INLINE int32_t vp_portal_costs_least(const vp_portal_costs *portal_costs) {
  uint16_t least = UINT16_MAX;
  VP_ROLLED for (int lane = 0; lane < 16; lane++) {
    uint16_t low = (uint16_t)(portal_costs->cost[lane] + portal_costs->estimate[lane]);
    uint16_t high = (uint16_t)(portal_costs->cost[lane + 16] + portal_costs->estimate[lane + 16]);
    low = high < low ? high : low;
    least = low < least ? low : least;
  }
  return least;
}

static const uint16_t VP_LANE_BITS[16] = {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};

/* A bit for each lane whose cost plus estimate is at most `last`. */
static VP_ALWAYS_INLINE uint32_t vp_portal_costs_due(const vp_portal_costs *portal_costs, int16_t last) {
  uint16_t low = 0;
  uint16_t high = 0;
  VP_ROLLED for (int lane = 0; lane < 16; lane++) {
    low |=
        (uint16_t)(-((int16_t)(portal_costs->cost[lane] + portal_costs->estimate[lane]) <= last) & VP_LANE_BITS[lane]);
    high |= (uint16_t)(-((int16_t)(portal_costs->cost[lane + 16] + portal_costs->estimate[lane + 16]) <= last) &
                       VP_LANE_BITS[lane]);
  }
  return low | (uint32_t)high << 16;
}

static VP_ALWAYS_INLINE void vp_portal_costs_close(vp_portal_costs *portal_costs, uint32_t portals) {
  uint16_t low = (uint16_t)portals;
  uint16_t high = (uint16_t)(portals >> 16);
  VP_ROLLED for (int lane = 0; lane < 16; lane++) {
    portal_costs->estimate[lane] = (int16_t)(portal_costs->estimate[lane] | (low & VP_LANE_BITS[lane] ? VP_CLOSED : 0));
    portal_costs->estimate[lane + 16] =
        (int16_t)(portal_costs->estimate[lane + 16] | (high & VP_LANE_BITS[lane] ? VP_CLOSED : 0));
  }
}

#endif
