#include "rules/read_log.h"

void vp_read_log_start(vp_read_log *log, vp_pos origin, int32_t run_bottom) {
  log->origin = origin;
  log->run_bottom = run_bottom;
  log->overflowed = false;
  log->probe_count = 0;

  /* The origin's own run comes first, so that there is always a last one. */
  log->runs[0] = (vp_read_run){.bottom = {0, run_bottom, 0}};
  log->run_count = 1;
  log->last_run = 0;
}

vp_read_run *vp_read_log_find(vp_read_log *log, vp_pos bottom) {
  for (uint32_t i = 0; i < log->run_count; i++) {
    if (vp_same(log->runs[i].bottom, bottom)) {
      return &log->runs[i];
    }
  }
  return NULL;
}

/* Makes this run the last one read. False if there is no room for it. */
static bool select_run(vp_read_log *log, vp_pos bottom) {
  vp_read_run *run = vp_read_log_find(log, bottom);
  if (!run && log->run_count == VP_READ_LOG_RUNS) {
    return false;
  }
  if (!run) {
    run = &log->runs[log->run_count];
    *run = (vp_read_run){.bottom = bottom};
    log->run_count++;
  }
  log->last_run = (uint32_t)(run - log->runs);
  return true;
}

void vp_log_read(vp_read_log *log, vp_pos cell, uint8_t bits) {
  vp_pos offset = vp_sub(cell, log->origin);
  int32_t within = (offset.y - log->run_bottom) & (VP_RUN_CELLS - 1);
  vp_pos bottom = vp_raised(offset, -within);
  if (vp_same(log->runs[log->last_run].bottom, bottom) || select_run(log, bottom)) {
    log->runs[log->last_run].bits[within] |= bits;
  } else {
    log->overflowed = true;
  }
}

void vp_log_probe(vp_read_log *log, vp_pos pos) {
  vp_pos offset = vp_sub(pos, log->origin);
  for (uint32_t i = 0; i < log->probe_count; i++) {
    if (vp_same(log->probes[i], offset)) {
      return;
    }
  }
  if (log->probe_count == VP_READ_LOG_PROBES) {
    log->overflowed = true;
    return;
  }
  log->probes[log->probe_count] = offset;
  log->probe_count++;
}
