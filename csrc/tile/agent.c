#include "tile/agent.h"

#include "base/status.h"
#include "base/tuning.h"
#include "rules/predicates.h"
#include "tile/cache.h"
#include "tile/family.h"
#include "tile/invalidation.h"

/* ---- Freeing profiles ---- */

/* The profile must not be in the graph. If it has joined a family, the lock must be held. */
static void free_profile(vp_profile *profile) {
  VP_ASSERT(profile->users == 0);
  vp_memory *memory = &profile->world->memory;
  if (profile->walk_only) {
    VP_ASSERT(profile->walk_only->users > 0);
    profile->walk_only->users--;
  }

  if (profile->family) {
    vp_profile_forget_tiles(profile);
    vp_family_leave(profile);
  }
  vp_traits_release(memory, profile->traits);
  vp_rules_free(memory, &profile->rules);
  vp_free(memory, profile);
}

/* The clock may wrap. */
static bool used_earlier(const vp_profile *a, const vp_profile *b) {
  return (int32_t)(a->last_use - b->last_use) < 0;
}

/* Also finds the index of the one that has been idle longest, if there is any. */
static uint32_t count_idle_profiles(const vp_graph *graph, uint32_t *oldest) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < graph->profiles.count; i++) {
    const vp_profile *profile = graph->profiles.items[i];
    if (profile->users > 0) {
      continue;
    }
    if (count == 0 || used_earlier(profile, graph->profiles.items[*oldest])) {
      *oldest = i;
    }
    count++;
  }
  return count;
}

void vp_drop_idle_profiles(vp_world *world, uint32_t keep) {
  vp_graph *graph = world->graph;

  /* Freeing one may leave its walk-only profile idle, so they are counted again each time. */
  for (;;) {
    uint32_t oldest = 0;
    uint32_t idle_count = count_idle_profiles(graph, &oldest);
    if (idle_count <= keep) {
      return;
    }
    vp_profile *profile = graph->profiles.items[oldest];
    graph->profiles.count--;
    graph->profiles.items[oldest] = graph->profiles.items[graph->profiles.count];
    free_profile(profile);
  }
}

void vp_profile_release(vp_profile *profile) {
  VP_ASSERT(profile->users > 0);
  profile->users--;
  if (profile->users > 0) {
    return;
  }

  vp_world *world = profile->world;
  world->graph->profile_clock++;
  profile->last_use = (uint32_t)world->graph->profile_clock;
  vp_lock(world);
  vp_drop_idle_profiles(world, VP_IDLE_PROFILES_KEPT);
  vp_unlock(world);
}

/* ---- Making profiles ---- */

