#include "hierarchy/component_graph.h"

/* ---- The graph ---- */

bool vp_component_graph_reset(vp_memory *memory, vp_component_graph *graph, uint32_t count) {
  vp_component_graph_free(memory, graph);
  if (!VP_RESERVE(memory, graph->components, (size_t)count + 1)) {
    return false;
  }
  graph->components.count = count + 1;
  memset(graph->components.items, 0, graph->components.count * sizeof(vp_component));
  return VP_PUSH(memory, graph->edges, (vp_component_edge){0});
}

void vp_component_graph_free(vp_memory *memory, vp_component_graph *graph) {
  VP_DISCARD(memory, graph->components);
  VP_DISCARD(memory, graph->edges);
  VP_DISCARD(memory, graph->queue);
  VP_DISCARD(memory, graph->gates);
  *graph = (vp_component_graph){0};
}

size_t vp_component_graph_size(const vp_component_graph *graph) {
  return vp_alloc_size(graph->components.items) + vp_alloc_size(graph->edges.items) +
         vp_alloc_size(graph->queue.items) + vp_alloc_size(graph->gates.items);
}

uint32_t vp_component_add(vp_memory *memory, vp_component_graph *graph) {
  uint32_t number = graph->components.count;
  return VP_PUSH(memory, graph->components, (vp_component){0}) ? number : VP_REACH_NONE;
}

bool vp_component_connect(vp_memory *memory, vp_component_graph *graph, uint32_t from, uint32_t to) {
  VP_ASSERT(from != VP_REACH_NONE && to != VP_REACH_NONE);
  vp_component *source = &graph->components.items[from];
  if (from == to || graph->edges.items[source->first_edge].to == to) {
    return true;
  }

  VP_ASSERT(source->gate_of == VP_REACH_NONE);
  if (!VP_PUSH(memory, graph->edges, (vp_component_edge){to, source->first_edge})) {
    return false;
  }
  source->first_edge = graph->edges.count - 1;
  graph->start = VP_REACH_NONE;
  return true;
}

void vp_component_remove_member(vp_component_graph *graph, uint32_t component) {
  VP_ASSERT(graph->components.items[component].members > 0);
  graph->components.items[component].members--;
  graph->start = VP_REACH_NONE;
}

/* ---- The search ---- */

static bool begin_search(vp_memory *memory, vp_component_graph *graph, uint32_t start) {
  /* A search takes a stamp for each expansion, and they must not wrap around. */
  if (graph->stamp > UINT32_MAX / 2) {
    for (uint32_t i = 0; i < graph->components.count; i++) {
      graph->components.items[i].mark = 0;
    }
    graph->stamp = 0;
  }

  graph->stamp++;
  graph->first_stamp = graph->stamp;
  graph->components.items[start].mark = graph->stamp;
  graph->start = start;
  graph->expanded = 0;
  graph->queue.count = 0;
  graph->gates.count = 0;
  return VP_PUSH(memory, graph->queue, start);
}

/* A component without edges is not queued. */
static bool enqueue(vp_memory *memory, vp_component_graph *graph, uint32_t number) {
  const vp_component *component = &graph->components.items[number];
  if (component->gate_of != VP_REACH_NONE) {
    return VP_PUSH(memory, graph->gates, component->gate_of);
  }
  return component->first_edge == VP_REACH_NONE || VP_PUSH(memory, graph->queue, number);
}

static bool expand_next(vp_memory *memory, vp_component_graph *graph) {
  uint32_t *link = &graph->components.items[graph->queue.items[graph->expanded]].first_edge;
  graph->expanded++;
  graph->stamp++;

  while (*link != VP_REACH_NONE) {
    vp_component_edge *edge = &graph->edges.items[*link];
    vp_component *target = &graph->components.items[edge->to];
    if (target->members == 0 || target->mark == graph->stamp) {
      *link = edge->next;
      continue;
    }
    if (target->mark < graph->first_stamp && !enqueue(memory, graph, edge->to)) {
      return false;
    }
    target->mark = graph->stamp;
    link = &edge->next;
  }
  return true;
}

vp_component_result vp_component_search(vp_memory *memory, vp_component_graph *graph, uint32_t start, uint32_t goal,
                                        uint32_t most_gates) {
  VP_ASSERT(start != VP_REACH_NONE);
  if (start == goal) {
    return VP_COMPONENT_REACHED;
  }

  bool has_memory = graph->start == start || begin_search(memory, graph, start);
  while (has_memory) {
    if (graph->components.items[goal].mark >= graph->first_stamp) {
      return VP_COMPONENT_REACHED;
    }
    if (graph->expanded == graph->queue.count) {
      return VP_COMPONENT_EXHAUSTED;
    }
    if (graph->gates.count > most_gates) {
      return VP_COMPONENT_GAVE_UP;
    }
    has_memory = expand_next(memory, graph);
  }
  graph->start = VP_REACH_NONE;
  return VP_COMPONENT_GAVE_UP;
}
