#include "sense/words.h"

#include <stdio.h>
#include <string.h>

#include "base/tuning.h"

/* Fractions of a cell, in the units of vp_say_decimal(). */
enum { SIXTEENTH = VP_ONE / VP_SIXTEENTHS, TENTH = VP_ONE / 10 };

/* Enough for a position, or for any one number. */
enum { NUMBER_BYTES = 48 };

static const char ELLIPSIS[] = "...";
static const char AND[] = ", and ";

/* ---- Words and numbers ---- */

void vp_say(vp_explanation *out, const char *words) {
  VP_ASSERT(out->length < VP_MAX_EXPLANATION);
  size_t length = strlen(words);
  size_t room = VP_MAX_EXPLANATION - 1 - out->length;
  size_t copied = length < room ? length : room;
  memcpy(out->text + out->length, words, copied);
  out->length += copied;
  out->text[out->length] = '\0';

  if (copied < length) {
    memcpy(out->text + VP_MAX_EXPLANATION - sizeof ELLIPSIS, ELLIPSIS, sizeof ELLIPSIS);
  }
}

static bool is_full(const vp_explanation *out) {
  return out->length + 1 >= VP_MAX_EXPLANATION;
}

void vp_say_name(vp_explanation *out, vp_symbol name) {
  vp_say(out, vp_symbol_name(&out->eval->view->world->symbols, name));
}

void vp_say_pos(vp_explanation *out, vp_pos pos) {
  char words[NUMBER_BYTES];
  (void)snprintf(words, sizeof words, "(%ld, %ld, %ld)", (long)pos.x, (long)pos.y, (long)pos.z);
  vp_say(out, words);
}

/* It is printed from integers, so that the host's locale cannot change the point. */
void vp_say_decimal(vp_explanation *out, int64_t value) {
  char words[NUMBER_BYTES];
  uint64_t magnitude = (uint64_t)(value < 0 ? -value : value);
  unsigned long whole = (unsigned long)(magnitude / VP_ONE);
  unsigned fraction = (unsigned)(magnitude % VP_ONE);
  int length = snprintf(words, sizeof words, "%s%lu.%04u", value < 0 ? "-" : "", whole, fraction);

  /* The point ends this loop, at the latest. */
  while (words[length - 1] == '0') {
    length--;
  }
  if (words[length - 1] == '.') {
    length--;
  }
  words[length] = '\0';
  vp_say(out, words);
}

void vp_say_height(vp_explanation *out, int32_t sixteenths) {
  vp_say_decimal(out, (int64_t)sixteenths * SIXTEENTH);
}

/* A body's height was rounded up to a sixteenth. Unless it is in whole quarters, that was most likely from a tenth. */
static void say_body_height(vp_explanation *out, int32_t sixteenths) {
  int32_t exact = sixteenths * SIXTEENTH;
  int32_t past_tenth = exact % TENTH;
  bool in_quarters = sixteenths % (VP_SIXTEENTHS / 4) == 0;
  bool was_tenth = !in_quarters && past_tenth < SIXTEENTH;
  vp_say_decimal(out, was_tenth ? exact - past_tenth : exact);
}

static const vp_material_record *record_at(const vp_explanation *out, vp_pos cell) {
  const vp_world *world = out->eval->view->world;
  size_t material = (size_t)(vp_eval_cell(out->eval, cell) - out->eval->traits->items);
  VP_ASSERT(material < world->materials.count);
  return world->materials.items[material];
}

void vp_say_cell(vp_explanation *out, vp_pos cell) {
  const char *name = record_at(out, cell)->def.name;
  vp_say_pos(out, cell);
  if (name[0] == '\0') {
    vp_say(out, " is a placed block");
    return;
  }
  vp_say(out, " is '");
  vp_say(out, name);
  vp_say(out, "'");
}

/* ---- Finding the cell that decided a quantifier ---- */

/* Where a rule was evaluated, and the outcome that is to be explained. */
typedef struct {
  vp_pos pos;
  int turn;
  const vp_swept *swept;
  bool holds;
} rule_outcome;

static vp_tribool evaluate(const vp_explanation *out, uint32_t rule, const rule_outcome *outcome) {
  return vp_eval_rule(out->eval, rule, outcome->pos, outcome->turn, outcome->swept);
}

/* The same outcome, for a quantifier's operands at one of its cells. */
static rule_outcome outcome_at(const rule_outcome *outcome, vp_pos offset) {
  return (rule_outcome){.pos = vp_add(outcome->pos, offset), .turn = outcome->turn, .holds = outcome->holds};
}

