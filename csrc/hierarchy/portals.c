#include "hierarchy/portals.h"

enum {
  /* The name of a part has its number along x in the lowest bits, and then those along z and y. */
  PART_Z_SHIFT = 4,
  PART_Y_SHIFT = 8,
  /* In a penalty, each missing level move outweighs any distance from the middle of the part. */
  PENALTY_LEVEL_SHIFT = 24,
  /* Distances from that middle count so many units to half a cell. */
  HALF_CELL = 16,
  /* In an exit's column, x counts 1 and z this. No two exits are so far apart along x. */
  COLUMN_Z_STEP = 1 << 10
};

/* ---- Openings ---- */

/* Lists of exits hold their numbers. Which list an exit goes to cannot be predicted, so it is written to both, and only
 * one of them grows. */

/* Moves the exits on the first one's side to `side`, and returns how many they are. The others close up at the front.
 */
static uint32_t take_side(const vp_exit *exits, uint16_t *list, uint32_t count, uint16_t *side) {
  uint32_t wanted = exits[list[0]].side;
  uint32_t taken = 0;
  for (uint32_t i = 0; i < count; i++) {
    uint16_t number = list[i];
    side[taken] = number;
    list[i - taken] = number;
    taken += exits[number].side == wanted;
  }
  return taken;
}

/* The first test rules out nearly all that do not, with one branch. */
static bool adjoin(const vp_exit *a, const vp_exit *b) {
  int32_t apart = vp_abs(a->column - b->column);
  if (apart & ~(1 + COLUMN_Z_STEP)) {
    return false;
  }
  return apart != 1 + COLUMN_Z_STEP && vp_abs(a->to.y - b->to.y) <= 1;
}

/* A road gets a portal of its own, or a path would leave it at every border. */
static bool factors_agree(uint32_t a, uint32_t b) {
  return a == VP_EXIT_UNKNOWN_FACTOR || b == VP_EXIT_UNKNOWN_FACTOR || a == b;
}

/* Moves the exits of the first one's opening to the front, breadth first, and returns how many they are. */
static uint32_t gather_opening(const vp_exit *exits, uint16_t *list, uint32_t count) {
  uint32_t size = 1;
  uint32_t factor = exits[list[0]].factor;

  for (uint32_t current = 0; current < size; current++) {
    const vp_exit *exit = &exits[list[current]];
    for (uint32_t other = size; other < count; other++) {
      uint16_t number = list[other];
      if (!adjoin(exit, &exits[number]) || !factors_agree(factor, exits[number].factor)) {
        continue;
      }
      if (factor == VP_EXIT_UNKNOWN_FACTOR) {
        factor = exits[number].factor;
      }
      list[other] = list[size];
      list[size] = number;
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

/* The cells from `low` on, cut into equal parts. */
typedef struct {
  int32_t low, length, parts;
} axis_cut;

static axis_cut cut_axis(int32_t low, int32_t high, int32_t spacing) {
  int32_t length = high - low + 1;
  return (axis_cut){low, length, length <= spacing ? 1 : (length + spacing - 1) / spacing};
}

/* The part that holds `at`. Most axes have only one, which saves the divisions. */
static inline axis_part part_along(axis_cut cut, int32_t at) {
  int32_t half_cells = 2 * (at - cut.low) + 1; /* from the start to the middle of the cell */
  int32_t number = 0;
  int32_t middle = HALF_CELL * cut.length;
  if (cut.parts > 1) {
    number = half_cells * cut.parts / (2 * cut.length);
    middle = HALF_CELL * (2 * number + 1) * cut.length / cut.parts;
  }

  int32_t distance = HALF_CELL * half_cells - middle;
  return (axis_part){(uint32_t)number, (uint32_t)(distance * distance)};
}

/* A portal goes where the ground is level and open, as paths do, and among such exits near the middle of its part. */
static void assign_parts(vp_exit *exits, const uint16_t *opening, uint32_t size) {
  int32_t spacing = size > VP_LONGEST_EDGE_OPENING ? VP_AREA_PORTAL_SPACING : VP_PORTAL_SPACING;
  vp_box box = {exits[opening[0]].to, exits[opening[0]].to};
  for (uint32_t i = 1; i < size; i++) {
    box.min = vp_lower(box.min, exits[opening[i]].to);
    box.max = vp_upper(box.max, exits[opening[i]].to);
  }
  axis_cut along_x = cut_axis(box.min.x, box.max.x, spacing);
  axis_cut along_z = cut_axis(box.min.z, box.max.z, spacing);
  axis_cut along_y = cut_axis(box.min.y, box.max.y, VP_VERTICAL_PORTAL_SPACING);

  for (uint32_t i = 0; i < size; i++) {
    vp_exit *exit = &exits[opening[i]];
    axis_part x = part_along(along_x, exit->to.x);
    axis_part z = part_along(along_z, exit->to.z);
    axis_part y = part_along(along_y, exit->to.y);
    uint32_t missing_level_moves = (uint32_t)vp_max(0, VP_PORTAL_LEVEL_MOVES - exit->level_moves);
    exit->part = x.number | z.number << PART_Z_SHIFT | y.number << PART_Y_SHIFT;
    exit->penalty = missing_level_moves << PENALTY_LEVEL_SHIFT | (x.off_centre + z.off_centre);
  }
}

/* Moves the exits of the first one's part to `sorted`, the one with the least penalty first, and returns how many they
 * are. The others close up at the front. */
static uint32_t take_part(const vp_exit *exits, uint16_t *list, uint32_t count, uint16_t *sorted) {
  uint32_t part = exits[list[0]].part;
  uint32_t taken = 0;
  for (uint32_t i = 0; i < count; i++) {
    uint16_t number = list[i];
    sorted[taken] = number;
    list[i - taken] = number;
    taken += exits[number].part == part;
  }

  uint16_t best = sorted[0];
  for (uint32_t i = 1; i < taken; i++) {
    uint16_t number = sorted[i];
    bool is_better = exits[number].penalty < exits[best].penalty;
    sorted[i] = is_better ? best : number;
    best = is_better ? number : best;
  }
  sorted[0] = best;
  return taken;
}

/* Writes the opening to `sorted`, portal by portal, and returns how many portals it has. */
static uint32_t divide_opening(vp_exit *exits, uint16_t *opening, uint32_t size, uint16_t *sorted,
                               uint32_t first_portal) {
  uint32_t portals = 0;
  uint32_t written = 0;
  assign_parts(exits, opening, size);
  while (written < size) {
    uint32_t taken = take_part(exits, opening, size - written, sorted + written);
    exits[sorted[written]].portal = (uint16_t)(first_portal + portals);
    written += taken;
    portals++;
  }
  return portals;
}

uint32_t vp_choose_portals(vp_exit *exits, uint32_t count, uint16_t *sorted) {
  VP_ASSERT(count <= VP_MOST_CLUSTER_EXITS);
  uint16_t rest[VP_MOST_CLUSTER_EXITS];
  for (uint32_t i = 0; i < count; i++) {
    rest[i] = (uint16_t)i;
    exits[i].column = exits[i].to.x + COLUMN_Z_STEP * exits[i].to.z;
  }

  uint32_t portals = 0;
  uint32_t written = 0;
  while (written < count) {
    uint16_t side[VP_MOST_CLUSTER_EXITS];
    uint32_t side_count = take_side(exits, rest, count - written, side);
    uint32_t start = 0;
    while (start < side_count) {
      uint32_t size = gather_opening(exits, side + start, side_count - start);
      portals += divide_opening(exits, side + start, size, sorted + written + start, portals);
      start += size;
    }
    written += side_count;
  }
  return portals;
}
