/* The world's state: chunks, materials, zones, links and obstacles, and the record of changes to them. Everything else
 * is derived from this. The layers above hang their state here, and an observer tells them of each change.
 *
 * - With threads, one lock guards the chunks, the features, the stamps and every cache of derived data.
 * - Only the host's thread changes the world, and only it reads materials and symbols.
 * - Whatever changes what a reader would see is announced before the lock is given up. */
#ifndef VP_WORLD_WORLD_H
#define VP_WORLD_WORLD_H

#include "base/lanes.h"
#include "base/map.h"
#include "base/platform.h"
#include "base/thread.h"
#include "base/tuning.h"
#include "world/cells.h"
#include "world/shape.h"
#include "world/symbols.h"

/* ---- Materials ---- */

enum {
  VP_PLACED = VP_UNKNOWN + 1, /* stands for the blocks that a path places; it has no name, and is in no chunk */
  VP_FIRST_HOST_MATERIAL      /* the number of the first material that the host defines */
};

typedef struct {
  vp_material_def def; /* owns its tag array and its boxes */
  vp_symbol name;
  vp_symbol_list tags;
  vp_shape shape;
} vp_material_record;

/* ---- Chunks ---- */

/* A chunk's flags. A chunk is "held" if it has an entry and is not stored. */
enum {
  VP_CHUNK_KNOWN = 1,  /* always set, since a map's values are not 0 */
  VP_CHUNK_EDITED = 2, /* a load cannot give its cells again */
  VP_CHUNK_STORED = 4, /* its cells are in the host's store */
  VP_CHUNK_AWAITED = 8 /* edited after its load was declined: it is still asked for, and the edits outlast the load */
};

typedef struct {
  vp_entry entry;  /* the value holds the flags */
  vp_cells *cells; /* with `uniform`, the members of a vp_chunk_data, laid out without its padding */
  vp_material uniform;
  union {
    uint32_t last_use; /* while it is held: by the world's `use_clock` */
    uint32_t checksum; /* while it is stored: of the bytes that must come back */
  };
} vp_chunk;

/* The result is borrowed. */
static inline vp_chunk_data vp_chunk_data_of(const vp_chunk *chunk) {
  return (vp_chunk_data){chunk->cells, chunk->uniform};
}

/* The chunk takes over the data's reference. What it had before is the caller's to release. */
static inline void vp_chunk_set_data(vp_chunk *chunk, vp_chunk_data data) {
  chunk->cells = data.cells;
  chunk->uniform = data.uniform;
}

/* Whether the chunk has any of these flags. False for NULL. */
static inline bool vp_chunk_is(const vp_chunk *chunk, uint32_t flags) {
  return chunk && (chunk->entry.value & flags);
}

/* Releases the cells of an entry that is about to leave a map of vp_chunk. Always true, so it suits vp_map_remove_if().
 */
bool vp_chunk_drop(void *chunk, void *world);

/* A load that has begun and not ended. */
typedef struct {
  vp_pos chunk;
  bool written;        /* the loader has written to the chunk */
  bool seen;           /* a view has looked at the chunk since then */
  bool awaited;        /* the chunk was awaited when the load began */
  vp_chunk_data edits; /* of an awaited chunk: what it held then, retained */
} vp_load;

typedef VP_ARRAY(vp_want) vp_wants;

/* ---- Features ---- */

/* A zone, a link or an obstacle; the list that it is in says which. The definitions own their names and name arrays. */
typedef struct {
  vp_id id;
  vp_box box;                  /* a link's ends are min and max, in no order */
  uint32_t cost;               /* a zone's factor or a link's cost, in fixed point */
  vp_symbol action;            /* of a link */
  vp_symbol_list capabilities; /* those that a zone forbids, or a link needs */
  vp_symbol_list applies_to;   /* of a zone */
  union {
    vp_zone_def zone;
    vp_link_def link;
    vp_obstacle_def obstacle;
  };
} vp_feature;

typedef VP_ARRAY(vp_feature) vp_features;

/* Whether a zone counts for an agent with these capabilities. */
static inline bool vp_zone_applies(const vp_feature *zone, vp_symbol_list can) {
  return zone->applies_to.count == 0 || vp_lists_overlap(zone->applies_to, can);
}

typedef struct {
  vp_id id;
  vp_box chunks;
} vp_pin;

/* ---- Changes ---- */

typedef enum {
  VP_CHANGED_CELLS,   /* cells of the box, within one chunk, went from `before` to `after`, and no others changed */
  VP_CHANGED_OVERLAY, /* an obstacle may have changed any cell of the box */
  VP_CHANGED_ZONE,    /* the zone `feature` has been added or removed */
  VP_CHANGED_LINK,    /* the link `feature` may have come or gone, and the box is one of its ends */
  VP_CHANGED_LOADED,  /* the chunk of the box has come in */
  VP_CHANGED_BOX,     /* the chunks of the box have been unloaded, or replaced unseen */
  VP_CHANGED_ALL
} vp_change_kind;

