#include "crowd/detour.h"

#include "base/status.h"
#include "crowd/local_search.h"
#include "crowd/turns.h"
#include "crowd/way.h"

/* The cosine up to which two go different ways. */
static const double SAME_WAY = 0.6;

typedef struct {
  vp_local_search search;
  vp_pos end;
  bool weighs_passages;
} detour_search;

/* ---- Prices ---- */

static double cost_of_delay(const vp_member *member) {
  return member->delay * member->speed;
}

static bool goes_same_way(vp_point from, vp_point to, const vp_claim_request *room) {
  return vp_dot(vp_direction(from, to), vp_direction(room->from, room->to)) > SAME_WAY;
}

static vp_point heading_of(const vp_member *member) {
  uint32_t count = vp_steps_within(member, VP_CROWD_LOOKAHEAD);
  return count > 0 ? vp_between_points(member->feet, vp_feet_of(vp_step_ahead(member, count - 1)))
                   : (vp_point){0, 0, 0};
}

/* Going round such a one gains nothing, and would turn a line that others can pass into a plug. */
static bool is_ahead_in_queue(const vp_member *member, const vp_member *other) {
  return !vp_is_giving_way(other) && !other->is_gathering && (member->is_queued || !other->is_queued) &&
         vp_dot(heading_of(member), heading_of(other)) > 0;
}

static double price_of_standing(const vp_member *member, const vp_member *other) {
  if (other->is_resting && member->is_gathering) {
    return VP_CROWD_MOST_WORK;
  }
  return is_ahead_in_queue(member, other) ? 0 : VP_CROWD_COST_OF_PUSHING;
}

static double price_of_moving(const vp_member *member, const vp_member *other, const vp_local_move *move) {
  if (move->from->seconds > VP_CROWD_FORECAST_SECONDS || !vp_hulls_overlap(move->room.wanted, &other->extent)) {
    return 0;
  }

  vp_point first = vp_forecast(other, vp_most(0, move->from->seconds - VP_CROWD_MARGIN_SECONDS));
  vp_point last = vp_forecast(other, move->to->seconds + VP_CROWD_MARGIN_SECONDS);
  vp_hull passed = vp_hull_swept(other->size, first, last);
  if (!vp_hulls_overlap(&passed, move->room.wanted)) {
    return 0;
  }
  if (!goes_same_way(first, last, &move->room)) {
    return VP_CROWD_COST_OF_MEETING;
  }

  /* One that goes the same way matters only if it is caught up with. */
  vp_hull at_end = vp_hull_at(member->size, move->room.to);
  return vp_hull_meets(&at_end, other->size, vp_forecast(other, move->to->seconds)) ? VP_CROWD_COST_OF_QUEUE : 0;
}

static bool is_moving(const vp_member *member) {
  if (!member->agent) {
    return vp_dot(member->velocity, member->velocity) > 0;
  }
  return member->claimed > 0 && !vp_is_immovable(member);
}

static double price_of_others(const vp_member *member, const vp_local_move *move) {
  const vp_members *near = &member->crowd->near;
  double of_fixed = 0;
  double of_standing = 0;
  double of_moving = 0;
  for (uint32_t i = 0; i < near->count; i++) {
    const vp_member *other = near->items[i];
    if (is_moving(other)) {
      of_moving =
          of_moving < VP_CROWD_COST_OF_MEETING ? vp_most(of_moving, price_of_moving(member, other, move)) : of_moving;
    } else if (!vp_is_in_way(other, member, &move->room)) {
      continue;
    } else if (vp_is_immovable(other)) {
      of_fixed = VP_CROWD_COST_OF_FIXED_BODY + cost_of_delay(member) / 2;
    } else {
      of_standing += price_of_standing(member, other);
    }
  }
  return of_fixed + of_standing + of_moving;
}

/* The wait counts once for each passage. */
static double price_of_passage(const vp_member *member, const vp_local_move *move) {
  vp_passage_use use = vp_use_of_move(member->crowd, move->from->cell, move->to->cell);
  move->to->is_contended = use != VP_PASSAGE_FREE;
  double wait = move->to->is_contended && !move->from->is_contended ? cost_of_delay(member) : 0;
  return wait + (use == VP_PASSAGE_OPPOSED ? VP_CROWD_COST_OF_MEETING : 0);
}

static double price_move(vp_local_search *search, const vp_local_move *move) {
  double price = price_of_others(search->member, move);
  return ((detour_search *)search)->weighs_passages ? price + price_of_passage(search->member, move) : price;
}

static double price_nothing(vp_local_search *search, const vp_local_move *move) {
  (void)search;
  (void)move;
  return 0;
}

