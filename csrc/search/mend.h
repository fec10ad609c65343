/* Mends a flood that is done, after the world has changed: dynamic shortest paths, in the manner of Ramalingam and Reps
 * (1996). The next moves form a tree whose roots are the goals.
 *
 * Each tile that has changed is replaced, and its cells keep their costs. A cell whose next move has gone is an orphan,
 * and it and all below it in the tree are cleared. Every cost that is left is then that of a real way. The cells that
 * might lower another's cost are reopened: those within a move of a cleared or new cell, and those with new arcs. The
 * flood goes on from them until it is done again.
 *
 * It works in short steps, between which the world may change. The result is exact for the tiles that the flood then
 * holds, each of which is at least as new as the start of the mending. So it never has to start again. */
#ifndef VP_SEARCH_MEND_H
#define VP_SEARCH_MEND_H

#include "search/flood.h"
#include "search/goals.h"

typedef enum {
  VP_MEND_COMPARE,
  VP_MEND_CLEAR,
  VP_MEND_MARK,
  VP_MEND_MARK_LINKS,
  VP_MEND_REOPEN,
  VP_MEND_FLOOD,
  VP_MEND_COUNT,
  VP_MEND_FIND_LIMIT,
  VP_MEND_RELEASE, /* from here on, readers get the new answers */
  VP_MEND_DONE
} vp_mend_stage;

typedef struct {
  vp_flood_tile *tile;
  uint32_t cell;
} vp_orphan;

typedef struct {
  vp_flood *flood;
  const vp_goals *goals;
  uint64_t since; /* the world's `changes` when the flood's tiles were last all current */
  vp_mend_stage stage;
  uint32_t cursor; /* how many tiles the stage is through */
  VP_ARRAY(vp_orphan) orphans;
  uint32_t replaced;                                      /* tiles */
  uint64_t reached_before, cleared, reopened, expansions; /* cells */
} vp_mend;

/* With `keeps_old`, the flood can be read meanwhile, and gives its old answers. */
void vp_mend_begin(vp_mend *mend, vp_flood *flood, const vp_goals *goals, uint64_t since, bool keeps_old);

/* Does one step. It may be repeated after VP_PENDING or VP_NEEDS_CHUNKS. Mending that fails, or is not taken to its
 * end, leaves a flood that can only give its old answers, if it keeps them. */
vp_status vp_mend_step(vp_mend *mend, vp_run_context *run_context);

void vp_mend_free(vp_memory *memory, vp_mend *mend);

#endif
