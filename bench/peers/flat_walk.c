/* The standard walker (height 2, jump 1, fall 3) as one precomputed graph, searched by plain A*.
 * It is both the judge of what is legal and cheapest, and the baseline for speed. */
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "heap.h"

enum { OPEN, SOLID, BARRED };
enum { ONE = 10000, DIAGONAL = 14142, UP = 5000, DOWN = 2500, MAX_FALL = 3 };

typedef struct {
  int16_t x, y, z;
} cell;
typedef struct {
  uint32_t to, cost;
} edge;
typedef struct {
  uint32_t g, stamp, parent;
} visit;

typedef struct {
  int sx, sy, sz, count;
  const uint8_t *kinds;
  int32_t *node_at;
  cell *cells;
  uint32_t *first, stamp;
  edge *edges;
  visit *visits;
  heap open;
} walk_graph;

static size_t index_of(const walk_graph *g, int x, int y, int z) {
  return x + (size_t)g->sx * (y + (size_t)g->sy * z);
}
static bool inside(const walk_graph *g, int x, int y, int z) {
  return x >= 0 && y >= 0 && z >= 0 && x < g->sx && y < g->sy && z < g->sz;
}
static int kind(const walk_graph *g, int x, int y, int z) {
  return inside(g, x, y, z) ? g->kinds[index_of(g, x, y, z)] : BARRED;
}
static bool fits(const walk_graph *g, int x, int y, int z) {
  return kind(g, x, y, z) == OPEN && kind(g, x, y + 1, z) == OPEN;
}

int walk_node(const walk_graph *g, int x, int y, int z) {
  return inside(g, x, y, z) ? g->node_at[index_of(g, x, y, z)] : -1;
}
int walk_count(const walk_graph *g) {
  return g->count;
}
const cell *walk_cell(const walk_graph *g, int node) {
  return &g->cells[node];
}

/* Numbers nodes chunk by chunk, so that neighbours are close in memory. */
static void number_chunk(walk_graph *g, int cx, int cy, int cz) {
  for (int z = cz; z < cz + 16; z++) {
    for (int y = cy; y < cy + 16; y++) {
      for (int x = cx; x < cx + 16; x++) {
        if (kind(g, x, y - 1, z) == SOLID && fits(g, x, y, z)) {
          g->node_at[index_of(g, x, y, z)] = g->count;
          g->cells[g->count++] = (cell){x, y, z};
        }
      }
    }
  }
}

static edge *add_moves(const walk_graph *g, cell c, edge *out) {
  static const int DX[] = {1, 0, -1, 0, 1};
  static const int DZ[] = {0, 1, 0, -1, 0};
  for (int d = 0; d < 4; d++) {
    int x = c.x + DX[d];
    int z = c.z + DZ[d];
    int to;
    if ((to = walk_node(g, x, c.y, z)) >= 0) {
      *out++ = (edge){to, ONE};
      to = walk_node(g, x + DX[d + 1], c.y, z + DZ[d + 1]);
      if (to >= 0 && walk_node(g, c.x + DX[d + 1], c.y, c.z + DZ[d + 1]) >= 0) {
        *out++ = (edge){to, DIAGONAL};
      }
    } else if ((to = walk_node(g, x, c.y + 1, z)) >= 0) {
      if (kind(g, c.x, c.y + 2, c.z) == OPEN) {
        *out++ = (edge){to, ONE + UP};
      }
    } else if (fits(g, x, c.y, z)) {
      for (int k = 1; k <= MAX_FALL && kind(g, x, c.y - k, z) == OPEN; k++) {
        if ((to = walk_node(g, x, c.y - k, z)) >= 0) {
          *out++ = (edge){to, ONE + DOWN * k};
        }
      }
    }
  }
  return out;
}

