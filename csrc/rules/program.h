/* An agent's rules, compiled for a world of cubes: a graph of "and" and "or" over shifted tags, in which equal terms
 * are one term, and a table of moves. A term's operands come before it, cheapest and most telling first. */
#ifndef VP_RULES_PROGRAM_H
#define VP_RULES_PROGRAM_H

#include "base/memory.h"

enum { VP_NEVER, VP_ALWAYS }; /* the first two terms, and the first two predicates */
enum { VP_CELL_EVAL_PREDICATE = 2 };
typedef enum { VP_TERM_LITERAL, VP_TERM_AND, VP_TERM_OR } vp_term_kind;
typedef enum {
  VP_PREDICATE_TAG,
  VP_PREDICATE_FLAG,
  VP_PREDICATE_ZONE,
  VP_PREDICATE_BLANK,
  VP_PREDICATE_BOTH,
  VP_PREDICATE_EITHER
} vp_predicate_kind;
typedef enum { VP_OF_CELLS, VP_OF_AIR, VP_OF_PLACED } vp_predicate_subject;

/* A property of single cells: an atom, a trait's flag, or being forbidden to a type's moves; or its opposite. Or
 * two earlier predicates in one, `value` and `other`, so that all that is asked of one cell is one literal. */
typedef struct {
  vp_predicate_kind kind;
  vp_predicate_subject of; /* what an edit leaves is not known until the agent's traits are */
  uint32_t value;
  bool negated;
  uint32_t other;
} vp_predicate;

typedef struct {
  vp_term_kind kind;
  uint32_t predicate; /* a literal is this predicate, at this offset */
  vp_pos at;
  uint32_t first, count; /* in `operands` */
} vp_term;

/* One way to one y. A way's moves stand together, the highest first. */
typedef struct {
  uint32_t directed_move;
  int32_t dy;
  uint32_t cost;
  uint32_t term;              /* the cells that it starts from or, in a backward table, ends in */
  uint32_t guard;             /* holds wherever this move or a lower one of its way does */
  uint32_t directed_move_end; /* the first move of the next way */
  uint32_t same_ends;         /* the previous move with this offset, or VP_NO_RULE */
} vp_compiled_move;

typedef struct {
  VP_ARRAY(vp_predicate) predicates;
  VP_ARRAY(vp_term) terms;
  VP_ARRAY(uint32_t) operands;
  uint32_t types[VP_MAX_TYPES];
  VP_ARRAY(vp_compiled_move) moves[2]; /* forward, backward */
  vp_box reaches[2], reach;            /* of the literals of each direction, and of all */
} vp_program;

#endif
