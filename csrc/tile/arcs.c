#include "tile/arcs.h"

#include "base/tuning.h"
#include "rules/move_eval.h"
#include "tile/cell_queries.h"
#include "tile/run_starts.h"
#include "tile/shape_arcs.h"

/* Memory until the end of the build. If it gives NULL, the view has failed. */
static void *take_scratch(vp_arc_builder *builder, size_t size) {
  return vp_plane_eval_take(&builder->tile->plane_eval, size);
}

/* ---- Templates and prices ---- */

/* Lists the cells that the move sweeps, except for those that the body already fills at its start. */
static void list_dug_cells(vp_arc_builder *builder, const vp_compiled_move *move, vp_arc_template *arc_template) {
  const vp_rules *rules = &builder->tile->profile->rules;
  const vp_directed_move *directed_move = &rules->directed_moves.items[move->directed_move];
  vp_swept swept = vp_swept_by(rules, directed_move, move->dy, 0, 0);
  size_t layers = (size_t)vp_div16(vp_abs(swept.end_feet) + swept.lift + swept.height) + 1;
  size_t capacity = (size_t)vp_box_volume(swept.columns) * layers;
  arc_template->dug = take_scratch(builder, capacity * sizeof *arc_template->dug);
  if (!arc_template->dug) {
    return;
  }

  vp_pos start = vp_sub(arc_template->end, vp_directed_move_offset(directed_move, move->dy));
  VP_EACH (column, swept.columns) {
    vp_span span = vp_swept_column(&swept, column.x, column.z);
    for (vp_pos cell = vp_raised(column, vp_div16(span.low)); cell.y * VP_SIXTEENTHS < span.high; cell.y++) {
      if (!vp_box_has(rules->body, cell)) {
        VP_ASSERT(arc_template->dug_count < capacity);
        arc_template->dug[arc_template->dug_count] = vp_add(start, cell);
        arc_template->dug_count++;
      }
    }
  }
}

static void make_templates(vp_arc_builder *builder) {
  vp_tile_builder *tile = builder->tile;
  builder->templates = take_scratch(builder, tile->move_count * sizeof *builder->templates);
  if (!builder->templates) {
    return;
  }

  for (uint32_t i = 0; i < tile->move_count; i++) {
    const vp_compiled_move *move = tile->moves[i].move;
    vp_arc arc = vp_arc_of_move(&tile->profile->rules, move->directed_move, move->dy, tile->backward);
    arc.cost = move->cost;
    uint32_t number = vp_intern_arc(builder, arc);
    builder->templates[i] = (vp_arc_template){
        .arc = arc,
        .number = number,
        .end = tile->backward ? vp_at(0, 0, 0) : vp_arc_offset(&arc),
    };
    if (tile->profile->rules.directed_moves.items[move->directed_move].digs) {
      builder->digs = true;
      list_dug_cells(builder, move, &builder->templates[i]);
    }
  }
}

static bool has_cost_factor(const vp_trait *trait) {
  return trait->cost != VP_ONE;
}

/* Whether a material or a zone near the nodes may multiply the cost of a move. */
static bool may_have_cost_factors(vp_tile_builder *tile) {
  bool prices_exist = tile->cell_eval.traits->any_flags >> VP_TRAIT_PRICED & 1;
  if (prices_exist && vp_tile_builder_may_hold(tile, tile->nodes, has_cost_factor)) {
    return true;
  }

  const vp_view *view = tile->cell_eval.view;
  for (uint32_t i = 0; i < view->zones.count; i++) {
    if (view->zones.items[i].cost != VP_ONE) {
      return true;
    }
  }
  return false;
}

/* The number of the template's arc at what it costs for the node at `pos`. */
static uint32_t price_arc(vp_arc_builder *builder, vp_arc_template *arc_template, vp_pos pos) {
  vp_cell_eval *eval = &builder->tile->cell_eval;
  vp_arc arc = arc_template->arc;
  uint64_t cost = arc.cost;
  if (builder->has_cost_factors) {
    cost = vp_eval_factored_cost(eval, vp_add(pos, arc_template->end), 0, arc.cost);
  }
  for (uint32_t i = 0; i < arc_template->dug_count; i++) {
    vp_material material = vp_view_material(eval->view, vp_add(pos, arc_template->dug[i]));
    cost += vp_trait_of(eval->traits, material)->dig;
  }
  if (cost == arc.cost) {
    return arc_template->number;
  }

  arc.cost = vp_capped(cost);
  struct vp_recent_arc *recent = &arc_template->recent[arc.cost * VP_ARC_HASH_FACTOR >> (64 - VP_RECENT_ARC_BITS)];
  if (recent->cost != arc.cost) {
    recent->cost = arc.cost;
    recent->number = vp_intern_arc(builder, arc);
  }
  return recent->number;
}

