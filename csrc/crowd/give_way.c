#include "crowd/give_way.h"

#include "base/status.h"
#include "crowd/gather.h"
#include "crowd/local_search.h"
#include "crowd/way.h"

/* ---- Trees and ranks ---- */

static vp_member *root_of(vp_member *member) {
  while (member->yields_to) {
    member = member->yields_to;
  }
  return member;
}

/* Whether `member` is the other, or yields to it directly or through others. */
static bool is_under(const vp_member *member, const vp_member *other) {
  while (member && member != other) {
    member = member->yields_to;
  }
  return member != NULL;
}

/* The lower has priority. Tickets leave room below them for one that escapes. */
static uint64_t rank_of(vp_member *member) {
  static const uint64_t AFTER_ALL_TRAVELLERS = UINT64_MAX / 2;
  const vp_member *root = root_of(member);
  if (root->is_escaping) {
    return root->borrowed_rank;
  }
  return 2 * root->ticket + (root->has_arrived ? AFTER_ALL_TRAVELLERS : 0);
}

/* ---- Finding a refuge ---- */

typedef struct {
  vp_local_search search;
  const vp_member *asker;
  bool escapes;        /* it may pass those that it gives way to */
  bool stays_out;      /* it has left a dead end for one that outranks the asker */
  bool met_fixed_body; /* so a failure may not last */
} refuge_search;

/* Lists the room that a member has, and is going to need. */
static vp_status clear_way_of(const vp_member *member) {
  vp_crowd *crowd = member->crowd;
  vp_memory *memory = vp_memory_of(member);
  uint32_t count = vp_steps_within(member, VP_CROWD_CLEARED_STEPS);
  if (!VP_PUSH(memory, crowd->cleared, member->claim)) {
    return VP_NO_MEMORY;
  }
  for (uint32_t i = 0; i < count; i++) {
    if (!VP_PUSH(memory, crowd->cleared, vp_room_for_step(member, i))) {
      return VP_NO_MEMORY;
    }
  }
  return VP_OK;
}

static vp_status list_cleared(const refuge_search *refuge) {
  const vp_member *member = refuge->search.member;
  member->crowd->cleared.count = 0;
  for (const vp_member *above = refuge->asker; above; above = above->yields_to) {
    VP_TRY(clear_way_of(above));
  }
  return refuge->stays_out ? clear_way_of(member->beneficiary) : VP_OK;
}

static bool is_cleared(const vp_member *member, vp_point feet) {
  const vp_crowd *crowd = member->crowd;
  vp_hull body = vp_hull_at(member->size, feet);
  for (uint32_t i = 0; i < crowd->cleared.count; i++) {
    if (vp_hulls_overlap(&body, &crowd->cleared.items[i])) {
      return true;
    }
  }
  return false;
}

static double price_move(vp_local_search *search, const vp_local_move *move) {
  refuge_search *refuge = (refuge_search *)search;
  const vp_members *near = &search->member->crowd->near;
  double price = 0;
  for (uint32_t i = 0; i < near->count; i++) {
    const vp_member *other = near->items[i];
    if (!vp_is_in_way(other, search->member, &move->room)) {
      continue;
    }
    refuge->met_fixed_body |= vp_is_immovable(other);
    bool is_barred = vp_is_immovable(other) || (!refuge->escapes && is_under(refuge->asker, other));
    double cost = other->claimed > 0 ? VP_CROWD_COST_OF_QUEUE : VP_CROWD_COST_OF_PUSHING;
    price += is_barred ? HUGE_VAL : cost;
  }
  return price;
}

/* Whether another stands there, or is going to. */
static bool is_taken(const vp_member *member, vp_point feet) {
  const vp_members *near = &member->crowd->near;
  vp_hull body = vp_hull_at(member->size, feet);
  for (uint32_t i = 0; i < near->count; i++) {
    const vp_member *other = near->items[i];
    bool has_refuge = other->yields_to && other->way.count > 0;
    vp_point place = has_refuge ? vp_feet_of(&other->way.items[other->way.count - 1]) : other->feet;
    if ((has_refuge || other->claimed == 0) && vp_hull_meets(&body, other->size, place)) {
      return true;
    }
  }
  return false;
}

/* An escape has to end where there is room to pass, or it would only drive the others before it. The same goes for one
 * that stays out, since the dead end would be its nearest refuge. */
static double score_refuge(vp_local_search *search, const vp_local_node *node) {
  const refuge_search *refuge = (refuge_search *)search;
  const vp_member *member = search->member;
  bool is_start = node->parent == VP_NO_ITEM;
  vp_point feet = is_start ? vp_feet_of(&member->at) : node->feet;
  if ((node->is_narrow && (refuge->escapes || refuge->stays_out)) || is_cleared(member, feet)) {
    return HUGE_VAL;
  }
  if (is_start) {
    vp_hull body = vp_hull_at(member->size, node->feet);
    vp_hull room = vp_hull_swept(member->size, node->feet, feet);
    double price = price_move(search, &(vp_local_move){.room = {&body, &room, node->feet, node->feet, feet}});
    return member->is_centred ? HUGE_VAL : price;
  }

  double narrow = node->is_narrow ? VP_CROWD_COST_OF_NARROW_REFUGE : 0;
  return node->cost + narrow + (is_taken(member, feet) ? VP_CROWD_COST_OF_TAKEN_REFUGE + 2 * narrow : 0);
}

