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

/* ---- Cells near shapes ----
 * A "shape" here is any material that needs the cell evaluator, which includes hazards. */

/* The offsets along one axis, from a cell of the builder's chunk to one of a chunk `distance` cells away, that are
 * within reach. They are relative to each chunk's own corner. */
static vp_span offsets_in_reach(int32_t reach_min, int32_t reach_max, int32_t distance) {
  return (vp_span){vp_max(reach_min - distance, 1 - VP_CHUNK), vp_min(reach_max - distance + 1, VP_CHUNK)};
}

/* Adds to `near` the builder's cells that have one of a chunk's `shapes` within their reach. This is a dilation by a
 * box, and so is done one axis at a time. */
static void dilate(const vp_tile_builder *builder, vp_pos chunk, const vp_plane *shapes, vp_plane *restrict near) {
  vp_pos distance = vp_corner_of(vp_sub(chunk, builder->chunk));
  vp_span xs = offsets_in_reach(builder->reach.min.x, builder->reach.max.x, distance.x);
  vp_span ys = offsets_in_reach(builder->reach.min.y, builder->reach.max.y, distance.y);
  vp_span zs = offsets_in_reach(builder->reach.min.z, builder->reach.max.z, distance.z);

  for (int32_t z = vp_max(zs.low, 0); z < vp_min(zs.high + VP_CHUNK - 1, VP_CHUNK); z++) {
    const uint16_t *slice = shapes->rows + (size_t)VP_CHUNK * (size_t)z;
    uint16_t padded[3 * VP_CHUNK] = {0};
    for (int32_t dx = xs.low; dx < xs.high; dx++) {
      int32_t down = vp_max(dx, 0) & (VP_CHUNK - 1);
      uint16_t factor = (uint16_t)(1u << vp_max(-dx, 0));
      VP_ROLLED
      for (size_t y = 0; y < VP_CHUNK; y++) {
        padded[VP_CHUNK + y] |= (uint16_t)((uint16_t)(slice[y] >> down) * factor);
      }
    }

    uint16_t rows[VP_CHUNK] = {0};
    for (int32_t dy = ys.low; dy < ys.high; dy++) {
      const uint16_t *shifted = padded + VP_CHUNK + dy;
      VP_ROLLED
      for (size_t y = 0; y < VP_CHUNK; y++) {
        rows[y] |= shifted[y];
      }
    }

    for (int32_t reader = vp_max(z - zs.high + 1, 0); reader <= vp_min(z - zs.low, VP_CHUNK - 1); reader++) {
      uint16_t *out = near->rows + (size_t)VP_CHUNK * (size_t)reader;
      VP_ROLLED
      for (size_t y = 0; y < VP_CHUNK; y++) {
        out[y] |= rows[y];
      }
    }
  }
}

/* Those of `cells` that have a shape within the builder's present reach. It looks only at chunks that they reach. */
static const vp_plane *find_near_shapes(vp_tile_builder *builder, const vp_plane *cells) {
  vp_plane_eval *eval = &builder->plane_eval;
  if (cells == &vp_no_cells || !(eval->traits->any_flags >> VP_TRAIT_NEEDS_CELL_EVAL & 1)) {
    return &vp_no_cells;
  }

  vp_plane *near = NULL;
  vp_box chunks = vp_tile_builder_chunks(builder);
  VP_EACH (chunk, chunks) {
    if (!vp_tile_builder_reaches(builder, cells, chunk)) {
      continue;
    }
    vp_chunk_data data = vp_view_chunk_at(eval->view, chunk)->data;
    if (!vp_palette_has(eval->traits, data, VP_TRAIT_NEEDS_CELL_EVAL)) {
      continue;
    }
    if (!near) {
      near = vp_plane_eval_plane(eval);
      if (!near) {
        return &vp_no_cells;
      }
      memset(near, 0, sizeof *near);
    }
    dilate(builder, chunk, vp_plane_eval_select(eval, data, VP_CELL_EVAL_PREDICATE), near);
  }
  return near ? eval->kernels->both(near, near, cells) : &vp_no_cells;
}

