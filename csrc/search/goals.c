#include "search/goals.h"

#include "base/status.h"

/* Of the agent's height. The manual states it. */
#define EYE_SHARE 0.9

/* The offsets from the agent's position of its body and of the cells next to that. */
static vp_box around_body(const vp_rules *rules) {
  return vp_box_grow(rules->body, vp_box_around(vp_at(0, 0, 0), 1));
}

vp_box vp_positions_touching(const vp_rules *rules, vp_box blocks) {
  return vp_box_grow(blocks, vp_box_mirror(around_body(rules)));
}

/* ---- Setting up ---- */

static vp_status list_tagged_materials(vp_profile *profile, vp_resolved_goal *goal) {
  vp_world *world = profile->world;
  uint8_t *materials = vp_alloc_zero(&world->memory, world->materials.count / 8 + 1);
  if (!materials) {
    return VP_NO_MEMORY;
  }
  for (uint32_t material = 0; material < world->materials.count; material++) {
    if (vp_agent_sees_tag(world, &profile->rules, (vp_material)material, goal->tag)) {
      materials[material / 8] |= (uint8_t)(1u << material % 8);
    }
  }

  vp_free(&world->memory, goal->materials);
  goal->materials = materials;
  goal->material_count = world->materials.count;
  return VP_OK;
}

vp_status vp_goals_learn_materials(vp_profile *profile, vp_goals *goals) {
  uint32_t material_count = profile->world->materials.count;
  if (goals->material_count == material_count) {
    return VP_OK;
  }

  for (uint32_t i = 0; i < goals->count; i++) {
    if (goals->items[i].kind == VP_GOAL_MATERIAL) {
      VP_TRY(list_tagged_materials(profile, &goals->items[i]));
    }
  }
  goals->material_count = material_count;
  return VP_OK;
}

vp_status vp_check_offset(vp_world *world, vp_point offset) {
  if (!vp_between(offset.x, -0.5, 0.5) || !vp_between(offset.y, -0.5, 0.5) || !vp_between(offset.z, -0.5, 0.5)) {
    return vp_refuse(world, "an offset within a cell must be from -0.5 to 0.5");
  }
  return VP_OK;
}

static vp_status read_tag(vp_world *world, const char *tag, vp_resolved_goal *goal) {
  if (!vp_name_valid(tag)) {
    return vp_refuse(world, "a material goal needs a tag");
  }
  goal->tag = vp_intern(&world->memory, &world->symbols, tag);
  return goal->tag == VP_NO_SYMBOL ? VP_NO_MEMORY : VP_OK;
}

static vp_status read_except(vp_world *world, const vp_goal *given, vp_resolved_goal *goal) {
  if (given->except_count == 0) {
    return VP_OK;
  }
  if (!given->except || given->except_count > VP_MAX_LISTED_CELLS) {
    return vp_refuse(world, "except is malformed, or past the limit of %d cells", VP_MAX_LISTED_CELLS);
  }
  goal->except = vp_alloc(&world->memory, sizeof *goal->except);
  if (!goal->except) {
    return VP_NO_MEMORY;
  }

  *goal->except = VP_MAP_OF(vp_entry);
  for (uint32_t i = 0; i < given->except_count; i++) {
    VP_TRY(vp_check_pos(world, given->except[i]));
    if (!vp_map_put(&world->memory, goal->except, given->except[i], true)) {
      return VP_NO_MEMORY;
    }
  }
  return VP_OK;
}

static vp_status read_goal(vp_world *world, const vp_goal *given, vp_resolved_goal *goal) {
  if ((uint32_t)given->kind > VP_GOAL_REACH) {
    return vp_refuse(world, "a goal is of no known kind");
  }
  *goal = (vp_resolved_goal){.kind = given->kind, .pos = given->pos, .offset = given->offset};
  VP_TRY(vp_check_pos(world, goal->pos));
  VP_TRY(vp_check_offset(world, goal->offset));

  if (goal->kind == VP_GOAL_NEAR || goal->kind == VP_GOAL_AWAY || vp_resolved_goal_reads_cells(goal)) {
    goal->radius = given->radius;
  }
  if (goal->kind != VP_GOAL_AWAY) {
    VP_TRY(vp_check_radius(world, goal->radius));
  }
  if (!vp_between(goal->radius, 0, VP_MAX_COORDINATE)) {
    return vp_refuse(world, "a distance must be from 0 to the limit of %d", VP_MAX_COORDINATE);
  }

  if (goal->kind != VP_GOAL_MATERIAL) {
    return VP_OK;
  }
  VP_TRY(read_tag(world, given->tag, goal));
  return read_except(world, given, goal);
}

