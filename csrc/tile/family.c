#include "tile/family.h"

#include "rules/compile.h"

/* ---- Members ---- */

static bool bodies_alike(const vp_rules *a, const vp_rules *b, vp_height_cuts cuts) {
  return (cuts & vp_cuts_between_bodies(a, b)) == 0;
}

static const vp_profile *find_sibling(const vp_graph *graph, const vp_rules *rules) {
  for (uint32_t i = 0; i < graph->profiles.count; i++) {
    const vp_profile *other = graph->profiles.items[i];
    if (vp_rules_equal_but_for_size(&other->rules, rules) &&
        bodies_alike(&other->rules, rules, vp_height_cuts_of_cubes(rules))) {
      return other;
    }
  }
  return NULL;
}

/* False without memory. */
static bool add_member(vp_family *family, vp_profile *profile) {
  vp_lock(profile->world);
  bool added = VP_PUSH(&profile->world->memory, family->members, profile);
  vp_unlock(profile->world);
  if (added) {
    profile->family = family;
  }
  return added;
}

static vp_status start_family(vp_profile *profile) {
  vp_world *world = profile->world;
  vp_family *family = vp_alloc_zero(&world->memory, sizeof *family);
  if (!family || !add_member(family, profile)) {
    vp_free(&world->memory, family);
    return VP_NO_MEMORY;
  }
  return vp_program_compile(world, &profile->rules, &profile->program);
}

vp_status vp_family_join(vp_profile *profile) {
  VP_ASSERT(!profile->family && !profile->traits);
  const vp_profile *sibling = find_sibling(profile->world->graph, &profile->rules);
  if (!sibling) {
    return start_family(profile);
  }
  if (!add_member(sibling->family, profile)) {
    return VP_NO_MEMORY;
  }

  /* Traits do not depend on the height either, and they hold the table of the program's predicates. */
  profile->program = sibling->program;
  if (sibling->rules.width == profile->rules.width) {
    profile->traits = sibling->traits;
    vp_retain(&profile->traits->refs);
  }
  return VP_OK;
}

void vp_family_leave(vp_profile *profile) {
  vp_memory *memory = &profile->world->memory;
  vp_family *family = profile->family;
  profile->family = NULL;

  uint32_t index = 0;
  while (family->members.items[index] != profile) {
    index++;
    VP_ASSERT(index < family->members.count);
  }
  family->members.count--;
  family->members.items[index] = family->members.items[family->members.count];
  if (family->members.count > 0) {
    return;
  }

  vp_family_forget_shared_tiles(memory, family);
  vp_tile_release(memory, family->empty);
  vp_program_free(memory, &profile->program);
  VP_DISCARD(memory, family->members);
  vp_free(memory, family);
}

void vp_family_forget_shared_tiles(vp_memory *memory, vp_family *family) {
  for (int i = 0; i < VP_SHARED_TILES; i++) {
    vp_tile_release(memory, family->shared[i]);
    family->shared[i] = NULL;
  }
}

/* ---- Siblings' tiles ---- */

const vp_tile_entry *vp_family_adoptable_entry(const vp_profile *profile, vp_pos chunk, bool backward) {
  const vp_family *family = profile->family;
  for (uint32_t i = 0; i < family->members.count; i++) {
    const vp_profile *sibling = family->members.items[i];
    const vp_tile_entry *cached = sibling == profile ? NULL : vp_map_find(&sibling->tiles[backward], chunk);
    if (cached && cached->entry.value == VP_CACHED_VALID &&
        bodies_alike(&sibling->rules, &profile->rules, cached->inputs.height_cuts)) {
      return cached;
    }
  }
  return NULL;
}

vp_tile *vp_family_equal_tile(const vp_profile *profile, vp_pos chunk, bool backward, const vp_tile *built) {
  const vp_family *family = profile->family;
  const vp_tile *last_compared = NULL; /* Most siblings have the same tile. */
  for (uint32_t i = 0; i < family->members.count; i++) {
    const vp_profile *sibling = family->members.items[i];
    const vp_tile_entry *cached = sibling == profile ? NULL : vp_map_find(&sibling->tiles[backward], chunk);
    if (!cached || cached->tile == last_compared) {
      continue;
    }
    if (vp_tiles_equal(cached->tile, built)) {
      return cached->tile;
    }
    last_compared = cached->tile;
  }
  return NULL;
}
