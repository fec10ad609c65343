#include "query/jobs.h"

#include "query/confirm.h"
#include "query/engine.h"
#include "query/job_queue.h"
#include "query/search.h"
#include "query/stages.h"
#include "tile/agent.h"
#include "world/chunks.h"

typedef struct {
  vp_world *world;
  vp_thread *thread;
  vp_build_scratch scratch;
  bool busy; /* it is using its scratch */
} worker;

typedef struct vp_jobs {
  vp_job_queue queue;
  uint32_t unanswered; /* jobs that are neither confirmed nor cancelled */
  worker workers[VP_MAX_THREADS];
  uint32_t worker_count, idle_workers;
  bool stopping;
  bool host_waits;
} vp_jobs;

static vp_jobs *jobs_of(vp_world *world) {
  return vp_engine_of(world)->jobs;
}

/* ---- Turns, all with the lock held ---- */

static void wake_workers(vp_world *world) {
  if (jobs_of(world)->idle_workers > 0) {
    vp_monitor_wake(world->monitor, VP_WORK_READY);
  }
}

static uint32_t room_for_jobs(vp_world *world) {
  return vp_world_over_budget(world) ? jobs_of(world)->worker_count + 1 : VP_USUAL_ACTIVE_JOBS;
}

static vp_search *take_turn(vp_world *world) {
  return vp_job_queue_take_turn(&jobs_of(world)->queue, room_for_jobs(world));
}

/* Sends a running job that has used up its trial back to wait, and lets go of the lock meanwhile. False if it stays. */
static bool end_trial(vp_search *search) {
  vp_world *world = search->world;
  vp_job_queue *queue = &jobs_of(world)->queue;
  if (!vp_job_queue_trial_is_over(queue, search, room_for_jobs(world))) {
    return false;
  }
  /* A journey has by now remembered what this search saw, and a job that edits overtake needs what it has found. */
  if (search->progress.purpose != VP_FOR_PARTIAL_PATH && search->restarts == 0) {
    vp_unlock(world);
    vp_search_forget_progress(search);
    vp_lock(world);
    if (!search->job.cancelled && vp_job_queue_add(&world->memory, queue, search)) {
      return true;
    }
  }
  vp_job_queue_keep_active(queue, search);
  return false;
}

/* Lets go of the lock meanwhile. */
static void run_turn(vp_search *search, vp_build_scratch *scratch, double deadline) {
  vp_world *world = search->world;
  vp_run_context context = {.build = {.profile = search->profile,
                                      .scratch = scratch,
                                      .round = search->round,
                                      .wanted = &search->wanted,
                                      .deadline = deadline}};
  vp_unlock(world);
  double start = vp_clock();
  vp_status status = vp_run_stages(search, &context, false);
  double seconds = vp_clock() - start;
  vp_lock(world);

  search->job.seconds += seconds;

  if (status == VP_PENDING && end_trial(search)) {
    return;
  }

  VP_ASSERT(search->job.state == VP_JOB_RUNNING);
  vp_job_state next = VP_JOB_NEEDS_CHUNKS;
  if (status == VP_OK || search->job.cancelled) {
    next = VP_JOB_FINISHED;
  } else if (status == VP_PENDING) {
    next = VP_JOB_READY;
  }
  vp_job_queue_move(&jobs_of(world)->queue, search, next);
}

/* The host is woken only for what cannot wait for the end of its own wait. */
static void wake_host(vp_world *world) {
  const vp_jobs *jobs = jobs_of(world);
  if (jobs->host_waits && (vp_job_queue_first(&jobs->queue, VP_JOB_NEEDS_CHUNKS) || vp_job_queue_idle(&jobs->queue))) {
    vp_monitor_wake(world->monitor, VP_RESULTS_READY);
  }
}

