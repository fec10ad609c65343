#include "crowd/plan.h"

#include "base/status.h"
#include "crowd/detour.h"
#include "crowd/gather.h"
#include "crowd/give_way.h"
#include "crowd/ground.h"
#include "crowd/neighbours.h"
#include "crowd/turns.h"
#include "crowd/way.h"
#include "path/check.h"

static bool is_on_paths_own_move(const vp_member *member) {
  return member->claimed > 0 && (member->way.items[0].flags & VP_STEP_PATHS_OWN);
}

/* ---- Footing ---- */

/* A new path may start where no node is, or near a body that none carries. The host then gets the body there. */
static vp_status head_for_start(vp_member *member) {
  vp_way_step start = member->path.items[0];
  if (!member->is_fresh || member->passed > 0 || member->claimed > 0 ||
      vp_apart(member->feet, vp_feet_of(&start)) > VP_CROWD_LONGEST_CLAIM) {
    member->is_lost = true;
    return VP_OK;
  }
  member->way.count = 0;
  start.flags = VP_STEP_PATHS_OWN;
  if (!VP_PUSH(vp_memory_of(member), member->way, start)) {
    return VP_NO_MEMORY;
  }
  member->at = start;
  member->next = 1;
  member->is_joined = true;
  member->is_adrift = false;
  member->is_fresh = false;
  member->is_centred = false;
  member->is_new_way = true;
  return VP_OK;
}

vp_status vp_anchor_member(vp_member *member) {
  VP_ASSERT(member->is_adrift && member->claimed == 0);
  vp_way_step footing;
  vp_status status = vp_find_footing(member, &footing);
  if (status == VP_NOT_FOUND) {
    bool may_yet_land = !member->is_fresh && member->stalled < VP_CROWD_RETRY_SECONDS;
    return may_yet_land ? VP_OK : head_for_start(member);
  }
  VP_TRY(status);
  member->is_lost |= member->is_gathering && vp_apart(vp_feet_of(&member->at), member->feet) > VP_CROWD_FARTHEST_RETURN;
  member->at = footing;
  member->is_adrift = false;
  member->is_centred = vp_apart(member->feet, vp_feet_of(&footing)) < VP_CROWD_HEADWAY;
  member->stalled = 0;
  vp_measure_claim(member);
  return VP_OK;
}

/* ---- Keeping the way sound ---- */

/* After an edit nearby, its next steps are surveyed again. */
static void heed_edits(vp_member *member) {
  const vp_world *world = member->crowd->world;
  if (member->checked_at == world->changes) {
    return;
  }
  uint32_t count = member->way.count + (vp_way_length(member) > member->way.count ? 1 : 0);
  vp_box cells = {member->at.cell, member->at.cell};
  for (uint32_t i = 0; i < count && !(vp_step_ahead(member, i)->flags & VP_STEP_PATHS_OWN); i++) {
    cells = vp_box_union(cells, (vp_box){vp_step_ahead(member, i)->cell, vp_step_ahead(member, i)->cell});
  }
  vp_box ahead = vp_box_around(vp_at(0, 0, 0), VP_CROWD_QUEUE_STEPS);
  vp_box chunks = vp_box_chunks(vp_box_grow(vp_box_grow(cells, ahead), member->agent->profile->rules.place_reach));
  if (world->stamp_of_all > member->checked_at || vp_chunks_changed_since(world, chunks, member->checked_at)) {
    member->at.flags &= VP_STEP_PATHS_OWN;
    for (uint32_t i = 0; i < vp_steps_within(member, count + VP_CROWD_LONGEST_PASSAGE); i++) {
      vp_step_ahead(member, i)->flags &= ~(uint32_t)VP_STEP_SURVEYED;
    }
    member->is_edited = true;
  }
  member->checked_at = world->changes;
}

/* A broken move of the crowd's own is planned anew. One of the path is left to the host, which has to mend the path. */
static vp_status survey_next_steps(vp_member *member) {
  VP_TRY(vp_survey(member, member->claimed + 1));
  uint32_t count = vp_steps_within(member, member->claimed + 1);
  for (uint32_t i = 0; i < count; i++) {
    uint32_t flags = vp_step_ahead(member, i)->flags;
    if (flags & VP_STEP_PATHS_OWN) {
      break;
    }
    if ((flags & VP_STEP_BROKEN) && i < member->way.count) {
      vp_set_adrift(member);
      break;
    }
  }
  return VP_OK;
}

static bool is_touching(const vp_member *member) {
  const vp_members *near = &member->crowd->near;
  vp_body_size grown = {member->size.half_width + VP_CROWD_HEADWAY, member->size.height + 2 * VP_CROWD_HEADWAY};
  vp_hull body = vp_hull_at(grown, vp_moved(member->feet, (vp_point){0, -1, 0}, VP_CROWD_HEADWAY));
  vp_list_neighbours(member, &body, 0);
  for (uint32_t i = 0; i < near->count; i++) {
    if (vp_hull_meets(&body, near->items[i]->size, near->items[i]->feet)) {
      return true;
    }
  }
  return false;
}

