#include "query/plan.h"

#include "query/engine.h"

/* ---- The heuristic ---- */

/* The product of a zone's factor and those of the later cheap zones that it overlaps. */
static uint32_t factor_with_overlaps(const vp_features *zones, uint32_t first) {
  const vp_feature *zone = &zones->items[first];
  uint32_t factor = zone->cost;
  for (uint32_t i = first + 1; i < zones->count; i++) {
    const vp_feature *other = &zones->items[i];
    if (other->cost < VP_ONE && vp_boxes_overlap(zone->box, other->box)) {
      factor = (uint32_t)((uint64_t)factor * other->cost / VP_ONE);
    }
  }
  return factor;
}

static uint32_t least_zone_factor(const vp_features *zones, bool overlapping) {
  uint32_t least = VP_ONE;
  uint32_t pairs = 0;
  for (uint32_t i = 0; i < zones->count; i++) {
    uint32_t factor = zones->items[i].cost;
    if (overlapping && factor < VP_ONE) {
      pairs += zones->count;
      if (pairs > VP_MOST_ZONE_PAIRS) {
        return 0; /* no heuristic at all is sure to be admissible */
      }
      factor = factor_with_overlaps(zones, i);
    }
    if (factor < least) {
      least = factor;
    }
  }
  return least;
}

static uint32_t zone_discount(vp_world *world, bool overlapping) {
  vp_engine *engine = vp_engine_of(world);
  vp_zone_discount *cached = overlapping ? &engine->of_overlapping_zones : &engine->of_one_zone;
  vp_lock(world);
  if (!cached->known || cached->zone_changes != world->zone_changes) {
    cached->known = true;
    cached->zone_changes = world->zone_changes;
    cached->factor = least_zone_factor(&world->zones, overlapping);
  }
  uint32_t factor = cached->factor;
  vp_unlock(world);
  return factor;
}

uint32_t vp_plan_discount(const vp_search *search) {
  uint64_t of_materials = (uint64_t)search->traits->cheapest_cell * search->traits->cheapest_floor / VP_ONE;
  return (uint32_t)(of_materials * zone_discount(search->world, false) / VP_ONE);
}

static bool is_small(vp_box box) {
  return (int64_t)box.max.x - box.min.x < VP_CORRIDOR_LARGEST_GOAL &&
         (int64_t)box.max.y - box.min.y < VP_CORRIDOR_LARGEST_GOAL &&
         (int64_t)box.max.z - box.min.z < VP_CORRIDOR_LARGEST_GOAL;
}

/* A corridor holds every discount that pays only if the goals are a few known places, and no link leads out of it. A
 * path with edits is so dear that its corridor would be larger than the search. */
static bool has_corridor(const vp_search *search) {
  const vp_goals *goals = &search->goals;
  if (search->fallback_path && search->progress.stage == VP_STAGE_WALK_ONLY) {
    return false;
  }
  if (goals->count > VP_CORRIDOR_MOST_GOALS || vp_rules_edit_terrain(&search->workspace->astar.profile->rules)) {
    return false;
  }
  for (uint32_t i = 0; i < goals->count; i++) {
    if (goals->items[i].kind == VP_GOAL_MATERIAL || !is_small(goals->items[i].box)) {
      return false;
    }
  }

  return !vp_search_may_take_links(search);
}

static vp_discount_state first_discount_state(const vp_search *search) {
  if (vp_plan_discount(search) == VP_ONE) {
    return VP_DISCOUNTS_COUNTED;
  }
  return has_corridor(search) ? VP_DISCOUNTS_IGNORED : VP_DISCOUNTS_COUNTED;
}

bool vp_plan_ignores_discounts(const vp_search *search) {
  const vp_progress *progress = &search->progress;
  return progress->discounts == VP_DISCOUNTS_IGNORED && progress->purpose == VP_FOR_GOALS &&
         progress->precision != VP_USE_EXACT;
}

