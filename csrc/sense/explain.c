/* Why an agent can or cannot be at a place, or make one move. Of the moves that are refused, it tells of the one that
 * came nearest to being allowed. */
#include "base/status.h"
#include "rules/move_eval.h"
#include "sense/words.h"
#include "tile/agent.h"

static void say_type_refused(vp_speaker *s, uint32_t index, vp_pos pos) {
  const vp_type *type = &s->cell_eval->rules->types.items[index];
  vp_say_name(s, type->name);
  vp_say(s, ": ");
  if (vp_eval_rule(s->cell_eval, type->where, pos, 0, NULL) == VP_YES) {
    vp_say(s, "the body would be in void or unloaded cells");
  } else {
    vp_say_why_not(s, type->where, pos, 0, NULL);
  }
}

static bool is_place(vp_speaker *s, vp_pos pos) {
  return vp_eval_place(s->cell_eval, pos, VP_AFTER_ANY_EDIT) == VP_YES;
}

static bool explain_place(vp_speaker *s, vp_pos pos) {
  static const char *const EDITS[] = {[VP_EDIT_NONE] = "",
                                      [VP_EDIT_DIG] = " (once dug)",
                                      [VP_EDIT_PLACE] = " (once a block is placed)",
                                      [VP_EDIT_OPEN] = " (once opened)"};
  const vp_rules *rules = s->cell_eval->rules;
  bool allowed = is_place(s, pos);
  uint32_t said = 0;
  vp_say_pos(s, pos);
  vp_say(s, allowed ? " is a place for " : " is no place to be; ");
  for (uint32_t i = 0; i < rules->types.count; i++) {
    const vp_type *type = &rules->types.items[i];
    if (type->where == VP_NO_RULE || (allowed && vp_eval_type(s->cell_eval, i, pos) != VP_YES)) {
      continue;
    }
    vp_say(s, !said++ ? "" : allowed ? ", " : "; ");
    if (allowed) {
      vp_say_name(s, type->name), vp_say(s, EDITS[type->edit]);
    } else {
      say_type_refused(s, i, pos);
    }
  }
  if (!said) {
    vp_say(s, "none of the agent's region types has a `where`");
  }
  return allowed;
}

static bool any_type_holds(vp_cell_eval *cell_eval, vp_type_list list, vp_pos pos) {
  for (uint32_t i = 0; i < list.count; i++) {
    if (vp_eval_type(cell_eval, cell_eval->rules->type_lists.items[list.first + i], pos) == VP_YES) {
      return true;
    }
  }
  return false;
}

typedef struct {
  const vp_directed_move *directed_move;
  vp_move_result move_result;
} attempt;

/* The cell eval takes no y that is out of a way's range, so that is refused here. */
static vp_move_result try_directed_move(vp_cell_eval *cell_eval, const vp_directed_move *directed_move, vp_pos from,
                                        vp_pos to) {
  int32_t dy = to.y - from.y;
  if (dy >= directed_move->min_dy && dy <= directed_move->max_dy) {
    return vp_eval_move(cell_eval, directed_move, from, dy);
  }
  vp_refusal refusal = !any_type_holds(cell_eval, directed_move->from, from) ? VP_REFUSED_FROM
                       : !any_type_holds(cell_eval, directed_move->into, to) ? VP_REFUSED_INTO
                                                                             : VP_REFUSED_RISE;
  return (vp_move_result){.refusal = refusal,
                          .rise = dy * VP_SIXTEENTHS + vp_eval_feet(cell_eval, to) - vp_eval_feet(cell_eval, from)};
}

static int32_t shortfall(const attempt *a) {
  return vp_max(
      0, vp_max(a->directed_move->min_rise - a->move_result.rise, a->move_result.rise - a->directed_move->max_rise));
}

static bool is_nearer(const attempt *a, const attempt *b) {
  if (!b->directed_move || a->move_result.answer != b->move_result.answer) {
    return !b->directed_move || a->move_result.answer > b->move_result.answer;
  }
  if (a->move_result.answer) {
    return a->move_result.cost < b->move_result.cost;
  }
  if (a->move_result.refusal != b->move_result.refusal) {
    return a->move_result.refusal > b->move_result.refusal;
  }
  return a->move_result.refusal == VP_REFUSED_RISE && shortfall(a) < shortfall(b);
}