/* A body that has caught on a corner starts its move again from the middle of its cell. */
static vp_status watch_headway(vp_member *member) {
  if (member->claimed == 0 || member->stalled < VP_CROWD_SNAG_SECONDS || is_on_paths_own_move(member)) {
    return VP_OK;
  }
  if (!member->is_snagged && (member->way.items[0].flags & VP_STEP_STEERED)) {
    vp_halt(member);
    member->is_snagged = true;
    return vp_claim_centre(member);
  }
  if (member->stalled > member->patience) {
    member->is_stuck = !is_touching(member);
    member->is_snagged = false;
    vp_set_adrift(member);
  }
  return VP_OK;
}

/* A fixed body takes no heed of claims, so those that it has walked into have to stop. */
static void stop_those_in_way(const vp_member *fixed) {
  const vp_members *near = &fixed->crowd->near;
  vp_hull body = vp_hull_at(fixed->size, fixed->feet);
  vp_list_neighbours(fixed, &body, 0);
  for (uint32_t i = 0; i < near->count; i++) {
    vp_member *other = near->items[i];
    if (other->claimed == 0 || !vp_hulls_overlap(&body, &other->claim) ||
        vp_hull_meets(&body, other->size, other->feet)) {
      continue;
    }
    other->is_hindered = true;
    if (other->way.items[0].flags & VP_STEP_STEERED) {
      vp_halt(other);
    }
  }
}

/* ---- Choosing the way ---- */

static vp_status rejoin(vp_member *member) {
  vp_status status = vp_rejoin_path(member);
  if (status == VP_NOT_FOUND) {
    return member->claimed > 0 ? VP_OK : head_for_start(member);
  }
  VP_TRY(status);
  member->is_fresh = false;
  if (vp_way_length(member) > 0) {
    return VP_OK;
  }
  if (!member->is_centred && vp_apart(member->feet, vp_goal_of(member)) > member->reach) {
    member->next = member->path.count - 1;
    member->path.items[member->next].flags = 0;
    return VP_OK;
  }
  vp_mark_arrived(member);
  return VP_OK;
}

static vp_status close_in(vp_member *member) {
  vp_crowd *crowd = member->crowd;
  if (vp_way_length(member) > 0 || crowd->clock < member->gather_at || (member->is_resting && crowd->work_left <= 0)) {
    return VP_OK;
  }
  if (member->is_resting) {
    VP_TRY(vp_get_room(member));
  }
  if (vp_same(member->at.cell, member->path.items[member->path.count - 1].cell)) {
    vp_mark_arrived(member);
    return VP_OK;
  }
  return vp_gather(member);
}

static vp_status find_way(vp_member *member) {
  if (vp_is_giving_way(member) && (member->is_new_way || member->crowd->clock >= member->review_at)) {
    vp_review_giving_way(member);
    member->review_at = member->crowd->clock + VP_CROWD_SETTLE_SECONDS;
  }
  if (member->is_joined || member->is_lost || vp_is_giving_way(member) || is_on_paths_own_move(member)) {
    return VP_OK;
  }
  return member->is_gathering ? close_in(member) : rejoin(member);
}

static vp_status settle_way(vp_member *member) {
  VP_TRY(vp_survey(member, member->claimed + 1));
  VP_TRY(vp_find_passage(member));
  VP_TRY(vp_neighbours_relist(member));
  VP_TRY(vp_seek_turn(member));
  member->is_new_way = false;
  return VP_OK;
}

static vp_status look_ahead(vp_member *member) {
  VP_TRY(survey_next_steps(member));
  if (member->is_adrift) {
    return VP_OK;
  }
  if (!vp_is_giving_way(member) && !is_on_paths_own_move(member)) {
    VP_TRY(vp_sees_gathering(member) ? vp_gather(member) : vp_look_ahead(member));
  }
  return settle_way(member);
}

/* ---- Claiming ---- */

static vp_member *blocker_of_move(const vp_member *member, vp_point to) {
  vp_point from = vp_end_of_claim(member);
  vp_hull wanted = member->claim;
  if (vp_is_claimable(from, to)) {
    vp_hull_extend(&wanted, member->size, to);
  } else {
    wanted = vp_hull_at(member->size, to);
  }
  vp_claim_request request = {&member->claim, &wanted, vp_place_of(member), from, to};
  bool is_still_there = member->blocker && vp_is_in_way(member->blocker, member, &request);
  return is_still_there ? member->blocker : vp_find_blocker(member, &request);
}

