/* A slice's sixteen rows as one value, for kernels.inc: four rows to a word. */

typedef struct {
  uint64_t words[4];
} portable_slice;

#define EACH_WORD(value)                                                                                               \
  portable_slice made;                                                                                                 \
  for (int i = 0; i < 4; i++)                                                                                          \
    made.words[i] = (value);                                                                                           \
  return made

static VP_ALWAYS_INLINE portable_slice portable_load(const uint16_t *rows) {
  portable_slice loaded;
  memcpy(&loaded, rows, sizeof loaded);
  return loaded;
}
static VP_ALWAYS_INLINE void portable_store(uint16_t *rows, portable_slice a) {
  memcpy(rows, &a, sizeof a);
}
static VP_ALWAYS_INLINE portable_slice portable_repeat(uint16_t row) {
  EACH_WORD(row * 0x0001000100010001u);
}
static VP_ALWAYS_INLINE portable_slice portable_and(portable_slice a, portable_slice b) {
  EACH_WORD(a.words[i] & b.words[i]);
}
static VP_ALWAYS_INLINE portable_slice portable_or(portable_slice a, portable_slice b) {
  EACH_WORD(a.words[i] | b.words[i]);
}
static VP_ALWAYS_INLINE portable_slice portable_xor(portable_slice a, portable_slice b) {
  EACH_WORD(a.words[i] ^ b.words[i]);
}
static VP_ALWAYS_INLINE bool portable_is_empty(portable_slice a) {
  return !(a.words[0] | a.words[1] | a.words[2] | a.words[3]);
}
/* These two move each row by up to 16 cells. */
static VP_ALWAYS_INLINE portable_slice portable_down(portable_slice a, uint32_t by) {
  EACH_WORD(a.words[i] >> by & (0xffffu >> by) * 0x0001000100010001u);
}
static VP_ALWAYS_INLINE portable_slice portable_up(portable_slice a, uint32_t by) {
  EACH_WORD((a.words[i] & (0xffffu >> by) * 0x0001000100010001u) << by);
}

#undef EACH_WORD
