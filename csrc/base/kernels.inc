/* The kernels of plane.h, a slice at a time. plane.c includes this once for each instruction set, with KERNEL(name),
 * TARGET and the operations on a slice defined. */

#define SLICE KERNEL(slice)
#define LOAD KERNEL(load)
#define STORE KERNEL(store)
#define REPEAT KERNEL(repeat)
#define AND KERNEL(and)
#define OR KERNEL(or)
#define XOR KERNEL(xor)

/* `some` has the cells of any slice, and `lacking` those that any slice lacks. */
TARGET static VP_ALWAYS_INLINE const vp_plane *KERNEL(answer)(const vp_plane *plane, SLICE some, SLICE lacking) {
  return KERNEL(is_empty)(some) ? &vp_no_cells : KERNEL(is_empty)(lacking) ? &vp_all_cells : plane;
}

TARGET static const vp_plane *KERNEL(settle)(const vp_plane *plane) {
  SLICE some = REPEAT(0), every = REPEAT(0xffff);
  for (size_t row = 0; row < VP_CHUNK_ROWS; row += 16) {
    some = OR(some, LOAD(plane->rows + row)), every = AND(every, LOAD(plane->rows + row));
  }
  return KERNEL(answer)(plane, some, XOR(every, REPEAT(0xffff)));
}

#define COMBINE(name, result)                                                                                          \
  TARGET static const vp_plane *KERNEL(name)(vp_plane * out, const vp_plane *first, const vp_plane *second) {          \
    SLICE some = REPEAT(0), every = REPEAT(0xffff);                                                                    \
    for (size_t row = 0; row < VP_CHUNK_ROWS; row += 16) {                                                             \
      SLICE a = LOAD(first->rows + row), b = LOAD(second->rows + row), cells = (result);                               \
      STORE(out->rows + row, cells);                                                                                   \
      some = OR(some, cells), every = AND(every, cells);                                                               \
    }                                                                                                                  \
    return KERNEL(answer)(out, some, XOR(every, REPEAT(0xffff)));                                                      \
  }
COMBINE(both, AND(a, b))
COMBINE(either, OR(a, b))
COMBINE(without, XOR(a, AND(a, b)))
#undef COMBINE

/* Half a plane stays in registers while the operands pass. */
TARGET static VP_ALWAYS_INLINE const vp_plane *KERNEL(join)(vp_plane *out, const vp_slices *operands, uint32_t count,
                                                            const vp_plane *care, const bool every) {
  SLICE some = REPEAT(0), lacking = REPEAT(0);
  for (size_t half = 0; half < 16; half += 8) {
    SLICE cells[8];
    for (size_t z = 0; z < 8; z++) {
      cells[z] = every ? LOAD(care->rows + 16 * (half + z)) : REPEAT(0);
    }
    for (const vp_slices *operand = operands; operand < operands + count; operand++) {
      const uint16_t *rows = operand->rows + half * operand->stride;
      for (size_t z = 0; z < 8; z++, rows += z < 8 ? operand->stride : 0) {
        cells[z] = every ? AND(cells[z], LOAD(rows)) : OR(cells[z], LOAD(rows));
      }
    }
    for (size_t z = 0; z < 8; z++) {
      SLICE asked = LOAD(care->rows + 16 * (half + z)), found = every ? cells[z] : AND(cells[z], asked);
      STORE(out->rows + 16 * (half + z), found);
      some = OR(some, found), lacking = OR(lacking, XOR(found, asked));
    }
  }
  return KERNEL(answer)(out, some, lacking);
}

TARGET static const vp_plane *KERNEL(all_of)(vp_plane *out, const vp_slices *operands, uint32_t count,
                                             const vp_plane *care) {
  return KERNEL(join)(out, operands, count, care, true);
}

TARGET static const vp_plane *KERNEL(any_of)(vp_plane *out, const vp_slices *operands, uint32_t count,
                                             const vp_plane *care) {
  return KERNEL(join)(out, operands, count, care, false);
}

