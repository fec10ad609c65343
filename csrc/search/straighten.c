/* Takes the slack out of a path: windows of steps, short ones first, are replaced by the
 * straight line between their ends wherever that can be followed and costs less. */
#include "search/straighten.h"

#include <string.h>

#include "base/status.h"
#include "search/nodes.h"

enum { LONGEST_WINDOW = 256, SHORTEST_FLAT = 12, WORTH_TRYING = VP_ONE / 8 };
enum { MOST_ROUNDS = 3, STEPS_FOR_A_ROUND = 320 };

static const vp_arc *plain_arc(const vp_tile *tile, uint32_t cell, vp_pos by) {
  uint32_t node = vp_node_at(tile, cell);
  if (node == VP_NO_NODE) {
    return NULL;
  }
  VP_EACH_ARC (number, tile, node) {
    const vp_arc *arc = &tile->arcs[*number];
    if (arc->dx == by.x && arc->dy == by.y && arc->dz == by.z && !arc->edit) {
      return arc;
    }
  }
  return NULL;
}

/* Lines that cost the same in open space: the diagonal steps spread evenly, taken first, or taken last. */
typedef enum { EVEN, EARLY, LATE, PACES } pace;

static int32_t along(int32_t distance, int32_t step, int32_t steps, pace how) {
  int32_t length = vp_abs(distance);
  int32_t gone = how == EVEN    ? (2 * length * step + steps) / (2 * steps)
                 : how == EARLY ? vp_min(step, length)
                                : vp_max(0, step - steps + length);
  return distance < 0 ? -gone : gone;
}

/* Writes the line's steps, and gives how many; 0 if it is barred or no cheaper than `to` is now. */
static vp_status draw_line(vp_astar *astar, const vp_waypoint *from, const vp_waypoint *to, pace how, vp_waypoint *line,
                           uint32_t *count) {
  vp_pos span = vp_sub(to->pos, from->pos);
  int32_t steps = vp_max(vp_abs(span.x), vp_max(vp_abs(span.y), vp_abs(span.z)));
  vp_waypoint last = *from;
  vp_search_tile *search_tile;
  *count = 0;
  if (steps > to - from) {
    return VP_OK;
  }
  VP_TRY(vp_tile_set_fetch(&astar->tile_set, astar->run_context, vp_chunk_of(last.pos), &search_tile));
  for (int32_t step = 1; step <= steps; step++) {
    vp_pos next = vp_add(from->pos, vp_at(along(span.x, step, steps, how), along(span.y, step, steps, how),
                                          along(span.z, step, steps, how)));
    const vp_arc *arc = plain_arc(search_tile->tile, vp_index_of(last.pos), vp_sub(next, last.pos));
    if (!arc || (uint64_t)last.cost + arc->cost >= to->cost) {
      return VP_OK;
    }
    last = line[step - 1] =
        (vp_waypoint){next, last.cost + arc->cost,
                      astar->profile->rules.directed_moves.items[arc->directed_move].action, arc->feet, false};
    VP_TRY(vp_tile_set_near(&astar->tile_set, astar->run_context, search_tile, vp_sub(next, search_tile->corner),
                            &search_tile));
    if (search_tile->attempt != astar->attempt) {
      VP_TRY(vp_astar_enter_tile(astar, search_tile));
    }
    uint32_t goal = VP_NO_GOAL; /* a path ends at its first step that meets a goal */
    if (search_tile->goal_count && step < steps) {
      VP_TRY(vp_goals_met(astar->goals, astar->run_context, search_tile, next, &goal));
    }
    if (goal != VP_NO_GOAL || (astar->options.has_within && !vp_box_has(astar->options.within, next))) {
      return VP_OK;
    }
  }
  *count = (uint32_t)steps;
  return VP_OK;
}

static bool has_slack(const vp_astar *astar, const vp_waypoint *from, const vp_waypoint *to) {
  for (const vp_waypoint *step = from + 1; step <= to; step++) {
    if (step->is_link) {
      return false;
    }
  }
  return to->cost - from->cost >
         vp_bound_between(&astar->profile->bounds[0], (vp_box){from->pos, from->pos}, (vp_box){to->pos, to->pos}) +
             WORTH_TRYING;
}

/* Replaces the steps from `first` to `*last` by a line, if that can be done, and moves `*last` with them. */
static vp_status pull(vp_astar *astar, vp_waypoints *steps, uint32_t first, uint32_t *last) {
  vp_waypoint line[LONGEST_WINDOW];
  vp_waypoint *items = steps->items;
  uint32_t count = 0;
  if (!has_slack(astar, &items[first], &items[*last])) {
    return VP_OK;
  }
  for (pace how = EVEN; how < PACES && !count; how++) {
    VP_TRY(draw_line(astar, &items[first], &items[*last], how, line, &count));
  }
  if (!count) {
    return VP_OK;
  }
  uint32_t saved = items[*last].cost - line[count - 1].cost;
  uint32_t rest = steps->count - *last - 1;
  memcpy(items + first + 1, line, count * sizeof *line);
  memmove(items + first + 1 + count, items + *last + 1, rest * sizeof *line);
  *last = first + count;
  steps->count = *last + 1 + rest;
  for (uint32_t i = *last + 1; i < steps->count; i++) {
    items[i].cost -= saved;
  }
  return VP_OK;
}

static vp_status pull_windows(vp_astar *astar, vp_waypoints *steps, uint32_t window) {
  for (uint32_t first = 0; first + 2 < steps->count; first += window / 2) {
    uint32_t last = first + window < steps->count ? first + window : steps->count - 1;
    VP_TRY(pull(astar, steps, first, &last));
  }
  return VP_OK;
}

/* On open level ground, the side-step to a portal is plain to see. */
vp_status vp_straighten_flats(vp_astar *astar, vp_waypoints *steps) {
  for (uint32_t first = 0, last; first + SHORTEST_FLAT < steps->count; first = last + 1) {
    const vp_waypoint *items = steps->items;
    /* From the far end back, which on rough ground soon shows that no stretch starts before that. */
    for (last = first + SHORTEST_FLAT - 1; last > first && items[last].pos.y == items[last + 1].pos.y;) {
      last--;
    }
    if (items[last].pos.y != items[last + 1].pos.y) {
      continue;
    }
    for (last = first + SHORTEST_FLAT;
         last + 1 < steps->count && last - first < LONGEST_WINDOW && items[last + 1].pos.y == items[first].pos.y;) {
      last++;
    }
    VP_TRY(pull(astar, steps, first, &last));
  }
  return VP_OK;
}

vp_status vp_straighten(vp_astar *astar, vp_waypoints *steps) {
  static const uint32_t WINDOWS[] = {8, 24, 64, LONGEST_WINDOW, 96, 36, 12};
  for (size_t i = 0; i < sizeof WINDOWS / sizeof *WINDOWS; i++) {
    VP_TRY(pull_windows(astar, steps, WINDOWS[i]));
  }
  /* A path that was hard to find winds round much, and a little more time hardly shows. Each round has other windows,
   * so that the bends get other ends to be pulled from. */
  for (uint32_t round = 0; round < MOST_ROUNDS && astar->expansions >= (uint64_t)STEPS_FOR_A_ROUND << round; round++) {
    for (uint32_t window = 5 + round; window < LONGEST_WINDOW && window < 2 * steps->count;
         window += window / (3 + round) + 1) {
      VP_TRY(pull_windows(astar, steps, window));
    }
  }
  return VP_OK;
}