vp_status vp_goals_read(vp_profile *profile, const vp_goal *given, vp_goals *goals) {
  goals->rules = &profile->rules;
  for (uint32_t i = 0; i < goals->count; i++) {
    VP_TRY(read_goal(profile->world, &given[i], &goals->items[i]));
  }
  return vp_goals_learn_materials(profile, goals);
}

vp_reach vp_resolved_goal_reach(const vp_goals *goals, const vp_resolved_goal *goal) {
  double by_default = EYE_SHARE * goals->rules->height / VP_SIXTEENTHS;
  return (vp_reach){goal->pos, goal->radius, goals->eye_height > 0 ? goals->eye_height : by_default};
}

static vp_box box_of(const vp_goals *goals, const vp_resolved_goal *goal) {
  const vp_rules *rules = goals->rules;
  vp_pos pos = goal->pos;
  switch (goal->kind) {
  case VP_GOAL_REACH:
    return vp_reach_box(rules, vp_resolved_goal_reach(goals, goal));
  case VP_GOAL_AWAY:
    return vp_box_around(vp_at(0, 0, 0), INT32_MAX);
  case VP_GOAL_COLUMN:
    return (vp_box){{pos.x, -INT32_MAX, pos.z}, {pos.x, INT32_MAX, pos.z}};
  case VP_GOAL_LEVEL:
    return (vp_box){{-INT32_MAX, pos.y, -INT32_MAX}, {INT32_MAX, pos.y, INT32_MAX}};
  case VP_GOAL_TOUCH:
  case VP_GOAL_MATERIAL:
    return vp_positions_touching(rules, vp_box_around(pos, (int32_t)goal->radius));
  default:
    return vp_box_around(pos, (int32_t)goal->radius);
  }
}

void vp_goals_set_boxes(vp_goals *goals, vp_pos start) {
  for (uint32_t i = 0; i < goals->count; i++) {
    vp_resolved_goal *goal = &goals->items[i];
    if (goal->kind == VP_GOAL_MATERIAL) {
      goal->pos = start;
    }
    goal->box = box_of(goals, goal);
  }
}

void vp_goals_free(vp_memory *memory, vp_goals *goals) {
  for (uint32_t i = 0; i < goals->count; i++) {
    vp_free(memory, goals->items[i].materials);
    if (goals->items[i].except) {
      vp_map_free(memory, goals->items[i].except);
      vp_free(memory, goals->items[i].except);
    }
  }
}

/* ---- Whether a cell meets a goal ---- */

static bool has_tag(const vp_resolved_goal *goal, vp_material material) {
  return material < goal->material_count && (goal->materials[material / 8] >> material % 8 & 1);
}

/* The slack absorbs the error of decimal fractions. */
static bool is_away(const vp_resolved_goal *goal, vp_pos pos) {
  return (double)vp_distance2(pos, goal->pos) >= goal->radius * goal->radius - 1e-9;
}

static bool is_within_radius(const vp_resolved_goal *goal, vp_pos pos) {
  return vp_distance2(pos, goal->pos) <= vp_within2(goal->radius);
}

static bool shares_a_face(vp_box body, vp_pos cell) {
  return vp_distance2(vp_box_nearest(body, cell), cell) == 1;
}

bool vp_resolved_goal_takes_block(const vp_goals *goals, const vp_resolved_goal *goal, vp_pos block) {
  vp_view_chunk *chunk = vp_view_chunk_at(goals->view, vp_chunk_of(block));
  vp_view_want(goals->view, chunk);
  bool is_tagged = has_tag(goal, vp_chunk_data_get(chunk->data, vp_index_of(block)));
  return is_tagged && !(goal->except && vp_map_find(goal->except, block));
}

