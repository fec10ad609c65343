#include "search/implicit_graph.h"

#include "base/status.h"

/* A brick is as high as a run of a grid, and a chunk has a bit for each. */
enum { BRICK_WIDTH = VP_CHUNK / 4, BRICK_HEIGHT = VP_RUN_CELLS };

typedef struct {
  vp_entry entry;
  vp_class_grid *grid;
  uint32_t memo_serial; /* of the memo whose classes the grid holds */
  uint32_t filled, hazard_free, has_links;
} chunk_entry;

static vp_status open_memo(vp_implicit_graph *graph, vp_build_context *context) {
  graph->memo_eval.grid = NULL;
  bool is_open = vp_memo_eval_open(&graph->memo_eval, context->profile, context->scratch, graph->cell_eval.traits,
                                   graph->backward);
  return is_open ? VP_OK : VP_NO_MEMORY;
}

vp_status vp_implicit_graph_take_up(vp_implicit_graph *graph, vp_build_context *context, const vp_traits *traits,
                                    bool backward) {
  vp_profile *profile = context->profile;
  if (!graph->is_open) {
    vp_view_open(&graph->view, profile->world, context->round, true);
    vp_view_set_reader(&graph->view, profile->rules.can, context->assumption);
    graph->chunks.stride = sizeof(chunk_entry);
    graph->backward = backward;
    graph->is_open = true;
  }
  VP_ASSERT(graph->backward == backward);

  vp_view_retry(&graph->view);
  graph->cell_eval = (vp_cell_eval){.rules = &profile->rules, .traits = traits, .view = &graph->view};
  return open_memo(graph, context);
}

/* ---- Bricks ---- */

/* NULL without memory. */
static chunk_entry *find_or_add_chunk(vp_implicit_graph *graph, vp_pos chunk) {
  chunk_entry *known = vp_map_find(&graph->chunks, chunk);
  if (known) {
    return known;
  }

  vp_memory *memory = &graph->view.world->memory;
  vp_class_grid *grid = vp_arena_take(memory, &graph->arena, sizeof *grid);
  chunk_entry *added = grid ? vp_map_add(memory, &graph->chunks, chunk, true) : NULL;
  if (added) {
    grid->eval = &graph->cell_eval;
    grid->corner = vp_corner_of(chunk);
    added->grid = grid;
  }
  return added;
}

static inline vp_pos brick_corner(vp_pos cell) {
  return vp_at(cell.x & -BRICK_WIDTH, cell.y & -BRICK_HEIGHT, cell.z & -BRICK_WIDTH);
}

static uint32_t brick_bit(vp_pos local_corner) {
  enum { ACROSS = VP_CHUNK / BRICK_WIDTH };
  _Static_assert(ACROSS * ACROSS * (VP_CHUNK / BRICK_HEIGHT) <= 32, "a mask has a bit for each brick");
  int32_t layer = local_corner.y / BRICK_HEIGHT;
  return 1u << (local_corner.x / BRICK_WIDTH + ACROSS * (local_corner.z / BRICK_WIDTH + ACROSS * layer));
}

/* The cells of a grid that a brick needs, in whole runs. */
static vp_box cells_around_brick(const vp_implicit_graph *graph, vp_box brick) {
  vp_box cells = vp_box_grow(brick, vp_memo_eval_near(&graph->memo_eval));
  cells.min.y &= -VP_RUN_CELLS;
  cells.max.y |= VP_RUN_CELLS - 1;
  return cells;
}

static vp_box brick_box(vp_pos corner) {
  return (vp_box){corner, vp_add(corner, vp_at(BRICK_WIDTH - 1, BRICK_HEIGHT - 1, BRICK_WIDTH - 1))};
}

/* The bricks of a grid overlap, so nothing is written to it until all the cells are there. */
static vp_status fill_brick(vp_implicit_graph *graph, vp_build_context *context, chunk_entry *chunk, vp_pos corner) {
  vp_view *view = &graph->view;
  vp_box needed = cells_around_brick(graph, brick_box(corner));
  vp_box chunks = vp_box_chunks(needed);
  VP_EACH (near, chunks) {
    vp_view_chunk_at(view, near);
  }
  VP_TRY(vp_view_report(view, context->wanted));

  vp_class_grid *grid = chunk->grid;
  vp_class_grid_fill(grid, vp_box_shift(needed, vp_sub(vp_at(0, 0, 0), grid->corner)));
  const vp_rules *rules = graph->cell_eval.rules;
  if (view->failed || !vp_list_directed_links(view->world, rules, brick_box(corner), graph->backward, &graph->links)) {
    return VP_NO_MEMORY;
  }

  uint32_t bit = brick_bit(vp_sub(corner, grid->corner));
  chunk->filled |= bit;
  chunk->hazard_free |= grid->hazard_free ? bit : 0;
  chunk->has_links |= graph->links.count > 0 ? bit : 0;
  return VP_OK;
}

