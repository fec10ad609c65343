/* The one stage of a field's search after its goals are placed. */
#include "search/stages.h"

enum { BATCHES_AT_A_TIME = 16 };

void vp_search_begin_flood(vp_search *search) {
  const vp_query *query = &search->query;
  vp_flood_begin(&search->desk->flood, search->kind, &search->desk->quest.shelf,
                 vp_fixed(fmin(query->max_cost, VP_MAX_PATH_COST)),
                 query->has_within ? query->within : vp_box_around(vp_at(0, 0, 0), INT32_MAX));
}

/* It goes on from the cell where it was interrupted, or a wide goal would be scanned again after every load. */
static vp_status seed(vp_search *search, vp_runner *runner) {
  vp_progress *progress = &search->progress;
  for (; progress->sources < search->goals.count; progress->sources++, progress->source_cells = 0) {
    const vp_aim *aim = &search->goals.items[progress->sources];
    if (aim->impossible || vp_box_empty(aim->box)) continue;
    for (vp_pos pos = vp_box_nth(aim->box, progress->source_cells); pos.z <= aim->box.max.z;
         vp_box_advance(&aim->box, &pos), progress->source_cells++)
      if (vp_aim_met(&search->goals, aim, pos)) VP_TRY(vp_flood_seed(&search->desk->flood, runner, pos));
  }
  return VP_OK;
}

vp_status vp_search_flood(vp_search *search, vp_runner *runner) {
  vp_flood *flood = &search->desk->flood;
  vp_quest *quest = &search->desk->quest;
  VP_TRY(seed(search, runner));
  for (int i = 0; i < BATCHES_AT_A_TIME; i++) {
    if (vp_flood_done(flood)) return vp_search_end(search, VP_OK, flood->cut), VP_OK;
    uint64_t work = vp_search_work_done(search),
             left = search->query.max_work ? search->query.max_work - work : UINT64_MAX;
    /* Only between batches, so that a pause cannot move the point where the work runs out. */
    if (!flood->batch_count &&
        vp_search_out_of_work(search, work, quest->shelf.list.count,
                              quest->shelf.arena.size + quest->shelf.held + vp_flood_size(flood)))
      return vp_search_end(search, VP_OK, VP_LIMIT_MAX_WORK), VP_OK;
    VP_TRY(vp_flood_spread(flood, runner, left < VP_FLOOD_BATCH ? (uint32_t)left : VP_FLOOD_BATCH, &quest->steps));
  }
  return VP_OK;
}
