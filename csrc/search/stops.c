/* Finds the way back from a label to the start, and opens out each district on it into the patches that it crosses. */
#include "search/quest.h"

static vp_stop stop_at(const vp_quest *quest, const vp_label *label) {
  return (vp_stop){.chart = label->slot->chart,
                   .crossed = vp_label_left_a_patch(label) ? quest->visits.list.items[label->parent] : NULL,
                   .pos = vp_label_pos(label),
                   .cost = label->cost,
                   .blocks = label->blocks,
                   .via = label->via,
                   .arrival = label->arrival};
}

/* The best way in may be newer than the one that the gate was passed with. It must cost less than the stop does, so
 * that going back never goes round. */
static const vp_entrance *best_entrance(const vp_quest *quest, const vp_stop *stop) {
  const vp_visit *visit = stop->crossed;
  const vp_entrance *entrances = quest->visits.entrances.items, *best = entrances + visit->last_entrance;
  int32_t least = INT32_MAX, own = (int32_t)(stop->cost / VP_STEP);
  for (uint32_t number = visit->last_entrance; number != VP_NO_ENTRANCE; number = entrances[number].earlier) {
    const vp_entrance *entrance = &entrances[number];
    int32_t cost = entrance->cost + (entrance->row[stop->via] * visit->scale << visit->shift);
    if (cost <= least && entrance->cost < own) least = cost, best = entrance;
  }
  return best;
}

/* A gate enters only a patch directly, and a portal only a district. */
static vp_stop stop_at_gate(const vp_quest *quest, const vp_visit *entered, const vp_entrance *entrance) {
  const vp_visit *from = quest->visits.list.items[entrance->from];
  return (vp_stop){.chart = from->district ? from->district->plan.portals[entrance->gate].chart : entered->patch->chart,
                   .crossed = from,
                   .pos = vp_visit_gate_pos(from, entrance->gate),
                   .cost = (uint32_t)entrance->cost * VP_STEP,
                   .via = entrance->gate,
                   .arrival = VP_BY_GATE};
}

static bool list_backwards(vp_quest *quest, uint32_t last) {
  const vp_label *label = &quest->labels.items[last];
  quest->way_back.count = 0;
  for (vp_stop stop = stop_at(quest, label);;) {
    if (!VP_PUSH(quest->memory, quest->way_back, stop)) return false;
    if (stop.arrival == VP_BY_START) return true;
    const vp_entrance *entrance = stop.crossed ? best_entrance(quest, &stop) : NULL;
    if (entrance && entrance->gate != VP_NO_GATE) {
      stop = stop_at_gate(quest, stop.crossed, entrance);
    } else {
      label = &quest->labels.items[entrance ? entrance->from : label->parent];
      stop = stop_at(quest, label);
    }
  }
}

static bool open_out(vp_quest *quest, const vp_stop *to) {
  const vp_district *district = to->crossed->district;
  vp_stop stop = quest->stops.items[quest->stops.count - 1];
  vp_membership member = vp_member_at(stop.chart, vp_index_of(stop.pos));
  const vp_piece *piece = vp_district_piece(district, stop.chart, member.region);
  for (uint32_t rank = member.rank, steps; piece;) {
    const vp_lead *lead = vp_district_best_lead(district, piece, rank, to->via, &steps);
    const vp_piece *next = lead->to & VP_TO_PORTAL ? NULL : &district->plan.pieces[lead->to];
    stop = (vp_stop){.chart = next ? next->chart : to->chart,
                     .patch = piece->patch,
                     .pos = vp_add(to->crossed->corner, vp_target_pos(lead->end)),
                     .cost = next ? vp_capped(stop.cost + (uint64_t)steps * VP_STEP)
                                  : (uint32_t)vp_max((int32_t)to->cost, (int32_t)stop.cost),
                     .via = lead->gate,
                     .arrival = lead->detour ? VP_BY_STRAY : VP_BY_GATE};
    if (!VP_PUSH(quest->memory, quest->stops, stop)) return false;
    piece = next, rank = lead->rank;
  }
  return true;
}

bool vp_quest_list_stops(vp_quest *quest, uint32_t label) {
  if (!list_backwards(quest, label)) return false;
  quest->stops.count = 0;
  for (uint32_t i = quest->way_back.count; i--;) {
    vp_stop *stop = &quest->way_back.items[i];
    stop->patch = stop->crossed ? stop->crossed->patch : NULL;
    if (!(stop->crossed && stop->crossed->district ? open_out(quest, stop)
                                                   : VP_PUSH(quest->memory, quest->stops, *stop)))
      return false;
  }
  return true;
}
