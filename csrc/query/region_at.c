/* Describes the region at a cell. Beside the regions that searches use, it names the one-way runs: a line of
 * single-cell regions such as a current, and the air that a fall passes through. */

#include "base/status.h"
#include "rules/move_eval.h"
#include "tile/agent.h"
#include "tile/cache.h"
#include "tile/regions.h"

/* The indices of falls come after those of any region. */
enum { FIRST_FALL = VP_CHUNK_CELLS };

/* The cell that is nearest to the mean of them all. */
static vp_pos centre_of(const vp_tile *tile, const uint16_t *nodes, uint32_t count) {
  int64_t x = 0;
  int64_t y = 0;
  int64_t z = 0;
  int64_t least = INT64_MAX;
  vp_pos centre = {0, 0, 0};
  for (uint32_t i = 0; i < count; i++) {
    vp_pos pos = vp_local(tile->cells[nodes[i]]);
    x += pos.x;
    y += pos.y;
    z += pos.z;
  }
  for (uint32_t i = 0; i < count; i++) {
    vp_pos pos = vp_local(tile->cells[nodes[i]]);
    int64_t dx = (int64_t)pos.x * count - x;
    int64_t dy = (int64_t)pos.y * count - y;
    int64_t dz = (int64_t)pos.z * count - z;
    int64_t distance = dx * dx + dy * dy + dz * dz;
    if (distance < least) {
      least = distance;
      centre = pos;
    }
  }
  return centre;
}

/* Whether a node is alone in its region and of this type. */
static bool is_lone(const vp_tile *tile, const vp_regions *regions, uint32_t node, uint32_t type) {
  return node != VP_NO_NODE && regions->list[regions->of_node[node].region].size == 1 &&
         vp_node_type(tile, node) == type;
}

/* The lone node that a move of the type's own leads to from this one, or VP_NO_NODE. */
static uint32_t next_in_run(const vp_rules *rules, const vp_tile *tile, const vp_regions *regions, uint32_t node) {
  uint32_t type = vp_node_type(tile, node);
  VP_EACH_ARC (number, tile, node) {
    vp_pos to = vp_add(vp_local(tile->cells[node]), vp_arc_offset(&tile->arcs[*number]));
    uint32_t next = vp_is_local(to) ? vp_node_at(tile, vp_index_of(to)) : VP_NO_NODE;
    const vp_directed_move *move = &rules->directed_moves.items[tile->arcs[*number].directed_move];
    if (move->owner == type && is_lone(tile, regions, next, type)) {
      return next;
    }
  }
  return VP_NO_NODE;
}

/* The lone nodes whose runs end where this one's does. Runs have no cycles, since a cycle is a region. */
static uint32_t list_run(const vp_rules *rules, const vp_tile *tile, const vp_regions *regions, uint32_t node,
                         uint16_t *run) {
  uint16_t end[VP_CHUNK_CELLS];
  uint32_t count = 0;
  uint32_t type = vp_node_type(tile, node);
  for (uint32_t other = 0; other < tile->node_count; other++) {
    uint32_t next = is_lone(tile, regions, other, type) ? next_in_run(rules, tile, regions, other) : VP_NO_NODE;
    end[other] = (uint16_t)(next == VP_NO_NODE ? other : next);
  }
  for (uint32_t other = 0; other < tile->node_count; other++) {
    while (end[end[other]] != end[other]) {
      end[other] = end[end[other]];
    }
  }
  for (uint32_t other = 0; other < tile->node_count; other++) {
    if (end[other] == end[node]) {
      run[count++] = (uint16_t)other;
    }
  }
  return count;
}

static vp_status describe_node(vp_build_context *context, vp_tile *tile, uint32_t node, vp_region *region) {
  const vp_rules *rules = &context->profile->rules;
  vp_regions *regions = vp_regions_of(context, tile);
  if (!regions) {
    return VP_NO_MEMORY;
  }
  vp_region_record *record = &regions->list[regions->of_node[node].region];
  const uint16_t *members = regions->members + record->first;
  uint16_t run[VP_CHUNK_CELLS];
  region->size = record->size;
  if (record->size == 1) {
    region->size = list_run(rules, tile, regions, node, run);
    members = run;
  }
  if (!record->centre_plus_one) {
    record->centre_plus_one = (uint16_t)(vp_index_of(centre_of(tile, members, region->size)) + 1);
  }
  /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.ArraySubscript): a run holds at least `node` itself. */
  region->index = regions->of_node[members[0]].region;
  region->center = vp_add(region->chunk, vp_local(record->centre_plus_one - 1u));
  region->type = vp_symbol_name(&context->profile->world->symbols, rules->types.items[vp_node_type(tile, node)].name);
  return VP_OK;
}

