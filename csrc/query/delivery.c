/* What becomes of the way that a pass has found: it is written out, held to the query's limits, and delivered. */
#include "base/status.h"
#include "path/replay.h"
#include "query/stages.h"
#include "search/extract.h"
#include "search/straighten.h"

static uint32_t blocks_placed(const vp_path *path) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < path->edits.count; i++) {
    count += path->edits.items[i].kind == VP_EDIT_PLACE;
  }
  return count;
}

vp_status vp_search_write_steps(vp_search *search, vp_run_context *run_context, vp_path *path, uint32_t *broken) {
  vp_astar *astar = &search->workspace->astar;
  const vp_tile *first = astar->labels.items[0].search_tile->tile;
  vp_cell_eval cell_eval = vp_search_cell_eval(search);
  bool edits = false;
  *broken = UINT32_MAX;
  if (search->query.question == VP_ASK_ROUTE) {
    VP_TRY(vp_extract_route(astar, astar->arrived, &path->steps));
    path->level = astar->level;
    return VP_OK;
  }
  VP_TRY(vp_extract_path(astar, astar->arrived, &path->steps, &edits));
  path->level = astar->level;
  if (!search->progress.exact && !vp_rules_edit_terrain(&astar->profile->rules) && !astar->options.ban_count) {
    VP_TRY((astar->skipped_cells || first->box_masks ? vp_straighten : vp_straighten_flats)(astar, &path->steps));
  }
  vp_view_set_asking(cell_eval.view, true);
  if (edits || !vp_node_stays(&astar->profile->rules, first, vp_node_at(first, astar->labels.items[0].cell))) {
    *broken = vp_path_replay(&cell_eval, path);
  } else {
    path->steps.items[0].feet = (uint8_t)vp_eval_feet(&cell_eval, search->progress.start);
  }
  vp_view_set_asking(cell_eval.view, false);
  return vp_view_report(cell_eval.view, run_context->build.wanted);
}

bool vp_search_ban_step(vp_search *search, const vp_path *path, uint32_t broken) {
  vp_astar_options *options = &search->workspace->astar.options;
  search->progress.replays_failed++;
  if (options->ban_count == VP_MOST_BANS) {
    return false;
  }
  options->bans[options->ban_count].from = path->steps.items[broken - 1].pos;
  options->bans[options->ban_count++].to = path->steps.items[broken].pos;
  return true;
}

/* Whether the path will do. If not, the search is set up for another pass, or given up. */
static bool accept(vp_search *search, const vp_path *path, uint32_t broken) {
  vp_progress *progress = &search->progress;
  vp_astar *astar = &search->workspace->astar;
  uint32_t blocks =
      search->query.question == VP_ASK_ROUTE ? astar->labels.items[astar->arrived].blocks : blocks_placed(path);
  vp_limit limit = VP_LIMIT_NONE;
  bool again = false;
  if (broken < path->steps.count) {
    limit = VP_LIMIT_OWN_EDITS, again = vp_search_ban_step(search, path, broken);
  } else if (search->query.has_blocks && blocks > search->query.blocks) {
    limit = VP_LIMIT_BLOCKS, again = progress->block_pressure < VP_MOST_PRESSURE;
    progress->block_pressure += again;
  } else if (path->steps.items[path->steps.count - 1].cost > vp_search_cost_limit(search)) {
    limit = VP_LIMIT_MAX_COST, again = !progress->exact;
    progress->exact = true;
  }
  progress->known_reachable = true;
  if (again) {
    progress->stage = VP_STAGE_START_ATTEMPT;
  }
  if (limit && !again) {
    vp_search_give_up(search, VP_LIMIT, limit);
  }
  return !limit;
}

void vp_search_deliver(vp_search *search, vp_path *path) {
  vp_progress *progress = &search->progress;
  path->partial = progress->closing_in;
  path->goal = progress->closing_in ? 0 : search->workspace->astar.goal;
  path->valid_for = search->profile->id;
  path->valid_at = search->changes_at_start;
  search->path = path;
  if (!progress->closing_in) {
    vp_search_end(search, VP_OK, VP_LIMIT_NONE);
  }
  progress->stage = VP_STAGE_ENDED;
}

vp_status vp_search_trace(vp_search *search, vp_run_context *run_context) {
  vp_progress *progress = &search->progress;
  vp_path *path = vp_path_create(search->world, search->profile);
  uint32_t broken;
  vp_status status = path ? vp_search_write_steps(search, run_context, path, &broken) : VP_NO_MEMORY;
  if (status != VP_OK || !accept(search, path, broken)) {
    vp_path_free(&search->world->memory, path);
    /* A side exit that is too dear for a cluster to measure. */
    if (status == VP_NOT_FOUND) {
      progress->by_cells = true, progress->stage = VP_STAGE_START_ATTEMPT;
    }
    return status == VP_NOT_FOUND ? VP_OK : status;
  }
  vp_search_deliver(search, path);
  return VP_OK;
}