/* Replaces what the planes said of these cells by what the cell evaluator says. It prepares all nodes for queries. */
static void correct_nodes_near_shapes(vp_tile_builder *builder, const vp_plane *near_shapes) {
  vp_plane_eval *eval = &builder->plane_eval;
  vp_plane *nodes = vp_plane_eval_plane(eval);
  vp_box bounds = vp_plane_bounds(vp_plane_eval_either(eval, builder->nodes, near_shapes));
  if (!nodes || eval->view->failed || !vp_cell_queries_prepare(builder, bounds)) {
    return;
  }

  eval->kernels->without(nodes, builder->nodes, near_shapes);
  uint32_t count = vp_plane_list(near_shapes, builder->cells);
  uint32_t *types = builder->lists;
  vp_query_types(builder, builder->cells, count, types);
  for (uint32_t i = 0; i < count; i++) {
    uint32_t cell = builder->cells[i];
    uint32_t type = types[i];
    if (type == VP_UNKNOWN_TYPE) {
      vp_tile_builder_note_unknown_cell(builder, cell, builder->profile->rules.place_reach);
    } else if (type != VP_NOT_A_NODE) {
      set_type(builder, cell, type);
      vp_plane_set(nodes, cell);
    }
  }
  builder->nodes = eval->kernels->settle(nodes);
}

/* Queries the arcs of the nodes whose moves lead into an askable chunk, until one wants it. It takes those that it
 * has queried out of `nodes`. */
static void ask_if_needed(vp_tile_builder *builder, vp_plane *nodes, vp_pos chunk) {
  vp_view *view = builder->cell_eval.view;
  const vp_view_chunk *seen = vp_view_chunk_at(view, chunk);
  if (!seen->askable || seen->wanted) {
    return;
  }

  vp_box reach = vp_box_intersection(builder->reach, builder->plane_eval.reach);
  vp_box readers = vp_tile_builder_readers(builder, chunk, reach);
  VP_EACH (local, readers) {
    uint32_t cell = vp_index_of(local);
    if (!vp_plane_has(nodes, cell)) {
      continue;
    }
    vp_plane_clear(nodes, cell);
    if (!vp_query_arcs(builder, cell, NULL) || vp_view_chunk_at(view, chunk)->wanted) {
      return;
    }
  }
}

/* Finds most of the chunks that the arcs of these nodes will want, so that a build which must be repeated ends before
 * it has listed them all. */
