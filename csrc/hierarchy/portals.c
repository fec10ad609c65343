/* Chooses a cluster's portals: exits that adjoin form an opening, and each opening gets a portal every few cells. */
#include "hierarchy/portals.h"

#include <string.h>

/* Closer portals give straighter paths, for more memory and a slower search. An opening with more exits than
 * an edge can have is an area, such as the surface of a pond. */
enum { MOST_LEVEL_MOVES = 3, SPACING = 4, WIDEST_EDGE = 28, AREA_SPACING = 8, VERTICAL_SPACING = 8 };

static bool adjoin(vp_pos a, vp_pos b) {
  return vp_abs(a.x - b.x) + vp_abs(a.z - b.z) <= 1 && vp_abs(a.y - b.y) <= 1;
}

/* A road gets a portal of its own, or a path would leave it at every border. */
static bool priced_alike(uint32_t a, uint32_t b) {
  return !a || !b || a == b;
}

/* Moves the exits that are joined to the first one to the front, and returns how many they are. */
static uint32_t gather_opening(vp_exit *exits, uint32_t count) {
  uint32_t size = 1;
  uint32_t factor = exits[0].factor;
  for (uint32_t member = 0; member < size; member++) {
    for (uint32_t other = size; other < count; other++) {
      if (!adjoin(exits[member].to, exits[other].to) || !priced_alike(factor, exits[other].factor)) {
        continue;
      }
      if (!factor) {
        factor = exits[other].factor;
      }
      vp_exit joined = exits[other];
      exits[other] = exits[size];
      exits[size++] = joined;
    }
  }
  return size;
}

/* Cuts a length into equal parts of at most `spacing`. Gives the part that holds `at`, and adds how far from that
 * part's middle it is, squared, in 1/32 of a cell. */
static uint32_t part_of(int32_t at, int32_t low, int32_t high, int32_t spacing, int32_t *off_centre) {
  int32_t length = high - low + 1;
  int32_t parts = (length + spacing - 1) / spacing;
  int32_t part = (2 * (at - low) + 1) * parts / (2 * length);
  int32_t away = 16 * (2 * (at - low) + 1) - 16 * (2 * part + 1) * length / parts;
  *off_centre += away * away;
  return (uint32_t)part;
}

/* Writes the opening to `sorted`, portal by portal, and returns how many portals it has. */
static uint32_t divide_opening(vp_exit *exits, uint32_t size, vp_exit *sorted, uint32_t first_portal) {
  vp_box box = vp_no_box();
  uint32_t portals = 0;
  uint32_t written = 0;
  int32_t spacing = size > WIDEST_EDGE ? AREA_SPACING : SPACING;
  for (uint32_t i = 0; i < size; i++) {
    box = vp_box_join(box, (vp_box){exits[i].to, exits[i].to});
  }
  for (uint32_t i = 0; i < size; i++) {
    int32_t off_centre = 0;
    vp_pos to = exits[i].to;
    exits[i].portal = part_of(to.x, box.min.x, box.max.x, spacing, &off_centre) |
                      part_of(to.z, box.min.z, box.max.z, spacing, &off_centre) << 4;
    exits[i].portal |= part_of(to.y, box.min.y, box.max.y, VERTICAL_SPACING, &(int32_t){0}) << 8;
    /* The portal goes where the ground is level and open, as paths do; and then near the middle of its part. */
    exits[i].side = (uint32_t)vp_max(0, MOST_LEVEL_MOVES - (int32_t)exits[i].level_moves) << 24 | (uint32_t)off_centre;
  }
  for (uint32_t left = size; left; portals++) {
    uint32_t part = exits[0].portal;
    uint32_t head = written;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < left; i++) {
      vp_exit exit = exits[i];
      if (exit.portal != part) {
        exits[kept++] = exit;
        continue;
      }
      exit.portal = first_portal + portals;
      bool better = written > head && exit.side < sorted[head].side;
      sorted[written++] = better ? sorted[head] : exit;
      if (better) {
        sorted[head] = exit;
      }
    }
    left = kept;
  }
  return portals;
}

static void sort_by_side(const vp_exit *exits, uint32_t count, vp_exit *sorted, vp_exit *left) {
  memcpy(left, exits, count * sizeof *left);
  while (count) {
    uint32_t side = left[0].side;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
      *(left[i].side == side ? sorted++ : &left[kept++]) = left[i];
    }
    count = kept;
  }
}

uint32_t vp_choose_portals(const vp_exit *exits, uint32_t count, vp_exit *chosen, vp_exit *scratch) {
  uint32_t portals = 0;
  sort_by_side(exits, count, scratch, chosen);
  for (uint32_t start = 0, side_end = 0; start < count;) {
    while (side_end < count && (side_end == start || scratch[side_end].side == scratch[start].side)) {
      side_end++;
    }
    uint32_t size = gather_opening(scratch + start, side_end - start);
    portals += divide_opening(scratch + start, size, chosen + start, portals);
    start += size;
  }
  return portals;
}
