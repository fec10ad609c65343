/* Places that meet a condition, in shells outward from a point, so that a near find costs little in a wide radius. */
#include "base/status.h"
#include "rules/conditions.h"
#include "search/reach_set.h"
#include "search/snap.h"
#include "sense/cast.h"
#include "tile/agent.h"

enum { SHELL = 4, DETOUR = 32 /* cells past the radius */ };

/* A place as a number that sorts by distance from the centre, and then as vp_before() does. */
typedef uint64_t candidate;
typedef VP_ARRAY(candidate) candidates;
enum { AXIS_BITS = 9, AXIS_MASK = (1 << AXIS_BITS) - 1, DIGIT_BITS = 9, CANDIDATE_BITS = 3 * AXIS_BITS + 18 };
_Static_assert(2 * VP_MAX_SPOT_RADIUS <= AXIS_MASK, "an offset must fit its bits");

static candidate candidate_of(vp_pos offset, uint64_t distance2) {
  vp_pos above = vp_add(offset, vp_at(VP_MAX_SPOT_RADIUS, VP_MAX_SPOT_RADIUS, VP_MAX_SPOT_RADIUS));
  return distance2 << 3 * AXIS_BITS | (uint64_t)(above.y << 2 * AXIS_BITS | above.z << AXIS_BITS | above.x);
}

static vp_pos offset_of(candidate c) {
  vp_pos above =
      vp_at((int32_t)(c & AXIS_MASK), (int32_t)(c >> 2 * AXIS_BITS & AXIS_MASK), (int32_t)(c >> AXIS_BITS & AXIS_MASK));
  return vp_sub(above, vp_at(VP_MAX_SPOT_RADIUS, VP_MAX_SPOT_RADIUS, VP_MAX_SPOT_RADIUS));
}

/* By digits, since a flyer's outer shell has most of a million places. */
static bool sort_candidates(vp_memory *memory, candidates *list, candidates *spare) {
  if (list->count < 2) {
    return true;
  }
  if (!VP_RESERVE(memory, *spare, list->count)) {
    return false;
  }
  spare->count = list->count;
  for (int shift = 0; shift < CANDIDATE_BITS; shift += DIGIT_BITS) {
    uint32_t next[(1 << DIGIT_BITS) + 1] = {0};
    uint32_t mask = (1 << DIGIT_BITS) - 1;
    for (uint32_t i = 0; i < list->count; i++) {
      next[(list->items[i] >> shift & mask) + 1]++;
    }
    for (uint32_t digit = 1; digit <= mask; digit++) {
      next[digit] += next[digit - 1];
    }
    for (uint32_t i = 0; i < list->count; i++) {
      spare->items[next[list->items[i] >> shift & mask]++] = list->items[i];
    }
    candidates sorted = *spare;
    *spare = *list;
    *list = sorted;
  }
  return true;
}

typedef struct {
  vp_agent *agent;
  const vp_spot_query *query;
  vp_eval_session eval_session;
  vp_rules rules; /* the agent's, borrowed, but with the condition and its tags in place of their own */
  vp_traits *traits;
  uint32_t where;
  candidates shell, spare;
  vp_run_context run_context;
  vp_reach_set reached;
} finder;

static vp_status read_condition(finder *f) {
  vp_world *world = f->agent->world;
  for (vp_symbol tag = 0; tag < VP_STANDARD_TAGS; tag++) {
    if (!VP_PUSH(&world->memory, f->rules.atoms, tag)) {
      return VP_NO_MEMORY;
    }
  }
  VP_TRY(vp_rules_add_condition(world, &f->rules, f->query->where, false, &f->rules.place_reach, &f->where));
  if (f->query->where) {
    f->traits = vp_traits_make(world, &f->rules, NULL);
  }
  return f->query->where && !f->traits ? VP_NO_MEMORY : VP_OK;
}

/* Squared distances, both included. */
typedef struct {
  uint64_t least, most;
} band;

static bool chunk_in_band(vp_pos center, vp_pos chunk, band b) {
  vp_box box = vp_chunk_box(chunk);
  vp_pos far = vp_upper(vp_sub(center, box.min), vp_sub(box.max, center));
  return vp_distance2(center, vp_box_nearest(box, center)) <= b.most && vp_distance2(far, vp_at(0, 0, 0)) >= b.least;
}

