/* Finds a chunk's nodes and the cells of each move as bit planes, and what of that is in doubt. */
#include "tile/classify.h"

#include <string.h>

static void doubt_cells(vp_tile_builder *builder, const vp_plane *cells, vp_box reach) {
  if (cells == &vp_no_cells) {
    return;
  }
  for (uint32_t row = 0; row < VP_CHUNK_ROWS; row++) {
    builder->unknown_cells.rows[row] |= cells->rows[row];
  }
  vp_box bounds = vp_plane_bounds(cells);
  if (!vp_box_empty(bounds)) {
    vp_tile_builder_note_unknown(builder, bounds, reach);
  }
}

static void set_type(vp_tile_builder *builder, uint32_t cell, uint32_t type) {
  if (!builder->mixed) {
    memset(builder->types, builder->type, sizeof builder->types);
  }
  builder->mixed = true;
  builder->types[cell] = (uint8_t)type;
}

/* Cells that were given a type may have turned out to be no nodes. */
static void settle_types(vp_tile_builder *builder) {
  if (!builder->mixed || !builder->node_count) {
    return;
  }
  uint8_t differs = 0;
  builder->type = builder->types[builder->cells[0]];
  for (uint32_t node = 1; node < builder->node_count; node++) {
    differs |= builder->types[builder->cells[node]] ^ builder->type;
  }
  builder->mixed = differs;
}

/* Types that need no edit come first, and each cell takes the first that it has. */
static const vp_plane *sift_types(vp_tile_builder *builder, vp_plane_eval *plane_eval, bool label) {
  const vp_rules *rules = &builder->profile->rules;
  const vp_plane *nodes = &vp_no_cells;
  for (int edited = 0; edited < 2; edited++) {
    for (uint32_t type = 0; type < rules->types.count; type++) {
      if ((rules->types.items[type].edit != VP_EDIT_NONE) != edited) {
        continue;
      }
      const vp_plane *own = vp_plane_eval_term(plane_eval, builder->profile->program.types[type]);
      if (label && nodes == &vp_no_cells && own != &vp_no_cells) {
        builder->type = (uint8_t)type;
      } else if (label) {
        for (uint32_t i = vp_plane_list(vp_plane_eval_without(plane_eval, own, nodes), builder->cells); i--;) {
          set_type(builder, builder->cells[i], type);
        }
      }
      nodes = vp_plane_eval_either(plane_eval, nodes, own);
    }
  }
  return nodes;
}

static bool is_special(const vp_trait *trait) {
  return vp_trait_is(trait, VP_TRAIT_NEEDS_CELL_EVAL);
}

/* Adds the cells of the tile builder's chunk that have a special cell of `chunk` within their reach. */
static void paint_near_special(vp_tile_builder *builder, vp_pos chunk, vp_plane *near) {
  const vp_plane *found = vp_plane_eval_select(
      &builder->plane_eval, vp_view_chunk_at(builder->cell_eval.view, chunk)->data, VP_CELL_EVAL_PREDICATE);
  vp_pos origin = vp_corner_of(vp_sub(chunk, builder->chunk));
  for (uint32_t row = 0; found != &vp_no_cells && row < VP_CHUNK_ROWS; row++) {
    for (uint32_t bits = found->rows[row]; bits;) {
      uint32_t first = vp_lowest_bit(bits);
      uint32_t end = first + vp_lowest_bit(~(bits >> first));
      vp_box run = {vp_local(16 * row + first), vp_local(16 * row + end - 1)};
      vp_plane_paint(near, vp_box_grow(vp_box_shift(run, origin), vp_box_mirror(builder->reach)));
      bits &= ~0u << end;
    }
  }
}

/* Those of `cells` that have a special cell within reach. */
static const vp_plane *find_special(vp_tile_builder *builder, const vp_plane *cells) {
  if (!(builder->cell_eval.traits->any_flags >> VP_TRAIT_NEEDS_CELL_EVAL & 1) ||
      !vp_tile_builder_may_hold(builder, cells, is_special)) {
    return &vp_no_cells;
  }
  vp_plane *near = vp_plane_eval_plane(&builder->plane_eval);
  if (!near) {
    return &vp_no_cells;
  }
  memset(near, 0, sizeof *near);
  vp_box chunks = vp_tile_builder_chunks(builder);
  VP_EACH (chunk, chunks) {
    paint_near_special(builder, chunk, near);
  }
  return builder->plane_eval.kernels->both(near, near, cells);
}

