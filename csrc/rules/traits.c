#include "rules/traits.h"

#include <string.h>

#include "world/materials.h"

_Static_assert(sizeof(vp_trait) == 3 * sizeof(uint32_t) + sizeof(vp_shape) + 1, "traits are compared as bytes");

static bool applies(const vp_material_override *material_override, const vp_material_record *record,
                    vp_material material) {
  return material != VP_VOID && material != VP_UNKNOWN && material != VP_PLACED &&
         vp_material_has_tag(record, record->def.flags, material_override->tag);
}

static vp_trait amended(const vp_rules *rules, const vp_material_record *record, vp_material material) {
  vp_trait trait = {
      .flags = record->def.flags, .cost = vp_fixed_factor(record->def.cost), .dig = vp_fixed(record->def.dig)};
  for (uint32_t i = 0; i < rules->material_overrides.count; i++) {
    const vp_material_override *material_override = &rules->material_overrides.items[i];
    if (!applies(material_override, record, material)) {
      continue;
    }
    trait.flags = (trait.flags & ~material_override->clear) | material_override->set;
    if (material_override->set & VP_DIGGABLE) {
      trait.dig = material_override->dig;
    }
    if (material_override->cost) {
      trait.cost = material_override->cost;
    }
  }
  if (material == VP_AIR) {
    trait.flags &= ~(uint32_t)VP_SOLID;
  }
  return trait;
}

static bool has_tag(const vp_rules *rules, const vp_material_record *record, vp_material material, uint32_t flags,
                    vp_symbol tag) {
  if (vp_material_has_tag(record, flags, tag)) {
    return true;
  }
  for (uint32_t i = 0; tag >= VP_STANDARD_TAGS && i < rules->material_overrides.count; i++) {
    if (vp_list_has(rules->material_overrides.items[i].tags, tag) &&
        applies(&rules->material_overrides.items[i], record, material)) {
      return true;
    }
  }
  return false;
}

bool vp_agent_sees_tag(const vp_world *world, const vp_rules *rules, vp_material material, vp_symbol tag) {
  const vp_material_record *record = world->materials.items[material];
  return has_tag(rules, record, material, amended(rules, record, material).flags, tag);
}

/* A stair too steep for this agent's step is entered at its top. */
static vp_shape shape_for(const vp_rules *rules, const vp_material_record *record, uint32_t flags) {
  vp_shape shape = flags & VP_DOOR ? vp_shape_shut(record->shape) : record->shape;
  for (int side = 0; side < VP_SIDES; side++) {
    if (shape.riser[side] > rules->step) {
      shape.edge[side] = shape.top;
    }
    shape.riser[side] = 0;
  }
  return shape;
}

static uint32_t standard_atoms_needed(const vp_rules *rules) {
  uint32_t needed =
      rules->standard_atoms_used | VP_SOLID | 1u << VP_TAG_OPEN | 1u << VP_TAG_VOID | 1u << VP_TAG_UNLOADED;
  if (rules->margin) {
    needed |= VP_HAZARD;
  }
  if (rules->edits >> VP_EDIT_DIG & 1) {
    needed |= VP_DIGGABLE;
  }
  if (rules->edits >> VP_EDIT_OPEN & 1) {
    needed |= VP_DOOR;
  }
  return needed;
}

static vp_trait derive(const vp_rules *rules, const vp_material_record *record, vp_material material,
                       uint64_t *own_tags) {
  vp_trait trait = amended(rules, record, material);
  uint32_t flags = trait.flags;
  for (uint32_t atom = VP_TAG_OPEN; atom < rules->atoms.count; atom++) {
    if (!has_tag(rules, record, material, flags, rules->atoms.items[atom])) {
      continue;
    }
    if (atom < VP_STANDARD_TAGS) {
      trait.flags |= 1u << atom;
    } else {
      own_tags[(atom - VP_STANDARD_TAGS) / 64] |= (uint64_t)1 << (atom - VP_STANDARD_TAGS) % 64;
    }
  }
  trait.flags &= standard_atoms_needed(rules);
  if (!(rules->edits >> VP_EDIT_DIG & 1) || !(flags & VP_DIGGABLE) || !(flags & VP_SOLID)) {
    trait.dig = 0;
  }
  if (flags & VP_SOLID) {
    trait.shape = shape_for(rules, record, flags);
  }
  bool cube = vp_shape_is_cube(&trait.shape), shaped = flags & VP_SOLID && !cube;
  trait.flags |= (uint32_t)(cube || material == VP_VOID) << VP_TRAIT_STOPS | (uint32_t)shaped << VP_TRAIT_SHAPED;
  trait.flags |= (uint32_t)(shaped || (rules->margin && flags & VP_HAZARD)) << VP_TRAIT_NEEDS_CELL_EVAL;
  trait.flags |= (uint32_t)(trait.cost != VP_ONE || trait.dig) << VP_TRAIT_PRICED;
  return trait;
}

static void summarize(vp_traits *traits) {
  traits->cheapest_cell = traits->cheapest_floor = VP_ONE;
  for (uint32_t i = 0; i < traits->count; i++) {
    const vp_trait *trait = &traits->items[i];
    uint32_t *cheapest = vp_trait_is(trait, VP_TAG_SOLID) ? &traits->cheapest_floor : &traits->cheapest_cell;
    if (trait->cost < *cheapest) {
      *cheapest = trait->cost;
    }
    traits->any_flags |= trait->flags;
  }
}

vp_traits *vp_traits_make(vp_world *world, const vp_rules *rules, const vp_traits *old) {
  uint32_t count = world->materials.count;
  uint32_t words = (rules->atoms.count - VP_STANDARD_TAGS + 63) / 64;
  vp_traits *traits =
      vp_alloc_zero(&world->memory, sizeof *traits + count * (sizeof(vp_trait) + words * sizeof(uint64_t)));
  if (!traits) {
    return NULL;
  }
  atomic_init(&traits->refs, 1);
  traits->count = count;
  traits->words = words;
  traits->redefinitions = world->redefinitions;
  traits->own_tags = (uint64_t *)(void *)(traits->items + count);
  uint32_t kept = old && old->redefinitions == world->redefinitions ? old->count : 0;
  if (kept) {
    memcpy(traits->items, old->items, kept * sizeof(vp_trait));
    memcpy(traits->own_tags, old->own_tags, (size_t)kept * words * sizeof(uint64_t));
  }
  for (uint32_t i = kept; i < count; i++) {
    traits->items[i] = derive(rules, world->materials.items[i], (vp_material)i, traits->own_tags + (size_t)i * words);
  }
  summarize(traits);
  return traits;
}

void vp_traits_release(vp_memory *memory, vp_traits *traits) {
  if (!traits || !vp_release(&traits->refs)) {
    return;
  }
  vp_free(memory, traits->predicates);
  vp_free(memory, traits);
}

bool vp_traits_alike(const vp_traits *traits, vp_material a, vp_material b) {
  if (a == b) {
    return true;
  }
  if (a >= traits->count || b >= traits->count || memcmp(&traits->items[a], &traits->items[b], sizeof(vp_trait)) != 0) {
    return false;
  }
  return !memcmp(traits->own_tags + (size_t)a * traits->words, traits->own_tags + (size_t)b * traits->words,
                 traits->words * sizeof(uint64_t));
}
