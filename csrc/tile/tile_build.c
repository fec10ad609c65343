/* Builds one chunk's tile: opens a tile builder, and takes it through the steps that draft.h names. */
#include "tile/tile_build.h"

#include <string.h>

#include "base/status.h"
#include "tile/arcs.h"
#include "tile/classify.h"
#include "tile/tile_pack.h"

/* A declined chunk that holds a known background matters wherever it was read. */
static bool list_doubted(vp_build_scratch *scratch, bool *saw_absent) {
  if (!scratch->view.has_unknown) {
    return true;
  }
  uint32_t cursor = 0;
  for (const vp_view_chunk *view_chunk; (view_chunk = vp_map_next(&scratch->view.view_chunks, &cursor));) {
    *saw_absent |= view_chunk->absent;
    bool stands_in = view_chunk->absent && (view_chunk->data.cells || view_chunk->data.uniform != VP_UNKNOWN);
    if ((view_chunk->unknown || stands_in) &&
        !VP_PUSH(&scratch->view.world->memory, scratch->unknown_chunks, view_chunk->entry.key)) {
      return false;
    }
  }
  return true;
}

static vp_tile_builder *open_tile_builder(vp_build_context *context, const vp_traits *traits, vp_pos chunk,
                                          bool backward) {
  vp_build_scratch *scratch = context->scratch;
  vp_profile *profile = context->profile;
  vp_view_open(&scratch->view, profile->world, context->round, false);
  vp_arena_reset(&scratch->planes.arena);
  scratch->arcs.count = scratch->pool.count = scratch->directed_links.count = scratch->unknown_chunks.count = 0;
  vp_tile_builder *builder = vp_arena_take(&profile->world->memory, &scratch->planes.arena, sizeof *builder);
  if (!builder) {
    return NULL;
  }
  memset(builder, 0, offsetof(vp_tile_builder, cells));
  builder->profile = profile;
  builder->scratch = scratch;
  builder->chunk = chunk;
  builder->corner = vp_corner_of(chunk);
  builder->backward = backward;
  builder->plane_eval = (vp_plane_eval){.rules = &profile->rules,
                                        .program = &profile->program,
                                        .traits = traits,
                                        .kernels = profile->world->kernels,
                                        .view = &scratch->view,
                                        .scratch = &scratch->planes,
                                        .chunk = chunk,
                                        .reach = profile->program.reaches[backward]};
  builder->cell_eval = (vp_cell_eval){.rules = &profile->rules, .traits = traits, .view = &scratch->view};
  return builder;
}

static vp_status draw_up(vp_profile *profile, vp_tile_builder *builder, vp_tile **tile) {
  vp_build_scratch *scratch = builder->scratch;
  bool saw_absent = false;
  vp_classify(builder);
  VP_TRY(vp_view_status(&scratch->view));
  if (builder->node_count) {
    vp_list_arcs(builder);
    VP_TRY(vp_view_status(&scratch->view));
    if (!vp_list_directed_links(profile->world, &profile->rules, vp_chunk_box(builder->chunk), builder->backward,
                                &scratch->directed_links)) {
      return VP_NO_MEMORY;
    }
  } else {
    builder->reach = profile->rules.place_reach;
  }
  if (!list_doubted(scratch, &saw_absent)) {
    return VP_NO_MEMORY;
  }
  *tile = vp_tile_pack(profile, builder, saw_absent);
  return *tile ? VP_OK : VP_NO_MEMORY;
}

vp_status vp_tile_build(vp_build_context *context, const vp_traits *traits, vp_pos chunk, bool backward,
                        vp_tile **tile) {
  vp_tile_builder *builder = open_tile_builder(context, traits, chunk, backward);
  if (!builder) {
    return VP_NO_MEMORY;
  }
  return draw_up(context->profile, builder, tile);
}
