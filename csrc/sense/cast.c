#include "sense/cast.h"

#include "base/status.h"
#include "base/tuning.h"
#include "tile/agent.h"
#include "world/materials.h"

/* A material's boxes lie within 2 of their cell's centre, so at most this far past the cell. */
#define MAX_OVERHANG 1.5
#define NOTHING_TO_HIT (-1.0)

/* Time runs from 0 at the start of a cast to 1 at its end. A start inside a box comes before any other hit. */
#define STARTS_INSIDE (-1.0)
#define NO_HIT HUGE_VAL

/* A collision box is two corners of three numbers each. */
enum { BOX_NUMBERS = 6 };

typedef struct {
  const vp_cast *cast;
  vp_pos base; /* the cell that `start` is relative to */
  double start[3], by[3];
  double low[3], high[3]; /* the moving box, relative to its position */
  double skin, length;
  int32_t intervals; /* the time is cut into so many, in each of which it moves less than a cell on every axis */
  double hit_time;   /* of the nearest hit so far */
  vp_hit *hit;
} cast_state;

/* ---- Materials ---- */

static bool stops_at(const vp_cast *cast, vp_material material) {
  if (cast->stops_at_edges && (material == VP_VOID || material == VP_UNKNOWN)) {
    return true;
  }
  if (cast->traits) {
    return vp_trait_is(vp_trait_of(cast->traits, material), VP_TAG_SOLID);
  }

  VP_ASSERT(material < cast->view->world->materials.count);
  const vp_material_record *record = cast->view->world->materials.items[material];
  for (uint32_t i = 0; i < cast->tags.count; i++) {
    if (vp_material_has_tag(record, record->def.flags, cast->tags.items[i])) {
      return true;
    }
  }
  return false;
}

/* How far the boxes that stop the cast in a chunk may reach past their cells, or NOTHING_TO_HIT. */
static double overhang_of(const vp_cast *cast, vp_chunk_data data) {
  uint32_t count;
  const vp_material *palette = vp_chunk_data_palette(&data, &count);
  double overhang = NOTHING_TO_HIT;
  for (uint32_t i = 0; i < count; i++) {
    if (!stops_at(cast, palette[i])) {
      continue;
    }
    const vp_material_def *def = vp_material_get(cast->view->world, palette[i]);
    overhang = fmax(overhang, 0);
    for (uint32_t number = 0; number < BOX_NUMBERS * def->box_count; number++) {
      overhang = fmax(overhang, fabs(def->boxes[number]) - 0.5);
    }
  }
  return overhang;
}

/* ---- The slab test ---- */

/* When the moving box overlaps a collision box. */
typedef struct {
  double enters, leaves; /* of the box less its skin */
  double touches;        /* when the skin enters */
  int axis;              /* of the face that it enters by */
} overlap_times;

/* Narrows the overlap to the slab from `low` to `high` on one axis. False if the cast runs parallel to the slab and
 * outside it. A ray along a seam belongs to the upper side, as a position does. */
static bool clip_to_slab(const cast_state *state, int axis, double low, double high, overlap_times *overlap) {
  double start = state->start[axis];
  double by = state->by[axis];
  if (by == 0) {
    return start >= low + state->skin && start < high - state->skin;
  }

  double entry_time = ((by > 0 ? low : high) - start) / by;
  double exit_time = ((by > 0 ? high : low) - start) / by;
  double skin_time = state->skin / fabs(by);
  if (entry_time + skin_time > overlap->enters) {
    overlap->enters = entry_time + skin_time;
    overlap->touches = entry_time;
    overlap->axis = axis;
  }
  overlap->leaves = fmin(overlap->leaves, exit_time - skin_time);
  return true;
}

