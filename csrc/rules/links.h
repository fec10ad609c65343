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

/* While it stays the same, so do the lists. Ids only grow, so the last one and the count tell a set of links. */
typedef struct {
  uint64_t zone_changes;
  uint32_t count;
  vp_id last_id;
} vp_links_version;

/* It takes the world's lock. */
vp_links_version vp_links_version_of(vp_world *world);

static inline bool vp_links_versions_equal(vp_links_version a, vp_links_version b) {
  return a.zone_changes == b.zone_changes && a.count == b.count && a.last_id == b.last_id;
}

#endif