typedef struct {
  vp_change_kind kind;
  vp_box box;
  vp_chunk_data before, after;
  const vp_feature *feature;
  /* Of an edit of one cell, the exclusive or of the Zobrist keys of what it was and what it is; or else 0. */
  uint64_t zobrist_key;
} vp_change;

/* ---- The world ---- */

/* An object that the host holds, as a member of a circular list. The world destroys those that are left. */
typedef struct vp_owned {
  struct vp_owned *previous, *next;
  void (*destroy)(struct vp_owned *);
} vp_owned;

struct vp_world {
  vp_memory memory;
  const vp_plane_kernels *kernels;
  const vp_lane_kernels *lanes;
  const vp_packing_kernels *packing;
  vp_monitor *monitor; /* NULL without threads */
  size_t budget;       /* bytes; 0 for none */
  bool loads;          /* the host has a loader */
  vp_material background;

  vp_symbols symbols;
  VP_ARRAY(vp_material_record *) materials;
  vp_index material_index;   /* by name */
  uint64_t redefinitions;    /* of materials */
  uint32_t materials_in_use; /* how many there were at the last change; no chunk holds a later one */

  vp_map chunks;            /* of vp_chunk */
  vp_map obstacle_overlays; /* of vp_chunk: a cache of chunks with the obstacles laid over them */
  uint64_t stored_count;    /* of the entries in `chunks` */
  uint32_t use_clock;       /* ticks at each use of a chunk, and may wrap */

  vp_features zones, links, obstacles;
  vp_id last_id;
  uint64_t zone_changes; /* how often a zone has been added, moved or removed */

  VP_ARRAY(vp_pin) pins;
  vp_map pinned; /* from a chunk to the number of pins that touch it */

  vp_map declined; /* from a chunk to the round in which its load was declined */
  uint32_t round;  /* one query or edit with its repeats; it may wrap, but is never 0 */
  VP_ARRAY(vp_load) loading;
  vp_wants wanted; /* what vp_world_wanted() gives */
  uint32_t searches_running;

  uint64_t changes;
  uint64_t
      stamps[VP_CHANGE_STAMPS]; /* `changes` at the last change to any chunk with that stamp; they outlive eviction */
  uint64_t stamp_of_all;        /* `changes` at the last change that was too large to stamp chunk by chunk */
  uint64_t edits;               /* the changes that were not loads */

  /* It is called with the lock held. */
  void (*observer)(vp_world *world, const vp_change *change);

  vp_owned owned; /* the head of the list */
  struct vp_graph *graph;
  char error[256];
};

static inline void vp_lock(vp_world *world) {
  if (world->monitor) {
    vp_monitor_enter(world->monitor);
  }
}

static inline void vp_unlock(vp_world *world) {
  if (world->monitor) {
    vp_monitor_leave(world->monitor);
  }
}

/* The index of a chunk's stamp. */
static inline uint32_t vp_stamp_of(vp_pos chunk) {
  return vp_hash_pos(chunk) % VP_CHANGE_STAMPS;
}

/* Whether the host has cells that the world lacks. `chunk` is NULL for one that has no entry. */
static inline bool vp_chunk_is_absent(const vp_world *world, const vp_chunk *chunk) {
  return chunk ? vp_chunk_is(chunk, VP_CHUNK_STORED | VP_CHUNK_AWAITED) : world->loads;
}

static inline bool vp_chunk_is_pinned(const vp_world *world, vp_pos position) {
  return vp_map_find(&world->pinned, position) != NULL;
}

/* With the lock held: makes a held chunk the most recently used. */
static inline void vp_chunk_note_use(vp_world *world, vp_chunk *chunk) {
  VP_ASSERT(!vp_chunk_is(chunk, VP_CHUNK_STORED));
  world->use_clock++;
  chunk->last_use = world->use_clock;
}

/* With the lock held: stamps the change and tells the observer. */
void vp_world_announce(vp_world *world, const vp_change *change);
/* The same, for a VP_CHANGED_BOX. */
void vp_world_announce_box(vp_world *world, vp_box box);

/* Puts the object first in the world's list. `destroy` must disown it. */
void vp_world_own(vp_world *world, vp_owned *object, void (*destroy)(vp_owned *));
/* Does nothing to an object that is all zero, or already disowned. */
void vp_world_disown(vp_owned *object);

/* ---- Checking the host's input ---- */

/* Sets the error text and returns VP_INVALID. */
vp_status vp_refuse(vp_world *world, const char *format, ...) VP_PRINTF_LIKE(2, 3);
vp_status vp_check_pos(vp_world *world, vp_pos pos);
/* Orders the corners, and checks the coordinates and, unless `max_chunks` is 0, the size. */
vp_status vp_check_box(vp_world *world, vp_box *box, uint32_t max_chunks);
vp_status vp_check_radius(vp_world *world, double radius);

#endif
