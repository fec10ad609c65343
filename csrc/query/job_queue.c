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

static void remove_from_list(vp_job_list *list, vp_job_list_kind kind, const vp_job *job) {
  vp_job_links links = job->links[kind];
  if (links.previous) {
    links.previous->job.links[kind].next = links.next;
  } else {
    list->first = links.next;
  }
  if (links.next) {
    links.next->job.links[kind].previous = links.previous;
  } else {
    list->last = links.previous;
  }
}

static void append_to_list(vp_job_list *list, vp_job_list_kind kind, vp_search *search) {
  search->job.links[kind] = (vp_job_links){.previous = list->last};
  if (list->last) {
    list->last->job.links[kind].next = search;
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
  for (const vp_search *search = queue->lists[VP_JOB_WAITING].first; search; search = vp_next_job(search)) {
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
  VP_ASSERT(search->job.state == VP_JOB_UNQUEUED || search->job.state == VP_JOB_RUNNING);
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
  if (search->job.on_trial) {
    vp_job_queue_keep_active(queue, search);
    search->job.trial_level++;
  }
  vp_job_queue_move(queue, search, VP_JOB_UNQUEUED);
  search->job.state = VP_JOB_WAITING;
  search->job.seconds = 0;
  append_to_list(&queue->lists[VP_JOB_WAITING], VP_LIST_OF_STATE, search);
  if (search->job.trial_level < VP_TRIAL_LEVELS) {
    append_to_list(&queue->awaiting_trial[search->job.trial_level], VP_LIST_OF_TRIAL, search);
  }
  return true;
}

/* ---- Turns ---- */

void vp_job_queue_keep_active(vp_job_queue *queue, vp_search *search) {
  if (search->job.on_trial) {
    search->job.on_trial = false;
    queue->levels_in_use &= ~(1u << search->job.trial_level);
  }
}

void vp_job_queue_move(vp_job_queue *queue, vp_search *search, vp_job_state state) {
  vp_job *job = &search->job;
  VP_ASSERT(state != VP_JOB_WAITING);
  if (job->state != VP_JOB_UNQUEUED) {
    remove_from_list(&queue->lists[job->state], VP_LIST_OF_STATE, job);
  }
  if (job->state == VP_JOB_WAITING) {
    vp_map_remove(&queue->waiting, vp_map_find(&queue->waiting, map_key(job->turn)));
  }
  if (job->state == VP_JOB_WAITING && job->trial_level < VP_TRIAL_LEVELS) {
    remove_from_list(&queue->awaiting_trial[job->trial_level], VP_LIST_OF_TRIAL, job);
  }
  if (!is_active(state)) {
    vp_job_queue_keep_active(queue, search);
  }
  if (is_active(job->state)) {
    VP_ASSERT(queue->active_count > 0);
    queue->active_count--;
  }

  job->state = state;
  if (state != VP_JOB_UNQUEUED) {
    append_to_list(&queue->lists[state], VP_LIST_OF_STATE, search);
  }
  if (is_active(state)) {
    queue->active_count++;
  }
}

static bool goes_before(const vp_job *job, const vp_job *other) {
  return job->priority != other->priority ? job->priority > other->priority : job->seconds < other->seconds;
}

/* NULL if none is ready. */
static vp_search *most_urgent_ready(const vp_job_queue *queue) {
  vp_search *best = vp_job_queue_first(queue, VP_JOB_READY);
  for (vp_search *search = best; search; search = vp_next_job(search)) {
    if (goes_before(&search->job, &best->job)) {
      best = search;
    }
  }
  return best;
}

static bool has_room(const vp_job_queue *queue, uint32_t room) {
  return queue->active_count - vp_bits_in_row(queue->levels_in_use) < room;
}

/* While there is room for all that wait, they need no trials. With little room, which means little memory, there are
 * only the shortest. */
static void start_trials(vp_job_queue *queue, uint32_t room) {
  if (queue->active_count + queue->waiting.count <= room) {
    return;
  }
  uint32_t levels = room < VP_USUAL_ACTIVE_JOBS ? VP_TRIAL_LEVELS_OVER_BUDGET : VP_TRIAL_LEVELS;
  for (uint32_t level = 0; level < levels; level++) {
    vp_search *search = queue->awaiting_trial[level].first;
    if (search && !(queue->levels_in_use >> level & 1)) {
      vp_job_queue_move(queue, search, VP_JOB_READY);
      search->job.on_trial = true;
      queue->levels_in_use |= 1u << level;
    }
  }
}

bool vp_job_queue_trial_is_over(vp_job_queue *queue, vp_search *search, uint32_t room) {
  double allowed = VP_FIRST_TRIAL_SECONDS * (1u << VP_TRIAL_GROWTH_BITS * search->job.trial_level);
  if (!search->job.on_trial || search->job.seconds < allowed) {
    return false;
  }
  if (has_room(queue, room)) {
    vp_job_queue_keep_active(queue, search);
  }
  return search->job.on_trial;
}

/* Without room, only a job that is more urgent than every ready one is admitted. */
static void admit_one(vp_job_queue *queue, uint32_t room) {
  if (queue->waiting.count == 0) {
    return;
  }
  vp_search *most_urgent = most_urgent_waiting(queue);
  if (has_room(queue, room)) {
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
  start_trials(queue, room);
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
