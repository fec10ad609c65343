/* Gives each node its list of arcs: among cubes from the move planes, and only where a cell is varied. */
#include "tile/arcs.h"

#include "rules/move_eval.h"
#include "tile/run_starts.h"
#include "tile/shape_arcs.h"

enum { ARC_MEMO_BITS = 10 };

static void list_dug_cells(vp_arc_builder *arc_builder, const vp_compiled_move *move, vp_arc_template *arc_template) {
  const vp_rules *rules = &arc_builder->builder->profile->rules;
  const vp_directed_move *directed_move = &rules->directed_moves.items[move->directed_move];
  vp_swept swept = vp_swept_by(rules, directed_move, move->dy, 0, 0);
  vp_pos start = vp_sub(arc_template->end, vp_directed_move_offset(directed_move, move->dy));
  size_t layers = (size_t)vp_div16(vp_abs(swept.end_feet) + swept.lift + swept.height) + 1;
  arc_template->dug = vp_plane_eval_take(&arc_builder->builder->plane_eval,
                                         (size_t)vp_box_volume(swept.columns) * layers * sizeof *arc_template->dug);
  VP_EACH (column, swept.columns) {
    vp_span span = vp_swept_column(&swept, column.x, column.z);
    for (vp_pos cell = vp_raised(column, vp_div16(span.low)); arc_template->dug && cell.y * VP_SIXTEENTHS < span.high;
         cell.y++) {
      if (!vp_box_has(rules->body, cell)) {
        arc_template->dug[arc_template->dug_count++] = vp_add(start, cell);
      }
    }
  }
}

static void make_arc_templates(vp_arc_builder *arc_builder) {
  vp_tile_builder *builder = arc_builder->builder;
  arc_builder->arc_templates =
      vp_plane_eval_take(&builder->plane_eval, builder->move_count * sizeof *arc_builder->arc_templates);
  for (uint32_t i = 0; arc_builder->arc_templates && i < builder->move_count; i++) {
    const vp_compiled_move *move = builder->moves[i].move;
    vp_arc_template *arc_template = &arc_builder->arc_templates[i];
    *arc_template =
        (vp_arc_template){.arc = vp_tile_builder_arc(builder, move->directed_move, move->dy, move->cost, 0)};
    arc_template->number = vp_intern_arc(arc_builder, arc_template->arc);
    arc_template->end = builder->backward ? vp_at(0, 0, 0) : vp_arc_offset(&arc_template->arc);
    if (arc_template->arc.edit == VP_EDIT_DIG) {
      arc_builder->digs = true, list_dug_cells(arc_builder, move, arc_template);
    }
  }
}

static uint32_t priced_arc(vp_arc_builder *arc_builder, vp_arc_template *arc_template, vp_pos pos) {
  vp_cell_eval *cell_eval = &arc_builder->builder->cell_eval;
  vp_arc arc = arc_template->arc;
  uint64_t cost =
      arc_builder->factored ? vp_eval_factored_cost(cell_eval, vp_add(pos, arc_template->end), 0, arc.cost) : arc.cost;
  for (uint32_t i = 0; i < arc_template->dug_count; i++) {
    cost += vp_trait_of(cell_eval->traits, vp_view_material(cell_eval->view, vp_add(pos, arc_template->dug[i])))->dig;
  }
  if (cost == arc.cost) {
    return arc_template->number;
  }
  arc.cost = vp_capped(cost);
  uint32_t place = arc.cost * 0x9E3779B1u >> 29;
  if (arc_template->recent[place].cost != arc.cost) {
    arc_template->recent[place].cost = arc.cost, arc_template->recent[place].number = vp_intern_arc(arc_builder, arc);
  }
  return arc_template->recent[place].number;
}

static void dig_class_cells(vp_arc_builder *arc_builder) {
  vp_tile_builder *builder = arc_builder->builder;
  vp_tile_builder_unpack(builder);
  for (vp_arc_template *arc_template = arc_builder->arc_templates;
       arc_template < arc_builder->arc_templates + builder->move_count; arc_template++) {
    for (uint32_t i = 0; i < arc_template->dug_count; i++) {
      uint64_t bits = vp_dig_classes_add(&arc_builder->classes, builder, arc_template->dug[i]);
      if (!bits) {
        return;
      }
      arc_template->dig_class_mask |= bits;
    }
  }
  size_t size = sizeof(vp_arc_memo) * 2 << ARC_MEMO_BITS;
  if (arc_builder->classes.count && vp_dig_classes_finish(&arc_builder->classes, builder)) {
    arc_builder->arc_memos = vp_plane_eval_take(&builder->plane_eval, size);
  }
  if (arc_builder->arc_memos) {
    memset(arc_builder->arc_memos, 0, size);
  }
}

