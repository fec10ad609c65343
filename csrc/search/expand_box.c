/* The steps from a box in the common case: an agent that edits nothing, no move banned, and no limit on the cost. */
#include "search/expand_box.h"

#include "base/status.h"
#include "search/nodes.h"
#include "search/relax.h"

enum { ARCS_AT_A_TIME = 32 };

/* The label that is being expanded. */
typedef struct {
  const vp_label *from;
  uint32_t number;
  vp_pos at;
} expansion;

/* The move that led to a label, if it swept the whole box round its ends; or else nothing. */
static vp_pos heading_of(const vp_astar *astar, const vp_label *label) {
  if (label->arrival != VP_BY_ARC) {
    return vp_at(0, 0, 0);
  }
  const vp_label *parent = &astar->labels.items[label->parent];
  const vp_arc *arc = &parent->search_tile->tile->arcs[label->via];
  return astar->profile->rules.directed_moves.items[arc->directed_move].sweeps_box ? vp_arc_offset(arc)
                                                                                   : vp_at(0, 0, 0);
}

/* Leaves out the moves that sweep a box and turn back along any axis. The two boxes then share a shorter way. */
static inline uint32_t list_onward(const vp_directed_move *directed_moves, const vp_arc *arcs, vp_pos heading,
                                   const uint32_t *numbers, uint32_t count, uint32_t *restrict onward) {
  uint32_t listed = 0;
  for (uint32_t i = 0; i < count; i++) {
    const vp_arc *arc = &arcs[numbers[i]];
    onward[listed] = numbers[i];
    listed += !(((arc->dx * heading.x | arc->dy * heading.y | arc->dz * heading.z) < 0) &
                directed_moves[arc->directed_move].sweeps_box);
  }
  return listed;
}

/* Where a stride ends, about the corner of the chunk that it starts in. */
typedef struct {
  int32_t x, y, z;
  uint32_t cost, via;
} landing;

/* Lists, without a branch to mispredict, the strides that leave the chunk or may better a box of it. */
static inline uint32_t list_promising(const expansion *o, bool single, const uint32_t *numbers, uint32_t count,
                                      landing *restrict promising) {
  const vp_search_tile *search_tile = o->from->search_tile;
  const vp_arc *arcs = search_tile->tile->arcs;
  const uint16_t *box_masks = search_tile->tile->box_masks;
  vp_node_state *const *pages = search_tile->pages;
  vp_pos at = o->at;
  vp_pos masks = vp_local(o->from->box_mask);
  const int32_t out[3][3] = {{(at.x & masks.x) + 1, VP_CHUNK, (~at.x & masks.x) + 1},
                             {(at.y & masks.y) + 1, VP_CHUNK, (~at.y & masks.y) + 1},
                             {(at.z & masks.z) + 1, VP_CHUNK, (~at.z & masks.z) + 1}};
  uint32_t listed = 0;
  uint32_t before = o->from->cost;
  uint32_t split = search_tile->goal_count > 0;
  for (uint32_t i = 0; i < count; i++) {
    const vp_arc *arc = &arcs[numbers[i]];
    vp_pos by = vp_arc_offset(arc);
    int32_t x = by.x;
    int32_t y = by.y;
    int32_t z = by.z;
    uint64_t cost = arc->cost;
    if (!single) {
      int32_t times = (x * x | y * y | z * z) > 1 ? vp_stride_of(at, arc, o->from->box_mask)
                                                  : vp_min(vp_min(out[0][x + 1], out[1][y + 1]), out[2][z + 1]);
      x *= times, y *= times, z *= times, cost *= (uint32_t)times;
    }
    x += at.x, y += at.y, z += at.z;
    uint32_t cell = (uint32_t)(x + 16 * y + 256 * z) % VP_CHUNK_CELLS;
    uint32_t box_mask = box_masks[vp_box_mask_index(cell)];
    uint32_t corner = cell & ~box_mask;
    landing *next = &promising[listed];
    next->x = x, next->y = y, next->z = z, next->cost = vp_add_cost(before, cost), next->via = numbers[i];
    bool may_better = ((uint32_t)(x | y | z) >= VP_CHUNK) | (split & (box_mask > 0)) |
                      (before + cost < pages[corner / VP_PAGE_CELLS][corner % VP_PAGE_CELLS].best);
    listed += may_better;
  }
  return listed;
}

