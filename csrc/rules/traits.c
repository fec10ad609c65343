#include "rules/traits.h"

#include <string.h>

#include "world/materials.h"

_Static_assert(sizeof(vp_trait) == 3 * sizeof(uint32_t) + sizeof(vp_shape) + 4, "traits are compared as bytes");

static bool override_applies(const vp_material_override *override, const vp_material_record *record,
                             vp_material material) {
  return material != VP_VOID && material != VP_UNKNOWN && material != VP_PLACED &&
         vp_material_has_tag(record, record->def.flags, override->tag);
}

/* A material's own flags, cost and dig time, after the agent's overrides. */
static vp_trait apply_overrides(const vp_rules *rules, const vp_material_record *record, vp_material material) {
  vp_trait trait = {
      .flags = record->def.flags, .cost = vp_fixed_factor(record->def.cost), .dig = vp_fixed(record->def.dig)};
  for (uint32_t i = 0; i < rules->material_overrides.count; i++) {
    const vp_material_override *override = &rules->material_overrides.items[i];
    if (!override_applies(override, record, material)) {
      continue;
    }
    trait.flags = (trait.flags & ~override->clear) | override->set;
    if (override->set & VP_DIGGABLE) {
      trait.dig = override->dig;
    }
    if (override->cost) {
      trait.cost = override->cost;
    }
  }

  if (material == VP_AIR) {
    trait.flags &= ~(uint32_t)VP_SOLID;
  }
  return trait;
}

/* `flags` are the material's after the overrides, and settle the standard tags. */
static bool has_tag(const vp_rules *rules, const vp_material_record *record, vp_material material, uint32_t flags,
                    vp_symbol tag) {
  if (vp_material_has_tag(record, flags, tag)) {
    return true;
  }
  if (tag < VP_STANDARD_TAGS) {
    return false;
  }

  for (uint32_t i = 0; i < rules->material_overrides.count; i++) {
    const vp_material_override *override = &rules->material_overrides.items[i];
    if (vp_list_has(override->tags, tag) && override_applies(override, record, material)) {
      return true;
    }
  }
  return false;
}

bool vp_agent_sees_tag(const vp_world *world, const vp_rules *rules, vp_material material, vp_symbol tag) {
  VP_ASSERT(material < world->materials.count);
  const vp_material_record *record = world->materials.items[material];
  return has_tag(rules, record, material, apply_overrides(rules, record, material).flags, tag);
}

/* A stair too steep for this agent is entered at its top. The risers are then cleared, so that they tell no two
 * materials apart. */
static vp_shape shape_for(const vp_rules *rules, const vp_material_record *record, uint32_t flags) {
  vp_shape shape = record->shape;
  if (flags & VP_DOOR) {
    shape = vp_shape_shut(shape);
  } else if (rules->width < VP_SIXTEENTHS) {
    shape = vp_shape_narrowed(shape, record->def.boxes, record->def.box_count, rules->width);
  }
  for (int side = 0; side < VP_SIDES; side++) {
    if (shape.riser[side] > rules->step) {
      shape.edge[side] = shape.top;
    }
    shape.riser[side] = 0;
  }
  return shape;
}

/* The standard tags that the agent's conditions name, and those that the evaluators test by themselves. */
static uint32_t standard_atoms_needed(const vp_rules *rules) {
  uint32_t always = VP_SOLID | (1u << VP_TAG_OPEN) | (1u << VP_TAG_VOID) | (1u << VP_TAG_UNLOADED);
  uint32_t needed = rules->standard_atoms_used | always;
  if (rules->margin) {
    needed |= VP_HAZARD;
  }
  if (vp_rules_make_edit(rules, VP_EDIT_DIG)) {
    needed |= VP_DIGGABLE;
  }
  if (rules->digs_wet || rules->places_wet) {
    needed |= VP_LIQUID;
  }
  if (vp_rules_make_edit(rules, VP_EDIT_OPEN)) {
    needed |= VP_DOOR;
  }
  return needed;
}

/* The VP_TRAIT_ bits of a trait that is otherwise complete. */
static uint32_t derived_flags(const vp_rules *rules, const vp_trait *trait, vp_material material) {
  bool cube = vp_shape_is_cube(&trait->shape);
  bool shaped = vp_trait_is(trait, VP_TAG_SOLID) && !cube;

  uint32_t flags = 0;
  if (cube || material == VP_VOID) {
    flags |= 1u << VP_TRAIT_STOPS;
  }
  if (shaped) {
    flags |= 1u << VP_TRAIT_SHAPED;
  }
  if (shaped || (rules->margin && vp_trait_is(trait, VP_TAG_HAZARD))) {
    flags |= 1u << VP_TRAIT_NEEDS_CELL_EVAL;
  }
  if (vp_shape_has_panels(&trait->shape)) {
    flags |= 1u << VP_TRAIT_PANELLED;
  }
  if (trait->cost > VP_ONE) {
    flags |= 1u << VP_TRAIT_COSTLY;
  }
  if (trait->cost != VP_ONE || trait->dig) {
    flags |= 1u << VP_TRAIT_PRICED;
  }
  return flags;
}

