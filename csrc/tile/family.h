/* A family is the profiles whose rules differ only in sizes that cubes cannot tell apart. Its members are siblings.
 * They share one program, and their directed moves have the same numbers, so one's tile means the same to all. With a
 * tile they share its regions, clusters and superclusters.
 *
 * - A sibling's valid tile is adopted without a build, if no shape that it was made from tells the two bodies apart.
 *   That is decided chunk by chunk, by the height cuts in the cache's entry.
 * - Any other tile is built, and is then dropped for an equal one if a sibling has that.
 * - Profiles that fall differently are not siblings. On real terrain few of their tiles are equal, and the clusters of
 *   those would go back and forth between the superclusters of each.
 * - Each profile keeps its own entries, and each hears of every change, so siblings depend on each other in no way.
 * - The host's thread changes the list of members, with the world's lock held. The data is in profile.h. */
#ifndef VP_TILE_FAMILY_H
#define VP_TILE_FAMILY_H

#include "tile/profile.h"

/* ---- Members ---- */

/* Adds a profile that has only its rules to the family of a sibling in the graph, or to a new one, and gives it the
 * family's program. Whatever the result, it must leave again if it has a `family`. */
vp_status vp_family_join(vp_profile *profile);

/* With the lock held. The last member frees the family and its program. */
void vp_family_leave(vp_profile *profile);

/* With the lock held: releases the tiles of one box that the family shares among chunks. */
void vp_family_forget_shared_tiles(vp_memory *memory, vp_family *family);

/* ---- Siblings' tiles. The lock must be held, and the results are borrowed. ---- */

/* A sibling's valid entry whose tile is the one that this profile would build, or NULL. */
const vp_tile_entry *vp_family_adoptable_entry(const vp_profile *profile, vp_pos chunk, bool backward);

/* A tile that a sibling has cached for the chunk, and that can serve in place of `built`; or NULL. */
vp_tile *vp_family_equal_tile(const vp_profile *profile, vp_pos chunk, bool backward, const vp_tile *built);

#endif
