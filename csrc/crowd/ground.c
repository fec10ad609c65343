#include "crowd/ground.h"

#include "base/status.h"
#include "path/replay.h"
#include "tile/cache.h"

/* ---- Tiles ---- */

vp_status vp_ground_at(const vp_member *member, vp_pos cell, vp_ground *ground) {
  *ground = (vp_ground){.node = VP_NO_NODE};
  if (!vp_in_range(cell)) {
    return VP_OK;
  }

  vp_profile *profile = member->agent->profile;
  vp_pos chunk = vp_chunk_of(cell);
  vp_held_tile *held = &member->crowd->tiles[(vp_hash_pos(chunk) + profile->id) % VP_CROWD_HELD_TILES];
  if (!held->tile || held->profile != profile || !vp_same(held->chunk, chunk)) {
    VP_TRY(vp_profile_sync(profile));
    vp_build_context context = vp_host_build_context(profile);
    vp_tile *tile = NULL;
    VP_TRY(vp_tile_get(&context, chunk, false, &tile));
    vp_tile_release(vp_memory_of(member), held->tile);
    *held = (vp_held_tile){profile, chunk, tile};
  }
  *ground = (vp_ground){held->tile, vp_node_at(held->tile, vp_index_of(cell))};
  return VP_OK;
}

void vp_release_ground(vp_crowd *crowd) {
  for (uint32_t i = 0; i < VP_CROWD_HELD_TILES; i++) {
    vp_tile_release(&crowd->world->memory, crowd->tiles[i].tile);
    crowd->tiles[i].tile = NULL;
  }
}

/* ---- Surveying ---- */

static uint32_t axes_of(const vp_arc *arc) {
  return (uint32_t)(arc->dx != 0) + (uint32_t)(arc->dy != 0) + (uint32_t)(arc->dz != 0);
}

static bool rises(const vp_member *member, const vp_arc *arc) {
  return member->agent->profile->rules.directed_moves.items[arc->directed_move].rises;
}

/* The count of ways to go, through doors too, and of the diagonals among them. */
typedef struct {
  uint32_t all, diagonal;
} way_count;

static way_count count_ways(const vp_member *member, vp_ground ground) {
  way_count ways = {0};
  VP_EACH_ARC (number, ground.tile, ground.node) {
    const vp_arc *arc = &ground.tile->arcs[*number];
    if (arc->edit == VP_EDIT_OPEN || vp_is_crowd_move(member, arc)) {
      bool is_level_diagonal = arc->dx != 0 && arc->dz != 0;
      ways.all++;
      ways.diagonal += is_level_diagonal || (axes_of(arc) > 1 && !rises(member, arc));
    }
  }
  return ways;
}

static bool are_few(way_count ways) {
  return ways.diagonal == 0 && ways.all <= 2;
}

bool vp_is_narrow(const vp_member *member, vp_ground ground) {
  return are_few(count_ways(member, ground));
}

static vp_status survey_node(const vp_member *member, vp_way_step *step, uint32_t *flags) {
  /* On a floor, in a volume that is one cell thick, and in any other. */
  enum { DIAGONALS_OF_SQUARE = 4, WAYS_OF_SQUARE = 8, WAYS_OF_CUBE = 26 };
  vp_ground ground;
  VP_TRY(vp_ground_at(member, step->cell, &ground));
  if (ground.node == VP_NO_NODE) {
    step->type = VP_NO_SYMBOL;
    *flags = VP_STEP_BROKEN;
    return VP_OK;
  }

  step->type = member->agent->profile->rules.types.items[vp_node_type(ground.tile, ground.node)].name;
  bool floats = vp_word_is(member->crowd, step->type, VP_WORD_FLOATS);
  way_count ways = count_ways(member, ground);
  bool fills_square = ways.diagonal == DIAGONALS_OF_SQUARE && ways.all == WAYS_OF_SQUARE;
  *flags = floats ? VP_STEP_FLOATS : 0;
  *flags |= are_few(ways) ? VP_STEP_NARROW : 0;
  *flags |= fills_square || ways.all >= WAYS_OF_CUBE ? VP_STEP_OPEN : 0;
  return VP_OK;
}

