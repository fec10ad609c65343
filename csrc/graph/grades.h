/* The times that it takes to dig the cells round a node, packed into one number. Nodes with the same number and the
 * same moves have the same arcs, and in ragged ground that spares pricing most of them. */
#ifndef VP_GRAPH_GRADES_H
#define VP_GRAPH_GRADES_H

#include "graph/draft.h"

enum { VP_GRADE_BITS = 3, VP_GRADED_CELLS = 64 / VP_GRADE_BITS };

/* All zero at first. */
typedef struct {
  const uint8_t *grades; /* for each unpacked cell, from the chunk's corner: which of the distinct times is its own */
  int32_t row, slice;    /* from one grade to the next in y, and in z */
  int32_t offsets[VP_GRADED_CELLS];
  uint32_t count;
} vp_grading;

/* Takes in a cell, about the node, and gives its bits in the number; 0 if it is one too many, or is not unpacked. */
uint64_t vp_grading_add(vp_grading *grading, vp_draft *draft, vp_pos offset);
/* Grades the unpacked cells. False if they have too many distinct times, or without memory. */
bool vp_grading_finish(vp_grading *grading, vp_draft *draft);
/* Marks the cells whose number may differ from that of the cell before, which includes the first of each row. */
void vp_grading_mark_changes(const vp_grading *grading, vp_plane *varied);

static inline uint64_t vp_grades_round(const vp_grading *grading, uint32_t cell) {
  vp_pos at = vp_local(cell);
  const uint8_t *own = grading->grades + (at.x + at.y * grading->row + at.z * grading->slice);
  uint64_t grades = 0;
  for (uint32_t i = grading->count; i--;) grades = grades << VP_GRADE_BITS | own[grading->offsets[i]];
  return grades;
}

#endif
