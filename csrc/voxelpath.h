/* voxelpath: pathfinding in chunked, editable voxel worlds.
 *
 * - All calls on one world come from one thread at a time. The world's own workers never call out.
 * - The core has no callbacks but the allocator. A call that lacks cells returns VP_NEEDS_CHUNKS: the host serves
 *   vp_world_wanted() and makes the same call again.
 * - VP_INVALID means misuse: nothing has changed, and vp_world_error() names the cause.
 * - After VP_NO_MEMORY the world stays usable; a bulk edit may have reached only some of its chunks.
 * - Definitions are copied, strings included. Strings that come back live as long as the world.
 * - vp_world_destroy() frees every object made from that world.
 * - y is up. Cell n covers [n - 0.5, n + 0.5). Boxes include both corners. Costs are in walked cells. */
#ifndef VOXELPATH_H
#define VOXELPATH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(VP_BUILD_SHARED)
#define VP_API __declspec(dllexport)
#elif defined(__GNUC__) && defined(VP_BUILD_SHARED)
#define VP_API __attribute__((visibility("default")))
#else
#define VP_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define VP_VERSION "0.1.0"

/* ---- Limits ---- */

#define VP_CHUNK 16                               /* cells along a chunk's edge */
#define VP_MAX_COORDINATE ((1 << 30) + (1 << 20)) /* either sign */
#define VP_MAX_BOX_CHUNKS (1 << 22)               /* chunks that one fill, unload or prepare may touch */
#define VP_MAX_OBSTACLE_CHUNKS 4096               /* chunks that one obstacle may touch */
#define VP_MAX_PIN_CHUNKS 32768                   /* chunks that one pin may touch */
#define VP_MAX_MATERIALS 65000
#define VP_MAX_NAME 255         /* bytes */
#define VP_MAX_TAGS 256         /* of one material; also names in any other list */
#define VP_MAX_BOXES 256        /* of one material */
#define VP_MAX_BODY 16          /* cells, wide or high */
#define VP_MAX_OFFSET 32        /* cells, of `by` and of the summed `at`s */
#define VP_MAX_RISE 255         /* cells, of `rise`: so of step, jump, fall and plunge */
#define VP_MAX_MARGIN 8         /* cells, of hazard_margin */
#define VP_MAX_TYPES 256        /* of one agent */
#define VP_MAX_MOVES 16384      /* of one agent, each turn and each height counted */
#define VP_MAX_NESTING 32       /* of conditions */
#define VP_MAX_CONDITIONS 65536 /* of one agent */
#define VP_MAX_COST 10000       /* of one move, link, dig time or factor */
#define VP_MAX_PATH_COST 200000
#define VP_MAX_RADIUS 512         /* of nearest, random, snap and goals that scan cells */
#define VP_MAX_GOALS 65536        /* in one query */
#define VP_MAX_FEATURES 65536     /* zones, links, obstacles or pins in one world, each */
#define VP_MAX_LISTED_CELLS 65536 /* of a query's `assume`, or of a goal's `except` */
#define VP_MAX_AVOIDED 256        /* spheres in a query's `avoid` */
#define VP_MAX_THREADS 16

/* ---- Basics ---- */

typedef struct vp_world vp_world;
typedef struct vp_agent vp_agent;
typedef struct vp_path vp_path;
typedef struct vp_search vp_search;
typedef struct vp_field vp_field;
typedef struct vp_journey vp_journey;

typedef struct {
  int32_t x, y, z;
} vp_pos;
typedef struct {
  vp_pos min, max;
} vp_box; /* corners in any order, going in */
typedef struct {
  double x, y, z;
} vp_point;
typedef struct {
  const char *const *names;
  uint32_t count;
} vp_names;

typedef enum {
  VP_OK,
  VP_PENDING,
  VP_NEEDS_CHUNKS,
  VP_UNREACHABLE,
  VP_UNLOADED,
  VP_LIMIT,
  VP_BAD_START,
  VP_BAD_GOAL,
  VP_ARRIVED,   /* a field was read at one of its goals */
  VP_NOT_FOUND, /* no such place, hit or object */
  VP_NO_MEMORY,
  VP_INVALID
} vp_status;

/* Seconds on a monotonic clock. */
VP_API double vp_clock(void);

/* ---- World ---- */

typedef uint16_t vp_material;
enum { VP_AIR, VP_VOID, VP_UNKNOWN /* named "unloaded" */ };

