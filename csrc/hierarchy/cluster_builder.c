#include "hierarchy/cluster_builder.h"

#include <string.h>

#include "base/map.h"
#include "base/platform.h"
#include "base/status.h"
#include "base/tuning.h"

enum {
  PACKED_AXIS_BITS = 10,
  PACKED_AXES_SHIFT = 32,
  FACTOR_RESOLUTION = 16,
  EXIT_SLOTS_PER_EXIT = 4,
  /* The values of 2z + x in a chunk. */
  WAVEFRONTS = 3 * (VP_CHUNK - 1) + 1
};

/* Sets the side of another chunk apart from that of a region, which is its number. */
#define OTHER_CHUNK_SIDE (1u << 31)

/* Packs the axes into one word with room between them, so that one addition applies an offset, and one mask tells
 * whether the sum is in the chunk. */
static uint32_t pack_axes(vp_pos pos) {
  const uint32_t stride = 1 << PACKED_AXIS_BITS;
  return (uint32_t)pos.x + stride * (uint32_t)pos.y + stride * stride * (uint32_t)pos.z;
}

/* ---- Exits ---- */

static uint32_t side_of(const vp_cluster_builder *builder, vp_pos to) {
  uint32_t node = vp_is_local(to) ? vp_node_at(builder->tile, vp_index_of(to)) : VP_NO_NODE;
  if (node != VP_NO_NODE) {
    return builder->regions->of_node[node].region;
  }

  vp_pos chunk = vp_chunk_of(to);
  uint32_t x = (uint8_t)chunk.x;
  uint32_t y = (uint8_t)chunk.y;
  uint32_t z = (uint8_t)chunk.z;
  return OTHER_CHUNK_SIDE | x | y << 8 | z << 16;
}

/* The ratio of an arc's cost to its move's tells the ground's factor only if nothing else adds to the cost. */
static uint32_t factor_of(const vp_rules *rules, const vp_arc *arc) {
  const vp_directed_move *move = &rules->directed_moves.items[arc->directed_move];
  if (arc->edit || move->rise_cost || !move->cost) {
    return VP_EXIT_UNKNOWN_FACTOR;
  }
  uint64_t ratio = ((uint64_t)arc->cost * FACTOR_RESOLUTION + move->cost / 2) / move->cost;
  return VP_EXIT_UNKNOWN_FACTOR + 1 + (uint32_t)ratio;
}

/* Finds an exit by its position, with linear probing. A slot has an exit's number plus one, or 0. */
typedef struct {
  uint16_t *slots;
  uint32_t bits;
} exit_table;

/* The position's slot, or the free one where it belongs. */
static uint16_t *slot_of_exit(exit_table table, const vp_exit *exits, vp_pos to) {
  uint32_t mask = (1u << table.bits) - 1;
  for (uint32_t i = (uint32_t)(pack_axes(to) * VP_HASH_MULTIPLIER >> (64 - table.bits));; i++) {
    uint16_t *slot = &table.slots[i & mask];
    if (!*slot || vp_same(exits[*slot - 1].to, to)) {
      return slot;
    }
  }
}

/* Gives each exit arc its exit. There may be at most `limit`. */
static vp_status list_exits(vp_cluster_builder *builder, vp_build_context *context, uint32_t limit) {
  uint32_t most = builder->exit_arc_count < limit ? builder->exit_arc_count : limit;
  exit_table table = {.bits = 1};
  while (1u << table.bits < EXIT_SLOTS_PER_EXIT * most) {
    table.bits++;
  }
  table.slots = vp_scratch_take(context, sizeof *table.slots << table.bits);
  builder->exits = vp_scratch_take(context, most * sizeof *builder->exits);
  if (!table.slots || !builder->exits) {
    return VP_NO_MEMORY;
  }
  memset(table.slots, 0, sizeof *table.slots << table.bits);

  for (uint32_t i = 0; i < builder->exit_arc_count; i++) {
    vp_exit_arc *exit_arc = &builder->exit_arcs[i];
    const vp_arc *arc = &builder->tile->arcs[builder->arc_of_code[exit_arc->code]];
    vp_pos to = vp_add(vp_local(vp_cluster_builder_cell(builder, exit_arc->rank)), vp_arc_offset(arc));
    uint16_t *slot = slot_of_exit(table, builder->exits, to);
    if (!*slot) {
      if (builder->exit_count == limit) {
        return VP_LIMIT;
      }
      builder->exits[builder->exit_count++] = (vp_exit){
          .to = to, .side = side_of(builder, to), .factor = VP_EXIT_UNKNOWN_FACTOR, .portal = VP_EXIT_NO_PORTAL};
      *slot = (uint16_t)builder->exit_count;
    }

    exit_arc->exit = (uint16_t)(*slot - 1);
    vp_exit *exit = &builder->exits[exit_arc->exit];
    uint32_t factor = builder->factor_of_code[exit_arc->code];
    exit->level_moves += arc->dy == 0;
    exit->factor = exit->factor == VP_EXIT_UNKNOWN_FACTOR ? factor : exit->factor;
  }
  return VP_OK;
}

