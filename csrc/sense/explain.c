/* Diagnostics for the author of a region type: why an agent can or cannot be at a place, or make one move. It asks the
 * scalar evaluator, and builds no tile. Of the moves that are refused, it tells of the one that came nearest to being
 * allowed. */
#include "base/status.h"
#include "rules/links.h"
#include "rules/move_eval.h"
#include "sense/words.h"
#include "tile/agent.h"

/* In cells. It is far beyond any move, and keeps a difference in sixteenths from overflowing. */
enum { FARTHEST_EXPLAINED = 1 << 16 };

/* ---- Places ---- */

static bool is_place(vp_explanation *out, vp_pos pos) {
  return vp_eval_place(out->eval, pos, VP_AFTER_ANY_EDIT) == VP_YES;
}

static void say_type_refused(vp_explanation *out, uint32_t index, vp_pos pos) {
  const vp_type *type = &out->eval->rules->types.items[index];
  vp_say_name(out, type->name);
  vp_say(out, ": ");
  if (vp_eval_rule(out->eval, type->where, pos, 0, NULL) == VP_YES) {
    vp_say(out, "the body would be in void or unloaded cells");
  } else {
    vp_say_why_not(out, type->where, pos, 0, NULL);
  }
}

static void say_is_place(vp_explanation *out, vp_pos pos) {
  static const char *const AFTER[] = {[VP_EDIT_NONE] = "",
                                      [VP_EDIT_DIG] = " (once dug)",
                                      [VP_EDIT_PLACE] = " (once a block is placed)",
                                      [VP_EDIT_OPEN] = " (once opened)"};

  const vp_rules *rules = out->eval->rules;
  vp_say_pos(out, pos);
  vp_say(out, " is a place for ");
  const char *separator = "";
  for (uint32_t i = 0; i < rules->types.count; i++) {
    if (vp_eval_type(out->eval, i, pos) == VP_YES) {
      vp_say(out, separator);
      vp_say_name(out, rules->types.items[i].name);
      vp_say(out, AFTER[rules->types.items[i].edit]);
      separator = ", ";
    }
  }
}

static void say_is_no_place(vp_explanation *out, vp_pos pos) {
  const vp_rules *rules = out->eval->rules;
  vp_say_pos(out, pos);
  vp_say(out, " is no place to be");
  bool has_where = false;
  for (uint32_t i = 0; i < rules->types.count; i++) {
    if (rules->types.items[i].where != VP_NO_RULE) {
      vp_say(out, "; ");
      say_type_refused(out, i, pos);
      has_where = true;
    }
  }
  if (!has_where) {
    vp_say(out, "; none of the agent's region types has a `where`");
  }
}

static bool explain_place(vp_explanation *out, vp_pos pos) {
  if (!is_place(out, pos)) {
    say_is_no_place(out, pos);
    return false;
  }
  say_is_place(out, pos);
  return true;
}

/* ---- Finding the move to tell of ---- */

typedef struct {
  const vp_directed_move *move; /* NULL if none has the offset */
  vp_move_result result;
} tried_move;

static bool any_type_holds(vp_cell_eval *eval, vp_type_list list, vp_pos pos) {
  for (uint32_t i = 0; i < list.count; i++) {
    if (vp_eval_type(eval, vp_type_list_at(eval->rules, list, i), pos) == VP_YES) {
      return true;
    }
  }
  return false;
}

/* The evaluator takes no y that is out of a move's range, so that is refused here. */
static vp_move_result try_move(vp_cell_eval *eval, const vp_directed_move *move, vp_pos from, vp_pos to) {
  int32_t dy = to.y - from.y;
  if (vp_directed_move_allows_dy(move, dy)) {
    return vp_eval_move(eval, move, from, dy);
  }

  vp_move_result result = {.answer = VP_NO, .refusal = VP_REFUSED_RISE};
  if (!any_type_holds(eval, move->from, from)) {
    result.refusal = VP_REFUSED_FROM;
  } else if (!any_type_holds(eval, move->into, to)) {
    result.refusal = VP_REFUSED_INTO;
  }
  int32_t end_feet = vp_eval_feet(eval, to);
  int32_t start_feet = vp_eval_feet(eval, from);
  result.rise = dy * VP_SIXTEENTHS + end_feet - start_feet;
  return result;
}

/* How far the rise is outside the move's range. */
static int32_t rise_error(const tried_move *tried) {
  int32_t too_low = tried->move->min_rise - tried->result.rise;
  int32_t too_high = tried->result.rise - tried->move->max_rise;
  return vp_max(0, vp_max(too_low, too_high));
}

/* Whether `a` is cheaper than `b`, or came nearer to being allowed. */
static bool is_better(const tried_move *a, const tried_move *b) {
  if (a->result.answer != b->result.answer) {
    return a->result.answer > b->result.answer;
  }
  if (a->result.answer != VP_NO) {
    return a->result.cost < b->result.cost;
  }
  /* That there is no hurdle says nothing of why the way is barred. */
  if ((a->result.refusal == VP_REFUSED_HURDLE) != (b->result.refusal == VP_REFUSED_HURDLE)) {
    return b->result.refusal == VP_REFUSED_HURDLE;
  }
  if (a->result.refusal != b->result.refusal) {
    return a->result.refusal > b->result.refusal;
  }
  return a->result.refusal == VP_REFUSED_RISE && rise_error(a) < rise_error(b);
}

