#include "hierarchy/supercluster_select.h"

#include <string.h>

/* The `to` of a found edge that is left out of the graph. It lies between the children's numbers and the portals'. */
enum { DROPPED = VP_TO_PORTAL - 1 };
_Static_assert((int)VP_MOST_CHILDREN <= (int)DROPPED, "the number of a child must not look like a flag");

typedef struct {
  vp_supercluster_scan *scan;
  uint16_t order[VP_MOST_CHILDREN]; /* the found children, in the graph's order */
  /* For each found child: */
  bool is_member[VP_MOST_CHILDREN];
  bool is_kept[VP_MOST_CHILDREN];
  uint16_t number[VP_MOST_CHILDREN]; /* in the graph, if it is kept */
} plan_builder;

static bool leads_out(const vp_found_edge *edge) {
  return edge->to & VP_TO_PORTAL;
}

static bool leads_to_child(const vp_found_edge *edge) {
  return edge->to < DROPPED;
}

/* Relative to the sector's corner. */
static vp_short_pos end_of(const vp_supercluster_scan *scan, const vp_found_edge *edge) {
  vp_pos corner = vp_sub(edge->at.corner, scan->sector.min);
  return vp_short_pos_of(vp_add(corner, vp_local(edge->cell)));
}

/* Marks the children from which a marked one can be reached. Most edges lead to a child that was found later, so going
 * through them backwards needs few rounds. */
static void mark_ancestors(const vp_supercluster_scan *scan, bool *marks) {
  bool changed = true;
  while (changed) {
    changed = false;
    for (uint32_t i = scan->edge_count; i > 0; i--) {
      const vp_found_edge *edge = &scan->found_edges[i - 1];
      if (!marks[edge->from] && leads_to_child(edge) && marks[edge->to]) {
        marks[edge->from] = true;
        changed = true;
      }
    }
  }
}

/* Marks the children that can be reached from a marked one. */
static void mark_descendants(const vp_supercluster_scan *scan, bool *marks) {
  bool changed = true;
  while (changed) {
    changed = false;
    for (uint32_t i = 0; i < scan->edge_count; i++) {
      const vp_found_edge *edge = &scan->found_edges[i];
      if (marks[edge->from] && leads_to_child(edge) && !marks[edge->to]) {
        marks[edge->to] = true;
        changed = true;
      }
    }
  }
}

/* ---- Members and order ---- */

/* The start reaches every child that was found, so those that reach it are its component. */
static void find_members(plan_builder *builder) {
  const vp_supercluster_scan *scan = builder->scan;
  builder->is_member[0] = true;
  mark_ancestors(scan, builder->is_member);
  for (uint32_t i = 0; i < scan->child_count; i++) {
    builder->is_member[i] &= scan->found_children[i].is_large;
  }
}

/* Members first, then by chunk, then by region. */
static bool comes_before(const plan_builder *builder, uint32_t first, uint32_t second) {
  if (builder->is_member[first] != builder->is_member[second]) {
    return builder->is_member[first];
  }

  const vp_found_child *first_child = &builder->scan->found_children[first];
  const vp_found_child *second_child = &builder->scan->found_children[second];
  if (!vp_same(first_child->at.corner, second_child->at.corner)) {
    return vp_before(first_child->at.corner, second_child->at.corner);
  }
  return first_child->region < second_child->region;
}

/* An insertion sort. */
static void sort_children(plan_builder *builder) {
  for (uint32_t child = 0; child < builder->scan->child_count; child++) {
    uint32_t place = child;
    while (place > 0 && comes_before(builder, child, builder->order[place - 1])) {
      builder->order[place] = builder->order[place - 1];
      place--;
    }
    builder->order[place] = (uint16_t)child;
  }
}

/* ---- Portals ---- */

/* A direct edge leaves a large region by a portal's own cell. An indirect one leaves a small region, or ends at a side
 * exit. */
typedef enum { DIRECT, INDIRECT } edge_kind;

static edge_kind kind_of(const vp_found_child *from, const vp_found_edge *edge) {
  return from->is_large && !edge->detour ? DIRECT : INDIRECT;
}

static vp_super_portal portal_at_end_of(const vp_supercluster_scan *scan, const vp_found_edge *edge) {
  const vp_tile *tile = edge->at.tile;
  vp_super_portal portal = {.tile = tile, .end = end_of(scan, edge), .member = edge->member};
  if (!vp_tile_is_volume(tile)) {
    portal.cluster = &vp_known_regions(tile)->list[edge->member.region].cluster;
    portal.is_large = vp_region_is_large(tile, edge->member.region);
  }
  return portal;
}

/* Gives an edge the portal at its end, which may be new. An indirect edge is dropped instead if a portal into the same
 * region is near: every member can get to that one, so nothing becomes unreachable. False if there are too many. */