/* As lua_Alloc: frees when new_size is 0. With threads, workers call it too. */
typedef void *(*vp_allocator)(void *context, void *block, size_t old_size, size_t new_size);

/* All zero is the default. */
typedef struct {
  bool loads;    /* chunks never set are asked for; one that was loaded and not edited may be dropped */
  size_t memory; /* the budget of vp_world_trim(), in bytes; 0 for none */
  uint32_t threads;
  bool portable; /* keeps to plain C kernels, whatever the processor has; the answers are the same */
  vp_allocator allocate;
  void *allocator_context;
} vp_world_def;

typedef struct {
  size_t memory; /* bytes */
  uint64_t chunks, stored_chunks, regions, chunk_builds;
  uint64_t changes; /* grows with every edit, load and redefinition */
  uint32_t jobs;    /* not yet delivered */
} vp_stats;

/* NULL if memory or threads cannot be had, or `threads` is over the limit. */
VP_API vp_world *vp_world_create(const vp_world_def *def);
VP_API void vp_world_destroy(vp_world *world);
VP_API const char *vp_world_error(const vp_world *world);
VP_API vp_stats vp_world_stats(vp_world *world);

/* What cells never set hold: at first air, or unloaded in a world that loads. */
VP_API vp_status vp_world_set_background(vp_world *world, vp_material material);
VP_API vp_material vp_world_background(const vp_world *world);

enum {
  VP_SOLID = 1 << 0,
  VP_LIQUID = 1 << 1,
  VP_HAZARD = 1 << 2,
  VP_CLIMB = 1 << 3,
  VP_DOOR = 1 << 4,
  VP_LOOSE = 1 << 5,
  VP_DIGGABLE = 1 << 6 /* `dig` holds the time */
};

typedef struct {
  const char *name;
  uint32_t flags;
  uint32_t box_count;
  const double *boxes; /* six numbers each, about the cell's centre; within [-2, 2] */
  double dig;
  double cost; /* 0 means 1 */
  vp_names tags;
} vp_material_def;

/* Defines or redefines; air may be redefined but not made solid, void and unloaded not at all. */
VP_API vp_status vp_material_define(vp_world *world, const vp_material_def *def, vp_material *material);
VP_API vp_status vp_material_find(const vp_world *world, const char *name, vp_material *material);
/* Materials are numbered below the count. Get gives NULL for a number that names none; its result lasts until that
 * material is redefined. */
VP_API uint32_t vp_material_count(const vp_world *world);
VP_API const vp_material_def *vp_material_get(const vp_world *world, uint32_t material);

/* Get sees beneath obstacles and never asks for a load; it asks only for a stored chunk. An edit to part of a
 * chunk that could be loaded, or is stored, asks for it first; if the load is declined it starts from the background,
 * and, if that is VP_UNKNOWN, is laid over what a later load brings. */
VP_API vp_status vp_world_get(vp_world *world, vp_pos pos, vp_material *material);
VP_API vp_status vp_world_set(vp_world *world, vp_pos pos, vp_material material);
VP_API vp_status vp_world_fill(vp_world *world, vp_box box, vp_material material);
/* One value for each cell: x fastest, then y, then z. */
VP_API vp_status vp_world_set_area(vp_world *world, vp_box box, const vp_material *cells);
VP_API vp_status vp_world_get_area(vp_world *world, vp_box box, vp_material *cells);
/* A palette entry below 0 marks a byte that must not occur. */
VP_API vp_status vp_world_set_bytes(vp_world *world, vp_box box, const uint8_t *bytes, const int32_t palette[256]);
/* The box round every chunk that is held or stored; VP_NOT_FOUND if there is none. */
VP_API vp_status vp_world_bounds(vp_world *world, vp_box *bounds);

/* ---- Zones, links and obstacles ---- */

typedef uint32_t vp_id; /* never 0, never reused within a world, and ascending in each list */

typedef struct {
  vp_box box;
  const char *name; /* or NULL */
  double cost;      /* 0 means 1 */
  bool forbid_all;
  vp_names forbid;     /* capabilities */
  vp_names applies_to; /* it counts only for agents that have one of these capabilities; with none, for all */
} vp_zone_def;

typedef struct {
  vp_pos from, to;
  const char *name;   /* or NULL */
  const char *action; /* NULL means "link" */
  double cost;        /* 0 means 1 */
  bool both_ways;
  vp_names needs; /* capabilities */
} vp_link_def;

