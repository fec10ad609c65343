#include "hierarchy/portals.h"

#include <string.h>

enum {
  /* The name of a part has its number along x in the lowest bits, and then those along z and y. */
  PART_Z_SHIFT = 4,
  PART_Y_SHIFT = 8,
  /* In a penalty, each missing level move outweighs any distance from the middle of the part. */
  PENALTY_LEVEL_SHIFT = 24,
  /* Distances from that middle count so many units to half a cell. */
  HALF_CELL = 16
};

/* ---- Openings ---- */

/* Writes the exits to `grouped` side by side, in the order in which they come. `rest` is scratch. */
static void group_by_side(const vp_exit *exits, uint32_t count, vp_exit *grouped, vp_exit *rest) {
  uint32_t written = 0;
  memcpy(rest, exits, count * sizeof *rest);

  while (written < count) {
    uint32_t side = rest[0].side;
    uint32_t rest_count = count - written;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < rest_count; i++) {
      if (rest[i].side == side) {
        grouped[written++] = rest[i];
      } else {
        rest[kept++] = rest[i];
      }
    }
  }
}

static bool adjoin(vp_pos a, vp_pos b) {
  return vp_abs(a.x - b.x) + vp_abs(a.z - b.z) <= 1 && vp_abs(a.y - b.y) <= 1;
}

/* A road gets a portal of its own, or a path would leave it at every border. */
static bool factors_agree(uint32_t a, uint32_t b) {
  return a == VP_EXIT_UNKNOWN_FACTOR || b == VP_EXIT_UNKNOWN_FACTOR || a == b;
}

/* Moves the exits of the first one's opening to the front, breadth first, and returns how many they are. */
static uint32_t gather_opening(vp_exit *exits, uint32_t count) {
  uint32_t size = 1;
  uint32_t factor = exits[0].factor;

  for (uint32_t current = 0; current < size; current++) {
    for (uint32_t other = size; other < count; other++) {
      if (!adjoin(exits[current].to, exits[other].to) || !factors_agree(factor, exits[other].factor)) {
        continue;
      }
      if (factor == VP_EXIT_UNKNOWN_FACTOR) {
        factor = exits[other].factor;
      }
      vp_exit joined = exits[other];
      exits[other] = exits[size];
      exits[size] = joined;
      size++;
    }
  }
  return size;
}

/* ---- Parts ---- */

typedef struct {
  uint32_t number;
  uint32_t off_centre; /* the squared distance of the coordinate from the part's middle */
} axis_part;

/* Cuts the cells from `low` to `high` into equal parts of at most `spacing`, and gives the part that holds `at`. */
static axis_part part_along(int32_t at, int32_t low, int32_t high, int32_t spacing) {
  int32_t length = high - low + 1;
  int32_t parts = (length + spacing - 1) / spacing;
  int32_t half_cells = 2 * (at - low) + 1; /* from the start to the middle of the cell */
  int32_t number = half_cells * parts / (2 * length);

  int32_t middle = HALF_CELL * (2 * number + 1) * length / parts;
  int32_t distance = HALF_CELL * half_cells - middle;
  return (axis_part){(uint32_t)number, (uint32_t)(distance * distance)};
}

/* A portal goes where the ground is level and open, as paths do, and among such exits near the middle of its part. */
static void assign_parts(vp_exit *opening, uint32_t size) {
  int32_t spacing = size > VP_LONGEST_EDGE_OPENING ? VP_AREA_PORTAL_SPACING : VP_PORTAL_SPACING;
  vp_box box = vp_no_box();
  for (uint32_t i = 0; i < size; i++) {
    box = vp_box_union(box, (vp_box){opening[i].to, opening[i].to});
  }

  for (uint32_t i = 0; i < size; i++) {
    vp_exit *exit = &opening[i];
    axis_part x = part_along(exit->to.x, box.min.x, box.max.x, spacing);
    axis_part z = part_along(exit->to.z, box.min.z, box.max.z, spacing);
    axis_part y = part_along(exit->to.y, box.min.y, box.max.y, VP_VERTICAL_PORTAL_SPACING);
    uint32_t missing_level_moves = (uint32_t)vp_max(0, VP_PORTAL_LEVEL_MOVES - exit->level_moves);
    exit->part = x.number | z.number << PART_Z_SHIFT | y.number << PART_Y_SHIFT;
    exit->penalty = missing_level_moves << PENALTY_LEVEL_SHIFT | (x.off_centre + z.off_centre);
  }
}

/* Moves the exits of the first one's part to `sorted`, the one with the least penalty first, and returns how many they
 * are. The others close up at the front of `exits`. */
static uint32_t take_part(vp_exit *exits, uint32_t count, vp_exit *sorted, uint32_t portal) {
  uint32_t part = exits[0].part;
  uint32_t taken = 0;
  uint32_t kept = 0;

  for (uint32_t i = 0; i < count; i++) {
    vp_exit exit = exits[i];
    if (exit.part != part) {
      exits[kept++] = exit;
      continue;
    }

    exit.portal = (uint16_t)portal;
    if (taken > 0 && exit.penalty < sorted[0].penalty) {
      sorted[taken] = sorted[0];
      sorted[0] = exit;
    } else {
      sorted[taken] = exit;
    }
    taken++;
  }
  return taken;
}

/* Writes the opening to `sorted`, portal by portal, and returns how many portals it has. */
static uint32_t divide_opening(vp_exit *opening, uint32_t size, vp_exit *sorted, uint32_t first_portal) {
  uint32_t portals = 0;
  uint32_t written = 0;
  assign_parts(opening, size);
  while (written < size) {
    written += take_part(opening, size - written, sorted + written, first_portal + portals);
    portals++;
  }
  return portals;
}

uint32_t vp_choose_portals(const vp_exit *exits, uint32_t count, vp_exit *sorted, vp_exit *scratch) {
  vp_exit *grouped = scratch;
  group_by_side(exits, count, grouped, sorted);

  uint32_t portals = 0;
  uint32_t start = 0;
  uint32_t side_end = 0;
  while (start < count) {
    while (side_end < count && grouped[side_end].side == grouped[start].side) {
      side_end++;
    }
    uint32_t size = gather_opening(grouped + start, side_end - start);
    portals += divide_opening(grouped + start, size, sorted + start, portals);
    start += size;
  }
  return portals;
}