/* Makes the route to a refuge the member's way. VP_NOT_FOUND if it has none. */
static vp_status go_to_refuge(refuge_search *refuge) {
  vp_member *member = refuge->search.member;
  vp_way_steps *route = &member->crowd->route;
  VP_TRY(vp_search_locally(&refuge->search));
  bool stays_in_cell = route->count == 1;
  vp_way_step middle = {.cell = member->at.cell, .index = VP_OFF_PATH, .action = VP_WORD_START};
  vp_set_feet(&middle, vp_feet_of(&member->at));
  if (stays_in_cell && !VP_PUSH(vp_memory_of(member), *route, middle)) {
    return VP_NO_MEMORY;
  }
  VP_TRY(vp_take_route(member));

  member->contested = member->feet;
  for (uint32_t i = 0; i < member->way.count; i++) {
    vp_point feet = vp_feet_of(&member->way.items[i]);
    member->contested = is_cleared(member, feet) ? feet : member->contested;
  }
  member->is_escaping = false;
  member->ask_at = 0;
  return VP_OK;
}

/* ---- Asking ---- */

void vp_stop_giving_way(vp_member *member) {
  vp_drop_way(member);
  member->yields_to = NULL;
  member->is_escaping = false;
  member->gather_at = member->crowd->clock + VP_CROWD_DETOUR_SECONDS;
}

/* The root goes to the back of the line, so that the next try is another. */
static void refuse(vp_member *member, vp_member *root, bool may_pass) {
  vp_crowd *crowd = member->crowd;
  vp_member *loser = root->is_escaping && root->beneficiary ? root->beneficiary : root;
  if (member->yields_to) {
    vp_stop_giving_way(member);
  }
  if (root->is_escaping) {
    vp_stop_giving_way(root);
    root->beneficiary = NULL;
  }
  loser->refusals += may_pass ? 0 : 1;
  loser->is_stuck = loser->refusals >= VP_CROWD_MOST_REFUSALS && !loser->has_arrived;
  crowd->last_ticket++;
  loser->ticket = crowd->last_ticket;
}

static uint32_t depth_of(const vp_member *member) {
  uint32_t depth = 0;
  for (; member->yields_to; member = member->yields_to) {
    depth++;
  }
  return depth;
}

static vp_status ask(vp_member *asker, vp_member *member) {
  VP_ASSERT(member->claimed == 0 && !member->is_fixed && !is_under(asker, member));
  vp_crowd *crowd = asker->crowd;
  vp_member *root = root_of(asker);
  if (depth_of(asker) >= VP_CROWD_LONGEST_CHAIN) {
    return VP_OK;
  }
  refuge_search refuge = {.asker = asker};
  refuge.stays_out =
      member->beneficiary && member->borrowed_rank < rank_of(asker) && !is_under(asker, member->beneficiary);
  refuge.search =
      (vp_local_search){member, price_move, score_refuge, .rate = 1, .best = HUGE_VAL, .work = VP_CROWD_REFUGE_WORK};
  VP_TRY(list_cleared(&refuge));
  vp_status status = go_to_refuge(&refuge);
  if (status == VP_NOT_FOUND && !root->is_escaping) {
    refuge.escapes = true;
    status = go_to_refuge(&refuge);
  }
  if (status == VP_NOT_FOUND) {
    refuse(member, root, refuge.met_fixed_body);
    asker->ask_at = crowd->clock + VP_CROWD_RETRY_SECONDS;
    return VP_OK;
  }
  VP_TRY(status);

  member->yields_to = refuge.escapes ? NULL : asker;
  if (refuge.escapes) {
    member->is_escaping = true;
    member->borrowed_rank = rank_of(root) - 1;
    member->beneficiary = root;
    member->return_at = crowd->clock + VP_CROWD_COURTESY_SECONDS;
  }
  asker->detour_at = crowd->clock + VP_CROWD_RETRY_SECONDS;
  return VP_OK;
}

/* ---- The wait-for graph ---- */

/* For whom a member that stands is waiting, or NULL. */
static vp_member *awaited_by(const vp_member *member) {
  if (member->claimed > 0 || member->is_fixed || member->is_queued) {
    return NULL;
  }
  return member->way.count == 0 && member->yields_to ? member->yields_to : member->blocker;
}

/* Whether the member is held up by what holds up the end of its chain, so that getting past would gain nothing. */
static bool is_in_queue_of(const vp_member *member, const vp_member *end) {
  if (vp_is_giving_way(member) || (member->has_turn && end->is_queued)) {
    return false;
  }
  vp_hull obstruction = end->claim;
  if (!vp_is_immovable(end) && end->passage_first < vp_way_length(end)) {
    obstruction = vp_hull_at(end->size, vp_feet_of(vp_step_ahead(end, end->passage_first)));
  }
  return vp_way_meets(member, &obstruction, VP_CROWD_CLEARED_STEPS);
}

