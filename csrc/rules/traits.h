/* The materials as one agent sees them: its overrides applied, and only the tags that its rules test.
 * A table that has a second owner never changes. */
#ifndef VP_RULES_TRAITS_H
#define VP_RULES_TRAITS_H

#include "rules/rules.h"
#include "world/world.h"

/* Atoms that no rule names, after the standard tags' bits in a trait's flags. */
enum {
  VP_TRAIT_STOPS = VP_STANDARD_TAGS, /* a full solid, or void: a move that looks down ends above it */
  VP_TRAIT_SHAPED,
  VP_TRAIT_NEEDS_CELL_EVAL, /* cells near it cannot be judged on bit planes */
  VP_TRAIT_PRICED           /* it changes the cost of a move */
};

/* Two materials that no rule can tell apart have the same bytes here. */
typedef struct {
  uint32_t flags, cost, dig;
  vp_shape shape;
  uint8_t padding; /* named, so that it is zeroed and compares equal */
} vp_trait;

typedef struct {
  vp_refs refs;
  uint32_t count, words;
  uint64_t redefinitions; /* the world's, when this was made */
  uint32_t any_flags;     /* of all its materials together */
  uint32_t cheapest_cell, cheapest_floor;
  uint64_t *own_tags;                    /* `words` for each material: the atoms past the standard tags */
  struct vp_predicate_table *predicates; /* in those of a kind */
  vp_trait items[];
} vp_traits;

static inline bool vp_trait_is(const vp_trait *trait, uint32_t flag) {
  return trait->flags >> flag & 1;
}
/* A material that is newer than the table is seen as unloaded; whoever reads one is out of date anyway. */
static inline vp_material vp_known_material(const vp_traits *traits, vp_material material) {
  return material < traits->count ? material : VP_UNKNOWN;
}
static inline const vp_trait *vp_trait_of(const vp_traits *traits, vp_material material) {
  return &traits->items[vp_known_material(traits, material)];
}

static inline bool vp_trait_has(const vp_traits *traits, const vp_trait *trait, uint32_t atom) {
  if (atom < VP_STANDARD_TAGS) {
    return vp_trait_is(trait, atom);
  }
  atom -= VP_STANDARD_TAGS;
  return traits->own_tags[(size_t)(trait - traits->items) * traits->words + atom / 64] >> atom % 64 & 1;
}

bool vp_traits_alike(const vp_traits *traits, vp_material a, vp_material b);
static inline bool vp_traits_current(const vp_traits *traits, const vp_world *world) {
  return traits && traits->count == world->materials.count && traits->redefinitions == world->redefinitions;
}
/* On the host's thread. Takes over what it can from `old`, which may be NULL. NULL without memory. */
vp_traits *vp_traits_make(vp_world *world, const vp_rules *rules, const vp_traits *old);
void vp_traits_release(vp_memory *memory, vp_traits *traits);
/* On the host's thread: whether a material has a tag for this agent. */
bool vp_agent_sees_tag(const vp_world *world, const vp_rules *rules, vp_material material, vp_symbol tag);

#endif
