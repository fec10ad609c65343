/* The data of a crowd and its members.
 *
 * A member goes from node to node of its agent's graph, so it is never steered where the agent may not be. Before it
 * makes a move it claims the room that its body will pass through, and claims do not overlap, so bodies do not collide.
 * All that is left is to choose the moves:
 *
 *   detour.h    round those that it is about to meet, or by another way than a busy passage
 *   turns.h     through a passage, in one direction at a time
 *   give_way.h  out of the way of one that has priority, which is what breaks every deadlock
 *   gather.h    to the nearest free place, when its goal is taken
 *
 * - Members are planned one after the other, in the order of their tickets, and each sees the plans made before it.
 *   Nothing depends on an address, or on the order of the spatial hash.
 * - A member that is destroyed keeps its place until the next update, which first clears every pointer to it.
 * - Host's thread only. Lengths are in cells. */
#ifndef VP_CROWD_STATE_H
#define VP_CROWD_STATE_H

#include "base/heap.h"
#include "base/tuning.h"
#include "crowd/hull.h"
#include "tile/agent.h"

#define VP_OFF_PATH UINT32_MAX

/* A step's flags. The first two are known from the start, and the others once it is surveyed. */
enum {
  VP_STEP_PATHS_OWN = 1, /* its move edits, or is none of the crowd's actions, so no detour may leave it out */
  VP_STEP_SURVEYED = 2,
  VP_STEP_STEERED = 4, /* its move is made by steering straight at its end */
  VP_STEP_NARROW = 8,  /* nobody can get round a body that stands here */
  VP_STEP_OPEN = 16,   /* there is a steered move to every side, so a corner here may be rounded */
  VP_STEP_FLOATS = 32, /* its region type holds the body at any height */
  VP_STEP_BROKEN = 64  /* the agent has no such move */
};

/* The row of places that lies across a move's end, from one side of a gap to the other. */
typedef struct {
  uint8_t lanes;    /* how many bodies fit side by side; 0 if the row is long, or the move has none */
  uint8_t heading;  /* of the move: +x, -x, +z or -z */
  int8_t aside, up; /* from the move's end to the row's lowest x or z */
} vp_cross_section;

enum { VP_HEADINGS = 4 };

/* A node, and the move that ends there. */
typedef struct {
  vp_pos cell;
  float feet[3];  /* relative to the cell */
  uint32_t index; /* in the path, or VP_OFF_PATH */
  uint32_t cost;  /* of the move alone */
  vp_symbol action, type;
  uint32_t flags;
  vp_cross_section section;
} vp_way_step;

typedef VP_ARRAY(vp_way_step) vp_way_steps;

/* Columns of the spatial hash. Both ends are included. */
typedef struct {
  int32_t min_x, min_z, max_x, max_z;
} vp_columns;

/* What an ordinary tick reads comes first. */
struct vp_member {
  vp_owned owned;
  vp_crowd *crowd;
  vp_agent *agent; /* NULL for a body that the host alone moves */
  vp_body_size size;
  double speed, reach;

  vp_point feet;
  vp_hull claim;                   /* the body, and the steps that it has claimed */
  vp_hull extent;                  /* the claim and the next few steps, when it last had a new way */
  vp_columns columns;              /* those of the extent */
  uint64_t entered_in, planned_in; /* the last updates that have counted its time, and planned for it */
  uint64_t seen_by;                /* the last look-up that has listed it */
  uint64_t checked_at;             /* the world's `changes` when its next steps were last known to hold */

  bool is_placed, is_destroyed;
  bool is_fixed;     /* in this update: it cannot be steered */
  bool is_unsteered; /* in this update: the host is not steering it */
  bool is_paused;    /* the host has placed it since it last steered it */
  bool is_adrift;    /* it is not at `at`, nor on its way from there, and has no steps */
  bool is_centred;   /* it stands within reach of `at` */
  bool fills_cells;  /* its width leaves next to nothing of them free */
  bool is_joined;    /* the path's steps from `next` on follow those of `way` */
  bool is_new_way;   /* it has passed a step, or got others, since it last looked ahead */
  bool is_edited;    /* an edit has come near since its steps were surveyed */
  bool is_fresh;     /* it has not yet been on this path */
  bool is_lost, is_stuck;
  bool is_hindered; /* a fixed body is in the room for the path's own move */
  bool is_snagged;  /* it has been sent back to `at` once on this move */
  bool is_bobbing;  /* it has arrived, and is floating back to `at` */

