#include "search/proof.h"

/* Once one side has run out among unloaded cells there is no way through what is loaded. The other side gets this
 * many more chunks to prove that there is none at all. */
enum { SLOTS_AFTER_DOUBT = 128, EFFORT_OF_SCAN = 64 };

void vp_proof_begin(vp_memory *memory, vp_proof *proof, vp_pos start, const vp_goals *goals, bool doubtful_goals) {
  vp_box all = vp_no_box();
  proof->one_sided = false;
  for (const vp_aim *aim = goals->items; aim < goals->items + goals->count; aim++) {
    proof->one_sided |= !vp_aim_bounded(aim);
    all = vp_box_join(all, aim->box);
  }
  vp_closure_begin(memory, &proof->sides[0], false, all);
  vp_closure_begin(memory, &proof->sides[1], true, (vp_box){start, start});
  proof->sides[1].in_doubt = doubtful_goals;
  proof->start = start;
  proof->goals = goals;
  proof->goal_exists = proof->one_sided;
  proof->started = proof->paused_at_goal = false;
  proof->seeded = proof->slots_when_spent = 0;
  proof->scanned = 0;
}

void vp_proof_end(vp_memory *memory, vp_proof *proof) {
  vp_shelf_empty(memory, &proof->sides[0].shelf);
  vp_shelf_empty(memory, &proof->sides[1].shelf);
}

static vp_status list_goals(const vp_proof *proof, vp_runner *runner, vp_closure *side, vp_slot *slot) {
  if (!slot->pass) VP_TRY(vp_goals_list(proof->goals, &runner->asker.kind->world->memory, &side->shelf.arena, slot));
  slot->pass = 1;
  return VP_OK;
}

static bool has_cell(vp_reached reached, vp_pos pos) {
  const vp_slot *slot = reached.slot;
  uint32_t node =
      vp_same(vp_corner_of(vp_chunk_of(pos)), slot->corner) ? vp_node_at(slot->chart, vp_index_of(pos)) : VP_NO_NODE;
  return node != VP_NO_NODE && slot->regions->of_node[node].region == reached.region;
}

/* VP_OK if a member of the region meets a goal, else VP_NOT_FOUND. */
static vp_status find_goal(vp_proof *proof, vp_runner *runner, vp_reached reached) {
  const vp_slot *slot = reached.slot;
  const vp_region_record *region = &slot->regions->list[reached.region];
  bool only_cells = true;
  VP_TRY(list_goals(proof, runner, &proof->sides[0], reached.slot));
  for (uint32_t i = 0; i < slot->goal_count; i++) {
    const vp_aim *aim = &proof->goals->items[slot->goals[i]];
    only_cells &= aim->kind == VP_GOAL_CELL;
    if (aim->kind == VP_GOAL_CELL && has_cell(reached, aim->pos)) return proof->found = aim->pos, VP_OK;
  }
  for (uint32_t i = 0, goal; !only_cells && i < region->size; i++) {
    proof->found = vp_add(slot->corner, vp_local(slot->chart->cells[slot->regions->members[region->first + i]]));
    VP_TRY(vp_goals_met(proof->goals, runner, slot, proof->found, &goal));
    if (goal != VP_NO_GOAL) return VP_OK;
  }
  return VP_NOT_FOUND;
}

static vp_status step_forward(vp_proof *proof, vp_runner *runner) {
  vp_closure *side = &proof->sides[0];
  vp_status found = proof->paused_at_goal ? VP_NOT_FOUND : find_goal(proof, runner, vp_closure_next(side));
  proof->paused_at_goal |= found == VP_OK;
  proof->goal_exists |= found == VP_OK;
  if (found != VP_NOT_FOUND) return found;
  VP_TRY(vp_closure_spread(side, runner));
  proof->paused_at_goal = false;
  return VP_PENDING;
}

