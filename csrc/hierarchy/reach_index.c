#include "hierarchy/reach_index.h"

#include "base/status.h"
#include "base/tuning.h"
#include "hierarchy/condensation.h"
#include "tile/cache.h"

enum { DIRECTIONS = 2 };

typedef struct vp_reach_index {
  vp_condensation sides[DIRECTIONS]; /* forward, backward */
  uint64_t cached_when_labelled;     /* tiles, of both directions */
} vp_reach_index;

/* ---- Labelling and dropping ---- */

void vp_reach_index_drop(vp_profile *profile) {
  vp_memory *memory = &profile->world->memory;
  vp_reach_index *index = profile->reach_index;
  profile->rebuild_credit = 0;
  if (!index) {
    return;
  }

  for (int backward = 0; backward < DIRECTIONS; backward++) {
    vp_condensation_free(memory, &index->sides[backward]);
  }
  vp_free(memory, index);
  profile->reach_index = NULL;
}

typedef struct {
  vp_pos chunk;
  vp_tile *tile;
} placed_tile;

typedef VP_ARRAY(placed_tile) placed_tiles;

/* With the lock held: lists the valid cached tiles that have nodes and no valid summary. False without memory. Only
 * the host's thread takes a valid tile out of the cache, so they need not be retained. */
static bool list_new_tiles(vp_profile *profile, bool backward, placed_tiles *tiles) {
  const vp_summary_table *table = &profile->reach_index->sides[backward].summaries;
  const vp_map *cache = &profile->tiles[backward];
  uint32_t cursor = 0;
  for (vp_tile_entry *cached = vp_map_next(cache, &cursor); cached; cached = vp_map_next(cache, &cursor)) {
    vp_pos chunk = cached->entry.key;
    bool is_new = cached->entry.value == VP_CACHED_VALID && cached->tile->node_count > 0 &&
                  vp_summary_at(table, chunk)->state != VP_SUMMARY_VALID;
    if (is_new && !VP_PUSH(&profile->world->memory, *tiles, (placed_tile){chunk, cached->tile})) {
      return false;
    }
  }
  return true;
}

/* The summaries are left without labels. False without memory. */
static bool summarise_cached_tiles(vp_profile *profile, bool backward) {
  vp_world *world = profile->world;
  vp_summary_table *table = &profile->reach_index->sides[backward].summaries;
  if (table->list.count == 0 && !vp_summary_table_renumber(&world->memory, table)) {
    return false;
  }

  placed_tiles tiles = {0};
  vp_lock(world);
  bool has_memory = list_new_tiles(profile, backward, &tiles);
  vp_unlock(world);

  vp_build_context context = vp_host_build_context(profile);
  for (uint32_t i = 0; has_memory && i < tiles.count; i++) {
    uint32_t number = vp_summary_find_or_add(&world->memory, table, tiles.items[i].chunk);
    has_memory = number != VP_REACH_NONE && vp_regions_of(&context, tiles.items[i].tile);
    if (has_memory) {
      vp_summary_fill(profile, backward, &table->list.items[number], tiles.items[i].tile);
    }
  }
  VP_DISCARD(&world->memory, tiles);
  return has_memory;
}

static uint64_t cached_tile_count(vp_profile *profile) {
  vp_lock(profile->world);
  uint64_t count = (uint64_t)profile->tiles[0].count + profile->tiles[1].count;
  vp_unlock(profile->world);
  return count;
}

static void label_anew(vp_profile *profile) {
  profile->rebuild_credit = 0;
  if (!profile->reach_index) {
    profile->reach_index = vp_alloc_zero(&profile->world->memory, sizeof *profile->reach_index);
  }
  for (int backward = 0; profile->reach_index && backward < DIRECTIONS; backward++) {
    if (!summarise_cached_tiles(profile, backward) ||
        !vp_condensation_label(profile, &profile->reach_index->sides[backward])) {
      vp_reach_index_drop(profile);
    }
  }
  if (profile->reach_index) {
    profile->reach_index->cached_when_labelled = cached_tile_count(profile);
  }
}

