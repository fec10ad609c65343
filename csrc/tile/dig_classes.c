#include "tile/dig_classes.h"

#include <string.h>

enum { DIG_CLASSES = 1 << VP_DIG_CLASS_BITS };

uint64_t vp_dig_classes_add(vp_dig_classes *classes, vp_tile_builder *builder, vp_pos offset) {
  const vp_view *view = builder->cell_eval.view;
  if (!vp_box_holds(view->dense_box, vp_box_shift(vp_chunk_box(builder->chunk), offset))) {
    return 0;
  }
  classes->row = view->dense_size.x;
  classes->slice = view->dense_size.x * view->dense_size.y;
  int32_t apart = offset.x + offset.y * classes->row + offset.z * classes->slice;
  uint32_t place = 0;
  while (place < classes->count && classes->offsets[place] != apart) {
    place++;
  }
  if (place == VP_DIG_CLASS_CELLS) {
    return 0;
  }
  if (place == classes->count) {
    classes->offsets[classes->count++] = apart;
  }
  return (uint64_t)(DIG_CLASSES - 1) << VP_DIG_CLASS_BITS * place;
}

bool vp_dig_classes_finish(vp_dig_classes *classes, vp_tile_builder *builder) {
  enum { RECALLED = 256 };
  const vp_view *view = builder->cell_eval.view;
  const vp_material *cells = view->dense.items;
  size_t size = (size_t)classes->slice * (size_t)view->dense_size.z;
  uint8_t *dig_classes = vp_plane_eval_take(&builder->plane_eval, size + 1);
  uint32_t times[DIG_CLASSES];
  uint32_t count = 0;
  uint32_t recent[RECALLED] = {0}; /* by material: (it + 1) * DIG CLASSES + its dig class */
  if (!dig_classes) {
    return false;
  }
  *dig_classes++ = 0; /* the first cell is compared with the one before it too */
  for (size_t i = 0; i < size; i++) {
    uint32_t *known = &recent[cells[i] % RECALLED];
    if (*known / DIG_CLASSES != cells[i] + 1u) {
      uint32_t time = vp_trait_of(builder->cell_eval.traits, cells[i])->dig;
      uint32_t dig_class = 0;
      while (dig_class < count && times[dig_class] != time) {
        dig_class++;
      }
      if (dig_class == DIG_CLASSES) {
        return false;
      }
      if (dig_class == count) {
        times[count++] = time;
      }
      *known = (cells[i] + 1u) * DIG_CLASSES + dig_class;
    }
    dig_classes[i] = *known % DIG_CLASSES;
  }
  vp_pos corner = vp_sub(builder->corner, view->dense_box.min);
  classes->dig_classes = dig_classes + (corner.x + corner.y * classes->row + corner.z * classes->slice);
  return true;
}

void vp_dig_classes_mark_changes(const vp_dig_classes *classes, vp_plane *run_starts) {
  for (int32_t row = 0; row < VP_CHUNK_ROWS; row++) {
    const uint8_t *first = classes->dig_classes + (row % VP_CHUNK * classes->row + row / VP_CHUNK * classes->slice);
    uint64_t halves[2] = {0};
    for (uint32_t i = 0; i < classes->count; i++) {
      uint64_t own[2];
      uint64_t before[2];
      memcpy(own, first + classes->offsets[i], sizeof own);
      memcpy(before, first + classes->offsets[i] - 1, sizeof before);
      halves[0] |= own[0] ^ before[0], halves[1] |= own[1] ^ before[1];
    }
    const uint8_t *differs = (const uint8_t *)halves;
    uint32_t bits = 1;
    for (int x = 1; x < VP_CHUNK; x++) {
      bits |= (uint32_t)(differs[x] != 0) << x;
    }
    run_starts->rows[row] |= (uint16_t)bits;
  }
}
