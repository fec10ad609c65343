#include "rules/translate.h"

#include "base/tuning.h"
#include "rules/traits.h"

/* A power of two above every coordinate that a test can reach. */
enum { COORDINATE_BOUND = 2 * VP_FAR_Y };

_Static_assert(VP_MAX_RISE + 3 * VP_MAX_OFFSET + 2 * VP_MAX_BODY < VP_FAR_Y / 2, "no real offset is taken as far");
_Static_assert(VP_MAX_CONDITIONS - 1 <= UINT16_MAX, "a key has 16 bits for its subject");

/* Where a rule is translated, at which turn, and whether its opposite is wanted. */
typedef struct {
  vp_pos pos;
  const vp_swept *swept;
  int turn;
  bool negated;
  bool in_quantifier;
} rule_context;

void vp_translator_begin(vp_translator *translator, vp_memory *memory, const vp_rules *rules, vp_program *program) {
  *translator = (vp_translator){.rules = rules, .facts = vp_rule_facts_find(memory, rules)};
  vp_terms_begin(&translator->terms, memory, program);
  if (!translator->facts) {
    translator->terms.no_memory = true;
  }
}

void vp_translator_end(vp_translator *translator) {
  vp_free(translator->terms.memory, translator->facts);
  VP_DISCARD(translator->terms.memory, translator->memo);
  vp_index_free(translator->terms.memory, &translator->memo_index);
  vp_terms_end(&translator->terms);
}

static uint32_t constant(bool value) {
  return value ? VP_ALWAYS : VP_NEVER;
}

static vp_term_kind group_kind(bool every) {
  return every ? VP_TERM_AND : VP_TERM_OR;
}

/* ---- Single cells ---- */

static bool is_far(int32_t y) {
  return vp_abs(y) > VP_FAR_Y / 2;
}

/* The y of a far cell, relative to the far end. */
static int32_t from_far_end(int32_t y) {
  VP_ASSERT(is_far(y));
  return y < 0 ? y + VP_FAR_Y : y - VP_FAR_Y;
}

static uint32_t unedited_literal(vp_terms *terms, vp_predicate predicate, vp_pos cell) {
  if (!is_far(cell.y)) {
    return vp_term_literal(terms, predicate, cell, false);
  }
  return vp_term_literal(terms, predicate, vp_at(cell.x, from_far_end(cell.y), cell.z), true);
}

static vp_predicate flag_predicate(uint32_t flag, bool negated) {
  return (vp_predicate){.kind = VP_PREDICATE_FLAG, .value = flag, .negated = negated};
}

static bool assumes_two_edits(const vp_translator *translator) {
  return translator->assumed == VP_EDIT_PLACE && translator->rules->placing_digs;
}

static bool is_assumed_placed(const vp_translator *translator, vp_pos cell) {
  return translator->assumed == VP_EDIT_PLACE && vp_same(cell, vp_raised(translator->assumed_at, -1));
}

/* A box around the cells that the assumed edit may change: the one under the feet if it places, and the body's if it
 * takes cells away. */
static vp_box assumed_cells(const vp_translator *translator) {
  vp_box body = vp_box_shift(translator->rules->body, translator->assumed_at);
  if (translator->assumed != VP_EDIT_PLACE) {
    return body;
  }
  vp_pos under = vp_raised(translator->assumed_at, -1);
  vp_box placed = {under, under};
  return assumes_two_edits(translator) ? vp_box_union(placed, body) : placed;
}

