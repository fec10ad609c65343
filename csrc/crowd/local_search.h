/* A bounded best-first search over single cells, from the end of a member's claim, by the moves that the crowd may have
 * it make. It takes only moves that can be undone, so a member can always get back to its path.
 *
 * Its user prices the others that a move would meet, and scores the nodes as ends. The search stops once the next
 * node's cost and estimate are no better than the best score, or when its work is spent. */
#ifndef VP_CROWD_LOCAL_SEARCH_H
#define VP_CROWD_LOCAL_SEARCH_H

#include "crowd/neighbours.h"

typedef struct vp_local_search vp_local_search;

/* One move that is being considered. The crowd's `near` lists the others round it. */
typedef struct {
  const vp_local_node *from;
  vp_local_node *to;
  vp_claim_request room;
} vp_local_move;

/* A user's own struct starts with this. Costs are in units of `rate`. */
struct vp_local_search {
  vp_member *member;
  double (*price)(vp_local_search *search, const vp_local_move *move); /* added to its cost; HUGE_VAL forbids it */
  double (*score)(vp_local_search *search, const vp_local_node *node); /* HUGE_VAL if the route may not end there */
  vp_point target;
  double pull; /* the estimate is this many times the distance to the target */
  double rate; /* what a cell's length costs the agent here */
  double best; /* a score has to be lower than this */
  uint32_t work;
};

/* VP_OK with the best route in the crowd's `route`, the start among them; or VP_NOT_FOUND. */
vp_status vp_search_locally(vp_local_search *search);

/* The node at which a search starts. */
vp_local_node vp_local_start(const vp_member *member);

/* What turning costs between two moves. */
double vp_cost_of_turning(vp_pos first, vp_pos second, vp_pos third);

#endif
