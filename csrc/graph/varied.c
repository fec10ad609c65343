/* Most cells of a volume or a plain have the same list of arcs as the cell before them. This finds the others, the
 * "varied" cells, where a plane or a price changes. */
#include "graph/lister.h"

/* Marks the cells that differ from their predecessor: the one before in x, or else in y, or else in z. */
static void mark_changes(vp_plane *restrict varied, const vp_plane *restrict plane) {
  if (plane == &vp_all_cells || plane == &vp_no_cells) return;
  varied->rows[0] |= (uint16_t)(plane->rows[0] ^ plane->rows[0] << 1);
  for (uint32_t row = 1; row < VP_CHUNK_ROWS; row++)
    varied->rows[row] |= (uint16_t)(plane->rows[row] ^ (plane->rows[row] << 1 | (plane->rows[row - 1] & 1)));
  for (uint32_t row = 16; row < VP_CHUNK_ROWS; row += 16)
    varied->rows[row] |= (plane->rows[row] ^ plane->rows[row - 16]) & 1;
}

static uint64_t price_of(const vp_traits *traits, vp_material material) {
  const vp_trait *trait = vp_trait_of(traits, material);
  return vp_trait_is(trait, VP_TRAIT_PRICED)
             ? (uint64_t)trait->cost << 33 | (uint64_t)trait->dig << 1 | (trait->flags & VP_SOLID)
             : 0;
}

/* Marks the cells that have a change of price within `reach`. */
static void mark_seams(const vp_lister *l, vp_plane *varied, vp_box reach) {
  const vp_view *view = l->draft->judge.view;
  const vp_traits *traits = l->draft->judge.traits;
  const vp_material *row = view->dense.items;
  vp_pos start = vp_sub(view->dense_box.min, l->draft->corner);
  bool uniform = true;
  for (int32_t z = 0; z < view->dense_size.z; z++)
    for (int32_t y = 0; y < view->dense_size.y; y++, row += view->dense_size.x) {
      uniform &= price_of(traits, row[0]) == price_of(traits, view->dense.items[0]);
      for (int32_t x = 1; x < view->dense_size.x; x++) {
        if (row[x] == row[x - 1] || price_of(traits, row[x]) == price_of(traits, row[x - 1])) continue;
        vp_pos seam = vp_add(start, vp_at(x, y, z));
        vp_plane_paint(varied, vp_box_grow((vp_box){seam, seam}, vp_box_mirror(reach)));
        uniform = false;
      }
    }
  for (uint32_t i = 0; !uniform && i < VP_CHUNK_ROWS; i++) varied->rows[i] |= 1;
}

/* Where a move's price is read beyond the unpacked cells, or zones set it, every cell is priced by itself. */
static void mark_prices(const vp_lister *l, vp_plane *varied) {
  vp_draft *draft = l->draft;
  const vp_view *view = draft->judge.view;
  vp_box reach = {{0, 0, 0}, {0, 0, 0}};
  vp_draft_unpack(draft);
  for (uint32_t i = 0; i < draft->move_count; i++) {
    const vp_pattern *p = &l->patterns[i];
    vp_box own = {vp_raised(p->end, -1), p->end};
    for (uint32_t k = 0; k < p->dug_count; k++) own = vp_box_join(own, (vp_box){p->dug[k], p->dug[k]});
    if (!view->zones.count && vp_box_holds(view->dense_box, vp_box_grow(vp_chunk_box(draft->chunk), own)))
      reach = vp_box_join(reach, own);
    else
      for (uint32_t row = 0; row < VP_CHUNK_ROWS; row++) varied->rows[row] |= draft->moves[i].cells->rows[row];
  }
  mark_seams(l, varied, reach);
}

void vp_find_varied(const vp_lister *l, vp_plane *varied) {
  const vp_draft *draft = l->draft;
  *varied = *draft->special;
  varied->rows[0] |= 1;
  mark_changes(varied, draft->nodes);
  mark_changes(varied, draft->special);
  for (uint32_t i = 0; i < draft->move_count; i++) mark_changes(varied, draft->moves[i].cells);
  if (l->precedents)
    vp_grading_mark_changes(&l->grading, varied);
  else if (l->factored || l->digs)
    mark_prices(l, varied);
  for (uint32_t row = 0; row < VP_CHUNK_ROWS; row++) varied->rows[row] &= draft->nodes->rows[row];
}