typedef struct {
  vp_box box;
  vp_material material;
  const char *name; /* or NULL */
} vp_obstacle_def;

/* The *_at calls list by index, oldest first, and give NULL past the end; a result lasts until its list changes. */
VP_API vp_status vp_zone_add(vp_world *world, const vp_zone_def *def, vp_id *id);
VP_API vp_status vp_zone_move(vp_world *world, vp_id id, vp_box box);
VP_API vp_status vp_zone_remove(vp_world *world, vp_id id);
VP_API const vp_zone_def *vp_zone_at(const vp_world *world, uint32_t index, vp_id *id);
VP_API vp_status vp_link_add(vp_world *world, const vp_link_def *def, vp_id *id);
VP_API vp_status vp_link_remove(vp_world *world, vp_id id);
VP_API const vp_link_def *vp_link_at(const vp_world *world, uint32_t index, vp_id *id);
VP_API vp_status vp_obstacle_add(vp_world *world, const vp_obstacle_def *def, vp_id *id);
VP_API vp_status vp_obstacle_move(vp_world *world, vp_id id, vp_box box);
VP_API vp_status vp_obstacle_remove(vp_world *world, vp_id id);
VP_API const vp_obstacle_def *vp_obstacle_at(const vp_world *world, uint32_t index, vp_id *id);

/* ---- Streaming ---- */

/* A chunk is named by its lowest cell. */
typedef struct {
  vp_pos chunk;
  bool stored; /* give it back with vp_chunk_restore(); otherwise load it */
} vp_want;

/* What the last VP_NEEDS_CHUNKS asked for; at least one. The list lasts until the next call on the world. */
VP_API const vp_want *vp_world_wanted(const vp_world *world, uint32_t *count);
/* Call before each query or edit, but not before its repeats: chunks declined earlier will be asked for again. */
VP_API void vp_world_next_round(vp_world *world);

/* Between begin and end, writes to this chunk are its contents, not edits. If there were none, or `keep` is false,
 * the chunk is declined for this round. Loads may nest, and must end in reverse order. Begin gives VP_NOT_FOUND,
 * and needs no end, if the chunk is no longer wanted. */
VP_API vp_status vp_chunk_begin_load(vp_world *world, vp_pos chunk);
VP_API vp_status vp_chunk_end_load(vp_world *world, vp_pos chunk, bool keep);
/* Forgets every chunk that the box touches, edits included: their cells are the background, or loaded anew. */
VP_API vp_status vp_world_unload(vp_world *world, vp_box box);
/* Whether the chunk that holds this cell is held or stored. */
VP_API bool vp_chunk_known(vp_world *world, vp_pos pos);

/* A pin keeps the chunks that its box touches in memory, whatever the budget. Adding or moving one first asks for those
 * that are not there, and until it gives VP_OK nothing has changed: do not trim between its repeats. */
VP_API vp_status vp_pin_add(vp_world *world, vp_box box, vp_id *id);
VP_API vp_status vp_pin_move(vp_world *world, vp_id id, vp_box box);
VP_API vp_status vp_pin_remove(vp_world *world, vp_id id);

/* Frees what it can when the world is over its budget. If that is not enough, it lists up to `capacity` chunks that
 * only a store can take, least recently used first, and returns how many. Cheap when under the budget. */
VP_API uint32_t vp_world_trim(vp_world *world, vp_pos *to_store, uint32_t capacity);
/* The same in time slices: it does a little in any case, stops once vp_clock() has reached `deadline`, and leaves the
 * rest to the next call. A deadline of 0 is none. */
VP_API uint32_t vp_world_trim_until(vp_world *world, double deadline, vp_pos *to_store, uint32_t capacity);
VP_API bool vp_world_over_budget(const vp_world *world);

/* ---- Bytes ---- */

#define VP_MAX_CHUNK_BYTES 16512 /* of one exported chunk */

/* To evict: export, put the bytes somewhere safe, and only then release. Release gives VP_NOT_FOUND, and keeps
 * the chunk, if the bytes are no longer its contents, or it is pinned. */
VP_API vp_status vp_chunk_export(vp_world *world, vp_pos chunk, uint8_t bytes[VP_MAX_CHUNK_BYTES], size_t *size);
VP_API vp_status vp_chunk_release(vp_world *world, vp_pos chunk, const uint8_t *bytes, size_t size);
VP_API vp_status vp_chunk_restore(vp_world *world, vp_pos chunk, const uint8_t *bytes, size_t size);

