#include "hierarchy/cluster_builder.h"

#include <string.h>

#include "base/map.h"
#include "base/status.h"

enum { NOT_A_MEMBER = UINT16_MAX, PACKED_AXIS_BITS = 10, FACTOR_RESOLUTION = 16 };

#define PADDING_CODE UINT32_MAX
/* Sets the side of another chunk apart from that of a region, which is its number. */
#define OTHER_CHUNK_SIDE (1u << 31)

/* An arc of the tile in the form that the loop over all arcs needs. All zero until the region uses the arc. */
struct vp_coded_arc {
  uint32_t packed_offset; /* as pack_pos() gives it */
  uint32_t cell_offset;   /* as a difference of cell indices */
  uint32_t cost, code;    /* as vp_lane_pair() gives them */
};

/* ---- Exits ---- */

/* VP_NO_ITEM if the cell is not an exit yet. */
static uint32_t find_exit(const vp_cluster_builder *builder, vp_pos to, uint32_t hash) {
  VP_CANDIDATES (number, builder->exit_index, hash) {
    if (vp_same(builder->exits[number].to, to)) {
      return number;
    }
  }
  return VP_NO_ITEM;
}

vp_exit *vp_cluster_builder_exit(vp_cluster_builder *builder, vp_pos to) {
  uint32_t number = find_exit(builder, to, vp_hash_pos(to));
  VP_ASSERT(number != VP_NO_ITEM);
  return &builder->exits[number];
}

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

static vp_status add_exit(vp_cluster_builder *builder, vp_pos to, uint32_t hash) {
  if (builder->exit_count == builder->exit_limit) {
    return VP_LIMIT;
  }
  if (!vp_index_add(builder->memory, builder->exit_index, hash, builder->exit_count)) {
    return VP_NO_MEMORY;
  }
  builder->exits[builder->exit_count++] =
      (vp_exit){.to = to, .side = side_of(builder, to), .factor = VP_EXIT_UNKNOWN_FACTOR, .portal = VP_EXIT_NO_PORTAL};
  return VP_OK;
}

static vp_status add_exit_arc(vp_cluster_builder *builder, uint32_t rank, uint32_t cell, uint32_t arc_number) {
  const vp_arc *arc = &builder->tile->arcs[arc_number];
  vp_pos to = vp_add(vp_local(cell), vp_arc_offset(arc));
  uint32_t hash = vp_hash_pos(to);
  uint32_t exit_number = find_exit(builder, to, hash);
  if (exit_number == VP_NO_ITEM) {
    exit_number = builder->exit_count;
    VP_TRY(add_exit(builder, to, hash));
  }

  vp_exit *exit = &builder->exits[exit_number];
  if (arc->dy == 0) {
    exit->level_moves++;
  }
  if (exit->factor == VP_EXIT_UNKNOWN_FACTOR) {
    exit->factor = factor_of(builder->rules, arc);
  }

  builder->exit_arcs[builder->exit_arc_count++] = (vp_exit_arc){
      .rank = (uint16_t)rank, .code = (uint16_t)builder->coded_arcs[arc_number].code, .exit = (uint16_t)exit_number};
  return VP_OK;
}

/* ---- Arcs ---- */

/* In 2^shift coarse units. It is never 0, so distances fall along every first move. */
static uint16_t coarse_cost(const vp_arc *arc, uint32_t shift) {
  uint32_t unit = (uint32_t)VP_COARSE_COST << shift;
  uint32_t rounded = (arc->cost + unit / 2) / unit;
  return (uint16_t)vp_clamp((int32_t)rounded, 1, VP_LANE_INFINITY);
}

/* Packs the axes into one word with room between them, so that one addition applies an offset, and one mask tells
 * whether the sum is in the chunk. */
static uint32_t pack_pos(vp_pos pos) {
  const int32_t stride = 1 << PACKED_AXIS_BITS;
  return (uint32_t)(pos.x + stride * pos.y + stride * stride * pos.z);
}

