#include "search/supercluster_lookup.h"

#include "base/status.h"
#include "hierarchy/supercluster_select.h"
#include "hierarchy/supercluster_slots.h"
#include "tile/cache.h"

/* The candidates: the profile's two in a cluster's slots, and one that is a sibling's or has just been built. */
enum { NEWER, OLDER, BUILT, CANDIDATE_COUNT };

static vp_pos chunk_of_tile_ref(const vp_supercluster *supercluster, vp_pos corner, uint32_t i) {
  return vp_chunk_of(vp_add(corner, vp_pos_of_short(supercluster->graph.tile_refs[i].corner)));
}

/* With the lock held. Its tiles count as used only when they are pinned, so under a budget that must be done now and
 * then, well before they would be evicted. */
static bool may_rely_on_stamps(const vp_astar *astar, const vp_supercluster *supercluster) {
  if (!astar->static_stamp || !supercluster || supercluster->checked_for != astar->profile->id) {
    return false;
  }
  const vp_world *world = astar->profile->world;
  uint32_t eviction_age = world->graph->eviction_age;
  return eviction_age == 0 || world->use_clock - supercluster->pinned_at < eviction_age / 2;
}

/* A tile that is stale or evicted is fetched, since patching it often changes nothing. */
static vp_status check_tile_ref(vp_astar *astar, const vp_supercluster *supercluster, vp_pos corner, uint32_t i,
                                bool *valid) {
  vp_pos chunk = chunk_of_tile_ref(supercluster, corner, i);
  uint32_t serial = supercluster->graph.tile_refs[i].serial;
  vp_lock(astar->profile->world);
  *valid = vp_tile_is_current(astar->profile, chunk, serial);
  vp_unlock(astar->profile->world);
  if (*valid) {
    return VP_OK;
  }
  vp_search_tile *search_tile;
  VP_TRY(vp_tile_set_fetch(&astar->tile_set, astar->run_context, chunk, &search_tile));
  *valid = search_tile->serial == serial;
  return VP_OK;
}

/* Looks only at the tile refs in columns where a tile has gone stale or been evicted since the last check. */
static vp_status validate_by_stamps(vp_astar *astar, vp_supercluster *supercluster, vp_pos corner, bool *valid) {
  vp_profile *profile = astar->profile;
  uint64_t since = supercluster->checked_at;
  *valid = true;
  if (since == astar->static_stamp) {
    return VP_OK;
  }

  vp_box cells_read = vp_box_grow(vp_sector_margin(vp_sector_around(corner)), profile->rules.move_reach);
  uint32_t count = vp_columns_unchanged(profile, cells_read, since) ? 0 : supercluster->graph.tile_ref_count;
  uint8_t doubtful[VP_MOST_TILE_REFS];
  uint32_t doubtful_count = 0;
  for (uint32_t i = 0; i < count; i++) {
    vp_pos chunk = chunk_of_tile_ref(supercluster, corner, i);
    if (*vp_column_stamp_of_chunk(profile, chunk) >= since) {
      vp_tile_prefetch(profile, chunk);
      doubtful[doubtful_count] = (uint8_t)i;
      doubtful_count++;
    }
  }
  for (uint32_t i = 0; *valid && i < doubtful_count; i++) {
    VP_TRY(check_tile_ref(astar, supercluster, corner, doubtful[i], valid));
  }

  if (*valid) {
    supercluster->checked_at = astar->static_stamp;
  }
  return VP_OK;
}

/* Pins the tiles that a supercluster was made from, up to the first that has changed. */
static vp_status validate_by_tiles(vp_astar *astar, const vp_supercluster *supercluster, vp_pos corner, bool *valid) {
  const vp_supercluster_graph *graph = &supercluster->graph;
  for (uint32_t i = 0; i < graph->tile_ref_count; i++) {
    vp_tile_prefetch(astar->profile, chunk_of_tile_ref(supercluster, corner, i));
  }

  *valid = true;
  for (uint32_t i = 0; *valid && i < graph->tile_ref_count; i++) {
    vp_pos chunk = chunk_of_tile_ref(supercluster, corner, i);
    vp_search_tile *search_tile;
    VP_TRY(vp_tile_set_fetch(&astar->tile_set, astar->run_context, chunk, &search_tile));
    *valid = search_tile->serial == graph->tile_refs[i].serial;
  }
  return VP_OK;
}

/* Whether its tiles are still those in the profile's cache. The lock must be held. */
static bool is_current(const vp_profile *profile, const vp_supercluster *supercluster, vp_pos corner) {
  for (uint32_t i = 0; i < supercluster->graph.tile_ref_count; i++) {
    if (!vp_tile_is_current(profile, chunk_of_tile_ref(supercluster, corner, i),
                            supercluster->graph.tile_refs[i].serial)) {
      return false;
    }
  }
  return true;
}

