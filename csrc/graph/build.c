/* Builds one chunk's chart: opens a draft, and takes it through the steps that draft.h names. */
#include <string.h>

#include "graph/draft.h"

/* A declined chunk that holds a known background matters wherever it was read. */
static bool list_doubted(vp_workshop *shop, bool *saw_absent) {
  if (!shop->view.remarked) return true;
  uint32_t cursor = 0;
  for (const vp_sight *sight; (sight = vp_map_next(&shop->view.sights, &cursor));) {
    *saw_absent |= sight->absent;
    bool stands_in = sight->absent && (sight->block.cells || sight->block.uniform != VP_UNKNOWN);
    if ((sight->doubted || stands_in) && !VP_PUSH(&shop->view.world->memory, shop->doubted, sight->entry.key))
      return false;
  }
  return true;
}

static vp_draft *open_draft(vp_asker *asker, const vp_traits *traits, vp_pos chunk, bool backward) {
  vp_workshop *shop = asker->workshop;
  vp_kind *kind = asker->kind;
  vp_view_open(&shop->view, kind->world, asker->round, false);
  vp_arena_reset(&shop->scratch.arena);
  shop->arcs.count = shop->pool.count = shop->passages.count = shop->doubted.count = 0;
  vp_draft *draft = vp_arena_take(&kind->world->memory, &shop->scratch.arena, sizeof *draft);
  if (!draft) return NULL;
  memset(draft, 0, offsetof(vp_draft, cells));
  draft->kind = kind;
  draft->workshop = shop;
  draft->chunk = chunk;
  draft->corner = vp_corner_of(chunk);
  draft->backward = backward;
  draft->sieve = (vp_sieve){.rules = &kind->rules,
                            .program = &kind->program,
                            .traits = traits,
                            .kernels = kind->world->kernels,
                            .view = &shop->view,
                            .scratch = &shop->scratch,
                            .chunk = chunk,
                            .reach = kind->program.reaches[backward]};
  draft->judge = (vp_judge){.rules = &kind->rules, .traits = traits, .view = &shop->view};
  return draft;
}

static vp_status draw_up(vp_kind *kind, vp_draft *draft, vp_chart **chart) {
  vp_workshop *shop = draft->workshop;
  bool saw_absent = false;
  vp_survey(draft);
  VP_TRY(vp_view_status(&shop->view));
  if (draft->node_count) {
    vp_list_arcs(draft);
    VP_TRY(vp_view_status(&shop->view));
    if (!vp_list_passages(kind->world, &kind->rules, vp_chunk_box(draft->chunk), draft->backward, &shop->passages))
      return VP_NO_MEMORY;
  } else {
    draft->reach = kind->rules.place_reach;
  }
  if (!list_doubted(shop, &saw_absent)) return VP_NO_MEMORY;
  *chart = vp_draft_pack(kind, draft, saw_absent);
  return *chart ? VP_OK : VP_NO_MEMORY;
}

vp_status vp_chart_build(vp_asker *asker, const vp_traits *traits, vp_pos chunk, bool backward, vp_chart **chart) {
  vp_draft *draft = open_draft(asker, traits, chunk, backward);
  if (!draft) return VP_NO_MEMORY;
  return draw_up(asker->kind, draft, chart);
}
