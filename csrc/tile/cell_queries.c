#include "tile/cell_queries.h"

#include "rules/move_eval.h"

typedef struct vp_cell_queries {
  vp_cell_memo *memo;
  vp_class_grid grid;
  vp_read_log log;
  int32_t depth; /* the lowest dy that any answer has tried */

  vp_eval_memo eval_memo;
} vp_cell_queries;

/* ---- Setting up ---- */

/* False without memory. */
static bool open_memo(vp_tile_builder *builder, vp_cell_queries *queries) {
  vp_profile *profile = builder->profile;
  vp_memo_owner owner = {.profile = profile->id,
                         .backward = builder->backward,
                         .rules = &profile->rules,
                         .traits = builder->cell_eval.traits,
                         .reach = profile->program.reaches[builder->backward]};
  vp_cell_memo *memo = vp_cell_memo_open(profile->world, &builder->scratch->memos, &owner);
  if (!memo) {
    return false;
  }

  queries->memo = memo;

  queries->grid.classes = &memo->classes;
  queries->grid.eval = &builder->cell_eval;
  queries->grid.corner = builder->corner;
  queries->grid.filled = vp_no_box();
  memset(&queries->eval_memo, 0, sizeof queries->eval_memo);
  return true;
}

/* NULL without memory. */
static vp_cell_queries *new_queries(vp_tile_builder *builder) {
  vp_cell_queries *queries = vp_plane_eval_take(&builder->plane_eval, sizeof *queries);
  if (!queries || !open_memo(builder, queries)) {
    return NULL;
  }
  queries->depth = 0;
  return queries;
}

bool vp_cell_queries_prepare(vp_tile_builder *builder, vp_box local) {
  VP_ASSERT(vp_is_local(local.min) && vp_is_local(local.max));
  vp_view *view = builder->cell_eval.view;
  if (!builder->queries) {
    builder->queries = new_queries(builder);
  }
  if (!builder->queries) {
    view->failed = true;
    return false;
  }

  vp_class_grid *grid = &builder->queries->grid;
  vp_box needed = vp_box_grow(local, builder->queries->memo->of_types.near);
  if (!vp_box_holds(grid->filled, needed)) {
    vp_class_grid_fill(grid, vp_box_union(grid->filled, needed));
  }
  return !view->failed;
}

bool vp_cell_queries_resume(vp_tile_builder *builder, vp_box local) {
  if (!open_memo(builder, builder->queries)) {
    builder->cell_eval.view->failed = true;
    return false;
  }
  return vp_cell_queries_prepare(builder, local);
}

vp_cell_memo *vp_cell_queries_memo(const vp_tile_builder *builder) {
  return builder->queries->memo;
}

/* An evaluator that logs what it reads from now on. */
static vp_cell_eval start_logging(vp_tile_builder *builder, vp_pos local) {
  vp_cell_queries *queries = builder->queries;
  vp_read_log_start(&queries->log, vp_add(builder->corner, local), queries->memo->of_types.near.min.y);
  vp_eval_memo_empty(&queries->eval_memo);

  vp_cell_eval eval = builder->cell_eval;
  eval.log = &queries->log;
  eval.eval_memo = &queries->eval_memo;
  return eval;
}

/* Adds the logged evaluation to the memo. Before the build can be paused, it is broken off if time is up. */
static void learn(vp_tile_builder *builder, vp_read_trie *trie, uint32_t answer) {
  vp_cell_queries *queries = builder->queries;
  vp_cell_memo *memo = queries->memo;
  bool has_learnt = vp_trie_add(trie, &queries->grid, &queries->log, answer);

  if (has_learnt && !builder->arc_builder && !vp_cell_memo_is_spent(memo) && vp_tile_builder_is_late(builder)) {
    memo->has_paused_build = true;
    builder->broken_off = true;
    builder->cell_eval.view->failed = true;
  }
}

/* ---- Types ----
 * An answer is as vp_query_types() gives it. */

