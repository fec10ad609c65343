/* The kernels of plane.h as plain loops. plane.c includes this once for each instruction set, with KERNEL(name)
 * and TARGET defined, and the compiler widens the loops. */

TARGET static const vp_plane *KERNEL(settle)(const vp_plane *plane) {
  uint16_t some = 0, every = 0xffff;
  for (int i = 0; i < VP_CHUNK_ROWS; i++) some |= plane->rows[i], every &= plane->rows[i];
  return !some ? &vp_no_cells : every == 0xffff ? &vp_all_cells : plane;
}

#define COMBINE(name, operator)                                                                                        \
  TARGET static const vp_plane *KERNEL(name)(vp_plane * out, const vp_plane *a, const vp_plane *b) {                   \
    uint16_t some = 0, every = 0xffff;                                                                                 \
    for (int i = 0; i < VP_CHUNK_ROWS; i++) {                                                                          \
      uint16_t row = (uint16_t)(a->rows[i] operator b->rows[i]);                                                       \
      out->rows[i] = row, some |= row, every &= row;                                                                   \
    }                                                                                                                  \
    return !some ? &vp_no_cells : every == 0xffff ? &vp_all_cells : out;                                               \
  }
COMBINE(both, &)
COMBINE(either, |)
COMBINE(without, &~)
#undef COMBINE

/* `count` is a constant wherever it is small. */
TARGET static ALWAYS_INLINE void KERNEL(match_bits)(vp_plane *restrict out, const vp_plane *restrict bits,
                                                    const uint32_t count, uint32_t value) {
  for (int i = 0; i < VP_CHUNK_ROWS; i++) {
    uint16_t differs = 0;
    for (uint32_t bit = 0; bit < count; bit++) differs |= (uint16_t)(bits[bit].rows[i] ^ -(value >> bit & 1));
    out->rows[i] |= (uint16_t)~differs;
  }
}

TARGET static void KERNEL(match)(vp_plane *restrict out, const vp_plane *restrict bits, uint32_t count,
                                 uint32_t value) {
  switch (count) {
  case 1: KERNEL(match_bits)(out, bits, 1, value); break;
  case 2: KERNEL(match_bits)(out, bits, 2, value); break;
  case 3: KERNEL(match_bits)(out, bits, 3, value); break;
  case 4: KERNEL(match_bits)(out, bits, 4, value); break;
  case 5: KERNEL(match_bits)(out, bits, 5, value); break;
  case 6: KERNEL(match_bits)(out, bits, 6, value); break;
  default: KERNEL(match_bits)(out, bits, count, value); break;
  }
}

/* Multiplication does the shifts, since C would widen them to int. */
TARGET static inline void KERNEL(shift_slice)(uint16_t *restrict out, const uint16_t *restrict low,
                                              const uint16_t *restrict high, uint16_t factor) {
  ROLLED for (int y = 0; y < 16; y++) out[y] =
      (uint16_t)((uint16_t)((uint32_t)low[y] * factor >> 16) | (uint16_t)((uint32_t)high[y] * factor));
}

TARGET static void KERNEL(shift)(vp_plane *out, uint32_t z, uint32_t count, vp_slices low, vp_slices high,
                                 uint32_t shift) {
  volatile uint16_t opaque = (uint16_t)(0x10000u >> shift); /* or the compiler turns the products back into shifts */
  uint16_t factor = opaque;
  for (size_t i = 0; i < count; i++) {
    uint16_t *slice = out->rows + 16 * (z + i);
    if (shift)
      KERNEL(shift_slice)(slice, low.rows + i * low.stride, high.rows + i * high.stride, factor);
    else
      memcpy(slice, low.rows + i * low.stride, 16 * sizeof *slice);
  }
}

static const vp_kernels KERNEL(kernels) = {KERNEL(both),  KERNEL(either), KERNEL(without),
                                           KERNEL(match), KERNEL(shift),  KERNEL(settle)};