/* ---- VP_LISTS_BY_MASK ----
 * This is the hot path of a plain tile's build. Two lists are equal exactly if their masks are, so the list index is
 * keyed by mask, and its items are runs. A list that is already known is then found without being written out. */

static const uint64_t *mask_of_run(const vp_arc_builder *builder, uint32_t run) {
  return builder->masks + (size_t)run * builder->mask_words;
}

static uint32_t hash_mask(const uint64_t *mask, uint32_t words) {
  uint64_t hash = 0;
  for (uint32_t word = 0; word < words; word++) {
    /* The high half is folded down first, since the index looks at the low bits of the result. */
    uint64_t mixed = hash ^ mask[word];
    hash = (mixed ^ mixed >> 32) * VP_ARC_HASH_FACTOR;
  }
  return (uint32_t)(hash >> 32);
}

/* A mask is seldom more than a word or two, so a loop beats a call of memcmp(). */
static bool same_mask(const uint64_t *a, const uint64_t *b, uint32_t words) {
  for (uint32_t word = 0; word < words; word++) {
    if (a[word] != b[word]) {
      return false;
    }
  }
  return true;
}

static uint32_t list_by_mask(vp_arc_builder *builder, uint32_t run) {
  vp_index *index = &builder->scratch->list_index;
  const uint64_t *mask = mask_of_run(builder, run);
  uint32_t words = builder->mask_words;
  uint32_t hash = hash_mask(mask, words);
  VP_CANDIDATES (earlier_run, index, hash) {
    if (same_mask(mask_of_run(builder, earlier_run), mask, words)) {
      return builder->list_of_run[earlier_run];
    }
  }

  uint32_t *list = vp_open_list(builder, builder->tile->move_count);
  if (!list) {
    return 0;
  }
  uint32_t length = 0;
  for (uint32_t word = 0; word < words; word++) {
    const vp_arc_template *templates = builder->templates + VP_MOVE_MASK_WORD_BITS * word;
    for (uint64_t bits = mask[word]; bits; bits &= bits - 1) {
      length++;
      list[length] = templates[vp_lowest_bit(bits)].number;
    }
  }
  list[0] = length;

  builder->list_of_run[run] = vp_append_list(builder, list);
  if (!vp_index_add(builder->memory, index, hash, run)) {
    builder->failed = true;
  }
  return builder->list_of_run[run];
}

/* ---- VP_LISTS_BY_DIG_KEY ---- */

enum { MEMO_COUNT = 1 << VP_ARC_MEMO_BITS };

/* An entry of a direct-mapped cache. All zero is empty. */
typedef struct vp_arc_memo {
  uint64_t dig_key;
  uint64_t moves;  /* the index of an arc's template, or a list's move mask */
  uint32_t result; /* the arc's number, or the list's position */
  bool has_result;
} arc_memo;

/* Finds the entry for a key, and empties it if it held another. */
static inline arc_memo *claim_memo(arc_memo *table, uint64_t dig_key, uint64_t moves) {
  const uint64_t odd_factor = 0xC2B2AE3D27D4EB4Fu;
  uint64_t hash = (dig_key + moves * odd_factor) * VP_ARC_HASH_FACTOR;
  arc_memo *memo = &table[hash >> (64 - VP_ARC_MEMO_BITS)];
  if (memo->dig_key != dig_key || memo->moves != moves) {
    *memo = (arc_memo){.dig_key = dig_key, .moves = moves};
  }
  return memo;
}

/* False if the dug cells or their dig times do not fit in a key, or without memory. */
static bool prepare_dig_keys(vp_arc_builder *builder) {
  vp_tile_builder *tile = builder->tile;
  vp_tile_builder_unpack(tile);
  for (uint32_t move = 0; move < tile->move_count; move++) {
    vp_arc_template *arc_template = &builder->templates[move];
    for (uint32_t i = 0; i < arc_template->dug_count; i++) {
      uint64_t bits = vp_dig_classes_add(&builder->dig_classes, tile, arc_template->dug[i]);
      if (!bits) {
        return false;
      }
      arc_template->dig_class_mask |= bits;
    }
  }
  if (builder->dig_classes.offset_count == 0) {
    return false;
  }
  if (!vp_dig_classes_finish(&builder->dig_classes, tile)) {
    return false;
  }

  size_t size = 2 * sizeof(arc_memo) * MEMO_COUNT;
  arc_memo *memos = take_scratch(builder, size);
  if (!memos) {
    return false;
  }
  memset(memos, 0, size);
  builder->arc_memos = memos;
  builder->list_memos = memos + MEMO_COUNT;
  return true;
}