/* Also sets the material's bits in `own_tags`, which start as zeros. */
static vp_trait derive_trait(const vp_rules *rules, const vp_material_record *record, vp_material material,
                             uint64_t *own_tags) {
  vp_trait trait = apply_overrides(rules, record, material);
  uint32_t flags = trait.flags;

  /* The atoms below VP_TAG_OPEN are the material's flags themselves. */
  for (uint32_t atom = VP_TAG_OPEN; atom < rules->atoms.count; atom++) {
    if (!has_tag(rules, record, material, flags, rules->atoms.items[atom])) {
      continue;
    }
    if (atom < VP_STANDARD_TAGS) {
      trait.flags |= 1u << atom;
    } else {
      uint32_t bit = atom - VP_STANDARD_TAGS;
      own_tags[bit / 64] |= (uint64_t)1 << (bit % 64);
    }
  }
  trait.flags &= standard_atoms_needed(rules);

  bool can_dig = vp_rules_make_edit(rules, VP_EDIT_DIG) && (flags & VP_DIGGABLE) && (flags & VP_SOLID);
  if (!can_dig) {
    trait.dig = 0;
  }
  if (flags & VP_SOLID) {
    trait.shape = shape_for(rules, record, flags);
    bool by_width = vp_shape_depends_on_width(&record->shape, record->def.boxes, record->def.box_count);
    trait.flags |= (uint32_t)by_width << VP_TRAIT_BY_WIDTH;
  }
  trait.flags |= derived_flags(rules, &trait, material);
  return trait;
}

/* Takes the materials from `first` on into what is known of all. */
static void summarize(vp_traits *traits, uint32_t first) {
  for (uint32_t i = first; i < traits->count; i++) {
    const vp_trait *trait = &traits->items[i];
    uint32_t *cheapest = vp_trait_is(trait, VP_TAG_SOLID) ? &traits->cheapest_floor : &traits->cheapest_cell;
    if (trait->cost < *cheapest) {
      *cheapest = trait->cost;
    }
    traits->any_flags |= trait->flags;
  }
}

static void add_liquid_traits(vp_traits *traits) {
  vp_trait *liquids = traits->items + traits->count;
  liquids[VP_PLAIN_LIQUID] = (vp_trait){.flags = VP_LIQUID, .cost = VP_ONE};
  liquids[VP_SHALLOW_LIQUID] = (vp_trait){.flags = VP_LIQUID | 1u << VP_TAG_OPEN, .cost = VP_ONE};
  liquids[VP_HARMFUL_LIQUID] = (vp_trait){.flags = VP_LIQUID | VP_HAZARD, .cost = VP_ONE};
}

vp_traits *vp_traits_make(vp_world *world, const vp_rules *rules, const vp_traits *old) {
  VP_ASSERT(rules->atoms.count >= VP_STANDARD_TAGS);
  uint32_t count = world->materials.count;
  uint32_t words = (rules->atoms.count - VP_STANDARD_TAGS + 63) / 64;
  size_t material_size = sizeof(vp_trait) + words * sizeof(uint64_t);
  vp_traits *traits = vp_alloc_zero(&world->memory, sizeof *traits + (count + VP_LIQUID_TRAITS) * material_size);
  if (!traits) {
    return NULL;
  }

  atomic_init(&traits->refs, 1);
  traits->count = count;
  traits->words = words;
  traits->redefinitions = world->redefinitions;
  traits->cheapest_cell = VP_ONE;
  traits->cheapest_floor = VP_ONE;
  traits->own_tags = (uint64_t *)(void *)(traits->items + count + VP_LIQUID_TRAITS);

  uint32_t kept = 0;
  if (old && old->redefinitions == world->redefinitions) {
    VP_ASSERT(old->count <= count && old->words == words);
    kept = old->count;
    traits->any_flags = old->any_flags;
    traits->cheapest_cell = old->cheapest_cell;
    traits->cheapest_floor = old->cheapest_floor;
    memcpy(traits->items, old->items, kept * sizeof(vp_trait));
    memcpy(traits->own_tags, old->own_tags, (size_t)kept * words * sizeof(uint64_t));
  }
  for (uint32_t i = kept; i < count; i++) {
    uint64_t *own_tags = traits->own_tags + (size_t)i * words;
    traits->items[i] = derive_trait(rules, world->materials.items[i], (vp_material)i, own_tags);
  }
  summarize(traits, kept);
  add_liquid_traits(traits);
  return traits;
}

void vp_traits_release(vp_memory *memory, vp_traits *traits) {
  if (!traits) {
    return;
  }
  if (vp_release(&traits->refs)) {
    vp_free(memory, traits->predicates);
    vp_free(memory, traits);
  }
}

bool vp_palette_has(const vp_traits *traits, vp_chunk_data data, uint32_t flag) {
  if (!(traits->any_flags >> flag & 1)) {
    return false;
  }
  uint32_t count;
  const vp_material *palette = vp_chunk_data_palette(&data, &count);
  for (uint32_t i = 0; i < count; i++) {
    if (vp_trait_is(vp_trait_of(traits, palette[i]), flag)) {
      return true;
    }
  }
  return false;
}

bool vp_traits_alike(const vp_traits *traits, vp_material a, vp_material b) {
  if (a == b) {
    return true;
  }
  if (a >= traits->count || b >= traits->count) {
    return false;
  }

  const uint64_t *tags_of_a = traits->own_tags + (size_t)a * traits->words;
  const uint64_t *tags_of_b = traits->own_tags + (size_t)b * traits->words;
  return memcmp(&traits->items[a], &traits->items[b], sizeof(vp_trait)) == 0 &&
         memcmp(tags_of_a, tags_of_b, traits->words * sizeof(uint64_t)) == 0;
}