void vp_reach_index_add_credit(vp_profile *profile, uint64_t regions_searched) {
  const vp_reach_index *index = profile->reach_index;
  uint64_t cached = cached_tile_count(profile);
  uint64_t summarised = index ? index->sides[0].summaries.list.count + index->sides[1].summaries.list.count : 0;
  uint64_t cost = VP_REACH_CREDIT_PER_SUMMARY * (cached > summarised ? cached : summarised) + VP_REACH_BASE_CREDIT;
  bool is_outgrown = index && cached * 100 > index->cached_when_labelled * VP_REACH_OUTGROWN_PERCENT;

  profile->rebuild_credit += regions_searched;
  if (profile->rebuild_credit > cost || is_outgrown) {
    label_anew(profile);
  }
}

bool vp_reach_index_is_exact(const vp_profile *profile) {
  return profile->reach_index && profile->reach_index->sides[0].exact;
}

/* ---- Changes and eviction ---- */

typedef struct {
  vp_profile *profile;
  vp_condensation *side;
  bool backward;
  vp_box cells;
  vp_change_kind kind;
  bool failed; /* for lack of memory */
} invalidation;

/* The cache has seen the change first. If it has kept the summary's own tile valid, the change does not matter. */
static bool has_outlasted(const invalidation *change, const vp_summary *summary) {
  const vp_tile *cached = vp_tile_if_valid(change->profile, summary->chunk, change->backward);
  bool is_empty = summary->shared && !summary->rows;
  return cached && (is_empty ? cached->shared && cached->node_count == 0 : cached == summary->tile);
}

/* For vp_map_remove_if(), which it never tells to remove the entry. */
static bool invalidate_entry(void *entry, void *context) {
  invalidation *change = context;
  uint32_t number = ((const vp_entry *)entry)->value;
  const vp_summary *summary = &change->side->summaries.list.items[number];
  if (!change->failed && summary->state == VP_SUMMARY_VALID &&
      vp_summary_depends_on(change->profile, summary, change->cells, change->kind) && !has_outlasted(change, summary)) {
    change->failed = !vp_condensation_invalidate(&change->profile->world->memory, change->side, number);
  }
  return false;
}

void vp_reach_index_invalidate(vp_profile *profile, bool backward, vp_box cells, vp_change_kind kind, vp_box chunks) {
  if (!profile->reach_index) {
    return;
  }
  invalidation change = {.profile = profile,
                         .side = &profile->reach_index->sides[backward],
                         .backward = backward,
                         .cells = cells,
                         .kind = kind};
  vp_map_remove_if(&change.side->summaries.numbers, chunks, invalidate_entry, &change);
  if (change.failed) {
    vp_reach_index_drop(profile);
  }
}

bool vp_reach_index_holds(const vp_profile *profile, bool backward, vp_pos chunk, const vp_tile *tile) {
  return profile->reach_index && vp_summary_at(&profile->reach_index->sides[backward].summaries, chunk)->tile == tile;
}

void vp_reach_index_detach(vp_profile *profile, bool backward, vp_pos chunk) {
  if (!profile->reach_index) {
    return;
  }
  vp_summary_table *table = &profile->reach_index->sides[backward].summaries;
  vp_summary *summary = vp_summary_at(table, chunk);
  if (summary->tile && !summary->shared && !vp_summary_detach(&profile->world->memory, table, summary)) {
    vp_reach_index_drop(profile);
  }
}

size_t vp_reach_index_size(const vp_profile *profile) {
  const vp_reach_index *index = profile->reach_index;
  return index ? vp_condensation_size(&index->sides[0]) + vp_condensation_size(&index->sides[1]) : 0;
}

