/* Assertions. A checked build, which the specs and the rig use, stops at the first broken invariant. A release never
 * aborts its host, and evaluates no condition. Bad input is not an invariant: it gets an error in every build. */
#ifndef VP_BASE_ASSERT_H
#define VP_BASE_ASSERT_H

/* 1 or 0. A validator is called under `if (VP_CHECKED)`, so that every build compiles it. */
#ifndef VP_CHECKED
#define VP_CHECKED 0
#endif

#if VP_CHECKED
#undef NDEBUG
#include <assert.h>
#define VP_ASSERT(condition) assert(condition)
#else
#define VP_ASSERT(condition) ((void)sizeof(!(condition)))
#endif

#endif
