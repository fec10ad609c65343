#include "query/job_queue.h"

typedef struct {
  vp_entry entry;
  vp_search *search;
} waiting_entry;

void vp_job_queue_init(vp_job_queue *queue) {
  *queue = (vp_job_queue){.waiting = VP_MAP_OF(waiting_entry)};
}

void vp_job_queue_free(vp_memory *memory, vp_job_queue *queue) {
  VP_ASSERT(vp_job_queue_idle(queue));
  vp_map_free(memory, &queue->waiting);
  VP_DISCARD(memory, queue->by_priority);
}

/* ---- The lists ---- */

static bool is_active(vp_job_state state) {
  return state == VP_JOB_READY || state == VP_JOB_RUNNING || state == VP_JOB_NEEDS_CHUNKS;
}

static void remove_from_list(vp_job_list *list, const vp_job *job) {
  if (job->previous) {
    job->previous->job.next = job->next;
  } else {
    list->first = job->next;
  }
  if (job->next) {
    job->next->job.previous = job->previous;
  } else {
    list->last = job->previous;
  }
}

static void append_to_list(vp_job_list *list, vp_search *search) {
  search->job.previous = list->last;
  search->job.next = NULL;
  if (list->last) {
    list->last->job.next = search;
  } else {
    list->first = search;
  }
  list->last = search;
}

/* ---- The waiting jobs ---- */

static vp_pos map_key(uint32_t turn) {
  return vp_at((int32_t)turn, 0, 0);
}

/* The highest priority has the least key, and within it the earliest turn. */
static uint64_t heap_key(const vp_job *job) {
  uint64_t rank = (uint64_t)((int64_t)INT32_MAX - job->priority);
  return rank << 32 | job->turn;
}

/* Once most keys are of jobs that no longer wait, makes the heap anew, which needs no memory. */
static void drop_stale_keys(vp_job_queue *queue) {
  if (queue->by_priority.count <= 2 * queue->waiting.count) {
    return;
  }
  queue->by_priority.count = 0;
  for (const vp_search *search = queue->lists[VP_JOB_WAITING].first; search; search = search->job.next) {
    vp_heap_insert(&queue->by_priority, heap_key(&search->job));
  }
  if (queue->waiting.count == 0) {
    queue->last_turn = 0;
  }
}

static vp_search *most_urgent_waiting(vp_job_queue *queue) {
  for (;;) {
    VP_ASSERT(queue->by_priority.count > 0);
    uint32_t turn = (uint32_t)queue->by_priority.items[0];
    const waiting_entry *found = vp_map_find(&queue->waiting, map_key(turn));
    if (found) {
      return found->search;
    }
    vp_heap_pop(&queue->by_priority);
  }
}

bool vp_job_queue_add(vp_memory *memory, vp_job_queue *queue, vp_search *search) {
  VP_ASSERT(search->job.state == VP_JOB_UNQUEUED);
  drop_stale_keys(queue);
  queue->last_turn++;
  search->job.turn = queue->last_turn;
  if (!vp_heap_push(memory, &queue->by_priority, heap_key(&search->job))) {
    return false;
  }
  waiting_entry *added = vp_map_add(memory, &queue->waiting, map_key(search->job.turn), 1);
  if (!added) {
    return false;
  }

  added->search = search;
  search->job.state = VP_JOB_WAITING;
  append_to_list(&queue->lists[VP_JOB_WAITING], search);
  return true;
}

/* ---- Turns ---- */

void vp_job_queue_move(vp_job_queue *queue, vp_search *search, vp_job_state state) {
  vp_job *job = &search->job;
  VP_ASSERT(state != VP_JOB_WAITING);
  if (job->state != VP_JOB_UNQUEUED) {
    remove_from_list(&queue->lists[job->state], job);
  }
  if (job->state == VP_JOB_WAITING) {
    vp_map_remove(&queue->waiting, vp_map_find(&queue->waiting, map_key(job->turn)));
  }
  if (is_active(job->state)) {
    VP_ASSERT(queue->active_count > 0);
    queue->active_count--;
  }

  job->state = state;
  if (state != VP_JOB_UNQUEUED) {
    append_to_list(&queue->lists[state], search);
  }
  if (is_active(state)) {
    queue->active_count++;
  }
}

/* The first of those with the highest priority, or NULL. */
static vp_search *most_urgent_ready(const vp_job_queue *queue) {
  vp_search *best = vp_job_queue_first(queue, VP_JOB_READY);
  for (vp_search *search = best; search; search = search->job.next) {
    if (search->job.priority > best->job.priority) {
      best = search;
    }
  }
  return best;
}

/* Without room, only a job that is more urgent than every ready one is admitted. */
static void admit_one(vp_job_queue *queue, uint32_t room) {
  if (queue->waiting.count == 0) {
    return;
  }
  vp_search *most_urgent = most_urgent_waiting(queue);
  if (queue->active_count < room) {
    queue->admissions++;
    bool is_fair_turn = queue->admissions % VP_FAIR_TURN == 0;
    vp_job_queue_move(queue, is_fair_turn ? vp_job_queue_first(queue, VP_JOB_WAITING) : most_urgent, VP_JOB_READY);
    return;
  }

  const vp_search *rival = most_urgent_ready(queue);
  if (rival && most_urgent->job.priority > rival->job.priority && queue->active_count < VP_MOST_ACTIVE_JOBS) {
    vp_job_queue_move(queue, most_urgent, VP_JOB_READY);
  }
}

vp_search *vp_job_queue_take_turn(vp_job_queue *queue, uint32_t room) {
  admit_one(queue, room);
  vp_search *search = vp_job_queue_first(queue, VP_JOB_READY);
  if (!search) {
    return NULL;
  }
  queue->turns_taken++;
  if (queue->turns_taken % VP_FAIR_TURN != 0) {
    search = most_urgent_ready(queue);
  }
  vp_job_queue_move(queue, search, VP_JOB_RUNNING);
  return search;
}
