#include "crowd/turns.h"

#include "base/status.h"
#include "crowd/ground.h"

enum { DIRECTIONS = 27 };
/* The width of a step is one of these, or else NARROW and the lanes of its cross-section. */
enum { NARROW = 1, OPEN = UINT8_MAX };
typedef enum { HELD, WANTED, FLOWING } mark_kind;

static int32_t sign_of(int32_t from, int32_t to) {
  return (to > from) - (to < from);
}

static uint32_t direction_bit(vp_pos from, vp_pos to) {
  int32_t direction = 9 * (sign_of(from.x, to.x) + 1) + 3 * (sign_of(from.y, to.y) + 1) + sign_of(from.z, to.z) + 1;
  VP_ASSERT(direction < DIRECTIONS);
  return 1u << direction;
}

/* A bit for each kind of mark that the move has. */
static uint32_t marks_on(const vp_crowd *crowd, vp_pos from, vp_pos to) {
  const vp_turn_marks *marks = vp_map_find(&crowd->turns, from);
  if (!marks) {
    return 0;
  }
  uint32_t bit = direction_bit(from, to);
  uint32_t kinds = 0;
  for (uint32_t kind = HELD; kind <= FLOWING; kind++) {
    kinds |= marks->directions[kind] & bit ? 1u << kind : 0;
  }
  return kinds;
}

vp_passage_use vp_use_of_move(const vp_crowd *crowd, vp_pos from, vp_pos to) {
  if (marks_on(crowd, to, from) != 0) {
    return VP_PASSAGE_OPPOSED;
  }
  const vp_turn_marks *at_end = vp_map_find(&crowd->turns, to);
  return (at_end && at_end->is_wanted) || (marks_on(crowd, from, to) & 1u << HELD) ? VP_PASSAGE_BUSY : VP_PASSAGE_FREE;
}

/* The move out of the passage counts too. */
static uint32_t end_of_moves(const vp_member *member) {
  return vp_steps_within(member, member->passage_end + 1);
}

static vp_pos start_of_section(const vp_way_step *step) {
  vp_cross_section section = step->section;
  bool goes_along_x = section.heading < VP_HEADINGS / 2;
  return vp_add(step->cell, goes_along_x ? vp_at(0, section.up, section.aside) : vp_at(section.aside, section.up, 0));
}

/* A few can pass each other in a gap, so it counts as held only by as many as it has lanes. */
static uint32_t marks_on_section(const vp_crowd *crowd, const vp_way_step *step, bool reversed) {
  const vp_turn_marks *marks = step->section.lanes > 0 ? vp_map_find(&crowd->turns, start_of_section(step)) : NULL;
  uint32_t heading = step->section.heading ^ (reversed ? 1u : 0u);
  if (!marks) {
    return 0;
  }
  uint32_t kinds = marks->crossings[WANTED][heading] > 0 ? 1u << WANTED : 0;
  if (marks->crossings[HELD][heading] >= step->section.lanes) {
    kinds |= 1u << HELD | (marks->crossings[FLOWING][heading] > 0 ? 1u << FLOWING : 0);
  }
  return kinds;
}

/* A bit for each kind of mark that any of its moves through the passage has, or that their reverses have. */
static uint32_t marks_on_moves(const vp_member *member, bool reversed) {
  uint32_t kinds = 0;
  for (uint32_t i = member->passage_first; i < end_of_moves(member); i++) {
    vp_pos from = vp_step_before(member, i)->cell;
    const vp_way_step *to = vp_step_ahead(member, i);
    if (member->passage_width > NARROW) {
      kinds |= marks_on_section(member->crowd, to, reversed);
    } else {
      kinds |= reversed ? marks_on(member->crowd, to->cell, from) : marks_on(member->crowd, from, to->cell);
    }
  }
  return kinds;
}

/* NULL without memory. */
static vp_turn_marks *marks_at(const vp_member *member, vp_pos cell) {
  vp_turn_marks *marks = vp_map_find(&member->crowd->turns, cell);
  return marks ? marks : vp_map_add(vp_memory_of(member), &member->crowd->turns, cell, 1);
}

/* Only the one that has waited longest has its marks as wanted in a cell, or the two sides would shut each other out.
 */
static bool outbids(const vp_member *member, vp_turn_marks *marks) {
  if (member->queued_for <= marks->longest_wait) {
    return false;
  }
  marks->longest_wait = member->queued_for;
  marks->directions[WANTED] = 0;
  memset(marks->crossings[WANTED], 0, sizeof marks->crossings[WANTED]);
  return true;
}

/* So that a search for another way does not just choose another lane. */
static vp_status mark_lanes(const vp_member *member, const vp_way_step *step) {
  vp_pos cell = start_of_section(step);
  for (uint32_t lane = 0; lane < step->section.lanes; lane++) {
    vp_turn_marks *marks = marks_at(member, cell);
    if (!marks) {
      return VP_NO_MEMORY;
    }
    marks->is_wanted = true;
    cell = vp_add(cell, step->section.heading < VP_HEADINGS / 2 ? vp_at(0, 0, 1) : vp_at(1, 0, 0));
  }
  return VP_OK;
}

