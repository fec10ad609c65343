/* The state of a flow field, and the layers that answer its readers.
 *
 * Layer 0 is the whole field: a flood from its goals. With a drift, goals that have moved a little get only a local
 * field: a small flood that reaches as far as the goals of the layer before. Whoever follows the old field comes into
 * the local one before arriving, and its costs fall all the way to a goal. A local field that has grown large gets one
 * of its own in the same way.
 *
 * Host's thread only. Every layer's search is confirmed, and has its workspace. */
#ifndef VP_QUERY_FIELD_LAYERS_H
#define VP_QUERY_FIELD_LAYERS_H

#include "query/mend_field.h"

enum { VP_MOST_FIELD_LAYERS = 3 };

typedef struct {
  vp_search *search;
  double drift;           /* the most that it costs from a goal of the layer before to one of its own */
  uint32_t first_reached; /* cells, before it was ever mended */
} vp_field_layer;

/* What the next read of a field without `jobs` must do first, whether or not the world has changed. */
typedef enum {
  VP_FIELD_DO_NOTHING,
  VP_FIELD_TRY_LOCAL,           /* if no local field will do, a job is started and the old answers serve */
  VP_FIELD_TRY_LOCAL_OR_SEARCH, /* the move asked for the new goals at once */
  VP_FIELD_SEARCH_NOW
} vp_field_duty;

/* The searches that are tried for moved goals, cheapest first. */
typedef enum { VP_TRY_INNER, VP_TRY_OUTER, VP_TRY_WIDEST, VP_TRY_WHOLE } vp_field_trial;

/* How far the measuring of a drift has come. All zero at first. */
typedef struct {
  uint32_t tiles, sources;
  double drift;
} vp_drift_scan;

/* By the cell of an opening: the step that its way cannot make once that door is open. */
typedef struct {
  vp_entry entry;
  vp_step_ends step;
} vp_conflict;

struct vp_field {
  vp_owned owned;
  vp_agent *agent;
  vp_query query; /* owns its goals, which are the newest that it was given */
  bool may_grow;  /* it was given no max_cost */
  uint32_t place; /* in the engine's list */

  vp_field_layer layers[VP_MOST_FIELD_LAYERS]; /* the widest first */
  uint32_t layer_count;                        /* 0 until its first search is done */
  bool is_quiet;                               /* a read has nothing to do first, while `changes` is `checked_at` */
  uint64_t checked_at;
  vp_limit limit; /* of the last read that failed */

  bool outdated; /* no search or layer is for the newest goals and reach */
  vp_field_duty duty;
  vp_search *coming;     /* or NULL: it becomes a layer once it is confirmed */
  uint32_t coming_layer; /* which; always 0 without `jobs` */
  vp_field_trial trial;  /* with `jobs`: the next */
  vp_drift_scan coming_drift;

  bool is_mending; /* its layers are mended in turn, and then their drifts are measured in turn */
  uint32_t layers_mended, layers_measured;
  bool has_changed;      /* this mending has replaced a tile */
  vp_field_mend mending; /* of the next layer */
  vp_drift_scan mended_drift;
  uint32_t mends_in_read; /* counted across the loads that interrupt it */
  bool beyond_mending;    /* only a whole search will do */

  bool knows_conflicts;      /* those of the answers that its layers give now */
  vp_map conflicts;          /* of vp_conflict */
  uint64_t nearest_conflict; /* to the goals, as field_doors.c counts it; UINT64_MAX if there is none */

  VP_ARRAY(vp_field *) fallbacks; /* of the host's field, which owns them; each comes after its parent */
  vp_field *parent;               /* of a fallback: the field that has the conflict */
  vp_pos opening;                 /* and the cell of that */
  vp_flood_bans bans;             /* its parent's, and then its own */

  uint64_t work; /* of its searches and mending so far, for the specs */
};

static inline const vp_flood *vp_flood_of_layer(const vp_field *field, uint32_t layer) {
  VP_ASSERT(layer < field->layer_count);
  return &field->layers[layer].search->workspace->flood;
}

typedef struct {
  vp_flood_reading at;
  const vp_flood *flood;
  uint32_t layer;
} vp_field_reading;

/* From the finest layer that reaches the position, or else from the whole field. */
static inline vp_field_reading vp_field_read(const vp_field *field, vp_pos pos) {
  vp_field_reading found = {.layer = field->layer_count - 1};
  for (;;) {
    found.flood = vp_flood_of_layer(field, found.layer);
    found.at = vp_flood_read(found.flood, pos);
    if (found.at.cell || found.layer == 0) {
      return found;
    }
    found.layer--;
  }
}

/* For a cell that has been reached, and is no goal. */
static inline const vp_flood_move *vp_next_move(const vp_field_reading *found) {
  VP_ASSERT(found->at.cell && found->at.cell->move < found->flood->moves.count);
  return &found->flood->moves.items[found->at.cell->move];
}

/* The sum of the drifts of the layers that are finer than this one. */
static inline double vp_drift_beyond(const vp_field *field, uint32_t layer) {
  double drift = 0;
  for (uint32_t finer = layer + 1; finer < field->layer_count; finer++) {
    drift += field->layers[finer].drift;
  }
  return drift;
}

/* Whether a search of a field ran into unloaded cells. */
static inline bool vp_field_search_met_unknown(const vp_search *search) {
  return (search->progress.unknown_parts & VP_UNKNOWN_GOAL) || search->workspace->flood.tally.unknown > 0;
}

/* Makes a confirmed search this layer, in place of it and of all that are finer. Mending must be over, unless that is
 * layer 0. With `in_slices`, vp_world_update frees the old ones. */
void vp_field_set_layer(vp_field *field, uint32_t layer, vp_search *search, double drift, bool in_slices);
/* Gives up all the layers. With `jobs`, vp_world_update frees them. */
void vp_field_drop_layers(vp_field *field);

/* Leaves a confirmed search for vp_shed_retired() to free, or frees it now if that is quick. The world owns it. */
void vp_retire_search(vp_search *search);
/* Frees a little of a retired search. There must be one. */
void vp_shed_retired(vp_world *world);

/* Measures, over one more tile, the most that it costs from a goal of `coarse` to one of `fine`; HUGE_VAL if that
 * misses one. True once the scan has its answer. */
bool vp_measure_drift(vp_drift_scan *scan, const vp_flood *coarse, const vp_flood *fine);

/* Whether the world has changed in a way that might matter to a layer. */
bool vp_field_is_behind(const vp_field *field);
void vp_field_begin_mending(vp_field *field);
/* Does at least one step, and goes on until the deadline, which is 0 for none. It gives VP_PENDING or VP_NEEDS_CHUNKS
 * if the mending is not over. Mending that fails, as it does with VP_NO_MEMORY, sets `beyond_mending`. */
vp_status vp_field_go_on_mending(vp_field *field, double deadline);

#endif