static inline vp_arc_memo *arc_memo_for(vp_arc_memo *table, uint64_t dig_classes, uint64_t moves) {
  vp_arc_memo *p = &table[(dig_classes + moves * 0xC2B2AE3D27D4EB4Fu) * 0x9E3779B97F4A7C15u >> (64 - ARC_MEMO_BITS)];
  if (p->dig_classes != dig_classes || p->moves != moves) {
    *p = (vp_arc_memo){dig_classes, moves, 0};
  }
  return p;
}

static uint32_t list_from_dig_classes(vp_arc_builder *arc_builder, uint32_t cell, uint64_t moves) {
  uint64_t dig_classes = vp_dig_classes_around(&arc_builder->classes, cell);
  vp_arc_memo *whole = arc_memo_for(arc_builder->arc_memos + (1 << ARC_MEMO_BITS), dig_classes, moves);
  if (whole->made) {
    return whole->made - 1;
  }
  uint32_t *list = vp_open_list(arc_builder, arc_builder->builder->move_count);
  uint32_t count = 0;
  if (!list) {
    return 0;
  }
  for (; moves; moves &= moves - 1) {
    vp_arc_template *arc_template = &arc_builder->arc_templates[vp_lowest_bit(moves)];
    vp_arc_memo *arc = arc_memo_for(arc_builder->arc_memos, dig_classes & arc_template->dig_class_mask, vp_lowest_bit(moves));
    if (!arc->made) {
      arc->made = priced_arc(arc_builder, arc_template, vp_add(arc_builder->builder->corner, vp_local(cell))) + 1;
    }
    list[++count] = arc->made - 1;
  }
  list[0] = count;
  whole->made = vp_intern_arc_list(arc_builder, list) + 1;
  return whole->made - 1;
}

static uint32_t list_from_planes(vp_arc_builder *arc_builder, uint32_t cell, const uint64_t *mask, uint32_t words) {
  if (arc_builder->arc_memos) {
    return list_from_dig_classes(arc_builder, cell, *mask);
  }
  uint32_t *list = vp_open_list(arc_builder, arc_builder->builder->move_count);
  uint32_t count = 0;
  if (!list) {
    return 0;
  }
  vp_pos pos = vp_add(arc_builder->builder->corner, vp_local(cell));
  for (uint32_t word = 0; word < words; word++) {
    for (uint64_t bits = mask[word]; bits; bits &= bits - 1) {
      vp_arc_template *arc_template = &arc_builder->arc_templates[64 * word + vp_lowest_bit(bits)];
      list[++count] = arc_builder->factored || arc_template->dug_count ? priced_arc(arc_builder, arc_template, pos)
                                                                       : arc_template->number;
    }
  }
  list[0] = count;
  return vp_intern_arc_list(arc_builder, list);
}

static void expect_masks(vp_arc_builder *arc_builder, uint32_t count) {
  for (arc_builder->known_count = 2; arc_builder->known_count <= count + count / 4;) {
    arc_builder->known_count *= 2;
  }
  arc_builder->known =
      vp_plane_eval_take(&arc_builder->builder->plane_eval, arc_builder->known_count * sizeof *arc_builder->known);
  if (arc_builder->known) {
    memset(arc_builder->known, 0, arc_builder->known_count * sizeof *arc_builder->known);
  }
}

/* With neither prices nor shapes, lists are equal just if their masks are. */
static uint32_t list_from_mask(vp_arc_builder *arc_builder, const uint64_t *mask, uint32_t words) {
  uint64_t hash = 0;
  for (uint32_t word = 0; word < words; word++) {
    hash = (hash ^ hash >> 29 ^ mask[word]) * 0x9E3779B97F4A7C15u;
  }
  struct known_mask *known;
  for (uint32_t i = (uint32_t)(hash >> 48); (known = &arc_builder->known[i & (arc_builder->known_count - 1)])->mask;
       i++) {
    uint32_t same = 0;
    while (same < words && known->mask[same] == mask[same]) {
      same++;
    }
    if (same == words) {
      return known->list;
    }
  }
  uint32_t *list = vp_open_list(arc_builder, arc_builder->builder->move_count);
  uint32_t count = 0;
  if (!list) {
    return 0;
  }
  for (uint32_t word = 0; word < words; word++) {
    for (uint64_t bits = mask[word]; bits; bits &= bits - 1) {
      list[++count] = arc_builder->arc_templates[64 * word + vp_lowest_bit(bits)].number;
    }
  }
  list[0] = count;
  *known = (struct known_mask){mask, arc_builder->scratch->pool.count};
  arc_builder->scratch->pool.count += count + 1;
  return known->list;
}

