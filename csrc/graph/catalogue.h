/* The lists of arcs that a kind's charts of plain ground share. A few thousand describe any terrain, where each chart
 * would hold dozens of its own. An arc's number is that of its move in the program.
 *
 * Lists are only ever added, and keep their places. A full edition is copied into a larger one, and lasts as long as
 * the charts that read it. */
#ifndef VP_GRAPH_CATALOGUE_H
#define VP_GRAPH_CATALOGUE_H

#include "graph/chart.h"

/* A set of moves is one word. */
enum { VP_CATALOGUE_MOVES = 64 };

typedef struct vp_edition {
  vp_refs refs;
  uint32_t series; /* the same for the editions of one catalogue */
  uint32_t *pool;
  vp_arc arcs[];
} vp_edition;

/* Under the world's lock; all zero at first. */
typedef struct {
  vp_edition *edition;
  uint32_t used, room; /* of its pool */
  struct vp_listing {
    uint32_t low, high; /* the set of moves */
    uint32_t list;      /* 0 marks a free entry */
  } * listings;
  uint32_t count, capacity;
} vp_catalogue;

void vp_edition_release(vp_memory *memory, vp_edition *edition);
void vp_catalogue_free(vp_memory *memory, vp_catalogue *catalogue);

#endif
