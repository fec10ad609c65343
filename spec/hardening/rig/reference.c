/* Dijkstra's search over the fresh world's single moves. It knows no regions, heuristic or attempts, and no edits. */
#include <math.h>

#include "rig.h"

enum { MAX_MOVES = 512, MAX_QUEUED = 1 << 15 };

typedef struct {
  double cost;
  vp_pos pos;
} entry;

typedef struct {
  entry heap[MAX_QUEUED + MAX_MOVES];
  size_t count, pushed;
  double *costs; /* by cell: UNREACHED, or the stored_cost() of the least so far */
} frontier;

enum { UNREACHED = 0 };

static double stored_cost(double cost) {
  return cost + 1;
}

static void push(frontier *queue, entry added) {
  size_t at = queue->count;
  while (at > 0 && queue->heap[(at - 1) / 2].cost > added.cost) {
    queue->heap[at] = queue->heap[(at - 1) / 2];
    at = (at - 1) / 2;
  }
  queue->heap[at] = added;
  queue->count++;
  queue->pushed++;
}

static entry pop(frontier *queue) {
  entry first = queue->heap[0];
  queue->count--;
  entry last = queue->heap[queue->count];

  size_t at = 0;
  while (2 * at + 1 < queue->count) {
    size_t child = 2 * at + 1;
    if (child + 1 < queue->count && queue->heap[child + 1].cost < queue->heap[child].cost) {
      child++;
    }
    if (queue->heap[child].cost >= last.cost) {
      break;
    }
    queue->heap[at] = queue->heap[child];
    at = child;
  }
  queue->heap[at] = last;
  return first;
}

static double factor_at(const trip_def *trip, vp_pos pos) {
  double factor = 1;
  for (const vp_avoided_sphere *sphere = trip->avoid; sphere < trip->avoid + trip->query.avoid_count; sphere++) {
    double distance = hypot(hypot(pos.x - sphere->center.x, pos.y - sphere->center.y), pos.z - sphere->center.z);
    factor *= distance <= sphere->radius + 1e-9 ? sphere->cost : 1;
  }
  return factor;
}

static bool meets(const vp_goal *goal, vp_pos pos) {
  double dx = pos.x - goal->pos.x;
  double dy = pos.y - goal->pos.y;
  double dz = pos.z - goal->pos.z;
  double distance = sqrt(dx * dx + dy * dy + dz * dz);
  switch (goal->kind) {
  case VP_GOAL_COLUMN:
    return dx == 0 && dz == 0;
  case VP_GOAL_LEVEL:
    return dy == 0;
  case VP_GOAL_AWAY:
    return distance >= goal->radius;
  case VP_GOAL_NEAR:
    return distance <= goal->radius;
  default:
    return distance == 0;
  }
}

static bool meets_any(const trip_def *trip, vp_pos pos) {
  for (uint32_t i = 0; i < trip->query.goal_count; i++) {
    if (meets(&trip->goals[i], pos)) {
      return true;
    }
  }
  return false;
}

static void relax(const rig *rig, const trip_def *trip, frontier *queue, entry reached) {
  EXPECT(box_has(rig->box, reached.pos), "a move leads into the void");
  double *known = &queue->costs[index_in(rig->box, reached.pos)];
  bool improves = *known == UNREACHED || *known > stored_cost(reached.cost);
  bool allowed = !trip->query.has_within || box_has(trip->query.within, reached.pos);
  if (improves && allowed) {
    *known = stored_cost(reached.cost);
    push(queue, reached);
  }
}

static double dijkstra(rig *rig, const trip_def *trip, frontier *queue) {
  vp_agent *agent = fresh_agent(rig, trip->agent);
  vp_move moves[MAX_MOVES];
  uint32_t count;

  push(queue, (entry){0, trip->query.from});
  while (queue->count > 0) {
    entry at = pop(queue);
    bool is_stale = at.cost != 0 && stored_cost(at.cost) > queue->costs[index_in(rig->box, at.pos)];
    if (is_stale) {
      continue;
    }
    if (vp_agent_moves(agent, at.pos, moves, MAX_MOVES, &count) != VP_OK) {
      continue;
    }
    if (queue->pushed > MAX_QUEUED || count > MAX_MOVES || at.cost > VP_MAX_PATH_COST / 2.0) {
      return UNKNOWN_COST;
    }
    if (meets_any(trip, at.pos)) {
      return at.cost;
    }
    for (uint32_t i = 0; i < count; i++) {
      relax(rig, trip, queue, (entry){at.cost + moves[i].cost * factor_at(trip, moves[i].to), moves[i].to});
    }
  }
  return NO_PATH;
}

static bool can_answer(const rig *rig, const trip_def *trip) {
  for (uint32_t i = 0; i < trip->query.goal_count; i++) {
    if (trip->goals[i].kind == VP_GOAL_TOUCH || trip->goals[i].kind >= VP_GOAL_MATERIAL) {
      return false;
    }
  }
  const vp_agent_def *def = rig->agent_defs[trip->agent];
  return trip->query.snap == VP_SNAP_NONE && trip->query.assume_count == 0 && !trip->query.escape &&
         !agent_edits(def) && def->reserve == 0;
}

double reference_cost(rig *rig, const trip_def *trip) {
  if (!can_answer(rig, trip)) {
    return UNKNOWN_COST;
  }

  static frontier queue;
  queue.count = 0;
  queue.pushed = 0;
  queue.costs = calloc(box_cells(rig->box), sizeof *queue.costs);
  double cost = dijkstra(rig, trip, &queue);
  free(queue.costs);
  if (cost != UNKNOWN_COST) {
    rig->counts.referenced++;
  }
  return cost;
}

/* Also true if there are too many moves to tell. */
static bool is_move(vp_agent *agent, vp_pos from, vp_pos to) {
  vp_move moves[MAX_MOVES];
  uint32_t count;
  vp_agent_moves(agent, from, moves, MAX_MOVES, &count);
  if (count > MAX_MOVES) {
    return true;
  }
  for (uint32_t i = 0; i < count; i++) {
    if (same_pos(moves[i].to, to)) {
      return true;
    }
  }
  return false;
}

uint32_t reference_broken_step(rig *rig, uint32_t agent, const vp_path *path) {
  for (uint32_t step = 1; step < vp_path_length(path); step++) {
    bool escapes = strcmp(vp_path_step(path, step).action, "escape") == 0;
    if (!escapes && !is_move(fresh_agent(rig, agent), vp_path_step(path, step - 1).pos, vp_path_step(path, step).pos)) {
      return step;
    }
  }
  return vp_path_length(path);
}