typedef struct {
  const uint8_t *data;
  size_t size;
} vp_bytes;

/* Writes a save (docs/save-format.md) and sets `*size`; VP_LIMIT if that is more than `capacity`, which may be 0.
 * `host` is the host's own to keep. VP_NEEDS_CHUNKS asks for stored chunks: either restore them, or pass their
 * exported bytes end to end as `stored`, which leaves them out of memory. */
VP_API vp_status vp_serialize(vp_world *world, vp_bytes host, vp_bytes stored, uint8_t *bytes, size_t capacity,
                              size_t *size);
/* Checks a save's frame and checksum, and finds the host's part in it. Gives NULL, or what is wrong. */
VP_API const char *vp_save_inspect(vp_bytes save, vp_bytes *host);
/* Reads a save into a new world; after a failure that world holds a part of it. `*progress` starts at 0. VP_PENDING
 * means that the world is over its budget: trim it, or not, and call again with the same bytes. */
VP_API vp_status vp_deserialize(vp_world *world, vp_bytes save, size_t *progress);

/* ---- Region types ---- */

/* docs/region-types.md gives the meaning of each. */
typedef enum {
  VP_IF_CELL, /* `tag` */
  VP_IF_ALL,
  VP_IF_ANY,
  VP_IF_NONE,
  /* These put their operands, of which any must hold, to a set of cells. Only the four kinds above nest in them. */
  VP_IF_BODY,
  VP_IF_PART,
  VP_IF_FLOOR,
  VP_IF_FEET,
  VP_IF_FOOTPRINT,
  VP_IF_TOUCH,
  /* These are about a move: only in `when`, and never shifted by `at`. */
  VP_IF_SWEPT,
  VP_IF_SWEPT_TOP,
  VP_IF_LEVEL, /* `level` */
  VP_IF_CARRIED
} vp_condition_kind;

typedef struct vp_condition {
  vp_condition_kind kind;
  vp_pos at;
  const char *tag;
  double level;
  const struct vp_condition *operands;
  uint32_t operand_count;
} vp_condition;

typedef enum { VP_EDIT_NONE, VP_EDIT_DIG, VP_EDIT_PLACE, VP_EDIT_OPEN } vp_edit_kind;

typedef struct {
  vp_pos by;
  bool turns;
  bool rises; /* by.y is 0, and the feet may rise by anything from min_rise to max_rise */
  double min_rise, max_rise;
  bool sweeps_box; /* else up, across, down */
  double lift;
  double cost, rise_cost;
  vp_names from, into; /* empty means this type; "any" means all; names that the agent lacks are passed over */
  const vp_condition *when, *finish; /* or NULL */
  const char *action;                /* NULL means the type's name */
  vp_edit_kind edit;
  bool digs; /* a move that places also digs what is in the body's way */
  bool wet;  /* it may place into a liquid; or a liquid beside or above a cell that it digs fills that cell */
  /* It goes over panels, the highest of which is this far above where it leaves; 0 stands for none. */
  double min_hurdle, max_hurdle;
} vp_move_def;

typedef struct {
  const char *name;
  vp_names needs;            /* capabilities; the agent has the type if it has them all */
  const vp_condition *where; /* NULL for a type that only adds moves */
  vp_edit_kind edit;
  const vp_move_def *moves;
  uint32_t move_count;
  const vp_condition *drains; /* or NULL: moves to and from a position where this holds draw on the agent's reserve */
  bool escapes;               /* its moves only lead an escaping start to a place; their `from` and `into` are unused */

  double cost; /* a factor on its moves, dig times aside; 0 means 1 */
} vp_type_def;

/* Changes, for one agent, every material that has the tag; a material's name is one of its tags. Later ones win. */
typedef struct {
  const char *tag;
  uint32_t set, clear; /* flags; setting VP_DIGGABLE sets `dig` */
  double dig;
  double cost; /* 0 leaves it */
  bool adds_tags;
  vp_names tags;
} vp_override;

/* ---- Agent ---- */