static vp_tribool cell_eval_types(vp_tile_builder *builder, uint32_t cell) {
  const vp_rules *rules = &builder->profile->rules;
  vp_tribool best = VP_NO;
  for (int edited = 0; edited < 2; edited++) {
    for (uint32_t type = 0; type < rules->types.count && best != VP_YES; type++) {
      if ((rules->types.items[type].edit != VP_EDIT_NONE) != edited) {
        continue;
      }
      best = vp_either(best, vp_eval_type(&builder->cell_eval, type, vp_add(builder->corner, vp_local(cell))));
      set_type(builder, cell, type);
    }
  }
  return best;
}

static void cell_eval_special_nodes(vp_tile_builder *builder, const vp_plane *special) {
  vp_plane *nodes = special == &vp_no_cells ? NULL : vp_plane_eval_plane(&builder->plane_eval);
  if (!nodes) {
    return;
  }
  vp_tile_builder_unpack(builder);
  size_t size = (size_t)vp_box_volume(builder->cell_eval.view->dense_box) * sizeof(vp_eval_memo);
  builder->cell_eval.eval_memo =
      builder->cell_eval.view->failed ? NULL : vp_plane_eval_take(&builder->plane_eval, size);
  if (builder->cell_eval.eval_memo) {
    memset(builder->cell_eval.eval_memo, 0, size);
  }
  *nodes = *builder->nodes;
  for (uint32_t i = vp_plane_list(special, builder->cells); i--;) {
    uint32_t cell = builder->cells[i];
    vp_tribool answer = cell_eval_types(builder, cell);
    (answer == VP_YES ? vp_plane_set : vp_plane_clear)(nodes, cell);
    if (answer != VP_MAYBE) {
      continue;
    }
    vp_plane_set(&builder->unknown_cells, cell);
    vp_tile_builder_note_unknown(builder, (vp_box){vp_local(cell), vp_local(cell)},
                                 builder->profile->rules.place_reach);
  }
  builder->nodes = builder->cell_eval.view->world->kernels->settle(nodes);
}

/* Calls `found` for each move that some cell has. A way is followed down only while its guard is open. */
static void sift_moves(vp_tile_builder *builder, vp_plane_eval *plane_eval,
                       void (*found)(vp_tile_builder *, vp_plane_eval *, uint32_t index, const vp_plane *)) {
  const vp_profile *profile = builder->profile;
  const vp_compiled_move *moves = profile->program.moves[builder->backward].items;
  for (uint32_t index = 0; index < profile->program.moves[builder->backward].count;) {
    const vp_compiled_move *move = &moves[index];
    const vp_directed_move *directed_move = &profile->rules.directed_moves.items[move->directed_move];
    /* One more than the depth reached, since a shape there would have let the move end a cell lower. */
    if (move->dy < -1) {
      builder->reach = vp_box_join(builder->reach, vp_tile_builder_move_reach(builder, directed_move, move->dy - 1));
    }
    uint32_t wanted = plane_eval->view->wanted.count;
    const vp_plane *cells = vp_plane_eval_term(plane_eval, move->term);
    if (cells != &vp_no_cells) {
      found(builder, plane_eval, index, cells);
    }
    bool open = cells != &vp_no_cells ||
                (index + 1 < move->directed_move_end && vp_plane_eval_term(plane_eval, move->guard) != &vp_no_cells);
    index = open && (plane_eval->view->wanted.count == wanted || !vp_directed_move_scans_down(directed_move, move->dy))
                ? index + 1
                : move->directed_move_end;
  }
}

static void note_sure(vp_tile_builder *builder, vp_plane_eval *plane_eval, uint32_t index, const vp_plane *cells) {
  (void)plane_eval;
  builder->moves[index].cells = cells;
}

static void note_optimistic(vp_tile_builder *builder, vp_plane_eval *plane_eval, uint32_t index,
                            const vp_plane *cells) {
  const vp_compiled_move *move = &builder->profile->program.moves[builder->backward].items[index];
  const vp_plane *sure = builder->moves[index].cells ? builder->moves[index].cells : &vp_no_cells;
  const vp_plane *doubtful = vp_plane_eval_without(plane_eval, cells, sure);
  doubt_cells(builder, doubtful,
              vp_tile_builder_move_reach(builder, &builder->profile->rules.directed_moves.items[move->directed_move],
                                         move->dy));
}

/* A move is dropped where another between the same cells is no dearer, unless it is the one that places a floor. */
static bool outdoes(const vp_rules *rules, const vp_compiled_move *a, const vp_compiled_move *b) {
  vp_edit_kind first = rules->directed_moves.items[a->directed_move].edit;
  vp_edit_kind second = rules->directed_moves.items[b->directed_move].edit;
  return !first && second != VP_EDIT_PLACE && (a->cost < b->cost || (a->cost == b->cost && a < b));
}

