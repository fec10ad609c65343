/* Tuned numbers of the plane evaluator. */
#ifndef VP_BASE_TUNING_LOADING_H
#define VP_BASE_TUNING_LOADING_H

enum {
  /* Cells. A long drop is tested for whether any way down is left only this often. Fewer tests save passes over the
   * planes, and more make a tile depend on fewer cells below the deepest floor. */
  VP_COMPILE_GUARD_INTERVAL = 4,
  /* Groups that a program's terms are sorted into by their contexts. It is an odd prime, so
   * contexts that differ by one ingredient never share one. Those that do share one only cost cache misses. */
  VP_COMPILE_CONTEXT_BUCKETS = 61
};

#endif