/* Gives the evaluator the grid of the brick with this corner. */
static vp_status enter_brick(vp_implicit_graph *graph, vp_build_context *context, vp_pos corner) {
  vp_memo_eval *eval = &graph->memo_eval;
  eval->grid = NULL;
  chunk_entry *chunk = find_or_add_chunk(graph, vp_chunk_of(corner));
  if (!chunk) {
    return VP_NO_MEMORY;
  }
  vp_class_grid *grid = chunk->grid;
  if (chunk->memo_serial != eval->memo->serial) {
    *chunk = (chunk_entry){.entry = chunk->entry, .grid = grid, .memo_serial = eval->memo->serial};
    grid->classes = &eval->memo->classes;
  }

  vp_pos local_corner = vp_sub(corner, grid->corner);
  uint32_t bit = brick_bit(local_corner);
  if (!(chunk->filled & bit)) {
    VP_TRY(fill_brick(graph, context, chunk, corner));
  }
  grid->filled = cells_around_brick(graph, brick_box(local_corner));
  grid->hazard_free = chunk->hazard_free & bit;
  eval->grid = grid;
  graph->brick = corner;
  graph->brick_has_links = chunk->has_links & bit;
  return VP_OK;
}

static inline vp_status go_to_cell(vp_implicit_graph *graph, vp_build_context *context, vp_pos cell) {
  vp_pos corner = brick_corner(cell);
  bool is_there = graph->memo_eval.grid && vp_same(corner, graph->brick);
  return is_there ? VP_OK : enter_brick(graph, context, corner);
}

/* ---- All of a cell's arcs ---- */

static inline void clear_answer(vp_implicit_graph *graph) {
  graph->arcs.count = 0;
  graph->walk_arc_count = 0;
  graph->links.count = 0;
}

/* Appends one of the memo's lists, or only its arcs that dig or place. */
static inline vp_status append_list(vp_implicit_graph *graph, uint32_t answer, bool only_edits) {
  if (answer == VP_NO_ANSWER) {
    return VP_NO_MEMORY;
  }
  const vp_cell_memo *memo = graph->memo_eval.memo;
  vp_memo_list list = memo->lists.items[answer];
  if (!VP_RESERVE(&graph->view.world->memory, graph->arcs, (size_t)graph->arcs.count + list.count)) {
    return VP_NO_MEMORY;
  }
  for (uint32_t i = 0; i < list.count; i++) {
    const vp_arc *arc = &memo->arcs.items[memo->leaf_arcs.items[list.first + i]].arc;
    graph->arcs.items[graph->arcs.count] = *arc;
    graph->arcs.count += !only_edits || vp_edits_terrain(arc->edit);
  }
  return VP_OK;
}

/* Some of the memo's headings, to be looked up together. */
typedef struct {
  uint32_t count;
  uint32_t numbers[VP_TRIE_BATCH];
  vp_turned_trie tries[VP_TRIE_BATCH];
} heading_batch;

static inline void add_heading(heading_batch *batch, const vp_cell_memo *memo, uint32_t number) {
  VP_ASSERT(batch->count < VP_TRIE_BATCH);
  batch->numbers[batch->count] = number;
  batch->tries[batch->count] = memo->headings.items[number].main;
  batch->count++;
}

/* Sets `*any_blocked` if a heading has no arc. */
static vp_status append_batch(vp_implicit_graph *graph, const heading_batch *batch, uint32_t cell, bool *any_blocked) {
  vp_memo_eval *eval = &graph->memo_eval;
  uint32_t answers[VP_TRIE_BATCH];
  vp_tries_find(batch->tries, batch->count, eval->grid, vp_local(cell), answers);
  for (uint32_t i = 0; i < batch->count; i++) {
    uint32_t before = graph->arcs.count;
    uint32_t answer = vp_cell_memo_turned(eval->memo, &eval->memo->headings.items[batch->numbers[i]], answers[i]);
    if (answer == VP_NO_ANSWER) {
      answer = vp_memo_eval_arcs(eval, batch->numbers[i], cell);
    }
    VP_TRY(append_list(graph, answer, false));
    *any_blocked = *any_blocked || graph->arcs.count == before;
  }
  return VP_OK;
}

