/* Searches as jobs: a pool of worker threads runs them in short turns or, without any, vp_world_update() does.
 *
 * A job that is VP_JOB_RUNNING belongs to the thread that runs it, and no other touches more of it than its `job`. In
 * every other state it belongs to the host, which alone loads chunks for it, confirms it and frees it. */
#ifndef VP_QUERY_JOBS_H
#define VP_QUERY_JOBS_H

#include "query/state.h"

/* False without memory or threads. The jobs must be stopped and destroyed even then. */
bool vp_jobs_create(vp_world *world, uint32_t threads);
/* Stops the workers. The jobs themselves are still the host's. */
void vp_jobs_stop(vp_world *world);
/* Once no job is left. */
void vp_jobs_destroy(vp_world *world);

/* The jobs' part of vp_world_update(), with the same results. */
vp_status vp_jobs_update(vp_world *world, double deadline);

/* These two with the lock held. The count is of the jobs whose answers are still to come. */
uint32_t vp_jobs_count(vp_world *world);
void vp_jobs_free_idle_scratch(vp_world *world);

#endif
