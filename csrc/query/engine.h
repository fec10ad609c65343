/* The engine: a world with all the layers above it, and what its queries share.
 *
 * Every vp_world is the first member of an engine, so the lower layers need no field for a search's state. */
#ifndef VP_QUERY_ENGINE_H
#define VP_QUERY_ENGINE_H

#include "query/workspace.h"

/* The least factor by which zones multiply a cost. All zero is not known. */
typedef struct {
  bool known;
  uint64_t zone_changes; /* the world's, when `factor` was worked out */
  uint32_t factor;
} vp_zone_discount;

/* How far a trim in time slices has come. */
typedef enum { VP_TRIM_NOT_STARTED, VP_TRIM_UNUSED, VP_TRIM_RECENT } vp_trim_stage;

/* All but the world is under the world's lock. */
typedef struct {
  vp_world world;
  struct vp_jobs *jobs;
  vp_trim_stage trim_stage;
  bool needs_store; /* the last trim that came to its end listed chunks for the store */
  /* Both are 0 unless the last trim left it over its budget, with nothing to store. */
  size_t used_after_vain_trim;
  uint32_t searches_at_vain_trim;
  vp_workspace_pool workspaces;
  VP_ARRAY(vp_field *) fields;   /* from here to `fields_go_first`, for the host's thread alone */
  VP_ARRAY(vp_search *) retired; /* searches of fields, which vp_world_update frees in slices */
  uint32_t next_field;           /* to have a turn */
  bool fields_go_first;          /* before the jobs, in the next update */
  vp_zone_discount of_one_zone;
  vp_zone_discount of_overlapping_zones;
} vp_engine;

static inline vp_engine *vp_engine_of(vp_world *world) {
  return (vp_engine *)world;
}

#endif
