/* Finds a chunk's nodes and the cells of each move as bit planes, and what of that is in doubt. */
#include <string.h>

#include "graph/draft.h"

enum { UNPACKED_MARGIN = 6 };

vp_box vp_draft_move_reach(const vp_draft *draft, const vp_way *way, int32_t dy) {
  return vp_box_grow(vp_box_of(vp_at(0, 0, 0), vp_draft_offset(draft, way, dy)), draft->kind->rules.end_reach);
}

static bool block_may_hold(const vp_draft *draft, vp_block block, bool (*test)(const vp_trait *)) {
  uint32_t count;
  const vp_material *palette = vp_block_palette(&block, &count);
  for (uint32_t i = 0; i < count; i++)
    if (test(vp_trait_of(draft->judge.traits, palette[i]))) return true;
  return false;
}

static vp_box chunks_in_reach(const vp_draft *draft) {
  return vp_box_chunks(vp_box_grow(vp_chunk_box(draft->chunk), draft->reach));
}

static bool bears_on(const vp_draft *draft, vp_pos chunk, const vp_plane *cells) {
  if (cells == &vp_all_cells) return true;
  vp_box readers = vp_box_grow(vp_chunk_box(vp_sub(chunk, draft->chunk)), vp_box_mirror(draft->reach));
  return draft->sieve.kernels->touches(cells, vp_box_meet(readers, vp_chunk_box(vp_at(0, 0, 0))));
}

bool vp_draft_may_hold(vp_draft *draft, const vp_plane *cells, bool (*test)(const vp_trait *)) {
  vp_box chunks = chunks_in_reach(draft);
  VP_EACH(chunk, chunks) {
    if (bears_on(draft, chunk, cells) && block_may_hold(draft, vp_view_chunk(draft->judge.view, chunk)->block, test))
      return true;
  }
  return false;
}

static bool is_unloaded(const vp_trait *trait) { return vp_trait_is(trait, VP_TAG_UNLOADED); }

void vp_draft_doubt(vp_draft *draft, vp_box local, vp_box reach) {
  vp_view *view = draft->judge.view;
  vp_box chunks = vp_box_chunks(vp_box_grow(vp_box_shift(local, draft->corner), reach));
  VP_EACH(chunk, chunks) {
    vp_sight *sight = vp_view_chunk(view, chunk);
    if (sight->doubted || !block_may_hold(draft, sight->block, is_unloaded)) continue;
    sight->doubted = view->remarked = true;
    vp_view_want(view, sight);
  }
}

void vp_draft_unpack(vp_draft *draft) {
  vp_box near = vp_box_meet(draft->reach, vp_box_around(vp_at(0, 0, 0), UNPACKED_MARGIN));
  if (!draft->judge.view->dense_size.x)
    vp_view_unpack(draft->judge.view, vp_box_grow(vp_chunk_box(draft->chunk), near));
}

static void doubt_cells(vp_draft *draft, const vp_plane *cells, vp_box reach) {
  if (cells == &vp_no_cells) return;
  for (uint32_t row = 0; row < VP_CHUNK_ROWS; row++) draft->doubts.rows[row] |= cells->rows[row];
  vp_box bounds = vp_plane_bounds(cells);
  if (!vp_box_empty(bounds)) vp_draft_doubt(draft, bounds, reach);
}

static void set_type(vp_draft *draft, uint32_t cell, uint32_t type) {
  if (!draft->mixed) memset(draft->types, draft->type, sizeof draft->types);
  draft->mixed = true;
  draft->types[cell] = (uint8_t)type;
}

/* Cells that were given a type may have turned out to be no nodes. */
static void settle_types(vp_draft *draft) {
  if (!draft->mixed || !draft->node_count) return;
  uint8_t differs = 0;
  draft->type = draft->types[draft->cells[0]];
  for (uint32_t node = 1; node < draft->node_count; node++) differs |= draft->types[draft->cells[node]] ^ draft->type;
  draft->mixed = differs;
}

/* Types that need no edit come first, and each cell takes the first that it has. */
static const vp_plane *sift_types(vp_draft *draft, vp_sieve *sieve, bool label) {
  const vp_rules *rules = &draft->kind->rules;
  const vp_plane *nodes = &vp_no_cells;
  for (int edited = 0; edited < 2; edited++)
    for (uint32_t type = 0; type < rules->types.count; type++) {
      if ((rules->types.items[type].edit != VP_EDIT_NONE) != edited) continue;
      const vp_plane *own = vp_sift(sieve, draft->kind->program.types[type]);
      if (label && nodes == &vp_no_cells && own != &vp_no_cells)
        draft->type = (uint8_t)type;
      else if (label)
        for (uint32_t i = vp_plane_list(vp_sieve_without(sieve, own, nodes), draft->cells); i--;)
          set_type(draft, draft->cells[i], type);
      nodes = vp_sieve_either(sieve, nodes, own);
    }
  return nodes;
}

