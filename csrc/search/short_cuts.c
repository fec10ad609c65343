#include "search/short_cuts.h"

#include <string.h>

#include "base/tuning.h"

#define NOT_OPEN UINT32_MAX

/* ---- Without links ---- */

uint64_t vp_cost_to_get_away(const vp_bound *bound, const vp_resolved_goal *away, vp_pos pos) {
  double distance = sqrt((double)vp_distance2(pos, away->pos));
  double left = fmax(0, away->radius - distance);
  return (uint64_t)(left * bound->radial);
}

/* The estimate for a trip that takes no link. */
static uint64_t direct_estimate(const vp_trip *trip, vp_pos pos) {
  uint64_t least = trip->away ? vp_cost_to_get_away(trip->bound, trip->away, pos) : UINT64_MAX;
  for (uint32_t i = 0; i < trip->goal_count; i++) {
    uint64_t cost = vp_bound_farthest(trip->convex_bound, (vp_box){pos, pos}, trip->goals[i], false);
    least = cost < least ? cost : least;
  }
  return least;
}

/* ---- The list of links ---- */

static void lay_out_points(vp_layout *layout, vp_points *points, size_t room) {
  points->x = vp_layout_add(layout, room * sizeof(double));
  points->y = vp_layout_add(layout, room * sizeof(double));
  points->z = vp_layout_add(layout, room * sizeof(double));
  points->cost = vp_layout_add(layout, room * sizeof(double));
}

/* Gives the size of the block. */
static size_t lay_out(vp_short_cuts *short_cuts, void *block, uint32_t count) {
  size_t room = (size_t)count + VP_POINTS_AT_A_TIME;
  vp_layout layout = {.base = block};
  lay_out_points(&layout, &short_cuts->starts, room);
  lay_out_points(&layout, &short_cuts->ends, room);
  lay_out_points(&layout, &short_cuts->open, room);
  lay_out_points(&layout, &short_cuts->targets, room);
  short_cuts->values = vp_layout_add(&layout, room * sizeof(double));
  short_cuts->reverse = vp_layout_add(&layout, count * sizeof(uint32_t));
  short_cuts->link_at = vp_layout_add(&layout, count * sizeof(uint32_t));
  short_cuts->place = vp_layout_add(&layout, count * sizeof(uint32_t));
  return layout.size;
}

static bool store_links(vp_memory *memory, vp_short_cuts *short_cuts, const vp_directed_links *links) {
  short_cuts->block = vp_alloc_zero(memory, lay_out(short_cuts, NULL, links->count));
  if (!short_cuts->block) {
    return false;
  }
  lay_out(short_cuts, short_cuts->block, links->count);

  for (uint32_t i = 0; i < links->count; i++) {
    const vp_directed_link *link = &links->items[i];
    vp_point_set(&short_cuts->starts, i, link->from, 0);
    vp_point_set(&short_cuts->ends, i, link->to, link->cost);
    short_cuts->reverse[i] = i;

    /* The two directions of a link are listed together. */
    if (i > 0 && vp_same(link[-1].from, link->to) && vp_same(link[-1].to, link->from)) {
      short_cuts->reverse[i] = i - 1;
      short_cuts->reverse[i - 1] = i;
    }
  }
  short_cuts->starts.count = links->count;
  short_cuts->ends.count = links->count;
  short_cuts->link_count = links->count;
  return true;
}

bool vp_short_cuts_list(vp_short_cuts *short_cuts, vp_profile *profile, vp_directed_links *scratch) {
  vp_world *world = profile->world;
  vp_links_version version = vp_links_version_of(world);
  if (short_cuts->is_listed && short_cuts->profile_id == profile->id &&
      vp_links_versions_equal(version, short_cuts->version)) {
    return true;
  }

  vp_short_cuts_free(&world->memory, short_cuts);
  vp_box everywhere = vp_box_around(vp_at(0, 0, 0), INT32_MAX);
  if (!vp_list_directed_links(world, &profile->rules, everywhere, false, scratch)) {
    return false;
  }
  if (scratch->count && !store_links(&world->memory, short_cuts, scratch)) {
    return false;
  }
  short_cuts->profile_id = profile->id;
  short_cuts->version = version;
  /* If an edit has come in between, the list serves this search alone. */
  short_cuts->is_listed = vp_links_versions_equal(version, vp_links_version_of(world));
  return true;
}

void vp_short_cuts_free(vp_memory *memory, vp_short_cuts *short_cuts) {
  vp_free(memory, short_cuts->block);
  *short_cuts = (vp_short_cuts){0};
}

/* ---- Dijkstra's algorithm ---- */

static void open_all(vp_short_cuts *short_cuts) {
  uint32_t count = short_cuts->link_count;
  memcpy(short_cuts->open.x, short_cuts->ends.x, count * sizeof(double));
  memcpy(short_cuts->open.y, short_cuts->ends.y, count * sizeof(double));
  memcpy(short_cuts->open.z, short_cuts->ends.z, count * sizeof(double));
  memcpy(short_cuts->open.cost, short_cuts->ends.cost, count * sizeof(double));
  short_cuts->open.count = count;
  for (uint32_t i = 0; i < count; i++) {
    short_cuts->link_at[i] = i;
    short_cuts->place[i] = i;
    short_cuts->values[i] = HUGE_VAL;
  }
}

