/* Every number that was chosen by measurement or by judgement, with its unit and its reason. Any other value within
 * reason gives right answers, but those marked "paths" change which path is found, and with it the golden hash.
 * Sizes that a data layout or a format fixes stay beside it, and the public limits are in voxelpath.h. */
#ifndef VP_BASE_TUNING_H
#define VP_BASE_TUNING_H

#include "base/units.h"

#include "base/tuning_base.h"
#include "base/tuning_flood.h"
#include "base/tuning_hierarchy.h"
#include "base/tuning_query.h"
#include "base/tuning_rules.h"
#include "base/tuning_search.h"
#include "base/tuning_tile.h"

#endif