walk_graph *walk_build(const uint8_t *kinds, int sx, int sy, int sz) {
  size_t volume = (size_t)sx * sy * sz;
  walk_graph *g = malloc(sizeof *g);
  *g = (walk_graph){.sx = sx, .sy = sy, .sz = sz, .kinds = kinds};
  g->node_at = memset(malloc(volume * sizeof(int32_t)), -1, volume * sizeof(int32_t));
  g->cells = malloc((volume / 3 + 1) * sizeof(cell));
  for (int z = 0; z < sz; z += 16) {
    for (int x = 0; x < sx; x += 16) {
      for (int y = 0; y < sy; y += 16) {
        number_chunk(g, x, y, z);
      }
    }
  }
  g->first = calloc(g->count + 1, sizeof(uint32_t));
  g->edges = malloc((size_t)g->count * 8 * sizeof(edge));
  g->visits = calloc(g->count, sizeof(visit));
  for (int n = 0; n < g->count; n++) {
    g->first[n + 1] = add_moves(g, g->cells[n], g->edges + g->first[n]) - g->edges;
  }
  return g;
}

void walk_free(walk_graph *g) {
  free(g->node_at), free(g->cells), free(g->first), free(g->edges), free(g->visits), free(g->open.keys), free(g);
}

/* The cost of the single move, or -1 if there is none. */
double walk_move(const walk_graph *g, int from, int to) {
  for (uint32_t e = g->first[from]; e < g->first[from + 1]; e++) {
    if ((int)g->edges[e].to == to) {
      return (double)g->edges[e].cost / ONE;
    }
  }
  return -1;
}

/* Marks all that `from` reaches; with `reversible`, by moves that can be taken back. Returns how many. */
int walk_flood(const walk_graph *g, int from, bool reversible, uint8_t *seen) {
  uint32_t *queue = malloc(g->count * sizeof(uint32_t));
  int tail = 0;
  memset(seen, 0, g->count);
  seen[queue[tail++] = from] = 1;
  for (int head = 0; head < tail; head++) {
    for (uint32_t n = queue[head], e = g->first[n]; e < g->first[n + 1]; e++) {
      uint32_t to = g->edges[e].to;
      if (!seen[to] && !(reversible && g->cells[n].y - g->cells[to].y > 1)) {
        seen[queue[tail++] = to] = 1;
      }
    }
  }
  free(queue);
  return tail;
}

static uint32_t estimate(cell a, cell b) {
  int dx = abs(a.x - b.x);
  int dz = abs(a.z - b.z);
  int dy = b.y - a.y;
  return (dx > dz ? dx * ONE + dz * (DIAGONAL - ONE) : dz * ONE + dx * (DIAGONAL - ONE)) +
         (dy > 0 ? dy * UP : -dy * DOWN);
}

/* The cheapest cost, or -1. A key is f (27 bits), then h to break ties (13), then the node (24). */
double walk_search(walk_graph *g, int from, int goal) {
  uint32_t open = g->stamp += 2;
  uint32_t closed = open + 1;
  cell target = g->cells[goal];
  g->open.size = 0;
  g->visits[from] = (visit){0, open, from};
  heap_push(&g->open, from);
  while (g->open.size) {
    uint32_t n = heap_pop(&g->open) & 0xffffff;
    if (g->visits[n].stamp == closed) {
      continue;
    }
    if ((int)n == goal) {
      return (double)g->visits[n].g / ONE;
    }
    g->visits[n].stamp = closed;
    for (uint32_t e = g->first[n]; e < g->first[n + 1]; e++) {
      uint32_t to = g->edges[e].to;
      uint32_t cost = g->visits[n].g + g->edges[e].cost;
      if (g->visits[to].stamp >= open && g->visits[to].g <= cost) {
        continue;
      }
      uint64_t h = estimate(g->cells[to], target);
      g->visits[to] = (visit){cost, open, n};
      heap_push(&g->open, (cost + h) << 37 | h >> 13 << 24 | to);
    }
  }
  return -1;
}
