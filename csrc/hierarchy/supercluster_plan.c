/* Makes a supercluster's plan from what a supercluster scan has found. */
#include "hierarchy/supercluster_plan.h"

#include <string.h>

enum {
  /* A way out by a small region, or to a side exit, is left out if a portal into the same region is this near. Every
   * member can get to that one, so nothing becomes unreachable. */
  NEAR_PORTAL = 3,
  DROPPED = VP_TO_PORTAL - 1
};

typedef struct {
  vp_supercluster_scan *scan;
  uint16_t order[VP_MOST_CHILDREN], number[VP_MOST_CHILDREN];
  bool kept[VP_MOST_CHILDREN], is_member[VP_MOST_CHILDREN];
} planner;

#define EACH_CHILD_EDGE(child_edge, c, child)                                                                          \
  for (vp_found_child_edge * (child_edge) = (c)->found_child_edges + (child)->first_child_edge;                        \
       (child_edge) < (c)->found_child_edges + (child)->child_edge_end; (child_edge)++)

static vp_short_pos end_of(const vp_supercluster_scan *scan, const vp_found_child_edge *child_edge) {
  return vp_short_pos_of(vp_add(vp_sub(child_edge->at.corner, scan->sector.min), vp_local(child_edge->cell)));
}

static bool comes_before(const planner *p, uint32_t first, uint32_t second) {
  const vp_found_child *a = &p->scan->found_children[first];
  const vp_found_child *b = &p->scan->found_children[second];
  if (p->is_member[first] != p->is_member[second]) {
    return p->is_member[first];
  }
  return !vp_same(a->at.corner, b->at.corner) ? vp_before(a->at.corner, b->at.corner) : a->region < b->region;
}

static void sort_children(planner *p) {
  for (uint32_t i = 0; i < p->scan->child_count; i++) {
    uint32_t place = i;
    for (; place && comes_before(p, i, p->order[place - 1]); place--) {
      p->order[place] = p->order[place - 1];
    }
    p->order[place] = (uint16_t)i;
  }
}

/* False if there are too many portals. */
static bool choose_portal(vp_supercluster_scan *scan, vp_found_child_edge *child_edge, bool is_direct) {
  vp_placed_tile at = child_edge->at;
  vp_region_record *region = at.tile->box_masks ? NULL : &vp_known_regions(at.tile)->list[child_edge->member.region];
  vp_super_portal own = {at.tile, region ? &region->cluster : NULL, end_of(scan, child_edge), child_edge->member,
                         region && region->size >= VP_LARGE_REGION};
  bool has_neighbour = false;
  for (uint32_t i = 0; i < scan->plan.portal_count; i++) {
    if (scan->portals[i].cluster != own.cluster) {
      continue;
    }
    uint64_t apart = vp_distance2(vp_pos_of_short(scan->portals[i].end), vp_pos_of_short(own.end));
    if (!apart) {
      return child_edge->to = (uint16_t)(VP_TO_PORTAL | i), true;
    }
    has_neighbour |= region && apart <= (uint64_t)NEAR_PORTAL * NEAR_PORTAL;
  }
  if (has_neighbour && !is_direct) {
    return child_edge->to = DROPPED, true;
  }
  if (scan->plan.portal_count == VP_MOST_PORTALS) {
    return false;
  }
  child_edge->to = VP_TO_PORTAL | scan->plan.portal_count;
  scan->portals[scan->plan.portal_count++] = own;
  return true;
}

static bool choose_portals(planner *p) {
  vp_supercluster_scan *scan = p->scan;
  for (int direct = 1; direct >= 0; direct--) {
    for (uint32_t i = 0; i < scan->child_count; i++) {
      const vp_found_child *child = &scan->found_children[p->order[i]];
      EACH_CHILD_EDGE(child_edge, scan, child) {
        if (child_edge->to & VP_TO_PORTAL && (child->is_large && !child_edge->detour) == direct &&
            !choose_portal(scan, child_edge, direct)) {
          return false;
        }
      }
    }
  }
  return true;
}

