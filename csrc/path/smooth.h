/* Smoothing a part of a path, for those that cannot wait for all of it. */
#ifndef VP_PATH_SMOOTH_H
#define VP_PATH_SMOOTH_H

#include "path/path.h"

/* As vp_path_smooth(). `steps` has room for those of the stretch. */
vp_status vp_stretch_smooth(vp_stretch stretch, uint32_t *steps, uint32_t *count);

#endif
