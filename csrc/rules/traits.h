/* The materials as one agent sees them, in a look-up table: its overrides applied, and only the tags that its rules
 * test. An edit that swaps two materials with equal traits therefore changes nothing for that agent.
 *
 * The table is reference-counted, and never changes once it has a second owner, so workers read it without a lock. */
#ifndef VP_RULES_TRAITS_H
#define VP_RULES_TRAITS_H

#include "rules/rules.h"
#include "world/world.h"

/* Flags that no rule names. Their bits follow those of the standard tags. */
enum {
  VP_TRAIT_STOPS = VP_STANDARD_TAGS, /* a full solid, or void: a move that scans down ends above it */
  VP_TRAIT_SHAPED,                   /* a solid that is not a full cube */
  VP_TRAIT_NEEDS_CELL_EVAL,          /* cells near it cannot be evaluated on bit planes */
  VP_TRAIT_PRICED,                   /* it changes the cost of a move */
  VP_TRAIT_COSTLY,                   /* its factor is above 1 */
  VP_TRAIT_PANELLED,                 /* its shape has panels */
  VP_TRAIT_BY_WIDTH                  /* a body of another width might meet it otherwise */
};

/* Two materials that no rule can tell apart have the same bytes here. */
typedef struct {
  uint32_t flags, cost, dig;
  vp_shape shape;
  uint8_t padding[4]; /* named, so that it is zeroed and compares equal */
} vp_trait;

typedef struct {
  vp_refs refs;
  uint32_t count;                         /* of materials */
  uint32_t words;                         /* of `own_tags`, for each material */
  uint64_t redefinitions;                 /* the world's, when this was made */
  uint32_t any_flags;                     /* of all its materials together */
  uint32_t cheapest_cell, cheapest_floor; /* the least factors of open and of solid materials; at most VP_ONE */
  uint64_t *own_tags;                     /* a bit for each atom past the standard tags */
  struct vp_predicate_table *predicates;  /* only in a profile's traits */
  vp_trait items[];
} vp_traits;

/* After the materials, a table has the traits of a liquid that is no material: the rest of a waterlogged shape's cell,
 * or what fills a cell that is dug. It is shallow, and then open too, if the feet rest on that shape. */
enum { VP_PLAIN_LIQUID, VP_SHALLOW_LIQUID, VP_HARMFUL_LIQUID, VP_LIQUID_TRAITS };

static inline const vp_trait *vp_liquid_trait(const vp_traits *traits, uint32_t kind) {
  VP_ASSERT(kind < VP_LIQUID_TRAITS);
  return &traits->items[traits->count + kind];
}

/* On the host's thread. It copies what it can from `old`, which may be NULL. NULL without memory. */
vp_traits *vp_traits_make(vp_world *world, const vp_rules *rules, const vp_traits *old);
void vp_traits_release(vp_memory *memory, vp_traits *traits);

/* Whether there is a table, and no material has been defined or redefined since it was made. */
static inline bool vp_traits_current(const vp_traits *traits, const vp_world *world) {
  return traits && traits->count == world->materials.count && traits->redefinitions == world->redefinitions;
}

/* A material that is newer than the table is seen as unloaded; whoever reads one is out of date anyway. */
static inline vp_material vp_known_material(const vp_traits *traits, vp_material material) {
  return material < traits->count ? material : VP_UNKNOWN;
}

static inline const vp_trait *vp_trait_of(const vp_traits *traits, vp_material material) {
  return &traits->items[vp_known_material(traits, material)];
}

/* `flag` is a standard tag or a VP_TRAIT_ number. */
static inline bool vp_trait_is(const vp_trait *trait, uint32_t flag) {
  return (trait->flags >> flag) & 1;
}

/* Whether any material is a partial block, whether or not a cell holds it. */
static inline bool vp_traits_have_shapes(const vp_traits *traits) {
  return (traits->any_flags >> VP_TRAIT_SHAPED) & 1;
}

static inline bool vp_traits_have_panels(const vp_traits *traits) {
  return (traits->any_flags >> VP_TRAIT_PANELLED) & 1;
}

/* `trait` must be one of the table's own items. */
static inline bool vp_trait_has(const vp_traits *traits, const vp_trait *trait, uint32_t atom) {
  if (atom < VP_STANDARD_TAGS) {
    return vp_trait_is(trait, atom);
  }

  size_t material = (size_t)(trait - traits->items);
  uint32_t bit = atom - VP_STANDARD_TAGS;
  VP_ASSERT(material < traits->count + VP_LIQUID_TRAITS && bit / 64 < traits->words);
  return (traits->own_tags[material * traits->words + bit / 64] >> (bit % 64)) & 1;
}

/* Whether any material in a chunk's palette has a standard tag or a VP_TRAIT_ flag. */
bool vp_palette_has(const vp_traits *traits, vp_chunk_data data, uint32_t flag);

/* Whether no rule of the agent can tell two materials apart. */
bool vp_traits_alike(const vp_traits *traits, vp_material a, vp_material b);

/* On the host's thread: whether a material has a tag for this agent, even one that its rules do not test. */
bool vp_agent_sees_tag(const vp_world *world, const vp_rules *rules, vp_material material, vp_symbol tag);

#endif
