/* The line is taken in stretches. A chunk near a stretch is passed over unless its palette has something to strike.
 * All sums are about the start's cell, so they are as exact at the world's edge as at its middle. */
#include "sense/cast.h"

#include "base/status.h"
#include "tile/agent.h"
#include "world/materials.h"

/* A box that only touches, as feet do a floor, must not strike; and a game's units round. */
#define SKIN 1e-6
#define SEAM 1e-9
#define MOST_OVERHANG 1.5 /* of a material's boxes, past their cell */

enum { STRETCH = 8 };

typedef struct {
  const vp_cast *cast;
  vp_pos base;
  double start[3], by[3];
  double low[3], high[3]; /* the box about its position */
  double skin, length;
  double best; /* the share of the way at the nearest hit so far */
  vp_hit *hit;
} flight;

static bool stops(const vp_cast *cast, vp_material material) {
  if (cast->stops_at_edges && (material == VP_VOID || material == VP_UNKNOWN)) {
    return true;
  }
  if (cast->traits) {
    return vp_trait_is(vp_trait_of(cast->traits, material), VP_TAG_SOLID);
  }
  const vp_material_record *record = cast->view->world->materials.items[material];
  for (uint32_t i = 0; i < cast->tags.count; i++) {
    if (vp_material_has_tag(record, record->def.flags, cast->tags.items[i])) {
      return true;
    }
  }
  return false;
}

/* How far the boxes that a block may hold reach past their cells; below 0 if nothing in it stops the cast. */
static double overhang_of(const vp_cast *cast, vp_chunk_data data) {
  uint32_t count;
  const vp_material *palette = vp_chunk_data_palette(&data, &count);
  double overhang = -1;
  for (uint32_t i = 0; i < count; i++) {
    if (!stops(cast, palette[i])) {
      continue;
    }
    const vp_material_def *def = vp_material_get(cast->view->world, palette[i]);
    overhang = fmax(overhang, 0);
    for (uint32_t k = 0; k < 6 * def->box_count; k++) {
      overhang = fmax(overhang, fabs(def->boxes[k]) - 0.5);
    }
  }
  return overhang;
}

typedef struct {
  double enters, leaves; /* shares of the way, of the box less its skin */
  double touches;        /* and when the skin does */
  int axis;
} overlap;

/* Narrows the overlap by one axis. A ray along a seam belongs to the upper side, as a position does. */
static bool overlap_on(const flight *f, int axis, double low, double high, overlap *o) {
  double start = f->start[axis];
  double by = f->by[axis];
  if (by == 0) {
    return start >= low + f->skin && start < high - f->skin;
  }
  double near = ((by > 0 ? low : high) - start) / by;
  double far = ((by > 0 ? high : low) - start) / by;
  double skin = f->skin / fabs(by);
  if (near + skin > o->enters) {
    o->enters = near + skin, o->touches = near, o->axis = axis;
  }
  o->leaves = fmin(o->leaves, far - skin);
  return true;
}

static void try_box(flight *f, vp_pos cell, vp_material material, const double box[6]) {
  vp_pos offset = vp_sub(cell, f->base);
  double center[3] = {offset.x, offset.y, offset.z};
  double slack = f->length > 0 ? SEAM / f->length : 0;
  overlap o = {-HUGE_VAL, HUGE_VAL, 0, 0};
  for (int axis = 0; axis < 3; axis++) {
    double low = center[axis] + fmin(box[axis], box[axis + 3]);
    double high = center[axis] + fmax(box[axis], box[axis + 3]);
    if (!overlap_on(f, axis, low - f->high[axis], high - f->low[axis], &o)) {
      return;
    }
  }
  /* An edge that a ray just touches stops it, or it would slip between two blocks that meet there. */
  if (o.enters > o.leaves + slack || o.leaves <= slack || o.enters >= 1 - slack) {
    return;
  }
  bool inside = o.enters < -slack;
  double share = inside ? -1 : fmax(o.touches, 0);
  if (share >= f->best) {
    return;
  }
  int32_t normal[3] = {0, 0, 0};
  if (!inside) {
    normal[o.axis] = f->by[o.axis] > 0 ? -1 : 1;
  }
  f->best = share;
  *f->hit = (vp_hit){.cell = cell, .material = material, .normal = {normal[0], normal[1], normal[2]}};
}

static void try_cell(flight *f, vp_pos cell, vp_material material) {
  static const double CUBE[6] = {-0.5, -0.5, -0.5, 0.5, 0.5, 0.5};
  const vp_material_def *def = vp_material_get(f->cast->view->world, material);
  if (!def->box_count) {
    try_box(f, cell, material, CUBE);
  }
  for (size_t i = 0; i < def->box_count; i++) {
    try_box(f, cell, material, def->boxes + 6 * i);
  }
}

/* The cells whose boxes may be met between two shares of the way. */
static vp_box cells_near(const flight *f, double from, double to, double overhang) {
  int32_t low[3];
  int32_t high[3];
  for (int axis = 0; axis < 3; axis++) {
    double a = f->start[axis] + from * f->by[axis];
    double b = f->start[axis] + to * f->by[axis];
    low[axis] = (int32_t)floor(fmin(a, b) + f->low[axis] - overhang - SKIN + 0.5);
    high[axis] = (int32_t)floor(fmax(a, b) + f->high[axis] + overhang + SKIN + 0.5);
  }
  return vp_box_shift((vp_box){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}}, f->base);
}

