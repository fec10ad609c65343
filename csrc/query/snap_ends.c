#include "query/snap_ends.h"

#include "query/flood_field.h"
#include "query/implicit_attempt.h"
#include "query/prove.h"
#include "query/unloaded.h"
#include "query/walk_first.h"
#include "tile/cache.h"

/* The search will end by going from cell to cell in this tile. */
static void prefetch_goal_tile(const vp_tile *tile) {
  const vp_regions *regions = vp_known_regions(tile);
  if (!regions || tile->node_count > VP_MOST_PREFETCHED_GOAL_NODES) {
    return;
  }
  vp_prefetch_all(tile->rows, VP_CHUNK_ROWS * sizeof *tile->rows);
  vp_prefetch_all(tile->lists, tile->node_count * sizeof *tile->lists);
  vp_prefetch_all(regions->of_node, tile->node_count * sizeof *regions->of_node);
}

/* The usual end is a place as it is given, which its tile tells at once if that is cached. */
static bool is_cached_place(vp_search *search, bool is_goal, vp_pos pos) {
  vp_tile *tile = vp_tile_peek(search->profile, vp_chunk_of(pos), false);
  if (!tile) {
    return false;
  }
  uint32_t node = vp_node_at(tile, vp_index_of(pos));
  bool is_place = node != VP_NO_NODE && vp_node_needs_no_edit(&search->profile->rules, tile, node);
  if (is_place && is_goal && vp_search_wants_steps(search) && vp_goals_one_cell(&search->goals)) {
    prefetch_goal_tile(tile);
  }
  vp_tile_release(&search->world->memory, tile);
  return is_place;
}

/* The results of vp_snap_end(), but `pos` changes only on VP_OK. */
static vp_status snap_end(vp_search *search, vp_run_context *context, vp_snap_options how, vp_pos *pos) {
  how.snap = search->query.snap;
  how.radius = search->query.snap_radius;
  how.snap_scan = &search->progress.snap_scan;
  bool may_be_beside_shape = vp_may_snap_off_place(search->traits, how.offset);
  if (!how.snap_scan->begun && !may_be_beside_shape && !search->assumption &&
      is_cached_place(search, how.is_goal, *pos)) {
    return VP_OK;
  }

  vp_cell_eval eval = vp_search_cell_eval(search);
  vp_pos result = *pos;
  vp_view_set_asking(eval.view, true);
  vp_status status = vp_snap_end(&eval, context, how, &result);
  vp_view_set_asking(eval.view, false);

  if (status == VP_OK) {
    *pos = result;
  } else if (status == VP_UNLOADED) {
    vp_note_unloaded(search, result);
  }
  return status;
}

/* The results of vp_escape_run(). */
static vp_status escape(vp_search *search, vp_run_context *context) {
  vp_escape *state = &search->workspace->escape;
  vp_cell_eval eval = vp_search_cell_eval(search);
  vp_view_set_asking(eval.view, true);
  vp_status status =
      vp_escape_run(state, &eval, context, search->query.from, search->given_positions[0], &search->escape);
  vp_view_set_asking(eval.view, false);
  if (status == VP_PENDING || status == VP_NEEDS_CHUNKS) {
    return status;
  }

  if (status == VP_UNLOADED) {
    vp_note_unloaded(search, state->unloaded);
  }
  vp_escape_end(&search->world->memory, state);
  if (status == VP_OK) {
    search->progress.start = search->escape.items[search->escape.count - 1].pos;
  }
  return status;
}

/* A start that may escape is raised, or taken to the nearest place, only if it has no way out. */
static vp_status place_start(vp_search *search, vp_run_context *context) {
  vp_progress *progress = &search->progress;
  vp_snap_options how = {.offset = search->query.from_offset};
  search->escape.count = 0;
  if (search->query.escape && !progress->cannot_escape) {
    how.only_sinks = true;
    vp_status status = snap_end(search, context, how, &progress->start);
    status = status == VP_NOT_FOUND ? escape(search, context) : status;
    if (status != VP_NOT_FOUND) {
      return status;
    }
    progress->cannot_escape = true;
    how.only_sinks = false;
  }
  return snap_end(search, context, how, &progress->start);
}

