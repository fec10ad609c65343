#include "rules/inventory.h"

#include "rules/predicates.h"

static vp_ingredients ingredients_of_chunk(vp_plane_eval *eval, vp_pos offset) {
  const vp_view_chunk *chunk = vp_view_chunk_at(eval->view, vp_add(eval->chunk, offset));
  uint32_t count;
  const vp_material *palette = vp_chunk_data_palette(&chunk->data, &count);

  const vp_ingredients *of_row = eval->traits->predicates->ingredients;
  vp_ingredients found = 0;
  for (uint32_t i = 0; i < count; i++) {
    found |= of_row[vp_predicate_row(vp_known_material(eval->traits, palette[i]), eval->optimistic)];
  }
  return found;
}

/* Adds the column, unless it is out of reach of all the cells cared for. */
static void add_column(vp_plane_eval *eval, vp_inventory *made, vp_pos offset) {
  vp_box readers = vp_box_grow(vp_chunk_box(offset), vp_box_mirror(eval->reach));
  vp_box cells = vp_box_intersection(readers, eval->care_bounds);
  if (!vp_box_empty(cells) && (offset.x != 0 || offset.z != 0)) {
    cells = eval->kernels->bounds(eval->care, cells);
  }
  if (vp_box_empty(cells)) {
    return;
  }

  made->columns[made->column_count] = (vp_chunk_column){offset.x, offset.z, cells.min.y, cells.max.y};
  made->column_count++;
  made->up_to[0] |= ingredients_of_chunk(eval, offset);
}

vp_inventory *vp_inventory_start(vp_plane_eval *eval) {
  VP_ASSERT(vp_box_has(eval->reach, vp_at(0, 0, 0)));
  size_t most_columns = (size_t)eval->grid_size.x * (size_t)eval->grid_size.z;
  size_t layers = (size_t)(eval->reach.max.y - eval->reach.min.y) + 1;
  vp_inventory *made =
      vp_plane_eval_take(eval, sizeof *made + most_columns * sizeof(vp_chunk_column) + layers * sizeof(vp_ingredients));
  if (!made) {
    return NULL;
  }

  vp_ingredients *lowest = (vp_ingredients *)(void *)(made->columns + most_columns);
  *made = (vp_inventory){.up_to = lowest - eval->reach.min.y};
  made->up_to[0] = 0;
  for (int32_t z = 0; z < eval->grid_size.z; z++) {
    for (int32_t x = 0; x < eval->grid_size.x; x++) {
      add_column(eval, made, vp_at(eval->grid_min.x + x, 0, eval->grid_min.z + z));
    }
  }
  return made;
}

/* Adds the layer at `dy`, from the one at `nearer` beside it. Only a column that enters a new chunk adds anything.
 */
static void add_layer(vp_plane_eval *eval, int32_t nearer, int32_t dy) {
  vp_inventory *known = eval->inventory;
  vp_ingredients found = known->up_to[nearer];
  for (uint32_t i = 0; i < known->column_count; i++) {
    const vp_chunk_column *column = &known->columns[i];
    int32_t from = dy < 0 ? column->min_y : column->max_y;
    int32_t chunk_y = vp_div16(from + dy);
    if (chunk_y != vp_div16(from + nearer)) {
      found |= ingredients_of_chunk(eval, vp_at(column->x, chunk_y, column->z));
    }
  }
  known->up_to[dy] = found;
}

void vp_inventory_grow(vp_plane_eval *eval, vp_term_summary term) {
  vp_inventory *known = eval->inventory;
  VP_ASSERT(term.min_y >= eval->reach.min.y && term.max_y <= eval->reach.max.y);
  for (; known->min_dy > term.min_y; known->min_dy--) {
    add_layer(eval, known->min_dy, known->min_dy - 1);
  }
  for (; known->max_dy < term.max_y; known->max_dy++) {
    add_layer(eval, known->max_dy, known->max_dy + 1);
  }
}

/* Adds the cells that have the chunk within the reach of the terms so far, if it has unloaded cells. */
static void paint_readers_if_unloaded(vp_plane_eval *eval, vp_pos offset, vp_plane *cells) {
  if (!(ingredients_of_chunk(eval, offset) & VP_INGREDIENT_UNLOADED)) {
    return;
  }
  vp_box reach = eval->reach;
  reach.min.y = eval->inventory->min_dy;
  reach.max.y = eval->inventory->max_dy;
  vp_plane_paint(cells, vp_box_grow(vp_chunk_box(offset), vp_box_mirror(reach)));
}

const vp_plane *vp_inventory_near_unloaded(vp_plane_eval *eval) {
  const vp_inventory *known = eval->inventory;
  if (!((known->up_to[known->min_dy] | known->up_to[known->max_dy]) & VP_INGREDIENT_UNLOADED)) {
    return &vp_no_cells;
  }
  vp_plane *cells = vp_plane_eval_plane(eval);
  if (!cells) {
    return &vp_no_cells;
  }

  *cells = vp_no_cells;
  for (uint32_t i = 0; i < known->column_count; i++) {
    const vp_chunk_column *column = &known->columns[i];
    for (int32_t y = vp_div16(column->min_y + known->min_dy); y <= vp_div16(column->max_y + known->max_dy); y++) {
      paint_readers_if_unloaded(eval, vp_at(column->x, y, column->z), cells);
    }
  }
  return eval->kernels->both(cells, cells, eval->care);
}