/* Looks from the layer `lowest` up, relative to the feet. */
static bool find_touched(const vp_goals *goals, const vp_resolved_goal *goal, vp_pos pos, int32_t lowest,
                         vp_pos *block) {
  vp_box body = vp_box_shift(goals->rules->body, pos);
  vp_box around = vp_box_shift(around_body(goals->rules), pos);
  around.min.y = pos.y + lowest;
  VP_EACH (cell, around) {
    if (shares_a_face(body, cell) && is_within_radius(goal, cell) && vp_resolved_goal_takes_block(goals, goal, cell)) {
      *block = cell;
      return true;
    }
  }
  return false;
}

/* Of several, one that is not underfoot is the safer to dig. */
bool vp_resolved_goal_target(const vp_goals *goals, const vp_resolved_goal *goal, vp_pos pos, vp_pos *target) {
  if (goal->kind == VP_GOAL_MATERIAL) {
    return find_touched(goals, goal, pos, 0, target) || find_touched(goals, goal, pos, -1, target);
  }
  *target = goal->pos;
  return goal->kind == VP_GOAL_TOUCH || goal->kind == VP_GOAL_REACH;
}

static bool can_reach(const vp_goals *goals, const vp_resolved_goal *goal, vp_pos pos) {
  vp_cell_eval eval = {.rules = goals->rules, .traits = *goals->traits, .view = goals->view};
  vp_view_set_asking(goals->view, true);
  bool can = vp_within_reach(&eval, pos, vp_resolved_goal_reach(goals, goal));
  vp_view_set_asking(goals->view, false);
  return can;
}

bool vp_resolved_goal_met(const vp_goals *goals, const vp_resolved_goal *goal, vp_pos pos) {
  if (!vp_box_has(goal->box, pos) || vp_goals_exclude(goals, pos)) {
    return false;
  }
  switch (goal->kind) {
  case VP_GOAL_NEAR:
    return is_within_radius(goal, pos);
  case VP_GOAL_TOUCH:
    return shares_a_face(vp_box_shift(goals->rules->body, pos), goal->pos);
  case VP_GOAL_AWAY:
    return is_away(goal, pos);
  case VP_GOAL_MATERIAL:
    return find_touched(goals, goal, pos, -1, &(vp_pos){0});
  case VP_GOAL_REACH:
    return can_reach(goals, goal, pos);
  default:
    return true;
  }
}

uint32_t vp_goals_first_met(const vp_goals *goals, vp_pos pos) {
  for (uint32_t i = 0; i < goals->count; i++) {
    if (!goals->items[i].impossible && vp_resolved_goal_met(goals, &goals->items[i], pos)) {
      return i;
    }
  }
  return VP_NO_GOAL;
}

vp_status vp_goals_met(const vp_goals *goals, vp_run_context *run_context, const vp_search_tile *search_tile,
                       vp_pos pos, uint32_t *met) {
  *met = VP_NO_GOAL;
  for (uint32_t i = 0; i < search_tile->goal_count; i++) {
    uint32_t index = search_tile->goals[i];
    VP_ASSERT(index < goals->count);
    if (vp_resolved_goal_met(goals, &goals->items[index], pos)) {
      *met = index;
      break;
    }
  }
  return vp_view_report(goals->view, run_context->build.wanted);
}

/* ---- Whether a chunk might hold such a cell ---- */

static bool palette_has_tag(const vp_resolved_goal *goal, const vp_view_chunk *chunk) {
  uint32_t count;
  const vp_material *palette = vp_chunk_data_palette(&chunk->data, &count);
  for (uint32_t i = 0; i < count; i++) {
    if (has_tag(goal, palette[i])) {
      return true;
    }
  }
  return false;
}

bool vp_resolved_goal_has_block_in(const vp_goals *goals, const vp_resolved_goal *goal, vp_pos chunk) {
  vp_view_chunk *seen = vp_view_chunk_at(goals->view, chunk);
  vp_view_want(goals->view, seen);
  return palette_has_tag(goal, seen);
}

/* A chunk that may yet be loaded may hold anything. */
static bool may_touch_material(const vp_goals *goals, const vp_resolved_goal *goal, vp_box cells) {
  vp_box chunks = vp_box_chunks(vp_box_grow(cells, around_body(goals->rules)));
  VP_EACH (near, chunks) {
    const vp_view_chunk *chunk = vp_view_chunk_at(goals->view, near);
    if (palette_has_tag(goal, chunk) || chunk->askable) {
      return true;
    }
  }
  return false;
}

static int32_t farther_end(int32_t low, int32_t high, int32_t from) {
  return (int64_t)from - low > (int64_t)high - from ? low : high;
}

