#include "tile/family.h"

/* ---- Members ---- */

static vp_family *find_family(const vp_profile *profile) {
  const vp_graph *graph = profile->world->graph;
  for (uint32_t i = 0; i < graph->profiles.count; i++) {
    const vp_profile *other = graph->profiles.items[i];
    if (vp_rules_of_one_family(&other->rules, &profile->rules)) {
      return other->family;
    }
  }
  return NULL;
}

bool vp_family_join(vp_profile *profile) {
  VP_ASSERT(!profile->family);
  vp_world *world = profile->world;
  vp_family *existing = find_family(profile);
  vp_family *family = existing ? existing : vp_alloc_zero(&world->memory, sizeof *family);
  if (!family) {
    return false;
  }

  vp_lock(world);
  bool joined = VP_PUSH(&world->memory, family->members, profile);
  vp_unlock(world);
  if (joined) {
    profile->family = family;
  } else if (!existing) {
    vp_free(&world->memory, family);
  }
  return joined;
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
  VP_DISCARD(memory, family->members);
  vp_free(memory, family);
}

static bool heights_alike(const vp_rules *a, const vp_rules *b, vp_height_cuts cuts) {
  return (cuts & vp_height_cuts_between(a->height, b->height)) == 0;
}

const vp_profile *vp_sibling_with_same_program(const vp_profile *profile) {
  const vp_family *family = find_family(profile);
  const vp_rules *rules = &profile->rules;
  for (uint32_t i = 0; family && i < family->members.count; i++) {
    const vp_profile *sibling = family->members.items[i];
    if (sibling != profile && vp_rules_same_ranges(&sibling->rules, rules) &&
        heights_alike(&sibling->rules, rules, vp_height_cuts_of_cubes(rules))) {
      return sibling;
    }
  }
  return NULL;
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
    if (sibling == profile || sibling->program_id != profile->program_id) {
      continue;
    }
    const vp_tile_entry *cached = vp_map_find(&sibling->tiles[backward], chunk);
    if (cached && cached->entry.value == VP_CACHED_VALID &&
        heights_alike(&sibling->rules, &profile->rules, cached->materials.height_cuts)) {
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