/* An admissible bound allows for stairs, and for every discount at once. */
static vp_bound bound_for(const vp_search *search, bool admissible) {
  const vp_traits *traits = search->traits;
  bool among_shapes = admissible && (traits->any_flags >> VP_TRAIT_SHAPED & 1);
  vp_bound bound = search->workspace->astar.profile->bounds[among_shapes];
  if (!admissible && (search->progress.discounts == VP_DISCOUNTS_NONE || vp_plan_ignores_discounts(search))) {
    return bound;
  }
  bound = vp_bound_scaled(bound, traits->cheapest_cell);
  bound = vp_bound_scaled(bound, traits->cheapest_floor);
  return vp_bound_scaled(bound, zone_discount(search->world, admissible));
}

static uint32_t weight_between(uint32_t near, uint32_t far, uint32_t range, double distance) {
  uint32_t cells = (uint32_t)fmax(0, fmin(distance, range));
  return near + (far - near) * cells / range;
}

/* It pays only when every goal is far. A path that edits, and a goal that depends on cells or has no bounds, could not
 * be compared with another as simply. */
bool vp_plan_may_miss_nearest_goal(const vp_search *search) {
  const vp_progress *progress = &search->progress;
  const vp_goals *goals = &search->goals;
  if (goals->count == 1 || progress->purpose != VP_FOR_GOALS || progress->precision == VP_USE_EXACT ||
      vp_rules_edit_terrain(&search->profile->rules)) {
    return false;
  }
  for (uint32_t i = 0; i < goals->count; i++) {
    if (vp_resolved_goal_reads_cells(&goals->items[i]) || goals->items[i].kind == VP_GOAL_AWAY) {
      return false;
    }
  }
  return vp_goals_distance(goals, (vp_box){progress->start, progress->start}) > VP_SHORT_TRIP;
}

/* Whether the attempt must choose the nearest of several goals by itself. */
static bool chooses_nearest_goal(const vp_search *search) {
  return search->sought.count > 1 && !vp_plan_may_miss_nearest_goal(search);
}

/* A heuristic that is a little too high searches far less, for a path that costs hardly more. With several goals it
 * could pick the wrong one. */
static uint32_t weight_for(const vp_search *search, const vp_tile *start_tile) {
  const vp_progress *progress = &search->progress;
  if (progress->precision == VP_USE_EXACT || chooses_nearest_goal(search)) {
    return VP_ONE;
  }

  double distance = vp_goals_distance(&search->sought, (vp_box){progress->start, progress->start});
  if (vp_rules_edit_terrain(&search->workspace->astar.profile->rules)) {
    return weight_between(VP_EDITING_WEIGHT_NEAR, VP_EDITING_WEIGHT_FAR, VP_EDITING_WEIGHT_RANGE, distance);
  }
  if (vp_tile_is_volume(start_tile)) {
    return weight_between(VP_VOLUME_WEIGHT_NEAR, VP_VOLUME_WEIGHT_FAR, VP_VOLUME_WEIGHT_RANGE, distance);
  }
  uint32_t near = progress->stage == VP_STAGE_WALK_ONLY ? VP_WALK_ONLY_WEIGHT_NEAR : VP_SURFACE_WEIGHT_NEAR;
  return weight_between(near, VP_SURFACE_WEIGHT_FAR, VP_SURFACE_WEIGHT_RANGE, distance);
}

/* When to drop the labels that cannot reach a goal within the cost limit. A partial path may end at any of them. */
static uint32_t prune_above_for(const vp_search *search) {
  const vp_progress *progress = &search->progress;
  if (!search->query.has_max_cost || progress->purpose == VP_FOR_CLOSEST_CELL ||
      progress->purpose == VP_FOR_NEARER_GOAL) {
    return VP_NEVER_PRUNE;
  }
  /* These have no fast path to lose. */
  if (progress->precision == VP_USE_EXACT || vp_rules_edit_terrain(&search->workspace->astar.profile->rules)) {
    return VP_ALWAYS_PRUNE;
  }
  return search->workspace->astar.options.max_cost;
}

