/* All that is specific to a compiler or a processor: attributes, pragmas, builtins and the detection of instruction
 * sets. Each has a fallback in plain C11 that gives the same results. Only the vector kernels' intrinsics stand
 * elsewhere, under VP_HAS_AVX2, and the operating system's calls, in thread.c. */
#ifndef VP_BASE_PLATFORM_H
#define VP_BASE_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/assert.h"

/* ---- Compilers ---- */

/* For a function that must be specialised at each call, by a constant argument or by the caller's instruction set. */
#ifdef __GNUC__
#define VP_ALWAYS_INLINE inline __attribute__((always_inline))
#else
#define VP_ALWAYS_INLINE inline
#endif

/* These stand before a loop. GCC unrolls a short loop before it would vectorise it, which VP_ROLLED prevents. */
#if defined(__GNUC__) && !defined(__clang__)
#define VP_ROLLED _Pragma("GCC unroll 1")
#define VP_UNROLLED _Pragma("GCC unroll 8")
#else
#define VP_ROLLED
#define VP_UNROLLED
#endif

/* Has a function's arguments checked against its format, as printf's are. Positions count from 1. */
#if defined(__GNUC__) && !defined(_WIN32)
#define VP_PRINTF_LIKE(format_position, first_position) __attribute__((format(printf, format_position, first_position)))
#else
#define VP_PRINTF_LIKE(format_position, first_position)
#endif

/* ---- Caches ---- */

enum { VP_CACHE_LINE_BYTES = 64 };

#ifdef __GNUC__
#define VP_PREFETCH(address) __builtin_prefetch(address)
#else
#define VP_PREFETCH(address) ((void)(address))
#endif

static inline void vp_prefetch_all(const void *bytes, size_t size) {
  for (size_t offset = 0; offset < size; offset += VP_CACHE_LINE_BYTES) {
    VP_PREFETCH((const char *)bytes + offset);
  }
}

/* ---- Bits ---- */

/* The position of the lowest set bit. */
static inline uint32_t vp_lowest_bit(uint64_t bits) {
  VP_ASSERT(bits != 0);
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

/* ---- Instruction sets ---- */

/* The build assumes none beyond the target's baseline. A hot function is compiled a second time with a VP_WITH_
 * attribute, and that copy is called only if the processor has what it needs. Windows is left out, because GCC does not
 * align the stack for 256-bit spills there. */
#if defined(__GNUC__) && defined(__x86_64__) && !defined(_WIN32)
#define VP_HAS_AVX2

/* Needs vp_cpu_has_avx2(). */
#define VP_WITH_AVX2_ONLY __attribute__((target("avx2")))
/* Needs vp_cpu_has_bit_instructions() too, which is what `has_avx2` of the lane kernels says. */
#define VP_WITH_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))

static inline bool vp_cpu_has_avx2(void) {
  return __builtin_cpu_supports("avx2");
}

static inline bool vp_cpu_has_bit_instructions(void) {
  return __builtin_cpu_supports("popcnt") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
}

/* Counts set bits: by one instruction in a function with VP_WITH_AVX2, but by a slow call elsewhere. */
#define VP_POPCOUNT(bits) ((uint32_t)__builtin_popcount(bits))
#endif

#endif
