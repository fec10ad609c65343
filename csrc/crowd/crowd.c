#include "crowd/crowd.h"

#include "base/status.h"
#include "crowd/give_way.h"
#include "crowd/ground.h"
#include "crowd/neighbours.h"
#include "crowd/plan.h"
#include "crowd/turns.h"
#include "crowd/way.h"

/* ---- Lifetime ---- */

void vp_crowd_release(vp_crowd *crowd) {
  vp_memory *memory = &crowd->world->memory;
  VP_ASSERT(crowd->users > 0);
  crowd->users--;
  if (crowd->users > 0) {
    return;
  }
  for (uint32_t i = 0; i < crowd->members.count; i++) {
    VP_ASSERT(crowd->members.items[i]->is_destroyed);
    vp_free(memory, crowd->members.items[i]);
  }
  VP_DISCARD(memory, crowd->members);
  VP_DISCARD(memory, crowd->words);
  VP_DISCARD(memory, crowd->buckets);
  VP_DISCARD(memory, crowd->entries);
  VP_DISCARD(memory, crowd->near);
  VP_DISCARD(memory, crowd->nodes);
  VP_DISCARD(memory, crowd->open);
  VP_DISCARD(memory, crowd->route);
  VP_DISCARD(memory, crowd->cleared);
  vp_map_free(memory, &crowd->turns);
  vp_map_free(memory, &crowd->node_index);
  vp_free(memory, crowd);
}

void vp_crowd_destroy(vp_crowd *crowd) {
  if (crowd) {
    vp_world_disown(&crowd->owned);
    vp_crowd_release(crowd);
  }
}

static void destroy_owned(vp_owned *owned) {
  vp_crowd_destroy((vp_crowd *)owned);
}

static bool learn_words(vp_crowd *crowd, vp_names names, uint8_t meaning) {
  vp_world *world = crowd->world;
  for (uint32_t i = 0; i < names.count; i++) {
    vp_symbol word = vp_intern(&world->memory, &world->symbols, names.names[i]);
    if (word == VP_NO_SYMBOL || !VP_RESERVE(&world->memory, crowd->words, (size_t)word + 1)) {
      return false;
    }
    for (; crowd->words.count <= word; crowd->words.count++) {
      crowd->words.items[crowd->words.count] = 0;
    }
    crowd->words.items[word] |= meaning;
  }
  return true;
}

vp_status vp_crowd_create(vp_world *world, const vp_crowd_def *def, vp_crowd **crowd) {
  if (!vp_names_valid(def->actions) || !vp_names_valid(def->floating)) {
    return vp_refuse(world, "a crowd's lists must have at most %d names, of 1 to %d bytes", VP_MAX_TAGS, VP_MAX_NAME);
  }
  vp_crowd *made = vp_alloc_zero(&world->memory, sizeof *made);
  if (!made) {
    return VP_NO_MEMORY;
  }
  made->world = world;
  made->users = 1;
  made->turns = VP_MAP_OF(vp_turn_marks);
  made->node_index = VP_MAP_OF(vp_entry);
  if (!learn_words(made, def->actions, VP_WORD_IS_ACTION) || !learn_words(made, def->floating, VP_WORD_FLOATS)) {
    vp_crowd_release(made);
    return VP_NO_MEMORY;
  }
  vp_world_own(world, &made->owned, destroy_owned);
  *crowd = made;
  return VP_OK;
}

/* ---- The list of members ---- */

static void forget_destroyed(vp_member *member) {
  if (member->blocker && member->blocker->is_destroyed) {
    member->blocker = NULL;
  }
  bool is_beneficiary_gone = member->beneficiary && member->beneficiary->is_destroyed;
  if ((member->yields_to && member->yields_to->is_destroyed) || (is_beneficiary_gone && member->is_escaping)) {
    vp_stop_giving_way(member);
  }
  if (is_beneficiary_gone) {
    member->beneficiary = NULL;
  }
}

static void free_destroyed(vp_crowd *crowd) {
  vp_members *members = &crowd->members;
  for (uint32_t i = 0; i < members->count; i++) {
    forget_destroyed(members->items[i]);
  }
  uint32_t kept = 0;
  for (uint32_t i = 0; i < members->count; i++) {
    if (members->items[i]->is_destroyed) {
      vp_free(&crowd->world->memory, members->items[i]);
    } else {
      members->items[kept] = members->items[i];
      kept++;
    }
  }
  members->count = kept;
  crowd->has_destroyed = false;
  crowd->last_steered = NULL;
}

/* Those with a new ticket go to the end, and the tickets are given out again in order. It borrows `near`. */
static void sort_by_ticket(vp_crowd *crowd) {
  vp_members *members = &crowd->members;
  uint32_t kept = 0;
  crowd->near.count = 0;
  for (uint32_t i = 0; i < members->count; i++) {
    vp_member *member = members->items[i];
    if (member->ticket > crowd->last_sorted_ticket) {
      crowd->near.items[crowd->near.count] = member;
      crowd->near.count++;
    } else {
      members->items[kept] = member;
      kept++;
    }
  }
  for (uint32_t i = 0; i < crowd->near.count; i++) {
    crowd->last_ticket++;
    crowd->near.items[i]->ticket = crowd->last_ticket;
    members->items[kept + i] = crowd->near.items[i];
  }
  crowd->last_sorted_ticket = crowd->last_ticket;
}