/* A predicate at one cell, after the assumed edit. */
static uint32_t literal(vp_translator *translator, vp_predicate predicate, vp_pos cell) {
  vp_terms *terms = &translator->terms;
  if (translator->assumed == VP_EDIT_NONE || !vp_box_has(assumed_cells(translator), cell)) {
    return unedited_literal(terms, predicate, cell);
  }

  bool placed = is_assumed_placed(translator, cell);
  if (!placed && cell.y < translator->assumed_at.y) {
    return unedited_literal(terms, predicate, cell); /* It lies under a wide body, beside the placed block. */
  }
  vp_predicate of_result = predicate;
  of_result.of = placed ? VP_OF_PLACED : VP_OF_AIR;
  uint32_t holds_after = unedited_literal(terms, of_result, vp_at(0, 0, 0));
  if (placed) {
    return holds_after;
  }

  /* Digging or opening turns the cells with its tag into air, and leaves the others. */
  uint32_t tag = vp_edit_tag(translator->assumed);
  uint32_t is_removed = unedited_literal(terms, flag_predicate(tag, false), cell);
  uint32_t if_removed = vp_term_and(terms, holds_after, is_removed);
  uint32_t is_kept = unedited_literal(terms, flag_predicate(tag, true), cell);
  uint32_t holds_before = unedited_literal(terms, predicate, cell);
  uint32_t if_kept = vp_term_and(terms, holds_before, is_kept);
  return vp_term_or(terms, if_removed, if_kept);
}

uint32_t vp_translate_not_forbidden(vp_translator *translator, uint32_t type, vp_pos cell) {
  vp_predicate not_forbidden = {.kind = VP_PREDICATE_ZONE, .value = type, .negated = true};
  return unedited_literal(&translator->terms, not_forbidden, cell);
}

static uint32_t translate_editable(vp_translator *translator, const vp_box_test *test, vp_pos cell) {
  uint32_t possible = vp_translate_not_forbidden(translator, test->subject, cell);
  if (test->edit == VP_EDIT_DIG) {
    uint32_t diggable = literal(translator, flag_predicate(VP_TAG_DIGGABLE, false), cell);
    possible = vp_term_and(&translator->terms, diggable, possible);
  }
  uint32_t not_needed = literal(translator, flag_predicate(vp_edit_tag(test->edit), true), cell);
  return vp_term_or(&translator->terms, not_needed, possible);
}

/* ---- Boxes of cells ---- */

/* NOLINTBEGIN(misc-no-recursion): the depth of rules was bounded when they were read, and boxes are halved */
static uint32_t translate(vp_translator *translator, const vp_rule *rule, rule_context context);
static uint32_t translate_anew(vp_translator *translator, const vp_rule *rule, rule_context context);

static uint32_t translate_operands(vp_translator *translator, const vp_rule *rule, rule_context context, bool every) {
  vp_group group = vp_group_open(&translator->terms, group_kind(every != context.negated));
  for (uint32_t i = 0; i < rule->count && !group.decided; i++) {
    const vp_rule *operand = &translator->rules->rules.items[rule->first + i];
    vp_group_add(&translator->terms, &group, translate(translator, operand, context));
  }
  return vp_group_close(&translator->terms, &group);
}

static uint32_t translate_cell(vp_translator *translator, const vp_box_test *test, vp_pos cell) {
  if (test->kind == VP_TEST_FLAG) {
    return literal(translator, flag_predicate(test->subject, test->negated), cell);
  }
  if (test->kind == VP_TEST_EDITABLE) {
    return translate_editable(translator, test, cell);
  }

  const vp_rule *rule = &translator->rules->rules.items[test->subject];
  rule_context context = {.pos = cell, .turn = test->turn, .negated = test->negated};
  if (test->kind == VP_TEST_RULE) {
    return translate_anew(translator, rule, context);
  }
  context.in_quantifier = true;
  return translate_operands(translator, rule, context, false);
}

/* Where the upper part of a range starts: at the multiple of the highest power of two that leaves neither part empty,
 * so that boxes that overlap share parts. */
static int32_t split_point(int32_t low, int32_t high) {
  VP_ASSERT(low < high);
  int32_t alignment = COORDINATE_BOUND;
  while ((high & -alignment) <= low) {
    alignment /= 2;
  }
  return high & -alignment;
}