/* Whether undoing edits could make it valid again. The lock must be held. */
static bool may_return(const vp_profile *profile, const vp_supercluster *supercluster, vp_pos corner) {
  for (uint32_t i = 0; i < supercluster->graph.tile_ref_count; i++) {
    if (!vp_tile_may_return(profile, chunk_of_tile_ref(supercluster, corner, i),
                            supercluster->graph.tile_refs[i].serial)) {
      return false;
    }
  }
  return true;
}

/* The lock must be held. */
static bool is_attached_to_all(const vp_profile *profile, const vp_supercluster *supercluster, vp_cluster *first) {
  const vp_supercluster_graph *graph = &supercluster->graph;
  bool attached = vp_supercluster_is_attached(first, profile, supercluster);
  for (uint32_t i = 0; attached && i < graph->member_count; i++) {
    attached = vp_supercluster_is_attached(graph->children[i].cluster, profile, supercluster);
  }
  return attached;
}

/* Each query asks again for the chunks that were declined when a tile was built, which only fetching that tile does.
 * Its tiles must be pinned. */
static bool has_chunks_to_ask_for(const vp_astar *astar, const vp_supercluster *supercluster, vp_pos corner) {
  for (uint32_t i = 0; astar->profile->world->loads && i < supercluster->graph.tile_ref_count; i++) {
    const vp_search_tile *pinned = vp_tile_set_find(&astar->tile_set, chunk_of_tile_ref(supercluster, corner, i));
    VP_ASSERT(pinned);
    if (pinned->tile->unknown_chunk_count > 0) {
      return true;
    }
  }
  return false;
}

/* Makes a supercluster whose tiles are pinned the newer one of all its members, unless edits or loads have overtaken
 * the search, which would then displace a later one. `first` is the cluster that it was sought for: a supercluster that
 * had too much in it lists no members. */
static void publish(vp_astar *astar, vp_supercluster *supercluster, vp_pos corner, vp_cluster *first,
                    const vp_supercluster *displaced) {
  const vp_supercluster_graph *graph = &supercluster->graph;
  vp_lock(astar->profile->world);
  /* Profiles share clusters, so being attached does not show that it is current for this one. */
  bool current = is_current(astar->profile, supercluster, corner);
  if (current && !is_attached_to_all(astar->profile, supercluster, first)) {
    const vp_supercluster *obsolete = displaced && !may_return(astar->profile, displaced, corner) ? displaced : NULL;
    vp_supercluster_attach(first, astar->profile, supercluster, obsolete);
    for (uint32_t i = 0; i < graph->member_count; i++) {
      vp_supercluster_attach(graph->children[i].cluster, astar->profile, supercluster, obsolete);
    }
  }
  uint32_t now = astar->profile->world->use_clock;
  vp_unlock(astar->profile->world);

  if (current && astar->static_stamp && !has_chunks_to_ask_for(astar, supercluster, corner)) {
    supercluster->checked_for = astar->profile->id;
    supercluster->checked_at = astar->static_stamp;
    supercluster->pinned_at = now;
  }
}

/* Gives the scan its tiles from the tile set, so that they are pinned. */
static vp_status provide_tile(void *user, vp_pos chunk, vp_tile **tile) {
  vp_astar *astar = user;
  vp_search_tile *search_tile;
  VP_TRY(vp_tile_set_fetch(&astar->tile_set, astar->run_context, chunk, &search_tile));
  *tile = search_tile->tile;
  return vp_tile_is_volume(search_tile->tile) ? VP_OK : vp_search_tile_regions(astar->run_context, search_tile);
}

static vp_status build(vp_astar *astar, const vp_supercluster_member *member, vp_supercluster **supercluster) {
  vp_search_tile *search_tile;
  VP_TRY(vp_tile_set_fetch(&astar->tile_set, astar->run_context, vp_chunk_of(member->pos), &search_tile));
  VP_TRY(vp_search_tile_regions(astar->run_context, search_tile));
  vp_supercluster_scan *scan = vp_alloc(astar->memory, sizeof *scan);
  if (!scan) {
    return VP_NO_MEMORY;
  }

  vp_tile_provider provider = {provide_tile, astar};
  vp_placed_tile placed = {search_tile->corner, search_tile->tile};
  vp_status status =
      vp_supercluster_scan_from(scan, provider, astar->run_context, placed, member->region, member->cluster);
  if (status == VP_OK) {
    vp_select_supercluster_graph(scan);
    *supercluster = vp_supercluster_build(&astar->run_context->build, &scan->graph);
    status = *supercluster ? VP_OK : VP_NO_MEMORY;
  }
  vp_free(astar->memory, scan);
  return status;
}

