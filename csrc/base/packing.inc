/* The kernels of packing.h as plain loops. packing.c includes this once for each instruction set, with KERNEL(name),
 * TARGET and KERNEL(slice) defined, and the compiler widens the loops. */

TARGET static vp_byte_span KERNEL(span)(const uint8_t *bytes, size_t count) {
  uint8_t least = 255;
  uint8_t most = 0;
  for (size_t i = 0; i < count; i++) {
    least = bytes[i] < least ? bytes[i] : least;
    most = bytes[i] > most ? bytes[i] : most;
  }
  return (vp_byte_span){least, most};
}

TARGET static bool KERNEL(gather)(uint8_t *restrict out, const uint8_t *restrict bytes, size_t row_stride,
                                  size_t slice_stride) {
  for (size_t z = 0; z < 16; z++) {
    for (size_t y = 0; y < 16; y++) {
      memcpy(out + 16 * (y + 16 * z), bytes + y * row_stride + z * slice_stride, 16);
    }
  }
  uint8_t differs = 0;
  for (size_t i = 0; i < VP_CHUNK_CELLS; i++) {
    differs |= out[i] ^ bytes[0];
  }
  return !differs;
}

TARGET static void KERNEL(label)(uint8_t *restrict labels, const uint8_t *restrict bytes, uint32_t first, uint8_t byte,
                                 uint8_t label) {
  for (size_t block = first & ~127u; block < VP_CHUNK_CELLS; block += 128) {
    for (size_t i = block; i < block + 128; i++) {
      labels[i] &= (uint8_t)(label | -(bytes[i] != byte));
    }
  }
}

static const vp_packing_kernels KERNEL(kernels) = {KERNEL(span), KERNEL(gather), KERNEL(label), KERNEL(slice)};