static uint32_t translate_halves(vp_translator *translator, vp_box_test test, vp_box cells) {
  vp_box lower = cells;
  vp_box upper = cells;
  if (cells.min.x < cells.max.x) {
    upper.min.x = split_point(cells.min.x, cells.max.x);
    lower.max.x = upper.min.x - 1;
  } else if (cells.min.z < cells.max.z) {
    upper.min.z = split_point(cells.min.z, cells.max.z);
    lower.max.z = upper.min.z - 1;
  } else {
    upper.min.y = split_point(cells.min.y, cells.max.y);
    lower.max.y = upper.min.y - 1;
  }

  uint32_t of_lower = vp_translate_cells(translator, test, lower);
  uint32_t of_upper = vp_translate_cells(translator, test, upper);
  return vp_term_pair(&translator->terms, group_kind(test.every), of_lower, of_upper);
}

/* The range for a box that reaches from around the origin to around the far end. It ignores the assumed edit. */
static uint32_t translate_range(vp_translator *translator, vp_box_test test, vp_box cells) {
  VP_ASSERT(is_far(cells.min.y) != is_far(cells.max.y));
  bool goes_down = is_far(cells.min.y);
  int32_t first_y = goes_down ? cells.max.y : cells.min.y;
  int32_t last_y = goes_down ? cells.min.y : cells.max.y;
  cells.min.y = last_y;
  cells.max.y = last_y;

  vp_edit_kind assumed = translator->assumed;
  translator->assumed = VP_EDIT_NONE;
  uint32_t layer = vp_translate_cells(translator, test, cells);
  translator->assumed = assumed;

  vp_term_kind kind = test.every ? VP_TERM_EVERY_LAYER : VP_TERM_SOME_LAYER;
  return vp_term_range(&translator->terms, kind, layer, first_y - from_far_end(last_y));
}

/* The cells that a test reads when it is put to these. */
static vp_box cells_read(const vp_translator *translator, const vp_box_test *test, vp_box cells) {
  if (test->kind != VP_TEST_RULE && test->kind != VP_TEST_OPERANDS) {
    return cells;
  }
  const vp_rule_facts *facts = &translator->facts[test->subject];
  vp_box offsets = facts->operand_offsets;
  if (test->kind == VP_TEST_RULE) {
    offsets = facts->reads.offsets;
    cells = vp_box_grow(cells, facts->reads.spread);
  }
  return vp_box_grow(cells, vp_box_of(vp_turned(offsets.min, test->turn), vp_turned(offsets.max, test->turn)));
}

static bool reads_assumed_edit(const vp_translator *translator, const vp_box_test *test, vp_box cells) {
  return translator->assumed != VP_EDIT_NONE &&
         vp_boxes_overlap(cells_read(translator, test, cells), assumed_cells(translator));
}

/* A box from the start of a deep move down to its end. The layers that may read the start's edit differ from the
 * others, and so stay out of the range. vp_highest_deep_dy() leaves the range at least one. */
static uint32_t translate_shaft(vp_translator *translator, vp_box_test test, vp_box cells) {
  if (!reads_assumed_edit(translator, &test, cells)) {
    return translate_range(translator, test, cells);
  }

  int32_t reads_above = cells_read(translator, &test, cells).max.y - cells.max.y;
  vp_box upper = cells;
  upper.min.y = assumed_cells(translator).min.y - reads_above;
  vp_box lower = cells;
  lower.max.y = vp_min(cells.max.y, upper.min.y - 1);
  uint32_t of_lower = translate_range(translator, test, lower);
  uint32_t of_upper = vp_translate_cells(translator, test, upper);
  return vp_term_pair(&translator->terms, group_kind(test.every), of_lower, of_upper);
}

/* A test that reads only `cell`, as it would be if that were the origin. */
static uint32_t translate_at_origin(vp_translator *translator, vp_box_test test, vp_pos cell) {
  vp_pos assumed_at = translator->assumed_at;
  translator->assumed_at = vp_sub(assumed_at, cell);
  uint32_t term = vp_translate_cells(translator, test, (vp_box){{0, 0, 0}, {0, 0, 0}});
  translator->assumed_at = assumed_at;
  return term;
}

