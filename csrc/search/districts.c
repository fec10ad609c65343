/* A pass's visits to districts: where it may use one, whether the one that a patch names still holds, and building
 * another if not. */
#include "search/canvass.h"
#include "search/landing.h"

/* Whether a goal in the block's outskirts might lie in a scrap, which a district would pass over. */
static vp_status may_lie_in_a_scrap(vp_quest *quest, const vp_aim *aim, bool *may) {
  vp_slot *slot;
  if ((*may = aim->kind != VP_GOAL_CELL)) return VP_OK;
  VP_TRY(vp_shelf_fetch(&quest->shelf, quest->runner, vp_chunk_of(aim->pos), &slot));
  if (slot->chart->levels) return VP_OK;
  VP_TRY(vp_slot_regions(quest->runner, slot));
  uint32_t region = vp_region_at(slot->chart, vp_index_of(aim->pos));
  *may = region != VP_NO_NODE && slot->regions->list[region].size < VP_BROAD_REGION;
  return VP_OK;
}

static vp_status needs_detail(vp_quest *quest, vp_pos pos, bool *needs) {
  vp_box block = vp_block_round(pos);
  *needs = vp_boxes_touch(block, quest->tactics.by_cells);
  for (const vp_aim *aim = quest->goals->items; !*needs && aim < quest->goals->items + quest->goals->count; aim++) {
    if (aim->impossible || !vp_boxes_touch(vp_block_outskirts(block), aim->box)) continue;
    if (!(*needs = vp_boxes_touch(block, aim->box))) VP_TRY(may_lie_in_a_scrap(quest, aim, needs));
  }
  return VP_OK;
}

/* In a world that stands still, a district that nothing has come near needs no look at its sources. */
static bool surely_holds(const vp_quest *quest, vp_district *district, vp_pos corner) {
  if (!quest->still_at) return false;
  if (district->checked_at != quest->still_at &&
      !vp_undisturbed(quest->kind,
                      vp_box_grow(vp_block_outskirts(vp_block_round(corner)), quest->kind->rules.move_reach),
                      district->checked_at))
    return false;
  district->checked_at = quest->still_at;
  return true;
}

static vp_pos chunk_of_source(const vp_district *district, vp_pos corner, uint32_t i) {
  return vp_chunk_of(vp_add(corner, vp_target_pos(district->plan.sources[i].corner)));
}

/* Taking its sources onto the shelf also keeps them from being freed under the search. */
static vp_status check_sources(vp_quest *quest, const vp_district *district, vp_pos corner, bool *holds) {
  *holds = true;
  for (uint32_t i = 0; i < district->plan.source_count; i++)
    vp_chart_prefetch(quest->kind, chunk_of_source(district, corner, i));
  for (uint32_t i = 0; *holds && i < district->plan.source_count; i++) {
    vp_slot *slot;
    VP_TRY(vp_shelf_fetch(&quest->shelf, quest->runner, chunk_of_source(district, corner, i), &slot));
    *holds = slot->serial == district->plan.sources[i].serial;
  }
  return VP_OK;
}

/* With the lock held. */
static bool sources_are_sound(const vp_kind *kind, const vp_district *district, vp_pos corner) {
  for (uint32_t i = 0; i < district->plan.source_count; i++) {
    const vp_chart *chart = vp_chart_sound(kind, chunk_of_source(district, corner, i), false);
    if (!chart || chart->serial != district->plan.sources[i].serial) return false;
  }
  return true;
}

static void name_in(vp_memory *memory, vp_patch *patch, vp_district *district) {
  if (patch->districts[0] == district) return;
  vp_retain(&district->refs);
  vp_district_release(memory, patch->districts[1]);
  patch->districts[1] = patch->districts[0];
  patch->districts[0] = district;
}

static bool is_named_by_all(const vp_district *district, const vp_patch *first) {
  const vp_district_plan *plan = &district->plan;
  bool named = first->districts[0] == district;
  for (uint32_t i = 0; named && i < plan->member_count; i++) named = plan->pieces[i].patch->districts[0] == district;
  return named;
}