/* ---- Arcs ---- */

/* An arc of the tile in the form that the loop over all arcs needs. All zero until the region uses the arc. */
typedef struct {
  uint64_t offset; /* as pack_pos() gives it */
  vp_lane_arc arc; /* with its vp_compass_point in place of a target */
} coded_arc;

/* What turns the members' arcs into those of the graph. It is passed by value, so that the compiler knows that no store
 * changes it. */
typedef struct {
  coded_arc *coded_arcs; /* for each arc of the tile */
  /* For each of the `span` cells from the first member's to the last's, its rank or the sink's; and then the sink's. */
  uint16_t *rank_at;
  size_t first_cell, span;
} arc_tables;

/* In 2^shift coarse units. It is never 0, so distances fall along every first move. */
static uint16_t coarse_cost(const vp_arc *arc, uint32_t shift) {
  uint32_t unit = (uint32_t)VP_COARSE_COST << shift;
  uint32_t rounded = (arc->cost + unit / 2) / unit;
  return (uint16_t)vp_clamp((int32_t)rounded, 1, VP_LANE_INFINITY);
}

/* A position or an offset twice: as packed axes, and below those as a cell index. */
static uint64_t pack_pos(vp_pos pos) {
  int64_t index = pos.x + VP_CHUNK * pos.y + VP_CHUNK * VP_CHUNK * pos.z;
  return ((uint64_t)pack_axes(pos) << PACKED_AXES_SHIFT) + (uint64_t)index;
}

/* A move straight down or up goes with the sweeps that meet a column's lower or upper cells first. */
static vp_compass_point point_of(const vp_arc *arc) {
  if (arc->dz == 0) {
    bool is_west = arc->dx < 0 || (arc->dx == 0 && arc->dy < 0);
    return is_west ? VP_TO_WEST : VP_TO_EAST;
  }
  if (arc->dx == 0) {
    return arc->dz < 0 ? VP_TO_SOUTH : VP_TO_NORTH;
  }
  if (arc->dz < 0) {
    return arc->dx < 0 ? VP_TO_SOUTH_WEST : VP_TO_SOUTH_EAST;
  }
  return arc->dx < 0 ? VP_TO_NORTH_WEST : VP_TO_NORTH_EAST;
}

VP_NEVER_INLINE static vp_status assign_code(vp_cluster_builder *builder, uint32_t arc_number, coded_arc *coded) {
  if (builder->code_count == VP_MOST_ARC_CODES) {
    return VP_LIMIT;
  }

  const vp_arc *arc = &builder->tile->arcs[arc_number];
  uint32_t code = builder->code_count++;
  builder->arc_of_code[code] = (uint16_t)arc_number;
  builder->cost_of_code[code] = coarse_cost(arc, 0);
  builder->factor_of_code[code] = factor_of(builder->rules, arc);

  /* A longer rise or fall leaves the chunk just as well, and might not fit its bits. */
  int32_t dy = vp_clamp(arc->dy, -VP_CHUNK, VP_CHUNK);
  coded->offset = pack_pos(vp_at(arc->dx, dy, arc->dz));
  coded->arc = (vp_lane_arc){
      .target = (uint16_t)point_of(arc), .code = (uint16_t)code, .cost = vp_lane_pair(builder->cost_of_code[code])};
  return VP_OK;
}

static void clear_stencil(vp_stencil *stencil, uint32_t sink) {
  const vp_lane_arc no_arc = {.target = (uint16_t)sink, .cost = vp_lane_pair(VP_LANE_INFINITY)};
  for (size_t point = 0; point < VP_COMPASS_POINTS; point++) {
    stencil->arcs[point] = no_arc;
  }
}

/* A place for an arc whose point is taken in the member's first stencil, or NULL if there are too many stencils. The
 * member's further stencils are the last so far. */
