#include "tile/tile_builder.h"

#include <string.h>

#include "base/tuning.h"

void vp_tile_builder_merge_equal_types(vp_tile_builder *builder) {
  if (!builder->mixed_types || builder->node_count == 0) {
    return;
  }
  builder->type = builder->types[builder->cells[0]];
  uint8_t differences = 0;
  for (uint32_t node = 1; node < builder->node_count; node++) {
    differences |= builder->types[builder->cells[node]] ^ builder->type;
  }
  builder->mixed_types = differences != 0;
}

vp_box vp_tile_builder_move_reach(const vp_tile_builder *builder, const vp_directed_move *move, int32_t dy) {
  vp_box ends = vp_box_of(vp_at(0, 0, 0), vp_move_offset(move, dy, builder->backward));
  return vp_box_grow(ends, builder->profile->rules.end_reach);
}

bool vp_tile_builder_link(const vp_tile_builder *builder, const vp_tile *tile, uint32_t index, vp_off_grid_link *link) {
  const vp_directed_link *given = &builder->scratch->directed_links.items[index];
  vp_pos own_end = builder->backward ? given->to : given->from;
  vp_pos far_end = builder->backward ? given->from : given->to;
  uint32_t node = vp_node_at(tile, vp_index_of(own_end));
  *link = (vp_off_grid_link){.far = far_end, .node = node, .cost = given->cost, .action = given->action};
  return node != VP_NO_NODE && vp_node_needs_no_edit(&builder->profile->rules, tile, node);
}

bool vp_tile_builder_has_arc_into(const vp_tile_builder *builder, uint32_t node, vp_box cells) {
  const uint32_t *list = vp_tile_builder_arcs_of(builder, node);
  vp_pos pos = vp_local(builder->cells[node]);
  for (uint32_t i = 1; i <= list[0]; i++) {
    if (vp_box_has(cells, vp_add(pos, vp_arc_offset(&builder->scratch->arcs.items[list[i]])))) {
      return true;
    }
  }
  return false;
}

/* ---- The cells around the chunk ---- */

static bool palette_has(const vp_tile_builder *builder, vp_chunk_data data, bool (*test)(const vp_trait *)) {
  uint32_t count;
  const vp_material *palette = vp_chunk_data_palette(&data, &count);
  for (uint32_t i = 0; i < count; i++) {
    if (test(vp_trait_of(builder->cell_eval.traits, palette[i]))) {
      return true;
    }
  }
  return false;
}

vp_box vp_tile_builder_readers(const vp_tile_builder *builder, vp_pos chunk, vp_box reach) {
  vp_box relative = vp_chunk_box(vp_sub(chunk, builder->chunk));
  vp_box readers = vp_box_grow(relative, vp_box_mirror(reach));
  return vp_box_intersection(readers, vp_chunk_box(vp_at(0, 0, 0)));
}

bool vp_tile_builder_reaches(const vp_tile_builder *builder, const vp_plane *cells, vp_pos chunk) {
  return cells == &vp_all_cells ||
         builder->plane_eval.kernels->touches(cells, vp_tile_builder_readers(builder, chunk, builder->reach));
}

bool vp_tile_builder_may_hold(vp_tile_builder *builder, const vp_plane *cells, bool (*test)(const vp_trait *)) {
  vp_box chunks = vp_tile_builder_chunks(builder);
  VP_EACH (chunk, chunks) {
    if (!vp_tile_builder_reaches(builder, cells, chunk)) {
      continue;
    }
    vp_chunk_data data = vp_view_chunk_at(builder->cell_eval.view, chunk)->data;
    if (palette_has(builder, data, test)) {
      return true;
    }
  }
  return false;
}

void vp_tile_builder_unpack(vp_tile_builder *builder) {
  vp_view *view = builder->cell_eval.view;
  if (view->dense_size.x > 0) {
    return;
  }
  vp_box margin = vp_box_intersection(builder->reach, vp_box_around(vp_at(0, 0, 0), VP_TILE_UNPACKED_MARGIN));
  vp_view_unpack(view, vp_box_grow(vp_chunk_box(builder->chunk), margin));
}

