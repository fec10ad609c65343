#include "tile/cell_queries.h"

#include "rules/move_eval.h"

typedef struct vp_cell_queries {
  vp_cell_memo *memo;
  vp_class_grid grid;
  vp_read_log log;      /* of the cell evaluator */
  vp_read_log node_log; /* of the look-ups for one node's headings */
  int32_t depth;        /* the lowest dy that any answer has tried */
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
  queries->depth = 0;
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

static uint32_t learn_type(vp_tile_builder *builder, uint32_t cell) {
  vp_cell_queries *queries = builder->queries;
  vp_cell_eval eval = start_logging(builder, vp_local(cell));
  uint32_t type = evaluate_type(&eval, queries->log.origin);
  vp_trie_add(&queries->memo->trie, &queries->memo->type_root, &queries->grid, &queries->log, type);
  return type;
}

static uint32_t query_type(vp_tile_builder *builder, uint32_t cell) {
  const vp_cell_memo *memo = builder->queries->memo;
  const uint32_t *known = vp_trie_find(&memo->trie, &memo->type_root, &builder->queries->grid, vp_local(cell), NULL);
  return known ? *known : learn_type(builder, cell);
}

void vp_query_types(vp_tile_builder *builder, const uint16_t *cells, uint32_t count, uint32_t *types) {
  const vp_cell_memo *memo = builder->queries->memo;
  vp_trie_find_many(&memo->trie, &memo->type_root, &builder->queries->grid, cells, count, types);
  for (uint32_t i = 0; i < count; i++) {
    if (types[i] == VP_NO_ANSWER) {
      types[i] = query_type(builder, cells[i]);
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

/* Adds a list with room for its arcs, which the caller fills. NULL without memory. */
static vp_memo_list *add_list(vp_tile_builder *builder, uint32_t count, int32_t depth) {
  vp_memory *memory = &builder->profile->world->memory;
  vp_cell_memo *memo = builder->queries->memo;
  vp_memo_list list = {.first = memo->leaf_arcs.count, .count = count, .depth = depth};
  if (!VP_RESERVE(memory, memo->leaf_arcs, (size_t)list.first + count) || !VP_PUSH(memory, memo->lists, list)) {
    builder->cell_eval.view->failed = true;
    return NULL;
  }
  memo->leaf_arcs.count += count;
  return &memo->lists.items[memo->lists.count - 1];
}

/* Makes the last list a leaf if it can. If not, it takes that list back, which then lasts until another is added. */
static void keep_last_list(vp_cell_queries *queries, vp_trie_node *root, vp_read_log *log, bool may_keep) {
  vp_cell_memo *memo = queries->memo;
  uint32_t last = memo->lists.count - 1;
  if (may_keep && vp_trie_add(&memo->trie, root, &queries->grid, log, last)) {
    return;
  }
  memo->leaf_arcs.count = memo->lists.items[last].first;
  memo->lists.count = last;
}

/* NULL without memory. An answer that is unknown in part has asked for chunks, and so is not kept. */
static const vp_memo_list *learn_heading(vp_tile_builder *builder, vp_heading *heading, uint32_t cell) {
  vp_cell_memo *memo = builder->queries->memo;
  vp_build_scratch *scratch = builder->scratch;
  heading_scan scan = {.builder = builder, .eval = start_logging(builder, vp_local(cell)), .cell = cell};
  scratch->cell_arcs.count = 0;
  for (uint32_t move = heading->first_move; move != VP_NO_MOVE; move = memo->next_move.items[move]) {
    add_arcs_of_move(&scan, move);
  }

  const vp_memo_list *list = add_list(builder, scratch->cell_arcs.count, scan.depth);
  if (!list) {
    return NULL;
  }
  for (uint32_t i = 0; i < list->count; i++) {
    uint32_t *index = &memo->leaf_arcs.items[list->first + i];
    if (!vp_cell_memo_intern(&builder->profile->world->memory, memo, scratch->cell_arcs.items[i], index)) {
      scan.eval.view->failed = true;
    }
  }
  keep_last_list(builder->queries, &heading->root, &builder->queries->log, !scan.unknown);
  return scan.eval.view->failed ? NULL : list;
}

/* ---- The arcs of a whole node ---- */

/* NULL without memory. It sets *log to NULL if that does not cover the answer, or has grown too long to be of use. */
static const vp_memo_list *query_heading(vp_tile_builder *builder, vp_heading *heading, uint32_t cell,
                                         vp_read_log **log) {
  const vp_cell_memo *memo = builder->queries->memo;
  vp_class_grid *grid = &builder->queries->grid;
  const uint32_t *known = vp_trie_find(&memo->trie, &heading->root, grid, vp_local(cell), *log);
  const vp_memo_list *list = known ? &memo->lists.items[*known] : learn_heading(builder, heading, cell);
  if (*log && !known) {
    known = vp_trie_find(&memo->trie, &heading->root, grid, vp_local(cell), *log);
  }
  if (*log && (!known || (*log)->run_count > VP_WHOLE_NODE_RUNS)) {
    *log = NULL;
  }
  return list;
}

static bool comes_before(const vp_arc *a, const vp_arc *b, bool backward) {
  if (a->directed_move != b->directed_move) {
    return a->directed_move < b->directed_move;
  }
  return backward ? a->dy < b->dy : a->dy > b->dy;
}

/* Inserts a heading's arcs among the scratch's `memo_arcs`, in order. False without memory. */
static bool merge_arcs(vp_tile_builder *builder, const vp_memo_list *list) {
  const vp_cell_memo *memo = builder->queries->memo;
  vp_build_scratch *scratch = builder->scratch;
  if (!VP_RESERVE(&builder->profile->world->memory, scratch->memo_arcs, scratch->memo_arcs.count + list->count)) {
    return false;
  }

  uint32_t *merged = scratch->memo_arcs.items;
  for (uint32_t i = 0; i < list->count; i++) {
    const vp_arc *arc = &vp_memo_list_at(memo, list, i)->arc;
    uint32_t place = scratch->memo_arcs.count;
    while (place > 0 && comes_before(arc, &memo->arcs.items[merged[place - 1]].arc, builder->backward)) {
      merged[place] = merged[place - 1];
      place--;
    }
    merged[place] = memo->leaf_arcs.items[list->first + i];
    scratch->memo_arcs.count++;
  }
  return true;
}

/* NULL without memory. */
static vp_memo_list *learn_node(vp_tile_builder *builder, uint32_t cell) {
  vp_cell_queries *queries = builder->queries;
  vp_cell_memo *memo = queries->memo;
  vp_build_scratch *scratch = builder->scratch;
  vp_read_log *log = memo->trie.count < VP_WHOLE_NODE_TRIE_NODES ? &queries->node_log : NULL;
  vp_read_log_start(&queries->node_log, vp_add(builder->corner, vp_local(cell)), memo->trie.near.min.y);

  int32_t depth = 0;
  scratch->memo_arcs.count = 0;
  for (uint32_t i = 0; i < memo->headings.count; i++) {
    const vp_memo_list *part = query_heading(builder, &memo->headings.items[i], cell, &log);
    if (!part || !merge_arcs(builder, part)) {
      builder->cell_eval.view->failed = true;
      return NULL;
    }
    depth = vp_min(depth, part->depth);
  }

  vp_memo_list *list = add_list(builder, scratch->memo_arcs.count, depth);
  if (!list) {
    return NULL;
  }
  for (uint32_t i = 0; i < list->count; i++) {
    memo->leaf_arcs.items[list->first + i] = scratch->memo_arcs.items[i];
  }
  keep_last_list(queries, &memo->node_root, log, log != NULL);
  return list;
}

void vp_query_hints(const vp_tile_builder *builder, const uint16_t *cells, uint32_t count, uint32_t *hints) {
  const vp_cell_memo *memo = builder->queries->memo;
  vp_trie_find_many(&memo->trie, &memo->node_root, &builder->queries->grid, cells, count, hints);
}

vp_memo_list *vp_query_arcs(vp_tile_builder *builder, uint32_t cell, uint32_t hint) {
  vp_cell_queries *queries = builder->queries;
  const vp_cell_memo *memo = queries->memo;
  const uint32_t *known = &hint;
  if (hint == VP_NO_ANSWER) {
    known = vp_trie_find(&memo->trie, &memo->node_root, &queries->grid, vp_local(cell), NULL);
  }
  vp_memo_list *list = known ? &memo->lists.items[*known] : learn_node(builder, cell);
  if (builder->cell_eval.view->failed) {
    return NULL;
  }
  queries->depth = vp_min(queries->depth, list->depth);
  return list;
}

void vp_cell_queries_extend_reach(vp_tile_builder *builder) {
  int32_t depth = builder->queries->depth;
  if (depth < VP_SHALLOW_DY) {
    vp_box ends = vp_box_of(vp_at(0, 0, 0), vp_at(0, builder->backward ? -depth : depth, 0));
    builder->reach = vp_box_union(builder->reach, vp_box_grow(ends, builder->profile->rules.end_reach));
  }
}
