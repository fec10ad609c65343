/* The search's steps across patches. A visit has one place in the queue, for the gate that is next. */
#include "search/landing.h"

enum {
  DUE_WITHIN = 6 * VP_ONE / VP_STEP, /* gates this near a visit's best are passed with it */
  /* A way into a patch that costs this much more than its cheapest is ignored. Every gate has a cost from that one
   * already, so nothing becomes unreachable. */
  OUTDONE_BY = 16 * VP_ONE / VP_STEP
};

/* A way in below the base is cheaper than all before it, for every gate. */
static void rebase(vp_visit *visit, int32_t cost) {
  visit->base = cost - (VP_WIDEST_TOLL << visit->shift);
  visit->least = VP_PASSED;
  for (int lane = 0; lane < VP_TOLL_LANES; lane++) visit->tolls[0].cost[lane] = VP_UNREACHED;
  for (int lane = 0; vp_visit_is_wide(visit) && lane < VP_TOLL_LANES; lane++) visit->tolls[1].cost[lane] = VP_UNREACHED;
}

/* There must be room for one more entrance, and its cost must be below the bar. */
static ALWAYS_INLINE void enter(vp_visits *visits, vp_visit *visit, vp_entrance way) {
  if (way.cost < visit->base) rebase(visit, way.cost);
  way.earlier = visit->last_entrance;
  visits->entrances.items[visit->last_entrance = visits->entrances.count++] = way;
  visit->bar = vp_min(visit->bar, way.cost + (OUTDONE_BY << visit->shift));
  /* Rounded up, so that a gate costs more than any way in that it was made from. */
  int16_t lane = (int16_t) - ((visit->base - way.cost) >> visit->shift);
  vp_tolls_lower(visit->tolls, way.row, lane);
  if (vp_visit_is_wide(visit)) vp_tolls_lower(visit->tolls + 1, way.row + VP_TOLL_LANES, lane);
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

static inline bool has_room(vp_quest *quest, uint32_t more) {
  vp_visits *visits = &quest->visits;
  return VP_RESERVE(quest->memory, visits->entrances, (size_t)visits->entrances.count + more) &&
         VP_RESERVE(quest->memory, visits->tickets, (size_t)visits->tickets.count + more);
}

vp_status vp_quest_reach_member(vp_quest *quest, const vp_label *label, vp_membership member) {
  vp_visit *visit;
  VP_TRY(vp_quest_visit(quest, label->slot, member.region, &visit));
  if (!visit->patch) return vp_quest_reach_cell(quest, label, vp_node_at(label->slot->chart, label->cell), 0);
  vp_entrance way = {.from = quest->labels.count, .cost = (int32_t)(label->cost / VP_STEP)};
  if (way.cost >= visit->bar) return VP_OK;
  if ((quest->prunes || label->cost > quest->tactics.max_cost) && vp_quest_over_limits(quest, label)) return VP_OK;
  way.row = visit->district ? vp_quest_district_row(quest, visit, label, member) : vp_visit_row(visit, member.rank);
  if (!way.row || !has_room(quest, VP_MOST_GATES + 1) || !VP_PUSH(quest->memory, quest->labels, *label))
    return VP_NO_MEMORY;
  enter(&quest->visits, visit, way);
  return requeue(quest, visit) ? VP_OK : VP_NO_MEMORY;
}

static inline void close_gate(vp_quest *quest, vp_visit *visit, uint32_t gate) {
  visit->tolls[gate / VP_TOLL_LANES].estimate[gate % VP_TOLL_LANES] = VP_PASSED;
  quest->steps++;
}

static inline uint64_t due_gates(const vp_visit *visit) {
  int16_t last = (int16_t)vp_min(VP_PASSED - 1, visit->least + (DUE_WITHIN >> visit->shift));
  uint64_t due = vp_tolls_due(visit->tolls, last);
  return vp_visit_is_wide(visit) ? due | (uint64_t)vp_tolls_due(visit->tolls + 1, last) << VP_TOLL_LANES : due;
}

static ALWAYS_INLINE void prefetch_beyond(const vp_quest *quest, const vp_visit *visit, uint64_t gates) {
  for (uint64_t last = 0; gates; gates &= gates - 1) {
    uint64_t name = vp_landing_known(vp_patch_landings(visit->patch), vp_lowest_bit(gates)) >> 16;
    if (name != last) vp_landing_prefetch(quest, visit, vp_lowest_bit(gates));
    last = name;
  }
}

/* Gates that lead into the same patch come together, and it is queued once for them all. Whether a landing is known
 * already may break such a run, but a visit's newest ticket comes out the same. */
vp_status vp_quest_cross(vp_quest *quest, vp_visit *visit) {
  _Atomic uint64_t *landings = vp_patch_landings(visit->patch);
  const int32_t affordable = quest->prunes ? -1 : (int32_t)(quest->tactics.max_cost / VP_STEP);
  bool prefetched = false;
  if (!has_room(quest, VP_MOST_GATES + 1)) return VP_NO_MEMORY;
  for (uint64_t due = due_gates(visit); due;) {
    uint32_t gate = vp_lowest_bit(due);
    int32_t cost = vp_visit_cost(visit, gate);
    uint64_t landing = vp_landing_known(landings, gate);
    vp_visit *beyond = *vp_visit_place(&quest->visits, landing & ~(uint64_t)VP_LANDING_RANK);
    if (!beyond) {
      if (!prefetched) prefetch_beyond(quest, visit, due);
      prefetched = true;
      VP_TRY((visit->district ? vp_quest_land_portal : vp_quest_land)(quest, visit, gate, &landing, &beyond));
    }
    if (!beyond || !beyond->patch || cost > affordable) {
      if (beyond || landing & VP_LANDING_ODD) VP_TRY(vp_quest_pass_by_label(quest, visit, gate));
      close_gate(quest, visit, gate);
      due &= due - 1;
      continue;
    }
    uint32_t last_entrance = beyond->last_entrance;
    do {
      if (cost < beyond->bar)
        enter(&quest->visits, beyond,
              (vp_entrance){vp_visit_row(beyond, landing & VP_LANDING_RANK), visit->number, 0, cost, (uint8_t)gate,
                            true});
      close_gate(quest, visit, gate);
      if (!(due &= due - 1)) break;
      gate = vp_lowest_bit(due);
      cost = vp_visit_cost(visit, gate);
      landing = vp_landing_known(landings, gate);
    } while ((landing & ~(uint64_t)VP_LANDING_RANK) == beyond->name && cost <= affordable);
    if (beyond->last_entrance != last_entrance && !requeue(quest, beyond)) return VP_NO_MEMORY;
  }
  visit->least = VP_PASSED;
  if (!requeue(quest, visit)) return VP_NO_MEMORY;
  if (visit->least == VP_PASSED) visit->bar = 0;
  return VP_OK;
}
