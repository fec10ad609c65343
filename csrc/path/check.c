#include "path/check.h"

#include "base/status.h"
#include "path/replay.h"
#include "tile/agent.h"

/* ---- Checking a whole path ---- */

/* Without memory it leaves the list empty. */
static void list_stamps(vp_path *path) {
  bool listed[VP_CHANGE_STAMPS] = {false};
  vp_box previous = vp_no_box();
  for (uint32_t i = 0; i < path->steps.count; i++) {
    vp_box chunks = vp_path_chunks_of_step(path, i);
    if (vp_box_holds(previous, chunks)) {
      continue;
    }
    previous = chunks;

    VP_EACH (chunk, chunks) {
      uint32_t stamp = vp_stamp_of(chunk);
      if (listed[stamp]) {
        continue;
      }
      listed[stamp] = true;
      if (!VP_PUSH(&path->agent->world->memory, path->stamps, (uint16_t)stamp)) {
        path->stamps.count = 0;
        return;
      }
    }
  }
}

/* Whether it is certain that nothing has changed near the path since it was last found valid. */
static bool is_untouched(vp_path *path) {
  const vp_world *world = path->agent->world;
  if (path->valid_for != path->agent->profile->id) {
    return false;
  }
  if (world->changes == path->valid_at) {
    return true;
  }
  if (world->stamp_of_all > path->valid_at) {
    return false;
  }

  if (path->stamps.count == 0) {
    list_stamps(path);
  }
  for (uint32_t i = 0; i < path->stamps.count; i++) {
    if (world->stamps[path->stamps.items[i]] > path->valid_at) {
      return false;
    }
  }
  return path->stamps.count > 0;
}

vp_status vp_path_check(vp_path *path, uint32_t from, uint32_t *broken) {
  vp_world *world = path->agent->world;
  if (from >= path->steps.count) {
    return vp_refuse(world, "the path has no such step");
  }

  /* The stamps were listed for the reach of the old profile's rules. */
  uint64_t profile_id = path->agent->profile->id;
  if (path->valid_for != profile_id) {
    path->stamps.count = 0;
  }

  if (from < path->valid_from || !is_untouched(path)) {
    VP_TRY(vp_path_check_by_replay(path, from, path->steps.count - 1, broken));
    path->valid_from = from;
    path->valid_for = profile_id;
  }
  path->valid_at = world->changes;
  return VP_OK;
}

/* ---- Checking a stretch ---- */

bool vp_chunks_changed_since(const vp_world *world, vp_box chunks, uint64_t changes) {
  VP_EACH (chunk, chunks) {
    if (world->stamps[vp_stamp_of(chunk)] > changes) {
      return true;
    }
  }
  return false;
}

/* Whether it is certain that nothing has changed near a step's move since that was last found valid. */
static bool is_move_untouched(const vp_path *path, uint32_t index) {
  const vp_world *world = path->agent->world;
  uint64_t profile_id = path->agent->profile->id;
  bool known = path->valid_for == profile_id && index > path->valid_from;
  uint64_t since = known ? path->valid_at : 0;
  if (path->checked_for == profile_id && path->checked_at.items[index] > since) {
    known = true;
    since = path->checked_at.items[index];
  }
  if (!known || world->stamp_of_all > since) {
    return false;
  }

  /* A link's own chunks are only those of its end. */
  uint32_t first = path->steps.items[index].is_link ? index - 1 : index;
  for (uint32_t i = first; i <= index; i++) {
    if (vp_chunks_changed_since(world, vp_path_chunks_of_step(path, i), since)) {
      return false;
    }
  }
  return true;
}

/* Notes that the moves of the steps from `first` to before `end` hold now. Without memory they are replayed again. */
static void note_checked(vp_path *path, uint32_t first, uint32_t end) {
  vp_world *world = path->agent->world;
  if (path->checked_for != path->agent->profile->id) {
    path->checked_for = 0;
    path->checked_at.count = 0;
    while (path->checked_at.count < path->steps.count) {
      if (!VP_PUSH(&world->memory, path->checked_at, 0)) {
        return;
      }
    }
    path->checked_for = path->agent->profile->id;
  }
  VP_ASSERT(end <= path->checked_at.count);
  for (uint32_t i = first; i < end; i++) {
    path->checked_at.items[i] = world->changes;
  }
}

/* The step before the first move near which something may have changed, or the last. */
static uint32_t end_of_untouched(vp_stretch stretch) {
  VP_ASSERT(stretch.first <= stretch.last && stretch.last < stretch.path->steps.count);
  uint32_t step = stretch.first;
  while (step < stretch.last && is_move_untouched(stretch.path, step + 1)) {
    step++;
  }
  return step;
}

bool vp_stretch_untouched(vp_stretch stretch) {
  return stretch.last > stretch.first && end_of_untouched(stretch) == stretch.last;
}

vp_status vp_stretch_check(vp_stretch stretch, uint32_t *broken) {
  uint32_t from = end_of_untouched(stretch);
  if (from == stretch.last && from > stretch.first) {
    return VP_OK;
  }

  vp_status status = vp_path_check_by_replay(stretch.path, from, stretch.last, broken);
  if (status == VP_OK || status == VP_UNREACHABLE) {
    note_checked(stretch.path, from + 1, *broken);
  }
  return status;
}
