/* Which way an edge leads cannot be predicted, so the loops over all edges write every one and then advance by 0 or 1,
 * and reachability is worked out on sets of children. */
#include "hierarchy/supercluster_select.h"

#include <string.h>

#include "base/platform.h"

enum {
  /* The `to` of a found edge that gets no portal. It stands for a child that is in no set. */
  DROPPED = VP_MOST_CHILDREN,
  NO_PORTAL = UINT8_MAX,
  WORD_BITS = 64,
  /* A sort key has, from the top: whether the child is no member; its chunk's y, z and x; and its region. */
  KEY_AXIS_BITS = 4,
  KEY_REGION_BITS = 12
};
_Static_assert(VP_SECTOR_HEIGHT / VP_CHUNK + 2 <= 1 << KEY_AXIS_BITS && VP_SECTOR_WIDTH <= VP_SECTOR_HEIGHT,
               "a chunk of the margin must fit a key");

_Static_assert(VP_MOST_CHILDREN % WORD_BITS == 0, "the children must fill whole words of a set");

/* Of found children. */
typedef struct {
  uint64_t words[DROPPED / WORD_BITS + 1];
} child_set;

/* Of found edges. */
typedef struct {
  uint32_t count;
  uint16_t items[VP_MOST_CHILD_EDGES];
} edge_list;

typedef struct {
  vp_supercluster_scan *scan;
  uint32_t word_count; /* that any set uses */
  child_set members;
  child_set with_portal;           /* those that have an edge to a portal */
  uint8_t order[VP_MOST_CHILDREN]; /* the found children, in the graph's order */

  /* For each found child: */
  child_set successors[VP_MOST_CHILDREN];
  child_set predecessors[VP_MOST_CHILDREN + 1]; /* as they were before any pruning */
  uint8_t number[VP_MOST_CHILDREN + 1];         /* in the graph, if it is kept */

  /* The portals into each found tile form a linked list. */
  uint8_t first_portal[VP_MOST_TILE_REFS];
  uint8_t next_portal[VP_MOST_PORTALS];
} selection;

/* ---- Sets of children ---- */

static bool has(const child_set *set, uint32_t child) {
  return set->words[child / WORD_BITS] >> child % WORD_BITS & 1;
}

static void add_if(child_set *set, uint32_t child, bool condition) {
  set->words[child / WORD_BITS] |= (uint64_t)condition << child % WORD_BITS;
}

static void take_out(child_set *set, uint32_t child) {
  set->words[child / WORD_BITS] &= ~((uint64_t)1 << child % WORD_BITS);
}

/* The child that an edge leads to, or DROPPED if it leads to none. */
static uint32_t successor_by(const vp_child_edge *edge) {
  return (uint32_t)vp_min(edge->to, DROPPED);
}

static void find_neighbours(selection *state) {
  const vp_supercluster_scan *scan = state->scan;
  memset(state->successors, 0, scan->child_count * sizeof *state->successors);
  memset(state->predecessors, 0, scan->child_count * sizeof *state->predecessors);
  state->predecessors[DROPPED] = (child_set){0};
  for (uint32_t i = 0; i < scan->edge_count; i++) {
    const vp_found_edge *found = &scan->found_edges[i];
    uint32_t successor = successor_by(&found->edge);
    add_if(&state->successors[found->from], successor, successor != DROPPED);
    add_if(&state->predecessors[successor], found->from, true);
  }
}

/* The transitive closure of a set under `neighbours`, which are the successors or the predecessors. */
static child_set closure(const selection *state, const child_set *neighbours, child_set set) {
  child_set expanded = {0};
  uint32_t word = 0;
  while (word < state->word_count) {
    uint64_t waiting = set.words[word] & ~expanded.words[word];
    if (!waiting) {
      word++;
      continue;
    }

    expanded.words[word] |= waiting;
    for (; waiting; waiting &= waiting - 1) {
      const child_set *added = &neighbours[word * WORD_BITS + vp_lowest_bit(waiting)];
      for (size_t i = 0; i < VP_MOST_CHILDREN / WORD_BITS; i++) {
        set.words[i] |= added->words[i];
      }
    }
    word = 0;
  }
  return set;
}

/* ---- Members and order ---- */

/* The start reaches every child that was found, so those that reach it are its component. */
static void find_members(selection *state) {
  const vp_supercluster_scan *scan = state->scan;
  child_set start = {0};
  add_if(&start, 0, true);
  child_set component = closure(state, state->predecessors, start);
  for (uint32_t child = 0; child < scan->child_count; child++) {
    add_if(&state->members, child, has(&component, child) && scan->found_children[child].is_large);
  }
}