static void test_box(cast_state *state, vp_pos cell, vp_material material, const double box[BOX_NUMBERS]) {
  vp_pos offset = vp_sub(cell, state->base);
  double center[3] = {offset.x, offset.y, offset.z};
  overlap_times overlap = {.enters = -HUGE_VAL, .leaves = HUGE_VAL};
  for (int axis = 0; axis < 3; axis++) {
    double low = center[axis] + fmin(box[axis], box[axis + 3]);
    double high = center[axis] + fmax(box[axis], box[axis + 3]);
    if (!clip_to_slab(state, axis, low - state->high[axis], high - state->low[axis], &overlap)) {
      return;
    }
  }

  /* An edge that a ray just touches stops it, or it would slip between two blocks that meet there. */
  double slack = state->length > 0 ? VP_CAST_SEAM / state->length : 0;
  bool misses = overlap.enters > overlap.leaves + slack;
  bool before_start = overlap.leaves <= slack;
  bool after_end = overlap.enters >= 1 - slack;
  if (misses || before_start || after_end) {
    return;
  }

  bool inside = overlap.enters < -slack;
  double time = inside ? STARTS_INSIDE : fmax(overlap.touches, 0);
  if (time >= state->hit_time) {
    return;
  }
  int32_t normal[3] = {0, 0, 0};
  if (!inside) {
    normal[overlap.axis] = state->by[overlap.axis] > 0 ? -1 : 1;
  }
  state->hit_time = time;
  *state->hit = (vp_hit){.cell = cell, .material = material, .normal = {normal[0], normal[1], normal[2]}};
}

static void test_cell(cast_state *state, vp_pos cell, vp_material material) {
  static const double CUBE[BOX_NUMBERS] = {-0.5, -0.5, -0.5, 0.5, 0.5, 0.5};

  const vp_material_def *def = vp_material_get(state->cast->view->world, material);
  if (!def->box_count) {
    test_box(state, cell, material, CUBE);
  }
  for (size_t i = 0; i < def->box_count; i++) {
    test_box(state, cell, material, def->boxes + BOX_NUMBERS * i);
  }
}

/* ---- Traversal ---- */

/* When an interval begins. */
static double time_of(const cast_state *state, int32_t interval) {
  return (double)interval / state->intervals;
}

/* The cells whose boxes may be hit in the intervals from `first` to before `end`. */
static vp_box cells_near(const cast_state *state, int32_t first, int32_t end, double overhang) {
  double first_time = time_of(state, first);
  double end_time = time_of(state, end);
  int32_t low[3];
  int32_t high[3];
  for (int axis = 0; axis < 3; axis++) {
    double from = state->start[axis] + first_time * state->by[axis];
    double to = state->start[axis] + end_time * state->by[axis];
    double lowest = fmin(from, to) + state->low[axis] - overhang - VP_CAST_SKIN;
    double highest = fmax(from, to) + state->high[axis] + overhang + VP_CAST_SKIN;
    low[axis] = (int32_t)floor(lowest + 0.5);
    high[axis] = (int32_t)floor(highest + 0.5);
  }
  return vp_box_shift((vp_box){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}}, state->base);
}

/* Tests a chunk's cells in the intervals from `first` to before `end`. */
static void cross_chunk(cast_state *state, vp_pos chunk, int32_t first, int32_t end) {
  vp_chunk_data data = vp_view_chunk_at(state->cast->view, chunk)->data;
  double overhang = overhang_of(state->cast, data);
  if (overhang == NOTHING_TO_HIT) {
    return;
  }

  vp_box tested = vp_no_box();
  for (int32_t interval = first; interval < end && time_of(state, interval) <= state->hit_time; interval++) {
    vp_box cells = vp_box_intersection(cells_near(state, interval, interval + 1, overhang), vp_chunk_box(chunk));
    VP_EACH (cell, cells) {
      if (vp_box_has(tested, cell)) {
        continue;
      }
      vp_material material = vp_chunk_data_get(data, vp_index_of(cell));
      if (stops_at(state->cast, material)) {
        test_cell(state, cell, material);
      }
    }
    tested = cells;
  }
}

static double length_between(vp_point a, vp_point b) {
  vp_point by = {b.x - a.x, b.y - a.y, b.z - a.z};
  return sqrt(by.x * by.x + by.y * by.y + by.z * by.z);
}