static attempt nearest_attempt(vp_cell_eval *cell_eval, vp_pos from, vp_pos to) {
  attempt best = {0};
  if (vp_same(from, to) || !vp_box_has(vp_box_around(from, 1 << 16), to)) {
    return best;
  }
  vp_pos by = vp_sub(to, from);
  for (uint32_t i = 0; i < cell_eval->rules->directed_moves.count; i++) {
    const vp_directed_move *directed_move = &cell_eval->rules->directed_moves.items[i];
    if (directed_move->by.x != by.x || directed_move->by.z != by.z ||
        (!directed_move->rises && directed_move->by.y != by.y)) {
      continue;
    }
    attempt a = {directed_move, try_directed_move(cell_eval, directed_move, from, to)};
    if (is_nearer(&a, &best)) {
      best = a;
    }
  }
  return best;
}

static void say_wrong_types(vp_speaker *s, const char *end, vp_type_list list, vp_pos pos) {
  vp_say(s, end);
  for (uint32_t i = 0; i < list.count; i++) {
    uint32_t type = s->cell_eval->rules->type_lists.items[list.first + i];
    if (vp_eval_type(s->cell_eval, type, pos) == VP_YES) {
      continue;
    }
    vp_say(s, "; ");
    say_type_refused(s, type, pos);
  }
}

static void say_rise(vp_speaker *s, const attempt *a) {
  int32_t rise = a->move_result.rise;
  int32_t sign = rise < 0 ? -1 : 1;
  int32_t limit = rise > a->directed_move->max_rise ? a->directed_move->max_rise : a->directed_move->min_rise;
  vp_say(s, rise < 0 ? "drop " : "rise ");
  vp_say_height(s, sign * rise);
  vp_say(s, sign * rise > sign * limit ? ", at most " : ", at least ");
  vp_say_height(s, sign * limit);
}

/* The first cell that the body strikes and that has these flags, of those in `mask`. */
static bool find_struck(vp_cell_eval *cell_eval, vp_pos from, const vp_swept *swept, uint32_t mask, uint32_t flags,
                        vp_pos *cell) {
  vp_box cells = vp_swept_cells(swept);
  VP_EACH (offset, cells) {
    const vp_trait *seen = vp_eval_seen(cell_eval, from, swept, offset);
    *cell = vp_add(from, offset);
    if (seen && (seen->flags & mask) == flags) {
      return true;
    }
  }
  return false;
}

static void say_directed_move_barred(vp_speaker *s, const attempt *a, vp_pos from, vp_pos to) {
  const vp_directed_move *directed_move = a->directed_move;
  if (vp_eval_rule(s->cell_eval, directed_move->when, from, directed_move->turn, &a->move_result.swept) != VP_YES) {
    vp_say_why_not(s, directed_move->when, from, directed_move->turn, &a->move_result.swept);
    return;
  }
  vp_pos cell;
  if (directed_move->when != VP_NO_RULE ||
      !find_struck(s->cell_eval, from, &a->move_result.swept, 1u << VP_TRAIT_SHAPED, 1u << VP_TRAIT_SHAPED, &cell)) {
    for (cell = vp_at(to.x, from.y - 1, to.z); cell.y > to.y && !vp_eval_stops(s->cell_eval, cell);) {
      cell.y--;
    }
  }
  vp_say(s, "on the way, ");
  vp_say_cell(s, cell);
}

static void say_edit_refused(vp_speaker *s, const attempt *a, vp_pos from, vp_pos to) {
  vp_pos cell = vp_raised(to, -1);
  if (a->directed_move->edit == VP_EDIT_PLACE) {
    vp_say_cell(s, cell);
    vp_say(s, ", so no block can be placed there");
  } else if (a->directed_move->edit == VP_EDIT_DIG &&
             find_struck(s->cell_eval, from, &a->move_result.swept, VP_SOLID | VP_DIGGABLE, VP_SOLID, &cell)) {
    vp_say_cell(s, cell);
    vp_say(s, ", which cannot be dug");
  } else {
    vp_say(s, a->directed_move->edit == VP_EDIT_DIG ? "there is nothing to dig" : "there is no door to open");
  }
}

static void say_zone(vp_speaker *s, const vp_directed_move *directed_move, vp_pos to) {
  const vp_features *zones = &s->cell_eval->view->world->zones;
  for (uint32_t i = 0; i < zones->count; i++) {
    const vp_feature *zone = &zones->items[i];
    if (!vp_box_has(zone->box, to) || !vp_zone_forbids(zone->zone.forbid_all, zone->capabilities,
                                                       s->cell_eval->rules->needs.items[directed_move->owner])) {
      continue;
    }
    vp_say(s, zone->zone.name ? "the zone '" : "a zone");
    vp_say(s, zone->zone.name ? zone->zone.name : "");
    vp_say(s, zone->zone.name ? "' forbids it at " : " forbids it at ");
    vp_say_pos(s, to);
    return;
  }
  vp_say(s, "a zone protects a cell that it would edit");
}

