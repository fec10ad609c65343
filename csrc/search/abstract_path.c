#include "search/abstract_path.h"

#include "base/status.h"

static vp_abstract_node node_at_label(const vp_astar *astar, const vp_label *label) {
  const vp_cluster_state *crossed = NULL;
  if (vp_label_came_by_portal(label)) {
    VP_ASSERT(label->parent < astar->cluster_states.list.count);
    crossed = astar->cluster_states.list.items[label->parent];
  }
  return (vp_abstract_node){.tile = label->search_tile->tile,
                            .crossed = crossed,
                            .cluster = crossed ? crossed->cluster : NULL,
                            .pos = vp_label_pos(label),
                            .cost = label->cost,
                            .blocks = label->blocks,
                            .via = label->via,
                            .arrival = label->arrival};
}

/* For an entry that has no label. Those lead only from a cluster into a cluster, or from a supercluster into a
 * supercluster. */
static vp_abstract_node node_at_entry(const vp_astar *astar, const vp_cluster_state *entered,
                                      const vp_cluster_entry *entry) {
  VP_ASSERT(entry->from < astar->cluster_states.list.count);
  const vp_cluster_state *from = astar->cluster_states.list.items[entry->from];
  VP_ASSERT((from->supercluster == NULL) == (entered->supercluster == NULL));
  const vp_tile *tile =
      from->supercluster ? from->supercluster->graph.portals[entry->portal].tile : entered->cluster->tile;
  return (vp_abstract_node){.tile = tile,
                            .crossed = from,
                            .cluster = from->cluster,
                            .pos = vp_cluster_state_portal_pos(from, entry->portal),
                            .cost = (uint32_t)entry->cost * VP_COARSE_COST,
                            .via = entry->portal,
                            .arrival = VP_BY_PORTAL};
}

/* The entry from which a node's portal is cheapest, and the oldest of equals. It may be newer than the one that the
 * portal was expanded with. It must cost less than the node does, so that the walk back never meets a cycle; the entry
 * that gave the portal its cost always does. */
static const vp_cluster_entry *best_entry(const vp_astar *astar, const vp_abstract_node *node) {
  const vp_cluster_state *state = node->crossed;
  const vp_cluster_entry *entries = astar->cluster_states.entries.items;
  int32_t node_cost = (int32_t)(node->cost / VP_COARSE_COST);
  VP_ASSERT(state->last_entry < astar->cluster_states.entries.count);

  const vp_cluster_entry *best = &entries[state->last_entry];
  int32_t least = INT32_MAX;
  for (uint32_t number = state->last_entry; number != VP_NO_CLUSTER_ENTRY; number = entries[number].earlier) {
    const vp_cluster_entry *entry = &entries[number];
    VP_ASSERT(entry->earlier == VP_NO_CLUSTER_ENTRY || entry->earlier < number);
    int32_t distance = (entry->row[node->via] * state->scale) << state->shift;
    if (entry->cost + distance <= least && entry->cost < node_cost) {
      least = entry->cost + distance;
      best = entry;
    }
  }
  VP_ASSERT(best->cost < node_cost);
  return best;
}

static vp_level level_of(const vp_abstract_node *node, const vp_label *label) {
  if (node->crossed) {
    return node->crossed->supercluster ? VP_LEVEL_SUPERCLUSTERS : VP_LEVEL_CLUSTERS;
  }
  return label->box_mask ? VP_LEVEL_BOXES : VP_LEVEL_CELLS;
}

/* Fills `reversed_path`, from a label back to the start. */
static vp_status walk_back(vp_astar *astar, uint32_t last) {
  VP_ASSERT(last < astar->labels.count);
  const vp_label *label = &astar->labels.items[last]; /* the node's own, unless the node was made from an entry */
  vp_abstract_node node = node_at_label(astar, label);
  astar->reversed_path.count = 0;
  astar->level = VP_LEVEL_CELLS;

  /* Each node is made from a label or an entry, and none of those comes twice. */
  uint64_t most_nodes = (uint64_t)astar->labels.count + astar->cluster_states.entries.count;
  for (;;) {
    VP_ASSERT(astar->reversed_path.count < most_nodes);
    if (astar->reversed_path.count >= most_nodes) {
      return VP_NOT_FOUND;
    }
    if (!VP_PUSH(astar->memory, astar->reversed_path, node)) {
      return VP_NO_MEMORY;
    }
    astar->level = (vp_level)vp_max(astar->level, level_of(&node, label));
    if (node.arrival == VP_BY_START) {
      return VP_OK;
    }

    const vp_cluster_entry *entry = node.crossed ? best_entry(astar, &node) : NULL;
    if (entry && entry->portal != VP_NO_PORTAL) {
      node = node_at_entry(astar, node.crossed, entry);
    } else {
      uint32_t number = entry ? entry->from : label->parent;
      VP_ASSERT(number < astar->labels.count);
      label = &astar->labels.items[number];
      node = node_at_label(astar, label);
    }
  }
}

/* Appends a node for each child that is crossed from the end of `abstract_path` to `to`, a supercluster's portal. */
static vp_status refine_supercluster(vp_astar *astar, const vp_abstract_node *to) {
  VP_ASSERT(astar->abstract_path.count > 0);
  const vp_supercluster *supercluster = to->crossed->supercluster;
  const vp_abstract_node from = astar->abstract_path.items[astar->abstract_path.count - 1];
  vp_membership member = vp_member_at(from.tile, vp_index_of(from.pos));
  const vp_child *child = vp_supercluster_child(supercluster, from.tile, member.region);
  uint32_t rank = member.rank;
  uint32_t cost = from.cost;

  /* The distance to the portal falls with every child edge, so none comes twice. */
  for (uint32_t taken = 0; child && taken < supercluster->graph.child_edge_count; taken++) {
    uint32_t distance;
    const vp_child_edge *edge = vp_supercluster_best_child_edge(supercluster, child, rank, to->via, &distance);
    const vp_child *next = edge->to & VP_TO_PORTAL ? NULL : &supercluster->graph.children[edge->to];
    if (next) {
      cost = vp_capped(cost + (uint64_t)distance * VP_COARSE_COST);
    } else {
      VP_ASSERT(edge->to == (VP_TO_PORTAL | to->via));
      cost = (uint32_t)vp_max((int32_t)to->cost, (int32_t)cost);
    }

    vp_abstract_node node = {.tile = next ? next->tile : to->tile,
                             .cluster = child->cluster,
                             .pos = vp_add(to->crossed->corner, vp_pos_of_short(edge->end)),
                             .cost = cost,
                             .via = edge->portal,
                             .arrival = edge->detour ? VP_BY_SIDE_EXIT : VP_BY_PORTAL};
    if (!VP_PUSH(astar->memory, astar->abstract_path, node)) {
      return VP_NO_MEMORY;
    }
    child = next;
    rank = edge->rank;
  }

  bool reached_portal = child == NULL;
  VP_ASSERT(reached_portal);
  return reached_portal ? VP_OK : VP_NOT_FOUND;
}

vp_status vp_list_abstract_path(vp_astar *astar, uint32_t label) {
  VP_TRY(walk_back(astar, label));

  astar->abstract_path.count = 0;
  for (uint32_t left = astar->reversed_path.count; left > 0; left--) {
    const vp_abstract_node *node = &astar->reversed_path.items[left - 1];
    if (node->crossed && node->crossed->supercluster) {
      VP_TRY(refine_supercluster(astar, node));
    } else if (!VP_PUSH(astar->memory, astar->abstract_path, *node)) {
      return VP_NO_MEMORY;
    }
  }
  return VP_OK;
}