static vp_pos farthest_corner(vp_box box, vp_pos from) {
  return vp_at(farther_end(box.min.x, box.max.x, from.x), farther_end(box.min.y, box.max.y, from.y),
               farther_end(box.min.z, box.max.z, from.z));
}

static bool may_be_met_in(const vp_goals *goals, const vp_resolved_goal *goal, vp_box cells) {
  if (goal->impossible || !vp_boxes_overlap(goal->box, cells)) {
    return false;
  }
  switch (goal->kind) {
  case VP_GOAL_NEAR:
    return is_within_radius(goal, vp_box_nearest(cells, goal->pos));
  case VP_GOAL_AWAY:
    return is_away(goal, farthest_corner(cells, goal->pos));
  case VP_GOAL_MATERIAL:
    return may_touch_material(goals, goal, cells);
  default:
    return true;
  }
}

static bool may_border_on_material(const vp_goals *goals, const vp_resolved_goal *goal, vp_box cells) {
  vp_box touched = vp_box_grow(cells, around_body(goals->rules));
  vp_box chunks = vp_box_chunks(touched);
  bool may = false;
  VP_EACH (near, chunks) {
    vp_box part = vp_box_intersection(touched, vp_chunk_box(near));
    if (is_within_radius(goal, vp_box_nearest(part, goal->pos))) {
      vp_view_chunk *chunk = vp_view_chunk_at(goals->view, near);
      vp_view_want(goals->view, chunk);
      may = may || chunk->absent || palette_has_tag(goal, chunk);
    }
  }
  return may;
}

bool vp_resolved_goal_may_lie_in(const vp_goals *goals, const vp_resolved_goal *goal, vp_pos chunk) {
  vp_box cells = vp_chunk_box(chunk);
  if (goal->kind == VP_GOAL_MATERIAL) {
    return may_border_on_material(goals, goal, cells);
  }
  return may_be_met_in(goals, goal, cells);
}

vp_status vp_goals_list(const vp_goals *goals, vp_memory *memory, vp_arena *arena, vp_search_tile *search_tile) {
  vp_box cells = vp_chunk_box(vp_chunk_of(search_tile->corner));
  uint32_t count = 0;
  search_tile->goal_count = 0;
  for (uint32_t i = 0; i < goals->count; i++) {
    if (may_be_met_in(goals, &goals->items[i], cells)) {
      count++;
    }
  }

  if (count) {
    search_tile->goals = vp_arena_take(memory, arena, count * sizeof *search_tile->goals);
    if (!search_tile->goals) {
      return VP_NO_MEMORY;
    }
  }
  if (goals->view->failed) {
    return VP_NO_MEMORY;
  }

  /* The view holds what it has read, so each goal gives the same answer again. */
  for (uint32_t i = 0; search_tile->goal_count < count; i++) {
    VP_ASSERT(i < goals->count);
    if (may_be_met_in(goals, &goals->items[i], cells)) {
      search_tile->goals[search_tile->goal_count++] = i;
    }
  }
  return VP_OK;
}

/* ---- Distances ---- */

static double distance_between(vp_pos a, vp_pos b) {
  return sqrt((double)vp_distance2(a, b));
}

static double distance_to(const vp_resolved_goal *goal, vp_box box) {
  vp_pos pos = goal->pos;
  vp_pos nearest = vp_box_nearest(box, pos);
  switch (goal->kind) {
  case VP_GOAL_AWAY:
    return goal->radius - distance_between(farthest_corner(box, pos), pos);
  case VP_GOAL_NEAR:
    return distance_between(nearest, pos) - goal->radius;
  case VP_GOAL_COLUMN:
    return distance_between(vp_at(nearest.x, pos.y, nearest.z), pos);
  case VP_GOAL_LEVEL:
    return distance_between(vp_at(pos.x, nearest.y, pos.z), pos);
  default:
    return distance_between(nearest, pos);
  }
}

double vp_goals_distance(const vp_goals *goals, vp_box box) {
  double least = HUGE_VAL;
  for (uint32_t i = 0; i < goals->count; i++) {
    if (goals->items[i].kind != VP_GOAL_MATERIAL || goals->count == 1) {
      least = fmin(least, distance_to(&goals->items[i], box));
    }
  }
  return least;
}
