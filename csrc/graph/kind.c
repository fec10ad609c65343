/* Agents, and the kinds that they share. */
#include "graph/kind.h"

/* A script may make the same agent anew for each query, and should find its charts still there. */
enum { IDLE_KINDS_KEPT = 8 };

static void free_kind(vp_kind *kind) {
  vp_memory *memory = &kind->world->memory;
  if (kind->plain) kind->plain->users--;
  vp_kind_forget_charts(kind);
  vp_chart_release(memory, kind->empty);
  vp_traits_release(memory, kind->traits);
  vp_program_free(memory, &kind->program);
  vp_rules_free(memory, &kind->rules);
  vp_free(memory, kind);
}

void vp_drop_idle_kinds(vp_world *world, uint32_t keep) {
  vp_graph *graph = world->graph;
  for (;;) {
    uint32_t idle = 0, oldest = 0;
    for (uint32_t i = 0; i < graph->kinds.count; i++) {
      const vp_kind *kind = graph->kinds.items[i];
      if (!kind->users && (!idle++ || (int32_t)(kind->last_use - graph->kinds.items[oldest]->last_use) < 0)) oldest = i;
    }
    if (idle <= keep) return;
    vp_kind *kind = graph->kinds.items[oldest];
    graph->kinds.items[oldest] = graph->kinds.items[--graph->kinds.count];
    free_kind(kind);
  }
}

void vp_kind_release(vp_kind *kind) {
  if (--kind->users) return;
  kind->last_use = (uint32_t)++kind->world->graph->last_kind_id;
  vp_drop_idle_kinds(kind->world, IDLE_KINDS_KEPT);
}

static vp_status sync_traits(vp_kind *kind) {
  vp_world *world = kind->world;
  if (vp_traits_current(kind->traits, world)) return VP_OK;
  vp_traits *old = kind->traits, *traits = vp_traits_make(world, &kind->rules, old);
  if (!traits || !vp_sheets_tabulate(&world->memory, &kind->program, traits, old)) {
    vp_traits_release(&world->memory, traits);
    return VP_NO_MEMORY;
  }
  vp_lock(world);
  kind->traits = traits;
  vp_unlock(world);
  vp_traits_release(&world->memory, old);
  return VP_OK;
}

vp_status vp_kind_sync(vp_kind *kind) {
  VP_TRY(sync_traits(kind));
  return kind->plain ? sync_traits(kind->plain) : VP_OK;
}

static vp_status compile(vp_kind *kind) {
  vp_world *world = kind->world;
  VP_TRY(vp_program_compile(world, &kind->rules, &kind->program));
  VP_TRY(vp_kind_sync(kind));
  kind->bounds[0] = vp_bound_of(&kind->rules, false);
  kind->bounds[1] = vp_bound_of(&kind->rules, true);
  kind->id = ++world->graph->last_kind_id;
  return VP_PUSH(&world->memory, world->graph->kinds, kind) ? VP_OK : VP_NO_MEMORY;
}

static vp_kind *find_equal(const vp_graph *graph, const vp_rules *rules) {
  for (uint32_t i = 0; i < graph->kinds.count; i++)
    if (vp_rules_equal(&graph->kinds.items[i]->rules, rules)) return graph->kinds.items[i];
  return NULL;
}

static vp_status find_or_make(vp_world *world, const vp_agent_def *def, bool reshapes, vp_kind **found) {
  vp_kind *kind = vp_alloc_zero(&world->memory, sizeof *kind);
  if (!kind) return VP_NO_MEMORY;
  kind->world = world;
  kind->charts[0] = kind->charts[1] = VP_MAP_OF(vp_cached);
  vp_status status = vp_rules_read(world, def, reshapes, &kind->rules);
  *found = status == VP_OK ? find_equal(world->graph, &kind->rules) : NULL;
  if (status == VP_OK && !*found && (status = compile(kind)) == VP_OK)
    *found = kind;
  else
    free_kind(kind);
  if (*found) (*found)->users++;
  return status;
}

