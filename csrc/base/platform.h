/* What the files of vector kernels share. */
#ifndef VP_BASE_VECTORS_H
#define VP_BASE_VECTORS_H

/* A short loop that is unrolled first is no longer widened. */
#if defined(__clang__)
#define ROLLED
#define UNROLLED
#define ALWAYS_INLINE inline __attribute__((always_inline))
#elif defined(__GNUC__)
#define ROLLED _Pragma("GCC unroll 1")
#define UNROLLED _Pragma("GCC unroll 8")
#define ALWAYS_INLINE inline __attribute__((always_inline))
#else
#define ROLLED
#define UNROLLED
#define ALWAYS_INLINE inline
#endif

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
