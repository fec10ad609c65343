/* Builds a supercluster from its plan. The distances from every lead to every portal are found as a cluster's are. */
#include "hierarchy/supercluster.h"

#include <string.h>

enum { COARSEST_SHIFT = 2, SPARE_ROWS = 8 };

static const uint8_t *row_of(const vp_child *child, uint32_t rank) {
  return vp_cluster_distances(child->cluster) + (size_t)rank * child->cluster->portal_count;
}

/* From a cell of a child, whose row is given, to the end of a lead. It is never 0, so no way goes round for nothing. */
static uint32_t child_edge_steps(const vp_child *child, const uint8_t *row, const vp_child_edge *child_edge,
                                 uint32_t shift) {
  uint32_t steps =
      row[child_edge->portal] * vp_cluster_unit(child->cluster) + child_edge->detour * (VP_ONE / VP_COARSE_COST);
  return (steps + (1u << shift) - 1) >> shift;
}

typedef struct {
  const vp_supercluster_plan *plan;
  uint32_t shift, longest;
  vp_lane_graph graph;
  uint32_t *first;
  vp_lane_arc *arcs;
  uint16_t *order, *distances;
} measuring;

/* Gives the longest arc. */
static uint32_t join_child_edges(const measuring *m) {
  const vp_supercluster_plan *plan = m->plan;
  uint32_t count = 0;
  uint32_t longest = 0;
  for (uint32_t i = 0; i < plan->child_edge_count; i++) {
    const vp_child_edge *child_edge = &plan->child_edges[i];
    m->first[i] = count;
    if (child_edge->to & VP_TO_PORTAL) {
      continue;
    }
    const vp_child *child = &plan->children[child_edge->to];
    const uint8_t *row = row_of(child, child_edge->rank);
    for (uint32_t next = child->first_child_edge; next < (uint32_t)child->first_child_edge + child->child_edge_count;
         next++) {
      uint32_t steps = child_edge_steps(child, row, &plan->child_edges[next], m->shift);
      longest = steps > longest ? steps : longest;
      m->arcs[count++] = (vp_lane_arc){next * VP_GROUP_LANES, vp_twice(steps)};
    }
    while (count < vp_padded_arcs(count)) {
      m->arcs[count++] = (vp_lane_arc){0, vp_twice(VP_FAR)};
    }
  }
  m->first[plan->child_edge_count] = count;
  return longest;
}

/* One try at a unit. A distance that does not fit passes for no way at all, but only after one that nearly did not. */
static bool measure(const vp_world *world, measuring *m) {
  const vp_supercluster_plan *plan = m->plan;
  uint32_t longest_arc = join_child_edges(m);
  if (longest_arc >= VP_FAR) {
    return false;
  }
  world->lanes->clear(&m->graph, m->distances);
  m->graph.order_count = 0;
  for (uint32_t i = 0; i < plan->child_edge_count; i++) {
    if (plan->child_edges[i].to & VP_TO_PORTAL) {
      m->distances[vp_lane_place(&m->graph, i, plan->child_edges[i].to - VP_TO_PORTAL)] = 0;
    } else {
      m->order[m->graph.order_count++] = (uint16_t)i;
    }
  }
  m->longest = world->lanes->relax(&m->graph, m->distances);
  return m->longest + longest_arc < VP_FAR;
}

static bool take_scratch(vp_build_context *context, measuring *m) {
  const vp_supercluster_plan *plan = m->plan;
  size_t arcs = 0;
  for (uint32_t i = 0; i < plan->child_edge_count; i++) {
    arcs += plan->child_edges[i].to & VP_TO_PORTAL
                ? 0
                : vp_padded_arcs(plan->children[plan->child_edges[i].to].child_edge_count);
  }
  vp_scratch_reset(context);
  m->first = vp_scratch_take(context, (plan->child_edge_count + 1u) * sizeof *m->first);
  m->arcs = vp_scratch_take(context, arcs * sizeof *m->arcs);
  m->order = vp_scratch_take(context, plan->child_edge_count * sizeof *m->order);
  m->graph = (vp_lane_graph){m->first, m->arcs, {m->order, m->order}, plan->child_edge_count, 0, plan->portal_count};
  m->distances = vp_scratch_take(context, vp_lane_places(&m->graph) * sizeof *m->distances);
  return m->first && m->arcs && m->order && m->distances;
}

