/* The world's links (off-grid connections, such as teleporters) as directed arcs that one agent may take: it has their
 * capabilities, and no zone forbids their end. The caller checks that the agent can be at both ends. */
#ifndef VP_RULES_LINKS_H
#define VP_RULES_LINKS_H

#include "rules/rules.h"

typedef struct {
  vp_pos from, to;
  uint32_t cost;
  vp_symbol action;
} vp_directed_link;

typedef VP_ARRAY(vp_directed_link) vp_directed_links;

/* Replaces the list with the links that start in the box or, with `ending`, end in it. It takes the world's lock.
 * False without memory. */
bool vp_list_directed_links(vp_world *world, const vp_rules *rules, vp_box box, bool ending, vp_directed_links *list);

#endif
