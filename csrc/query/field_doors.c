#include "query/field_doors.h"

#include "base/status.h"
#include "path/replay.h"
#include "tile/agent.h"

typedef struct {
  vp_field *field;
  vp_cell_eval *eval;
  vp_path *path; /* scratch */
} conflict_scan;

/* It never grows along a way. */
static uint64_t remoteness_of(const vp_field_reading *found) {
  enum { COST_BITS = 32 };
  return (uint64_t)(VP_MOST_FIELD_LAYERS - found->layer) << COST_BITS | found->at.cell->cost;
}

/* ---- One opening ---- */

/* The positions at which a body could stand on a cell that this move sweeps. */
static vp_box places_on_top(const vp_rules *rules, vp_pos from, vp_pos to) {
  vp_box ends = vp_box_of(from, to);
  vp_box places = vp_box_grow(vp_box_grow(ends, rules->body), vp_box_mirror(rules->body));
  places.min.y = ends.min.y + 1;
  places.max.y += 2; /* one for feet that are raised in their cell */
  return places;
}

/* Of the cells that the field reaches; UINT64_MAX if there is none. */
static uint64_t least_remoteness(const vp_field *field, vp_box cells) {
  uint64_t least = UINT64_MAX;
  VP_EACH (pos, cells) {
    vp_field_reading found = vp_field_read(field, pos);
    if (found.at.cell && remoteness_of(&found) < least) {
      least = remoteness_of(&found);
    }
  }
  return least;
}

static bool reaches_any(const vp_field *field, vp_box cells) {
  return least_remoteness(field, cells) < UINT64_MAX;
}

/* A diagonal needs the floors beside it too. A body that can be just over the opening may be holding on to the door,
 * and could do so from as low as the opening is. */
static vp_box places_near(const vp_field *field, vp_box on_top) {
  vp_box lowest = on_top;
  lowest.max.y = lowest.min.y;
  vp_box beside = {vp_at(-1, reaches_any(field, lowest) ? -1 : 0, -1), vp_at(1, 0, 1)};
  return vp_box_grow(on_top, beside);
}

/* Lists the way from `pos` as far as its last step in the box. False without memory. */
static bool list_way(const conflict_scan *scan, vp_pos pos, vp_box near) {
  vp_waypoints *steps = &scan->path->steps;
  vp_waypoint step = {.pos = pos, .action = VP_WORD_START};
  uint64_t least = least_remoteness(scan->field, near);
  uint32_t kept = 0;
  steps->count = 0;
  for (;;) {
    if (!VP_PUSH(&scan->field->agent->world->memory, *steps, step)) {
      return false;
    }
    kept = vp_box_has(near, step.pos) ? steps->count : kept;
    vp_field_reading found = vp_field_read(scan->field, step.pos);
    if (!found.at.cell || found.at.cell->cost == 0 || remoteness_of(&found) < least) {
      steps->count = kept;
      return true;
    }
    step.pos = vp_end_of_flood_move(vp_next_move(&found), step.pos);
    step.is_link = vp_next_move(&found)->is_link;
  }
}

/* Whether a step of the listed way fails for the edits before it. One that fails by itself does not count: the world
 * has then changed since the flood saw it. */
static bool find_broken_step(const conflict_scan *scan, vp_step_ends *step) {
  vp_path *path = scan->path;
  uint32_t broken = 0;
  if (path->steps.count <= 2 || vp_path_replay_some(scan->eval, path, &broken, path->steps.count)) {
    return false;
  }
  vp_waypoint *steps = path->steps.items;
  *step = (vp_step_ends){steps[broken - 1].pos, steps[broken].pos};
  steps[1] = steps[broken];
  steps[0] = (vp_waypoint){.pos = step->from, .action = VP_WORD_START};
  path->steps.count = 2;
  return vp_path_replay_some(scan->eval, path, &(uint32_t){0}, path->steps.count);
}

static vp_status check_opening(const conflict_scan *scan, vp_pos pos, const vp_field_reading *found) {
  vp_field *field = scan->field;
  const vp_flood_move *move = vp_next_move(found);
  if (move->is_link || vp_map_find(&field->conflicts, pos)) {
    return VP_OK;
  }
  vp_box on_top = places_on_top(&found->flood->profile->rules, pos, vp_end_of_flood_move(move, pos));
  if (!reaches_any(field, on_top)) {
    return VP_OK;
  }

  if (!list_way(scan, pos, places_near(field, on_top))) {
    return VP_NO_MEMORY;
  }
  vp_step_ends step;
  if (!find_broken_step(scan, &step)) {
    return VP_OK;
  }

  vp_conflict *conflict = vp_map_add(&field->agent->world->memory, &field->conflicts, pos, 1);
  if (!conflict) {
    return VP_NO_MEMORY;
  }
  conflict->step = step;
  if (remoteness_of(found) < field->nearest_conflict) {
    field->nearest_conflict = remoteness_of(found);
  }
  return VP_OK;
}

