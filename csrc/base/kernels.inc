/* The plane kernels, which work a slice at a time. This is included once for each instruction set, with these defined:
 * KERNEL(name), which adds that set's prefix; TARGET, its function attribute; and a slice type with its operations. */

#define SLICE KERNEL(slice)
#define LOAD KERNEL(load)
#define STORE KERNEL(store)
#define REPEAT KERNEL(repeat)
#define AND KERNEL(and)
#define OR KERNEL(or)
#define XOR KERNEL(xor)
#define NOT(slice) XOR(slice, REPEAT(FULL_ROW))

/* The plane, or the uniform one that stands for it. `present` has the cells that any of its slices has, and `missing`
 * those that any lacks. */
TARGET static VP_ALWAYS_INLINE const vp_plane *KERNEL(canonical)(const vp_plane *plane, SLICE present, SLICE missing) {
  if (KERNEL(is_empty)(present)) {
    return &vp_no_cells;
  }
  return KERNEL(is_empty)(missing) ? &vp_all_cells : plane;
}

TARGET static const vp_plane *KERNEL(settle)(const vp_plane *plane) {
  SLICE in_any = REPEAT(0);
  SLICE in_all = REPEAT(FULL_ROW);
  for (size_t row = 0; row < VP_CHUNK_ROWS; row += SLICE_ROWS) {
    in_any = OR(in_any, LOAD(plane->rows + row));
    in_all = AND(in_all, LOAD(plane->rows + row));
  }
  return KERNEL(canonical)(plane, in_any, NOT(in_all));
}

/* Defines the kernel whose slices are `result`, an expression in the operands' slices `a` and `b`. */
#define BINARY_KERNEL(name, result)                                                                                    \
  TARGET static const vp_plane *KERNEL(name)(vp_plane * out, const vp_plane *first, const vp_plane *second) {          \
    SLICE in_any = REPEAT(0);                                                                                          \
    SLICE in_all = REPEAT(FULL_ROW);                                                                                   \
    for (size_t row = 0; row < VP_CHUNK_ROWS; row += SLICE_ROWS) {                                                     \
      SLICE a = LOAD(first->rows + row);                                                                               \
      SLICE b = LOAD(second->rows + row);                                                                              \
      SLICE cells = (result);                                                                                          \
      STORE(out->rows + row, cells);                                                                                   \
      in_any = OR(in_any, cells);                                                                                      \
      in_all = AND(in_all, cells);                                                                                     \
    }                                                                                                                  \
    return KERNEL(canonical)(out, in_any, NOT(in_all));                                                                \
  }
BINARY_KERNEL(both, AND(a, b))
BINARY_KERNEL(either, OR(a, b))
BINARY_KERNEL(without, XOR(a, AND(a, b)))
#undef BINARY_KERNEL

/* Intersects or unites half a plane with the operand's slices from `first_z` on. */
TARGET static VP_ALWAYS_INLINE void KERNEL(accumulate)(SLICE cells[HALF_SLICES], const vp_slices *operand,
                                                       size_t first_z, const bool intersect) {
  /* A running pointer saves a register for each slice. It never goes past the last. */
  const uint16_t *rows = operand->rows + first_z * operand->stride;
  for (size_t z = 0; z < HALF_SLICES; z++) {
    if (z > 0) {
      rows += operand->stride;
    }
    SLICE slice = LOAD(rows);
    cells[z] = intersect ? AND(cells[z], slice) : OR(cells[z], slice);
  }
}

/* Intersects or unites the operands; `intersect` is a constant at each call. It takes half a plane at a time, which
 * stays in registers while the operands pass. */
TARGET static VP_ALWAYS_INLINE const vp_plane *KERNEL(reduce)(vp_plane *out, const vp_slices *operands, uint32_t count,
                                                              const vp_plane *care, const bool intersect) {
  SLICE present = REPEAT(0);
  SLICE missing = REPEAT(0);
  for (size_t first_z = 0; first_z < VP_CHUNK; first_z += HALF_SLICES) {
    SLICE cells[HALF_SLICES];
    for (size_t z = 0; z < HALF_SLICES; z++) {
      cells[z] = intersect ? LOAD(care->rows + SLICE_ROWS * (first_z + z)) : REPEAT(0);
    }

    for (const vp_slices *operand = operands; operand < operands + count; operand++) {
      KERNEL(accumulate)(cells, operand, first_z, intersect);
    }

    for (size_t z = 0; z < HALF_SLICES; z++) {
      size_t row = SLICE_ROWS * (first_z + z);
      SLICE asked = LOAD(care->rows + row);
      SLICE found = intersect ? cells[z] : AND(cells[z], asked);
      STORE(out->rows + row, found);
      present = OR(present, found);
      missing = OR(missing, XOR(found, asked));
    }
  }
  return KERNEL(canonical)(out, present, missing);
}

