/* One agent's region types, checked and copied out of a vp_agent_def. Nothing here changes after it is made.
 * Heights are in sixteenths, costs in units of VP_ONE. */
#ifndef VP_RULES_RULES_H
#define VP_RULES_RULES_H

#include "base/geometry.h"
#include "base/units.h"
#include "world/symbols.h"

#define VP_NO_RULE UINT32_MAX
enum { VP_MAX_ATOMS = 1024 };

/* A condition. Its operands stand together in the list of rules. */
typedef struct {
  vp_condition_kind kind;
  vp_pos at;
  uint32_t value; /* the tag's atom, or the level */
  uint32_t first, count;
} vp_rule;

typedef struct {
  vp_symbol name;
  uint32_t where;
  vp_edit_kind edit;
  bool keeps_out_of_void; /* `where` itself does, so that no further test is needed */
} vp_type;

typedef struct {
  uint32_t first, count; /* in type_lists */
} vp_type_list;

/* A move of the definition, in one direction. One that rises stands for a move to each y in its range. */
typedef struct {
  vp_pos by;
  int turn;
  bool rises, sweeps_box;
  int32_t min_rise, max_rise, lift;
  int32_t min_dy, max_dy; /* among shapes; among cubes the range may be narrower */
  uint32_t cost, rise_cost;
  vp_type_list from, into;
  uint32_t when, finish;
  vp_symbol action;
  vp_edit_kind edit;
  uint32_t owner; /* the type that defines it, whose capabilities a zone may forbid */
} vp_directed_move;

typedef struct {
  vp_symbol tag;
  uint32_t set, clear, dig, cost;
  vp_symbol_list tags;
} vp_material_override;

typedef struct {
  int32_t height, step, fall;
  vp_box body; /* the cells about its position, on a full cube */
  int32_t margin;
  uint32_t margin_cost;
  vp_symbol_list can;
  uint32_t edits; /* a bit for each vp_edit_kind that it makes */

  VP_ARRAY(vp_rule) rules;
  VP_ARRAY(vp_type) types;
  VP_ARRAY(vp_symbol_list) needs; /* of each type */
  VP_ARRAY(uint32_t) type_lists;
  VP_ARRAY(vp_directed_move) directed_moves;
  VP_ARRAY(vp_material_override) material_overrides;
  VP_ARRAY(vp_symbol) atoms; /* the tags that it tests; the standard ones keep their own numbers */
  uint32_t standard_atoms_used;

  vp_box place_reach; /* the cells, about a position, that decide its types and the height of its feet */
  vp_box end_reach;   /* the cells, about the box round a move's ends, that decide the move and its cost */
  vp_box move_reach;  /* where its moves end, about their start */

  VP_ARRAY(uint32_t) fingerprint; /* equal for equal definitions */
} vp_rules;

/* Fills zeroed rules, which must be freed whatever the result. Without `reshapes`, the types and moves that dig or
 * place are left out. */
vp_status vp_rules_read(vp_world *world, const vp_agent_def *def, bool edits_terrain, vp_rules *rules);
void vp_rules_free(vp_memory *memory, vp_rules *rules);
bool vp_rules_equal(const vp_rules *a, const vp_rules *b);

/* Whether its paths can get in their own way. */
static inline bool vp_rules_edit_terrain(const vp_rules *rules) {
  return rules->edits & (1u << VP_EDIT_DIG | 1u << VP_EDIT_PLACE);
}
static inline vp_pos vp_directed_move_offset(const vp_directed_move *directed_move, int32_t dy) {
  return vp_at(directed_move->by.x, dy, directed_move->by.z);
}
static inline uint32_t vp_directed_move_cost(const vp_directed_move *directed_move, int32_t rise) {
  return vp_capped(directed_move->cost + (uint64_t)directed_move->rise_cost * (uint32_t)vp_abs(rise) / VP_SIXTEENTHS);
}
/* Whether the move to `dy` looks down, and is stopped by the first full cell. */
static inline bool vp_directed_move_scans_down(const vp_directed_move *directed_move, int32_t dy) {
  return directed_move->rises && dy < 0 && directed_move->edit != VP_EDIT_DIG && directed_move->edit != VP_EDIT_OPEN;
}
static inline bool vp_zone_forbids(bool forbid_all, vp_symbol_list forbid, vp_symbol_list needs) {
  return forbid_all || vp_lists_meet(forbid, needs);
}
/* The edits, a bit for each, that the end of a move from an edited cell may need. A wide body can walk on from a placed
 * block to where another would be taken as placed, so only a move that places may end there. */
static inline uint32_t vp_directed_move_may_end_after(const vp_directed_move *directed_move) {
  return 1u << VP_EDIT_NONE | 1u << VP_EDIT_DIG | 1u << VP_EDIT_OPEN | 1u << directed_move->edit;
}
/* The standard tag of the cells that an edit takes away. */
static inline uint32_t vp_edit_tag(vp_edit_kind edit) {
  return edit == VP_EDIT_DIG ? VP_TAG_SOLID : VP_TAG_DOOR;
}

#endif
