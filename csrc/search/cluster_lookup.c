#include "search/cluster_lookup.h"

#include "hierarchy/cluster_build.h"
#include "hierarchy/portal_hint.h"
#include "search/move_rules.h"
#include "search/supercluster_lookup.h"

/* ---- Superclusters ---- */

static vp_status may_lie_in_small_region(vp_astar *astar, const vp_resolved_goal *goal, bool *may) {
  if (goal->kind != VP_GOAL_CELL) {
    *may = true;
    return VP_OK;
  }

  *may = false;
  vp_search_tile *search_tile;
  VP_TRY(vp_tile_set_fetch(&astar->tile_set, astar->run_context, vp_chunk_of(goal->pos), &search_tile));
  if (vp_tile_is_volume(search_tile->tile)) {
    return VP_OK;
  }
  VP_TRY(vp_search_tile_regions(astar->run_context, search_tile));
  uint32_t region = vp_region_at(search_tile->tile, vp_index_of(goal->pos));
  *may = region != VP_NO_NODE && search_tile->regions->list[region].size < VP_LARGE_REGION;
  return VP_OK;
}

/* Its superclusters would hardly ever lie in the bounds, so they are not worth building. */
static bool sticks_out_sideways(const vp_astar_options *options, vp_box sector) {
  sector.min.y = options->within.min.y;
  sector.max.y = options->within.max.y;
  return options->has_within && !vp_box_holds(options->within, sector);
}

/* A supercluster keeps no account of where its ways run, so every chunk that it was made from must be in the bounds. */
static bool lies_in_bounds(const vp_astar_options *options, const vp_supercluster *supercluster, vp_pos corner) {
  for (uint32_t i = 0; options->has_within && i < supercluster->graph.tile_ref_count; i++) {
    vp_pos cell = vp_add(corner, vp_pos_of_short(supercluster->graph.tile_refs[i].corner));
    if (!vp_box_holds(options->within, vp_chunk_box(vp_chunk_of(cell)))) {
      return false;
    }
  }
  return true;
}

/* Whether the sector around a cell must be searched without superclusters, which would pass over a goal in the sector
 * or in a small region of its margin, and over whatever is to be searched by cells. */
static vp_status needs_detail(vp_astar *astar, vp_pos pos, bool *needs) {
  vp_box sector = vp_sector_around(pos);
  *needs = vp_boxes_overlap(sector, astar->options.cell_search_box) || sticks_out_sideways(&astar->options, sector) ||
           vp_is_near_avoided(astar, vp_sector_margin(sector));
  for (uint32_t i = 0; !*needs && i < astar->goals->count; i++) {
    const vp_resolved_goal *goal = &astar->goals->items[i];
    if (goal->impossible || !vp_boxes_overlap(vp_sector_margin(sector), goal->box)) {
      continue;
    }
    if (vp_boxes_overlap(sector, goal->box)) {
      *needs = true;
    } else {
      VP_TRY(may_lie_in_small_region(astar, goal, needs));
    }
  }
  return VP_OK;
}

/* Gives the state of a member's supercluster, or NULL if that had too much in it to be built or leaves the bounds, or
 * if the attempt was already crossing the member by itself before it took to superclusters. */
static vp_status supercluster_state_of(vp_astar *astar, const vp_supercluster_member *member,
                                       vp_cluster_state **state) {
  /* The attempt's own states come first. The supercluster that the cluster refers to may have been replaced meanwhile,
   * and a second state for the same ground would make the path depend on when. */
  vp_pos corner = vp_sector_around(member->pos).min;
  *state = vp_supercluster_state_find(&astar->cluster_states, corner, member->cluster);
  if (*state) {
    return VP_OK;
  }

  uint64_t own_id = vp_cluster_id(member->cluster->serial, member->region);
  if (vp_cluster_state_find(&astar->cluster_states, own_id)) {
    return VP_OK;
  }

  vp_supercluster *supercluster;
  VP_TRY(vp_lookup_supercluster(astar, member, &supercluster));
  vp_status status = VP_OK;
  if (supercluster->as_cluster && lies_in_bounds(&astar->options, supercluster, corner)) {
    *state = vp_supercluster_state_start(astar, supercluster, corner);
    status = *state ? VP_OK : VP_NO_MEMORY;
  }
  vp_supercluster_release(astar->memory, supercluster);
  return status;
}

