/* The first stage of a search: snaps its ends, and ends it at once if they or the atlas settle the matter. */
#include "graph/atlas.h"
#include "search/stages.h"

enum { SNAPPING_CHUNKS = 1 << 19 }; /* the most that are scanned for the ends of one query */

/* The search will end by going from cell to cell here. */
static void prefetch_nodes(const vp_chart *chart) {
  enum { MOST_NODES = 512 };
  const vp_regions *regions = vp_known_regions(chart);
  if (!regions || chart->node_count > MOST_NODES) return;
  vp_prefetch_all(chart->rows, VP_CHUNK_ROWS * sizeof *chart->rows);
  vp_prefetch_all(chart->lists, chart->node_count * sizeof *chart->lists);
  vp_prefetch_all(regions->of_node, chart->node_count * sizeof *regions->of_node);
}

/* The usual end is a place as it is given, which its chart tells at once if that is there. */
static bool stays_as_given(vp_search *search, bool is_goal, vp_pos pos) {
  vp_chart *chart = vp_chart_peek(search->kind, vp_chunk_of(pos), false);
  uint32_t node = chart ? vp_node_at(chart, vp_index_of(pos)) : VP_NO_NODE;
  bool stays = node != VP_NO_NODE && vp_node_stays(&search->kind->rules, chart, node);
  if (stays && vp_search_asks_for_a_path(search) && is_goal && vp_goals_one_cell(&search->goals)) prefetch_nodes(chart);
  vp_chart_release(&search->world->memory, chart);
  return stays;
}

static vp_status place_end(vp_search *search, vp_runner *runner, bool is_goal, vp_pos *pos) {
  if (!search->progress.hunt.begun && stays_as_given(search, is_goal, *pos)) return VP_OK;
  vp_judge judge = vp_search_judge(search);
  vp_pos moved = *pos;
  vp_view_set_asking(judge.view, true);
  vp_snapping how = {search->query.snap, search->query.snap_radius, is_goal, &search->progress.hunt};
  vp_status status = vp_snap_end(&judge, runner, how, &moved);
  vp_view_set_asking(judge.view, false);
  if (status == VP_OK) *pos = moved;
  if (status == VP_UNLOADED) vp_search_note_unloaded(search, moved);
  return status;
}

static vp_status place_goal(vp_search *search, vp_runner *runner, uint32_t index) {
  vp_aim *aim = &search->goals.items[index];
  vp_status status = aim->kind == VP_GOAL_CELL ? place_end(search, runner, true, &aim->pos) : VP_OK;
  aim->impossible = status == VP_NOT_FOUND || status == VP_UNLOADED;
  search->progress.doubtful_goals |= status == VP_UNLOADED;
  return aim->impossible ? VP_OK : status;
}

static void consult_atlas(vp_search *search) {
  vp_progress *progress = &search->progress;
  vp_pos goal = search->goals.items[0].pos;
  vp_verdict verdict = vp_atlas_ask(search->kind, progress->start, goal);
  if (verdict && search->query.question == VP_ASK_ROUND_TRIP)
    verdict = vp_both(verdict, vp_atlas_ask(search->kind, goal, progress->start));
  progress->known_reachable = verdict == VP_YES;
  if (verdict == VP_NO) progress->proven = VP_UNREACHABLE;
}

vp_status vp_search_place(vp_search *search, vp_runner *runner, bool on_host) {
  vp_progress *progress = &search->progress;
  if (!progress->placed) {
    for (uint32_t i = 0; i < search->goals.count; i++) search->goals.items[i].pos = search->given[i];
    progress->start = search->query.from;
    if (search->goals.count) vp_chart_prefetch(search->kind, vp_chunk_of(search->given[0]));
    if (search->floods) vp_search_begin_flood(search);
    vp_status status = search->floods ? VP_OK : place_end(search, runner, false, &progress->start);
    if (status == VP_NOT_FOUND || status == VP_UNLOADED)
      return vp_search_end(search, status == VP_UNLOADED ? status : VP_BAD_START, VP_LIMIT_NONE), VP_OK;
    VP_TRY(status);
    progress->placed++;
  }
  for (; progress->placed <= search->goals.count; progress->placed++) {
    if (progress->hunt.scanned > SNAPPING_CHUNKS) return vp_search_end(search, VP_LIMIT, VP_LIMIT_MAX_WORK), VP_OK;
    VP_TRY(place_goal(search, runner, progress->placed - 1));
  }
  vp_goals_settle(&search->goals, progress->start);
  uint32_t possible = 0;
  for (uint32_t i = 0; i < search->goals.count; i++) possible += !search->goals.items[i].impossible;
  if (!possible) progress->proven = progress->doubtful_goals ? VP_UNLOADED : VP_BAD_GOAL;
  /* A job's answer is confirmed against the charts that it holds, and the atlas would leave it with none. */
  if (possible && on_host && !search->floods && vp_goals_one_cell(&search->goals)) consult_atlas(search);
  progress->stage = search->floods ? VP_FLOODING : vp_search_asks_for_a_path(search) ? VP_AIMING : VP_PROVING;
  if (vp_search_may_scout(search)) progress->stage = VP_SCOUTING;
  if (progress->proven != VP_OK && !search->query.partial) vp_search_end(search, progress->proven, VP_LIMIT_NONE);
  if (progress->known_reachable && !vp_search_asks_for_a_path(search)) vp_search_end(search, VP_OK, VP_LIMIT_NONE);
  return VP_OK;
}
