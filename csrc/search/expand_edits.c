/* The search's steps from a box of a volume, and from any cell for an agent that edits. */
#include "search/expand_edits.h"

#include "base/status.h"
#include "search/expand_box.h"
#include "search/nodes.h"
#include "search/recent_edits.h"
#include "search/relax.h"

enum {
  EDITS_RECALLED = 12,
  ASTRAY = 10,        /* the depth that an edit adds if it leads no nearer */
  DUE_WITHIN = VP_ONE /* edits this near the queue's best are not worth putting off */
};

/* A label that is being expanded. */
typedef struct {
  vp_label from;
  uint32_t number;
  vp_pos at;
  uint32_t due, later;           /* edits whose keys are over the first are put off; the least of those keys */
  vp_recent_edits *recent_edits; /* listed when first needed */
  bool has_recent_edits;
} expansion;

static inline vp_pos stride_end(vp_pos at, const vp_arc *arc, int32_t times) {
  return vp_add(at, vp_at(times * arc->dx, times * arc->dy, times * arc->dz));
}

static inline uint32_t estimate_at(const vp_astar *astar, const expansion *o, vp_pos local) {
  return vp_heuristic_read(&astar->heuristic, vp_add(o->from.search_tile->corner, local));
}

static inline bool puts_off(expansion *o, uint32_t key) {
  if (key <= o->due) {
    return false;
  }
  if (key < o->later) {
    o->later = key;
  }
  return true;
}

static uint32_t facing_of(const vp_arc *arc) {
  return arc->dx ? arc->dx < 0 : arc->dz ? 2u + (arc->dz < 0) : 4u + (arc->dy < 0);
}

/* Whether a way to a cell of the same chunk is sure to be no better than one that is known. */
static inline bool is_outdone(const vp_astar *astar, const vp_search_tile *search_tile, uint32_t cell, uint32_t cost) {
  if (!search_tile->pages || search_tile->goal_count) {
    return false;
  }
  uint32_t corner = cell & ~search_tile->tile->box_masks[vp_box_mask_index(cell)];
  const vp_node_state *page = search_tile->pages[corner / VP_PAGE_CELLS];
  return page != vp_blank_page && cost >= page[(size_t)(corner % VP_PAGE_CELLS) * astar->options.states].best;
}

/* A search for a short cut need not say why it failed, so it can tell this without a tile. */
static inline bool is_too_dear(const vp_astar *astar, const expansion *o, vp_pos to, uint32_t cost) {
  return astar->options.seeks_short_cut &&
         cost + vp_heuristic_read(&astar->true_heuristic, vp_add(o->from.search_tile->corner, to)) >
             astar->options.max_cost;
}

static bool is_shunned(const vp_astar *astar, expansion *o, const vp_arc *arc) {
  vp_pos pos = vp_label_pos(&o->from);
  if (vp_is_banned(&astar->options, pos, vp_add(pos, vp_arc_offset(arc)))) {
    return true;
  }
  if (!o->from.since_edit) {
    return false;
  }
  if (!o->has_recent_edits) {
    vp_recent_edits_of(astar, o->number, o->recent_edits);
  }
  o->has_recent_edits = true;
  return vp_recent_edits_block(o->recent_edits, &astar->profile->rules, pos, arc);
}

static vp_status follow_arcs(vp_astar *astar, expansion *o, uint32_t node) {
  const vp_label *from = &o->from;
  const vp_tile *tile = from->search_tile->tile;
  uint32_t left_before = estimate_at(astar, o, o->at);
  VP_EACH_ARC (via, tile, node) {
    const vp_arc *arc = &tile->arcs[*via];
    bool places = arc->edit == VP_EDIT_PLACE, edits_terrain = places || arc->edit == VP_EDIT_DIG;
    if (from->resumed && !edits_terrain) {
      continue;
    }
    int32_t times = vp_stride_of(o->at, arc, from->box_mask);
    vp_pos to = stride_end(o->at, arc, times);
    uint32_t cell = vp_index_of(to);
    uint32_t depth = 0;
    uint32_t cost =
        vp_add_cost(from->cost, (uint64_t)times * (arc->cost + (places ? astar->options.block_penalty : 0)));
    /* What is put off must not depend on the states, which differ when an interrupted step is repeated. */
    bool outdone = vp_is_local(to) && is_outdone(astar, from->search_tile, cell, cost);
    if (outdone && (!edits_terrain || from->resumed)) {
      continue;
    }
    if (is_too_dear(astar, o, to, cost)) {
      continue;
    }
    if (edits_terrain) {
      uint32_t left = estimate_at(astar, o, to);
      if (astar->options.seeks_short_cut) {
        depth = (uint32_t)vp_min(from->depth + times * (left < left_before ? 1 : ASTRAY), UINT8_MAX);
      }
      if (puts_off(o, cost + left + depth * VP_ONE) || outdone) {
        continue;
      }
    }
    if (is_shunned(astar, o, arc)) {
      astar->blocked_by_own_edits = true;
      continue;
    }
    vp_label label = {.cost = cost, .parent = o->number, .via = *via, .cell = (uint16_t)cell, .arrival = VP_BY_ARC};
    label.blocks = from->blocks + (places ? (uint32_t)times : 0);
    label.depth = (uint8_t)depth;
    label.since_edit = edits_terrain                                           ? 1
                       : from->since_edit && from->since_edit < EDITS_RECALLED ? from->since_edit + 1
                                                                               : 0;
    VP_TRY(vp_tile_set_near(&astar->tile_set, astar->run_context, from->search_tile, to, &label.search_tile));
    VP_TRY(vp_relax(astar, &label, facing_of(arc)));
  }
  return VP_OK;
}

/* Queues a copy of the label, to make the edits that were put off once their turn comes. */
static vp_status come_back(vp_astar *astar, const expansion *o) {
  vp_label *copy = vp_enqueue(astar, &(vp_node_state){.label = VP_NO_LABEL}, o->later);
  if (!copy) {
    return VP_NO_MEMORY;
  }
  *copy = o->from;
  copy->closed = false;
  copy->resumed = true;
  return VP_OK;
}

vp_status vp_expand_edits(vp_astar *astar, uint32_t number, const vp_label *from, uint32_t node) {
  const vp_astar_options *options = &astar->options;
  if (!options->reopens && !from->since_edit) {
    vp_node_state *state = vp_states_of(astar, from->search_tile, from->cell & ~from->box_mask, node);
    if (!state) {
      return VP_NO_MEMORY;
    }
    state->best = 0;
  }
  astar->skipped_cells |= from->box_mask > 0;
  if (!options->ban_count && !astar->prunes && !vp_rules_edit_terrain(&astar->profile->rules)) {
    return vp_expand_box(astar, number, from, node);
  }
  vp_recent_edits recent_edits;
  expansion o = {*from, number, vp_local(from->cell), UINT32_MAX, UINT32_MAX, &recent_edits, false};
  /* A step that a link interrupts is repeated, and must not leave two copies. */
  if (!from->resumed && !from->search_tile->tile->link_count) {
    o.due = vp_capped((astar->current >> 32) + DUE_WITHIN);
  }
  VP_TRY(follow_arcs(astar, &o, node));
  return o.later == UINT32_MAX ? VP_OK : come_back(astar, &o);
}
