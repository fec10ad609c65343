#include "search/relaxed_proof.h"

#include "base/status.h"
#include "base/tuning.h"
#include "tile/node_columns.h"

typedef struct {
  vp_relaxed_proof *proof;
  vp_build_context *context;
  const vp_traits *traits;
  vp_memory *memory;
  vp_proof_side side;
} side_run;

void vp_relaxed_proof_begin(vp_memory *memory, vp_relaxed_proof *proof, vp_pos start, vp_box goal) {
  proof->chunks.count = 0;
  proof->numbers.stride = sizeof(vp_entry);
  vp_map_clear(memory, &proof->numbers);
  for (int side = 0; side < VP_PROOF_SIDES; side++) {
    vp_box end = side == VP_PROOF_FORWARD ? (vp_box){start, start} : goal;
    proof->sides[side] = (vp_relaxed_side){.end = end, .queue = proof->sides[side].queue, .extent = vp_no_box()};
    proof->sides[side].queue.count = 0;
  }
  proof->is_seeded = false;
  proof->current = VP_NO_ITEM;
}

/* ---- Reaching columns ---- */

static vp_status find_or_add_chunk(const side_run *run, vp_pos chunk, uint32_t *number) {
  vp_relaxed_proof *proof = run->proof;
  uint32_t known = vp_map_value(&proof->numbers, chunk);
  if (known) {
    *number = known - 1;
    return VP_OK;
  }

  vp_relaxed_chunk added = {.chunk = chunk};
  vp_status status = vp_find_node_columns(run->context, run->traits, chunk, &added.nodes);
  if (status != VP_OK) {
    return status == VP_UNLOADED ? VP_NOT_FOUND : status;
  }
  *number = proof->chunks.count;
  bool is_added =
      VP_PUSH(run->memory, proof->chunks, added) && vp_map_put(run->memory, &proof->numbers, chunk, *number + 1);
  return is_added ? VP_OK : VP_NO_MEMORY;
}

/* Every chunk that is queued once the side has turned outward comes before those that were left from before. */
static uint32_t priority_of(const side_run *run, vp_pos chunk) {
  const vp_relaxed_side *side = &run->proof->sides[run->side];
  vp_pos end = vp_chunk_of(side->end.min);
  vp_pos other_end = vp_chunk_of(run->proof->sides[vp_other_side(run->side)].end.min);
  if (side->expansions < VP_RELAXED_EXPANSIONS_INWARD) {
    return (1u << 31) + (uint32_t)sqrt((double)vp_distance2(chunk, other_end));
  }

  int32_t range = VP_RELAXED_OUTWARD_CHUNKS;
  bool digs = vp_rules_make_edit(&run->context->profile->rules, VP_EDIT_DIG);
  vp_pos outward =
      vp_at(end.x < other_end.x ? -range : range, digs ? -range : range, end.z < other_end.z ? -range : range);
  return (uint32_t)sqrt((double)vp_distance2(chunk, vp_add(end, outward)));
}

static bool sides_meet_in(const vp_relaxed_chunk *chunk) {
  return vp_columns_overlap(&chunk->reached[VP_PROOF_FORWARD], &chunk->reached[VP_PROOF_BACKWARD]);
}

/* VP_NOT_FOUND if the other side has one of these columns, or if the chunk's are unknown. */
static vp_status reach_columns(const side_run *run, vp_pos chunk, const vp_columns *columns) {
  uint32_t number = 0;
  VP_TRY(find_or_add_chunk(run, chunk, &number));
  vp_relaxed_chunk *known = &run->proof->chunks.items[number];
  if (!vp_columns_add(&known->reached[run->side], columns, &known->nodes)) {
    return VP_OK;
  }
  if (sides_meet_in(known)) {
    return VP_NOT_FOUND;
  }
  if (known->is_queued[run->side]) {
    return VP_OK;
  }
  known->is_queued[run->side] = true;
  uint64_t key = (uint64_t)priority_of(run, chunk) << 32 | number;
  return vp_heap_push(run->memory, &run->proof->sides[run->side].queue, key) ? VP_OK : VP_NO_MEMORY;
}

static vp_columns columns_within(vp_box cells, vp_pos chunk) {
  vp_box part = vp_box_intersection(cells, vp_chunk_box(chunk));
  return vp_columns_of_box(vp_box_shift(part, vp_sub(vp_at(0, 0, 0), vp_corner_of(chunk))));
}

static vp_status reach_box(const side_run *run, vp_box cells) {
  vp_box chunks = vp_box_chunks(cells);
  VP_EACH (chunk, chunks) {
    vp_columns columns = columns_within(cells, chunk);
    VP_TRY(reach_columns(run, chunk, &columns));
  }
  return VP_OK;
}

/* ---- Expanding a chunk ---- */

static vp_box offsets_of_moves(const side_run *run) {
  vp_box ends = run->context->profile->rules.move_reach;
  return run->side == VP_PROOF_BACKWARD ? vp_box_mirror(ends) : ends;
}

static void flood_within(const side_run *run, vp_relaxed_chunk *chunk) {
  vp_columns *reached = &chunk->reached[run->side];
  vp_columns dilated;
  do {
    dilated = vp_columns_dilated(reached, offsets_of_moves(run));
  } while (vp_columns_add(reached, &dilated, &chunk->nodes));
}

