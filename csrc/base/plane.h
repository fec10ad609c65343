/* Bit planes: a set of a chunk's cells as a bitmap, and the vector kernels that work on such sets. They let a rule be
 * evaluated for all 4,096 cells at once. A row is the sixteen cells along x, and a slice the sixteen rows at one z,
 * which fill one 256-bit vector. */
#ifndef VP_BASE_PLANE_H
#define VP_BASE_PLANE_H

#include "base/geometry.h"
#include "base/platform.h"

/* A cell is bit x of rows[y + 16 * z]. */
typedef struct {
  uint16_t rows[VP_CHUNK_ROWS];
} vp_plane;

/* The two uniform planes. They are recognised by address, so that uniform space is decided without visiting its cells.
 */
extern const vp_plane vp_no_cells;
extern const vp_plane vp_all_cells;

/* ---- Counting bits, without the processor's instruction ---- */

extern const uint8_t vp_bits_in_byte[256];

/* Counts the lowest sixteen bits only. */
static inline uint32_t vp_bits_in_row(uint32_t row) {
  return (uint32_t)vp_bits_in_byte[row & 255] + vp_bits_in_byte[row >> 8 & 255];
}

/* Sums the bits in ever wider fields. The multiplication adds up the bytes in the top one. */
static inline uint32_t vp_bits_in_word(uint64_t bits) {
  uint64_t pairs = bits - (bits >> 1 & 0x5555555555555555u);
  uint64_t nibbles = (pairs & 0x3333333333333333u) + (pairs >> 2 & 0x3333333333333333u);
  uint64_t bytes = (nibbles + (nibbles >> 4)) & 0x0f0f0f0f0f0f0f0fu;
  return (uint32_t)((bytes * 0x0101010101010101u) >> 56);
}

/* The bits from `low` to `high`, both included. */
static inline uint16_t vp_coordinates_between(int32_t low, int32_t high) {
  VP_ASSERT(low >= 0 && low <= high && high < VP_CHUNK);
  return (uint16_t)((2u << high) - (1u << low));
}

/* The lowest and the highest set bit of a row that has some. */
static inline void vp_span_of_bits(uint32_t row, int32_t *min, int32_t *max) {
  VP_ASSERT(row != 0 && row <= UINT16_MAX);
  uint32_t smeared = row;
  for (uint32_t by = 1; by < VP_CHUNK; by *= 2) {
    smeared |= smeared >> by;
  }
  *min = (int32_t)vp_lowest_bit(row);
  *max = (int32_t)vp_lowest_bit(smeared + 1) - 1;
}

/* ---- Cells, by their vp_index_of() ---- */

static inline bool vp_plane_has(const vp_plane *plane, uint32_t index) {
  VP_ASSERT(index < VP_CHUNK_CELLS);
  return plane->rows[index / VP_CHUNK] >> (index % VP_CHUNK) & 1;
}

static inline void vp_plane_set(vp_plane *plane, uint32_t index) {
  VP_ASSERT(index < VP_CHUNK_CELLS);
  plane->rows[index / VP_CHUNK] |= (uint16_t)(1u << (index % VP_CHUNK));
}

static inline void vp_plane_clear(vp_plane *plane, uint32_t index) {
  VP_ASSERT(index < VP_CHUNK_CELLS);
  plane->rows[index / VP_CHUNK] &= (uint16_t) ~(1u << (index % VP_CHUNK));
}

/* The 64 cells from index 64 * word on. Compilers make this one load where bytes are little-endian. */
static inline uint64_t vp_plane_word(const vp_plane *plane, size_t word) {
  VP_ASSERT(word < VP_CHUNK_CELLS / 64);
  const uint16_t *rows = plane->rows + 4 * word;
  return rows[0] | (uint64_t)rows[1] << 16 | (uint64_t)rows[2] << 32 | (uint64_t)rows[3] << 48;
}

/* Writes the indices of the plane's cells in ascending order, and returns how many there are. */
uint32_t vp_plane_list(const vp_plane *plane, uint16_t *indices);
/* The bounding box of the plane's cells; empty if it has none. */
vp_box vp_plane_bounds(const vp_plane *plane);
/* Adds the cells of a box, as far as it lies in the chunk. The box is relative to the chunk's lowest cell. */
void vp_plane_paint(vp_plane *plane, vp_box local);

/* ---- Kernels ---- */

/* Sixteen slices, one for each z, whose starts are `stride` rows apart. They may be a window on something larger than
 * a plane. */
typedef struct {
  const uint16_t *rows;
  size_t stride;
} vp_slices;

static inline vp_slices vp_slices_of(const vp_plane *plane) {
  return (vp_slices){plane->rows, VP_CHUNK};
}

/* A kernel that gives a plane writes it to `out`, and returns `out` or the uniform plane that is equal to it. */
typedef struct {
  /* Intersection, union and difference. */
  const vp_plane *(*both)(vp_plane *out, const vp_plane *a, const vp_plane *b);
  const vp_plane *(*either)(vp_plane *out, const vp_plane *a, const vp_plane *b);
  const vp_plane *(*without)(vp_plane *out, const vp_plane *a, const vp_plane *b);
  /* The cells of `care` that are in all, or any, of one or more operands. If there are some, and they are the whole of
   * `care`, these return vp_all_cells. */
  const vp_plane *(*all_of)(vp_plane *out, const vp_slices *operands, uint32_t count, const vp_plane *care);
  const vp_plane *(*any_of)(vp_plane *out, const vp_slices *operands, uint32_t count, const vp_plane *care);
  /* The uniform plane that is equal to this one, or else the plane itself. */
  const vp_plane *(*settle)(const vp_plane *plane);
  /* Whether the plane has a cell in a box that lies within the chunk. */
  bool (*touches)(const vp_plane *plane, vp_box local);
  /* The bounding box of its cells in such a box; empty if there are none. */
  vp_box (*bounds)(const vp_plane *plane, vp_box local);

  /* Adds to `out` the cells whose value, which has a bit in each of `bit_count` planes, is `value`. It works on `count`
   * slices from `z` on. */
  void (*match)(vp_plane *out, const vp_plane *bits, uint32_t bit_count, uint32_t value, uint32_t z, uint32_t count);
  /* The complement, in `count` slices from `z` on. */
  void (*invert)(vp_plane *out, const vp_plane *plane, uint32_t z, uint32_t count);
  /* Writes `count` slices, `stride` rows apart: those of a plane from `low` on, moved down by `shift` cells along x,
   * with those from `high` on moving in. */
  void (*shift)(uint16_t *out, size_t stride, uint32_t count, const uint16_t *low, const uint16_t *high,
                uint32_t shift);
  /* Writes `count` slices, `stride` rows apart, in which every row is `row`. */
  void (*fill)(uint16_t *out, size_t stride, uint32_t count, uint16_t row);
  /* Transposes eight planes: bit i + 8 * h of a row of out[x] is bit x + 8 * h of that row of planes[i]. */
  void (*transpose)(vp_plane out[8], const vp_plane *const planes[8]);
} vp_plane_kernels;

/* The widest kernels that this processor runs, or with `portable` those in plain C. All give the same results. */
const vp_plane_kernels *vp_choose_plane_kernels(bool portable);

#endif
