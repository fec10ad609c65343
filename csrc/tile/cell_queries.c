#include "tile/cell_queries.h"

#include "rules/move_eval.h"

typedef struct vp_cell_queries {
  vp_cell_memo *memo;
  vp_class_grid grid;
  vp_read_log log;
  vp_eval_memo eval_memo;
} vp_cell_queries;

/* ---- Setting up ---- */

/* NULL without memory. */
static vp_cell_queries *new_queries(vp_tile_builder *builder) {
  vp_profile *profile = builder->profile;
  vp_memo_owner owner = {.profile = profile->id,
                         .backward = builder->backward,
                         .rules = &profile->rules,
                         .traits = builder->cell_eval.traits,
                         .reach = profile->program.reaches[builder->backward]};
  vp_cell_memo *memo = vp_cell_memo_open(profile->world, &builder->scratch->memos, &owner);
  vp_cell_queries *queries = vp_plane_eval_take(&builder->plane_eval, sizeof *queries);
  if (!memo || !queries) {
    return NULL;
  }

  queries->memo = memo;
  queries->grid.classes = &memo->classes;
  queries->grid.eval = &builder->cell_eval;
  queries->grid.corner = builder->corner;
  queries->grid.filled = vp_no_box();
  memset(&queries->eval_memo, 0, sizeof queries->eval_memo);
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
  vp_box needed = vp_box_grow(local, builder->queries->memo->trie.near);
  if (!vp_box_holds(grid->filled, needed)) {
    vp_class_grid_fill(grid, vp_box_union(grid->filled, needed));
  }
  return !view->failed;
}

vp_cell_memo *vp_cell_queries_memo(const vp_tile_builder *builder) {
  return builder->queries->memo;
}

/* An evaluator that logs what it reads from now on. */
static vp_cell_eval start_logging(vp_tile_builder *builder, vp_pos local) {
  vp_cell_queries *queries = builder->queries;
  vp_read_log_start(&queries->log, vp_add(builder->corner, local), queries->memo->trie.near.min.y);
  queries->eval_memo.epoch++;

  vp_cell_eval eval = builder->cell_eval;
  eval.log = &queries->log;
  eval.eval_memo = &queries->eval_memo;
  return eval;
}

/* ---- Types ----
 * An answer's value is as vp_query_types() gives it. */

static vp_trie_answer evaluate_type(vp_cell_eval *eval, vp_pos pos) {
  const vp_rules *rules = eval->rules;
  vp_tribool is_node = VP_NO;
  for (int pass = 0; pass < VP_TYPE_PASSES; pass++) {
    for (uint32_t type = 0; type < rules->types.count; type++) {
      if (vp_pass_of_type(rules, type) != pass) {
        continue;
      }
      is_node = vp_either(is_node, vp_eval_type(eval, type, pos));
      if (is_node == VP_YES) {
        return (vp_trie_answer){.value = type};
      }
    }
  }
  return (vp_trie_answer){.value = is_node == VP_NO ? VP_NOT_A_NODE : VP_UNKNOWN_TYPE};
}

static vp_trie_answer find_or_learn_type(vp_tile_builder *builder, vp_pos local) {
  vp_cell_queries *queries = builder->queries;
  vp_cell_memo *memo = queries->memo;
  const vp_trie_answer *known = vp_trie_find(&memo->trie, &memo->type_root, &queries->grid, local);
  if (known) {
    return *known;
  }
  vp_cell_eval eval = start_logging(builder, local);
  vp_trie_answer answer = evaluate_type(&eval, queries->log.origin);
  vp_trie_add(&memo->trie, &memo->type_root, &queries->grid, &queries->log, answer);
  return answer;
}

static void query_batch_of_types(vp_tile_builder *builder, const uint16_t *cells, uint32_t count, uint16_t *types) {
  const uint16_t not_found = UINT16_MAX;
  vp_cell_memo *memo = builder->queries->memo;
  vp_trie_cursor cursors[VP_TRIE_BATCH];
  for (uint32_t i = 0; i < count; i++) {
    cursors[i] = (vp_trie_cursor){&memo->type_root, vp_grid_index(vp_local(cells[i]))};
  }
  vp_trie_advance(&memo->trie, &builder->queries->grid, cursors, count);

  /* Learning moves the trie's nodes, so the cursors are read first. */
  for (uint32_t i = 0; i < count; i++) {
    types[i] = cursors[i].node->kind == VP_TRIE_LEAF ? (uint16_t)cursors[i].node->answer.value : not_found;
  }
  for (uint32_t i = 0; i < count; i++) {
    if (types[i] == not_found) {
      types[i] = (uint16_t)find_or_learn_type(builder, vp_local(cells[i])).value;
    }
  }
}

void vp_query_types(vp_tile_builder *builder, const uint16_t *cells, uint32_t count, uint16_t *types) {
  for (uint32_t done = 0; done < count; done += VP_TRIE_BATCH) {
    uint32_t left = count - done;
    query_batch_of_types(builder, cells + done, left < VP_TRIE_BATCH ? left : VP_TRIE_BATCH, types + done);
  }
}

/* ---- The arcs of one heading ----
 * An answer is a range of the memo's `leaf_arcs`, and the lowest dy that was tried. */

typedef struct {
  vp_tile_builder *builder;
  vp_cell_eval eval;
  uint32_t cell;
  int32_t depth;
  bool unknown; /* some move depends on unloaded cells */
} heading_scan;

/* An arc that places a floor competes only with others that do. */
static bool arcs_compete(const vp_arc *a, const vp_arc *b) {
  bool a_places = a->edit == VP_EDIT_PLACE;
  bool b_places = b->edit == VP_EDIT_PLACE;
  return vp_same(vp_arc_offset(a), vp_arc_offset(b)) && a_places == b_places;
}

