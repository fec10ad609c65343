#include "search/extract.h"

#include "base/status.h"
#include "hierarchy/cluster_build.h"
#include "search/abstract_path.h"

/* Writes steps to the search's own buffer, since how many there are is only known afterwards. */
typedef struct {
  const vp_directed_move *directed_moves;
  vp_waypoint *next;
  const vp_waypoint *limit; /* the end of the room for the way to the next abstract node */
  vp_pos pos;
  uint64_t cost;
  uint32_t needs_replay; /* if it is not 0; the arcs' edits are or-ed into it, which takes no branch */
} step_writer;

static inline void add_step(step_writer *writer, const vp_arc *arc) {
  VP_ASSERT(writer->next < writer->limit);
  writer->pos = vp_add(writer->pos, vp_arc_offset(arc));
  writer->cost += arc->cost;
  writer->needs_replay |= arc->edit;
  *writer->next = (vp_waypoint){.pos = writer->pos,
                                .cost = (uint32_t)writer->cost,
                                .action = writer->directed_moves[arc->directed_move].action,
                                .feet = arc->feet,
                                .lacks_stance = arc->off_center};
  writer->next++;
}

static void add_link(step_writer *writer, const vp_off_grid_link *link) {
  VP_ASSERT(writer->next < writer->limit);
  writer->pos = link->far;
  writer->cost += link->cost;
  *writer->next = (vp_waypoint){.pos = writer->pos,
                                .cost = (uint32_t)writer->cost,
                                .action = link->action,
                                .is_link = true,
                                .lacks_stance = true};
  writer->next++;
}

/* As vp_same(), with one branch to predict rather than three. */
static inline bool is_at(const step_writer *writer, vp_pos end) {
  return ((writer->pos.x ^ end.x) | (writer->pos.y ^ end.y) | (writer->pos.z ^ end.z)) == 0;
}

/* The limit stops a loop only if an invariant is broken. */
static inline bool goes_on(const step_writer *writer, vp_pos end) {
  return !is_at(writer, end) && writer->next < writer->limit;
}

/* The distance falls at every step, so the portal comes before any member does twice. */
static inline void follow_first_moves(step_writer *writer, const vp_tile *tile, const vp_cluster *cluster,
                                      uint32_t portal, vp_pos end) {
  VP_ASSERT(cluster && portal < cluster->portal_count);
  const uint8_t *codes = vp_cluster_first_moves(cluster, portal);
  const uint16_t *numbers = vp_cluster_arc_of_code(cluster);
  const vp_arc *arcs = tile->arcs;
  int32_t width = cluster->first_moves.width;

  /* A table with a width goes by column, and any other by rank. */
  if (width) {
    int32_t column = (int32_t)vp_first_move_index(cluster->first_moves, vp_index_of(writer->pos));
    do {
      VP_ASSERT(column >= 0 && column < cluster->first_moves.count && codes[column] < cluster->code_count);
      const vp_arc *arc = &arcs[numbers[codes[column]]];
      column += arc->dx + arc->dz * width;
      add_step(writer, arc);
    } while (goes_on(writer, end));
  } else {
    do {
      uint32_t rank = vp_member_at(tile, vp_index_of(writer->pos)).rank;
      VP_ASSERT(rank < cluster->first_moves.count && codes[rank] < cluster->code_count);
      add_step(writer, &arcs[numbers[codes[rank]]]);
    } while (goes_on(writer, end));
  }
}

/* No cluster has the first moves to a side exit, so one is built with that as its only portal. */
static inline vp_status cross_to_side_exit(vp_astar *astar, step_writer *writer, const vp_abstract_node *from,
                                           const vp_abstract_node *to) {
  uint32_t region = vp_member_at(from->tile, vp_index_of(from->pos)).region;
  vp_pos side_exit = vp_sub(to->pos, vp_corner_of(vp_chunk_of(from->pos)));
  vp_cluster *cluster =
      vp_cluster_towards(&astar->run_context->build, from->tile, vp_known_regions(from->tile), region, side_exit);
  if (!cluster) {
    return VP_NO_MEMORY;
  }
  if (cluster == &vp_no_cluster) {
    return VP_NOT_FOUND;
  }

  follow_first_moves(writer, from->tile, cluster, 0, to->pos);
  vp_free(astar->memory, cluster);
  return VP_OK;
}