static uint32_t list_by_dig_key(vp_arc_builder *builder, uint32_t run, uint32_t cell) {
  VP_ASSERT(builder->mask_words == 1);
  uint64_t mask = builder->masks[run];
  uint64_t dig_key = vp_dig_key(&builder->dig_classes, cell);
  arc_memo *list_memo = claim_memo(builder->list_memos, dig_key, mask);
  if (list_memo->has_result) {
    return list_memo->result;
  }

  uint32_t *list = vp_open_list(builder, builder->tile->move_count);
  if (!list) {
    return 0;
  }
  vp_pos pos = vp_add(builder->tile->corner, vp_local(cell));
  uint32_t length = 0;
  for (uint64_t bits = mask; bits; bits &= bits - 1) {
    uint32_t move = vp_lowest_bit(bits);
    vp_arc_template *arc_template = &builder->templates[move];
    arc_memo *memo = claim_memo(builder->arc_memos, dig_key & arc_template->dig_class_mask, move);
    if (!memo->has_result) {
      memo->result = price_arc(builder, arc_template, pos);
      memo->has_result = true;
    }
    length++;
    list[length] = memo->result;
  }
  list[0] = length;

  list_memo->result = vp_intern_arc_list(builder, list);
  list_memo->has_result = true;
  return list_memo->result;
}

/* ---- VP_LISTS_BY_CELL ---- */

static uint32_t list_by_cell(vp_arc_builder *builder, uint32_t run, uint32_t cell) {
  uint32_t *list = vp_open_list(builder, builder->tile->move_count);
  if (!list) {
    return 0;
  }

  const uint64_t *mask = mask_of_run(builder, run);
  vp_pos pos = vp_add(builder->tile->corner, vp_local(cell));
  uint32_t length = 0;
  for (uint32_t word = 0; word < builder->mask_words; word++) {
    for (uint64_t bits = mask[word]; bits; bits &= bits - 1) {
      vp_arc_template *arc_template = &builder->templates[VP_MOVE_MASK_WORD_BITS * word + vp_lowest_bit(bits)];
      bool cost_varies = builder->has_cost_factors || arc_template->dug_count > 0;
      length++;
      list[length] = cost_varies ? price_arc(builder, arc_template, pos) : arc_template->number;
    }
  }
  list[0] = length;
  return vp_intern_arc_list(builder, list);
}

/* ---- The whole stage ---- */

static void choose_method(vp_arc_builder *builder) {
  const vp_tile_builder *tile = builder->tile;
  builder->method = VP_LISTS_BY_CELL;
  if (builder->has_cost_factors) {
    return;
  }

  if (!builder->digs && tile->needs_cell_eval == &vp_no_cells) {
    builder->method = VP_LISTS_BY_MASK;
  } else if (builder->digs && builder->mask_words == 1 && tile->node_count >= VP_NODES_WORTH_UNPACKING) {
    bool keys_fit = prepare_dig_keys(builder);
    if (keys_fit) {
      builder->method = VP_LISTS_BY_DIG_KEY;
    }
  }
}

/* Runs are numbered in the order of their first cells. */
static void prepare_runs(vp_arc_builder *builder, const vp_plane *run_starts) {
  uint16_t *cells = take_scratch(builder, builder->tile->node_count * sizeof *cells);
  if (!cells) {
    return;
  }
  uint32_t run_count = vp_plane_list(run_starts, cells);
  builder->masks = vp_tile_builder_masks(builder->tile, cells, run_count);
  if (builder->method == VP_LISTS_BY_MASK) {
    builder->list_of_run = take_scratch(builder, run_count * sizeof *builder->list_of_run);
  }
}

/* The position of the list for the run that starts at `cell`. */
static uint32_t list_for_run(vp_arc_builder *builder, uint32_t run, uint32_t cell) {
  if (builder->method == VP_LISTS_BY_MASK) {
    return list_by_mask(builder, run);
  }
  if (vp_plane_has(builder->tile->needs_cell_eval, cell)) {
    return vp_list_shape_arcs(builder, cell);
  }
  if (builder->method == VP_LISTS_BY_DIG_KEY) {
    return list_by_dig_key(builder, run, cell);
  }
  return list_by_cell(builder, run, cell);
}