static uint32_t evaluate_type(vp_cell_eval *eval, vp_pos pos) {
  const vp_rules *rules = eval->rules;
  vp_tribool is_node = VP_NO;
  for (int pass = 0; pass < VP_TYPE_PASSES; pass++) {
    for (uint32_t type = 0; type < rules->types.count; type++) {
      if (vp_pass_of_type(rules, type) != pass) {
        continue;
      }
      is_node = vp_either(is_node, vp_eval_type(eval, type, pos));
      if (is_node == VP_YES) {
        return type;
      }
    }
  }
  return is_node == VP_NO ? VP_NOT_A_NODE : VP_UNKNOWN_TYPE;
}

static uint32_t find_or_learn_type(vp_tile_builder *builder, uint32_t cell) {
  vp_cell_queries *queries = builder->queries;
  uint32_t known = vp_trie_find(&queries->memo->of_types, &queries->grid, vp_local(cell));
  if (known != VP_NO_ANSWER) {
    return known;
  }
  if (builder->broken_off) {
    return VP_NOT_A_NODE;
  }
  vp_cell_eval eval = start_logging(builder, vp_local(cell));
  uint32_t type = evaluate_type(&eval, queries->log.origin);
  learn(builder, &queries->memo->of_types, type);
  return type;
}

static vp_trie_batch batch_of(const vp_cell_queries *queries, const uint16_t *cells, uint32_t count) {
  vp_trie_batch batch;
  batch.count = count < VP_TRIE_BATCH ? count : VP_TRIE_BATCH;
  for (uint32_t i = 0; i < batch.count; i++) {
    VP_ASSERT(vp_box_holds(queries->grid.filled, vp_box_shift(queries->memo->of_types.near, vp_local(cells[i]))));
    batch.origins[i] = vp_grid_index(vp_local(cells[i]));
  }
  return batch;
}

void vp_query_types(vp_tile_builder *builder, const uint16_t *cells, uint32_t count, uint32_t *types) {
  vp_cell_queries *queries = builder->queries;
  const vp_cell_memo *memo = queries->memo;
  for (uint32_t done = 0; done < count; done += VP_TRIE_BATCH) {
    vp_trie_batch batch = batch_of(queries, cells + done, count - done);
    vp_trie_find_batch(&memo->of_types, &queries->grid, &batch, types + done);
    for (uint32_t i = done; i < done + batch.count; i++) {
      if (types[i] == VP_NO_ANSWER) {
        types[i] = find_or_learn_type(builder, cells[i]);
      }
    }
  }
}

/* ---- The arcs of one heading ----
 * An answer is an index into the memo's lists. */

typedef struct {
  vp_tile_builder *builder;
  vp_cell_eval eval;
  uint32_t cell;
  int32_t depth;
  bool unknown; /* some move depends on unloaded cells */
} heading_scan;

static bool arc_dominates(const vp_rules *rules, const vp_cell_arc *a, const vp_cell_arc *b) {
  const vp_directed_move *moves = rules->directed_moves.items;
  return a->arc.dy == b->arc.dy && vp_move_dominates((vp_rival_move){&moves[a->arc.directed_move], a->base_cost},
                                                     (vp_rival_move){&moves[b->arc.directed_move], b->base_cost});
}

/* Keeps the heading's arcs free of any that another dominates. */
static void add_arc(heading_scan *scan, vp_cell_arc arc) {
  vp_build_scratch *scratch = scan->builder->scratch;
  vp_cell_arc *known = scratch->cell_arcs.items;
  for (uint32_t i = 0; i < scratch->cell_arcs.count; i++) {
    if (arc_dominates(scan->eval.rules, &known[i], &arc)) {
      return;
    }
  }

  uint32_t kept = 0;
  for (uint32_t i = 0; i < scratch->cell_arcs.count; i++) {
    if (!arc_dominates(scan->eval.rules, &arc, &known[i])) {
      known[kept] = known[i];
      kept++;
    }
  }
  scratch->cell_arcs.count = kept;
  if (!VP_PUSH(&scan->eval.view->world->memory, scratch->cell_arcs, arc)) {
    scan->eval.view->failed = true;
  }
}