static void say_refusal(vp_speaker *s, const attempt *a, vp_pos from, vp_pos to) {
  vp_say_name(s, a->directed_move->action);
  vp_say(s, ": ");
  vp_eval_assume(s->cell_eval, a->move_result.assumed, from);
  switch (a->move_result.refusal) {
  case VP_REFUSED_FROM:
    say_wrong_types(s, "it cannot start there", a->directed_move->from, from);
    break;
  case VP_REFUSED_INTO:
    say_wrong_types(s, "it cannot end there", a->directed_move->into, to);
    break;
  case VP_REFUSED_RISE:
    say_rise(s, a);
    break;
  case VP_REFUSED_FINISH:
    vp_say_why_not(s, a->directed_move->finish, to, a->directed_move->turn, NULL);
    break;
  case VP_REFUSED_WHEN:
    say_directed_move_barred(s, a, from, to);
    break;
  case VP_REFUSED_EDIT:
    say_edit_refused(s, a, from, to);
    break;
  case VP_REFUSED_ZONE:
    say_zone(s, a->directed_move, to);
    break;
  default:
    vp_say(s, "it depends on cells that are not loaded");
  }
}

/* The cheapest link that the agent may take, if there is one. */
static bool find_link(vp_cell_eval *cell_eval, vp_pos from, vp_pos to, vp_directed_link *best) {
  vp_directed_links directed_links = {0};
  bool found = false;
  cell_eval->view->failed |=
      !vp_list_directed_links(cell_eval->view->world, cell_eval->rules, (vp_box){from, from}, false, &directed_links);
  for (uint32_t i = 0; i < directed_links.count; i++) {
    if (vp_same(directed_links.items[i].to, to) && (!found || directed_links.items[i].cost < best->cost)) {
      *best = directed_links.items[i], found = true;
    }
  }
  VP_DISCARD(&cell_eval->view->world->memory, directed_links);
  return found && vp_eval_place(cell_eval, to, VP_AS_IT_IS) == VP_YES;
}

static bool is_linked(const vp_world *world, vp_pos from, vp_pos to) {
  for (uint32_t i = 0; i < world->links.count; i++) {
    const vp_link_def *link = &world->links.items[i].link;
    if ((vp_same(link->from, from) && vp_same(link->to, to)) || (vp_same(link->from, to) && vp_same(link->to, from))) {
      return true;
    }
  }
  return false;
}

static bool say_allowed(vp_speaker *s, vp_symbol action, uint32_t cost) {
  vp_say_name(s, action);
  vp_say(s, ", at a cost of ");
  vp_say_decimal(s, cost);
  return true;
}

static bool explain_move(vp_speaker *s, vp_pos from, vp_pos to) {
  if (!is_place(s, from)) {
    return explain_place(s, from);
  }
  attempt move = nearest_attempt(s->cell_eval, from, to);
  vp_directed_link link = {0};
  bool moves = move.move_result.answer == VP_YES;
  if (find_link(s->cell_eval, from, to, &link) && (!moves || link.cost < move.move_result.cost)) {
    return say_allowed(s, link.action, link.cost);
  }
  if (moves) {
    return say_allowed(s, move.directed_move->action, move.move_result.cost);
  }
  if (!is_place(s, to)) {
    return explain_place(s, to);
  }
  if (is_linked(s->cell_eval->view->world, from, to)) {
    vp_say(s, "the link there leads the other way, needs a capability that the agent lacks, or ends where it may not");
  } else if (move.directed_move) {
    say_refusal(s, &move, from, to);
  } else {
    vp_say(s, "no single move leads from ");
    vp_say_pos(s, from);
    vp_say(s, " to ");
    vp_say_pos(s, to);
  }
  return false;
}

vp_status vp_agent_explain(vp_agent *agent, vp_pos from, const vp_pos *to, bool *allowed,
                           char text[VP_MAX_EXPLANATION]) {
  VP_TRY(vp_check_pos(agent->world, from));
  VP_TRY(vp_check_pos(agent->world, to ? *to : from));
  vp_eval_session eval_session;
  VP_TRY(vp_eval_session_open(&eval_session, agent));
  vp_speaker speaker = {.cell_eval = &eval_session.cell_eval, .text = text};
  *allowed = to ? explain_move(&speaker, from, *to) : explain_place(&speaker, from);
  return vp_eval_session_close(&eval_session, VP_OK);
}