/* ---- Asking ----
 * A function here gives VP_NOT_FOUND if the question must be left open. The index may then have been dropped. */

/* A question to one side. */
typedef struct {
  vp_build_context *context;
  vp_reach_allowance *allowance;
  vp_condensation *side;
  bool backward;
  vp_pos origin, target; /* the end that it searches from, and the other */
} question;

static const vp_summary *summary_of_cell(const vp_condensation *side, vp_pos pos) {
  return vp_summary_at(&side->summaries, vp_chunk_of(pos));
}

static vp_status patch_with_tile(const question *asked, vp_pos chunk, vp_tile *tile) {
  vp_profile *profile = asked->context->profile;
  if (tile->node_count > 0 && !vp_regions_of(asked->context, tile)) {
    return VP_NOT_FOUND;
  }
  uint32_t number = vp_summary_find_or_add(&profile->world->memory, &asked->side->summaries, chunk);
  if (number == VP_REACH_NONE || !vp_condensation_patch(profile, asked->backward, asked->side, number, tile)) {
    vp_reach_index_drop(profile);
    return VP_NOT_FOUND;
  }
  return VP_OK;
}

/* Makes the chunk's summary valid. */
static vp_status summarise(const question *asked, vp_pos chunk) {
  if (vp_summary_at(&asked->side->summaries, chunk)->state == VP_SUMMARY_VALID) {
    return VP_OK;
  }
  if (asked->allowance->tiles == 0) {
    return VP_NOT_FOUND;
  }

  vp_tile *tile;
  VP_TRY(vp_tile_get(asked->context, chunk, asked->backward, &tile));
  asked->allowance->tiles--;
  vp_status status = patch_with_tile(asked, chunk, tile);
  vp_tile_release(&asked->context->profile->world->memory, tile);
  return status;
}

static bool is_cached(const question *asked, vp_pos chunk) {
  vp_profile *profile = asked->context->profile;
  vp_lock(profile->world);
  bool cached = vp_tile_if_valid(profile, chunk, asked->backward) != NULL;
  vp_unlock(profile->world);
  return cached;
}

/* Counts the gates reached whose summaries are not valid. They must be few, and none may lead to unloaded cells. */
static vp_status count_open_gates(const question *asked, uint32_t *open_count) {
  const vp_condensation *side = asked->side;
  uint32_t new_count = 0;
  *open_count = 0;
  for (uint32_t i = 0; i < side->graph.gates.count; i++) {
    const vp_summary *summary = &side->summaries.list.items[side->graph.gates.items[i]];
    *open_count += summary->state != VP_SUMMARY_VALID;
    new_count += summary->state == VP_SUMMARY_MISSING && !is_cached(asked, summary->chunk);
    if (summary->has_unknown || *open_count > asked->allowance->tiles || new_count > VP_REACH_MOST_NEW_TILES) {
      return VP_NOT_FOUND;
    }
  }
  return VP_OK;
}

/* The list of gates lasts until the next search. */
static vp_status summarise_gates(const question *asked) {
  const vp_condensation *side = asked->side;
  for (uint32_t i = 0; i < side->graph.gates.count; i++) {
    VP_TRY(summarise(asked, side->summaries.list.items[side->graph.gates.items[i]].chunk));
  }
  return VP_OK;
}

