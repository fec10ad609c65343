/* Gives each node its list of arcs. Most cells of a volume or a plain have the same list as the cell before them, so
 * lists are only worked out for the "varied" cells, where a plane or a price changes. */
#include <string.h>

#include "graph/grades.h"

/* What the arcs of one move plane have in common. */
typedef struct {
  vp_arc arc;
  uint32_t number; /* of the arc at its own cost */
  vp_pos end;      /* of the move, about the node */
  vp_pos *dug;     /* the cells that it may dig, about the node */
  uint32_t dug_count;
  struct {
    uint32_t cost, number;
  } recent[8];     /* arcs of other costs, by hash */
  uint64_t graded; /* the bits of those cells in a node's grades */
} pattern;

/* What was made of some grades: a pattern's arc, or the list of some moves. */
typedef struct {
  uint64_t grades, moves;
  uint32_t made; /* + 1 */
} precedent;

enum { PRECEDENT_BITS = 10 };

typedef struct {
  vp_draft *draft;
  vp_workshop *shop;
  vp_memory *memory;
  pattern *patterns;
  struct known_mask {
    const uint64_t *mask;
    uint32_t list;
  } * known; /* by hash, where a list follows from its mask alone; else NULL */
  uint32_t known_count;
  bool factored, digs; /* whether costs vary with the ground or with zones; with what is dug */
  bool failed;
  vp_grading grading;
  precedent *precedents; /* of arcs, then of lists; NULL unless grades alone decide the prices */
} lister;

static uint32_t intern_arc(lister *l, vp_arc arc) {
  uint32_t hash = (uint32_t)vp_hash_pos(vp_at((int32_t)arc.cost, arc.way << 8 | arc.feet, arc.dy));
  VP_CANDIDATES(known, &l->shop->arc_index, hash)
  if (!memcmp(&l->shop->arcs.items[known], &arc, sizeof arc)) return known;
  l->failed |= !VP_PUSH(l->memory, l->shop->arcs, arc) ||
               !vp_index_add(l->memory, &l->shop->arc_index, hash, l->shop->arcs.count - 1);
  return l->shop->arcs.count - 1;
}

/* Room for a list at the end of the pool. It is kept only by intern_list(). */
static uint32_t *open_list(lister *l, uint32_t most) {
  l->failed |= !VP_RESERVE(l->memory, l->shop->pool, (size_t)l->shop->pool.count + most + 1);
  if (l->failed) return NULL;
  l->shop->pool.items[l->shop->pool.count] = 0;
  return l->shop->pool.items + l->shop->pool.count;
}

static uint32_t intern_list(lister *l, const uint32_t *list) {
  uint32_t hash = 0, length = list[0] + 1, place = l->shop->pool.count;
  for (uint32_t i = 0; i < length; i++) hash = hash * 33 + list[i];
  hash = (uint32_t)(hash * 0x9E3779B97F4A7C15u >> 32);
  VP_CANDIDATES(known, &l->shop->list_index, hash) {
    const uint32_t *other = l->shop->pool.items + known;
    uint32_t same = 0;
    while (same < length && other[same] == list[same]) same++;
    if (same == length) return known;
  }
  l->failed |= !vp_index_add(l->memory, &l->shop->list_index, hash, place);
  l->shop->pool.count += length;
  return place;
}

/* ---- Among cubes ---- */