static bool set_heuristic(vp_search *search, vp_heuristic *heuristic, vp_bound bound) {
  return vp_heuristic_set(heuristic, bound, &search->sought, search->progress.start, search->profile,
                          &search->workspace->directed_links);
}

static bool set_heuristics(vp_search *search, const vp_tile *start_tile) {
  vp_astar *astar = &search->workspace->astar;
  vp_bound bound = bound_for(search, search->progress.precision == VP_USE_EXACT);
  if (!set_heuristic(search, &astar->heuristic, vp_bound_scaled(bound, weight_for(search, start_tile)))) {
    return false;
  }
  astar->options.prune_above = prune_above_for(search);
  return astar->options.prune_above == VP_NEVER_PRUNE ||
         set_heuristic(search, &astar->admissible_heuristic, bound_for(search, true));
}

/* ---- The limits ---- */

static uint32_t cost_limit_for(const vp_search *search) {
  uint64_t limit = vp_search_cost_limit(search);
  if (search->progress.precision == VP_USE_EXACT) {
    return (uint32_t)limit;
  }
  return vp_capped(limit + limit / VP_MAX_COST_SLACK_SHARE + VP_MAX_COST_SLACK);
}

/* A label that has placed many blocks can shut out one that has placed few, so the limit on blocks is left to the
 * finished path as long as a later attempt can still be made with a penalty. */
static uint32_t block_limit_for(const vp_search *search) {
  const vp_query *query = &search->query;
  const vp_progress *progress = &search->progress;
  bool applies_now = progress->block_penalty_level != VP_PENALTY_NONE || query->blocks == 0 || query->partial;
  return query->has_blocks && applies_now ? query->blocks : UINT32_MAX;
}

static void set_limits(const vp_search *search, vp_astar_options *options) {
  static const uint32_t PENALTIES[] = {
      [VP_PENALTY_NONE] = 0, [VP_PENALTY_LOW] = VP_LOW_BLOCK_PENALTY, [VP_PENALTY_HIGH] = VP_HIGH_BLOCK_PENALTY};
  options->max_cost = cost_limit_for(search);
  options->max_priority = UINT32_MAX;
  if (search->progress.purpose == VP_FOR_NEARER_GOAL) {
    options->max_priority = vp_path_fixed_cost(search->fallback_path);
  }
  if (search->progress.stage == VP_STAGE_WALK_ONLY && search->fallback_path) {
    uint64_t to_beat = vp_path_fixed_cost(search->fallback_path);
    options->max_priority = vp_capped(to_beat * VP_WALK_ONLY_RIVAL_FACTOR / VP_ONE);
  }
  options->max_blocks = block_limit_for(search);
  options->block_penalty = PENALTIES[search->progress.block_penalty_level];
  options->has_within = search->query.has_within;
  options->within = search->query.within;
}

/* ---- The levels ---- */

static uint32_t cells_to_go(const vp_astar *astar, vp_pos pos) {
  return vp_heuristic_clearance(&astar->heuristic, (vp_box){pos, pos});
}

/* Superclusters leave out dead ends, where a partial path may have to end. */
static bool may_use_superclusters(const vp_search *search) {
  if (search->progress.purpose == VP_FOR_CLOSEST_CELL) {
    return false;
  }
  return search->workspace->astar.options.clusters && search->goals.count <= VP_MOST_GOALS_FOR_SUPERCLUSTERS;
}

/* The box whose chunks are searched cell by cell. With several goals, a portal's detour could hide the nearest. */
static vp_box box_of_cells(const vp_search *search, uint32_t distance) {
  vp_pos start = search->progress.start;
  if (chooses_nearest_goal(search) && search->progress.purpose != VP_FOR_NEARER_GOAL) {
    return vp_box_around(start, VP_CHUNK);
  }
  if (distance > VP_SHORT_TRIP) {
    return vp_no_box();
  }

  vp_box box = vp_box_around(start, VP_SHORT_TRIP_MARGIN);
  /* If a link makes the trip short, the goal itself may be any distance away. */
  if (vp_goals_one_cell(&search->sought) &&
      vp_box_has(vp_box_around(start, VP_SHORT_TRIP), search->sought.items[0].pos)) {
    box = vp_box_union(box, vp_box_around(search->sought.items[0].pos, VP_SHORT_TRIP_MARGIN));
  }
  return box;
}

