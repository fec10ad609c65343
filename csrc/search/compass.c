/* The estimate that steers a search. It never exceeds the true cost, by the bound that it is given. */
#include "search/goals.h"

/* Past this many useful links, the rest share one beacon without being ranked. */
enum { MOST_LINKS_RANKED = 64 };

static uint64_t through(const vp_compass *compass, const vp_beacon *beacon, vp_pos pos) {
  return vp_bound_between(&compass->bound, (vp_box){pos, pos}, beacon->box) + beacon->extra;
}

/* Keeps the beacons that are nearest the start, and merges the others into the last. */
static void add_beacon(vp_compass *compass, vp_beacon beacon, vp_pos start) {
  if (compass->count <= VP_BEACONS) {
    compass->beacons[compass->count++] = beacon;
    return;
  }
  uint64_t cost = through(compass, &beacon, start);
  for (uint32_t i = 0; i < VP_BEACONS; i++) {
    vp_beacon kept = compass->beacons[i];
    uint64_t kept_cost = through(compass, &kept, start);
    if (kept_cost > cost) compass->beacons[i] = beacon, beacon = kept, cost = kept_cost;
  }
  vp_beacon *rest = &compass->beacons[VP_BEACONS];
  *rest = (vp_beacon){vp_box_join(rest->box, beacon.box), rest->extra < beacon.extra ? rest->extra : beacon.extra};
}

uint64_t vp_compass_full(const vp_compass *compass, vp_pos pos) {
  uint64_t least = compass->count || compass->away ? UINT64_MAX : 0;
  if (compass->away)
    least = (uint64_t)(fmax(0, compass->away->radius - sqrt((double)vp_distance2(pos, compass->away->pos))) *
                       compass->bound.radial);
  for (uint32_t i = 0; i < compass->count; i++) {
    uint64_t cost = through(compass, &compass->beacons[i], pos);
    least = cost < least ? cost : least;
  }
  return least;
}

/* A link is a short cut if taking it beats the estimate at its start. Each new beacon may make another link one. */
static void add_short_cuts(vp_compass *compass, vp_passages *links, vp_pos start) {
  for (uint32_t ranked = 0; links->count; ranked++) {
    uint32_t best = 0;
    uint64_t least = UINT64_MAX;
    for (uint32_t i = 0; i < links->count; i++) {
      uint64_t cost = links->items[i].cost + vp_compass_full(compass, links->items[i].to);
      if (cost < least && cost < vp_compass_full(compass, links->items[i].from)) best = i, least = cost;
    }
    if (least == UINT64_MAX) return;
    vp_box box = {links->items[best].from, links->items[best].from};
    for (uint32_t i = 0; ranked == MOST_LINKS_RANKED && i < links->count; i++)
      box = vp_box_join(box, (vp_box){links->items[i].from, links->items[i].from});
    add_beacon(compass, (vp_beacon){box, least}, start);
    if (ranked == MOST_LINKS_RANKED) return;
  }
}

static int32_t in_steps(uint32_t slope) { return (int32_t)(((uint64_t)slope << VP_SLOPE_BITS) / VP_STEP); }

/* A slope for going up is also a bound for going down, at no cost for the height, and the other way round. */
static void add_lane_slope(vp_lane_slopes *slopes, vp_slope slope, bool down) {
  int32_t long_side = in_steps(slope.long_side), short_side = in_steps(slope.short_side);
  uint32_t i = 0;
  while (i < slopes->count && (slopes->items[i].long_side != long_side || slopes->items[i].short_side != short_side))
    i++;
  if (i == slopes->count) {
    slopes->items[slopes->count++].long_side = long_side;
    slopes->items[i].short_side = short_side;
    slopes->items[i].up = slopes->items[i].down = 0;
  }
  int32_t *vertical = down ? &slopes->items[i].down : &slopes->items[i].up;
  *vertical = vp_max(*vertical, in_steps(slope.vertical));
}

static void set_lane_slopes(vp_compass *compass) {
  enum { FARTHEST_GATE = 1024 };
  uint64_t steepest = 1;
  compass->lane_slopes.count = 0;
  for (int i = 0; i < 2 * VP_SLOPES; i++) {
    vp_slope slope = compass->bound.slopes[i % 2][i / 2];
    uint64_t sum = (uint64_t)slope.long_side + slope.short_side + slope.vertical;
    steepest = sum > steepest ? sum : steepest;
    add_lane_slope(&compass->lane_slopes, slope, i % 2);
  }
  compass->lane_range =
      compass->is_point ? (uint32_t)vp_clamp((int32_t)(INT32_MAX / steepest) - FARTHEST_GATE, 0, 1 << 20) : 0;
}

bool vp_compass_set(vp_compass *compass, vp_bound bound, const vp_goals *goals, vp_pos start, vp_kind *kind,
                    vp_passages *passages) {
  bool all_impossible = true;
  compass->bound = bound;
  compass->count = 0;
  compass->away = NULL;
  for (uint32_t i = 0; i < goals->count; i++) all_impossible &= goals->items[i].impossible;
  for (const vp_aim *aim = goals->items; aim < goals->items + goals->count; aim++) {
    if (aim->kind == VP_GOAL_AWAY && !compass->away)
      compass->away = aim;
    else if (all_impossible || !aim->impossible)
      add_beacon(compass, (vp_beacon){aim->box, 0}, start);
  }
  if (!vp_list_passages(kind->world, &kind->rules, vp_box_around(vp_at(0, 0, 0), INT32_MAX), false, passages))
    return false;
  add_short_cuts(compass, passages, start);
  uint64_t from_start = vp_compass_full(compass, start);
  compass->base = from_start > INT32_MAX / 2 + INT32_MAX / 4 ? from_start - INT32_MAX / 2 : 0;
  compass->is_point = compass->count == 1 && !compass->away && !compass->base &&
                      vp_same(compass->beacons[0].box.min, compass->beacons[0].box.max);
  set_lane_slopes(compass);
  return true;
}

uint32_t vp_compass_clearance(const vp_compass *compass, vp_box box) {
  uint32_t least = UINT32_MAX;
  for (uint32_t i = 0; i < compass->count; i++) {
    vp_box other = compass->beacons[i].box;
    uint32_t x = vp_gap(box.min.x, box.max.x, other.min.x, other.max.x),
             y = vp_gap(box.min.y, box.max.y, other.min.y, other.max.y);
    uint32_t z = vp_gap(box.min.z, box.max.z, other.min.z, other.max.z),
             most = x > y ? (x > z ? x : z) : (y > z ? y : z);
    least = most < least ? most : least;
  }
  return least;
}