/* A test of one cell's material comes to one joined predicate, which is the same for every cell. So it is worked out
 * once, at the origin, where the literals of what an edit leaves are joined in too. */
static uint32_t translate_one_cell(vp_translator *translator, vp_box_test test, vp_pos cell) {
  vp_box only = {cell, cell};
  bool is_origin = vp_same(cell, vp_at(0, 0, 0));
  if (is_origin || test.kind == VP_TEST_EDITABLE || !vp_box_holds(only, cells_read(translator, &test, only))) {
    return translate_cell(translator, &test, cell);
  }

  uint32_t at_origin = translate_at_origin(translator, test, cell);
  if (at_origin <= VP_ALWAYS || is_assumed_placed(translator, cell)) {
    return at_origin;
  }
  const vp_program *program = translator->terms.program;
  const vp_term *term = &program->terms.items[at_origin];
  if (term->kind != VP_TERM_LITERAL) {
    return translate_cell(translator, &test, cell); /* The limit on joining has been reached. */
  }
  return unedited_literal(&translator->terms, program->predicates.items[term->predicate], cell);
}

static uint32_t translate_box(vp_translator *translator, vp_box_test test, vp_box cells) {
  if (vp_same(cells.min, cells.max)) {
    return translate_one_cell(translator, test, cells.min);
  }
  if (is_far(cells.min.y) != is_far(cells.max.y)) {
    return translate_shaft(translator, test, cells);
  }
  return translate_halves(translator, test, cells);
}

/* The assumed edit, as far as a test can tell: not at all if it reads no edited cell, and only by its kind if it reads
 * no other. So moves from different starts share their work. */
static uint64_t pack_assumed_edit(const vp_translator *translator, const vp_box_test *test, vp_box cells) {
  if (!reads_assumed_edit(translator, test, cells)) {
    return 0;
  }

  uint64_t kind = (uint64_t)translator->assumed << 56;
  if (!assumes_two_edits(translator) && vp_box_holds(assumed_cells(translator), cells_read(translator, test, cells))) {
    return kind;
  }
  return kind | (uint64_t)1 << 48 | vp_pack_offset(translator->assumed_at);
}

static vp_box_test_key key_of(const vp_translator *translator, const vp_box_test *test, vp_box cells) {
  VP_ASSERT(test->subject <= UINT16_MAX && test->turn >= 0 && test->turn < VP_QUARTER_TURNS);
  bool every = test->every && !vp_same(cells.min, cells.max); /* Of one cell, "some" and "every" are the same. */
  uint64_t form = (uint64_t)test->kind << 12 | (uint64_t)test->edit << 8 | (uint64_t)test->turn << 4 |
                  (uint64_t)test->negated << 1 | every;
  return (vp_box_test_key){{(uint64_t)test->subject << 48 | vp_pack_offset(cells.min),
                            form << 48 | vp_pack_offset(cells.max), pack_assumed_edit(translator, test, cells)}};
}

static bool same_key(const vp_box_test_key *a, const vp_box_test_key *b) {
  return a->words[0] == b->words[0] && a->words[1] == b->words[1] && a->words[2] == b->words[2];
}

static uint32_t hash_key(const vp_box_test_key *key) {
  uint64_t hash = vp_hash_word(0, key->words[0]);
  hash = vp_hash_word(hash, key->words[1]);
  hash = vp_hash_word(hash, key->words[2]);
  return (uint32_t)vp_hash_word(hash, 0);
}

/* VP_NO_ITEM if the key is not in the memo. */
static uint32_t recall(const vp_translator *translator, const vp_box_test_key *key, uint32_t hash) {
  VP_CANDIDATES (known, &translator->memo_index, hash) {
    if (same_key(&translator->memo.items[known].key, key)) {
      return translator->memo.items[known].term;
    }
  }
  return VP_NO_ITEM;
}

static void memoize(vp_translator *translator, uint32_t hash, vp_translated_test entry) {
  vp_memory *memory = translator->terms.memory;
  if (!VP_PUSH(memory, translator->memo, entry) ||
      !vp_index_add(memory, &translator->memo_index, hash, translator->memo.count - 1)) {
    translator->terms.no_memory = true;
  }
}

