#include "hierarchy/cluster_builder.h"

#include <string.h>

/* All zero until the region uses the arc. */
struct vp_coded_arc {
  uint32_t spread, cells; /* its offset, spread out and as a difference of cell indices */
  uint32_t steps, code;   /* twice */
};

static uint16_t *exit_search_tile(vp_cluster_builder *builder, vp_pos to) {
  uint32_t i = (uint32_t)(to.x + 37 * to.z + 331 * to.y) & builder->table_mask;
  while (builder->table[i] && !vp_same(builder->exits[builder->table[i] - 1].to, to)) {
    i = (i + 1) & builder->table_mask;
  }
  return &builder->table[i];
}

static uint32_t factor_of(const vp_rules *rules, const vp_arc *arc) {
  const vp_directed_move *directed_move = &rules->directed_moves.items[arc->directed_move];
  if (arc->edit || directed_move->rise_cost || !directed_move->cost) {
    return 0;
  }
  return 1 + (uint32_t)(((uint64_t)arc->cost * 16 + directed_move->cost / 2) / directed_move->cost);
}

vp_exit *vp_cluster_builder_exit(vp_cluster_builder *builder, vp_pos to) {
  return &builder->exits[*exit_search_tile(builder, to) - 1];
}

static uint32_t side_of_chunk(vp_pos to) {
  vp_pos chunk = vp_chunk_of(to);
  return 1u << 31 | (uint32_t)(chunk.x & 255) | (uint32_t)(chunk.y & 255) << 8 | (uint32_t)(chunk.z & 255) << 16;
}

static bool note_exit_arc(vp_cluster_builder *builder, uint32_t rank, uint32_t code, const vp_arc *arc, vp_pos to) {
  uint16_t *search_tile = exit_search_tile(builder, to);
  if (!*search_tile) {
    if (builder->exit_count > builder->table_mask / 2) {
      return false;
    }
    uint32_t node = vp_is_local(to) ? vp_node_at(builder->tile, vp_index_of(to)) : VP_NO_NODE;
    builder->exits[builder->exit_count++] =
        (vp_exit){.to = to, .side = node == VP_NO_NODE ? side_of_chunk(to) : builder->regions->of_node[node].region};
    *search_tile = (uint16_t)builder->exit_count;
  }
  vp_exit *exit = &builder->exits[*search_tile - 1];
  exit->level_moves += !arc->dy;
  if (!exit->factor) {
    exit->factor = factor_of(builder->rules, arc);
  }
  builder->exit_arcs[builder->exit_arc_count++] =
      (vp_exit_arc){(uint16_t)rank, (uint16_t)code, (uint16_t)(*search_tile - 1)};
  return true;
}

static uint16_t steps_of(const vp_arc *arc, uint32_t shift) {
  uint32_t unit = (uint32_t)VP_COARSE_COST << shift;
  return (uint16_t)vp_clamp((int32_t)((arc->cost + unit / 2) / unit), 1, VP_FAR);
}

/* A position with ten bits for each axis, so that an arc is added, and the sum found to be in the chunk, at one go. */
static uint32_t spread_out(vp_pos pos) {
  return (uint32_t)(pos.x + 1024 * pos.y + 1024 * 1024 * pos.z);
}

static bool give_code(vp_cluster_builder *builder, uint32_t number) {
  const vp_arc *arc = &builder->tile->arcs[number];
  if (builder->code_count == VP_MOST_ARC_CODES) {
    return false;
  }
  builder->coded[builder->code_count] = (uint16_t)number;
  builder->steps[builder->code_count] = steps_of(arc, 0);
  builder->coded_arcs[number] =
      (struct vp_coded_arc){spread_out(vp_at(arc->dx, vp_clamp(arc->dy, -VP_CHUNK, VP_CHUNK), arc->dz)),
                            (uint32_t)(arc->dx + 16 * arc->dy + 256 * arc->dz),
                            vp_twice(builder->steps[builder->code_count]), vp_twice(builder->code_count)};
  builder->code_count++;
  return true;
}