static vp_status append_all_headings(vp_implicit_graph *graph, uint32_t cell) {
  const vp_cell_memo *memo = graph->memo_eval.memo;
  bool any_blocked = false;
  heading_batch batch;
  batch.count = 0;
  for (uint32_t heading = 0; heading < memo->headings.count; heading++) {
    add_heading(&batch, memo, heading);
    if (batch.count == VP_TRIE_BATCH || heading + 1 == memo->headings.count) {
      VP_TRY(append_batch(graph, &batch, cell, &any_blocked));
      batch.count = 0;
    }
  }
  return VP_OK;
}

/* A link makes no edits, so the agent must be able to be at both its ends without any. */
static vp_status list_links(vp_implicit_graph *graph, vp_pos cell) {
  vp_cell_eval *eval = &graph->cell_eval;
  vp_directed_links *links = &graph->links;
  if (!vp_list_directed_links(graph->view.world, eval->rules, (vp_box){cell, cell}, graph->backward, links)) {
    return VP_NO_MEMORY;
  }

  uint32_t kept = 0;
  for (uint32_t i = 0; i < links->count; i++) {
    vp_directed_link link = links->items[i];
    if (vp_eval_place(eval, link.from, VP_WITHOUT_EDIT) == VP_YES &&
        vp_eval_place(eval, link.to, VP_WITHOUT_EDIT) == VP_YES) {
      links->items[kept] = link;
      kept++;
    }
  }
  links->count = kept;
  return VP_OK;
}

vp_status vp_implicit_graph_ask(vp_implicit_graph *graph, vp_build_context *context, vp_pos cell) {
  VP_ASSERT(graph->is_open);
  VP_TRY(go_to_cell(graph, context, cell));
  clear_answer(graph);
  VP_TRY(append_all_headings(graph, vp_index_of(cell)));
  if (graph->brick_has_links) {
    VP_TRY(list_links(graph, cell));
  }
  return vp_view_report(&graph->view, context->wanted);
}

/* ---- Those that get past obstacles ---- */

/* The way to a target on the map. */
typedef struct {
  int64_t x, z;
} bearing;

static inline bearing bearing_of(vp_pos from, vp_pos to) {
  return (bearing){(int64_t)to.x - from.x, (int64_t)to.z - from.z};
}

static inline int64_t progress_of(const vp_heading *heading, bearing way) {
  return heading->by.x * way.x + heading->by.z * way.z;
}

/* Of the four sides, that is only the one opposite the best, unless two are equally good. */
static inline bool leads_away(const vp_heading *heading, bearing way) {
  int64_t distance = (way.x < 0 ? -way.x : way.x) + (way.z < 0 ? -way.z : way.z);
  int64_t progress = progress_of(heading, way);
  return progress < 0 && -2 * progress >= distance;
}

static vp_status ask_ahead(vp_implicit_graph *graph, vp_build_context *context, vp_pos cell, bearing way) {
  VP_TRY(go_to_cell(graph, context, cell));
  const vp_cell_memo *memo = graph->memo_eval.memo;
  heading_batch batch;
  batch.count = 0;
  for (uint32_t i = 0; i < memo->headings.count && batch.count < VP_TRIE_BATCH; i++) {
    if (memo->headings.items[i].edits_terrain && !leads_away(&memo->headings.items[i], way)) {
      add_heading(&batch, memo, i);
    }
  }

  bool any_blocked = false;
  clear_answer(graph);
  VP_TRY(append_batch(graph, &batch, vp_index_of(cell), &any_blocked));
  return any_blocked ? vp_implicit_graph_ask(graph, context, cell) : vp_view_report(&graph->view, context->wanted);
}

/* Sets `last_walk_tile`. */
static vp_status fetch_walk_tile(vp_implicit_graph *graph, vp_run_context *context, vp_pos chunk) {
  if (graph->last_walk_tile && vp_same(graph->last_walk_tile->corner, vp_corner_of(chunk))) {
    return VP_OK;
  }
  graph->last_walk_tile = vp_tile_set_find(&graph->walk_tiles, chunk);
  if (graph->last_walk_tile) {
    return VP_OK;
  }

  vp_profile *profile = context->build.profile;
  vp_search_tile *added = NULL;
  context->build.profile = profile->walk_only;
  vp_status status = vp_tile_set_add(&graph->walk_tiles, context, chunk, &added);
  context->build.profile = profile;
  VP_TRY(status);
  graph->last_walk_tile = added;
  return open_memo(graph, &context->build);
}

/* A bit for each heading to a neighbouring column, and 0 for any other. */
static inline uint32_t side_bit(int32_t dx, int32_t dz) {
  uint32_t x = (uint32_t)(dx + 1);
  uint32_t z = (uint32_t)(dz + 1);
  return x < 3 && z < 3 ? 1u << (x + 3 * z) : 0;
}