typedef struct {
  double height, width, step, fall; /* `step` judges stairs and `fall` bounds snapping; moves carry their own reach */
  uint32_t hazard_margin;           /* moves that end this near a hazard cost hazard_cost times as much */
  double hazard_cost;
  vp_names can;
  const vp_type_def *types; /* of two moves that cost the same, the earlier is taken */
  uint32_t type_count;
  const vp_override *overrides;
  uint32_t override_count;
  /* The most that an unbroken run of draining moves may cost; 0 for no limit. A position that does not drain refills
   * it. */
  double reserve;
} vp_agent_def;

/* Agents with equal definitions share all derived data. Paths, searches and fields keep their agent alive, and follow
 * its redefinition. */
VP_API vp_status vp_agent_create(vp_world *world, const vp_agent_def *def, vp_agent **agent);
VP_API vp_status vp_agent_redefine(vp_agent *agent, const vp_agent_def *def);
VP_API void vp_agent_destroy(vp_agent *agent);

/* Builds derived data for the box. Repeats after VP_NEEDS_CHUNKS carry on from `*progress`, which starts at 0. */
VP_API vp_status vp_agent_prepare(vp_agent *agent, vp_box box, uint64_t *progress);

typedef struct {
  vp_pos chunk;   /* with `index`, the region's identity until its chunk changes */
  uint32_t index; /* below 8192 */
  const char *type;
  vp_pos center;
  uint32_t size;
} vp_region;

/* VP_NOT_FOUND where the agent can neither be nor fall. */
VP_API vp_status vp_agent_region_at(vp_agent *agent, vp_pos pos, vp_region *region);

typedef struct {
  vp_pos to;
  const char *action;
  double cost;
} vp_move;

/* The moves from a cell: up to `capacity` are written, and `*count` is how many there are. VP_NOT_FOUND where the
 * agent cannot be. */
VP_API vp_status vp_agent_moves(vp_agent *agent, vp_pos pos, vp_move *moves, uint32_t capacity, uint32_t *count);
/* Which cells of the chunk that holds `pos` the agent can be at: bit x of rows[y + 16 * z]. */
VP_API vp_status vp_agent_places(vp_agent *agent, vp_pos pos, uint16_t rows[256]);

/* The place that carries a body whose feet are `offset` from the middle of `pos`, or else `pos` itself. It is for the
 * calls that start from a cell and take no offset. */
VP_API vp_status vp_agent_carrier(vp_agent *agent, vp_pos pos, vp_point offset, vp_pos *place);

/* Both give places where the agent can stay without an edit, or VP_NOT_FOUND; random also VP_BAD_START. */
VP_API vp_status vp_agent_nearest(vp_agent *agent, vp_pos pos, double radius, vp_pos *place);
VP_API vp_status vp_agent_random(vp_agent *agent, vp_pos from, double radius, uint64_t seed, vp_pos *place);

/* ---- Searches ---- */

typedef enum {
  VP_GOAL_CELL,
  VP_GOAL_NEAR,
  VP_GOAL_TOUCH,
  VP_GOAL_COLUMN, /* pos.x and pos.z */
  VP_GOAL_LEVEL,  /* pos.y */
  VP_GOAL_AWAY,
  VP_GOAL_MATERIAL, /* `tag`, within `radius` of the start, but for `except` */
  VP_GOAL_REACH /* the eye sees the centre of `pos` within `radius`, and the body is neither in that cell nor on it */
} vp_goal_kind;

typedef struct {
  vp_goal_kind kind;
  vp_pos pos;
  double radius;
  const char *tag;
  vp_point offset; /* of a cell: as `from_offset` */

  const vp_pos *except;
  uint32_t except_count;
} vp_goal;

typedef struct {
  vp_pos pos;
  vp_material material;
} vp_assumed_cell;

/* A move or link that ends within the radius costs `cost` times as much, which is at least 1. */
typedef struct {
  vp_pos center;
  double radius, cost;
} vp_avoided_sphere;

typedef enum {
  VP_ASK_PATH,
  VP_ASK_ROUTE,     /* the path's steps are only the start, the cell where each region is entered, and the end */
  VP_ASK_REACHABLE, /* VP_OK with no path */
  VP_ASK_ROUND_TRIP
} vp_question;

typedef enum { VP_SNAP_SINK, VP_SNAP_NONE, VP_SNAP_NEAREST } vp_snap;