static bool any_operand_holds(const vp_explanation *out, const vp_rule *rule, const rule_outcome *outcome) {
  for (uint32_t i = 0; i < rule->count; i++) {
    if (evaluate(out, rule->first + i, outcome) == VP_YES) {
      return true;
    }
  }
  return false;
}

/* Whether a quantifier puts its operands to the material of this cell. For "touch", only the floor is looked at. */
static bool is_tested(const vp_explanation *out, vp_condition_kind kind, vp_pos pos, const vp_swept *swept,
                      vp_pos offset) {
  const vp_trait *trait = vp_eval_cell(out->eval, vp_add(pos, offset));
  if (kind == VP_IF_FLOOR || kind == VP_IF_TOUCH) {
    return offset.y == (trait->shape.low ? 0 : -1);
  }
  if ((kind == VP_IF_FEET || kind == VP_IF_FOOTPRINT) && offset.y != 0) {
    return false;
  }
  if (kind == VP_IF_SWEPT && !vp_trait_is(trait, VP_TRAIT_SHAPED) && vp_swept_at_ends(swept, offset)) {
    return false;
  }
  if (kind == VP_IF_SWEPT_TOP && offset.y != vp_div16(vp_swept_column(swept, offset.x, offset.z).high - 1)) {
    return false;
  }
  return vp_eval_swept_cell(out->eval, pos, swept, offset) == trait;
}

/* Finds the lowest of a quantifier's cells whose test has the outcome. */
static bool find_witness(const vp_explanation *out, const vp_rule *rule, const rule_outcome *outcome,
                         const vp_swept *swept, vp_pos *witness) {
  vp_box cells = vp_swept_cells(swept);
  for (int32_t y = cells.min.y; y <= cells.max.y; y++) {
    VP_EACH (column, swept->columns) {
      vp_pos offset = vp_raised(column, y);
      rule_outcome there = outcome_at(outcome, offset);
      if (is_tested(out, rule->kind, outcome->pos, swept, offset) &&
          any_operand_holds(out, rule, &there) == outcome->holds) {
        *witness = offset;
        return true;
      }
    }
  }
  return false;
}

/* ---- Reasons ---- */

static void say_tag(vp_explanation *out, const vp_rule *rule, const rule_outcome *outcome) {
  vp_symbol tag = out->eval->rules->atoms.items[rule->value];
  const vp_material_record *record = record_at(out, outcome->pos);
  bool just_described = out->subject_end != 0 && out->length == out->subject_end + strlen(AND);
  bool same_subject = just_described && vp_same(out->subject, outcome->pos);
  bool name_says_all = record->name == tag || record->name == VP_TAG_UNLOADED;

  if (!same_subject) {
    vp_say_cell(out, outcome->pos);
  }
  if (same_subject || !name_says_all) {
    vp_say(out, same_subject ? "is " : ", which is ");
    vp_say(out, outcome->holds ? "" : "not ");
    vp_say_name(out, tag);
  }
  out->subject = outcome->pos;
  out->subject_end = out->length;
}

/* The height that is free under the witness, if a lack of room is the reason to give. Otherwise it is not above 0. */
static int32_t headroom_under(const vp_explanation *out, const vp_rule *rule, const rule_outcome *outcome,
                              const vp_swept *swept, vp_pos witness) {
  const vp_trait *trait = vp_eval_cell(out->eval, vp_add(outcome->pos, witness));
  bool needs_room = !outcome->holds && (rule->kind == VP_IF_BODY || rule->kind == VP_IF_SWEPT);
  /* A test that has other operands may let a digger through, so it failed for another reason. */
  bool diggable = vp_rules_make_edit(out->eval->rules, VP_EDIT_DIG) && vp_trait_is(trait, VP_TAG_DIGGABLE);
  if (!needs_room || (diggable && rule->count != 1) || !trait->shape.top) {
    return 0;
  }
  int32_t ceiling = witness.y * VP_SIXTEENTHS + trait->shape.bottom;
  return ceiling - vp_swept_column(swept, witness.x, witness.z).low;
}

static void say_headroom(vp_explanation *out, vp_pos pos, const vp_swept *swept, vp_pos witness, int32_t headroom) {
  vp_span column = vp_swept_column(swept, witness.x, witness.z);
  vp_say(out, "headroom ");
  vp_say_height(out, headroom);
  vp_say(out, " at ");
  vp_say_pos(out, vp_add(pos, vp_at(witness.x, vp_div16(column.low), witness.z)));
  vp_say(out, ", needs ");
  say_body_height(out, column.high - column.low);
}

