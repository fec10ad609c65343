#include "search/proof.h"

#include "base/status.h"
#include "base/tuning.h"

#define NO_TILE_LIMIT UINT32_MAX

/* A proof has no attempts, so a search tile's `attempt` only tells whether its goals have been listed. */
enum { GOALS_LISTED = 1 };

static void begin_side(vp_memory *memory, vp_proof *proof, int side) {
  vp_box toward = side == VP_PROOF_BACKWARD ? (vp_box){proof->start, proof->start} : vp_no_box();
  for (uint32_t i = 0; side == VP_PROOF_FORWARD && i < proof->goals->count; i++) {
    toward = vp_box_union(toward, proof->goals->items[i].box);
  }
  vp_reach_set_begin(memory, &proof->sides[side], side == VP_PROOF_BACKWARD, toward);
  proof->sides[side].lets_go = true;
  proof->stale_tiles[side] = 0;
}

static void begin_seeding(vp_proof *proof, bool unknown_goals) {
  bool any_unbounded = false;
  for (uint32_t i = 0; i < proof->goals->count; i++) {
    if (!vp_resolved_goal_bounded(&proof->goals->items[i])) {
      any_unbounded = true;
    }
  }
  proof->sides[VP_PROOF_BACKWARD].unknown = unknown_goals;
  proof->forward_state = VP_FORWARD_UNSEEDED;
  proof->forward_only = any_unbounded;
  proof->seeded_goals = 0;
  proof->seeded_chunks = 0;
  proof->goal_exists = any_unbounded;
}

void vp_proof_begin(vp_memory *memory, vp_proof *proof, vp_pos start, const vp_goals *goals, bool unknown_goals) {
  proof->start = start;
  proof->goals = goals;
  proof->tile_limit = NO_TILE_LIMIT;
  begin_side(memory, proof, VP_PROOF_FORWARD);
  begin_side(memory, proof, VP_PROOF_BACKWARD);
  begin_seeding(proof, unknown_goals);
}

void vp_proof_resume(vp_memory *memory, vp_proof *proof, vp_pos start, bool unknown_goals) {
  proof->start = start;
  for (int side = 0; side < VP_PROOF_SIDES; side++) {
    vp_reach_set *set = &proof->sides[side];
    if (vp_reach_set_exhausted(set)) {
      vp_reach_set_begin_refresh(set);
      proof->stale_tiles[side] = set->tile_set.list.count;
    } else {
      begin_side(memory, proof, side);
    }
  }
  /* The other side has had its chance. */
  if (proof->tile_limit != NO_TILE_LIMIT) {
    proof->tile_limit = 0;
  }
  begin_seeding(proof, unknown_goals);
}

void vp_proof_end(vp_memory *memory, vp_proof *proof) {
  for (int side = 0; side < VP_PROOF_SIDES; side++) {
    if (proof->sides[side].tile_set.list.count > 0) {
      vp_tile_set_clear(memory, &proof->sides[side].tile_set);
    }
  }
}

static vp_status list_goals(const vp_proof *proof, vp_run_context *run_context, vp_reach_set *side,
                            vp_search_tile *search_tile) {
  if (search_tile->attempt != GOALS_LISTED) {
    vp_memory *memory = &run_context->build.profile->world->memory;
    VP_TRY(vp_goals_list(proof->goals, memory, &side->tile_set.arena, search_tile));
    search_tile->attempt = GOALS_LISTED;
  }
  return VP_OK;
}

static bool region_has(vp_reached_region reached, vp_pos pos) {
  const vp_search_tile *search_tile = reached.search_tile;
  if (!vp_same(vp_corner_of(vp_chunk_of(pos)), search_tile->corner)) {
    return false;
  }
  uint32_t node = vp_node_at(search_tile->tile, vp_index_of(pos));
  return node != VP_NO_NODE && search_tile->regions->of_node[node].region == reached.region;
}

/* ---- The forward side ---- */