/* Sets `reached` to whether the origin's component leads to the target's. */
static vp_status search_side(const question *asked, bool *reached) {
  vp_memory *memory = &asked->context->profile->world->memory;
  vp_condensation *side = asked->side;
  const vp_summary *of_origin = summary_of_cell(side, asked->origin);
  VP_PREFETCH(summary_of_cell(side, asked->target));
  if (of_origin->state != VP_SUMMARY_VALID) {
    if (asked->allowance->early && of_origin->state == VP_SUMMARY_MISSING) {
      return VP_NOT_FOUND;
    }
    VP_TRY(summarise(asked, vp_chunk_of(asked->origin)));
    of_origin = summary_of_cell(side, asked->origin);
  }
  uint32_t start = vp_component_at(side, of_origin, asked->origin);
  if (start == VP_REACH_NONE) {
    return VP_NOT_FOUND;
  }

  for (;;) {
    const vp_summary *of_target = summary_of_cell(side, asked->target);
    uint32_t goal = vp_component_at(side, of_target, asked->target);
    uint32_t most_gates = asked->allowance->tiles + asked->context->profile->world->links.count;
    vp_component_result result = vp_component_search(memory, &side->graph, start, goal, most_gates);
    *reached = result == VP_COMPONENT_REACHED;
    if (result != VP_COMPONENT_EXHAUSTED) {
      return *reached ? VP_OK : VP_NOT_FOUND;
    }

    uint32_t open_count;
    VP_TRY(count_open_gates(asked, &open_count));
    if (open_count > 0) {
      VP_TRY(summarise_gates(asked));
    } else if (goal != VP_REACH_NONE || asked->backward) {
      return VP_OK;
    } else if (of_target->state == VP_SUMMARY_VALID) {
      return VP_NOT_FOUND; /* a goal that is no node is bad rather than unreachable */
    } else {
      VP_TRY(summarise(asked, vp_chunk_of(asked->target)));
    }
  }
}

typedef struct {
  const uint32_t *items;
  uint32_t count;
} label_list;

/* The component of a cell or, if its summary is stale, all that it may have been in. */
static label_list last_known_components(const vp_condensation *side, vp_pos pos) {
  const vp_summary *summary = summary_of_cell(side, pos);
  const uint32_t *labels = side->labels.items + summary->first_label;
  uint32_t region = vp_summary_region_at(summary, vp_index_of(pos));
  if (region != VP_GATE_REGION) {
    return (label_list){labels + region, 1};
  }
  return (label_list){labels, summary->state == VP_SUMMARY_STALE ? summary->region_count : 0};
}

static bool may_share_component(const vp_condensation *side, vp_pos from, vp_pos to) {
  label_list first = last_known_components(side, from);
  label_list second = last_known_components(side, to);
  for (uint32_t i = 0; i < first.count; i++) {
    for (uint32_t k = 0; k < second.count; k++) {
      if (first.items[i] == second.items[k]) {
        return true;
      }
    }
  }
  return false;
}

static void tidy(vp_profile *profile) {
  const vp_reach_index *index = profile->reach_index;
  if (index && (vp_condensation_overgrown(&index->sides[0]) || vp_condensation_overgrown(&index->sides[1]))) {
    label_anew(profile);
  }
}

/* VP_OK if the other side need not be asked. */
static vp_status ask_side(const question *asked, vp_tribool *answer) {
  bool is_early = asked->allowance->early;
  if (is_early && !asked->side->exact && may_share_component(asked->side, asked->origin, asked->target)) {
    return VP_OK;
  }

  bool reached = false;
  VP_TRY(search_side(asked, &reached));
  if (reached && !asked->side->exact) {
    return is_early ? VP_OK : VP_NOT_FOUND;
  }
  *answer = reached ? VP_YES : VP_NO;
  return VP_OK;
}

vp_status vp_reach_index_query(vp_build_context *context, vp_pos from, vp_pos to, vp_reach_allowance *allowance,
                               vp_tribool *answer) {
  vp_profile *profile = context->profile;
  *answer = VP_MAYBE;
  tidy(profile);

  for (int backward = 0; profile->reach_index && backward < DIRECTIONS; backward++) {
    vp_condensation *side = &profile->reach_index->sides[backward];
    question asked = {context, allowance, side, backward, backward ? to : from, backward ? from : to};
    vp_status status = ask_side(&asked, answer);
    if (status == VP_OK || status == VP_NEEDS_CHUNKS) {
      return status;
    }
  }
  return VP_OK;
}