static bool assign_portal(vp_supercluster_scan *scan, vp_found_edge *edge, edge_kind kind) {
  const uint64_t near_distance2 = (uint64_t)VP_SUPER_PORTAL_MERGE_RADIUS * VP_SUPER_PORTAL_MERGE_RADIUS;
  vp_super_portal portal = portal_at_end_of(scan, edge);
  bool has_near_portal = false;

  for (uint32_t i = 0; i < scan->graph.portal_count; i++) {
    if (scan->portals[i].cluster != portal.cluster) {
      continue;
    }
    uint64_t distance2 = vp_distance2(vp_pos_of_short(scan->portals[i].end), vp_pos_of_short(portal.end));
    if (distance2 == 0) {
      edge->to = (uint16_t)(VP_TO_PORTAL | i);
      return true;
    }
    /* In a volume the regions are not known. */
    if (portal.cluster && distance2 <= near_distance2) {
      has_near_portal = true;
    }
  }

  if (has_near_portal && kind == INDIRECT) {
    edge->to = DROPPED;
    return true;
  }
  if (scan->graph.portal_count == VP_MOST_PORTALS) {
    return false;
  }
  edge->to = VP_TO_PORTAL | scan->graph.portal_count;
  scan->portals[scan->graph.portal_count++] = portal;
  return true;
}

static bool assign_portals_of_kind(const plan_builder *builder, edge_kind kind) {
  vp_supercluster_scan *scan = builder->scan;
  for (uint32_t place = 0; place < scan->child_count; place++) {
    const vp_found_child *child = &scan->found_children[builder->order[place]];
    for (uint32_t i = child->first_edge; i < child->edge_end; i++) {
      vp_found_edge *edge = &scan->found_edges[i];
      if (!leads_out(edge) || kind_of(child, edge) != kind) {
        continue;
      }
      if (!assign_portal(scan, edge, kind)) {
        return false;
      }
    }
  }
  return true;
}

/* Direct edges go first, so that indirect ones can yield to them. False if there are too many portals. */
static bool assign_portals(const plan_builder *builder) {
  if (!assign_portals_of_kind(builder, DIRECT)) {
    return false;
  }
  return assign_portals_of_kind(builder, INDIRECT);
}

/* ---- Pruning ---- */

static bool leads_only_to(const vp_supercluster_scan *scan, const vp_found_child *child, uint32_t other) {
  for (uint32_t i = child->first_edge; i < child->edge_end; i++) {
    uint32_t to = scan->found_edges[i].to;
    if (to != DROPPED && to != other) {
      return false;
    }
  }
  return true;
}

/* Drops the edges to children that reach no portal, and to small regions that lead only back, until none is left. */
static void drop_dead_ends(vp_supercluster_scan *scan) {
  bool reaches_portal[VP_MOST_CHILDREN] = {0};
  for (uint32_t i = 0; i < scan->edge_count; i++) {
    reaches_portal[scan->found_edges[i].from] |= leads_out(&scan->found_edges[i]);
  }
  mark_ancestors(scan, reaches_portal);

  bool changed = true;
  while (changed) {
    changed = false;
    for (uint32_t i = scan->edge_count; i > 0; i--) {
      vp_found_edge *edge = &scan->found_edges[i - 1];
      if (!leads_to_child(edge)) {
        continue;
      }
      const vp_found_child *to = &scan->found_children[edge->to];
      if (!reaches_portal[edge->to] || (!to->is_large && leads_only_to(scan, to, edge->from))) {
        edge->to = DROPPED;
        changed = true;
      }
    }
  }
}

/* Keeps and numbers the members, and what they still lead to. */
static void choose_children(plan_builder *builder) {
  memcpy(builder->is_kept, builder->is_member, sizeof builder->is_kept);
  mark_descendants(builder->scan, builder->is_kept);

  uint16_t kept = 0;
  for (uint32_t place = 0; place < builder->scan->child_count; place++) {
    uint32_t child = builder->order[place];
    if (builder->is_kept[child]) {
      builder->number[child] = kept++;
    }
  }
}

/* ---- Writing the graph ---- */

static void write_child(const plan_builder *builder, uint32_t child) {
  vp_supercluster_scan *scan = builder->scan;
  vp_supercluster_graph *graph = &scan->graph;
  const vp_found_child *found = &scan->found_children[child];
  uint16_t first_edge = graph->child_edge_count;
  VP_ASSERT(builder->number[child] == graph->child_count);

  for (uint32_t i = found->first_edge; i < found->edge_end; i++) {
    const vp_found_edge *edge = &scan->found_edges[i];
    if (edge->to == DROPPED) {
      continue;
    }
    graph->child_edges[graph->child_edge_count++] =
        (vp_child_edge){.end = end_of(scan, edge),
                        .to = leads_out(edge) ? edge->to : builder->number[edge->to],
                        .rank = edge->member.rank,
                        .portal = edge->portal,
                        .detour = edge->detour};
  }

  graph->children[graph->child_count++] =
      (vp_child){.tile = found->at.tile,
                 .cluster = found->cluster,
                 .region = found->region,
                 .first_child_edge = first_edge,
                 .child_edge_count = (uint16_t)(graph->child_edge_count - first_edge)};
  if (builder->is_member[child]) {
    graph->member_count++;
  }
}

void vp_select_supercluster_graph(vp_supercluster_scan *scan) {
  VP_ASSERT(scan->graph.child_count == 0);
  if (scan->overflowed) {
    return;
  }

  plan_builder builder = {.scan = scan};
  find_members(&builder);
  sort_children(&builder);
  if (!assign_portals(&builder)) {
    scan->graph.portal_count = 0;
    return;
  }

  drop_dead_ends(scan);
  choose_children(&builder);
  for (uint32_t place = 0; place < scan->child_count; place++) {
    if (builder.is_kept[builder.order[place]]) {
      write_child(&builder, builder.order[place]);
    }
  }
}