/* The last open link takes its place. */
static void close_link(vp_short_cuts *short_cuts, uint32_t link) {
  uint32_t place = short_cuts->place[link];
  if (place == NOT_OPEN) {
    return;
  }

  vp_points *open = &short_cuts->open;
  open->count--;
  uint32_t last = open->count;
  open->x[place] = open->x[last];
  open->y[place] = open->y[last];
  open->z[place] = open->z[last];
  open->cost[place] = open->cost[last];
  short_cuts->values[place] = short_cuts->values[last];
  short_cuts->link_at[place] = short_cuts->link_at[last];
  short_cuts->place[short_cuts->link_at[place]] = place;
  short_cuts->place[link] = NOT_OPEN;
}

static uint32_t cheapest_open(const vp_short_cuts *short_cuts) {
  uint32_t cheapest = 0;
  double least = HUGE_VAL;
  for (uint32_t i = 0; i < short_cuts->open.count; i++) {
    if (short_cuts->values[i] < least) {
      least = short_cuts->values[i];
      cheapest = i;
    }
  }
  return cheapest;
}

/* Sets each link's value to what a goal costs by it and no other link, and gives the cheapest. */
static uint32_t measure_to_goals(vp_short_cuts *short_cuts, const vp_trip *trip, const vp_point_bound *to_box) {
  const vp_points *open = &short_cuts->open;
  uint32_t cheapest = 0;
  if (trip->away) {
    for (uint32_t i = 0; i < open->count; i++) {
      short_cuts->values[i] =
          open->cost[i] + (double)vp_cost_to_get_away(trip->bound, trip->away, vp_point_at(open, i));
    }
    cheapest = cheapest_open(short_cuts);
  }

  for (uint32_t i = 0; i < trip->goal_count; i++) {
    cheapest = vp_point_bounds_lower(to_box, open, trip->goals[i], 0, short_cuts->values);
  }
  return cheapest;
}

static void add_target(vp_short_cuts *short_cuts, uint32_t link, double cost) {
  vp_points *targets = &short_cuts->targets;
  VP_ASSERT(targets->count < short_cuts->link_count);
  uint32_t added = targets->count++;
  targets->x[added] = short_cuts->starts.x[link];
  targets->y[added] = short_cuts->starts.y[link];
  targets->z[added] = short_cuts->starts.z[link];
  targets->cost[added] = cost;
}

static double horizon_for(double estimate) {
  return estimate * VP_SHORT_CUT_HORIZON_PERCENT / 100 + (double)VP_SHORT_CUT_HORIZON_CELLS * VP_ONE;
}

/* Closes links, cheapest first, and gives a cost that none of those left open is below. `to_nearest` is the bound from
 * the trip's start to the nearest link. */
static double close_within_horizon(vp_short_cuts *short_cuts, const vp_trip *trip, double to_nearest) {
  const vp_point_bound to_box = vp_point_bound_of(trip->convex_bound, true, trip->has_avx2);
  const vp_box start = {trip->start, trip->start};
  double at_start = (double)direct_estimate(trip, trip->start);
  uint32_t cheapest = measure_to_goals(short_cuts, trip, &to_box);

  for (uint32_t work = 0;; work += short_cuts->open.count + trip->goal_count) {
    double cost = short_cuts->values[cheapest];
    if (work >= VP_SHORT_CUT_BOUNDS || to_nearest + cost >= horizon_for(at_start)) {
      return cost;
    }

    /* The way back costs no less, which is more than the estimate at its start, so it is no short cut. */
    uint32_t link = short_cuts->link_at[cheapest];
    close_link(short_cuts, link);
    close_link(short_cuts, short_cuts->reverse[link]);

    vp_pos from = vp_point_at(&short_cuts->starts, link);
    vp_box target = {from, from};
    bool is_short_cut = cost < (double)direct_estimate(trip, from);
    if (is_short_cut) {
      add_target(short_cuts, link, cost);
      double by_link = (double)vp_bound_between(trip->bound, start, target) + cost;
      at_start = by_link < at_start ? by_link : at_start;
    }
    if (!short_cuts->open.count) {
      return cost;
    }
    cheapest = is_short_cut ? vp_point_bounds_lower(&to_box, &short_cuts->open, target, cost, short_cuts->values)
                            : cheapest_open(short_cuts);
  }
}

/* The least, over the points, of the bound from the trip's start plus their own cost. */
static double least_from_start(vp_short_cuts *short_cuts, const vp_trip *trip, const vp_points *points) {
  vp_box start = {trip->start, trip->start};
  return short_cuts->values[vp_point_bounds(&short_cuts->to_points, points, start, short_cuts->values)];
}

void vp_short_cuts_rank(vp_short_cuts *short_cuts, const vp_trip *trip) {
  VP_ASSERT(trip->goal_count || trip->away);
  short_cuts->targets.count = 0;
  short_cuts->ranked_count = 0;
  if (!short_cuts->link_count) {
    return;
  }

  short_cuts->to_points = vp_point_bound_of(trip->convex_bound, false, trip->has_avx2);
  double to_nearest = least_from_start(short_cuts, trip, &short_cuts->starts);
  open_all(short_cuts);
  double least_left = close_within_horizon(short_cuts, trip, to_nearest);
  short_cuts->ranked_count = short_cuts->targets.count;

  for (uint32_t i = 0; i < short_cuts->open.count; i++) {
    double own_cost = short_cuts->open.cost[i];
    add_target(short_cuts, short_cuts->link_at[i], own_cost > least_left ? own_cost : least_left);
  }
  if (short_cuts->targets.count) {
    short_cuts->from_start = (uint64_t)least_from_start(short_cuts, trip, &short_cuts->targets);
  }
}
