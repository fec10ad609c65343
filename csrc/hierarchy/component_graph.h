/* The upper level of the reach index: a directed graph of components that grows edge by edge, and a breadth-first
 * search on it that is kept and resumed for as long as the graph and the start stay the same.
 *
 * - A component counts its members. One that has none left is dead, and a search unlinks the edges to it, and any
 *   repeated edge, as it meets them.
 * - A gate is a component that stands for a tile, and has no edges. A search lists the gates that it reaches. */
#ifndef VP_HIERARCHY_COMPONENT_GRAPH_H
#define VP_HIERARCHY_COMPONENT_GRAPH_H

#include "base/memory.h"

/* Components, edges and summaries are numbered from 1. This is the number of none. */
enum { VP_REACH_NONE = 0 };

typedef struct {
  uint32_t first_edge, members;
  uint32_t mark;    /* the stamp of the last expansion that led to it */
  uint32_t gate_of; /* a summary, or none */
} vp_component;

typedef struct {
  uint32_t to, next;
} vp_component_edge;

/* All zero at first, and then reset before it is used. */
typedef struct {
  VP_ARRAY(vp_component) components;
  VP_ARRAY(vp_component_edge) edges;

  /* The search. It has reached the components whose marks are at least `first_stamp`. */
  uint32_t start; /* or none */
  uint32_t first_stamp, stamp;
  uint32_t expanded; /* of the queue */
  VP_ARRAY(uint32_t) queue;
  VP_ARRAY(uint32_t) gates; /* the summaries of those that it has reached */
} vp_component_graph;

/* Leaves so many components, without members or edges. False without memory. */
bool vp_component_graph_reset(vp_memory *memory, vp_component_graph *graph, uint32_t count);
void vp_component_graph_free(vp_memory *memory, vp_component_graph *graph);
size_t vp_component_graph_size(const vp_component_graph *graph);

/* Gives a new component without members, or none without memory. */
uint32_t vp_component_add(vp_memory *memory, vp_component_graph *graph);
/* Does nothing if the two are the same. False without memory. */
bool vp_component_connect(vp_memory *memory, vp_component_graph *graph, uint32_t from, uint32_t to);
void vp_component_remove_member(vp_component_graph *graph, uint32_t component);

typedef enum {
  VP_COMPONENT_REACHED,
  VP_COMPONENT_EXHAUSTED, /* `gates` has all that the start reaches */
  VP_COMPONENT_GAVE_UP    /* after more than `most_gates` gates, or without memory */
} vp_component_result;

/* `goal` may be none. */
vp_component_result vp_component_search(vp_memory *memory, vp_component_graph *graph, uint32_t start, uint32_t goal,
                                        uint32_t most_gates);

#endif
