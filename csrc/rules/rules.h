/* An agent's movement rules: its body, region types, conditions and moves, checked and copied out of a vp_agent_def
 * into flat arrays. Both evaluators and the heuristic work from this form, and trust it without further checks.
 *
 * Nothing here changes after it is made, so any thread may read it. Heights are in sixteenths of a cell, and costs in
 * units of VP_ONE. */
#ifndef VP_RULES_RULES_H
#define VP_RULES_RULES_H

#include "base/geometry.h"
#include "base/units.h"
#include "world/symbols.h"

#define VP_NO_RULE UINT32_MAX

/* An atom is a tag's number among those that one agent tests. */
enum { VP_MAX_ATOMS = 1024 };
enum { VP_QUARTER_TURNS = 4 };

/* One node of a condition's tree. */
typedef struct {
  vp_condition_kind kind;
  vp_pos at;
  uint32_t value;        /* the tag's atom, or the level */
  uint32_t first, count; /* its operands, which stand together in `rules` */
} vp_rule;

/* A region type. */
typedef struct {
  vp_symbol name;
  uint32_t where;         /* a rule, or VP_NO_RULE for a type that only adds moves */
  vp_edit_kind edit;      /* the edit that must be made before the agent can be in its cells */
  bool keeps_out_of_void; /* `where` itself does, so that no further test is needed */
  double factor;          /* on the costs of its moves, which already include it */
} vp_type;

typedef struct {
  uint32_t first, count; /* in `type_lists` */
} vp_type_list;

/* A move of the definition, in one direction. One that rises stands for a move to each y in its range. */
typedef struct {
  vp_pos by;
  int turn; /* the quarter turns that gave `by`, and that apply to its conditions too */
  bool rises, sweeps_box;
  int32_t min_rise, max_rise, lift;
  int32_t min_hurdle, max_hurdle;
  int32_t min_dy, max_dy; /* in cells, among shapes; among cubes the range may be narrower */
  uint32_t cost, rise_cost;
  vp_type_list from, into;
  uint32_t when, finish; /* rules, or VP_NO_RULE */
  vp_symbol action;
  vp_edit_kind edit;
  bool digs; /* as its edit, or besides placing */
  bool wet, escapes;
  uint32_t owner; /* the type that defines it, whose capabilities a zone may forbid */
} vp_directed_move;

/* A copy of a vp_override. */
typedef struct {
  vp_symbol tag;
  uint32_t set, clear, dig, cost;
  vp_symbol_list tags;
} vp_material_override;

typedef struct {
  int32_t height, step, fall;
  int32_t width;  /* of a body that is narrower than a cell, and otherwise a cell's */
  vp_box body;    /* its cells relative to its position, when it stands on a full cube */
  int32_t margin; /* the distance from a hazard, in cells, within which `margin_cost` applies */
  uint32_t margin_cost;
  vp_symbol_list can;
  uint32_t edits;            /* the vp_edit_bit() of each edit that it makes */
  bool placing_digs;         /* some move does both, so the body is taken as dug free wherever a floor is as placed */
  bool digs_wet, places_wet; /* some such move is `wet` */
  uint32_t reserve;          /* or 0 */
  uint32_t lifts; /* a bit for each number of sixteenths, beyond whole cells, by which the body may be lifted */

  VP_ARRAY(vp_rule) rules;
  VP_ARRAY(vp_type) types;
  VP_ARRAY(vp_symbol_list) needs; /* the capabilities of each type */
  VP_ARRAY(uint32_t) type_lists;
  VP_ARRAY(vp_directed_move) directed_moves;
  VP_ARRAY(vp_directed_move) escape_moves; /* no tile has these */
  VP_ARRAY(uint32_t) drains;               /* rules; none without a reserve */
  VP_ARRAY(vp_material_override) material_overrides;
  VP_ARRAY(vp_symbol) atoms;    /* the tags that it tests; the standard ones keep their own numbers */
  uint32_t standard_atoms_used; /* a bit for each standard tag that a condition names */

  vp_box place_reach; /* the cells, relative to a position, that decide its types and the height of its feet */
  vp_box end_reach;   /* the cells, relative to the box around a move's ends, that decide the move and its cost */
  vp_box move_reach;  /* where its moves end, relative to their start */

  VP_ARRAY(uint32_t) fingerprint; /* of all but the parts of a cell in the height and the width */
} vp_rules;

/* Fills zeroed rules, which must be freed whatever the result. Without `edits_terrain`, the types and moves that dig or
 * place are left out. */
vp_status vp_rules_read(vp_world *world, const vp_agent_def *def, bool edits_terrain, vp_rules *rules);
void vp_rules_free(vp_memory *memory, vp_rules *rules);
bool vp_rules_equal(const vp_rules *a, const vp_rules *b);
/* Whether they differ at most in their bodies' sizes, and those take the same cells. */
bool vp_rules_equal_but_for_size(const vp_rules *a, const vp_rules *b);

