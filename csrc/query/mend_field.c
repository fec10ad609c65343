#include "query/mend_field.h"

#include "query/flood_field.h"
#include "tile/agent.h"
#include "tile/cache.h"
#include "world/chunks.h"

void vp_field_mend_begin(vp_field_mend *mending, vp_search *search) {
  vp_world *world = search->world;
  VP_ASSERT(!mending->search && search->confirmed && search->workspace);
  vp_lock(world);
  *mending = (vp_field_mend){.search = search,
                             .round = world->round,
                             .edits_at_start = world->edits,
                             .changes_at_start = world->changes,
                             .invalidations_at_start = search->profile->invalidations};
  vp_unlock(world);

  /* As for a search, the world must remember which loads were declined, and spare the chunks that have just come. */
  world->searches_running++;
}

void vp_field_mend_end(vp_field_mend *mending) {
  if (!mending->search) {
    return;
  }
  vp_world *world = mending->search->world;
  VP_ASSERT(world->searches_running > 0);
  world->searches_running--;
  vp_mend_free(&world->memory, &mending->mend);
  mending->search = NULL;
}

/* ---- The goals ---- */

/* This spares the usual goal a look at its cells, which may have been evicted. */
static bool is_cached_place(vp_profile *profile, vp_pos pos) {
  vp_lock(profile->world);
  const vp_tile *tile = vp_tile_if_valid(profile, vp_chunk_of(pos), true);
  uint32_t node = tile ? vp_node_at(tile, vp_index_of(pos)) : VP_NO_NODE;
  bool is_place = node != VP_NO_NODE && vp_node_needs_no_edit(&profile->rules, tile, node);
  vp_unlock(profile->world);
  return is_place;
}

/* The results of vp_snap_end(). */
static vp_status snap_goal(vp_field_mend *mending, vp_run_context *context, vp_point offset, vp_pos *pos) {
  const vp_search *search = mending->search;
  if (!mending->snap_scan.begun && !vp_may_snap_off_place(search->profile->traits, offset) &&
      is_cached_place(search->profile, *pos)) {
    return VP_OK;
  }
  vp_eval_session session;
  VP_TRY(vp_eval_session_open(&session, search->agent));
  session.view.round = mending->round;
  vp_snap_options how = {.snap = search->query.snap,
                         .radius = search->query.snap_radius,
                         .is_goal = true,
                         .offset = offset,
                         .snap_scan = &mending->snap_scan};
  vp_status status = vp_snap_end(&session.cell_eval, context, how, pos);
  return vp_eval_session_close(&session, status);
}

/* VP_LIMIT if it now snaps elsewhere. */
static vp_status check_goal(vp_field_mend *mending, vp_run_context *context, uint32_t index) {
  const vp_resolved_goal *goal = &mending->search->goals.items[index];
  if (goal->kind != VP_GOAL_CELL) {
    return VP_OK;
  }
  vp_pos pos = mending->search->given_positions[index];
  vp_status status = snap_goal(mending, context, goal->offset, &pos);
  if (status == VP_OK) {
    return !goal->impossible && vp_same(pos, goal->pos) ? VP_OK : VP_LIMIT;
  }
  if (status != VP_NOT_FOUND && status != VP_UNLOADED) {
    return status;
  }
  mending->has_unknown_goal |= status == VP_UNLOADED;
  return goal->impossible ? VP_OK : VP_LIMIT;
}

static vp_status check_goals(vp_field_mend *mending, vp_run_context *context) {
  const vp_search *search = mending->search;
  while (mending->goals_checked < search->goals.count) {
    VP_TRY(check_goal(mending, context, mending->goals_checked));
    mending->goals_checked++;
    if (mending->goals_checked < search->goals.count && vp_out_of_time(context)) {
      return VP_PENDING;
    }
  }
  bool had_unknown_goal = search->progress.unknown_parts & VP_UNKNOWN_GOAL;
  return mending->has_unknown_goal == had_unknown_goal ? VP_OK : VP_LIMIT;
}

/* ---- The flood ---- */

static uint64_t less_slack(uint64_t amount) {
  return amount - amount / VP_CUT_FIELD_SLACK;
}

/* Whether a new search would run out of work before it held what this flood does. One that did run out gets some slack,
 * unless its max_work was given: then it must end just where a new one would. */