/* The heights between which moves fall through a cell. */
typedef struct {
  int32_t top, landing;
} fall_range;

/* Whether a move that starts `above` cells higher than `pos` comes down through it. If so, gives where it lands. */
static bool falls_through(vp_cell_eval *eval, const vp_directed_move *move, vp_pos pos, int32_t above,
                          fall_range *range) {
  vp_pos start = vp_sub(vp_raised(pos, above), move->by);
  if (!vp_eval_may_move(eval, move, start, false)) {
    return false;
  }
  for (int32_t dy = vp_min(-above - 1, move->max_dy); dy >= move->min_dy; dy--) {
    if (vp_eval_stops(eval, vp_raised(pos, above + dy))) {
      return false;
    }
    if (vp_eval_move(eval, move, start, dy).answer == VP_YES) {
      range->top = vp_max(range->top, start.y);
      range->landing = start.y + dy;
      return true;
    }
  }
  return false;
}

/* Tries every start from `pos` up to the first cell that would stop a fall. */
static bool find_fall(vp_cell_eval *eval, const vp_directed_move *move, vp_pos pos, fall_range *range) {
  bool found = false;
  for (int32_t above = 0; above < -move->min_dy && !vp_eval_stops(eval, vp_raised(pos, above)); above++) {
    if (falls_through(eval, move, pos, above, range)) {
      found = true;
    }
  }
  return found;
}

static vp_status describe_fall(vp_cell_eval *cell_eval, vp_pos pos, vp_region *region) {
  const vp_rules *rules = cell_eval->rules;
  fall_range range = {pos.y, pos.y};
  const vp_type *type = NULL;
  for (uint32_t i = 0; i < rules->directed_moves.count; i++) {
    const vp_directed_move *move = &rules->directed_moves.items[i];
    const vp_type *owner = &rules->types.items[move->owner];
    /* A type with no `where` has no cells of its own, only moves. */
    if (owner->where == VP_NO_RULE && move->rises && find_fall(cell_eval, move, pos, &range)) {
      type = owner;
    }
  }
  if (!type) {
    return VP_NOT_FOUND;
  }
  int32_t low = vp_max(range.landing + 1, region->chunk.y);
  int32_t high = vp_min(range.top, region->chunk.y + VP_CHUNK - 1);
  region->index = FIRST_FALL + vp_index_of(vp_at(pos.x, low, pos.z));
  region->type = vp_symbol_name(&cell_eval->view->world->symbols, type->name);
  region->center = vp_at(pos.x, low + (high - low) / 2, pos.z);
  region->size = (uint32_t)(high - low + 1);
  return VP_OK;
}

vp_status vp_agent_region_at(vp_agent *agent, vp_pos pos, vp_region *region) {
  vp_build_context context = vp_host_build_context(agent->profile);
  vp_tile *tile;
  VP_TRY(vp_check_pos(agent->world, pos));
  VP_TRY(vp_profile_sync(agent->profile));
  VP_TRY(vp_tile_get(&context, vp_chunk_of(pos), false, &tile));
  uint32_t node = vp_node_at(tile, vp_index_of(pos));
  region->chunk = vp_corner_of(vp_chunk_of(pos));
  vp_status status = node == VP_NO_NODE ? VP_NOT_FOUND : describe_node(&context, tile, node, region);
  vp_tile_release(&agent->world->memory, tile);
  if (status != VP_NOT_FOUND) {
    return status;
  }
  vp_eval_session eval_session;
  VP_TRY(vp_eval_session_open(&eval_session, agent));
  return vp_eval_session_close(&eval_session, describe_fall(&eval_session.cell_eval, pos, region));
}
