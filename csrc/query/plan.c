/* How each pass of a search is set up, and what to try when it finds no way. */
#include "base/status.h"
#include "query/stages.h"
#include "search/astar.h"

/* How far the estimate is raised: from `near` at the goal to `far` at a distance of `far_from` cells. A short trip is
 * quick anyway, and a detour on it is seen. */
typedef struct {
  uint32_t near, far, far_from;
} weighting;

static const weighting ON_SURFACE = {12300, 13700, 384}, IN_VOLUME = {11700, 12200, 128},
                       RESHAPING = {10500, 15000, 96};

/* A trip this short is searched by cells, in the chunks this near its ends, since a portal's detour would be much of
 * it.
 */
enum { SHORT_TRIP = 20, SHORT_TRIP_MARGIN = 2 };
/* Superclusters take in about three times the chunks that clusters do on the way straight to a goal. So they are for
 * trips that are long enough to repay that, but not so long that a budget might not hold it, and for any search that
 * has visited far more clusters than it has come chunks nearer. */
enum { LONG_TRIP = 160, VERY_LONG_TRIP = 640, FLOOD_OF_CLUSTERS = 24, CLUSTERS_A_CHUNK = 6 };
/* A search for a short cut has few steps to spend, and a path to fall back on. */
enum { CUTTING_WEIGHT = 16000 };
enum { REPLAYS_WITH_STRIDES = 2, REPLAYS_WITHOUT_FACINGS = 8 };

/* What a placed block costs extra in each further pass, when the last has used too many. */
static const uint32_t BLOCK_PENALTYS[VP_MOST_PRESSURE + 1] = {0, 4 * VP_ONE, 256 * VP_ONE};

/* The product of the factors below 1 wherever zones overlap most, or just the least one. */
static uint32_t least_zone_factor(const vp_world *world, bool overlapping) {
  uint32_t least = VP_ONE;
  uint32_t compared = 0;
  for (const vp_feature *zone = world->zones.items; zone && zone < world->zones.items + world->zones.count; zone++) {
    uint32_t factor = zone->cost;
    /* With too many pairs to compare, no estimate at all is the one that is sure to be true. */
    if (overlapping && factor < VP_ONE && (compared += world->zones.count) > 1 << 24) {
      least = 0, overlapping = false;
    }
    for (const vp_feature *other = zone + 1;
         overlapping && zone->cost < VP_ONE && other < world->zones.items + world->zones.count; other++) {
      if (other->cost < VP_ONE && vp_boxes_touch(zone->box, other->box)) {
        factor = (uint32_t)((uint64_t)factor * other->cost / VP_ONE);
      }
    }
    least = factor < least ? factor : least;
  }
  return least;
}

static uint32_t cheapest_zones(vp_world *world, bool overlapping) {
  vp_lock(world);
  struct vp_cheapest_zones *cached = &vp_engine_of(world)->cheapest_zones[overlapping];
  if (!cached->known || cached->zone_changes != world->zone_changes) {
    *cached = (struct vp_cheapest_zones){true, world->zone_changes, least_zone_factor(world, overlapping)};
  }
  uint32_t least = cached->factor;
  vp_unlock(world);
  return least;
}

/* A true bound allows for stairs and for every discount at once. */
static vp_bound bound_for(const vp_search *search, bool is_true) {
  const vp_traits *traits = search->traits;
  vp_bound bound = search->workspace->astar.profile->bounds[is_true && traits->any_flags >> VP_TRAIT_SHAPED & 1];
  bound = vp_bound_scaled(vp_bound_scaled(bound, traits->cheapest_cell), traits->cheapest_floor);
  return vp_bound_scaled(bound, cheapest_zones(search->world, is_true));
}

/* An estimate that is a little too high searches far less for a path that is hardly dearer. With several goals it
 * could pick the wrong one. */
