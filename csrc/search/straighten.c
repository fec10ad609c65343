#include "search/straighten.h"

#include <string.h>

#include "base/status.h"
#include "base/tuning.h"
#include "search/nodes.h"

/* ---- Lines ---- */

/* Lines that cost the same in open space, by where their diagonal steps are. They are tried in this order. */
typedef enum { DIAGONALS_SPREAD, DIAGONALS_FIRST, DIAGONALS_LAST, LINE_SHAPES } line_shape;

/* How far along one axis a line of `step_count` steps has come after `step` of them. */
static int32_t progress_along(int32_t distance, int32_t step, int32_t step_count, line_shape shape) {
  int32_t length = vp_abs(distance);
  int32_t gone;
  if (shape == DIAGONALS_SPREAD) {
    gone = (2 * length * step + step_count) / (2 * step_count); /* rounded to the nearest */
  } else if (shape == DIAGONALS_FIRST) {
    gone = vp_min(step, length);
  } else {
    gone = vp_max(0, step - step_count + length);
  }
  return distance < 0 ? -gone : gone;
}

static vp_pos offset_along(vp_pos span, int32_t step, int32_t step_count, line_shape shape) {
  return vp_at(progress_along(span.x, step, step_count, shape), progress_along(span.y, step, step_count, shape),
               progress_along(span.z, step, step_count, shape));
}

/* The arc that moves a cell by this offset and edits nothing, or NULL. */
static const vp_arc *find_arc(const vp_tile *tile, uint32_t cell, vp_pos offset) {
  uint32_t node = vp_node_at(tile, cell);
  if (node == VP_NO_NODE) {
    return NULL;
  }
  VP_EACH_ARC (number, tile, node) {
    const vp_arc *arc = &tile->arcs[*number];
    if (vp_same(vp_arc_offset(arc), offset) && !arc->edit) {
      return arc;
    }
  }
  return NULL;
}

/* Moves `*search_tile` on to the one that holds `pos`, and sets whether a line may go there. It must stay within the
 * query's box, and only its last step may meet a goal, since a path ends at its first step that does. */
static vp_status enter_cell(vp_astar *astar, vp_search_tile **search_tile, vp_pos pos, bool is_last, bool *allowed) {
  vp_pos offset = vp_sub(pos, (*search_tile)->corner);
  VP_TRY(vp_tile_set_fetch_near(&astar->tile_set, astar->run_context, *search_tile, offset, search_tile));
  if ((*search_tile)->attempt != astar->attempt) {
    VP_TRY(vp_astar_enter_tile(astar, *search_tile));
  }

  uint32_t met = VP_NO_GOAL;
  if ((*search_tile)->goal_count && !is_last) {
    VP_TRY(vp_goals_met(astar->goals, astar->run_context, *search_tile, pos, &met));
  }
  bool is_inside = !astar->options.has_within || vp_box_has(astar->options.within, pos);
  *allowed = met == VP_NO_GOAL && is_inside;
  return VP_OK;
}

/* Writes the steps of a line between two steps of a path, and sets `*count` to how many. That is 0 if the line cannot
 * be followed, has more steps than the path, or is no cheaper. */
static vp_status draw_line(vp_astar *astar, const vp_waypoint *from, const vp_waypoint *to, line_shape shape,
                           vp_waypoint *line, uint32_t *count) {
  vp_pos span = vp_sub(to->pos, from->pos);
  int32_t step_count = vp_max(vp_abs(span.x), vp_max(vp_abs(span.y), vp_abs(span.z)));
  *count = 0;
  if (step_count > to - from) {
    return VP_OK;
  }

  vp_waypoint last = *from;
  vp_search_tile *search_tile;
  VP_TRY(vp_tile_set_fetch(&astar->tile_set, astar->run_context, vp_chunk_of(last.pos), &search_tile));
  for (int32_t step = 1; step <= step_count; step++) {
    vp_pos next = vp_add(from->pos, offset_along(span, step, step_count, shape));
    const vp_arc *arc = find_arc(search_tile->tile, vp_index_of(last.pos), vp_sub(next, last.pos));
    uint32_t cost = arc ? vp_avoiding_cost(astar->avoidance, next, arc->cost) : 0;
    if (!arc || (uint64_t)last.cost + cost >= to->cost) {
      return VP_OK;
    }

    bool allowed;
    VP_TRY(enter_cell(astar, &search_tile, next, step == step_count, &allowed));
    if (!allowed) {
      return VP_OK;
    }

    last = (vp_waypoint){.pos = next,
                         .cost = last.cost + cost,
                         .action = astar->profile->rules.directed_moves.items[arc->directed_move].action,
                         .feet = arc->feet,
                         .lacks_stance = arc->off_center};
    line[step - 1] = last;
  }
  *count = (uint32_t)step_count;
  return VP_OK;
}

/* ---- Windows ---- */

/* Whether a window has no link, and costs enough more than its lower bound. */
static bool has_slack(const vp_astar *astar, const vp_waypoint *from, const vp_waypoint *to) {
  for (const vp_waypoint *step = from + 1; step <= to; step++) {
    if (step->is_link) {
      return false;
    }
  }
  vp_box from_cell = {from->pos, from->pos};
  vp_box to_cell = {to->pos, to->pos};
  uint64_t least = vp_bound_between(&astar->profile->bounds[0], from_cell, to_cell);
  return to->cost - from->cost > least + VP_STRAIGHTEN_MIN_SLACK;
}

