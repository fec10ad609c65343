#include "base/components.h"

#include <string.h>

/* A node's lowlink is UNSEEN at first, then the lowest preorder number that it is known to reach, and at last
 * FINISHED | its component. That is above every preorder number, so an arc into a finished component lowers nothing. */
#define UNSEEN 0u
#define FINISHED 0x80000000u

typedef struct {
  uint32_t *lowlink; /* by node */

  /* The depth-first path, by depth: each node, its next arc, and its preorder number, which counts from 1. */
  uint32_t *path, *next_arc, *preorder;
  uint32_t depth;

  /* The nodes that have been seen and have no component yet. */
  uint32_t *stack;
  uint32_t stack_size;

  uint32_t seen_count, component_count;
} tarjan_state;

static void enter(tarjan_state *state, const vp_digraph *graph, uint32_t node) {
  VP_ASSERT(node < graph->count && state->stack_size < graph->count);
  state->seen_count++;
  state->lowlink[node] = state->seen_count;

  state->stack[state->stack_size] = node;
  state->stack_size++;

  state->path[state->depth] = node;
  state->next_arc[state->depth] = graph->first[node];
  state->preorder[state->depth] = state->seen_count;
  state->depth++;
}

/* A node that reaches nothing earlier than itself is the root of a component: itself and all above it on the stack. */
static void leave(tarjan_state *state, uint32_t node) {
  state->depth--;
  if (state->lowlink[node] != state->preorder[state->depth]) {
    return;
  }

  uint32_t member;
  do {
    VP_ASSERT(state->stack_size > 0);
    state->stack_size--;
    member = state->stack[state->stack_size];
    state->lowlink[member] = FINISHED | state->component_count;
  } while (member != node);
  state->component_count++;
}

/* The arc that leads to a new node is read again on the way back, which is when that node's lowlink is taken over. */
static void search_from(tarjan_state *state, const vp_digraph *graph, uint32_t root) {
  enter(state, graph, root);
  while (state->depth) {
    uint32_t node = state->path[state->depth - 1];
    uint32_t arc = state->next_arc[state->depth - 1];
    uint32_t end = graph->first[node + 1];
    uint32_t lowlink = state->lowlink[node];
    for (; arc < end; arc++) {
      uint32_t target_lowlink = state->lowlink[graph->targets[arc]];
      if (target_lowlink == UNSEEN) {
        break;
      }
      lowlink = target_lowlink < lowlink ? target_lowlink : lowlink;
    }
    state->lowlink[node] = lowlink;
    state->next_arc[state->depth - 1] = arc;

    if (arc < end) {
      enter(state, graph, graph->targets[arc]);
    } else {
      leave(state, node);
    }
  }
}

/* Turns the nodes' final lowlinks into component numbers that ascend with each component's lowest node. */
static void renumber(uint32_t *component, uint32_t node_count, uint32_t *numbers, uint32_t component_count) {
  const uint32_t unnumbered = UINT32_MAX;
  for (uint32_t i = 0; i < component_count; i++) {
    numbers[i] = unnumbered;
  }

  uint32_t next_number = 0;
  for (uint32_t node = 0; node < node_count; node++) {
    VP_ASSERT(component[node] & FINISHED);
    uint32_t *number = &numbers[component[node] & ~FINISHED];
    if (*number == unnumbered) {
      *number = next_number;
      next_number++;
    }
    component[node] = *number;
  }
  VP_ASSERT(next_number == component_count);
}

uint32_t vp_find_components(vp_digraph graph, uint32_t *component, uint32_t *scratch) {
  VP_ASSERT(graph.count < FINISHED);
  size_t count = graph.count;
  tarjan_state state = {.lowlink = component,
                        .path = scratch,
                        .next_arc = scratch + count,
                        .preorder = scratch + 2 * count,
                        .stack = scratch + 3 * count};
  memset(state.lowlink, UNSEEN, count * sizeof *state.lowlink);

  for (uint32_t node = 0; node < count; node++) {
    if (state.lowlink[node] == UNSEEN) {
      search_from(&state, &graph, node);
    }
  }

  renumber(component, graph.count, scratch, state.component_count);
  return state.component_count;
}
