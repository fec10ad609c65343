/* A pass's cluster states to superclusters: where it may use one, whether the one that a cluster names still holds, and
 * building another if not. */
#include "search/cluster_lookup.h"

#include "hierarchy/cluster_build.h"
#include "hierarchy/portal_target.h"
#include "hierarchy/supercluster_plan.h"
#include "tile/cache.h"

enum { FIRST_TABLE_BITS = 8, TABLE_SLACK = 4 };

static bool grow_table(vp_astar *astar) {
  vp_cluster_states *cluster_states = &astar->cluster_states;
  uint32_t bits = cluster_states->table ? 64 - cluster_states->table_shift + 2 : FIRST_TABLE_BITS;
  size_t size = sizeof(vp_cluster_state *) << bits;
  vp_cluster_state **table = vp_arena_take(astar->memory, &astar->arena, size);
  if (!table) {
    return false;
  }
  cluster_states->table = memset((void *)table, 0, size);
  cluster_states->table_shift = 64 - bits;
  for (uint32_t i = 0; i < cluster_states->list.count; i++) {
    *vp_cluster_state_place(cluster_states, cluster_states->list.items[i]->id) = cluster_states->list.items[i];
  }
  return true;
}

static void estimate_portals(const vp_astar *astar, vp_cluster_state *cluster_state) {
  const vp_cluster *cluster = cluster_state->cluster;
  const vp_heuristic *heuristic = &astar->heuristic;
  vp_pos corner = cluster_state->corner;
  vp_pos goal = heuristic->heuristic_targets[0].box.min;
  if (vp_heuristic_lanes_serve(heuristic, corner) && !cluster->shift) {
    cluster_state->estimate_base =
        astar->profile->world->lanes->estimate(&heuristic->lane_slopes, vp_sub(goal, corner), cluster->places,
                                               cluster->portal_count, cluster_state->portal_costs);
    return;
  }
  cluster_state->estimate_base =
      (int32_t)(vp_heuristic_read(heuristic, corner) / VP_COARSE_COST) - (VP_WIDEST_DISTANCE << cluster->shift);
  for (uint32_t portal = 0; portal < (vp_cluster_state_is_wide(cluster_state) ? 2 : 1) * VP_PORTAL_LANES; portal++) {
    int32_t lane = VP_CLOSED;
    if (portal < cluster->portal_count) {
      int32_t steps =
          (int32_t)(vp_heuristic_read(heuristic, vp_add(corner, vp_portal_pos(cluster, portal))) / VP_COARSE_COST);
      lane = vp_clamp((steps - cluster_state->estimate_base) >> cluster->shift, 0, VP_HIGHEST_ESTIMATE);
    }
    cluster_state->portal_costs[portal / VP_PORTAL_LANES].estimate[portal % VP_PORTAL_LANES] = (int16_t)lane;
  }
}

static inline vp_cluster_state *start_cluster_state(vp_astar *astar, uint64_t name, vp_pos corner,
                                                    const vp_cluster *cluster) {
  vp_cluster_states *cluster_states = &astar->cluster_states;
  uint8_t portals = cluster ? cluster->portal_count : 0;
  if ((!cluster_states->table ||
       cluster_states->list.count * TABLE_SLACK > UINT64_MAX >> cluster_states->table_shift) &&
      !grow_table(astar)) {
    return NULL;
  }
  vp_cluster_state *cluster_state =
      vp_arena_take(astar->memory, &astar->arena,
                    sizeof *cluster_state + (portals > VP_PORTAL_LANES ? 2 : 1) * sizeof(vp_portal_costs));
  if (!cluster_state || !VP_PUSH(astar->memory, cluster_states->list, cluster_state)) {
    return NULL;
  }
  *cluster_state = (vp_cluster_state){.id = name,
                                      .distances = cluster ? vp_cluster_distances(cluster) : NULL,
                                      .base = INT32_MAX,
                                      .least = VP_CLOSED,
                                      .cutoff = INT32_MAX,
                                      .number = cluster_states->list.count - 1,
                                      .last_cluster_entry = VP_NO_CLUSTER_ENTRY,
                                      .portal_count = portals,
                                      .stride = portals,
                                      .scale = cluster ? cluster->scale : 0,
                                      .shift = cluster ? cluster->shift : 0,
                                      .corner = corner,
                                      .cluster = cluster};
  if (cluster) {
    estimate_portals(astar, cluster_state);
  }
  return *vp_cluster_state_place(cluster_states, name) = cluster_state;
}