/* Like find_goal(), by testing every member of the region. */
static vp_status find_goal_among_members(vp_proof *proof, vp_run_context *run_context, vp_reached_region reached) {
  const vp_search_tile *search_tile = reached.search_tile;
  const vp_region_record *region = &search_tile->regions->list[reached.region];
  for (uint32_t i = 0; i < region->size; i++) {
    uint32_t node = search_tile->regions->members[region->first + i];
    vp_pos pos = vp_add(search_tile->corner, vp_local(search_tile->tile->cells[node]));
    uint32_t met;
    VP_TRY(vp_goals_met(proof->goals, run_context, search_tile, pos, &met));
    if (met != VP_NO_GOAL) {
      proof->found = pos;
      return VP_OK;
    }
  }
  return VP_NOT_FOUND;
}

/* VP_OK, and the cell in `proof->found`, if a member of the region meets a goal; else VP_NOT_FOUND. */
static vp_status find_goal(vp_proof *proof, vp_run_context *run_context, vp_reached_region reached) {
  vp_search_tile *search_tile = reached.search_tile;
  VP_TRY(list_goals(proof, run_context, &proof->sides[VP_PROOF_FORWARD], search_tile));

  bool only_cells = true;
  for (uint32_t i = 0; i < search_tile->goal_count; i++) {
    const vp_resolved_goal *goal = &proof->goals->items[search_tile->goals[i]];
    if (goal->kind != VP_GOAL_CELL) {
      only_cells = false;
    } else if (region_has(reached, goal->pos) && !vp_goals_exclude(proof->goals, goal->pos)) {
      proof->found = goal->pos;
      return VP_OK;
    }
  }
  return only_cells ? VP_NOT_FOUND : find_goal_among_members(proof, run_context, reached);
}

static vp_status advance_forward(vp_proof *proof, vp_run_context *run_context) {
  vp_reach_set *forward = &proof->sides[VP_PROOF_FORWARD];
  if (proof->forward_state == VP_FORWARD_SEEKING) {
    vp_status status = find_goal(proof, run_context, vp_reach_set_next(forward));
    if (status == VP_OK) {
      proof->forward_state = VP_FORWARD_AT_GOAL;
      proof->goal_exists = true;
    }
    if (status != VP_NOT_FOUND) {
      return status;
    }
  }

  VP_TRY(vp_reach_set_expand(forward, run_context));
  proof->forward_state = VP_FORWARD_SEEKING;
  return VP_PENDING;
}

/* ---- The backward side ---- */

/* Adds a cell if it meets a goal. One that might be a node if more were loaded makes the side unknown. */
static vp_status seed_cell(vp_proof *proof, vp_run_context *run_context, const vp_search_tile *search_tile,
                           vp_pos pos) {
  const vp_tile *tile = search_tile->tile;
  uint32_t cell = vp_index_of(pos);
  bool is_node = vp_node_at(tile, cell) != VP_NO_NODE;
  bool is_unknown = tile->unknown_cells && vp_plane_has(tile->unknown_cells, cell);
  if (!is_node && !is_unknown) {
    return VP_OK;
  }

  uint32_t met;
  VP_TRY(vp_goals_met(proof->goals, run_context, search_tile, pos, &met));
  if (met == VP_NO_GOAL) {
    return VP_OK;
  }
  VP_TRY(vp_reach_set_add(&proof->sides[VP_PROOF_BACKWARD], run_context, pos));
  if (is_node) {
    proof->goal_exists = true;
  }
  return VP_OK;
}

