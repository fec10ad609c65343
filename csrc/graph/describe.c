/* Describes the region at a cell. Beside the regions that searches use, it names the one-way runs: a line of
 * single-cell regions such as a current, and the air that a fall passes through. */

#include "graph/regions.h"

enum { FIRST_FALL = VP_CHUNK_CELLS };

static vp_pos centre_of(const vp_chart *chart, const uint16_t *nodes, uint32_t count) {
  int64_t x = 0, y = 0, z = 0, least = INT64_MAX;
  vp_pos centre = {0, 0, 0};
  for (uint32_t i = 0; i < count; i++) {
    vp_pos pos = vp_local(chart->cells[nodes[i]]);
    x += pos.x, y += pos.y, z += pos.z;
  }
  for (uint32_t i = 0; i < count; i++) {
    vp_pos pos = vp_local(chart->cells[nodes[i]]);
    int64_t dx = (int64_t)pos.x * count - x, dy = (int64_t)pos.y * count - y, dz = (int64_t)pos.z * count - z,
            distance = dx * dx + dy * dy + dz * dz;
    if (distance < least) least = distance, centre = pos;
  }
  return centre;
}

/* Whether a node is alone in its region and of this type. */
static bool is_single(const vp_chart *chart, const vp_regions *regions, uint32_t node, uint32_t type) {
  return node != VP_NO_NODE && regions->list[regions->of_node[node].region].size == 1 &&
         vp_node_type(chart, node) == type;
}

/* The single that a move of the type's own leads to from this one, or VP_NO_NODE. */
static uint32_t next_in_run(const vp_rules *rules, const vp_chart *chart, const vp_regions *regions, uint32_t node) {
  uint32_t type = vp_node_type(chart, node);
  VP_EACH_ARC(number, chart, node) {
    vp_pos to = vp_add(vp_local(chart->cells[node]), vp_arc_offset(&chart->arcs[*number]));
    uint32_t next = vp_is_local(to) ? vp_node_at(chart, vp_index_of(to)) : VP_NO_NODE;
    if (rules->ways.items[chart->arcs[*number].way].owner == type && is_single(chart, regions, next, type)) return next;
  }
  return VP_NO_NODE;
}

/* The singles whose runs end where this one's does. Runs have no cycles, since a cycle is a region. */
static uint32_t list_run(const vp_rules *rules, const vp_chart *chart, const vp_regions *regions, uint32_t node,
                         uint16_t *run) {
  uint16_t end[VP_CHUNK_CELLS];
  uint32_t count = 0, type = vp_node_type(chart, node);
  for (uint32_t other = 0; other < chart->node_count; other++) {
    uint32_t next = is_single(chart, regions, other, type) ? next_in_run(rules, chart, regions, other) : VP_NO_NODE;
    end[other] = (uint16_t)(next == VP_NO_NODE ? other : next);
  }
  for (uint32_t other = 0; other < chart->node_count; other++)
    while (end[end[other]] != end[other]) end[other] = end[end[other]];
  for (uint32_t other = 0; other < chart->node_count; other++)
    if (end[other] == end[node]) run[count++] = (uint16_t)other;
  return count;
}

static vp_status describe_node(vp_asker *asker, vp_chart *chart, uint32_t node, vp_region *region) {
  const vp_rules *rules = &asker->kind->rules;
  vp_regions *regions = vp_regions_of(asker, chart);
  if (!regions) return VP_NO_MEMORY;
  vp_region_record *record = &regions->list[regions->of_node[node].region];
  const uint16_t *members = regions->members + record->first;
  uint16_t run[VP_CHUNK_CELLS];
  region->size = record->size;
  if (record->size == 1) region->size = list_run(rules, chart, regions, node, run), members = run;
  if (!record->centre) record->centre = (uint16_t)(vp_index_of(centre_of(chart, members, region->size)) + 1);
  /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.ArraySubscript): a run holds at least `node` itself. */
  region->index = regions->of_node[members[0]].region;
  region->center = vp_add(region->chunk, vp_local(record->centre - 1u));
  region->type = vp_symbol_name(&asker->kind->world->symbols, rules->types.items[vp_node_type(chart, node)].name);
  return VP_OK;
}

/* The highest start, from `pos` up, of a move of this way that comes down through `pos`; and where it lands. */
static bool find_fall(vp_judge *judge, const vp_way *way, vp_pos pos, int32_t *top, int32_t *landing) {
  bool found = false;
  for (int32_t above = 0; above < -way->min_dy && !vp_judge_stops(judge, vp_raised(pos, above)); above++) {
    vp_pos start = vp_sub(vp_raised(pos, above), way->by);
    if (!vp_judge_may_move(judge, way, start, false)) continue;
    for (int32_t dy = vp_min(-above - 1, way->max_dy);
         dy >= way->min_dy && !vp_judge_stops(judge, vp_raised(pos, above + dy)); dy--) {
      if (vp_judge_move(judge, way, start, dy).verdict != VP_YES) continue;
      *top = vp_max(*top, start.y), *landing = start.y + dy, found = true;
      break;
    }
  }
  return found;
}

static vp_status describe_fall(vp_judge *judge, vp_pos pos, vp_region *region) {
  const vp_rules *rules = judge->rules;
  int32_t top = pos.y, landing = pos.y;
  const vp_type *type = NULL;
  for (uint32_t i = 0; i < rules->ways.count; i++) {
    const vp_way *way = &rules->ways.items[i];
    if (rules->types.items[way->owner].where == VP_NO_RULE && way->rises && find_fall(judge, way, pos, &top, &landing))
      type = &rules->types.items[way->owner];
  }
  if (!type) return VP_NOT_FOUND;
  int32_t low = vp_max(landing + 1, region->chunk.y), high = vp_min(top, region->chunk.y + VP_CHUNK - 1);
  region->index = FIRST_FALL + vp_index_of(vp_at(pos.x, low, pos.z));
  region->type = vp_symbol_name(&judge->view->world->symbols, type->name);
  region->center = vp_at(pos.x, low + (high - low) / 2, pos.z);
  region->size = (uint32_t)(high - low + 1);
  return VP_OK;
}

vp_status vp_agent_region_at(vp_agent *agent, vp_pos pos, vp_region *region) {
  vp_asker asker = vp_host_asker(agent->kind);
  vp_chart *chart;
  VP_TRY(vp_check_pos(agent->world, pos));
  VP_TRY(vp_kind_sync(agent->kind));
  VP_TRY(vp_chart_get(&asker, vp_chunk_of(pos), false, &chart));
  uint32_t node = vp_node_at(chart, vp_index_of(pos));
  region->chunk = vp_corner_of(vp_chunk_of(pos));
  vp_status status = node == VP_NO_NODE ? VP_NOT_FOUND : describe_node(&asker, chart, node, region);
  vp_chart_release(&agent->world->memory, chart);
  if (status != VP_NOT_FOUND) return status;
  vp_hearing hearing;
  VP_TRY(vp_hearing_open(&hearing, agent));
  return vp_hearing_close(&hearing, describe_fall(&hearing.judge, pos, region));
}
