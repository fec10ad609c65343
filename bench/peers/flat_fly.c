/* Plain A* for a one-cell flyer on a dense grid whose outermost cells are blocked: the baseline for open volumes. */
#include <stdint.h>
#include <stdlib.h>

#include "heap.h"

enum { ONE = 10000, FACE = 14142, SPACE = 17321 };

/* A key of the heap is f (25 bits), then the top of h to break ties (12), then the cell (27). */
enum { F_SHIFT = 39, H_SHIFT = 27, H_DROPPED_BITS = 13, CELL_MASK = (1 << H_SHIFT) - 1 };

/* The cube of cells around one, x fastest. */
enum { NEIGHBOURS = 27, CENTRE = 13 };

/* Each search takes two new stamps, for open and closed, so that nothing has to be cleared. */
typedef struct {
  uint32_t g, stamp;
} node_state;

typedef struct {
  int sx, sy, offset[NEIGHBOURS];
  uint32_t needs[NEIGHBOURS], cost[NEIGHBOURS], stamp; /* needs: the neighbours that a move sweeps, as bits */
  const uint8_t *blocked;
  node_state *states;
  heap open;
} fly_grid;

fly_grid *fly_build(const uint8_t *blocked, int sx, int sy, int sz) {
  static const uint32_t COST[] = {0, ONE, FACE, SPACE};
  fly_grid *grid = malloc(sizeof *grid);
  *grid =
      (fly_grid){.sx = sx, .sy = sy, .blocked = blocked, .states = calloc((size_t)sx * sy * sz, sizeof(node_state))};
  for (int m = 0; m < NEIGHBOURS; m++) {
    int dx = m % 3 - 1;
    int dy = m / 3 % 3 - 1;
    int dz = m / 9 - 1;
    grid->offset[m] = dx + sx * (dy + sy * dz);
    grid->cost[m] = COST[abs(dx) + abs(dy) + abs(dz)];
    for (int part = 0; part < 8; part++) {
      int x = part % 2 * dx;
      int y = part / 2 % 2 * dy;
      int z = part / 4 * dz;
      grid->needs[m] |= 1u << (CENTRE + x + 3 * y + 9 * z);
    }
  }
  return grid;
}

static inline int max_of(int a, int b) {
  return a > b ? a : b;
}

static inline int min_of(int a, int b) {
  return a < b ? a : b;
}

/* The octile distance in three dimensions. */
static uint32_t heuristic(int dx, int dy, int dz) {
  int a = abs(dx);
  int b = abs(dy);
  int c = abs(dz);
  int most = max_of(max_of(a, b), c);
  int least = min_of(min_of(a, b), c);
  return most * ONE + (a + b + c - most - least) * (FACE - ONE) + least * (SPACE - FACE);
}

/* The cheapest cost, or -1. */
double fly_search(fly_grid *grid, int from, int goal) {
  grid->stamp += 2;
  uint32_t open = grid->stamp;
  uint32_t closed = open + 1;
  int gx = goal % grid->sx;
  int gy = goal / grid->sx % grid->sy;
  int gz = goal / grid->sx / grid->sy;

  grid->open.size = 0;
  grid->states[from] = (node_state){0, open};
  heap_push(&grid->open, from);
  while (grid->open.size > 0) {
    int n = (int)(heap_pop(&grid->open) & CELL_MASK);
    if (grid->states[n].stamp == closed) {
      continue;
    }
    if (n == goal) {
      return (double)grid->states[n].g / ONE;
    }
    grid->states[n].stamp = closed;

    int x = n % grid->sx - gx;
    int y = n / grid->sx % grid->sy - gy;
    int z = n / grid->sx / grid->sy - gz;
    uint32_t blocked = 0;
    for (int m = 0; m < NEIGHBOURS; m++) {
      blocked |= (uint32_t)grid->blocked[n + grid->offset[m]] << m;
    }
    for (int m = 0; m < NEIGHBOURS; m++) {
      if (blocked & grid->needs[m]) {
        continue;
      }
      uint32_t to = n + grid->offset[m];
      uint32_t cost = grid->states[n].g + grid->cost[m];
      if (grid->states[to].stamp >= open && grid->states[to].g <= cost) {
        continue;
      }
      uint64_t h = heuristic(x + m % 3 - 1, y + m / 3 % 3 - 1, z + m / 9 - 1);
      grid->states[to] = (node_state){cost, open};
      heap_push(&grid->open, ((cost + h) << F_SHIFT) | (h >> H_DROPPED_BITS << H_SHIFT) | to);
    }
  }
  return -1;
}
