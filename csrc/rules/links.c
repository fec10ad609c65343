#include "rules/links.h"

#include "world/world.h"

static bool end_forbidden(const vp_world *world, const vp_rules *rules, const vp_feature *link, vp_pos end) {
  for (uint32_t i = 0; i < world->zones.count; i++) {
    const vp_feature *zone = &world->zones.items[i];
    if (vp_box_has(zone->box, end) && vp_zone_applies(zone, rules->can) &&
        vp_zone_forbids(zone->zone.forbid_all, zone->capabilities, link->capabilities)) {
      return true;
    }
  }
  return false;
}

/* A link's `box` holds its two ends, unsorted. */
static vp_directed_link direct(const vp_feature *link, bool reversed) {
  return (vp_directed_link){.from = reversed ? link->box.max : link->box.min,
                            .to = reversed ? link->box.min : link->box.max,
                            .cost = link->cost,
                            .action = link->action};
}

static bool list_while_locked(vp_world *world, const vp_rules *rules, vp_box box, bool ending,
                              vp_directed_links *list) {
  for (uint32_t i = 0; i < world->links.count; i++) {
    const vp_feature *link = &world->links.items[i];
    int directions = link->link.both_ways ? 2 : 1;
    for (int direction = 0; direction < directions; direction++) {
      vp_directed_link directed = direct(link, direction == 1);
      if (!vp_box_has(box, ending ? directed.to : directed.from) || vp_same(directed.from, directed.to)) {
        continue;
      }
      if (!vp_list_holds(rules->can, link->capabilities) || end_forbidden(world, rules, link, directed.to)) {
        continue;
      }
      if (!VP_PUSH(&world->memory, *list, directed)) {
        return false;
      }
    }
  }
  return true;
}

bool vp_list_directed_links(vp_world *world, const vp_rules *rules, vp_box box, bool ending, vp_directed_links *list) {
  list->count = 0;
  vp_lock(world);
  bool listed = list_while_locked(world, rules, box, ending, list);
  vp_unlock(world);
  return listed;
}

vp_links_version vp_links_version_of(vp_world *world) {
  vp_links_version version = {0};
  vp_lock(world);
  if (world->links.count) {
    version.zone_changes = world->zone_changes;
    version.count = world->links.count;
    version.last_id = world->links.items[version.count - 1].id;
  }
  vp_unlock(world);
  return version;
}