TARGET static const vp_plane *KERNEL(all_of)(vp_plane *out, const vp_slices *operands, uint32_t count,
                                             const vp_plane *care) {
  return KERNEL(reduce)(out, operands, count, care, true);
}

TARGET static const vp_plane *KERNEL(any_of)(vp_plane *out, const vp_slices *operands, uint32_t count,
                                             const vp_plane *care) {
  return KERNEL(reduce)(out, operands, count, care, false);
}

/* A slice through a box that lies within the chunk. */
TARGET static VP_ALWAYS_INLINE SLICE KERNEL(rectangle)(vp_box local) {
  VP_ASSERT(vp_is_local(local.min) && vp_is_local(local.max));
  SLICE from_min_y = LOAD(Y_MASKS + SLICE_ROWS - local.min.y);
  SLICE to_max_y = LOAD(Y_MASKS + (2 * SLICE_ROWS - 1) - local.max.y);
  SLICE within_x = REPEAT(row_between(local.min.x, local.max.x));
  return AND(AND(from_min_y, to_max_y), within_x);
}

TARGET static bool KERNEL(touches)(const vp_plane *plane, vp_box local) {
  SLICE rectangle = KERNEL(rectangle)(local);
  SLICE in_any = REPEAT(0);
  for (int32_t z = local.min.z; z <= local.max.z; z++) {
    in_any = OR(in_any, LOAD(plane->rows + (ptrdiff_t)SLICE_ROWS * z));
  }
  return !KERNEL(is_empty)(AND(in_any, rectangle));
}

TARGET static vp_box KERNEL(bounds)(const vp_plane *plane, vp_box local) {
  SLICE rectangle = KERNEL(rectangle)(local);
  SLICE in_any = REPEAT(0);
  uint32_t zs = 0; /* a bit for each z at which there is a cell */
  for (int32_t z = local.min.z; z <= local.max.z; z++) {
    SLICE cells = AND(LOAD(plane->rows + (ptrdiff_t)SLICE_ROWS * z), rectangle);
    in_any = OR(in_any, cells);
    zs |= (uint32_t)!KERNEL(is_empty)(cells) << z;
  }
  if (!zs) {
    return vp_no_box();
  }

  uint16_t rows[SLICE_ROWS];
  STORE(rows, in_any);
  uint16_t xs = 0;
  uint16_t ys = 0;
  VP_ROLLED
  for (size_t y = 0; y < SLICE_ROWS; y++) {
    xs |= rows[y];
    ys |= ROW_BITS[y] & (uint16_t) - (rows[y] != 0);
  }

  vp_box bounds;
  vp_span_of_bits(xs, &bounds.min.x, &bounds.max.x);
  vp_span_of_bits(ys, &bounds.min.y, &bounds.max.y);
  vp_span_of_bits(zs, &bounds.min.z, &bounds.max.z);
  return bounds;
}

TARGET static VP_ALWAYS_INLINE void KERNEL(match_bits)(vp_plane *restrict out, const vp_plane *restrict bits,
                                                       const uint32_t bit_count, uint32_t value, size_t z,
                                                       size_t count) {
  /* A plane is flipped where the value has a 0, so that the cells that match have a 1 in all of them. */
  SLICE flips[16];
  VP_ASSERT(bit_count <= sizeof flips / sizeof *flips);
  for (uint32_t bit = 0; bit < bit_count; bit++) {
    uint32_t wanted = value >> bit & 1;
    flips[bit] = REPEAT((uint16_t)(wanted - 1));
  }

  for (size_t row = SLICE_ROWS * z; row < SLICE_ROWS * (z + count); row += SLICE_ROWS) {
    SLICE matching = REPEAT(FULL_ROW);
    for (uint32_t bit = 0; bit < bit_count; bit++) {
      matching = AND(matching, XOR(LOAD(bits[bit].rows + row), flips[bit]));
    }
    STORE(out->rows + row, OR(LOAD(out->rows + row), matching));
  }
}