/* Gives the state of the supercluster that a supercluster's portal leads into, or NULL if it leads into none. Where
 * that is built already, the portal's chunk is not needed. */
static vp_status supercluster_state_beyond(vp_astar *astar, const vp_super_portal *portal, vp_pos end,
                                           vp_cluster_state **state) {
  *state = NULL;
  if (!portal->is_large) {
    return VP_OK;
  }
  bool in_detail;
  VP_TRY(needs_detail(astar, end, &in_detail));
  if (in_detail) {
    return VP_OK;
  }

  uint32_t region = portal->member.region;
  vp_cluster *cluster = atomic_load_explicit(portal->cluster, memory_order_acquire);
  if (!cluster) {
    cluster = vp_cluster_of(&astar->run_context->build, portal->tile, vp_known_regions(portal->tile), region);
  }
  if (!cluster) {
    return VP_NO_MEMORY;
  }
  if (cluster == &vp_no_cluster) {
    return VP_OK;
  }

  vp_supercluster_member member = {.cluster = cluster, .pos = end, .region = region};
  VP_TRY(supercluster_state_of(astar, &member, state));
  return vp_check_time(astar->run_context);
}

vp_status vp_lookup_super_portal(vp_astar *astar, const vp_cluster_state *from, uint32_t portal,
                                 vp_portal_lookup *beyond) {
  VP_ASSERT(from->supercluster && portal < from->portal_count && !beyond->state);
  const vp_super_portal *super_portal = &from->supercluster->graph.portals[portal];
  vp_pos end = vp_add(from->corner, vp_pos_of_short(super_portal->end));
  vp_cluster_state *state;
  VP_TRY(supercluster_state_beyond(astar, super_portal, end, &state));
  if (!state) {
    beyond->target = VP_PORTAL_TARGET_IRREGULAR;
    return VP_OK;
  }

  if (state->id != vp_target_state_id(beyond->target)) {
    vp_hint_store(from->cluster, portal, VP_HINT_OWNER,
                  atomic_load_explicit(super_portal->cluster, memory_order_relaxed));
    vp_hint_store(from->cluster, portal, VP_HINT_RECORD, (const void *)super_portal->cluster);
    vp_hint_store(from->cluster, portal, VP_HINT_TARGET, state->supercluster);
    vp_membership member = super_portal->member;
    const vp_child *child = vp_supercluster_child(state->supercluster, super_portal->tile, member.region);
    uint32_t row = vp_supercluster_keep_row(astar->profile->world, state->supercluster, child, member.rank);
    if (row == VP_NO_NODE) {
      beyond->target = VP_PORTAL_TARGET_IRREGULAR;
      return VP_OK;
    }
    beyond->target = state->id | row;
    vp_portal_target_store(from->cluster, portal, beyond->target);
  }
  beyond->state = state;
  return VP_OK;
}

const uint8_t *vp_supercluster_entry_row(vp_astar *astar, const vp_cluster_state *state, const vp_label *label,
                                         vp_membership member) {
  vp_supercluster *supercluster = state->supercluster;
  const vp_child *child = vp_supercluster_child(supercluster, label->search_tile->tile, member.region);

  /* Later searches will come through the same portal, so its row is worth keeping if there is room. */
  if (label->arrival == VP_BY_PORTAL) {
    uint32_t kept = vp_supercluster_keep_row(astar->profile->world, supercluster, child, member.rank);
    if (kept != VP_NO_NODE) {
      return vp_cluster_state_row(state, kept);
    }
  }

  uint8_t *row = vp_arena_take(astar->memory, &astar->arena, state->stride * sizeof *row);
  if (row) {
    vp_supercluster_write_row(supercluster, child, member.rank, row);
  }
  return row;
}

/* ---- Clusters ---- */

