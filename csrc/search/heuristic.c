#include "search/heuristic.h"

#include <string.h>

/* An estimate at the start that is above the first is brought down to the second, which leaves room on both sides. */
enum { MAX_START_ESTIMATE = INT32_MAX / 2 + INT32_MAX / 4, REBASED_START_ESTIMATE = INT32_MAX / 2 };

/* In cells: no portal is farther than the first from its cluster's corner, and no lane range is above the second. */
enum { FARTHEST_PORTAL = 1024, MAX_LANE_RANGE = 1 << 20 };

/* A chunk's value in `chunks` is the index of its first near target times this, plus their count. */
enum { COUNTS = VP_NEAR_TARGETS + 1 };

/* ---- Near targets ---- */

/* In ascending order of `least`. The last takes in all that find no room. */
typedef struct {
  uint32_t count;
  vp_heuristic_target items[VP_NEAR_TARGETS];
} near_targets;

static uint64_t lesser(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

static void merge_target(vp_heuristic_target *into, const vp_heuristic_target *target) {
  into->box = vp_box_union(into->box, target->box);
  into->extra = lesser(into->extra, target->extra);
  into->least = lesser(into->least, target->least);
}

static void add_near_target(near_targets *near, vp_heuristic_target target) {
  vp_heuristic_target *items = near->items;
  uint32_t place = near->count;
  if (place == VP_NEAR_TARGETS) {
    vp_heuristic_target *rest = &items[VP_NEAR_TARGETS - 1];
    place = VP_NEAR_TARGETS - 2;
    if (target.least >= items[place].least) {
      merge_target(rest, &target);
      return;
    }
    merge_target(rest, &items[place]);
  } else {
    near->count++;
  }

  for (; place > 0 && items[place - 1].least > target.least; place--) {
    items[place] = items[place - 1];
  }
  items[place] = target;
}

/* No estimate in the box is above this: the most that the nearest goal may be from any of its cells. */
static uint64_t ceiling_by_goals(const vp_heuristic *heuristic, vp_box box) {
  const vp_box *goals = heuristic->tables->goals.items;
  uint32_t count = heuristic->tables->goals.count;
  if (!count) {
    return UINT64_MAX;
  }

  uint32_t nearest = 0;
  uint64_t least = UINT64_MAX;
  for (uint32_t i = 0; count > 1 && i < count; i++) {
    uint64_t cost = vp_bound_between(&heuristic->bound, box, goals[i]);
    nearest = cost < least ? i : nearest;
    least = lesser(cost, least);
  }
  return vp_bound_farthest(&heuristic->convex_bound, box, goals[nearest], false);
}

/* By the triangle inequality: if a link were cheap from the box, it would be cheap from the start by way of the box. */
static bool may_use_links(const vp_heuristic *heuristic, vp_box box, uint64_t ceiling) {
  const vp_short_cuts *short_cuts = &heuristic->tables->short_cuts;
  if (!short_cuts->targets.count) {
    return false;
  }
  vp_box start = {heuristic->start, heuristic->start};
  uint64_t from_start = vp_bound_farthest(&heuristic->convex_bound, box, start, true);
  return short_cuts->from_start < from_start || short_cuts->from_start - from_start < ceiling;
}

static vp_heuristic_target link_target(const vp_short_cuts *short_cuts, uint32_t i) {
  vp_pos pos = vp_point_at(&short_cuts->targets, i);
  return (vp_heuristic_target){{pos, pos}, (uint64_t)short_cuts->targets.cost[i], (uint64_t)short_cuts->values[i]};
}

/* Gives the ceiling, which a link may have lowered. */
static uint64_t add_near_links(const vp_heuristic *heuristic, vp_box box, uint64_t ceiling, near_targets *near) {
  vp_short_cuts *short_cuts = &heuristic->tables->short_cuts;
  uint32_t cheapest = vp_point_bounds(&short_cuts->to_points, &short_cuts->targets, box, short_cuts->values);
  vp_heuristic_target best = link_target(short_cuts, cheapest);
  ceiling = lesser(ceiling, vp_bound_farthest(&heuristic->convex_bound, box, best.box, false) + best.extra);

  const double *values = short_cuts->values;
  double limit = (double)ceiling;
  uint32_t count = short_cuts->targets.count;
  for (uint32_t i = 0; i < count; i++) {
    if (values[i] <= limit || i == cheapest) {
      add_near_target(near, link_target(short_cuts, i));
    }
  }
  return ceiling;
}

/* Leaves out each target whose least estimate in the box is above the greatest of another. */
static void choose_near_targets(const vp_heuristic *heuristic, vp_box box, near_targets *near) {
  near->count = 0;
  uint64_t ceiling = ceiling_by_goals(heuristic, box);
  if (may_use_links(heuristic, box, ceiling)) {
    ceiling = add_near_links(heuristic, box, ceiling, near);
  }

  const vp_heuristic_tables *tables = heuristic->tables;
  for (uint32_t i = 0; i < tables->goals.count; i++) {
    uint64_t least = vp_bound_between(&heuristic->bound, box, tables->goals.items[i]);
    if (least <= ceiling) {
      add_near_target(near, (vp_heuristic_target){tables->goals.items[i], 0, least});
    }
  }
  while (near->count > 1 && near->items[near->count - 1].least > ceiling) {
    near->count--;
  }
  VP_ASSERT(near->count > 0);
}

/* Gives the chunk's value in `chunks`, or 0 without memory. */
static uint32_t keep_near_targets(vp_heuristic_tables *tables, vp_pos chunk, const near_targets *near) {
  uint32_t first = tables->near_targets.count;
  if (first >= UINT32_MAX / COUNTS || !VP_RESERVE(tables->memory, tables->near_targets, (size_t)first + near->count)) {
    return 0;
  }
  uint32_t value = first * COUNTS + near->count;
  if (!vp_map_put(tables->memory, &tables->chunks, chunk, value)) {
    return 0;
  }
  memcpy(tables->near_targets.items + first, near->items, near->count * sizeof *near->items);
  tables->near_targets.count += near->count;
  return value;
}

/* The near targets of a cell's chunk. Without memory to keep them they are in `spare`, and are chosen anew each time.
 */
static inline const vp_heuristic_target *targets_near(const vp_heuristic *heuristic, vp_pos pos, near_targets *spare,
                                                      uint32_t *count) {
  vp_heuristic_tables *tables = heuristic->tables;
  vp_pos chunk = vp_chunk_of(pos);
  if (!tables->last_value || !vp_same(chunk, tables->last_chunk)) {
    tables->last_chunk = chunk;
    tables->last_value = vp_map_value(&tables->chunks, chunk);
  }
  if (!tables->last_value) {
    choose_near_targets(heuristic, vp_chunk_box(chunk), spare);
    tables->last_value = keep_near_targets(tables, chunk, spare);
    *count = spare->count;
    return spare->items;
  }
  *count = tables->last_value % COUNTS;
  return tables->near_targets.items + tables->last_value / COUNTS;
}

static bool has_targets(const vp_heuristic *heuristic) {
  return heuristic->tables->goals.count || heuristic->tables->short_cuts.targets.count;
}

/* ---- Estimates ---- */

uint64_t vp_heuristic_full(const vp_heuristic *heuristic, vp_pos pos) {
  vp_box cell = {pos, pos};
  uint64_t least = heuristic->away ? vp_cost_to_get_away(&heuristic->bound, heuristic->away, pos) : UINT64_MAX;
  if (vp_box_has(heuristic->single_goal, pos)) {
    return lesser(least, vp_bound_between(&heuristic->bound, cell, heuristic->goal));
  }
  if (!has_targets(heuristic)) {
    return heuristic->away ? least : 0;
  }

  near_targets spare;
  uint32_t count;
  const vp_heuristic_target *targets = targets_near(heuristic, pos, &spare, &count);
  for (uint32_t i = 0; i < count && targets[i].least < least; i++) {
    uint64_t cost = vp_bound_between(&heuristic->bound, cell, targets[i].box) + targets[i].extra;
    least = lesser(least, cost > targets[i].least ? cost : targets[i].least);
  }
  return least;
}

bool vp_heuristic_touches_goal(const vp_heuristic *heuristic, vp_box box) {
  VP_ASSERT(vp_same(vp_chunk_of(box.min), vp_chunk_of(box.max)));
  if (heuristic->tables->goals.count == 1) {
    return vp_boxes_overlap(box, heuristic->goal);
  }
  if (!has_targets(heuristic)) {
    return false;
  }

  near_targets spare;
  uint32_t count;
  const vp_heuristic_target *targets = targets_near(heuristic, box.min, &spare, &count);
  for (uint32_t i = 0; i < count && targets[i].least == 0; i++) {
    if (vp_boxes_overlap(box, targets[i].box)) {
      return true;
    }
  }
  return false;
}

static uint32_t chebyshev_distance(vp_box a, vp_box b) {
  uint32_t x = vp_gap(a.min.x, a.max.x, b.min.x, b.max.x);
  uint32_t y = vp_gap(a.min.y, a.max.y, b.min.y, b.max.y);
  uint32_t z = vp_gap(a.min.z, a.max.z, b.min.z, b.max.z);
  uint32_t horizontal = x > z ? x : z;
  return horizontal > y ? horizontal : y;
}

uint32_t vp_heuristic_clearance(const vp_heuristic *heuristic, vp_box box) {
  vp_heuristic_tables *tables = heuristic->tables;
  uint64_t least = UINT32_MAX;
  for (uint32_t i = 0; i < tables->goals.count; i++) {
    least = lesser(least, chebyshev_distance(box, tables->goals.items[i]));
  }

  vp_short_cuts *short_cuts = &tables->short_cuts;
  uint32_t cell_cost = heuristic->convex_bound.facets[0].long_side;
  if (short_cuts->ranked_count && cell_cost) {
    uint32_t cheapest = vp_point_bounds(&short_cuts->to_points, &short_cuts->targets, box, short_cuts->values);
    least = lesser(least, (uint64_t)short_cuts->values[cheapest] / cell_cost);
  }
  return (uint32_t)least;
}

/* ---- Vector lanes ---- */

static vp_box box_of_portals(const vp_cluster *cluster, vp_pos corner) {
  vp_box box = {vp_portal_pos(cluster, 0), vp_portal_pos(cluster, 0)};
  for (uint32_t portal = 1; portal < cluster->portal_count; portal++) {
    vp_pos pos = vp_portal_pos(cluster, portal);
    box = vp_box_union(box, (vp_box){pos, pos});
  }
  return vp_box_shift(box, corner);
}

/* A side of a box that is out of the lanes' range is nearest to no portal, so it may be brought in. */
static int32_t lane_offset(int32_t coordinate, int32_t corner) {
  int64_t offset = (int64_t)coordinate - corner;
  offset = offset < -MAX_LANE_RANGE ? -MAX_LANE_RANGE : offset;
  return (int32_t)(offset > MAX_LANE_RANGE ? MAX_LANE_RANGE : offset);
}

static vp_pos lane_pos(vp_pos pos, vp_pos corner) {
  return vp_at(lane_offset(pos.x, corner.x), lane_offset(pos.y, corner.y), lane_offset(pos.z, corner.z));
}

/* False if the target is too far for the lanes. */
static inline bool to_lane_target(const vp_heuristic *heuristic, const vp_heuristic_target *target, vp_pos corner,
                                  vp_lane_target *lane_target) {
  uint64_t most = chebyshev_distance((vp_box){corner, corner}, target->box) * heuristic->steepest + target->extra;
  if (most >= heuristic->lane_limit || target->least >= heuristic->lane_limit) {
    return false;
  }
  lane_target->box = (vp_box){lane_pos(target->box.min, corner), lane_pos(target->box.max, corner)};
  lane_target->extra = (int32_t)(target->extra / VP_COARSE_COST);
  lane_target->least = (int32_t)(target->least / VP_COARSE_COST);
  return true;
}

uint32_t vp_heuristic_lane_targets(const vp_heuristic *heuristic, const vp_cluster *cluster, vp_pos corner,
                                   vp_lane_target targets[VP_NEAR_TARGETS]) {
  if (!heuristic->lane_limit) {
    return 0;
  }
  if (vp_box_has(heuristic->single_goal, corner)) {
    return to_lane_target(heuristic, &(vp_heuristic_target){.box = heuristic->goal}, corner, targets) ? 1 : 0;
  }
  if (!cluster->portal_count) {
    return 0;
  }

  near_targets near;
  choose_near_targets(heuristic, box_of_portals(cluster, corner), &near);
  for (uint32_t i = 0; i < near.count; i++) {
    if (!to_lane_target(heuristic, &near.items[i], corner, &targets[i])) {
      return 0;
    }
  }
  return near.count;
}

/* From a cost for each cell to the fixed-point coarse units that lanes count in. */
static int32_t to_lane_units(uint32_t cost) {
  return (int32_t)(((uint64_t)cost << VP_SLOPE_BITS) / VP_COARSE_COST);
}

static void set_lane_slopes(vp_heuristic *heuristic) {
  _Static_assert((int)VP_MOST_FACETS <= (int)VP_LANE_SLOPES, "each facet becomes a lane slope");
  heuristic->lane_slopes.count = heuristic->convex_bound.count;
  for (uint32_t i = 0; i < heuristic->convex_bound.count; i++) {
    const vp_facet *facet = &heuristic->convex_bound.facets[i];
    heuristic->lane_slopes.items[i] = (vp_lane_slope){to_lane_units(facet->long_side), to_lane_units(facet->short_side),
                                                      to_lane_units(facet->up), to_lane_units(facet->down)};
  }

  int32_t range = vp_clamp((int32_t)(INT32_MAX / heuristic->steepest) - FARTHEST_PORTAL, 0, MAX_LANE_RANGE);
  bool suits_lanes = has_targets(heuristic) && !heuristic->away && heuristic->base == 0;
  heuristic->lane_limit = suits_lanes ? (uint64_t)range * heuristic->steepest : 0;
}

/* ---- Setting up ---- */

/* Makes the tables, or forgets the chunks in them. False without memory. */
static bool reset_tables(vp_memory *memory, vp_heuristic *heuristic) {
  if (!heuristic->tables) {
    heuristic->tables = vp_alloc_zero(memory, sizeof *heuristic->tables);
    if (!heuristic->tables) {
      return false;
    }
    heuristic->tables->memory = memory;
    heuristic->tables->chunks.stride = sizeof(vp_entry);
  }

  vp_heuristic_tables *tables = heuristic->tables;
  vp_map_clear(memory, &tables->chunks);
  tables->near_targets.count = 0;
  tables->last_value = 0;
  tables->goals.count = 0;
  tables->short_cuts.targets.count = 0;
  tables->short_cuts.ranked_count = 0;
  return true;
}

/* A cell that stands for the cube in which a goal's nearest cell lies. The cubes grow with the distance from the start,
 * and each step of `coarseness` doubles them, until the whole world has no more than 64. */
static vp_pos group_of(vp_box goal, vp_pos start, int32_t coarseness) {
  enum { MOST_BITS = 30 };
  int32_t bits = coarseness - VP_GOAL_GROUP_SHIFT;
  for (uint32_t distance = chebyshev_distance((vp_box){start, start}, goal); distance > 1; distance /= 2) {
    bits++;
  }

  int32_t mask = (1 << vp_clamp(bits, 0, MOST_BITS)) - 1;
  int32_t x = vp_clamp(start.x, goal.min.x, goal.max.x);
  int32_t y = vp_clamp(start.y, goal.min.y, goal.max.y);
  int32_t z = vp_clamp(start.z, goal.min.z, goal.max.z);
  return vp_at((x & ~mask) + mask / 2, (y & ~mask) + mask / 2, (z & ~mask) + mask / 2);
}

/* Merges the goals of each group, in place, until there are too many groups; the other goals then stay as they are.
 * `chunks` is scratch, and holds each group's index + 1. False without memory. */
static bool merge_goals(vp_heuristic_tables *tables, vp_pos start, int32_t coarseness) {
  vp_box *goals = tables->goals.items;
  uint32_t count = 0;
  for (uint32_t i = 0; i < tables->goals.count; i++) {
    if (count > VP_MOST_GOAL_TARGETS) {
      goals[count++] = goals[i];
      continue;
    }

    vp_pos group = group_of(goals[i], start, coarseness);
    uint32_t number = vp_map_value(&tables->chunks, group);
    if (number) {
      goals[number - 1] = vp_box_union(goals[number - 1], goals[i]);
      continue;
    }
    goals[count++] = goals[i];
    if (!vp_map_put(tables->memory, &tables->chunks, group, count)) {
      return false;
    }
  }
  tables->goals.count = count;
  vp_map_clear(tables->memory, &tables->chunks);
  return true;
}

/* Impossible goals count only if there are no others, and then they draw a partial path. False without memory. */
static bool add_goals(vp_heuristic *heuristic, const vp_goals *goals) {
  bool any_possible = false;
  for (uint32_t i = 0; i < goals->count; i++) {
    if (!goals->items[i].impossible) {
      any_possible = true;
    }
  }

  vp_heuristic_tables *tables = heuristic->tables;
  heuristic->away = NULL;
  for (uint32_t i = 0; i < goals->count; i++) {
    const vp_resolved_goal *goal = &goals->items[i];
    if (goal->kind == VP_GOAL_AWAY && !heuristic->away) {
      heuristic->away = goal;
    } else if ((!goal->impossible || !any_possible) && !VP_PUSH(tables->memory, tables->goals, goal->box)) {
      return false;
    }
  }

  for (int32_t coarseness = 0; tables->goals.count > VP_MOST_GOAL_TARGETS; coarseness++) {
    if (!merge_goals(tables, heuristic->start, coarseness)) {
      return false;
    }
  }
  return true;
}

/* False without memory. */
static bool add_short_cuts(vp_heuristic *heuristic, vp_profile *profile, vp_directed_links *links) {
  vp_heuristic_tables *tables = heuristic->tables;
  if (!vp_short_cuts_list(&tables->short_cuts, profile, links)) {
    return false;
  }
  vp_trip trip = {.bound = &heuristic->bound,
                  .convex_bound = &heuristic->convex_bound,
                  .goals = tables->goals.items,
                  .goal_count = tables->goals.count,
                  .away = heuristic->away,
                  .start = heuristic->start,
                  .has_avx2 = profile->world->lanes->has_avx2};
  if (trip.goal_count || trip.away) {
    vp_short_cuts_rank(&tables->short_cuts, &trip);
  }
  return true;
}

static uint64_t steepest_of(const vp_convex_bound *bound) {
  uint64_t steepest = 1;
  for (uint32_t i = 0; i < bound->count; i++) {
    const vp_facet *facet = &bound->facets[i];
    uint64_t sum = (uint64_t)facet->long_side + facet->short_side + (facet->up > facet->down ? facet->up : facet->down);
    steepest = sum > steepest ? sum : steepest;
  }
  return steepest;
}

/* With each cell away from the start, the goal's estimate rises by at most `steepest`, and that by links falls by at
 * most as much. */
static vp_box box_of_single_goal(const vp_heuristic *heuristic) {
  const vp_short_cuts *short_cuts = &heuristic->tables->short_cuts;
  if (heuristic->tables->goals.count != 1) {
    return vp_no_box();
  }
  if (!short_cuts->targets.count) {
    return vp_box_around(vp_at(0, 0, 0), INT32_MAX);
  }

  vp_box start = {heuristic->start, heuristic->start};
  uint64_t direct = vp_bound_farthest(&heuristic->convex_bound, start, heuristic->goal, false);
  uint64_t lead = short_cuts->from_start > direct ? short_cuts->from_start - direct : 0;
  int32_t radius = (int32_t)lesser(lead / (2 * heuristic->steepest), MAX_LANE_RANGE);

  /* A cluster goes by its corner, and most of its portals are within a chunk of that. */
  return radius > VP_CHUNK ? vp_box_around(heuristic->start, radius - VP_CHUNK) : vp_no_box();
}

bool vp_heuristic_set(vp_heuristic *heuristic, vp_bound bound, const vp_goals *goals, vp_pos start, vp_profile *profile,
                      vp_directed_links *links) {
  heuristic->bound = bound;
  vp_bound_to_convex(&bound, &heuristic->convex_bound);
  heuristic->start = start;
  if (!reset_tables(&profile->world->memory, heuristic) || !add_goals(heuristic, goals) ||
      !add_short_cuts(heuristic, profile, links)) {
    return false;
  }

  const vp_heuristic_tables *tables = heuristic->tables;
  heuristic->count = tables->goals.count + tables->short_cuts.ranked_count;
  heuristic->goal = tables->goals.count ? tables->goals.items[0] : vp_no_box();
  heuristic->steepest = steepest_of(&heuristic->convex_bound);
  heuristic->single_goal = box_of_single_goal(heuristic);

  uint64_t at_start = vp_heuristic_full(heuristic, start);
  heuristic->base = at_start > MAX_START_ESTIMATE ? at_start - REBASED_START_ESTIMATE : 0;

  bool is_single = tables->goals.count == 1 && !tables->short_cuts.targets.count;
  bool has_one_cell = is_single && vp_same(heuristic->goal.min, heuristic->goal.max);
  heuristic->is_point = has_one_cell && !heuristic->away && heuristic->base == 0;
  set_lane_slopes(heuristic);
  return true;
}

size_t vp_heuristic_size(const vp_heuristic *heuristic) {
  const vp_heuristic_tables *tables = heuristic->tables;
  if (!tables) {
    return 0;
  }
  return vp_alloc_size(tables->goals.items) + vp_alloc_size(tables->near_targets.items) +
         vp_alloc_size(tables->short_cuts.block);
}

void vp_heuristic_free(vp_memory *memory, vp_heuristic *heuristic) {
  vp_heuristic_tables *tables = heuristic->tables;
  if (!tables) {
    return;
  }
  VP_DISCARD(memory, tables->goals);
  VP_DISCARD(memory, tables->near_targets);
  vp_map_free(memory, &tables->chunks);
  vp_short_cuts_free(memory, &tables->short_cuts);
  vp_free(memory, tables);
  heuristic->tables = NULL;
}