/* Zero is the default of every field but the first three. */
typedef struct {
  vp_pos from;
  const vp_goal *goals; /* any of them will do */
  uint32_t goal_count;
  vp_question question;
  bool exact, partial;
  vp_snap snap;
  double snap_radius;
  bool has_max_cost, has_within, has_blocks;
  double max_cost;
  vp_box within;
  uint32_t blocks;
  uint64_t max_work;
  double drift;        /* of a field: how far its goals may move, by cost, before the whole of it is searched anew */
  vp_journey *journey; /* makes partial paths explore; the search keeps it alive */
  bool jobs;           /* of a field: reads never search, and vp_world_update does all its work */
  bool escape;         /* a start that is no place is first left by the moves of the types that escape */
  bool round_trip;     /* there must be a way back: for a path or a route, one with no digging or building */
  bool no_load;        /* it never gives VP_NEEDS_CHUNKS, and what is not in memory counts as unloaded */
  uint32_t assume_count, avoid_count;
  const vp_assumed_cell *assume; /* it is answered as if these were set, in this order */
  const vp_avoided_sphere *avoid;
  double eye_height; /* above the feet, for VP_GOAL_REACH; by default 0.9 of the agent's height */
  /* Where in `from` the middle of the feet really is, from -0.5 to 0.5. Snapping goes by what carries that body. */
  vp_point from_offset;
} vp_query;

typedef enum {
  VP_LIMIT_NONE,
  VP_LIMIT_MAX_COST,
  VP_LIMIT_WITHIN,
  VP_LIMIT_BLOCKS,
  VP_LIMIT_MAX_WORK,
  VP_LIMIT_OWN_EDITS,
  VP_LIMIT_RESERVE
} vp_limit;

typedef struct {
  vp_status status;
  vp_limit limit;         /* for VP_LIMIT */
  const vp_pos *unloaded; /* for VP_UNLOADED: chunks worth loading, best first; lasts as long as the search */
  uint32_t unloaded_count;
  uint64_t work;
} vp_outcome;

VP_API vp_status vp_search_create(vp_agent *agent, const vp_query *query, vp_search **search);
/* Searches on the calling thread until there is an outcome, or it returns VP_NEEDS_CHUNKS. Not for jobs. */
VP_API vp_status vp_search_run(vp_search *search);
/* VP_PENDING until the search has ended and, if it is a job, been delivered. */
VP_API vp_outcome vp_search_outcome(const vp_search *search);
/* Hands over the path, whole or partial, once; NULL if there is none. */
VP_API vp_path *vp_search_take_path(vp_search *search);
/* Cancels it too, if it is a job. Never waits for a worker. */
VP_API void vp_search_destroy(vp_search *search);

/* Makes a new search a job. Higher priorities get more of the time, and every job gets some. */
VP_API vp_status vp_search_submit(vp_search *search, int32_t priority, uint64_t ticket);
/* Works on jobs until vp_clock() reaches `deadline`. VP_OK when none is left, VP_PENDING when time is up; after
 * VP_NEEDS_CHUNKS, serve any number of the wanted chunks and call again, now or in a later tick. */
VP_API vp_status vp_world_update(vp_world *world, double deadline);
/* The ticket of the next job that an update has delivered; false when there is none. */
VP_API bool vp_world_next_delivered(vp_world *world, uint64_t *ticket);

/* What one NPC remembers of the chunks that it has seen on the way to one goal. */
VP_API vp_status vp_journey_create(vp_world *world, vp_journey **journey);
VP_API void vp_journey_destroy(vp_journey *journey);

/* ---- Fields ---- */

/* A field answers from every cell that can reach a goal within max_cost. Of the query it reads the goals, which
 * must be cells, near or touch, and snap, max_cost (default 128, doubled on demand while the field is small), within,
 * max_work, drift and jobs. After an edit it is mended, by the next read or, with `jobs`, by vp_world_update. Until
 * then such a field gives its old answers, or VP_PENDING where it has none. No way stands on a door that it has opened,
 * unless the agent digs or builds. */
VP_API vp_status vp_field_create(vp_agent *agent, const vp_query *query, vp_field **field);
/* New goals, searched as a job while the old field serves; or, with `now` and without `jobs`, at the next read. */
VP_API vp_status vp_field_move(vp_field *field, const vp_goal *goals, uint32_t goal_count, bool now);
/* Brings the field up to date with its goals and the world's edits. A read does so itself. With `jobs` it
 * does no work, and gives VP_PENDING if there is any. */