/* NOLINTBEGIN(misc-no-recursion): the depth of rules was bounded when they were read */
static void say_why(vp_explanation *out, uint32_t index, rule_outcome outcome);

/* Explains up to `most` of the operands that have the outcome. One that depends on unloaded cells has either. */
static void say_operands(vp_explanation *out, const vp_rule *rule, rule_outcome outcome, uint32_t most) {
  vp_tribool contrary = vp_yes_if(!outcome.holds);
  uint32_t said = 0;
  for (uint32_t i = 0; i < rule->count && said < most && !is_full(out); i++) {
    if (evaluate(out, rule->first + i, &outcome) == contrary) {
      continue;
    }
    if (said > 0) {
      vp_say(out, AND);
    }
    say_why(out, rule->first + i, outcome);
    said++;
  }
  if (said == 0) {
    vp_say(out, "the condition is empty");
  }
}

static void say_quantifier(vp_explanation *out, const vp_rule *rule, rule_outcome outcome) {
  static const char *const WHERE[] = {
      [VP_IF_BODY] = "in the body", [VP_IF_PART] = "in the body",      [VP_IF_FLOOR] = "under the feet",
      [VP_IF_FEET] = "at the feet", [VP_IF_FOOTPRINT] = "at the feet", [VP_IF_TOUCH] = "beside the body",
      [VP_IF_SWEPT] = "on the way", [VP_IF_SWEPT_TOP] = "on the way"};
  VP_ASSERT(rule->kind >= VP_IF_BODY && rule->kind <= VP_IF_SWEPT_TOP);

  bool of_move = vp_condition_needs_move(rule->kind) && outcome.swept;
  vp_swept swept = of_move ? *outcome.swept : vp_eval_body(out->eval, outcome.pos);
  vp_pos witness;
  if (!find_witness(out, rule, &outcome, &swept, &witness)) {
    vp_say(out, outcome.holds ? "something " : "nothing ");
    vp_say(out, WHERE[rule->kind]);
    vp_say(out, " at ");
    vp_say_pos(out, outcome.pos);
    vp_say(out, outcome.holds ? " is ruled out" : " will do");
    return;
  }

  int32_t headroom = headroom_under(out, rule, &outcome, &swept, witness);
  if (headroom > 0) {
    say_headroom(out, outcome.pos, &swept, witness, headroom);
    return;
  }

  if (rule->kind == VP_IF_TOUCH && !outcome.holds) {
    vp_say(out, "nothing beside the body will do, and ");
  }
  vp_say(out, WHERE[rule->kind == VP_IF_TOUCH ? VP_IF_FLOOR : rule->kind]);
  vp_say(out, ", ");
  say_operands(out, rule, outcome_at(&outcome, witness), outcome.holds ? 1 : VP_EXPLAIN_MAX_REASONS);
}

static void say_why(vp_explanation *out, uint32_t index, rule_outcome outcome) {
  VP_ASSERT(index < out->eval->rules->rules.count);
  const vp_rule *rule = &out->eval->rules->rules.items[index];
  outcome.pos = vp_add(outcome.pos, vp_turned(rule->at, outcome.turn));

  if (rule->kind == VP_IF_CELL) {
    say_tag(out, rule, &outcome);
  } else if (rule->kind == VP_IF_LEVEL) {
    vp_say(out, outcome.holds ? "the floors are level to within " : "the floors differ by more than ");
    vp_say_height(out, (int32_t)rule->value);
  } else if (rule->kind == VP_IF_CARRIED) {
    vp_say(out, outcome.holds ? "the floors carry the body all the way" : "the body would fall between the floors");
  } else if (vp_condition_is_connective(rule->kind)) {
    if (rule->kind == VP_IF_NONE) {
      outcome.holds = !outcome.holds;
    }
    /* One operand is enough to make an "all" fail, or an "any" hold. */
    bool one_decides = rule->kind == VP_IF_ALL ? !outcome.holds : outcome.holds;
    say_operands(out, rule, outcome, one_decides ? 1 : VP_EXPLAIN_MAX_REASONS);
  } else {
    say_quantifier(out, rule, outcome);
  }
}
/* NOLINTEND(misc-no-recursion) */

void vp_say_why_not(vp_explanation *out, uint32_t rule, vp_pos pos, int turn, const vp_swept *swept) {
  say_why(out, rule, (rule_outcome){.pos = pos, .turn = turn, .swept = swept, .holds = false});
}
