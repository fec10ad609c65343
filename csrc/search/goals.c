#include "search/goals.h"

#include "base/status.h"

vp_status vp_goals_learn_materials(vp_profile *profile, vp_goals *goals) {
  vp_world *world = profile->world;
  if (goals->material_count == world->materials.count) {
    return VP_OK;
  }
  for (vp_resolved_goal *resolved = goals->items; resolved < goals->items + goals->count; resolved++) {
    if (resolved->kind != VP_GOAL_MATERIAL) {
      continue;
    }
    uint8_t *materials = vp_alloc_zero(&world->memory, world->materials.count / 8 + 1);
    if (!materials) {
      return VP_NO_MEMORY;
    }
    for (uint32_t material = 0; material < world->materials.count; material++) {
      materials[material / 8] |=
          (uint8_t)(vp_agent_sees_tag(world, &profile->rules, (vp_material)material, resolved->tag) << material % 8);
    }
    vp_free(&world->memory, resolved->materials);
    resolved->materials = materials;
    resolved->material_count = world->materials.count;
  }
  goals->material_count = world->materials.count;
  return VP_OK;
}

static vp_status read_tag(vp_world *world, const char *tag, vp_resolved_goal *resolved) {
  if (!vp_name_valid(tag)) {
    return vp_refuse(world, "a material goal needs a tag");
  }
  resolved->tag = vp_intern(&world->memory, &world->symbols, tag);
  return resolved->tag == VP_NO_SYMBOL ? VP_NO_MEMORY : VP_OK;
}

vp_status vp_goals_read(vp_profile *profile, const vp_goal *given, vp_goals *goals) {
  vp_world *world = profile->world;
  goals->rules = &profile->rules;
  for (uint32_t i = 0; i < goals->count; i++) {
    vp_resolved_goal *resolved = &goals->items[i];
    if ((uint32_t)given[i].kind > VP_GOAL_MATERIAL) {
      return vp_refuse(world, "a goal is of no known kind");
    }
    *resolved = (vp_resolved_goal){.kind = given[i].kind, .pos = given[i].pos};
    VP_TRY(vp_check_pos(world, resolved->pos));
    if (resolved->kind == VP_GOAL_NEAR || resolved->kind == VP_GOAL_AWAY || resolved->kind == VP_GOAL_MATERIAL) {
      resolved->radius = given[i].radius;
    }
    if (resolved->kind != VP_GOAL_AWAY) {
      VP_TRY(vp_check_radius(world, resolved->radius));
    }
    if (!vp_between(resolved->radius, 0, VP_MAX_COORDINATE)) {
      return vp_refuse(world, "a distance must be from 0 to the limit of %d", VP_MAX_COORDINATE);
    }
    if (resolved->kind == VP_GOAL_MATERIAL) {
      VP_TRY(read_tag(world, given[i].tag, resolved));
    }
  }
  return vp_goals_learn_materials(profile, goals);
}

void vp_goals_free(vp_memory *memory, vp_goals *goals) {
  for (uint32_t i = 0; i < goals->count; i++) {
    vp_free(memory, goals->items[i].materials);
  }
}

static vp_box beside_body(const vp_rules *rules) {
  return vp_box_grow(rules->body, vp_box_around(vp_at(0, 0, 0), 1));
}

void vp_goals_set_boxes(vp_goals *goals, vp_pos start) {
  for (vp_resolved_goal *resolved = goals->items; resolved < goals->items + goals->count; resolved++) {
    if (resolved->kind == VP_GOAL_MATERIAL) {
      resolved->pos = start;
    }
    resolved->box = vp_resolved_goal_bounded(resolved) ? vp_box_around(resolved->pos, (int32_t)resolved->radius)
                                                       : vp_box_around(vp_at(0, 0, 0), INT32_MAX);
    if (resolved->kind == VP_GOAL_TOUCH || resolved->kind == VP_GOAL_MATERIAL) {
      resolved->box = vp_box_grow(resolved->box, vp_box_mirror(beside_body(goals->rules)));
    }
    if (resolved->kind == VP_GOAL_COLUMN) {
      resolved->box.min.x = resolved->box.max.x = resolved->pos.x,
      resolved->box.min.z = resolved->box.max.z = resolved->pos.z;
    }
    if (resolved->kind == VP_GOAL_LEVEL) {
      resolved->box.min.y = resolved->box.max.y = resolved->pos.y;
    }
  }
}

static bool has_tag(const vp_resolved_goal *resolved, vp_material material) {
  return material < resolved->material_count && resolved->materials[material / 8] >> material % 8 & 1;
}

static bool may_hold_material(const vp_goals *goals, const vp_resolved_goal *resolved, vp_box chunk) {
  vp_box chunks = vp_box_chunks(vp_box_grow(chunk, beside_body(goals->rules)));
  VP_EACH (near, chunks) {
    const vp_view_chunk *view_chunk = vp_view_chunk_at(goals->view, near);
    uint32_t count;
    const vp_material *palette = vp_chunk_data_palette(&view_chunk->data, &count);
    while (count && !has_tag(resolved, palette[count - 1])) {
      count--;
    }
    if (count || view_chunk->askable) {
      return true;
    }
  }
  return false;
}

