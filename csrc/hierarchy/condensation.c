#include "hierarchy/condensation.h"

#include "base/components.h"
#include "base/platform.h"
#include "base/tuning.h"

enum { TARJAN_VALUES_PER_NODE = 4 };

/* The summary's gate, which is made if need be. None without memory. */
static uint32_t gate_of(vp_memory *memory, vp_condensation *condensation, uint32_t number) {
  vp_summary *summary = &condensation->summaries.list.items[number];
  if (summary->gate == VP_REACH_NONE) {
    summary->gate = vp_component_add(memory, &condensation->graph);
    if (summary->gate != VP_REACH_NONE) {
      condensation->graph.components.items[summary->gate] = (vp_component){.members = 1, .gate_of = number};
    }
  }
  return summary->gate;
}

static uint32_t label_index(const vp_condensation *condensation, uint32_t number, uint32_t region) {
  const vp_summary *summary = &condensation->summaries.list.items[number];
  VP_ASSERT(region < summary->region_count);
  return summary->first_label + region;
}

static size_t item_count(const vp_condensation *condensation) {
  return (size_t)condensation->labels.count + condensation->graph.components.count + condensation->graph.edges.count;
}

static void discard_scratch(vp_memory *memory, vp_condensation *condensation) {
  VP_DISCARD(memory, condensation->edges);
  VP_DISCARD(memory, condensation->pairs);
  VP_DISCARD(memory, condensation->nodes);
  VP_DISCARD(memory, condensation->numbers);
}

/* The strongly connected components of the graph whose edges are `pairs`. Gives each node's, which lie in `numbers`,
 * with room for as many values again after them. NULL without memory. */
static uint32_t *find_components(vp_memory *memory, vp_condensation *condensation, uint32_t node_count,
                                 uint32_t *component_count) {
  const vp_node_pair *pairs = condensation->pairs.items;
  uint32_t pair_count = condensation->pairs.count;
  size_t values = (size_t)node_count * (TARJAN_VALUES_PER_NODE + 2) + 1 + pair_count;
  if (!VP_RESERVE(memory, condensation->numbers, values)) {
    return NULL;
  }
  uint32_t *component = condensation->numbers.items;
  uint32_t *scratch = component + node_count;
  uint32_t *first = scratch + (size_t)node_count * TARJAN_VALUES_PER_NODE;
  uint32_t *targets = first + node_count + 1;

  /* A counting sort. Each node's edges are written from their end backwards, which leaves where they start. */
  memset(first, 0, ((size_t)node_count + 1) * sizeof *first);
  for (uint32_t i = 0; i < pair_count; i++) {
    first[pairs[i].from]++;
  }
  for (uint32_t node = 1; node <= node_count; node++) {
    first[node] += first[node - 1];
  }
  for (uint32_t i = 0; i < pair_count; i++) {
    first[pairs[i].from]--;
    targets[first[pairs[i].from]] = pairs[i].to;
  }

  *component_count = vp_find_components((vp_digraph){first, targets, node_count}, component, scratch);
  return component;
}

/* ---- Labelling all ----
 * The nodes are the regions, numbered as their labels are. */

static bool number_regions(vp_memory *memory, vp_condensation *condensation) {
  uint32_t count = 0;
  for (uint32_t number = 1; number < condensation->summaries.list.count; number++) {
    vp_summary *summary = &condensation->summaries.list.items[number];
    summary->first_label = count;
    count += summary->region_count;
  }
  VP_DISCARD(memory, condensation->labels);
  if (!VP_RESERVE(memory, condensation->labels, (size_t)count + 1)) {
    return false;
  }
  condensation->labels.count = count;
  return true;
}

static void prefetch_summary(const vp_summary *summary) {
  if (summary->rows) {
    VP_PREFETCH(summary->edges.first);
    vp_prefetch_all(summary->records, VP_REACH_PREFETCH_BYTES);
    vp_prefetch_all(summary->edges.targets, VP_REACH_PREFETCH_BYTES);
  }
}

/* Lists the edges between regions in `pairs`, and those to gates in `to_gates`, as a region and a summary. */
static bool list_all_pairs(const vp_profile *profile, vp_condensation *condensation, vp_node_pairs *to_gates) {
  vp_memory *memory = &profile->world->memory;
  uint32_t count = condensation->summaries.list.count;
  condensation->pairs.count = 0;
  for (uint32_t number = 1; number < count; number++) {
    if (number + 1 < count) {
      prefetch_summary(&condensation->summaries.list.items[number + 1]);
    }
    condensation->edges.count = 0;
    if (!vp_summary_list_edges(profile, &condensation->summaries, number, &condensation->edges)) {
      return false;
    }

    for (uint32_t i = 0; i < condensation->edges.count; i++) {
      vp_summary_edge edge = condensation->edges.items[i];
      bool to_gate = edge.to_region == VP_GATE_REGION;
      vp_node_pair pair = {label_index(condensation, number, edge.from_region),
                           to_gate ? edge.to_summary : label_index(condensation, edge.to_summary, edge.to_region)};
      vp_node_pairs *list = to_gate ? to_gates : &condensation->pairs;
      if (!VP_PUSH(memory, *list, pair)) {
        return false;
      }
    }
  }
  return true;
}

