/* Packs a draft into a chart: one allocation. */
#include <string.h>

#include "graph/draft.h"

/* Past VP_VOLUME_NODES a chunk is searched by boxes: gates do not suit borders that are whole faces. A search
 * goes nearly straight through a volume that costs what its estimate says, as air does a bird. It floods one that costs
 * more, as shallow water does a walker who also dives, and so that keeps its patches for longer. */
enum { DEAR_VOLUME_NODES = 2560 };

/* Judged by the node with the most arcs. */
static bool is_dear(const vp_draft *draft) {
  const vp_workshop *shop = draft->workshop;
  const uint32_t *longest = shop->pool.items;
  for (const uint32_t *list = longest; list < shop->pool.items + shop->pool.count; list += list[0] + 1)
    longest = list[0] > longest[0] ? list : longest;
  for (uint32_t i = 1; i <= longest[0]; i++) {
    const vp_arc *arc = &shop->arcs.items[longest[i]];
    if (!arc->dy &&
        (uint64_t)arc->cost * 4 <
            vp_bound_cost(&draft->kind->bounds[0], (uint32_t)vp_abs(arc->dx), (uint32_t)vp_abs(arc->dz), 0) * 5)
      return false;
  }
  return true;
}

static bool is_volume(const vp_draft *draft) {
  return vp_rules_reshape(&draft->kind->rules) || draft->node_count > DEAR_VOLUME_NODES ||
         (draft->node_count > VP_VOLUME_NODES && !is_dear(draft));
}

/* Counts the bits of four rows at a time, and sums them with a multiplication. */
static void number_rows(const vp_plane *nodes, uint32_t *restrict rows) {
  uint16_t before[VP_CHUNK_ROWS];
  uint64_t total = 0;
  for (size_t word = 0; word < VP_CHUNK_ROWS / 4; word++) {
    uint64_t counts = vp_plane_word(nodes, word);
    counts -= counts >> 1 & 0x5555555555555555u;
    counts = (counts & 0x3333333333333333u) + (counts >> 2 & 0x3333333333333333u);
    counts = (counts + (counts >> 4)) & 0x0f0f0f0f0f0f0f0fu;
    counts = (counts + (counts >> 8)) & 0x00ff00ff00ff00ffu;
    uint64_t sums = (counts + total) * 0x0001000100010001u;
    for (size_t i = 0; i < 4; i++) before[4 * word + i] = (uint16_t)((sums - counts) >> 16 * i);
    total = sums >> 48;
  }
  for (size_t row = 0; row < VP_CHUNK_ROWS; row++) rows[row] = (uint32_t)before[row] << 16 | nodes->rows[row];
}

static void lay_out_arcs(const vp_draft *draft, vp_layout *layout, vp_chart *chart) {
  const vp_workshop *shop = draft->workshop;
  chart->arc_count = shop->arcs.count;
  chart->pool_count = shop->pool.count;
  chart->arcs = vp_layout_copy(layout, shop->arcs.items, shop->arcs.count * sizeof(vp_arc));
  chart->pool = vp_layout_copy(layout, shop->pool.items, shop->pool.count * sizeof(uint32_t));
}

static void lay_out_nodes(const vp_draft *draft, vp_layout *layout, vp_chart *chart) {
  uint32_t count = chart->node_count = draft->node_count;
  chart->type = draft->type;
  lay_out_arcs(draft, layout, chart);
  /* The rows are the slack after the last list. */
  uint32_t *rows = vp_layout_add(layout, VP_CHUNK_ROWS * sizeof *rows);
  chart->lists = vp_layout_copy(layout, draft->lists, count * sizeof(uint32_t));
  chart->cells = vp_layout_copy(layout, draft->cells, count * sizeof(uint16_t));
  uint8_t *types = draft->mixed ? vp_layout_add(layout, count) : NULL;
  if (!layout->base) return;
  number_rows(draft->nodes, rows);
  for (uint32_t node = 0; types && node < count; node++) types[node] = draft->types[draft->cells[node]];
  chart->rows = rows;
  chart->types = types;
}

