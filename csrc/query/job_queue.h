/* The order in which jobs get their turns: priority scheduling, with a multilevel feedback queue and ageing.
 *
 * - A job waits until there is room among the active ones, whose number bounds the memory in use. It then stays active
 *   until it ends.
 * - So that short jobs need not wait for long ones, a waiting job also gets trials. Each level of trial has one place,
 *   and allows a multiple of the time of the level before. A job that uses up its trial loses its work and waits again,
 *   but the tiles that it built stay cached.
 * - Most turns go to the highest priority, and within it to the job that has had the least time. The others go to
 *   whichever has waited longest, so none starves.
 *
 * Everything here is under the lock of the world. */
#ifndef VP_QUERY_JOB_QUEUE_H
#define VP_QUERY_JOB_QUEUE_H

#include "query/state.h"

typedef struct {
  vp_search *first, *last;
} vp_job_list;

typedef struct {
  vp_job_list lists[VP_JOB_STATES];            /* by state, oldest first */
  vp_job_list awaiting_trial[VP_TRIAL_LEVELS]; /* oldest first */
  uint32_t levels_in_use;                      /* a bit for each at which a job is on trial */
  uint32_t active_count;                       /* with those on trial */
  vp_map waiting;                              /* a waiting job's turn -> the job */
  vp_heap by_priority; /* priorities and turns. The key of a job that no longer waits is dropped when it comes up. */
  uint32_t last_turn;
  uint64_t turns_taken, admissions;
} vp_job_queue;

void vp_job_queue_init(vp_job_queue *queue);
void vp_job_queue_free(vp_memory *memory, vp_job_queue *queue);

/* Makes a job wait that has its priority and its trial level, and is new or running. False without memory, and then
 * nothing has changed. */
bool vp_job_queue_add(vp_memory *memory, vp_job_queue *queue, vp_search *search);
/* Moves a job to the back of the list of any state but VP_JOB_WAITING. */
void vp_job_queue_move(vp_job_queue *queue, vp_search *search, vp_job_state state);
/* The job whose turn it is, now running; or NULL. A waiting one is admitted if fewer than `room` are active. */
vp_search *vp_job_queue_take_turn(vp_job_queue *queue, uint32_t room);

/* Whether a running job has used up its trial, and must wait again. If there is room by now, it stays instead. */
bool vp_job_queue_trial_is_over(vp_job_queue *queue, vp_search *search, uint32_t room);

/* Lets a job on trial stay active until it ends. */
void vp_job_queue_keep_active(vp_job_queue *queue, vp_search *search);

static inline vp_search *vp_next_job(const vp_search *search) {
  return search->job.links[VP_LIST_OF_STATE].next;
}

/* The job that has been in a state for longest, or NULL. */
static inline vp_search *vp_job_queue_first(const vp_job_queue *queue, vp_job_state state) {
  return queue->lists[state].first;
}

/* Whether no job has any searching left to do. */
static inline bool vp_job_queue_idle(const vp_job_queue *queue) {
  return queue->active_count == 0 && queue->waiting.count == 0;
}

#endif
