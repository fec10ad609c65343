#include "tile/tile_build.h"

#include <string.h>

#include "base/status.h"
#include "tile/arcs.h"
#include "tile/classify.h"
#include "tile/hazard_margin.h"
#include "tile/paused_build.h"
#include "tile/tile_pack.h"
#include "tile/validate.h"

static void reset_scratch(vp_build_context *context) {
  vp_build_scratch *scratch = context->scratch;
  vp_view_open(&scratch->view, context->profile->world, context->round, false);
  vp_view_set_reader(&scratch->view, context->profile->rules.can, context->assumption);
  vp_scratch_reset(context);
  scratch->arcs.count = 0;
  scratch->pool.count = 0;
  scratch->directed_links.count = 0;
  scratch->unknown_chunks.count = 0;
}

/* Gives the builder the context's scratch and deadline. */
static void attach(vp_tile_builder *builder, const vp_build_context *context) {
  vp_build_scratch *scratch = context->scratch;
  builder->scratch = scratch;
  builder->plane_eval.view = &scratch->view;
  builder->plane_eval.scratch = &scratch->planes;
  builder->cell_eval.view = &scratch->view;
  if (context->paused) {
    builder->deadline = context->deadline;
    builder->least_seconds =
        ldexp(VP_LEAST_BUILDING_SECONDS, (int)(context->paused->tries / VP_TRIES_BEFORE_BUILDING_LONGER));
  }
}

vp_tile_builder *vp_tile_builder_begin(vp_build_context *context, const vp_traits *traits, vp_pos chunk,
                                       bool backward) {
  vp_profile *profile = context->profile;
  reset_scratch(context);
  vp_tile_builder *builder = vp_scratch_take(context, sizeof *builder);
  if (!builder) {
    return NULL;
  }

  /* The large arrays at its end are written before they are read. */
  memset(builder, 0, offsetof(vp_tile_builder, cells));
  builder->profile = profile;
  builder->chunk = chunk;
  builder->corner = vp_corner_of(chunk);
  builder->backward = backward;
  builder->scope = &vp_all_cells;
  builder->plane_eval = (vp_plane_eval){
      .rules = &profile->rules,
      .program = &profile->program,
      .traits = traits,
      .kernels = profile->world->kernels,

      .chunk = chunk,
      .reach = profile->program.reaches[backward],
  };
  builder->cell_eval = (vp_cell_eval){.rules = &profile->rules, .traits = traits};
  attach(builder, context);
  return builder;
}

static vp_status list_links(vp_tile_builder *builder) {
  vp_profile *profile = builder->profile;
  vp_box cells = vp_chunk_box(builder->chunk);
  bool listed = vp_list_directed_links(profile->world, &profile->rules, cells, builder->backward,
                                       &builder->scratch->directed_links);
  return listed ? VP_OK : VP_NO_MEMORY;
}

/* Lists the chunks whose loading could change the tile. */
static vp_status list_unknown_chunks(vp_tile_builder *builder) {
  vp_build_scratch *scratch = builder->scratch;
  vp_view *view = &scratch->view;
  if (!view->has_unknown) {
    return VP_OK;
  }

  uint32_t cursor = 0;
  for (;;) {
    const vp_view_chunk *chunk = vp_map_next(&view->chunks, &cursor);
    if (!chunk) {
      return VP_OK;
    }

    /* Where a known background stands in for a declined chunk, that chunk matters wherever it was read. */
    bool read_as_background = chunk->absent && (chunk->data.cells || chunk->data.uniform != VP_UNKNOWN);
    if (!chunk->unknown && !read_as_background) {
      continue;
    }
    if (!VP_PUSH(&view->world->memory, scratch->unknown_chunks, chunk->entry.key)) {
      return VP_NO_MEMORY;
    }
  }
}

static vp_status status_of(const vp_tile_builder *builder) {
  return builder->broken_off ? VP_PENDING : vp_view_status(&builder->scratch->view);
}

static vp_status pack(vp_tile_builder *builder, vp_tile **tile) {
  *tile = vp_tile_pack(builder);
  if (!*tile) {
    return VP_NO_MEMORY;
  }
  if (VP_CHECKED) {
    vp_validate_tile(&builder->profile->rules, *tile, builder->backward);
  }
  return VP_OK;
}

static vp_status finish_patch(vp_tile_builder *builder, const vp_patch *patch, vp_tile **tile) {
  if (builder->scratch->unknown_chunks.count > 0) {
    return VP_UNLOADED;
  }
  VP_TRY(list_links(builder));

  *tile = vp_patch_known_result(patch, builder);
  if (*tile) {
    vp_retain(&(*tile)->refs);
    return VP_OK;
  }
  vp_patch_merge(patch, builder);
  VP_TRY(status_of(builder));
  return pack(builder, tile);
}

/* All that follows the listing of arcs, unless that is paused. */
static vp_status finish(vp_tile_builder *builder, const vp_patch *patch, vp_built_tile *built) {
  if (builder->arc_builder && !builder->scratch->view.failed) {
    built->paused = builder;
    return VP_PENDING;
  }
  VP_TRY(status_of(builder));
  vp_want_chunks_in_margin(builder);
  VP_TRY(status_of(builder));

  /* Without nodes, what the moves read does not matter. */
  built->reach = builder->node_count > 0 ? builder->reach : builder->profile->rules.place_reach;
  VP_TRY(list_unknown_chunks(builder));
  if (patch) {
    return finish_patch(builder, patch, &built->tile);
  }
  if (builder->node_count > 0) {
    VP_TRY(list_links(builder));
  }
  return pack(builder, &built->tile);
}

static vp_status run_stages(vp_tile_builder *builder, const vp_patch *patch, vp_built_tile *built) {
  vp_classify(builder);
  VP_TRY(status_of(builder));
  if (builder->node_count > 0) {
    vp_list_arcs(builder);
  }
  return finish(builder, patch, built);
}

vp_status vp_tile_build(vp_build_context *context, const vp_traits *traits, vp_pos chunk, bool backward,
                        vp_built_tile *built) {
  built->paused = NULL;
  vp_tile_builder *builder = vp_tile_builder_begin(context, traits, chunk, backward);
  return builder ? run_stages(builder, NULL, built) : VP_NO_MEMORY;
}

vp_status vp_tile_patch(vp_build_context *context, const vp_traits *traits, vp_pos chunk, bool backward,
                        const vp_patch *patch, vp_built_tile *built) {
  VP_ASSERT(vp_any_dirty(patch->dirty) && patch->stale->unknown_chunk_count == 0);
  built->paused = NULL;
  vp_tile_builder *builder = vp_tile_builder_begin(context, traits, chunk, backward);
  vp_plane *scope = builder ? vp_plane_eval_plane(&builder->plane_eval) : NULL;
  if (!scope) {
    return VP_NO_MEMORY;
  }
  vp_dirty_to_plane(patch->dirty, scope);
  builder->scope = scope;
  return run_stages(builder, patch, built);
}

vp_status vp_tile_resume(vp_build_context *context, const vp_patch *patch, vp_built_tile *built) {
  vp_tile_builder *builder = built->paused;
  built->paused = NULL;
  attach(builder, context);
  vp_resume_arcs(builder);
  return finish(builder, patch, built);
}
