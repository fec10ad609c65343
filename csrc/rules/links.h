#ifndef VP_RULES_LINKS_H
#define VP_RULES_LINKS_H

#include "rules/rules.h"

/* A link in one direction, that this agent may take. */
typedef struct {
  vp_pos from, to;
  uint32_t cost;
  vp_symbol action;
} vp_directed_link;

typedef VP_ARRAY(vp_directed_link) vp_directed_links;

/* Takes the lock, and lists those that start in the box or, with `ending`, end in it. False without memory. */
bool vp_list_directed_links(vp_world *world, const vp_rules *rules, vp_box box, bool ending, vp_directed_links *list);

#endif