  bool is_gathering; /* it has left its path for a place near the goal */
  bool has_arrived;  /* once, on this path */
  bool is_resting;   /* it has arrived, and has nowhere nearer to go */

  bool has_passage, has_turn;
  bool is_queued;                      /* it has been refused its turn */
  uint32_t passage_width;              /* of its narrowest step, as turns.c counts it */
  uint32_t passage_first, passage_end; /* the narrow steps of its way; the end is one past them */

  /* Its way is the steps of `way` and then, if it is joined, of the path. The first `claimed` lie in `way`. */
  vp_way_step at;
  vp_way_steps way, path;
  uint32_t claimed;
  uint32_t next, passed; /* in the path; `passed` is the last that it has come to or gone by */

  double silent;                /* seconds since it was last steered */
  double closest;               /* the least distance so far to its next step */
  double stalled;               /* seconds since that shrank, or since it was last at a node */
  double waited;                /* seconds for which it has stood with somewhere to go */
  double delay;                 /* the same, but it wears off slowly */
  double queued_for, flowed_at; /* seconds; and by the clock, when it last saw anyone come through its passage */

  uint64_t ticket;        /* the lower has priority */
  vp_member *blocker;     /* or NULL: whose claim is in the way of its next */
  vp_member *yields_to;   /* or NULL; these links form trees */
  vp_member *beneficiary; /* or NULL: for whom it is leaving a dead end, or staying out of one */
  bool is_escaping;       /* it is leaving, and has `borrowed_rank` until it is out */
  uint64_t borrowed_rank;
  vp_point contested; /* the last place on its way to a refuge that is in the way of those that it yields to */
  uint32_t refusals;

  /* By the crowd's clock: when it may next do each. */
  double ask_at, review_at, detour_at, other_way_at, gather_at, return_at;

  const void *next_steered, *next_way; /* prefetch hints: the member that was steered after it, and its way */
  double patience;
  vp_point velocity, last_feet; /* of a body that the host alone moves */
};

typedef VP_ARRAY(vp_member *) vp_members;

/* A box on the map, relative to a column's corner. */
typedef struct {
  float min_x, min_z, max_x, max_z;
} vp_column_box;

/* A member in one column. */
typedef struct {
  vp_member *member;
  vp_column_box box; /* of its extent */
  int32_t x, z;
  uint32_t next; /* in its bucket, or VP_NO_ITEM */
} vp_column_entry;

/* A node that a local search has reached, and the best move to it. */
typedef struct {
  vp_pos cell;
  vp_point feet;
  uint32_t parent; /* or VP_NO_ITEM */
  uint32_t move_cost;
  vp_symbol action;
  double cost;
  double seconds; /* from now until the member could be here */
  bool is_closed;
  bool is_narrow;    /* once it is closed */
  bool is_contended; /* for the search's own use */
} vp_local_node;

typedef struct {
  const vp_profile *profile;
  vp_pos chunk;
  vp_tile *tile; /* retained, or NULL */
} vp_held_tile;

/* The moves from one cell, as a bit for each direction: of those who have their turn, of those who want one, and of
 * those who are moving through. */
typedef struct {
  vp_entry entry;
  uint32_t directions[3];
  uint16_t crossings[3][VP_HEADINGS]; /* the same for the cross-section that starts here, as counts */
  double longest_wait;                /* seconds, of the one whose marks as wanted it has */
  bool is_wanted;                     /* it lies in a gap for which someone has waited long */
} vp_turn_marks;

/* What a crowd makes of a word. */
enum { VP_WORD_IS_ACTION = 1, VP_WORD_FLOATS = 2 };

struct vp_crowd {
  vp_owned owned;
  vp_world *world;
  uint32_t users;          /* the host, and the members that are not destroyed */
  vp_members members;      /* by ticket, after an update has begun */
  VP_ARRAY(uint8_t) words; /* by symbol */

  double clock, dt; /* seconds */
  uint64_t updates, look_ups;
  uint64_t last_ticket, last_sorted_ticket;
  bool is_updating; /* an update has been interrupted */
  bool has_destroyed;
  vp_member *last_steered;                /* or NULL */
  int64_t work_left, other_way_work_left; /* for the searches that can wait */

