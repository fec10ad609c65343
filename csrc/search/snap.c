#include "search/snap.h"

#include "base/status.h"
#include "base/tuning.h"
#include "search/carrier.h"
#include "tile/cache.h"

/* ---- The nearest place ---- */

static bool beats_best(const vp_snap_scan *scan, vp_pos pos, uint64_t distance2) {
  if (distance2 != scan->distance2) {
    return distance2 < scan->distance2;
  }
  return scan->result != VP_OK || vp_before(pos, scan->result_pos);
}

static bool has_unknown_cell_in_range(const vp_snap_scan *scan, const vp_tile *tile, vp_pos corner) {
  if (!tile->unknown_cells) {
    return false;
  }
  for (uint32_t cell = 0; cell < VP_CHUNK_CELLS; cell++) {
    if (vp_plane_has(tile->unknown_cells, cell) &&
        vp_distance2(vp_add(corner, vp_local(cell)), scan->centre) <= scan->distance2) {
      return true;
    }
  }
  return false;
}

/* Any place that is known wins over one that depends on unloaded cells. */
static void scan_tile(vp_snap_scan *scan, const vp_rules *rules, const vp_tile *tile, vp_pos corner) {
  for (uint32_t node = 0; node < tile->node_count; node++) {
    vp_pos pos = vp_add(corner, vp_local(tile->cells[node]));
    uint64_t distance2 = vp_distance2(pos, scan->centre);
    if (beats_best(scan, pos, distance2) && vp_node_needs_no_edit(rules, tile, node)) {
      scan->result = VP_OK;
      scan->result_pos = pos;
      scan->distance2 = distance2;
    }
  }

  if (scan->result == VP_NOT_FOUND && has_unknown_cell_in_range(scan, tile, corner)) {
    VP_ASSERT(tile->unknown_chunk_count > 0);
    scan->result = VP_UNLOADED;
    scan->result_pos = vp_corner_of(tile->unknown_chunks[0]);
  }
}

/* With `deferred`, a chunk that cannot be scanned yet is passed over, and its wants are added to that. */
static vp_status scan_chunk(vp_snap_scan *scan, vp_run_context *run_context, vp_pos chunk, vp_wants *deferred) {
  vp_profile *profile = run_context->build.profile;
  VP_TRY(vp_check_time(run_context));
  vp_tile *tile;
  vp_status status = vp_tile_get(&run_context->build, chunk, false, &tile);
  if (status != VP_OK) {
    return deferred ? vp_defer_wants(&run_context->build, status, deferred) : status;
  }

  scan_tile(scan, &profile->rules, tile, vp_corner_of(chunk));
  vp_tile_release(&profile->world->memory, tile);
  scan->scanned++;
  return VP_OK;
}

static vp_status scan_shell(vp_snap_scan *scan, vp_run_context *run_context, vp_wants *deferred) {
  vp_pos middle = vp_chunk_of(scan->centre);
  vp_box outer = vp_box_around(middle, scan->shell);
  vp_box inner = vp_box_around(middle, scan->shell - 1);
  for (; scan->next < vp_box_volume(outer); scan->next++) {
    vp_pos chunk = vp_box_nth(outer, scan->next);
    vp_pos nearest = vp_box_nearest(vp_chunk_box(chunk), scan->centre);
    if (!vp_box_has(inner, chunk) && vp_distance2(nearest, scan->centre) <= scan->distance2) {
      VP_TRY(scan_chunk(scan, run_context, chunk, deferred));
    }
  }
  return VP_OK;
}

/* A shell's cells are farther from the centre than the whole chunks between them are wide. */
static bool is_shell_in_range(const vp_snap_scan *scan) {
  if (scan->shell <= 1) {
    return true;
  }
  uint64_t gap = (uint64_t)(scan->shell - 1) * VP_CHUNK;
  return gap * gap < scan->distance2;
}

vp_status vp_nearest_place(vp_run_context *run_context, double radius, vp_snap_scan *kept, vp_pos *pos) {
  vp_snap_scan fresh = {0};
  vp_snap_scan *scan = kept ? kept : &fresh;
  if (!scan->begun) {
    *scan = (vp_snap_scan){.begun = true,
                           .centre = *pos,
                           .result = VP_NOT_FOUND,
                           .distance2 = vp_within2(radius),
                           .scanned = scan->scanned};
  }

  while (is_shell_in_range(scan)) {
    vp_wants deferred = {0};
    vp_status status = scan_shell(scan, run_context, kept ? NULL : &deferred);
    VP_TRY(vp_ask_deferred(&run_context->build, status, &deferred));
    scan->shell++;
    scan->next = 0;
  }

  scan->begun = false;
  if (scan->result != VP_NOT_FOUND) {
    *pos = scan->result_pos;
  }
  return scan->result;
}