/* What every search reads comes first. */
static void lay_out(vp_layout *layout, vp_supercluster *supercluster, const vp_supercluster_plan *plan) {
  size_t portals = plan->portal_count;
  supercluster->plan = *plan;
  supercluster->row_capacity = (uint16_t)(portals + portals / 4 + SPARE_ROWS);
  if (plan->child_count) {
    size_t rows = (size_t)supercluster->row_capacity * vp_supercluster_stride(supercluster);
    supercluster->as_cluster = vp_layout_add(layout, vp_cluster_head_size(portals) + rows);
    supercluster->row_keys = vp_layout_add(layout, supercluster->row_capacity * sizeof *supercluster->row_keys);
    supercluster->table = vp_layout_add(layout, portals * plan->child_edge_count * sizeof *supercluster->table);
  }
  supercluster->plan.portals = vp_layout_copy(layout, plan->portals, portals * sizeof *plan->portals);
  supercluster->plan.children = vp_layout_copy(layout, plan->children, plan->child_count * sizeof *plan->children);
  supercluster->plan.child_edges =
      vp_layout_copy(layout, plan->child_edges, plan->child_edge_count * sizeof *plan->child_edges);
  supercluster->plan.tile_refs =
      vp_layout_copy(layout, plan->tile_refs, plan->tile_ref_count * sizeof *plan->tile_refs);
}

static void fill(vp_supercluster *supercluster, const measuring *m) {
  const vp_supercluster_plan *plan = m->plan;
  vp_cluster_init(supercluster->as_cluster, plan->portal_count, vp_cluster_head_size(plan->portal_count));
  supercluster->table_shift = (uint8_t)m->shift;
  /* A way in crosses a member first. Few rows are longer than this, and those only seem a little nearer than they are.
   */
  uint32_t widest = 0;
  for (uint32_t i = 0; i < plan->member_count; i++) {
    widest = (uint32_t)vp_max((int32_t)widest, (int32_t)vp_cluster_unit(plan->children[i].cluster) * UINT8_MAX);
  }
  vp_cluster_set_unit(supercluster->as_cluster,
                      (uint32_t)vp_max((int32_t)widest, (int32_t)((m->longest << m->shift) + widest / 2)));
  for (uint32_t portal = 0; portal < plan->portal_count; portal++) {
    vp_set_portal_pos(supercluster->as_cluster, portal, vp_pos_of_short(plan->portals[portal].end));
    const uint16_t *column = m->distances + vp_lane_place(&m->graph, 0, portal);
    for (size_t child_edge = 0; child_edge < plan->child_edge_count; child_edge++) {
      supercluster->table[(size_t)portal * plan->child_edge_count + child_edge] = column[child_edge * VP_GROUP_LANES];
    }
  }
}

vp_supercluster *vp_supercluster_build(vp_build_context *context, const vp_supercluster_plan *plan) {
  vp_world *world = context->profile->world;
  measuring m = {.plan = plan};
  vp_supercluster_plan refused = {.tile_refs = plan->tile_refs, .tile_ref_count = plan->tile_ref_count};
  context->builds++;
  if (!take_scratch(context, &m)) {
    return NULL;
  }
  while (m.shift <= COARSEST_SHIFT && !measure(world, &m)) {
    m.shift++;
  }
  if (m.shift > COARSEST_SHIFT) {
    plan = &refused;
  }
  vp_supercluster measured = {0};
  vp_layout layout = {NULL, sizeof measured};
  lay_out(&layout, &measured, plan);
  vp_supercluster *supercluster = vp_alloc(&world->memory, layout.size);
  if (!supercluster) {
    return NULL;
  }
  memset(supercluster, 0, sizeof *supercluster);
  atomic_init(&supercluster->refs, 1);

  supercluster->serial = vp_next_serial(world);
  lay_out(&(vp_layout){(char *)supercluster, sizeof *supercluster}, supercluster, plan);
  if (supercluster->as_cluster) {
    fill(supercluster, &m);
  }
  return supercluster;
}

