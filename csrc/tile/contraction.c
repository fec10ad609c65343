/* On rough ground the nodes have ever different numbers of arcs, and a loop over each one's would be mispredicted every
 * time. So the arcs of all nodes are laid in one row, and gone through without a branch. */
#include "tile/contraction.h"

#include <string.h>

/* A cell, or an offset: its index, above its coordinates. Those lie so far apart that a sum is in the chunk just if
 * it has none of the bits of OUTSIDE. */
#define OUTSIDE 0xfff0f0f0u
static uint64_t spread(vp_pos a) {
  return (uint32_t)(a.x + 256 * a.z + 65536 * a.y) | (uint64_t)(a.x + 16 * a.y + 256 * a.z) << 40;
}
static uint32_t cell_of(uint64_t spread) {
  return (uint32_t)(spread >> 40) % VP_CHUNK_CELLS;
}

/* The 27 cells round a cell are numbered as a chunk's are, so that 26 - n lies opposite n. The first 13 are lower. */
enum { LOWER = 13, LAST_NEIGHBOUR = 26 };
#define LOWER_AT_Z(z) (z) - 17, (z)-16, (z)-15, (z)-1
static const int16_t TO_LOWER[LOWER + 1] = {LOWER_AT_Z(-256), -256, -255, -241, -240, -239, LOWER_AT_Z(0), 0};

static uint32_t neighbour_bit(vp_pos by) {
  return (vp_abs(by.x) | vp_abs(by.y) | vp_abs(by.z)) == 1 ? 1u << (LOWER + by.x + 3 * by.y + 9 * by.z) : 0;
}

/* Those of a cell's lower neighbours that are in the chunk. */
static uint32_t lower_inside(uint32_t cell) {
#define ALONG(first, last)                                                                                             \
  { (first), ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL, (last) }
  enum { ALL = 017777 };
  static const uint16_t X[16] = ALONG(06666, 013333);
  static const uint16_t Y[16] = ALONG(010770, 017077);
  static const uint16_t Z[16] = ALONG(017000, ALL);
#undef ALONG
  return X[cell & 15] & Y[cell >> 4 & 15] & Z[cell >> 8];
}

typedef struct {
  const vp_tile *tile;
  size_t count;                 /* of the arcs in the row */
  uint32_t *numbers;            /* of each */
  uint16_t *from;               /* of each: its node */
  uint32_t *changes;            /* before each: the neighbour bits of all earlier ones, by exclusive or */
  uint16_t *node_at;            /* of each cell: counted down from VP_NOWHERE, so that zero is that */
  uint16_t *contracted_node_of; /* of each node, and of VP_NOWHERE */
  uint64_t *origins;            /* of each node: its cell, spread */
  uint32_t *leads_to;           /* of each node, and of VP_NOWHERE: neighbours that it has an arc to */
  uint64_t *offsets;            /* of each of the tile's arcs, spread */
  uint32_t *bits;               /* likewise: its neighbour_bit() */
} row;

static void lay_arcs(row r) {
  const vp_tile *tile = r.tile;
  size_t at = 0;
  for (uint32_t node = 0, count = tile->node_count; node < count; node++) {
    const uint32_t *list = vp_arcs_of(tile, node);
    size_t cell = tile->cells[node];
    size_t length = list[0];
    size_t i = 0;
    r.node_at[cell] = (uint16_t)(VP_NOWHERE - node);
    r.origins[node] = spread(vp_local((uint32_t)cell));
    do {
      memcpy(r.numbers + at + i, list + 1 + i, VP_LIST_SLACK * sizeof *list);
      for (size_t k = 0; k < VP_LIST_SLACK; k++) {
        r.from[at + i + k] = (uint16_t)node;
      }
    } while ((i += VP_LIST_SLACK) < length);
    at += length;
  }
  uint32_t changes = r.changes[0] = 0;
  for (size_t i = 0; i < r.count; i++) {
    r.changes[i + 1] = changes ^= r.bits[r.numbers[i]];
  }
}

/* A node joins the contracted node of the first lower neighbour that it leads to, if that leads back. Two arcs to one
 * neighbour hide each other, which only makes for more contracted nodes. */