/* Whether a path can run out of its reserve. */
static inline bool vp_rules_drain(const vp_rules *rules) {
  return rules->drains.count > 0;
}

/* ---- Conditions ---- */

/* Whether it is "all", "any" or "none". The other kinds with operands are the quantifiers, which put their operands to
 * each of a set of cells. */
static inline bool vp_condition_is_connective(vp_condition_kind kind) {
  return kind == VP_IF_ALL || kind == VP_IF_ANY || kind == VP_IF_NONE;
}

/* Whether a quantifier needs only one of its cells to pass, rather than all. */
static inline bool vp_condition_is_existential(vp_condition_kind kind) {
  return kind == VP_IF_PART || kind == VP_IF_FLOOR || kind == VP_IF_FEET || kind == VP_IF_TOUCH;
}

/* Whether it is "swept", "swept_top", "level" or "carried", which describe a move rather than a position. */
static inline bool vp_condition_needs_move(vp_condition_kind kind) {
  return kind >= VP_IF_SWEPT;
}

static inline bool vp_rule_is_shifted(const vp_rule *rule) {
  return !vp_same(rule->at, vp_at(0, 0, 0));
}

/* ---- Edits ---- */

/* Sets of edits are bit masks. VP_EDIT_NONE has a bit too. */
static inline uint32_t vp_edit_bit(vp_edit_kind edit) {
  return 1u << edit;
}

static inline bool vp_edits_terrain(vp_edit_kind edit) {
  return edit == VP_EDIT_DIG || edit == VP_EDIT_PLACE;
}

static inline bool vp_rules_make_edit(const vp_rules *rules, vp_edit_kind edit) {
  return (rules->edits & vp_edit_bit(edit)) != 0;
}

/* Whether it digs or builds, so that its paths can get in their own way. */
static inline bool vp_rules_edit_terrain(const vp_rules *rules) {
  return vp_rules_make_edit(rules, VP_EDIT_DIG) || vp_rules_make_edit(rules, VP_EDIT_PLACE);
}

/* The standard tag of the cells that opening takes away, or else that digging does. */
static inline uint32_t vp_edit_tag(vp_edit_kind edit) {
  return edit == VP_EDIT_OPEN ? VP_TAG_DOOR : VP_TAG_SOLID;
}

/* ---- Moves ---- */

static inline uint32_t vp_type_list_at(const vp_rules *rules, vp_type_list list, uint32_t index) {
  VP_ASSERT(list.first + index < rules->type_lists.count);
  return rules->type_lists.items[list.first + index];
}

static inline bool vp_type_list_has(const vp_rules *rules, vp_type_list list, uint32_t type) {
  for (uint32_t i = 0; i < list.count; i++) {
    if (vp_type_list_at(rules, list, i) == type) {
      return true;
    }
  }
  return false;
}

static inline vp_pos vp_directed_move_offset(const vp_directed_move *move, int32_t dy) {
  return vp_at(move->by.x, dy, move->by.z);
}

static inline bool vp_directed_move_allows_dy(const vp_directed_move *move, int64_t dy) {
  return dy >= move->min_dy && dy <= move->max_dy;
}

/* The edit by which it takes cells away, or VP_EDIT_NONE. */
static inline vp_edit_kind vp_directed_move_removal(const vp_directed_move *move) {
  if (move->digs) {
    return VP_EDIT_DIG;
  }
  return move->edit == VP_EDIT_OPEN ? VP_EDIT_OPEN : VP_EDIT_NONE;
}

/* The cost before materials, zones and hazards. `rise` is in sixteenths, of either sign. */
static inline uint32_t vp_directed_move_cost(const vp_directed_move *move, int32_t rise) {
  uint64_t for_rise = (uint64_t)move->rise_cost * (uint32_t)vp_abs(rise) / VP_SIXTEENTHS;
  return vp_capped(move->cost + for_rise);
}

/* Whether the move to `dy` scans down for a floor, and is stopped by the first full cell. */
static inline bool vp_directed_move_scans_down(const vp_directed_move *move, int32_t dy) {
  return move->rises && dy < 0 && vp_directed_move_removal(move) == VP_EDIT_NONE;
}

/* The set of edits that the end of a move from an edited cell may need. A wide body can walk on from a placed block to
 * where another would be taken as placed, so only a move that places may end there. */
static inline uint32_t vp_directed_move_may_end_after(const vp_directed_move *move) {
  return vp_edit_bit(VP_EDIT_NONE) | vp_edit_bit(VP_EDIT_DIG) | vp_edit_bit(VP_EDIT_OPEN) | vp_edit_bit(move->edit);
}

/* Whether a zone bars a move or a link that needs these capabilities. */
static inline bool vp_zone_forbids(bool forbid_all, vp_symbol_list forbid, vp_symbol_list needs) {
  return forbid_all || vp_lists_overlap(forbid, needs);
}

#endif