/* The chunks that it lacks are added to the view's, so that one round asks for those of a whole shell. */
static vp_status gather_chunk(finder *f, vp_pos chunk, band b) {
  vp_world *world = f->agent->world;
  vp_plane places;
  vp_status status = vp_agent_places(f->agent, vp_corner_of(chunk), places.rows);
  for (uint32_t i = 0; status == VP_NEEDS_CHUNKS && i < world->wanted.count; i++) {
    vp_view_chunk_at(&f->eval_session.view, vp_chunk_of(world->wanted.items[i].chunk));
  }
  if (status != VP_OK) {
    return status == VP_NEEDS_CHUNKS && f->eval_session.view.wanted.count ? VP_OK : status;
  }
  uint16_t cells[VP_CHUNK_CELLS];
  for (uint32_t i = 0, count = vp_plane_list(&places, cells); i < count; i++) {
    vp_pos pos = vp_add(vp_corner_of(chunk), vp_local(cells[i]));
    uint64_t distance2 = vp_distance2(pos, f->query->center);
    if (distance2 < b.least || distance2 > b.most || !vp_in_range(pos)) {
      continue;
    }
    if (!VP_PUSH(&world->memory, f->shell, candidate_of(vp_sub(pos, f->query->center), distance2))) {
      return VP_NO_MEMORY;
    }
  }
  return VP_OK;
}

static vp_status gather(finder *f, int32_t radius, band b) {
  vp_box chunks = vp_box_chunks(vp_box_around(f->query->center, radius));
  f->shell.count = 0;
  VP_EACH (chunk, chunks) {
    if (vp_in_range(vp_corner_of(chunk)) && chunk_in_band(f->query->center, chunk, b)) {
      VP_TRY(gather_chunk(f, chunk, b));
    }
  }
  return sort_candidates(&f->agent->world->memory, &f->shell, &f->spare) ? VP_OK : VP_NO_MEMORY;
}

static bool in_view_chunk(finder *f, vp_point point) {
  vp_cast ray = {&f->eval_session.view, f->query->watcher, point, .traits = f->eval_session.cell_eval.traits};
  return !vp_cast_strikes(&ray, &(vp_hit){0});
}

/* Looks at the body's axis in each of its layers, and then at its corners. */
static bool is_hidden(finder *f, vp_pos pos) {
  const double inset = 0.25 / VP_SIXTEENTHS;
  vp_box body = vp_box_shift(f->rules.body, pos);
  double feet = pos.y - 0.5 + (double)vp_eval_feet(&f->eval_session.cell_eval, pos) / VP_SIXTEENTHS;
  double height = (double)f->rules.height / VP_SIXTEENTHS;
  vp_point low = {body.min.x - 0.5 + inset, feet + inset, body.min.z - 0.5 + inset};
  vp_point high = {body.max.x + 0.5 - inset, feet + height - inset, body.max.z + 0.5 - inset};
  int32_t layers = body.max.y - body.min.y + 1;
  for (int32_t layer = layers - 1; layer >= 0; layer--) {
    if (in_view_chunk(f,
                      (vp_point){(low.x + high.x) / 2, feet + height * (layer + 0.5) / layers, (low.z + high.z) / 2})) {
      return false;
    }
  }
  for (int corner = 0; corner < 8; corner++) {
    if (in_view_chunk(
            f, (vp_point){corner & 1 ? low.x : high.x, corner & 4 ? low.y : high.y, corner & 2 ? low.z : high.z})) {
      return false;
    }
  }
  return true;
}

/* The way is bounded, since in an endless world nothing else could rule a place out. */
static vp_status start_spreading(finder *f) {
  vp_pos start = f->query->center;
  vp_status status = vp_snap_end(&f->eval_session.cell_eval, &f->run_context, (vp_snapping){0}, &start);
  VP_TRY(status == VP_NOT_FOUND || status == VP_UNLOADED ? VP_BAD_START : status);
  VP_TRY(vp_view_status(&f->eval_session.view));
  vp_reach_set_begin(&f->agent->world->memory, &f->reached, false, (vp_box){start, start});
  vp_box near = vp_box_around(f->query->center, (int32_t)f->query->radius + DETOUR);
  f->reached.bounds = vp_box_chunks(vp_box_join(near, (vp_box){start, start}));
  return vp_reach_set_add(&f->reached, &f->run_context, start);
}

