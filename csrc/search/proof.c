#include "search/proof.h"

#include "base/status.h"

/* Once one side has run out among unloaded cells there is no way through what is loaded. The other side gets this
 * many more chunks to prove that there is none at all. */
enum { SEARCH_TILES_AFTER_DOUBT = 128, EFFORT_OF_SCAN = 64 };

void vp_proof_begin(vp_memory *memory, vp_proof *proof, vp_pos start, const vp_goals *goals, bool unknown_goals) {
  vp_box all = vp_no_box();
  proof->one_sided = false;
  for (const vp_resolved_goal *resolved = goals->items; resolved < goals->items + goals->count; resolved++) {
    proof->one_sided |= !vp_resolved_goal_bounded(resolved);
    all = vp_box_join(all, resolved->box);
  }
  vp_reach_set_begin(memory, &proof->sides[0], false, all);
  vp_reach_set_begin(memory, &proof->sides[1], true, (vp_box){start, start});
  proof->sides[1].unknown = unknown_goals;
  proof->start = start;
  proof->goals = goals;
  proof->goal_exists = proof->one_sided;
  proof->started = proof->paused_at_goal = false;
  proof->seeded = proof->search_tiles_when_spent = 0;
  proof->scanned = 0;
}

void vp_proof_end(vp_memory *memory, vp_proof *proof) {
  vp_tile_set_empty(memory, &proof->sides[0].tile_set);
  vp_tile_set_empty(memory, &proof->sides[1].tile_set);
}

static vp_status list_goals(const vp_proof *proof, vp_run_context *run_context, vp_reach_set *side,
                            vp_search_tile *search_tile) {
  if (!search_tile->attempt) {
    VP_TRY(vp_goals_list(proof->goals, &run_context->build.profile->world->memory, &side->tile_set.arena, search_tile));
  }
  search_tile->attempt = 1;
  return VP_OK;
}

static bool has_cell(vp_reached reached, vp_pos pos) {
  const vp_search_tile *search_tile = reached.search_tile;
  uint32_t node = vp_same(vp_corner_of(vp_chunk_of(pos)), search_tile->corner)
                      ? vp_node_at(search_tile->tile, vp_index_of(pos))
                      : VP_NO_NODE;
  return node != VP_NO_NODE && search_tile->regions->of_node[node].region == reached.region;
}

/* VP_OK if a member of the region meets a goal, else VP_NOT_FOUND. */
static vp_status find_goal(vp_proof *proof, vp_run_context *run_context, vp_reached reached) {
  const vp_search_tile *search_tile = reached.search_tile;
  const vp_region_record *region = &search_tile->regions->list[reached.region];
  bool only_cells = true;
  VP_TRY(list_goals(proof, run_context, &proof->sides[0], reached.search_tile));
  for (uint32_t i = 0; i < search_tile->goal_count; i++) {
    const vp_resolved_goal *resolved = &proof->goals->items[search_tile->goals[i]];
    only_cells &= resolved->kind == VP_GOAL_CELL;
    if (resolved->kind == VP_GOAL_CELL && has_cell(reached, resolved->pos)) {
      return proof->found = resolved->pos, VP_OK;
    }
  }
  for (uint32_t i = 0, goal; !only_cells && i < region->size; i++) {
    proof->found = vp_add(search_tile->corner,
                          vp_local(search_tile->tile->cells[search_tile->regions->members[region->first + i]]));
    VP_TRY(vp_goals_met(proof->goals, run_context, search_tile, proof->found, &goal));
    if (goal != VP_NO_GOAL) {
      return VP_OK;
    }
  }
  return VP_NOT_FOUND;
}

static vp_status step_forward(vp_proof *proof, vp_run_context *run_context) {
  vp_reach_set *side = &proof->sides[0];
  vp_status found = proof->paused_at_goal ? VP_NOT_FOUND : find_goal(proof, run_context, vp_reach_set_next(side));
  proof->paused_at_goal |= found == VP_OK;
  proof->goal_exists |= found == VP_OK;
  if (found != VP_NOT_FOUND) {
    return found;
  }
  VP_TRY(vp_reach_set_expand(side, run_context));
  proof->paused_at_goal = false;
  return VP_PENDING;
}