static bool may_hold_goal(const vp_astar *astar, const vp_search_tile *search_tile, uint32_t region) {
  for (uint32_t i = 0; i < search_tile->goal_count; i++) {
    const vp_resolved_goal *goal = &astar->goals->items[search_tile->goals[i]];
    if (goal->kind != VP_GOAL_CELL || vp_region_at(search_tile->tile, vp_index_of(goal->pos)) == region) {
      return true;
    }
  }
  return false;
}

/* Gives the state of a region's supercluster, or NULL if the region is to be crossed by its own cluster. */
static vp_status supercluster_state_at(vp_astar *astar, const vp_search_tile *search_tile, uint32_t region,
                                       vp_cluster *cluster, vp_cluster_state **state) {
  *state = NULL;
  if (search_tile->regions->list[region].size < VP_LARGE_REGION) {
    return VP_OK;
  }
  bool in_detail;
  VP_TRY(needs_detail(astar, search_tile->corner, &in_detail));
  if (in_detail) {
    return VP_OK;
  }

  vp_supercluster_member member = {.cluster = cluster, .pos = search_tile->corner, .region = region};
  return supercluster_state_of(astar, &member, state);
}

vp_status vp_lookup_cluster(vp_astar *astar, vp_search_tile *search_tile, uint32_t region, vp_cluster_state **state) {
  VP_ASSERT(search_tile->attempt == astar->attempt);
  VP_ASSERT(search_tile->regions && region < search_tile->regions->count);
  uint64_t id = vp_cluster_id(search_tile->serial, region);
  *state = vp_cluster_state_find(&astar->cluster_states, id);
  if (*state) {
    return VP_OK;
  }

  vp_cluster *cluster = &vp_no_cluster;
  if (!may_hold_goal(astar, search_tile, region)) {
    cluster = vp_cluster_of(&astar->run_context->build, search_tile->tile, search_tile->regions, region);
    if (!cluster) {
      return VP_NO_MEMORY;
    }
  }
  bool by_cells = cluster == &vp_no_cluster;
  if (astar->options.superclusters && !by_cells) {
    VP_TRY(supercluster_state_at(astar, search_tile, region, cluster, state));
    if (*state) {
      return vp_check_time(astar->run_context);
    }
  }

  *state = vp_cluster_state_start(astar, id, search_tile->corner, by_cells ? NULL : cluster);
  if (!*state) {
    return VP_NO_MEMORY;
  }
  (*state)->region = (uint16_t)region;
  if (!search_tile->has_cluster_states) {
    search_tile->has_cluster_states = true;
    astar->chunks_touched++;
  }
  return vp_check_time(astar->run_context);
}

vp_status vp_lookup_portal(vp_astar *astar, const vp_cluster_state *from, uint32_t portal, vp_portal_lookup *beyond) {
  VP_ASSERT(!from->supercluster && !beyond->state);
  vp_search_tile *search_tile;
  VP_TRY(vp_tile_beyond(astar, from, portal, &search_tile));

  /* Every early return leaves the portal irregular for this attempt. */
  uint64_t cached = beyond->target;
  beyond->target = VP_PORTAL_TARGET_IRREGULAR;
  if (search_tile->by_cells || vp_tile_is_volume(search_tile->tile)) {
    return VP_OK;
  }
  vp_portal_crossing border = {
      .cluster = from->cluster, .region = from->region, .portal = portal, .beyond = search_tile->tile};
  uint64_t target = vp_portal_target_refresh(border, cached);
  if (target & VP_PORTAL_TARGET_IRREGULAR) {
    return VP_OK;
  }

  vp_cluster_state *state = NULL;
  bool skips_dead_ends = !search_tile->goal_count && !astar->options.dead_ends;
  if (!(target & VP_PORTAL_TARGET_DEAD_END) || !skips_dead_ends) {
    VP_TRY(vp_lookup_cluster(astar, search_tile, vp_portal_target_region(target), &state));
  }
  if (state && state->cluster) {
    vp_hint_store(from->cluster, portal, VP_HINT_TARGET, state->cluster);
  }
  /* The target holds a rank in a cluster, which is not the number of a supercluster's row. */
  if (state && state->supercluster) {
    return VP_OK;
  }
  beyond->target = target;
  beyond->state = state;
  return VP_OK;
}
