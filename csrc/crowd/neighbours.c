#include "crowd/neighbours.h"

/* ---- The spatial hash ---- */

static int32_t column_of(double coordinate) {
  int32_t cell = (int32_t)coordinate;
  return (cell - (coordinate < cell)) >> VP_CROWD_COLUMN_BITS;
}

static vp_columns columns_of(const vp_hull *hull, double margin) {
  return (vp_columns){column_of(hull->low[VP_HULL_X] - margin), column_of(hull->low[VP_HULL_Z] - margin),
                      column_of(hull->high[VP_HULL_X] + margin), column_of(hull->high[VP_HULL_Z] + margin)};
}

static uint32_t *bucket_of(const vp_crowd *crowd, int32_t x, int32_t z) {
  enum { ROW_STRIDE = 0x9E35 }; /* odd and irregular; the columns of one row lie side by side in memory */
  uint32_t hash = (uint32_t)x + (uint32_t)z * ROW_STRIDE;
  return &crowd->buckets.items[hash & (crowd->buckets.count - 1)];
}

vp_status vp_neighbours_reset(vp_crowd *crowd) {
  enum { BUCKETS_A_MEMBER = 4 };
  vp_memory *memory = &crowd->world->memory;
  uint32_t count = BUCKETS_A_MEMBER;
  while (count / BUCKETS_A_MEMBER < crowd->members.count) {
    count *= 2;
  }
  if (!VP_RESERVE(memory, crowd->buckets, count) || !VP_RESERVE(memory, crowd->near, crowd->members.count)) {
    return VP_NO_MEMORY;
  }
  crowd->buckets.count = count;
  memset(crowd->buckets.items, UINT8_MAX, count * sizeof *crowd->buckets.items);
  crowd->entries.count = 0;
  return VP_OK;
}

/* The hull's box on the map, grown by `margin`. */
static vp_column_box box_in_column(const vp_hull *hull, int32_t x, int32_t z, double margin) {
  double corner_x = (double)x * (1 << VP_CROWD_COLUMN_BITS);
  double corner_z = (double)z * (1 << VP_CROWD_COLUMN_BITS);
  return (vp_column_box){.min_x = (float)(hull->low[VP_HULL_X] - margin - corner_x),
                         .min_z = (float)(hull->low[VP_HULL_Z] - margin - corner_z),
                         .max_x = (float)(hull->high[VP_HULL_X] + margin - corner_x),
                         .max_z = (float)(hull->high[VP_HULL_Z] + margin - corner_z)};
}

vp_status vp_neighbours_add(vp_member *member) {
  vp_crowd *crowd = member->crowd;
  vp_columns columns = member->columns;
  for (int32_t z = columns.min_z; z <= columns.max_z; z++) {
    for (int32_t x = columns.min_x; x <= columns.max_x; x++) {
      uint32_t *bucket = bucket_of(crowd, x, z);
      vp_column_entry entry = {member, box_in_column(&member->extent, x, z, member->reach), x, z, *bucket};
      if (!VP_PUSH(&crowd->world->memory, crowd->entries, entry)) {
        return VP_NO_MEMORY;
      }
      *bucket = crowd->entries.count - 1;
    }
  }
  return VP_OK;
}

void vp_measure_columns(vp_member *member) {
  vp_hull extent = member->claim;
  vp_point last = member->feet;
  vp_hull_extend(&extent, member->size, vp_moved(last, member->velocity, VP_CROWD_FORECAST_SECONDS));
  uint32_t count =
      vp_steps_within(member, member->claimed < VP_CROWD_LOOKAHEAD ? VP_CROWD_LOOKAHEAD : member->claimed + 1);
  for (uint32_t i = 0; member->claimed > 0 && i < count; i++) {
    vp_point feet = vp_feet_of(vp_step_ahead(member, i));
    if (!vp_is_claimable(last, feet)) {
      break;
    }
    vp_hull_extend(&extent, member->size, feet);
    last = feet;
  }
  member->extent = extent;
  member->columns = columns_of(&extent, member->reach);
}

vp_status vp_neighbours_relist(vp_member *member) {
  vp_hull listed = member->extent;
  vp_measure_columns(member);
  const vp_hull *extent = &member->extent;
  bool is_within = true;
  for (int axis = VP_HULL_X; axis <= VP_HULL_Z; axis++) {
    is_within &= extent->low[axis] >= listed.low[axis] && extent->high[axis] <= listed.high[axis];
  }
  return is_within ? VP_OK : vp_neighbours_add(member);
}