/* Copies a node's arcs, and gives the side_bit() of those that are nearly level and cost little more than the least. */
static uint32_t copy_walk_arcs(vp_implicit_graph *graph, const vp_bound *bound, const vp_tile *tile, uint32_t node) {
  uint64_t easy_cost = VP_EASY_STEP_FACTOR * vp_bound_cost(bound, 1, 0, 0);
  uint32_t easy_sides = 0;
  uint32_t count = 0;
  VP_EACH_ARC (number, tile, node) {
    vp_arc arc = tile->arcs[*number];
    bool is_easy = vp_abs(arc.dy) <= 1 && arc.cost <= easy_cost;
    easy_sides |= is_easy ? side_bit(arc.dx, arc.dz) : 0;
    graph->arcs.items[count] = arc;
    count++;
  }
  graph->arcs.count = count;
  graph->walk_arc_count = count;
  return easy_sides;
}

static vp_status append_edits(vp_implicit_graph *graph, vp_build_context *context, uint32_t heading, vp_pos cell) {
  VP_TRY(go_to_cell(graph, context, cell));
  return append_list(graph, vp_memo_eval_arcs(&graph->memo_eval, heading, vp_index_of(cell)), true);
}

static vp_status append_edits_past_obstacles(vp_implicit_graph *graph, vp_build_context *context, vp_pos cell,
                                             bearing way, uint32_t easy_sides) {
  const vp_cell_memo *memo = graph->memo_eval.memo;
  uint32_t vertical = VP_NO_ITEM;
  bool is_obstructed = way.x == 0 && way.z == 0;
  for (uint32_t i = 0; i < memo->headings.count; i++) {
    const vp_heading *heading = &memo->headings.items[i];
    if (!heading->edits_terrain) {
      continue;
    }
    if (heading->by.x == 0 && heading->by.z == 0) {
      vertical = i;
    } else if (!(easy_sides & side_bit(heading->by.x, heading->by.z))) {
      is_obstructed = is_obstructed || progress_of(heading, way) > 0;
      VP_TRY(append_edits(graph, context, i, cell));
    }
  }
  return is_obstructed && vertical != VP_NO_ITEM ? append_edits(graph, context, vertical, cell) : VP_OK;
}

vp_status vp_implicit_graph_ask_at_obstacles(vp_implicit_graph *graph, vp_run_context *context, vp_pos cell,
                                             vp_pos target) {
  const vp_profile *profile = context->build.profile;
  VP_ASSERT(graph->is_open && !graph->backward && profile->walk_only);
  VP_TRY(fetch_walk_tile(graph, context, vp_chunk_of(cell)));
  const vp_tile *tile = graph->last_walk_tile->tile;
  uint32_t node = vp_node_at(tile, vp_index_of(cell));
  if (node == VP_NO_NODE) {
    return ask_ahead(graph, &context->build, cell, bearing_of(cell, target));
  }

  clear_answer(graph);
  if (!VP_RESERVE(&profile->world->memory, graph->arcs, vp_arcs_of(tile, node)[0])) {
    return VP_NO_MEMORY;
  }
  uint32_t easy_sides = copy_walk_arcs(graph, &profile->bounds[0], tile, node);
  VP_TRY(append_edits_past_obstacles(graph, &context->build, cell, bearing_of(cell, target), easy_sides));
  if (tile->link_count > 0) {
    VP_TRY(list_links(graph, cell));
  }
  return vp_view_report(&graph->view, context->build.wanted);
}

/* ---- Ending ---- */

void vp_implicit_graph_close(vp_memory *memory, vp_implicit_graph *graph) {
  if (!graph->is_open) {
    return;
  }
  vp_view_close(&graph->view);
  vp_map_clear(memory, &graph->chunks);
  vp_arena_reset(&graph->arena);
  vp_tile_set_clear(memory, &graph->walk_tiles);
  graph->last_walk_tile = NULL;
  graph->is_open = false;
}

size_t vp_implicit_graph_size(const vp_implicit_graph *graph) {
  return graph->arena.size;
}

void vp_implicit_graph_free(vp_memory *memory, vp_implicit_graph *graph) {
  vp_view_free(&graph->view);
  vp_map_free(memory, &graph->chunks);
  vp_arena_free(memory, &graph->arena);
  vp_tile_set_free(memory, &graph->walk_tiles);
  VP_DISCARD(memory, graph->arcs);
  VP_DISCARD(memory, graph->links);
}
