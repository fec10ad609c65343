/* Turns the stops on the way that was found into steps. A cluster is crossed by following its first moves. */
#include "search/extract.h"

#include "base/status.h"
#include "hierarchy/cluster_build.h"
#include "search/abstract_path.h"

/* The steps are written to the A* search's own buffer, since how many they are is only known afterwards. */
typedef struct {
  const vp_directed_move *directed_moves;
  vp_waypoint *next;
  vp_pos pos;
  uint64_t cost;
  uint32_t edits;
} tracer;

static inline void add_step(tracer *t, const vp_arc *arc) {
  t->pos = vp_add(t->pos, vp_arc_offset(arc));
  t->cost += arc->cost;
  t->edits |= arc->edit;
  *t->next++ = (vp_waypoint){t->pos, (uint32_t)t->cost, t->directed_moves[arc->directed_move].action, arc->feet, false};
}

static inline bool is_at(const tracer *t, vp_pos end) {
  return !((t->pos.x ^ end.x) | (t->pos.y ^ end.y) | (t->pos.z ^ end.z));
}

/* Distances fall at every step, so the portal comes before any member does twice. */
static inline void follow_first_moves(tracer *t, const vp_tile *tile, const vp_cluster *cluster, uint32_t portal,
                                      vp_pos end) {
  const uint8_t *codes = vp_cluster_first_moves(cluster, portal);
  const uint16_t *numbers = vp_cluster_coded_arcs(cluster);
  const vp_arc *arcs = tile->arcs;
  int32_t width = cluster->first_moves.width;
  if (width) {
    int32_t post = (int32_t)vp_first_move_of(cluster->first_moves, vp_index_of(t->pos));
    do {
      const vp_arc *arc = &arcs[numbers[codes[post]]];
      post += arc->dx + arc->dz * width;
      add_step(t, arc);
    } while (!is_at(t, end));
  } else {
    do {
      add_step(t, &arcs[numbers[codes[vp_member_at(tile, vp_index_of(t->pos)).rank]]]);
    } while (!is_at(t, end));
  }
}

/* No cluster has the way to a side exit, so one is made for it. */
static vp_cluster *cluster_to_side_exit(vp_astar *astar, const vp_abstract_node *from, const vp_abstract_node *to) {
  return vp_cluster_towards(&astar->run_context->build, from->tile, vp_known_regions(from->tile),
                            vp_member_at(from->tile, vp_index_of(from->pos)).region,
                            vp_sub(to->pos, vp_corner_of(vp_chunk_of(from->pos))));
}

/* Asks for the memory that all the crossings will need, so that it is waited for once. */
static void prefetch_first_moves(const vp_abstract_node *abstract_nodes, uint32_t count) {
  for (const vp_abstract_node *abstract_node = abstract_nodes + 1; abstract_node < abstract_nodes + count;
       abstract_node++) {
    if (!abstract_node->cluster) {
      continue;
    }
    const uint8_t *codes = vp_cluster_first_moves(abstract_node->cluster, abstract_node->via);
    uint32_t last = (uint32_t)vp_min(abstract_node->cluster->first_moves.count, 256) - 1;
    for (uint32_t part = 0; part <= 4; part++) {
      VP_PREFETCH(codes + last * part / 4);
    }
    VP_PREFETCH(vp_cluster_coded_arcs(abstract_node->cluster));
    VP_PREFETCH(&abstract_node[-1].tile->arcs);
  }
  for (const vp_abstract_node *abstract_node = abstract_nodes + 1; abstract_node < abstract_nodes + count;
       abstract_node++) {
    const vp_tile *tile = abstract_node[-1].tile;
    if (!abstract_node->cluster || abstract_node->cluster->first_moves.width ||
        abstract_node->cluster->first_moves.count < 64) {
      continue;
    }
    vp_prefetch_all(tile->rows, VP_CHUNK_ROWS * sizeof *tile->rows);
    vp_prefetch_all(vp_known_regions(tile)->of_node,
                    (size_t)vp_min((int32_t)tile->node_count, 512) * sizeof(vp_membership));
  }
}

