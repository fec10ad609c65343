/* Searches as jobs: shared out in short turns among the workers or, without any, run by vp_world_update().
 *
 * A job waits until there is room among the active ones, whose number bounds the memory in use. In both queues three
 * turns in four go by priority and the fourth to whichever has waited longest, so none starves. */
#include "base/status.h"
#include "query/state.h"
#include "tile/agent.h"
#include "world/chunks.h"

enum { USUAL_ACTIVE = 16, MOST_ACTIVE = 48, FAIR_TURN = 4, RESTARTS_IN_TURNS = 3 };
static const double TURN_SECONDS = 0.00025, WORKER_TURN_SECONDS = 0.001, LONGEST_NAP = 0.002;

typedef struct {
  vp_search *first, *last;
} queue;

typedef struct {
  vp_world *world;
  vp_thread *thread;
  vp_build_scratch scratch;
  bool busy;
} worker;

typedef struct vp_jobs {
  queue queues[VP_DELIVERED + 1]; /* by state, oldest first */
  VP_ARRAY(vp_search *) waiting;  /* the same as their queue, in a heap by priority */
  uint32_t active, undelivered;
  uint64_t turns, admissions, submissions;
  worker workers[VP_MAX_THREADS];
  uint32_t worker_count, idle_workers;
  bool stopping, host_waits;
} vp_jobs;

static bool outranks(const vp_search *a, const vp_search *b) {
  return a->job.priority != b->job.priority ? a->job.priority > b->job.priority : a->job.turn < b->job.turn;
}

/* Puts a job in the heap at a hole, moving it up or down to its place. */
static void sift(vp_jobs *jobs, vp_search *job, uint32_t hole) {
  vp_search **heap = jobs->waiting.items;
  for (;;) {
    uint32_t next = 2 * hole + 1;
    next += next + 1 < jobs->waiting.count && outranks(heap[next + 1], heap[next]);
    if (hole && outranks(job, heap[(hole - 1) / 2])) {
      next = (hole - 1) / 2;
    } else if (next >= jobs->waiting.count || !outranks(heap[next], job)) {
      break;
    }
    (heap[hole] = heap[next])->job.heap_index = hole;
    hole = next;
  }
  (heap[hole] = job)->job.heap_index = hole;
}

static void set_state(vp_jobs *jobs, vp_search *job, vp_job_state state) {
  queue *from = &jobs->queues[job->job.state];
  queue *to = &jobs->queues[state];
  if (job->job.state) {
    *(job->job.previous ? &job->job.previous->job.next : &from->first) = job->job.next;
    *(job->job.next ? &job->job.next->job.previous : &from->last) = job->job.previous;
  }
  if (job->job.state == VP_WAITING) {
    vp_search *last = jobs->waiting.items[--jobs->waiting.count];
    if (last != job) {
      sift(jobs, last, job->job.heap_index);
    }
  }
  bool active = state >= VP_READY && state <= VP_LACKING;
  jobs->active += (uint32_t)active - job->job.active;
  job->job.active = active;
  job->job.state = state;
  if (!state) {
    return;
  }
  job->job.previous = to->last;
  job->job.next = NULL;
  *(to->last ? &to->last->job.next : &to->first) = job;
  to->last = job;
}

static void admit(vp_world *world) {
  vp_jobs *jobs = vp_engine_of(world)->jobs;
  if (!jobs->waiting.count) {
    return;
  }
  vp_search *best = jobs->waiting.items[0];
  bool urgent = jobs->active < MOST_ACTIVE,
       room = jobs->active < (vp_world_over_budget(world) ? jobs->worker_count + 1 : USUAL_ACTIVE);
  for (vp_search *job = jobs->queues[VP_READY].first; job; job = job->job.next) {
    urgent &= best->job.priority > job->job.priority;
  }
  if (room && ++jobs->admissions % FAIR_TURN == 0) {
    best = jobs->queues[VP_WAITING].first;
  }
  if (room || (urgent && jobs->queues[VP_READY].first)) {
    set_state(jobs, best, VP_READY);
  }
}

static vp_search *take_turn(vp_world *world) {
  vp_jobs *jobs = vp_engine_of(world)->jobs;
  admit(world);
  vp_search *best = jobs->queues[VP_READY].first;
  if (!best) {
    return NULL;
  }
  if (++jobs->turns % FAIR_TURN) {
    for (vp_search *job = best; job; job = job->job.next) {
      best = job->job.priority > best->job.priority ? job : best;
    }
  }
  set_state(jobs, best, VP_RUNNING);
  return best;
}

