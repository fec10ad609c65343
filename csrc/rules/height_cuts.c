#include "rules/height_cuts.h"

/* Sets of heights within a cell, with a bit for each sixteenth. */
typedef struct {
  uint32_t feet, ceilings;
  bool has_panels, by_width;
} height_sets;

static const height_sets OF_CUBES = {.feet = 1, .ceilings = 1};

static uint32_t height_bit(int32_t height) {
  return 1u << (height % VP_SIXTEENTHS);
}

/* Every height of one set less every height of another, modulo a cell. */
static uint32_t differences(uint32_t heights, uint32_t taken_off) {
  uint32_t two_cells = heights | heights << VP_SIXTEENTHS;
  uint32_t result = 0;
  for (uint32_t left = taken_off; left; left &= left - 1) {
    result |= two_cells >> vp_lowest_bit(left);
  }
  return result & UINT16_MAX;
}

static vp_height_cuts cuts_of(const vp_rules *rules, height_sets sets) {
  uint32_t ceilings = sets.has_panels ? sets.ceilings | sets.feet : sets.ceilings;
  return differences(differences(ceilings, sets.feet), rules->lifts) | (sets.by_width ? VP_WIDTH_CUT : 0);
}

static void add_shape(height_sets *sets, const vp_shape *shape) {
  sets->feet |= height_bit(shape->top);
  sets->ceilings |= height_bit(shape->bottom);
  for (int side = 0; side < VP_SIDES; side++) {
    sets->feet |= height_bit(shape->edge[side]);
    if (shape->panels[side].top) {
      sets->feet |= height_bit(shape->panels[side].top);
      sets->ceilings |= height_bit(shape->panels[side].bottom);
      sets->has_panels = true;
    }
  }
}

static void add_palette(height_sets *sets, const vp_traits *traits, vp_chunk_data data) {
  uint32_t count;
  const vp_material *palette = vp_chunk_data_palette(&data, &count);
  for (uint32_t i = 0; i < count; i++) {
    const vp_trait *trait = vp_trait_of(traits, palette[i]);
    sets->by_width |= vp_trait_is(trait, VP_TRAIT_BY_WIDTH);
    if (vp_trait_is(trait, VP_TRAIT_SHAPED)) {
      add_shape(sets, &trait->shape);
    }
  }
}

vp_height_cuts vp_height_cuts_of_cubes(const vp_rules *rules) {
  return cuts_of(rules, OF_CUBES);
}

vp_height_cuts vp_height_cuts_of_view(const vp_rules *rules, const vp_traits *traits, const vp_view *view) {
  height_sets sets = OF_CUBES;
  if (vp_traits_have_shapes(traits)) {
    const vp_map *chunks = &view->chunks;
    uint32_t cursor = 0;
    for (const vp_view_chunk *seen = vp_map_next(chunks, &cursor); seen; seen = vp_map_next(chunks, &cursor)) {
      add_palette(&sets, traits, seen->data);
    }
  } else {
    /* Among cubes a build looks at fewer chunks than a narrower body's would. */
    sets.by_width = (traits->any_flags >> VP_TRAIT_BY_WIDTH) & 1;
  }
  return cuts_of(rules, sets);
}
