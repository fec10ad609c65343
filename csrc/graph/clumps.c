/* On rough ground no two nodes in a row have as many arcs, and a loop over each node's would be mispredicted every
 * time. So the arcs of all nodes are laid in one row, and gone through without a branch. */
#include "graph/clumps.h"

#include <string.h>

/* An arc's offset, in the forms that are needed here. */
typedef struct {
  uint32_t spread; /* see spread() */
  uint16_t cells;  /* added to a cell's index */
  /* A bit for each line through a cell and a neighbour: in `onward` towards higher cells, and else in `back`. */
  uint16_t onward, back;
} hop;

/* Coordinates so far apart that a sum lies in the chunk just if it has no bits but these. */
#define LOCAL_BITS 0xf0f0fu
static uint32_t spread(vp_pos a) { return (uint32_t)(a.x + 256 * a.z + 65536 * a.y); }

static hop hop_of(const vp_arc *arc) {
  vp_pos by = vp_arc_offset(arc);
  int32_t line = by.x + 3 * by.y + 9 * by.z;
  uint16_t bit = (vp_abs(by.x) | vp_abs(by.y) | vp_abs(by.z)) == 1 ? (uint16_t)(1u << vp_abs(line)) : 0;
  return (hop){spread(by), (uint16_t)(by.x + 16 * by.y + 256 * by.z), line > 0 ? bit : 0, line < 0 ? bit : 0};
}

typedef struct {
  uint16_t node_at[VP_CHUNK_CELLS + 1]; /* counted down from VP_NOWHERE, so that zero is that */
  uint16_t met[VP_NOWHERE + 1];         /* of each node: the lines along which a lower one has an arc to it */
  uint16_t parent[VP_NOWHERE + 1];      /* of each node: a lower one with arcs both ways, or itself */
  uint16_t clump[VP_NOWHERE + 1];
  uint32_t spreads[VP_CHUNK_CELLS];
  hop hops[];
} tables;

static void lay_arcs(const vp_chart *chart, tables *t, uint32_t *restrict numbers, uint16_t *restrict nodes) {
  for (uint32_t node = 0; node < chart->node_count; node++) {
    const uint32_t *list = vp_arcs_of(chart, node);
    uint32_t cell = chart->cells[node], length = list[0], i = 0;
    t->node_at[cell] = (uint16_t)(VP_NOWHERE - node);
    t->parent[node] = (uint16_t)node;
    t->spreads[node] = spread(vp_local(cell));
    do {
      memcpy(numbers + i, list + 1 + i, VP_LIST_SLACK * sizeof *list);
      for (size_t k = 0; k < VP_LIST_SLACK; k++) nodes[i + k] = (uint16_t)node;
    } while ((i += VP_LIST_SLACK) < length);
    numbers += length, nodes += length;
  }
}

static void follow_arcs(const vp_chart *chart, tables *restrict t, const uint32_t *numbers, const uint16_t *nodes,
                        size_t count, vp_span_arc *restrict arcs) {
  for (size_t i = 0; i < count; i++) {
    uint32_t node = nodes[i];
    const hop *by = &t->hops[numbers[i]];
    uint32_t inside = -(uint32_t) !((t->spreads[node] + by->spread) & ~LOCAL_BITS);
    uint32_t to = VP_NOWHERE - (t->node_at[(chart->cells[node] + by->cells) % VP_CHUNK_CELLS] & inside);
    t->parent[t->met[node] & by->back ? node : VP_NOWHERE] = (uint16_t)to;
    t->met[to] |= by->onward;
    arcs[i] = (vp_span_arc){numbers[i], (uint16_t)node, (uint16_t)to};
  }
}

static uint32_t number_clumps(const vp_chart *chart, tables *t) {
  uint32_t count = 0;
  for (uint32_t node = 0; node < chart->node_count; node++) {
    uint32_t parent = t->parent[node];
    if (chart->types && chart->types[parent] != chart->types[node]) parent = node;
    t->clump[node] = (uint16_t)count;
    t->clump[node] = t->clump[parent];
    count += parent == node;
  }
  t->clump[VP_NOWHERE] = UINT16_MAX;
  return count;
}

bool vp_find_clumps(vp_asker *asker, const vp_chart *chart, vp_clumps *clumps) {
  size_t count = 0;
  for (uint32_t node = 0; node < chart->node_count; node++) count += vp_arcs_of(chart, node)[0];
  tables *t = vp_workshop_take(asker, sizeof *t + chart->arc_count * sizeof(hop));
  uint32_t *numbers = vp_workshop_take(asker, (count + VP_LIST_SLACK) * sizeof *numbers), kept = 0;
  uint16_t *nodes = vp_workshop_take(asker, (count + VP_LIST_SLACK) * sizeof *nodes);
  vp_span_arc *arcs = vp_workshop_take(asker, count * sizeof *arcs);
  if (!t || !numbers || !nodes || !arcs) return false;
  memset(t->node_at, 0, sizeof t->node_at);
  memset(t->met, 0, chart->node_count * sizeof *t->met);
  t->met[VP_NOWHERE] = 0;
  for (uint32_t i = 0; i < chart->arc_count; i++) t->hops[i] = hop_of(&chart->arcs[i]);
  lay_arcs(chart, t, numbers, nodes);
  follow_arcs(chart, t, numbers, nodes, count, arcs);
  clumps->count = number_clumps(chart, t);
  for (size_t i = 0; i < count; i++) {
    vp_span_arc arc = arcs[kept] = arcs[i];
    kept += t->clump[arc.from] != t->clump[arc.to];
  }
  clumps->of_node = t->clump;
  clumps->spans = arcs;
  clumps->span_count = kept;
  return true;
}