static vp_status follow_moves(const side_run *run, vp_pos chunk, const vp_columns *reached) {
  vp_box offsets = offsets_of_moves(run);
  vp_box neighbours = vp_box_chunks(vp_box_grow(vp_chunk_box(vp_at(0, 0, 0)), offsets));
  vp_box stacks = neighbours;
  stacks.max.y = stacks.min.y;
  VP_EACH (stack, stacks) {
    vp_columns ends = vp_columns_dilated(reached, vp_box_shift(offsets, vp_sub(vp_at(0, 0, 0), vp_corner_of(stack))));
    if (vp_columns_empty(&ends)) {
      continue;
    }
    for (int32_t y = neighbours.min.y; y <= neighbours.max.y; y++) {
      VP_TRY(reach_columns(run, vp_add(chunk, vp_at(stack.x, y, stack.z)), &ends));
    }
  }
  return VP_OK;
}

static vp_status follow_links(const side_run *run, vp_pos chunk, const vp_columns *reached) {
  vp_profile *profile = run->context->profile;
  vp_directed_links *links = &run->proof->links;
  bool backward = run->side == VP_PROOF_BACKWARD;
  if (!vp_list_directed_links(profile->world, &profile->rules, vp_chunk_box(chunk), backward, links)) {
    return VP_NO_MEMORY;
  }
  for (uint32_t i = 0; i < links->count; i++) {
    vp_pos near_end = backward ? links->items[i].to : links->items[i].from;
    vp_pos far_end = backward ? links->items[i].from : links->items[i].to;
    vp_columns column = columns_within((vp_box){near_end, near_end}, chunk);
    if (vp_columns_overlap(reached, &column)) {
      run->proof->sides[run->side].has_taken_link = true;
      VP_TRY(reach_box(run, (vp_box){far_end, far_end}));
    }
  }
  return VP_OK;
}

static vp_status expand_current(const side_run *run) {
  vp_relaxed_proof *proof = run->proof;
  vp_relaxed_chunk *current = &proof->chunks.items[proof->current];
  flood_within(run, current);
  if (sides_meet_in(current)) {
    return VP_NOT_FOUND;
  }

  /* Copies, since the chunks move as more are added. */
  vp_pos chunk = current->chunk;
  vp_columns reached = current->reached[run->side];
  VP_TRY(follow_moves(run, chunk, &reached));
  VP_TRY(follow_links(run, chunk, &reached));

  vp_relaxed_side *side = &proof->sides[run->side];
  side->extent = vp_box_union(side->extent, (vp_box){chunk, chunk});
  side->expansions++;
  proof->current = VP_NO_ITEM;
  return VP_OK;
}

/* ---- Both sides ---- */

static bool is_too_large(const vp_relaxed_side *side) {
  return side->expansions > 0 && !side->has_taken_link && vp_box_volume(side->extent) > VP_DEFAULT_CHUNKS;
}

/* Makes a chunk the current one, or else gives the verdict. */
static vp_status take_next(vp_relaxed_proof *proof) {
  const vp_relaxed_side *forward = &proof->sides[VP_PROOF_FORWARD];
  const vp_relaxed_side *backward = &proof->sides[VP_PROOF_BACKWARD];
  if (forward->queue.count == 0 || backward->queue.count == 0) {
    return VP_UNREACHABLE;
  }
  if ((is_too_large(forward) && is_too_large(backward)) || proof->chunks.count >= VP_DEFAULT_CHUNKS) {
    return VP_LIMIT;
  }

  bool is_backward_due = VP_PROOF_FORWARD_SHARE * backward->expansions < forward->expansions;
  bool goes_backward = is_too_large(forward) || (is_backward_due && !is_too_large(backward));
  proof->current_side = goes_backward ? VP_PROOF_BACKWARD : VP_PROOF_FORWARD;
  proof->current = (uint32_t)vp_heap_pop(&proof->sides[proof->current_side].queue);
  proof->chunks.items[proof->current].is_queued[proof->current_side] = false;
  return VP_OK;
}

vp_status vp_relaxed_proof_run(vp_relaxed_proof *proof, vp_run_context *context, const vp_traits *traits) {
  side_run run = {
      .proof = proof, .context = &context->build, .traits = traits, .memory = &context->build.profile->world->memory};
  for (int side = 0; side < VP_PROOF_SIDES && !proof->is_seeded; side++) {
    run.side = (vp_proof_side)side;
    VP_TRY(reach_box(&run, proof->sides[side].end));
  }
  proof->is_seeded = true;

  do {
    if (proof->current == VP_NO_ITEM) {
      VP_TRY(take_next(proof));
    }
    run.side = proof->current_side;
    VP_TRY(expand_current(&run));
  } while (!vp_out_of_time(context));
  return VP_PENDING;
}

size_t vp_relaxed_proof_size(const vp_relaxed_proof *proof) {
  return vp_alloc_size(proof->chunks.items) + vp_alloc_size(proof->numbers.entries);
}

void vp_relaxed_proof_free(vp_memory *memory, vp_relaxed_proof *proof) {
  VP_DISCARD(memory, proof->chunks);
  vp_map_free(memory, &proof->numbers);
  for (int side = 0; side < VP_PROOF_SIDES; side++) {
    VP_DISCARD(memory, proof->sides[side].queue);
  }
  VP_DISCARD(memory, proof->links);
}
