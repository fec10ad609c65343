/* The world: chunks, materials, zones, links and obstacles. Layers above hang their state here and hear of changes.
 *
 * With threads, one lock guards the chunks, the features, the stamps and every cache of derived data. Only the host's
 * thread changes the world, and only it reads materials and symbols. */
#ifndef VP_WORLD_WORLD_H
#define VP_WORLD_WORLD_H

#include "base/lanes.h"
#include "base/map.h"
#include "base/thread.h"
#include "world/cells.h"
#include "world/shape.h"
#include "world/symbols.h"

enum {
  VP_PLACED = VP_UNKNOWN + 1, /* stands for the blocks that a path places; has no name, and is in no chunk */
  VP_STAMPS = 2048
};

typedef struct {
  vp_material_def def; /* owns its tag array and its boxes */
  vp_symbol name;
  vp_symbol_list tags;
  vp_shape shape;
} vp_material_record;

/* An awaited chunk was edited after its load was declined. It is still asked for, and the edits outlast the load. */
enum { VP_CHUNK_KNOWN = 1, VP_CHUNK_EDITED = 2, VP_CHUNK_STORED = 4, VP_CHUNK_AWAITED = 8 };

typedef struct {
  vp_entry entry; /* the value holds the flags */
  vp_cells *cells;
  vp_material uniform;
  union {
    uint32_t last_use;
    uint32_t checksum; /* while it is stored: of the bytes that must come back */
  };
} vp_chunk;

static inline vp_chunk_data vp_chunk_data_of(const vp_chunk *chunk) {
  return (vp_chunk_data){chunk->cells, chunk->uniform};
}

static inline bool vp_chunk_is(const vp_chunk *chunk, uint32_t flag) {
  return chunk && chunk->entry.value & flag;
}

/* A zone, a link or an obstacle. The definitions own their names and name arrays. */
typedef struct {
  vp_id id;
  vp_box box; /* a link's ends are min and max */
  uint32_t cost;
  vp_symbol action;
  vp_symbol_list capabilities;
  union {
    vp_zone_def zone;
    vp_link_def link;
    vp_obstacle_def obstacle;
  };
} vp_feature;

typedef VP_ARRAY(vp_feature) vp_features;
typedef VP_ARRAY(vp_want) vp_wants;

typedef enum {
  VP_CHANGED_CELLS,  /* the box, within one chunk, went from `before` to `after` */
  VP_CHANGED_LOADED, /* the chunk of the box has come in */
  VP_CHANGED_BOX,    /* anything in the box may differ */
  VP_CHANGED_ALL
} vp_change_kind;

typedef struct {
  vp_change_kind kind;
  vp_box box;
  vp_chunk_data before, after;
} vp_change;

/* An object that the host holds; the world destroys what is left. */
typedef struct vp_owned {
  struct vp_owned *previous, *next;
  void (*destroy)(struct vp_owned *);
} vp_owned;

typedef struct {
  vp_pos chunk;
  bool written;
  bool awaited;
  vp_chunk_data edits; /* of an awaited chunk: what it held before, retained */
} vp_load;

struct vp_world {
  vp_memory memory;
  const vp_kernels *kernels;
  const vp_lane_kernels *lanes;
  const vp_packing_kernels *packing;
  vp_monitor *monitor; /* NULL without threads */
  size_t budget;
  bool portable, loads;
  vp_material background;

  vp_symbols symbols;
  VP_ARRAY(vp_material_record *) materials;
  vp_index material_index;
  uint64_t redefinitions;    /* of materials */
  uint32_t materials_in_use; /* how many there were at the last change; no chunk holds a later one */

  vp_map chunks;  /* of vp_chunk */
  vp_map covered; /* of vp_chunk: with the obstacles laid over; a cache */
  uint64_t stored_count;
  uint32_t use_clock;

  vp_features zones, links, obstacles;
  vp_id last_id;
  uint64_t zone_changes; /* how often a zone has been added or removed */

  vp_map declined; /* chunk -> the round in which its load was declined */
  uint32_t round;
  VP_ARRAY(vp_load) loading;
  vp_wants wanted;
  uint32_t searches_running;

  /* `changes` at the last change to any chunk with that hash, and to everything. They outlive eviction. */
  uint64_t changes, stamps[VP_STAMPS], stamp_of_all;
  uint64_t edits;                                             /* the changes that were not loads */
  void (*observer)(vp_world *world, const vp_change *change); /* called with the lock held */

  vp_owned owned;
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

static inline uint32_t vp_stamp_of(vp_pos chunk) {
  return vp_hash_pos(chunk) % VP_STAMPS;
}

void vp_world_own(vp_world *world, vp_owned *object, void (*destroy)(vp_owned *));
void vp_world_disown(vp_owned *object);

/* Sets the error text and returns VP_INVALID. */
#if defined(__GNUC__) && !defined(_WIN32)
__attribute__((format(printf, 2, 3)))
#endif
vp_status
vp_refuse(vp_world *world, const char *format, ...);
vp_status vp_check_pos(vp_world *world, vp_pos pos);
/* Orders the corners, and checks the coordinates and, unless `most_chunks` is 0, the size. */
vp_status vp_check_box(vp_world *world, vp_box *box, uint32_t most_chunks);
vp_status vp_check_radius(vp_world *world, double radius);

/* With the lock held: stamps the change and tells the observer. */
void vp_world_announce(vp_world *world, const vp_change *change);
void vp_world_announce_box(vp_world *world, vp_box box);

/* Frees the cells of an entry that is about to be removed from a map of vp_chunk. Always true. */
bool vp_chunk_drop(void *chunk, void *world);

#endif
