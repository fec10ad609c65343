#include "tile/cell_memo.h"

#include "rules/symmetry.h"

/* ---- One memo ---- */

static uint32_t shape_flags_of(const vp_traits *traits) {
  return traits->any_flags &
         (1u << VP_TRAIT_SHAPED | 1u << VP_TRAIT_PANELLED | 1u << VP_TRAIT_COSTLY | 1u << VP_TRAIT_BY_WIDTH);
}

static void free_memo(vp_memory *memory, vp_cell_memo *memo) {
  if (!memo) {
    return;
  }
  VP_DISCARD(memory, memo->classes.of_material);
  vp_free(memory, memo->of_types.slots);
  for (uint32_t i = 0; i < memo->headings.count; i++) {
    vp_free(memory, memo->headings.items[i].shared.slots);
    vp_free(memory, memo->headings.items[i].own.slots);
  }
  VP_DISCARD(memory, memo->headings);
  VP_DISCARD(memory, memo->next_move);
  VP_DISCARD(memory, memo->arcs);
  vp_index_free(memory, &memo->arc_index);
  VP_DISCARD(memory, memo->leaf_arcs);
  VP_DISCARD(memory, memo->lists);
  vp_index_free(memory, &memo->list_index);
  vp_free(memory, memo);
}

static size_t memo_size(const vp_cell_memo *memo) {
  size_t size = sizeof *memo + memo->classes.of_material.capacity + memo->of_types.capacity * sizeof(vp_trie_node);
  for (uint32_t i = 0; i < memo->headings.count; i++) {
    const vp_heading *heading = &memo->headings.items[i];
    size += ((size_t)heading->shared.capacity + heading->own.capacity) * sizeof(vp_trie_node);
  }
  size += memo->headings.capacity * sizeof(vp_heading) + memo->next_move.capacity * sizeof(uint32_t);
  size += memo->arcs.capacity * sizeof(vp_memo_arc) + memo->arc_index.capacity * sizeof(struct vp_index_slot);
  size += memo->list_index.capacity * sizeof(struct vp_index_slot);
  return size + memo->leaf_arcs.capacity * sizeof(uint32_t) + memo->lists.capacity * sizeof(vp_memo_list);
}

/* NULL if no move has this heading yet. */
static vp_heading *find_heading(vp_cell_memo *memo, vp_pos by) {
  for (uint32_t i = 0; i < memo->headings.count; i++) {
    vp_pos other = memo->headings.items[i].by;
    if (other.x == by.x && other.z == by.z) {
      return &memo->headings.items[i];
    }
  }
  return NULL;
}

/* Going backward leaves each heading's moves in their own order. False without memory. */
static bool group_moves(vp_memory *memory, vp_cell_memo *memo, const vp_rules *rules) {
  uint32_t count = rules->directed_moves.count;
  if (!VP_RESERVE(memory, memo->next_move, count)) {
    return false;
  }
  memo->next_move.count = count;
  for (uint32_t left = count; left > 0; left--) {
    uint32_t move = left - 1;
    vp_pos by = rules->directed_moves.items[move].by;
    vp_heading *heading = find_heading(memo, by);
    memo->next_move.items[move] = heading ? heading->first_move : VP_NO_MOVE;
    bool edits_terrain = vp_edits_terrain(rules->directed_moves.items[move].edit);
    if (heading) {
      heading->first_move = move;
      heading->edits_terrain |= edits_terrain;
    } else if (!VP_PUSH(memory, memo->headings,
                        (vp_heading){.by = by, .first_move = move, .edits_terrain = edits_terrain})) {
      return false;
    }
  }
  return true;
}

/* The near run ends where the head does after a jump from a low block, but always takes in the floor. */
static vp_box near_runs(const vp_memo_owner *owner) {
  vp_box near = vp_box_union(owner->reach, vp_box_around(vp_at(0, 0, 0), 0));
  near = vp_box_intersection(near, vp_box_around(vp_at(0, 0, 0), VP_CLASS_GRID_MARGIN));
  near.max.y = vp_min(owner->rules->body.max.y + 2, VP_RUN_CELLS - 2);
  near.min.y = near.max.y - (VP_RUN_CELLS - 1);
  return near;
}

static bool is_square(vp_box box) {
  return box.min.x == -box.max.x && box.min.z == -box.max.z && box.max.x == box.max.z;
}