static vp_status sync_traits(vp_profile *profile) {
  vp_world *world = profile->world;
  if (vp_traits_current(profile->traits, world)) {
    return VP_OK;
  }

  vp_traits *old = profile->traits;
  vp_traits *traits = vp_traits_make(world, &profile->rules, old);
  if (!traits) {
    return VP_NO_MEMORY;
  }
  if (!vp_predicates_tabulate(&world->memory, &profile->program, traits, old)) {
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

/* Completes a profile whose rules have been read, and adds it to a family and to the graph. */
static vp_status add_profile(vp_profile *profile) {
  vp_world *world = profile->world;
  vp_graph *graph = world->graph;
  VP_TRY(vp_family_join(profile));
  VP_TRY(vp_profile_sync(profile));
  profile->bounds[0] = vp_bound_of(&profile->rules, false);
  profile->bounds[1] = vp_bound_of(&profile->rules, true);

  graph->profile_clock++;
  profile->id = graph->profile_clock;
  return VP_PUSH(&world->memory, graph->profiles, profile) ? VP_OK : VP_NO_MEMORY;
}

static vp_profile *find_profile(const vp_graph *graph, const vp_rules *rules) {
  for (uint32_t i = 0; i < graph->profiles.count; i++) {
    if (vp_rules_equal(&graph->profiles.items[i]->rules, rules)) {
      return graph->profiles.items[i];
    }
  }
  return NULL;
}

/* Finds or makes the profile for a definition, with or without its digging and building, and adds a user to it. */
static vp_status intern_profile(vp_world *world, const vp_agent_def *def, bool edits_terrain, vp_profile **result) {
  vp_profile *fresh = vp_alloc_zero(&world->memory, sizeof *fresh);
  if (!fresh) {
    return VP_NO_MEMORY;
  }
  fresh->world = world;
  fresh->tiles[0] = VP_MAP_OF(vp_tile_entry);
  fresh->tiles[1] = VP_MAP_OF(vp_tile_entry);

  vp_status status = vp_rules_read(world, def, edits_terrain, &fresh->rules);
  if (status != VP_OK) {
    free_profile(fresh);
    return status;
  }

  vp_profile *existing = find_profile(world->graph, &fresh->rules);
  if (existing) {
    free_profile(fresh);
    existing->users++;
    *result = existing;
    return VP_OK;
  }

  status = add_profile(fresh);
  if (status != VP_OK) {
    vp_lock(world);
    free_profile(fresh);
    vp_unlock(world);
    return status;
  }
  fresh->users = 1;
  *result = fresh;
  return VP_OK;
}

/* Gives a profile that the caller releases. One that digs or builds comes with its walk-only profile. */
static vp_status acquire_profile(vp_world *world, const vp_agent_def *def, vp_profile **result) {
  VP_TRY(intern_profile(world, def, true, result));
  vp_profile *profile = *result;
  if (profile->walk_only || !vp_rules_edit_terrain(&profile->rules)) {
    return VP_OK;
  }

  vp_profile *walk_only = NULL;
  vp_status status = intern_profile(world, def, false, &walk_only);
  if (status != VP_OK) {
    /* The profile stays idle, so no search sees it without a walk-only profile. */
    vp_profile_release(profile);
    return status;
  }
  profile->walk_only = walk_only;
  return VP_OK;
}

/* ---- Agents ---- */

static void free_agent(vp_owned *owned) {
  vp_agent *agent = (vp_agent *)owned;
  vp_world_disown(owned);
  vp_profile_release(agent->profile);
  vp_free(&agent->world->memory, agent);
}

vp_status vp_agent_create(vp_world *world, const vp_agent_def *def, vp_agent **agent) {
  vp_profile *profile = NULL;
  VP_TRY(acquire_profile(world, def, &profile));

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
  vp_profile *old = agent->profile;
  vp_profile *profile = NULL;
  VP_TRY(acquire_profile(agent->world, def, &profile));
  agent->profile = profile;

  /* Whatever was found with the old rules is out of date, as it is after an edit. */
  if (profile != old) {
    vp_lock(agent->world);
    agent->world->changes++;
    vp_unlock(agent->world);
  }
  vp_profile_release(old);
  return VP_OK;
}

void vp_agent_destroy(vp_agent *agent) {
  if (!agent) {
    return;
  }
  VP_ASSERT(agent->users > 0);
  agent->users--;
  if (agent->users == 0) {
    free_agent(&agent->owned);
  }
}

/* ---- Evaluation sessions ---- */

vp_status vp_eval_session_open(vp_eval_session *session, vp_agent *agent) {
  vp_profile *profile = agent->profile;
  VP_TRY(vp_profile_sync(profile));

  *session = (vp_eval_session){
      .cell_eval = {.rules = &profile->rules, .traits = profile->traits, .view = &session->view},
  };
  vp_view_open(&session->view, agent->world, agent->world->round, true);
  vp_view_set_reader(&session->view, profile->rules.can, NULL);
  return VP_OK;
}

vp_status vp_eval_session_close(vp_eval_session *session, vp_status status) {
  vp_view *view = &session->view;
  if (vp_view_status(view) != VP_OK) {
    status = view->failed ? VP_NO_MEMORY : vp_world_ask(view->world, &view->wanted);
  }
  vp_view_free(view);
  return status;
}

/* ---- The graph ---- */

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
  VP_ASSERT(graph->profiles.count == 0);
  VP_ASSERT(atomic_load(&graph->region_count) == 0);

  VP_DISCARD(&world->memory, graph->profiles);
  vp_build_scratch_free(&world->memory, &graph->scratch);
  vp_free(&world->memory, graph);
}