static void drop_outdone_moves(vp_tile_builder *builder) {
  const vp_compiled_move *moves = builder->profile->program.moves[builder->backward].items;
  uint32_t count = builder->profile->program.moves[builder->backward].count;
  vp_move_plane *planes = builder->moves;
  for (uint32_t i = 0; i < count; i++) {
    for (uint32_t k = moves[i].same_ends; planes[i].cells && k != VP_NO_RULE; k = moves[k].same_ends) {
      if (!planes[k].cells) {
        continue;
      }
      if (outdoes(&builder->profile->rules, &moves[k], &moves[i])) {
        planes[i].cells = vp_plane_eval_without(&builder->plane_eval, planes[i].cells, planes[k].cells);
      }
      if (outdoes(&builder->profile->rules, &moves[i], &moves[k])) {
        planes[k].cells = vp_plane_eval_without(&builder->plane_eval, planes[k].cells, planes[i].cells);
      }
    }
  }
  for (uint32_t i = 0; i < count; i++) {
    const vp_plane *cells = planes[i].cells
                                ? vp_plane_eval_without(&builder->plane_eval, planes[i].cells, builder->needs_cell_eval)
                                : &vp_no_cells;
    /* The cell eval may have found that a cell near a shape is no node after all. */
    if (builder->plane_eval.care != builder->nodes) {
      cells = vp_plane_eval_both(&builder->plane_eval, cells, builder->nodes);
    }
    if (cells != &vp_no_cells) {
      planes[builder->move_count++] = (vp_move_plane){&moves[i], cells};
    }
  }
}

/* The reach of the moves that stay near their start's level; sift_moves() adds the deep ones that it tries. */
static vp_box near_move_reach(const vp_tile_builder *builder) {
  const vp_rules *rules = &builder->profile->rules;
  vp_box ends = rules->move_reach;
  ends.min.y = vp_max(ends.min.y, -2);
  return vp_box_grow(builder->backward ? vp_box_mirror(ends) : ends, rules->end_reach);
}

static void survey_moves(vp_tile_builder *builder, const vp_plane *special) {
  size_t size = builder->profile->program.moves[builder->backward].count * sizeof *builder->moves;
  builder->moves = vp_plane_eval_take(&builder->plane_eval, size);
  if (!builder->moves) {
    return;
  }
  memset(builder->moves, 0, size);
  builder->reach = near_move_reach(builder);
  vp_plane_eval_narrow(&builder->plane_eval, vp_plane_eval_either(&builder->plane_eval, builder->nodes, special));
  sift_moves(builder, &builder->plane_eval, note_sure);
}

static void survey_doubts(vp_tile_builder *builder, const vp_plane *special) {
  vp_plane_eval optimistic = builder->plane_eval;
  optimistic.optimistic = true;
  vp_plane_eval_start(&optimistic);
  const vp_plane *possible = vp_plane_eval_without(&optimistic, sift_types(builder, &optimistic, false), special);
  doubt_cells(builder, vp_plane_eval_without(&optimistic, possible, builder->nodes),
              builder->profile->rules.place_reach);
  vp_plane_eval_narrow(&optimistic, builder->nodes);
  if (builder->moves) {
    sift_moves(builder, &optimistic, note_optimistic);
  }
}

void vp_classify(vp_tile_builder *builder) {
  vp_view *view = builder->cell_eval.view;
  builder->reach = builder->profile->rules.place_reach;
  builder->nodes = builder->needs_cell_eval = &vp_no_cells;
  vp_view_want(view, vp_view_chunk_at(view, builder->chunk));
  if (view->wanted.count) {
    return;
  }
  vp_plane_eval_start(&builder->plane_eval);
  builder->nodes = sift_types(builder, &builder->plane_eval, true);
  const vp_plane *special = find_special(builder, &vp_all_cells);
  if (builder->nodes != &vp_no_cells || special != &vp_no_cells) {
    survey_moves(builder, special);
  }
  cell_eval_special_nodes(builder, special);
  if (builder->plane_eval.saw_unknown) {
    survey_doubts(builder, special);
  }
  if (!builder->moves || vp_view_status(view) != VP_OK) {
    return;
  }
  builder->needs_cell_eval = find_special(builder, builder->nodes);
  drop_outdone_moves(builder);
  builder->node_count = vp_plane_list(builder->nodes, builder->cells);
  settle_types(builder);
}
