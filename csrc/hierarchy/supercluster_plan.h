#ifndef VP_HIERARCHY_SUPERCLUSTER_PLAN_H
#define VP_HIERARCHY_SUPERCLUSTER_PLAN_H

#include "hierarchy/supercluster_scan.h"

/* Completes the plan, which has no children if there is too much for one supercluster. */
void vp_plan_supercluster(vp_supercluster_scan *scan);

#endif
