#include "tile/hazard_margin.h"

#include "rules/move_eval.h"

/* In a backward tile, a node's moves end at the node itself. */
static bool has_move_ending_in(const vp_tile_builder *builder, uint32_t node, vp_box ends) {
  if (builder->backward) {
    return vp_tile_builder_arcs_of(builder, node)[0] > 0 && vp_box_has(ends, vp_local(builder->cells[node]));
  }
  return vp_tile_builder_has_arc_into(builder, node, ends);
}

static bool is_in_margin(const vp_tile_builder *builder, vp_pos chunk) {
  vp_box margin = vp_hazard_box(&builder->profile->rules, vp_at(0, 0, 0));
  vp_box ends = vp_box_grow(vp_chunk_box(vp_sub(chunk, builder->chunk)), vp_box_mirror(margin));
  vp_box readers = vp_tile_builder_readers(builder, chunk, builder->reach);
  for (uint32_t node = 0; node < builder->node_count; node++) {
    if (vp_box_has(readers, vp_local(builder->cells[node])) && has_move_ending_in(builder, node, ends)) {
      return true;
    }
  }
  return false;
}

void vp_want_chunks_in_margin(vp_tile_builder *builder) {
  if (builder->profile->rules.margin == 0 || builder->node_count == 0) {
    return;
  }

  vp_view *view = builder->cell_eval.view;
  vp_box chunks = vp_tile_builder_chunks(builder);
  VP_EACH (chunk, chunks) {
    if (!vp_tile_builder_reaches(builder, builder->nodes, chunk)) {
      continue;
    }
    vp_view_chunk *seen = vp_view_chunk_at(view, chunk);
    if (seen->askable && is_in_margin(builder, chunk)) {
      vp_view_want(view, seen);
    }
  }
}
