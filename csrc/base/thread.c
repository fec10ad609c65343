#ifndef _WIN32
#define _POSIX_C_SOURCE 200809L /* NOLINT: the name is the system's */
#endif
#include "base/thread.h"

#include "base/tuning.h"

enum { SIGNAL_COUNT = VP_RESULTS_READY + 1 };

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

struct vp_monitor {
  SRWLOCK lock;
  CONDITION_VARIABLE signals[SIGNAL_COUNT];
};
typedef HANDLE system_thread;
#else
#include <pthread.h>
#include <time.h>

struct vp_monitor {
  pthread_mutex_t lock;
  pthread_cond_t signals[SIGNAL_COUNT];
};
typedef pthread_t system_thread;
#endif

struct vp_thread {
  system_thread handle;
  void (*run)(void *);
  void *argument;
};

#ifdef _WIN32
/* ---- Windows ---- */

double vp_clock(void) {
  LARGE_INTEGER now;
  LARGE_INTEGER rate;
  QueryPerformanceCounter(&now);
  QueryPerformanceFrequency(&rate);
  return (double)now.QuadPart / (double)rate.QuadPart;
}

/* All zero is a ready lock and a ready condition variable. */
static bool monitor_init(vp_monitor *monitor) {
  (void)monitor;
  return true;
}

static void monitor_deinit(vp_monitor *monitor) {
  (void)monitor;
}

static bool try_enter(vp_monitor *monitor) {
  return TryAcquireSRWLockExclusive(&monitor->lock);
}

static void enter(vp_monitor *monitor) {
  AcquireSRWLockExclusive(&monitor->lock);
}

void vp_monitor_leave(vp_monitor *monitor) {
  ReleaseSRWLockExclusive(&monitor->lock);
}

void vp_monitor_wake(vp_monitor *monitor, vp_signal signal) {
  WakeAllConditionVariable(&monitor->signals[signal]);
}

void vp_monitor_wait(vp_monitor *monitor, vp_signal signal, double seconds) {
  SleepConditionVariableSRW(&monitor->signals[signal], &monitor->lock, (DWORD)(seconds * 1000), 0);
}

static DWORD WINAPI thread_main(void *argument) {
  vp_thread *thread = argument;
  thread->run(thread->argument);
  return 0;
}

/* A host may unload the module while a worker is still on its way out, so starting one pins the module. */
static bool launch(vp_thread *thread) {
  static const wchar_t in_this_module = 0;
  HMODULE module;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN, &in_this_module, &module);

  thread->handle = CreateThread(NULL, 0, thread_main, thread, 0, NULL);
  return thread->handle != NULL;
}

static void join(vp_thread *thread) {
  WaitForSingleObject(thread->handle, INFINITE);
  CloseHandle(thread->handle);
}
#else
/* ---- POSIX ---- */

enum { NANOSECONDS_PER_SECOND = 1000000000 };

double vp_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static bool monitor_init(vp_monitor *monitor) {
  if (pthread_mutex_init(&monitor->lock, NULL) != 0) {
    return false;
  }
  for (int signal = 0; signal < SIGNAL_COUNT; signal++) {
    if (pthread_cond_init(&monitor->signals[signal], NULL) != 0) {
      return false;
    }
  }
  return true;
}

static void monitor_deinit(vp_monitor *monitor) {
  pthread_cond_destroy(&monitor->signals[VP_WORK_READY]);
  pthread_cond_destroy(&monitor->signals[VP_RESULTS_READY]);
  pthread_mutex_destroy(&monitor->lock);
}

static bool try_enter(vp_monitor *monitor) {
  return pthread_mutex_trylock(&monitor->lock) == 0;
}

static void enter(vp_monitor *monitor) {
  pthread_mutex_lock(&monitor->lock);
}

void vp_monitor_leave(vp_monitor *monitor) {
  pthread_mutex_unlock(&monitor->lock);
}

void vp_monitor_wake(vp_monitor *monitor, vp_signal signal) {
  pthread_cond_broadcast(&monitor->signals[signal]);
}

void vp_monitor_wait(vp_monitor *monitor, vp_signal signal, double seconds) {
  struct timespec until;
  clock_gettime(CLOCK_REALTIME, &until);
  int64_t nanoseconds = until.tv_nsec + (int64_t)(seconds * NANOSECONDS_PER_SECOND);
  until.tv_sec += (time_t)(nanoseconds / NANOSECONDS_PER_SECOND);
  until.tv_nsec = (long)(nanoseconds % NANOSECONDS_PER_SECOND);
  pthread_cond_timedwait(&monitor->signals[signal], &monitor->lock, &until);
}

static void *thread_main(void *argument) {
  vp_thread *thread = argument;
  thread->run(thread->argument);
  return NULL;
}

static bool launch(vp_thread *thread) {
  return pthread_create(&thread->handle, NULL, thread_main, thread) == 0;
}

static void join(vp_thread *thread) {
  pthread_join(thread->handle, NULL);
}
#endif

/* ---- Both ---- */

vp_monitor *vp_monitor_create(vp_memory *memory) {
  vp_monitor *monitor = vp_alloc_zero(memory, sizeof *monitor);
  if (monitor && monitor_init(monitor)) {
    return monitor;
  }
  vp_free(memory, monitor);
  return NULL;
}

void vp_monitor_destroy(vp_memory *memory, vp_monitor *monitor) {
  if (monitor) {
    monitor_deinit(monitor);
  }
  vp_free(memory, monitor);
}

void vp_monitor_enter(vp_monitor *monitor) {
  for (int spin = 0; spin < VP_LOCK_SPINS; spin++) {
    if (try_enter(monitor)) {
      return;
    }
  }
  enter(monitor);
}

vp_thread *vp_thread_start(vp_memory *memory, void (*run)(void *), void *argument) {
  vp_thread *thread = vp_alloc(memory, sizeof *thread);
  if (!thread) {
    return NULL;
  }

  thread->run = run;
  thread->argument = argument;
  if (launch(thread)) {
    return thread;
  }
  vp_free(memory, thread);
  return NULL;
}

void vp_thread_join(vp_memory *memory, vp_thread *thread) {
  join(thread);
  vp_free(memory, thread);
}