static vp_status add_steps_between(vp_astar *astar, step_writer *writer, const vp_abstract_node *from,
                                   const vp_abstract_node *to) {
  const vp_tile *tile = from->tile;
  if (to->arrival == VP_BY_PORTAL) {
    follow_first_moves(writer, tile, to->cluster, to->via, to->pos);
  } else if (to->arrival == VP_BY_ARC) {
    VP_ASSERT(to->via < tile->arc_count);
    while (goes_on(writer, to->pos)) {
      add_step(writer, &tile->arcs[to->via]);
    }
  } else if (to->arrival == VP_BY_LINK) {
    VP_ASSERT(to->via < tile->link_count);
    add_link(writer, &tile->links[to->via]);
  } else {
    VP_ASSERT(to->arrival == VP_BY_SIDE_EXIT);
    VP_TRY(cross_to_side_exit(astar, writer, from, to));
  }

  VP_ASSERT(is_at(writer, to->pos));
  return is_at(writer, to->pos) ? VP_OK : VP_NOT_FOUND;
}

/* Asks for the memory that crossing all the clusters will need, so that it is waited for once. The second loop reads
 * the tiles, which the first has asked for. */
static void prefetch_first_moves(const vp_abstract_node *nodes, uint32_t count) {
  for (uint32_t i = 1; i < count; i++) {
    const vp_cluster *cluster = nodes[i].cluster;
    if (!cluster) {
      continue;
    }
    const uint8_t *codes = vp_cluster_first_moves(cluster, nodes[i].via);
    uint32_t last = (uint32_t)vp_min(cluster->first_moves.count, VP_FIRST_MOVE_PREFETCH_BYTES) - 1;
    for (uint32_t part = 0; part <= VP_FIRST_MOVE_PREFETCH_PARTS; part++) {
      VP_PREFETCH(codes + last * part / VP_FIRST_MOVE_PREFETCH_PARTS);
    }
    VP_PREFETCH(vp_cluster_arc_of_code(cluster));
    VP_PREFETCH(&nodes[i - 1].tile->arcs);
  }

  for (uint32_t i = 1; i < count; i++) {
    const vp_cluster *cluster = nodes[i].cluster;
    if (!cluster || cluster->first_moves.count < VP_RANK_PREFETCH_MIN_CELLS) {
      continue;
    }
    const vp_tile *tile = nodes[i - 1].tile;
    vp_prefetch_all(tile->arcs, (size_t)vp_min((int32_t)tile->arc_count, VP_PREFETCHED_ARCS) * sizeof *tile->arcs);
    if (cluster->first_moves.width) {
      continue;
    }
    size_t node_count = (size_t)vp_min((int32_t)tile->node_count, VP_RANK_PREFETCH_MAX_NODES);
    vp_prefetch_all(tile->rows, VP_CHUNK_ROWS * sizeof *tile->rows);
    vp_prefetch_all(vp_known_regions(tile)->of_node, node_count * sizeof(vp_membership));
  }
}

/* A sum that has passed the ceiling, and may have wrapped around, stays at the ceiling. */
static void cap_costs(vp_waypoints *steps) {
  for (uint32_t i = 1; i < steps->count; i++) {
    bool is_capped = steps->items[i - 1].cost == VP_COST_CEILING;
    steps->items[i].cost = is_capped ? VP_COST_CEILING : vp_capped(steps->items[i].cost);
  }
}

