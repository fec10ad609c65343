/* A slice's sixteen rows as one value, and the operations on it that the plane kernels need, in plain C. */

/* Four rows to a word. */
enum { SLICE_WORDS = 4 };
typedef struct {
  uint64_t words[SLICE_WORDS];
} portable_slice;

/* A row times this is a word with that row four times. */
#define IN_EVERY_ROW 0x0001000100010001u

static VP_ALWAYS_INLINE portable_slice portable_load(const uint16_t *rows) {
  portable_slice slice;
  memcpy(&slice, rows, sizeof slice);
  return slice;
}

static VP_ALWAYS_INLINE void portable_store(uint16_t *rows, portable_slice slice) {
  memcpy(rows, &slice, sizeof slice);
}

static VP_ALWAYS_INLINE portable_slice portable_repeat(uint16_t row) {
  portable_slice result;
  for (int i = 0; i < SLICE_WORDS; i++) {
    result.words[i] = row * IN_EVERY_ROW;
  }
  return result;
}

static VP_ALWAYS_INLINE portable_slice portable_and(portable_slice a, portable_slice b) {
  portable_slice result;
  for (int i = 0; i < SLICE_WORDS; i++) {
    result.words[i] = a.words[i] & b.words[i];
  }
  return result;
}

static VP_ALWAYS_INLINE portable_slice portable_or(portable_slice a, portable_slice b) {
  portable_slice result;
  for (int i = 0; i < SLICE_WORDS; i++) {
    result.words[i] = a.words[i] | b.words[i];
  }
  return result;
}

static VP_ALWAYS_INLINE portable_slice portable_xor(portable_slice a, portable_slice b) {
  portable_slice result;
  for (int i = 0; i < SLICE_WORDS; i++) {
    result.words[i] = a.words[i] ^ b.words[i];
  }
  return result;
}

static VP_ALWAYS_INLINE bool portable_is_empty(portable_slice slice) {
  return !(slice.words[0] | slice.words[1] | slice.words[2] | slice.words[3]);
}

/* These two move each row along x by up to 16 cells. The mask keeps cells from crossing into the next row. */
static VP_ALWAYS_INLINE portable_slice portable_down(portable_slice slice, uint32_t by) {
  uint64_t kept = ((uint32_t)FULL_ROW >> by) * IN_EVERY_ROW;
  portable_slice result;
  for (int i = 0; i < SLICE_WORDS; i++) {
    result.words[i] = (slice.words[i] >> by) & kept;
  }
  return result;
}

static VP_ALWAYS_INLINE portable_slice portable_up(portable_slice slice, uint32_t by) {
  uint64_t kept = ((uint32_t)FULL_ROW >> by) * IN_EVERY_ROW;
  portable_slice result;
  for (int i = 0; i < SLICE_WORDS; i++) {
    result.words[i] = (slice.words[i] & kept) << by;
  }
  return result;
}