VP_API vp_status vp_field_refresh(vp_field *field);
/* VP_OK, with the move to make and the cost that remains before it; or VP_ARRIVED, or why there is no move. */
VP_API vp_status vp_field_next(vp_field *field, vp_pos pos, vp_move *move, double *remaining);
/* The same for a body that is off the middle of its cell; see `from_offset`. */
VP_API vp_status vp_field_next_from(vp_field *field, vp_pos pos, vp_point offset, vp_move *move, double *remaining);
/* Hands over the rest of the way as a path; or says why there is none, as a read does. Its goal is one of those that
 * the field is answering for. Unless `most_moves` is 0, a way that is longer, or does not hold, ends as a partial path.
 */
VP_API vp_status vp_field_path(vp_field *field, vp_pos pos, vp_point offset, uint32_t most_moves, vp_path **path);
/* Why the last read gave VP_LIMIT. */
VP_API vp_limit vp_field_limit(const vp_field *field);
/* Whether moved goals are still being searched; with `jobs`, whether vp_world_update has any work to do for it. */
VP_API bool vp_field_pending(vp_field *field);
/* A large field with `jobs` leaves its memory for vp_world_update to free. */
VP_API void vp_field_destroy(vp_field *field);

/* ---- Paths ---- */

/* Steps are numbered from 0, the start. */
typedef struct {
  vp_pos pos;
  const char *action;
  double cost;   /* from the start to here */
  vp_point feet; /* where the middle of the feet really is */
} vp_step;

typedef struct {
  uint32_t step;
  vp_edit_kind kind;
  vp_pos pos;
} vp_edit;

VP_API uint32_t vp_path_length(const vp_path *path);
VP_API vp_step vp_path_step(const vp_path *path, uint32_t index); /* index < length */
VP_API double vp_path_cost(const vp_path *path);
VP_API bool vp_path_partial(const vp_path *path);
VP_API uint32_t vp_path_goal(const vp_path *path); /* which of the query's goals, from 0 */
/* The block that a material, touch or reach goal met. False for any other goal, and for a partial path. */
VP_API bool vp_path_target(const vp_path *path, vp_pos *target);
VP_API const vp_edit *vp_path_edits(const vp_path *path, uint32_t *count);
/* VP_OK, or VP_UNREACHABLE with the first broken step. */
VP_API vp_status vp_path_check(vp_path *path, uint32_t from, uint32_t *broken);
/* Replaces the steps from `first` to `last` with `patch`, which must run between the same two cells, and drops the
 * steps before `keep_from` (<= first). With last == length, the patch becomes the path's end, and may end anywhere.
 * Edits and costs are worked out anew from the world as it is. The new path is handed over even if it is broken
 * further on. */
VP_API vp_status vp_path_splice(const vp_path *path, uint32_t keep_from, uint32_t first, uint32_t last,
                                const vp_path *patch, vp_path **spliced);
/* Exchanges the contents of two paths of one world. */
VP_API void vp_path_swap(vp_path *a, vp_path *b);
VP_API void vp_path_destroy(vp_path *path);

/* Lists the steps, the first and the last among them, between whose `feet` the body can go in straight lines. Where
 * two that follow each other are neighbours in the path too, the move is the path's own. `steps` has room for the
 * path's length. */
VP_API vp_status vp_path_smooth(vp_path *path, uint32_t *steps, uint32_t *count);

/* ---- Crowds ----
 * Members that follow paths and get past each other; docs/crowds.md says how they behave. In each tick, call
 * vp_crowd_update() once and then vp_member_steer() for each member. To follow a field, give a member stretches from
 * vp_field_path(). */

#define VP_MAX_MEMBERS 1048576    /* of one crowd, bodies included */
#define VP_MAX_CROWD_SPEED 1000   /* cells a second */
#define VP_MAX_CROWD_SECONDS 3600 /* of one update */

typedef struct vp_crowd vp_crowd;
typedef struct vp_member vp_member;

typedef struct {
  vp_names actions;  /* of the moves that it may choose for a member, where they edit nothing and can be undone */
  vp_names floating; /* the region types that hold a body at any height. Each is also the action for staying there */
} vp_crowd_def;

typedef struct {
  vp_agent *agent;      /* NULL for a body that the host alone moves, such as a player. A member keeps it alive */
  double width, height; /* of its real box */
  double speed;         /* cells a second */
  double reach;         /* how near a step counts as being there; 0 means 0.2 */
  double patience;      /* seconds without headway before it is stuck; 0 means 2 */
} vp_member_def;