TARGET static bool KERNEL(touches)(const vp_plane *plane, vp_box local) {
  SLICE some = REPEAT(0);
  for (int32_t z = local.min.z; z <= local.max.z; z++) {
    some = OR(some, LOAD(plane->rows + (ptrdiff_t)16 * z));
  }
  SLICE ys = AND(LOAD(WINDOW + 16 - local.min.y), LOAD(WINDOW + 31 - local.max.y));
  return !KERNEL(is_empty)(AND(AND(some, ys), REPEAT((uint16_t)((2u << local.max.x) - (1u << local.min.x)))));
}

/* `bit_count` is a constant wherever it is small. */
TARGET static VP_ALWAYS_INLINE void KERNEL(match_bits)(vp_plane *restrict out, const vp_plane *restrict bits,
                                                       const uint32_t bit_count, uint32_t value, size_t z,
                                                       size_t count) {
  SLICE flips[16];
  for (uint32_t bit = 0; bit < bit_count; bit++) {
    flips[bit] = REPEAT((uint16_t)((value >> bit & 1) - 1));
  }
  for (size_t row = 16 * z; row < 16 * (z + count); row += 16) {
    SLICE same = REPEAT(0xffff);
    for (uint32_t bit = 0; bit < bit_count; bit++) {
      same = AND(same, XOR(LOAD(bits[bit].rows + row), flips[bit]));
    }
    STORE(out->rows + row, OR(LOAD(out->rows + row), same));
  }
}

TARGET static void KERNEL(match)(vp_plane *restrict out, const vp_plane *restrict bits, uint32_t bit_count,
                                 uint32_t value, uint32_t z, uint32_t count) {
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
  for (size_t row = (size_t)16 * z; row < (size_t)16 * (z + count); row += 16) {
    STORE(out->rows + row, XOR(LOAD(plane->rows + row), REPEAT(0xffff)));
  }
}

TARGET static void KERNEL(shift)(uint16_t *out, size_t stride, uint32_t count, const uint16_t *low,
                                 const uint16_t *high, uint32_t shift) {
  for (size_t z = 0; z < count; z++) {
    STORE(out + z * stride, OR(KERNEL(down)(LOAD(low + 16 * z), shift), KERNEL(up)(LOAD(high + 16 * z), 16 - shift)));
  }
}

TARGET static void KERNEL(fill)(uint16_t *out, size_t stride, uint32_t count, uint16_t row) {
  for (size_t z = 0; z < count; z++) {
    STORE(out + z * stride, REPEAT(row));
  }
}

/* Exchanges the bits of `a` that lie `by` above those in `mask` with the bits of `b` in it. */
TARGET static VP_ALWAYS_INLINE void KERNEL(exchange)(SLICE *a, SLICE *b, const uint32_t by, const uint16_t mask) {
  SLICE differs = AND(XOR(KERNEL(down)(*a, by), *b), REPEAT(mask));
  *b = XOR(*b, differs);
  *a = XOR(*a, KERNEL(up)(differs, by));
}

TARGET static void KERNEL(transpose)(vp_plane *restrict out, const vp_plane *const planes[restrict 8]) {
  for (size_t row = 0; row < VP_CHUNK_ROWS; row += 16) {
    SLICE s[8];
    for (size_t i = 0; i < 8; i++) {
      s[i] = LOAD(planes[i]->rows + row);
    }
    for (size_t i = 0; i < 4; i++) {
      KERNEL(exchange)(&s[i], &s[i + 4], 4, 0x0f0f);
    }
    for (size_t i = 0; i < 4; i++) {
      KERNEL(exchange)(&s[i + (i & 2)], &s[i + (i & 2) + 2], 2, 0x3333);
    }
    for (size_t i = 0; i < 4; i++) {
      KERNEL(exchange)(&s[2 * i], &s[2 * i + 1], 1, 0x5555);
    }
    for (size_t i = 0; i < 8; i++) {
      STORE(out[i].rows + row, s[i]);
    }
  }
}

static const vp_kernels KERNEL(kernels) = {KERNEL(both),   KERNEL(either), KERNEL(without), KERNEL(all_of),
                                           KERNEL(any_of), KERNEL(settle), KERNEL(touches), KERNEL(match),
                                           KERNEL(invert), KERNEL(shift),  KERNEL(fill),    KERNEL(transpose)};

#undef SLICE
#undef LOAD
#undef STORE
#undef REPEAT
#undef AND
#undef OR
#undef XOR
