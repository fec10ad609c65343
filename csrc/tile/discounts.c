#include "tile/discounts.h"

enum { COLUMNS = VP_DISCOUNT_CACHE_SIDE * VP_DISCOUNT_CACHE_SIDE, WINDOW = 32 };

/* What is known of WINDOW chunks, one above another. */
struct vp_discount_column {
  vp_pos lowest;
  uint32_t plain; /* a bit for each, from the lowest up, that holds no discount */
};

typedef struct vp_discount_column column;

/* ---- The cache ---- */

static column *slot_of(const vp_profile *profile, int32_t x, int32_t z) {
  uint32_t across = (uint32_t)x % VP_DISCOUNT_CACHE_SIDE;
  uint32_t along = (uint32_t)z % VP_DISCOUNT_CACHE_SIDE;
  return &profile->discount_columns[across + VP_DISCOUNT_CACHE_SIDE * along];
}

/* The bits of those chunks from `low` to `high` that lie in the window. */
static uint32_t bits_between(const column *slot, int32_t low, int32_t high) {
  int32_t first = vp_max(low - slot->lowest.y, 0);
  int32_t last = vp_min(high - slot->lowest.y, WINDOW - 1);
  return first > last ? 0 : (UINT32_MAX >> (WINDOW - 1 - last)) & (UINT32_MAX << first);
}

static bool covers(const column *slot, vp_pos lowest, int32_t highest) {
  return slot->lowest.x == lowest.x && slot->lowest.z == lowest.z && slot->lowest.y <= lowest.y &&
         highest < slot->lowest.y + WINDOW;
}

static bool known_plain(const vp_profile *profile, vp_pos lowest, int32_t highest) {
  if (!profile->discount_columns) {
    return false;
  }
  const column *slot = slot_of(profile, lowest.x, lowest.z);
  return covers(slot, lowest, highest) && !(bits_between(slot, lowest.y, highest) & ~slot->plain);
}

static bool all_known_plain(vp_profile *profile, vp_box chunks) {
  bool known = true;
  vp_lock(profile->world);
  for (int32_t z = chunks.min.z; known && z <= chunks.max.z; z++) {
    for (int32_t x = chunks.min.x; known && x <= chunks.max.x; x++) {
      known = known_plain(profile, vp_at(x, chunks.min.y, z), chunks.max.y);
    }
  }
  vp_unlock(profile->world);
  return known;
}

/* The cache only saves time, so a small budget or a lack of memory does without it. */
static bool make_cache(vp_profile *profile) {
  vp_world *world = profile->world;
  size_t size = COLUMNS * sizeof(column);
  if (!profile->discount_columns && (world->budget == 0 || world->budget / VP_DISCOUNT_CACHE_BUDGET_DIVISOR >= size)) {
    profile->discount_columns = vp_alloc_zero(&world->memory, size);
  }
  return profile->discount_columns != NULL;
}

static void mark_plain(vp_profile *profile, vp_pos chunk) {
  column *slot = slot_of(profile, chunk.x, chunk.z);
  if (!covers(slot, chunk, chunk.y)) {
    *slot = (column){.lowest = vp_at(chunk.x, chunk.y - WINDOW / 2, chunk.z)};
  }
  slot->plain |= bits_between(slot, chunk.y, chunk.y);
}

/* The view has found no discount. An absent chunk may be given later, and another thread may have made a change. */
static void remember(vp_profile *profile, const vp_traits *traits, const vp_view *view) {
  vp_lock(profile->world);
  if (!view->assumption && vp_view_current(view) && vp_traits_current(traits, profile->world) && make_cache(profile)) {
    uint32_t cursor = 0;
    for (const vp_view_chunk *seen = vp_map_next(&view->chunks, &cursor); seen;
         seen = vp_map_next(&view->chunks, &cursor)) {
      if (!seen->absent) {
        mark_plain(profile, seen->entry.key);
      }
    }
  }
  vp_unlock(profile->world);
}

void vp_discounts_invalidate(vp_profile *profile, vp_box cells) {
  if (!profile->discount_columns) {
    return;
  }

  /* So many columns in a row reach every slot. */
  vp_box chunks = vp_box_chunks(cells);
  int32_t last_x = vp_min(chunks.max.x, chunks.min.x + VP_DISCOUNT_CACHE_SIDE - 1);
  int32_t last_z = vp_min(chunks.max.z, chunks.min.z + VP_DISCOUNT_CACHE_SIDE - 1);
  for (int32_t z = chunks.min.z; z <= last_z; z++) {
    for (int32_t x = chunks.min.x; x <= last_x; x++) {
      column *slot = slot_of(profile, x, z);
      slot->plain &= ~bits_between(slot, chunks.min.y, chunks.max.y);
    }
  }
}

void vp_discounts_forget(vp_profile *profile) {
  vp_free(&profile->world->memory, profile->discount_columns);
  profile->discount_columns = NULL;
}

/* ---- Reading chunks ---- */

static bool any_is_cheap(const vp_traits *traits, const vp_material *materials, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    if (vp_trait_of(traits, materials[i])->cost < VP_ONE) {
      return true;
    }
  }
  return false;
}

/* A palette may list materials that no cell has any more, and the answer must not depend on that. */
static bool has_cheap_cell(const vp_traits *traits, vp_chunk_data data) {
  uint32_t count;
  const vp_material *palette = vp_chunk_data_palette(&data, &count);
  if (!any_is_cheap(traits, palette, count)) {
    return false;
  }
  for (uint32_t row = 0; row < VP_CHUNK_ROWS; row++) {
    vp_material cells[VP_CHUNK];
    vp_chunk_data_unpack_row(data, row, cells);
    if (any_is_cheap(traits, cells, VP_CHUNK)) {
      return true;
    }
  }
  return false;
}

static bool has_cheap_zone(const vp_view *view, const vp_view_chunk *seen) {
  for (uint32_t i = 0; i < seen->zone_count; i++) {
    if (view->zones.items[seen->first_zone + i].cost < VP_ONE) {
      return true;
    }
  }
  return false;
}

static bool read_for_discount(vp_profile *profile, const vp_traits *traits, vp_view *view, vp_box chunks) {
  VP_EACH (chunk, chunks) {
    if (!view->assumption && all_known_plain(profile, (vp_box){chunk, chunk})) {
      continue;
    }
    const vp_view_chunk *seen = vp_view_chunk_at(view, chunk);
    if (!seen->askable && (has_cheap_zone(view, seen) || has_cheap_cell(traits, seen->data))) {
      return true;
    }
  }
  return false;
}

vp_status vp_find_discount(vp_build_context *context, const vp_traits *traits, vp_box chunks, bool *found) {
  vp_profile *profile = context->profile;
  *found = false;
  if (!context->assumption && all_known_plain(profile, chunks)) {
    return VP_OK;
  }

  vp_view *view = &context->scratch->view;
  vp_view_open(view, profile->world, context->round, true);
  vp_view_set_reader(view, profile->rules.can, context->assumption);
  context->builds++;
  *found = read_for_discount(profile, traits, view, chunks);

  vp_status status = VP_NO_MEMORY;
  if (!view->failed && *found) {
    status = VP_OK;
  } else if (!view->failed) {
    remember(profile, traits, view);
    status = vp_view_report(view, context->wanted);
  }
  vp_view_close(view);
  return status;
}
