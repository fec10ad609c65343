#include "tile/dig_classes.h"

#include <string.h>

enum { CLASS_COUNT = 1 << VP_DIG_CLASS_BITS, NO_CLASS = CLASS_COUNT };

uint64_t vp_dig_classes_add(vp_dig_classes *classes, vp_tile_builder *builder, vp_pos offset) {
  const vp_view *view = builder->cell_eval.view;
  if (!vp_box_holds(view->dense_box, vp_box_shift(vp_chunk_box(builder->chunk), offset))) {
    return 0;
  }
  classes->y_stride = view->dense_size.x;
  classes->z_stride = view->dense_size.x * view->dense_size.y;

  int32_t array_offset = vp_dig_classes_offset(classes, offset);
  uint32_t index = 0;
  while (index < classes->offset_count && classes->offsets[index] != array_offset) {
    index++;
  }
  if (index == VP_DIG_CLASS_CELLS) {
    return 0;
  }
  if (index == classes->offset_count) {
    classes->offsets[index] = array_offset;
    classes->offset_count++;
  }
  return (uint64_t)(CLASS_COUNT - 1) << (VP_DIG_CLASS_BITS * index);
}

/* The distinct dig times that have been met, by class. */
typedef struct {
  uint32_t times[CLASS_COUNT];
  uint32_t count;
} time_table;

/* NO_CLASS if the time is new and the table is full. */
static uint32_t class_of_time(time_table *table, uint32_t time) {
  for (uint32_t i = 0; i < table->count; i++) {
    if (table->times[i] == time) {
      return i;
    }
  }
  if (table->count == CLASS_COUNT) {
    return NO_CLASS;
  }
  table->times[table->count] = time;
  table->count++;
  return table->count - 1;
}

/* An entry of the cache from materials to classes. */
typedef struct {
  uint32_t material, dig_class;
} cached_class;

/* False if there are too many distinct dig times. */
static bool classify_materials(const vp_traits *traits, const vp_material *materials, size_t count, uint8_t *out) {
  time_table table = {0};

  /* No material has all 32 bits set, so this empties the cache. */
  cached_class cache[VP_DIG_CLASS_CACHE_SIZE];
  memset(cache, UINT8_MAX, sizeof cache);

  for (size_t i = 0; i < count; i++) {
    vp_material material = materials[i];
    cached_class *cached = &cache[material % VP_DIG_CLASS_CACHE_SIZE];
    if (cached->material != material) {
      uint32_t dig_class = class_of_time(&table, vp_trait_of(traits, material)->dig);
      if (dig_class == NO_CLASS) {
        return false;
      }
      *cached = (cached_class){material, dig_class};
    }
    out[i] = (uint8_t)cached->dig_class;
  }
  return true;
}

bool vp_dig_classes_finish(vp_dig_classes *classes, vp_tile_builder *builder) {
  VP_ASSERT(classes->offset_count > 0);
  const vp_view *view = builder->cell_eval.view;
  size_t count = (size_t)classes->z_stride * (size_t)view->dense_size.z;

  /* One byte of padding comes first, since the first cell too is compared with the one before it. */
  uint8_t *padded = vp_plane_eval_take(&builder->plane_eval, 1 + count);
  if (!padded) {
    return false;
  }
  padded[0] = 0;
  uint8_t *of_cell = padded + 1;
  if (!classify_materials(builder->cell_eval.traits, view->dense.items, count, of_cell)) {
    return false;
  }

  vp_pos corner = vp_sub(builder->corner, view->dense_box.min);
  classes->at_corner = of_cell + vp_dig_classes_offset(classes, corner);
  return true;
}

void vp_dig_classes_mark_changes(const vp_dig_classes *classes, vp_plane *run_starts) {
  for (uint32_t row = 0; row < VP_CHUNK_ROWS; row++) {
    const uint8_t *at_row = classes->at_corner + vp_dig_classes_offset(classes, vp_local(VP_CHUNK * row));

    /* A row's 16 classes are compared with their predecessors all at once, as two words. */
    uint64_t differences[2] = {0};
    for (uint32_t i = 0; i < classes->offset_count; i++) {
      uint64_t own[2];
      uint64_t before[2];
      memcpy(own, at_row + classes->offsets[i], sizeof own);
      memcpy(before, at_row + classes->offsets[i] - 1, sizeof before);
      differences[0] |= own[0] ^ before[0];
      differences[1] |= own[1] ^ before[1];
    }

    const uint8_t *difference_at = (const uint8_t *)differences;
    uint32_t changes = 1;
    for (int x = 1; x < VP_CHUNK; x++) {
      uint32_t differs = difference_at[x] != 0;
      changes |= differs << x;
    }
    run_starts->rows[row] |= (uint16_t)changes;
  }
}
