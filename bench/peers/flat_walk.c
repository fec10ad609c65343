/* The standard walker (height 2, jump 1, fall 3) as one precomputed graph, searched by plain A*.
 * It is both the reference for what is legal and cheapest, and the baseline for speed. */
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "heap.h"

enum { OPEN, SOLID, BARRED };
enum { ONE = 10000, DIAGONAL = 14142, UP = 5000, DOWN = 2500, MAX_FALL = 3 };

/* A key of the heap is f (27 bits), then the top of h to break ties (13), then the node (24). */
enum { F_SHIFT = 37, H_SHIFT = 24, H_DROPPED_BITS = 13, NODE_MASK = (1 << H_SHIFT) - 1 };

typedef struct {
  int16_t x, y, z;
} cell;

typedef struct {
  uint32_t to, cost;
} edge;
/* Each search takes two new stamps, for open and closed, so that nothing has to be cleared. */
typedef struct {
  uint32_t g, stamp, parent;
} node_state;

typedef struct {
  int sx, sy, sz, count;
  const uint8_t *kinds;
  int32_t *node_at;
  cell *cells;
  uint32_t *first, stamp;
  edge *edges;
  node_state *states;
  heap open;
} walk_graph;

static size_t index_of(const walk_graph *graph, int x, int y, int z) {
  return x + (size_t)graph->sx * (y + (size_t)graph->sy * z);
}

static bool inside(const walk_graph *graph, int x, int y, int z) {
  return x >= 0 && y >= 0 && z >= 0 && x < graph->sx && y < graph->sy && z < graph->sz;
}

static int kind(const walk_graph *graph, int x, int y, int z) {
  return inside(graph, x, y, z) ? graph->kinds[index_of(graph, x, y, z)] : BARRED;
}

static bool fits(const walk_graph *graph, int x, int y, int z) {
  return kind(graph, x, y, z) == OPEN && kind(graph, x, y + 1, z) == OPEN;
}

int walk_node(const walk_graph *graph, int x, int y, int z) {
  return inside(graph, x, y, z) ? graph->node_at[index_of(graph, x, y, z)] : -1;
}

int walk_count(const walk_graph *graph) {
  return graph->count;
}

const cell *walk_cell(const walk_graph *graph, int node) {
  return &graph->cells[node];
}

/* Numbers nodes chunk by chunk, so that neighbours are close in memory. */
static void number_chunk(walk_graph *graph, int cx, int cy, int cz) {
  for (int z = cz; z < cz + 16; z++) {
    for (int y = cy; y < cy + 16; y++) {
      for (int x = cx; x < cx + 16; x++) {
        if (kind(graph, x, y - 1, z) == SOLID && fits(graph, x, y, z)) {
          graph->node_at[index_of(graph, x, y, z)] = graph->count;
          graph->cells[graph->count] = (cell){(int16_t)x, (int16_t)y, (int16_t)z};
          graph->count++;
        }
      }
    }
  }
}

/* These write edges at `out`, and return where the next one goes. */
static edge *add_edge(edge *out, int to, uint32_t cost) {
  *out = (edge){to, cost};
  return out + 1;
}

/* From the open cell beside a ledge. */
static edge *add_falls(const walk_graph *graph, int x, int y, int z, edge *out) {
  for (int drop = 1; drop <= MAX_FALL && kind(graph, x, y - drop, z) == OPEN; drop++) {
    int to = walk_node(graph, x, y - drop, z);
    if (to >= 0) {
      out = add_edge(out, to, ONE + DOWN * drop);
    }
  }
  return out;
}

static edge *add_moves(const walk_graph *graph, cell from, edge *out) {
  static const int DX[] = {1, 0, -1, 0, 1};
  static const int DZ[] = {0, 1, 0, -1, 0};
  for (int d = 0; d < 4; d++) {
    int x = from.x + DX[d];
    int z = from.z + DZ[d];
    int ahead = walk_node(graph, x, from.y, z);
    if (ahead >= 0) {
      out = add_edge(out, ahead, ONE);
      int diagonal = walk_node(graph, x + DX[d + 1], from.y, z + DZ[d + 1]);
      if (diagonal >= 0 && walk_node(graph, from.x + DX[d + 1], from.y, from.z + DZ[d + 1]) >= 0) {
        out = add_edge(out, diagonal, DIAGONAL);
      }
      continue;
    }

    int above = walk_node(graph, x, from.y + 1, z);
    if (above >= 0) {
      if (kind(graph, from.x, from.y + 2, from.z) == OPEN) {
        out = add_edge(out, above, ONE + UP);
      }
    } else if (fits(graph, x, from.y, z)) {
      out = add_falls(graph, x, from.y, z, out);
    }
  }
  return out;
}