/* Field by field: a label that is made on the stack and then copied stalls the processor. */
static inline void write_label(vp_label *label, const expansion *o, const landing *end, vp_search_tile *search_tile,
                               uint32_t cell, uint32_t box_mask) {
  memset(label, 0, sizeof *label);
  label->search_tile = search_tile;
  label->cost = end->cost;
  label->parent = o->number;
  label->via = end->via;
  label->cell = (uint16_t)cell;
  label->arrival = VP_BY_ARC;
  label->box_mask = (uint16_t)box_mask;
}

static inline vp_status land(vp_astar *astar, const expansion *o, const landing *end) {
  vp_pos to = {end->x, end->y, end->z};
  vp_search_tile *search_tile = o->from->search_tile;
  uint32_t cell = vp_index_of(to);
  if (!vp_is_local(to)) {
    VP_TRY(vp_tile_set_near(&astar->tile_set, astar->run_context, search_tile, to, &search_tile));
  }
  if (search_tile->attempt != astar->attempt || !search_tile->pages || end->cost > astar->options.max_cost) {
    vp_label label;
    write_label(&label, o, end, search_tile, cell, 0);
    return vp_relax(astar, &label, 0);
  }
  uint32_t box_mask = vp_box_mask_at(astar, search_tile, cell);
  uint32_t corner = cell & ~box_mask;
  uint32_t best = search_tile->pages[corner / VP_PAGE_CELLS][corner % VP_PAGE_CELLS].best;
  if (end->cost >= best) {
    return VP_OK;
  }
  uint32_t key = end->cost + vp_heuristic_read(&astar->heuristic, vp_add(o->from->search_tile->corner, to));
  uint32_t score = box_mask ? key : end->cost;
  uint32_t node = score < best ? vp_node_at(search_tile->tile, cell) : VP_NO_NODE;
  if (node == VP_NO_NODE) {
    return VP_OK;
  }
  VP_PREFETCH(&search_tile->tile->lists[node]);
  vp_node_state *state = vp_box_states(astar, search_tile, corner);
  vp_label *label = state ? vp_enqueue(astar, state, key) : NULL;
  if (!label) {
    return VP_NO_MEMORY;
  }
  state->best = score;
  write_label(label, o, end, search_tile, cell, box_mask);
  return VP_OK;
}

vp_status vp_expand_box(vp_astar *astar, uint32_t number, const vp_label *from, uint32_t node) {
  const expansion *o = &(expansion){from, number, vp_local(from->cell)};
  const uint32_t *list = vp_arcs_of(o->from->search_tile->tile, node);
  const vp_directed_move *directed_moves = astar->profile->rules.directed_moves.items;
  vp_pos heading = heading_of(astar, from);
  for (uint32_t first = 0; first < list[0]; first += ARCS_AT_A_TIME) {
    landing promising[ARCS_AT_A_TIME];
    uint32_t count = (uint32_t)vp_min(ARCS_AT_A_TIME, (int32_t)(list[0] - first));
    uint32_t onward[ARCS_AT_A_TIME];
    count = list_onward(directed_moves, o->from->search_tile->tile->arcs, heading, list + 1 + first, count, onward);
    count = o->from->box_mask ? list_promising(o, false, onward, count, promising)
                              : list_promising(o, true, onward, count, promising);
    for (const landing *end = promising; end < promising + count; end++) {
      VP_TRY(land(astar, o, end));
    }
  }
  return VP_OK;
}