static vp_pos farthest_corner(vp_box box, vp_pos from) {
  return vp_at((int64_t)from.x - box.min.x > (int64_t)box.max.x - from.x ? box.min.x : box.max.x,
               (int64_t)from.y - box.min.y > (int64_t)box.max.y - from.y ? box.min.y : box.max.y,
               (int64_t)from.z - box.min.z > (int64_t)box.max.z - from.z ? box.min.z : box.max.z);
}

static bool is_away(const vp_resolved_goal *resolved, vp_pos pos) {
  return (double)vp_distance2(pos, resolved->pos) >= resolved->radius * resolved->radius - 1e-9;
}

static bool may_hold(const vp_goals *goals, const vp_resolved_goal *resolved, vp_box chunk) {
  if (resolved->impossible || !vp_boxes_touch(resolved->box, chunk)) {
    return false;
  }
  if (resolved->kind == VP_GOAL_NEAR) {
    return vp_distance2(vp_box_nearest(chunk, resolved->pos), resolved->pos) <= vp_within2(resolved->radius);
  }
  if (resolved->kind == VP_GOAL_AWAY) {
    return is_away(resolved, farthest_corner(chunk, resolved->pos));
  }
  return resolved->kind != VP_GOAL_MATERIAL || may_hold_material(goals, resolved, chunk);
}

vp_status vp_goals_list(const vp_goals *goals, vp_memory *memory, vp_arena *arena, vp_search_tile *search_tile) {
  vp_box chunk = vp_chunk_box(vp_chunk_of(search_tile->corner));
  uint32_t count = 0;
  search_tile->goal_count = 0;
  for (uint32_t i = 0; i < goals->count; i++) {
    count += may_hold(goals, &goals->items[i], chunk);
  }
  if (count) {
    search_tile->goals = vp_arena_take(memory, arena, count * sizeof *search_tile->goals);
  }
  if ((count && !search_tile->goals) || goals->view->failed) {
    return VP_NO_MEMORY;
  }
  for (uint32_t i = 0; search_tile->goal_count < count; i++) {
    if (may_hold(goals, &goals->items[i], chunk)) {
      search_tile->goals[search_tile->goal_count++] = i;
    }
  }
  return VP_OK;
}

static bool shares_a_face(vp_box body, vp_pos cell) {
  return vp_distance2(vp_box_nearest(body, cell), cell) == 1;
}

static bool touches_material(const vp_goals *goals, const vp_resolved_goal *resolved, vp_pos pos) {
  vp_box body = vp_box_shift(goals->rules->body, pos);
  vp_box round = vp_box_shift(beside_body(goals->rules), pos);
  VP_EACH (cell, round) {
    if (!shares_a_face(body, cell) || vp_distance2(cell, resolved->pos) > vp_within2(resolved->radius)) {
      continue;
    }
    vp_view_chunk *view_chunk = vp_view_chunk_at(goals->view, vp_chunk_of(cell));
    vp_view_want(goals->view, view_chunk);
    if (has_tag(resolved, vp_chunk_data_get(view_chunk->data, vp_index_of(cell)))) {
      return true;
    }
  }
  return false;
}

bool vp_resolved_goal_met(const vp_goals *goals, const vp_resolved_goal *resolved, vp_pos pos) {
  if (!vp_box_has(resolved->box, pos)) {
    return false;
  }
  switch (resolved->kind) {
  case VP_GOAL_NEAR:
    return vp_distance2(pos, resolved->pos) <= vp_within2(resolved->radius);
  case VP_GOAL_TOUCH:
    return shares_a_face(vp_box_shift(goals->rules->body, pos), resolved->pos);
  case VP_GOAL_AWAY:
    return is_away(resolved, pos);
  case VP_GOAL_MATERIAL:
    return touches_material(goals, resolved, pos);
  default:
    return true;
  }
}

vp_status vp_goals_met(const vp_goals *goals, vp_run_context *run_context, const vp_search_tile *search_tile,
                       vp_pos pos, uint32_t *goal) {
  *goal = VP_NO_GOAL;
  for (uint32_t i = 0; i < search_tile->goal_count && *goal == VP_NO_GOAL; i++) {
    if (vp_resolved_goal_met(goals, &goals->items[search_tile->goals[i]], pos)) {
      *goal = search_tile->goals[i];
    }
  }
  return vp_view_report(goals->view, run_context->build.wanted);
}

static double distance_of(const vp_resolved_goal *resolved, vp_box box) {
  vp_pos nearest = vp_box_nearest(box, resolved->pos);
  switch (resolved->kind) {
  case VP_GOAL_AWAY:
    return resolved->radius - sqrt((double)vp_distance2(farthest_corner(box, resolved->pos), resolved->pos));
  case VP_GOAL_COLUMN:
    nearest.y = resolved->pos.y;
    break;
  case VP_GOAL_LEVEL:
    nearest = vp_at(resolved->pos.x, nearest.y, resolved->pos.z);
    break;
  default:
    break;
  }
  return sqrt((double)vp_distance2(nearest, resolved->pos)) - (resolved->kind == VP_GOAL_NEAR ? resolved->radius : 0);
}

double vp_goals_distance(const vp_goals *goals, vp_box box) {
  double least = HUGE_VAL;
  for (uint32_t i = 0; i < goals->count; i++) {
    if (goals->items[i].kind != VP_GOAL_MATERIAL || goals->count == 1) {
      least = fmin(least, distance_of(&goals->items[i], box));
    }
  }
  return least;
}
