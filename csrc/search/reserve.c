#include "search/reserve.h"

#include "base/status.h"
#include "search/nodes.h"

static vp_status test_drains(vp_astar *astar, vp_pos pos, bool *drains) {
  vp_cell_eval eval = {.rules = &astar->profile->rules, .traits = astar->traits, .view = astar->goals->view};
  vp_view_set_asking(eval.view, true);
  *drains = vp_eval_drains(&eval, pos);
  vp_view_set_asking(eval.view, false);
  return vp_view_report(eval.view, astar->run_context->build.wanted);
}

/* By the end of the label's move, before its own position refills the reserve. */
static uint32_t spent_on_arrival(const vp_astar *astar, const vp_label *label, bool drains) {
  if (label->arrival == VP_BY_START) {
    return 0;
  }
  VP_ASSERT(!vp_label_came_by_portal(label));
  const vp_label_reserve *before = &astar->reserves.items[label->parent];
  if (!drains && !before->drains) {
    return 0;
  }
  return vp_add_cost(before->spent, label->cost - astar->labels.items[label->parent].cost);
}

/* An attempt that does not reopen takes a closed label as the cheapest there is. */
static bool is_dominated(const vp_astar *astar, const vp_node_state *state, uint32_t cost, uint32_t spent) {
  for (uint32_t number = state->label; number != VP_NO_LABEL; number = astar->reserves.items[number].next) {
    const vp_label *other = &astar->labels.items[number];
    bool is_cheaper = other->cost <= cost || (other->closed && !astar->options.reopens);
    if (is_cheaper && astar->reserves.items[number].spent <= spent) {
      return true;
    }
  }
  return false;
}

/* Takes the labels that a new one dominates off the list. Those that are still queued become stale. */
static void drop_dominated(vp_astar *astar, vp_node_state *state, uint32_t cost, uint32_t spent) {
  uint32_t *link = &state->label;
  while (*link != VP_NO_LABEL) {
    vp_label *other = &astar->labels.items[*link];
    vp_label_reserve *reserve = &astar->reserves.items[*link];
    if (other->cost >= cost && reserve->spent >= spent) {
      other->closed = true;
      *link = reserve->next;
    } else {
      link = &reserve->next;
    }
  }
}

static vp_status add_label(vp_astar *astar, const vp_label *label, vp_node_state *state, vp_label_reserve reserve) {
  VP_ASSERT(astar->reserves.count == astar->labels.count);
  drop_dominated(astar, state, label->cost, reserve.spent);
  reserve.next = state->label;
  if (!VP_PUSH(astar->memory, astar->reserves, reserve)) {
    return VP_NO_MEMORY;
  }

  uint32_t priority = label->cost + vp_heuristic_estimate(&astar->heuristic, vp_label_pos(label));
  state->label = VP_NO_LABEL; /* so that no label is used again */
  vp_label *queued = vp_enqueue(astar, state, priority);
  if (!queued) {
    return VP_NO_MEMORY;
  }
  *queued = *label;
  return VP_OK;
}

vp_status vp_relax_with_reserve(vp_astar *astar, const vp_label *label, vp_node_state *state) {
  VP_ASSERT(astar->options.counts_reserve && !astar->options.clusters && !astar->options.boxes);
  if (is_dominated(astar, state, label->cost, 0)) {
    return VP_OK;
  }

  bool drains = false;
  VP_TRY(test_drains(astar, vp_label_pos(label), &drains));
  uint32_t spent = spent_on_arrival(astar, label, drains);
  if (spent > astar->profile->rules.reserve) {
    astar->limit_hit = astar->limit_hit == VP_LIMIT_NONE ? VP_LIMIT_RESERVE : astar->limit_hit;
    return VP_OK;
  }

  vp_label_reserve reserve = {.spent = drains ? spent : 0, .drains = drains};
  if (is_dominated(astar, state, label->cost, reserve.spent) || vp_astar_over_limits(astar, label)) {
    return VP_OK;
  }
  return add_label(astar, label, state, reserve);
}