/* ---- All of them ---- */

/* Does nothing unless the way from `pos` is that of this flood, and goes on to `next` if that is given. */
static vp_status check_cell(const conflict_scan *scan, const vp_flood *flood, vp_pos pos, const vp_pos *next) {
  vp_field_reading found = vp_field_read(scan->field, pos);
  if (!found.at.cell || found.at.cell->cost == 0 || found.flood != flood) {
    return VP_OK;
  }
  if (next && !vp_same(*next, vp_end_of_flood_move(vp_next_move(&found), pos))) {
    return VP_OK;
  }
  return check_opening(scan, pos, &found);
}

/* The tile is a backward one, so each arc leads to the start of its move. */
static vp_status check_node(const conflict_scan *scan, const vp_flood *flood, const vp_tile *tile, uint32_t node,
                            vp_pos pos) {
  if (!vp_node_needs_no_edit(&flood->profile->rules, tile, node)) {
    VP_TRY(check_cell(scan, flood, pos, NULL));
  }
  VP_EACH_ARC (number, tile, node) {
    const vp_arc *arc = &tile->arcs[*number];
    if (arc->edit == VP_EDIT_OPEN) {
      VP_TRY(check_cell(scan, flood, vp_add(pos, vp_arc_offset(arc)), &pos));
    }
  }
  return VP_OK;
}

static bool is_entered_by_opening(const vp_tile *tile, uint32_t node) {
  VP_EACH_ARC (number, tile, node) {
    if (tile->arcs[*number].edit == VP_EDIT_OPEN) {
      return true;
    }
  }
  return false;
}

static vp_status check_tile(const conflict_scan *scan, const vp_flood *flood, const vp_flood_tile *flood_tile) {
  const vp_tile *tile = vp_flood_tile_read(flood, flood_tile);
  /* Neighbours mostly share their lists of arcs, so the last one is remembered. */
  uint32_t list = UINT32_MAX;
  bool list_opens = false;
  for (uint32_t node = 0; tile && node < tile->node_count; node++) {
    if (tile->lists[node] != list) {
      list = tile->lists[node];
      list_opens = is_entered_by_opening(tile, node);
    }
    if (list_opens || !vp_node_needs_no_edit(&flood->profile->rules, tile, node)) {
      VP_TRY(check_node(scan, flood, tile, node, vp_add(flood_tile->dense.corner, vp_local(tile->cells[node]))));
    }
  }
  return VP_OK;
}

static vp_status check_layers(const conflict_scan *scan) {
  for (uint32_t layer = 0; layer < scan->field->layer_count; layer++) {
    const vp_flood *flood = vp_flood_of_layer(scan->field, layer);
    for (uint32_t i = 0; i < flood->tiles.count; i++) {
      if (flood->tiles.items[i]->tally.door_tiles > 0) {
        VP_TRY(check_tile(scan, flood, flood->tiles.items[i]));
      }
    }
  }
  return VP_OK;
}

static bool has_doors(const vp_field *field) {
  uint32_t count = 0;
  for (uint32_t layer = 0; layer < field->layer_count; layer++) {
    count += vp_flood_of_layer(field, layer)->tally.door_tiles;
  }
  return count > 0;
}

static vp_status scan_field(vp_field *field) {
  vp_world *world = field->agent->world;
  vp_eval_session session;
  VP_TRY(vp_eval_session_open(&session, field->agent));
  conflict_scan scan = {field, &session.cell_eval, vp_path_create(world, field->agent->profile)};
  vp_status status = scan.path ? check_layers(&scan) : VP_NO_MEMORY;
  vp_path_free(&world->memory, scan.path);
  return vp_eval_session_close(&session, status);
}

vp_status vp_find_conflicts(vp_field *field) {
  vp_map_clear(&field->agent->world->memory, &field->conflicts);
  field->nearest_conflict = UINT64_MAX;
  if (has_doors(field)) {
    VP_TRY(scan_field(field));
  }
  field->knows_conflicts = true;
  return VP_OK;
}

const vp_conflict *vp_conflict_on_way(const vp_field *field, vp_pos pos) {
  VP_ASSERT(field->knows_conflicts);
  for (;;) {
    vp_field_reading found = vp_field_read(field, pos);
    if (!found.at.cell || found.at.cell->cost == 0 || remoteness_of(&found) < field->nearest_conflict) {
      return NULL;
    }
    const vp_conflict *conflict = vp_map_find(&field->conflicts, pos);
    if (conflict) {
      return conflict;
    }
    pos = vp_end_of_flood_move(vp_next_move(&found), pos);
  }
}