static const uint64_t *masks_of_run_starts(vp_tile_builder *builder, const vp_plane *run_starts, uint32_t *count) {
  const vp_plane **planes = vp_plane_eval_take(&builder->plane_eval, builder->move_count * sizeof(vp_plane *));
  uint16_t *cells = vp_plane_eval_take(&builder->plane_eval, builder->node_count * sizeof *cells);
  if (!planes || !cells) {
    return NULL;
  }
  for (uint32_t i = 0; i < builder->move_count; i++) {
    planes[i] = builder->moves[i].cells;
  }
  *count = vp_plane_list(run_starts, cells);
  return vp_tile_builder_masks(builder, planes, builder->move_count, cells, *count);
}

static bool has_factor(const vp_trait *trait) {
  return trait->cost != VP_ONE;
}

static bool costs_vary(vp_tile_builder *builder) {
  const vp_view *view = builder->cell_eval.view;
  if (builder->cell_eval.traits->any_flags >> VP_TRAIT_PRICED & 1 &&
      vp_tile_builder_may_hold(builder, builder->nodes, has_factor)) {
    return true;
  }
  for (uint32_t i = 0; i < view->zones.count; i++) {
    if (view->zones.items[i].cost != VP_ONE) {
      return true;
    }
  }
  return false;
}

static uint32_t list_of_run_starts(vp_arc_builder *arc_builder, uint32_t cell, const uint64_t *mask, uint32_t words) {
  if (arc_builder->known) {
    return list_from_mask(arc_builder, mask, words);
  }
  return vp_plane_has(arc_builder->builder->needs_cell_eval, cell) ? vp_list_shape_arcs(arc_builder, cell)
                                                                   : list_from_planes(arc_builder, cell, mask, words);
}

static void list_nodes(vp_arc_builder *arc_builder, const vp_plane *run_starts, const uint64_t *masks) {
  vp_tile_builder *builder = arc_builder->builder;
  uint32_t words = (builder->move_count + 63) / 64;
  uint32_t row_start = 0;
  uint32_t slice_start = 0;
  uint32_t *lists = builder->lists;
  for (uint32_t row = 0; row < VP_CHUNK_ROWS && !arc_builder->failed && !builder->cell_eval.view->failed; row++) {
    uint32_t nodes = builder->nodes->rows[row];
    uint32_t changes = run_starts->rows[row];
    uint32_t list = row & 15 ? row_start : slice_start;
    const uint32_t *first = lists;
    if (nodes == 0xffff && !changes) {
      for (size_t x = 0; x < 16; x++) {
        lists[x] = list;
      }
      lists += 16;
    } else {
      for (uint32_t left = nodes; left; left &= left - 1) {
        if (changes & left & -left) {
          list = list_of_run_starts(arc_builder, 16 * row + vp_lowest_bit(left), masks, words), masks += words;
        }
        *lists++ = list;
      }
    }
    if (nodes & 1) {
      row_start = *first;
    }
    if (!(row & 15)) {
      slice_start = row_start;
    }
  }
}

void vp_list_arcs(vp_tile_builder *builder) {
  vp_view *view = builder->cell_eval.view;
  vp_arc_builder arc_builder = {
      .builder = builder, .scratch = builder->scratch, .memory = &view->world->memory, .factored = costs_vary(builder)};
  vp_plane run_starts;
  vp_index_clear(arc_builder.memory, &arc_builder.scratch->arc_index);
  vp_index_clear(arc_builder.memory, &arc_builder.scratch->list_index);
  make_arc_templates(&arc_builder);
  if (view->failed) {
    return;
  }
  if (arc_builder.digs && !arc_builder.factored && builder->move_count <= 64) {
    dig_class_cells(&arc_builder);
  }
  if (view->failed) {
    return;
  }
  vp_find_run_starts(&arc_builder, &run_starts);
  if (builder->needs_cell_eval != &vp_no_cells) {
    vp_tile_builder_unpack(builder);
  }
  uint32_t count = 0;
  const uint64_t *masks = masks_of_run_starts(builder, &run_starts, &count);
  if (!arc_builder.factored && !arc_builder.digs && builder->needs_cell_eval == &vp_no_cells) {
    expect_masks(&arc_builder, count);
  }
  if (!view->failed) {
    list_nodes(&arc_builder, &run_starts, masks);
  }
  view->failed |= arc_builder.failed;
}
