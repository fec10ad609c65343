/* Runs a program's terms on one chunk, 4,096 cells at a time. Terms and the chunks that they read are worked out
 * when first needed, so an "and" that is already empty reads nothing more. */
#ifndef VP_RULES_SIEVE_H
#define VP_RULES_SIEVE_H

#include "rules/sheets.h"
#include "world/view.h"

typedef struct {
  vp_slices cells;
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
  const vp_kernels *kernels;
  vp_view *view;
  vp_sieve_scratch *scratch;
  vp_pos chunk;
  vp_box reach;         /* of the literals that will be read */
  bool hopeful;         /* unloaded cells pass every test, rather than none */
  bool saw_unknown;     /* if not, a hopeful run would give the same planes */
  const vp_plane *care; /* the cells that are asked about */
  vp_plane *spare;
  vp_pos first, size; /* of the chunks within reach, about `chunk` */
  struct vp_source **sources;
  struct vp_band **bands;
} vp_sieve;

/* ---- sieve.c ---- */

/* Starts a run, about all the chunk's cells, with the fields above `saw_unknown` set. Planes last until the scratch's
 * arena is reset. If memory runs out, here or later, the view has failed and the planes are empty. */
void vp_sieve_start(vp_sieve *sieve);
/* From now on only these cells are asked about, and what bears on no such cell is not read. Once in a run. */
void vp_sieve_narrow(vp_sieve *sieve, const vp_plane *care);
/* Those of the cells asked about where the term holds. */
const vp_plane *vp_sift(vp_sieve *sieve, uint32_t term);
/* A new plane from the arena, not cleared. */
vp_plane *vp_sieve_plane(vp_sieve *sieve);
void *vp_sieve_take(vp_sieve *sieve, size_t size);
const vp_plane *vp_sieve_both(vp_sieve *sieve, const vp_plane *a, const vp_plane *b);
const vp_plane *vp_sieve_either(vp_sieve *sieve, const vp_plane *a, const vp_plane *b);
const vp_plane *vp_sieve_without(vp_sieve *sieve, const vp_plane *a, const vp_plane *b);
void vp_sieve_scratch_free(vp_memory *memory, vp_sieve_scratch *scratch);

/* ---- bands.c ---- */

void vp_bands_start(vp_sieve *sieve);
/* A sheet at an offset. Where it is the same for all cells asked about, the rows may be those of a uniform plane. */
vp_slices vp_bands_read(vp_sieve *sieve, uint32_t sheet, vp_pos at);
/* The cells of any block that are of a sheet. */
const vp_plane *vp_sieve_select(vp_sieve *sieve, vp_block block, uint32_t sheet);

#endif