/* Whether nothing from `dy` down is worth trying, because the ground or something unknown blocks the drop. */
static bool drop_scan_ends(heading_scan *scan, const vp_directed_move *move, vp_pos pos, int32_t dy) {
  if (!vp_directed_move_scans_down(move, dy)) {
    return false;
  }
  vp_pos passed = scan->builder->backward ? vp_raised(pos, -dy - 1) : vp_add(pos, vp_directed_move_offset(move, dy));
  return vp_eval_stops(&scan->eval, passed);
}

/* Whether the rise could be in the move's range. A body leaves and enters a cell no higher than it stands there. */
static bool rise_may_fit(vp_cell_eval *eval, const vp_directed_move *move, vp_pos start, vp_pos end) {
  if (!move->rises) {
    return true;
  }
  int32_t rise = (end.y - start.y) * VP_SIXTEENTHS;
  int32_t greatest_rise = rise + vp_eval_feet(eval, end);
  if (greatest_rise < move->min_rise) {
    return false;
  }
  int32_t least_rise = rise - vp_eval_feet(eval, start);
  return least_rise <= move->max_rise;
}

/* Adds the arcs of one directed move, from its highest end down. */
static void add_arcs_of_move(heading_scan *scan, uint32_t directed_move) {
  vp_tile_builder *builder = scan->builder;
  vp_cell_eval *eval = &scan->eval;
  const vp_directed_move *move = &eval->rules->directed_moves.items[directed_move];
  vp_pos pos = vp_add(builder->corner, vp_local(scan->cell));
  if (!vp_eval_may_move(eval, move, pos, builder->backward)) {
    return;
  }

  for (int32_t dy = move->max_dy; dy >= move->min_dy; dy--) {
    scan->depth = vp_min(scan->depth, dy);
    if (drop_scan_ends(scan, move, pos, dy)) {
      return;
    }

    /* Two cheap tests spare most of the full evaluations. */
    vp_pos other = vp_add(pos, vp_tile_builder_offset(builder, move, dy));
    vp_pos start = builder->backward ? other : pos;
    vp_pos end = builder->backward ? pos : other;
    if (!rise_may_fit(eval, move, start, end) || vp_eval_place(eval, other, VP_AFTER_ANY_EDIT) == VP_NO) {
      continue;
    }

    vp_move_result result = vp_eval_move(eval, move, start, dy);
    if (result.answer == VP_YES) {
      vp_arc arc = vp_tile_builder_arc(builder, directed_move, dy, result.cost, result.feet);
      arc.off_center = vp_is_shifted(result.swept.end_shift);
      add_arc(scan, (vp_cell_arc){arc, vp_directed_move_cost(move, result.rise)});
    } else if (result.answer == VP_MAYBE) {
      scan->unknown = true;
      vp_tile_builder_note_unknown_cell(builder, scan->cell, vp_tile_builder_move_reach(builder, move, dy));
      if (eval->view->wanted.count > 0) {
        return;
      }
    }
  }
}

/* Copies the scan's arcs to the memo's last list. False without memory. */
static bool add_list(heading_scan *scan) {
  vp_memory *memory = &scan->eval.view->world->memory;
  const vp_build_scratch *scratch = scan->builder->scratch;
  vp_cell_memo *memo = scan->builder->queries->memo;
  vp_memo_list list = {.first = memo->leaf_arcs.count, .count = scratch->cell_arcs.count, .depth = scan->depth};
  if (!VP_RESERVE(memory, memo->leaf_arcs, (size_t)list.first + list.count + 1)) {
    return false;
  }

  uint32_t *indices = memo->leaf_arcs.items + list.first;
  indices[list.count] = 0;
  for (uint32_t i = 0; i < list.count; i++) {
    if (!vp_cell_memo_intern(memory, memo, scratch->cell_arcs.items[i].arc, &indices[i])) {
      return false;
    }
  }
  if (!VP_PUSH(memory, memo->lists, list)) {
    return false;
  }
  memo->leaf_arcs.count += list.count;
  return true;
}