/* A turn must keep the near runs near. */
static void set_up_tries(vp_cell_memo *memo, const vp_rules *rules) {
  bool is_symmetric = is_square(memo->of_types.near) && vp_rules_are_symmetric(rules);
  for (uint32_t i = 0; i < memo->headings.count; i++) {
    vp_heading *heading = &memo->headings.items[i];
    heading->shared.near = memo->of_types.near;
    heading->own.near = memo->of_types.near;
    if (heading->main.trie) {
      continue;
    }

    bool has_turns = is_symmetric && (heading->by.x != 0 || heading->by.z != 0);
    for (int32_t turn = 0; turn < (has_turns ? VP_QUARTER_TURNS : 1); turn++) {
      vp_heading *turned = find_heading(memo, vp_turned(heading->by, turn));
      VP_ASSERT(turned && !turned->main.trie);
      turned->main = vp_trie_turned(&heading->shared, turn);
      turned->has_turns = has_turns;
    }
  }
}

/* NULL without memory. */
static vp_cell_memo *new_memo(vp_memory *memory, const vp_memo_owner *owner) {
  vp_cell_memo *memo = vp_alloc_zero(memory, sizeof *memo);
  if (!memo || !group_moves(memory, memo, owner->rules)) {
    free_memo(memory, memo);
    return NULL;
  }
  memo->profile = owner->profile;
  memo->backward = owner->backward;
  memo->redefinitions = owner->traits->redefinitions;
  memo->shape_flags = shape_flags_of(owner->traits);
  memo->of_types.near = near_runs(owner);
  set_up_tries(memo, owner->rules);
  return memo;
}

static bool is_usable(const vp_cell_memo *memo, const vp_traits *traits) {
  return memo->redefinitions == traits->redefinitions && memo->shape_flags == shape_flags_of(traits) &&
         !vp_cell_memo_is_spent(memo);
}

static int32_t rank_of(vp_arc arc, bool backward) {
  _Static_assert(VP_MAX_MOVES <= INT32_MAX / UINT16_MAX, "a rank fits");
  return arc.directed_move * UINT16_MAX + (backward ? arc.dy : -arc.dy);
}

bool vp_cell_memo_intern(vp_memory *memory, vp_cell_memo *memo, vp_arc arc, uint32_t *index) {
  uint32_t hash = vp_hash_pos(vp_at((int32_t)arc.cost, arc.directed_move << 8 | arc.feet, arc.dy));
  VP_CANDIDATES (known, &memo->arc_index, hash) {
    if (memcmp(&memo->arcs.items[known].arc, &arc, sizeof arc) == 0) {
      *index = known;
      return true;
    }
  }

  *index = memo->arcs.count;
  if (!VP_RESERVE(memory, memo->arcs, (size_t)*index + 1) || !vp_index_add(memory, &memo->arc_index, hash, *index)) {
    return false;
  }
  memo->arcs.items[*index] = (vp_memo_arc){.arc = arc, .rank = rank_of(arc, memo->backward)};
  memo->arcs.count++;
  return true;
}

bool vp_cell_memo_intern_list(vp_memory *memory, vp_cell_memo *memo, uint32_t *index) {
  *index = memo->lists.count - 1;
  vp_memo_list list = memo->lists.items[*index];
  const uint32_t *arcs = memo->leaf_arcs.items;
  size_t size = list.count * sizeof *arcs;
  uint32_t hash = (uint32_t)vp_hash_bytes(arcs + list.first, size, (uint32_t)list.depth);
  VP_CANDIDATES (known, &memo->list_index, hash) {
    vp_memo_list other = memo->lists.items[known];
    if (other.count == list.count && other.depth == list.depth &&
        memcmp(arcs + other.first, arcs + list.first, size) == 0) {
      vp_cell_memo_take_back_list(memo);
      *index = known;
      return true;
    }
  }
  return vp_index_add(memory, &memo->list_index, hash, *index);
}

