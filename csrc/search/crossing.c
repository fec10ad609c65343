/* The search's steps across patches and districts. A visit has one place in the queue, for the gate that is next. */
#include "search/landing.h"

enum {
  DUE_WITHIN = 6 * VP_ONE / VP_STEP, /* gates this near a visit's best are passed with it */
  /* A way into a patch that costs this much more than its cheapest is ignored. Every gate has a cost from that one
   * already, so nothing becomes unreachable. */
  OUTDONE_BY = 16 * VP_ONE / VP_STEP
};

/* A way in below the base is cheaper than all before it, for every gate. */
static ALWAYS_INLINE void rebase(vp_visit *visit, int32_t cost) {
  visit->base = cost - (VP_WIDEST_TOLL << visit->shift);
  visit->least = VP_PASSED;
  for (int lane = 0; lane < VP_TOLL_LANES; lane++) visit->tolls[0].cost[lane] = VP_UNREACHED;
  for (int lane = 0; vp_visit_is_wide(visit) && lane < VP_TOLL_LANES; lane++) visit->tolls[1].cost[lane] = VP_UNREACHED;
}

/* The cost must be below the bar. */
static ALWAYS_INLINE void lower_tolls(vp_visit *visit, const uint8_t *row, int32_t cost) {
  if (cost < visit->base) rebase(visit, cost);
  visit->bar = vp_min(visit->bar, cost + (OUTDONE_BY << visit->shift));
  /* Rounded up, so that a gate costs more than any way in that it was made from. */
  int16_t lane = (int16_t)(0 - ((visit->base - cost) >> visit->shift));
  vp_tolls_lower(visit->tolls, row, visit->scale, lane);
  if (vp_visit_is_wide(visit)) vp_tolls_lower(visit->tolls + 1, row + VP_TOLL_LANES, visit->scale, lane);
}

/* Gives the visit a new place in the queue, if its best gate is now better than `least`. There must be room for one
 * more ticket. */
static ALWAYS_INLINE bool requeue(vp_quest *quest, vp_visit *visit) {
  int32_t least = vp_visit_least(visit);
  if (least >= visit->least) return true;
  visit->least = least;
  quest->visits.tickets.items[visit->ticket = quest->visits.tickets.count++] = visit;
  return vp_queue_push(quest->memory, &quest->queue, vp_queue_item(vp_visit_key(visit), visit->ticket, true));
}

/* For all that passing one visit's gates can add. */
static ALWAYS_INLINE bool has_room(vp_quest *quest) {
  vp_visits *visits = &quest->visits;
  return VP_RESERVE(quest->memory, visits->entrances, (size_t)visits->entrances.count + VP_MOST_GATES + 1) &&
         VP_RESERVE(quest->memory, visits->tickets,
                    (size_t)visits->tickets.count + visits->list.count + VP_MOST_GATES + 1);
}

static ALWAYS_INLINE void note_entered(vp_visits *visits, vp_visit *visit) {
  if (visit->next_entered) return;
  visit->next_entered = visits->entered ? visits->entered : visit;
  visits->entered = visit;
}

static ALWAYS_INLINE bool requeue_entered(vp_quest *quest) {
  for (vp_visit *visit = quest->visits.entered, *next; visit; visit = next == visit ? NULL : next) {
    next = visit->next_entered;
    visit->next_entered = NULL;
    if (!requeue(quest, visit)) return false;
  }
  quest->visits.entered = NULL;
  return true;
}

vp_status vp_quest_reach_member(vp_quest *quest, const vp_label *label, vp_membership member) {
  vp_visits *visits = &quest->visits;
  vp_visit *visit;
  VP_TRY(vp_quest_visit(quest, label->slot, member.region, &visit));
  if (!visit->patch) return vp_quest_reach_cell(quest, label, vp_node_at(label->slot->chart, label->cell), 0);
  int32_t cost = (int32_t)(label->cost / VP_STEP);
  if (cost >= visit->bar) return VP_OK;
  if ((quest->prunes || label->cost > quest->tactics.max_cost) && vp_quest_over_limits(quest, label)) return VP_OK;
  const uint8_t *row =
      visit->district ? vp_quest_district_row(quest, visit, label, member) : vp_visit_row(visit, member.rank);
  if (!row || !has_room(quest) || !VP_PUSH(quest->memory, quest->labels, *label)) return VP_NO_MEMORY;
  visits->entrances.items[visits->entrances.count] =
      (vp_entrance){row, quest->labels.count - 1, visit->last_entrance, cost, VP_NO_GATE};
  visit->last_entrance = visits->entrances.count++;
  lower_tolls(visit, row, cost);
  note_entered(visits, visit);
  return vp_label_left_a_patch(label) || requeue_entered(quest) ? VP_OK : VP_NO_MEMORY;
}

