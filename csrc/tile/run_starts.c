/* Most cells of a volume or a plain have the same list of arcs as the cell before them. This finds the others, the
 * "varied" cells, where a plane or a price changes. */
#include "tile/run_starts.h"

/* Marks the cells that differ from their predecessor: the one before in x, or else in y, or else in z. */
static void mark_changes(vp_plane *restrict run_starts, const vp_plane *restrict plane) {
  if (plane == &vp_all_cells || plane == &vp_no_cells) {
    return;
  }
  run_starts->rows[0] |= (uint16_t)(plane->rows[0] ^ plane->rows[0] << 1);
  for (uint32_t row = 1; row < VP_CHUNK_ROWS; row++) {
    run_starts->rows[row] |= (uint16_t)(plane->rows[row] ^ (plane->rows[row] << 1 | (plane->rows[row - 1] & 1)));
  }
  for (uint32_t row = 16; row < VP_CHUNK_ROWS; row += 16) {
    run_starts->rows[row] |= (plane->rows[row] ^ plane->rows[row - 16]) & 1;
  }
}

static uint64_t price_of(const vp_traits *traits, vp_material material) {
  const vp_trait *trait = vp_trait_of(traits, material);
  return vp_trait_is(trait, VP_TRAIT_PRICED)
             ? (uint64_t)trait->cost << 33 | (uint64_t)trait->dig << 1 | (trait->flags & VP_SOLID)
             : 0;
}

/* Marks the cells that have a change of price within `reach`. */
static void mark_seams(const vp_arc_builder *arc_builder, vp_plane *run_starts, vp_box reach) {
  const vp_view *view = arc_builder->builder->cell_eval.view;
  const vp_traits *traits = arc_builder->builder->cell_eval.traits;
  const vp_material *row = view->dense.items;
  vp_pos start = vp_sub(view->dense_box.min, arc_builder->builder->corner);
  bool uniform = true;
  for (int32_t z = 0; z < view->dense_size.z; z++) {
    for (int32_t y = 0; y < view->dense_size.y; y++, row += view->dense_size.x) {
      uniform &= price_of(traits, row[0]) == price_of(traits, view->dense.items[0]);
      for (int32_t x = 1; x < view->dense_size.x; x++) {
        if (row[x] == row[x - 1] || price_of(traits, row[x]) == price_of(traits, row[x - 1])) {
          continue;
        }
        vp_pos seam = vp_add(start, vp_at(x, y, z));
        vp_plane_paint(run_starts, vp_box_grow((vp_box){seam, seam}, vp_box_mirror(reach)));
        uniform = false;
      }
    }
  }
  for (uint32_t i = 0; !uniform && i < VP_CHUNK_ROWS; i++) {
    run_starts->rows[i] |= 1;
  }
}

/* Where a move's price is read beyond the unpacked cells, or zones set it, every cell is priced by itself. */
static void mark_prices(const vp_arc_builder *arc_builder, vp_plane *run_starts) {
  vp_tile_builder *builder = arc_builder->builder;
  const vp_view *view = builder->cell_eval.view;
  vp_box reach = {{0, 0, 0}, {0, 0, 0}};
  vp_tile_builder_unpack(builder);
  for (uint32_t i = 0; i < builder->move_count; i++) {
    const vp_arc_template *arc_template = &arc_builder->arc_templates[i];
    vp_box own = {vp_raised(arc_template->end, -1), arc_template->end};
    for (uint32_t k = 0; k < arc_template->dug_count; k++) {
      own = vp_box_join(own, (vp_box){arc_template->dug[k], arc_template->dug[k]});
    }
    if (!view->zones.count && vp_box_holds(view->dense_box, vp_box_grow(vp_chunk_box(builder->chunk), own))) {
      reach = vp_box_join(reach, own);
    } else {
      for (uint32_t row = 0; row < VP_CHUNK_ROWS; row++) {
        run_starts->rows[row] |= builder->moves[i].cells->rows[row];
      }
    }
  }
  mark_seams(arc_builder, run_starts, reach);
}

void vp_find_run_starts(const vp_arc_builder *arc_builder, vp_plane *run_starts) {
  const vp_tile_builder *builder = arc_builder->builder;
  *run_starts = *builder->needs_cell_eval;
  run_starts->rows[0] |= 1;
  mark_changes(run_starts, builder->nodes);
  mark_changes(run_starts, builder->needs_cell_eval);
  for (uint32_t i = 0; i < builder->move_count; i++) {
    mark_changes(run_starts, builder->moves[i].cells);
  }
  if (arc_builder->arc_memos) {
    vp_dig_classes_mark_changes(&arc_builder->classes, run_starts);
  } else if (arc_builder->factored || arc_builder->digs) {
    mark_prices(arc_builder, run_starts);
  }
  for (uint32_t row = 0; row < VP_CHUNK_ROWS; row++) {
    run_starts->rows[row] &= builder->nodes->rows[row];
  }
}
