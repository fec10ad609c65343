#include "search/expand_box.h"

#include "base/status.h"
#include "search/nodes.h"
#include "search/relax.h"

/* The label that is being expanded. */
typedef struct {
  const vp_label *from;
  uint32_t number;
  vp_pos at; /* its cell, relative to the corner of its chunk */
} box_expansion;

typedef struct {
  vp_pos to; /* relative to the corner of the chunk that it starts in */
  uint32_t cost, via;
} stride_end;

/* The offset of the move that led to a label, if that swept the whole box around its ends; or else zero. */
static vp_pos heading_of(const vp_astar *astar, const vp_label *label) {
  if (label->arrival != VP_BY_ARC) {
    return vp_at(0, 0, 0);
  }
  const vp_label *parent = &astar->labels.items[label->parent];
  const vp_arc *arc = &parent->search_tile->tile->arcs[label->via];
  bool sweeps_box = astar->profile->rules.directed_moves.items[arc->directed_move].sweeps_box;
  return sweeps_box ? vp_arc_offset(arc) : vp_at(0, 0, 0);
}

/* Leaves out the moves that sweep a box and turn back along any axis, since the two swept boxes then share a shorter
 * way. To need no branch, it writes every arc, and counts only those that pass. */
static inline uint32_t list_onward(const vp_directed_move *directed_moves, const vp_arc *arcs, vp_pos heading,
                                   const uint32_t *numbers, uint32_t count, uint32_t *restrict onward) {
  uint32_t listed = 0;
  for (uint32_t i = 0; i < count; i++) {
    const vp_arc *arc = &arcs[numbers[i]];
    /* The sign bit is set if that of any product is. */
    bool turns_back = (arc->dx * heading.x | arc->dy * heading.y | arc->dz * heading.z) < 0;
    bool is_onward = !(turns_back & directed_moves[arc->directed_move].sweeps_box);
    onward[listed] = numbers[i];
    listed += is_onward;
  }
  return listed;
}

static inline uint32_t best_of_box(vp_node_state *const *pages, uint32_t corner) {
  return pages[corner / VP_PAGE_CELLS][corner % VP_PAGE_CELLS].best;
}

/* Lists the strides that leave the chunk or may improve a box of it. Which those are cannot be predicted, so it writes
 * every stride, and counts only those that pass. `is_single_cell` is a constant, for which the loop is specialised. */
static inline uint32_t list_promising(const box_expansion *expansion, bool is_single_cell, const uint32_t *numbers,
                                      uint32_t count, stride_end *restrict promising) {
  const vp_label *from = expansion->from;
  const vp_search_tile *search_tile = from->search_tile;
  const vp_arc *arcs = search_tile->tile->arcs;
  const uint16_t *box_masks = search_tile->tile->box_masks;
  vp_node_state *const *pages = search_tile->pages;
  uint32_t from_cost = from->cost;
  uint32_t has_goals = search_tile->goal_count > 0;

  /* For each axis, vp_steps_out() of the offsets -1, 0 and 1. */
  vp_pos at = expansion->at;
  vp_pos masks = vp_local(from->box_mask);
  const int32_t steps_out[3][3] = {{(at.x & masks.x) + 1, VP_CHUNK, (~at.x & masks.x) + 1},
                                   {(at.y & masks.y) + 1, VP_CHUNK, (~at.y & masks.y) + 1},
                                   {(at.z & masks.z) + 1, VP_CHUNK, (~at.z & masks.z) + 1}};

  uint32_t listed = 0;
  for (uint32_t i = 0; i < count; i++) {
    const vp_arc *arc = &arcs[numbers[i]];
    vp_pos by = vp_arc_offset(arc);
    uint64_t cost = arc->cost;
    if (!is_single_cell) {
      bool is_long = (by.x * by.x | by.y * by.y | by.z * by.z) > 1;
      int32_t times = is_long ? vp_stride_of(at, arc, from->box_mask)
                              : vp_min(vp_min(steps_out[0][by.x + 1], steps_out[1][by.y + 1]), steps_out[2][by.z + 1]);
      by = vp_at(by.x * times, by.y * times, by.z * times);
      cost *= (uint32_t)times;
    }

    /* Outside the chunk this is some other cell, which is safe to read and decides nothing. */
    vp_pos to = vp_add(at, by);
    uint32_t cell = (uint32_t)(to.x + VP_CHUNK * to.y + VP_CHUNK * VP_CHUNK * to.z) % VP_CHUNK_CELLS;
    uint32_t box_mask = box_masks[vp_box_mask_index(cell)];
    promising[listed] = (stride_end){to, vp_add_cost(from_cost, cost), numbers[i]};

    uint32_t leaves_chunk = !vp_is_local(to);
    uint32_t may_be_split = has_goals & (box_mask > 0); /* and then its state is elsewhere */
    uint32_t is_cheaper = from_cost + cost < best_of_box(pages, cell & ~box_mask);
    listed += leaves_chunk | may_be_split | is_cheaper;
  }
  return listed;
}

