/* ---- Compiling rules ---- */

enum {
  /* Terms, operands and units of effort (about one operand handled). Rules past any of these are refused, which bounds
   * the time to compile, and the scratch memory to run, whatever a script defines. */
  VP_COMPILE_MAX_TERMS = 1 << 20,
  VP_COMPILE_MAX_OPERANDS = 8 * VP_COMPILE_MAX_TERMS,
  VP_COMPILE_MAX_EFFORT = 1 << 26,
  /* Units of effort for a box test that is not in the memo, which takes a hash and an insertion. */
  VP_COMPILE_BOX_TEST_EFFORT = 16,
  /* Predicates passed in a linear search for each unit of effort, since one comparison is cheap. */
  VP_COMPILE_PREDICATES_PER_EFFORT = 16,
  /* Operands at the front of a group that a new one is compared with. The limit keeps a long group linear. */
  VP_COMPILE_DUPLICATE_SCAN = 64,
  /* Operands. A group up to this size is flattened into a parent of its own kind, since the plane evaluator's cost is
   * in the number of terms. A larger one stays whole, and so can be shared. */
  VP_COMPILE_MAX_FLATTENED = 12,
  /* Predicates made by joining literals of one cell. Each saves a term, and takes a bit for every material. */
  VP_COMPILE_MAX_JOINED_PREDICATES = 256,
  /* Terms plus operands, and units of effort. From either on, flattening and joining stop, so that they bring no
   * program to the limits. The limits on terms and operands are raised by the first, for what they added till then. */
  VP_COMPILE_LARGE_PROGRAM = 1 << 16,
  VP_COMPILE_LARGE_EFFORT = 16 * VP_COMPILE_LARGE_PROGRAM
};

/* ---- Evaluating rules ---- */

enum {
  /* Operands of a group that go through a kernel together. More save passes over the result, and fewer notice sooner
   * that it is decided. */
  VP_PLANE_EVAL_BATCH = 16,
  /* Planes kept for each chunk that is read. Predicates that differ elsewhere often select the same entries of one
   * palette, or the opposite ones. */
  VP_PLANE_EVAL_CACHED_SELECTIONS = 4,
  /* Cells. A move that can drop this far has its `when` tested once at the start, which may spare a test at every
   * height. */
  VP_LONG_DROP = 8
};

/* ---- The lower bound on costs ---- */

enum {
  /* Cost for each cell in a direction in which no move goes. Any value is admissible there, and this one leaves room
   * for the heuristic's sums. (paths) */
  VP_BOUND_STEEPEST = 1000 * VP_ONE,
  /* Cost for each cell. A horizontal coefficient below this is only the remainder of the division that gave the
   * vertical one, and is dropped so that a walker's bound keeps its fast form. (paths) */
  VP_BOUND_NEGLIGIBLE_SLOPE = VP_ONE / 1000
};

/* ---- Smoothing. These change which steps a smoothed path keeps, and not the path itself. ---- */

/* The factor by which a line may cost more than the steps that it replaces. Costs are rounded, and the square root of
 * two with them. */
#define VP_SMOOTH_COST_TOLERANCE 1.001

enum {
  /* Steps that one line may replace. It bounds the work on a line, and keeps its count of ticks small. */
  VP_SMOOTH_MAX_LINE_STEPS = 4096,
  /* Blocked lines in a row that end the search for a farther step. A hidden step may have visible ones behind it. */
  VP_SMOOTH_MAX_MISSES = 2
};

/* ---- Rays, spots and explanations ---- */

/* Cells by which a swept box is shrunk. A box that only touches, as feet do a floor, must not hit, and a game's units
 * round. */
#define VP_CAST_SKIN 1e-6
/* Cells along a cast within which two contacts count as simultaneous, so that rounding opens no seam between blocks. */
#define VP_CAST_SEAM 1e-9
/* Cells by which the corners of a hiding body are drawn in, so that they do not lie in the faces of its neighbours. */
#define VP_SPOTS_CORNER_INSET (0.25 / VP_SIXTEENTHS)

enum {
  /* Cells of a cast for which chunks are listed at a time. Half a chunk keeps the list near to the line. */
  VP_CAST_SEGMENT = 8,
  /* Cells of radius that a search for spots adds at a time. A thin shell wastes little when a spot is near, and a thick
   * one lists each chunk's places less often. */
  VP_SPOTS_SHELL = 4,
  /* Cells past the radius that the way to a reachable spot may stray. In an endless world nothing else could rule a
   * place out. voxelpath.h states this number. */
  VP_SPOTS_DETOUR = 32,
  /* Bits of a digit in the radix sort of a shell. Five passes cover a key, and the counts fit on the stack. */
  VP_SPOTS_RADIX_BITS = 9,
  /* Operands of one condition that an explanation names, so that it stays readable. */
  VP_EXPLAIN_MAX_REASONS = 3
};