static uint32_t weight_for(const vp_search *search, const vp_search_tile *start) {
  if (search->progress.exact || search->sought.count > 1) {
    return VP_ONE;
  }
  if (search->path) {
    return CUTTING_WEIGHT;
  }
  const weighting *w = vp_rules_edit_terrain(&search->workspace->astar.profile->rules) ? &RESHAPING
                       : start->tile->box_masks                                        ? &IN_VOLUME
                                                                                       : &ON_SURFACE;
  double distance = vp_goals_distance(&search->sought, (vp_box){search->progress.start, search->progress.start});
  return w->near + (w->far - w->near) * (uint32_t)fmax(0, fmin(distance, w->far_from)) / w->far_from;
}

static void choose_options(vp_search *search, vp_astar_options *options) {
  const vp_query *query = &search->query;
  vp_progress *progress = &search->progress;
  /* A partial path must end at the closest cell within max_cost, which only a search by cells knows. */
  progress->exact |= query->exact || (query->partial && query->has_max_cost);
  if (!progress->tries++) {
    options->ban_count = 0;
  }
  options->states = !vp_rules_edit_terrain(&search->workspace->astar.profile->rules) ? 1
                    : progress->replays_failed < REPLAYS_WITHOUT_FACINGS             ? 2
                                                                                     : VP_FACINGS;
  options->strides = !progress->exact && !progress->by_cells && progress->replays_failed < REPLAYS_WITH_STRIDES;
  options->clusters = !progress->exact && !progress->by_cells && !options->ban_count;
  options->reopens = progress->exact;
  options->dead_ends = query->partial;
  options->has_within = query->has_within;
  options->within = query->within;
  options->block_penalty = BLOCK_PENALTYS[progress->block_pressure];
  options->blocks =
      query->has_blocks && (progress->block_pressure || !query->blocks || query->partial) ? query->blocks : UINT32_MAX;
  /* A quick pass may overshoot, and is then repeated exactly. */
  options->max_cost = progress->exact ? vp_search_cost_limit(search)
                                      : vp_capped((uint64_t)vp_search_cost_limit(search) * 4 / 3 + 4 * VP_ONE);
  options->by_cells = vp_no_box();
  options->seeks_short_cut = search->path != NULL;
  if (!options->seeks_short_cut) {
    return;
  }
  /* There is a way already, and another is of use only if it is clearly cheaper. */
  options->max_cost = search->path->steps.items[search->path->steps.count - 1].cost / 20 * 19;
  options->states = 1;
  options->blocks = query->has_blocks ? query->blocks : UINT32_MAX;
}

/* Superclusters keep no account of what lies between their portals. */
static bool may_use_superclusters(const vp_search *search) {
  enum { MOST_GOALS = 16 };
  const vp_query *query = &search->query;
  return search->workspace->astar.options.clusters && !query->partial && !query->has_within && !query->has_max_cost &&
         !query->max_work && search->goals.count <= MOST_GOALS;
}

static int64_t cells_from(const vp_astar *astar, vp_pos pos) {
  return vp_heuristic_clearance(&astar->heuristic, (vp_box){pos, pos});
}

bool vp_search_try_superclusters(vp_search *search) {
  const vp_astar *astar = &search->workspace->astar;
  uint32_t cluster_states = astar->cluster_states.list.count;
  if (search->progress.by_superclusters || cluster_states < FLOOD_OF_CLUSTERS) {
    return false;
  }
  int64_t nearer = cells_from(astar, search->progress.start) -
                   cells_from(astar, astar->cluster_states.list.items[cluster_states - 1]->corner);
  return search->progress.by_superclusters =
             cluster_states >= FLOOD_OF_CLUSTERS + CLUSTERS_A_CHUNK * nearer / VP_CHUNK &&
             may_use_superclusters(search);
}

static bool world_stands_still(const vp_search *search) {
  const vp_world *world = search->world;
  return !search->submitted && !world->loads && !world->budget && !world->stored_count;
}

static uint64_t invalidations_of(const vp_search *search, const vp_profile *profile) {
  if (profile == search->profile) {
    return search->invalidations_at_start;
  }
  vp_lock(search->world);
  uint64_t count = profile->invalidations;
  vp_unlock(search->world);
  return count;
}