/* It is written field by field, since a label that is made on the stack and then copied stalls the processor. */
static inline void write_label(vp_label *label, uint32_t parent, const stride_end *end, vp_search_tile *search_tile,
                               uint32_t cell, uint32_t box_mask) {
  memset(label, 0, sizeof *label);
  label->search_tile = search_tile;
  label->cost = end->cost;
  label->parent = parent;
  label->via = end->via;
  label->cell = (uint16_t)cell;
  label->arrival = VP_BY_ARC;
  label->box_mask = (uint16_t)box_mask;
}

/* As vp_relax(), with a fast path for a stride that ends among boxes and can break no limit. */
static inline vp_status relax_stride(vp_astar *astar, const box_expansion *expansion, const stride_end *end) {
  vp_search_tile *from_tile = expansion->from->search_tile;
  vp_search_tile *search_tile = from_tile;
  vp_pos to = end->to;
  uint32_t cell = vp_index_of(to);
  if (!vp_is_local(to)) {
    VP_TRY(vp_tile_set_fetch_near(&astar->tile_set, astar->run_context, from_tile, to, &search_tile));
  }
  if (search_tile->attempt != astar->attempt || !search_tile->pages || end->cost > astar->options.max_cost) {
    vp_label label;
    write_label(&label, expansion->number, end, search_tile, cell, 0);
    return vp_relax(astar, &label, 0);
  }

  uint32_t box_mask = vp_box_mask_at(astar, search_tile, cell);
  uint32_t corner = cell & ~box_mask;
  uint32_t best = best_of_box(search_tile->pages, corner);
  if (end->cost >= best) {
    return VP_OK;
  }
  uint32_t priority = end->cost + vp_heuristic_estimate(&astar->heuristic, vp_add(from_tile->corner, to));
  uint32_t score = box_mask ? priority : end->cost;
  if (score >= best) {
    return VP_OK;
  }
  uint32_t node = vp_node_at(search_tile->tile, cell);
  if (node == VP_NO_NODE) {
    return VP_OK;
  }

  VP_PREFETCH(&search_tile->tile->lists[node]);
  vp_node_state *state = vp_box_states(astar, search_tile, corner);
  vp_label *queued = state ? vp_enqueue(astar, state, priority) : NULL;
  if (!queued) {
    return VP_NO_MEMORY;
  }
  state->best = score;
  write_label(queued, expansion->number, end, search_tile, cell, box_mask);
  return VP_OK;
}

vp_status vp_expand_box(vp_astar *astar, uint32_t number, const vp_label *from, uint32_t node) {
  VP_ASSERT(vp_search_tile_has_boxes(from->search_tile) && from->search_tile->pages);
  VP_ASSERT(astar->options.states_per_node == 1 && !astar->options.ban_count && !astar->prunes);
  const box_expansion expansion = {from, number, vp_local(from->cell)};
  const vp_tile *tile = from->search_tile->tile;
  const vp_directed_move *directed_moves = astar->profile->rules.directed_moves.items;
  const uint32_t *list = vp_arcs_of(tile, node);
  uint32_t arc_count = list[0];
  const uint32_t *numbers = list + 1;
  vp_pos heading = heading_of(astar, from);

  for (uint32_t first = 0; first < arc_count; first += VP_ARCS_PER_FILTER) {
    uint32_t count = (uint32_t)vp_min(VP_ARCS_PER_FILTER, (int32_t)(arc_count - first));
    uint32_t onward[VP_ARCS_PER_FILTER];
    uint32_t onward_count = list_onward(directed_moves, tile->arcs, heading, numbers + first, count, onward);

    stride_end promising[VP_ARCS_PER_FILTER];
    uint32_t promising_count = from->box_mask ? list_promising(&expansion, false, onward, onward_count, promising)
                                              : list_promising(&expansion, true, onward, onward_count, promising);
    for (uint32_t i = 0; i < promising_count; i++) {
      VP_TRY(relax_stride(astar, &expansion, &promising[i]));
    }
  }
  return VP_OK;
}