static uint32_t states_for_each_node(const vp_search *search) {
  const vp_progress *progress = &search->progress;
  if (!vp_rules_edit_terrain(&search->workspace->astar.profile->rules)) {
    return 1;
  }
  return progress->failed_replays < VP_REPLAYS_WITHOUT_FACINGS ? 2 : VP_FACINGS;
}

static void set_levels(vp_search *search, uint32_t distance, vp_astar_options *options) {
  vp_progress *progress = &search->progress;
  bool uses_hierarchy = progress->precision == VP_USE_HIERARCHY;
  options->boxes = uses_hierarchy && progress->failed_replays < VP_REPLAYS_WITH_BOXES;
  /* A cluster's tables know nothing of banned moves. */
  options->clusters = uses_hierarchy && options->ban_count == 0;
  options->cell_search_box = box_of_cells(search, distance);

  if (distance >= VP_LONG_TRIP && distance <= VP_VERY_LONG_TRIP && may_use_superclusters(search)) {
    progress->top_level = VP_LEVEL_SUPERCLUSTERS;
  }
  options->superclusters = options->clusters && progress->top_level == VP_LEVEL_SUPERCLUSTERS;
}

/* ---- The whole plan ---- */

static uint64_t work_before_proof(const vp_query *query, uint32_t distance, const vp_tile *start_tile) {
  uint64_t cells = distance < VP_WORK_BEFORE_PROOF_RANGE ? distance : VP_WORK_BEFORE_PROOF_RANGE;
  uint64_t work = VP_WORK_BEFORE_PROOF + VP_WORK_BEFORE_PROOF_A_CELL * cells;
  if (!vp_tile_is_volume(start_tile)) {
    return work;
  }
  bool has_little_work = query->partial || query->max_work;
  return work + (has_little_work ? VP_WORK_BEFORE_PROOF_IN_VOLUME_LIMITED : VP_WORK_BEFORE_PROOF_IN_VOLUME);
}

/* Only a partial path can end in one. A long walk mostly arrives, and is searched again if it does not. */
static bool enters_dead_ends(const vp_search *search, uint32_t distance, const vp_tile *start_tile) {
  const vp_query *query = &search->query;
  if (!query->partial || search->progress.purpose != VP_FOR_GOALS || query->journey || query->max_work) {
    return query->partial;
  }
  return distance <= VP_SHORT_TRIP || vp_tile_is_volume(start_tile) || vp_rules_edit_terrain(&search->profile->rules);
}

/* Most paths keep within the reserve by themselves, and a replay tells. But a route is not replayed, and the end of a
 * partial path is chosen among all the cells that were reached. */
static bool counts_reserve(const vp_search *search) {
  const vp_progress *progress = &search->progress;
  if (!vp_rules_drain(&search->profile->rules)) {
    return false;
  }
  return progress->counts_reserve || search->query.question == VP_ASK_ROUTE || progress->purpose == VP_FOR_CLOSEST_CELL;
}