/* Fills `step_buffer` from `abstract_path`. */
static vp_status write_steps(vp_astar *astar, bool *needs_replay) {
  const vp_abstract_node *nodes = astar->abstract_path.items;
  vp_waypoints *buffer = &astar->step_buffer;
  if (!VP_RESERVE(astar->memory, *buffer, 1)) {
    return VP_NO_MEMORY;
  }
  buffer->items[0] = (vp_waypoint){.pos = nodes[0].pos, .action = VP_WORD_START, .lacks_stance = true};
  buffer->count = 1;

  step_writer writer = {.directed_moves = astar->profile->rules.directed_moves.items, .pos = nodes[0].pos};
  for (uint32_t i = 1; i < astar->abstract_path.count; i++) {
    /* The way across a cluster visits no node twice, and a stride is no longer than a chunk. */
    uint32_t most_steps = nodes[i].cluster ? nodes[i - 1].tile->node_count : VP_CHUNK;
    if (!VP_RESERVE(astar->memory, *buffer, (size_t)buffer->count + most_steps)) {
      return VP_NO_MEMORY;
    }
    writer.next = buffer->items + buffer->count;
    writer.limit = writer.next + most_steps;
    VP_TRY(add_steps_between(astar, &writer, &nodes[i - 1], &nodes[i]));
    buffer->count = (uint32_t)(writer.next - buffer->items);
  }

  if (writer.cost > VP_COST_CEILING) {
    cap_costs(buffer);
  }
  *needs_replay = writer.needs_replay != 0;
  return VP_OK;
}

vp_status vp_extract_path(vp_astar *astar, uint32_t label, vp_waypoints *steps, bool *needs_replay) {
  VP_TRY(vp_list_abstract_path(astar, label));
  prefetch_first_moves(astar->abstract_path.items, astar->abstract_path.count);
  VP_TRY(write_steps(astar, needs_replay));

  const vp_waypoints *buffer = &astar->step_buffer;
  VP_DISCARD(astar->memory, *steps);
  steps->items = vp_alloc_copy(astar->memory, buffer->items, buffer->count * sizeof *steps->items);
  if (!steps->items) {
    return VP_NO_MEMORY;
  }
  steps->count = buffer->count;
  steps->capacity = buffer->count;
  return VP_OK;
}

static uint32_t type_at(const vp_abstract_node *node) {
  return vp_node_type(node->tile, vp_node_at(node->tile, vp_index_of(node->pos)));
}

/* Gives a node's region. A volume's regions are expensive to find, so there it gives the region type, a change of which
 * tells nearly as much. */
static vp_status region_or_type_at(vp_astar *astar, const vp_abstract_node *node, uint32_t *region) {
  if (vp_tile_is_volume(node->tile)) {
    *region = type_at(node);
  } else if (vp_regions_of(&astar->run_context->build, (vp_tile *)node->tile)) {
    *region = vp_member_at(node->tile, vp_index_of(node->pos)).region;
  } else {
    return VP_NO_MEMORY;
  }
  return vp_check_time(astar->run_context);
}

vp_status vp_extract_route(vp_astar *astar, uint32_t label, vp_waypoints *steps) {
  VP_TRY(vp_list_abstract_path(astar, label));
  const vp_abstract_node *nodes = astar->abstract_path.items;
  uint32_t count = astar->abstract_path.count;

  steps->count = 0;
  uint32_t region = 0;
  for (uint32_t i = 0; i < count; i++) {
    const vp_abstract_node *node = &nodes[i];
    uint32_t last_region = region;
    VP_TRY(region_or_type_at(astar, node, &region));
    bool is_end = i == 0 || i == count - 1;
    if (!is_end && region == last_region && vp_same(vp_chunk_of(node->pos), vp_chunk_of(nodes[i - 1].pos))) {
      continue;
    }

    vp_waypoint step = {.pos = node->pos,
                        .cost = node->cost - node->blocks * astar->options.block_penalty,
                        .action = i == 0 ? VP_WORD_START : astar->profile->rules.types.items[type_at(node)].name};
    if (!VP_PUSH(astar->memory, *steps, step)) {
      return VP_NO_MEMORY;
    }
  }
  return VP_OK;
}
