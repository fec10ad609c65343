#include "query/workspace.h"

#include "base/tuning.h"
#include "search/astar.h"
#include "search/flood_tiles.h"

static void free_workspace(vp_memory *memory, vp_workspace *workspace) {
  vp_astar_free(memory, &workspace->astar);
  vp_flood_free(memory, &workspace->flood);
  for (int side = 0; side < VP_PROOF_SIDES; side++) {
    vp_implicit_astar_free(memory, &workspace->implicit[side]);
    vp_reach_set_free(memory, &workspace->proof.sides[side]);
    vp_reach_set_free(memory, &workspace->second_proof.sides[side]);
  }
  vp_limit_proof_free(memory, &workspace->limit_proof);
  vp_relaxed_proof_free(memory, &workspace->relaxed_proof);
  vp_view_free(&workspace->view);
  VP_DISCARD(memory, workspace->directed_links);
  vp_free(memory, workspace);
}

static size_t buffer_size(const vp_workspace *workspace) {
  size_t size = vp_astar_size(&workspace->astar) + vp_flood_size(&workspace->flood);
  size += vp_limit_proof_size(&workspace->limit_proof) + vp_relaxed_proof_size(&workspace->relaxed_proof);
  for (int side = 0; side < VP_PROOF_SIDES; side++) {
    size += workspace->proof.sides[side].tile_set.arena.size + workspace->second_proof.sides[side].tile_set.arena.size;
    size += vp_implicit_astar_size(&workspace->implicit[side]);
  }
  return size;
}

vp_workspace *vp_workspace_take_spare(vp_workspace_pool *pool) {
  vp_workspace *workspace = pool->first;
  if (workspace) {
    VP_ASSERT(pool->count > 0);
    pool->first = workspace->next;
    pool->count--;
  }
  return workspace;
}

void vp_workspace_drop_attempts(vp_memory *memory, vp_workspace *workspace) {
  vp_astar *astar = &workspace->astar;
  vp_cluster_states_reset(memory, &astar->cluster_states);
  vp_flood_drop_tiles(memory, &workspace->flood, UINT32_MAX);
  vp_tile_set_clear(memory, &astar->tile_set);
  vp_array_move_cancel(memory, &astar->growth);
  astar->labels.count = 0;
  astar->expansions = 0;
  astar->chunks_touched = 0;
  for (int side = 0; side < VP_PROOF_SIDES; side++) {
    vp_implicit_astar_end(memory, &workspace->implicit[side]);
  }
  vp_escape_end(memory, &workspace->escape);
  vp_proof_end(memory, &workspace->second_proof);
  vp_limit_proof_end(memory, &workspace->limit_proof);
}

void vp_workspace_give_back(vp_world *world, vp_workspace_pool *pool, vp_workspace *workspace) {
  vp_memory *memory = &world->memory;
  vp_workspace_drop_attempts(memory, workspace);
  vp_paused_build_free(memory, &workspace->paused_build);
  vp_view_close(&workspace->view);
  vp_proof_end(memory, &workspace->proof);
  bool is_small = buffer_size(workspace) <= VP_LARGEST_SPARE_WORKSPACE;
  vp_lock(world);
  bool kept = is_small && pool->count < VP_SPARE_WORKSPACES;
  if (kept) {
    workspace->next = pool->first;
    pool->first = workspace;
    pool->count++;
  }
  vp_unlock(world);

  if (!kept) {
    free_workspace(memory, workspace);
  }
}

size_t vp_workspace_pool_size(const vp_workspace_pool *pool) {
  size_t size = 0;
  for (const vp_workspace *workspace = pool->first; workspace; workspace = workspace->next) {
    size += sizeof *workspace + buffer_size(workspace);
  }
  return size;
}

void vp_workspace_pool_free(vp_memory *memory, vp_workspace_pool *pool) {
  while (pool->first) {
    free_workspace(memory, vp_workspace_take_spare(pool));
  }
  VP_ASSERT(pool->count == 0);
}