/* Gives a sibling's supercluster that is valid for this profile too, or else builds one. */
static vp_status adopt_or_build(vp_astar *astar, const vp_supercluster_member *member, vp_supercluster **supercluster) {
  vp_supercluster *of_siblings[VP_MOST_SIBLINGS_TRIED];
  vp_lock(astar->profile->world);
  uint32_t count = vp_superclusters_of_siblings(member->cluster, astar->profile, of_siblings);
  vp_unlock(astar->profile->world);

  vp_status status = VP_OK;
  for (uint32_t i = 0; i < count; i++) {
    bool valid = false;
    if (status == VP_OK && !*supercluster) {
      status = validate_by_tiles(astar, of_siblings[i], vp_sector_around(member->pos).min, &valid);
    }
    if (status == VP_OK && valid) {
      *supercluster = of_siblings[i];
    } else {
      vp_supercluster_release(astar->memory, of_siblings[i]);
    }
  }
  return status != VP_OK || *supercluster ? status : build(astar, member, supercluster);
}

/* Gives the index of the first candidate that is valid, which may have to be built. */
static vp_status choose(vp_astar *astar, const vp_supercluster_member *member, vp_supercluster **candidates,
                        uint32_t *chosen) {
  vp_pos corner = vp_sector_around(member->pos).min;

  *chosen = BUILT;
  for (uint32_t i = NEWER; i <= OLDER; i++) {
    bool valid = false;
    if (candidates[i]) {
      VP_TRY(validate_by_tiles(astar, candidates[i], corner, &valid));
    }
    if (valid) {
      *chosen = i;
      break;
    }
  }
  if (*chosen == BUILT) {
    VP_TRY(adopt_or_build(astar, member, &candidates[BUILT]));
  }
  publish(astar, candidates[*chosen], corner, member->cluster, candidates[NEWER]);
  return VP_OK;
}

/* Gives the cluster's newer supercluster if the stamps show that it is valid, and else NULL. */
static vp_status look_up_by_stamps(vp_astar *astar, const vp_supercluster_member *member,
                                   vp_supercluster **supercluster) {
  *supercluster = NULL;
  vp_lock(astar->profile->world);
  const vp_supercluster_slots *slots = vp_supercluster_slots_of(member->cluster, astar->profile);
  vp_supercluster *newer = slots && may_rely_on_stamps(astar, slots->newer) ? slots->newer : NULL;
  if (newer) {
    vp_retain(&newer->refs);
  }
  vp_unlock(astar->profile->world);
  if (!newer) {
    return VP_OK;
  }

  bool valid;
  vp_status status = validate_by_stamps(astar, newer, vp_sector_around(member->pos).min, &valid);
  if (status == VP_OK && valid) {
    *supercluster = newer;
  } else {
    vp_supercluster_release(astar->memory, newer);
  }
  return status;
}

vp_status vp_lookup_supercluster(vp_astar *astar, const vp_supercluster_member *member,
                                 vp_supercluster **supercluster) {
  VP_ASSERT(member->cluster != &vp_no_cluster);
  VP_TRY(look_up_by_stamps(astar, member, supercluster));
  if (*supercluster) {
    return VP_OK;
  }

  /* Each candidate is held, since another thread may detach it meanwhile. */
  vp_supercluster *candidates[CANDIDATE_COUNT] = {NULL};
  vp_lock(astar->profile->world);
  const vp_supercluster_slots *slots = vp_supercluster_slots_of(member->cluster, astar->profile);
  for (uint32_t i = NEWER; slots && i <= OLDER; i++) {
    candidates[i] = i == NEWER ? slots->newer : slots->older;
    if (candidates[i]) {
      vp_retain(&candidates[i]->refs);
    }
  }
  vp_unlock(astar->profile->world);

  uint32_t chosen;
  vp_status status = choose(astar, member, candidates, &chosen);
  if (status == VP_OK) {
    *supercluster = candidates[chosen];
    candidates[chosen] = NULL;
  }
  for (uint32_t i = 0; i < CANDIDATE_COUNT; i++) {
    vp_supercluster_release(astar->memory, candidates[i]);
  }
  return status;
}

vp_status vp_pin_superclusters(vp_astar *astar) {
  if (!astar->static_stamp) {
    return VP_OK;
  }
  astar->static_stamp = 0;

  /* The tiles are all cached and want nothing, so the list of the chunks that the search is waiting for must stay. */
  vp_wants none = {0};
  vp_run_context context = {.build = astar->run_context->build};
  context.build.profile = astar->profile;
  context.build.wanted = &none;

  for (uint32_t i = 0; i < astar->cluster_states.list.count; i++) {
    const vp_cluster_state *state = astar->cluster_states.list.items[i];
    uint32_t count = state->supercluster ? state->supercluster->graph.tile_ref_count : 0;
    for (uint32_t ref = 0; ref < count; ref++) {
      vp_search_tile *pinned;
      vp_pos chunk = chunk_of_tile_ref(state->supercluster, state->corner, ref);
      VP_TRY(vp_tile_set_fetch(&astar->tile_set, &context, chunk, &pinned));
      VP_ASSERT(pinned->serial == state->supercluster->graph.tile_refs[ref].serial);
    }
  }
  return VP_OK;
}
