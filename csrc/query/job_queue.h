/* The order in which jobs get their turns: priority scheduling, round robin within a priority, with ageing.
 *
 * A job waits until there is room among the active ones, whose number bounds the memory in use. Both among the waiting
 * and among the active, most turns go by priority and the others to whichever has waited longest, so none starves.
 * Everything here is under the lock of the world. */
#ifndef VP_QUERY_JOB_QUEUE_H
#define VP_QUERY_JOB_QUEUE_H

#include "query/state.h"

typedef struct {
  vp_search *first, *last;
} vp_job_list;

typedef struct {
  vp_job_list lists[VP_JOB_STATES]; /* by state, oldest first */
  uint32_t active_count;
  vp_map waiting;      /* a waiting job's turn -> the job */
  vp_heap by_priority; /* priorities and turns. The key of a job that no longer waits is dropped when it comes up. */
  uint32_t last_turn;
  uint64_t turns_taken, admissions;
} vp_job_queue;

void vp_job_queue_init(vp_job_queue *queue);
void vp_job_queue_free(vp_memory *memory, vp_job_queue *queue);

/* Makes a job that has its priority wait. False without memory. */
bool vp_job_queue_add(vp_memory *memory, vp_job_queue *queue, vp_search *search);
/* Moves a job to the back of the list of any state but VP_JOB_WAITING. */
void vp_job_queue_move(vp_job_queue *queue, vp_search *search, vp_job_state state);
/* The job whose turn it is, now running; or NULL. A waiting one is admitted if fewer than `room` are active. */
vp_search *vp_job_queue_take_turn(vp_job_queue *queue, uint32_t room);

/* The job that has been in a state for longest, or NULL. */
static inline vp_search *vp_job_queue_first(const vp_job_queue *queue, vp_job_state state) {
  return queue->lists[state].first;
}

/* Whether no job has any searching left to do. */
static inline bool vp_job_queue_idle(const vp_job_queue *queue) {
  return queue->active_count == 0 && queue->waiting.count == 0;
}

#endif