static vp_status begin_pass(vp_search *search, vp_run_context *run_context) {
  vp_progress *progress = &search->progress;
  vp_workspace *workspace = search->workspace;
  vp_astar *astar = &workspace->astar;
  vp_search_tile *start;
  VP_TRY(vp_tile_set_fetch(&astar->tile_set, run_context, vp_chunk_of(progress->start), &start));
  search->sought = search->goals;
  if (progress->closing_in) {
    search->sought.items = &progress->last_stop, search->sought.count = 1;
  }
  astar->profile = run_context->build.profile;
  astar->memory = &search->world->memory;
  astar->goals = &search->sought;
  choose_options(search, &astar->options);
  vp_bound bound = vp_bound_scaled(bound_for(search, progress->exact), weight_for(search, start));
  astar->prunes = search->path || (search->query.has_max_cost && (!search->query.partial || progress->closing_in));
  if (!vp_heuristic_set(&astar->heuristic, bound, astar->goals, progress->start, search->profile,
                        &workspace->directed_links) ||
      (astar->prunes && !vp_heuristic_set(&astar->true_heuristic, bound_for(search, true), astar->goals,
                                          progress->start, search->profile, &workspace->directed_links))) {
    return VP_NO_MEMORY;
  }
  uint32_t distance = vp_heuristic_clearance(&astar->heuristic, (vp_box){progress->start, progress->start});
  progress->by_superclusters |= distance >= LONG_TRIP && distance <= VERY_LONG_TRIP && may_use_superclusters(search);
  astar->options.superclusters = progress->by_superclusters && astar->options.clusters;
  astar->static_stamp = world_stands_still(search) ? invalidations_of(search, astar->profile) + 1 : 0;
  if (distance <= SHORT_TRIP) {
    astar->options.by_cells = vp_box_around(progress->start, SHORT_TRIP_MARGIN);
  }
  if (distance <= SHORT_TRIP && vp_goals_one_cell(astar->goals)) {
    astar->options.by_cells =
        vp_box_join(astar->options.by_cells, vp_box_around(astar->goals->items[0].pos, SHORT_TRIP_MARGIN));
  }
  if (search->sought.count > 1) {
    astar->options.by_cells = vp_box_around(progress->start, VP_CHUNK);
  }
  /* Looking back is nearly free where it has been done before. Elsewhere it builds tiles, and in a volume dear ones. A
   * search that has little work to spend must not wait for all of it to be gone. */
  uint64_t in_a_volume = search->query.partial || search->query.max_work ? 8192 : 32768;
  progress->looks_back_late =
      1024 + 32 * (uint64_t)(distance < 4096 ? distance : 4096) + (start->tile->box_masks ? in_a_volume : 0);
  progress->batch_end = 0;
  vp_astar_begin(astar);
  return VP_OK;
}

vp_status vp_search_start_pass(vp_search *search, vp_run_context *run_context) {
  vp_progress *progress = &search->progress;
  if (!progress->aimed) {
    VP_TRY(begin_pass(search, run_context));
  }
  progress->aimed = true;
  VP_TRY(vp_astar_seed(&search->workspace->astar, progress->start));
  progress->aimed = false;
  return VP_OK;
}

vp_status vp_search_aim(vp_search *search, vp_run_context *run_context) {
  VP_TRY(vp_search_start_pass(search, run_context));
  search->progress.stage = VP_STAGE_EXPAND;
  return VP_OK;
}

bool vp_search_try_harder(vp_search *search) {
  vp_progress *progress = &search->progress;
  const vp_astar *astar = &search->workspace->astar;
  if (astar->limit_hit == VP_LIMIT_MAX_COST && !astar->blocked_by_own_edits) {
    return false;
  }
  if (astar->limit_hit == VP_LIMIT_BLOCKS && search->query.blocks && progress->block_pressure < VP_MOST_PRESSURE) {
    return ++progress->block_pressure;
  }
  if (astar->skipped_cells && !progress->by_cells) {
    return progress->by_cells = true;
  }
  if (!astar->blocked_by_own_edits || astar->options.states != 2) {
    return false;
  }
  progress->replays_failed = REPLAYS_WITHOUT_FACINGS;
  return true;
}