bool vp_cast_hits(const vp_cast *cast, vp_hit *hit) {
  vp_point from = cast->from;
  vp_point by = {cast->to.x - from.x, cast->to.y - from.y, cast->to.z - from.z};
  vp_pos base = {(int32_t)from.x, (int32_t)from.y, (int32_t)from.z};
  double half_width = cast->width / 2;
  double longest_extent = fmax(fabs(by.x), fmax(fabs(by.y), fabs(by.z)));
  cast_state state = {.cast = cast,
                      .base = base,
                      .start = {from.x - base.x, from.y - base.y, from.z - base.z},
                      .by = {by.x, by.y, by.z},
                      .low = {-half_width, 0, -half_width},
                      .high = {half_width, cast->height, half_width},
                      .skin = cast->width > 0 ? VP_CAST_SKIN : 0,
                      .length = length_between(from, cast->to),
                      .intervals = (int32_t)longest_extent + 1,
                      .hit_time = NO_HIT,
                      .hit = hit};

  for (int32_t first = 0; first < state.intervals && time_of(&state, first) <= state.hit_time;
       first += VP_CAST_SEGMENT) {
    int32_t end = vp_min(first + VP_CAST_SEGMENT, state.intervals);
    vp_box chunks = vp_box_chunks(cells_near(&state, first, end, MAX_OVERHANG));
    VP_EACH (chunk, chunks) {
      cross_chunk(&state, chunk, first, end);
    }
  }
  if (state.hit_time == NO_HIT) {
    return false;
  }

  double time = fmax(state.hit_time, 0);
  hit->point = (vp_point){from.x + time * by.x, from.y + time * by.y, from.z + time * by.z};
  hit->distance = time * state.length;
  return true;
}

/* ---- The public calls ---- */

static bool point_in_range(vp_point point) {
  const double most = VP_MAX_COORDINATE + 0.5;
  return vp_between(point.x, -most, most) && vp_between(point.y, -most, most) && vp_between(point.z, -most, most);
}

vp_status vp_check_cast(vp_world *world, vp_point from, vp_point to) {
  if (!point_in_range(from) || !point_in_range(to)) {
    return vp_refuse(world, "a coordinate is past the limit of %d", VP_MAX_COORDINATE);
  }
  if (length_between(from, to) > VP_MAX_CAST + VP_CAST_SKIN) {
    return vp_refuse(world, "a ray or sweep is past the limit of %d cells; take it in parts", VP_MAX_CAST);
  }
  return VP_OK;
}

vp_status vp_world_raycast(vp_world *world, vp_point from, vp_point to, vp_names tags, vp_hit *hit) {
  VP_TRY(vp_check_cast(world, from, to));
  if (!vp_names_valid(tags)) {
    return vp_refuse(world, "tags are limited to %d names of 1 to %d bytes", VP_MAX_TAGS, VP_MAX_NAME);
  }

  /* With no tags, it stops at solids. */
  vp_symbol symbols[VP_MAX_TAGS];
  symbols[0] = VP_TAG_SOLID;
  for (uint32_t i = 0; i < tags.count; i++) {
    symbols[i] = vp_symbol_find(&world->symbols, tags.names[i]);
  }

  /* A ray has no agent, so its session has only a view. */
  vp_eval_session session = {0};
  vp_view_open(&session.view, world, world->round, true);
  vp_cast ray = {.view = &session.view,
                 .from = from,
                 .to = to,
                 .tags = {symbols, tags.count ? tags.count : 1},
                 .stops_at_edges = true};
  bool hits = vp_cast_hits(&ray, hit);
  return vp_eval_session_close(&session, hits ? VP_OK : VP_NOT_FOUND);
}

vp_status vp_agent_sweep(vp_agent *agent, vp_point from, vp_point to, double width, double height, vp_hit *hit) {
  VP_TRY(vp_check_cast(agent->world, from, to));
  if (!(width > 0 && width <= VP_MAX_BODY && height > 0 && height <= VP_MAX_BODY)) {
    return vp_refuse(agent->world, "height and width must be above 0 and within the limit of %d", VP_MAX_BODY);
  }

  vp_eval_session session;
  VP_TRY(vp_eval_session_open(&session, agent));
  vp_cast body = {.view = &session.view,
                  .from = from,
                  .to = to,
                  .width = width,
                  .height = height,
                  .traits = session.cell_eval.traits,
                  .stops_at_edges = true};
  bool hits = vp_cast_hits(&body, hit);
  return vp_eval_session_close(&session, hits ? VP_OK : VP_NOT_FOUND);
}
