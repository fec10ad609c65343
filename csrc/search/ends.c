#include "search/ends.h"

static void scan_chart(vp_hunt *h, const vp_rules *rules, const vp_chart *chart, vp_pos corner) {
  for (uint32_t node = 0; node < chart->node_count; node++) {
    vp_pos pos = vp_add(corner, vp_local(chart->cells[node]));
    uint64_t distance2 = vp_distance2(pos, h->centre);
    if (distance2 > h->distance2 || (h->found && distance2 == h->distance2 && !vp_before(pos, h->best)) ||
        !vp_node_stays(rules, chart, node))
      continue;
    h->best = pos, h->distance2 = distance2, h->found = true;
  }
  for (uint32_t cell = 0; chart->doubts && !h->in_doubt && cell < VP_CHUNK_CELLS; cell++) {
    h->in_doubt =
        vp_plane_has(chart->doubts, cell) && vp_distance2(vp_add(corner, vp_local(cell)), h->centre) <= h->distance2;
    h->doubted = chart->doubted[0];
  }
}

/* With `lacking`, chunks that cannot be scanned yet are passed over, and what they want is added to it. */
static vp_status scan_shell(vp_hunt *h, vp_runner *runner, vp_wants *lacking) {
  vp_kind *kind = runner->asker.kind;
  vp_pos middle = vp_chunk_of(h->centre);
  vp_box outer = vp_box_around(middle, h->shell), inner = vp_box_around(middle, h->shell - 1);
  for (; h->next < vp_box_volume(outer); h->next++) {
    vp_pos chunk = vp_box_nth(outer, h->next);
    if (vp_box_has(inner, chunk) ||
        vp_distance2(vp_box_nearest(vp_chunk_box(chunk), h->centre), h->centre) > h->distance2)
      continue;
    VP_TRY(vp_runner_check(runner));
    vp_chart *chart;
    vp_status status = vp_chart_get(&runner->asker, chunk, false, &chart);
    VP_TRY(lacking ? vp_defer_wants(&runner->asker, status, lacking) : status);
    if (status != VP_OK) continue;
    scan_chart(h, &kind->rules, chart, vp_corner_of(chunk));
    vp_chart_release(&kind->world->memory, chart);
    h->scanned++;
  }
  return VP_OK;
}

/* Chunks are taken in shells round the centre, so a near place ends the hunt early. */
vp_status vp_nearest_place(vp_runner *runner, double radius, vp_hunt *kept, vp_pos *pos) {
  vp_hunt *h = kept ? kept : &(vp_hunt){0};
  if (!h->begun) *h = (vp_hunt){.centre = *pos, .distance2 = vp_within2(radius), .begun = true, .scanned = h->scanned};
  for (; h->shell < 2 || 256 * (uint64_t)(h->shell - 1) * (uint64_t)(h->shell - 1) < h->distance2; h->shell++) {
    vp_wants lacking = {0};
    VP_TRY(vp_ask_deferred(&runner->asker, scan_shell(h, runner, kept ? NULL : &lacking), &lacking));
    h->next = 0;
  }
  h->begun = false;
  if (h->found || h->in_doubt) *pos = h->found ? h->best : vp_corner_of(h->doubted);
  return h->found ? VP_OK : h->in_doubt ? VP_UNLOADED : VP_NOT_FOUND;
}

static bool is_free(vp_judge *judge, vp_pos cell) {
  const vp_trait *trait = vp_judge_cell(judge, cell);
  return !vp_trait_is(trait, VP_TRAIT_STOPS) && (!trait->shape.top || trait->shape.bottom);
}

/* Tries one position, and notes where a doubt arose. */
static bool try_place(vp_judge *judge, vp_pos pos, uint32_t edits, vp_hunt *h) {
  vp_verdict verdict = vp_judge_place(judge, pos, edits);
  if (verdict == VP_MAYBE && !h->in_doubt) h->in_doubt = true, h->doubted = pos;
  h->found = verdict == VP_YES;
  h->best = pos;
  return h->found;
}

static bool sink_or_rise(vp_judge *judge, vp_pos pos, vp_hunt *h) {
  /* The cell above a low block is one higher than the place on it, however little the agent may fall. */
  int32_t depth = vp_div16(judge->rules->fall);
  for (int32_t down = 1; down <= depth + 1 && is_free(judge, vp_raised(pos, 1 - down)) && !h->in_doubt; down++) {
    vp_pos below = vp_raised(pos, -down);
    if (down > depth && down * VP_NOTCHES - vp_judge_feet(judge, below) > vp_max(judge->rules->fall, VP_NOTCHES / 2))
      break;
    if (try_place(judge, below, VP_AS_IT_IS, h)) return true;
  }
  return !h->in_doubt && try_place(judge, vp_raised(pos, 1), VP_AS_IT_IS, h);
}

static vp_pos unloaded_chunk_near(vp_judge *judge, vp_pos pos) {
  vp_box near = vp_box_shift(judge->rules->place_reach, pos);
  if (!vp_trait_is(vp_judge_cell(judge, pos), VP_TAG_UNLOADED)) VP_EACH(cell, near)
  if (vp_trait_is(vp_judge_cell(judge, cell), VP_TAG_UNLOADED)) return vp_corner_of(vp_chunk_of(cell));
  return vp_corner_of(vp_chunk_of(pos));
}

vp_status vp_snap_end(vp_judge *judge, vp_runner *runner, vp_snapping how, vp_pos *pos) {
  if (how.hunt && how.hunt->begun) return vp_nearest_place(runner, how.radius, how.hunt, pos);
  vp_hunt h = {0};
  uint32_t edits = how.is_goal ? VP_AFTER_ANY_EDIT : VP_AS_IT_IS | 1 << VP_EDIT_OPEN;
  if (!try_place(judge, *pos, edits, &h) && !h.in_doubt && how.snap == VP_SNAP_SINK) sink_or_rise(judge, *pos, &h);
  if (h.in_doubt) h.doubted = unloaded_chunk_near(judge, h.doubted);
  VP_TRY(vp_view_settle(judge->view, runner->asker.wanted));
  if (!h.found && how.snap == VP_SNAP_NEAREST) return vp_nearest_place(runner, how.radius, how.hunt, pos);
  if (h.found || h.in_doubt) *pos = h.found ? h.best : h.doubted;
  return h.found ? VP_OK : h.in_doubt ? VP_UNLOADED : VP_NOT_FOUND;
}