/* Ends the search if its start is no place. A field has no start. */
static vp_status snap_start(vp_search *search, vp_run_context *context) {
  vp_progress *progress = &search->progress;
  if (progress->origin == VP_FROM_NO_WAY && !progress->snap_scan.begun) {
    vp_search_catch_up(search);
  }
  /* An earlier run of this search may have moved the goals. */
  for (uint32_t i = 0; i < search->goals.count; i++) {
    search->goals.items[i].pos = search->given_positions[i];
  }
  vp_tile_prefetch(search->profile, vp_chunk_of(search->given_positions[0]));
  progress->start = search->query.from;
  if (search->for_field) {
    vp_begin_field_flood(search);
    return VP_OK;
  }

  vp_status status = place_start(search, context);
  if (status == VP_OK && vp_search_escape_cost(search) > vp_search_max_cost(search)) {
    vp_search_drop_paths(search);
    vp_search_end(search, VP_LIMIT, VP_LIMIT_MAX_COST);
  }
  if (status != VP_NOT_FOUND && status != VP_UNLOADED) {
    return status;
  }
  vp_search_end(search, status == VP_UNLOADED ? VP_UNLOADED : VP_BAD_START, VP_LIMIT_NONE);
  return VP_OK;
}

static vp_status snap_goal(vp_search *search, vp_run_context *context, vp_resolved_goal *goal) {
  if (search->progress.snap_scan.scanned > VP_MOST_SNAPPING_CHUNKS) {
    vp_search_end(search, VP_LIMIT, VP_LIMIT_MAX_WORK);
    return VP_OK;
  }
  vp_snap_options how = {.is_goal = true, .offset = goal->offset};
  vp_status status = goal->kind == VP_GOAL_CELL ? snap_end(search, context, how, &goal->pos) : VP_OK;
  if (status == VP_UNLOADED) {
    search->progress.unknown_parts |= VP_UNKNOWN_GOAL;
  }
  goal->impossible = status == VP_NOT_FOUND || status == VP_UNLOADED;
  return goal->impossible ? VP_OK : status;
}

static bool has_possible_goal(const vp_goals *goals) {
  for (uint32_t i = 0; i < goals->count; i++) {
    if (!goals->items[i].impossible) {
      return true;
    }
  }
  return false;
}

static void choose_next_stage(vp_search *search) {
  vp_progress *progress = &search->progress;
  if (progress->origin == VP_FROM_NO_WAY) {
    progress->stage = VP_STAGE_RECHECK;
  } else if (progress->origin == VP_FROM_BROKEN_PATH) {
    progress->gap.start = progress->start;
    progress->stage = VP_STAGE_REPLAY_MENDED;
  } else if (progress->reachability == VP_WAY_RULED_OUT && !search->query.partial) {
    vp_search_end(search, progress->no_way_reason, VP_LIMIT_NONE);
  } else if (search->for_field) {
    progress->stage = VP_STAGE_FLOOD;
  } else if (vp_may_walk_first(search)) {
    progress->stage = VP_STAGE_WALK_ONLY;
  } else if (vp_search_wants_steps(search)) {
    vp_search_without_walk(search, VP_PROOF_BACKWARD);
  } else if (progress->reachability == VP_WAY_EXISTS) {
    vp_search_end(search, VP_OK, VP_LIMIT_NONE);
  } else {
    progress->stage = VP_STAGE_PROVE;
  }
}

vp_status vp_stage_snap_ends(vp_search *search, vp_run_context *context, bool on_host) {
  vp_progress *progress = &search->progress;
  vp_goals *goals = &search->goals;
  VP_ASSERT(goals->count > 0);
  while (progress->ends_snapped <= goals->count) {
    if (progress->ends_snapped == 0) {
      VP_TRY(snap_start(search, context));
    } else {
      VP_TRY(snap_goal(search, context, &goals->items[progress->ends_snapped - 1]));
    }
    if (progress->stage == VP_STAGE_ENDED) {
      return VP_OK;
    }
    progress->ends_snapped++;
  }
  vp_goals_set_boxes(goals, progress->start);

  if (!has_possible_goal(goals)) {
    vp_search_rule_out(search, progress->unknown_parts & VP_UNKNOWN_GOAL ? VP_UNLOADED : VP_BAD_GOAL);
  } else if (on_host) {
    VP_TRY(vp_consult_reach_index(search, context, 0));
  }
  choose_next_stage(search);
  return VP_OK;
}
