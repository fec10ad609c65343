#include "query/round_trip.h"

#include "path/replay.h"
#include "query/unloaded.h"
#include "tile/private_tile.h"

/* What some proofs have read, and the world's counts when the first of them began. All zero is nothing. */
typedef struct {
  bool is_set;
  vp_box cells;
  uint64_t changes, edits;
} reading;

struct vp_round_trip {
  bool is_route;

  /* The present proof. */
  vp_assumption *after_edits; /* or NULL, if the path makes none */
  vp_resolved_goal start;
  vp_goals goals; /* the start alone */
  reading last;
  vp_status failure; /* of the way back without edits */
  bool edits_help;   /* with them there is a way back, or may be */

  /* What the earlier searches have taught. */
  vp_exclusion excluded;
  vp_one_way_steps one_way;
  bool keeps_reversible;
  bool met_unknown;
  reading of_exclusion;
  uint32_t searches;
  uint64_t work;
};

typedef struct vp_round_trip round_trip;

vp_status vp_round_trip_create(vp_search *search) {
  search->round_trip = vp_alloc_zero(&search->world->memory, sizeof(round_trip));
  if (!search->round_trip) {
    return VP_NO_MEMORY;
  }
  search->round_trip->is_route = search->query.question == VP_ASK_ROUTE;
  search->query.question = VP_ASK_PATH;
  return VP_OK;
}

void vp_round_trip_reset(vp_search *search) {
  round_trip *trip = search->round_trip;
  vp_assumption_free(&search->world->memory, trip->after_edits);
  vp_exclusion_free(&search->world->memory, &trip->excluded);
  *trip = (round_trip){.is_route = trip->is_route};
  search->goals.excluded = NULL;
}

void vp_round_trip_free(vp_search *search) {
  vp_round_trip_reset(search);
  vp_free(&search->world->memory, search->round_trip);
}

const vp_one_way_steps *vp_round_trip_one_way_steps(const vp_search *search) {
  return search->round_trip->keeps_reversible ? &search->round_trip->one_way : NULL;
}

/* ---- The answer ---- */

void vp_round_trip_review(vp_search *search) {
  vp_status status = search->outcome.status;
  if (status == VP_BAD_GOAL && search->goals.excluded) {
    status = VP_UNREACHABLE;
  }
  if (status == VP_UNREACHABLE && search->round_trip->met_unknown) {
    status = VP_UNLOADED;
  }
  if (status != search->outcome.status) {
    vp_search_end(search, status, VP_LIMIT_NONE);
  }

  if (search->path && search->progress.way_back != VP_WAY_BACK_SETTLED) {
    search->progress.stage = VP_STAGE_WAY_BACK;
  }
}

static bool is_current(const vp_world *world, const reading *read) {
  return !read->is_set || world->edits == read->edits || !vp_cells_changed_since(world, read->cells, read->changes);
}

bool vp_way_back_current(const vp_search *search) {
  return !search->round_trip || is_current(search->world, &search->round_trip->last);
}

bool vp_round_trip_failures_current(const vp_search *search) {
  bool rests_on_them = search->outcome.status == VP_UNREACHABLE || search->outcome.status == VP_UNLOADED;
  return !rests_on_them || is_current(search->world, &search->round_trip->of_exclusion);
}

void vp_round_trip_shape_answer(const vp_search *search, vp_path *path) {
  if (!search->round_trip->is_route) {
    return;
  }
  vp_waypoint *steps = path->steps.items;
  uint32_t kept = 1;
  for (uint32_t i = 1; i < path->steps.count; i++) {
    if (i + 1 == path->steps.count || !vp_same(vp_chunk_of(steps[i].pos), vp_chunk_of(steps[kept - 1].pos))) {
      steps[kept] = steps[i];
      kept++;
    }
  }
  path->steps.count = kept;
  path->edits.count = 0;
}

/* ---- Seeking the way back ---- */

/* False without memory. */
static bool assume_edits(vp_search *search) {
  vp_memory *memory = &search->world->memory;
  round_trip *trip = search->round_trip;
  const vp_edits *edits = &search->path->edits;
  vp_assumption_free(memory, trip->after_edits);
  trip->after_edits = edits->count > 0 ? vp_assumption_create(memory, search->assumption) : NULL;
  for (uint32_t i = 0; i < edits->count; i++) {
    vp_assumed_cell cell = {edits->items[i].pos, edits->items[i].kind == VP_EDIT_PLACE ? VP_PLACED : VP_AIR};
    if (!trip->after_edits || !vp_assumption_add(memory, trip->after_edits, cell, VP_OVER_OBSTACLES)) {
      return false;
    }
  }
  return true;
}