typedef enum {
  VP_MEMBER_MOVING, /* steer straight at `to`, without overshooting */
  VP_MEMBER_WAITING,
  VP_MEMBER_ARRIVED,     /* at its goal, or as near as it can get. It may yet be told to step aside */
  VP_MEMBER_CROWDS_MOVE, /* make the move from `from` to `to`, such as a jump, and then call vp_member_end_move() */
  VP_MEMBER_PATHS_MOVE,  /* the same for the path's move to `step`, with its edits. It may have broken */
  VP_MEMBER_LOST,        /* it cannot get back to its path. This and the next last until it follows another */
  VP_MEMBER_STUCK        /* it makes no headway, or there is no room for another to let it by */
} vp_member_state;

typedef struct {
  vp_member_state state;
  vp_point from, to;  /* of the middle of the feet */
  const char *action; /* NULL unless it is to move */
  uint32_t step;      /* of the path: the one that it is heading for */
  bool is_hindered;   /* a body that cannot be steered has come into the way of the move */
} vp_steering;

VP_API vp_status vp_crowd_create(vp_world *world, const vp_crowd_def *def, vp_crowd **crowd);
/* After VP_NEEDS_CHUNKS or VP_NO_MEMORY, the next call goes on with the same update. */
VP_API vp_status vp_crowd_update(vp_crowd *crowd, double dt);
/* Its members stay valid until each is destroyed. */
VP_API void vp_crowd_destroy(vp_crowd *crowd);

VP_API vp_status vp_member_create(vp_crowd *crowd, const vp_member_def *def, vp_member **member);
/* Copies a path, and has the member go on from the step before `step`. The host checks and mends its path, and calls
 * this again whenever that changes. */
VP_API vp_status vp_member_follow(vp_member *member, const vp_path *path, uint32_t step);
/* Takes the position of a member that follows a path, and the seconds since the last call. */
VP_API vp_status vp_member_steer(vp_member *member, vp_point feet, double dt, vp_steering *steering);
/* Takes the position alone. The others go round the member until it is next steered. */
VP_API vp_status vp_member_place(vp_member *member, vp_point feet);
/* Ends a move that was left to the host, as made or as given up. VP_NOT_FOUND if there is none. */
VP_API vp_status vp_member_end_move(vp_member *member, bool made);
/* Whether another is within `radius` of a point on each axis, or is about to be, or has to be got past in the passage
 * ahead: for a door that is to be shut. Its work grows with the crowd. */
VP_API bool vp_member_sees_others(const vp_member *member, vp_point centre, double radius);
VP_API void vp_member_destroy(vp_member *member);

/* ---- Looking about ---- */

#define VP_MAX_CAST 4096       /* cells, of a ray or a sweep */
#define VP_MAX_SPOT_RADIUS 128 /* cells */

typedef struct {
  vp_pos cell;
  vp_material material;
  vp_point point; /* where the ray, or the middle of the feet, has got to */
  vp_pos normal;  /* of the face that is struck; zero for a start inside */
  double distance;
} vp_hit;

/* VP_OK with the first thing in the way, or VP_NOT_FOUND. A ray stops at what has any of the tags, or with none at
 * solids; a body of any size at the agent's solids. Both stop at void and unloaded cells. */
VP_API vp_status vp_world_raycast(vp_world *world, vp_point from, vp_point to, vp_names tags, vp_hit *hit);
VP_API vp_status vp_agent_sweep(vp_agent *agent, vp_point from, vp_point to, double width, double height, vp_hit *hit);

typedef struct {
  vp_pos center;
  double radius;
  const vp_condition *where; /* or NULL */
  bool hidden, reachable;    /* from `watcher`; from `center`, straying no more than some 32 cells past the radius */
  vp_point watcher;
} vp_spot_query;

/* The nearest places where the agent can stay and the query holds, nearest first: `*count` of them, up to `capacity`.
 */
VP_API vp_status vp_agent_spots(vp_agent *agent, const vp_spot_query *query, vp_pos *spots, uint32_t capacity,
                                uint32_t *count);

#define VP_MAX_EXPLANATION 1024 /* bytes, with the final zero */

/* Whether the agent can be at `from` or, unless `to` is NULL, make one move from there to `to`; and why, in words. */
VP_API vp_status vp_agent_explain(vp_agent *agent, vp_pos from, const vp_pos *to, bool *allowed,
                                  char text[VP_MAX_EXPLANATION]);

#ifdef __cplusplus
}
#endif
#endif
