/* A nearest-neighbour query over the places where an agent can be, for those that meet a condition, are hidden, or can
 * be reached. It goes outward from the centre in spherical shells, so that a near result costs little in a wide radius.
 * Each shell is sorted, so the results come nearest first, in an order that depends on nothing cached. */
#include "base/status.h"
#include "base/tuning.h"
#include "rules/conditions.h"
#include "search/reach_set.h"
#include "search/snap.h"
#include "sense/cast.h"
#include "tile/agent.h"

/* ---- Sort keys ---- */

/* A place as a number that sorts by distance from the centre, and then as vp_before() does. From the top it holds the
 * squared distance, and the y, z and x of the offset, which are biased so as not to be negative. */
typedef uint64_t place_key;
typedef VP_ARRAY(place_key) place_keys;

enum {
  AXIS_BITS = 9,
  AXIS_MASK = (1 << AXIS_BITS) - 1,
  Z_SHIFT = AXIS_BITS,
  Y_SHIFT = 2 * AXIS_BITS,
  DISTANCE_SHIFT = 3 * AXIS_BITS,
  KEY_BITS = DISTANCE_SHIFT + 2 * AXIS_BITS,
  RADIX = 1 << VP_SPOTS_RADIX_BITS
};
_Static_assert(2 * VP_MAX_SPOT_RADIUS <= AXIS_MASK, "an offset must fit its bits");

static const vp_pos BIAS = {VP_MAX_SPOT_RADIUS, VP_MAX_SPOT_RADIUS, VP_MAX_SPOT_RADIUS};

static place_key key_of(vp_pos offset, uint64_t distance2) {
  VP_ASSERT(vp_box_has(vp_box_around(vp_at(0, 0, 0), VP_MAX_SPOT_RADIUS), offset));
  vp_pos biased = vp_add(offset, BIAS);
  uint32_t position = (uint32_t)((biased.y << Y_SHIFT) | (biased.z << Z_SHIFT) | biased.x);
  return (distance2 << DISTANCE_SHIFT) | position;
}

static vp_pos offset_of(place_key key) {
  int32_t x = (int32_t)(key & AXIS_MASK);
  int32_t y = (int32_t)((key >> Y_SHIFT) & AXIS_MASK);
  int32_t z = (int32_t)((key >> Z_SHIFT) & AXIS_MASK);
  return vp_sub(vp_at(x, y, z), BIAS);
}

static uint32_t digit_of(place_key key, int shift) {
  return (uint32_t)(key >> shift) & (RADIX - 1);
}

/* A radix sort, from the lowest digit, since a flyer's outer shell has most of a million places. */
static vp_status sort_keys(vp_memory *memory, place_keys *keys, place_keys *spare) {
  if (keys->count < 2) {
    return VP_OK;
  }
  if (!VP_RESERVE(memory, *spare, keys->count)) {
    return VP_NO_MEMORY;
  }
  spare->count = keys->count;

  for (int shift = 0; shift < KEY_BITS; shift += VP_SPOTS_RADIX_BITS) {
    /* Each digit is counted one entry up, so that the running sums are where the digits start. */
    uint32_t next[RADIX + 1] = {0};
    for (uint32_t i = 0; i < keys->count; i++) {
      next[digit_of(keys->items[i], shift) + 1]++;
    }
    for (uint32_t digit = 1; digit < RADIX; digit++) {
      next[digit] += next[digit - 1];
    }
    for (uint32_t i = 0; i < keys->count; i++) {
      uint32_t digit = digit_of(keys->items[i], shift);
      spare->items[next[digit]] = keys->items[i];
      next[digit]++;
    }

    place_keys sorted = *spare;
    *spare = *keys;
    *keys = sorted;
  }
  return VP_OK;
}

/* ---- The state of a query ---- */

typedef struct {
  vp_agent *agent;
  const vp_spot_query *query;
  vp_eval_session session;

  /* The query's condition. `rules` borrows the agent's, but owns its own `rules` and `atoms`. */
  vp_rules rules;
  vp_traits *traits;
  uint32_t where;

  place_keys places, spare; /* of the current shell */
  vp_run_context run_context;
  vp_reach_set reached;
} spot_search;

static vp_rules borrow_without_conditions(const vp_rules *own) {
  const vp_rules empty = {0};
  vp_rules borrowed = *own;
  borrowed.rules = empty.rules;
  borrowed.atoms = empty.atoms;
  return borrowed;
}

static vp_status read_condition(spot_search *search) {
  vp_world *world = search->agent->world;
  vp_rules *rules = &search->rules;
  const vp_condition *where = search->query->where;
  VP_TRY(vp_rules_add_standard_atoms(&world->memory, rules));
  VP_TRY(vp_rules_add_condition(world, rules, where, VP_OF_POSITION, (vp_box){0}, &rules->place_reach, &search->where));
  if (!where) {
    return VP_OK;
  }
  search->traits = vp_traits_make(world, rules, NULL);
  return search->traits ? VP_OK : VP_NO_MEMORY;
}