bool vp_plan_attempt(vp_search *search, const vp_tile *start_tile) {
  const vp_query *query = &search->query;
  vp_progress *progress = &search->progress;
  vp_astar *astar = &search->workspace->astar;
  vp_astar_options *options = &astar->options;

  /* A partial path must end at the closest cell within max_cost, which only an exact search knows. */
  bool is_for_partial = progress->purpose == VP_FOR_CLOSEST_CELL || progress->purpose == VP_FOR_PARTIAL_PATH;
  if (query->exact || (is_for_partial && query->has_max_cost)) {
    progress->precision = VP_USE_EXACT;
  }
  options->counts_reserve = counts_reserve(search);
  if (options->counts_reserve && progress->precision == VP_USE_HIERARCHY) {
    progress->precision = VP_USE_CELLS;
  }
  if (progress->discounts == VP_DISCOUNTS_UNDECIDED) {
    progress->discounts = first_discount_state(search);
  }
  set_limits(search, options);
  if (!set_heuristics(search, start_tile)) {
    return false;
  }

  uint32_t distance = cells_to_go(astar, progress->start);
  set_levels(search, distance, options);
  options->states_per_node = states_for_each_node(search);
  options->reopens = progress->precision == VP_USE_EXACT;
  options->dead_ends = enters_dead_ends(search, distance, start_tile);
  progress->work_before_proof = work_before_proof(query, distance, start_tile);
  progress->builds_before_proof =
      VP_BUILDS_BEFORE_PROOF +
      VP_BUILDS_BEFORE_PROOF_A_CELL * (distance < VP_WORK_BEFORE_PROOF_RANGE ? distance : VP_WORK_BEFORE_PROOF_RANGE);
  return true;
}

/* ---- Attempts on the implicit graph ---- */

/* These cannot be made again with a penalty, so they keep to the limit on blocks from the first. */
static vp_implicit_problem implicit_problem(vp_search *search, vp_pos start, const vp_goals *goals, vp_bound bound) {
  vp_astar_options *options = &search->workspace->astar.options;
  set_limits(search, options);
  options->max_blocks = search->query.has_blocks ? search->query.blocks : UINT32_MAX;
  return (vp_implicit_problem){.profile = search->profile,
                               .start = start,
                               .goals = goals,
                               .bound = bound,
                               .options = options,
                               .avoidance = search->avoidance};
}

static bool chooses_among_goals(const vp_goals *goals) {
  return goals->count > 1 || goals->items[0].kind == VP_GOAL_MATERIAL;
}

static uint32_t implicit_weight(const vp_search *search) {
  if (chooses_among_goals(&search->goals)) {
    return VP_IMPLICIT_CHOOSING_WEIGHT;
  }
  if (search->progress.doublings > 0) {
    return (uint32_t)VP_IMPLICIT_WEIGHT_NEAR << search->progress.doublings;
  }
  double distance = vp_goals_distance(&search->goals, (vp_box){search->progress.start, search->progress.start});
  return weight_between(VP_IMPLICIT_WEIGHT_NEAR, VP_EDITING_WEIGHT_FAR, VP_EDITING_WEIGHT_RANGE, distance);
}

vp_implicit_problem vp_plan_implicit_attempt(vp_search *search) {
  vp_bound bound = vp_bound_scaled(search->profile->bounds[0], vp_plan_discount(search));
  return implicit_problem(search, search->progress.start, &search->goals,
                          vp_bound_scaled(bound, implicit_weight(search)));
}

bool vp_plan_greedier_attempt(vp_search *search, uint64_t work) {
  vp_progress *progress = &search->progress;
  uint64_t work_before = (uint64_t)VP_IMPLICIT_FIRST_SIDE_TURN << (2 * progress->doublings);
  if (progress->doublings == VP_MOST_WEIGHT_DOUBLINGS || work < work_before || chooses_among_goals(&search->goals)) {
    return false;
  }
  progress->doublings++;
  return true;
}