static vp_status mark(const vp_member *member, mark_kind kind, bool is_flowing) {
  for (uint32_t i = member->passage_first; i < end_of_moves(member); i++) {
    vp_pos from = vp_step_before(member, i)->cell;
    const vp_way_step *to = vp_step_ahead(member, i);
    bool is_in_gap = member->passage_width > NARROW && to->section.lanes > 0;
    if (member->passage_width > NARROW && !is_in_gap) {
      continue;
    }
    vp_turn_marks *marks = marks_at(member, is_in_gap ? start_of_section(to) : from);
    if (!marks) {
      return VP_NO_MEMORY;
    }
    if (kind == WANTED && !outbids(member, marks)) {
      continue;
    }
    if (is_in_gap) {
      marks->crossings[kind][to->section.heading]++;
      marks->crossings[FLOWING][to->section.heading] |= is_flowing;
      VP_TRY(kind == WANTED ? mark_lanes(member, to) : VP_OK);
    } else {
      marks->directions[kind] |= direction_bit(from, to->cell);
      marks->directions[FLOWING] |= is_flowing ? direction_bit(from, to->cell) : 0;
    }
  }
  return VP_OK;
}

vp_status vp_mark_turn(const vp_member *member) {
  if (member->has_turn) {
    return mark(member, HELD, member->passage_first == 0 && member->claimed > 0 && !vp_is_immovable(member));
  }
  bool is_overdue = member->is_queued && member->queued_for > VP_CROWD_TURN_SECONDS;
  if (!is_overdue || end_of_moves(member) == 0) {
    return VP_OK;
  }
  /* The other side's first move starts where this one's last ends. */
  vp_turn_marks *marks = marks_at(member, vp_step_ahead(member, end_of_moves(member) - 1)->cell);
  if (!marks) {
    return VP_NO_MEMORY;
  }
  if (member->passage_width == NARROW) {
    outbids(member, marks);
  }
  return mark(member, WANTED, false);
}

static uint32_t width_of(const vp_way_step *step) {
  if (step->flags & VP_STEP_NARROW) {
    return NARROW;
  }
  return step->section.lanes > 0 ? NARROW + step->section.lanes : OPEN;
}

/* The least width nearby, or else the first that comes after that. */
static uint32_t narrowest_ahead(const vp_member *member) {
  uint32_t width = width_of(&member->at);
  uint32_t count = vp_steps_within(member, VP_CROWD_QUEUE_STEPS);
  for (uint32_t i = 0; i < count && (i < VP_CROWD_QUEUE_STEPS / 2 || width == OPEN); i++) {
    uint32_t here = width_of(vp_step_ahead(member, i));
    width = here < width ? here : width;
  }
  return width;
}

vp_status vp_find_passage(vp_member *member) {
  /* Several steps are surveyed at a time, since most of that time is the wait for their tile. */
  uint32_t in_view = vp_steps_within(member, VP_CROWD_QUEUE_STEPS);
  bool is_known = in_view == 0 || (vp_step_ahead(member, in_view - 1)->flags & VP_STEP_SURVEYED);
  VP_TRY(vp_survey(member, is_known ? in_view : in_view + in_view / 2));
  uint32_t width = narrowest_ahead(member);
  bool is_inside = width != OPEN && width_of(&member->at) == width;
  uint32_t first = 0;
  uint32_t end = 0;
  bool found = is_inside;
  for (uint32_t i = 0; width != OPEN && i < vp_steps_within(member, VP_CROWD_LONGEST_PASSAGE); i++) {
    if (found && i > end + VP_CROWD_PASSAGE_GAP) {
      break;
    }
    if (!(vp_step_ahead(member, i)->flags & VP_STEP_SURVEYED)) {
      VP_TRY(vp_survey(member, i + 1));
    }
    if (width_of(vp_step_ahead(member, i)) <= width) {
      first = found ? first : i;
      end = i + 1;
      found = true;
    }
  }

  /* A passage that has moved away from the member is another one. */
  bool is_same =
      member->has_passage && width == member->passage_width && first <= member->passage_first + VP_CROWD_PASSAGE_GAP;
  member->has_passage = found && vp_way_length(member) > 0 && !member->yields_to && !member->is_escaping;
  member->has_turn = member->has_passage && (is_inside || first < member->claimed || (member->has_turn && is_same));
  member->is_queued = member->is_queued && member->has_passage && !member->has_turn;
  member->passage_width = width;
  member->passage_first = first;
  member->passage_end = end;
  return VP_OK;
}

vp_status vp_seek_turn(vp_member *member) {
  bool is_idle =
      member->passage_first >= VP_CROWD_TURN_STEPS && !member->is_queued && !member->blocker && !member->is_new_way;
  if (!member->has_passage || member->has_turn || (is_idle && member->passage_first > member->claimed + 1)) {
    return VP_OK;
  }
  bool was_queued = member->is_queued;
  uint32_t kinds = marks_on_moves(member, true);
  bool is_followed = marks_on_moves(member, false) & 1u << FLOWING;
  if (!was_queued || is_followed || (kinds & 1u << FLOWING)) {
    member->flowed_at = member->crowd->clock;
  }
  member->is_queued = kinds != 0 && member->crowd->clock - member->flowed_at < VP_CROWD_LONGEST_TURN_SECONDS;

  /* One that is part of a jam has to be let through with it, or it would stand in the way of the other side. */
  bool is_near = member->passage_first < VP_CROWD_TURN_STEPS || member->passage_first <= member->claimed + 1;
  if (member->is_queued || !(is_near || was_queued || (is_followed && member->blocker))) {
    return VP_OK;
  }
  VP_TRY(mark(member, HELD, false));
  member->has_turn = true;
  member->queued_for = 0;
  return VP_OK;
}
