/* An agent's rules, compiled for a world of cubes. A program is a Boolean circuit in negation normal form: a graph of
 * "and" and "or" terms over literals, each of which is a predicate of the cell at some offset. A table names the term
 * of each type and each move. The plane evaluator runs it on a whole chunk at once.
 *
 * Equal terms are one term. A term's operands stand in the order in which they are
 * best evaluated: the cheapest and most selective first. A program never changes once it is compiled.
 *
 * A move that goes far down is the same at every depth but for the y of its far end, which is the end that is not at
 * the origin. So all those depths share one term, which takes that y as a parameter. Its literals around the far end
 * are relative to it, and the shaft between the ends is a range: one layer of cells, repeated.
 *
 * An ingredient is a tag or a flag that the rules ask a cell to have. Each predicate and term lists the ingredients
 * without which it cannot hold, so that all that is about water, say, is passed over where no palette has any. */
#ifndef VP_RULES_PROGRAM_H
#define VP_RULES_PROGRAM_H

#include "base/geometry.h"
#include "base/memory.h"

/* The first two terms, and the first two predicates, are the constants. */
enum { VP_NEVER, VP_ALWAYS };
/* The third predicate is VP_TRAIT_NEEDS_CELL_EVAL. */
enum { VP_CELL_EVAL_PREDICATE = 2 };

typedef enum {
  VP_PREDICATE_TAG,      /* the material has the atom `value` */
  VP_PREDICATE_FLAG,     /* its trait has the flag `value` */
  VP_PREDICATE_ZONE,     /* a zone forbids the cell to the moves of the type `value`; always negated */
  VP_PREDICATE_CONSTANT, /* false, unless it is negated */
  /* These join the earlier predicates `value` and `other`, so that all that is asked of one cell is one literal. */
  VP_PREDICATE_BOTH,
  VP_PREDICATE_EITHER
} vp_predicate_kind;

/* A predicate tests the cell's own material, or the one that an edit leaves there. The latter is a constant, but not
 * one that is known before the agent's traits are. */
typedef enum { VP_OF_CELLS, VP_OF_AIR, VP_OF_PLACED } vp_predicate_subject;

/* A set of ingredients. The first that a program names get a bit each, and any others are taken to be everywhere. The
 * top bit is no term's need: it stands for unloaded cells. */
typedef uint32_t vp_ingredients;
enum { VP_MAX_INGREDIENTS = 31 };
#define VP_INGREDIENT_UNLOADED ((vp_ingredients)1 << VP_MAX_INGREDIENTS)

/* A property of single cells. */
typedef struct {
  vp_predicate_kind kind;
  vp_predicate_subject of;
  uint32_t value;
  bool negated;
  uint32_t other;
  vp_ingredients needs;
} vp_predicate;

/* What is known of a term without looking at its operands. */
typedef struct {
  vp_ingredients needs; /* each must be in some cell that it reads */
  int16_t min_y, max_y; /* around 0 and the offsets of its literals */
} vp_term_summary;

typedef enum {
  VP_TERM_LITERAL,
  VP_TERM_AND,
  VP_TERM_OR,
  /* The ranges: the "and" and the "or" of their one operand, with the far end at each y from `at.y` to its own. */
  VP_TERM_EVERY_LAYER,
  VP_TERM_SOME_LAYER
} vp_term_kind;

typedef struct {
  uint8_t kind; /* a vp_term_kind */
  bool is_far;  /* it depends on the y of the far end */
  vp_pos at;
  union {
    uint32_t predicate; /* a literal is this predicate, at the offset `at` */
    uint32_t first;     /* any other term's operands start here in `operands` */
  };
  uint32_t count;               /* of operands */
  vp_term_summary summary;      /* its heights leave out what is relative to the far end */
  int16_t far_min_y, far_max_y; /* around the offsets that are, if it is far */
} vp_term;

/* The whole summary of a term, with the far end at this y. */
static inline vp_term_summary vp_term_summary_at(const vp_term *term, int32_t far_y) {
  vp_term_summary summary = term->summary;
  if (term->is_far) {
    summary.min_y = (int16_t)vp_min(summary.min_y, term->far_min_y + far_y);
    summary.max_y = (int16_t)vp_max(summary.max_y, term->far_max_y + far_y);
  }
  return summary;
}

/* One directed move to one y. Those of a directed move stand together, the highest first. */
typedef struct {
  uint32_t directed_move;
  int32_t dy;
  uint32_t cost;
  uint32_t term;                 /* the cells that it starts from or, in a backward table, ends in */
  vp_term_summary summary;       /* of `term`; a copy, so that passing over the move reads nothing else */
  uint32_t guard;                /* a term that holds wherever this move or a lower one of its directed move does */
  int16_t far_y, guard_far_y;    /* the parameters of `term` and of `guard` */
  uint32_t directed_move_end;    /* the first move of the next directed move */
  uint32_t previous_with_offset; /* the previous move with this offset, or VP_NO_RULE */
} vp_compiled_move;

typedef struct {
  VP_ARRAY(vp_predicate) predicates;
  VP_ARRAY(vp_term) terms;
  VP_ARRAY(uint32_t) operands;
  uint32_t types[VP_MAX_TYPES];        /* the term of each */
  VP_ARRAY(vp_compiled_move) moves[2]; /* forward, backward */
  vp_box reaches[2];                   /* around the offsets that each direction reads, those of the types included */
} vp_program;

#endif
