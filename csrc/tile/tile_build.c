#include "tile/tile_build.h"

#include <string.h>

#include "base/status.h"
#include "tile/arcs.h"
#include "tile/classify.h"
#include "tile/tile_pack.h"
#include "tile/validate.h"

static void reset_scratch(vp_build_context *context) {
  vp_build_scratch *scratch = context->scratch;
  vp_view_open(&scratch->view, context->profile->world, context->round, false);
  vp_scratch_reset(context);
  scratch->arcs.count = 0;
  scratch->pool.count = 0;
  scratch->directed_links.count = 0;
  scratch->unknown_chunks.count = 0;
}

vp_tile_builder *vp_tile_builder_begin(vp_build_context *context, const vp_traits *traits, vp_pos chunk,
                                       bool backward) {
  vp_build_scratch *scratch = context->scratch;
  vp_profile *profile = context->profile;
  reset_scratch(context);
  vp_tile_builder *builder = vp_scratch_take(context, sizeof *builder);
  if (!builder) {
    return NULL;
  }

  /* The large arrays at its end are written before they are read. */
  memset(builder, 0, offsetof(vp_tile_builder, cells));
  builder->profile = profile;
  builder->scratch = scratch;
  builder->chunk = chunk;
  builder->corner = vp_corner_of(chunk);
  builder->backward = backward;
  builder->scope = &vp_all_cells;
  builder->deadline = context->deadline;
  builder->least_learning = ldexp(VP_LEAST_LEARNING_SECONDS, (int)(context->pauses / VP_TRIES_BEFORE_LEARNING_LONGER));
  builder->plane_eval = (vp_plane_eval){
      .rules = &profile->rules,
      .program = &profile->program,
      .traits = traits,
      .kernels = profile->world->kernels,
      .view = &scratch->view,
      .scratch = &scratch->planes,
      .chunk = chunk,
      .reach = profile->program.reaches[backward],
  };
  builder->cell_eval = (vp_cell_eval){.rules = &profile->rules, .traits = traits, .view = &scratch->view};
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
  return builder->paused ? VP_PENDING : vp_view_status(&builder->scratch->view);
}

static vp_status evaluate_scope(vp_tile_builder *builder, vp_box *reach) {
  vp_classify(builder);
  VP_TRY(status_of(builder));
  if (builder->node_count > 0) {
    vp_list_arcs(builder);
    VP_TRY(status_of(builder));
  }
  /* Without nodes, what the moves read does not matter. */
  *reach = builder->node_count > 0 ? builder->reach : builder->profile->rules.place_reach;
  return list_unknown_chunks(builder);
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

vp_status vp_tile_build(vp_build_context *context, const vp_traits *traits, vp_pos chunk, bool backward,
                        vp_built_tile *built) {
  vp_tile_builder *builder = vp_tile_builder_begin(context, traits, chunk, backward);
  if (!builder) {
    return VP_NO_MEMORY;
  }
  VP_TRY(evaluate_scope(builder, &built->reach));
  if (builder->node_count > 0) {
    VP_TRY(list_links(builder));
  }
  return pack(builder, &built->tile);
}

vp_status vp_tile_patch(vp_build_context *context, const vp_traits *traits, vp_pos chunk, bool backward,
                        const vp_patch *patch, vp_built_tile *built) {
  VP_ASSERT(vp_any_dirty(patch->dirty) && patch->stale->unknown_chunk_count == 0);
  vp_tile_builder *builder = vp_tile_builder_begin(context, traits, chunk, backward);
  if (!builder) {
    return VP_NO_MEMORY;
  }
  _Alignas(32) vp_plane scope;
  vp_dirty_to_plane(patch->dirty, &scope);
  builder->scope = &scope;
  VP_TRY(evaluate_scope(builder, &built->reach));
  if (context->scratch->unknown_chunks.count > 0) {
    return VP_UNLOADED;
  }
  VP_TRY(list_links(builder));

  built->tile = vp_patch_known_result(patch, builder);
  if (built->tile) {
    vp_retain(&built->tile->refs);
    return VP_OK;
  }
  vp_patch_merge(patch, builder);
  VP_TRY(vp_view_status(&context->scratch->view));
  return pack(builder, &built->tile);
}