static tried_move best_move(vp_cell_eval *eval, vp_pos from, vp_pos to) {
  tried_move best = {0};
  if (vp_same(from, to) || !vp_box_has(vp_box_around(from, FARTHEST_EXPLAINED), to)) {
    return best;
  }

  vp_pos by = vp_sub(to, from);
  for (uint32_t i = 0; i < eval->rules->directed_moves.count; i++) {
    const vp_directed_move *move = &eval->rules->directed_moves.items[i];
    if (move->by.x != by.x || move->by.z != by.z || (!move->rises && move->by.y != by.y)) {
      continue;
    }
    tried_move tried = {move, try_move(eval, move, from, to)};
    if (!best.move || is_better(&tried, &best)) {
      best = tried;
    }
  }
  return best;
}

/* Finds the cheapest link that the agent may take. */
static bool find_link(vp_cell_eval *eval, vp_pos from, vp_pos to, vp_directed_link *best) {
  vp_world *world = eval->view->world;
  vp_directed_links links = {0};
  if (!vp_list_directed_links(world, eval->rules, (vp_box){from, from}, false, &links)) {
    eval->view->failed = true;
  }

  bool found = false;
  for (uint32_t i = 0; i < links.count; i++) {
    if (vp_same(links.items[i].to, to) && (!found || links.items[i].cost < best->cost)) {
      *best = links.items[i];
      found = true;
    }
  }
  VP_DISCARD(&world->memory, links);
  return found && vp_eval_place(eval, to, VP_WITHOUT_EDIT) == VP_YES;
}

/* Whether any link joins the two cells, in either direction and for any agent. */
static bool is_linked(const vp_world *world, vp_pos from, vp_pos to) {
  for (uint32_t i = 0; i < world->links.count; i++) {
    const vp_link_def *link = &world->links.items[i].link;
    if ((vp_same(link->from, from) && vp_same(link->to, to)) || (vp_same(link->from, to) && vp_same(link->to, from))) {
      return true;
    }
  }
  return false;
}

/* ---- Refusals ---- */

static void say_wrong_types(vp_explanation *out, const char *opening, vp_type_list list, vp_pos pos) {
  vp_say(out, opening);
  for (uint32_t i = 0; i < list.count; i++) {
    uint32_t type = vp_type_list_at(out->eval->rules, list, i);
    if (vp_eval_type(out->eval, type, pos) != VP_YES) {
      vp_say(out, "; ");
      say_type_refused(out, type, pos);
    }
  }
}

static void say_rise(vp_explanation *out, const tried_move *tried) {
  int32_t rise = tried->result.rise;
  int32_t limit = rise > tried->move->max_rise ? tried->move->max_rise : tried->move->min_rise;
  int32_t sign = rise < 0 ? -1 : 1;
  vp_say(out, rise < 0 ? "drop " : "rise ");
  vp_say_height(out, sign * rise);
  vp_say(out, sign * rise > sign * limit ? ", at most " : ", at least ");
  vp_say_height(out, sign * limit);
}

/* Finds the first cell that the body hits whose trait has all the flags in `with` and none of those in `without`. */
static bool find_hit(vp_cell_eval *eval, vp_pos from, const vp_swept *swept, uint32_t with, uint32_t without,
                     vp_pos *cell) {
  vp_box cells = vp_swept_cells(swept);
  VP_EACH (offset, cells) {
    const vp_trait *trait = vp_eval_swept_cell(eval, from, swept, offset);
    if (trait && (trait->flags & (with | without)) == with) {
      *cell = vp_add(from, offset);
      return true;
    }
  }
  return false;
}

/* The cell that blocks a move whose `when` holds: a shape, if it has no `when`, or else what ends its drop scan. */
static vp_pos blocking_cell(vp_cell_eval *eval, const tried_move *tried, vp_pos from, vp_pos to) {
  vp_pos cell;
  if (tried->move->when == VP_NO_RULE && find_hit(eval, from, &tried->result.swept, 1u << VP_TRAIT_SHAPED, 0, &cell)) {
    return cell;
  }

  cell = vp_at(to.x, from.y - 1, to.z);
  while (cell.y > to.y && !vp_eval_stops(eval, cell)) {
    cell.y--;
  }
  return cell;
}

static void say_blocked(vp_explanation *out, const tried_move *tried, vp_pos from, vp_pos to) {
  const vp_directed_move *move = tried->move;
  if (vp_eval_rule(out->eval, move->when, from, move->turn, &tried->result.swept) != VP_YES) {
    vp_say_why_not(out, move->when, from, move->turn, &tried->result.swept);
    return;
  }
  vp_say(out, "on the way, ");
  vp_say_cell(out, blocking_cell(out->eval, tried, from, to));
}