/* The gates of one visit that are being passed. */
typedef struct {
  uint64_t left;
  const _Atomic uint64_t *landings;
  int32_t affordable;
  /* Of the first that is left: */
  uint32_t gate;
  int32_t cost;
  uint64_t landing;
} passing;

static ALWAYS_INLINE bool take_next(passing *p, const vp_visit *visit) {
  if (!p->left) return false;
  p->gate = vp_lowest_bit(p->left);
  p->cost = vp_visit_cost(visit, p->gate);
  p->landing = vp_landing_known(p->landings, p->gate);
  return true;
}

/* Passes the gates from the first on that lead into one visit. */
static ALWAYS_INLINE void pass_run(vp_quest *quest, const vp_visit *visit, passing *p, vp_visit *beyond) {
  vp_entrance *entrances = quest->visits.entrances.items;
  uint32_t count = quest->visits.entrances.count, last = beyond->last_entrance;
  do {
    if (p->cost < beyond->bar) {
      const uint8_t *row = vp_visit_row(beyond, p->landing & VP_LANDING_RANK);
      entrances[count] = (vp_entrance){row, visit->number, last, p->cost, p->gate};
      last = count++;
      lower_tolls(beyond, row, p->cost);
    }
    p->left &= p->left - 1;
  } while (take_next(p, visit) && (p->landing ^ beyond->name) <= VP_LANDING_RANK && p->cost <= p->affordable);
  if (last == beyond->last_entrance) return;
  beyond->last_entrance = last;
  quest->visits.entrances.count = count;
  note_entered(&quest->visits, beyond);
}

static ALWAYS_INLINE void prefetch_beyond(const vp_quest *quest, const vp_visit *visit, const passing *p) {
  for (uint64_t left = p->left, last = 0; left; left &= left - 1) {
    uint64_t name = vp_landing_known(p->landings, vp_lowest_bit(left)) >> 16;
    if (name != last) vp_prefetch_beyond(quest, visit, vp_lowest_bit(left));
    last = name;
  }
}

/* Leaves in `p` the gates that it has not passed, if it is interrupted. */
static ALWAYS_INLINE vp_status pass_gates(vp_quest *quest, const vp_visit *visit, passing *p) {
  bool prefetched = false;
  for (take_next(p, visit); p->left;) {
    vp_visit *beyond = *vp_visit_place(&quest->visits, p->landing & ~(uint64_t)VP_LANDING_RANK);
    if (!beyond) {
      vp_landed landed = {p->landing, NULL};
      if (!prefetched) prefetch_beyond(quest, visit, p);
      prefetched = true;
      VP_TRY((visit->district ? vp_quest_land_portal : vp_quest_land)(quest, visit, p->gate, &landed));
      p->landing = landed.landing, beyond = landed.visit;
    }
    if (beyond && beyond->patch && p->cost <= p->affordable) {
      pass_run(quest, visit, p, beyond);
      continue;
    }
    if (beyond || p->landing & VP_LANDING_ODD) VP_TRY(vp_quest_pass_by_label(quest, visit, p->gate));
    p->left &= p->left - 1;
    take_next(p, visit);
  }
  return VP_OK;
}

static ALWAYS_INLINE vp_status cross(vp_quest *quest, vp_visit *visit) {
  int16_t last = (int16_t)vp_min(VP_PASSED - 1, visit->least + (DUE_WITHIN >> visit->shift));
  uint64_t due = vp_tolls_due(visit->tolls, last);
  if (vp_visit_is_wide(visit)) due |= (uint64_t)vp_tolls_due(visit->tolls + 1, last) << VP_TOLL_LANES;
  passing p = {.left = due, .landings = vp_patch_landings(visit->patch), .affordable = quest->affordable_steps};
  vp_status status = has_room(quest) ? pass_gates(quest, visit, &p) : VP_NO_MEMORY;
  uint64_t passed = due & ~p.left;
  quest->steps += vp_bits_in_word(passed);
  vp_tolls_close(visit->tolls, (uint32_t)passed);
  if (vp_visit_is_wide(visit)) vp_tolls_close(visit->tolls + 1, (uint32_t)(passed >> VP_TOLL_LANES));
  VP_TRY(status);
  visit->least = VP_PASSED;
  if (!requeue(quest, visit) || !requeue_entered(quest)) return VP_NO_MEMORY;
  visit->bar = visit->least == VP_PASSED ? 0 : visit->bar;
  return VP_OK;
}

#ifdef VP_HAS_AVX2
VP_WITH_AVX2 static vp_status cross_with_avx2(vp_quest *quest, vp_visit *visit) { return cross(quest, visit); }
#endif

vp_status vp_quest_cross(vp_quest *quest, vp_visit *visit) {
#ifdef VP_HAS_AVX2
  if (quest->kind->world->lanes->has_avx2) return cross_with_avx2(quest, visit);
#endif
  return cross(quest, visit);
}
