#include "crowd/way.h"

#include "base/status.h"
#include "crowd/ground.h"

/* ---- Claims ---- */

void vp_measure_claim(vp_member *member) {
  vp_point place = vp_place_of(member);
  member->claim = vp_hull_at(member->size, place);
  for (uint32_t i = 0; i < member->claimed; i++) {
    vp_point feet = vp_feet_of(&member->way.items[i]);
    if (!vp_is_claimable(place, feet)) {
      break;
    }
    vp_hull_extend(&member->claim, member->size, feet);
    place = feet;
  }
}

static void begin_move(vp_member *member) {
  member->closest = HUGE_VAL;
  member->stalled = 0;
}

vp_status vp_claim_step(vp_member *member) {
  VP_ASSERT(member->claimed < vp_way_length(member));
  if (member->claimed == member->way.count) {
    if (!VP_PUSH(vp_memory_of(member), member->way, member->path.items[member->next])) {
      return VP_NO_MEMORY;
    }
    member->next++;
  }
  if (member->claimed == 0) {
    begin_move(member);
  }
  member->claimed++;
  member->waited = 0;
  vp_measure_claim(member);
  return VP_OK;
}

vp_status vp_claim_centre(vp_member *member) {
  vp_way_steps *way = &member->way;
  VP_ASSERT(member->claimed == 0 && !member->is_adrift);
  if (way->count == 0 || !vp_same(way->items[0].cell, member->at.cell)) {
    if (!VP_RESERVE(vp_memory_of(member), *way, (size_t)way->count + 1)) {
      return VP_NO_MEMORY;
    }
    memmove(way->items + 1, way->items, way->count * sizeof *way->items);
    way->count++;
    way->items[0] = member->at;
    way->items[0].action = member->at.type == VP_NO_SYMBOL ? member->at.action : member->at.type;
    way->items[0].flags = (member->at.flags & ~(uint32_t)VP_STEP_PATHS_OWN) | VP_STEP_STEERED;
  }
  member->is_new_way = true;
  member->is_centred = false;
  return vp_claim_step(member);
}

void vp_mark_arrived(vp_member *member) {
  member->has_arrived = true;
  member->is_gathering = true;
  member->is_resting = true;
  member->is_joined = false;
  member->gather_at = member->crowd->clock + VP_CROWD_RETRY_SECONDS;
}

static void note_passed(vp_member *member, uint32_t index) {
  if (index != VP_OFF_PATH && index > member->passed) {
    member->passed = index;
    member->refusals = 0;
  }
}

static void remove_first_step(vp_member *member) {
  vp_way_steps *way = &member->way;
  member->at = way->items[0];
  way->count--;
  memmove(way->items, way->items + 1, way->count * sizeof *way->items);
  member->claimed--;
  member->is_new_way = true;
  note_passed(member, member->at.index);
}

void vp_pass_step(vp_member *member) {
  VP_ASSERT(member->claimed > 0);
  member->is_snagged &= vp_same(member->at.cell, member->way.items[0].cell);
  remove_first_step(member);
  begin_move(member);
  member->is_centred = member->claimed == 0 && vp_apart(member->feet, vp_feet_of(&member->at)) <= member->reach;
  if (member->is_joined && vp_way_length(member) == 0) {
    vp_mark_arrived(member);
  }
}

void vp_halt(vp_member *member) {
  if (member->claimed == 0) {
    return;
  }
  const vp_way_step *next = &member->way.items[0];
  bool is_nearer = vp_apart(member->feet, vp_feet_of(next)) < vp_apart(member->feet, vp_feet_of(&member->at));
  if (is_nearer && vp_way_length(member) > 1) {
    remove_first_step(member);
  }
  member->claimed = 0;
  member->is_centred = false;
  member->is_new_way = true;
  begin_move(member);
  vp_measure_claim(member);
}

void vp_drop_way(vp_member *member) {
  member->way.count = member->claimed;
  member->is_joined = false;
  member->is_new_way = true;
  member->is_resting = false;
  member->has_passage = false;
  member->has_turn = false;
  member->is_queued = false;
  member->blocker = NULL;
}

void vp_set_adrift(vp_member *member) {
  member->claimed = 0;
  vp_drop_way(member);
  member->is_adrift = true;
  member->is_centred = false;
  member->is_escaping = false;
  member->yields_to = NULL;
  member->beneficiary = NULL;
  begin_move(member);
  vp_measure_claim(member);
}

/* ---- Routes ---- */

/* Puts the route's moves between the claimed steps and those of `way` from `kept` on. */
static vp_status insert_route(vp_member *member, uint32_t kept) {
  const vp_way_steps *route = &member->crowd->route;
  vp_way_steps *way = &member->way;
  uint32_t added = route->count - 1;
  uint32_t tail = way->count - kept;
  if (added > 0) {
    VP_TRY(vp_replay_route(member));
  }
  if (!VP_RESERVE(vp_memory_of(member), *way, (size_t)member->claimed + added + tail + 1)) {
    return VP_NO_MEMORY;
  }
  memmove(way->items + member->claimed + added, way->items + kept, tail * sizeof *way->items);
  memcpy(way->items + member->claimed, route->items + 1, added * sizeof *way->items);
  way->count = member->claimed + added + tail;
  member->is_new_way = true;
  member->blocker = NULL;
  return VP_OK;
}

vp_status vp_take_route(vp_member *member) {
  VP_TRY(insert_route(member, member->way.count));
  uint32_t count = member->way.count;
  vp_drop_way(member);
  member->way.count = count;
  return VP_OK;
}

vp_status vp_splice_route(vp_member *member, uint32_t last) {
  vp_way_steps *route = &member->crowd->route;
  VP_ASSERT(last >= member->claimed && vp_same(route->items[route->count - 1].cell, vp_step_ahead(member, last)->cell));
  while (route->count > 1 && last > member->claimed &&
         vp_same(route->items[route->count - 2].cell, vp_step_ahead(member, last - 1)->cell)) {
    route->count--;
    last--;
  }

  vp_way_step end = *vp_step_ahead(member, last);
  uint32_t old_count = member->way.count;
  VP_TRY(insert_route(member, last < old_count ? last + 1 : old_count));
  if (last >= old_count) {
    /* One detour may follow another for ever, and the host has to know roughly how far the member has come. */
    if (member->next > member->passed + VP_CROWD_LOOKAHEAD) {
      member->passed = member->next - VP_CROWD_LOOKAHEAD;
    }
    member->next += last + 1 - old_count;
  }

  uint32_t through = member->claimed + route->count - 1;
  if (through == 0) {
    note_passed(member, end.index);
    return VP_OK;
  }
  member->way.items[through - 1].index = end.index;
  vp_set_feet(&member->way.items[through - 1], vp_feet_of(&end));
  return VP_OK;
}

bool vp_way_meets(const vp_member *member, const vp_hull *hull, uint32_t steps) {
  uint32_t count = vp_steps_within(member, steps);
  for (uint32_t i = 0; i < count; i++) {
    vp_hull room = vp_room_for_step(member, i);
    if (vp_hulls_overlap(&room, hull)) {
      return true;
    }
  }
  return false;
}
