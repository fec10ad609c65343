/* Plain A* for a one-cell flyer on a dense grid whose outermost cells are blocked: the baseline for open volumes. */
#include <stdint.h>
#include <stdlib.h>

#include "heap.h"

enum { ONE = 10000, FACE = 14142, SPACE = 17321 };

typedef struct {
  uint32_t g, stamp;
} visit;

typedef struct {
  int sx, sy, offset[27];
  uint32_t needs[27], cost[27], stamp; /* needs: the neighbours that a move sweeps, as bits */
  const uint8_t *blocked;
  visit *visits;
  heap open;
} fly_grid;

fly_grid *fly_build(const uint8_t *blocked, int sx, int sy, int sz) {
  static const uint32_t COST[] = {0, ONE, FACE, SPACE};
  fly_grid *g = malloc(sizeof *g);
  *g = (fly_grid){.sx = sx, .sy = sy, .blocked = blocked, .visits = calloc((size_t)sx * sy * sz, sizeof(visit))};
  for (int m = 0; m < 27; m++) {
    int dx = m % 3 - 1;
    int dy = m / 3 % 3 - 1;
    int dz = m / 9 - 1;
    g->offset[m] = dx + sx * (dy + sy * dz);
    g->cost[m] = COST[abs(dx) + abs(dy) + abs(dz)];
    for (int part = 0; part < 8; part++) {
      g->needs[m] |= 1u << (13 + (part & 1) * dx + 3 * (part >> 1 & 1) * dy + 9 * (part >> 2) * dz);
    }
  }
  return g;
}

static uint32_t estimate(int dx, int dy, int dz) {
  int a = abs(dx);
  int b = abs(dy);
  int c = abs(dz);
  int most = a > b ? (a > c ? a : c) : (b > c ? b : c);
  int least = a < b ? (a < c ? a : c) : (b < c ? b : c);
  return most * ONE + (a + b + c - most - least) * (FACE - ONE) + least * (SPACE - FACE);
}

/* The cheapest cost, or -1. A key is f (25 bits), then h to break ties (12), then the cell (27). */
double fly_search(fly_grid *g, int from, int goal) {
  uint32_t open = g->stamp += 2;
  uint32_t closed = open + 1;
  int gx = goal % g->sx;
  int gy = goal / g->sx % g->sy;
  int gz = goal / g->sx / g->sy;
  g->open.size = 0;
  g->visits[from] = (visit){0, open};
  heap_push(&g->open, from);
  while (g->open.size) {
    int n = heap_pop(&g->open) & 0x7ffffff;
    if (g->visits[n].stamp == closed) {
      continue;
    }
    if (n == goal) {
      return (double)g->visits[n].g / ONE;
    }
    g->visits[n].stamp = closed;
    int x = n % g->sx - gx;
    int y = n / g->sx % g->sy - gy;
    int z = n / g->sx / g->sy - gz;
    uint32_t blocked = 0;
    for (int m = 0; m < 27; m++) {
      blocked |= (uint32_t)g->blocked[n + g->offset[m]] << m;
    }
    for (int m = 0; m < 27; m++) {
      if (blocked & g->needs[m]) {
        continue;
      }
      uint32_t to = n + g->offset[m];
      uint32_t cost = g->visits[n].g + g->cost[m];
      if (g->visits[to].stamp >= open && g->visits[to].g <= cost) {
        continue;
      }
      uint64_t h = estimate(x + m % 3 - 1, y + m / 3 % 3 - 1, z + m / 9 - 1);
      g->visits[to] = (visit){cost, open};
      heap_push(&g->open, (cost + h) << 39 | h >> 13 << 27 | to);
    }
  }
  return -1;
}