const vp_child *vp_supercluster_child(const vp_supercluster *supercluster, const vp_tile *tile, uint32_t region) {
  const vp_child *child = supercluster->plan.children;
  while (child->tile != tile || child->region != region) {
    child++;
  }
  return child;
}

const vp_child_edge *vp_supercluster_best_child_edge(const vp_supercluster *supercluster, const vp_child *child,
                                                     uint32_t rank, uint32_t portal, uint32_t *steps) {
  const vp_child_edge *child_edges = supercluster->plan.child_edges + child->first_child_edge;
  const uint8_t *row = row_of(child, rank);
  const uint16_t *beyond =
      supercluster->table + (size_t)portal * supercluster->plan.child_edge_count + child->first_child_edge;
  uint64_t least = UINT64_MAX;
  for (uint32_t i = 0; i < child->child_edge_count; i++) {
    uint64_t whole = beyond[i] == VP_FAR
                         ? UINT32_MAX
                         : beyond[i] + child_edge_steps(child, row, &child_edges[i], supercluster->table_shift);
    least = (whole << 32 | i) < least ? whole << 32 | i : least;
  }
  *steps = child_edge_steps(child, row, &child_edges[(uint32_t)least], 0);
  return &child_edges[(uint32_t)least];
}

void vp_supercluster_write_row(const vp_supercluster *supercluster, const vp_child *child, uint32_t rank,
                               uint8_t *row) {
  const uint16_t *beyond = supercluster->table + child->first_child_edge;
  const uint8_t *own = row_of(child, rank);
  uint32_t unit = vp_cluster_unit(supercluster->as_cluster);
  uint16_t steps[VP_MOST_CHILD_EDGES];
  for (uint32_t i = 0; i < child->child_edge_count; i++) {
    steps[i] = (uint16_t)vp_min(
        VP_FAR, (int32_t)child_edge_steps(child, own, &supercluster->plan.child_edges[child->first_child_edge + i],
                                          supercluster->table_shift));
  }
  memset(row, 0, vp_supercluster_stride(supercluster));
  for (uint32_t portal = 0; portal < supercluster->plan.portal_count;
       portal++, beyond += supercluster->plan.child_edge_count) {
    uint16_t least = UINT16_MAX;
    for (uint32_t i = 0; i < child->child_edge_count; i++) {
      uint16_t whole = (uint16_t)(steps[i] + beyond[i]);
      least = whole < least ? whole : least;
    }
    row[portal] =
        (uint8_t)vp_clamp((int32_t)((((uint32_t)least << supercluster->table_shift) + unit / 2) / unit), 1, UINT8_MAX);
  }
}

uint32_t vp_supercluster_keep_row(vp_world *world, vp_supercluster *supercluster, const vp_child *child,
                                  uint32_t rank) {
  uint32_t key = (uint32_t)(child - supercluster->plan.children) << 16 | rank;
  uint32_t number = 0;
  vp_lock(world);
  while (number < supercluster->row_count && supercluster->row_keys[number] != key) {
    number++;
  }
  if (number == supercluster->row_count && number < supercluster->row_capacity) {
    vp_supercluster_write_row(supercluster, child, rank,
                              vp_cluster_distances(supercluster->as_cluster) +
                                  (size_t)number * vp_supercluster_stride(supercluster));
    supercluster->row_keys[supercluster->row_count++] = key;
  }
  vp_unlock(world);
  return number < supercluster->row_capacity ? number : VP_NO_NODE;
}
