/* The packing kernels that are plain loops. They have no branches and no early exits, so that the compiler vectorises
 * them. This is included once for each instruction set, with KERNEL(name), TARGET and the other kernels defined. */

TARGET static bool KERNEL(gather)(uint8_t *restrict out, const uint8_t *restrict bytes, size_t row_stride,
                                  size_t slice_stride) {
  for (size_t z = 0; z < VP_CHUNK; z++) {
    for (size_t y = 0; y < VP_CHUNK; y++) {
      memcpy(out + VP_CHUNK * (y + VP_CHUNK * z), bytes + y * row_stride + z * slice_stride, VP_CHUNK);
    }
  }

  uint8_t differing = 0;
  for (size_t i = 0; i < VP_CHUNK_CELLS; i++) {
    differing |= out[i] ^ bytes[0];
  }
  return !differing;
}

/* The inner loop has a fixed length, so it needs no scalar start or end. */
TARGET static void KERNEL(assign)(uint8_t *restrict indices, const uint8_t *restrict bytes, uint32_t first,
                                  uint8_t byte, uint8_t index) {
  VP_ASSERT(bytes[first] == byte && indices[first] == VP_UNASSIGNED_INDEX);
  for (size_t start = first - first % ASSIGN_CELLS; start < VP_CHUNK_CELLS; start += ASSIGN_CELLS) {
    for (size_t i = start; i < start + ASSIGN_CELLS; i++) {
      uint8_t ones_if_other = (uint8_t) - (bytes[i] != byte);
      indices[i] &= index | ones_if_other;
    }
  }
}

static const vp_packing_kernels KERNEL(kernels) = {
    .list_values = KERNEL(list_values),
    .gather = KERNEL(gather),
    .assign = KERNEL(assign),
    .extract = KERNEL(extract),
};
