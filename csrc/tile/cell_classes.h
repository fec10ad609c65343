/* Cell classes: one byte for each cell, such that the cell evaluator cannot tell two cells of a class apart. A class
 * stands for a trait and for the zones that hold the cell. Its byte has the trait's aspects (read_log.h) in its high
 * bits, so that masking a byte leaves what a read of an aspect sees.
 *
 * - Classes are numbered as they are met. Once the numbers run out, a cell is "unclassed", and equals no other.
 * - A grid holds the classes in and around one chunk with y fastest, so that one load gives a run of a column. */
#ifndef VP_TILE_CELL_CLASSES_H
#define VP_TILE_CELL_CLASSES_H

#include "rules/cell_eval.h"

/* The bits below the aspects number the classes that have the same aspects, from 1. */
enum { VP_CLASS_NUMBER_MASK = VP_ASPECT_SHAPED - 1, VP_CLASS_BYTES = 256 };

static inline bool vp_is_unclassed(uint8_t cell_class) {
  return (cell_class & VP_CLASS_NUMBER_MASK) == 0;
}

/* A class is that of a material, or another class within one more zone. */
typedef struct {
  bool defined;
  bool has_direction;   /* see vp_shape_has_direction() */
  uint8_t outside_zone; /* the other class, or 0 for a material's */
  vp_material material;
  vp_zone zone; /* its box does not count */
} vp_class_definition;

/* All zero is empty. It serves one profile, until a material is redefined. */
typedef struct {
  VP_ARRAY(uint8_t) of_material; /* 0 until it is met */
  vp_class_definition definitions[VP_CLASS_BYTES];
  bool exhausted; /* some cell was left unclassed */
} vp_cell_classes;

/* Makes room for the materials that are new since the last call, before any grid meets them. False without memory. */
bool vp_cell_classes_admit(vp_memory *memory, vp_cell_classes *classes, const vp_traits *traits);

/* ---- Grids ---- */

/* A grid reaches one run above and below its chunk. */
enum {
  VP_GRID_HEIGHT = VP_CHUNK + 2 * VP_RUN_CELLS,
  VP_GRID_WIDTH = VP_CHUNK + 2 * VP_CLASS_GRID_MARGIN,
  VP_GRID_CELLS = VP_GRID_HEIGHT * VP_GRID_WIDTH * VP_GRID_WIDTH
};

/* Positions in a grid are relative to its chunk's corner. */
typedef struct {
  vp_cell_classes *classes;
  vp_cell_eval *eval; /* for its traits and its view */
  vp_pos corner;
  vp_box filled;
  bool hazard_free; /* no position in `filled` is near a hazard, and the view has seen the chunks that tell */
  uint8_t cells[VP_GRID_CELLS];
} vp_class_grid;

/* The distance in `cells` between two that are `offset` apart. */
static inline int32_t vp_grid_offset(vp_pos offset) {
  return offset.y + VP_GRID_HEIGHT * (offset.x + VP_GRID_WIDTH * offset.z);
}

static inline int32_t vp_grid_index(vp_pos local) {
  return vp_grid_offset(vp_add(local, vp_at(VP_CLASS_GRID_MARGIN, VP_RUN_CELLS, VP_CLASS_GRID_MARGIN)));
}

/* Makes `filled` hold a box, which must fit the grid. Without memory the view fails. */
void vp_class_grid_fill(vp_class_grid *grid, vp_box local);

/* The class of any cell, within the grid or not. It looks at no new chunk: it is false if the view has not seen that of
 * the cell. */
bool vp_class_grid_peek(vp_class_grid *grid, vp_pos local, uint8_t *cell_class);

#endif
