/* A record of all that one evaluation has read of the world, relative to an origin. The cell evaluator is
 * deterministic, so it gives the same answer wherever those reads give the same results.
 *
 * - Cells are recorded in runs: eight cells of a column, at heights that are fixed relative to the origin.
 * - Reading a cell covers its trait and the zones that hold it.
 * - A read may cover just one aspect of a cell, if the cell lacks that aspect. All such cells are then alike.
 * - Whether a position is near a hazard is one read, a probe, since it looks at many cells and tells little. */
#ifndef VP_RULES_READ_LOG_H
#define VP_RULES_READ_LOG_H

#include "base/tuning.h"
#include "rules/traits.h"

enum { VP_RUN_BITS = 3, VP_RUN_CELLS = 1 << VP_RUN_BITS };

/* What is read of a cell, as bits of a byte. */
enum {
  VP_ASPECT_SHAPED = 0x40, /* whether it is a partial block */
  VP_ASPECT_RARE = 0x80,   /* whether it has any but the common atoms */
  VP_WHOLE_CELL = 0xff
};

/* The atoms of plain air and plain ground. */
enum { VP_COMMON_ATOMS = VP_SOLID | VP_DIGGABLE | 1 << VP_TAG_OPEN };

static inline bool vp_atom_is_rare(uint32_t atom) {
  return atom >= VP_STANDARD_TAGS || !(VP_COMMON_ATOMS >> atom & 1);
}

/* The aspects that a trait has. It must be one of the table's own items. */
static inline uint8_t vp_aspects_of(const vp_traits *traits, const vp_trait *trait) {
  uint64_t rare = trait->flags & ((1u << VP_STANDARD_TAGS) - 1) & ~(uint32_t)VP_COMMON_ATOMS;
  for (uint32_t word = 0; word < traits->words; word++) {
    rare |= traits->own_tags[(size_t)(trait - traits->items) * traits->words + word];
  }
  return (rare ? VP_ASPECT_RARE : 0) | (vp_trait_is(trait, VP_TRAIT_SHAPED) ? VP_ASPECT_SHAPED : 0);
}

typedef struct {
  vp_pos bottom;              /* its lowest cell */
  uint8_t bits[VP_RUN_CELLS]; /* what was read of each cell */
} vp_read_run;

typedef struct {
  vp_pos origin;
  int32_t run_bottom; /* the y at which one of each column's runs starts */
  bool overflowed;    /* more was read than it holds */
  uint32_t run_count, probe_count;
  uint32_t last_run;                  /* the one most recently read */
  vp_read_run runs[VP_READ_LOG_RUNS]; /* in the order of their first reads */
  vp_pos probes[VP_READ_LOG_PROBES];  /* likewise */
} vp_read_log;

void vp_read_log_start(vp_read_log *log, vp_pos origin, int32_t run_bottom);

/* The entry for the run with this lowest cell, or NULL. */
vp_read_run *vp_read_log_find(vp_read_log *log, vp_pos bottom);

/* These two take positions in the world. */
void vp_log_read(vp_read_log *log, vp_pos cell, uint8_t bits);
void vp_log_probe(vp_read_log *log, vp_pos pos);

#endif