VP_NEVER_INLINE static vp_lane_arc *find_further_place(vp_cluster_builder *builder, uint16_t rank, uint32_t point) {
  vp_lane_arc *place = NULL;
  for (uint32_t end = builder->stencil_count; end > builder->size && builder->rank_of_stencil[end - 1] == rank; end--) {
    vp_lane_arc *arc = &builder->stencils[end - 1].arcs[point];
    place = arc->target == builder->size ? arc : place;
  }
  if (place || builder->stencil_count == builder->stencil_capacity) {
    return place;
  }

  uint32_t added = builder->stencil_count;
  builder->stencil_count++;
  clear_stencil(&builder->stencils[added], builder->size);
  builder->rank_of_stencil[added] = rank;
  return &builder->stencils[added].arcs[point];
}

/* Which arcs leave the region cannot be predicted. So every arc is listed as an exit arc, and kept by advancing; and an
 * exit arc is written to a stencil too, where it leads to the sink and so leaves its point free. */
static VP_ALWAYS_INLINE vp_status write_member(vp_cluster_builder *builder, arc_tables tables, uint16_t rank,
                                               vp_exit_arc **exit_arc) {
  const uint64_t index_if_inside = ~((uint64_t)pack_axes(vp_local(VP_CHUNK_CELLS - 1)) << PACKED_AXES_SHIFT);
  const uint64_t start = pack_pos(vp_local(vp_cluster_builder_cell(builder, rank))) - tables.first_cell;
  const uint16_t sink = (uint16_t)builder->size;
  vp_lane_arc *arcs = builder->stencils[rank].arcs;

  VP_EACH_ARC (number, builder->tile, builder->members[rank]) {
    coded_arc *coded = &tables.coded_arcs[*number];
    if (!coded->arc.cost) {
      VP_TRY(assign_code(builder, *number, coded));
    }
    uint64_t index = (start + coded->offset) & index_if_inside;
    uint16_t target = tables.rank_at[index < tables.span ? index : tables.span];
    vp_lane_arc *arc = &arcs[coded->arc.target];
    if (arc->target != sink) {
      arc = find_further_place(builder, rank, coded->arc.target);
      if (!arc) {
        return VP_LIMIT;
      }
    }
    *arc = coded->arc;
    arc->target = target;

    (*exit_arc)->rank = rank;
    (*exit_arc)->code = coded->arc.code;
    *exit_arc += target == sink;
  }
  return VP_OK;
}

static vp_status write_arcs(vp_cluster_builder *builder, arc_tables tables) {
  const uint16_t size = (uint16_t)builder->size;
  vp_stencil blank;
  clear_stencil(&blank, size);
  for (uint16_t rank = 0; rank < size; rank++) {
    builder->stencils[rank] = blank;
    builder->rank_of_stencil[rank] = rank;
  }
  builder->stencil_count = size;

  vp_exit_arc *exit_arc = builder->exit_arcs;
  for (uint16_t rank = 0; rank < size; rank++) {
    VP_TRY(write_member(builder, tables, rank, &exit_arc));
  }
  builder->exit_arc_count = (uint32_t)(exit_arc - builder->exit_arcs);
  return VP_OK;
}

/* False without memory. */
static bool make_arc_tables(const vp_cluster_builder *builder, vp_build_context *context, arc_tables *tables) {
  uint32_t first_cell = vp_cluster_builder_cell(builder, 0);
  uint32_t span = vp_cluster_builder_cell(builder, builder->size - 1) - first_cell + 1;
  coded_arc *coded_arcs = vp_scratch_take(context, builder->tile->arc_count * sizeof *coded_arcs);
  uint16_t *rank_at = vp_scratch_take(context, (span + 1) * sizeof *rank_at);
  if (!coded_arcs || !rank_at) {
    return false;
  }

  memset(coded_arcs, 0, builder->tile->arc_count * sizeof *coded_arcs);

  const uint16_t sink = (uint16_t)builder->size;
  for (size_t i = 0; i <= span; i++) {
    rank_at[i] = sink;
  }
  for (uint16_t rank = 0; rank < sink; rank++) {
    rank_at[vp_cluster_builder_cell(builder, rank) - first_cell] = rank;
  }

  *tables = (arc_tables){coded_arcs, rank_at, first_cell, span};
  return true;
}

void vp_cluster_builder_coarsen(vp_cluster_builder *builder, uint32_t shift) {
  for (uint32_t code = 0; code < builder->code_count; code++) {
    builder->cost_of_code[code] = coarse_cost(&builder->tile->arcs[builder->arc_of_code[code]], shift);
  }
  for (uint32_t i = 0; i < builder->stencil_count; i++) {
    for (size_t point = 0; point < VP_COMPASS_POINTS; point++) {
      vp_lane_arc *arc = &builder->stencils[i].arcs[point];
      if (arc->target != builder->size) {
        arc->cost = vp_lane_pair(builder->cost_of_code[arc->code]);
      }
    }
  }
}