/* Puts a line in place of the steps after `first`, up to and including `last`. */
static void splice_line(vp_waypoints *steps, uint32_t first, uint32_t last, const vp_waypoint *line, uint32_t count) {
  vp_waypoint *items = steps->items;
  VP_ASSERT(first + count <= last && line[count - 1].cost < items[last].cost);
  VP_ASSERT(vp_same(line[count - 1].pos, items[last].pos));
  uint32_t saved = items[last].cost - line[count - 1].cost;
  uint32_t tail_start = first + 1 + count;
  uint32_t tail_count = steps->count - last - 1;

  memcpy(items + first + 1, line, count * sizeof *line);
  memmove(items + tail_start, items + last + 1, tail_count * sizeof *items);
  steps->count = tail_start + tail_count;
  for (uint32_t i = tail_start; i < steps->count; i++) {
    items[i].cost -= saved;
  }
}

/* Replaces the window from `first` to `*last` by a line, if that can be done, and moves `*last` with its step. */
static vp_status pull_window(vp_astar *astar, vp_waypoints *steps, uint32_t first, uint32_t *last) {
  VP_ASSERT(first < *last && *last < steps->count && *last - first <= VP_STRAIGHTEN_MAX_WINDOW);
  const vp_waypoint *from = &steps->items[first];
  const vp_waypoint *to = &steps->items[*last];
  if (!has_slack(astar, from, to)) {
    return VP_OK;
  }

  for (line_shape shape = DIAGONALS_SPREAD; shape < LINE_SHAPES; shape++) {
    vp_waypoint line[VP_STRAIGHTEN_MAX_WINDOW];
    uint32_t count;
    VP_TRY(draw_line(astar, from, to, shape, line, &count));
    if (count) {
      splice_line(steps, first, *last, line, count);
      *last = first + count;
      break;
    }
  }
  return VP_OK;
}

/* Each window overlaps the one before by half. */
static vp_status slide_window(vp_astar *astar, vp_waypoints *steps, uint32_t length) {
  VP_ASSERT(length >= 2);
  for (uint32_t first = 0; first + 2 < steps->count; first += length / 2) {
    uint32_t last = first + length < steps->count ? first + length : steps->count - 1;
    VP_TRY(pull_window(astar, steps, first, &last));
  }
  return VP_OK;
}

/* Slides ever longer windows, whose lengths differ from round to round. */
static vp_status run_extra_round(vp_astar *astar, vp_waypoints *steps, uint32_t round) {
  uint32_t length = VP_STRAIGHTEN_FIRST_WINDOW + round;
  while (length < VP_STRAIGHTEN_MAX_WINDOW && length < 2 * steps->count) {
    VP_TRY(slide_window(astar, steps, length));
    length += length / (VP_STRAIGHTEN_WINDOW_GROWTH + round) + 1;
  }
  return VP_OK;
}

vp_status vp_straighten(vp_astar *astar, vp_waypoints *steps) {
  static const uint32_t LENGTHS[] = {VP_STRAIGHTEN_WINDOWS};
  for (size_t i = 0; i < sizeof LENGTHS / sizeof *LENGTHS; i++) {
    VP_TRY(slide_window(astar, steps, LENGTHS[i]));
  }

  for (uint32_t round = 0; round < VP_STRAIGHTEN_EXTRA_ROUNDS; round++) {
    if (astar->expansions < (uint64_t)VP_STRAIGHTEN_ROUND_EXPANSIONS << round) {
      break;
    }
    VP_TRY(run_extra_round(astar, steps, round));
  }
  return VP_OK;
}

/* ---- Level stretches ---- */

/* The first step, from `first` on, of the level stretch that ends at `last`. */
static uint32_t start_of_flat(const vp_waypoints *steps, uint32_t first, uint32_t last) {
  uint32_t start = last;
  while (start > first && steps->items[start - 1].pos.y == steps->items[start].pos.y) {
    start--;
  }
  return start;
}

/* The last step of the level stretch from `first` to at least `last`, as far as one window goes. */
static uint32_t end_of_flat(const vp_waypoints *steps, uint32_t first, uint32_t last) {
  int32_t y = steps->items[first].pos.y;
  while (last + 1 < steps->count && last - first < VP_STRAIGHTEN_MAX_WINDOW && steps->items[last + 1].pos.y == y) {
    last++;
  }
  return last;
}

vp_status vp_straighten_flats(vp_astar *astar, vp_waypoints *steps) {
  uint32_t first = 0;
  while (first + VP_STRAIGHTEN_MIN_FLAT < steps->count) {
    /* Looking back from the far end soon shows, on rough ground, that no stretch starts before it. */
    uint32_t last = first + VP_STRAIGHTEN_MIN_FLAT;
    uint32_t start = start_of_flat(steps, first, last);
    if (start > first) {
      first = start;
      continue;
    }

    last = end_of_flat(steps, first, last);
    VP_TRY(pull_window(astar, steps, first, &last));
    first = last + 1;
  }
  return VP_OK;
}