static vp_status add_steps_to(vp_astar *astar, tracer *t, const vp_abstract_node *to) {
  const vp_tile *tile = to[-1].tile;
  if (to->arrival == VP_BY_PORTAL) {
    follow_first_moves(t, tile, to->cluster, to->via, to->pos);
  } else if (to->arrival == VP_BY_ARC) {
    while (!is_at(t, to->pos)) {
      add_step(t, &tile->arcs[to->via]);
    }
  } else if (to->arrival == VP_BY_LINK) {
    const vp_off_grid_link *link = &tile->links[to->via];
    t->pos = link->far, t->cost += link->cost;
    t->edits = true; /* only a replay finds the height of its feet */
    *t->next++ = (vp_waypoint){t->pos, (uint32_t)t->cost, link->action, 0, true};
  } else {
    vp_cluster *cluster = cluster_to_side_exit(astar, to - 1, to);
    if (!cluster || cluster == &vp_no_cluster) {
      return cluster ? VP_NOT_FOUND : VP_NO_MEMORY;
    }
    follow_first_moves(t, tile, cluster, 0, to->pos);
    vp_free(astar->memory, cluster);
  }
  return VP_OK;
}

/* A sum that has passed the ceiling, and may have gone round, stays at the ceiling. */
static void cap_costs(vp_waypoints *steps) {
  for (uint32_t i = 1; i < steps->count; i++) {
    steps->items[i].cost =
        steps->items[i - 1].cost == VP_COST_CEILING ? VP_COST_CEILING : vp_capped(steps->items[i].cost);
  }
}

vp_status vp_extract_path(vp_astar *astar, uint32_t label, vp_waypoints *steps, bool *needs_replay) {
  vp_waypoints *written = &astar->written;
  if (!vp_list_abstract_path(astar, label) || !VP_RESERVE(astar->memory, *written, 1)) {
    return VP_NO_MEMORY;
  }
  const vp_abstract_node *abstract_nodes = astar->abstract_path.items;
  prefetch_first_moves(abstract_nodes, astar->abstract_path.count);
  tracer t = {.directed_moves = astar->profile->rules.directed_moves.items, .pos = abstract_nodes->pos};
  written->items[0] = (vp_waypoint){.pos = abstract_nodes->pos, .action = VP_WORD_START};
  written->count = 1;
  for (const vp_abstract_node *to = abstract_nodes + 1; to < abstract_nodes + astar->abstract_path.count; to++) {
    if (!VP_RESERVE(astar->memory, *written,
                    (size_t)written->count + (to->cluster ? to[-1].tile->node_count : VP_CHUNK))) {
      return VP_NO_MEMORY;
    }
    t.next = written->items + written->count;
    VP_TRY(add_steps_to(astar, &t, to));
    written->count = (uint32_t)(t.next - written->items);
  }
  if (t.cost > VP_COST_CEILING) {
    cap_costs(written);
  }
  vp_free(astar->memory, steps->items);
  steps->items = vp_alloc_copy(astar->memory, written->items, written->count * sizeof *steps->items);
  steps->count = steps->capacity = steps->items ? written->count : 0;
  *needs_replay = t.edits;
  return steps->items ? VP_OK : VP_NO_MEMORY;
}

vp_status vp_extract_route(vp_astar *astar, uint32_t label, vp_waypoints *steps) {
  if (!vp_list_abstract_path(astar, label)) {
    return VP_NO_MEMORY;
  }
  steps->count = 0;
  for (uint32_t i = 0, region = 0, before = 0; i < astar->abstract_path.count; i++, before = region) {
    const vp_abstract_node *at = &astar->abstract_path.items[i];
    uint32_t cell = vp_index_of(at->pos);
    uint32_t type = vp_node_type(at->tile, vp_node_at(at->tile, cell));
    /* A volume's regions are dear to find, and there a change of type tells nearly as much. */
    if (!at->tile->box_masks && !vp_regions_of(&astar->run_context->build, (vp_tile *)at->tile)) {
      return VP_NO_MEMORY;
    }
    VP_TRY(vp_check_time(astar->run_context));
    region = at->tile->box_masks ? type : vp_member_at(at->tile, cell).region;
    if (i && i + 1 < astar->abstract_path.count && vp_same(vp_chunk_of(at->pos), vp_chunk_of(at[-1].pos)) &&
        region == before) {
      continue;
    }
    vp_waypoint step = {at->pos, at->cost - at->blocks * astar->options.block_penalty,
                        i ? astar->profile->rules.types.items[type].name : VP_WORD_START, 0, false};
    if (!VP_PUSH(astar->memory, *steps, step)) {
      return VP_NO_MEMORY;
    }
  }
  return VP_OK;
}