static bool is_steered(const vp_member *member, const vp_way_step *from, const vp_way_step *to, const vp_arc *arc) {
  /* A hop over a panel gains no height, and is a jump all the same. */
  if (member->agent->profile->rules.directed_moves.items[arc->directed_move].min_hurdle > 0) {
    return false;
  }
  double rise = fabs(vp_feet_of(to).y - vp_feet_of(from).y);
  if (rise == 0) {
    return true;
  }
  if (from->type != to->type) {
    return false;
  }
  if (from->flags & VP_STEP_FLOATS) {
    return !rises(member, arc);
  }
  return rise <= vp_least(VP_CROWD_LEVEL, (double)member->agent->profile->rules.step / VP_SIXTEENTHS);
}

static vp_status survey_move(const vp_member *member, const vp_way_step *from, const vp_way_step *to, uint32_t *flags) {
  if (vp_same(from->cell, to->cell)) {
    *flags |= VP_STEP_STEERED;
    return VP_OK;
  }
  vp_ground ground;
  VP_TRY(vp_ground_at(member, from->cell, &ground));
  if (ground.node != VP_NO_NODE) {
    VP_EACH_ARC (number, ground.tile, ground.node) {
      const vp_arc *arc = &ground.tile->arcs[*number];
      if (vp_same(vp_add(from->cell, vp_arc_offset(arc)), to->cell) && vp_is_crowd_move(member, arc)) {
        *flags |= is_steered(member, from, to, arc) ? VP_STEP_STEERED : 0;
        return VP_OK;
      }
    }
  }
  *flags |= VP_STEP_BROKEN;
  return VP_OK;
}

/* Goes on from a place in one direction, until there is no move or `*count` places are too many for a gap. */
static vp_status go_to_side(const vp_member *member, vp_pos by, vp_pos *cell, uint32_t *count) {
  bool has_moved = true;
  while (has_moved && *count <= VP_CROWD_WIDEST_GAP) {
    vp_ground ground;
    VP_TRY(vp_ground_at(member, *cell, &ground));
    if (ground.node == VP_NO_NODE) {
      break;
    }
    has_moved = false;
    VP_EACH_ARC (number, ground.tile, ground.node) {
      const vp_arc *arc = &ground.tile->arcs[*number];
      if (arc->dx == by.x && arc->dz == by.z && vp_abs(arc->dy) <= 1 && vp_is_crowd_move(member, arc)) {
        *cell = vp_add(*cell, vp_arc_offset(arc));
        *count += 1;
        has_moved = true;
        break;
      }
    }
  }
  return VP_OK;
}

/* Of a diagonal move it takes the shorter of the two rows. */
static vp_status survey_section(const vp_member *member, vp_pos from, vp_pos to, vp_cross_section *section) {
  const vp_box *body = &member->agent->profile->rules.body;
  uint32_t body_width = (uint32_t)(body->max.x - body->min.x + 1);
  uint32_t least = VP_CROWD_WIDEST_GAP + 1;
  for (uint32_t axis = 0; axis < 2; axis++) {
    int32_t along = axis == 0 ? to.x - from.x : to.z - from.z;
    vp_pos side = axis == 0 ? vp_at(0, 0, 1) : vp_at(1, 0, 0);
    vp_pos low = to;
    vp_pos high = to;
    uint32_t count = along == 0 ? UINT32_MAX : 1;
    VP_TRY(go_to_side(member, vp_sub(vp_at(0, 0, 0), side), &low, &count));
    VP_TRY(go_to_side(member, side, &high, &count));
    if (count < least) {
      least = count;
      *section = (vp_cross_section){(uint8_t)((count + body_width - 1) / body_width), (uint8_t)(2 * axis + (along < 0)),
                                    (int8_t)(low.x - to.x + low.z - to.z), (int8_t)(low.y - to.y)};
    }
  }
  return VP_OK;
}

/* `from` is NULL for a step with no move. */
static vp_status survey_step(const vp_member *member, const vp_way_step *from, vp_way_step *step) {
  uint32_t own = step->flags & VP_STEP_PATHS_OWN;
  uint32_t flags = 0;
  vp_cross_section section = {0};
  VP_TRY(survey_node(member, step, &flags));
  if (from && !own) {
    VP_TRY(survey_move(member, from, step, &flags));
  }
  if (from && !own && !(flags & (VP_STEP_FLOATS | VP_STEP_NARROW | VP_STEP_BROKEN))) {
    VP_TRY(survey_section(member, from->cell, step->cell, &section));
  }
  step->section = from ? section : step->section;
  step->flags = own | flags | VP_STEP_SURVEYED;
  return VP_OK;
}

