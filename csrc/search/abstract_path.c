/* Finds the way back from a label to the start, and opens out each supercluster on it into the clusters that it
 * crosses. */
#include "search/abstract_path.h"

static vp_abstract_node stop_at(const vp_astar *astar, const vp_label *label) {
  return (vp_abstract_node){.tile = label->search_tile->tile,
                            .crossed =
                                vp_label_came_by_portal(label) ? astar->cluster_states.list.items[label->parent] : NULL,
                            .pos = vp_label_pos(label),
                            .cost = label->cost,
                            .blocks = label->blocks,
                            .via = label->via,
                            .arrival = label->arrival};
}

/* The best way in may be newer than the one that the portal was passed with. It must cost less than the stop does, so
 * that going back never goes round. */
static const vp_cluster_entry *best_cluster_entry(const vp_astar *astar, const vp_abstract_node *abstract_node) {
  const vp_cluster_state *cluster_state = abstract_node->crossed;
  const vp_cluster_entry *cluster_entrys = astar->cluster_states.cluster_entrys.items;
  const vp_cluster_entry *best = cluster_entrys + cluster_state->last_cluster_entry;
  int32_t least = INT32_MAX;
  int32_t own = (int32_t)(abstract_node->cost / VP_COARSE_COST);
  for (uint32_t number = cluster_state->last_cluster_entry; number != VP_NO_CLUSTER_ENTRY;
       number = cluster_entrys[number].earlier) {
    const vp_cluster_entry *cluster_entry = &cluster_entrys[number];
    int32_t cost =
        cluster_entry->cost + (cluster_entry->row[abstract_node->via] * cluster_state->scale << cluster_state->shift);
    if (cost <= least && cluster_entry->cost < own) {
      least = cost, best = cluster_entry;
    }
  }
  return best;
}

/* A portal enters only a cluster directly, and a portal only a supercluster. */
static vp_abstract_node stop_at_portal(const vp_astar *astar, const vp_cluster_state *entered,
                                       const vp_cluster_entry *cluster_entry) {
  const vp_cluster_state *from = astar->cluster_states.list.items[cluster_entry->from];
  return (vp_abstract_node){.tile = from->supercluster ? from->supercluster->plan.portals[cluster_entry->portal].tile
                                                       : entered->cluster->tile,
                            .crossed = from,
                            .pos = vp_cluster_state_portal_pos(from, cluster_entry->portal),
                            .cost = (uint32_t)cluster_entry->cost * VP_COARSE_COST,
                            .via = cluster_entry->portal,
                            .arrival = VP_BY_PORTAL};
}

static vp_level level_of(const vp_abstract_node *node, const vp_label *label) {
  if (node->crossed) {
    return node->crossed->supercluster ? VP_LEVEL_SUPERCLUSTERS : VP_LEVEL_CLUSTERS;
  }
  return label->box_mask ? VP_LEVEL_BOXES : VP_LEVEL_CELLS;
}

static bool list_backwards(vp_astar *astar, uint32_t last) {
  const vp_label *label = &astar->labels.items[last];
  astar->reversed_path.count = 0;
  astar->level = VP_LEVEL_CELLS;
  for (vp_abstract_node abstract_node = stop_at(astar, label);;) {
    if (!VP_PUSH(astar->memory, astar->reversed_path, abstract_node)) {
      return false;
    }
    astar->level = (vp_level)vp_max(astar->level, level_of(&abstract_node, label));
    if (abstract_node.arrival == VP_BY_START) {
      return true;
    }
    const vp_cluster_entry *cluster_entry = abstract_node.crossed ? best_cluster_entry(astar, &abstract_node) : NULL;
    if (cluster_entry && cluster_entry->portal != VP_NO_PORTAL) {
      abstract_node = stop_at_portal(astar, abstract_node.crossed, cluster_entry);
    } else {
      label = &astar->labels.items[cluster_entry ? cluster_entry->from : label->parent];
      abstract_node = stop_at(astar, label);
    }
  }
}

static bool open_out(vp_astar *astar, const vp_abstract_node *to) {
  const vp_supercluster *supercluster = to->crossed->supercluster;
  vp_abstract_node abstract_node = astar->abstract_path.items[astar->abstract_path.count - 1];
  vp_membership member = vp_member_at(abstract_node.tile, vp_index_of(abstract_node.pos));
  const vp_child *child = vp_supercluster_child(supercluster, abstract_node.tile, member.region);
  for (uint32_t rank = member.rank, steps; child;) {
    const vp_child_edge *child_edge = vp_supercluster_best_child_edge(supercluster, child, rank, to->via, &steps);
    const vp_child *next = child_edge->to & VP_TO_PORTAL ? NULL : &supercluster->plan.children[child_edge->to];
    abstract_node = (vp_abstract_node){.tile = next ? next->tile : to->tile,
                                       .cluster = child->cluster,
                                       .pos = vp_add(to->crossed->corner, vp_pos_of_short(child_edge->end)),
                                       .cost = next ? vp_capped(abstract_node.cost + (uint64_t)steps * VP_COARSE_COST)
                                                    : (uint32_t)vp_max((int32_t)to->cost, (int32_t)abstract_node.cost),
                                       .via = child_edge->portal,
                                       .arrival = child_edge->detour ? VP_BY_SIDE_EXIT : VP_BY_PORTAL};
    if (!VP_PUSH(astar->memory, astar->abstract_path, abstract_node)) {
      return false;
    }
    child = next, rank = child_edge->rank;
  }
  return true;
}

bool vp_list_abstract_path(vp_astar *astar, uint32_t label) {
  if (!list_backwards(astar, label)) {
    return false;
  }
  astar->abstract_path.count = 0;
  for (uint32_t i = astar->reversed_path.count; i--;) {
    vp_abstract_node *abstract_node = &astar->reversed_path.items[i];
    abstract_node->cluster = abstract_node->crossed ? abstract_node->crossed->cluster : NULL;
    if (!(abstract_node->crossed && abstract_node->crossed->supercluster
              ? open_out(astar, abstract_node)
              : VP_PUSH(astar->memory, astar->abstract_path, *abstract_node))) {
      return false;
    }
  }
  return true;
}
