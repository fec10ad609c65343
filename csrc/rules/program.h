/* An agent's rules, compiled for a world of cubes: a graph of "and" and "or" over shifted tags, in which equal terms
 * are one term, and a table of moves. A term's operands come before it, cheapest and most telling first. */
#ifndef VP_RULES_PROGRAM_H
#define VP_RULES_PROGRAM_H

#include "rules/rules.h"

enum { VP_NEVER, VP_ALWAYS }; /* the first two terms, and the first two sheets */
enum { VP_SPECIAL_SHEET = 2 };
typedef enum { VP_TERM_LITERAL, VP_TERM_AND, VP_TERM_OR } vp_term_kind;
typedef enum {
  VP_SHEET_TAG,
  VP_SHEET_FLAG,
  VP_SHEET_ZONE,
  VP_SHEET_BLANK,
  VP_SHEET_BOTH,
  VP_SHEET_EITHER
} vp_sheet_kind;
typedef enum { VP_OF_CELLS, VP_OF_AIR, VP_OF_PLACED } vp_sheet_subject;

/* A property of single cells: an atom, a trait's flag, or being forbidden to a type's moves; or its opposite. Or
 * two earlier sheets in one, `value` and `other`, so that all that is asked of one cell is one literal. */
typedef struct {
  vp_sheet_kind kind;
  vp_sheet_subject of; /* what an edit leaves is not known until the agent's traits are */
  uint32_t value;
  bool negated;
  uint32_t other;
} vp_sheet;

typedef struct {
  vp_term_kind kind;
  uint32_t sheet; /* a literal is this sheet, at this offset */
  vp_pos at;
  uint32_t first, count; /* in `operands` */
} vp_term;

/* One way to one y. A way's moves stand together, the highest first. */
typedef struct {
  uint32_t way;
  int32_t dy;
  uint32_t cost;
  uint32_t term;      /* the cells that it starts from or, in a backward table, ends in */
  uint32_t gate;      /* holds wherever this move or a lower one of its way does */
  uint32_t way_end;   /* the first move of the next way */
  uint32_t same_ends; /* the previous move with this offset, or VP_NO_RULE */
} vp_compiled_move;

typedef struct {
  VP_ARRAY(vp_sheet) sheets;
  VP_ARRAY(vp_term) terms;
  VP_ARRAY(uint32_t) operands;
  uint32_t types[VP_MAX_TYPES];
  VP_ARRAY(vp_compiled_move) moves[2]; /* forward, backward */
  vp_box reaches[2], reach;            /* of the literals of each direction, and of all */
} vp_program;

/* Fills a zeroed program, which must be freed whatever the result. */
vp_status vp_program_compile(vp_world *world, const vp_rules *rules, vp_program *program);
void vp_program_free(vp_memory *memory, vp_program *program);

#endif
