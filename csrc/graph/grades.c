#include "graph/grades.h"

#include <string.h>

enum { GRADES = 1 << VP_GRADE_BITS };

uint64_t vp_grading_add(vp_grading *grading, vp_draft *draft, vp_pos offset) {
  const vp_view *view = draft->judge.view;
  if (!vp_box_holds(view->dense_box, vp_box_shift(vp_chunk_box(draft->chunk), offset))) return 0;
  grading->row = view->dense_size.x;
  grading->slice = view->dense_size.x * view->dense_size.y;
  int32_t apart = offset.x + offset.y * grading->row + offset.z * grading->slice;
  uint32_t place = 0;
  while (place < grading->count && grading->offsets[place] != apart) place++;
  if (place == VP_GRADED_CELLS) return 0;
  if (place == grading->count) grading->offsets[grading->count++] = apart;
  return (uint64_t)(GRADES - 1) << VP_GRADE_BITS * place;
}

bool vp_grading_finish(vp_grading *grading, vp_draft *draft) {
  enum { RECALLED = 256 };
  const vp_view *view = draft->judge.view;
  const vp_material *cells = view->dense.items;
  size_t size = (size_t)grading->slice * (size_t)view->dense_size.z;
  uint8_t *grades = vp_sieve_take(&draft->sieve, size + 1);
  uint32_t times[GRADES], count = 0, recent[RECALLED] = {0}; /* by material: (it + 1) * GRADES + its grade */
  if (!grades) return false;
  *grades++ = 0; /* the first cell is compared with the one before it too */
  for (size_t i = 0; i < size; i++) {
    uint32_t *known = &recent[cells[i] % RECALLED];
    if (*known / GRADES != cells[i] + 1u) {
      uint32_t time = vp_trait_of(draft->judge.traits, cells[i])->dig, grade = 0;
      while (grade < count && times[grade] != time) grade++;
      if (grade == GRADES) return false;
      if (grade == count) times[count++] = time;
      *known = (cells[i] + 1u) * GRADES + grade;
    }
    grades[i] = *known % GRADES;
  }
  vp_pos corner = vp_sub(draft->corner, view->dense_box.min);
  grading->grades = grades + (corner.x + corner.y * grading->row + corner.z * grading->slice);
  return true;
}

void vp_grading_mark_changes(const vp_grading *grading, vp_plane *varied) {
  for (int32_t row = 0; row < VP_CHUNK_ROWS; row++) {
    const uint8_t *first = grading->grades + (row % VP_CHUNK * grading->row + row / VP_CHUNK * grading->slice);
    uint64_t halves[2] = {0};
    for (uint32_t i = 0; i < grading->count; i++) {
      uint64_t own[2], before[2];
      memcpy(own, first + grading->offsets[i], sizeof own);
      memcpy(before, first + grading->offsets[i] - 1, sizeof before);
      halves[0] |= own[0] ^ before[0], halves[1] |= own[1] ^ before[1];
    }
    const uint8_t *differs = (const uint8_t *)halves;
    uint32_t bits = 1;
    for (int x = 1; x < VP_CHUNK; x++) bits |= (uint32_t)(differs[x] != 0) << x;
    varied->rows[row] |= (uint16_t)bits;
  }
}
