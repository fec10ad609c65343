/* vp_world_trim(), which gives up what is cheapest to lose first, and may do so in time slices. */
#include "base/status.h"
#include "hierarchy/budget.h"
#include "query/engine.h"
#include "query/jobs.h"

static vp_status run_stages(vp_world *world, double deadline) {
  vp_engine *engine = vp_engine_of(world);
  if (engine->trim_stage == VP_TRIM_NOT_STARTED) {
    if (vp_workspace_pool_size(&engine->workspaces) > world->budget / VP_BUDGET_WORKSPACE_DIVISOR) {
      vp_workspace_pool_free(&world->memory, &engine->workspaces);
    }
    engine->trim_stage = VP_TRIM_UNUSED;
  }
  if (engine->trim_stage == VP_TRIM_UNUSED) {
    vp_status status = vp_evict_unused(world, deadline);
    if (status != VP_NOT_FOUND) {
      return status;
    }
    vp_workspace_pool_free(&world->memory, &engine->workspaces);
    vp_jobs_free_idle_scratch(world);
    engine->trim_stage = VP_TRIM_RECENT;
  }
  return vp_evict_recent(world, deadline);
}

/* Running searches can hold more than the budget. Looking through every table for each call would then be most of its
 * work. */
static bool was_just_in_vain(vp_world *world) {
  const vp_engine *engine = vp_engine_of(world);
  size_t then = engine->used_after_vain_trim;
  size_t used = vp_memory_used(&world->memory);
  size_t change = used > then ? used - then : then - used;
  bool still_running = engine->searches_at_vain_trim > 0 && world->searches_running >= engine->searches_at_vain_trim;
  return still_running && change < world->budget / VP_BUDGET_RETRY_DIVISOR;
}

uint32_t vp_world_trim_until(vp_world *world, double deadline, vp_pos *to_store, uint32_t capacity) {
  vp_engine *engine = vp_engine_of(world);
  double end = deadline > 0 ? deadline : 0;
  bool is_due = vp_world_over_budget(world) && !was_just_in_vain(world);
  if (!is_due && (engine->trim_stage == VP_TRIM_NOT_STARTED || end == 0)) {
    return 0;
  }

  vp_lock(world);
  uint32_t listed = 0;
  engine->used_after_vain_trim = 0;
  engine->searches_at_vain_trim = 0;
  bool has_ended = run_stages(world, end) == VP_OK;
  /* A host without a store goes on hearing of its trouble while the next trim is under way. */
  if (has_ended || engine->needs_store) {
    listed = vp_list_to_store(world, to_store, capacity);
    engine->needs_store = listed > 0;
  }
  if (has_ended) {
    engine->trim_stage = VP_TRIM_NOT_STARTED;
  }
  if (has_ended && listed == 0 && vp_world_over_budget(world)) {
    engine->used_after_vain_trim = vp_memory_used(&world->memory);
    engine->searches_at_vain_trim = world->searches_running;
  }
  vp_unlock(world);
  return listed;
}

uint32_t vp_world_trim(vp_world *world, vp_pos *to_store, uint32_t capacity) {
  return vp_world_trim_until(world, 0, to_store, capacity);
}
