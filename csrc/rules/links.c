/* The world's links, as far as one agent may take them. Whether their ends are places is for the caller to see. */
#include "rules/links.h"

#include "world/world.h"

static bool end_forbidden(const vp_world *world, const vp_feature *link, vp_pos end) {
  for (uint32_t i = 0; i < world->zones.count; i++) {
    const vp_feature *zone = &world->zones.items[i];
    if (vp_box_has(zone->box, end) && vp_zone_forbids(zone->zone.forbid_all, zone->capabilities, link->capabilities)) {
      return true;
    }
  }
  return false;
}

bool vp_list_directed_links(vp_world *world, const vp_rules *rules, vp_box box, bool ending, vp_directed_links *list) {
  bool listed = true;
  list->count = 0;
  vp_lock(world);
  for (uint32_t i = 0; listed && i < world->links.count; i++) {
    const vp_feature *link = &world->links.items[i];
    for (int back = 0; listed && back <= link->link.both_ways; back++) {
      vp_directed_link directed_link = {back ? link->box.max : link->box.min, back ? link->box.min : link->box.max,
                                        link->cost, link->action};
      if (!vp_box_has(box, ending ? directed_link.to : directed_link.from) ||
          vp_same(directed_link.from, directed_link.to)) {
        continue;
      }
      if (vp_list_holds(rules->can, link->capabilities) && !end_forbidden(world, link, directed_link.to)) {
        listed = VP_PUSH(&world->memory, *list, directed_link);
      }
    }
  }
  vp_unlock(world);
  return listed;
}