static void say_edit_refused(vp_explanation *out, const tried_move *tried, vp_pos from, vp_pos to) {
  vp_edit_kind edit = tried->move->edit;
  VP_ASSERT(edit != VP_EDIT_NONE);
  vp_pos undiggable;
  if (edit == VP_EDIT_PLACE && !vp_takes_block(vp_eval_cell(out->eval, vp_raised(to, -1)), tried->move->wet)) {
    vp_say_cell(out, vp_raised(to, -1));
    vp_say(out, ", so no block can be placed there");
  } else if (edit == VP_EDIT_OPEN) {
    vp_say(out, "there is no door to open");
  } else if (find_hit(out->eval, from, &tried->result.swept, VP_SOLID, VP_DIGGABLE, &undiggable)) {
    vp_say_cell(out, undiggable);
    vp_say(out, ", which cannot be dug");
  } else {
    vp_say(out, "there is nothing to dig");
  }
}

static void say_zone(vp_explanation *out, const vp_directed_move *move, vp_pos to) {
  const vp_features *zones = &out->eval->view->world->zones;
  vp_symbol_list needs = out->eval->rules->needs.items[move->owner];
  for (uint32_t i = 0; i < zones->count; i++) {
    const vp_feature *zone = &zones->items[i];
    if (!vp_box_has(zone->box, to) || !vp_zone_applies(zone, out->eval->rules->can) ||
        !vp_zone_forbids(zone->zone.forbid_all, zone->capabilities, needs)) {
      continue;
    }

    if (zone->zone.name) {
      vp_say(out, "the zone '");
      vp_say(out, zone->zone.name);
      vp_say(out, "'");
    } else {
      vp_say(out, "a zone");
    }
    vp_say(out, " forbids it at ");
    vp_say_pos(out, to);
    return;
  }
  vp_say(out, "a zone protects a cell that it would edit");
}

static void say_refusal(vp_explanation *out, const tried_move *tried, vp_pos from, vp_pos to) {
  const vp_directed_move *move = tried->move;
  vp_say_name(out, move->action);
  vp_say(out, ": ");

  /* The cells are described as the move saw them. */
  vp_eval_assume(out->eval, tried->result.assumed, from);
  switch (tried->result.refusal) {
  case VP_REFUSED_FROM:
    say_wrong_types(out, "it cannot start there", move->from, from);
    break;
  case VP_REFUSED_INTO:
    say_wrong_types(out, "it cannot end there", move->into, to);
    break;
  case VP_REFUSED_RISE:
    say_rise(out, tried);
    break;
  case VP_REFUSED_HURDLE:
    vp_say(out, "there is nothing to go over");
    break;
  case VP_REFUSED_FINISH:
    vp_say_why_not(out, move->finish, to, move->turn, NULL);
    break;
  case VP_REFUSED_WHEN:
    say_blocked(out, tried, from, to);
    break;
  case VP_REFUSED_EDIT:
    say_edit_refused(out, tried, from, to);
    break;
  case VP_REFUSED_ZONE:
    say_zone(out, move, to);
    break;
  case VP_NOT_REFUSED:
    vp_say(out, "it depends on cells that are not loaded");
    break;
  }
}

/* ---- Moves ---- */

static void say_allowed(vp_explanation *out, vp_symbol action, uint32_t cost) {
  vp_say_name(out, action);
  vp_say(out, ", at a cost of ");
  vp_say_decimal(out, cost);
}

static bool explain_move(vp_explanation *out, vp_pos from, vp_pos to) {
  if (!is_place(out, from)) {
    say_is_no_place(out, from);
    return false;
  }

  tried_move best = best_move(out->eval, from, to);
  bool has_move = best.result.answer == VP_YES;
  vp_directed_link link = {0};
  bool has_link = find_link(out->eval, from, to, &link);
  if (has_link && (!has_move || link.cost < best.result.cost)) {
    say_allowed(out, link.action, link.cost);
    return true;
  }
  if (has_move) {
    say_allowed(out, best.move->action, best.result.cost);
    return true;
  }

  if (!is_place(out, to)) {
    say_is_no_place(out, to);
  } else if (is_linked(out->eval->view->world, from, to)) {
    vp_say(out,
           "the link there leads the other way, needs a capability that the agent lacks, or ends where it may not");
  } else if (best.move) {
    say_refusal(out, &best, from, to);
  } else {
    vp_say(out, "no single move leads from ");
    vp_say_pos(out, from);
    vp_say(out, " to ");
    vp_say_pos(out, to);
  }
  return false;
}

vp_status vp_agent_explain(vp_agent *agent, vp_pos from, const vp_pos *to, bool *allowed,
                           char text[VP_MAX_EXPLANATION]) {
  VP_TRY(vp_check_pos(agent->world, from));
  if (to) {
    VP_TRY(vp_check_pos(agent->world, *to));
  }

  vp_eval_session session;
  VP_TRY(vp_eval_session_open(&session, agent));
  vp_explanation out = {.eval = &session.cell_eval, .text = text};
  *allowed = to ? explain_move(&out, from, *to) : explain_place(&out, from);
  return vp_eval_session_close(&session, VP_OK);
}