static double score_end(vp_local_search *search, const vp_local_node *node) {
  return vp_same(node->cell, ((detour_search *)search)->end) ? node->cost : HUGE_VAL;
}

/* ---- The way as it is ---- */

/* One past the last step, of the first `most`, that a detour may replace. */
static uint32_t end_of_replaceable(const vp_member *member, uint32_t most) {
  uint32_t count = vp_steps_within(member, most);
  uint32_t end = member->claimed;
  while (end < count && !(vp_step_ahead(member, end)->flags & VP_STEP_PATHS_OWN)) {
    end++;
  }
  return end;
}

/* The least that a cell's length costs in the steps from `first` to before `end`. */
static double rate_of(const vp_member *member, uint32_t first, uint32_t end) {
  double rate = HUGE_VAL;
  for (uint32_t i = first; i < end; i++) {
    const vp_way_step *step = vp_step_ahead(member, i);
    double length = vp_apart(vp_feet_of(vp_step_before(member, i)), vp_feet_of(step));
    if (length > 0 && step->cost > 0) {
      rate = vp_least(rate, step->cost / (VP_ONE * length));
    }
  }
  return rate < HUGE_VAL ? rate : 1;
}

/* Prices the unclaimed steps before `end`, and gives one past the last that has a price, or 0. */
static uint32_t price_steps(detour_search *detour, uint32_t end, double *total) {
  const vp_member *member = detour->search.member;
  vp_local_node from = vp_local_start(member);
  uint32_t end_of_priced = 0;
  for (uint32_t i = member->claimed; i < end; i++) {
    const vp_way_step *step = vp_step_ahead(member, i);
    vp_local_node to = {.cell = step->cell, .feet = vp_feet_of(step)};
    to.seconds = from.seconds + vp_apart(from.feet, to.feet) / member->speed;
    vp_hull body = vp_hull_at(member->size, from.feet);
    vp_hull room = vp_hull_swept(member->size, from.feet, to.feet);
    vp_list_neighbours(member, &room, 0);
    double price =
        price_move(&detour->search, &(vp_local_move){&from, &to, {&body, &room, from.feet, from.feet, to.feet}});
    *total += price;
    end_of_priced = price > 0 ? i + 1 : end_of_priced;
    from = to;
  }
  return end_of_priced;
}

static double cost_of_steps(detour_search *detour, uint32_t end) {
  const vp_member *member = detour->search.member;
  double cost = 0;
  price_steps(detour, end, &cost);
  for (uint32_t i = member->claimed; i < end; i++) {
    const vp_way_step *step = vp_step_ahead(member, i);
    cost += step->cost / (VP_ONE * detour->search.rate);
    if (i > 0) {
      cost += vp_cost_of_turning(vp_step_before(member, i - 1)->cell, vp_step_before(member, i)->cell, step->cell);
    }
  }
  return cost;
}

/* ---- Searching ---- */

static detour_search new_search(vp_member *member, uint32_t work) {
  return (detour_search){
      .search = {.member = member, .price = price_move, .score = score_end, .pull = 1, .best = HUGE_VAL, .work = work}};
}

static void aim_at(detour_search *detour, const vp_way_step *step) {
  detour->end = step->cell;
  detour->search.target = vp_feet_of(step);
}

/* Replaces the unclaimed steps before `end` with a cheaper route. VP_NOT_FOUND if it finds none. */
static vp_status improve(detour_search *detour, uint32_t end) {
  vp_member *member = detour->search.member;
  if (end < member->claimed + 1) {
    return VP_NOT_FOUND;
  }
  aim_at(detour, vp_step_ahead(member, end - 1));
  detour->search.rate = rate_of(member, member->claimed, end);
  detour->search.best = cost_of_steps(detour, end) - VP_CROWD_LEAST_GAIN;
  VP_TRY(vp_search_locally(&detour->search));
  return vp_splice_route(member, end - 1);
}

/* It runs at every step, so it first makes sure with one look-up that anyone is near at all. */
static bool is_alone(const vp_member *member, uint32_t end) {
  vp_hull ahead = vp_hull_at(member->size, vp_end_of_claim(member));
  for (uint32_t i = member->claimed; i < end; i++) {
    vp_hull_extend(&ahead, member->size, vp_feet_of(vp_step_ahead(member, i)));
  }
  vp_list_neighbours(member, &ahead, 0);
  return member->crowd->near.count == 0;
}