/* The way has `steps` steps of at most a cell; this takes those from `first` to before `end`. */
static void cross_chunk(flight *f, vp_pos chunk, int32_t first, int32_t end, double steps) {
  vp_chunk_data data = vp_view_chunk_at(f->cast->view, chunk)->data;
  double overhang = overhang_of(f->cast, data);
  vp_box tried = vp_no_box();
  for (int32_t step = first; overhang >= 0 && step < end && step / steps <= f->best; step++) {
    vp_box cells = vp_box_meet(cells_near(f, step / steps, (step + 1) / steps, overhang), vp_chunk_box(chunk));
    VP_EACH (cell, cells) {
      if (vp_box_has(tried, cell)) {
        continue;
      }
      vp_material material = vp_chunk_data_get(data, vp_index_of(cell));
      if (stops(f->cast, material)) {
        try_cell(f, cell, material);
      }
    }
    tried = cells;
  }
}

static double length_between(vp_point a, vp_point b) {
  return sqrt((b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y) + (b.z - a.z) * (b.z - a.z));
}

bool vp_cast_strikes(const vp_cast *cast, vp_hit *hit) {
  vp_point from = cast->from;
  vp_point by = {cast->to.x - from.x, cast->to.y - from.y, cast->to.z - from.z};
  vp_pos base = {(int32_t)from.x, (int32_t)from.y, (int32_t)from.z};
  double half = cast->width / 2;
  flight f = {.cast = cast,
              .base = base,
              .start = {from.x - base.x, from.y - base.y, from.z - base.z},
              .by = {by.x, by.y, by.z},
              .low = {-half, 0, -half},
              .high = {half, cast->height, half},
              .skin = cast->width > 0 ? SKIN : 0,
              .length = length_between(from, cast->to),
              .best = HUGE_VAL,
              .hit = hit};
  int32_t steps = (int32_t)fmax(fabs(by.x), fmax(fabs(by.y), fabs(by.z))) + 1;
  for (int32_t first = 0; first < steps && (double)first / steps <= f.best; first += STRETCH) {
    int32_t end = vp_min(first + STRETCH, steps);
    vp_box chunks = vp_box_chunks(cells_near(&f, (double)first / steps, (double)end / steps, MOST_OVERHANG));
    VP_EACH (chunk, chunks) {
      cross_chunk(&f, chunk, first, end, steps);
    }
  }
  if (f.best == HUGE_VAL) {
    return false;
  }
  double share = fmax(f.best, 0);
  hit->point = (vp_point){from.x + share * by.x, from.y + share * by.y, from.z + share * by.z};
  hit->distance = share * f.length;
  return true;
}

static bool in_range(vp_point p) {
  const double most = VP_MAX_COORDINATE + 0.5;
  return vp_between(p.x, -most, most) && vp_between(p.y, -most, most) && vp_between(p.z, -most, most);
}

vp_status vp_check_cast(vp_world *world, vp_point from, vp_point to) {
  if (!in_range(from) || !in_range(to)) {
    return vp_refuse(world, "a coordinate is past the limit of %d", VP_MAX_COORDINATE);
  }
  if (length_between(from, to) <= VP_MAX_CAST + SKIN) {
    return VP_OK;
  }
  return vp_refuse(world, "a ray or sweep is past the limit of %d cells; take it in parts", VP_MAX_CAST);
}

vp_status vp_world_raycast(vp_world *world, vp_point from, vp_point to, vp_names tags, vp_hit *hit) {
  VP_TRY(vp_check_cast(world, from, to));
  if (!vp_names_valid(tags)) {
    return vp_refuse(world, "tags are limited to %d names of 1 to %d bytes", VP_MAX_TAGS, VP_MAX_NAME);
  }
  vp_symbol symbols[VP_MAX_TAGS];
  symbols[0] = VP_TAG_SOLID;
  for (uint32_t i = 0; i < tags.count; i++) {
    symbols[i] = vp_symbol_find(&world->symbols, tags.names[i]);
  }
  vp_eval_session eval_session = {0};
  vp_view_open(&eval_session.view, world, world->round, true);
  vp_cast ray = {&eval_session.view, from, to, .tags = {symbols, tags.count ? tags.count : 1}, .stops_at_edges = true};
  return vp_eval_session_close(&eval_session, vp_cast_strikes(&ray, hit) ? VP_OK : VP_NOT_FOUND);
}

vp_status vp_agent_sweep(vp_agent *agent, vp_point from, vp_point to, double width, double height, vp_hit *hit) {
  VP_TRY(vp_check_cast(agent->world, from, to));
  if (!(width > 0 && width <= VP_MAX_BODY && height > 0 && height <= VP_MAX_BODY)) {
    return vp_refuse(agent->world, "height and width must be above 0 and within the limit of %d", VP_MAX_BODY);
  }
  vp_eval_session eval_session;
  VP_TRY(vp_eval_session_open(&eval_session, agent));
  vp_cast body = {&eval_session.view,    from, to, width, height, .traits = eval_session.cell_eval.traits,
                  .stops_at_edges = true};
  return vp_eval_session_close(&eval_session, vp_cast_strikes(&body, hit) ? VP_OK : VP_NOT_FOUND);
}