static void ask_for_neighbours(vp_tile_builder *builder, const vp_plane *nodes) {
  vp_plane unqueried = *nodes;
  vp_box chunks = vp_tile_builder_chunks(builder);
  VP_EACH (chunk, chunks) {
    if (vp_tile_builder_reaches(builder, nodes, chunk)) {
      ask_if_needed(builder, &unqueried, chunk);
    }
  }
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
  const vp_plane *cells = vp_plane_eval_move(eval, move);
  if (cells != &vp_no_cells) {
    record_move(builder, eval, index, cells);
  }

  bool is_lowest = index + 1 == move->directed_move_end;
  if (is_lowest) {
    return false;
  }
  if (cells == &vp_no_cells && vp_plane_eval_guard(eval, move) == &vp_no_cells) {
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

/* Evaluates the move planes for these nodes alone. */
static void find_moves(vp_tile_builder *builder, const vp_plane *nodes) {
  vp_plane_eval *eval = &builder->plane_eval;
  size_t size = program_move_count(builder) * sizeof *builder->moves;
  builder->moves = vp_plane_eval_take(eval, size);
  if (!builder->moves) {
    return;
  }
  memset(builder->moves, 0, size);

  vp_plane_eval_narrow(eval, nodes);
  eval_move_planes(builder, eval);
}

static bool dominates(const vp_tile_builder *builder, const vp_compiled_move *a, const vp_compiled_move *b) {
  return vp_move_dominates((vp_rival_move){directed_move_of(builder, a), a->cost},
                           (vp_rival_move){directed_move_of(builder, b), b->cost});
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
  vp_plane_eval_start(&optimistic, builder->scope);

  const vp_plane *possible_nodes = eval_type_planes(builder, &optimistic);
  possible_nodes = vp_plane_eval_without(&optimistic, possible_nodes, near_shapes);
  const vp_plane *unknown_nodes = vp_plane_eval_without(&optimistic, possible_nodes, builder->nodes);
  mark_unknown(builder, unknown_nodes, builder->profile->rules.place_reach);

  if (!builder->moves) {
    return;
  }
  const vp_plane *doubtful = vp_plane_eval_doubtful(&builder->plane_eval);
  doubtful = vp_plane_eval_both(&optimistic, doubtful, builder->plane_eval.care);
  if (doubtful != &vp_no_cells) {
    vp_plane_eval_narrow(&optimistic, doubtful);
    eval_move_planes(builder, &optimistic);
  }
}

/* Asks for the chunks beside this one that a node's short moves would lead into or past. The moves would nearly always
 * ask for them too, but only after they had been evaluated twice in vain. True if there are any. */
static bool want_chunks_beside_nodes(vp_tile_builder *builder) {
  vp_view *view = builder->cell_eval.view;
  if (!view->world->loads || builder->nodes == &vp_no_cells) {
    return false;
  }

  vp_box ends = builder->profile->rules.move_reach;
  ends = builder->backward ? vp_box_mirror(ends) : ends;
  ends = vp_box_intersection(ends, (vp_box){{-1, 0, -1}, {1, 0, 1}});
  ends.min.y = vp_max(builder->plane_eval.reach.min.y, -VP_LAYERS_ASKED_AHEAD);
  ends.max.y = vp_min(builder->plane_eval.reach.max.y, VP_LAYERS_ASKED_AHEAD);
  vp_box own = vp_chunk_box(vp_at(0, 0, 0));
  vp_box offsets = vp_box_chunks(vp_box_grow(own, ends));
  VP_EACH (offset, offsets) {
    vp_box starts = vp_box_intersection(vp_box_grow(vp_chunk_box(offset), vp_box_mirror(ends)), own);
    if (builder->plane_eval.kernels->touches(builder->nodes, starts)) {
      vp_view_want(view, vp_view_chunk_at(view, vp_add(builder->chunk, offset)));
    }
  }
  return view->wanted.count > 0;
}

/* Sets `nodes` to what the plane evaluator finds. False if the chunk must be loaded first. */
static bool find_nodes_among_cubes(vp_tile_builder *builder) {
  vp_view *view = builder->cell_eval.view;
  builder->reach = builder->profile->rules.place_reach;
  builder->nodes = &vp_no_cells;
  builder->needs_cell_eval = &vp_no_cells;

  /* The chunk itself is asked for alone, since its cells decide which others matter. */
  vp_view_want(view, vp_view_chunk_at(view, builder->chunk));
  if (view->wanted.count > 0) {
    return false;
  }

  vp_plane_eval_start(&builder->plane_eval, builder->scope);
  builder->nodes = eval_type_planes(builder, &builder->plane_eval);
  return true;
}

void vp_classify_nodes(vp_tile_builder *builder) {
  if (!find_nodes_among_cubes(builder)) {
    return;
  }
  const vp_plane *near_shapes = find_near_shapes(builder, builder->scope);
  if (near_shapes != &vp_no_cells) {
    correct_nodes_near_shapes(builder, near_shapes);
  }
  if (builder->plane_eval.saw_unknown) {
    find_unknown_cells(builder, near_shapes);
  }
}

void vp_classify(vp_tile_builder *builder) {
  vp_view *view = builder->cell_eval.view;
  vp_plane_eval *eval = &builder->plane_eval;
  if (!find_nodes_among_cubes(builder)) {
    return;
  }
  if (want_chunks_beside_nodes(builder)) {
    if (eval->saw_unknown) {
      find_unknown_cells(builder, find_near_shapes(builder, builder->scope));
    }
    return;
  }
  const vp_plane *near_shapes = find_near_shapes(builder, builder->scope);

  const vp_plane *plain_nodes = vp_plane_eval_without(eval, builder->nodes, near_shapes);
  if (near_shapes != &vp_no_cells) {
    correct_nodes_near_shapes(builder, near_shapes);
  }
  if (builder->nodes != &vp_no_cells) {
    builder->reach = shallow_move_reach(builder);
  }

  const vp_plane *shaped_nodes = vp_plane_eval_both(eval, builder->nodes, near_shapes);
  if (shaped_nodes != &vp_no_cells && !view->failed) {
    ask_for_neighbours(builder, shaped_nodes);
  }
  if (plain_nodes != &vp_no_cells) {
    find_moves(builder, plain_nodes);
  }
  if (eval->saw_unknown) {
    find_unknown_cells(builder, near_shapes);
  }
  if (builder->nodes == &vp_no_cells || vp_view_status(view) != VP_OK) {
    return;
  }

  /* The reach now covers the moves too, so more shapes may be within it. */
  builder->needs_cell_eval = vp_plane_eval_either(eval, shaped_nodes, find_near_shapes(builder, plain_nodes));
  if (builder->needs_cell_eval != &vp_no_cells && !builder->queries) {
    vp_cell_queries_prepare(builder, vp_plane_bounds(builder->needs_cell_eval));
  }
  if (builder->moves) {
    remove_dominated_moves(builder);
    compact_moves(builder);
  }
  builder->node_count = vp_plane_list(builder->nodes, builder->cells);
  vp_tile_builder_merge_equal_types(builder);
}