/* Marks the children from which a marked one, or with `portals` a portal, can be reached. */
static void mark_back(const vp_supercluster_scan *scan, bool *marks, bool portals) {
  for (bool grew = true; grew;) {
    grew = false;
    for (const vp_found_child_edge *child_edge = scan->found_child_edges + scan->child_edge_count;
         child_edge-- > scan->found_child_edges;) {
      if (marks[child_edge->from] || child_edge->to == DROPPED ||
          !(child_edge->to & VP_TO_PORTAL ? portals : marks[child_edge->to])) {
        continue;
      }
      marks[child_edge->from] = grew = true;
    }
  }
}

static bool leads_only_to(vp_supercluster_scan *scan, const vp_found_child *child, uint32_t other) {
  EACH_CHILD_EDGE(child_edge, scan, child) if (child_edge->to != DROPPED && child_edge->to != other) return false;
  return true;
}

/* Drops the leads to children with no way to a portal, and to small regions that lead only back, until none is left. */
static void drop_dead_ends(vp_supercluster_scan *scan) {
  bool lives[VP_MOST_CHILDREN] = {0};
  mark_back(scan, lives, true);
  for (bool dropped = true; dropped;) {
    dropped = false;
    for (vp_found_child_edge *child_edge = scan->found_child_edges + scan->child_edge_count;
         child_edge-- > scan->found_child_edges;) {
      if (child_edge->to >= DROPPED) {
        continue;
      }
      const vp_found_child *to = &scan->found_children[child_edge->to];
      if (!lives[child_edge->to] || (!to->is_large && leads_only_to(scan, to, child_edge->from))) {
        child_edge->to = DROPPED, dropped = true;
      }
    }
  }
}

/* Keeps the members, and what they still lead to. */
static void choose_children(planner *p) {
  const vp_supercluster_scan *scan = p->scan;
  memcpy(p->kept, p->is_member, sizeof p->kept);
  for (bool grew = true; grew;) {
    grew = false;
    for (const vp_found_child_edge *child_edge = scan->found_child_edges;
         child_edge < scan->found_child_edges + scan->child_edge_count; child_edge++) {
      if (p->kept[child_edge->from] && child_edge->to < DROPPED && !p->kept[child_edge->to]) {
        p->kept[child_edge->to] = grew = true;
      }
    }
  }
  for (uint32_t i = 0, count = 0; i < scan->child_count; i++) {
    p->number[p->order[i]] = (uint16_t)count;
    count += p->kept[p->order[i]];
  }
}

static void write_child(const planner *p, uint32_t index) {
  vp_supercluster_scan *scan = p->scan;
  vp_supercluster_plan *plan = &scan->plan;
  const vp_found_child *found = &scan->found_children[index];
  uint16_t first = plan->child_edge_count;
  plan->member_count += p->is_member[index];
  EACH_CHILD_EDGE(child_edge, scan, found) {
    if (child_edge->to == DROPPED) {
      continue;
    }
    plan->child_edges[plan->child_edge_count++] = (vp_child_edge){
        end_of(scan, child_edge), child_edge->to & VP_TO_PORTAL ? child_edge->to : p->number[child_edge->to],
        child_edge->member.rank, child_edge->portal, child_edge->detour};
  }
  plan->children[plan->child_count++] =
      (vp_child){found->at.tile, found->cluster, found->region, first, (uint16_t)(plan->child_edge_count - first)};
}

void vp_plan_supercluster(vp_supercluster_scan *scan) {
  planner p = {.scan = scan, .is_member = {true}};
  if (scan->overflowed) {
    return;
  }
  mark_back(scan, p.is_member, false);
  for (uint32_t i = 0; i < scan->child_count; i++) {
    p.is_member[i] &= scan->found_children[i].is_large;
  }
  sort_children(&p);
  if (!choose_portals(&p)) {
    scan->plan.portal_count = 0;
    return;
  }
  drop_dead_ends(scan);
  choose_children(&p);
  for (uint32_t i = 0; i < scan->child_count; i++) {
    if (p.kept[p.order[i]]) {
      write_child(&p, p.order[i]);
    }
  }
}