/* Called with the lock held, which it lets go meanwhile. */
static void run_turn(vp_search *job, vp_build_scratch *scratch, double deadline) {
  vp_world *world = job->world;
  vp_run_context run_context = {.build = {job->profile, scratch, job->round, &job->wanted, 0}, .deadline = deadline};
  vp_unlock(world);
  vp_status status = vp_search_work(job, &run_context, false);
  vp_lock(world);
  set_state(vp_engine_of(world)->jobs, job,
            status == VP_OK || job->job.cancelled ? VP_FINISHED
            : status == VP_PENDING                ? VP_READY
                                                  : VP_LACKING);
}

static void work(void *argument) {
  worker *self = argument;
  vp_world *world = self->world;
  vp_jobs *jobs = vp_engine_of(world)->jobs;
  vp_lock(world);
  while (!jobs->stopping) {
    vp_search *job = take_turn(world);
    self->busy = job != NULL;
    if (job) {
      run_turn(job, &self->scratch, vp_clock() + WORKER_TURN_SECONDS);
    }
    self->busy = false;
    /* The host is woken only for what cannot wait for the end of its nap. */
    if (jobs->host_waits && (jobs->queues[VP_LACKING].first || !(jobs->active + jobs->waiting.count))) {
      vp_monitor_wake(world->monitor, VP_RESULTS_WAIT);
    }
    if (job) {
      continue;
    }
    jobs->idle_workers++;
    vp_monitor_wait(world->monitor, VP_WORK_WAITS, 60);
    jobs->idle_workers--;
  }
  vp_unlock(world);
}

static void wake_workers(vp_world *world) {
  if (vp_engine_of(world)->jobs->idle_workers) {
    vp_monitor_wake(world->monitor, VP_WORK_WAITS);
  }
}

vp_status vp_search_submit(vp_search *search, int32_t priority, uint64_t ticket) {
  vp_world *world = search->world;
  vp_jobs *jobs = vp_engine_of(world)->jobs;
  if (search->submitted || search->workspace || search->confirmed) {
    return vp_refuse(world, "only a new search can become a job");
  }
  vp_lock(world);
  search->submitted = VP_PUSH(&world->memory, jobs->waiting, search);
  if (search->submitted) {
    search->job.priority = priority;
    search->job.ticket = ticket;
    search->job.turn = ++jobs->submissions;
    sift(jobs, search, jobs->waiting.count - 1);
    set_state(jobs, search, VP_WAITING);
    jobs->undelivered++;
    wake_workers(world);
  }
  vp_unlock(world);
  return search->submitted ? VP_OK : VP_NO_MEMORY;
}

bool vp_jobs_withdraw(vp_search *search) {
  vp_world *world = search->world;
  vp_lock(world);
  bool running = search->job.state == VP_RUNNING;
  vp_engine_of(world)->jobs->undelivered -= !search->confirmed && !search->job.cancelled;
  search->job.cancelled = true;
  if (!running) {
    set_state(vp_engine_of(world)->jobs, search, VP_UNSUBMITTED);
  }
  wake_workers(world);
  vp_unlock(world);
  if (running) {
    vp_world_disown(&search->owned);
  }
  return !running;
}

/* A job that edits keep overtaking is finished at one go, between two of them. Called with the lock held. */
static vp_status deliver(vp_search *job) {
  vp_world *world = job->world;
  bool cancelled = job->job.cancelled;
  if (cancelled) {
    set_state(vp_engine_of(world)->jobs, job, VP_UNSUBMITTED);
  }
  vp_unlock(world);
  if (cancelled) {
    vp_search_free(job);
  }
  vp_status status = cancelled                            ? VP_OK
                     : job->restarts >= RESTARTS_IN_TURNS ? vp_search_finish(job)
                                                          : vp_search_confirm(job);
  if (!cancelled && status == VP_PENDING && job->restarts >= RESTARTS_IN_TURNS) {
    status = vp_search_finish(job);
  }
  vp_lock(world);
  if (cancelled || status == VP_NEEDS_CHUNKS) {
    return status;
  }
  vp_engine_of(world)->jobs->undelivered -= status == VP_OK;
  set_state(vp_engine_of(world)->jobs, job,
            status == VP_PENDING ? VP_READY
            : job->floods        ? VP_UNSUBMITTED
                                 : VP_DELIVERED);
  if (status == VP_PENDING) {
    wake_workers(world);
  }
  return VP_OK;
}

/* Asks for what the longest-waiting job still lacks, and lets those go on that lack nothing. */
static vp_status serve(vp_world *world) {
  for (vp_search *job; (job = vp_engine_of(world)->jobs->queues[VP_LACKING].first);) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < job->wanted.count; i++) {
      vp_pos chunk = vp_chunk_of(job->wanted.items[i].chunk);
      const vp_chunk *held = vp_map_find(&world->chunks, chunk);
      if (vp_chunk_askable(world, chunk, held, job->round)) {
        job->wanted.items[kept++] = (vp_want){vp_corner_of(chunk), vp_chunk_is(held, VP_CHUNK_STORED)};
      }
    }
    job->wanted.count = kept;
    if (!kept) {
      VP_TRY(vp_goals_learn_materials(job->profile, &job->goals));
    }
    /* It goes to the back, so that a chunk that keeps failing holds up no other job. */
    set_state(vp_engine_of(world)->jobs, job, kept ? VP_LACKING : VP_READY);
    if (kept) {
      return vp_world_ask(world, &job->wanted);
    }
    wake_workers(world);
  }
  return VP_OK;
}