static vp_status assign_code(vp_cluster_builder *builder, uint32_t arc_number) {
  if (builder->code_count == VP_MOST_ARC_CODES) {
    return VP_LIMIT;
  }

  const vp_arc *arc = &builder->tile->arcs[arc_number];
  uint32_t code = builder->code_count++;
  builder->arc_of_code[code] = (uint16_t)arc_number;
  builder->cost_of_code[code] = coarse_cost(arc, 0);

  /* A longer rise or fall leaves the chunk just as well, and might not fit its bits. */
  int32_t dy = vp_clamp(arc->dy, -VP_CHUNK, VP_CHUNK);
  builder->coded_arcs[arc_number] =
      (struct vp_coded_arc){.packed_offset = pack_pos(vp_at(arc->dx, dy, arc->dz)),
                            .cell_offset = (uint32_t)(arc->dx + VP_CHUNK * arc->dy + VP_CHUNK * VP_CHUNK * arc->dz),
                            .cost = vp_lane_pair(builder->cost_of_code[code]),
                            .code = vp_lane_pair(code)};
  return VP_OK;
}

/* Pads a member's inner arcs, which end at `count`, and gives their new end. It always writes a whole batch, so that
 * it needs no branch; the next member's arcs overwrite what was too much. */
static uint32_t pad_arcs(vp_lane_arc *arcs, uint32_t *codes, uint32_t count) {
  for (size_t i = 0; i < VP_ARCS_AT_A_TIME; i++) {
    arcs[count + i] = (vp_lane_arc){0, vp_lane_pair(VP_LANE_INFINITY)};
  }
  for (size_t i = 0; i < VP_ARCS_AT_A_TIME; i++) {
    codes[count + i] = PADDING_CODE;
  }
  return vp_padded_arcs(count);
}

vp_status vp_cluster_builder_split_arcs(vp_cluster_builder *builder) {
  /* The arrays are named here so that the stores in the loop do not make the compiler load them again. */
  const vp_tile *tile = builder->tile;
  const struct vp_coded_arc *coded_arcs = builder->coded_arcs;
  vp_lane_arc *arcs = builder->arcs;
  uint32_t *codes = builder->codes;
  const uint32_t outside_bits = ~pack_pos(vp_at(VP_CHUNK - 1, VP_CHUNK - 1, VP_CHUNK - 1));
  uint32_t count = 0;

  for (uint32_t rank = 0; rank < builder->size; rank++) {
    uint32_t node = builder->members[rank];
    uint32_t cell = tile->cells[node];
    uint32_t packed_pos = pack_pos(vp_local(cell));
    builder->first[rank] = count;

    VP_EACH_ARC (number, tile, node) {
      const struct vp_coded_arc *arc = &coded_arcs[*number];
      if (!arc->cost) {
        VP_TRY(assign_code(builder, *number));
      }

      bool leaves_chunk = (packed_pos + arc->packed_offset) & outside_bits;
      uint32_t target = leaves_chunk ? NOT_A_MEMBER : builder->rank_at[cell + arc->cell_offset];
      if (target != NOT_A_MEMBER) {
        arcs[count] = (vp_lane_arc){target * VP_GROUP_LANES, arc->cost};
        codes[count] = arc->code;
        count++;
      } else {
        VP_TRY(add_exit_arc(builder, rank, cell, *number));
      }
    }
    count = pad_arcs(arcs, codes, count);
  }

  builder->first[builder->size] = count;
  return VP_OK;
}

void vp_cluster_builder_coarsen(vp_cluster_builder *builder, uint32_t shift) {
  for (uint32_t code = 0; code < builder->code_count; code++) {
    builder->cost_of_code[code] = coarse_cost(&builder->tile->arcs[builder->arc_of_code[code]], shift);
  }

  for (uint32_t i = 0; i < builder->first[builder->size]; i++) {
    if (builder->codes[i] != PADDING_CODE) {
      uint16_t code = (uint16_t)builder->codes[i];
      builder->arcs[i].cost = vp_lane_pair(builder->cost_of_code[code]);
    }
  }
}

/* ---- Starting ---- */

static vp_pos member_pos(const vp_cluster_builder *builder, uint32_t rank) {
  return vp_local(vp_cluster_builder_cell(builder, rank));
}