/* A link is taken only from where the agent can stay. */
static void lay_out_jumps(const vp_draft *draft, vp_layout *layout, vp_chart *chart) {
  const vp_passages *passages = &draft->workshop->passages;
  vp_jump *jumps = vp_layout_add(layout, passages->count * sizeof *jumps);
  for (uint32_t i = 0; jumps && i < passages->count; i++) {
    const vp_passage *passage = &passages->items[i];
    uint32_t node = vp_node_at(chart, vp_index_of(draft->backward ? passage->to : passage->from));
    if (node != VP_NO_NODE && vp_node_stays(&draft->kind->rules, chart, node))
      jumps[chart->jump_count++] =
          (vp_jump){draft->backward ? passage->from : passage->to, node, passage->cost, passage->action};
  }
  chart->jumps = jumps;
}

static void lay_out(const vp_draft *draft, vp_layout *layout, vp_chart *chart) {
  const vp_workshop *shop = draft->workshop;
  if (draft->node_count) {
    lay_out_nodes(draft, layout, chart);
    lay_out_jumps(draft, layout, chart);
    uint16_t *levels = is_volume(draft) ? vp_layout_add(layout, VP_LEVEL_BLOCKS * sizeof *levels) : NULL;
    if (levels) vp_find_boxes(chart, levels);
    chart->levels = levels;
  }
  chart->doubted_count = shop->doubted.count;
  chart->doubted = vp_layout_copy(layout, shop->doubted.items, shop->doubted.count * sizeof(vp_pos));
  if (shop->doubted.count && shop->view.world->kernels->settle(&draft->doubts) != &vp_no_cells)
    chart->doubts = vp_layout_copy(layout, &draft->doubts, sizeof draft->doubts);
}

static vp_chart *pack(const vp_draft *draft, bool saw_absent) {
  vp_world *world = draft->kind->world;
  vp_chart measured = {0};
  vp_layout layout = {NULL, sizeof measured};
  lay_out(draft, &layout, &measured);
  vp_chart *chart = vp_alloc(&world->memory, layout.size);
  if (!chart) return NULL;
  memset(chart, 0, sizeof *chart);
  atomic_init(&chart->refs, 1);
  atomic_init(&chart->regions, NULL);
  chart->serial = vp_next_serial(world);
  chart->reach = draft->reach;
  chart->saw_absent = saw_absent;
  lay_out(draft, &(vp_layout){(char *)chart, sizeof *chart}, chart);
  return chart;
}

static bool is_one_box(const vp_draft *draft) {
  const vp_workshop *shop = draft->workshop;
  return draft->node_count == VP_CHUNK_CELLS && shop->pool.count == shop->pool.items[0] + 1 && !shop->passages.count &&
         !draft->mixed;
}

static bool same_box(const vp_chart *chart, const vp_draft *draft) {
  const vp_workshop *shop = draft->workshop;
  return chart->type == draft->type && chart->arc_count == shop->arcs.count && chart->pool[0] == shop->pool.items[0] &&
         !memcmp(&chart->reach, &draft->reach, sizeof chart->reach) &&
         !memcmp(chart->pool, shop->pool.items, shop->pool.count * sizeof(uint32_t)) &&
         (!chart->arc_count || !memcmp(chart->arcs, shop->arcs.items, chart->arc_count * sizeof(vp_arc)));
}

/* With the lock held: the place of the kind's chart that equals this draft, or a free place for it, or NULL. */
static vp_chart **shared_place(vp_kind *kind, const vp_draft *draft) {
  if (!draft->node_count) return &kind->empty;
  for (int i = 0; i < VP_SHARED_CHARTS; i++)
    if (!kind->shared[i] || same_box(kind->shared[i], draft)) return &kind->shared[i];
  return NULL;
}

/* Empty space and solid rock cost a table entry for each chunk, and no more. */
static vp_chart *pack_shared(vp_kind *kind, const vp_draft *draft) {
  vp_lock(kind->world);
  vp_chart **place = shared_place(kind, draft);
  if (place && !*place && (*place = pack(draft, true))) (*place)->shared = true;
  vp_chart *chart = place ? *place : NULL;
  if (chart) vp_retain(&chart->refs);
  vp_unlock(kind->world);
  return chart ? chart : pack(draft, true);
}

vp_chart *vp_draft_pack(vp_kind *kind, const vp_draft *draft, bool saw_absent) {
  bool shareable = !draft->workshop->doubted.count && (!draft->node_count || is_one_box(draft));
  return shareable ? pack_shared(kind, draft) : pack(draft, saw_absent);
}