static void run_worker(void *argument) {
  worker *self = argument;
  vp_world *world = self->world;
  vp_jobs *jobs = jobs_of(world);
  vp_lock(world);
  while (!jobs->stopping) {
    vp_search *search = take_turn(world);
    if (search) {
      self->busy = true;
      run_turn(search, &self->scratch, vp_clock() + VP_WORKER_TURN_SECONDS);
      self->busy = false;
    }
    wake_host(world);
    if (!search) {
      jobs->idle_workers++;
      vp_monitor_wait(world->monitor, VP_WORK_READY, VP_WORKER_WAIT_SECONDS);
      jobs->idle_workers--;
    }
  }
  vp_unlock(world);
}

/* ---- A search's life, which may be that of a job ---- */

/* True if the search may be freed now. Otherwise a worker has it, and a later update frees it. */
static bool cancel(vp_search *search) {
  vp_world *world = search->world;
  vp_jobs *jobs = jobs_of(world);
  vp_lock(world);
  if (!search->confirmed && !search->job.cancelled) {
    VP_ASSERT(jobs->unanswered > 0);
    jobs->unanswered--;
  }
  search->job.cancelled = true;
  bool is_running = search->job.state == VP_JOB_RUNNING;
  if (!is_running) {
    vp_job_queue_move(&jobs->queue, search, VP_JOB_UNQUEUED);
  }
  wake_workers(world);
  vp_unlock(world);

  if (is_running) {
    vp_world_disown(&search->owned);
  }
  return !is_running;
}

void vp_search_destroy(vp_search *search) {
  if (!search) {
    return;
  }
  bool may_free = !search->submitted || cancel(search);
  if (may_free) {
    vp_search_free(search);
  }
}

static void destroy_owned(vp_owned *owned) {
  vp_search_destroy((vp_search *)owned);
}

vp_status vp_search_create(vp_agent *agent, const vp_query *query, vp_search **search) {
  VP_TRY(vp_search_make(agent, query, false, search));
  vp_world_own(agent->world, &(*search)->owned, destroy_owned);
  return VP_OK;
}

/* A job that looks long does not queue with those that look short. A field's flood is never given up halfway. */
static uint8_t first_trial_level(const vp_search *search) {
  if (search->for_field) {
    return VP_TRIAL_LEVELS;
  }
  bool looks_long = search->query.exact || vp_rules_edit_terrain(&search->profile->rules);
  return looks_long ? 1 : 0;
}

vp_status vp_search_submit(vp_search *search, int32_t priority, uint64_t ticket) {
  vp_world *world = search->world;
  vp_jobs *jobs = jobs_of(world);
  if (search->submitted || search->workspace || search->confirmed) {
    return vp_refuse(world, "only a new search can become a job");
  }

  vp_lock(world);
  search->job.priority = priority;
  search->job.ticket = ticket;
  search->job.trial_level = first_trial_level(search);
  search->submitted = vp_job_queue_add(&world->memory, &jobs->queue, search);
  if (search->submitted) {
    jobs->unanswered++;
    wake_workers(world);
  }
  vp_unlock(world);
  return search->submitted ? VP_OK : VP_NO_MEMORY;
}

/* ---- The host's update, all with the lock held ---- */

/* Lets go of the lock meanwhile. */
static vp_status confirm(vp_search *search, double deadline) {
  vp_unlock(search->world);
  vp_status status = vp_search_confirm(search, deadline);
  vp_lock(search->world);
  return status;
}

/* However short the updates are, what an overtaken job has left to redo must in the end fit between two edits. So it
 * runs at once, for longer after each restart. The length is counted in the shortest turns and not in seconds, or a
 * slow machine would use up the restarts where a fast one gives a path. Lets go of the lock meanwhile. */
static void catch_up_with_edits(vp_search *search) {
  vp_world *world = search->world;
  uint32_t turns_left = 1 + search->restarts / VP_RESTARTS_A_TURN;
  do {
    vp_job_queue_move(&jobs_of(world)->queue, search, VP_JOB_RUNNING);
    run_turn(search, &world->graph->scratch, vp_clock());
    turns_left--;
  } while (turns_left > 0 && search->job.state == VP_JOB_READY);
}

/* Takes a finished job to its next state, and lets go of the lock meanwhile. VP_OK, VP_NEEDS_CHUNKS, or VP_PENDING if
 * time ran out first. */
