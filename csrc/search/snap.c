#include "search/snap.h"

#include "base/status.h"
#include "tile/cache.h"

static void scan_tile(vp_snap_scan *scan, const vp_rules *rules, const vp_tile *tile, vp_pos corner) {
  for (uint32_t node = 0; node < tile->node_count; node++) {
    vp_pos pos = vp_add(corner, vp_local(tile->cells[node]));
    uint64_t distance2 = vp_distance2(pos, scan->centre);
    if (distance2 > scan->distance2 || (scan->found && distance2 == scan->distance2 && !vp_before(pos, scan->best)) ||
        !vp_node_stays(rules, tile, node)) {
      continue;
    }
    scan->best = pos, scan->distance2 = distance2, scan->found = true;
  }
  for (uint32_t cell = 0; tile->unknown_cells && !scan->unknown && cell < VP_CHUNK_CELLS; cell++) {
    scan->unknown = vp_plane_has(tile->unknown_cells, cell) &&
                    vp_distance2(vp_add(corner, vp_local(cell)), scan->centre) <= scan->distance2;
    scan->doubted = tile->unknown_chunks[0];
  }
}

/* With `lacking`, chunks that cannot be scanned yet are passed over, and what they want is added to it. */
static vp_status scan_shell(vp_snap_scan *scan, vp_run_context *run_context, vp_wants *lacking) {
  vp_profile *profile = run_context->build.profile;
  vp_pos middle = vp_chunk_of(scan->centre);
  vp_box outer = vp_box_around(middle, scan->shell);
  vp_box inner = vp_box_around(middle, scan->shell - 1);
  for (; scan->next < vp_box_volume(outer); scan->next++) {
    vp_pos chunk = vp_box_nth(outer, scan->next);
    if (vp_box_has(inner, chunk) ||
        vp_distance2(vp_box_nearest(vp_chunk_box(chunk), scan->centre), scan->centre) > scan->distance2) {
      continue;
    }
    VP_TRY(vp_check_time(run_context));
    vp_tile *tile;
    vp_status status = vp_tile_get(&run_context->build, chunk, false, &tile);
    VP_TRY(lacking ? vp_defer_wants(&run_context->build, status, lacking) : status);
    if (status != VP_OK) {
      continue;
    }
    scan_tile(scan, &profile->rules, tile, vp_corner_of(chunk));
    vp_tile_release(&profile->world->memory, tile);
    scan->scanned++;
  }
  return VP_OK;
}

/* Chunks are taken in shells round the centre, so a near place ends the snap scan early. */
vp_status vp_nearest_place(vp_run_context *run_context, double radius, vp_snap_scan *kept, vp_pos *pos) {
  vp_snap_scan *scan = kept ? kept : &(vp_snap_scan){0};
  if (!scan->begun) {
    *scan = (vp_snap_scan){.centre = *pos, .distance2 = vp_within2(radius), .begun = true, .scanned = scan->scanned};
  }
  for (; scan->shell < 2 || 256 * (uint64_t)(scan->shell - 1) * (uint64_t)(scan->shell - 1) < scan->distance2;
       scan->shell++) {
    vp_wants lacking = {0};
    VP_TRY(vp_ask_deferred(&run_context->build, scan_shell(scan, run_context, kept ? NULL : &lacking), &lacking));
    scan->next = 0;
  }
  scan->begun = false;
  if (scan->found || scan->unknown) {
    *pos = scan->found ? scan->best : vp_corner_of(scan->doubted);
  }
  return scan->found ? VP_OK : scan->unknown ? VP_UNLOADED : VP_NOT_FOUND;
}

static bool is_free(vp_cell_eval *cell_eval, vp_pos cell) {
  const vp_trait *trait = vp_eval_cell(cell_eval, cell);
  return !vp_trait_is(trait, VP_TRAIT_STOPS) && (!trait->shape.top || trait->shape.bottom);
}

/* Tries one position, and notes where a doubt arose. */
static bool try_place(vp_cell_eval *cell_eval, vp_pos pos, uint32_t edits, vp_snap_scan *scan) {
  vp_tribool answer = vp_eval_place(cell_eval, pos, edits);
  if (answer == VP_MAYBE && !scan->unknown) {
    scan->unknown = true, scan->doubted = pos;
  }
  scan->found = answer == VP_YES;
  scan->best = pos;
  return scan->found;
}

static bool sink_or_rise(vp_cell_eval *cell_eval, vp_pos pos, vp_snap_scan *scan) {
  /* The cell above a low block is one higher than the place on it, however little the agent may fall. */
  int32_t depth = vp_div16(cell_eval->rules->fall);
  for (int32_t down = 1; down <= depth + 1 && is_free(cell_eval, vp_raised(pos, 1 - down)) && !scan->unknown; down++) {
    vp_pos below = vp_raised(pos, -down);
    if (down > depth &&
        down * VP_SIXTEENTHS - vp_eval_feet(cell_eval, below) > vp_max(cell_eval->rules->fall, VP_SIXTEENTHS / 2)) {
      break;
    }
    if (try_place(cell_eval, below, VP_AS_IT_IS, scan)) {
      return true;
    }
  }
  return !scan->unknown && try_place(cell_eval, vp_raised(pos, 1), VP_AS_IT_IS, scan);
}

static vp_pos unloaded_chunk_near(vp_cell_eval *cell_eval, vp_pos pos) {
  vp_box near = vp_box_shift(cell_eval->rules->place_reach, pos);
  if (!vp_trait_is(vp_eval_cell(cell_eval, pos), VP_TAG_UNLOADED)) {
    VP_EACH (cell, near) {
      if (vp_trait_is(vp_eval_cell(cell_eval, cell), VP_TAG_UNLOADED)) {
        return vp_corner_of(vp_chunk_of(cell));
      }
    }
  }
  return vp_corner_of(vp_chunk_of(pos));
}

vp_status vp_snap_end(vp_cell_eval *cell_eval, vp_run_context *run_context, vp_snapping how, vp_pos *pos) {
  if (how.snap_scan && how.snap_scan->begun) {
    return vp_nearest_place(run_context, how.radius, how.snap_scan, pos);
  }
  vp_snap_scan scan = {0};
  uint32_t edits = how.is_goal ? VP_AFTER_ANY_EDIT : VP_AS_IT_IS | 1 << VP_EDIT_OPEN;
  if (!try_place(cell_eval, *pos, edits, &scan) && !scan.unknown && how.snap == VP_SNAP_SINK) {
    sink_or_rise(cell_eval, *pos, &scan);
  }
  if (scan.unknown) {
    scan.doubted = unloaded_chunk_near(cell_eval, scan.doubted);
  }
  VP_TRY(vp_view_report(cell_eval->view, run_context->build.wanted));
  if (!scan.found && how.snap == VP_SNAP_NEAREST) {
    return vp_nearest_place(run_context, how.radius, how.snap_scan, pos);
  }
  if (scan.found || scan.unknown) {
    *pos = scan.found ? scan.best : scan.doubted;
  }
  return scan.found ? VP_OK : scan.unknown ? VP_UNLOADED : VP_NOT_FOUND;
}
