#include "query/corridor.h"

#include "query/build_path.h"
#include "query/plan.h"
#include "query/walk_first.h"
#include "tile/discounts.h"

/* A bound on the cost from the start to the goal, with no discount. */
static uint64_t plain_estimate(const vp_search *search, const vp_resolved_goal *goal) {
  vp_pos start = search->progress.start;
  return vp_bound_between(&search->profile->bounds[0], (vp_box){start, start}, goal->box);
}

/* In cells, to each side. The cheapest way to a road that lies `width` to one side, along it and back, costs
 * factor * estimate + 2 * width * sqrt(1 - factor^2) * (the cost of a cell). */
static int32_t width_of(const vp_search *search, double factor) {
  double estimate = INFINITY;
  for (uint32_t i = 0; i < search->goals.count; i++) {
    estimate = fmin(estimate, (double)plain_estimate(search, &search->goals.items[i]));
  }
  double cost = vp_path_fixed_cost(search->fallback_path);
  double worth_beating = cost - cost / VP_CORRIDOR_SAVING_SHARE;
  double cell_cost = fmax(1, (double)vp_bound_cost(&search->profile->bounds[0], 1, 0, 0));

  double there_and_back = (worth_beating - factor * estimate) / fmax(sqrt(1 - factor * factor), 0.25);
  return (int32_t)fmax(0, fmin(there_and_back / (2 * cell_cost), VP_CORRIDOR_MOST_WIDTH));
}

/* Those of the chunks in which the query may pay a move's cost. Its floors may lie just under `within`. */
static vp_box allowed_part(const vp_query *query, vp_box chunks) {
  const vp_box with_floor = {{0, -1, 0}, {0, 0, 0}};
  return query->has_within ? vp_box_intersection(chunks, vp_box_chunks(vp_box_grow(query->within, with_floor)))
                           : chunks;
}

/* Looks within `width` of the box on the map, one row of chunks at a time. */
static vp_status look_around(vp_search *search, vp_run_context *context, vp_box box, int32_t width, bool *found) {
  vp_corridor_cursor *cursor = &search->progress.corridor;
  int32_t height = vp_min(width, VP_CORRIDOR_MOST_HEIGHT);
  vp_box around = vp_box_grow(box, (vp_box){{-width, -height, -width}, {width, height, width}});
  vp_box chunks = vp_box_chunks(around);

  while (!*found && chunks.min.z + cursor->row <= chunks.max.z) {
    vp_box row = chunks;
    row.min.z += cursor->row;
    row.max.z = row.min.z;
    double gap = vp_gap(box.min.z, box.max.z, row.min.z * VP_CHUNK, row.min.z * VP_CHUNK + VP_CHUNK - 1);
    int32_t half_chord = (int32_t)sqrt((double)width * width - gap * gap);
    row.min.x = vp_div16(box.min.x - half_chord);
    row.max.x = vp_div16(box.max.x + half_chord);
    row = allowed_part(&search->query, row);

    if (!vp_box_empty(row)) {
      VP_TRY(vp_check_time(context));
      VP_TRY(vp_find_discount(&context->build, search->traits, row, found));
    }
    cursor->row++;
  }
  cursor->row = 0;
  return VP_OK;
}

static vp_status look_along_path(vp_search *search, vp_run_context *context, int32_t width, bool *found) {
  vp_corridor_cursor *cursor = &search->progress.corridor;
  const vp_waypoints *steps = &search->fallback_path->steps;
  uint32_t piece_length = (uint32_t)vp_max(width / 2, VP_CHUNK);

  while (!*found && cursor->step < steps->count) {
    vp_pos first = steps->items[cursor->step].pos;
    vp_box piece = {first, first};
    uint32_t next = cursor->step + 1;
    for (; next < steps->count && next - cursor->step < piece_length; next++) {
      vp_pos pos = steps->items[next].pos;
      if (!vp_box_has(vp_box_around(first, (int32_t)piece_length), pos)) {
        break;
      }
      piece = vp_box_union(piece, (vp_box){pos, pos});
    }
    VP_TRY(look_around(search, context, piece, width, found));
    cursor->step = next;
  }
  return VP_OK;
}

/* A road may lead to another goal, or to another part of the same one. */
static vp_status look_around_goals(vp_search *search, vp_run_context *context, double factor, int32_t width,
                                   bool *found) {
  vp_corridor_cursor *cursor = &search->progress.corridor;
  for (; !*found && cursor->goal < search->goals.count; cursor->goal++) {
    const vp_resolved_goal *goal = &search->goals.items[cursor->goal];
    if (factor * (double)plain_estimate(search, goal) < vp_path_fixed_cost(search->fallback_path)) {
      VP_TRY(look_around(search, context, goal->box, width, found));
    }
  }
  return VP_OK;
}

vp_status vp_stage_corridor(vp_search *search, vp_run_context *context) {
  vp_progress *progress = &search->progress;
  VP_ASSERT(progress->discounts == VP_DISCOUNTS_IGNORED && search->fallback_path);
  double factor = (double)vp_plan_discount(search) / VP_ONE;
  int32_t width = width_of(search, factor);

  bool found = false;
  VP_TRY(look_along_path(search, context, width, &found));
  VP_TRY(look_around_goals(search, context, factor, width, &found));

  progress->discounts = found ? VP_DISCOUNTS_COUNTED : VP_DISCOUNTS_NONE;
  if (vp_rules_edit_terrain(&search->profile->rules)) {
    vp_walk_after_corridor(search);
  } else if (found) {
    vp_seek_cheaper_path(search, VP_FOR_DISCOUNT);
  } else {
    vp_improve_or_answer(search);
  }
  return VP_OK;
}