static uint32_t gather_contracted_nodes(row r) {
  const vp_tile *tile = r.tile;
  const uint32_t *changes = r.changes;
  uint32_t count = 0;
  for (uint32_t node = 0, nodes = tile->node_count; node < nodes; node++) {
    uint32_t cell = tile->cells[node];
    uint32_t length = vp_arcs_of(tile, node)[0];
    uint32_t leads_to = r.leads_to[node] = changes[0] ^ changes[length];
    uint32_t neighbour = vp_lowest_bit((leads_to & lower_inside(cell)) | 1u << LOWER);
    uint32_t other = VP_NOWHERE - r.node_at[(int32_t)cell + TO_LOWER[neighbour]];
    uint32_t joins = r.leads_to[other] >> (LAST_NEIGHBOUR - neighbour) & 1;
    if (tile->types) {
      joins = joins && tile->types[other] == tile->types[node];
    }
    r.contracted_node_of[node] = (uint16_t)(count ^ ((count ^ r.contracted_node_of[other]) & -joins));
    count += !joins;
    changes += length;
  }
  return count;
}

static uint32_t list_spans(row r, vp_cross_arc *restrict cross_arcs) {
  vp_cross_arc *next = cross_arcs;
  for (size_t i = 0; i < r.count; i++) {
    uint64_t end = r.origins[r.from[i]] + r.offsets[r.numbers[i]];
    uint32_t to = VP_NOWHERE - (r.node_at[cell_of(end)] & -(uint32_t) !(end & OUTSIDE));
    *next = (vp_cross_arc){r.numbers[i], r.from[i], (uint16_t)to};
    next += r.contracted_node_of[r.from[i]] != r.contracted_node_of[to];
  }
  return (uint32_t)(next - cross_arcs);
}

static void lay_out(row *r, vp_layout *layout) {
  r->node_at = vp_layout_add(layout, VP_CHUNK_CELLS * sizeof *r->node_at);
  r->contracted_node_of = vp_layout_add(layout, (VP_NOWHERE + 1) * sizeof *r->contracted_node_of);
  r->leads_to = vp_layout_add(layout, (VP_NOWHERE + 1) * sizeof *r->leads_to);
  r->origins = vp_layout_add(layout, r->tile->node_count * sizeof *r->origins);
  r->offsets = vp_layout_add(layout, r->tile->arc_count * sizeof *r->offsets);
  r->bits = vp_layout_add(layout, r->tile->arc_count * sizeof *r->bits);
  r->numbers = vp_layout_add(layout, (r->count + VP_LIST_SLACK) * sizeof *r->numbers);
  r->from = vp_layout_add(layout, (r->count + VP_LIST_SLACK) * sizeof *r->from);
  /* The spans take the place of these, once they have served. */
  r->changes = vp_layout_add(layout, (r->count + 1) * sizeof(vp_cross_arc));
}

bool vp_contract_nodes(vp_build_context *context, const vp_tile *tile, vp_contraction *contraction) {
  row r = {.tile = tile};
  vp_layout measured = {0};
  for (uint32_t node = 0; node < tile->node_count; node++) {
    r.count += vp_arcs_of(tile, node)[0];
  }
  lay_out(&r, &measured);
  vp_layout layout = {vp_scratch_take(context, measured.size), 0};
  if (!layout.base) {
    return false;
  }
  lay_out(&r, &layout);
  memset(r.node_at, 0, VP_CHUNK_CELLS * sizeof *r.node_at);
  memset(r.contracted_node_of, 0, tile->node_count * sizeof *r.contracted_node_of);
  r.contracted_node_of[VP_NOWHERE] = UINT16_MAX;
  r.leads_to[VP_NOWHERE] = 0;
  for (uint32_t i = 0; i < tile->arc_count; i++) {
    r.offsets[i] = spread(vp_arc_offset(&tile->arcs[i]));
    r.bits[i] = neighbour_bit(vp_arc_offset(&tile->arcs[i]));
  }
  lay_arcs(r);
  contraction->count = gather_contracted_nodes(r);
  contraction->of_node = r.contracted_node_of;
  contraction->cross_arcs = (vp_cross_arc *)(void *)r.changes;
  contraction->cross_arc_count = list_spans(r, contraction->cross_arcs);
  return true;
}