static vp_status deliver(vp_search *search, double deadline) {
  vp_world *world = search->world;
  vp_jobs *jobs = jobs_of(world);
  if (search->job.cancelled) {
    vp_job_queue_move(&jobs->queue, search, VP_JOB_UNQUEUED);
    vp_unlock(world);
    vp_search_free(search);
    vp_lock(world);
    return VP_OK;
  }

  vp_status status = confirm(search, deadline);
  if (status == VP_PENDING && search->progress.stage != VP_STAGE_ENDED && search->progress.origin != VP_FROM_NOTHING) {
    catch_up_with_edits(search);
    if (search->job.state != VP_JOB_FINISHED) {
      wake_workers(world);
      return VP_OK;
    }
    status = confirm(search, deadline);
  }
  if (status == VP_NEEDS_CHUNKS) {
    return status;
  }
  if (status == VP_PENDING && search->progress.stage == VP_STAGE_ENDED) {
    vp_job_queue_move(&jobs->queue, search, VP_JOB_FINISHED);
    return status;
  }
  if (status == VP_PENDING) {
    vp_job_queue_move(&jobs->queue, search, VP_JOB_READY);
    wake_workers(world);
    return VP_OK;
  }
  /* A field collects its own job, which has no ticket. */
  jobs->unanswered--;
  vp_job_queue_move(&jobs->queue, search, search->for_field ? VP_JOB_UNQUEUED : VP_JOB_DELIVERED);
  return VP_OK;
}

/* VP_PENDING if that takes until well past the deadline. */
static vp_status deliver_finished(vp_world *world, double deadline) {
  vp_jobs *jobs = jobs_of(world);
  for (uint32_t count = 1;; count++) {
    vp_search *search = vp_job_queue_first(&jobs->queue, VP_JOB_FINISHED);
    if (!search) {
      return VP_OK;
    }
    bool is_quick = search->edits_at_start == world->edits;
    VP_TRY(deliver(search, deadline + VP_HOST_TURN_SECONDS));
    bool checks_clock = !is_quick || count % VP_QUICK_DELIVERIES == 0;
    if (checks_clock && jobs->unanswered > 0 && vp_clock() >= deadline + VP_HOST_TURN_SECONDS) {
      return VP_PENDING;
    }
  }
}

/* Leaves in a job's list the chunks that the host may still be asked for. */
static void drop_answered_wants(vp_world *world, vp_search *search) {
  vp_wants *wanted = &search->wanted;
  uint32_t kept = 0;
  for (uint32_t i = 0; i < wanted->count; i++) {
    vp_pos position = vp_chunk_of(wanted->items[i].chunk);
    const vp_chunk *chunk = vp_map_find(&world->chunks, position);
    if (vp_chunk_askable(world, position, chunk, search->round)) {
      wanted->items[kept] = (vp_want){vp_corner_of(position), vp_chunk_is(chunk, VP_CHUNK_STORED)};
      kept++;
    }
  }
  wanted->count = kept;
}

/* Lets the jobs go on whose chunks have come, and asks for those of the first that still needs some. */
static vp_status ask_for_chunks(vp_world *world) {
  vp_job_queue *queue = &jobs_of(world)->queue;
  for (;;) {
    vp_search *search = vp_job_queue_first(queue, VP_JOB_NEEDS_CHUNKS);
    if (!search) {
      return VP_OK;
    }
    drop_answered_wants(world, search);
    if (search->wanted.count > 0) {
      /* It goes to the back, so that a chunk that keeps failing holds up no other job. */
      vp_job_queue_move(queue, search, VP_JOB_NEEDS_CHUNKS);
      return vp_world_ask(world, &search->wanted);
    }
    VP_TRY(vp_goals_learn_materials(search->profile, &search->goals));
    vp_job_queue_move(queue, search, VP_JOB_READY);
    wake_workers(world);
  }
}