/* Gives lists to one row's nodes. `list` is that of the predecessor of the row's first cell. False if time is up before
 * the last. Only shapes take long enough for that to be looked at. */
static inline bool assign_row(vp_arc_builder *builder, vp_list_cursor *next, uint32_t list) {
  vp_tile_builder *tile = builder->tile;
  uint32_t row = next->row;
  uint32_t *lists = tile->lists;
  uint32_t nodes = tile->nodes->rows[row];
  uint32_t starts = builder->run_starts->rows[row];

  /* Most rows of a volume are full and start no run. This loop becomes a few vector stores. */
  if (nodes == UINT16_MAX && starts == 0) {
    for (size_t x = 0; x < VP_CHUNK; x++) {
      lists[next->node + x] = list;
    }
    next->node += VP_CHUNK;
    return true;
  }

  uint32_t timed = tile->deadline > 0 ? starts & tile->needs_cell_eval->rows[row] : 0;
  if (next->done) {
    list = lists[next->node - 1];
  }
  for (uint32_t left = nodes & ~next->done; left; left &= left - 1) {
    uint32_t lowest = left & -left;
    if ((timed & lowest) && vp_tile_builder_is_late(tile)) {
      next->done = nodes & ~left;
      return false;
    }
    if (starts & lowest) {
      list = list_for_run(builder, next->run, VP_CHUNK * row + vp_lowest_bit(left));
      next->run++;
    }
    lists[next->node] = list;
    next->node++;
  }
  next->done = 0;
  return true;
}

/* A node that starts no run takes the list of its predecessor, as vp_find_run_starts() defines that. False if paused.
 */
static bool assign_lists(vp_arc_builder *builder) {
  vp_tile_builder *tile = builder->tile;
  vp_list_cursor next = builder->next;
  for (; next.row < VP_CHUNK_ROWS && !builder->failed && !tile->cell_eval.view->failed; next.row++) {
    bool starts_slice = next.row % VP_CHUNK == 0;
    if (!assign_row(builder, &next, starts_slice ? next.slice_list : next.row_list)) {
      builder->next = next;
      return false;
    }

    uint32_t nodes = tile->nodes->rows[next.row];
    if (nodes & 1) {
      next.row_list = tile->lists[next.node - vp_bits_in_row(nodes)];
    }
    if (starts_slice) {
      next.slice_list = next.row_list;
    }
  }
  VP_ASSERT(next.row < VP_CHUNK_ROWS || next.node == tile->node_count);
  return true;
}

static void assign_and_finish(vp_arc_builder *builder) {
  vp_tile_builder *tile = builder->tile;
  tile->arc_builder = builder;
  if (!assign_lists(builder)) {
    vp_cell_queries_memo(tile)->has_paused_build = true;
    return;
  }
  tile->arc_builder = NULL;
  if (tile->queries) {
    vp_cell_queries_extend_reach(tile);
  }
  if (builder->failed) {
    tile->cell_eval.view->failed = true;
  }
}

void vp_list_arcs(vp_tile_builder *tile) {
  VP_ASSERT(tile->node_count > 0);
  vp_view *view = tile->cell_eval.view;
  vp_arc_builder *builder = vp_plane_eval_take(&tile->plane_eval, sizeof *builder);
  vp_plane *run_starts = vp_plane_eval_plane(&tile->plane_eval);
  if (!builder || !run_starts) {
    return;
  }
  *builder = (vp_arc_builder){
      .tile = tile,
      .scratch = tile->scratch,
      .memory = &view->world->memory,
      .has_cost_factors = may_have_cost_factors(tile),
      .mask_words = vp_move_mask_words(tile),
      .run_starts = run_starts,
  };
  vp_index_clear(builder->memory, &builder->scratch->arc_index);
  vp_index_clear(builder->memory, &builder->scratch->list_index);

  make_templates(builder);
  if (view->failed) {
    return;
  }
  choose_method(builder);
  if (view->failed) {
    return;
  }

  vp_find_run_starts(builder, run_starts);
  if (tile->needs_cell_eval != &vp_no_cells) {
    vp_start_shape_arcs(builder);
  }
  prepare_runs(builder, run_starts);
  if (!view->failed) {
    assign_and_finish(builder);
  }
}

void vp_resume_arcs(vp_tile_builder *tile) {
  vp_arc_builder *builder = tile->arc_builder;
  builder->scratch = tile->scratch;
  tile->arc_builder = NULL;
  if (vp_resume_shape_arcs(builder)) {
    assign_and_finish(builder);
  }
}
