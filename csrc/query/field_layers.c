#include "query/field_layers.h"

#include "query/engine.h"
#include "query/flood_field.h"
#include "tile/agent.h"

/* ---- Replacing and freeing ---- */

static void destroy_retired(vp_owned *owned) {
  vp_search_destroy((vp_search *)owned);
}

void vp_retire_search(vp_search *search) {
  vp_world *world = search->world;
  bool is_large = search->workspace && search->workspace->flood.tiles.count > VP_FLOOD_TILES_SHED;
  if (is_large && VP_PUSH(&world->memory, vp_engine_of(world)->retired, search)) {
    vp_world_own(world, &search->owned, destroy_retired);
  } else {
    vp_search_destroy(search);
  }
}

void vp_shed_retired(vp_world *world) {
  vp_engine *engine = vp_engine_of(world);
  VP_ASSERT(engine->retired.count > 0);
  vp_search *search = engine->retired.items[engine->retired.count - 1];
  if (!vp_shed_field_flood(search)) {
    engine->retired.count--;
    vp_search_destroy(search);
  }
}

static void end_mending(vp_field *field) {
  vp_field_mend_end(&field->mending);
  field->is_mending = false;
}

static void keep_layers(vp_field *field, uint32_t count, bool in_slices) {
  while (field->layer_count > count) {
    field->layer_count--;
    vp_search *search = field->layers[field->layer_count].search;
    if (in_slices) {
      vp_retire_search(search);
    } else {
      vp_search_destroy(search);
    }
  }
}

void vp_field_set_layer(vp_field *field, uint32_t layer, vp_search *search, double drift, bool in_slices) {
  VP_ASSERT(layer <= field->layer_count && layer < VP_MOST_FIELD_LAYERS && search->confirmed && search->workspace);
  VP_ASSERT(layer == 0 || (!field->is_mending && !field->beyond_mending));
  end_mending(field);
  keep_layers(field, layer, in_slices);
  field->layers[layer] = (vp_field_layer){search, drift, search->workspace->flood.tally.reached};
  field->layer_count = layer + 1;
  field->beyond_mending = false;
  field->knows_conflicts = false;
  field->is_quiet = false;
}

void vp_field_drop_layers(vp_field *field) {
  end_mending(field);
  keep_layers(field, 0, field->query.jobs);
}

/* ---- Drift ---- */

static double drift_from_tile(const vp_flood_tile *coarse, const vp_flood *fine) {
  const vp_tile *tile = coarse->dense.search_tile->tile;
  double drift = 0;
  for (uint32_t node = 0; node < tile->node_count; node++) {
    if (coarse->dense.field_cells[node].cost == 0) {
      const vp_field_cell *cell = vp_flood_read(fine, vp_add(coarse->dense.corner, vp_local(tile->cells[node]))).cell;
      drift = fmax(drift, cell ? (double)cell->cost / VP_ONE : HUGE_VAL);
    }
  }
  return drift;
}

bool vp_measure_drift(vp_drift_scan *scan, const vp_flood *coarse, const vp_flood *fine) {
  VP_ASSERT(!coarse->is_mending && !fine->is_mending);
  if (coarse->tally.sources == 0) {
    scan->drift = HUGE_VAL;
    return true;
  }

  /* Seeding comes first, so the tiles with goals are the first few. */
  while (coarse->tiles.items[scan->tiles]->tally.sources == 0) {
    scan->tiles++;
  }
  const vp_flood_tile *tile = coarse->tiles.items[scan->tiles];
  scan->tiles++;
  scan->sources += tile->tally.sources;
  scan->drift = fmax(scan->drift, drift_from_tile(tile, fine));
  return scan->sources == coarse->tally.sources || isinf(scan->drift);
}

/* ---- Mending ---- */

/* A load matters only to a search that ran into unloaded cells. */
static bool search_is_behind(const vp_search *search) {
  const vp_world *world = search->world;
  return search->profile != search->agent->profile || world->edits != search->edits_at_start ||
         (world->changes != search->changes_at_start && vp_field_search_met_unknown(search));
}

bool vp_field_is_behind(const vp_field *field) {
  for (uint32_t layer = 0; layer < field->layer_count; layer++) {
    if (search_is_behind(field->layers[layer].search)) {
      return true;
    }
  }
  return false;
}

void vp_field_begin_mending(vp_field *field) {
  VP_ASSERT(field->layer_count > 0 && !field->is_mending && !field->beyond_mending);
  field->is_mending = true;
  field->is_quiet = false;
  field->has_changed = false;
  field->layers_mended = 0;
  field->layers_measured = 1;
  field->mended_drift = (vp_drift_scan){0};
}

/* The results of vp_field_mend_run(). */
static vp_status mend_next_layer(vp_field *field, double deadline) {
  const vp_field_layer *layer = &field->layers[field->layers_mended];
  if (!field->mending.search) {
    vp_field_mend_begin(&field->mending, layer->search);
  }
  vp_status status = vp_field_mend_run(&field->mending, deadline, &field->work);
  if (field->mending.mend.replaced > 0 && !layer->search->workspace->flood.reads_old) {
    field->knows_conflicts = false;
  }
  VP_TRY(status);
  field->has_changed |= field->mending.mend.replaced > 0;
  vp_field_mend_end(&field->mending);
  field->layers_mended++;

  uint32_t least = layer->first_reached - layer->first_reached / VP_CUT_FIELD_SLACK;
  bool has_shrunk = layer->search->workspace->flood.tally.reached < least;
  return layer->search->outcome.limit == VP_LIMIT_MAX_WORK && has_shrunk ? VP_LIMIT : VP_OK;
}

/* VP_LIMIT if the goals are now farther from the old ones than the field's drift, or than a local field reaches. */
static vp_status measure_next_layer(vp_field *field) {
  uint32_t layer = field->layers_measured;
  if (!vp_measure_drift(&field->mended_drift, vp_flood_of_layer(field, layer - 1), vp_flood_of_layer(field, layer))) {
    return VP_OK;
  }
  if (isinf(field->mended_drift.drift)) {
    return VP_LIMIT;
  }
  field->layers[layer].drift = field->mended_drift.drift;
  field->mended_drift = (vp_drift_scan){0};
  field->layers_measured++;
  return vp_drift_beyond(field, 0) > field->query.drift ? VP_LIMIT : VP_OK;
}

static vp_status mend_layers(vp_field *field, double deadline) {
  for (;;) {
    VP_TRY(field->layers_mended < field->layer_count ? mend_next_layer(field, deadline) : measure_next_layer(field));
    bool must_measure = field->has_changed && field->layers_measured < field->layer_count;
    if (field->layers_mended == field->layer_count && !must_measure) {
      return VP_OK;
    }
    if (deadline > 0 && vp_clock() >= deadline) {
      return VP_PENDING;
    }
  }
}

vp_status vp_field_go_on_mending(vp_field *field, double deadline) {
  VP_ASSERT(field->is_mending);
  vp_status status = mend_layers(field, deadline);
  if (status == VP_PENDING || status == VP_NEEDS_CHUNKS) {
    return status;
  }
  end_mending(field);
  field->beyond_mending = status != VP_OK;
  return status == VP_LIMIT ? VP_OK : status;
}