static bool is_special(const vp_trait *trait) { return vp_trait_is(trait, VP_TRAIT_SPECIAL); }

/* Adds the cells of the draft's chunk that have a special cell of `chunk` within their reach. */
static void paint_near_special(vp_draft *draft, vp_pos chunk, vp_plane *near) {
  const vp_plane *found =
      vp_sieve_select(&draft->sieve, vp_view_chunk(draft->judge.view, chunk)->block, VP_SPECIAL_SHEET);
  vp_pos origin = vp_corner_of(vp_sub(chunk, draft->chunk));
  for (uint32_t row = 0; found != &vp_no_cells && row < VP_CHUNK_ROWS; row++)
    for (uint32_t bits = found->rows[row]; bits;) {
      uint32_t first = vp_lowest_bit(bits), end = first + vp_lowest_bit(~(bits >> first));
      vp_box run = {vp_local(16 * row + first), vp_local(16 * row + end - 1)};
      vp_plane_paint(near, vp_box_grow(vp_box_shift(run, origin), vp_box_mirror(draft->reach)));
      bits &= ~0u << end;
    }
}

/* Those of `cells` that have a special cell within reach. */
static const vp_plane *find_special(vp_draft *draft, const vp_plane *cells) {
  if (!(draft->judge.traits->any_flags >> VP_TRAIT_SPECIAL & 1) || !vp_draft_may_hold(draft, cells, is_special))
    return &vp_no_cells;
  vp_plane *near = vp_sieve_plane(&draft->sieve);
  if (!near) return &vp_no_cells;
  memset(near, 0, sizeof *near);
  vp_box chunks = chunks_in_reach(draft);
  VP_EACH(chunk, chunks) paint_near_special(draft, chunk, near);
  return draft->sieve.kernels->both(near, near, cells);
}

static vp_verdict judge_types(vp_draft *draft, uint32_t cell) {
  const vp_rules *rules = &draft->kind->rules;
  vp_verdict best = VP_NO;
  for (int edited = 0; edited < 2; edited++)
    for (uint32_t type = 0; type < rules->types.count && best != VP_YES; type++) {
      if ((rules->types.items[type].edit != VP_EDIT_NONE) != edited) continue;
      best = vp_either(best, vp_judge_type(&draft->judge, type, vp_add(draft->corner, vp_local(cell))));
      set_type(draft, cell, type);
    }
  return best;
}

static void judge_special_nodes(vp_draft *draft, const vp_plane *special) {
  vp_plane *nodes = special == &vp_no_cells ? NULL : vp_sieve_plane(&draft->sieve);
  if (!nodes) return;
  vp_draft_unpack(draft);
  size_t size = (size_t)vp_box_volume(draft->judge.view->dense_box) * sizeof(vp_recall);
  draft->judge.recall = draft->judge.view->failed ? NULL : vp_sieve_take(&draft->sieve, size);
  if (draft->judge.recall) memset(draft->judge.recall, 0, size);
  *nodes = *draft->nodes;
  for (uint32_t i = vp_plane_list(special, draft->cells); i--;) {
    uint32_t cell = draft->cells[i];
    vp_verdict verdict = judge_types(draft, cell);
    (verdict == VP_YES ? vp_plane_set : vp_plane_clear)(nodes, cell);
    if (verdict != VP_MAYBE) continue;
    vp_plane_set(&draft->doubts, cell);
    vp_draft_doubt(draft, (vp_box){vp_local(cell), vp_local(cell)}, draft->kind->rules.place_reach);
  }
  draft->nodes = draft->judge.view->world->kernels->settle(nodes);
}

/* Calls `found` for each move that some cell has. A way is followed down only while its gate is open. */
static void sift_moves(vp_draft *draft, vp_sieve *sieve,
                       void (*found)(vp_draft *, vp_sieve *, uint32_t index, const vp_plane *)) {
  const vp_kind *kind = draft->kind;
  const vp_compiled_move *moves = kind->program.moves[draft->backward].items;
  for (uint32_t index = 0; index < kind->program.moves[draft->backward].count;) {
    const vp_compiled_move *move = &moves[index];
    const vp_way *way = &kind->rules.ways.items[move->way];
    /* One more than the depth reached, since a shape there would have let the move end a cell lower. */
    if (move->dy < -1) draft->reach = vp_box_join(draft->reach, vp_draft_move_reach(draft, way, move->dy - 1));
    uint32_t wanted = sieve->view->wanted.count;
    const vp_plane *cells = vp_sift(sieve, move->term);
    if (cells != &vp_no_cells) found(draft, sieve, index, cells);
    bool open = cells != &vp_no_cells || (index + 1 < move->way_end && vp_sift(sieve, move->gate) != &vp_no_cells);
    index = open && (sieve->view->wanted.count == wanted || !vp_way_sounds(way, move->dy)) ? index + 1 : move->way_end;
  }
}

static void note_sure(vp_draft *draft, vp_sieve *sieve, uint32_t index, const vp_plane *cells) {
  (void)sieve;
  draft->moves[index].cells = cells;
}

