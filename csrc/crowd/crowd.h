/* A crowd's lifetime and its update. state.h says how it works. */
#ifndef VP_CROWD_CROWD_H
#define VP_CROWD_CROWD_H

#include "crowd/state.h"

/* Takes one user away. The last frees the crowd, with the members that it still lists. */
void vp_crowd_release(vp_crowd *crowd);

#endif
