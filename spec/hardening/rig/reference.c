/* Dijkstra's search over the fresh world's single moves. It knows no regions, estimates or passes, and no edits. */
#include <math.h>

#include "rig.h"

enum { MOST_MOVES = 512, MOST_QUEUED = 1 << 15 };

typedef struct {
  double cost;
  vp_pos pos;
} entry;

typedef struct {
  entry heap[MOST_QUEUED + MOST_MOVES];
  size_t count, pushed;
  double *costs; /* one more than the least so far, so that 0 is unreached */
} frontier;

static void push(frontier *f, entry added) {
  size_t at = f->count++;
  for (; at && f->heap[(at - 1) / 2].cost > added.cost; at = (at - 1) / 2) {
    f->heap[at] = f->heap[(at - 1) / 2];
  }
  f->heap[at] = added;
  f->pushed++;
}

static entry pop(frontier *f) {
  entry first = f->heap[0];
  entry last = f->heap[--f->count];
  size_t at = 0;
  for (size_t child; (child = 2 * at + 1) < f->count; at = child) {
    child += child + 1 < f->count && f->heap[child + 1].cost < f->heap[child].cost;
    if (f->heap[child].cost >= last.cost) {
      break;
    }
    f->heap[at] = f->heap[child];
  }
  f->heap[at] = last;
  return first;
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

static double flood(rig *rig, const trip *t, frontier *f) {
  vp_agent *agent = fresh_agent(rig, t->agent);
  vp_move moves[MOST_MOVES];
  uint32_t count;
  for (push(f, (entry){0, t->query.from}); f->count;) {
    entry at = pop(f);
    if (at.cost && at.cost + 1 > f->costs[index_in(rig->box, at.pos)]) {
      continue;
    }
    if (vp_agent_moves(agent, at.pos, moves, MOST_MOVES, &count) != VP_OK) {
      continue;
    }
    if (f->pushed > MOST_QUEUED || count > MOST_MOVES || at.cost > VP_MAX_PATH_COST / 2) {
      return -1;
    }
    for (uint32_t i = 0; i < t->query.goal_count; i++) {
      if (meets(&t->goals[i], at.pos)) {
        return at.cost;
      }
    }
    for (const vp_move *move = moves; move < moves + count; move++) {
      EXPECT(box_has(rig->box, move->to), "a move leads into the void");
      double cost = at.cost + move->cost;
      double *known = &f->costs[index_in(rig->box, move->to)];
      if ((*known && *known <= cost + 1) || (t->query.has_within && !box_has(t->query.within, move->to))) {
        continue;
      }
      *known = cost + 1;
      push(f, (entry){cost, move->to});
    }
  }
  return NO_WAY;
}

double reference_cost(rig *rig, const trip *t) {
  bool known = t->query.snap == VP_SNAP_NONE && !agent_edits(rig->agent_defs[t->agent]);
  for (uint32_t i = 0; i < t->query.goal_count; i++) {
    known &= t->goals[i].kind != VP_GOAL_TOUCH && t->goals[i].kind != VP_GOAL_MATERIAL;
  }
  if (!known) {
    return -1;
  }
  static frontier f;
  f.count = f.pushed = 0;
  f.costs = calloc(box_cells(rig->box), sizeof *f.costs);
  double cost = flood(rig, t, &f);
  free(f.costs);
  rig->counts.referenced += cost >= 0;
  return cost;
}

uint32_t reference_broken_step(rig *rig, uint32_t agent, const vp_path *path) {
  vp_move moves[MOST_MOVES];
  for (uint32_t step = 1, count; step < vp_path_length(path); step++) {
    vp_agent_moves(fresh_agent(rig, agent), vp_path_step(path, step - 1).pos, moves, MOST_MOVES, &count);
    bool listed = count > MOST_MOVES;
    while (!listed && count--) {
      listed = same_pos(moves[count].to, vp_path_step(path, step).pos);
    }
    if (!listed) {
      return step;
    }
  }
  return vp_path_length(path);
}
