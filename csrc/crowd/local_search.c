#include "crowd/local_search.h"

#include "base/status.h"
#include "crowd/ground.h"

/* A key of the queue has the cost and estimate in this many parts of a cell, above the number of its node. */
enum { KEY_PARTS = 1024, NODE_BITS = 24 };

/* The length of the shortest way by moves to any of the 26 neighbours. */
static double octile_distance(vp_point a, vp_point b) {
  static const double SECOND = 0.4142; /* the square root of 2, less 1 */
  static const double THIRD = 0.3178;  /* that of 3, less that of 2 */
  double x = fabs(a.x - b.x);
  double y = fabs(a.y - b.y);
  double z = fabs(a.z - b.z);
  double most = vp_most(x, vp_most(y, z));
  double least = vp_least(x, vp_least(y, z));
  return most + SECOND * (x + y + z - most - least) + THIRD * least;
}

static double promise_of(const vp_local_search *search, const vp_local_node *node) {
  return node->cost + search->pull * octile_distance(node->feet, search->target);
}

double vp_cost_of_turning(vp_pos first, vp_pos second, vp_pos third) {
  int64_t x = (int64_t)first.x + third.x - 2 * (int64_t)second.x;
  int64_t z = (int64_t)first.z + third.z - 2 * (int64_t)second.z;
  return VP_CROWD_COST_OF_TURNING * ((double)x * (double)x + (double)z * (double)z);
}

vp_local_node vp_local_start(const vp_member *member) {
  vp_point feet = vp_end_of_claim(member);
  return (vp_local_node){.cell = vp_step_before(member, member->claimed)->cell,
                         .feet = feet,
                         .parent = VP_NO_ITEM,
                         .seconds = vp_apart(member->feet, feet) / member->speed};
}

/* Makes this the way to its cell. `entry` is that cell's, or NULL. */
static vp_status open_node(const vp_local_search *search, const vp_entry *entry, const vp_local_node *node) {
  static const double HIGHEST_KEY = 1e12;
  vp_crowd *crowd = search->member->crowd;
  vp_memory *memory = &crowd->world->memory;
  uint32_t number = entry ? entry->value - 1 : crowd->nodes.count;
  if (entry) {
    crowd->nodes.items[number] = *node;
  } else if (!VP_PUSH(memory, crowd->nodes, *node) || !vp_map_add(memory, &crowd->node_index, node->cell, number + 1)) {
    return VP_NO_MEMORY;
  }
  VP_ASSERT(number < 1u << NODE_BITS);
  uint64_t key = (uint64_t)vp_least(promise_of(search, node) * KEY_PARTS, HIGHEST_KEY);
  return vp_heap_push(memory, &crowd->open, key << NODE_BITS | number) ? VP_OK : VP_NO_MEMORY;
}

/* A node that is being expanded. It is a copy, since the array of nodes may move. */
typedef struct {
  vp_local_node node;
  uint32_t number;
  vp_pos came_from;
  vp_hull body;
} expansion;

static vp_status try_arc(vp_local_search *search, const expansion *from, const vp_arc *arc) {
  const vp_member *member = search->member;
  const vp_crowd *crowd = member->crowd;
  const vp_box *body = &member->agent->profile->rules.body;
  double off_centre = (body->min.x + body->max.x) / 2.0;
  vp_pos cell = vp_add(from->node.cell, vp_arc_offset(arc));
  vp_local_node to = {.cell = cell, .parent = from->number, .move_cost = arc->cost};
  to.action = member->agent->profile->rules.directed_moves.items[arc->directed_move].action;
  to.feet = (vp_point){cell.x + off_centre, cell.y - 0.5 + (double)arc->feet / VP_SIXTEENTHS, cell.z + off_centre};
  to.cost = from->node.cost + arc->cost / (VP_ONE * search->rate);
  to.cost += vp_same(from->came_from, from->node.cell) ? 0 : vp_cost_of_turning(from->came_from, from->node.cell, cell);
  if (promise_of(search, &to) >= search->best) {
    return VP_OK;
  }

  const vp_entry *entry = vp_map_find(&crowd->node_index, cell);
  const vp_local_node *known = entry ? &crowd->nodes.items[entry->value - 1] : NULL;
  if (known && (known->is_closed || known->cost <= to.cost)) {
    return VP_OK;
  }

  to.seconds = from->node.seconds + vp_apart(from->node.feet, to.feet) / member->speed;
  vp_hull room = from->body;
  vp_hull_extend(&room, member->size, to.feet);
  vp_local_move move = {&from->node, &to, {&from->body, &room, from->node.feet, from->node.feet, to.feet}};
  to.cost += search->price(search, &move);
  if (promise_of(search, &to) >= search->best || (known && known->cost <= to.cost)) {
    return VP_OK;
  }
  return open_node(search, entry, &to);
}

