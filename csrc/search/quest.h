/* One A* search over three kinds of node in one queue:
 * - a cell, wherever detail matters: near a goal, and everywhere in an exact search;
 * - a patch or a district of surface, which is crossed from any cell to each of its gates in one step;
 * - a box of a volume, which each arc crosses in one stride.
 * Every step can be interrupted, for a chunk or for time, and repeated with the same result. */
#ifndef VP_SEARCH_QUEST_H
#define VP_SEARCH_QUEST_H

#include "base/queue.h"
#include "path/path.h"
#include "search/goals.h"
#include "search/visit.h"

#define VP_NO_LABEL UINT32_MAX
enum { VP_MOST_BANS = 24, VP_FACINGS = 7, VP_WIDEST_SWATHE = 16 };

typedef enum {
  VP_BY_START,
  VP_BY_ARC,  /* `via` is the arc in the parent's chart, perhaps repeated */
  VP_BY_JUMP, /* `via` is the jump in the parent's chart */
  VP_BY_GATE, /* `parent` is a visit, and `via` its gate */
  VP_BY_STRAY /* a neighbour of such a gate that lies in another region */
} vp_arrival;

/* One way of getting to a cell. */
typedef struct {
  vp_slot *slot;
  uint32_t cost, parent, via;
  uint32_t blocks; /* placed so far */
  uint16_t cell;
  uint8_t arrival; /* a vp_arrival */
  bool closed : 1;
  bool resumed : 1;   /* it is a copy, which makes the edits that the first has put off */
  uint8_t since_edit; /* steps since the path last dug or placed; 0 if that was long ago or never */
  uint8_t depth;      /* cells added to its estimate for the edits that it has just made in a row */
  uint16_t span;      /* of the box that it stands for */
} vp_label;

/* The best label of a cell, or of the box whose corner it is. Boxes compare by cost plus estimate. */
typedef struct vp_state {
  uint32_t best, label;
} vp_state;

/* A cell on the way that was found, and how it was reached from the one before. */
typedef struct {
  const vp_chart *chart;
  const vp_visit *crossed; /* or NULL */
  const vp_patch *patch;   /* whose gate `via` is */
  vp_pos pos;
  uint32_t cost, blocks, via;
  uint8_t arrival;
} vp_stop;

/* How one pass searches. */
typedef struct {
  bool patches, districts, strides;
  bool reopens; /* a closed cell is searched again if a cheaper way turns up */
  /* States for each cell. With 2, a way that has just dug or built does not shut out one that has not, which its own
   * edits cannot hinder. With VP_FACINGS, there is also one for each direction of arrival. */
  uint32_t states;
  bool dead_ends; /* are entered too: a partial path may end in one */
  bool has_within;
  bool cutting; /* it looks for a short cut to a path that is known, and is slow to go deep into edits */
  uint32_t max_cost, blocks, surcharge; /* the surcharge is added for each placed block */
  vp_box within, by_cells;
  struct {
    vp_pos from, to;
  } bans[VP_MOST_BANS];
  uint32_t ban_count;
} vp_tactics;

/* What swathes.c keeps through a pass. */
typedef struct {
  uint32_t level;       /* the estimates up to this are being taken */
  uint64_t level_since; /* the step at which that began */
  uint32_t left_count;
  uint64_t left[VP_WIDEST_SWATHE]; /* items that are out of the queue and need vp_quest_step(), the last one first */
} vp_swathes;

static inline void vp_swathes_reset(vp_swathes *swathes) {
  swathes->level_since = swathes->level = swathes->left_count = 0;
}

typedef struct {
  vp_kind *kind;
  vp_memory *memory;
  vp_runner *runner;
  const vp_goals *goals;
  vp_tactics tactics;
  vp_compass compass, true_compass; /* the second, which never overestimates, is set only under a max_cost */
  bool prunes;
  int32_t affordable_steps; /* a gate that costs no more is within the limits */
  vp_box goal_corners;      /* holds the corner of every chunk that may hold a goal */
  /* If nothing can change or be evicted until the search ends, one more than the kind's `invalidations`; or 0. */
  uint64_t still_at;

  vp_shelf shelf;
  vp_arena arena;
  VP_ARRAY(vp_label) labels;
  VP_ARRAY(vp_stop) stops, way_back; /* these and the next are for tracing */
  vp_waypoints written;
  vp_visits visits;

  uint32_t pass;
  uint64_t current; /* the item taken from the queue and not finished, or 0 */
  uint64_t steps;
  /* About how many chunks it has taken up. Among districts, how many are on the shelf depends on what was cached. */
  uint32_t breadth;

  uint32_t arrived, goal; /* the label that met a goal */
  vp_limit cut;           /* the first limit that ruled something out */
  bool strode, shunned;   /* some cell may have been missed for a stride; for the path's own edits */
  vp_swathes swathes;
  vp_queue queue;
} vp_quest;

static inline vp_pos vp_label_pos(const vp_label *label) { return vp_add(label->slot->corner, vp_local(label->cell)); }

