#ifndef VP_BASE_STATUS_H
#define VP_BASE_STATUS_H

#include "voxelpath.h"

/* Returns early from a function that gives a vp_status. */
#define VP_TRY(call)                                                                                                   \
  do {                                                                                                                 \
    vp_status tried_ = (call);                                                                                         \
    if (tried_ != VP_OK)                                                                                               \
      return tried_;                                                                                                   \
  } while (0)

#endif
