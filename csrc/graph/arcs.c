/* Gives each node its list of arcs: among cubes from the move planes, and only where a cell is varied. */
#include "graph/lister.h"

enum { PRECEDENT_BITS = 10 };

static void list_dug_cells(vp_lister *l, const vp_compiled_move *move, vp_pattern *p) {
  const vp_rules *rules = &l->draft->kind->rules;
  const vp_way *way = &rules->ways.items[move->way];
  vp_swept swept = vp_swept_by(rules, way, move->dy, 0, 0);
  vp_pos start = vp_sub(p->end, vp_way_offset(way, move->dy));
  size_t layers = (size_t)vp_div16(vp_abs(swept.end_feet) + swept.lift + swept.height) + 1;
  p->dug = vp_sieve_take(&l->draft->sieve, (size_t)vp_box_volume(swept.columns) * layers * sizeof *p->dug);
  VP_EACH(column, swept.columns) {
    vp_span span = vp_swept_column(&swept, column.x, column.z);
    for (vp_pos cell = vp_raised(column, vp_div16(span.low)); p->dug && cell.y * VP_NOTCHES < span.high; cell.y++)
      if (!vp_box_has(rules->body, cell)) p->dug[p->dug_count++] = vp_add(start, cell);
  }
}

static void make_patterns(vp_lister *l) {
  vp_draft *draft = l->draft;
  l->patterns = vp_sieve_take(&draft->sieve, draft->move_count * sizeof *l->patterns);
  for (uint32_t i = 0; l->patterns && i < draft->move_count; i++) {
    const vp_compiled_move *move = draft->moves[i].move;
    vp_pattern *p = &l->patterns[i];
    *p = (vp_pattern){.arc = vp_draft_arc(draft, move->way, move->dy, move->cost, 0)};
    p->number = vp_keep_arc(l, p->arc);
    p->end = draft->backward ? vp_at(0, 0, 0) : vp_arc_offset(&p->arc);
    if (p->arc.edit == VP_EDIT_DIG) l->digs = true, list_dug_cells(l, move, p);
  }
}

static uint32_t priced_arc(vp_lister *l, vp_pattern *p, vp_pos pos) {
  vp_judge *judge = &l->draft->judge;
  vp_arc arc = p->arc;
  uint64_t cost = l->factored ? vp_judge_factored(judge, vp_add(pos, p->end), 0, arc.cost) : arc.cost;
  for (uint32_t i = 0; i < p->dug_count; i++)
    cost += vp_trait_of(judge->traits, vp_view_material(judge->view, vp_add(pos, p->dug[i])))->dig;
  if (cost == arc.cost) return p->number;
  arc.cost = vp_capped(cost);
  uint32_t place = arc.cost * 0x9E3779B1u >> 29;
  if (p->recent[place].cost != arc.cost)
    p->recent[place].cost = arc.cost, p->recent[place].number = vp_keep_arc(l, arc);
  return p->recent[place].number;
}

static void grade_cells(vp_lister *l) {
  vp_draft *draft = l->draft;
  vp_draft_unpack(draft);
  for (vp_pattern *p = l->patterns; p < l->patterns + draft->move_count; p++)
    for (uint32_t i = 0; i < p->dug_count; i++) {
      uint64_t bits = vp_grading_add(&l->grading, draft, p->dug[i]);
      if (!bits) return;
      p->graded |= bits;
    }
  size_t size = sizeof(vp_precedent) * 2 << PRECEDENT_BITS;
  if (l->grading.count && vp_grading_finish(&l->grading, draft)) l->precedents = vp_sieve_take(&draft->sieve, size);
  if (l->precedents) memset(l->precedents, 0, size);
}

static inline vp_precedent *precedent_for(vp_precedent *table, uint64_t grades, uint64_t moves) {
  vp_precedent *p = &table[(grades + moves * 0xC2B2AE3D27D4EB4Fu) * 0x9E3779B97F4A7C15u >> (64 - PRECEDENT_BITS)];
  if (p->grades != grades || p->moves != moves) *p = (vp_precedent){grades, moves, 0};
  return p;
}

static uint32_t list_from_grades(vp_lister *l, uint32_t cell, uint64_t moves) {
  uint64_t grades = vp_grades_round(&l->grading, cell);
  vp_precedent *whole = precedent_for(l->precedents + (1 << PRECEDENT_BITS), grades, moves);
  if (whole->made) return whole->made - 1;
  uint32_t *list = vp_open_list(l, l->draft->move_count), count = 0;
  if (!list) return 0;
  for (; moves; moves &= moves - 1) {
    vp_pattern *p = &l->patterns[vp_lowest_bit(moves)];
    vp_precedent *arc = precedent_for(l->precedents, grades & p->graded, vp_lowest_bit(moves));
    if (!arc->made) arc->made = priced_arc(l, p, vp_add(l->draft->corner, vp_local(cell))) + 1;
    list[++count] = arc->made - 1;
  }
  list[0] = count;
  whole->made = vp_keep_list(l, list) + 1;
  return whole->made - 1;
}

