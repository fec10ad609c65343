#include "search/expand_edits.h"

#include "base/status.h"
#include "search/nodes.h"
#include "search/recent_edits.h"
#include "search/relax.h"

#define NO_PRIORITY UINT32_MAX

/* The label that is being expanded. */
typedef struct {
  vp_label from;
  uint32_t number;
  vp_pos at;                     /* its cell, relative to the corner of its chunk */
  uint32_t defer_above;          /* edits with a higher f are deferred; none with NO_PRIORITY */
  uint32_t least_deferred;       /* the least f of those, or NO_PRIORITY */
  vp_recent_edits *recent_edits; /* listed when first needed */
  bool has_recent_edits;
} edit_expansion;

/* An arc, repeated until it leaves the label's box. */
typedef struct {
  const vp_arc *arc;
  uint32_t via;
  int32_t times;
  vp_pos to; /* relative to the corner of the chunk that it starts in */
  uint32_t cost;
} edit_stride;

/* From 0 to 5: +x, -x, +z, -z, up, down. A diagonal counts as the first of those that it has a part of. */
static uint32_t facing_of(const vp_arc *arc) {
  if (arc->dx) {
    return arc->dx > 0 ? 0 : 1;
  }
  if (arc->dz) {
    return arc->dz > 0 ? 2 : 3;
  }
  return arc->dy >= 0 ? 4 : 5;
}

static inline edit_stride stride_along(const vp_astar *astar, const edit_expansion *expansion, const vp_arc *arc,
                                       uint32_t via) {
  int32_t times = vp_stride_of(expansion->at, arc, expansion->from.box_mask);
  uint32_t penalty = arc->edit == VP_EDIT_PLACE ? astar->options.block_penalty : 0;
  return (edit_stride){.arc = arc,
                       .via = via,
                       .times = times,
                       .to = vp_add(expansion->at, vp_at(times * arc->dx, times * arc->dy, times * arc->dz)),
                       .cost = vp_add_cost(expansion->from.cost, (uint64_t)times * (arc->cost + penalty))};
}

static inline vp_pos end_of(const edit_expansion *expansion, const edit_stride *stride) {
  return vp_add(expansion->from.search_tile->corner, stride->to);
}

/* Whether a stride ends in a box of the same chunk to which a way is known that is surely no worse. */
static inline bool is_dominated(const vp_astar *astar, const vp_search_tile *search_tile, const edit_stride *stride) {
  if (!vp_is_local(stride->to) || !search_tile->pages || search_tile->goal_count) {
    return false;
  }
  uint32_t cell = vp_index_of(stride->to);
  uint32_t corner = cell & ~search_tile->tile->box_masks[vp_box_mask_index(cell)];
  const vp_node_state *page = search_tile->pages[corner / VP_PAGE_CELLS];
  if (page == vp_blank_page) {
    return false;
  }
  return stride->cost >= page[(size_t)(corner % VP_PAGE_CELLS) * astar->options.states_per_node].best;
}

/* Defers a stride that edits, if its turn has not come. True if it does. */
static inline bool try_defer(const vp_astar *astar, edit_expansion *expansion, const edit_stride *stride) {
  uint32_t priority = stride->cost + vp_heuristic_estimate(&astar->heuristic, end_of(expansion, stride));
  if (priority <= expansion->defer_above) {
    return false;
  }
  if (priority < expansion->least_deferred) {
    expansion->least_deferred = priority;
  }
  return true;
}

/* Whether a ban or the path's recent edits rule out an arc. */
static bool is_blocked(const vp_astar *astar, edit_expansion *expansion, const vp_arc *arc) {
  vp_pos pos = vp_label_pos(&expansion->from);
  if (vp_is_banned(&astar->options, pos, vp_add(pos, vp_arc_offset(arc)))) {
    return true;
  }
  if (!expansion->from.since_edit) {
    return false;
  }

  if (!expansion->has_recent_edits) {
    vp_recent_edits_of(astar, expansion->number, expansion->recent_edits);
    expansion->has_recent_edits = true;
  }
  return vp_recent_edits_block(expansion->recent_edits, &astar->profile->rules, pos, arc);
}

static inline vp_status relax_stride(vp_astar *astar, const edit_expansion *expansion, const edit_stride *stride) {
  const vp_label *from = &expansion->from;
  uint32_t placed = stride->arc->edit == VP_EDIT_PLACE ? (uint32_t)stride->times : 0;
  vp_label label = {.cost = stride->cost,
                    .parent = expansion->number,
                    .via = stride->via,
                    .blocks = from->blocks + placed,
                    .cell = (uint16_t)vp_index_of(stride->to),
                    .arrival = VP_BY_ARC,
                    .since_edit = vp_since_edit_after(from->since_edit, stride->arc)};
  VP_TRY(
      vp_tile_set_fetch_near(&astar->tile_set, astar->run_context, from->search_tile, stride->to, &label.search_tile));
  return vp_relax(astar, &label, facing_of(stride->arc));
}

static inline vp_status follow_arc(vp_astar *astar, edit_expansion *expansion, const vp_arc *arc, uint32_t via) {
  const vp_label *from = &expansion->from;
  bool edits = vp_edits_terrain(arc->edit);
  if (from->resumed && !edits) {
    return VP_OK;
  }

  /* An edit that may be deferred counts towards `least_deferred` even if it is dominated. */
  edit_stride stride = stride_along(astar, expansion, arc, via);
  bool dominated = is_dominated(astar, from->search_tile, &stride);
  if (dominated && (!edits || from->resumed)) {
    return VP_OK;
  }
  if (edits) {
    bool deferred = try_defer(astar, expansion, &stride);
    if (deferred || dominated) {
      return VP_OK;
    }
  }

  if (is_blocked(astar, expansion, arc)) {
    astar->blocked_by_own_edits = true;
    return VP_OK;
  }
  return relax_stride(astar, expansion, &stride);
}

/* Queues a copy of the label, which belongs to no node, to make the deferred edits. */
static vp_status queue_resumption(vp_astar *astar, const edit_expansion *expansion) {
  vp_node_state no_node = {.label = VP_NO_LABEL};
  vp_label *copy = vp_enqueue(astar, &no_node, expansion->least_deferred);
  if (!copy) {
    return VP_NO_MEMORY;
  }
  *copy = expansion->from;
  copy->closed = false;
  copy->resumed = true;
  return VP_OK;
}

vp_status vp_expand_edits(vp_astar *astar, uint32_t number, const vp_label *from, uint32_t node) {
  const vp_tile *tile = from->search_tile->tile;
  vp_recent_edits recent_edits;
  edit_expansion expansion = {.from = *from,
                              .number = number,
                              .at = vp_local(from->cell),
                              .defer_above = NO_PRIORITY,
                              .least_deferred = NO_PRIORITY,
                              .recent_edits = &recent_edits};
  /* Links are relaxed afterwards. An expansion that one interrupts is repeated, and must not leave two copies. */
  if (!from->resumed && !tile->link_count && !astar->options.counts_reserve) {
    expansion.defer_above = vp_capped((uint64_t)vp_item_priority(astar->current) + VP_EDIT_DEFERRAL_MARGIN);
  }

  VP_EACH_ARC (via, tile, node) {
    VP_TRY(follow_arc(astar, &expansion, &tile->arcs[*via], *via));
  }
  return expansion.least_deferred == NO_PRIORITY ? VP_OK : queue_resumption(astar, &expansion);
}
