/* Which chunks hold a discount: a cell or a zone that makes a move cheaper than its plain cost. A profile keeps a
 * direct-mapped cache, by column, of the chunks that are known to hold none.
 *
 * - The answer is a function of the chunk's cells, obstacles and zones, whatever is cached.
 * - The world's lock guards the cache. */
#ifndef VP_TILE_DISCOUNTS_H
#define VP_TILE_DISCOUNTS_H

#include "tile/build_context.h"

/* Whether a chunk of the box, which is in chunks, holds one. It wants all that are not loaded, unless it finds one
 * without them. `traits` are the profile's. */
vp_status vp_find_discount(vp_build_context *context, const vp_traits *traits, vp_box chunks, bool *found);

/* With the lock held: forgets what is known of the chunks that the cells touch. */
void vp_discounts_invalidate(vp_profile *profile, vp_box cells);
/* With the lock held, unless the profile has no users: frees the cache. */
void vp_discounts_forget(vp_profile *profile);

#endif