walk_graph *walk_build(const uint8_t *kinds, int sx, int sy, int sz) {
  size_t volume = (size_t)sx * sy * sz;
  walk_graph *graph = malloc(sizeof *graph);
  *graph = (walk_graph){.sx = sx, .sy = sy, .sz = sz, .kinds = kinds};
  graph->node_at = malloc(volume * sizeof(int32_t));
  memset(graph->node_at, -1, volume * sizeof(int32_t));
  graph->cells = malloc((volume / 3 + 1) * sizeof(cell));
  for (int z = 0; z < sz; z += 16) {
    for (int x = 0; x < sx; x += 16) {
      for (int y = 0; y < sy; y += 16) {
        number_chunk(graph, x, y, z);
      }
    }
  }

  graph->first = calloc(graph->count + 1, sizeof(uint32_t));
  if (graph->count == 0) {
    return graph;
  }
  graph->edges = malloc((size_t)graph->count * 8 * sizeof(edge));
  graph->states = calloc(graph->count, sizeof(node_state));
  for (int n = 0; n < graph->count; n++) {
    graph->first[n + 1] = add_moves(graph, graph->cells[n], graph->edges + graph->first[n]) - graph->edges;
  }
  return graph;
}

void walk_free(walk_graph *graph) {
  free(graph->node_at);
  free(graph->cells);
  free(graph->first);
  free(graph->edges);
  free(graph->states);
  free(graph->open.keys);
  free(graph);
}

/* The cost of the single move, or -1 if there is none. */
double walk_move(const walk_graph *graph, int from, int to) {
  for (uint32_t e = graph->first[from]; e < graph->first[from + 1]; e++) {
    if ((int)graph->edges[e].to == to) {
      return (double)graph->edges[e].cost / ONE;
    }
  }
  return -1;
}

/* Marks all that `from` reaches; with `reversible`, by moves that can be taken back. Returns how many. */
int walk_flood(const walk_graph *graph, int from, bool reversible, uint8_t *seen) {
  uint32_t *queue = malloc(graph->count * sizeof(uint32_t));
  memset(seen, 0, graph->count);
  queue[0] = from;
  seen[from] = 1;

  int tail = 1;
  for (int head = 0; head < tail; head++) {
    uint32_t n = queue[head];
    for (uint32_t e = graph->first[n]; e < graph->first[n + 1]; e++) {
      uint32_t to = graph->edges[e].to;
      if (seen[to] || (reversible && graph->cells[n].y - graph->cells[to].y > 1)) {
        continue;
      }
      seen[to] = 1;
      queue[tail] = to;
      tail++;
    }
  }
  free(queue);
  return tail;
}

/* The octile distance, plus the cost of the height between. */
static uint32_t heuristic(cell a, cell b) {
  int dx = abs(a.x - b.x);
  int dz = abs(a.z - b.z);
  int dy = b.y - a.y;
  int across = dx > dz ? dx * ONE + dz * (DIAGONAL - ONE) : dz * ONE + dx * (DIAGONAL - ONE);
  int vertical = dy > 0 ? dy * UP : -dy * DOWN;
  return across + vertical;
}

/* The cheapest cost, or -1. */
double walk_search(walk_graph *graph, int from, int goal) {
  graph->stamp += 2;
  uint32_t open = graph->stamp;
  uint32_t closed = open + 1;
  cell target = graph->cells[goal];

  graph->open.size = 0;
  graph->states[from] = (node_state){0, open, from};
  heap_push(&graph->open, from);
  while (graph->open.size > 0) {
    uint32_t n = heap_pop(&graph->open) & NODE_MASK;
    if (graph->states[n].stamp == closed) {
      continue;
    }
    if ((int)n == goal) {
      return (double)graph->states[n].g / ONE;
    }
    graph->states[n].stamp = closed;
    for (uint32_t e = graph->first[n]; e < graph->first[n + 1]; e++) {
      uint32_t to = graph->edges[e].to;
      uint32_t cost = graph->states[n].g + graph->edges[e].cost;
      if (graph->states[to].stamp >= open && graph->states[to].g <= cost) {
        continue;
      }
      uint64_t h = heuristic(graph->cells[to], target);
      graph->states[to] = (node_state){cost, open, n};
      heap_push(&graph->open, ((cost + h) << F_SHIFT) | (h >> H_DROPPED_BITS << H_SHIFT) | to);
    }
  }
  return -1;
}