/* Has all its members name a district whose sources are on the shelf, unless edits or loads have overtaken the search,
 * which would then replace a district that is newer. */
static void publish(vp_quest *quest, vp_district *district, vp_pos corner, vp_patch *first) {
  const vp_district_plan *plan = &district->plan;
  vp_lock(quest->kind->world);
  bool is_named = is_named_by_all(district, first),
       may_be = !is_named && sources_are_sound(quest->kind, district, corner);
  if (may_be) name_in(quest->memory, first, district);
  for (uint32_t i = 0; may_be && i < plan->member_count; i++) name_in(quest->memory, plan->pieces[i].patch, district);
  vp_unlock(quest->kind->world);
  if ((is_named || may_be) && quest->still_at) district->checked_at = quest->still_at;
}

static vp_status provide_chart(void *user, vp_pos chunk, vp_chart **chart) {
  vp_quest *quest = user;
  vp_slot *slot;
  VP_TRY(vp_shelf_fetch(&quest->shelf, quest->runner, chunk, &slot));
  *chart = slot->chart;
  return slot->chart->levels ? VP_OK : vp_slot_regions(quest->runner, slot);
}

static vp_status build(vp_quest *quest, vp_slot *slot, uint32_t region, vp_patch *patch, vp_district **district) {
  vp_canvass *canvass = vp_alloc(quest->memory, sizeof *canvass);
  vp_status status = canvass ? vp_canvass_from(canvass, (vp_chart_provider){provide_chart, quest}, quest->runner,
                                               (vp_placed_chart){slot->corner, slot->chart}, region, patch)
                             : VP_NO_MEMORY;
  if (status == VP_OK) {
    vp_canvass_plan(canvass);
    *district = vp_district_build(&quest->runner->asker, &canvass->plan);
    status = *district ? VP_OK : VP_NO_MEMORY;
  }
  vp_free(quest->memory, canvass);
  return status;
}

/* The region whose district is sought. */
typedef struct {
  vp_patch *patch;
  vp_pos pos; /* of a cell in its chunk */
  uint32_t region;
  /* What its patch named, the one before that, and one that has just been built. Each is held, or NULL. */
  vp_district *candidates[3];
} inquiry;

/* Gives the candidate that holds, which may have to be built first. */
static vp_status choose(vp_quest *quest, inquiry *in, vp_pos corner, vp_district **chosen) {
  if (in->candidates[0] && surely_holds(quest, in->candidates[0], corner)) return *chosen = in->candidates[0], VP_OK;
  bool holds = false;
  uint32_t age = 0;
  for (; age < 2; age++) {
    if (in->candidates[age]) VP_TRY(check_sources(quest, in->candidates[age], corner, &holds));
    if (holds) break;
  }
  if (!holds) {
    vp_slot *slot;
    VP_TRY(vp_shelf_fetch(&quest->shelf, quest->runner, vp_chunk_of(in->pos), &slot));
    VP_TRY(vp_slot_regions(quest->runner, slot));
    VP_TRY(build(quest, slot, in->region, in->patch, &in->candidates[age]));
  }
  publish(quest, *chosen = in->candidates[age], corner, in->patch);
  return VP_OK;
}

/* The pass's visit to a district that has this member. What the patch names is no sure guide to it: that may have been
 * replaced meanwhile, and a second visit to the same ground would make the path depend on when. */
static vp_visit *visit_with_member(const vp_visits *visits, vp_pos corner, const vp_patch *patch) {
  for (uint32_t number = vp_map_value(&visits->blocks, corner); number;
       number = visits->list.items[number - 1]->same_block) {
    const vp_district_plan *plan = &visits->list.items[number - 1]->district->plan;
    for (uint32_t i = 0; i < plan->member_count; i++)
      if (plan->pieces[i].patch == patch) return visits->list.items[number - 1];
  }
  return NULL;
}

