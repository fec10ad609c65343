/* Which bodies' sizes a set of materials can tell apart.
 *
 * The evaluators use the height in one way only: they compare the top of the body, which is feet + lift + height, with
 * a ceiling. Feet are at a cell's bottom, or on the top or an edge of a shape or a panel. A ceiling is a cell's
 * boundary, the bottom of a shape or a panel, or, across a panel, the feet on its other side. Two heights therefore get
 * the same answers everywhere unless some ceiling - feet - lift lies between them. That is a cut. Whole cells do not
 * matter, so a set of cuts is one bit for each sixteenth. One more stands for all that depends on the width. */
#ifndef VP_RULES_HEIGHT_CUTS_H
#define VP_RULES_HEIGHT_CUTS_H

#include "rules/traits.h"
#include "world/view.h"

/* Bit n is set if a body that is n sixteenths above whole cells may fare otherwise than one that is n + 1 above. */
typedef uint32_t vp_height_cuts;

enum { VP_WIDTH_CUT = 1 << VP_SIXTEENTHS };

/* The cuts where there are no shapes. */
vp_height_cuts vp_height_cuts_of_cubes(const vp_rules *rules);

/* The cuts among all the materials in the palettes of the chunks that a view has seen. */
vp_height_cuts vp_height_cuts_of_view(const vp_rules *rules, const vp_traits *traits, const vp_view *view);

/* The cuts that would tell two heights apart. Both must take the same number of cells. */
static inline vp_height_cuts vp_height_cuts_between(int32_t a, int32_t b) {
  VP_ASSERT(vp_div16(a - 1) == vp_div16(b - 1));
  int32_t whole_cells = vp_div16(a - 1) * VP_SIXTEENTHS;
  uint32_t below_a = (1u << (a - whole_cells)) - 1;
  uint32_t below_b = (1u << (b - whole_cells)) - 1;
  return (vp_height_cuts)(below_a ^ below_b);
}

/* The cuts that would tell two siblings apart. */
static inline vp_height_cuts vp_cuts_between_bodies(const vp_rules *a, const vp_rules *b) {
  return vp_height_cuts_between(a->height, b->height) | (a->width != b->width ? VP_WIDTH_CUT : 0);
}

#endif