static bool has_move(const vp_member *member, vp_ground ground, vp_pos by) {
  VP_EACH_ARC (number, ground.tile, ground.node) {
    const vp_arc *arc = &ground.tile->arcs[*number];
    if (vp_same(vp_arc_offset(arc), by) && vp_is_crowd_move(member, arc)) {
      return true;
    }
  }
  return false;
}

/* A zone bars only the moves that end in it, so a diagonal could cut its corner. */
static bool may_cut_zone(const vp_member *member, vp_ground ground, const vp_arc *arc) {
  if (member->crowd->world->zones.count == 0) {
    return false;
  }
  if (arc->dx != 0 && arc->dz != 0) {
    return !has_move(member, ground, vp_at(arc->dx, arc->dy, 0)) ||
           !has_move(member, ground, vp_at(0, arc->dy, arc->dz));
  }
  bool is_slanted = arc->dy != 0 && (arc->dx != 0 || arc->dz != 0) &&
                    member->agent->profile->rules.directed_moves.items[arc->directed_move].sweeps_box;
  return is_slanted &&
         (!has_move(member, ground, vp_at(0, arc->dy, 0)) || !has_move(member, ground, vp_at(arc->dx, 0, arc->dz)));
}

static expansion expansion_of(const vp_member *member, uint32_t number) {
  const vp_local_node *nodes = member->crowd->nodes.items;
  expansion made = {nodes[number], number, nodes[number].cell, vp_hull_at(member->size, nodes[number].feet)};
  if (made.node.parent != VP_NO_ITEM) {
    made.came_from = nodes[made.node.parent].cell;
  } else if (member->claimed > 0) {
    made.came_from = vp_step_before(member, member->claimed - 1)->cell;
  }
  return made;
}

/* Scores the node and follows its arcs, unless there is no way back from it. */
static vp_status expand(vp_local_search *search, uint32_t number, uint32_t *best) {
  const vp_member *member = search->member;
  vp_local_node *node = &member->crowd->nodes.items[number];
  expansion from = expansion_of(member, number);
  vp_ground ground;
  VP_TRY(vp_ground_at(member, node->cell, &ground));
  bool is_start = node->parent == VP_NO_ITEM;
  if (ground.node == VP_NO_NODE || !(is_start || has_move(member, ground, vp_sub(from.came_from, node->cell)))) {
    node->cost = HUGE_VAL;
    return VP_OK;
  }

  node->is_closed = true;
  node->is_narrow = vp_is_narrow(member, ground);
  vp_list_neighbours(member, &from.body, 1);
  double score = search->score(search, node);
  if (score < search->best) {
    search->best = score;
    *best = number;
  }
  VP_EACH_ARC (arc_number, ground.tile, ground.node) {
    const vp_arc *arc = &ground.tile->arcs[*arc_number];
    if (vp_is_crowd_move(member, arc) && !may_cut_zone(member, ground, arc)) {
      VP_TRY(try_arc(search, &from, arc));
    }
  }
  return VP_OK;
}

static vp_status write_route(vp_crowd *crowd, uint32_t end) {
  uint32_t count = 0;
  for (uint32_t i = end; i != VP_NO_ITEM; i = crowd->nodes.items[i].parent) {
    count++;
  }
  if (!VP_RESERVE(&crowd->world->memory, crowd->route, count)) {
    return VP_NO_MEMORY;
  }
  crowd->route.count = count;
  for (uint32_t i = end; i != VP_NO_ITEM; i = crowd->nodes.items[i].parent) {
    count--;
    const vp_local_node *node = &crowd->nodes.items[i];
    vp_way_step *step = &crowd->route.items[count];
    *step = (vp_way_step){.cell = node->cell, .index = VP_OFF_PATH, .cost = node->move_cost, .action = node->action};
    vp_set_feet(step, node->feet);
  }
  return VP_OK;
}

vp_status vp_search_locally(vp_local_search *search) {
  vp_crowd *crowd = search->member->crowd;
  crowd->nodes.count = 0;
  crowd->open.count = 0;
  vp_map_clear(&crowd->world->memory, &crowd->node_index);
  vp_local_node start = vp_local_start(search->member);
  VP_TRY(open_node(search, NULL, &start));

  uint32_t best = VP_NO_ITEM;
  uint32_t work = 0;
  while (crowd->open.count > 0 && work < search->work) {
    uint32_t number = (uint32_t)(vp_heap_pop(&crowd->open) & ((1u << NODE_BITS) - 1));
    const vp_local_node *node = &crowd->nodes.items[number];
    if (node->is_closed || node->cost == HUGE_VAL) {
      continue;
    }
    if (promise_of(search, node) >= search->best) {
      break;
    }
    VP_TRY(expand(search, number, &best));
    work++;
  }
  crowd->work_left -= work;
  return best == VP_NO_ITEM ? VP_NOT_FOUND : write_route(crowd, best);
}
