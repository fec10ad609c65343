#include "sense/words.h"

#include <stdio.h>
#include <string.h>

enum { MOST_REASONS = 3, SIXTEENTH = VP_ONE / VP_SIXTEENTHS };

void vp_say(vp_speaker *s, const char *words) {
  size_t length = strlen(words);
  size_t room = VP_MAX_EXPLANATION - 1 - s->length;
  memcpy(s->text + s->length, words, length < room ? length : room);
  s->length += length < room ? length : room;
  s->text[s->length] = 0;
  if (length > room) {
    memcpy(s->text + s->length - 3, "...", 4);
  }
}

static const char *name_of(const vp_speaker *s, vp_symbol name) {
  return vp_symbol_name(&s->cell_eval->view->world->symbols, name);
}
void vp_say_name(vp_speaker *s, vp_symbol name) {
  vp_say(s, name_of(s, name));
}

void vp_say_pos(vp_speaker *s, vp_pos pos) {
  char words[48];
  (void)snprintf(words, sizeof words, "(%ld, %ld, %ld)", (long)pos.x, (long)pos.y, (long)pos.z);
  vp_say(s, words);
}

/* From integers, so that the host's locale cannot change the point. */
void vp_say_decimal(vp_speaker *s, int64_t value) {
  char words[48];
  uint64_t size = (uint64_t)(value < 0 ? -value : value);
  int length = snprintf(words, sizeof words, "%s%lu.%04u", value < 0 ? "-" : "", (unsigned long)(size / VP_ONE),
                        (unsigned)(size % VP_ONE));
  while (words[length - 1] == '0') {
    length--;
  }
  words[words[length - 1] == '.' ? length - 1 : length] = 0;
  vp_say(s, words);
}

void vp_say_height(vp_speaker *s, int32_t sixteenths) {
  vp_say_decimal(s, (int64_t)sixteenths * SIXTEENTH);
}

/* A body's height was rounded up to a sixteenth, most likely from a tenth. */
static void say_needed(vp_speaker *s, int32_t sixteenths) {
  int32_t exact = sixteenths * SIXTEENTH;
  int32_t tenths = exact - exact % (VP_ONE / 10);
  vp_say_decimal(s, sixteenths % (VP_SIXTEENTHS / 4) && exact - tenths < SIXTEENTH ? tenths : exact);
}

static const vp_material_record *record_at(const vp_speaker *s, vp_pos cell) {
  return s->cell_eval->view->world->materials.items[vp_eval_cell(s->cell_eval, cell) - s->cell_eval->traits->items];
}

void vp_say_cell(vp_speaker *s, vp_pos cell) {
  const char *name = record_at(s, cell)->def.name;
  vp_say_pos(s, cell);
  vp_say(s, *name ? " is '" : " is a placed block");
  vp_say(s, name);
  vp_say(s, *name ? "'" : "");
}

/* One rule, at one place, and the verdict on it that is to be accounted for. */
typedef struct {
  vp_pos pos;
  int turn;
  const vp_swept *swept;
  bool holds;
} claim;

static bool holds(const vp_speaker *s, uint32_t rule, const claim *c) {
  return vp_eval_rule(s->cell_eval, rule, c->pos, c->turn, c->swept) == VP_YES;
}

static bool any_operand_holds(const vp_speaker *s, const vp_rule *rule, const claim *c) {
  for (uint32_t i = 0; i < rule->count; i++) {
    if (holds(s, rule->first + i, c)) {
      return true;
    }
  }
  return false;
}

static void say_tag(vp_speaker *s, const vp_rule *rule, const claim *c) {
  static const char AND[] = ", and ";
  vp_symbol tag = s->cell_eval->rules->atoms.items[rule->value];
  const vp_material_record *record = record_at(s, c->pos);
  bool goes_on = s->subject_end && s->length == s->subject_end + strlen(AND) && vp_same(s->subject, c->pos);
  if (!goes_on) {
    vp_say_cell(s, c->pos);
  }
  if (goes_on || (record->name != tag && record->name != VP_TAG_UNLOADED)) {
    vp_say(s, goes_on ? "is " : ", which is ");
    vp_say(s, c->holds ? "" : "not ");
    vp_say_name(s, tag);
  }
  s->subject = c->pos;
  s->subject_end = s->length;
}

/* NOLINTBEGIN(misc-no-recursion): the depth of rules was bounded when they were read */
static void say_why(vp_speaker *s, uint32_t index, claim c);

/* Gives up to `most` of the operands that have the claim's verdict. One that rests on unloaded cells has either. */
static void say_operands(vp_speaker *s, const vp_rule *rule, claim c, uint32_t most) {
  uint32_t said = 0;
  for (uint32_t i = rule->first; i < rule->first + rule->count && said < most && s->length + 1 < VP_MAX_EXPLANATION;
       i++) {
    vp_tribool answer = vp_eval_rule(s->cell_eval, i, c.pos, c.turn, c.swept);
    if (answer == (c.holds ? VP_NO : VP_YES)) {
      continue;
    }
    vp_say(s, said++ ? ", and " : "");
    say_why(s, i, c);
  }
  if (!said) {
    vp_say(s, "the condition is empty");
  }
}

