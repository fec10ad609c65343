/* Runs a program's terms on one chunk, 4,096 cells at a time. Terms and the chunks that they read are worked out
 * when first needed, so an "and" that is already empty reads nothing more. */
#ifndef VP_RULES_SIEVE_H
#define VP_RULES_SIEVE_H

#include "rules/program.h"
#include "rules/traits.h"
#include "world/view.h"

typedef struct {
  const vp_plane *plane;
  uint32_t epoch;
} vp_sifted;

/* Lasts from one chunk to the next, for its buffers. All zero at first. */
typedef struct {
  VP_ARRAY(vp_sifted) terms;
  uint32_t epoch;
  vp_arena arena;
} vp_sieve_scratch;

typedef struct {
  const vp_rules *rules;
  const vp_program *program;
  const vp_traits *traits;
  vp_view *view;
  vp_sieve_scratch *scratch;
  vp_pos chunk;
  bool hopeful;     /* unloaded cells pass every test, rather than none */
  bool saw_unknown; /* if not, a hopeful run would give the same planes */
  vp_box chunks;    /* about `chunk`: all that the program can read */
  struct vp_stack **stacks;
  vp_plane *spare;
} vp_sieve;

/* Starts a run with the fields above `saw_unknown` set. Planes last until the scratch's arena is reset. If memory
 * runs out, here or later, the view has failed and the planes are empty. */
void vp_sieve_start(vp_sieve *sieve);
const vp_plane *vp_sift(vp_sieve *sieve, uint32_t term);
/* A new plane from the arena, not cleared. */
vp_plane *vp_sieve_plane(vp_sieve *sieve);
void *vp_sieve_take(vp_sieve *sieve, size_t size);
/* The cells of a block whose trait has the flag. */
const vp_plane *vp_sieve_flagged(vp_sieve *sieve, vp_block block, uint32_t flag);
const vp_plane *vp_sieve_both(vp_sieve *sieve, const vp_plane *a, const vp_plane *b);
const vp_plane *vp_sieve_either(vp_sieve *sieve, const vp_plane *a, const vp_plane *b);
const vp_plane *vp_sieve_without(vp_sieve *sieve, const vp_plane *a, const vp_plane *b);
void vp_sieve_scratch_free(vp_memory *memory, vp_sieve_scratch *scratch);

#endif
