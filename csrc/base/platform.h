/* What the files of vector kernels share. */
#ifndef VP_BASE_PLATFORM_H
#define VP_BASE_PLATFORM_H

#include <stddef.h>

/* A short loop that is unrolled first is no longer widened. */
#if defined(__clang__)
#define VP_ROLLED
#define VP_UNROLLED
#define VP_ALWAYS_INLINE inline __attribute__((always_inline))
#elif defined(__GNUC__)
#define VP_ROLLED _Pragma("GCC unroll 1")
#define VP_UNROLLED _Pragma("GCC unroll 8")
#define VP_ALWAYS_INLINE inline __attribute__((always_inline))
#else
#define VP_ROLLED
#define VP_UNROLLED
#define VP_ALWAYS_INLINE inline
#endif

#ifdef __GNUC__
#define VP_PREFETCH(address) __builtin_prefetch(address)
#else
#define VP_PREFETCH(address) ((void)(address))
#endif

static inline void vp_prefetch_all(const void *bytes, size_t size) {
  for (size_t at = 0; at < size; at += 64) {
    VP_PREFETCH((const char *)bytes + at);
  }
}

/* GCC does not align the stack for 256-bit spills on Windows. */
#if defined(__GNUC__) && defined(__x86_64__) && !defined(_WIN32)
#define VP_HAS_AVX2
/* For a function that is only called if the lane kernels say `has_avx2`. */
#define VP_WITH_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))
/* Chooses between a file's two tables of kernels. `also` is what the wide ones need besides AVX2. */
#define VP_WIDEST_KERNELS(portable, also)                                                                              \
  (!(portable) && __builtin_cpu_supports("avx2") && (also) ? &avx2_kernels : &portable_kernels)
#else
#define VP_WIDEST_KERNELS(portable, also) ((void)(portable), &portable_kernels)
#endif

#endif