/* ---- Updating ---- */

static void measure_velocity(vp_member *body, double dt) {
  if (dt > 0) {
    double speed = vp_apart(body->last_feet, body->feet) / dt;
    body->speed = speed > VP_CROWD_HEADWAY && speed < VP_CROWD_FASTEST_BODY ? speed : 0;
    body->velocity = vp_moved((vp_point){0, 0, 0}, vp_direction(body->last_feet, body->feet), body->speed);
    body->last_feet = body->feet;
  }
}

static void pass_time(vp_member *member, double dt) {
  bool is_held_up = member->claimed == 0 && (member->blocker || member->is_queued);
  member->stalled += dt;
  member->waited = is_held_up ? member->waited + dt : 0;
  member->delay = is_held_up ? member->delay + dt : vp_most(0, member->delay - dt);
  member->queued_for = member->is_queued ? member->queued_for + dt : vp_most(0, member->queued_for - dt);
  member->is_hindered = false;
  member->is_unsteered = member->is_paused || member->silent > VP_CROWD_SILENT_SECONDS || member->path.count == 0;
  member->silent += dt;
}

/* It keeps only the claim for a move that the host is making. */
static void stand_still(vp_member *member) {
  if (member->yields_to || member->is_escaping) {
    vp_stop_giving_way(member);
  }
  if (member->claimed > 0 && !(member->way.items[0].flags & VP_STEP_PATHS_OWN)) {
    vp_halt(member);
  }
  member->blocker = NULL;
  member->has_turn = false;
  member->is_queued = false;
  member->is_new_way = true;
}

static vp_status enter(vp_member *member) {
  vp_crowd *crowd = member->crowd;
  if (member->entered_in != crowd->updates) {
    member->entered_in = crowd->updates;
    if (member->agent) {
      pass_time(member, crowd->dt);
    } else {
      measure_velocity(member, crowd->dt);
    }
  }

  bool is_steered = member->agent && !member->is_unsteered && member->path.count > 0;
  if (is_steered && member->is_adrift) {
    VP_TRY(vp_anchor_member(member));
  } else if (!is_steered) {
    stand_still(member);
  }
  member->is_fixed = !is_steered || member->is_adrift;
  if (member->is_new_way || (member->claimed == 0 && !member->is_centred)) {
    vp_measure_columns(member);
  }
  VP_TRY(vp_neighbours_add(member));
  return member->has_passage ? vp_mark_turn(member) : VP_OK;
}

/* A large crowd does not fit the cache. */
static void prefetch_after(const vp_members *members, uint32_t i) {
  enum { AHEAD = 6 };
  if (i + AHEAD >= members->count) {
    return;
  }
  for (size_t offset = 0; offset < sizeof(vp_member); offset += VP_CACHE_LINE_BYTES) {
    VP_PREFETCH((const char *)members->items[i + AHEAD] + offset);
  }
  const vp_member *sooner = members->items[i + AHEAD / 2];
  VP_PREFETCH(sooner->way.items);
  if (sooner->blocker) {
    VP_PREFETCH(&sooner->blocker->claim);
    VP_PREFETCH(&sooner->blocker->claim.high[VP_HULL_Y]);
  }
  if (sooner->next < sooner->path.count) {
    VP_PREFETCH(sooner->path.items + sooner->next);
  }
}

static vp_status plan_all(vp_crowd *crowd) {
  vp_members *members = &crowd->members;
  VP_TRY(vp_neighbours_reset(crowd));
  if (crowd->last_sorted_ticket != crowd->last_ticket) {
    sort_by_ticket(crowd);
  }
  vp_map_clear(&crowd->world->memory, &crowd->turns);
  for (uint32_t i = 0; i < members->count; i++) {
    prefetch_after(members, i);
    if (members->items[i]->is_placed) {
      VP_TRY(enter(members->items[i]));
    }
  }
  for (uint32_t i = 0; i < members->count; i++) {
    vp_member *member = members->items[i];
    prefetch_after(members, i);
    if (member->is_placed && member->planned_in != crowd->updates) {
      VP_TRY(vp_plan_member(member));
      member->planned_in = crowd->updates;
    }
  }
  return VP_OK;
}

vp_status vp_crowd_update(vp_crowd *crowd, double dt) {
  if (!vp_between(dt, 0, VP_MAX_CROWD_SECONDS)) {
    return vp_refuse(crowd->world, "dt must be from 0 to the limit of %d seconds", VP_MAX_CROWD_SECONDS);
  }
  if (!crowd->is_updating) {
    crowd->updates++;
    crowd->clock += dt;
    crowd->dt = dt;
    crowd->work_left = VP_CROWD_UPDATE_WORK + crowd->members.count / VP_CROWD_MEMBERS_AN_EXPANSION;
    int64_t debt = crowd->other_way_work_left < 0 ? crowd->other_way_work_left : 0;
    crowd->other_way_work_left = debt + crowd->work_left / VP_CROWD_OTHER_WAY_SHARE;
  }
  if (crowd->has_destroyed) {
    free_destroyed(crowd);
  }
  vp_status status = plan_all(crowd);
  vp_release_ground(crowd);
  crowd->is_updating = status != VP_OK;
  return status;
}