static bool has_reached(const vp_reach_set *reach_set, vp_pos pos) {
  const vp_search_tile *search_tile = vp_tile_set_find(&reach_set->tile_set, vp_chunk_of(pos));
  uint32_t node = search_tile && search_tile->reached ? vp_node_at(search_tile->tile, vp_index_of(pos)) : VP_NO_NODE;
  return node != VP_NO_NODE && search_tile->reached[search_tile->regions->of_node[node].region];
}

/* Spreads over regions only as far as this place needs; the next one goes on from there. */
static vp_status is_reached(finder *f, vp_pos pos, bool *reached) {
  while (!(*reached = has_reached(&f->reached, pos)) && !vp_reach_set_exhausted(&f->reached)) {
    VP_TRY(vp_reach_set_expand(&f->reached, &f->run_context));
  }
  return VP_OK;
}

static vp_status examine(finder *f, vp_pos pos, bool *good) {
  vp_cell_eval cell_eval = {.rules = &f->rules, .traits = f->traits, .view = &f->eval_session.view};
  *good = vp_eval_rule(&cell_eval, f->where, pos, 0, NULL) == VP_YES &&
          vp_eval_place(&f->eval_session.cell_eval, pos, VP_AS_IT_IS) == VP_YES &&
          (!f->query->hidden || is_hidden(f, pos));
  return *good && f->query->reachable && vp_view_status(&f->eval_session.view) == VP_OK ? is_reached(f, pos, good)
                                                                                        : VP_OK;
}

static vp_status find(finder *f, vp_pos *spots, uint32_t capacity, uint32_t *count) {
  VP_TRY(read_condition(f));
  if (f->query->reachable) {
    VP_TRY(start_spreading(f));
  }
  uint64_t within = vp_within2(f->query->radius);
  band b = {0, 0};
  for (int32_t radius = SHELL; b.least <= within && *count < capacity; radius += SHELL, b.least = b.most + 1) {
    b.most = vp_within2(fmin(radius, f->query->radius));
    VP_TRY(gather(f, radius, b));
    VP_TRY(vp_view_status(&f->eval_session.view));
    for (uint32_t i = 0; i < f->shell.count && *count < capacity; i++) {
      vp_pos pos = vp_add(f->query->center, offset_of(f->shell.items[i]));
      bool good;
      VP_TRY(examine(f, pos, &good));
      if (good) {
        spots[(*count)++] = pos;
      }
    }
  }
  return VP_OK;
}

static vp_status check_query(vp_world *world, const vp_spot_query *query) {
  VP_TRY(vp_check_pos(world, query->center));
  if (!vp_between(query->radius, 0, VP_MAX_SPOT_RADIUS)) {
    return vp_refuse(world, "the radius of spots must be from 0 to the limit of %d cells", VP_MAX_SPOT_RADIUS);
  }
  return query->hidden
             ? vp_check_cast(world, query->watcher, (vp_point){query->center.x, query->center.y, query->center.z})
             : VP_OK;
}

vp_status vp_agent_spots(vp_agent *agent, const vp_spot_query *query, vp_pos *spots, uint32_t capacity,
                         uint32_t *count) {
  vp_memory *memory = &agent->world->memory;
  finder f = {.agent = agent,
              .query = query,
              .rules = agent->profile->rules,
              .run_context = {.build = vp_host_build_context(agent->profile)}};
  f.rules.rules.items = NULL, f.rules.rules.count = f.rules.rules.capacity = 0;
  f.rules.atoms.items = NULL, f.rules.atoms.count = f.rules.atoms.capacity = 0;
  *count = 0;
  VP_TRY(check_query(agent->world, query));
  VP_TRY(vp_eval_session_open(&f.eval_session, agent));
  vp_status status = find(&f, spots, capacity, count);
  vp_traits_release(memory, f.traits);
  VP_DISCARD(memory, f.rules.rules);
  VP_DISCARD(memory, f.rules.atoms);
  VP_DISCARD(memory, f.shell);
  VP_DISCARD(memory, f.spare);
  vp_reach_set_free(memory, &f.reached);
  return vp_eval_session_close(&f.eval_session, status);
}