static void begin_proof(vp_search *search, vp_way_back_state state) {
  vp_world *world = search->world;
  round_trip *trip = search->round_trip;
  const vp_waypoints *steps = &search->path->steps;
  vp_lock(world);
  trip->last = (reading){.is_set = true, .cells = vp_no_box(), .changes = world->changes, .edits = world->edits};
  vp_unlock(world);

  trip->start = vp_resolved_goal_at(steps->items[0].pos);
  trip->goals = (vp_goals){.items = &trip->start, .count = 1, .rules = search->goals.rules, .view = search->goals.view};
  vp_proof_begin(&world->memory, &search->workspace->second_proof, steps->items[steps->count - 1].pos, &trip->goals,
                 false);
  search->progress.way_back = state;
}

static vp_box cells_read_by(const vp_rules *rules, const vp_proof *proof) {
  vp_box cells = vp_no_box();
  for (int side = 0; side < VP_PROOF_SIDES; side++) {
    const vp_tile_set *tiles = &proof->sides[side].tile_set;
    for (uint32_t i = 0; i < tiles->list.count; i++) {
      cells =
          vp_box_union(cells, vp_cells_near_tile(rules, vp_chunk_of(tiles->list.items[i]->corner), tiles->backward));
    }
  }
  return cells;
}

/* The results of vp_proof_advance(), or VP_LIMIT. */
static vp_status advance_proof(vp_search *search, vp_run_context *context) {
  vp_proof *proof = &search->workspace->second_proof;
  if (vp_proof_exceeds_limits(search, proof)) {
    return VP_LIMIT;
  }
  if (search->progress.way_back == VP_WAY_BACK_WALKING && search->profile->walk_only) {
    context->build.profile = search->profile->walk_only;
  }
  if (search->round_trip->after_edits) {
    context->build.assumption = search->round_trip->after_edits;
  }
  vp_status result = vp_proof_advance(proof, context, false, false);
  context->build.profile = search->profile;
  context->build.assumption = search->assumption;
  return result;
}

static void settle(vp_search *search) {
  vp_proof_end(&search->world->memory, &search->workspace->second_proof);
  search->progress.way_back = VP_WAY_BACK_SETTLED;
  search->progress.stage = VP_STAGE_ENDED;
}

static bool digs_or_places(const vp_path *path) {
  for (uint32_t i = 0; i < path->edits.count; i++) {
    if (path->edits.items[i].kind != VP_EDIT_OPEN) {
      return true;
    }
  }
  return false;
}

/* Where a digger has merely dropped, it matters whether it could dig itself out. If not, no other path would help. */
static void note_result(vp_search *search, vp_status result) {
  round_trip *trip = search->round_trip;
  trip->last.cells = cells_read_by(&search->profile->rules, &search->workspace->second_proof);
  if (search->progress.way_back == VP_WAY_BACK_EDITING) {
    trip->edits_help = result == VP_OK || result == VP_LIMIT;
    trip->failure = trip->edits_help ? trip->failure : result;
    search->progress.way_back = VP_WAY_BACK_LACKING;
    return;
  }
  if (result == VP_OK) {
    settle(search);
    return;
  }

  trip->failure = result;
  trip->edits_help = search->profile->walk_only != NULL;
  search->progress.way_back = VP_WAY_BACK_LACKING;
  if (trip->edits_help && !trip->keeps_reversible && !search->path->partial && !digs_or_places(search->path)) {
    begin_proof(search, VP_WAY_BACK_EDITING);
  }
}

/* ---- When there is none ---- */

static vp_status find_one_way_step(vp_search *search, vp_run_context *context, uint32_t *step) {
  vp_cell_eval eval = vp_search_cell_eval(search);
  vp_view_set_asking(eval.view, true);
  *step = vp_path_first_one_way_step(&eval, search->path);
  vp_view_set_asking(eval.view, false);
  return vp_view_report(eval.view, context->build.wanted);
}

static vp_status cut_back(vp_search *search, vp_run_context *context) {
  vp_path *path = search->path;
  uint32_t one_way = 0;
  VP_TRY(find_one_way_step(search, context, &one_way));
  path->steps.count = one_way < path->steps.count ? one_way : path->steps.count - 1;
  vp_path_drop_edits_from(path, path->steps.count);
  search->progress.way_back = VP_WAY_BACK_UNCHECKED;
  return VP_OK;
}

