#include "tile/cell_queries.h"

typedef struct vp_cell_queries {
  vp_memo_eval eval;
  vp_class_grid grid;
  int32_t depth; /* the lowest dy that any answer has tried */
} vp_cell_queries;

/* ---- Setting up ---- */

static void note_unknown_move(void *context, uint32_t cell, const vp_directed_move *move, int32_t dy) {
  vp_tile_builder *builder = context;
  vp_tile_builder_note_unknown_cell(builder, cell, vp_tile_builder_move_reach(builder, move, dy));
}

/* False without memory. */
static bool open_memo(vp_tile_builder *builder, vp_cell_queries *queries) {
  vp_memo_eval *eval = &queries->eval;
  if (!vp_memo_eval_open(eval, builder->profile, builder->scratch, builder->cell_eval.traits, builder->backward)) {
    return false;
  }
  eval->grid = &queries->grid;
  eval->on_unknown_move = note_unknown_move;
  eval->context = builder;

  queries->grid.classes = &eval->memo->classes;
  queries->grid.eval = &builder->cell_eval;
  queries->grid.corner = builder->corner;
  queries->grid.filled = vp_no_box();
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
  vp_box needed = vp_box_grow(local, builder->queries->eval.memo->of_types.near);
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
  return builder->queries->eval.memo;
}

/* Until the build can be paused, it is broken off once time is up and the memo has gained something. */
static void break_off_if_late(vp_tile_builder *builder, uint32_t learnt_before) {
  vp_memo_eval *eval = &builder->queries->eval;
  bool has_learnt = eval->learnt != learnt_before;
  if (has_learnt && !builder->arc_builder && !vp_cell_memo_is_spent(eval->memo) && vp_tile_builder_is_late(builder)) {
    eval->memo->has_paused_build = true;
    builder->broken_off = true;
    builder->cell_eval.view->failed = true;
  }
}

/* ---- Types ---- */

static uint32_t find_or_learn_type(vp_tile_builder *builder, uint32_t cell) {
  if (builder->broken_off) {
    return VP_NOT_A_NODE;
  }
  uint32_t learnt_before = builder->queries->eval.learnt;
  uint32_t type = vp_memo_eval_type(&builder->queries->eval, cell);
  break_off_if_late(builder, learnt_before);
  return type;
}

static vp_trie_batch batch_of(const vp_cell_queries *queries, const uint16_t *cells, uint32_t count) {
  vp_trie_batch batch;
  batch.count = count < VP_TRIE_BATCH ? count : VP_TRIE_BATCH;
  for (uint32_t i = 0; i < batch.count; i++) {
    VP_ASSERT(vp_box_holds(queries->grid.filled, vp_box_shift(queries->eval.memo->of_types.near, vp_local(cells[i]))));
    batch.origins[i] = vp_grid_index(vp_local(cells[i]));
  }
  return batch;
}

void vp_query_types(vp_tile_builder *builder, const uint16_t *cells, uint32_t count, uint32_t *types) {
  vp_cell_queries *queries = builder->queries;
  vp_turned_trie trie = vp_trie_turned(&queries->eval.memo->of_types, 0);
  for (uint32_t done = 0; done < count; done += VP_TRIE_BATCH) {
    vp_trie_batch batch = batch_of(queries, cells + done, count - done);
    vp_trie_find_batch(trie, &queries->grid, &batch, types + done);
    for (uint32_t i = done; i < done + batch.count; i++) {
      if (types[i] == VP_NO_ANSWER) {
        types[i] = find_or_learn_type(builder, cells[i]);
      }
    }
  }
}

/* ---- Arcs ---- */

/* As vp_memo_eval_arcs(), or VP_NO_ANSWER once the build is broken off. */
static uint32_t find_or_learn_list(vp_tile_builder *builder, uint32_t heading, uint32_t cell) {
  if (builder->broken_off) {
    return VP_NO_ANSWER;
  }
  uint32_t learnt_before = builder->queries->eval.learnt;
  uint32_t answer = vp_memo_eval_arcs(&builder->queries->eval, heading, cell);
  break_off_if_late(builder, learnt_before);
  return answer;
}

static void find_hints_of_heading(const vp_cell_queries *queries, vp_heading *heading, const vp_trie_batch *batch,
                                  uint32_t *hints) {
  vp_trie_find_batch(heading->main, &queries->grid, batch, hints);
  bool any_lacking = false;
  for (uint32_t i = 0; i < batch->count; i++) {
    hints[i] = vp_cell_memo_turned(queries->eval.memo, heading, hints[i]);
    any_lacking = any_lacking || hints[i] == VP_NO_ANSWER;
  }
  if (!any_lacking || heading->own.count == 0) {
    return;
  }

  uint32_t own[VP_TRIE_BATCH];
  vp_trie_find_batch(vp_trie_turned(&heading->own, 0), &queries->grid, batch, own);
  for (uint32_t i = 0; i < batch->count; i++) {
    hints[i] = hints[i] == VP_NO_ANSWER ? own[i] : hints[i];
  }
}

void vp_query_hints(const vp_tile_builder *builder, const uint16_t *cells, uint32_t count, uint32_t *hints) {
  const vp_cell_queries *queries = builder->queries;
  const vp_cell_memo *memo = queries->eval.memo;
  vp_trie_batch batch = batch_of(queries, cells, count);
  for (size_t i = 0; i < memo->headings.count; i++) {
    find_hints_of_heading(queries, &memo->headings.items[i], &batch, hints + i * VP_TRIE_BATCH);
  }
}

bool vp_query_arcs(vp_tile_builder *builder, uint32_t cell, const uint32_t *hints) {
  vp_cell_memo *memo = builder->queries->eval.memo;
  vp_build_scratch *scratch = builder->scratch;
  vp_view *view = builder->cell_eval.view;
  uint32_t count = 0;
  int32_t depth = builder->queries->depth;

  for (size_t i = 0; i < memo->headings.count; i++) {
    uint32_t answer = hints ? hints[i * VP_TRIE_BATCH] : VP_NO_ANSWER;
    if (answer == VP_NO_ANSWER) {
      answer = find_or_learn_list(builder, (uint32_t)i, cell);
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