static void note_hopeful(vp_draft *draft, vp_sieve *sieve, uint32_t index, const vp_plane *cells) {
  const vp_compiled_move *move = &draft->kind->program.moves[draft->backward].items[index];
  const vp_plane *sure = draft->moves[index].cells ? draft->moves[index].cells : &vp_no_cells;
  const vp_plane *doubtful = vp_sieve_without(sieve, cells, sure);
  doubt_cells(draft, doubtful, vp_draft_move_reach(draft, &draft->kind->rules.ways.items[move->way], move->dy));
}

/* A move is dropped where another between the same cells is no dearer, unless it is the one that places a floor. */
static bool outdoes(const vp_rules *rules, const vp_compiled_move *a, const vp_compiled_move *b) {
  vp_edit_kind first = rules->ways.items[a->way].edit, second = rules->ways.items[b->way].edit;
  return !first && second != VP_EDIT_PLACE && (a->cost < b->cost || (a->cost == b->cost && a < b));
}

static void drop_outdone_moves(vp_draft *draft) {
  const vp_compiled_move *moves = draft->kind->program.moves[draft->backward].items;
  uint32_t count = draft->kind->program.moves[draft->backward].count;
  vp_move_plane *planes = draft->moves;
  for (uint32_t i = 0; i < count; i++)
    for (uint32_t k = moves[i].same_ends; planes[i].cells && k != VP_NO_RULE; k = moves[k].same_ends) {
      if (!planes[k].cells) continue;
      if (outdoes(&draft->kind->rules, &moves[k], &moves[i]))
        planes[i].cells = vp_sieve_without(&draft->sieve, planes[i].cells, planes[k].cells);
      if (outdoes(&draft->kind->rules, &moves[i], &moves[k]))
        planes[k].cells = vp_sieve_without(&draft->sieve, planes[k].cells, planes[i].cells);
    }
  for (uint32_t i = 0; i < count; i++) {
    const vp_plane *cells =
        planes[i].cells ? vp_sieve_without(&draft->sieve, planes[i].cells, draft->special) : &vp_no_cells;
    /* The judge may have found that a cell near a shape is no node after all. */
    if (draft->sieve.care != draft->nodes) cells = vp_sieve_both(&draft->sieve, cells, draft->nodes);
    if (cells != &vp_no_cells) planes[draft->move_count++] = (vp_move_plane){&moves[i], cells};
  }
}

/* The reach of the moves that stay near their start's level; sift_moves() adds the deep ones that it tries. */
static vp_box near_move_reach(const vp_draft *draft) {
  const vp_rules *rules = &draft->kind->rules;
  vp_box ends = rules->move_reach;
  ends.min.y = vp_max(ends.min.y, -2);
  return vp_box_grow(draft->backward ? vp_box_mirror(ends) : ends, rules->end_reach);
}

static void survey_moves(vp_draft *draft, const vp_plane *special) {
  size_t size = draft->kind->program.moves[draft->backward].count * sizeof *draft->moves;
  draft->moves = vp_sieve_take(&draft->sieve, size);
  if (!draft->moves) return;
  memset(draft->moves, 0, size);
  draft->reach = near_move_reach(draft);
  vp_sieve_narrow(&draft->sieve, vp_sieve_either(&draft->sieve, draft->nodes, special));
  sift_moves(draft, &draft->sieve, note_sure);
}

static void survey_doubts(vp_draft *draft, const vp_plane *special) {
  vp_sieve hopeful = draft->sieve;
  hopeful.hopeful = true;
  vp_sieve_start(&hopeful);
  const vp_plane *possible = vp_sieve_without(&hopeful, sift_types(draft, &hopeful, false), special);
  doubt_cells(draft, vp_sieve_without(&hopeful, possible, draft->nodes), draft->kind->rules.place_reach);
  vp_sieve_narrow(&hopeful, draft->nodes);
  if (draft->moves) sift_moves(draft, &hopeful, note_hopeful);
}

void vp_survey(vp_draft *draft) {
  vp_view *view = draft->judge.view;
  draft->reach = draft->kind->rules.place_reach;
  draft->nodes = draft->special = &vp_no_cells;
  vp_view_want(view, vp_view_chunk(view, draft->chunk));
  if (view->wanted.count) return;
  vp_sieve_start(&draft->sieve);
  draft->nodes = sift_types(draft, &draft->sieve, true);
  const vp_plane *special = find_special(draft, &vp_all_cells);
  if (draft->nodes != &vp_no_cells || special != &vp_no_cells) survey_moves(draft, special);
  judge_special_nodes(draft, special);
  if (draft->sieve.saw_unknown) survey_doubts(draft, special);
  if (!draft->moves || vp_view_status(view) != VP_OK) return;
  draft->special = find_special(draft, draft->nodes);
  drop_outdone_moves(draft);
  draft->node_count = vp_plane_list(draft->nodes, draft->cells);
  settle_types(draft);
}