/* The usual counts are passed on as constants, so that each gets an unrolled loop with its flips in registers. */
TARGET static void KERNEL(match)(vp_plane *restrict out, const vp_plane *restrict bits, uint32_t bit_count,
                                 uint32_t value, uint32_t z, uint32_t count) {
  VP_ASSERT(z + count <= VP_CHUNK);
  switch (bit_count) {
  case 1:
    KERNEL(match_bits)(out, bits, 1, value, z, count);
    break;
  case 2:
    KERNEL(match_bits)(out, bits, 2, value, z, count);
    break;
  case 3:
    KERNEL(match_bits)(out, bits, 3, value, z, count);
    break;
  case 4:
    KERNEL(match_bits)(out, bits, 4, value, z, count);
    break;
  case 5:
    KERNEL(match_bits)(out, bits, 5, value, z, count);
    break;
  default:
    KERNEL(match_bits)(out, bits, bit_count, value, z, count);
    break;
  }
}

TARGET static void KERNEL(invert)(vp_plane *out, const vp_plane *plane, uint32_t z, uint32_t count) {
  VP_ASSERT(z + count <= VP_CHUNK);
  size_t end = (size_t)SLICE_ROWS * (z + count);
  for (size_t row = (size_t)SLICE_ROWS * z; row < end; row += SLICE_ROWS) {
    STORE(out->rows + row, NOT(LOAD(plane->rows + row)));
  }
}

TARGET static void KERNEL(shift)(uint16_t *out, size_t stride, uint32_t count, const uint16_t *low,
                                 const uint16_t *high, uint32_t shift) {
  VP_ASSERT(shift <= VP_CHUNK);
  for (size_t z = 0; z < count; z++) {
    SLICE entering = KERNEL(up)(LOAD(high + SLICE_ROWS * z), VP_CHUNK - shift);
    SLICE staying = KERNEL(down)(LOAD(low + SLICE_ROWS * z), shift);
    STORE(out + z * stride, OR(staying, entering));
  }
}

TARGET static void KERNEL(fill)(uint16_t *out, size_t stride, uint32_t count, uint16_t row) {
  for (size_t z = 0; z < count; z++) {
    STORE(out + z * stride, REPEAT(row));
  }
}

/* A delta swap: exchanges the bits of `b` that are in `mask` with the bits of `a` that lie `by` above those. */
TARGET static VP_ALWAYS_INLINE void KERNEL(swap_bits)(SLICE *a, SLICE *b, const uint32_t by, const uint16_t mask) {
  SLICE differing = AND(XOR(KERNEL(down)(*a, by), *b), REPEAT(mask));
  *b = XOR(*b, differing);
  *a = XOR(*a, KERNEL(up)(differing, by));
}

/* Each byte of a row, taken over the eight planes, is a matrix of 8 x 8 bits. It is transposed by swapping the blocks
 * off its diagonal: those of 4 x 4, then of 2 x 2, then single bits. */
TARGET static void KERNEL(transpose)(vp_plane *restrict out, const vp_plane *const *restrict planes) {
  enum { LOW_NIBBLES = 0x0f0f, LOW_PAIRS = 0x3333, LOW_BITS = 0x5555 };
  for (size_t row = 0; row < VP_CHUNK_ROWS; row += SLICE_ROWS) {
    SLICE slices[8];
    for (size_t i = 0; i < 8; i++) {
      slices[i] = LOAD(planes[i]->rows + row);
    }

    for (size_t i = 0; i < 4; i++) {
      KERNEL(swap_bits)(&slices[i], &slices[i + 4], 4, LOW_NIBBLES);
    }
    for (size_t i = 0; i < 4; i++) {
      size_t first = i + (i & 2); /* 0, 1, 4 and 5 */
      KERNEL(swap_bits)(&slices[first], &slices[first + 2], 2, LOW_PAIRS);
    }
    for (size_t i = 0; i < 4; i++) {
      KERNEL(swap_bits)(&slices[2 * i], &slices[2 * i + 1], 1, LOW_BITS);
    }

    for (size_t i = 0; i < 8; i++) {
      STORE(out[i].rows + row, slices[i]);
    }
  }
}

static const vp_plane_kernels KERNEL(kernels) = {
    .both = KERNEL(both),
    .either = KERNEL(either),
    .without = KERNEL(without),
    .all_of = KERNEL(all_of),
    .any_of = KERNEL(any_of),
    .settle = KERNEL(settle),
    .touches = KERNEL(touches),
    .bounds = KERNEL(bounds),
    .match = KERNEL(match),
    .invert = KERNEL(invert),
    .shift = KERNEL(shift),
    .fill = KERNEL(fill),
    .transpose = KERNEL(transpose),
};

#undef SLICE
#undef LOAD
#undef STORE
#undef REPEAT
#undef AND
#undef OR
#undef XOR
#undef NOT
