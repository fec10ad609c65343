/* All that is specific to a compiler or a processor: attributes, pragmas, builtins and the detection of instruction
 * sets. Each has a fallback in plain C11 that gives the same results. Only the vector kernels' intrinsics stand
 * elsewhere, under VP_HAS_AVX2 and VP_HAS_NEON, and the operating system's calls, in thread.c. */
#ifndef VP_BASE_PLATFORM_H
#define VP_BASE_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/assert.h"

/* ---- Compilers ---- */

/* Clang defines _MSC_VER too where it stands in for Microsoft's compiler, but has other rules for intrinsics. */
#if defined(_MSC_VER) && !defined(__clang__) && defined(_M_X64) && !defined(_M_ARM64EC)
#define VP_MSVC_X64
#include <intrin.h>
#endif

/* For a function that must be specialised at each call, by a constant argument or by the caller's instruction set. */
#ifdef __GNUC__
#define VP_ALWAYS_INLINE inline __attribute__((always_inline))
#elif defined(_MSC_VER)
#define VP_ALWAYS_INLINE __forceinline
#else
#define VP_ALWAYS_INLINE inline
#endif

/* For the rare case of a hot loop, which would otherwise take the loop's registers. */
#ifdef __GNUC__
#define VP_NEVER_INLINE __attribute__((noinline))
#else
#define VP_NEVER_INLINE
#endif

/* This stands before a loop. GCC unrolls a short loop before it would vectorise it, which this prevents. */
#if defined(__GNUC__) && !defined(__clang__)
#define VP_ROLLED _Pragma("GCC unroll 1")
#else
#define VP_ROLLED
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
#elif defined(VP_MSVC_X64)
#define VP_PREFETCH(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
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
#elif defined(VP_MSVC_X64)
  unsigned long bit;
  _BitScanForward64(&bit, bits);
  return bit;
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
 * attribute, and that copy is called only if the processor has what it needs.
 *
 * On Windows, GCC spills 256-bit registers with aligned moves to a stack that it has not aligned. So there it gets AVX2
 * only from a build that passes -Wa,-muse-unaligned-vector-move, and says so with VP_UNALIGNED_VECTOR_MOVES. */
#if defined(__GNUC__) && defined(__x86_64__) &&                                                                        \
    (!defined(_WIN32) || defined(__clang__) || defined(VP_UNALIGNED_VECTOR_MOVES))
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

#elif defined(VP_MSVC_X64)
#define VP_HAS_AVX2

/* This compiler allows any intrinsic in any function. */
#define VP_WITH_AVX2_ONLY
#define VP_WITH_AVX2

typedef enum { VP_EAX, VP_EBX, VP_ECX, VP_EDX, VP_CPUID_REGISTERS } vp_cpuid_register;

static inline uint32_t vp_cpuid(int leaf, vp_cpuid_register name) {
  int registers[VP_CPUID_REGISTERS];
  __cpuidex(registers, leaf, 0);
  return (uint32_t)registers[name];
}

/* The system must save the wide registers too. Each test makes the next one safe. */
static inline bool vp_cpu_has_avx2(void) {
  enum { OSXSAVE_AND_AVX = 3 << 27, XMM_AND_YMM_STATE = 3 << 1, AVX2 = 1 << 5 };
  return vp_cpuid(0, VP_EAX) >= 7 && (vp_cpuid(1, VP_ECX) & OSXSAVE_AND_AVX) == OSXSAVE_AND_AVX &&
         (_xgetbv(0) & XMM_AND_YMM_STATE) == XMM_AND_YMM_STATE && (vp_cpuid(7, VP_EBX) & AVX2);
}

/* This compiler uses none of them unasked. */
static inline bool vp_cpu_has_bit_instructions(void) {
  enum { POPCNT = 1 << 23 };
  return vp_cpuid(1, VP_ECX) & POPCNT;
}

#define VP_POPCOUNT(bits) ((uint32_t)__popcnt(bits))

#elif defined(__aarch64__) && defined(__ARM_NEON) && !defined(__ARM_BIG_ENDIAN)
/* NEON is part of the baseline of 64-bit ARM, so it needs neither an attribute nor a test. */
#define VP_HAS_NEON
#endif

#endif