/* Puts on the backward side the cells of one chunk that meet a goal. */
static vp_status seed_chunk(vp_proof *proof, vp_run_context *run_context, const vp_resolved_goal *resolved,
                            vp_pos chunk) {
  vp_reach_set *side = &proof->sides[1];
  vp_box part = vp_box_meet(resolved->box, vp_chunk_box(chunk));
  vp_search_tile *search_tile;
  VP_TRY(vp_tile_set_fetch(&side->tile_set, run_context, chunk, &search_tile));
  VP_TRY(list_goals(proof, run_context, side, search_tile));
  side->effort += EFFORT_OF_SCAN;
  VP_EACH (pos, part) {
    uint32_t cell = vp_index_of(pos);
    uint32_t goal = VP_NO_GOAL;
    bool is_node = vp_node_at(search_tile->tile, cell) != VP_NO_NODE;
    if (!search_tile->goal_count) {
      break;
    }
    if (is_node || (search_tile->tile->unknown_cells && vp_plane_has(search_tile->tile->unknown_cells, cell))) {
      VP_TRY(vp_goals_met(proof->goals, run_context, search_tile, pos, &goal));
    }
    if (goal != VP_NO_GOAL) {
      VP_TRY(vp_reach_set_add(side, run_context, pos));
    }
    proof->goal_exists |= goal != VP_NO_GOAL && is_node;
  }
  side->unknown |= resolved->kind == VP_GOAL_MATERIAL && search_tile->tile->unknown_chunk_count;
  return VP_OK;
}

static vp_status seed_next(vp_proof *proof, vp_run_context *run_context) {
  const vp_resolved_goal *resolved = &proof->goals->items[proof->seeded];
  vp_box chunks = vp_box_chunks(resolved->box);
  if (!resolved->impossible) {
    VP_TRY(seed_chunk(proof, run_context, resolved, vp_box_nth(chunks, proof->scanned)));
  }
  if (resolved->impossible || (double)++proof->scanned >= vp_box_volume(chunks)) {
    proof->seeded++, proof->scanned = 0;
  }
  return VP_PENDING;
}

static vp_status step_backward(vp_proof *proof, vp_run_context *run_context, bool each_goal) {
  if (proof->seeded < proof->goals->count) {
    return seed_next(proof, run_context);
  }
  if (!has_cell(vp_reach_set_next(&proof->sides[1]), proof->start)) {
    VP_TRY(vp_reach_set_expand(&proof->sides[1], run_context));
    return VP_PENDING;
  }
  proof->one_sided = true;
  return each_goal ? VP_PENDING : VP_OK;
}

/* What the sides that have run out prove, or VP_PENDING. */
static vp_status conclude(vp_proof *proof, bool forward_spent, bool backward_spent) {
  const vp_reach_set *forward = &proof->sides[0];
  const vp_reach_set *backward = &proof->sides[1];
  if (backward_spent && !backward->unknown) {
    return proof->goal_exists ? VP_UNREACHABLE : VP_BAD_GOAL;
  }
  if (forward_spent && !forward->unknown) {
    return proof->goal_exists || backward_spent ? VP_UNREACHABLE : VP_PENDING;
  }
  if (!forward_spent && !backward_spent) {
    return VP_PENDING;
  }
  if (!proof->search_tiles_when_spent) {
    proof->search_tiles_when_spent = vp_proof_tile_count(proof) + 1;
  }
  bool both = forward_spent && (backward_spent || proof->one_sided);
  return both || vp_proof_tile_count(proof) > proof->search_tiles_when_spent + SEARCH_TILES_AFTER_DOUBT ? VP_UNLOADED
                                                                                                        : VP_PENDING;
}

vp_status vp_proof_step(vp_proof *proof, vp_run_context *run_context, bool backward_only, bool each_goal) {
  vp_reach_set *forward = &proof->sides[0];
  vp_reach_set *backward = &proof->sides[1];
  if (!proof->started) {
    VP_TRY(vp_reach_set_add(forward, run_context, proof->start));
  }
  proof->started = true;
  bool forward_spent = vp_reach_set_exhausted(forward);
  bool backward_spent = !proof->one_sided && proof->seeded == proof->goals->count && vp_reach_set_exhausted(backward);
  vp_status answer = conclude(proof, forward_spent, backward_spent);
  if (answer != VP_PENDING) {
    return answer;
  }
  if (backward_only && proof->one_sided) {
    return VP_NOT_FOUND;
  }
  if (proof->one_sided || backward_spent) {
    return step_forward(proof, run_context);
  }
  /* Most questions are about a goal that can be reached, which the forward side finds with tiles that are there. */
  bool backward_due =
      backward_only || forward_spent || (forward->effort > 256 && 4 * backward->effort < forward->effort);
  return backward_due ? step_backward(proof, run_context, each_goal) : step_forward(proof, run_context);
}