uint32_t vp_translate_cells(vp_translator *translator, vp_box_test test, vp_box cells) {
  if (vp_box_empty(cells) || vp_terms_failed(&translator->terms)) {
    return constant(test.every);
  }

  vp_box_test_key key = key_of(translator, &test, cells);
  uint32_t hash = hash_key(&key);
  uint32_t term = recall(translator, &key, hash);
  if (term == VP_NO_ITEM) {
    term = translate_box(translator, test, cells);
    translator->terms.effort += VP_COMPILE_BOX_TEST_EFFORT;
    memoize(translator, hash, (vp_translated_test){key, term});
  }
  return term;
}

/* Adds to a group the tests of the parts of `cells` that lie outside all the holes. */
static void add_outside(vp_translator *translator, vp_group *group, vp_box_test test, vp_box cells, const vp_box *holes,
                        int hole_count) {
  if (vp_box_empty(cells)) {
    return;
  }
  if (hole_count == 0) {
    vp_group_add(&translator->terms, group, vp_translate_cells(translator, test, cells));
    return;
  }
  vp_box hole = vp_box_intersection(cells, holes[0]);
  if (vp_box_empty(hole)) {
    add_outside(translator, group, test, cells, holes + 1, hole_count - 1);
    return;
  }

  vp_box parts[VP_PARTS_AROUND_HOLE];
  vp_box_without(cells, hole, parts);
  for (size_t i = 0; i < VP_PARTS_AROUND_HOLE; i++) {
    add_outside(translator, group, test, parts[i], holes + 1, hole_count - 1);
  }
}

/* The cells of some columns of a sweep from `start`, from the height `low` to just below `high`. */
static vp_box cells_between(vp_pos start, vp_box columns, int32_t low, int32_t high) {
  columns.min.y = vp_div16(low);
  columns.max.y = vp_div16(high - 1);
  return vp_box_shift(columns, start);
}

static int32_t top_of(const vp_swept *swept) {
  return swept->crossing + swept->lift + swept->height;
}

uint32_t vp_translate_swept(vp_translator *translator, vp_box_test test, vp_pos start, const vp_swept *swept,
                            bool with_ends) {
  vp_box ends[] = {cells_between(start, swept->start, swept->start_feet, swept->start_feet + swept->height),
                   cells_between(start, swept->end, swept->end_feet, swept->end_feet + swept->height)};
  int hole_count = with_ends ? 0 : 2;

  /* The sweep is two boxes: one in which the body goes across, and a shaft below that, down to the lower end. */
  int32_t lowest = vp_min(swept->start_feet, swept->end_feet);
  vp_box lower_end = swept->start_feet == lowest ? swept->start : swept->end;
  vp_box across = cells_between(start, swept->columns, swept->crossing, top_of(swept));
  vp_box shaft = cells_between(start, swept->whole_box ? swept->columns : lower_end, lowest, swept->crossing);

  vp_group group = vp_group_open(&translator->terms, group_kind(test.every));
  add_outside(translator, &group, test, across, ends, hole_count);
  add_outside(translator, &group, test, shaft, ends, hole_count);
  return vp_group_close(&translator->terms, &group);
}

/* ---- Conditions ---- */

