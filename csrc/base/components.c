#include "base/components.h"

#include <string.h>

#define DONE 0x80000000u

/* `low` is 0 for a node not yet seen, then the lowest order that it reaches, then DONE | its component. */
typedef struct {
  uint32_t *low, *trail, *cursor, *order, *open;
  uint32_t depth, open_count, seen, found;
} walk;

static void enter(walk *w, const vp_digraph *graph, uint32_t node) {
  w->trail[w->depth] = w->open[w->open_count++] = node;
  w->cursor[w->depth] = graph->first[node];
  w->order[w->depth++] = w->low[node] = ++w->seen;
}

static void leave(walk *w, uint32_t node) {
  if (w->low[node] != w->order[--w->depth]) {
    return;
  }
  do {
    w->low[w->open[--w->open_count]] = DONE | w->found;
  } while (w->open[w->open_count] != node);
  w->found++;
}

static void explore(walk *w, const vp_digraph *graph) {
  while (w->depth) {
    uint32_t node = w->trail[w->depth - 1];
    uint32_t arc = w->cursor[w->depth - 1];
    uint32_t end = graph->first[node + 1];
    uint32_t low = w->low[node];
    for (uint32_t beyond; arc < end && (beyond = w->low[graph->targets[arc]]); arc++) {
      low = beyond < low ? beyond : low;
    }
    w->low[node] = low;
    w->cursor[w->depth - 1] = arc;
    if (arc < end) {
      enter(w, graph, graph->targets[arc]);
    } else {
      leave(w, node);
    }
  }
}

uint32_t vp_find_components(vp_digraph graph, uint32_t *component, uint32_t *scratch) {
  size_t count = graph.count;
  walk w = {component, scratch, scratch + count, scratch + 2 * count, scratch + 3 * count, 0, 0, 0, 0};
  memset(component, 0, count * sizeof *component);
  for (uint32_t node = 0; node < count; node++) {
    if (component[node]) {
      continue;
    }
    enter(&w, &graph, node);
    explore(&w, &graph);
  }
  uint32_t *number = memset(scratch, 0, w.found * sizeof *scratch);
  uint32_t numbered = 0;
  for (uint32_t node = 0; node < count; node++) {
    uint32_t *own = &number[component[node] & ~DONE];
    if (!*own) {
      *own = ++numbered;
    }
    component[node] = *own - 1;
  }
  return numbered;
}