vp_status vp_survey(vp_member *member, uint32_t count) {
  if (!(member->at.flags & VP_STEP_SURVEYED)) {
    VP_TRY(survey_step(member, NULL, &member->at));
  }
  const vp_way_step *from = &member->at;
  count = vp_steps_within(member, count);
  for (uint32_t i = 0; i < count; i++) {
    vp_way_step *step = vp_step_ahead(member, i);
    if (!(step->flags & VP_STEP_SURVEYED)) {
      VP_TRY(survey_step(member, from, step));
    }
    from = step;
  }
  return VP_OK;
}

/* ---- Heights and actions ---- */

vp_way_step vp_step_of_path(const vp_path *path, uint32_t index) {
  const vp_waypoint *waypoint = &path->steps.items[index];
  vp_way_step step = {.cell = waypoint->pos, .index = index, .action = waypoint->action, .type = VP_NO_SYMBOL};
  step.cost = index > 0 ? waypoint->cost - waypoint[-1].cost : 0;
  vp_set_feet(&step, vp_path_step(path, index).feet);
  return step;
}

static vp_status replay_steps(const vp_member *member, vp_path *path, vp_way_step *steps, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    if (!VP_PUSH(vp_memory_of(member), path->steps, (vp_waypoint){.pos = steps[i].cell, .action = VP_WORD_START})) {
      return VP_NO_MEMORY;
    }
  }
  vp_eval_session session;
  VP_TRY(vp_eval_session_open(&session, member->agent));
  vp_path_replay(&session.cell_eval, path);
  VP_TRY(vp_eval_session_close(&session, VP_OK));

  for (uint32_t i = 0; i < count; i++) {
    steps[i] = vp_step_of_path(path, i);
    steps[i].index = VP_OFF_PATH;
  }
  return VP_OK;
}

static vp_status replay(const vp_member *member, vp_way_step *steps, uint32_t count) {
  vp_path *path = vp_path_create(member->crowd->world, member->agent->profile);
  if (!path) {
    return VP_NO_MEMORY;
  }
  path->agent = member->agent;
  vp_status status = replay_steps(member, path, steps, count);
  vp_path_free(vp_memory_of(member), path);
  return status;
}

vp_status vp_replay_route(const vp_member *member) {
  const vp_way_steps *route = &member->crowd->route;
  return vp_traits_have_shapes(member->agent->profile->traits) ? replay(member, route->items, route->count) : VP_OK;
}

/* ---- Footing ---- */

/* VP_NOT_FOUND unless the agent can stay in the cell, with its feet about as high as the body's. */
static vp_status footing_in(const vp_member *member, vp_pos cell, vp_way_step *step) {
  vp_ground ground;
  VP_TRY(vp_ground_at(member, cell, &ground));
  if (ground.node == VP_NO_NODE || !vp_node_needs_no_edit(&member->agent->profile->rules, ground.tile, ground.node)) {
    return VP_NOT_FOUND;
  }
  *step = (vp_way_step){.cell = cell};
  VP_TRY(replay(member, step, 1));
  return fabs(vp_feet_of(step).y - member->feet.y) <= VP_CROWD_STRAY ? VP_OK : VP_NOT_FOUND;
}

vp_status vp_find_footing(const vp_member *member, vp_way_step *step) {
  const vp_box *body = &member->agent->profile->rules.body;
  double off_centre = (body->min.x + body->max.x) / 2.0;
  vp_point feet = {member->feet.x - off_centre, member->feet.y, member->feet.z - off_centre};
  vp_pos low = {(int32_t)floor(feet.x), (int32_t)floor(feet.y), (int32_t)floor(feet.z)};
  vp_box cells = {low, vp_add(low, vp_at(1, 1, 1))};

  /* A body at a ledge is carried by a cell that its middle is not over. */
  double carried_within = 0.5 + vp_least(member->size.half_width, 0.5);
  double least = HUGE_VAL;
  VP_EACH (cell, cells) {
    double aside = vp_most(fabs(cell.x - feet.x), fabs(cell.z - feet.z));
    vp_way_step found;
    vp_status status = aside < vp_least(least, carried_within) ? footing_in(member, cell, &found) : VP_NOT_FOUND;
    if (status == VP_NOT_FOUND) {
      continue;
    }
    VP_TRY(status);
    double distance = vp_apart(vp_feet_of(&found), member->feet);
    if (distance < least) {
      least = distance;
      *step = found;
    }
  }
  return least < HUGE_VAL ? VP_OK : VP_NOT_FOUND;
}