static vp_cluster_state *start_supercluster_state(vp_astar *astar, vp_supercluster *supercluster, vp_pos corner) {
  vp_cluster_state *cluster_state =
      start_cluster_state(astar, vp_cluster_id(supercluster->serial, 0), corner, supercluster->as_cluster);
  if (!cluster_state) {
    return NULL;
  }
  astar->cluster_states.sectors.stride = sizeof(vp_entry);
  cluster_state->same_sector = vp_map_value(&astar->cluster_states.sectors, corner);
  if (!vp_map_put(astar->memory, &astar->cluster_states.sectors, corner, cluster_state->number + 1)) {
    return NULL;
  }
  vp_retain(&(cluster_state->supercluster = supercluster)->refs);
  cluster_state->stride = (uint8_t)vp_supercluster_stride(supercluster);

  astar->chunks_touched += VP_SECTOR_WIDTH * VP_SECTOR_WIDTH / (VP_CHUNK * VP_CHUNK);
  return cluster_state;
}

/* Whether a goal in the block's outskirts might lie in a small region, which a supercluster would pass over. */
static vp_status may_lie_in_a_small_region(vp_astar *astar, const vp_resolved_goal *resolved, bool *may) {
  vp_search_tile *search_tile;
  if ((*may = resolved->kind != VP_GOAL_CELL)) {
    return VP_OK;
  }
  VP_TRY(vp_tile_set_fetch(&astar->tile_set, astar->run_context, vp_chunk_of(resolved->pos), &search_tile));
  if (search_tile->tile->box_masks) {
    return VP_OK;
  }
  VP_TRY(vp_search_tile_regions(astar->run_context, search_tile));
  uint32_t region = vp_region_at(search_tile->tile, vp_index_of(resolved->pos));
  *may = region != VP_NO_NODE && search_tile->regions->list[region].size < VP_LARGE_REGION;
  return VP_OK;
}

static vp_status needs_detail(vp_astar *astar, vp_pos pos, bool *needs) {
  vp_box block = vp_sector_around(pos);
  *needs = vp_boxes_touch(block, astar->options.by_cells);
  for (const vp_resolved_goal *resolved = astar->goals->items;
       !*needs && resolved < astar->goals->items + astar->goals->count; resolved++) {
    if (resolved->impossible || !vp_boxes_touch(vp_sector_margin(block), resolved->box)) {
      continue;
    }
    if (!(*needs = vp_boxes_touch(block, resolved->box))) {
      VP_TRY(may_lie_in_a_small_region(astar, resolved, needs));
    }
  }
  return VP_OK;
}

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

/* The region whose supercluster is sought. */
typedef struct {
  vp_cluster *cluster;
  vp_pos pos; /* of a cell in its chunk */
  uint32_t region;
  /* What its cluster named, the one before that, and one that has just been built. Each is held, or NULL. */
  vp_supercluster *candidates[3];
} supercluster_lookup;

