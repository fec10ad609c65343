/* Bit planes: a bit for each cell of a chunk, and the vector kernels that work on them. */
#ifndef VP_BASE_PLANE_H
#define VP_BASE_PLANE_H

#include "base/geometry.h"

/* Bit x of rows[y + 16 * z]. */
typedef struct {
  uint16_t rows[VP_CHUNK_ROWS];
} vp_plane;

/* These two are recognised by address, so that uniform space is settled without visiting its cells. */
extern const vp_plane vp_no_cells, vp_all_cells;
extern const uint8_t vp_bits_in_byte[256];

static inline bool vp_plane_has(const vp_plane *plane, uint32_t index) {
  return plane->rows[index >> 4] >> (index & 15) & 1;
}
static inline void vp_plane_set(vp_plane *plane, uint32_t index) {
  plane->rows[index >> 4] |= (uint16_t)(1u << (index & 15));
}
static inline void vp_plane_clear(vp_plane *plane, uint32_t index) {
  plane->rows[index >> 4] &= (uint16_t) ~(1u << (index & 15));
}
static inline uint32_t vp_bits_in_row(uint32_t row) {
  return (uint32_t)vp_bits_in_byte[row & 255] + vp_bits_in_byte[row >> 8 & 255];
}

static inline uint32_t vp_bits_in_word(uint64_t bits) {
  bits -= bits >> 1 & 0x5555555555555555u;
  bits = (bits & 0x3333333333333333u) + (bits >> 2 & 0x3333333333333333u);
  return (uint32_t)(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0fu) * 0x0101010101010101u >> 56);
}

/* The cells with indices 64 * word and up. Compilers make this one load where bytes are little-endian. */
static inline uint64_t vp_plane_word(const vp_plane *plane, size_t word) {
  const uint16_t *rows = plane->rows + 4 * word;
  return rows[0] | (uint64_t)rows[1] << 16 | (uint64_t)rows[2] << 32 | (uint64_t)rows[3] << 48;
}

static inline uint32_t vp_lowest_bit(uint64_t bits) {
#ifdef __GNUC__
  return (uint32_t)__builtin_ctzll(bits);
#else
  uint32_t bit = 0;
  while (!(bits >> bit & 1)) {
    bit++;
  }
  return bit;
#endif
}

/* Writes the indices of the plane's cells in ascending order, and returns how many. */
uint32_t vp_plane_list(const vp_plane *plane, uint16_t *indices);
/* The box round a plane's cells; empty if it has none. */
vp_box vp_plane_bounds(const vp_plane *plane);
/* Adds the cells of a box, as far as it lies in the chunk. */
void vp_plane_paint(vp_plane *plane, vp_box local);

/* Sixteen slices of a plane, one for each z, each a run of sixteen rows along y. */
typedef struct {
  const uint16_t *rows;
  size_t stride;
} vp_slices;

static inline vp_slices vp_slices_of(const vp_plane *plane) {
  return (vp_slices){plane->rows, 16};
}

/* Those that give a plane return `out`, or one of the two uniform planes. */
typedef struct {
  const vp_plane *(*both)(vp_plane *out, const vp_plane *a, const vp_plane *b);
  const vp_plane *(*either)(vp_plane *out, const vp_plane *a, const vp_plane *b);
  const vp_plane *(*without)(vp_plane *out, const vp_plane *a, const vp_plane *b);
  /* The cells of `care` that are in all, or any, of at least one operand. If that is all of them, gives vp_all_cells.
   */
  const vp_plane *(*all_of)(vp_plane *out, const vp_slices *operands, uint32_t count, const vp_plane *care);
  const vp_plane *(*any_of)(vp_plane *out, const vp_slices *operands, uint32_t count, const vp_plane *care);
  const vp_plane *(*settle)(const vp_plane *plane);
  /* Whether the plane has a cell in a box that lies within the chunk. */
  bool (*touches)(const vp_plane *plane, vp_box local);

  /* These two work on `count` slices from `z` on. The first adds to `out` the cells whose value, a bit in each of
   * `bit_count` planes, is `value`. */
  void (*match)(vp_plane *out, const vp_plane *bits, uint32_t bit_count, uint32_t value, uint32_t z, uint32_t count);
  void (*invert)(vp_plane *out, const vp_plane *plane, uint32_t z, uint32_t count);
  /* These two write `count` slices, `stride` rows apart. The first takes those of a plane from `low` on, moved down by
   * `shift` cells along x, with those from `high` on moving in. */
  void (*shift)(uint16_t *out, size_t stride, uint32_t count, const uint16_t *low, const uint16_t *high,
                uint32_t shift);
  void (*fill)(uint16_t *out, size_t stride, uint32_t count, uint16_t row);
  /* Turns eight planes about: bit i + 8 * h of a row of out[x] is bit x + 8 * h of that row of planes[i]. */
  void (*transpose)(vp_plane out[8], const vp_plane *const planes[8]);
} vp_kernels;

/* The widest kernels that this processor runs, or the plain ones. All give the same results. */
const vp_kernels *vp_choose_kernels(bool portable);

#endif