/* ---- Sinking and rising ---- */

enum { START_EDITS = VP_WITHOUT_EDIT | 1 << VP_EDIT_OPEN };

/* Tries the cells below `from`, as far as the agent may fall. It stops at the first that is a
 * place or may be one, and gives that in `*tried`. */
static vp_tribool sink(vp_cell_eval *eval, vp_pos from, vp_pos *tried) {
  int32_t fall = eval->rules->fall;
  int32_t depth = vp_div16(fall);
  vp_tribool answer = VP_NO;

  /* The cell above a low block is one higher than the place on it, however little the agent may fall. */
  for (int32_t down = 1; down <= depth + 1; down++) {
    if (!vp_can_sink_through(eval, vp_raised(from, 1 - down)) || answer == VP_MAYBE) {
      break;
    }
    vp_pos below = vp_raised(from, -down);
    if (down > depth) {
      int32_t drop = down * VP_SIXTEENTHS - vp_eval_feet(eval, below);
      if (drop > vp_max(fall, VP_SIXTEENTHS / 2)) {
        break;
      }
    }
    *tried = below;
    answer = vp_eval_place(eval, below, VP_WITHOUT_EDIT);
    if (answer == VP_YES) {
      break;
    }
  }
  return answer;
}

/* A goal that an edit makes a place, and an end that may go to the nearest, are moved only to a floor right under them.
 */
static bool move_to_carrier(vp_cell_eval *eval, vp_snap_options how, vp_pos *pos) {
  if (how.snap == VP_SNAP_NONE || !vp_is_fractional(how.offset) || (how.snap == VP_SNAP_NEAREST && how.radius < 1)) {
    return false;
  }
  int32_t width = how.is_goal ? vp_max(eval->rules->width, VP_SNAP_LEAST_GOAL_WIDTH) : eval->rules->width;
  vp_carrier carrier;
  if (!vp_find_carrier(eval, (vp_real_body){*pos, how.offset, width}, START_EDITS, &carrier)) {
    return false;
  }
  if (carrier.drop > VP_SNAP_CLEARANCE &&
      (how.snap == VP_SNAP_NEAREST || (how.is_goal && vp_eval_place(eval, *pos, VP_AFTER_ANY_EDIT) != VP_NO))) {
    return false;
  }
  *pos = carrier.pos;
  return true;
}

static bool is_unloaded(vp_cell_eval *eval, vp_pos cell) {
  return vp_trait_is(vp_eval_cell(eval, cell), VP_TAG_UNLOADED);
}

vp_pos vp_unloaded_chunk_near(vp_cell_eval *eval, vp_pos pos) {
  if (!is_unloaded(eval, pos)) {
    vp_box near = vp_box_shift(eval->rules->place_reach, pos);
    VP_EACH (cell, near) {
      if (is_unloaded(eval, cell)) {
        return vp_corner_of(vp_chunk_of(cell));
      }
    }
  }
  return vp_corner_of(vp_chunk_of(pos));
}

vp_status vp_snap_end(vp_cell_eval *eval, vp_run_context *run_context, vp_snap_options how, vp_pos *pos) {
  if (how.snap_scan && how.snap_scan->begun) {
    return vp_nearest_place(run_context, how.radius, how.snap_scan, pos);
  }

  vp_pos result_pos = *pos;
  vp_tribool answer = VP_YES;
  if (!move_to_carrier(eval, how, &result_pos)) {
    answer = vp_eval_place(eval, *pos, how.is_goal ? VP_AFTER_ANY_EDIT : START_EDITS);
  }
  if (answer == VP_NO && how.snap == VP_SNAP_SINK) {
    answer = sink(eval, *pos, &result_pos);
  }
  if (answer == VP_NO && how.snap == VP_SNAP_SINK && !how.only_sinks) {
    result_pos = vp_raised(*pos, 1);
    answer = vp_eval_place(eval, result_pos, VP_WITHOUT_EDIT);
  }
  if (answer == VP_MAYBE) {
    result_pos = vp_unloaded_chunk_near(eval, result_pos);
  }
  VP_TRY(vp_view_report(eval->view, run_context->build.wanted));

  if (answer != VP_YES && how.snap == VP_SNAP_NEAREST && !how.only_sinks) {
    return vp_nearest_place(run_context, how.radius, how.snap_scan, pos);
  }
  if (answer == VP_NO) {
    return VP_NOT_FOUND;
  }
  *pos = result_pos;
  return answer == VP_YES ? VP_OK : VP_UNLOADED;
}