  /* The rest is made anew in each update. */
  VP_ARRAY(uint32_t) buckets;
  VP_ARRAY(vp_column_entry) entries;
  vp_members near; /* the result of the last look-up; it has room for all */
  vp_map turns;    /* of vp_turn_marks */
  vp_held_tile tiles[VP_CROWD_HELD_TILES];

  VP_ARRAY(vp_local_node) nodes;
  vp_map node_index; /* from a cell to one more than its node */
  vp_heap open;
  vp_way_steps route;        /* the result of the last local search, from its start on */
  VP_ARRAY(vp_hull) cleared; /* what one that gives way must keep out of */
};

static inline vp_memory *vp_memory_of(const vp_member *member) {
  return &member->crowd->world->memory;
}

static inline bool vp_word_is(const vp_crowd *crowd, vp_symbol word, uint32_t meaning) {
  return word < crowd->words.count && (crowd->words.items[word] & meaning);
}

/* ---- Steps ---- */

static inline vp_point vp_feet_of(const vp_way_step *step) {
  return (vp_point){step->cell.x + (double)step->feet[0], step->cell.y + (double)step->feet[1],
                    step->cell.z + (double)step->feet[2]};
}

static inline void vp_set_feet(vp_way_step *step, vp_point feet) {
  step->feet[0] = (float)(feet.x - step->cell.x);
  step->feet[1] = (float)(feet.y - step->cell.y);
  step->feet[2] = (float)(feet.z - step->cell.z);
}

static inline uint32_t vp_way_length(const vp_member *member) {
  return member->way.count + (member->is_joined ? member->path.count - member->next : 0);
}

/* How many of the first `most` steps it has. */
static inline uint32_t vp_steps_within(const vp_member *member, uint32_t most) {
  uint32_t length = vp_way_length(member);
  return length < most ? length : most;
}

static inline vp_way_step *vp_step_ahead(const vp_member *member, uint32_t i) {
  VP_ASSERT(i < vp_way_length(member));
  return i < member->way.count ? &member->way.items[i] : &member->path.items[member->next + i - member->way.count];
}

/* Where the move to step `i` starts. */
static inline const vp_way_step *vp_step_before(const vp_member *member, uint32_t i) {
  return i > 0 ? vp_step_ahead(member, i - 1) : &member->at;
}

/* ---- Room ---- */

/* Where the body counts as being. One that fills its cells would block the next lane if it were off by a hair. */
static inline vp_point vp_place_of(const vp_member *member) {
  return member->is_centred && member->fills_cells ? vp_feet_of(&member->at) : member->feet;
}

/* Where it will be once it has made the moves that it has claimed. */
static inline vp_point vp_end_of_claim(const vp_member *member) {
  return member->claimed > 0 ? vp_feet_of(&member->way.items[member->claimed - 1]) : vp_place_of(member);
}

static inline vp_point vp_goal_of(const vp_member *member) {
  VP_ASSERT(member->path.count > 0);
  return vp_feet_of(&member->path.items[member->path.count - 1]);
}

static inline bool vp_is_claimable(vp_point from, vp_point to) {
  return fabs(to.x - from.x) <= VP_CROWD_LONGEST_CLAIM && fabs(to.z - from.z) <= VP_CROWD_LONGEST_CLAIM;
}

/* The room for a move. That of a link is only its far end. */
static inline vp_hull vp_room_between(const vp_member *member, vp_point from, vp_point to) {
  return vp_hull_swept(member->size, vp_is_claimable(from, to) ? from : to, to);
}

static inline vp_hull vp_room_for_step(const vp_member *member, uint32_t i) {
  vp_point from = i > 0 ? vp_feet_of(vp_step_ahead(member, i - 1)) : vp_place_of(member);
  return vp_room_between(member, from, vp_feet_of(vp_step_ahead(member, i)));
}

/* Whether others have to go round it, or wait. */
static inline bool vp_is_immovable(const vp_member *member) {
  return member->is_fixed || (member->claimed > 0 && member->stalled > VP_CROWD_STALL_SECONDS);
}

/* Whether it is acting for another, and not for its own goal. */
static inline bool vp_is_giving_way(const vp_member *member) {
  return member->yields_to || member->beneficiary;
}

#endif