/* ---- Starting ---- */

static vp_pos pos_of_stencil(const vp_cluster_builder *builder, uint32_t stencil) {
  return vp_local(vp_cluster_builder_cell(builder, builder->rank_of_stencil[stencil]));
}

/* Writes two orders of the stencils, by a counting sort: by 2z + x, and by 2z - x. On a surface, distances then spread
 * over a whole quadrant in one sweep, and no member has to wait for the one just before it, which is no neighbour. */
static void order_stencils(vp_cluster_builder *builder) {
  const uint32_t count = builder->stencil_count;
  uint16_t *rising = builder->orders;
  uint16_t *falling = builder->orders + count;
  if (builder->size < VP_MEMBERS_WORTH_ORDERING) {
    for (uint32_t stencil = 0; stencil < count; stencil++) {
      rising[stencil] = (uint16_t)stencil;
      falling[stencil] = (uint16_t)stencil;
    }
    return;
  }

  uint32_t next_rising[WAVEFRONTS + 1] = {0};
  uint32_t next_falling[WAVEFRONTS + 1] = {0};
  for (uint32_t stencil = 0; stencil < count; stencil++) {
    vp_pos pos = pos_of_stencil(builder, stencil);
    next_rising[2 * pos.z + pos.x + 1]++;
    next_falling[2 * pos.z + VP_CHUNK - pos.x]++;
  }
  for (int front = 1; front < WAVEFRONTS; front++) {
    next_rising[front] += next_rising[front - 1];
    next_falling[front] += next_falling[front - 1];
  }

  for (uint32_t stencil = 0; stencil < count; stencil++) {
    vp_pos pos = pos_of_stencil(builder, stencil);
    int rising_front = 2 * pos.z + pos.x;
    int falling_front = 2 * pos.z + VP_CHUNK - 1 - pos.x;
    rising[next_rising[rising_front]] = (uint16_t)stencil;
    falling[next_falling[falling_front]] = (uint16_t)stencil;
    next_rising[rising_front]++;
    next_falling[falling_front]++;
  }
}

static bool take_arrays(vp_cluster_builder *builder, vp_build_context *context, size_t arc_count) {
  size_t most_stencils = builder->size + arc_count / VP_LEAST_ARCS_A_STENCIL + VP_SPARE_STENCILS;
  most_stencils = most_stencils < UINT16_MAX ? most_stencils : UINT16_MAX;
  builder->stencil_capacity = (uint32_t)most_stencils;
  builder->stencils = vp_scratch_take(context, most_stencils * sizeof *builder->stencils);
  builder->rank_of_stencil = vp_scratch_take(context, most_stencils * sizeof *builder->rank_of_stencil);
  builder->orders = vp_scratch_take(context, sizeof *builder->orders * 2 * most_stencils);
  builder->exit_arcs = vp_scratch_take(context, (arc_count + 1) * sizeof *builder->exit_arcs);
  return builder->stencils && builder->rank_of_stencil && builder->orders && builder->exit_arcs;
}

vp_status vp_cluster_builder_start(vp_cluster_builder *builder, vp_build_context *context, const vp_tile *tile,
                                   const vp_regions *regions, uint32_t region) {
  VP_ASSERT(region < regions->count);
  VP_ASSERT(tile->arc_count <= UINT16_MAX);
  vp_scratch_reset(context);
  context->builds++;

  /* Field by field, since the large arrays need no clearing. */
  builder->rules = &context->profile->rules;
  builder->tile = tile;
  builder->regions = regions;
  builder->region = region;
  builder->members = regions->members + regions->list[region].first;
  builder->size = regions->list[region].size;
  builder->exit_arc_count = 0;
  builder->exit_count = 0;
  builder->code_count = 0;

  size_t arc_count = 0;
  for (uint32_t rank = 0; rank < builder->size; rank++) {
    arc_count += vp_arcs_of(tile, builder->members[rank])[0];
  }
  arc_tables tables;
  if (!take_arrays(builder, context, arc_count) || !make_arc_tables(builder, context, &tables)) {
    return VP_NO_MEMORY;
  }

  VP_TRY(write_arcs(builder, tables));
  order_stencils(builder);
  uint32_t exit_limit = arc_count < VP_ARCS_FOR_MOST_EXITS ? VP_MOST_CLUSTER_EXITS / 2 : VP_MOST_CLUSTER_EXITS;
  return list_exits(builder, context, exit_limit);
}