static vp_status visit_district_of(vp_quest *quest, inquiry *in, vp_visit **visit) {
  vp_pos corner = vp_block_round(in->pos).min;
  vp_district *chosen = NULL;
  if ((*visit = visit_with_member(&quest->visits, corner, in->patch))) return VP_OK;
  vp_lock(quest->kind->world);
  for (int age = 0; age < 2; age++)
    if ((in->candidates[age] = in->patch->districts[age])) vp_retain(&in->candidates[age]->refs);
  vp_unlock(quest->kind->world);
  vp_status status = choose(quest, in, corner, &chosen);
  if (chosen && chosen->gates && !(*visit = vp_quest_start_district(quest, chosen, corner))) status = VP_NO_MEMORY;
  for (int age = 0; age < 3; age++) vp_district_release(quest->memory, in->candidates[age]);
  return status;
}

vp_status vp_quest_visit_district(vp_quest *quest, vp_slot *slot, uint32_t region, vp_patch *patch, vp_visit **visit) {
  bool in_detail = slot->regions->list[region].size < VP_BROAD_REGION;
  if (!in_detail) VP_TRY(needs_detail(quest, slot->corner, &in_detail));
  return in_detail ? VP_OK
                   : visit_district_of(quest, &(inquiry){.patch = patch, .pos = slot->corner, .region = region}, visit);
}

/* The district that a portal leads into, if it does. Where that is built already, its chunk is not needed. */
static vp_status visit_beyond(vp_quest *quest, const vp_portal *portal, vp_pos end, vp_visit **beyond) {
  bool in_detail = !portal->is_broad;
  if (!in_detail) VP_TRY(needs_detail(quest, end, &in_detail));
  if (in_detail) return VP_OK;
  vp_patch *patch = atomic_load_explicit(portal->patch, memory_order_acquire);
  if (!patch)
    patch = vp_patch_of(&quest->runner->asker, portal->chart, vp_known_regions(portal->chart), portal->member.region);
  if (!patch) return VP_NO_MEMORY;
  if (patch == &vp_no_patch) return VP_OK;
  VP_TRY(visit_district_of(quest, &(inquiry){.patch = patch, .pos = end, .region = portal->member.region}, beyond));
  return vp_runner_check(quest->runner);
}

vp_status vp_quest_land_portal(vp_quest *quest, const vp_visit *visit, uint32_t gate, vp_landed *landed) {
  const vp_portal *portal = &visit->district->plan.portals[gate];
  vp_visit *found = NULL;
  VP_TRY(visit_beyond(quest, portal, vp_add(visit->corner, vp_target_pos(portal->end)), &found));
  if (found && found->name == (landed->landing & ~(uint64_t)VP_LANDING_RANK)) return landed->visit = found, VP_OK;
  landed->landing = VP_LANDING_ODD;
  if (!found) return VP_OK;
  const vp_piece *piece = vp_district_piece(found->district, portal->chart, portal->member.region);
  uint32_t row = vp_district_keep_row(quest->kind->world, found->district, piece, portal->member.rank);
  if (row == VP_NO_NODE) return VP_OK;
  landed->visit = found;
  vp_landing_leave(visit->patch, gate, landed->landing = found->name | row);
  return VP_OK;
}

const uint8_t *vp_quest_district_row(vp_quest *quest, const vp_visit *visit, const vp_label *label,
                                     vp_membership member) {
  const vp_piece *piece = vp_district_piece(visit->district, label->slot->chart, member.region);
  uint32_t kept = label->arrival == VP_BY_GATE
                      ? vp_district_keep_row(quest->kind->world, visit->district, piece, member.rank)
                      : VP_NO_NODE;
  if (kept != VP_NO_NODE) return vp_visit_row(visit, kept);
  uint8_t *row = vp_arena_take(quest->memory, &quest->arena, visit->stride * sizeof *row);
  if (row) vp_district_write_row(visit->district, piece, member.rank, row);
  return row;
}
