/* Reads across move planes: which of them have a cell. */
#include "tile/tile_builder.h"

#include <string.h>

/* Where the transposed planes have the byte of a cell. */
static uint16_t byte_of(uint32_t cell) {
  const uint16_t probe = 0x100;
  return (uint16_t)((cell & 7) * sizeof(vp_plane) + 2 * (cell >> 4) + ((cell >> 3 & 1) ^ *(const uint8_t *)&probe));
}

uint64_t *vp_tile_builder_masks(vp_tile_builder *builder, const vp_plane *const *planes, uint32_t plane_count,
                                const uint16_t *cells, uint32_t count) {
  size_t words = plane_count ? (plane_count + 63) / 64 : 1;
  uint64_t *masks = vp_plane_eval_take(&builder->plane_eval, count * (words * sizeof *masks + sizeof(uint16_t)));
  if (!masks) {
    return NULL;
  }
  uint16_t *places = (uint16_t *)(masks + count * words);
  memset(masks, 0, count * words * sizeof *masks);
  for (size_t i = 0; i < count; i++) {
    places[i] = byte_of(cells[i]);
  }
  for (uint32_t first = 0; first < plane_count; first += 8) {
    const vp_plane *eight[8];
    bool some = false;
    for (uint32_t i = 0; i < 8; i++) {
      eight[i] = first + i < plane_count && planes[first + i] ? planes[first + i] : &vp_no_cells;
      some |= eight[i] != &vp_no_cells;
    }
    if (!some) {
      continue;
    }
    _Alignas(32) vp_plane turned[8];
    builder->plane_eval.kernels->transpose(turned, eight);
    uint64_t *mask = masks + first / 64;
    uint64_t weight = (uint64_t)1 << first % 64;
    for (size_t i = 0; i < count; i++) {
      mask[i * words] |= ((const uint8_t *)turned)[places[i]] * weight;
    }
  }
  return masks;
}

enum { UNPACKED_MARGIN = 6 };

vp_box vp_tile_builder_move_reach(const vp_tile_builder *builder, const vp_directed_move *directed_move, int32_t dy) {
  return vp_box_grow(vp_box_of(vp_at(0, 0, 0), vp_tile_builder_offset(builder, directed_move, dy)),
                     builder->profile->rules.end_reach);
}

static bool block_may_hold(const vp_tile_builder *builder, vp_chunk_data data, bool (*test)(const vp_trait *)) {
  uint32_t count;
  const vp_material *palette = vp_chunk_data_palette(&data, &count);
  for (uint32_t i = 0; i < count; i++) {
    if (test(vp_trait_of(builder->cell_eval.traits, palette[i]))) {
      return true;
    }
  }
  return false;
}

static bool bears_on(const vp_tile_builder *builder, vp_pos chunk, const vp_plane *cells) {
  if (cells == &vp_all_cells) {
    return true;
  }
  vp_box readers = vp_box_grow(vp_chunk_box(vp_sub(chunk, builder->chunk)), vp_box_mirror(builder->reach));
  return builder->plane_eval.kernels->touches(cells, vp_box_meet(readers, vp_chunk_box(vp_at(0, 0, 0))));
}

bool vp_tile_builder_may_hold(vp_tile_builder *builder, const vp_plane *cells, bool (*test)(const vp_trait *)) {
  vp_box chunks = vp_tile_builder_chunks(builder);
  VP_EACH (chunk, chunks) {
    if (bears_on(builder, chunk, cells) &&
        block_may_hold(builder, vp_view_chunk_at(builder->cell_eval.view, chunk)->data, test)) {
      return true;
    }
  }
  return false;
}

static bool is_unloaded(const vp_trait *trait) {
  return vp_trait_is(trait, VP_TAG_UNLOADED);
}

void vp_tile_builder_note_unknown(vp_tile_builder *builder, vp_box local, vp_box reach) {
  vp_view *view = builder->cell_eval.view;
  vp_box chunks = vp_box_chunks(vp_box_grow(vp_box_shift(local, builder->corner), reach));
  VP_EACH (chunk, chunks) {
    vp_view_chunk *view_chunk = vp_view_chunk_at(view, chunk);
    if (view_chunk->unknown || !block_may_hold(builder, view_chunk->data, is_unloaded)) {
      continue;
    }
    view_chunk->unknown = view->has_unknown = true;
    vp_view_want(view, view_chunk);
  }
}

void vp_tile_builder_unpack(vp_tile_builder *builder) {
  vp_box near = vp_box_meet(builder->reach, vp_box_around(vp_at(0, 0, 0), UNPACKED_MARGIN));
  if (!builder->cell_eval.view->dense_size.x) {
    vp_view_unpack(builder->cell_eval.view, vp_box_grow(vp_chunk_box(builder->chunk), near));
  }
}