static void wait_for_workers(vp_world *world, double seconds) {
  vp_jobs *jobs = jobs_of(world);
  jobs->host_waits = true;
  vp_monitor_wait(world->monitor, VP_RESULTS_READY, fmin(seconds, VP_HOST_WAIT_SECONDS));
  jobs->host_waits = false;
}

static void run_host_turn(vp_world *world, double now, double deadline) {
  vp_search *search = take_turn(world);
  if (search) {
    /* A deadline of 0 would mean none. */
    double turn_end = fmax(now, fmin(deadline, now + VP_HOST_TURN_SECONDS));
    run_turn(search, &world->graph->scratch, turn_end);
  }
}

/* Does at least one piece of work, however late it is. */
static vp_status update(vp_world *world, double deadline) {
  const vp_jobs *jobs = jobs_of(world);
  for (bool has_worked = false;; has_worked = true) {
    VP_TRY(deliver_finished(world, deadline));
    if (jobs->unanswered == 0) {
      return VP_OK;
    }
    double now = vp_clock();
    if (has_worked && now >= deadline) {
      return VP_PENDING;
    }

    VP_TRY(ask_for_chunks(world));
    if (jobs->worker_count == 0) {
      run_host_turn(world, now, deadline);
    } else if (now < deadline) {
      wait_for_workers(world, deadline - now);
    }
  }
}

vp_status vp_jobs_update(vp_world *world, double deadline) {
  for (uint32_t i = 0; i < world->graph->profiles.count; i++) {
    VP_TRY(vp_profile_sync(world->graph->profiles.items[i]));
  }
  vp_lock(world);
  vp_status status = update(world, deadline > 0 ? deadline : 0); /* NaN is no time at all */
  vp_unlock(world);
  return status;
}

bool vp_world_next_delivered(vp_world *world, uint64_t *ticket) {
  vp_job_queue *queue = &jobs_of(world)->queue;
  vp_lock(world);
  vp_search *search = vp_job_queue_first(queue, VP_JOB_DELIVERED);
  if (search) {
    *ticket = search->job.ticket;
    vp_job_queue_move(queue, search, VP_JOB_UNQUEUED);
  }
  vp_unlock(world);
  return search != NULL;
}

/* ---- The pool ---- */

uint32_t vp_jobs_count(vp_world *world) {
  return jobs_of(world)->unanswered;
}

void vp_jobs_free_idle_scratch(vp_world *world) {
  vp_jobs *jobs = jobs_of(world);
  for (uint32_t i = 0; i < jobs->worker_count; i++) {
    if (!jobs->workers[i].busy) {
      vp_build_scratch_free(&world->memory, &jobs->workers[i].scratch);
    }
  }
}

bool vp_jobs_create(vp_world *world, uint32_t threads) {
  VP_ASSERT(threads <= VP_MAX_THREADS);
  vp_jobs *jobs = vp_alloc_zero(&world->memory, sizeof *jobs);
  if (!jobs) {
    return false;
  }
  vp_job_queue_init(&jobs->queue);
  vp_engine_of(world)->jobs = jobs;

  for (uint32_t i = 0; i < threads; i++) {
    worker *added = &jobs->workers[i];
    added->world = world;
    added->thread = vp_thread_start(&world->memory, run_worker, added);
    if (!added->thread) {
      return false;
    }
    vp_lock(world);
    jobs->worker_count++;
    vp_unlock(world);
  }
  return true;
}

void vp_jobs_stop(vp_world *world) {
  vp_jobs *jobs = jobs_of(world);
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

  /* Those that were cancelled while a worker had them have no other owner. */
  vp_search *search = vp_job_queue_first(&jobs->queue, VP_JOB_FINISHED);
  while (search) {
    vp_search *next = vp_next_job(search);
    if (search->job.cancelled) {
      vp_search_destroy(search);
    }
    search = next;
  }
}

void vp_jobs_destroy(vp_world *world) {
  vp_jobs *jobs = jobs_of(world);
  if (jobs) {
    vp_job_queue_free(&world->memory, &jobs->queue);
    vp_free(&world->memory, jobs);
  }
}
