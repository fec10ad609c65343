#include "search/goals.h"

vp_status vp_goals_learn_materials(vp_kind *kind, vp_goals *goals) {
  vp_world *world = kind->world;
  if (goals->material_count == world->materials.count) return VP_OK;
  for (vp_aim *aim = goals->items; aim < goals->items + goals->count; aim++) {
    if (aim->kind != VP_GOAL_MATERIAL) continue;
    uint8_t *materials = vp_alloc_zero(&world->memory, world->materials.count / 8 + 1);
    if (!materials) return VP_NO_MEMORY;
    for (uint32_t material = 0; material < world->materials.count; material++)
      materials[material / 8] |=
          (uint8_t)(vp_agent_sees_tag(world, &kind->rules, (vp_material)material, aim->tag) << material % 8);
    vp_free(&world->memory, aim->materials);
    aim->materials = materials;
    aim->material_count = world->materials.count;
  }
  goals->material_count = world->materials.count;
  return VP_OK;
}

static vp_status read_tag(vp_world *world, const char *tag, vp_aim *aim) {
  if (!vp_name_valid(tag)) return vp_refuse(world, "a material goal needs a tag");
  aim->tag = vp_intern(&world->memory, &world->symbols, tag);
  return aim->tag == VP_NO_SYMBOL ? VP_NO_MEMORY : VP_OK;
}

vp_status vp_goals_read(vp_kind *kind, const vp_goal *given, vp_goals *goals) {
  vp_world *world = kind->world;
  goals->rules = &kind->rules;
  for (uint32_t i = 0; i < goals->count; i++) {
    vp_aim *aim = &goals->items[i];
    if ((uint32_t)given[i].kind > VP_GOAL_MATERIAL) return vp_refuse(world, "a goal is of no known kind");
    *aim = (vp_aim){.kind = given[i].kind, .pos = given[i].pos};
    VP_TRY(vp_check_pos(world, aim->pos));
    if (aim->kind == VP_GOAL_NEAR || aim->kind == VP_GOAL_AWAY || aim->kind == VP_GOAL_MATERIAL)
      aim->radius = given[i].radius;
    if (aim->kind != VP_GOAL_AWAY) VP_TRY(vp_check_radius(world, aim->radius));
    if (!vp_between(aim->radius, 0, VP_MAX_COORDINATE))
      return vp_refuse(world, "a distance must be from 0 to the limit of %d", VP_MAX_COORDINATE);
    if (aim->kind == VP_GOAL_MATERIAL) VP_TRY(read_tag(world, given[i].tag, aim));
  }
  return vp_goals_learn_materials(kind, goals);
}

void vp_goals_free(vp_memory *memory, vp_goals *goals) {
  for (uint32_t i = 0; i < goals->count; i++) vp_free(memory, goals->items[i].materials);
}

static vp_box beside_body(const vp_rules *rules) { return vp_box_grow(rules->body, vp_box_around(vp_at(0, 0, 0), 1)); }

void vp_goals_settle(vp_goals *goals, vp_pos start) {
  for (vp_aim *aim = goals->items; aim < goals->items + goals->count; aim++) {
    if (aim->kind == VP_GOAL_MATERIAL) aim->pos = start;
    aim->box =
        vp_aim_bounded(aim) ? vp_box_around(aim->pos, (int32_t)aim->radius) : vp_box_around(vp_at(0, 0, 0), INT32_MAX);
    if (aim->kind == VP_GOAL_TOUCH || aim->kind == VP_GOAL_MATERIAL)
      aim->box = vp_box_grow(aim->box, vp_box_mirror(beside_body(goals->rules)));
    if (aim->kind == VP_GOAL_COLUMN)
      aim->box.min.x = aim->box.max.x = aim->pos.x, aim->box.min.z = aim->box.max.z = aim->pos.z;
    if (aim->kind == VP_GOAL_LEVEL) aim->box.min.y = aim->box.max.y = aim->pos.y;
  }
}

static bool has_tag(const vp_aim *aim, vp_material material) {
  return material < aim->material_count && aim->materials[material / 8] >> material % 8 & 1;
}

static bool may_hold_material(const vp_goals *goals, const vp_aim *aim, vp_box chunk) {
  vp_box chunks = vp_box_chunks(vp_box_grow(chunk, beside_body(goals->rules)));
  VP_EACH(near, chunks) {
    const vp_sight *sight = vp_view_chunk(goals->view, near);
    uint32_t count;
    const vp_material *palette = vp_block_palette(&sight->block, &count);
    while (count && !has_tag(aim, palette[count - 1])) count--;
    if (count || sight->askable) return true;
  }
  return false;
}

