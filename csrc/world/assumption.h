/* An assumption is what one query takes the world to be: some cells are other than they are, and perhaps nothing that
 * is out of memory can be had. A view lays it over each chunk as that is first looked at, so the world never changes,
 * and no other reader sees it.
 *
 * It does not change once a view has it, so any thread may read it. */
#ifndef VP_WORLD_ASSUMPTION_H
#define VP_WORLD_ASSUMPTION_H

#include "world/world.h"

/* A cell that is set lies under obstacles. What a path digs or places does not, since a path may dig an obstacle. */
typedef enum { VP_UNDER_OBSTACLES, VP_OVER_OBSTACLES } vp_assumed_layer;

typedef struct {
  vp_assumed_cell cell;
  vp_assumed_layer layer;
} vp_layered_cell;

typedef struct {
  vp_entry entry;
  vp_box box;                      /* holds its cells */
  VP_ARRAY(vp_layered_cell) cells; /* of two in one place, the later counts */
} vp_assumed_chunk;

typedef struct vp_assumption {
  vp_map chunks; /* of vp_assumed_chunk */
  vp_box box;    /* holds all the cells */
  bool no_load;  /* no chunk is asked for, and those that could be are unloaded */
} vp_assumption;

/* A copy of `base`, or an empty one for NULL. NULL without memory. */
vp_assumption *vp_assumption_create(vp_memory *memory, const vp_assumption *base);
/* Takes NULL too. */
void vp_assumption_free(vp_memory *memory, vp_assumption *assumption);

/* False without memory. */
bool vp_assumption_add(vp_memory *memory, vp_assumption *assumption, vp_assumed_cell cell, vp_assumed_layer layer);

/* With the lock held: sets the assumed cells in a chunk's data, which the caller owns.
 * False without memory, and then the caller still owns the data. */
bool vp_assumption_apply(vp_world *world, const vp_assumption *assumption, vp_pos chunk, vp_chunk_data *data);

#endif