/* VP_NO_ANSWER without memory, or once the build is broken off. A list that is unknown in part lasts only until another
 * is added. */
static uint32_t find_or_learn_list(vp_tile_builder *builder, vp_heading *heading, uint32_t cell) {
  vp_cell_queries *queries = builder->queries;
  vp_cell_memo *memo = queries->memo;
  uint32_t known = vp_trie_find(&heading->trie, &queries->grid, vp_local(cell));
  if (known != VP_NO_ANSWER || builder->broken_off) {
    return known;
  }

  heading_scan scan = {.builder = builder, .eval = start_logging(builder, vp_local(cell)), .cell = cell};
  builder->scratch->cell_arcs.count = 0;
  for (uint32_t move = heading->first_move; move != VP_NO_MOVE; move = memo->next_move.items[move]) {
    add_arcs_of_move(&scan, move);
  }
  if (!add_list(&scan)) {
    return VP_NO_ANSWER;
  }

  /* An answer that is unknown in part has asked for chunks, which a look-up would not. */
  uint32_t answer = memo->lists.count - 1;
  if (scan.unknown) {
    vp_cell_memo_take_back_list(memo);
    return answer;
  }
  if (!vp_cell_memo_intern_list(&scan.eval.view->world->memory, memo, &answer)) {
    return VP_NO_ANSWER;
  }
  learn(builder, &heading->trie, answer);
  return answer;
}

/* ---- The arcs of a whole node ---- */

void vp_query_hints(const vp_tile_builder *builder, const uint16_t *cells, uint32_t count, uint32_t *hints) {
  const vp_cell_queries *queries = builder->queries;
  const vp_cell_memo *memo = queries->memo;
  vp_trie_batch batch = batch_of(queries, cells, count);
  for (size_t i = 0; i < memo->headings.count; i++) {
    vp_trie_find_batch(&memo->headings.items[i].trie, &queries->grid, &batch, hints + i * VP_TRIE_BATCH);
  }
}

bool vp_query_arcs(vp_tile_builder *builder, uint32_t cell, const uint32_t *hints) {
  vp_cell_memo *memo = builder->queries->memo;
  vp_build_scratch *scratch = builder->scratch;
  vp_view *view = builder->cell_eval.view;
  uint32_t count = 0;
  int32_t depth = builder->queries->depth;

  for (size_t i = 0; i < memo->headings.count; i++) {
    uint32_t answer = hints ? hints[i * VP_TRIE_BATCH] : VP_NO_ANSWER;
    if (answer == VP_NO_ANSWER) {
      answer = find_or_learn_list(builder, &memo->headings.items[i], cell);
    }
    if (answer == VP_NO_ANSWER ||
        !VP_RESERVE(&view->world->memory, scratch->memo_arcs, count + memo->lists.items[answer].count + 1)) {
      view->failed = true;
      return false;
    }

    /* Most lists have one arc or none. The first is copied in either case, since a branch would be hard to predict. */
    vp_memo_list list = memo->lists.items[answer];
    scratch->memo_arcs.items[count] = memo->leaf_arcs.items[list.first];
    for (uint32_t arc = 1; arc < list.count; arc++) {
      scratch->memo_arcs.items[count + arc] = memo->leaf_arcs.items[list.first + arc];
    }
    count += list.count;
    depth = vp_min(depth, list.depth);
  }
  scratch->memo_arcs.count = count;
  builder->queries->depth = depth;
  return !view->failed;
}

void vp_cell_queries_extend_reach(vp_tile_builder *builder) {
  int32_t depth = builder->queries->depth;
  if (depth < VP_SHALLOW_DY) {
    vp_box ends = vp_box_of(vp_at(0, 0, 0), vp_at(0, builder->backward ? -depth : depth, 0));
    builder->reach = vp_box_union(builder->reach, vp_box_grow(ends, builder->profile->rules.end_reach));
  }
}
