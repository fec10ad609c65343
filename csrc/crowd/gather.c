#include "crowd/gather.h"

#include "base/status.h"
#include "crowd/local_search.h"
#include "crowd/way.h"

static bool stays_put(const vp_member *member) {
  bool is_passing = !member->agent && vp_dot(member->velocity, member->velocity) > 0;
  return member->is_fixed ? !is_passing && !(member->agent && member->is_adrift) : member->is_resting;
}

/* ---- When to gather ---- */

/* By a fixed body, or by one whose own goal it is too. Anyone else is asked to give way. */
static bool is_goal_taken(const vp_member *member) {
  const vp_members *near = &member->crowd->near;
  vp_hull goal = vp_hull_at(member->size, vp_goal_of(member));
  vp_list_neighbours(member, &goal, 0);
  for (uint32_t i = 0; i < near->count; i++) {
    const vp_member *other = near->items[i];
    bool is_there = stays_put(other) && vp_hulls_overlap(&goal, &other->claim);
    if (is_there && (other->is_fixed || vp_hull_meets(&goal, other->size, vp_goal_of(other)))) {
      return true;
    }
  }
  return false;
}

/* Whether the other is there for the member's goal. */
static bool is_of_gathering(const vp_member *member, const vp_member *other) {
  if (!stays_put(other)) {
    return false;
  }
  if (other->is_fixed) {
    return vp_hull_meets(&other->claim, member->size, vp_goal_of(member));
  }
  return vp_share_goal(member, other);
}

bool vp_gathers_behind(const vp_member *member, const vp_member *other) {
  if (vp_is_giving_way(member)) {
    return false;
  }
  if (member->is_gathering) {
    return stays_put(other);
  }
  return is_of_gathering(member, other) && is_goal_taken(member);
}

bool vp_gathers_beside(const vp_member *member, const vp_member *other) {
  if (vp_is_giving_way(member) || !vp_share_goal(member, other) || !is_goal_taken(member)) {
    return false;
  }
  if (member->is_gathering && !vp_is_giving_way(other)) {
    return true;
  }
  const vp_members *near = &member->crowd->near;
  vp_hull around = vp_hull_at((vp_body_size){member->size.half_width + 2, member->size.height}, member->feet);
  vp_list_neighbours(member, &around, 0);
  for (uint32_t i = 0; i < near->count; i++) {
    if (vp_hulls_overlap(&around, &near->items[i]->claim) && is_of_gathering(member, near->items[i])) {
      return true;
    }
  }
  return false;
}

bool vp_sees_gathering(const vp_member *member) {
  const vp_members *near = &member->crowd->near;
  if (member->is_gathering || member->claimed == vp_way_length(member) ||
      vp_apart(member->feet, vp_goal_of(member)) > VP_CROWD_FARTHEST_REJOIN) {
    return false;
  }
  vp_hull room = vp_room_for_step(member, member->claimed);
  vp_list_neighbours(member, &room, 0);
  for (uint32_t i = 0; i < near->count; i++) {
    if (vp_hulls_overlap(&room, &near->items[i]->claim) && is_of_gathering(member, near->items[i])) {
      return is_goal_taken(member);
    }
  }
  return false;
}

/* ---- Where to ---- */

static double price_move(vp_local_search *search, const vp_local_move *move) {
  const vp_members *near = &search->member->crowd->near;
  double price = 0;
  for (uint32_t i = 0; i < near->count; i++) {
    const vp_member *other = near->items[i];
    if (vp_is_in_way(other, search->member, &move->room)) {
      price = vp_most(price, stays_put(other) || search->member->is_resting ? HUGE_VAL : VP_CROWD_COST_OF_QUEUE);
    }
  }
  return price;
}

/* Whether another that gathers is nearer to the place, and is making for it. */
static bool is_spoken_for(const vp_member *member, vp_point feet) {
  const vp_members *near = &member->crowd->near;
  vp_hull body = vp_hull_at(member->size, feet);
  for (uint32_t i = 0; i < near->count; i++) {
    const vp_member *other = near->items[i];
    if (other->is_gathering && !vp_is_giving_way(other) && other->way.count > 0 &&
        vp_hull_meets(&body, other->size, vp_feet_of(&other->way.items[other->way.count - 1])) &&
        vp_apart(other->feet, feet) < vp_apart(member->feet, feet)) {
      return true;
    }
  }
  return false;
}

static double score_place(vp_local_search *search, const vp_local_node *node) {
  double score = node->cost + VP_CROWD_WORTH_OF_NEARNESS * vp_apart(node->feet, search->target);
  if (node->parent == VP_NO_ITEM) {
    return score;
  }
  return score < search->best && !is_spoken_for(search->member, node->feet) ? score + VP_CROWD_LEAST_GAIN : HUGE_VAL;
}

vp_status vp_gather(vp_member *member) {
  vp_local_search search = {.member = member,
                            .price = price_move,
                            .score = score_place,
                            .target = vp_goal_of(member),
                            .pull = VP_CROWD_PULL_OF_GOAL,
                            .rate = 1,
                            .best = HUGE_VAL,
                            .work = member->is_resting ? VP_CROWD_GLANCE_WORK : VP_CROWD_GATHER_WORK};
  vp_status status = vp_search_locally(&search);
  if (status == VP_OK && member->crowd->route.count > 1) {
    VP_TRY(vp_take_route(member));
  } else if (status != VP_OK && status != VP_NOT_FOUND) {
    return status;
  } else {
    vp_drop_way(member);
  }

  member->is_gathering = true;
  if (vp_way_length(member) == 0) {
    vp_mark_arrived(member);
  }
  return VP_OK;
}