static bool build_graph(vp_memory *memory, vp_condensation *condensation, const vp_node_pairs *to_gates) {
  vp_component_graph *graph = &condensation->graph;
  uint32_t *labels = condensation->labels.items;
  uint32_t count;
  const uint32_t *component = find_components(memory, condensation, condensation->labels.count, &count);
  if (!component || !vp_component_graph_reset(memory, graph, count)) {
    return false;
  }
  for (uint32_t region = 0; region < condensation->labels.count; region++) {
    labels[region] = component[region] + 1;
    graph->components.items[labels[region]].members++;
  }

  for (uint32_t i = 0; i < condensation->pairs.count; i++) {
    vp_node_pair pair = condensation->pairs.items[i];
    if (labels[pair.from] != labels[pair.to] &&
        !vp_component_connect(memory, graph, labels[pair.from], labels[pair.to])) {
      return false;
    }
  }
  for (uint32_t i = 0; i < to_gates->count; i++) {
    uint32_t gate = gate_of(memory, condensation, to_gates->items[i].to);
    if (gate == VP_REACH_NONE || !vp_component_connect(memory, graph, labels[to_gates->items[i].from], gate)) {
      return false;
    }
  }
  return true;
}

bool vp_condensation_label(const vp_profile *profile, vp_condensation *condensation) {
  vp_memory *memory = &profile->world->memory;
  if (!vp_summary_table_renumber(memory, &condensation->summaries) || !number_regions(memory, condensation)) {
    return false;
  }

  vp_node_pairs to_gates = {0};
  bool labelled = list_all_pairs(profile, condensation, &to_gates) && build_graph(memory, condensation, &to_gates);
  VP_DISCARD(memory, to_gates);
  discard_scratch(memory, condensation);
  condensation->exact = true;
  condensation->items_when_labelled = item_count(condensation);
  return labelled;
}

/* ---- Patching one tile ----
 * The nodes are its regions, and after them the components that they meet. `nodes` has the component of each. */

/* The node of a component. False without memory, which a component of none stands for too. */
static bool node_of_component(vp_memory *memory, vp_condensation *condensation, uint32_t region_count,
                              uint32_t component, uint32_t *node) {
  for (*node = region_count; *node < condensation->nodes.count; *node += 1) {
    if (condensation->nodes.items[*node] == component) {
      return true;
    }
  }
  return component != VP_REACH_NONE && VP_PUSH(memory, condensation->nodes, component);
}

static bool node_of_region(vp_memory *memory, vp_condensation *condensation, uint32_t patched, uint32_t number,
                           uint32_t region, uint32_t *node) {
  if (number == patched && region != VP_GATE_REGION) {
    *node = region;
    return true;
  }
  uint32_t component = region == VP_GATE_REGION ? gate_of(memory, condensation, number)
                                                : condensation->labels.items[label_index(condensation, number, region)];
  uint32_t region_count = condensation->summaries.list.items[patched].region_count;
  return node_of_component(memory, condensation, region_count, component, node);
}

/* Turns `edges`, which leave one summary, into pairs, and empties it. */
static bool add_pairs(vp_memory *memory, vp_condensation *condensation, uint32_t patched, uint32_t source) {
  for (uint32_t i = 0; i < condensation->edges.count; i++) {
    vp_summary_edge edge = condensation->edges.items[i];
    vp_node_pair pair;
    if (!node_of_region(memory, condensation, patched, source, edge.from_region, &pair.from) ||
        !node_of_region(memory, condensation, patched, edge.to_summary, edge.to_region, &pair.to) ||
        !VP_PUSH(memory, condensation->pairs, pair)) {
      return false;
    }
  }
  condensation->edges.count = 0;
  return true;
}

static bool list_pairs_around(const vp_profile *profile, vp_condensation *condensation, uint32_t patched) {
  vp_memory *memory = &profile->world->memory;
  vp_summary_table *table = &condensation->summaries;
  uint32_t region_count = table->list.items[patched].region_count;
  if (!VP_RESERVE(memory, condensation->nodes, (size_t)region_count + 1)) {
    return false;
  }
  condensation->nodes.count = region_count;
  condensation->pairs.count = 0;
  condensation->edges.count = 0;

  if (!vp_summary_list_edges(profile, table, patched, &condensation->edges) ||
      !add_pairs(memory, condensation, patched, patched)) {
    return false;
  }
  for (uint32_t i = table->list.items[patched].first_source; i != VP_REACH_NONE; i = table->sources.items[i].next) {
    uint32_t source = table->sources.items[i].summary;
    if (!vp_summary_list_edges_into(profile, table, source, patched, &condensation->edges) ||
        !add_pairs(memory, condensation, patched, source)) {
      return false;
    }
  }
  return true;
}

