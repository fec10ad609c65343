/* Clocks, sleep and resident memory, for Linux with glibc. */
#include <malloc.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static double read_clock(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec + now.tv_nsec * 1e-9;
}

/* Of every thread in the process. */
double cpu_seconds(void) {
  return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}
double wall_seconds(void) {
  return read_clock(CLOCK_MONOTONIC);
}
void sleep_seconds(double seconds) {
  usleep(seconds * 1e6);
}

void return_free_memory(void) {
  malloc_trim(0);
}

double resident_bytes(void) {
  long total = 0, resident = 0;
  FILE *file = fopen("/proc/self/statm", "r");
  if (!file) {
    return -1;
  }
  if (fscanf(file, "%ld %ld", &total, &resident) != 2) {
    resident = -1;
  }
  fclose(file);
  return (double)resident * sysconf(_SC_PAGESIZE);
}