/* Gives the index of the same arcs, a quarter turn further. False without memory. */
static bool turn_list(vp_memory *memory, vp_cell_memo *memo, const vp_rules *rules, uint32_t index, uint32_t *turned) {
  vp_memo_list from = memo->lists.items[index];
  vp_memo_list list = {.first = memo->leaf_arcs.count, .count = from.count, .depth = from.depth};
  if (!VP_RESERVE(memory, memo->leaf_arcs, (size_t)list.first + list.count + 1)) {
    return false;
  }

  uint32_t *indices = memo->leaf_arcs.items;
  indices[list.first + list.count] = 0;
  for (uint32_t i = 0; i < list.count; i++) {
    vp_arc arc = memo->arcs.items[indices[from.first + i]].arc;
    vp_pos offset = vp_turned(vp_arc_offset(&arc), 1);
    arc.dx = (int8_t)offset.x;
    arc.dz = (int8_t)offset.z;
    arc.directed_move = (uint16_t)vp_next_turn_of(rules, arc.directed_move);
    if (!vp_cell_memo_intern(memory, memo, arc, &indices[list.first + i])) {
      return false;
    }
  }
  if (!VP_PUSH(memory, memo->lists, list)) {
    return false;
  }
  memo->leaf_arcs.count += list.count;
  return vp_cell_memo_intern_list(memory, memo, turned);
}

bool vp_cell_memo_unturned(vp_memory *memory, vp_cell_memo *memo, const vp_rules *rules, const vp_heading *heading,
                           uint32_t list, uint32_t *answer) {
  if (!heading->has_turns) {
    memo->lists.items[list].turned[0] = list;
    *answer = list;
    return true;
  }

  uint32_t turned[VP_QUARTER_TURNS];
  int32_t turn = heading->main.turn;
  turned[turn] = list;
  for (int32_t i = 1; i < VP_QUARTER_TURNS; i++) {
    int32_t next = (turn + 1) % VP_QUARTER_TURNS;
    if (!turn_list(memory, memo, rules, turned[turn], &turned[next])) {
      return false;
    }
    turn = next;
  }
  *answer = turned[0];
  memcpy(memo->lists.items[*answer].turned, turned, sizeof turned);
  return true;
}

/* ---- A thread's memos ---- */

/* Takes the owner's memo out of the list. NULL if there is none. */
static vp_cell_memo *take_memo(vp_cell_memos *memos, const vp_memo_owner *owner) {
  vp_cell_memo *taken = NULL;
  uint32_t kept = 0;
  for (uint32_t i = 0; i < memos->count; i++) {
    vp_cell_memo *memo = memos->items[i];
    if (memo->profile == owner->profile && memo->backward == owner->backward) {
      taken = memo;
    } else {
      memos->items[kept] = memo;
      kept++;
    }
  }
  memos->count = kept;
  return taken;
}

/* Keeps the most recent memos that fit in `room` bytes, and leaves space in the list for one more. */
static void trim(vp_memory *memory, vp_cell_memos *memos, size_t room) {
  uint32_t kept = 0;
  size_t size = 0;
  for (uint32_t i = 0; i < memos->count; i++) {
    size += memo_size(memos->items[i]);
    if (size <= room && kept + 1 < VP_CELL_MEMOS_KEPT) {
      kept++;
    } else {
      free_memo(memory, memos->items[i]);
    }
  }
  memos->count = kept;
}

static size_t size_limit(const vp_world *world) {
  size_t share = world->budget / VP_CELL_MEMO_BUDGET_DIVISOR;
  return share > 0 && share < VP_CELL_MEMO_BYTES ? share : VP_CELL_MEMO_BYTES;
}

vp_cell_memo *vp_cell_memo_open(vp_world *world, vp_cell_memos *memos, const vp_memo_owner *owner) {
  size_t limit = size_limit(world);
  vp_cell_memo *memo = take_memo(memos, owner);
  if (!memo || !is_usable(memo, owner->traits) || (memo_size(memo) > limit && !memo->has_paused_build)) {
    free_memo(&world->memory, memo);
    memo = new_memo(&world->memory, owner);
  }
  if (!memo) {
    return NULL;
  }

  size_t size = memo_size(memo);
  trim(&world->memory, memos, size < limit ? limit - size : 0);
  for (uint32_t i = memos->count; i > 0; i--) {
    memos->items[i] = memos->items[i - 1];
  }
  memos->items[0] = memo;
  memos->count++;

  memo->build++;
  memo->has_paused_build = false;
  return memo;
}

void vp_cell_memos_free(vp_memory *memory, vp_cell_memos *memos) {
  trim(memory, memos, 0);
}
