/* Whether a path still holds, for vp_path_check() and for a few steps at a time. The world's change stamps show where
 * nothing has changed since the last check, and only the rest is replayed. */
#ifndef VP_PATH_CHECK_H
#define VP_PATH_CHECK_H

#include "path/path.h"

/* By their change stamps, so it may be true although none has. A change to the whole world does not count. */
bool vp_chunks_changed_since(const vp_world *world, vp_box chunks, uint64_t changes);

/* As vp_path_check(), but it reads only the cells near the stretch, and replays only from the first move near which
 * something has changed. */
vp_status vp_stretch_check(vp_stretch stretch, uint32_t *broken);

/* Whether that check is sure to replay nothing. */
bool vp_stretch_untouched(vp_stretch stretch);

#endif
