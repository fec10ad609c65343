/* The inventory: which ingredients the palettes hold around the cells that a run of the plane evaluator cares for. A
 * term that needs one which is not there is empty, and none of its operands is looked at.
 *
 * It grows outwards from those cells, a layer of cells at a time, as far up and down as the terms read. So water far
 * below costs only the moves that fall that far, and a chunk is looked at only if a term could read it. A palette may
 * list more than its chunk holds, so what is found may be too much, and is never too little. */
#ifndef VP_RULES_INVENTORY_H
#define VP_RULES_INVENTORY_H

#include "rules/plane_state.h"

/* A column of chunks, and the lowest and the highest of the cells cared for that have it within reach. */
typedef struct {
  int32_t x, z; /* in chunks, from the run's own */
  int32_t min_y, max_y;
} vp_chunk_column;

typedef struct vp_inventory {
  int32_t min_dy, max_dy; /* how far it has come */
  vp_ingredients *up_to;  /* for each dy in that range, what lies at the offsets from 0 to dy */
  uint32_t column_count;
  vp_chunk_column columns[];
} vp_inventory;

/* Begins an inventory around the run's `care`. NULL without memory. */
vp_inventory *vp_inventory_start(vp_plane_eval *eval);

/* The slow part of vp_inventory_around(). */
void vp_inventory_grow(vp_plane_eval *eval, vp_term_summary term);

/* The ingredients of the cells that the term may read. */
static inline vp_ingredients vp_inventory_around(vp_plane_eval *eval, vp_term_summary term) {
  const vp_inventory *known = eval->inventory;
  if (term.min_y < known->min_dy || term.max_y > known->max_dy) {
    vp_inventory_grow(eval, term);
  }
  return known->up_to[term.min_y] | known->up_to[term.max_y];
}

/* The cells of `care` from which a term so far may have read an unloaded cell. */
const vp_plane *vp_inventory_near_unloaded(vp_plane_eval *eval);

#endif