/* ---- Shells ---- */

typedef struct {
  int32_t radius;       /* no place in it is farther on any axis */
  uint64_t least, most; /* squared distances, both included */
} shell_bounds;

static bool chunk_meets_shell(vp_pos center, vp_pos chunk, shell_bounds shell) {
  vp_box box = vp_chunk_box(chunk);
  vp_pos to_farthest = vp_upper(vp_sub(center, box.min), vp_sub(box.max, center));
  uint64_t nearest2 = vp_distance2(center, vp_box_nearest(box, center));
  uint64_t farthest2 = vp_distance2(to_farthest, vp_at(0, 0, 0));
  return nearest2 <= shell.most && farthest2 >= shell.least;
}

static vp_status gather_chunk(spot_search *search, vp_pos chunk, shell_bounds shell) {
  vp_world *world = search->agent->world;
  vp_pos center = search->query->center;
  vp_plane places;
  vp_status status = vp_agent_places(search->agent, vp_corner_of(chunk), places.rows);
  if (status == VP_NEEDS_CHUNKS) {
    /* The view takes over the request and the gathering goes on, so that one round asks for a whole shell's chunks. */
    for (uint32_t i = 0; i < world->wanted.count; i++) {
      vp_view_chunk_at(&search->session.view, vp_chunk_of(world->wanted.items[i].chunk));
    }
    return search->session.view.wanted.count ? VP_OK : VP_NEEDS_CHUNKS;
  }
  VP_TRY(status);

  uint16_t cells[VP_CHUNK_CELLS];
  uint32_t count = vp_plane_list(&places, cells);
  for (uint32_t i = 0; i < count; i++) {
    vp_pos pos = vp_add(vp_corner_of(chunk), vp_local(cells[i]));
    uint64_t distance2 = vp_distance2(pos, center);
    if (distance2 < shell.least || distance2 > shell.most || !vp_in_range(pos)) {
      continue;
    }
    if (!VP_PUSH(&world->memory, search->places, key_of(vp_sub(pos, center), distance2))) {
      return VP_NO_MEMORY;
    }
  }
  return VP_OK;
}

/* Lists a shell's places, nearest first. */
static vp_status gather_shell(spot_search *search, shell_bounds shell) {
  vp_pos center = search->query->center;
  vp_box chunks = vp_box_chunks(vp_box_around(center, shell.radius));
  search->places.count = 0;
  VP_EACH (chunk, chunks) {
    if (vp_in_range(vp_corner_of(chunk)) && chunk_meets_shell(center, chunk, shell)) {
      VP_TRY(gather_chunk(search, chunk, shell));
    }
  }
  VP_TRY(sort_keys(&search->agent->world->memory, &search->places, &search->spare));
  return vp_view_status(&search->session.view);
}

/* ---- Hiding ---- */

static bool watcher_sees(spot_search *search, vp_point point) {
  vp_cast ray = {.view = &search->session.view,
                 .from = search->query->watcher,
                 .to = point,
                 .traits = search->session.cell_eval.traits};
  vp_hit hit;
  return !vp_cast_hits(&ray, &hit);
}

/* Casts rays to the body's axis in each of its layers, and then to its corners, the upper ones first. */
static bool is_hidden(spot_search *search, vp_pos pos) {
  enum { LOW_X = 1, LOW_Z = 2, LOW_Y = 4, CORNERS = 8 };

  const double inset = VP_SPOTS_CORNER_INSET;
  vp_box body = vp_box_shift(search->rules.body, pos);
  double feet = pos.y - 0.5 + (double)vp_eval_feet(&search->session.cell_eval, pos) / VP_SIXTEENTHS;
  double height = (double)search->rules.height / VP_SIXTEENTHS;
  vp_point low = {body.min.x - 0.5 + inset, feet + inset, body.min.z - 0.5 + inset};
  vp_point high = {body.max.x + 0.5 - inset, feet + height - inset, body.max.z + 0.5 - inset};

  int32_t layers = body.max.y - body.min.y + 1;
  for (int32_t layer = layers - 1; layer >= 0; layer--) {
    vp_point on_axis = {(low.x + high.x) / 2, feet + height * (layer + 0.5) / layers, (low.z + high.z) / 2};
    if (watcher_sees(search, on_axis)) {
      return false;
    }
  }

  for (int corner = 0; corner < CORNERS; corner++) {
    vp_point point = {.x = (corner & LOW_X) ? low.x : high.x,
                      .y = (corner & LOW_Y) ? low.y : high.y,
                      .z = (corner & LOW_Z) ? low.z : high.z};
    if (watcher_sees(search, point)) {
      return false;
    }
  }
  return true;
}

/* ---- Reachability ---- */