/* A region joins the largest component that it is on a cycle with, or else gets a new one. */
static bool label_regions(vp_memory *memory, vp_condensation *condensation, uint32_t patched) {
  vp_component_graph *graph = &condensation->graph;
  vp_summary *summary = &condensation->summaries.list.items[patched];
  uint32_t *nodes = condensation->nodes.items;
  uint32_t cycle_count;
  uint32_t *cycle_of = find_components(memory, condensation, condensation->nodes.count, &cycle_count);
  if (!cycle_of) {
    return false;
  }

  uint32_t *chosen = cycle_of + condensation->nodes.count;
  memset(chosen, 0, cycle_count * sizeof *chosen);
  for (uint32_t node = summary->region_count; node < condensation->nodes.count; node++) {
    uint32_t *best = &chosen[cycle_of[node]];
    if (graph->components.items[nodes[node]].members > graph->components.items[*best].members) {
      *best = nodes[node];
    }
  }

  summary->first_label = condensation->labels.count;
  for (uint32_t region = 0; region < summary->region_count; region++) {
    uint32_t *component = &chosen[cycle_of[region]];
    if (*component == VP_REACH_NONE) {
      *component = vp_component_add(memory, graph);
    }
    if (*component == VP_REACH_NONE || !VP_PUSH(memory, condensation->labels, *component)) {
      return false;
    }
    nodes[region] = *component;
    graph->components.items[*component].members++;
  }
  return true;
}

static void remove_old_labels(vp_condensation *condensation, vp_summary *summary) {
  for (uint32_t region = 0; region < summary->region_count; region++) {
    vp_component_remove_member(&condensation->graph, condensation->labels.items[summary->first_label + region]);
  }
  if (summary->gate != VP_REACH_NONE) {
    vp_component_remove_member(&condensation->graph, summary->gate);
    summary->gate = VP_REACH_NONE;
  }
}

bool vp_condensation_patch(vp_profile *profile, bool backward, vp_condensation *condensation, uint32_t number,
                           vp_tile *tile) {
  vp_memory *memory = &profile->world->memory;
  vp_summary *summary = &condensation->summaries.list.items[number];
  remove_old_labels(condensation, summary);
  vp_summary_fill(profile, backward, summary, tile);
  if (!list_pairs_around(profile, condensation, number) || !label_regions(memory, condensation, number)) {
    return false;
  }

  const uint32_t *nodes = condensation->nodes.items;
  for (uint32_t i = 0; i < condensation->pairs.count; i++) {
    vp_node_pair pair = condensation->pairs.items[i];
    if (!vp_component_connect(memory, &condensation->graph, nodes[pair.from], nodes[pair.to])) {
      return false;
    }
  }
  return true;
}

bool vp_condensation_invalidate(vp_memory *memory, vp_condensation *condensation, uint32_t number) {
  vp_summary *summary = &condensation->summaries.list.items[number];
  VP_ASSERT(summary->state == VP_SUMMARY_VALID);
  vp_summary_clear(memory, &condensation->summaries, summary);
  condensation->exact = false;

  uint32_t gate = gate_of(memory, condensation, number);
  if (gate == VP_REACH_NONE) {
    return false;
  }
  for (uint32_t region = 0; region < summary->region_count; region++) {
    uint32_t component = condensation->labels.items[summary->first_label + region];
    if (!vp_component_connect(memory, &condensation->graph, component, gate)) {
      return false;
    }
  }
  return true;
}

/* ---- Size ---- */

bool vp_condensation_overgrown(const vp_condensation *condensation) {
  return item_count(condensation) > VP_REACH_GROWTH_FACTOR * condensation->items_when_labelled + VP_REACH_GROWTH_SLACK;
}

size_t vp_condensation_size(const vp_condensation *condensation) {
  return vp_summary_table_size(&condensation->summaries) + vp_component_graph_size(&condensation->graph) +
         vp_alloc_size(condensation->labels.items);
}

void vp_condensation_free(vp_memory *memory, vp_condensation *condensation) {
  vp_summary_table_free(memory, &condensation->summaries);
  vp_component_graph_free(memory, &condensation->graph);
  VP_DISCARD(memory, condensation->labels);
  discard_scratch(memory, condensation);
}