static vp_status kind_for(vp_world *world, const vp_agent_def *def, vp_kind **found) {
  VP_TRY(find_or_make(world, def, true, found));
  vp_kind *kind = *found, *plain;
  if (kind->plain || !vp_rules_reshape(&kind->rules)) return VP_OK;
  /* A kind that is left without one stays idle, so no search sees it so. */
  vp_status status = find_or_make(world, def, false, &plain);
  if (status == VP_OK)
    kind->plain = plain;
  else
    vp_kind_release(kind);
  return status;
}

static void free_agent(vp_owned *owned) {
  vp_agent *agent = (vp_agent *)owned;
  vp_world_disown(owned);
  vp_kind_release(agent->kind);
  vp_free(&agent->world->memory, agent);
}

vp_status vp_agent_create(vp_world *world, const vp_agent_def *def, vp_agent **agent) {
  vp_kind *kind;
  VP_TRY(kind_for(world, def, &kind));
  *agent = vp_alloc(&world->memory, sizeof **agent);
  if (!*agent) {
    vp_kind_release(kind);
    return VP_NO_MEMORY;
  }
  **agent = (vp_agent){.users = 1, .world = world, .kind = kind};
  vp_world_own(world, &(*agent)->owned, free_agent);
  return VP_OK;
}

vp_status vp_agent_redefine(vp_agent *agent, const vp_agent_def *def) {
  vp_kind *kind, *old = agent->kind;
  VP_TRY(kind_for(agent->world, def, &kind));
  agent->kind = kind;
  vp_lock(agent->world);
  agent->world->changes += kind != old;
  vp_unlock(agent->world);
  vp_kind_release(old);
  return VP_OK;
}

void vp_agent_destroy(vp_agent *agent) {
  if (agent && !--agent->users) free_agent(&agent->owned);
}

vp_status vp_hearing_open(vp_hearing *hearing, vp_agent *agent) {
  VP_TRY(vp_kind_sync(agent->kind));
  *hearing =
      (vp_hearing){.judge = {.rules = &agent->kind->rules, .traits = agent->kind->traits, .view = &hearing->view}};
  vp_view_open(&hearing->view, agent->world, agent->world->round, true);
  return VP_OK;
}

vp_status vp_hearing_close(vp_hearing *hearing, vp_status status) {
  vp_view *view = &hearing->view;
  if (vp_view_status(view) != VP_OK) status = view->failed ? VP_NO_MEMORY : vp_world_ask(view->world, &view->wanted);
  vp_view_free(view);
  return status;
}

void vp_workshop_free(vp_memory *memory, vp_workshop *workshop) {
  vp_view_free(&workshop->view);
  vp_sieve_scratch_free(memory, &workshop->scratch);
  VP_DISCARD(memory, workshop->arcs);
  VP_DISCARD(memory, workshop->own_arcs);
  VP_DISCARD(memory, workshop->pool);
  VP_DISCARD(memory, workshop->passages);
  VP_DISCARD(memory, workshop->doubted);
  vp_index_free(memory, &workshop->arc_index);
  vp_index_free(memory, &workshop->list_index);
}

bool vp_graph_create(vp_world *world, const vp_hierarchy_hooks *hooks) {
  world->graph = vp_alloc_zero(&world->memory, sizeof *world->graph);
  if (!world->graph) return false;
  world->graph->hooks = hooks;
  world->observer = vp_graph_observe;
  return true;
}

void vp_graph_destroy(vp_world *world) {
  vp_graph *graph = world->graph;
  if (!graph) return;
  vp_drop_idle_kinds(world, 0);
  VP_DISCARD(&world->memory, graph->kinds);
  vp_workshop_free(&world->memory, &graph->workshop);
  vp_free(&world->memory, graph);
}
