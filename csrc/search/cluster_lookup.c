/* A pass's cluster states to superclusters: where it may use one, whether the one that a cluster names still holds, and
 * building another if not. */
#include "search/cluster_lookup.h"

#include "hierarchy/cluster_build.h"
#include "hierarchy/portal_target.h"
#include "hierarchy/supercluster_plan.h"
#include "search/supercluster_lookup.h"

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
  vp_status status = vp_choose_supercluster(astar, in, corner, &chosen);
  if (chosen && chosen->as_cluster && !(*cluster_state = vp_supercluster_state_start(astar, chosen, corner))) {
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
              vp_cluster_state_start(astar, name, search_tile->corner, cluster == &vp_no_cluster ? NULL : cluster))) {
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