/* The set is bounded, since in an endless world nothing else could rule a place out. */
static vp_status begin_reach_set(spot_search *search) {
  const vp_spot_query *query = search->query;
  vp_pos start = query->center;
  vp_status status = vp_snap_end(&search->session.cell_eval, &search->run_context, (vp_snap_options){0}, &start);
  if (status == VP_NOT_FOUND || status == VP_UNLOADED) {
    return VP_BAD_START;
  }
  VP_TRY(status);
  VP_TRY(vp_view_status(&search->session.view));

  vp_reach_set_begin(&search->agent->world->memory, &search->reached, false, (vp_box){start, start});
  vp_box allowed = vp_box_around(query->center, (int32_t)query->radius + VP_SPOTS_DETOUR);
  search->reached.bounds = vp_box_chunks(vp_box_union(allowed, (vp_box){start, start}));
  return vp_reach_set_add(&search->reached, &search->run_context, start);
}

static bool has_reached(const vp_reach_set *reach_set, vp_pos pos) {
  const vp_search_tile *search_tile = vp_tile_set_find(&reach_set->tile_set, vp_chunk_of(pos));
  if (!search_tile || !search_tile->reached) {
    return false;
  }
  uint32_t node = vp_node_at(search_tile->tile, vp_index_of(pos));
  return node != VP_NO_NODE && search_tile->reached[search_tile->regions->of_node[node].region];
}

/* Expands the set only as far as this place needs; the next one goes on from there. */
static vp_status test_reachable(spot_search *search, vp_pos pos, bool *reachable) {
  *reachable = has_reached(&search->reached, pos);
  while (!*reachable && !vp_reach_set_exhausted(&search->reached)) {
    VP_TRY(vp_reach_set_expand(&search->reached, &search->run_context));
    *reachable = has_reached(&search->reached, pos);
  }
  return VP_OK;
}

/* ---- The query ---- */

/* The cheapest tests come first. */
static vp_status test_place(spot_search *search, vp_pos pos, bool *passes) {
  const vp_spot_query *query = search->query;
  vp_cell_eval condition_eval = {.rules = &search->rules, .traits = search->traits, .view = &search->session.view};
  *passes = vp_eval_rule(&condition_eval, search->where, pos, 0, NULL) == VP_YES &&
            vp_eval_place(&search->session.cell_eval, pos, VP_WITHOUT_EDIT) == VP_YES &&
            (!query->hidden || is_hidden(search, pos));

  /* Once the view lacks a chunk, the call will be made again, and expanding the set would be wasted. */
  if (*passes && query->reachable && vp_view_status(&search->session.view) == VP_OK) {
    return test_reachable(search, pos, passes);
  }
  return VP_OK;
}

static vp_status find_spots(spot_search *search, vp_pos *spots, uint32_t capacity, uint32_t *count) {
  const vp_spot_query *query = search->query;
  VP_TRY(read_condition(search));
  if (query->reachable) {
    VP_TRY(begin_reach_set(search));
  }

  uint64_t limit2 = vp_within2(query->radius);
  shell_bounds shell = {0};
  while (shell.least <= limit2 && *count < capacity) {
    shell.radius += VP_SPOTS_SHELL;
    shell.most = vp_within2(fmin(shell.radius, query->radius));
    VP_TRY(gather_shell(search, shell));

    for (uint32_t i = 0; i < search->places.count && *count < capacity; i++) {
      vp_pos pos = vp_add(query->center, offset_of(search->places.items[i]));
      bool passes;
      VP_TRY(test_place(search, pos, &passes));
      if (passes) {
        spots[*count] = pos;
        (*count)++;
      }
    }
    shell.least = shell.most + 1;
  }
  return VP_OK;
}

static vp_status check_query(vp_world *world, const vp_spot_query *query) {
  VP_TRY(vp_check_pos(world, query->center));
  if (!vp_between(query->radius, 0, VP_MAX_SPOT_RADIUS)) {
    return vp_refuse(world, "the radius of spots must be from 0 to the limit of %d cells", VP_MAX_SPOT_RADIUS);
  }
  if (!query->hidden) {
    return VP_OK;
  }
  return vp_check_cast(world, query->watcher, (vp_point){query->center.x, query->center.y, query->center.z});
}

vp_status vp_agent_spots(vp_agent *agent, const vp_spot_query *query, vp_pos *spots, uint32_t capacity,
                         uint32_t *count) {
  spot_search search = {.agent = agent,
                        .query = query,
                        .rules = borrow_without_conditions(&agent->profile->rules),
                        .run_context = {.build = vp_host_build_context(agent->profile)}};
  *count = 0;
  VP_TRY(check_query(agent->world, query));
  VP_TRY(vp_eval_session_open(&search.session, agent));
  vp_status status = find_spots(&search, spots, capacity, count);

  vp_memory *memory = &agent->world->memory;
  vp_traits_release(memory, search.traits);
  VP_DISCARD(memory, search.rules.rules);
  VP_DISCARD(memory, search.rules.atoms);
  VP_DISCARD(memory, search.places);
  VP_DISCARD(memory, search.spare);
  vp_reach_set_free(memory, &search.reached);
  return vp_eval_session_close(&search.session, status);
}
