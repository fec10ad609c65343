/* A family is the profiles whose rules differ only in the body's height, within a cell, and in how far their moves rise
 * and fall. Its members are siblings. Their directed moves have the same numbers, so one's tile means the same to all,
 * and with a tile they share its regions, clusters and superclusters.
 *
 * - Siblings whose moves have the same ranges share one program, unless cubes tell their heights apart.
 * - Such a sibling's valid tile is adopted without a build, if no shape that it was made from tells the heights apart.
 *   That is decided chunk by chunk, by the height cuts in the cache's entry.
 * - Any other tile is built, and is then dropped for an equal one if a sibling has that.
 * - Each profile keeps its own entries, and each hears of every change, so siblings depend on each other in no way.
 * - The host's thread changes the list of members, with the world's lock held. The data is in profile.h. */
#ifndef VP_TILE_FAMILY_H
#define VP_TILE_FAMILY_H

#include "tile/profile.h"

/* ---- Members ---- */

/* Adds a complete profile to the family of a sibling in the graph, or to a new one. False without memory. */
bool vp_family_join(vp_profile *profile);

/* With the lock held. The last member frees the family. */
void vp_family_leave(vp_profile *profile);

/* Another profile in the graph whose program and traits are also right for this one, or NULL. */
const vp_profile *vp_sibling_with_same_program(const vp_profile *profile);

/* With the lock held: releases the tiles of one box that the family shares among chunks. */
void vp_family_forget_shared_tiles(vp_memory *memory, vp_family *family);

/* ---- Siblings' tiles. The lock must be held, and the results are borrowed. ---- */

/* A sibling's valid entry whose tile is the one that this profile would build, or NULL. */
const vp_tile_entry *vp_family_adoptable_entry(const vp_profile *profile, vp_pos chunk, bool backward);

/* A tile that a sibling has cached for the chunk, and that can serve in place of `built`; or NULL. */
vp_tile *vp_family_equal_tile(const vp_profile *profile, vp_pos chunk, bool backward, const vp_tile *built);

#endif
