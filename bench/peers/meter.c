/* Clocks, sleep and resident memory, for Linux with glibc. */
#define _POSIX_C_SOURCE 200809L
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static double read_clock(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Of every thread in the process. */
double cpu_seconds(void) {
  return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

double thread_seconds(void) {
  return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

double wall_seconds(void) {
  return read_clock(CLOCK_MONOTONIC);
}

void sleep_seconds(double seconds) {
  time_t whole = (time_t)seconds;
  struct timespec duration = {.tv_sec = whole, .tv_nsec = (long)((seconds - (double)whole) * 1e9)};
  nanosleep(&duration, NULL);
}

void return_free_memory(void) {
  malloc_trim(0);
}

/* Negative if it cannot be read. */
double resident_bytes(void) {
  FILE *file = fopen("/proc/self/statm", "r");
  if (!file) {
    return -1;
  }
  char buffer[256];
  const char *line = fgets(buffer, sizeof buffer, file);
  (void)fclose(file);

  /* The second number counts the resident pages. */
  const char *second = line ? strchr(line, ' ') : NULL;
  if (!second) {
    return -1;
  }
  return strtod(second, NULL) * (double)sysconf(_SC_PAGESIZE);
}