vp_status vp_look_ahead(vp_member *member) {
  vp_crowd *crowd = member->crowd;
  uint32_t end = end_of_replaceable(member, (uint32_t)vp_max(VP_CROWD_LOOKAHEAD, (int32_t)member->claimed + 2));
  if (crowd->clock < member->detour_at || crowd->work_left <= 0 || end == member->claimed || is_alone(member, end)) {
    return VP_OK;
  }

  /* A large body needs more steps to get back in line. */
  uint32_t extra = (uint32_t)(2 * member->size.half_width);
  detour_search detour = new_search(member, VP_CROWD_DETOUR_WORK * (1 + extra));
  uint32_t end_of_priced = price_steps(&detour, end, &(double){0});
  if (end_of_priced == 0) {
    return VP_OK;
  }
  vp_status status = improve(&detour, end_of_replaceable(member, end_of_priced + VP_CROWD_DETOUR_STEPS + extra));
  if (status != VP_OK && status != VP_NOT_FOUND) {
    return status;
  }
  member->detour_at = crowd->clock + (status == VP_OK ? VP_CROWD_ASK_SECONDS : VP_CROWD_DETOUR_SECONDS);
  return VP_OK;
}

vp_status vp_seek_other_way(vp_member *member) {
  vp_crowd *crowd = member->crowd;
  if (crowd->clock < member->other_way_at || crowd->other_way_work_left <= 0) {
    return VP_OK;
  }
  double work = vp_least(VP_CROWD_OTHER_WAY_WORK * (1 + member->delay), VP_CROWD_MOST_WORK);
  detour_search detour = new_search(member, (uint32_t)work);
  detour.weighs_passages = true;
  uint32_t beyond = member->has_passage ? member->passage_end : 0;
  int64_t work_left = crowd->work_left;
  vp_status status = improve(&detour, end_of_replaceable(member, beyond + VP_CROWD_OTHER_WAY_STEPS));
  crowd->other_way_work_left -= work_left - crowd->work_left;
  crowd->work_left = work_left;
  if (status != VP_OK && status != VP_NOT_FOUND) {
    return status;
  }
  member->other_way_at = crowd->clock + VP_CROWD_RETRY_SECONDS + member->delay / 4;
  return VP_OK;
}

/* ---- Back to the path ---- */

/* Of the steps before `end`. */
static uint32_t nearest_step(const vp_member *member, uint32_t end) {
  vp_point place = vp_feet_of(vp_step_before(member, member->claimed));
  uint32_t nearest = member->claimed;
  double least = HUGE_VAL;
  for (uint32_t i = member->claimed; i < end; i++) {
    double distance = vp_apart(place, vp_feet_of(vp_step_ahead(member, i)));
    if (distance < least) {
      nearest = i;
      least = distance;
    }
  }
  return nearest;
}

/* The member's way goes on with the step that it passed last, which need not be near. */
static vp_status find_way_back(vp_member *member) {
  vp_crowd *crowd = member->crowd;
  uint32_t count = vp_steps_within(member, member->claimed + VP_CROWD_LONGEST_PASSAGE);
  uint32_t end = member->claimed + 1;
  while (end < count && !(vp_step_ahead(member, end)->flags & VP_STEP_PATHS_OWN)) {
    end++;
  }

  uint32_t last = nearest_step(member, end);
  const vp_way_step *start = vp_step_before(member, member->claimed);
  uint32_t nearest = vp_step_ahead(member, last)->index;
  if (vp_same(start->cell, vp_step_ahead(member, last)->cell)) {
    crowd->route.count = 0;
    return VP_PUSH(vp_memory_of(member), crowd->route, *start) ? vp_splice_route(member, last) : VP_NO_MEMORY;
  }
  if (vp_apart(vp_feet_of(start), vp_feet_of(vp_step_ahead(member, last))) > VP_CROWD_FARTHEST_REJOIN) {
    return VP_NOT_FOUND;
  }

  last = (uint32_t)vp_min((int32_t)last + VP_CROWD_DETOUR_STEPS, (int32_t)end - 1);
  detour_search detour = new_search(member, VP_CROWD_OTHER_WAY_WORK);
  aim_at(&detour, vp_step_ahead(member, last));
  detour.search.rate = rate_of(member, member->claimed + 1, last + 1);
  vp_status status = vp_search_locally(&detour.search);
  if (status == VP_NOT_FOUND) {
    detour.search.price = price_nothing;
    detour.search.work = VP_CROWD_REJOIN_WORK;
    status = vp_search_locally(&detour.search);
  }
  VP_TRY(status);
  VP_TRY(vp_splice_route(member, last));
  member->passed = nearest > member->passed ? nearest - 1 : member->passed;
  return VP_OK;
}

vp_status vp_rejoin_path(vp_member *member) {
  VP_ASSERT(!member->is_joined && member->passed < member->path.count);
  member->way.count = member->claimed;
  member->next = member->passed;
  member->is_joined = true;
  vp_status status = find_way_back(member);
  member->is_joined = status == VP_OK;
  return status;
}
