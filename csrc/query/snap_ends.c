/* The first stage of a search: snaps its ends, and ends it at once if they or the reach index settle the matter. */
#include "base/status.h"
#include "hierarchy/reach_index.h"
#include "query/stages.h"
#include "tile/cache.h"

enum { SNAPPING_CHUNKS = 1 << 19 }; /* the most that are scanned for the ends of one query */

/* The search will end by going from cell to cell here. */
static void prefetch_nodes(const vp_tile *tile) {
  enum { MOST_NODES = 512 };
  const vp_regions *regions = vp_known_regions(tile);
  if (!regions || tile->node_count > MOST_NODES) {
    return;
  }
  vp_prefetch_all(tile->rows, VP_CHUNK_ROWS * sizeof *tile->rows);
  vp_prefetch_all(tile->lists, tile->node_count * sizeof *tile->lists);
  vp_prefetch_all(regions->of_node, tile->node_count * sizeof *regions->of_node);
}

/* The usual end is a place as it is given, which its tile tells at once if that is there. */
static bool stays_as_given(vp_search *search, bool is_goal, vp_pos pos) {
  vp_tile *tile = vp_tile_peek(search->profile, vp_chunk_of(pos), false);
  uint32_t node = tile ? vp_node_at(tile, vp_index_of(pos)) : VP_NO_NODE;
  bool stays = node != VP_NO_NODE && vp_node_stays(&search->profile->rules, tile, node);
  if (stays && vp_search_asks_for_a_path(search) && is_goal && vp_goals_one_cell(&search->goals)) {
    prefetch_nodes(tile);
  }
  vp_tile_release(&search->world->memory, tile);
  return stays;
}

static vp_status place_end(vp_search *search, vp_run_context *run_context, bool is_goal, vp_pos *pos) {
  if (!search->progress.snap_scan.begun && stays_as_given(search, is_goal, *pos)) {
    return VP_OK;
  }
  vp_cell_eval cell_eval = vp_search_cell_eval(search);
  vp_pos moved = *pos;
  vp_view_set_asking(cell_eval.view, true);
  vp_snapping how = {search->query.snap, search->query.snap_radius, is_goal, &search->progress.snap_scan};
  vp_status status = vp_snap_end(&cell_eval, run_context, how, &moved);
  vp_view_set_asking(cell_eval.view, false);
  if (status == VP_OK) {
    *pos = moved;
  }
  if (status == VP_UNLOADED) {
    vp_search_note_unloaded(search, moved);
  }
  return status;
}

static vp_status place_goal(vp_search *search, vp_run_context *run_context, uint32_t index) {
  vp_resolved_goal *resolved = &search->goals.items[index];
  vp_status status = resolved->kind == VP_GOAL_CELL ? place_end(search, run_context, true, &resolved->pos) : VP_OK;
  resolved->impossible = status == VP_NOT_FOUND || status == VP_UNLOADED;
  search->progress.unknown_goals |= status == VP_UNLOADED;
  return resolved->impossible ? VP_OK : status;
}

static void consult_reach_index(vp_search *search) {
  vp_progress *progress = &search->progress;
  vp_pos goal = search->goals.items[0].pos;
  vp_tribool answer = vp_reach_index_query(search->profile, progress->start, goal);
  if (answer && search->query.question == VP_ASK_ROUND_TRIP) {
    answer = vp_both(answer, vp_reach_index_query(search->profile, goal, progress->start));
  }
  progress->known_reachable = answer == VP_YES;
  if (answer == VP_NO) {
    progress->proven = VP_UNREACHABLE;
  }
}

vp_status vp_search_place(vp_search *search, vp_run_context *run_context, bool on_host) {
  vp_progress *progress = &search->progress;
  if (!progress->placed) {
    for (uint32_t i = 0; i < search->goals.count; i++) {
      search->goals.items[i].pos = search->given[i];
    }
    progress->start = search->query.from;
    if (search->goals.count) {
      vp_tile_prefetch(search->profile, vp_chunk_of(search->given[0]));
    }
    if (search->floods) {
      vp_search_begin_flood(search);
    }
    vp_status status = search->floods ? VP_OK : place_end(search, run_context, false, &progress->start);
    if (status == VP_NOT_FOUND || status == VP_UNLOADED) {
      return vp_search_end(search, status == VP_UNLOADED ? status : VP_BAD_START, VP_LIMIT_NONE), VP_OK;
    }
    VP_TRY(status);
    progress->placed++;
  }
  for (; progress->placed <= search->goals.count; progress->placed++) {
    if (progress->snap_scan.scanned > SNAPPING_CHUNKS) {
      return vp_search_end(search, VP_LIMIT, VP_LIMIT_MAX_WORK), VP_OK;
    }
    VP_TRY(place_goal(search, run_context, progress->placed - 1));
  }
  vp_goals_set_boxes(&search->goals, progress->start);
  uint32_t possible = 0;
  for (uint32_t i = 0; i < search->goals.count; i++) {
    possible += !search->goals.items[i].impossible;
  }
  if (!possible) {
    progress->proven = progress->unknown_goals ? VP_UNLOADED : VP_BAD_GOAL;
  }
  /* A job's answer is confirmed against the tiles that it holds, and the reach index would leave it with none. */
  if (possible && on_host && !search->floods && vp_goals_one_cell(&search->goals)) {
    consult_reach_index(search);
  }
  progress->stage = search->floods                      ? VP_STAGE_FLOOD
                    : vp_search_asks_for_a_path(search) ? VP_STAGE_START_ATTEMPT
                                                        : VP_STAGE_PROVE;
  if (vp_search_may_scout(search)) {
    progress->stage = VP_STAGE_WALK_ONLY;
  }
  if (progress->proven != VP_OK && !search->query.partial) {
    vp_search_end(search, progress->proven, VP_LIMIT_NONE);
  }
  if (progress->known_reachable && !vp_search_asks_for_a_path(search)) {
    vp_search_end(search, VP_OK, VP_LIMIT_NONE);
  }
  return VP_OK;
}