/* Gives the candidate that holds, which may have to be built first. */
static vp_status choose(vp_astar *astar, supercluster_lookup *in, vp_pos corner, vp_supercluster **chosen) {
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

/* The pass's cluster state to a supercluster that has this member. What the cluster names is no sure guide to it: that
 * may have been replaced meanwhile, and a second cluster state to the same ground would make the path depend on when.
 */
static vp_cluster_state *cluster_state_with_member(const vp_cluster_states *cluster_states, vp_pos corner,
                                                   const vp_cluster *cluster) {
  for (uint32_t number = vp_map_value(&cluster_states->sectors, corner); number;
       number = cluster_states->list.items[number - 1]->same_sector) {
    const vp_supercluster_plan *plan = &cluster_states->list.items[number - 1]->supercluster->plan;
    for (uint32_t i = 0; i < plan->member_count; i++) {
      if (plan->children[i].cluster == cluster) {
        return cluster_states->list.items[number - 1];
      }
    }
  }
  return NULL;
}

static vp_status cluster_state_supercluster_of(vp_astar *astar, supercluster_lookup *in,
                                               vp_cluster_state **cluster_state) {
  vp_pos corner = vp_sector_around(in->pos).min;
  vp_supercluster *chosen = NULL;
  if ((*cluster_state = cluster_state_with_member(&astar->cluster_states, corner, in->cluster))) {
    return VP_OK;
  }
  vp_lock(astar->profile->world);
  for (int age = 0; age < 2; age++) {
    if ((in->candidates[age] = in->cluster->superclusters[age])) {
      vp_retain(&in->candidates[age]->refs);
    }
  }
  vp_unlock(astar->profile->world);
  vp_status status = choose(astar, in, corner, &chosen);
  if (chosen && chosen->as_cluster && !(*cluster_state = start_supercluster_state(astar, chosen, corner))) {
    status = VP_NO_MEMORY;
  }
  for (int age = 0; age < 3; age++) {
    vp_supercluster_release(astar->memory, in->candidates[age]);
  }
  return status;
}

/* Gives the state of the supercluster that a region is a member of, or NULL if it is to be crossed by its own cluster.
 */
static vp_status lookup_supercluster(vp_astar *astar, vp_search_tile *search_tile, uint32_t region, vp_cluster *cluster,
                                     vp_cluster_state **cluster_state) {
  bool in_detail = search_tile->regions->list[region].size < VP_LARGE_REGION;
  if (!in_detail) {
    VP_TRY(needs_detail(astar, search_tile->corner, &in_detail));
  }
  return in_detail
             ? VP_OK
             : cluster_state_supercluster_of(
                   astar, &(supercluster_lookup){.cluster = cluster, .pos = search_tile->corner, .region = region},
                   cluster_state);
}

/* The supercluster that a portal leads into, if it does. Where that is built already, its chunk is not needed. */
static vp_status cluster_state_beyond(vp_astar *astar, const vp_super_portal *super_portal, vp_pos end,
                                      vp_cluster_state **beyond) {
  bool in_detail = !super_portal->is_large;
  if (!in_detail) {
    VP_TRY(needs_detail(astar, end, &in_detail));
  }
  if (in_detail) {
    return VP_OK;
  }
  vp_cluster *cluster = atomic_load_explicit(super_portal->cluster, memory_order_acquire);
  if (!cluster) {
    cluster = vp_cluster_of(&astar->run_context->build, super_portal->tile, vp_known_regions(super_portal->tile),
                            super_portal->member.region);
  }
  if (!cluster) {
    return VP_NO_MEMORY;
  }
  if (cluster == &vp_no_cluster) {
    return VP_OK;
  }
  VP_TRY(cluster_state_supercluster_of(
      astar, &(supercluster_lookup){.cluster = cluster, .pos = end, .region = super_portal->member.region}, beyond));
  return vp_check_time(astar->run_context);
}

vp_status vp_lookup_super_portal(vp_astar *astar, const vp_cluster_state *cluster_state, uint32_t portal,
                                 vp_portal_lookup *landed) {
  const vp_super_portal *super_portal = &cluster_state->supercluster->plan.portals[portal];
  vp_cluster_state *found = NULL;
  VP_TRY(cluster_state_beyond(astar, super_portal, vp_add(cluster_state->corner, vp_pos_of_short(super_portal->end)),
                              &found));
  if (found && found->id == (landed->portal_target & ~(uint64_t)VP_PORTAL_TARGET_RANK)) {
    return landed->cluster_state = found, VP_OK;
  }
  landed->portal_target = VP_PORTAL_TARGET_IRREGULAR;
  if (!found) {
    return VP_OK;
  }
  const vp_child *child = vp_supercluster_child(found->supercluster, super_portal->tile, super_portal->member.region);
  uint32_t row = vp_supercluster_keep_row(astar->profile->world, found->supercluster, child, super_portal->member.rank);
  if (row == VP_NO_NODE) {
    return VP_OK;
  }
  landed->cluster_state = found;
  vp_portal_target_store(cluster_state->cluster, portal, landed->portal_target = found->id | row);
  return VP_OK;
}

const uint8_t *vp_supercluster_entry_row(vp_astar *astar, const vp_cluster_state *cluster_state, const vp_label *label,
                                         vp_membership member) {
  const vp_child *child = vp_supercluster_child(cluster_state->supercluster, label->search_tile->tile, member.region);
  uint32_t kept = label->arrival == VP_BY_PORTAL
                      ? vp_supercluster_keep_row(astar->profile->world, cluster_state->supercluster, child, member.rank)
                      : VP_NO_NODE;
  if (kept != VP_NO_NODE) {
    return vp_cluster_state_row(cluster_state, kept);
  }
  uint8_t *row = vp_arena_take(astar->memory, &astar->arena, cluster_state->stride * sizeof *row);
  if (row) {
    vp_supercluster_write_row(cluster_state->supercluster, child, member.rank, row);
  }
  return row;
}

static bool holds_a_goal(const vp_astar *astar, const vp_search_tile *search_tile, uint32_t region) {
  for (uint32_t i = 0; i < search_tile->goal_count; i++) {
    const vp_resolved_goal *resolved = &astar->goals->items[search_tile->goals[i]];
    if (resolved->kind != VP_GOAL_CELL || vp_region_at(search_tile->tile, vp_index_of(resolved->pos)) == region) {
      return true;
    }
  }
  return false;
}

vp_status vp_lookup_cluster(vp_astar *astar, vp_search_tile *search_tile, uint32_t region,
                            vp_cluster_state **cluster_state) {
  uint64_t name = vp_cluster_id(search_tile->serial, region);
  if ((*cluster_state = vp_cluster_state_find(&astar->cluster_states, name))) {
    return VP_OK;
  }
  vp_cluster *cluster =
      holds_a_goal(astar, search_tile, region)
          ? &vp_no_cluster
          : vp_cluster_of(&astar->run_context->build, search_tile->tile, search_tile->regions, region);
  if (!cluster) {
    return VP_NO_MEMORY;
  }
  if (astar->options.superclusters && cluster != &vp_no_cluster) {
    VP_TRY(lookup_supercluster(astar, search_tile, region, cluster, cluster_state));
  }
  if (!*cluster_state) {
    if (!(*cluster_state =
              start_cluster_state(astar, name, search_tile->corner, cluster == &vp_no_cluster ? NULL : cluster))) {
      return VP_NO_MEMORY;
    }

    (*cluster_state)->region = (uint16_t)region;
    astar->chunks_touched += !search_tile->has_cluster_states;
    search_tile->has_cluster_states = true;
  }
  return vp_check_time(astar->run_context);
}

vp_status vp_lookup_portal(vp_astar *astar, const vp_cluster_state *cluster_state, uint32_t portal,
                           vp_portal_lookup *landed) {
  vp_search_tile *search_tile;
  vp_cluster_state *beyond = NULL;
  uint64_t known = landed->portal_target;
  VP_TRY(vp_tile_beyond(astar, cluster_state, portal, &search_tile));
  landed->portal_target = VP_PORTAL_TARGET_IRREGULAR;
  if (search_tile->by_cells || search_tile->tile->box_masks) {
    return VP_OK;
  }
  vp_border b = {cluster_state->cluster, cluster_state->region, portal, search_tile->tile};
  uint64_t portal_target = vp_portal_target_refresh(b, known);
  if (portal_target & VP_PORTAL_TARGET_IRREGULAR) {
    return VP_OK;
  }
  if (!(portal_target & VP_PORTAL_TARGET_DEAD_END) || search_tile->goal_count || astar->options.dead_ends) {
    VP_TRY(vp_lookup_cluster(astar, search_tile, (uint32_t)portal_target >> 16, &beyond));
  }
  if (!beyond || !beyond->supercluster) {
    *landed = (vp_portal_lookup){portal_target, beyond};
  }
  return VP_OK;
}
