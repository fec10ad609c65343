/* Agents, and the kinds that they share. */
#include "tile/agent.h"

#include "base/status.h"
#include "rules/compile.h"
#include "rules/predicates.h"
#include "tile/cache.h"

/* A script may make the same agent anew for each query, and should find its tiles still there. */
enum { IDLE_PROFILES_KEPT = 8 };

static void free_profile(vp_profile *profile) {
  vp_memory *memory = &profile->world->memory;
  if (profile->walk_only) {
    profile->walk_only->users--;
  }
  vp_profile_forget_tiles(profile);
  vp_tile_release(memory, profile->empty);
  vp_traits_release(memory, profile->traits);
  vp_program_free(memory, &profile->program);
  vp_rules_free(memory, &profile->rules);
  vp_free(memory, profile);
}

void vp_drop_idle_profiles(vp_world *world, uint32_t keep) {
  vp_graph *graph = world->graph;
  for (;;) {
    uint32_t idle = 0;
    uint32_t oldest = 0;
    for (uint32_t i = 0; i < graph->profiles.count; i++) {
      const vp_profile *profile = graph->profiles.items[i];
      if (!profile->users && (!idle++ || (int32_t)(profile->last_use - graph->profiles.items[oldest]->last_use) < 0)) {
        oldest = i;
      }
    }
    if (idle <= keep) {
      return;
    }
    vp_profile *profile = graph->profiles.items[oldest];
    graph->profiles.items[oldest] = graph->profiles.items[--graph->profiles.count];
    free_profile(profile);
  }
}

void vp_profile_release(vp_profile *profile) {
  if (--profile->users) {
    return;
  }
  profile->last_use = (uint32_t)++profile->world->graph->last_profile_id;
  vp_drop_idle_profiles(profile->world, IDLE_PROFILES_KEPT);
}

static vp_status sync_traits(vp_profile *profile) {
  vp_world *world = profile->world;
  if (vp_traits_current(profile->traits, world)) {
    return VP_OK;
  }
  vp_traits *old = profile->traits;
  vp_traits *traits = vp_traits_make(world, &profile->rules, old);
  if (!traits || !vp_predicates_tabulate(&world->memory, &profile->program, traits, old)) {
    vp_traits_release(&world->memory, traits);
    return VP_NO_MEMORY;
  }
  vp_lock(world);
  profile->traits = traits;
  vp_unlock(world);
  vp_traits_release(&world->memory, old);
  return VP_OK;
}

vp_status vp_profile_sync(vp_profile *profile) {
  VP_TRY(sync_traits(profile));
  return profile->walk_only ? sync_traits(profile->walk_only) : VP_OK;
}

static vp_status compile(vp_profile *profile) {
  vp_world *world = profile->world;
  VP_TRY(vp_program_compile(world, &profile->rules, &profile->program));
  VP_TRY(vp_profile_sync(profile));
  profile->bounds[0] = vp_bound_of(&profile->rules, false);
  profile->bounds[1] = vp_bound_of(&profile->rules, true);
  profile->id = ++world->graph->last_profile_id;
  return VP_PUSH(&world->memory, world->graph->profiles, profile) ? VP_OK : VP_NO_MEMORY;
}

static vp_profile *find_equal(const vp_graph *graph, const vp_rules *rules) {
  for (uint32_t i = 0; i < graph->profiles.count; i++) {
    if (vp_rules_equal(&graph->profiles.items[i]->rules, rules)) {
      return graph->profiles.items[i];
    }
  }
  return NULL;
}

static vp_status find_or_make(vp_world *world, const vp_agent_def *def, bool edits_terrain, vp_profile **found) {
  vp_profile *profile = vp_alloc_zero(&world->memory, sizeof *profile);
  if (!profile) {
    return VP_NO_MEMORY;
  }
  profile->world = world;
  profile->tiles[0] = profile->tiles[1] = VP_MAP_OF(vp_cached);
  vp_status status = vp_rules_read(world, def, edits_terrain, &profile->rules);
  *found = status == VP_OK ? find_equal(world->graph, &profile->rules) : NULL;
  if (status == VP_OK && !*found && (status = compile(profile)) == VP_OK) {
    *found = profile;
  } else {
    free_profile(profile);
  }
  if (*found) {
    (*found)->users++;
  }
  return status;
}

static vp_status profile_for(vp_world *world, const vp_agent_def *def, vp_profile **found) {
  VP_TRY(find_or_make(world, def, true, found));
  vp_profile *profile = *found;
  vp_profile *walk_only;
  if (profile->walk_only || !vp_rules_edit_terrain(&profile->rules)) {
    return VP_OK;
  }
  /* A kind that is left without one stays idle, so no search sees it so. */
  vp_status status = find_or_make(world, def, false, &walk_only);
  if (status == VP_OK) {
    profile->walk_only = walk_only;
  } else {
    vp_profile_release(profile);
  }
  return status;
}

static void free_agent(vp_owned *owned) {
  vp_agent *agent = (vp_agent *)owned;
  vp_world_disown(owned);
  vp_profile_release(agent->profile);
  vp_free(&agent->world->memory, agent);
}

vp_status vp_agent_create(vp_world *world, const vp_agent_def *def, vp_agent **agent) {
  vp_profile *profile;
  VP_TRY(profile_for(world, def, &profile));
  *agent = vp_alloc(&world->memory, sizeof **agent);
  if (!*agent) {
    vp_profile_release(profile);
    return VP_NO_MEMORY;
  }
  **agent = (vp_agent){.users = 1, .world = world, .profile = profile};
  vp_world_own(world, &(*agent)->owned, free_agent);
  return VP_OK;
}

vp_status vp_agent_redefine(vp_agent *agent, const vp_agent_def *def) {
  vp_profile *profile;
  vp_profile *old = agent->profile;
  VP_TRY(profile_for(agent->world, def, &profile));
  agent->profile = profile;
  vp_lock(agent->world);
  agent->world->changes += profile != old;
  vp_unlock(agent->world);
  vp_profile_release(old);
  return VP_OK;
}

void vp_agent_destroy(vp_agent *agent) {
  if (agent && !--agent->users) {
    free_agent(&agent->owned);
  }
}

vp_status vp_eval_session_open(vp_eval_session *eval_session, vp_agent *agent) {
  VP_TRY(vp_profile_sync(agent->profile));
  *eval_session = (vp_eval_session){
      .cell_eval = {.rules = &agent->profile->rules, .traits = agent->profile->traits, .view = &eval_session->view}};
  vp_view_open(&eval_session->view, agent->world, agent->world->round, true);
  return VP_OK;
}

vp_status vp_eval_session_close(vp_eval_session *eval_session, vp_status status) {
  vp_view *view = &eval_session->view;
  if (vp_view_status(view) != VP_OK) {
    status = view->failed ? VP_NO_MEMORY : vp_world_ask(view->world, &view->wanted);
  }
  vp_view_free(view);
  return status;
}

bool vp_graph_create(vp_world *world, const vp_hierarchy_hooks *hooks) {
  world->graph = vp_alloc_zero(&world->memory, sizeof *world->graph);
  if (!world->graph) {
    return false;
  }
  world->graph->hooks = hooks;
  world->observer = vp_graph_observe;
  return true;
}

void vp_graph_destroy(vp_world *world) {
  vp_graph *graph = world->graph;
  if (!graph) {
    return;
  }
  vp_drop_idle_profiles(world, 0);
  VP_DISCARD(&world->memory, graph->profiles);
  vp_build_scratch_free(&world->memory, &graph->scratch);
  vp_free(&world->memory, graph);
}
