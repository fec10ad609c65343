#include "query/mend_path.h"

#include <string.h>

#include "path/replay.h"
#include "query/attempt.h"
#include "query/build_path.h"
#include "query/target.h"
#include "search/astar.h"
#include "search/extract.h"

/* ---- Replaying ---- */

/* A step that breaks within the last gap shows that to have been too narrow. */
static void open_gap(vp_search *search) {
  vp_progress *progress = &search->progress;
  vp_gap_cursor *gap = &progress->gap;
  uint32_t broken = progress->replayed;
  bool has_failed = gap->margin > 0 && broken <= gap->last + 1;
  if (has_failed && gap->first == 0 && gap->to_goals) {
    vp_search_start_over(search);
    return;
  }

  /* Tiles from different times may not fit together. */
  vp_workspace_drop_attempts(&search->world->memory, search->workspace);
  vp_search_catch_up(search);
  gap->margin = has_failed ? gap->margin * VP_MENDING_GROWTH : VP_MENDING_MARGIN;
  gap->first = broken > gap->margin ? broken - gap->margin - 1 : 0;
  gap->last = broken + gap->margin;
  progress->start = gap->first > 0 ? search->fallback_path->steps.items[gap->first].pos : gap->start;
  progress->purpose = VP_FOR_GAP;
  progress->attempts = 0;
  progress->attempt_state = VP_ATTEMPT_NOT_STARTED;
  progress->expansion_limit = (uint64_t)VP_MENDING_EXPANSIONS_A_STEP * gap->margin;
  progress->stage = VP_STAGE_SEARCH_GAP;
}

static void answer(vp_search *search) {
  vp_path *path = search->fallback_path;
  if (vp_limit_broken_by(search, path, path->steps.count) != VP_LIMIT_NONE) {
    vp_search_start_over(search);
    return;
  }

  /* The steps before the first broken one were checked before this run began. */
  uint64_t valid_at = path->valid_at;
  search->fallback_path = NULL;
  vp_answer_with_path(search, path);
  path->valid_at = valid_at;
}

vp_status vp_stage_replay_mended(vp_search *search, vp_run_context *context) {
  vp_progress *progress = &search->progress;
  vp_path *path = search->fallback_path;
  if (progress->reachability == VP_WAY_RULED_OUT) {
    vp_search_start_over(search);
    return VP_OK;
  }
  bool has_lost_start = progress->replayed == 0 && !vp_same(path->steps.items[0].pos, progress->gap.start);
  if (!has_lost_start && progress->replayed < path->steps.count) {
    VP_TRY(vp_replay_on(search, context, path, path->steps.count));
  }

  if (progress->replayed < path->steps.count) {
    open_gap(search);
  } else {
    answer(search);
  }
  return VP_OK;
}

/* ---- Searching ---- */

/* Moves the gap's end on to a step where the agent can still be, or else to the goals. */
static vp_status choose_end_of_gap(vp_search *search, vp_run_context *context) {
  vp_gap_cursor *gap = &search->progress.gap;
  const vp_waypoints *steps = &search->fallback_path->steps;
  gap->to_goals = false;
  for (; gap->last + 1 < steps->count; gap->last++) {
    vp_pos pos = steps->items[gap->last].pos;
    vp_search_tile *search_tile;
    VP_TRY(vp_tile_set_fetch(&search->workspace->astar.tile_set, context, vp_chunk_of(pos), &search_tile));
    if (vp_node_at(search_tile->tile, vp_index_of(pos)) != VP_NO_NODE) {
      search->progress.substitute_goal = vp_resolved_goal_at(pos);
      return VP_OK;
    }
  }
  gap->to_goals = true;
  return VP_OK;
}

/* VP_OK on arrival, VP_NOT_FOUND once the attempt or its allowance has run out, and VP_PENDING to be called again. */
static vp_status find_way_across(vp_search *search, vp_run_context *context, vp_waypoints *way) {
  vp_astar *astar = &search->workspace->astar;
  if (search->progress.attempt_state == VP_ATTEMPT_NOT_STARTED) {
    VP_TRY(choose_end_of_gap(search, context));
  }
  VP_TRY(vp_attempt_start(search, context));
  bool is_spent = astar->expansions >= search->progress.expansion_limit || vp_search_out_of_work(search);
  if (astar->arrived == VP_NO_LABEL && is_spent) {
    return VP_NOT_FOUND;
  }
  VP_TRY(vp_astar_run(astar, astar->expansions + VP_EXPANSIONS_BETWEEN_CHECKS));

  bool needs_replay = false;
  return vp_extract_path(astar, astar->arrived, way, &needs_replay);
}

/* Their costs and edits are left to the replay. */
static vp_status fill_gap(vp_search *search, const vp_waypoints *way) {
  vp_gap_cursor *gap = &search->progress.gap;
  vp_path *path = search->fallback_path;
  vp_waypoints *steps = &path->steps;
  uint32_t rest = gap->to_goals ? 0 : steps->count - gap->last - 1;
  uint32_t end = gap->first + way->count;
  if (!VP_RESERVE(&search->world->memory, *steps, (size_t)end + rest)) {
    return VP_NO_MEMORY;
  }

  uint32_t kept = gap->first > 0 ? 1 : 0;
  memmove(steps->items + end, steps->items + steps->count - rest, rest * sizeof *steps->items);
  memcpy(steps->items + gap->first + kept, way->items + kept, (way->count - kept) * sizeof *way->items);
  steps->count = end + rest;
  if (gap->to_goals) {
    path->goal = search->workspace->astar.goal;
  }
  vp_path_drop_edits_from(path, gap->first + 1);
  gap->last = end - 1;
  search->progress.replayed = gap->first + kept;
  search->progress.stage = VP_STAGE_REPLAY_MENDED;
  return VP_OK;
}

/* Such a way mostly retraces the steps beside the gap. A path that is mended again and again would keep growing. */
static bool is_roundabout(const vp_gap_cursor *gap, const vp_waypoints *way) {
  return !gap->to_goals && way->count > VP_MOST_MENDED_LENGTH_FACTOR * (gap->last - gap->first);
}

vp_status vp_stage_search_gap(vp_search *search, vp_run_context *context) {
  vp_waypoints way = {0};
  vp_status status = find_way_across(search, context, &way);
  if (status == VP_OK && is_roundabout(&search->progress.gap, &way)) {
    status = VP_NOT_FOUND;
  }
  if (status == VP_OK && search->progress.gap.to_goals) {
    status = vp_note_target_at(search, context, way.items[way.count - 1].pos, search->fallback_path);
  }
  if (status == VP_OK) {
    status = fill_gap(search, &way);
  } else if (status == VP_NOT_FOUND) {
    open_gap(search);
    status = VP_OK;
  }
  VP_DISCARD(&search->world->memory, way);
  return status == VP_PENDING ? VP_OK : status;
}
