/* Makes a district's plan from what a canvass has found. */
#include <string.h>

#include "search/canvass.h"

enum {
  /* A way out by a scrap, or to a stray, is left out if a portal into the same region is this near. Every member can
   * get to that one, so nothing becomes unreachable. */
  NEAR_PORTAL = 3,
  DROPPED = VP_TO_PORTAL - 1
};

typedef struct {
  vp_canvass *canvass;
  uint16_t order[VP_MOST_PIECES], number[VP_MOST_PIECES];
  bool kept[VP_MOST_PIECES], is_member[VP_MOST_PIECES];
} planner;

#define EACH_LEAD(lead, c, piece)                                                                                      \
  for (vp_found_lead * (lead) = (c)->found_leads + (piece)->first_lead; (lead) < (c)->found_leads + (piece)->lead_end; \
       (lead)++)

static vp_target end_of(const vp_canvass *c, const vp_found_lead *lead) {
  return vp_target_of(vp_add(vp_sub(lead->at.corner, c->block.min), vp_local(lead->cell)));
}

static bool comes_before(const planner *p, uint32_t first, uint32_t second) {
  const vp_found_piece *a = &p->canvass->found_pieces[first], *b = &p->canvass->found_pieces[second];
  if (p->is_member[first] != p->is_member[second]) return p->is_member[first];
  return !vp_same(a->at.corner, b->at.corner) ? vp_before(a->at.corner, b->at.corner) : a->region < b->region;
}

static void sort_pieces(planner *p) {
  for (uint32_t i = 0; i < p->canvass->piece_count; i++) {
    uint32_t place = i;
    for (; place && comes_before(p, i, p->order[place - 1]); place--) p->order[place] = p->order[place - 1];
    p->order[place] = (uint16_t)i;
  }
}

/* False if there are too many portals. */
static bool choose_portal(vp_canvass *c, vp_found_lead *lead, bool is_direct) {
  vp_placed_chart at = lead->at;
  vp_region_record *region = at.chart->levels ? NULL : &vp_known_regions(at.chart)->list[lead->member.region];
  vp_portal own = {at.chart, region ? &region->patch : NULL, end_of(c, lead), lead->member,
                   region && region->size >= VP_BROAD_REGION};
  bool has_neighbour = false;
  for (uint32_t i = 0; i < c->plan.portal_count; i++) {
    if (c->portals[i].patch != own.patch) continue;
    uint64_t apart = vp_distance2(vp_target_pos(c->portals[i].end), vp_target_pos(own.end));
    if (!apart) return lead->to = (uint16_t)(VP_TO_PORTAL | i), true;
    has_neighbour |= region && apart <= (uint64_t)NEAR_PORTAL * NEAR_PORTAL;
  }
  if (has_neighbour && !is_direct) return lead->to = DROPPED, true;
  if (c->plan.portal_count == VP_MOST_GATES) return false;
  lead->to = VP_TO_PORTAL | c->plan.portal_count;
  c->portals[c->plan.portal_count++] = own;
  return true;
}

static bool choose_portals(planner *p) {
  vp_canvass *c = p->canvass;
  for (int direct = 1; direct >= 0; direct--)
    for (uint32_t i = 0; i < c->piece_count; i++) {
      const vp_found_piece *piece = &c->found_pieces[p->order[i]];
      EACH_LEAD(lead, c, piece) {
        if (lead->to & VP_TO_PORTAL && (piece->is_broad && !lead->detour) == direct && !choose_portal(c, lead, direct))
          return false;
      }
    }
  return true;
}

/* Marks the pieces from which a marked one, or with `portals` a portal, can be reached. */
static void mark_back(const vp_canvass *c, bool *marks, bool portals) {
  for (bool grew = true; grew;) {
    grew = false;
    for (const vp_found_lead *lead = c->found_leads + c->lead_count; lead-- > c->found_leads;) {
      if (marks[lead->from] || lead->to == DROPPED || !(lead->to & VP_TO_PORTAL ? portals : marks[lead->to])) continue;
      marks[lead->from] = grew = true;
    }
  }
}

static bool leads_only_to(vp_canvass *c, const vp_found_piece *piece, uint32_t other) {
  EACH_LEAD(lead, c, piece) if (lead->to != DROPPED && lead->to != other) return false;
  return true;
}

/* Drops the leads to pieces with no way to a portal, and to scraps that lead only back, until none is left. */
static void drop_dead_ends(vp_canvass *c) {
  bool lives[VP_MOST_PIECES] = {0};
  mark_back(c, lives, true);
  for (bool dropped = true; dropped;) {
    dropped = false;
    for (vp_found_lead *lead = c->found_leads + c->lead_count; lead-- > c->found_leads;) {
      if (lead->to >= DROPPED) continue;
      const vp_found_piece *to = &c->found_pieces[lead->to];
      if (!lives[lead->to] || (!to->is_broad && leads_only_to(c, to, lead->from))) lead->to = DROPPED, dropped = true;
    }
  }
}

/* Keeps the members, and what they still lead to. */
static void choose_pieces(planner *p) {
  const vp_canvass *c = p->canvass;
  memcpy(p->kept, p->is_member, sizeof p->kept);
  for (bool grew = true; grew;) {
    grew = false;
    for (const vp_found_lead *lead = c->found_leads; lead < c->found_leads + c->lead_count; lead++)
      if (p->kept[lead->from] && lead->to < DROPPED && !p->kept[lead->to]) p->kept[lead->to] = grew = true;
  }
  for (uint32_t i = 0, count = 0; i < c->piece_count; i++) {
    p->number[p->order[i]] = (uint16_t)count;
    count += p->kept[p->order[i]];
  }
}

static void write_piece(const planner *p, uint32_t index) {
  vp_canvass *c = p->canvass;
  vp_district_plan *plan = &c->plan;
  const vp_found_piece *found = &c->found_pieces[index];
  uint16_t first = plan->lead_count;
  plan->member_count += p->is_member[index];
  EACH_LEAD(lead, c, found) {
    if (lead->to == DROPPED) continue;
    plan->leads[plan->lead_count++] =
        (vp_lead){end_of(c, lead), lead->to & VP_TO_PORTAL ? lead->to : p->number[lead->to], lead->member.rank,
                  lead->gate, lead->detour};
  }
  plan->pieces[plan->piece_count++] =
      (vp_piece){found->at.chart, found->patch, found->region, first, (uint16_t)(plan->lead_count - first)};
}

void vp_canvass_plan(vp_canvass *c) {
  planner p = {.canvass = c, .is_member = {true}};
  if (c->overflowed) return;
  mark_back(c, p.is_member, false);
  for (uint32_t i = 0; i < c->piece_count; i++) p.is_member[i] &= c->found_pieces[i].is_broad;
  sort_pieces(&p);
  if (!choose_portals(&p)) {
    c->plan.portal_count = 0;
    return;
  }
  drop_dead_ends(c);
  choose_pieces(&p);
  for (uint32_t i = 0; i < c->piece_count; i++)
    if (p.kept[p.order[i]]) write_piece(&p, p.order[i]);
}
