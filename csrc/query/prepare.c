/* Builds ahead of time what searches in a box would build on first use: tiles, regions, clusters, the targets of their
 * portals and the reach index. It changes no answer, only when the work is done. */
#include "base/status.h"
#include "base/tuning.h"
#include "hierarchy/cluster_build.h"
#include "hierarchy/portal_target.h"
#include "hierarchy/reach_index.h"
#include "tile/agent.h"
#include "tile/cache.h"

static vp_status prepare_regions(vp_build_context *context, vp_tile *tile) {
  vp_regions *regions = vp_regions_of(context, tile);
  if (!regions) {
    return VP_NO_MEMORY;
  }
  if (vp_tile_is_volume(tile)) {
    return VP_OK;
  }
  for (uint32_t region = 0; region < regions->count; region++) {
    if (regions->list[region].size >= VP_SMALLEST_PREPARED_REGION && !vp_cluster_of(context, tile, regions, region)) {
      return VP_NO_MEMORY;
    }
  }
  return VP_OK;
}

static vp_status prepare_chunk(vp_build_context *context, vp_profile *profile, vp_pos chunk) {
  vp_tile *tile;
  context->profile = profile;
  VP_TRY(vp_tile_get(context, chunk, false, &tile));
  vp_status status = prepare_regions(context, tile);
  vp_tile_release(&profile->world->memory, tile);
  return status;
}

/* A world with a loader trims itself between loads. */
static bool is_full(const vp_world *world) {
  size_t most = world->budget + world->budget / VP_PREPARE_OVERSHOOT_SHARE;
  return world->budget && !world->loads && vp_memory_used(&world->memory) > most;
}

vp_status vp_agent_prepare(vp_agent *agent, vp_box box, uint64_t *progress) {
  vp_profile *profile = agent->profile;
  VP_TRY(vp_check_box(agent->world, &box, VP_MAX_BOX_CHUNKS));
  VP_TRY(vp_profile_sync(profile));
  vp_build_context context = vp_host_build_context(profile);
  vp_box chunks = vp_box_chunks(box);
  uint64_t chunk_count = (uint64_t)vp_box_volume(chunks);

  while (*progress < chunk_count) {
    if (is_full(agent->world)) {
      return VP_OK;
    }
    vp_pos chunk = vp_box_nth(chunks, *progress);
    VP_TRY(prepare_chunk(&context, profile, chunk));
    if (profile->walk_only) {
      VP_TRY(prepare_chunk(&context, profile->walk_only, chunk));
    }
    *progress += 1;
  }

  /* A profile that digs or builds has no clusters, but its walk-only profile has. */
  vp_profile *with_clusters = profile->walk_only ? profile->walk_only : profile;
  VP_EACH (chunk, chunks) {
    vp_prepare_portal_targets(with_clusters, chunk);
  }
  /* Many small boxes in a row pay for the reach index together. */
  if (context.builds > 0 || !vp_reach_index_is_exact(profile)) {
    vp_reach_index_add_credit(profile, VP_CREDIT_FOR_A_PREPARED_CHUNK * chunk_count);
  }
  return VP_OK;
}