bool vp_cluster_builder_split_arcs(vp_cluster_builder *builder) {
  const vp_tile *tile = builder->tile;
  const uint32_t outside = ~spread_out(vp_at(15, 15, 15));
  vp_lane_arc *arcs = builder->arcs;
  uint32_t count = 0;
  uint32_t *codes = builder->codes;
  const struct vp_coded_arc *coded_arcs = builder->coded_arcs;
  for (uint32_t rank = 0; rank < builder->size; rank++) {
    uint32_t cell = tile->cells[builder->members[rank]];
    uint32_t spread = spread_out(vp_local(cell));
    builder->first[rank] = count;
    VP_EACH_ARC (number, tile, builder->members[rank]) {
      const struct vp_coded_arc *arc = &coded_arcs[*number];
      if (!arc->steps && !give_code(builder, *number)) {
        return false;
      }
      uint32_t target = (spread + arc->spread) & outside ? UINT16_MAX : builder->rank_at[cell + arc->cells];
      if (target != UINT16_MAX) {
        arcs[count] = (vp_lane_arc){target * VP_GROUP_LANES, arc->steps};
        codes[count++] = arc->code;
      } else if (!note_exit_arc(builder, rank, arc->code & 0xffff, &tile->arcs[*number],
                                vp_add(vp_local(cell), vp_arc_offset(&tile->arcs[*number])))) {
        return false;
      }
    }
    for (size_t i = 0; i < VP_ARCS_AT_A_TIME; i++) {
      arcs[count + i] = (vp_lane_arc){0, vp_twice(VP_FAR)};
    }
    memset(codes + count, 0xff, VP_ARCS_AT_A_TIME * sizeof *codes);
    count = vp_padded_arcs(count);
  }
  builder->first[builder->size] = count;
  return true;
}

void vp_cluster_builder_coarsen(vp_cluster_builder *builder, uint32_t shift) {
  for (uint32_t code = 0; code < builder->code_count; code++) {
    builder->steps[code] = steps_of(&builder->tile->arcs[builder->coded[code]], shift);
  }
  for (uint32_t i = 0; i < builder->first[builder->size]; i++) {
    if (builder->codes[i] != UINT32_MAX) {
      builder->arcs[i].cost = vp_twice(builder->steps[builder->codes[i] & 0xffff]);
    }
  }
}

/* Orders the members by z and then x, rising and falling: on a surface, distances then spread a whole quadrant in
 * one sweep. Members come sorted by z already. */
static void order_members(vp_cluster_builder *builder) {
  const uint16_t *members = builder->members;
  const uint16_t *cells = builder->tile->cells;
  for (uint32_t start = 0, end = 0; start < builder->size; start = end) {
    uint16_t next[VP_CHUNK + 1] = {0};
    for (; end < builder->size && cells[members[end]] >> 8 == cells[members[start]] >> 8; end++) {
      next[(cells[members[end]] & 15) + 1]++;
    }
    for (int x = 1; x < VP_CHUNK; x++) {
      next[x] += next[x - 1];
    }
    for (uint32_t rank = start; rank < end; rank++) {
      uint32_t place = next[cells[members[rank]] & 15]++;
      builder->orders[start + place] = builder->orders[builder->size + end - 1 - place] = (uint16_t)rank;
    }
  }
}

vp_cluster_builder *vp_cluster_builder_start(vp_build_context *context, const vp_tile *tile, const vp_regions *regions,
                                             uint32_t region) {
  vp_scratch_reset(context);
  context->builds++;
  vp_cluster_builder *builder = vp_scratch_take(context, sizeof *builder);
  if (!builder) {
    return NULL;
  }
  builder->rules = &context->profile->rules;
  builder->tile = tile, builder->regions = regions, builder->region = region;
  builder->members = regions->members + regions->list[region].first, builder->size = regions->list[region].size;
  builder->exit_arc_count = builder->exit_count = builder->code_count = 0;
  size_t arcs = 0;
  memset(builder->rank_at, 0xff, sizeof builder->rank_at);
  for (uint32_t rank = 0; rank < builder->size; rank++) {
    arcs += vp_arcs_of(tile, builder->members[rank])[0];
    builder->rank_at[tile->cells[builder->members[rank]]] = (uint16_t)rank;
  }
  size_t padded = arcs + (size_t)VP_ARCS_AT_A_TIME * builder->size;
  builder->first = vp_scratch_take(context, (builder->size + 1) * sizeof *builder->first);
  builder->arcs = vp_scratch_take(context, padded * sizeof *builder->arcs);
  builder->codes = vp_scratch_take(context, padded * sizeof *builder->codes);
  builder->exit_arcs = vp_scratch_take(context, arcs * sizeof *builder->exit_arcs);
  builder->orders = vp_scratch_take(context, sizeof *builder->orders * 2 * builder->size);
  builder->coded_arcs = vp_scratch_take(context, tile->arc_count * sizeof *builder->coded_arcs);
  if (!builder->first || !builder->arcs || !builder->codes || !builder->exit_arcs || !builder->orders ||
      !builder->coded_arcs) {
    return NULL;
  }
  builder->table_mask = arcs < 64 ? 127 : arcs < 4096 ? VP_MOST_CLUSTER_EXITS - 1 : 2 * VP_MOST_CLUSTER_EXITS - 1;
  memset(builder->table, 0, (builder->table_mask + 1) * sizeof *builder->table);
  memset(builder->coded_arcs, 0, tile->arc_count * sizeof *builder->coded_arcs);
  order_members(builder);
  return builder;
}
