/* What the translator needs to know of each rule in order to reuse its work: which other rules say the same, whether
 * a turn or a move makes any difference to it, and which cells it reads.
 *
 * Moves repeat each other's conditions, each in a tree of its own. Equal trees are found by hash-consing, in one pass
 * from the leaves up. */
#ifndef VP_RULES_RULE_FACTS_H
#define VP_RULES_RULE_FACTS_H

#include "rules/rules.h"

/* The cells that a rule reads, relative to where it is put, lie within `offsets`, turned, and grown by `spread`. */
typedef struct {
  vp_box offsets; /* around the sums of its `at`s */
  vp_box spread;  /* around the cells of its quantifiers, which do not turn; a sweep's are left out */
} vp_rule_reads;

typedef struct {
  uint32_t same_as;       /* one rule that stands for all that are equal to it */
  uint32_t same_operands; /* one that stands for all whose operands are equal to its own */
  bool needs_move;        /* it has a condition that describes a move */
  vp_rule_reads reads;
  vp_box operand_offsets; /* the `offsets` of its operands together */
} vp_rule_facts;

/* An array with an item for each rule, which the caller frees. NULL without memory. */
vp_rule_facts *vp_rule_facts_find(vp_memory *memory, const vp_rules *rules);

/* Whether these offsets are the same at every turn. */
static inline bool vp_offsets_are_vertical(vp_box offsets) {
  return (offsets.min.x | offsets.max.x | offsets.min.z | offsets.max.z) == 0;
}

#endif