static vp_pos farthest_corner(vp_box box, vp_pos from) {
  return vp_at((int64_t)from.x - box.min.x > (int64_t)box.max.x - from.x ? box.min.x : box.max.x,
               (int64_t)from.y - box.min.y > (int64_t)box.max.y - from.y ? box.min.y : box.max.y,
               (int64_t)from.z - box.min.z > (int64_t)box.max.z - from.z ? box.min.z : box.max.z);
}

static bool is_away(const vp_aim *aim, vp_pos pos) {
  return (double)vp_distance2(pos, aim->pos) >= aim->radius * aim->radius - 1e-9;
}

static bool may_hold(const vp_goals *goals, const vp_aim *aim, vp_box chunk) {
  if (aim->impossible || !vp_boxes_touch(aim->box, chunk)) return false;
  if (aim->kind == VP_GOAL_NEAR)
    return vp_distance2(vp_box_nearest(chunk, aim->pos), aim->pos) <= vp_within2(aim->radius);
  if (aim->kind == VP_GOAL_AWAY) return is_away(aim, farthest_corner(chunk, aim->pos));
  return aim->kind != VP_GOAL_MATERIAL || may_hold_material(goals, aim, chunk);
}

vp_status vp_goals_list(const vp_goals *goals, vp_memory *memory, vp_arena *arena, vp_slot *slot) {
  vp_box chunk = vp_chunk_box(vp_chunk_of(slot->corner));
  uint32_t count = 0;
  slot->goal_count = 0;
  for (uint32_t i = 0; i < goals->count; i++) count += may_hold(goals, &goals->items[i], chunk);
  if (count) slot->goals = vp_arena_take(memory, arena, count * sizeof *slot->goals);
  if ((count && !slot->goals) || goals->view->failed) return VP_NO_MEMORY;
  for (uint32_t i = 0; slot->goal_count < count; i++)
    if (may_hold(goals, &goals->items[i], chunk)) slot->goals[slot->goal_count++] = i;
  return VP_OK;
}

static bool shares_a_face(vp_box body, vp_pos cell) { return vp_distance2(vp_box_nearest(body, cell), cell) == 1; }

static bool touches_material(const vp_goals *goals, const vp_aim *aim, vp_pos pos) {
  vp_box body = vp_box_shift(goals->rules->body, pos), round = vp_box_shift(beside_body(goals->rules), pos);
  VP_EACH(cell, round) {
    if (!shares_a_face(body, cell) || vp_distance2(cell, aim->pos) > vp_within2(aim->radius)) continue;
    vp_sight *sight = vp_view_chunk(goals->view, vp_chunk_of(cell));
    vp_view_want(goals->view, sight);
    if (has_tag(aim, vp_block_get(sight->block, vp_index_of(cell)))) return true;
  }
  return false;
}

bool vp_aim_met(const vp_goals *goals, const vp_aim *aim, vp_pos pos) {
  if (!vp_box_has(aim->box, pos)) return false;
  switch (aim->kind) {
  case VP_GOAL_NEAR: return vp_distance2(pos, aim->pos) <= vp_within2(aim->radius);
  case VP_GOAL_TOUCH: return shares_a_face(vp_box_shift(goals->rules->body, pos), aim->pos);
  case VP_GOAL_AWAY: return is_away(aim, pos);
  case VP_GOAL_MATERIAL: return touches_material(goals, aim, pos);
  default: return true;
  }
}

vp_status vp_goals_met(const vp_goals *goals, vp_runner *runner, const vp_slot *slot, vp_pos pos, uint32_t *goal) {
  *goal = VP_NO_GOAL;
  for (uint32_t i = 0; i < slot->goal_count && *goal == VP_NO_GOAL; i++)
    if (vp_aim_met(goals, &goals->items[slot->goals[i]], pos)) *goal = slot->goals[i];
  return vp_view_settle(goals->view, runner->asker.wanted);
}

static double distance_of(const vp_aim *aim, vp_box box) {
  vp_pos nearest = vp_box_nearest(box, aim->pos);
  switch (aim->kind) {
  case VP_GOAL_AWAY: return aim->radius - sqrt((double)vp_distance2(farthest_corner(box, aim->pos), aim->pos));
  case VP_GOAL_COLUMN: nearest.y = aim->pos.y; break;
  case VP_GOAL_LEVEL: nearest = vp_at(aim->pos.x, nearest.y, aim->pos.z); break;
  default: break;
  }
  return sqrt((double)vp_distance2(nearest, aim->pos)) - (aim->kind == VP_GOAL_NEAR ? aim->radius : 0);
}

double vp_goals_distance(const vp_goals *goals, vp_box box) {
  double least = HUGE_VAL;
  for (uint32_t i = 0; i < goals->count; i++)
    if (goals->items[i].kind != VP_GOAL_MATERIAL || goals->count == 1)
      least = fmin(least, distance_of(&goals->items[i], box));
  return least;
}
