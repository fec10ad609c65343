#include "search/supercluster_lookup.h"

#include "base/status.h"
#include "hierarchy/supercluster_plan.h"
#include "tile/cache.h"

/* In a world that stands still, a supercluster that nothing has come near needs no look at its tile refs. */
static bool surely_holds(const vp_astar *astar, vp_supercluster *supercluster, vp_pos corner) {
  if (!astar->static_stamp) {
    return false;
  }
  if (supercluster->checked_at != astar->static_stamp &&
      !vp_columns_unchanged(astar->profile,
                            vp_box_grow(vp_sector_margin(vp_sector_around(corner)), astar->profile->rules.move_reach),
                            supercluster->checked_at)) {
    return false;
  }
  supercluster->checked_at = astar->static_stamp;
  return true;
}

static vp_pos chunk_of_tile_ref(const vp_supercluster *supercluster, vp_pos corner, uint32_t i) {
  return vp_chunk_of(vp_add(corner, vp_pos_of_short(supercluster->plan.tile_refs[i].corner)));
}

/* Taking its tile refs onto the tile set also keeps them from being freed under the search. */
static vp_status check_tile_refs(vp_astar *astar, const vp_supercluster *supercluster, vp_pos corner, bool *holds) {
  *holds = true;
  for (uint32_t i = 0; i < supercluster->plan.tile_ref_count; i++) {
    vp_tile_prefetch(astar->profile, chunk_of_tile_ref(supercluster, corner, i));
  }
  for (uint32_t i = 0; *holds && i < supercluster->plan.tile_ref_count; i++) {
    vp_search_tile *search_tile;
    VP_TRY(vp_tile_set_fetch(&astar->tile_set, astar->run_context, chunk_of_tile_ref(supercluster, corner, i),
                             &search_tile));
    *holds = search_tile->serial == supercluster->plan.tile_refs[i].serial;
  }
  return VP_OK;
}

/* With the lock held. */
static bool tile_refs_are_sound(const vp_profile *profile, const vp_supercluster *supercluster, vp_pos corner) {
  for (uint32_t i = 0; i < supercluster->plan.tile_ref_count; i++) {
    const vp_tile *tile = vp_tile_if_valid(profile, chunk_of_tile_ref(supercluster, corner, i), false);
    if (!tile || tile->serial != supercluster->plan.tile_refs[i].serial) {
      return false;
    }
  }
  return true;
}

static void name_in(vp_memory *memory, vp_cluster *cluster, vp_supercluster *supercluster) {
  if (cluster->superclusters[0] == supercluster) {
    return;
  }
  vp_retain(&supercluster->refs);
  vp_supercluster_release(memory, cluster->superclusters[1]);
  cluster->superclusters[1] = cluster->superclusters[0];
  cluster->superclusters[0] = supercluster;
}

static bool is_named_by_all(const vp_supercluster *supercluster, const vp_cluster *first) {
  const vp_supercluster_plan *plan = &supercluster->plan;
  bool named = first->superclusters[0] == supercluster;
  for (uint32_t i = 0; named && i < plan->member_count; i++) {
    named = plan->children[i].cluster->superclusters[0] == supercluster;
  }
  return named;
}

/* Has all its members name a supercluster whose tile refs are on the tile set, unless edits or loads have overtaken the
 * search, which would then replace a supercluster that is newer. */
static void publish(vp_astar *astar, vp_supercluster *supercluster, vp_pos corner, vp_cluster *first) {
  const vp_supercluster_plan *plan = &supercluster->plan;
  vp_lock(astar->profile->world);
  bool is_named = is_named_by_all(supercluster, first),
       may_be = !is_named && tile_refs_are_sound(astar->profile, supercluster, corner);
  if (may_be) {
    name_in(astar->memory, first, supercluster);
  }
  for (uint32_t i = 0; may_be && i < plan->member_count; i++) {
    name_in(astar->memory, plan->children[i].cluster, supercluster);
  }
  vp_unlock(astar->profile->world);
  if ((is_named || may_be) && astar->static_stamp) {
    supercluster->checked_at = astar->static_stamp;
  }
}

static vp_status provide_tile(void *user, vp_pos chunk, vp_tile **tile) {
  vp_astar *astar = user;
  vp_search_tile *search_tile;
  VP_TRY(vp_tile_set_fetch(&astar->tile_set, astar->run_context, chunk, &search_tile));
  *tile = search_tile->tile;
  return search_tile->tile->box_masks ? VP_OK : vp_search_tile_regions(astar->run_context, search_tile);
}

static vp_status build(vp_astar *astar, vp_search_tile *search_tile, uint32_t region, vp_cluster *cluster,
                       vp_supercluster **supercluster) {
  vp_supercluster_scan *scan = vp_alloc(astar->memory, sizeof *scan);
  vp_status status =
      scan ? vp_supercluster_scan_from(scan, (vp_tile_provider){provide_tile, astar}, astar->run_context,
                                       (vp_placed_tile){search_tile->corner, search_tile->tile}, region, cluster)
           : VP_NO_MEMORY;
  if (status == VP_OK) {
    vp_plan_supercluster(scan);
    *supercluster = vp_supercluster_build(&astar->run_context->build, &scan->plan);
    status = *supercluster ? VP_OK : VP_NO_MEMORY;
  }
  vp_free(astar->memory, scan);
  return status;
}

/* Gives the candidate that holds, which may have to be built first. */
vp_status vp_choose_supercluster(vp_astar *astar, supercluster_lookup *in, vp_pos corner, vp_supercluster **chosen) {
  if (in->candidates[0] && surely_holds(astar, in->candidates[0], corner)) {
    return *chosen = in->candidates[0], VP_OK;
  }
  bool holds = false;
  uint32_t age = 0;
  for (; age < 2; age++) {
    if (in->candidates[age]) {
      VP_TRY(check_tile_refs(astar, in->candidates[age], corner, &holds));
    }
    if (holds) {
      break;
    }
  }
  if (!holds) {
    vp_search_tile *search_tile;
    VP_TRY(vp_tile_set_fetch(&astar->tile_set, astar->run_context, vp_chunk_of(in->pos), &search_tile));
    VP_TRY(vp_search_tile_regions(astar->run_context, search_tile));
    VP_TRY(build(astar, search_tile, in->region, in->cluster, &in->candidates[age]));
  }
  publish(astar, *chosen = in->candidates[age], corner, in->cluster);
  return VP_OK;
}