static bool is_unloaded(const vp_trait *trait) {
  return vp_trait_is(trait, VP_TAG_UNLOADED);
}

void vp_tile_builder_note_unknown(vp_tile_builder *builder, vp_box local, vp_box reach) {
  vp_view *view = builder->cell_eval.view;
  vp_box cells_read = vp_box_grow(vp_box_shift(local, builder->corner), reach);
  vp_box chunks = vp_box_chunks(cells_read);
  VP_EACH (chunk, chunks) {
    vp_view_chunk *seen = vp_view_chunk_at(view, chunk);
    if (!seen->unknown && palette_has(builder, seen->data, is_unloaded)) {
      seen->unknown = true;
      view->has_unknown = true;
      vp_view_want(view, seen);
    }
  }
}

void vp_tile_builder_note_unknown_cell(vp_tile_builder *builder, uint32_t cell, vp_box reach) {
  vp_pos local = vp_local(cell);
  vp_plane_set(&builder->unknown_cells, cell);
  vp_tile_builder_note_unknown(builder, (vp_box){local, local}, reach);
}

/* ---- Move masks ----
 * Testing each plane for each cell would be slow. Instead a vector kernel transposes eight planes at a time, after
 * which a cell's bits in all eight are one byte. */

enum { PLANES_PER_BYTE = 8 };

/* 1 on a big-endian machine, and 0 on a little-endian one. */
static uint32_t low_byte_offset(void) {
  const uint16_t high_byte_only = 0x100;
  return *(const uint8_t *)&high_byte_only;
}

/* The offset of a cell's byte within eight transposed planes. */
static uint16_t transposed_offset(uint32_t cell) {
  uint32_t x = cell % VP_CHUNK;
  uint32_t row = cell / VP_CHUNK;
  uint32_t plane = x % PLANES_PER_BYTE;
  uint32_t byte_of_row = (x / PLANES_PER_BYTE) ^ low_byte_offset();
  return (uint16_t)(plane * sizeof(vp_plane) + row * sizeof(uint16_t) + byte_of_row);
}

uint64_t *vp_tile_builder_masks(vp_tile_builder *builder, const uint16_t *cells, uint32_t count) {
  size_t words = vp_move_mask_words(builder);
  size_t masks_size = count * words * sizeof(uint64_t);
  uint64_t *masks = vp_plane_eval_take(&builder->plane_eval, masks_size + count * sizeof(uint16_t));
  if (!masks) {
    return NULL;
  }
  memset(masks, 0, masks_size);

  uint16_t *offsets = (uint16_t *)(masks + count * words);
  for (size_t i = 0; i < count; i++) {
    offsets[i] = transposed_offset(cells[i]);
  }

  for (uint32_t first = 0; first < builder->move_count; first += PLANES_PER_BYTE) {
    const vp_plane *planes[PLANES_PER_BYTE];
    for (uint32_t i = 0; i < PLANES_PER_BYTE; i++) {
      planes[i] = first + i < builder->move_count ? builder->moves[first + i].cells : &vp_no_cells;
    }
    _Alignas(32) vp_plane transposed[PLANES_PER_BYTE];
    builder->plane_eval.kernels->transpose(transposed, planes);

    /* A multiplication puts each byte in its place, since a shift by a variable is slower on some processors. */
    const uint8_t *bytes = (const uint8_t *)transposed;
    uint64_t *word = masks + first / VP_MOVE_MASK_WORD_BITS;
    uint64_t first_bit = (uint64_t)1 << (first % VP_MOVE_MASK_WORD_BITS);
    for (size_t i = 0; i < count; i++) {
      word[i * words] |= bytes[offsets[i]] * first_bit;
    }
  }
  return masks;
}