static int32_t sort_key(const selection *state, uint32_t child) {
  const vp_found_child *found = &state->scan->found_children[child];
  vp_pos chunk = vp_chunk_of(vp_pos_of_short(state->scan->tile_refs[found->tile].corner));
  int32_t key = !has(&state->members, child);
  key = key << KEY_AXIS_BITS | (chunk.y + 1);
  key = key << KEY_AXIS_BITS | (chunk.z + 1);
  key = key << KEY_AXIS_BITS | (chunk.x + 1);
  return key << KEY_REGION_BITS | found->region;
}

/* No two keys are equal, so a child's place is the number of lower keys. Counting them is vectorised. */
static void sort_children(selection *state) {
  uint32_t count = state->scan->child_count;
  int32_t keys[VP_MOST_CHILDREN];
  for (uint32_t child = 0; child < count; child++) {
    keys[child] = sort_key(state, child);
  }

  for (uint32_t child = 0; child < count; child++) {
    uint32_t place = 0;
    for (uint32_t other = 0; other < count; other++) {
      place += keys[other] < keys[child];
    }
    state->order[place] = (uint8_t)child;
  }
}

/* ---- Portals ---- */

/* A direct edge leaves a large region by a portal's own cell. An indirect one leaves a small region, or ends at a side
 * exit. */
typedef enum { DIRECT, INDIRECT } edge_kind;

/* Lists the edges that leave the found children, in the graph's order. */
static void list_leaving_edges(const selection *state, edge_list *leaving) {
  const vp_supercluster_scan *scan = state->scan;
  uint32_t count = 0;
  for (uint32_t place = 0; place < scan->child_count; place++) {
    const vp_found_child *child = &scan->found_children[state->order[place]];
    for (uint32_t i = child->first_edge; i < child->edge_end; i++) {
      leaving->items[count] = (uint16_t)i;
      count += vp_ends_at_portal(&scan->found_edges[i].edge);
    }
  }
  leaving->count = count;
}

static edge_kind kind_of(const vp_supercluster_scan *scan, const vp_found_edge *found) {
  return scan->found_children[found->from].is_large && !found->edge.detour ? DIRECT : INDIRECT;
}

static uint32_t add_portal(selection *state, const vp_found_edge *found) {
  vp_supercluster_scan *scan = state->scan;
  const vp_found_tile *beyond = &scan->found_tiles[found->tile];
  uint32_t number = scan->graph.portal_count++;
  vp_super_portal *portal = &scan->portals[number];
  *portal =
      (vp_super_portal){.tile = beyond->tile, .end = found->edge.end, .member = {found->region, found->edge.rank}};
  if (beyond->regions) {
    portal->cluster = &beyond->regions->list[found->region].cluster;
    portal->is_large = vp_region_is_large(beyond, found->region);
  }

  state->next_portal[number] = state->first_portal[found->tile];
  state->first_portal[found->tile] = (uint8_t)number;
  return number;
}

/* Gives an edge the portal at its end, which may be new. An indirect edge is dropped instead if a portal into the same
 * region is near: every member can get to that one, so nothing becomes unreachable. False if there are too many. */
static bool assign_portal(selection *state, vp_found_edge *found, edge_kind kind) {
  const uint64_t near_distance2 = (uint64_t)VP_SUPER_PORTAL_MERGE_RADIUS * VP_SUPER_PORTAL_MERGE_RADIUS;
  const vp_supercluster_scan *scan = state->scan;
  uint32_t number = NO_PORTAL;
  bool has_near_portal = false;
  for (uint32_t i = state->first_portal[found->tile]; i != NO_PORTAL; i = state->next_portal[i]) {
    uint64_t distance2 = vp_distance2(vp_pos_of_short(scan->portals[i].end), vp_pos_of_short(found->edge.end));
    number = distance2 == 0 ? i : number;
    has_near_portal |= (scan->portals[i].member.region == found->region) & (distance2 <= near_distance2);
  }

  if (number == NO_PORTAL) {
    /* In a volume the regions are not known. */
    if (kind == INDIRECT && has_near_portal && scan->found_tiles[found->tile].regions) {
      found->edge.to = DROPPED;
      return true;
    }
    if (scan->graph.portal_count == VP_MOST_PORTALS) {
      return false;
    }
    number = add_portal(state, found);
  }
  found->edge.to = (uint16_t)(VP_TO_PORTAL | number);
  add_if(&state->with_portal, found->from, true);
  return true;
}

/* Direct edges go first, so that indirect ones can yield to them. False if there are too many portals. */
static bool assign_portals(selection *state) {
  edge_list leaving;
  list_leaving_edges(state, &leaving);
  memset(state->first_portal, NO_PORTAL, sizeof state->first_portal);

  for (edge_kind kind = DIRECT; kind <= INDIRECT; kind++) {
    for (uint32_t i = 0; i < leaving.count; i++) {
      vp_found_edge *found = &state->scan->found_edges[leaving.items[i]];
      if (kind_of(state->scan, found) == kind && !assign_portal(state, found, kind)) {
        return false;
      }
    }
  }
  return true;
}