static void list_dug_cells(lister *l, const vp_compiled_move *move, pattern *p) {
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

static void make_patterns(lister *l) {
  vp_draft *draft = l->draft;
  l->patterns = vp_sieve_take(&draft->sieve, draft->move_count * sizeof *l->patterns);
  for (uint32_t i = 0; l->patterns && i < draft->move_count; i++) {
    const vp_compiled_move *move = draft->moves[i].move;
    pattern *p = &l->patterns[i];
    *p = (pattern){.arc = vp_draft_arc(draft, move->way, move->dy, move->cost, 0)};
    p->number = intern_arc(l, p->arc);
    p->end = draft->backward ? vp_at(0, 0, 0) : vp_arc_offset(&p->arc);
    if (p->arc.edit == VP_EDIT_DIG) l->digs = true, list_dug_cells(l, move, p);
  }
}

static uint32_t priced_arc(lister *l, pattern *p, vp_pos pos) {
  vp_judge *judge = &l->draft->judge;
  vp_arc arc = p->arc;
  uint64_t cost = l->factored ? vp_judge_factored(judge, vp_add(pos, p->end), 0, arc.cost) : arc.cost;
  for (uint32_t i = 0; i < p->dug_count; i++)
    cost += vp_trait_of(judge->traits, vp_view_material(judge->view, vp_add(pos, p->dug[i])))->dig;
  if (cost == arc.cost) return p->number;
  arc.cost = vp_capped(cost);
  uint32_t place = arc.cost * 0x9E3779B1u >> 29;
  if (p->recent[place].cost != arc.cost) p->recent[place].cost = arc.cost, p->recent[place].number = intern_arc(l, arc);
  return p->recent[place].number;
}

static void grade_cells(lister *l) {
  vp_draft *draft = l->draft;
  vp_draft_unpack(draft);
  for (pattern *p = l->patterns; p < l->patterns + draft->move_count; p++)
    for (uint32_t i = 0; i < p->dug_count; i++) {
      uint64_t bits = vp_grading_add(&l->grading, draft, p->dug[i]);
      if (!bits) return;
      p->graded |= bits;
    }
  size_t size = sizeof(precedent) * 2 << PRECEDENT_BITS;
  if (l->grading.count && vp_grading_finish(&l->grading, draft)) l->precedents = vp_sieve_take(&draft->sieve, size);
  if (l->precedents) memset(l->precedents, 0, size);
}

static inline precedent *precedent_for(precedent *table, uint64_t grades, uint64_t moves) {
  precedent *p = &table[(grades + moves * 0xC2B2AE3D27D4EB4Fu) * 0x9E3779B97F4A7C15u >> (64 - PRECEDENT_BITS)];
  if (p->grades != grades || p->moves != moves) *p = (precedent){grades, moves, 0};
  return p;
}

static uint32_t list_from_grades(lister *l, uint32_t cell, uint64_t moves) {
  uint64_t grades = vp_grades_round(&l->grading, cell);
  precedent *whole = precedent_for(l->precedents + (1 << PRECEDENT_BITS), grades, moves);
  if (whole->made) return whole->made - 1;
  uint32_t *list = open_list(l, l->draft->move_count), count = 0;
  if (!list) return 0;
  for (; moves; moves &= moves - 1) {
    pattern *p = &l->patterns[vp_lowest_bit(moves)];
    precedent *arc = precedent_for(l->precedents, grades & p->graded, vp_lowest_bit(moves));
    if (!arc->made) arc->made = priced_arc(l, p, vp_add(l->draft->corner, vp_local(cell))) + 1;
    list[++count] = arc->made - 1;
  }
  list[0] = count;
  whole->made = intern_list(l, list) + 1;
  return whole->made - 1;
}

static uint32_t list_from_planes(lister *l, uint32_t cell, const uint64_t *mask, uint32_t words) {
  if (l->precedents) return list_from_grades(l, cell, *mask);
  uint32_t *list = open_list(l, l->draft->move_count), count = 0;
  if (!list) return 0;
  vp_pos pos = vp_add(l->draft->corner, vp_local(cell));
  for (uint32_t word = 0; word < words; word++)
    for (uint64_t bits = mask[word]; bits; bits &= bits - 1) {
      pattern *p = &l->patterns[64 * word + vp_lowest_bit(bits)];
      list[++count] = l->factored || p->dug_count ? priced_arc(l, p, pos) : p->number;
    }
  list[0] = count;
  return intern_list(l, list);
}

static void expect_masks(lister *l, uint32_t count) {
  for (l->known_count = 2; l->known_count <= count + count / 4;) l->known_count *= 2;
  l->known = vp_sieve_take(&l->draft->sieve, l->known_count * sizeof *l->known);
  if (l->known) memset(l->known, 0, l->known_count * sizeof *l->known);
}

/* With neither prices nor shapes, lists are equal just if their masks are. */
static uint32_t list_from_mask(lister *l, const uint64_t *mask, uint32_t words) {
  uint64_t hash = 0;
  for (uint32_t word = 0; word < words; word++) hash = (hash ^ hash >> 29 ^ mask[word]) * 0x9E3779B97F4A7C15u;
  struct known_mask *known;
  for (uint32_t i = (uint32_t)(hash >> 48); (known = &l->known[i & (l->known_count - 1)])->mask; i++) {
    uint32_t same = 0;
    while (same < words && known->mask[same] == mask[same]) same++;
    if (same == words) return known->list;
  }
  uint32_t *list = open_list(l, l->draft->move_count), count = 0;
  if (!list) return 0;
  for (uint32_t word = 0; word < words; word++)
    for (uint64_t bits = mask[word]; bits; bits &= bits - 1)
      list[++count] = l->patterns[64 * word + vp_lowest_bit(bits)].number;
  list[0] = count;
  *known = (struct known_mask){mask, l->shop->pool.count};
  l->shop->pool.count += count + 1;
  return known->list;
}

/* Marks the cells that differ from their predecessor: the one before in x, or else in y, or else in z. */
static void mark_changes(vp_plane *restrict varied, const vp_plane *restrict plane) {
  if (plane == &vp_all_cells || plane == &vp_no_cells) return;
  varied->rows[0] |= (uint16_t)(plane->rows[0] ^ plane->rows[0] << 1);
  for (uint32_t row = 1; row < VP_CHUNK_ROWS; row++)
    varied->rows[row] |= (uint16_t)(plane->rows[row] ^ (plane->rows[row] << 1 | (plane->rows[row - 1] & 1)));
  for (uint32_t row = 16; row < VP_CHUNK_ROWS; row += 16)
    varied->rows[row] |= (plane->rows[row] ^ plane->rows[row - 16]) & 1;
}

static uint64_t price_of(const vp_traits *traits, vp_material material) {
  const vp_trait *trait = vp_trait_of(traits, material);
  return vp_trait_is(trait, VP_TRAIT_PRICED)
             ? (uint64_t)trait->cost << 33 | (uint64_t)trait->dig << 1 | (trait->flags & VP_SOLID)
             : 0;
}

/* Marks the cells that have a change of price within `reach`. */
static void mark_seams(const lister *l, vp_plane *varied, vp_box reach) {
  const vp_view *view = l->draft->judge.view;
  const vp_traits *traits = l->draft->judge.traits;
  const vp_material *row = view->dense.items;
  vp_pos start = vp_sub(view->dense_box.min, l->draft->corner);
  bool uniform = true;
  for (int32_t z = 0; z < view->dense_size.z; z++)
    for (int32_t y = 0; y < view->dense_size.y; y++, row += view->dense_size.x) {
      uniform &= price_of(traits, row[0]) == price_of(traits, view->dense.items[0]);
      for (int32_t x = 1; x < view->dense_size.x; x++) {
        if (row[x] == row[x - 1] || price_of(traits, row[x]) == price_of(traits, row[x - 1])) continue;
        vp_pos seam = vp_add(start, vp_at(x, y, z));
        vp_plane_paint(varied, vp_box_grow((vp_box){seam, seam}, vp_box_mirror(reach)));
        uniform = false;
      }
    }
  for (uint32_t i = 0; !uniform && i < VP_CHUNK_ROWS; i++) varied->rows[i] |= 1;
}

/* Where a move's price is read beyond the unpacked cells, or zones set it, every cell is priced by itself. */
static void mark_prices(const lister *l, vp_plane *varied) {
  vp_draft *draft = l->draft;
  const vp_view *view = draft->judge.view;
  vp_box reach = {{0, 0, 0}, {0, 0, 0}};
  vp_draft_unpack(draft);
  for (uint32_t i = 0; i < draft->move_count; i++) {
    const pattern *p = &l->patterns[i];
    vp_box own = {vp_raised(p->end, -1), p->end};
    for (uint32_t k = 0; k < p->dug_count; k++) own = vp_box_join(own, (vp_box){p->dug[k], p->dug[k]});
    if (!view->zones.count && vp_box_holds(view->dense_box, vp_box_grow(vp_chunk_box(draft->chunk), own)))
      reach = vp_box_join(reach, own);
    else
      for (uint32_t row = 0; row < VP_CHUNK_ROWS; row++) varied->rows[row] |= draft->moves[i].cells->rows[row];
  }
  mark_seams(l, varied, reach);
}

static void find_varied(const lister *l, vp_plane *varied) {
  const vp_draft *draft = l->draft;
  *varied = *draft->special;
  varied->rows[0] |= 1;
  mark_changes(varied, draft->nodes);
  mark_changes(varied, draft->special);
  for (uint32_t i = 0; i < draft->move_count; i++) mark_changes(varied, draft->moves[i].cells);
  if (l->precedents)
    vp_grading_mark_changes(&l->grading, varied);
  else if (l->factored || l->digs)
    mark_prices(l, varied);
  for (uint32_t row = 0; row < VP_CHUNK_ROWS; row++) varied->rows[row] &= draft->nodes->rows[row];
}

static const uint64_t *masks_of_varied(vp_draft *draft, const vp_plane *varied, uint32_t *count) {
  const vp_plane **planes = vp_sieve_take(&draft->sieve, draft->move_count * sizeof(vp_plane *));
  uint16_t *cells = vp_sieve_take(&draft->sieve, draft->node_count * sizeof *cells);
  if (!planes || !cells) return NULL;
  for (uint32_t i = 0; i < draft->move_count; i++) planes[i] = draft->moves[i].cells;
  *count = vp_plane_list(varied, cells);
  return vp_draft_masks(draft, planes, draft->move_count, cells, *count);
}

/* ---- Among shapes ---- */

/* Keeps the cheapest arc between two cells, as drop_outdone_moves() does. */
static void offer_arc(lister *l, vp_arc arc) {
  vp_arc *own = l->shop->own_arcs.items;
  for (uint32_t i = 0; i < l->shop->own_arcs.count; i++) {
    if (!vp_same(vp_arc_offset(&own[i]), vp_arc_offset(&arc)) ||
        (own[i].edit == VP_EDIT_PLACE) != (arc.edit == VP_EDIT_PLACE))
      continue;
    if (arc.cost < own[i].cost) own[i] = arc;
    return;
  }
  l->failed |= !VP_PUSH(l->memory, l->shop->own_arcs, arc);
}

/* Whether nothing lower is worth trying: the ground, or something unknown, is in the way. */
static bool sounded_out(vp_draft *draft, const vp_way *way, uint32_t cell, int32_t dy) {
  vp_pos pos = vp_add(draft->corner, vp_local(cell));
  vp_pos passed = draft->backward ? vp_raised(pos, -dy - 1) : vp_add(pos, vp_way_offset(way, dy));
  return vp_way_sounds(way, dy) && vp_judge_stops(&draft->judge, passed);
}

/* Whether the rise could be in the way's range: a body leaves and enters a cell no higher than it stands there. */
static bool may_fit(vp_judge *judge, const vp_way *way, vp_pos start, vp_pos end) {
  int32_t rise = (end.y - start.y) * VP_NOTCHES;
  return !way->rises ||
         (rise + vp_judge_feet(judge, end) >= way->min_rise && rise - vp_judge_feet(judge, start) <= way->max_rise);
}

static void judge_way(lister *l, uint32_t way_index, uint32_t cell) {
  vp_draft *draft = l->draft;
  const vp_way *way = &draft->kind->rules.ways.items[way_index];
  vp_pos pos = vp_add(draft->corner, vp_local(cell));
  if (!vp_judge_may_move(&draft->judge, way, pos, draft->backward)) return;
  for (int32_t dy = way->max_dy; dy >= way->min_dy; dy--) {
    if (dy < -1) draft->reach = vp_box_join(draft->reach, vp_draft_move_reach(draft, way, dy));
    if (sounded_out(draft, way, cell, dy)) return;
    vp_pos other = vp_add(pos, vp_draft_offset(draft, way, dy)), start = draft->backward ? other : pos,
           end = draft->backward ? pos : other;
    if (!may_fit(&draft->judge, way, start, end) || !vp_judge_place(&draft->judge, other, VP_AFTER_ANY_EDIT)) continue;
    vp_ruling ruling = vp_judge_move(&draft->judge, way, start, dy);
    if (ruling.verdict == VP_YES) offer_arc(l, vp_draft_arc(draft, way_index, dy, ruling.cost, ruling.feet));
    if (ruling.verdict != VP_MAYBE) continue;
    vp_plane_set(&draft->doubts, cell);
    vp_draft_doubt(draft, (vp_box){vp_local(cell), vp_local(cell)}, vp_draft_move_reach(draft, way, dy));
    if (draft->judge.view->wanted.count) return;
  }
}

static uint32_t list_from_judge(lister *l, uint32_t cell) {
  l->shop->own_arcs.count = 0;
  for (uint32_t way = 0; way < l->draft->kind->rules.ways.count; way++) judge_way(l, way, cell);
  uint32_t *list = open_list(l, l->shop->own_arcs.count);
  if (!list) return 0;
  while (list[0] < l->shop->own_arcs.count)
    list[list[0] + 1] = intern_arc(l, l->shop->own_arcs.items[list[0]]), list[0]++;
  return intern_list(l, list);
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

static bool suits_catalogue(const lister *l) {
  const vp_kind *kind = l->draft->kind;
  return !l->factored && l->draft->special == &vp_no_cells && l->draft->node_count <= VP_VOLUME_NODES &&
         !vp_rules_reshape(&kind->rules) && kind->program.moves[l->draft->backward].count <= VP_CATALOGUE_MOVES;
}

static uint32_t list_of_varied(lister *l, uint32_t cell, const uint64_t *mask, uint32_t words) {
  if (l->known) return list_from_mask(l, mask, words);
  return vp_plane_has(l->draft->special, cell) ? list_from_judge(l, cell) : list_from_planes(l, cell, mask, words);
}

static void list_nodes(lister *l, const vp_plane *varied, const uint64_t *masks) {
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
  lister l = {.draft = draft, .shop = draft->workshop, .memory = &view->world->memory, .factored = costs_vary(draft)};
  if (suits_catalogue(&l) && vp_list_from_catalogue(draft)) return;
  vp_plane varied;
  vp_index_clear(l.memory, &l.shop->arc_index);
  vp_index_clear(l.memory, &l.shop->list_index);
  make_patterns(&l);
  if (view->failed) return;
  if (l.digs && !l.factored && draft->move_count <= 64) grade_cells(&l);
  if (view->failed) return;
  find_varied(&l, &varied);
  if (draft->special != &vp_no_cells) vp_draft_unpack(draft);
  uint32_t count = 0;
  const uint64_t *masks = masks_of_varied(draft, &varied, &count);
  if (!l.factored && !l.digs && draft->special == &vp_no_cells) expect_masks(&l, count);
  if (!view->failed) list_nodes(&l, &varied, masks);
  view->failed |= l.failed;
}
