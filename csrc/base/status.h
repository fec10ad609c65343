/* Passing a status up. The core has no exceptions, so whatever can fail or must wait returns a vp_status. */
#ifndef VP_BASE_STATUS_H
#define VP_BASE_STATUS_H

#include "voxelpath.h"

/* Returns the call's status from the enclosing function, unless it is VP_OK. It releases nothing on the way. */
#define VP_TRY(call)                                                                                                   \
  do {                                                                                                                 \
    vp_status tried_ = (call);                                                                                         \
    if (tried_ != VP_OK) {                                                                                             \
      return tried_;                                                                                                   \
    }                                                                                                                  \
  } while (0)

#endif