static bool wants_more(const vp_member *member) {
  uint32_t claimed = member->claimed;
  if (claimed == vp_way_length(member) || claimed == VP_CROWD_MOST_CLAIMED || vp_is_kept_free(member, claimed)) {
    return false;
  }
  if (claimed == 0) {
    return true;
  }
  double ahead = VP_CROWD_CLAIM_AHEAD + 2 * member->speed * member->crowd->dt;
  vp_point to_end = vp_between_points(member->feet, vp_end_of_claim(member));
  bool would_enter = member->has_passage && !member->has_turn && claimed >= member->passage_first;
  return vp_dot(to_end, to_end) < ahead * ahead && !would_enter &&
         !(member->way.items[claimed - 1].flags & VP_STEP_PATHS_OWN);
}

/* Those who wait for a turn keep a lane apart, so that the other side can get through between them. */
static bool would_close_lane(const vp_member *member) {
  const vp_members *near = &member->crowd->near;
  vp_point to = vp_feet_of(vp_step_ahead(member, member->claimed));
  vp_body_size with_lane = {member->size.half_width + ceil(2 * member->size.half_width) - VP_CROWD_HEADWAY,
                            member->size.height};
  vp_hull room = vp_hull_at(with_lane, to);
  vp_list_neighbours(member, &room, 0);
  for (uint32_t i = 0; i < near->count; i++) {
    const vp_member *other = near->items[i];
    vp_point place = vp_end_of_claim(other);
    if (other->is_queued && vp_hull_meets(&room, other->size, place) &&
        vp_apart(to, place) < vp_apart(vp_end_of_claim(member), place)) {
      return true;
    }
  }
  return false;
}

static vp_status claim_ahead(vp_member *member) {
  while (wants_more(member) && !(member->is_queued && would_close_lane(member))) {
    VP_TRY(vp_survey(member, member->claimed + 1));
    vp_way_step *step = vp_step_ahead(member, member->claimed);
    if (step->flags & VP_STEP_BROKEN) {
      member->is_new_way |= member->claimed < member->way.count;
      step->flags |= member->claimed < member->way.count ? 0 : VP_STEP_PATHS_OWN;
    }
    bool is_possible = (step->flags & (VP_STEP_BROKEN | VP_STEP_PATHS_OWN)) != VP_STEP_BROKEN;
    member->blocker = is_possible ? blocker_of_move(member, vp_feet_of(step)) : NULL;
    if (member->blocker || !is_possible) {
      return VP_OK;
    }
    VP_TRY(vp_claim_step(member));
    if (member->claimed == 1 || member->claimed >= VP_CROWD_LOOKAHEAD) {
      VP_TRY(vp_neighbours_relist(member));
    }
  }
  member->blocker = NULL;
  return VP_OK;
}

/* One that stands beside the middle of its cell would be in the way of two lanes. */
static vp_status take_middle(vp_member *member) {
  if (member->is_centred || member->stalled < VP_CROWD_DETOUR_SECONDS || member->is_resting) {
    return VP_OK;
  }
  if (blocker_of_move(member, vp_feet_of(&member->at))) {
    return VP_OK;
  }
  VP_TRY(vp_claim_centre(member));
  return vp_neighbours_relist(member);
}

static vp_status try_detours(vp_member *member) {
  if (vp_is_giving_way(member)) {
    return VP_OK;
  }
  if (member->blocker && member->claimed == 0) {
    VP_TRY(vp_look_ahead(member));
  }
  bool is_shut_out = member->has_passage || (member->blocker && vp_is_immovable(member->blocker));
  if (!member->is_new_way && (member->is_queued || (is_shut_out && member->delay > VP_CROWD_DETOUR_SECONDS))) {
    VP_TRY(vp_seek_other_way(member));
  }
  if (!member->is_new_way) {
    return VP_OK;
  }
  VP_TRY(settle_way(member));
  return claim_ahead(member);
}

static vp_status get_on(vp_member *member) {
  vp_crowd *crowd = member->crowd;
  if (member->is_queued || (member->blocker && member->claimed == 0)) {
    VP_TRY(try_detours(member));
  }
  if (member->claimed > 0) {
    return VP_OK;
  }
  if (member->blocker && crowd->clock >= member->ask_at) {
    VP_TRY(vp_get_past(member));
    double pause = vp_least(VP_CROWD_ASK_SECONDS * (1 + member->waited), VP_CROWD_DETOUR_SECONDS);
    member->ask_at = vp_most(member->ask_at, crowd->clock + pause);
  }
  return take_middle(member);
}

vp_status vp_plan_member(vp_member *member) {
  if (member->is_fixed) {
    stop_those_in_way(member);
    return VP_OK;
  }
  heed_edits(member);
  if (member->is_edited) {
    VP_TRY(survey_next_steps(member));
    member->is_edited = false;
  }
  VP_TRY(watch_headway(member));
  if (!member->is_adrift) {
    VP_TRY(find_way(member));
  }
  if (member->is_new_way && !member->is_adrift) {
    VP_TRY(look_ahead(member));
  }
  if (member->is_adrift) {
    member->is_fixed = true;
    return VP_OK;
  }
  VP_TRY(vp_seek_turn(member));
  VP_TRY(claim_ahead(member));
  return get_on(member);
}