static uint32_t list_from_planes(vp_lister *l, uint32_t cell, const uint64_t *mask, uint32_t words) {
  if (l->precedents) return list_from_grades(l, cell, *mask);
  uint32_t *list = vp_open_list(l, l->draft->move_count), count = 0;
  if (!list) return 0;
  vp_pos pos = vp_add(l->draft->corner, vp_local(cell));
  for (uint32_t word = 0; word < words; word++)
    for (uint64_t bits = mask[word]; bits; bits &= bits - 1) {
      vp_pattern *p = &l->patterns[64 * word + vp_lowest_bit(bits)];
      list[++count] = l->factored || p->dug_count ? priced_arc(l, p, pos) : p->number;
    }
  list[0] = count;
  return vp_keep_list(l, list);
}

static void expect_masks(vp_lister *l, uint32_t count) {
  for (l->known_count = 2; l->known_count <= count + count / 4;) l->known_count *= 2;
  l->known = vp_sieve_take(&l->draft->sieve, l->known_count * sizeof *l->known);
  if (l->known) memset(l->known, 0, l->known_count * sizeof *l->known);
}

/* With neither prices nor shapes, lists are equal just if their masks are. */
static uint32_t list_from_mask(vp_lister *l, const uint64_t *mask, uint32_t words) {
  uint64_t hash = 0;
  for (uint32_t word = 0; word < words; word++) hash = (hash ^ hash >> 29 ^ mask[word]) * 0x9E3779B97F4A7C15u;
  struct known_mask *known;
  for (uint32_t i = (uint32_t)(hash >> 48); (known = &l->known[i & (l->known_count - 1)])->mask; i++) {
    uint32_t same = 0;
    while (same < words && known->mask[same] == mask[same]) same++;
    if (same == words) return known->list;
  }
  uint32_t *list = vp_open_list(l, l->draft->move_count), count = 0;
  if (!list) return 0;
  for (uint32_t word = 0; word < words; word++)
    for (uint64_t bits = mask[word]; bits; bits &= bits - 1)
      list[++count] = l->patterns[64 * word + vp_lowest_bit(bits)].number;
  list[0] = count;
  *known = (struct known_mask){mask, l->shop->pool.count};
  l->shop->pool.count += count + 1;
  return known->list;
}

static const uint64_t *masks_of_varied(vp_draft *draft, const vp_plane *varied, uint32_t *count) {
  const vp_plane **planes = vp_sieve_take(&draft->sieve, draft->move_count * sizeof(vp_plane *));
  uint16_t *cells = vp_sieve_take(&draft->sieve, draft->node_count * sizeof *cells);
  if (!planes || !cells) return NULL;
  for (uint32_t i = 0; i < draft->move_count; i++) planes[i] = draft->moves[i].cells;
  *count = vp_plane_list(varied, cells);
  return vp_draft_masks(draft, planes, draft->move_count, cells, *count);
}

static bool has_factor(const vp_trait *trait) { return trait->cost != VP_ONE; }

static bool costs_vary(vp_draft *draft) {
  const vp_view *view = draft->judge.view;
  if (draft->judge.traits->any_flags >> VP_TRAIT_PRICED & 1 && vp_draft_may_hold(draft, draft->nodes, has_factor))
    return true;
  for (uint32_t i = 0; i < view->zones.count; i++)
    if (view->zones.items[i].cost != VP_ONE) return true;
  return false;
}

static uint32_t list_of_varied(vp_lister *l, uint32_t cell, const uint64_t *mask, uint32_t words) {
  if (l->known) return list_from_mask(l, mask, words);
  return vp_plane_has(l->draft->special, cell) ? vp_list_from_judge(l, cell) : list_from_planes(l, cell, mask, words);
}

static void list_nodes(vp_lister *l, const vp_plane *varied, const uint64_t *masks) {
  vp_draft *draft = l->draft;
  uint32_t words = (draft->move_count + 63) / 64, row_start = 0, slice_start = 0, *lists = draft->lists;
  for (uint32_t row = 0; row < VP_CHUNK_ROWS && !l->failed && !draft->judge.view->failed; row++) {
    uint32_t nodes = draft->nodes->rows[row], changes = varied->rows[row], list = row & 15 ? row_start : slice_start;
    const uint32_t *first = lists;
    if (nodes == 0xffff && !changes) {
      for (size_t x = 0; x < 16; x++) lists[x] = list;
      lists += 16;
    } else {
      for (uint32_t left = nodes; left; left &= left - 1) {
        if (changes & left & -left)
          list = list_of_varied(l, 16 * row + vp_lowest_bit(left), masks, words), masks += words;
        *lists++ = list;
      }
    }
    if (nodes & 1) row_start = *first;
    if (!(row & 15)) slice_start = row_start;
  }
}

void vp_list_arcs(vp_draft *draft) {
  vp_view *view = draft->judge.view;
  vp_lister l = {
      .draft = draft, .shop = draft->workshop, .memory = &view->world->memory, .factored = costs_vary(draft)};
  vp_plane varied;
  vp_index_clear(l.memory, &l.shop->arc_index);
  vp_index_clear(l.memory, &l.shop->list_index);
  make_patterns(&l);
  if (view->failed) return;
  if (l.digs && !l.factored && draft->move_count <= 64) grade_cells(&l);
  if (view->failed) return;
  vp_find_varied(&l, &varied);
  if (draft->special != &vp_no_cells) vp_draft_unpack(draft);
  uint32_t count = 0;
  const uint64_t *masks = masks_of_varied(draft, &varied, &count);
  if (!l.factored && !l.digs && draft->special == &vp_no_cells) expect_masks(&l, count);
  if (!view->failed) list_nodes(&l, &varied, masks);
  view->failed |= l.failed;
}