/* Puts on the backward side the cells of one chunk that meet a goal. */
static vp_status seed_chunk(vp_proof *proof, vp_runner *runner, const vp_aim *aim, vp_pos chunk) {
  vp_closure *side = &proof->sides[1];
  vp_box part = vp_box_meet(aim->box, vp_chunk_box(chunk));
  vp_slot *slot;
  VP_TRY(vp_shelf_fetch(&side->shelf, runner, chunk, &slot));
  VP_TRY(list_goals(proof, runner, side, slot));
  side->effort += EFFORT_OF_SCAN;
  VP_EACH(pos, part) {
    uint32_t cell = vp_index_of(pos), goal = VP_NO_GOAL;
    bool is_node = vp_node_at(slot->chart, cell) != VP_NO_NODE;
    if (!slot->goal_count) break;
    if (is_node || (slot->chart->doubts && vp_plane_has(slot->chart->doubts, cell)))
      VP_TRY(vp_goals_met(proof->goals, runner, slot, pos, &goal));
    if (goal != VP_NO_GOAL) VP_TRY(vp_closure_add(side, runner, pos));
    proof->goal_exists |= goal != VP_NO_GOAL && is_node;
  }
  side->in_doubt |= aim->kind == VP_GOAL_MATERIAL && slot->chart->doubted_count;
  return VP_OK;
}

static vp_status seed_next(vp_proof *proof, vp_runner *runner) {
  const vp_aim *aim = &proof->goals->items[proof->seeded];
  vp_box chunks = vp_box_chunks(aim->box);
  if (!aim->impossible) VP_TRY(seed_chunk(proof, runner, aim, vp_box_nth(chunks, proof->scanned)));
  if (aim->impossible || (double)++proof->scanned >= vp_box_volume(chunks)) proof->seeded++, proof->scanned = 0;
  return VP_PENDING;
}

static vp_status step_backward(vp_proof *proof, vp_runner *runner, bool each_goal) {
  if (proof->seeded < proof->goals->count) return seed_next(proof, runner);
  if (!has_cell(vp_closure_next(&proof->sides[1]), proof->start)) {
    VP_TRY(vp_closure_spread(&proof->sides[1], runner));
    return VP_PENDING;
  }
  proof->one_sided = true;
  return each_goal ? VP_PENDING : VP_OK;
}

/* What the sides that have run out prove, or VP_PENDING. */
static vp_status conclude(vp_proof *proof, bool forward_spent, bool backward_spent) {
  const vp_closure *forward = &proof->sides[0], *backward = &proof->sides[1];
  if (backward_spent && !backward->in_doubt) return proof->goal_exists ? VP_UNREACHABLE : VP_BAD_GOAL;
  if (forward_spent && !forward->in_doubt) return proof->goal_exists || backward_spent ? VP_UNREACHABLE : VP_PENDING;
  if (!forward_spent && !backward_spent) return VP_PENDING;
  if (!proof->slots_when_spent) proof->slots_when_spent = vp_proof_slots(proof) + 1;
  bool both = forward_spent && (backward_spent || proof->one_sided);
  return both || vp_proof_slots(proof) > proof->slots_when_spent + SLOTS_AFTER_DOUBT ? VP_UNLOADED : VP_PENDING;
}

vp_status vp_proof_step(vp_proof *proof, vp_runner *runner, bool backward_only, bool each_goal) {
  vp_closure *forward = &proof->sides[0], *backward = &proof->sides[1];
  if (!proof->started) VP_TRY(vp_closure_add(forward, runner, proof->start));
  proof->started = true;
  bool forward_spent = vp_closure_spent(forward);
  bool backward_spent = !proof->one_sided && proof->seeded == proof->goals->count && vp_closure_spent(backward);
  vp_status verdict = conclude(proof, forward_spent, backward_spent);
  if (verdict != VP_PENDING) return verdict;
  if (backward_only && proof->one_sided) return VP_NOT_FOUND;
  if (proof->one_sided || backward_spent) return step_forward(proof, runner);
  /* Most questions are about a goal that can be reached, which the forward side finds with charts that are there. */
  bool backward_due =
      backward_only || forward_spent || (forward->effort > 256 && 4 * backward->effort < forward->effort);
  return backward_due ? step_backward(proof, runner, each_goal) : step_forward(proof, runner);
}