/* Does at least one child of work, however late it is. Called with the lock held. */
static vp_status update(vp_world *world, double deadline) {
  vp_jobs *jobs = vp_engine_of(world)->jobs;
  for (bool worked = false;; worked = true) {
    for (uint32_t delivered = 1; jobs->queues[VP_FINISHED].first; delivered++) {
      bool is_quick = jobs->queues[VP_FINISHED].first->edits_at_start == world->edits;
      VP_TRY(deliver(jobs->queues[VP_FINISHED].first));
      if ((!is_quick || delivered % 256 == 0) && jobs->undelivered && vp_clock() >= deadline + TURN_SECONDS) {
        return VP_PENDING;
      }
    }
    double now = vp_clock();
    if (!jobs->undelivered) {
      return VP_OK;
    }
    if (worked && now >= deadline) {
      return VP_PENDING;
    }
    VP_TRY(serve(world));
    if (jobs->worker_count) {
      jobs->host_waits = true;
      if (now < deadline) {
        vp_monitor_wait(world->monitor, VP_RESULTS_WAIT, fmin(deadline - now, LONGEST_NAP));
      }
      jobs->host_waits = false;
      continue;
    }
    vp_search *job = take_turn(world);
    if (job) {
      run_turn(job, &world->graph->scratch, fmax(now, fmin(deadline, now + TURN_SECONDS)));
    }
  }
}

vp_status vp_world_update(vp_world *world, double deadline) {
  if (!(deadline > 0)) {
    deadline = 0;
  }
  for (uint32_t i = 0; i < world->graph->profiles.count; i++) {
    VP_TRY(vp_profile_sync(world->graph->profiles.items[i]));
  }
  vp_lock(world);
  vp_status status = update(world, deadline);
  vp_unlock(world);
  return status;
}

bool vp_world_next_delivered(vp_world *world, uint64_t *ticket) {
  vp_lock(world);
  vp_search *job = vp_engine_of(world)->jobs->queues[VP_DELIVERED].first;
  if (job) {
    *ticket = job->job.ticket, set_state(vp_engine_of(world)->jobs, job, VP_UNSUBMITTED);
  }
  vp_unlock(world);
  return job != NULL;
}

void vp_free_idle_scratch(vp_world *world) {
  for (worker *each = vp_engine_of(world)->jobs->workers;
       each < vp_engine_of(world)->jobs->workers + vp_engine_of(world)->jobs->worker_count; each++) {
    if (!each->busy) {
      vp_build_scratch_free(&world->memory, &each->scratch);
    }
  }
}

uint32_t vp_jobs_count(const vp_world *world) {
  return vp_engine_of(world)->jobs->undelivered;
}

bool vp_jobs_create(vp_world *world, uint32_t threads) {
  vp_jobs *jobs = vp_engine_of(world)->jobs = vp_alloc_zero(&world->memory, sizeof *jobs);
  for (uint32_t i = 0; jobs && i < threads; i++) {
    jobs->workers[i].world = world;
    jobs->workers[i].thread = vp_thread_start(&world->memory, work, &jobs->workers[i]);
    if (!jobs->workers[i].thread) {
      return false;
    }
    vp_lock(world);
    jobs->worker_count++;
    vp_unlock(world);
  }
  return jobs != NULL;
}

void vp_jobs_stop(vp_world *world) {
  vp_jobs *jobs = vp_engine_of(world)->jobs;
  if (!jobs) {
    return;
  }
  vp_lock(world);
  jobs->stopping = true;
  wake_workers(world);
  vp_unlock(world);
  for (uint32_t i = 0; i < jobs->worker_count; i++) {
    vp_thread_join(&world->memory, jobs->workers[i].thread);
    vp_build_scratch_free(&world->memory, &jobs->workers[i].scratch);
  }
  for (vp_search *job = jobs->queues[VP_FINISHED].first, *next; job; job = next) {
    next = job->job.next;
    if (job->job.cancelled) {
      vp_search_destroy(job);
    }
  }
}

void vp_jobs_destroy(vp_world *world) {
  if (vp_engine_of(world)->jobs) {
    VP_DISCARD(&world->memory, vp_engine_of(world)->jobs->waiting);
  }
  vp_free(&world->memory, vp_engine_of(world)->jobs);
}
