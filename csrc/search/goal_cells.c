#include "search/goal_cells.h"

#include "base/status.h"

/* What is split into parts. */
static vp_box whole_of(const vp_resolved_goal *goal) {
  return goal->kind == VP_GOAL_MATERIAL ? vp_box_around(goal->pos, (int32_t)goal->radius) : goal->box;
}

bool vp_goal_cells_suit(const vp_goals *goals) {
  double parts = 0;
  for (uint32_t i = 0; i < goals->count; i++) {
    if (!vp_resolved_goal_bounded(&goals->items[i])) {
      return false;
    }
    parts += vp_box_volume(vp_box_chunks(whole_of(&goals->items[i])));
  }
  return parts <= VP_MOST_GOAL_PARTS;
}

/* False without memory. */
static bool add_parts(vp_memory *memory, vp_goal_cells *list, const vp_resolved_goal *goal, uint32_t number) {
  vp_box whole = whole_of(goal);
  vp_box chunks = vp_box_chunks(whole);
  bool has_blocks = goal->kind == VP_GOAL_MATERIAL;
  VP_EACH (chunk, chunks) {
    vp_box box = vp_box_intersection(whole, vp_chunk_box(chunk));
    if (has_blocks && vp_distance2(vp_box_nearest(box, goal->pos), goal->pos) > vp_within2(goal->radius)) {
      continue;
    }
    if (!VP_PUSH(memory, list->parts, (vp_goal_part){box, number, has_blocks})) {
      return false;
    }
  }
  return true;
}

bool vp_goal_cells_begin(vp_memory *memory, vp_goal_cells *list, const vp_goals *goals) {
  list->parts.count = 0;
  for (uint32_t i = 0; i < goals->count; i++) {
    if (!goals->items[i].impossible && !add_parts(memory, list, &goals->items[i], i)) {
      return false;
    }
  }
  return true;
}

vp_box vp_goal_part_positions(const vp_goals *goals, const vp_goal_part *part) {
  return part->has_blocks ? vp_positions_touching(goals->rules, part->box) : part->box;
}

/* ---- Opening a part ---- */

static vp_status add_parts_around_blocks(vp_goal_cells *list, const vp_goals *goals, vp_build_context *context,
                                         vp_goal_part part) {
  const vp_resolved_goal *goal = &goals->items[part.goal];
  bool may_hold = vp_resolved_goal_has_block_in(goals, goal, vp_chunk_of(part.box.min));
  VP_TRY(vp_view_report(goals->view, context->wanted));
  if (!may_hold) {
    return VP_OK;
  }

  VP_EACH (block, part.box) {
    if (!vp_resolved_goal_takes_block(goals, goal, block)) {
      continue;
    }
    vp_goal_part around = {.box = vp_positions_touching(goals->rules, (vp_box){block, block}), .goal = part.goal};
    if (!VP_PUSH(&goals->view->world->memory, list->parts, around)) {
      return VP_NO_MEMORY;
    }
  }
  return VP_OK;
}

vp_status vp_goal_cells_open(vp_goal_cells *list, const vp_goals *goals, vp_build_context *context, uint32_t number) {
  VP_ASSERT(number < list->parts.count);
  vp_goal_part part = list->parts.items[number];
  list->cells.count = 0;
  if (part.has_blocks) {
    return add_parts_around_blocks(list, goals, context, part);
  }

  VP_EACH (pos, part.box) {
    if (vp_resolved_goal_met(goals, &goals->items[part.goal], pos) &&
        !VP_PUSH(&goals->view->world->memory, list->cells, pos)) {
      return VP_NO_MEMORY;
    }
  }
  return vp_view_report(goals->view, context->wanted);
}

void vp_goal_cells_free(vp_memory *memory, vp_goal_cells *list) {
  VP_DISCARD(memory, list->parts);
  VP_DISCARD(memory, list->cells);
}