/* ---- Pruning ---- */

/* DROPPED if the child has none, or several. */
static uint32_t only_successor(const selection *state, uint32_t child) {
  uint32_t only = DROPPED;
  for (uint32_t word = 0; word < state->word_count; word++) {
    uint64_t bits = state->successors[child].words[word];
    if (!bits) {
      continue;
    }
    if (only != DROPPED || bits & (bits - 1)) {
      return DROPPED;
    }
    only = word * WORD_BITS + vp_lowest_bit(bits);
  }
  return only;
}

/* Takes from the successors the children that reach no portal, and the small regions that lead only back, until none is
 * left. The latter lie on no shortest way to a portal, so whatever reaches one still does. */
static void drop_dead_ends(selection *state) {
  const vp_supercluster_scan *scan = state->scan;
  child_set reaching_portal = closure(state, state->predecessors, state->with_portal);
  for (uint32_t word = 0; word < state->word_count; word++) {
    for (uint32_t child = 0; child < scan->child_count; child++) {
      state->successors[child].words[word] &= reaching_portal.words[word];
    }
  }

  /* Only the child that has just lost a successor can have become a dead end. */
  for (uint32_t first = 0; first < scan->child_count; first++) {
    uint32_t child = first;
    while (!scan->found_children[child].is_large && !has(&state->with_portal, child)) {
      uint32_t back = only_successor(state, child);
      if (back == DROPPED || !has(&state->successors[back], child)) {
        break;
      }
      take_out(&state->successors[back], child);
      child = back;
    }
  }
}

/* Keeps and numbers the members, and what they still lead to. It leaves only those in `order`, and gives their count.
 */
static uint32_t choose_children(selection *state) {
  child_set kept = closure(state, state->successors, state->members);

  uint32_t count = 0;
  for (uint32_t place = 0; place < state->scan->child_count; place++) {
    uint8_t child = state->order[place];
    state->order[count] = child;
    state->number[child] = (uint8_t)count;
    count += has(&kept, child);
  }
  state->number[DROPPED] = 0;
  return count;
}

/* ---- Writing the graph ---- */

static vp_edge_range end_range(vp_supercluster_graph *graph, uint32_t end) {
  vp_edge_range range = {graph->child_edge_count, (uint16_t)(end - graph->child_edge_count)};
  graph->child_edge_count = (uint16_t)end;
  return range;
}

/* With its inner edges. */
static void write_child(const selection *state, uint32_t child) {
  vp_supercluster_scan *scan = state->scan;
  vp_supercluster_graph *graph = &scan->graph;
  const vp_found_child *found = &scan->found_children[child];
  VP_ASSERT(state->number[child] == graph->child_count);

  uint32_t count = graph->child_edge_count;
  for (uint32_t i = found->first_edge; i < found->edge_end; i++) {
    const vp_child_edge *edge = &scan->found_edges[i].edge;
    uint32_t successor = successor_by(edge);
    scan->child_edges[count] = *edge;
    scan->child_edges[count].to = state->number[successor];
    count += has(&state->successors[child], successor);
  }

  graph->children[graph->child_count++] = (vp_child){.tile = scan->found_tiles[found->tile].tile,
                                                     .cluster = found->cluster,
                                                     .inner = end_range(graph, count),
                                                     .region = found->region};
  graph->member_count += has(&state->members, child);
}

static void write_outer_edges(const selection *state, uint32_t child) {
  vp_supercluster_scan *scan = state->scan;
  const vp_found_child *found = &scan->found_children[child];
  uint32_t count = scan->graph.child_edge_count;
  for (uint32_t i = found->first_edge; i < found->edge_end; i++) {
    scan->child_edges[count] = scan->found_edges[i].edge;
    count += vp_ends_at_portal(&scan->found_edges[i].edge);
  }
  scan->children[state->number[child]].outer = end_range(&scan->graph, count);
}

void vp_select_supercluster_graph(vp_supercluster_scan *scan) {
  VP_ASSERT(scan->graph.child_count == 0);
  if (scan->overflowed) {
    return;
  }

  /* Field by field, since the large arrays need no clearing. */
  selection state;
  state.scan = scan;
  state.word_count = (scan->child_count + WORD_BITS - 1) / WORD_BITS;
  state.members = (child_set){0};
  state.with_portal = (child_set){0};

  find_neighbours(&state);
  find_members(&state);
  sort_children(&state);
  if (!assign_portals(&state)) {
    scan->graph.portal_count = 0;
    return;
  }

  drop_dead_ends(&state);
  uint32_t count = choose_children(&state);
  for (uint32_t place = 0; place < count; place++) {
    write_child(&state, state.order[place]);
  }
  scan->graph.inner_edge_count = scan->graph.child_edge_count;
  for (uint32_t place = 0; place < count; place++) {
    write_outer_edges(&state, state.order[place]);
  }
}