static bool exceeds_limits(const vp_search *search, const vp_mend *mend) {
  bool was_cut = search->outcome.limit == VP_LIMIT_MAX_WORK;
  if (was_cut && search->query.max_work) {
    return mend->replaced > 0;
  }
  if (mend->stage != VP_MEND_FLOOD && mend->stage != VP_MEND_COUNT) {
    return false;
  }

  uint64_t gained = mend->reached_before + mend->expansions;
  uint64_t lost = mend->cleared + mend->reopened;
  uint32_t chunks = mend->flood->tiles.count;
  uint64_t work = (gained > lost ? gained - lost : 0) + (uint64_t)VP_WORK_OF_A_CHUNK * chunks;
  size_t bytes = vp_field_flood_bytes(search);
  if (was_cut) {
    return vp_search_exceeds_limits(search, less_slack(work), (uint32_t)less_slack(chunks), (size_t)less_slack(bytes));
  }
  return vp_search_exceeds_limits(search, work, chunks, bytes);
}

static vp_status mend_flood(vp_field_mend *mending, vp_run_context *context) {
  vp_mend *mend = &mending->mend;
  for (;;) {
    VP_TRY(vp_mend_step(mend, context));
    if (mend->stage == VP_MEND_DONE) {
      return VP_OK;
    }
    if (exceeds_limits(mending->search, mend)) {
      return VP_LIMIT;
    }
    if (vp_out_of_time(context)) {
      return VP_PENDING;
    }
  }
}

static uint64_t work_of(const vp_mend *mend) {
  return mend->cleared + mend->expansions + (uint64_t)VP_WORK_OF_A_CHUNK * mend->replaced;
}

static vp_status run(vp_field_mend *mending, vp_run_context *context, uint64_t *work) {
  vp_search *search = mending->search;
  vp_flood *flood = &search->workspace->flood;
  if (!mending->has_reached_tiles) {
    VP_TRY(check_goals(mending, context));
    if (mending->invalidations_at_start == search->invalidations_at_start) {
      return VP_OK;
    }
    mending->has_reached_tiles = true;
    vp_mend_begin(&mending->mend, flood, &search->goals, search->changes_at_start, search->query.jobs);
  }

  uint64_t work_before = work_of(&mending->mend);
  vp_status status = mend_flood(mending, context);
  *work += work_of(&mending->mend) - work_before;
  if (!flood->reads_old) {
    search->outcome.limit = flood->limit_hit;
  }
  return status;
}

/* With the lock held. */
static bool is_still_absent(const vp_world *world, vp_pos chunk) {
  return vp_chunk_is_absent(world, vp_map_find(&world->chunks, chunk));
}

/* Whether the chunks that the field has had to do without are all still missing. */
static bool lacks_same_chunks(const vp_search *search) {
  vp_world *world = search->world;
  const vp_flood *flood = &search->workspace->flood;
  bool same = true;
  vp_lock(world);
  for (uint32_t i = 0; same && i < search->unloaded.count; i++) {
    same = is_still_absent(world, vp_chunk_of(search->unloaded.items[i]));
  }
  for (uint32_t i = 0; same && i < flood->tiles.count; i++) {
    const vp_tile *tile = flood->tiles.items[i]->dense.search_tile->tile;
    for (uint32_t k = 0; same && k < tile->unknown_chunk_count; k++) {
      same = is_still_absent(world, tile->unknown_chunks[k]);
    }
  }
  vp_unlock(world);
  return same;
}

vp_status vp_field_mend_run(vp_field_mend *mending, double deadline, uint64_t *work) {
  vp_search *search = mending->search;
  /* A search that met a limit while it snapped its goals knows neither them nor any tile. */
  if (search->profile != search->agent->profile || search->outcome.status == VP_LIMIT) {
    return VP_LIMIT;
  }
  VP_TRY(vp_profile_sync(search->profile));
  vp_run_context context = {.build = vp_host_build_context(search->profile)};
  context.build.round = mending->round;
  context.build.deadline = deadline;
  context.build.paused = &search->workspace->paused_build;
  VP_TRY(run(mending, &context, work));

  search->edits_at_start = mending->edits_at_start;
  search->changes_at_start = mending->changes_at_start;
  search->invalidations_at_start = mending->invalidations_at_start;

  /* Under a small budget a mending loads evicted chunks again. If those loads called for another, it would never end.
   */
  const vp_world *world = search->world;
  if (world->edits == mending->edits_at_start && world->changes != mending->changes_at_start &&
      lacks_same_chunks(search)) {
    search->changes_at_start = world->changes;
  }
  return VP_OK;
}