/* A proof that there is no way back is kept, for the answer to be confirmed against. */
static void give_up(vp_search *search, vp_status status, vp_limit limit) {
  vp_search_end(search, status, limit);
  search->progress.is_work_spent = limit == VP_LIMIT_MAX_WORK;
  if (status == VP_LIMIT) {
    vp_proof_end(&search->world->memory, &search->workspace->second_proof);
  }
  if (!search->query.partial) {
    vp_search_drop_paths(search);
    return;
  }
  search->path->partial = true;
  search->path->goal = 0;
}

/* The searches share a max_work. The chunks that are worth loading outlast each. */
static void search_again(vp_search *search) {
  round_trip *trip = search->round_trip;
  uint32_t unloaded_count = search->unloaded.count;
  trip->searches++;
  trip->work += search->outcome.work;
  if (trip->searches >= VP_MOST_ROUND_TRIP_SEARCHES ||
      (search->query.max_work && trip->work >= search->query.max_work)) {
    give_up(search, VP_LIMIT, VP_LIMIT_MAX_WORK);
    return;
  }
  vp_search_start_over(search);
  search->unloaded.count = unloaded_count;
}

/* No place that the end leads to has a way back, nor has any beyond a start that is enclosed. */
static vp_status exclude_ends(vp_search *search) {
  vp_memory *memory = &search->world->memory;
  round_trip *trip = search->round_trip;
  const vp_proof *proof = &search->workspace->second_proof;
  const vp_reach_set *backward = &proof->sides[VP_PROOF_BACKWARD];
  bool is_enclosed = proof->seeded_goals > 0 && !proof->forward_only && vp_reach_set_exhausted(backward);
  if (!vp_exclude_reached(memory, &trip->excluded, &proof->sides[VP_PROOF_FORWARD]) ||
      (is_enclosed && !vp_exclude_unreached(memory, &trip->excluded, backward))) {
    return VP_NO_MEMORY;
  }

  if (!trip->of_exclusion.is_set) {
    trip->of_exclusion = trip->last;
  }
  trip->of_exclusion.cells = vp_box_union(trip->of_exclusion.cells, trip->last.cells);
  search->goals.excluded = &trip->excluded;
  search_again(search);
  return VP_OK;
}

static vp_status keep_reversible(vp_search *search, vp_run_context *context) {
  round_trip *trip = search->round_trip;
  const vp_waypoints *steps = &search->path->steps;
  if (trip->keeps_reversible) {
    uint32_t step = 0;
    VP_TRY(find_one_way_step(search, context, &step));
    if (step == steps->count || trip->one_way.count == VP_MOST_BANS) {
      give_up(search, VP_LIMIT, VP_LIMIT_OWN_EDITS);
      return VP_OK;
    }
    trip->one_way.items[trip->one_way.count].from = steps->items[step - 1].pos;
    trip->one_way.items[trip->one_way.count].to = steps->items[step].pos;
    trip->one_way.count++;
  }
  trip->keeps_reversible = true;
  search_again(search);
  return VP_OK;
}

static vp_status deal_with_failure(vp_search *search, vp_run_context *context) {
  round_trip *trip = search->round_trip;
  if (search->path->partial) {
    return cut_back(search, context);
  }
  if (trip->edits_help) {
    return keep_reversible(search, context);
  }
  if (trip->failure == VP_LIMIT) {
    give_up(search, VP_LIMIT, VP_LIMIT_MAX_WORK);
    return VP_OK;
  }

  if (trip->failure == VP_UNLOADED) {
    trip->met_unknown = true;
    vp_note_unloaded_of_proof(search, &search->workspace->second_proof);
  }
  if (!vp_goals_one_cell(&search->goals)) {
    return exclude_ends(search);
  }
  give_up(search, trip->met_unknown ? VP_UNLOADED : VP_UNREACHABLE, VP_LIMIT_NONE);
  return VP_OK;
}

vp_status vp_stage_way_back(vp_search *search, vp_run_context *context) {
  vp_way_back_state state = search->progress.way_back;
  VP_ASSERT(search->path && state != VP_WAY_BACK_SETTLED);
  if (state == VP_WAY_BACK_LACKING) {
    return deal_with_failure(search, context);
  }
  if (search->path->steps.count == 1) {
    search->round_trip->last.is_set = false;
    settle(search);
    return VP_OK;
  }
  if (state == VP_WAY_BACK_UNCHECKED) {
    if (!assume_edits(search)) {
      return VP_NO_MEMORY;
    }
    begin_proof(search, VP_WAY_BACK_WALKING);
  }

  vp_status result = advance_proof(search, context);
  if (result == VP_NEEDS_CHUNKS || result == VP_NO_MEMORY) {
    return result;
  }
  if (result != VP_PENDING) {
    note_result(search, result);
  }
  return VP_OK;
}