/* Writes two orders of the members: by z and then rising x, and by z and then falling x. On a surface, distances then
 * spread over a whole quadrant in one sweep. Members come sorted by z, so each z needs only a counting sort by x. */
static void order_members(vp_cluster_builder *builder) {
  uint16_t *rising = builder->orders;
  uint16_t *falling = builder->orders + builder->size;
  uint32_t start = 0;

  while (start < builder->size) {
    int32_t z = member_pos(builder, start).z;
    uint16_t next_place[VP_CHUNK + 1] = {0};
    uint32_t end = start;
    while (end < builder->size && member_pos(builder, end).z == z) {
      next_place[member_pos(builder, end).x + 1]++;
      end++;
    }
    for (int x = 1; x < VP_CHUNK; x++) {
      next_place[x] += next_place[x - 1];
    }

    for (uint32_t rank = start; rank < end; rank++) {
      uint32_t place = next_place[member_pos(builder, rank).x]++;
      rising[start + place] = (uint16_t)rank;
      falling[end - 1 - place] = (uint16_t)rank;
    }
    start = end;
  }
}

/* Fills `rank_at`, and gives the number of the members' arcs. */
static size_t index_members(vp_cluster_builder *builder) {
  size_t arc_count = 0;
  memset(builder->rank_at, UINT8_MAX, sizeof builder->rank_at); /* NOT_A_MEMBER */
  for (uint32_t rank = 0; rank < builder->size; rank++) {
    arc_count += vp_arcs_of(builder->tile, builder->members[rank])[0];
    builder->rank_at[vp_cluster_builder_cell(builder, rank)] = (uint16_t)rank;
  }
  return arc_count;
}

static bool take_arrays(vp_build_context *context, vp_cluster_builder *builder, size_t arc_count) {
  size_t padded_count = arc_count + (size_t)VP_ARCS_AT_A_TIME * builder->size;
  builder->first = vp_scratch_take(context, (builder->size + 1) * sizeof *builder->first);
  builder->arcs = vp_scratch_take(context, padded_count * sizeof *builder->arcs);
  builder->codes = vp_scratch_take(context, padded_count * sizeof *builder->codes);
  builder->exit_arcs = vp_scratch_take(context, arc_count * sizeof *builder->exit_arcs);
  builder->orders = vp_scratch_take(context, sizeof *builder->orders * 2 * builder->size);
  builder->coded_arcs = vp_scratch_take(context, builder->tile->arc_count * sizeof *builder->coded_arcs);
  return builder->first && builder->arcs && builder->codes && builder->exit_arcs && builder->orders &&
         builder->coded_arcs;
}

vp_cluster_builder *vp_cluster_builder_start(vp_build_context *context, const vp_tile *tile, const vp_regions *regions,
                                             uint32_t region) {
  VP_ASSERT(region < regions->count);
  VP_ASSERT(tile->arc_count <= UINT16_MAX);

  vp_scratch_reset(context);
  context->builds++;
  vp_cluster_builder *builder = vp_scratch_take(context, sizeof *builder);
  if (!builder) {
    return NULL;
  }

  /* Field by field, since the large arrays need no clearing. */
  builder->memory = &context->profile->world->memory;
  builder->rules = &context->profile->rules;
  builder->tile = tile;
  builder->regions = regions;
  builder->region = region;
  builder->members = regions->members + regions->list[region].first;
  builder->size = regions->list[region].size;
  builder->exit_arc_count = 0;
  builder->exit_count = 0;
  builder->code_count = 0;

  size_t arc_count = index_members(builder);
  if (!take_arrays(context, builder, arc_count)) {
    return NULL;
  }
  memset(builder->coded_arcs, 0, tile->arc_count * sizeof *builder->coded_arcs);
  order_members(builder);

  /* The scratch's index of arcs is free, since this thread is not building a tile. */
  builder->exit_index = &context->scratch->arc_index;
  vp_index_clear(builder->memory, builder->exit_index);
  builder->exit_limit = arc_count < VP_ARCS_FOR_MOST_EXITS ? VP_MOST_CLUSTER_EXITS / 2 : VP_MOST_CLUSTER_EXITS;
  return builder;
}
