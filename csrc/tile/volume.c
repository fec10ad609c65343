#include "tile/volume.h"

#include "base/tuning.h"

/* That of the first node which has the most arcs. */
static const uint32_t *longest_list(const vp_tile_builder *builder) {
  const uint32_t *longest = vp_tile_builder_arcs_of(builder, 0);
  for (uint32_t node = 1; node < builder->node_count; node++) {
    const uint32_t *list = vp_tile_builder_arcs_of(builder, node);
    if (list[0] > longest[0]) {
      longest = list;
    }
  }
  return longest;
}

/* Whether every level move costs well above the heuristic, at the node with the most arcs. */
static bool is_expensive(const vp_tile_builder *builder) {
  const vp_bound *bound = &builder->profile->bounds[0];
  const uint32_t *list = longest_list(builder);
  for (uint32_t i = 1; i <= list[0]; i++) {
    const vp_arc *arc = &builder->scratch->arcs.items[list[i]];
    if (arc->dy != 0) {
      continue;
    }
    uint64_t estimate = vp_bound_cost(bound, (uint32_t)vp_abs(arc->dx), (uint32_t)vp_abs(arc->dz), 0);
    if ((uint64_t)arc->cost * 100 < estimate * VP_EXPENSIVE_VOLUME_PERCENT) {
      return false;
    }
  }
  return true;
}

/* It stops as soon as too many cells are lacking, which on the ground is after a few rows. */
static bool is_mostly_nodes(const vp_tile_builder *builder, vp_box face) {
  uint32_t lacking = 0;
  VP_EACH (cell, face) {
    lacking += !vp_plane_has(builder->nodes, vp_index_of(cell));
    if (lacking > VP_CHUNK * VP_CHUNK - VP_OPEN_FACE_NODES) {
      return false;
    }
  }
  return true;
}

/* Whether enough nodes of the face on this side have an arc straight through it. */
static bool is_open_face(const vp_tile_builder *builder, vp_pos outward) {
  vp_box own = vp_chunk_box(vp_at(0, 0, 0));
  vp_box face = vp_box_intersection(own, vp_box_shift(own, vp_sub(vp_corner_of(outward), outward)));
  if (!is_mostly_nodes(builder, face)) {
    return false;
  }

  uint32_t open = 0;
  for (uint32_t node = 0; node < builder->node_count; node++) {
    vp_pos pos = vp_local(builder->cells[node]);
    vp_pos beyond = vp_add(pos, outward);
    open += vp_box_has(face, pos) && vp_tile_builder_has_arc_into(builder, node, (vp_box){beyond, beyond});
  }
  return open >= VP_OPEN_FACE_NODES;
}

static bool has_open_face(const vp_tile_builder *builder) {
  static const vp_pos OUTWARD[] = {{0, 1, 0}, {0, -1, 0}, {1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}};
  for (size_t i = 0; i < sizeof OUTWARD / sizeof *OUTWARD; i++) {
    if (is_open_face(builder, OUTWARD[i])) {
      return true;
    }
  }
  return false;
}

bool vp_tile_builder_is_volume(const vp_tile_builder *builder) {
  uint32_t nodes = builder->node_count;
  if (vp_rules_edit_terrain(&builder->profile->rules) || nodes > VP_EXPENSIVE_VOLUME_NODES) {
    return nodes > 0;
  }
  bool is_roomy = nodes > VP_VOLUME_NODES || (nodes >= VP_OPEN_FACE_NODES && has_open_face(builder));
  return is_roomy && !is_expensive(builder);
}