/* Whether a key puts its test to the material of this cell. */
static bool is_tested(const vp_speaker *s, vp_condition_kind kind, vp_pos pos, const vp_swept *swept, vp_pos offset) {
  const vp_trait *trait = vp_eval_cell(s->cell_eval, vp_add(pos, offset));
  bool shaped = vp_trait_is(trait, VP_TRAIT_SHAPED);
  if (kind == VP_IF_FLOOR || kind == VP_IF_TOUCH) {
    return offset.y == (trait->shape.low ? 0 : -1);
  }
  if ((kind == VP_IF_FEET || kind == VP_IF_FOOTPRINT) && offset.y) {
    return false;
  }
  if (kind == VP_IF_SWEPT && !shaped && vp_swept_at_ends(swept, offset)) {
    return false;
  }
  if (kind == VP_IF_SWEPT_TOP && offset.y != vp_div16(vp_swept_column(swept, offset.x, offset.z).high - 1)) {
    return false;
  }
  return vp_eval_seen(s->cell_eval, pos, swept, offset) == trait;
}

/* The lowest cell of a key whose test has the claim's verdict. */
static bool find_witness(const vp_speaker *s, const vp_rule *rule, const claim *c, const vp_swept *swept,
                         vp_pos *offset) {
  vp_box cells = vp_swept_cells(swept);
  for (int32_t y = cells.min.y; y <= cells.max.y; y++) {
    VP_EACH (column, swept->columns) {
      *offset = vp_raised(column, y);
      claim there = {vp_add(c->pos, *offset), c->turn, NULL, c->holds};
      if (is_tested(s, rule->kind, c->pos, swept, *offset) && any_operand_holds(s, rule, &there) == c->holds) {
        return true;
      }
    }
  }
  return false;
}

/* If a solid is in the way only of the body's upper part, says how much room there is under it. */
static bool say_headroom(vp_speaker *s, vp_pos pos, const vp_swept *swept, vp_pos offset) {
  const vp_shape *shape = &vp_eval_cell(s->cell_eval, vp_add(pos, offset))->shape;
  vp_span column = vp_swept_column(swept, offset.x, offset.z);
  int32_t room = offset.y * VP_SIXTEENTHS + shape->bottom - column.low;
  if (!shape->top || room <= 0) {
    return false;
  }
  vp_say(s, "headroom ");
  vp_say_height(s, room);
  vp_say(s, " at ");
  vp_say_pos(s, vp_add(pos, vp_at(offset.x, vp_div16(column.low), offset.z)));
  vp_say(s, ", needs ");
  say_needed(s, column.high - column.low);
  return true;
}

static void say_key(vp_speaker *s, const vp_rule *rule, claim c) {
  static const char *const PLACES[] = {
      [VP_IF_BODY] = "in the body", [VP_IF_PART] = "in the body",      [VP_IF_FLOOR] = "under the feet",
      [VP_IF_FEET] = "at the feet", [VP_IF_FOOTPRINT] = "at the feet", [VP_IF_TOUCH] = "beside the body",
      [VP_IF_SWEPT] = "on the way", [VP_IF_SWEPT_TOP] = "on the way"};
  vp_swept swept = rule->kind >= VP_IF_SWEPT && c.swept ? *c.swept : vp_eval_body(s->cell_eval, c.pos);
  vp_pos offset;
  if (!find_witness(s, rule, &c, &swept, &offset)) {
    vp_say(s, c.holds ? "something " : "nothing ");
    vp_say(s, PLACES[rule->kind]);
    vp_say(s, " at ");
    vp_say_pos(s, c.pos);
    vp_say(s, c.holds ? " is ruled out" : " will do");
    return;
  }
  bool needs_room = !c.holds && (rule->kind == VP_IF_BODY || rule->kind == VP_IF_SWEPT);
  bool cleared_by_edit = s->cell_eval->rules->edits >> VP_EDIT_DIG & 1 &&
                         vp_trait_is(vp_eval_cell(s->cell_eval, vp_add(c.pos, offset)), VP_TAG_DIGGABLE);
  if (needs_room && (!cleared_by_edit || rule->count == 1) && say_headroom(s, c.pos, &swept, offset)) {
    return;
  }
  vp_say(s, rule->kind == VP_IF_TOUCH && !c.holds ? "nothing beside the body will do, and " : "");
  vp_say(s, PLACES[rule->kind == VP_IF_TOUCH ? VP_IF_FLOOR : rule->kind]);
  vp_say(s, ", ");
  say_operands(s, rule, (claim){vp_add(c.pos, offset), c.turn, NULL, c.holds}, c.holds ? 1 : MOST_REASONS);
}

static void say_why(vp_speaker *s, uint32_t index, claim c) {
  const vp_rule *rule = &s->cell_eval->rules->rules.items[index];
  c.pos = vp_add(c.pos, vp_turned(rule->at, c.turn));
  if (rule->kind == VP_IF_CELL) {
    say_tag(s, rule, &c);
  } else if (rule->kind == VP_IF_LEVEL) {
    vp_say(s, c.holds ? "the floors are level to within " : "the floors differ by more than ");
    vp_say_height(s, (int32_t)rule->value);
  } else if (rule->kind <= VP_IF_NONE) {
    c.holds = c.holds != (rule->kind == VP_IF_NONE);
    bool one_decides = c.holds != (rule->kind == VP_IF_ALL);
    say_operands(s, rule, c, one_decides ? 1 : MOST_REASONS);
  } else {
    say_key(s, rule, c);
  }
}
/* NOLINTEND(misc-no-recursion) */

void vp_say_why_not(vp_speaker *s, uint32_t rule, vp_pos pos, int turn, const vp_swept *swept) {
  say_why(s, rule, (claim){pos, turn, swept, false});
}