/* Seeds the cells of one chunk that lie in a goal's box. */
static vp_status seed_chunk(vp_proof *proof, vp_run_context *run_context, const vp_resolved_goal *goal, vp_pos chunk) {
  vp_reach_set *backward = &proof->sides[VP_PROOF_BACKWARD];
  vp_search_tile *search_tile;
  VP_TRY(vp_tile_set_fetch(&backward->tile_set, run_context, chunk, &search_tile));
  VP_TRY(list_goals(proof, run_context, backward, search_tile));
  backward->effort += VP_PROOF_EFFORT_OF_SCAN;

  if (search_tile->goal_count) {
    vp_box cells = vp_box_intersection(goal->box, vp_chunk_box(chunk));
    VP_EACH (pos, cells) {
      VP_TRY(seed_cell(proof, run_context, search_tile, pos));
    }
  }

  /* The material, or a part of the line of sight, may lie in an unloaded chunk nearby. */
  if (vp_resolved_goal_reads_cells(goal) && search_tile->tile && search_tile->tile->unknown_chunk_count) {
    backward->unknown = true;
  }
  return VP_OK;
}

/* Passes over a chunk that can hold no goal, without its tile. */
static vp_status seed_if_needed(vp_proof *proof, vp_run_context *run_context, const vp_resolved_goal *goal,
                                vp_pos chunk) {
  vp_reach_set *backward = &proof->sides[VP_PROOF_BACKWARD];
  vp_view *view = proof->goals->view;
  bool may_hold_goal = vp_resolved_goal_may_lie_in(proof->goals, goal, chunk);
  backward->effort += (uint64_t)VP_PROOF_EFFORT_OF_LOAD * view->wanted.count;
  VP_TRY(vp_view_report(view, run_context->build.wanted));
  if (!may_hold_goal) {
    backward->effort += proof->seeded_chunks % VP_PROOF_CHUNKS_PASSED_PER_EFFORT == 0;
    return VP_OK;
  }

  /* One cell takes one tile, which every proof needs. */
  uint32_t builds_before = run_context->build.builds;
  vp_status status = seed_chunk(proof, run_context, goal, chunk);
  if (goal->kind != VP_GOAL_CELL) {
    backward->effort += (uint64_t)VP_REACH_EFFORT_OF_BUILD * (run_context->build.builds - builds_before);
  }
  return status;
}

static vp_status seed_next_chunk(vp_proof *proof, vp_run_context *run_context) {
  const vp_resolved_goal *goal = &proof->goals->items[proof->seeded_goals];
  VP_ASSERT(vp_resolved_goal_bounded(goal));
  if (!goal->impossible) {
    vp_box chunks = vp_box_chunks(goal->box);
    VP_TRY(seed_if_needed(proof, run_context, goal, vp_box_nth(chunks, proof->seeded_chunks)));
    proof->seeded_chunks++;
    if ((double)proof->seeded_chunks < vp_box_volume(chunks)) {
      return VP_PENDING;
    }
  }

  proof->seeded_goals++;
  proof->seeded_chunks = 0;
  return VP_PENDING;
}

static vp_status advance_backward(vp_proof *proof, vp_run_context *run_context, bool each_goal) {
  vp_reach_set *backward = &proof->sides[VP_PROOF_BACKWARD];
  if (proof->seeded_goals < proof->goals->count) {
    return seed_next_chunk(proof, run_context);
  }
  if (!region_has(vp_reach_set_next(backward), proof->start)) {
    VP_TRY(vp_reach_set_expand(backward, run_context));
    return VP_PENDING;
  }

  /* There is a way, but only the forward side can tell to which goal. */
  proof->forward_only = true;
  return each_goal ? VP_PENDING : VP_OK;
}

/* ---- Both ---- */

/* The goals may have moved too, so the forward side looks for them again. */
static vp_status refresh_tiles(vp_proof *proof, vp_run_context *run_context, int side) {
  vp_reach_set *set = &proof->sides[side];
  for (uint32_t i = 0; i < VP_TILES_BETWEEN_CHECKS && proof->stale_tiles[side] > 0; i++) {
    vp_search_tile *search_tile = set->tile_set.list.items[proof->stale_tiles[side] - 1];
    search_tile->attempt = 0;
    VP_TRY(list_goals(proof, run_context, set, search_tile));
    VP_TRY(vp_reach_set_refresh(set, run_context, search_tile));
    if (side == VP_PROOF_FORWARD && search_tile->goal_count > 0) {
      VP_TRY(vp_reach_set_requeue(set, &run_context->build.profile->world->memory, search_tile));
    }
    proof->stale_tiles[side]--;
    VP_TRY(vp_check_time(run_context));
  }
  return VP_PENDING;
}