/* Keeps only the cheapest arc between two cells, just as dominated moves are removed from the planes. */
static void add_arc(heading_scan *scan, vp_arc arc) {
  vp_build_scratch *scratch = scan->builder->scratch;
  for (uint32_t i = 0; i < scratch->cell_arcs.count; i++) {
    vp_arc *known = &scratch->cell_arcs.items[i];
    if (arcs_compete(known, &arc)) {
      if (arc.cost < known->cost) {
        *known = arc;
      }
      return;
    }
  }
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
      add_arc(scan, vp_tile_builder_arc(builder, directed_move, dy, result.cost, result.feet));
    } else if (result.answer == VP_MAYBE) {
      scan->unknown = true;
      vp_tile_builder_note_unknown_cell(builder, scan->cell, vp_tile_builder_move_reach(builder, move, dy));
      if (eval->view->wanted.count > 0) {
        return;
      }
    }
  }
}

/* An answer that is unknown in part has asked for chunks, and is not kept. Its arcs last until the next call. */
static vp_trie_answer learn_arcs(vp_tile_builder *builder, vp_heading *heading, uint32_t cell) {
  vp_cell_queries *queries = builder->queries;
  vp_cell_memo *memo = queries->memo;
  vp_build_scratch *scratch = builder->scratch;
  heading_scan scan = {.builder = builder, .eval = start_logging(builder, vp_local(cell)), .cell = cell};
  scratch->cell_arcs.count = 0;
  for (uint32_t move = heading->first_move; move != VP_NO_MOVE; move = memo->next_move.items[move]) {
    add_arcs_of_move(&scan, move);
  }

  vp_trie_answer answer = {.value = memo->leaf_arcs.count, .depth = (int16_t)scan.depth};
  for (uint32_t i = 0; i < scratch->cell_arcs.count; i++) {
    if (vp_cell_memo_add_arc(&builder->profile->world->memory, memo, scratch->cell_arcs.items[i])) {
      answer.count++;
    } else {
      scan.eval.view->failed = true;
    }
  }
  if (scan.unknown || !vp_trie_add(&memo->trie, &heading->root, &queries->grid, &queries->log, answer)) {
    memo->leaf_arcs.count = answer.value;
  }
  return answer;
}

/* ---- All arcs ---- */

void vp_cell_queries_extend_reach(vp_tile_builder *builder) {
  const vp_cell_memo *memo = builder->queries->memo;
  for (uint32_t i = 0; i < memo->headings.count; i++) {
    const vp_heading *heading = &memo->headings.items[i];
    const vp_directed_move *move = &builder->profile->rules.directed_moves.items[heading->first_move];
    if (heading->depth < VP_SHALLOW_DY) {
      builder->reach = vp_box_union(builder->reach, vp_tile_builder_move_reach(builder, move, heading->depth));
    }
  }
}

/* False without memory. */
static bool append_answer(vp_tile_builder *builder, vp_heading *heading, vp_trie_answer answer) {
  vp_build_scratch *scratch = builder->scratch;
  heading->depth = vp_min(heading->depth, answer.depth);
  uint32_t count = scratch->memo_arcs.count;
  if (!VP_RESERVE(&builder->profile->world->memory, scratch->memo_arcs, count + answer.count + 1)) {
    return false;
  }

  /* Most answers have one arc or none. The first is copied in either case, since a branch would be hard to predict. */
  const uint32_t *arcs = builder->queries->memo->leaf_arcs.items + answer.value;
  uint32_t *out = scratch->memo_arcs.items + count;
  out[0] = arcs[0];
  for (uint32_t i = 1; i < answer.count; i++) {
    out[i] = arcs[i];
  }
  scratch->memo_arcs.count = count + answer.count;
  return true;
}

/* False without memory. */
static bool query_headings(vp_tile_builder *builder, uint32_t cell, vp_heading *headings, uint32_t count) {
  const vp_read_trie *trie = &builder->queries->memo->trie;
  vp_class_grid *grid = &builder->queries->grid;
  vp_trie_cursor cursors[VP_TRIE_BATCH];
  for (uint32_t i = 0; i < count; i++) {
    cursors[i] = (vp_trie_cursor){&headings[i].root, vp_grid_index(vp_local(cell))};
  }
  vp_trie_advance(trie, grid, cursors, count);

  bool has_learnt = false; /* which moves the trie's nodes */
  for (uint32_t i = 0; i < count; i++) {
    const vp_trie_node *node = has_learnt ? &headings[i].root : cursors[i].node;
    const vp_trie_answer *known =
        node->kind == VP_TRIE_LEAF ? &node->answer : vp_trie_find(trie, node, grid, vp_local(cell));
    if (!known) {
      has_learnt = true;
    }
    if (!append_answer(builder, &headings[i], known ? *known : learn_arcs(builder, &headings[i], cell))) {
      return false;
    }
  }
  return true;
}

bool vp_query_arcs(vp_tile_builder *builder, uint32_t cell) {
  vp_cell_memo *memo = builder->queries->memo;
  vp_view *view = builder->cell_eval.view;
  VP_ASSERT(vp_box_holds(builder->queries->grid.filled, vp_box_shift(memo->trie.near, vp_local(cell))));
  builder->scratch->memo_arcs.count = 0;
  for (uint32_t done = 0; done < memo->headings.count; done += VP_TRIE_BATCH) {
    uint32_t left = memo->headings.count - done;
    if (!query_headings(builder, cell, memo->headings.items + done, left < VP_TRIE_BATCH ? left : VP_TRIE_BATCH)) {
      view->failed = true;
    }
  }
  return !view->failed;
}