/* A body may have drifted a little out of its extent, and may have jumped. */
static bool may_come_near(const vp_member *other, const vp_hull *hull, double margin) {
  const vp_hull *extent = &other->extent;
  bool is_near = true;
  for (int axis = VP_HULL_X; axis <= VP_HULL_Z; axis++) {
    is_near &= extent->low[axis] - other->reach < hull->high[axis] + margin;
    is_near &= extent->high[axis] + other->reach > hull->low[axis] - margin;
  }
  return is_near && extent->low[VP_HULL_Y] - VP_CROWD_STRAY < hull->high[VP_HULL_Y] + 2 * margin &&
         extent->high[VP_HULL_Y] + VP_CROWD_STRAY_UP > hull->low[VP_HULL_Y] - 2 * margin;
}

/* Most entries are ruled out by their own boxes, without the wait for their members. */
static void list_column(const vp_member *member, const vp_hull *hull, double margin, int32_t x, int32_t z) {
  vp_crowd *crowd = member->crowd;
  vp_column_box box = box_in_column(hull, x, z, margin);
  for (uint32_t i = *bucket_of(crowd, x, z); i != VP_NO_ITEM; i = crowd->entries.items[i].next) {
    const vp_column_entry *entry = &crowd->entries.items[i];
    vp_member *other = entry->member;
    bool meets = entry->box.min_x <= box.max_x;
    meets &= entry->box.max_x >= box.min_x;
    meets &= entry->box.min_z <= box.max_z;
    meets &= entry->box.max_z >= box.min_z;
    if (!meets || entry->x != x || entry->z != z || other == member || other->seen_by == crowd->look_ups) {
      continue;
    }
    VP_ASSERT(crowd->near.count < crowd->near.capacity);
    other->seen_by = crowd->look_ups;
    crowd->near.items[crowd->near.count] = other;
    crowd->near.count += may_come_near(other, hull, margin);
  }
}

void vp_list_neighbours(const vp_member *member, const vp_hull *hull, double margin) {
  vp_crowd *crowd = member->crowd;
  vp_columns columns = columns_of(hull, margin);
  crowd->near.count = 0;
  crowd->look_ups++;
  for (int32_t z = columns.min_z; z <= columns.max_z; z++) {
    for (int32_t x = columns.min_x; x <= columns.max_x; x++) {
      list_column(member, hull, margin, x, z);
    }
  }
}

/* ---- Conflicts ---- */

bool vp_is_in_way(const vp_member *other, const vp_member *member, const vp_claim_request *request) {
  if (!vp_hulls_overlap(request->wanted, &other->claim)) {
    return false;
  }
  if (!vp_hulls_overlap(request->held, &other->claim)) {
    return true;
  }

  vp_point others_end = vp_end_of_claim(other);
  vp_hull at_end = vp_hull_at(member->size, request->to);
  if (vp_hull_meets(&at_end, other->size, others_end) &&
      vp_apart(request->to, others_end) <= vp_apart(request->from, others_end)) {
    return true;
  }
  vp_hull body = vp_hull_at(other->size, vp_place_of(other));
  return vp_hulls_overlap(request->wanted, &body) && !vp_hull_meets(&body, member->size, request->place);
}

vp_member *vp_find_blocker(const vp_member *member, const vp_claim_request *request) {
  const vp_crowd *crowd = member->crowd;
  vp_member *nearest = NULL;
  double least = HUGE_VAL;
  vp_list_neighbours(member, request->wanted, 0);
  for (uint32_t i = 0; i < crowd->near.count; i++) {
    vp_member *other = crowd->near.items[i];
    if (!vp_is_in_way(other, member, request)) {
      continue;
    }
    double distance = vp_apart(other->feet, request->to);
    if (!nearest || distance < least || (distance == least && other->ticket < nearest->ticket)) {
      nearest = other;
      least = distance;
    }
  }
  return nearest;
}

vp_point vp_forecast(const vp_member *member, double seconds) {
  vp_point place = member->feet;
  if (!member->agent) {
    return vp_moved(place, member->velocity, vp_least(seconds, VP_CROWD_FORECAST_SECONDS));
  }

  double left = seconds * member->speed;
  uint32_t count = member->is_queued ? member->claimed : vp_steps_within(member, VP_CROWD_LOOKAHEAD);
  for (uint32_t i = 0; i < count && left > 0; i++) {
    vp_point feet = vp_feet_of(vp_step_ahead(member, i));
    double distance = vp_apart(place, feet);
    if (distance > left) {
      return vp_moved(place, vp_between_points(place, feet), left / distance);
    }
    left -= distance;
    place = feet;
  }
  return place;
}
