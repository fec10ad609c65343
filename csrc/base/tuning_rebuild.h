/* Tuned numbers for building clusters. */
#ifndef VP_BASE_TUNING_REBUILD_H
#define VP_BASE_TUNING_REBUILD_H

/* Clusters */
enum {
  /* Members. A region with fewer is swept in the order of its ranks, since sorting would cost more than it saves. */
  VP_MEMBERS_WORTH_ORDERING = 12
};

#endif