static inline bool vp_label_left_a_patch(const vp_label *label) { return label->arrival >= VP_BY_GATE; }

/* ---- quest.c ---- */

/* Starts a pass with the fields above `shelf` set. The shelf is kept. */
void vp_quest_begin(vp_quest *quest);
vp_status vp_quest_seed(vp_quest *quest, vp_pos pos);
/* VP_OK on arrival, VP_NOT_FOUND when nothing is left, VP_PENDING once `steps` has reached `until`. */
vp_status vp_quest_run(vp_quest *quest, uint64_t until);
vp_status vp_quest_enter_slot(vp_quest *quest, vp_slot *slot);
/* Offers a way to a cell. */
vp_status vp_quest_reach(vp_quest *quest, const vp_label *label, uint32_t facing);
bool vp_quest_over_limits(vp_quest *quest, const vp_label *label);
void vp_quest_free(vp_memory *memory, vp_quest *quest);
size_t vp_quest_size(const vp_quest *quest);

static inline uint64_t vp_queue_item(uint32_t estimate, uint32_t number, bool is_visit) {
  return (uint64_t)estimate << 32 | ~number << 1 | is_visit;
}
static inline uint32_t vp_item_number(uint64_t item) { return ~(uint32_t)item >> 1; }

/* ---- steps.c, strides.c ---- */

/* Expands a label that the queue has given. */
vp_status vp_quest_step(vp_quest *quest, uint32_t number);
/* Follows any arc, from any cell or box. */
vp_status vp_quest_stride(vp_quest *quest, uint32_t number, const vp_label *from, uint32_t node);
vp_status vp_quest_reach_cell(vp_quest *quest, const vp_label *label, uint32_t node, uint32_t facing);

/* ---- swathes.c ---- */

static inline bool vp_quest_mows(const vp_quest *quest) {
  return quest->tactics.reopens && !quest->tactics.ban_count && !vp_rules_reshape(&quest->kind->rules);
}
/* Takes steps until `steps` reaches `until`, the queue is empty, or one is left in `current` for vp_quest_step(). */
vp_status vp_quest_mow(vp_quest *quest, uint64_t until);

/* ---- visit.c ---- */

/* Gives the pass's visit to a region, which is started if need be. */
vp_status vp_quest_visit(vp_quest *quest, vp_slot *slot, uint32_t region, vp_visit **visit);
/* NULL without memory. */
vp_visit *vp_quest_start_district(vp_quest *quest, vp_district *district, vp_pos corner);

/* ---- districts.c ---- */

/* Gives the visit to the district that a region is a member of, or NULL if it is to be crossed by its own patch. */
vp_status vp_quest_visit_district(vp_quest *quest, vp_slot *slot, uint32_t region, vp_patch *patch, vp_visit **visit);
/* The distances from a label's cell to the district's portals. NULL without memory. */
const uint8_t *vp_quest_district_row(vp_quest *quest, const vp_visit *visit, const vp_label *label,
                                     vp_membership member);

/* ---- crossing.c ---- */

/* Offers a way to a member of a region, to its patch if it is to be crossed by one. */
vp_status vp_quest_reach_member(vp_quest *quest, const vp_label *label, vp_membership member);
/* Goes through the visit's next gates. */
vp_status vp_quest_cross(vp_quest *quest, vp_visit *visit);

/* ---- footprints.c ---- */

/* What the last steps of a path have dug and placed near its end. */
typedef struct {
  vp_box cleared[24];
  vp_pos placed[12];
  uint32_t cleared_count, placed_count;
} vp_footprints;

void vp_footprints_of(const vp_quest *quest, uint32_t label, vp_footprints *footprints);
/* Whether they rule out an arc: it needs a floor that was dug, or room where a block was placed. */
bool vp_footprints_bar(const vp_footprints *footprints, const vp_rules *rules, vp_pos from, const vp_arc *arc);

/* ---- stops.c, trace.c, straighten.c, closest.c ---- */

/* Fills `stops`, from the start to a label. False without memory. */
bool vp_quest_list_stops(vp_quest *quest, uint32_t label);

/* Writes the steps that lead to a label, and says whether only a replay can complete them. */
vp_status vp_quest_trace(vp_quest *quest, uint32_t label, vp_waypoints *steps, bool *needs_replay);
vp_status vp_quest_trace_route(vp_quest *quest, uint32_t label, vp_waypoints *steps);
/* Replaces stretches of a path by straight lines where those are cheaper. */
vp_status vp_quest_straighten(vp_quest *quest, vp_waypoints *steps);
/* The same, for its level stretches alone, which is all that pays on a surface. */
vp_status vp_quest_straighten_flats(vp_quest *quest, vp_waypoints *steps);
/* Where a partial path should end, among all that the pass has reached. */
vp_pos vp_quest_closest(vp_quest *quest, vp_journey *journey);

struct vp_journey {
  vp_owned owned;
  vp_world *world;
  uint32_t users, clock;
  vp_map seen; /* chunk -> the clock when a search last reached it; under the world's lock */
};

#endif
