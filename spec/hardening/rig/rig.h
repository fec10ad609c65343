/* A host that plays random acts on a world, and keeps a plain model of what the world should hold.
 *
 * Answers are held to those of a fresh world made from the model, which has no loader, budget, threads or history,
 * and to a plain Dijkstra search over that world's single moves. All that matters lies in one box, in the void. */
#ifndef RIG_RIG_H
#define RIG_RIG_H

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dice.h"

#define FAIL(...)                                                                                                      \
  do {                                                                                                                 \
    fprintf(stderr, "%s:%d: ", __FILE__, __LINE__);                                                                    \
    fprintf(stderr, __VA_ARGS__);                                                                                      \
    fputc('\n', stderr);                                                                                               \
    abort();                                                                                                           \
  } while (0)

#define EXPECT(holds, ...)                                                                                             \
  do {                                                                                                                 \
    if (!(holds)) {                                                                                                    \
      FAIL(__VA_ARGS__);                                                                                               \
    }                                                                                                                  \
  } while (0)

#define MUST(call)                                                                                                     \
  do {                                                                                                                 \
    vp_status required = (call);                                                                                       \
    EXPECT(required == VP_OK, "failed: %s", #call);                                                                    \
  } while (0)

#define TRY(call)                                                                                                      \
  do {                                                                                                                 \
    vp_status tried = (call);                                                                                          \
    if (tried != VP_OK) {                                                                                              \
      return tried;                                                                                                    \
    }                                                                                                                  \
  } while (0)

/* Makes a call on a site as a host does: again and again, while it asks for chunks. */
#define SERVED(site, call)                                                                                             \
  __extension__({                                                                                                      \
    vp_status served;                                                                                                  \
    vp_world_next_round((site)->world);                                                                                \
    for (int tries = 0;; tries++) {                                                                                    \
      served = (call);                                                                                                 \
      if (served != VP_NEEDS_CHUNKS) {                                                                                 \
        break;                                                                                                         \
      }                                                                                                                \
      served = serve(site);                                                                                            \
      if (served != VP_OK) {                                                                                           \
        break;                                                                                                         \
      }                                                                                                                \
      EXPECT(tries < 100000, "never satisfied: %s", #call);                                                            \
    }                                                                                                                  \
    served;                                                                                                            \
  })

#define EACH_CELL(pos, box)                                                                                            \
  for (vp_pos pos = (box).min; (pos).z <= (box).max.z; (pos).z++)                                                      \
    for ((pos).y = (box).min.y; (pos).y <= (box).max.y; (pos).y++)                                                     \
      for ((pos).x = (box).min.x; (pos).x <= (box).max.x; (pos).x++)

enum { AGENTS = 4, FEATURES = 4, PATHS = 4, JOBS = 24, FIELDS = 2, MEMBERS = 6, GOALS = 3, LISTED = 2 };
enum {
  ROCK = 4,
  DIRT,
  WATER,
  LAVA,
  LADDER,
  DOOR,
  SAND,
  ROAD,
  SLAB,
  STAIR,
  FENCE,
  PANE,
  KERB,
  POD,
  WET_SLAB,
  MATERIALS
};
enum { ZONE, LINK, OBSTACLE, FEATURE_KINDS };

typedef struct rig rig;

/* A world and its agents. */
typedef struct {
  rig *rig;
  vp_world *world;
  vp_agent *agents[AGENTS]; /* see make_agent() */
} site;

typedef struct {
  vp_box box; /* a link's ends are min and max */
  uint32_t style;
} feature;

typedef struct {
  uint32_t agent;
  vp_query query; /* its lists are below; see query_of() */
  vp_goal goals[GOALS];
  vp_pos except[LISTED];
  vp_assumed_cell assume[LISTED];
  vp_avoided_sphere avoid[LISTED];
} trip_def;

typedef struct {
  uint32_t kind, agent;
  vp_pos pos;
} question;

typedef struct {
  uint8_t *bytes;
  size_t size;
} blob;

typedef struct {
  vp_world_def world;
  vp_pos corner, size;   /* of the box */
  uint64_t terrain;      /* a seed */
  uint32_t sampling;     /* one answer in this many is checked */
  bool (*denies)(rig *); /* asked at each allocation by the live world; may be NULL */
  bool roams;            /* trips go anywhere in the box, which is long enough for superclusters */
} rig_options;

struct rig {
  rig_options options;
  site live, fresh;
  vp_pos focus; /* acts happen around this cell */
  atomic_size_t bytes_held;
  atomic_bool spared;  /* no allocation is to be denied */
  atomic_bool starved; /* one has been */

  /* The model. */
  vp_box box;
  vp_material *cells, *generated;
  uint32_t material_styles[MATERIALS];
  feature features[FEATURE_KINDS][FEATURES];
  uint32_t feature_counts[FEATURE_KINDS];
  const vp_agent_def *agent_defs[AGENTS];
  uint64_t version, fresh_version;
  blob *store; /* by chunk of the box */
  vp_id pin;   /* or 0 */
  vp_box pinned;

  struct {
    vp_path *path;
    uint32_t agent;
  } paths[PATHS];
  struct {
    vp_search *search;
    trip_def trip;
    uint64_t version;
  } jobs[JOBS];
  struct {
    vp_field *field;
    trip_def trip;
  } fields[FIELDS];
  vp_crowd *crowd;
  struct {
    vp_member *member;
    uint32_t agent;
    bool follows;
    vp_point feet;
  } members[MEMBERS];

  struct {
    uint64_t acts, loads, evictions, deliveries, cancels, compared, referenced;
  } counts;
};

/* ---- rig.c ---- */

void rig_open(rig *rig, rig_options options);
/* Checks that nothing has leaked. */
void rig_close(rig *rig);
vp_world *make_live_world(rig *rig);
/* Gives a new world the model's materials and features, and its cells unless it loads them. */
void populate(site *site, bool loads);
/* Makes the agent unless the site has it. Compiling one takes longer than most acts, so none is made in advance. */
vp_status make_agent(site *site, uint32_t index);
/* Destroys the live world, with all that was held of it. */
void replace_live_site(rig *rig, site next);
/* Whether this answer is among those that are checked. */
bool sampled(const rig *rig);
void audit_cells(rig *rig);

/* ---- host.c ---- */

vp_status serve(site *site);
void trim(rig *rig);
/* The caller frees the bytes. */
vp_status save(site *site, blob *saved);

/* ---- model.c ---- */

extern const char *const TAGS[16];

static inline bool same_pos(vp_pos a, vp_pos b) {
  return a.x == b.x && a.y == b.y && a.z == b.z;
}
static inline vp_point point_of(vp_pos pos) {
  return (vp_point){pos.x, pos.y, pos.z};
}
bool box_has(vp_box box, vp_pos pos);
size_t box_cells(vp_box box);
size_t index_in(vp_box box, vp_pos pos);
vp_box chunk_around(vp_pos pos);
void generate_terrain(rig *rig);
vp_status define_material(vp_world *world, uint32_t material, uint32_t style);
vp_status add_feature(vp_world *world, int kind, feature added);
/* Shapes are evaluated cell by cell, which is slow, so only games with an odd seed are strewn with them. */
static inline bool has_shapes(const rig *rig) {
  return rig->options.terrain % 2 == 1;
}
vp_material roll_material(const rig *rig, random_source *dice);
/* These stay in the box. The cell of roll_cell() and roll_cell_near() is mostly on the ground. */
vp_pos roll_near(const rig *rig, random_source *dice, vp_pos centre, int32_t reach);
vp_pos roll_cell_near(const rig *rig, random_source *dice, vp_pos centre, int32_t reach);
vp_pos roll_cell(const rig *rig, random_source *dice);
vp_box roll_box(const rig *rig, random_source *dice, int32_t reach);

/* ---- agents.c ---- */

enum { NARROW_AGENT = 10, DIVER, WET_EDITOR, AGENT_DEFS = 14 };
const vp_agent_def *stock_agent(uint32_t index);
bool agent_edits(const vp_agent_def *def);

/* ---- trips.c ---- */

typedef struct {
  vp_status status;
  vp_limit limit;
  uint64_t digest; /* of the path, whole or partial */
  double cost;
} answer;

/* It points into the trip, and into `goals`. */
static inline vp_query query_of(const trip_def *trip, vp_goal goals[GOALS]) {
  vp_query query = trip->query;
  for (int i = 0; i < GOALS; i++) {
    goals[i] = trip->goals[i];
    goals[i].except = trip->except;
  }
  query.goals = goals;
  query.assume = trip->assume;
  query.avoid = trip->avoid;
  return query;
}

static inline void digest_number(uint64_t *digest, double number) {
  *digest = scrambled(*digest + 1) ^ (uint64_t)(int64_t)(number * 65536);
}

void digest_pos(uint64_t *digest, vp_pos pos);
void digest_text(uint64_t *digest, const char *text);
trip_def roll_trip(const rig *rig, random_source *dice);
void print_trip(const rig *rig, const trip_def *trip);
/* Takes an ended search's answer. The path, which may be NULL, is the caller's. */
answer take_answer(vp_search *search, vp_path **path);
answer search_on(site *site, const trip_def *trip, vp_path **path);
/* With `recent`, the world has not changed since the trip was asked for. */
void check_answer(rig *rig, const trip_def *trip, answer got, bool recent);

/* ---- fresh.c, reference.c: the oracle. fuzz/fuzz.mk names what the other files may call. ---- */

vp_agent *fresh_agent(rig *rig, uint32_t index);
answer fresh_answer(rig *rig, const trip_def *trip);
vp_status fresh_reply(rig *rig, question asked, random_source *dice, uint64_t *digest);
void fresh_close(rig *rig);

#define NO_PATH 1e30
#define UNKNOWN_COST (-1.0)
/* The least cost, or NO_PATH; UNKNOWN_COST if the reference cannot tell. */
double reference_cost(rig *rig, const trip_def *trip);
/* The first step that is none of the fresh world's moves, or the path's length. */
uint32_t reference_broken_step(rig *rig, uint32_t agent, const vp_path *path);

/* ---- edits.c, questions.c, holdings.c, play.c ---- */

/* An act gives VP_NO_MEMORY, and can then be played again, or else any other status. */
typedef vp_status act(rig *rig, random_source *dice);

act set_cell, fill_box, set_area, unload_box, redefine_material, redefine_agent, change_feature, change_pin, reopen;
act ask_trip, ask_about_places, ask_about_sight;
act check_path, mend_path, submit_job, cancel_job, update_jobs, finish_jobs, read_field, move_field, mend_field;

/* ---- crowd.c ---- */

act change_member, move_crowd;

vp_status put_cell(rig *rig, vp_pos pos, vp_material material);
vp_status reply_on(site *site, question asked, random_source *dice, uint64_t *digest);
void play(rig *rig, act *what, random_source *dice);
act *roll_act(random_source *dice);

#endif
