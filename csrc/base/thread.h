/* Threads and monitors, on POSIX and on Windows, so that no other file calls the operating system. A monitor is a
 * lock with two condition variables. The lock is not recursive. vp_clock() is implemented here too. */
#ifndef VP_BASE_THREAD_H
#define VP_BASE_THREAD_H

#include "base/memory.h"

typedef struct vp_monitor vp_monitor;
typedef struct vp_thread vp_thread;

/* The condition variables. */
typedef enum {
  VP_WORK_READY,   /* there is a job for the workers */
  VP_RESULTS_READY /* there is something for the host */
} vp_signal;

/* NULL if memory or the system's objects cannot be had. */
vp_monitor *vp_monitor_create(vp_memory *memory);
/* Accepts NULL. */
void vp_monitor_destroy(vp_memory *memory, vp_monitor *monitor);
void vp_monitor_enter(vp_monitor *monitor);
void vp_monitor_leave(vp_monitor *monitor);
/* With the lock held: gives it up until the signal comes or the time has passed. It may return early. */
void vp_monitor_wait(vp_monitor *monitor, vp_signal signal, double seconds);
/* Wakes every thread that waits for the signal. */
void vp_monitor_wake(vp_monitor *monitor, vp_signal signal);

/* NULL if memory or a thread cannot be had. */
vp_thread *vp_thread_start(vp_memory *memory, void (*run)(void *), void *argument);
/* Waits for the thread to end, and frees it. */
void vp_thread_join(vp_memory *memory, vp_thread *thread);

#endif
