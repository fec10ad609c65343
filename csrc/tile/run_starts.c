#include "tile/run_starts.h"

/* The bit of x = 0 in a row of a plane. */
enum { FIRST_CELL = 1 };

/* Marks the cells that differ from their predecessors in the plane. The main loop has no branch, so that it is
 * vectorised; the price is that the first row of a slice is also compared, needlessly, with the row before it. */
static void mark_changes(vp_plane *restrict run_starts, const vp_plane *restrict plane) {
  if (plane == &vp_all_cells || plane == &vp_no_cells) {
    return;
  }

  run_starts->rows[0] |= (uint16_t)(plane->rows[0] ^ plane->rows[0] << 1);
  for (uint32_t row = 1; row < VP_CHUNK_ROWS; row++) {
    uint16_t predecessors = (uint16_t)(plane->rows[row] << 1 | (plane->rows[row - 1] & FIRST_CELL));
    run_starts->rows[row] |= plane->rows[row] ^ predecessors;
  }
  for (uint32_t row = VP_CHUNK; row < VP_CHUNK_ROWS; row += VP_CHUNK) {
    run_starts->rows[row] |= (plane->rows[row] ^ plane->rows[row - VP_CHUNK]) & FIRST_CELL;
  }
}

static void mark_all(vp_plane *run_starts, const vp_plane *cells) {
  for (uint32_t row = 0; row < VP_CHUNK_ROWS; row++) {
    run_starts->rows[row] |= cells->rows[row];
  }
}

/* Materials with equal keys have the same effect on the cost of a move. */
static uint64_t price_key(const vp_traits *traits, vp_material material) {
  const vp_trait *trait = vp_trait_of(traits, material);
  if (!vp_trait_is(trait, VP_TRAIT_PRICED)) {
    return 0;
  }
  uint64_t solid = trait->flags & VP_SOLID;
  return (uint64_t)trait->cost << 33 | (uint64_t)trait->dig << 1 | solid;
}

/* Marks the cells that have a change of price along x within `reach`. Changes along y and z are not located: if there
 * is any change at all, every row starts a run. */
static void mark_price_changes(const vp_tile_builder *tile, vp_plane *run_starts, vp_box reach) {
  const vp_view *view = tile->cell_eval.view;
  const vp_traits *traits = tile->cell_eval.traits;
  vp_pos origin = vp_sub(view->dense_box.min, tile->corner);
  vp_box readers = vp_box_mirror(reach);
  bool uniform = true;

  const vp_material *row = view->dense.items;
  for (int32_t z = 0; z < view->dense_size.z; z++) {
    for (int32_t y = 0; y < view->dense_size.y; y++) {
      if (price_key(traits, row[0]) != price_key(traits, view->dense.items[0])) {
        uniform = false;
      }
      for (int32_t x = 1; x < view->dense_size.x; x++) {
        if (row[x] != row[x - 1] && price_key(traits, row[x]) != price_key(traits, row[x - 1])) {
          vp_pos change = vp_add(origin, vp_at(x, y, z));
          vp_plane_paint(run_starts, vp_box_grow((vp_box){change, change}, readers));
          uniform = false;
        }
      }
      row += view->dense_size.x;
    }
  }

  if (!uniform) {
    for (uint32_t i = 0; i < VP_CHUNK_ROWS; i++) {
      run_starts->rows[i] |= FIRST_CELL;
    }
  }
}

/* The cells that price a move, relative to its node: the body at its end, the floor there, and what it digs. */
static vp_box price_reach(const vp_rules *rules, const vp_arc_template *arc_template) {
  vp_box reach = vp_box_shift(rules->body, arc_template->end);
  reach.min.y--;
  for (uint32_t i = 0; i < arc_template->dug_count; i++) {
    reach = vp_box_union(reach, (vp_box){arc_template->dug[i], arc_template->dug[i]});
  }
  return reach;
}

/* Where a move's price is read beyond the unpacked cells, or zones set it, every node that has it starts a run. */
static void mark_prices(const vp_arc_builder *builder, vp_plane *run_starts) {
  vp_tile_builder *tile = builder->tile;
  if (tile->node_count < VP_NODES_WORTH_UNPACKING) {
    mark_all(run_starts, tile->nodes);
    return;
  }
  const vp_view *view = tile->cell_eval.view;
  vp_tile_builder_unpack(tile);

  vp_box reach = {{0, 0, 0}, {0, 0, 0}};
  for (uint32_t i = 0; i < tile->move_count; i++) {
    vp_box move_reach = price_reach(&tile->profile->rules, &builder->templates[i]);
    vp_box cells_read = vp_box_grow(vp_chunk_box(tile->chunk), move_reach);
    if (view->zones.count == 0 && vp_box_holds(view->dense_box, cells_read)) {
      reach = vp_box_union(reach, move_reach);
    } else {
      mark_all(run_starts, tile->moves[i].cells);
    }
  }
  mark_price_changes(tile, run_starts, reach);
}

void vp_find_run_starts(const vp_arc_builder *builder, vp_plane *run_starts) {
  const vp_tile_builder *tile = builder->tile;
  *run_starts = *tile->needs_cell_eval;
  run_starts->rows[0] |= FIRST_CELL;

  mark_changes(run_starts, tile->nodes);
  mark_changes(run_starts, tile->needs_cell_eval);
  for (uint32_t i = 0; i < tile->move_count; i++) {
    mark_changes(run_starts, tile->moves[i].cells);
  }

  if (builder->method == VP_LISTS_BY_DIG_KEY) {
    vp_dig_classes_mark_changes(&builder->dig_classes, run_starts);
  } else if (builder->has_cost_factors || builder->digs) {
    mark_prices(builder, run_starts);
  }

  for (uint32_t row = 0; row < VP_CHUNK_ROWS; row++) {
    run_starts->rows[row] &= tile->nodes->rows[row];
  }
}