/* Tests the cells that share a face with the body. */
static uint32_t translate_touch(vp_translator *translator, vp_box_test test, vp_box body) {
  static const vp_pos AXES[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

  vp_group group = vp_group_open(&translator->terms, group_kind(test.every));
  for (int axis = 0; axis < 3; axis++) {
    vp_box widened = {vp_sub(body.min, AXES[axis]), vp_add(body.max, AXES[axis])};
    add_outside(translator, &group, test, widened, &body, 1);
  }
  return vp_group_close(&translator->terms, &group);
}

static const vp_rule_facts *facts_of(const vp_translator *translator, const vp_rule *rule) {
  return &translator->facts[rule - translator->rules->rules.items];
}

static uint32_t translate_quantifier(vp_translator *translator, const vp_rule *rule, rule_context context) {
  if (vp_condition_needs_move(rule->kind) && !context.swept) {
    return VP_ALWAYS;
  }

  /* Negation swaps "some" and "every". */
  const vp_rule_facts *facts = facts_of(translator, rule);
  vp_box_test test = {.kind = VP_TEST_OPERANDS,
                      .subject = facts->same_operands,
                      .turn = vp_offsets_are_vertical(facts->operand_offsets) ? 0 : context.turn,
                      .negated = context.negated,
                      .every = vp_condition_is_existential(rule->kind) == context.negated};
  vp_box cells = vp_box_shift(translator->rules->body, context.pos);
  switch (rule->kind) {
  case VP_IF_TOUCH:
    return translate_touch(translator, test, cells);
  case VP_IF_SWEPT:
    return vp_translate_swept(translator, test, context.pos, context.swept, false);
  case VP_IF_SWEPT_TOP:
    cells = cells_between(context.pos, context.swept->columns, 0, top_of(context.swept));
    cells.min.y = cells.max.y;
    break;
  case VP_IF_FLOOR:
    cells.min.y--;
    cells.max.y = cells.min.y;
    break;
  case VP_IF_FEET:
  case VP_IF_FOOTPRINT:
    cells.max.y = cells.min.y;
    break;
  default:
    break;
  }
  return vp_translate_cells(translator, test, cells);
}

static uint32_t translate_anew(vp_translator *translator, const vp_rule *rule, rule_context context) {
  context.pos = vp_add(context.pos, vp_turned(rule->at, context.turn));
  switch (rule->kind) {
  case VP_IF_CELL: {
    vp_predicate has_atom = {.kind = rule->value < VP_STANDARD_TAGS ? VP_PREDICATE_FLAG : VP_PREDICATE_TAG,
                             .value = rule->value,
                             .negated = context.negated};
    return literal(translator, has_atom, context.pos);
  }
  case VP_IF_ALL:
    return translate_operands(translator, rule, context, true);
  case VP_IF_ANY:
    return translate_operands(translator, rule, context, false);
  case VP_IF_NONE:
    context.negated = !context.negated;
    return translate_operands(translator, rule, context, false);
  case VP_IF_LEVEL:
  case VP_IF_CARRIED:
    return constant(
        !context.negated); /* Among cubes, the feet are at the bottom of their cell, and floors have no gaps. */
  default:
    return translate_quantifier(translator, rule, context);
  }
}

/* Quantifiers go through the memo as box tests. So does a rule outside them, unless it reads a sweep, and a rule within
 * them that has no `at`. A bare tag is not worth it, unless it is of an edited cell. */
static bool is_memoized(const vp_translator *translator, const vp_rule *rule, rule_context context) {
  const vp_rule_facts *facts = facts_of(translator, rule);
  if (rule->kind == VP_IF_CELL) {
    return translator->assumed != VP_EDIT_NONE && vp_box_has(assumed_cells(translator), context.pos);
  }
  if (!vp_condition_is_connective(rule->kind) || (facts->needs_move && context.swept)) {
    return false;
  }
  return !context.in_quantifier || vp_box_holds((vp_box){{0, 0, 0}, {0, 0, 0}}, facts->reads.offsets);
}

static uint32_t translate(vp_translator *translator, const vp_rule *rule, rule_context context) {
  if (!is_memoized(translator, rule, context)) {
    return translate_anew(translator, rule, context);
  }

  const vp_rule_facts *facts = facts_of(translator, rule);
  bool turns = !vp_offsets_are_vertical(facts->reads.offsets);
  vp_box_test test = {
      .kind = VP_TEST_RULE, .subject = facts->same_as, .turn = turns ? context.turn : 0, .negated = context.negated};
  return vp_translate_cells(translator, test, (vp_box){context.pos, context.pos});
}
/* NOLINTEND(misc-no-recursion) */

uint32_t vp_translate_rule(vp_translator *translator, uint32_t rule, vp_pos pos, int turn, const vp_swept *swept) {
  if (rule == VP_NO_RULE) {
    return VP_ALWAYS;
  }
  VP_ASSERT(rule < translator->rules->rules.count);
  rule_context context = {.pos = pos, .swept = swept, .turn = turn};
  return translate(translator, &translator->rules->rules.items[rule], context);
}

/* ---- Types ---- */

static uint32_t translate_type(vp_translator *translator, uint32_t type, vp_pos pos) {
  const vp_rules *rules = translator->rules;
  VP_ASSERT(type < rules->types.count);
  const vp_type *definition = &rules->types.items[type];
  VP_ASSERT(definition->where != VP_NO_RULE);
  uint32_t where = vp_translate_rule(translator, definition->where, pos, 0, NULL);
  if (definition->keeps_out_of_void) {
    return where;
  }

  vp_box_test not_void = {.kind = VP_TEST_FLAG, .subject = VP_TAG_VOID, .negated = true, .every = true};
  uint32_t out_of_void = vp_translate_cells(translator, not_void, vp_box_shift(rules->body, pos));
  return vp_term_and(&translator->terms, where, out_of_void);
}

/* One word of a set of types, at a position. */
typedef struct {
  uint64_t bits;
  uint32_t first_type;
  vp_pos pos;
  bool negated;
} type_test;

static uint32_t translate_type_test(vp_translator *translator, type_test test) {
  const vp_rules *rules = translator->rules;
  rule_context fails = {.pos = test.pos, .negated = true};
  vp_group group = vp_group_open(&translator->terms, group_kind(test.negated));
  for (uint64_t left = test.bits; left; left &= left - 1) {
    uint32_t type = test.first_type + vp_lowest_bit(left);
    uint32_t where = rules->types.items[type].where;
    if (where == VP_NO_RULE) {
      continue;
    }
    uint32_t term = test.negated ? translate(translator, &rules->rules.items[where], fails)
                                 : translate_type(translator, type, test.pos);
    vp_group_add(&translator->terms, &group, term);
  }
  return vp_group_close(&translator->terms, &group);
}

/* Nearly every move asks for one of a few sets at each of its ends. The form's highest bit is in no box test's key. */
static uint32_t translate_type_test_once(vp_translator *translator, type_test test) {
  uint64_t form = 1u << 15 | test.first_type | test.negated;
  vp_box_test_key key = {{test.bits, form << 48 | vp_pack_offset(test.pos), 0}};
  vp_box cells = vp_box_shift(translator->rules->place_reach, test.pos);
  if (translator->assumed != VP_EDIT_NONE && vp_boxes_overlap(cells, assumed_cells(translator))) {
    key.words[2] = (uint64_t)translator->assumed << 56 | vp_pack_offset(translator->assumed_at);
  }

  uint32_t hash = hash_key(&key);
  uint32_t term = recall(translator, &key, hash);
  if (term == VP_NO_ITEM) {
    term = translate_type_test(translator, test);
    memoize(translator, hash, (vp_translated_test){key, term});
  }
  return term;
}

static uint32_t translate_type_set(vp_translator *translator, const vp_type_set *types, vp_pos pos, bool negated) {
  uint32_t term = constant(negated);
  for (uint32_t first = 0; first < translator->rules->types.count; first += VP_TYPES_IN_WORD) {
    type_test test = {types->words[first / VP_TYPES_IN_WORD], first, pos, negated};
    term = vp_term_pair(&translator->terms, group_kind(negated), term, translate_type_test_once(translator, test));
  }
  return term;
}

uint32_t vp_translate_types(vp_translator *translator, const vp_type_set *types, vp_pos pos) {
  return translate_type_set(translator, types, pos, false);
}

uint32_t vp_translate_no_where(vp_translator *translator, const vp_type_set *types, vp_pos pos) {
  return translate_type_set(translator, types, pos, true);
}
