#include "search/move_rules.h"

/* A digger's strides are relaxed one by one, and can be judged by their ends. A builder's would make tall pillars. */
static bool may_stride_reversibly(const vp_rules *rules, const vp_tile *tile) {
  if (!vp_tile_is_volume(tile) || !vp_rules_edit_terrain(rules)) {
    return false;
  }
  return !vp_rules_make_edit(rules, VP_EDIT_PLACE) ||
         (!tile->types && rules->types.items[tile->type].edit != VP_EDIT_PLACE);
}

void vp_set_move_rules(const vp_astar *astar, vp_search_tile *search_tile) {
  bool is_near = vp_is_near_avoided(astar, vp_chunk_box(vp_chunk_of(search_tile->corner)));
  search_tile->has_own_rules = is_near || astar->one_way;
  if (is_near || (astar->one_way && !may_stride_reversibly(&astar->profile->rules, search_tile->tile))) {
    search_tile->by_cells = true;
  }
}

/* ---- Whether the move itself can be undone ---- */

static const vp_arc *arc_to(const vp_astar *astar, const vp_label *label) {
  VP_ASSERT(label->arrival == VP_BY_ARC);
  return &astar->labels.items[label->parent].search_tile->tile->arcs[label->via];
}

static bool has_link_back(const vp_label *label, vp_pos from) {
  const vp_tile *tile = label->search_tile->tile;
  uint32_t node = vp_node_at(tile, label->cell);
  for (uint32_t i = 0; i < tile->link_count; i++) {
    if (tile->links[i].node == node && vp_same(tile->links[i].far, from)) {
      return true;
    }
  }
  return false;
}

/* To the tiles, the way back needs the edits once more that the path has made by then: the move's, and its start's. */
static bool has_arc_back(const vp_astar *astar, const vp_label *label, const vp_arc *arc) {
  const vp_label *parent = &astar->labels.items[label->parent];
  const vp_tile *home = parent->search_tile->tile;
  vp_edit_kind at_start = astar->profile->rules.types.items[vp_node_type(home, vp_node_at(home, parent->cell))].edit;
  uint32_t made = VP_WITHOUT_EDIT | vp_edit_bit(VP_EDIT_OPEN) | vp_edit_bit(at_start) | vp_edit_bit(arc->edit);

  const vp_tile *tile = label->search_tile->tile;
  VP_EACH_ARC (number, tile, vp_node_at(tile, label->cell)) {
    const vp_arc *back = &tile->arcs[*number];
    if (vp_same(vp_add(vp_arc_offset(back), vp_arc_offset(arc)), vp_at(0, 0, 0)) && (made & vp_edit_bit(back->edit))) {
      return true;
    }
  }
  return false;
}

static bool is_pillar(const vp_arc *arc) {
  return arc->edit == VP_EDIT_PLACE && arc->dx == 0 && arc->dz == 0;
}

/* A pillar fills the cell that it starts from. One block high, it is left by a drop to the step before that. */
static bool is_low_pillar(const vp_astar *astar, const vp_label *label) {
  const vp_label *parent = &astar->labels.items[label->parent];
  bool is_one_block = vp_label_pos(label).y == vp_label_pos(parent).y + 1;
  return is_one_block && parent->arrival == VP_BY_ARC && arc_to(astar, parent)->dy == 0;
}

/* ---- Whether its edits spare the way so far ---- */

/* Whether the move that ends at `end` digs the floor from under a step, or builds where the body has to pass there. */
static bool spoils_step(const vp_rules *rules, const vp_arc *arc, vp_pos end, vp_pos step) {
  vp_box body = vp_box_shift(rules->body, step);
  if (arc->edit == VP_EDIT_PLACE) {
    return vp_box_has(body, vp_raised(end, -1));
  }

  vp_pos start = vp_sub(end, vp_arc_offset(arc));
  vp_box floor = {vp_raised(body.min, -1), vp_at(body.max.x, step.y - 1, body.max.z)};
  vp_box at_start = vp_box_shift(rules->body, start);
  vp_box at_end = vp_box_shift(rules->body, end);
  at_start.max.y = vp_max(at_start.max.y, at_end.max.y);
  at_end.max.y = at_start.max.y;
  return vp_box_holds(at_start, floor) || vp_box_holds(at_end, floor);
}

/* Lists the last steps up to a label, the latest first. A stride is several. */
static uint32_t list_steps(const vp_astar *astar, const vp_label *label, vp_pos steps[VP_SPARED_STEPS]) {
  vp_pos pos = vp_label_pos(label);
  uint32_t count = 0;
  while (count < VP_SPARED_STEPS) {
    steps[count] = pos;
    count++;
    if (label->arrival != VP_BY_ARC) {
      break;
    }
    const vp_label *parent = &astar->labels.items[label->parent];
    pos = vp_sub(pos, vp_arc_offset(arc_to(astar, label)));
    if (vp_same(pos, vp_label_pos(parent))) {
      label = parent;
    }
  }
  return count;
}

/* A stride is straight, so only its first move can come near the steps before it. */
static bool spares_way(const vp_astar *astar, const vp_label *parent, const vp_arc *arc) {
  if (!vp_edits_terrain(arc->edit)) {
    return true;
  }
  vp_pos steps[VP_SPARED_STEPS];
  uint32_t count = list_steps(astar, parent, steps);
  vp_pos end = vp_add(vp_label_pos(parent), vp_arc_offset(arc));
  for (uint32_t i = is_pillar(arc) ? 1 : 0; i < count; i++) {
    if (spoils_step(&astar->profile->rules, arc, end, steps[i])) {
      return false;
    }
  }
  return true;
}

/* ---- Both rules ---- */

static bool has_listed_move(const vp_one_way_steps *one_way, vp_pos from, vp_pos to, vp_pos by) {
  for (vp_pos pos = from; one_way->count > 0 && !vp_same(pos, to); pos = vp_add(pos, by)) {
    if (vp_steps_include(one_way->items, one_way->count, pos, vp_add(pos, by))) {
      return true;
    }
  }
  return false;
}

static bool looks_reversible(const vp_astar *astar, const vp_label *label) {
  const vp_label *parent = &astar->labels.items[label->parent];
  vp_pos from = vp_label_pos(parent);
  if (label->arrival == VP_BY_LINK) {
    return has_link_back(label, from) &&
           !vp_steps_include(astar->one_way->items, astar->one_way->count, from, vp_label_pos(label));
  }

  const vp_arc *arc = arc_to(astar, label);
  bool has_way_back = is_pillar(arc) ? is_low_pillar(astar, label) : has_arc_back(astar, label, arc);
  return has_way_back && spares_way(astar, parent, arc) &&
         !has_listed_move(astar->one_way, from, vp_label_pos(label), vp_arc_offset(arc));
}

bool vp_apply_move_rules(vp_astar *astar, vp_label *label) {
  if (label->arrival != VP_BY_ARC && label->arrival != VP_BY_LINK) {
    return true;
  }
  if (astar->one_way && !looks_reversible(astar, label)) {
    astar->blocked_by_own_edits = true;
    return false;
  }
  if (label->cost > VP_COST_CEILING) {
    return true;
  }

  const vp_label *parent = &astar->labels.items[label->parent];
  uint32_t before = parent->cost + (label->blocks - parent->blocks) * astar->options.block_penalty;
  VP_ASSERT(before <= label->cost);
  uint64_t total = (uint64_t)before + vp_avoiding_cost(astar->avoidance, vp_label_pos(label), label->cost - before);
  label->cost = total > VP_COST_CEILING ? VP_COST_CEILING + 1 : (uint32_t)total;
  return true;
}