/* A detour that is many times the bound leads round something large, which only a greedy search gets through soon. */
static vp_bound short_cut_bound(const vp_search *search, const vp_detour *detour) {
  const vp_waypoint *first = &search->fallback_path->steps.items[detour->first];
  const vp_waypoint *last = &search->fallback_path->steps.items[detour->last];
  const vp_bound *bound = &search->profile->bounds[0];
  uint64_t least = vp_bound_between(bound, (vp_box){first->pos, first->pos}, (vp_box){last->pos, last->pos}) + VP_ONE;
  double excess = (double)(last->cost - first->cost) / (double)least - 1;
  double weight = VP_ONE * (1 + excess * VP_SHORT_CUT_WEIGHT_PERCENT / 100);
  weight = fmax(search->workspace->detours.usual_factor, fmin(weight, VP_MOST_SHORT_CUT_WEIGHT));
  if (search->workspace->detours.is_improving) {
    weight = VP_ONE + (weight - VP_ONE) * VP_IMPROVING_WEIGHT_PERCENT / 100;
  }

  /* If the ends differ in height, that is likely to be the reason, and a cliff costs far more than a slope. */
  bool is_down = last->pos.y < first->pos.y;
  double height = fabs((double)last->pos.y - first->pos.y) + VP_SHORT_CUT_HEIGHT_OFFSET;
  double for_height = (double)detour->gain * VP_SHORT_CUT_HEIGHT_PERCENT / 100 / height;
  for_height = fmin(for_height, is_down ? VP_MOST_SHORT_CUT_DESCENT_COST : VP_MOST_SHORT_CUT_ASCENT_COST);
  return vp_bound_steepened(vp_bound_scaled(*bound, (uint32_t)weight), is_down, (uint32_t)for_height);
}

vp_implicit_problem vp_plan_short_cut(vp_search *search, const vp_detour *detour) {
  vp_pos start = search->fallback_path->steps.items[detour->first].pos;
  vp_implicit_problem problem = implicit_problem(search, start, &search->sought, short_cut_bound(search, detour));
  problem.seeks_short_cut = true;
  return problem;
}

/* ---- Changes of plan ---- */

void vp_plan_superclusters(vp_search *search) {
  vp_astar *astar = &search->workspace->astar;
  uint32_t entered = astar->cluster_states.list.count;
  if (search->progress.top_level == VP_LEVEL_SUPERCLUSTERS || entered < VP_CLUSTERS_BEFORE_SUPERCLUSTERS) {
    return;
  }

  vp_pos newest = astar->cluster_states.list.items[entered - 1]->corner;
  int64_t distance = cells_to_go(astar, search->progress.start);
  int64_t cells_nearer = distance - cells_to_go(astar, newest);
  int64_t for_trip = VP_CLUSTERS_FOR_A_CELL * (distance < VP_LONG_TRIP ? distance : VP_LONG_TRIP);
  int64_t expected = for_trip + VP_CLUSTERS_FOR_A_CHUNK * cells_nearer / VP_CHUNK;
  if (entered >= expected && may_use_superclusters(search)) {
    search->progress.top_level = VP_LEVEL_SUPERCLUSTERS;
    astar->options.superclusters = true;
  }
}

bool vp_plan_fewer_blocks(vp_search *search) {
  if (search->progress.block_penalty_level == VP_PENALTY_HIGH) {
    return false;
  }
  search->progress.block_penalty_level++;
  return true;
}

bool vp_plan_count_reserve(vp_search *search) {
  bool was_counted = counts_reserve(search);
  search->progress.counts_reserve = true;
  return !was_counted;
}

bool vp_plan_count_discounts(vp_search *search) {
  if (!vp_plan_ignores_discounts(search)) {
    return false;
  }
  search->progress.discounts = VP_DISCOUNTS_COUNTED;
  return true;
}

bool vp_plan_finer_attempt(vp_search *search) {
  vp_progress *progress = &search->progress;
  const vp_astar *astar = &search->workspace->astar;
  if (progress->limit_proof_state == VP_ATTEMPT_PROOF_PROVED) {
    return false;
  }
  if (astar->limit_hit == VP_LIMIT_MAX_COST && vp_plan_count_discounts(search)) {
    return true;
  }
  if (astar->limit_hit == VP_LIMIT_MAX_COST && !astar->blocked_by_own_edits) {
    return false;
  }
  if (astar->limit_hit == VP_LIMIT_BLOCKS && search->query.blocks > 0 && vp_plan_fewer_blocks(search)) {
    return true;
  }
  if (astar->skipped_cells && progress->precision == VP_USE_HIERARCHY) {
    progress->precision = VP_USE_CELLS;
    return true;
  }
  if (astar->blocked_by_own_edits && astar->options.states_per_node == 2) {
    progress->failed_replays = VP_REPLAYS_WITHOUT_FACINGS;
    return true;
  }
  return false;
}