/* What the sides that have run out prove, or VP_PENDING. */
static vp_status conclude(vp_proof *proof, bool forward_exhausted, bool backward_exhausted) {
  if (backward_exhausted && !proof->sides[VP_PROOF_BACKWARD].unknown) {
    return proof->goal_exists ? VP_UNREACHABLE : VP_BAD_GOAL;
  }
  if (forward_exhausted && !proof->sides[VP_PROOF_FORWARD].unknown) {
    /* The backward side may still have to tell a bad goal from one that cannot be reached. */
    return proof->goal_exists || backward_exhausted ? VP_UNREACHABLE : VP_PENDING;
  }
  if (!forward_exhausted && !backward_exhausted) {
    return VP_PENDING;
  }

  /* A side has run out among unloaded cells. The other may yet be enclosed. */
  uint32_t tile_count = vp_proof_tile_count(proof);
  if (proof->tile_limit == NO_TILE_LIMIT) {
    proof->tile_limit = tile_count + 1 + VP_PROOF_TILES_AFTER_UNKNOWN;
  }
  bool no_side_left = forward_exhausted && (backward_exhausted || proof->forward_only);
  return no_side_left || tile_count > proof->tile_limit ? VP_UNLOADED : VP_PENDING;
}

static bool is_backward_due(const vp_proof *proof) {
  uint64_t forward = proof->sides[VP_PROOF_FORWARD].effort;
  uint64_t backward = proof->sides[VP_PROOF_BACKWARD].effort;
  return forward > VP_PROOF_FORWARD_HEAD_START && VP_PROOF_FORWARD_SHARE * backward < forward;
}

vp_status vp_proof_advance(vp_proof *proof, vp_run_context *run_context, bool backward_only, bool each_goal) {
  vp_reach_set *forward = &proof->sides[VP_PROOF_FORWARD];
  const vp_reach_set *backward = &proof->sides[VP_PROOF_BACKWARD];
  for (int side = 0; side < VP_PROOF_SIDES; side++) {
    if (proof->stale_tiles[side] > 0) {
      return refresh_tiles(proof, run_context, side);
    }
  }
  if (proof->forward_state == VP_FORWARD_UNSEEDED) {
    VP_TRY(vp_reach_set_add(forward, run_context, proof->start));
    proof->forward_state = VP_FORWARD_SEEKING;
  }

  bool all_seeded = proof->seeded_goals == proof->goals->count;
  bool forward_exhausted = vp_reach_set_exhausted(forward);
  bool backward_exhausted = !proof->forward_only && all_seeded && vp_reach_set_exhausted(backward);
  vp_status answer = conclude(proof, forward_exhausted, backward_exhausted);
  if (answer != VP_PENDING) {
    return answer;
  }

  if (backward_only && proof->forward_only) {
    return VP_NOT_FOUND;
  }
  if (proof->forward_only || backward_exhausted) {
    return advance_forward(proof, run_context);
  }
  if (backward_only || forward_exhausted || is_backward_due(proof)) {
    return advance_backward(proof, run_context, each_goal);
  }
  return advance_forward(proof, run_context);
}

vp_status vp_proof_run(vp_proof *proof, vp_run_context *run_context, bool backward_only, uint64_t effort) {
  vp_status result = VP_PENDING;
  while (result == VP_PENDING && vp_proof_effort(proof) <= effort) {
    result = vp_proof_advance(proof, run_context, backward_only, false);
    if (vp_out_of_time(run_context)) {
      break;
    }
  }
  return result;
}
