#include "tile/classify.h"

#include <string.h>

#include "tile/cell_queries.h"

/* Notes that these cells depend on unloaded ones within `reach`. */
static void mark_unknown(vp_tile_builder *builder, const vp_plane *cells, vp_box reach) {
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

/* ---- Nodes and their types ---- */

static void set_type(vp_tile_builder *builder, uint32_t cell, uint32_t type) {
  if (!builder->mixed_types) {
    memset(builder->types, builder->type, sizeof builder->types);
    builder->mixed_types = true;
  }
  builder->types[cell] = (uint8_t)type;
}

/* Gives the type to those of `cells` that are not among the `typed` ones. */
static void assign_type(vp_tile_builder *builder, uint32_t type, const vp_plane *cells, const vp_plane *typed) {
  if (typed == &vp_no_cells && cells != &vp_no_cells) {
    builder->type = (uint8_t)type;
    return;
  }
  const vp_plane *untyped = vp_plane_eval_without(&builder->plane_eval, cells, typed);
  uint32_t count = vp_plane_list(untyped, builder->cells);
  for (uint32_t i = 0; i < count; i++) {
    set_type(builder, builder->cells[i], type);
  }
}

/* The cells that have any type. Unless the run is optimistic, it also records their types. */
static const vp_plane *eval_type_planes(vp_tile_builder *builder, vp_plane_eval *eval) {
  const vp_profile *profile = builder->profile;
  const vp_plane *nodes = &vp_no_cells;
  for (int pass = 0; pass < VP_TYPE_PASSES; pass++) {
    for (uint32_t type = 0; type < profile->rules.types.count; type++) {
      if (vp_pass_of_type(&profile->rules, type) != pass) {
        continue;
      }
      const vp_plane *cells = vp_plane_eval_term(eval, profile->program.types[type]);
      if (!eval->optimistic) {
        assign_type(builder, type, cells, nodes);
      }
      nodes = vp_plane_eval_either(eval, nodes, cells);
    }
  }
  return nodes;
}

/* Cells that were given a type may have turned out to be no nodes, so the nodes may all have one type after all. */
static void merge_equal_types(vp_tile_builder *builder) {
  if (!builder->mixed_types || builder->node_count == 0) {
    return;
  }
  builder->type = builder->types[builder->cells[0]];

  uint8_t differences = 0;
  for (uint32_t node = 1; node < builder->node_count; node++) {
    differences |= builder->types[builder->cells[node]] ^ builder->type;
  }
  builder->mixed_types = differences != 0;
}

/* ---- Cells near shapes ----
 * A "shape" here is any material that needs the cell evaluator, which includes hazards. */

static bool is_shape(const vp_trait *trait) {
  return vp_trait_is(trait, VP_TRAIT_NEEDS_CELL_EVAL);
}

/* Adds to `near` the builder's cells that have one of this chunk's shapes within their reach. */
static void paint_near_shapes(vp_tile_builder *builder, vp_pos chunk, vp_plane *near) {
  vp_chunk_data data = vp_view_chunk_at(builder->cell_eval.view, chunk)->data;
  const vp_plane *shapes = vp_plane_eval_select(&builder->plane_eval, data, VP_CELL_EVAL_PREDICATE);
  if (shapes == &vp_no_cells) {
    return;
  }

  /* One box is painted for each run of shapes along x. */
  vp_pos origin = vp_corner_of(vp_sub(chunk, builder->chunk));
  vp_box readers = vp_box_mirror(builder->reach);
  for (uint32_t row = 0; row < VP_CHUNK_ROWS; row++) {
    uint32_t bits = shapes->rows[row];
    while (bits) {
      uint32_t first = vp_lowest_bit(bits);
      uint32_t end = first + vp_lowest_bit(~(bits >> first));
      vp_box run = {vp_local(VP_CHUNK * row + first), vp_local(VP_CHUNK * row + end - 1)};
      vp_plane_paint(near, vp_box_grow(vp_box_shift(run, origin), readers));
      bits &= ~0u << end;
    }
  }
}

/* Those of `cells` that have a shape within the builder's present reach. */
static const vp_plane *find_near_shapes(vp_tile_builder *builder, const vp_plane *cells) {
  bool shapes_exist = builder->cell_eval.traits->any_flags >> VP_TRAIT_NEEDS_CELL_EVAL & 1;
  if (!shapes_exist || !vp_tile_builder_may_hold(builder, cells, is_shape)) {
    return &vp_no_cells;
  }
  vp_plane *near = vp_plane_eval_plane(&builder->plane_eval);
  if (!near) {
    return &vp_no_cells;
  }

  memset(near, 0, sizeof *near);
  vp_box chunks = vp_tile_builder_chunks(builder);
  VP_EACH (chunk, chunks) {
    paint_near_shapes(builder, chunk, near);
  }
  return builder->plane_eval.kernels->both(near, near, cells);
}

/* Replaces what the planes said of these cells by what the cell evaluator says. */
static void correct_nodes_near_shapes(vp_tile_builder *builder, const vp_plane *near_shapes) {
  vp_plane *nodes = vp_plane_eval_plane(&builder->plane_eval);
  vp_box bounds = vp_plane_bounds(vp_plane_eval_either(&builder->plane_eval, builder->nodes, near_shapes));
  if (!nodes || builder->cell_eval.view->failed || !vp_cell_queries_prepare(builder, bounds)) {
    return;
  }

  *nodes = *builder->nodes;
  uint32_t count = vp_plane_list(near_shapes, builder->cells);
  for (uint32_t i = count; i > 0; i--) {
    uint32_t cell = builder->cells[i - 1];
    uint32_t type;
    vp_tribool is_node = vp_query_type(builder, cell, &type);
    if (is_node == VP_YES) {
      set_type(builder, cell, type);
      vp_plane_set(nodes, cell);
    } else {
      vp_plane_clear(nodes, cell);
    }
    if (is_node == VP_MAYBE) {
      vp_tile_builder_note_unknown_cell(builder, cell, builder->profile->rules.place_reach);
    }
  }
  builder->nodes = builder->plane_eval.kernels->settle(nodes);
}

/* ---- Moves ----
 * Until compact_moves(), the builder has an entry for each move of the program. Its plane is NULL if no cell has it. */

static const vp_compiled_move *program_moves(const vp_tile_builder *builder) {
  return builder->profile->program.moves[builder->backward].items;
}

static uint32_t program_move_count(const vp_tile_builder *builder) {
  return builder->profile->program.moves[builder->backward].count;
}

static const vp_directed_move *directed_move_of(const vp_tile_builder *builder, const vp_compiled_move *move) {
  return &builder->profile->rules.directed_moves.items[move->directed_move];
}

/* The ordinary run records the cells that have a move. Those that only the optimistic run finds are unknown. */
static void record_move(vp_tile_builder *builder, vp_plane_eval *eval, uint32_t index, const vp_plane *cells) {
  if (!eval->optimistic) {
    builder->moves[index].cells = cells;
    return;
  }
  const vp_compiled_move *move = &program_moves(builder)[index];
  const vp_plane *certain = builder->moves[index].cells ? builder->moves[index].cells : &vp_no_cells;
  const vp_plane *unknown = vp_plane_eval_without(eval, cells, certain);
  mark_unknown(builder, unknown, vp_tile_builder_move_reach(builder, directed_move_of(builder, move), move->dy));
}

/* Evaluates one move of the program, and says whether the lower ones of its directed move are worth trying. */
static bool eval_move_plane(vp_tile_builder *builder, vp_plane_eval *eval, uint32_t index) {
  const vp_compiled_move *move = &program_moves(builder)[index];
  const vp_directed_move *directed_move = directed_move_of(builder, move);
  if (move->dy < VP_SHALLOW_DY) {
    /* The reach goes one cell deeper than the move, since a shape there would have let it end a cell lower. */
    builder->reach = vp_box_union(builder->reach, vp_tile_builder_move_reach(builder, directed_move, move->dy - 1));
  }

  uint32_t wanted_before = eval->view->wanted.count;
  const vp_plane *cells = vp_plane_eval_term(eval, move->term);
  if (cells != &vp_no_cells) {
    record_move(builder, eval, index, cells);
  }

  bool is_lowest = index + 1 == move->directed_move_end;
  if (is_lowest) {
    return false;
  }
  if (cells == &vp_no_cells && vp_plane_eval_term(eval, move->guard) == &vp_no_cells) {
    return false;
  }

  /* A drop scan stops at the first chunk that it has to ask for, since the ground may be in that one. */
  bool wants_more = eval->view->wanted.count != wanted_before;
  return !(wants_more && vp_directed_move_scans_down(directed_move, move->dy));
}

static void eval_move_planes(vp_tile_builder *builder, vp_plane_eval *eval) {
  const vp_compiled_move *moves = program_moves(builder);
  uint32_t count = program_move_count(builder);
  uint32_t index = 0;
  while (index < count) {
    VP_ASSERT(moves[index].directed_move_end > index);
    bool try_lower = eval_move_plane(builder, eval, index);
    index = try_lower ? index + 1 : moves[index].directed_move_end;
  }
}

/* The reach of the moves down to VP_SHALLOW_DY, with the one cell more that a shape could add. */
static vp_box shallow_move_reach(const vp_tile_builder *builder) {
  const vp_rules *rules = &builder->profile->rules;
  vp_box ends = rules->move_reach;
  ends.min.y = vp_max(ends.min.y, VP_SHALLOW_DY - 1);
  return vp_box_grow(builder->backward ? vp_box_mirror(ends) : ends, rules->end_reach);
}

/* Moves are evaluated only where there is a node, or where the cell evaluator may yet find one. */
static void find_moves(vp_tile_builder *builder, const vp_plane *near_shapes) {
  vp_plane_eval *eval = &builder->plane_eval;
  size_t size = program_move_count(builder) * sizeof *builder->moves;
  builder->moves = vp_plane_eval_take(eval, size);
  if (!builder->moves) {
    return;
  }
  memset(builder->moves, 0, size);

  builder->reach = shallow_move_reach(builder);
  vp_plane_eval_narrow(eval, vp_plane_eval_either(eval, builder->nodes, near_shapes));
  eval_move_planes(builder, eval);
}

/* Of two moves between the same cells, `a` dominates `b` if it makes no edit and costs less, or as much and comes
 * first. A move that places a floor is never dominated. */
static bool dominates(const vp_tile_builder *builder, const vp_compiled_move *a, const vp_compiled_move *b) {
  if (directed_move_of(builder, a)->edit != VP_EDIT_NONE || directed_move_of(builder, b)->edit == VP_EDIT_PLACE) {
    return false;
  }
  return a->cost < b->cost || (a->cost == b->cost && a < b);
}

/* Takes each move away from the cells that have one that dominates it. */
static void remove_dominated_moves(vp_tile_builder *builder) {
  const vp_compiled_move *moves = program_moves(builder);
  uint32_t count = program_move_count(builder);
  vp_move_plane *planes = builder->moves;
  for (uint32_t i = 0; i < count; i++) {
    if (!planes[i].cells) {
      continue;
    }
    for (uint32_t other = moves[i].previous_with_offset; other != VP_NO_RULE;
         other = moves[other].previous_with_offset) {
      VP_ASSERT(other < i);
      if (!planes[other].cells) {
        continue;
      }
      if (dominates(builder, &moves[other], &moves[i])) {
        planes[i].cells = vp_plane_eval_without(&builder->plane_eval, planes[i].cells, planes[other].cells);
      }
      if (dominates(builder, &moves[i], &moves[other])) {
        planes[other].cells = vp_plane_eval_without(&builder->plane_eval, planes[other].cells, planes[i].cells);
      }
    }
  }
}

/* Limits each plane to the nodes that are not near shapes, and keeps the moves that some node still has. */
static void compact_moves(vp_tile_builder *builder) {
  vp_plane_eval *eval = &builder->plane_eval;
  const vp_compiled_move *moves = program_moves(builder);
  uint32_t count = program_move_count(builder);
  for (uint32_t i = 0; i < count; i++) {
    const vp_plane *cells = builder->moves[i].cells;
    if (!cells) {
      continue;
    }
    cells = vp_plane_eval_without(eval, cells, builder->needs_cell_eval);

    /* The cell evaluator may have found that a cell near a shape is no node after all. */
    if (eval->care != builder->nodes) {
      cells = vp_plane_eval_both(eval, cells, builder->nodes);
    }
    if (cells != &vp_no_cells) {
      builder->moves[builder->move_count] = (vp_move_plane){&moves[i], cells};
      builder->move_count++;
    }
  }
}

/* ---- The whole stage ---- */

/* The optimistic run. The cell evaluator has already found which cells near shapes are unknown. */
static void find_unknown_cells(vp_tile_builder *builder, const vp_plane *near_shapes) {
  vp_plane_eval optimistic = builder->plane_eval;
  optimistic.optimistic = true;
  vp_plane_eval_start(&optimistic);

  const vp_plane *possible_nodes = eval_type_planes(builder, &optimistic);
  possible_nodes = vp_plane_eval_without(&optimistic, possible_nodes, near_shapes);
  const vp_plane *unknown_nodes = vp_plane_eval_without(&optimistic, possible_nodes, builder->nodes);
  mark_unknown(builder, unknown_nodes, builder->profile->rules.place_reach);

  vp_plane_eval_narrow(&optimistic, builder->nodes);
  if (builder->moves) {
    eval_move_planes(builder, &optimistic);
  }
}

void vp_classify(vp_tile_builder *builder) {
  vp_view *view = builder->cell_eval.view;
  builder->reach = builder->profile->rules.place_reach;
  builder->nodes = &vp_no_cells;
  builder->needs_cell_eval = &vp_no_cells;

  /* The chunk itself is asked for alone, since its cells decide which others matter. */
  vp_view_want(view, vp_view_chunk_at(view, builder->chunk));
  if (view->wanted.count > 0) {
    return;
  }

  vp_plane_eval_start(&builder->plane_eval);
  builder->nodes = eval_type_planes(builder, &builder->plane_eval);
  const vp_plane *near_shapes = find_near_shapes(builder, &vp_all_cells);
  if (builder->nodes != &vp_no_cells || near_shapes != &vp_no_cells) {
    find_moves(builder, near_shapes);
  }
  if (near_shapes != &vp_no_cells) {
    correct_nodes_near_shapes(builder, near_shapes);
  }
  if (builder->plane_eval.saw_unknown) {
    find_unknown_cells(builder, near_shapes);
  }
  if (!builder->moves || vp_view_status(view) != VP_OK) {
    return;
  }

  /* The reach now covers the moves too, so more shapes may be within it. */
  builder->needs_cell_eval = find_near_shapes(builder, builder->nodes);
  remove_dominated_moves(builder);
  compact_moves(builder);
  builder->node_count = vp_plane_list(builder->nodes, builder->cells);
  merge_equal_types(builder);
}