static bool insists(vp_member *member, vp_member *blocker) {
  bool is_behind = !vp_is_giving_way(member) && !vp_is_giving_way(blocker) && vp_share_goal(member, blocker);
  if (is_behind || rank_of(member) >= rank_of(blocker)) {
    return false;
  }
  if (vp_is_giving_way(blocker) || member->waited > VP_CROWD_OVERTAKE_SECONDS) {
    return true;
  }
  vp_point wanted = vp_direction(member->feet, vp_feet_of(vp_step_ahead(member, 0)));
  bool is_same_way = (member->has_turn && blocker->has_turn && member->passage_first > 0) ||
                     (vp_way_length(blocker) > 0 &&
                      vp_dot(wanted, vp_direction(blocker->feet, vp_feet_of(vp_step_ahead(blocker, 0)))) > 0);
  return !is_same_way && (vp_is_giving_way(member) || member->waited > VP_CROWD_INSIST_SECONDS);
}

/* For a blocker that stands, and has somewhere to go or someone to wait for. */
static bool has_priority(vp_member *member, vp_member *blocker) {
  uint64_t best_rank = UINT64_MAX;
  vp_member *end = blocker;
  for (uint32_t i = 0; i < VP_CROWD_LONGEST_CHAIN && end != member && awaited_by(end); i++) {
    uint64_t rank = rank_of(end);
    best_rank = rank < best_rank ? rank : best_rank;
    end = awaited_by(end);
  }
  if (end == member) {
    return rank_of(member) <= best_rank;
  }
  if (vp_is_immovable(end) || (end->is_queued && end->claimed == 0)) {
    return !is_in_queue_of(member, end);
  }
  return insists(member, blocker);
}

static bool must_ask(vp_member *member, vp_member *blocker) {
  if (vp_way_length(blocker) == 0) {
    bool is_for_another = blocker->yields_to && root_of(blocker) != root_of(member);
    return !is_for_another || has_priority(member, blocker);
  }
  return !is_under(blocker, member) && has_priority(member, blocker);
}

vp_status vp_get_past(vp_member *member) {
  vp_member *blocker = member->blocker;
  VP_ASSERT(blocker && member->claimed == 0);
  if (vp_gathers_behind(member, blocker)) {
    return vp_gather(member);
  }

  bool is_standing = blocker->claimed == 0 && !blocker->is_fixed;
  if (member->yields_to && (vp_is_immovable(blocker) || (is_standing && is_under(member, blocker)))) {
    return ask(member->yields_to, member);
  }
  if (member->is_escaping && vp_is_immovable(blocker)) {
    refuse(member, member, true);
    return VP_OK;
  }
  if (!is_standing || member->is_queued) {
    return VP_OK;
  }
  bool asks = must_ask(member, blocker);
  if ((asks || member->waited > VP_CROWD_RETRY_SECONDS) && vp_gathers_beside(member, blocker)) {
    vp_drop_way(member);
    vp_mark_arrived(member);
    return VP_OK;
  }
  return asks ? ask(member, blocker) : VP_OK;
}

vp_status vp_get_room(vp_member *member) {
  const vp_members *near = &member->crowd->near;
  vp_member *latest = member;
  vp_list_neighbours(member, &member->claim, 0);
  for (uint32_t i = 0; i < near->count; i++) {
    vp_member *other = near->items[i];
    bool rests = other->is_resting && !other->is_fixed && other->claimed == 0;
    if (rests && other->ticket > latest->ticket && vp_hulls_overlap(&member->claim, &other->claim)) {
      latest = other;
    }
  }
  return latest == member ? VP_OK : ask(member, latest);
}

/* ---- Going on ---- */

static bool is_still_in_way(vp_member *member) {
  const vp_member *root = root_of(member);
  if (root->is_fixed || root->is_queued || member->yields_to->is_fixed) {
    return false;
  }
  vp_hull contested = vp_hull_at(member->size, member->contested);
  if (member->way.count > 0 && vp_hulls_overlap(&member->claim, &member->yields_to->claim)) {
    return true;
  }
  for (const vp_member *above = member->yields_to; above; above = above->yields_to) {
    bool is_held_up = above->blocker && vp_is_immovable(above->blocker) && above->waited > VP_CROWD_INSIST_SECONDS;
    if (!is_held_up && vp_way_meets(above, &contested, VP_CROWD_CLEARED_STEPS)) {
      return true;
    }
  }
  return false;
}

void vp_review_giving_way(vp_member *member) {
  if (member->yields_to && !is_still_in_way(member)) {
    vp_stop_giving_way(member);
  }
  member->is_escaping = member->is_escaping && member->way.count > 0;

  const vp_member *beneficiary = member->beneficiary;
  if (beneficiary && (beneficiary->is_resting || beneficiary->is_fixed || member->crowd->clock > member->return_at)) {
    if (member->is_escaping) {
      vp_stop_giving_way(member);
    }
    member->beneficiary = NULL;
  }
}
