/* Threads, a lock with two signals, and the clock, on POSIX and on Windows. */
#ifndef VP_BASE_THREAD_H
#define VP_BASE_THREAD_H

#include "base/memory.h"

typedef struct vp_monitor vp_monitor;
typedef struct vp_thread vp_thread;
typedef enum { VP_WORK_WAITS, VP_RESULTS_WAIT } vp_signal;

vp_monitor *vp_monitor_create(vp_memory *memory);
void vp_monitor_destroy(vp_memory *memory, vp_monitor *monitor);
void vp_monitor_enter(vp_monitor *monitor);
void vp_monitor_leave(vp_monitor *monitor);
/* Called with the lock held. May return early. */
void vp_monitor_wait(vp_monitor *monitor, vp_signal signal, double seconds);
void vp_monitor_wake(vp_monitor *monitor, vp_signal signal);

vp_thread *vp_thread_start(vp_memory *memory, void (*run)(void *), void *argument);
void vp_thread_join(vp_memory *memory, vp_thread *thread);

#endif
