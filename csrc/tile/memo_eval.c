#include "tile/memo_eval.h"

#include "rules/move_eval.h"
#include "rules/translate.h"

bool vp_memo_eval_open(vp_memo_eval *eval, vp_profile *profile, vp_build_scratch *scratch, const vp_traits *traits,
                       bool backward) {
  vp_memo_owner owner = {.profile = profile->id,
                         .backward = backward,
                         .rules = &profile->rules,
                         .traits = traits,
                         .reach = profile->program.reaches[backward]};
  eval->memo = vp_cell_memo_open(profile->world, &scratch->memos, &owner);
  if (!eval->memo || !vp_cell_classes_admit(&profile->world->memory, &eval->memo->classes, traits)) {
    return false;
  }
  if (eval->memo->serial == 0) {
    eval->memo->serial = vp_next_serial(profile->world);
  }
  eval->scratch = scratch;
  eval->evaluations = 0;
  eval->learnt = 0;
  memset(&eval->eval_memo, 0, sizeof eval->eval_memo);
  return true;
}

/* An evaluator that logs what it reads from now on. */
static vp_cell_eval start_logging(vp_memo_eval *eval, uint32_t cell) {
  vp_read_log_start(&eval->log, vp_add(eval->grid->corner, vp_local(cell)), vp_memo_eval_near(eval).min.y);
  vp_eval_memo_empty(&eval->eval_memo);
  eval->evaluations++;

  vp_cell_eval logging = *eval->grid->eval;
  logging.log = &eval->log;
  logging.eval_memo = &eval->eval_memo;
  return logging;
}

static void learn(vp_memo_eval *eval, vp_turned_trie trie, uint32_t answer) {
  if (vp_trie_add(trie, eval->grid, &eval->log, answer)) {
    eval->learnt++;
  }
}

/* ---- Types ---- */

static uint32_t evaluate_type(vp_cell_eval *eval, vp_pos pos) {
  const vp_rules *rules = eval->rules;
  vp_tribool is_node = VP_NO;
  for (int pass = 0; pass < VP_TYPE_PASSES; pass++) {
    for (uint32_t type = 0; type < rules->types.count; type++) {
      if (vp_pass_of_type(rules, type) != pass) {
        continue;
      }
      is_node = vp_either(is_node, vp_eval_type(eval, type, pos));
      if (is_node == VP_YES) {
        return type;
      }
    }
  }
  return is_node == VP_NO ? VP_NOT_A_NODE : VP_UNKNOWN_TYPE;
}

uint32_t vp_memo_eval_type(vp_memo_eval *eval, uint32_t cell) {
  vp_turned_trie trie = vp_trie_turned(&eval->memo->of_types, 0);
  uint32_t known = vp_trie_find(trie, eval->grid, vp_local(cell));
  if (known != VP_NO_ANSWER) {
    return known;
  }
  vp_cell_eval logging = start_logging(eval, cell);
  uint32_t type = evaluate_type(&logging, eval->log.origin);
  learn(eval, trie, type);
  return type;
}

/* ---- The arcs of one heading ---- */

typedef struct {
  vp_memo_eval *owner;
  vp_cell_eval eval;
  uint32_t cell;
  int32_t depth;
  bool unknown; /* some move depends on unloaded cells */
} heading_scan;

static bool arc_dominates(const vp_rules *rules, const vp_cell_arc *a, const vp_cell_arc *b) {
  const vp_directed_move *moves = rules->directed_moves.items;
  return a->arc.dy == b->arc.dy && vp_move_dominates((vp_rival_move){&moves[a->arc.directed_move], a->base_cost},
                                                     (vp_rival_move){&moves[b->arc.directed_move], b->base_cost});
}

/* Keeps the heading's arcs free of any that another dominates. */
static void add_arc(heading_scan *scan, vp_cell_arc arc) {
  vp_build_scratch *scratch = scan->owner->scratch;
  vp_cell_arc *known = scratch->cell_arcs.items;
  for (uint32_t i = 0; i < scratch->cell_arcs.count; i++) {
    if (arc_dominates(scan->eval.rules, &known[i], &arc)) {
      return;
    }
  }

  uint32_t kept = 0;
  for (uint32_t i = 0; i < scratch->cell_arcs.count; i++) {
    if (!arc_dominates(scan->eval.rules, &arc, &known[i])) {
      known[kept] = known[i];
      kept++;
    }
  }
  scratch->cell_arcs.count = kept;
  if (!VP_PUSH(&scan->eval.view->world->memory, scratch->cell_arcs, arc)) {
    scan->eval.view->failed = true;
  }
}

/* Whether nothing from `dy` down is worth trying, because the ground or something unknown blocks the drop. */
static bool drop_scan_ends(heading_scan *scan, const vp_directed_move *move, vp_pos pos, int32_t dy) {
  if (!vp_directed_move_scans_down(move, dy)) {
    return false;
  }
  vp_pos passed =
      scan->owner->memo->backward ? vp_raised(pos, -dy - 1) : vp_add(pos, vp_directed_move_offset(move, dy));
  return vp_eval_stops(&scan->eval, passed);
}

/* Whether the rise could be in the move's range. A body leaves and enters a cell no higher than it stands there. */
static bool rise_may_fit(vp_cell_eval *eval, const vp_directed_move *move, vp_pos start, vp_pos end) {
  if (!move->rises) {
    return true;
  }
  int32_t rise = (end.y - start.y) * VP_SIXTEENTHS;
  int32_t greatest_rise = rise + vp_eval_feet(eval, end);
  if (greatest_rise < move->min_rise) {
    return false;
  }
  int32_t least_rise = rise - vp_eval_feet(eval, start);
  return least_rise <= move->max_rise;
}

/* Adds the arc of a directed move to one height. False if the scan must wait for a chunk. */
static bool add_arc_at(heading_scan *scan, uint32_t directed_move, int32_t dy) {
  vp_memo_eval *owner = scan->owner;
  bool backward = owner->memo->backward;
  vp_cell_eval *eval = &scan->eval;
  const vp_directed_move *move = &eval->rules->directed_moves.items[directed_move];
  vp_pos pos = owner->log.origin;

  /* Two cheap tests spare most of the full evaluations. */
  vp_pos other = vp_add(pos, vp_move_offset(move, dy, backward));
  vp_pos start = backward ? other : pos;
  vp_pos end = backward ? pos : other;
  if (!rise_may_fit(eval, move, start, end) || vp_eval_place(eval, other, VP_AFTER_ANY_EDIT) == VP_NO) {
    return true;
  }

  vp_move_result result = vp_eval_move(eval, move, start, dy);
  if (result.answer == VP_YES) {
    vp_arc arc = vp_arc_of_move(eval->rules, directed_move, dy, backward);
    arc.cost = result.cost;
    arc.feet = (uint8_t)result.feet;
    arc.off_center = vp_is_shifted(result.swept.end_shift);
    add_arc(scan, (vp_cell_arc){arc, vp_directed_move_cost(move, result.rise)});
  }
  if (result.answer != VP_MAYBE) {
    return true;
  }

  scan->unknown = true;
  if (owner->on_unknown_move) {
    owner->on_unknown_move(owner->context, scan->cell, move, dy);
  }
  return eval->view->wanted.count == 0;
}

/* Adds the arcs of one directed move, from its highest end down. */
static void add_arcs_of_move(heading_scan *scan, uint32_t directed_move) {
  bool backward = scan->owner->memo->backward;
  vp_cell_eval *eval = &scan->eval;
  const vp_directed_move *move = &eval->rules->directed_moves.items[directed_move];
  vp_pos pos = scan->owner->log.origin;
  if (!vp_eval_may_move(eval, move, pos, backward)) {
    return;
  }

  int32_t first_deep_dy = vp_min(move->max_dy, vp_highest_deep_dy(eval->rules));
  for (int32_t dy = move->max_dy; dy >= move->min_dy; dy--) {
    /* Otherwise every cell under the open sky would look all the way up for a ledge to plunge from. */
    if (backward && dy == first_deep_dy && !vp_eval_may_end(eval, move, pos)) {
      return;
    }
    scan->depth = vp_min(scan->depth, dy);
    if (drop_scan_ends(scan, move, pos, dy) || !add_arc_at(scan, directed_move, dy)) {
      return;
    }
  }
}

/* Copies the scan's arcs to the memo's last list. False without memory. */
static bool add_list(heading_scan *scan) {
  vp_memory *memory = &scan->eval.view->world->memory;
  const vp_build_scratch *scratch = scan->owner->scratch;
  vp_cell_memo *memo = scan->owner->memo;
  vp_memo_list list = {.first = memo->leaf_arcs.count, .count = scratch->cell_arcs.count, .depth = scan->depth};
  if (!VP_RESERVE(memory, memo->leaf_arcs, (size_t)list.first + list.count + 1)) {
    return false;
  }

  uint32_t *indices = memo->leaf_arcs.items + list.first;
  indices[list.count] = 0;
  for (uint32_t i = 0; i < list.count; i++) {
    if (!vp_cell_memo_intern(memory, memo, scratch->cell_arcs.items[i].arc, &indices[i])) {
      return false;
    }
  }
  if (!VP_PUSH(memory, memo->lists, list)) {
    return false;
  }
  memo->leaf_arcs.count += list.count;
  return true;
}

/* False without memory. */
static bool learn_list(vp_memo_eval *eval, vp_heading *heading, uint32_t list) {
  const vp_cell_eval *cell_eval = eval->grid->eval;
  if (heading->has_turns && vp_log_has_direction(eval->grid, &eval->log)) {
    learn(eval, vp_trie_turned(&heading->own, 0), list);
    return true;
  }
  uint32_t answer;
  if (!vp_cell_memo_unturned(&cell_eval->view->world->memory, eval->memo, cell_eval->rules, heading, list, &answer)) {
    return false;
  }
  learn(eval, heading->main, answer);
  return true;
}

uint32_t vp_memo_eval_arcs(vp_memo_eval *eval, uint32_t heading_index, uint32_t cell) {
  vp_cell_memo *memo = eval->memo;
  vp_heading *heading = &memo->headings.items[heading_index];
  uint32_t known = vp_cell_memo_turned(memo, heading, vp_trie_find(heading->main, eval->grid, vp_local(cell)));
  if (known == VP_NO_ANSWER) {
    known = vp_trie_find(vp_trie_turned(&heading->own, 0), eval->grid, vp_local(cell));
  }
  if (known != VP_NO_ANSWER) {
    return known;
  }

  heading_scan scan = {.owner = eval, .eval = start_logging(eval, cell), .cell = cell};
  eval->scratch->cell_arcs.count = 0;
  for (uint32_t move = heading->first_move; move != VP_NO_MOVE; move = memo->next_move.items[move]) {
    add_arcs_of_move(&scan, move);
  }
  if (!add_list(&scan)) {
    return VP_NO_ANSWER;
  }

  /* An answer that is unknown in part has asked for chunks, which a look-up would not. */
  uint32_t answer = memo->lists.count - 1;
  if (scan.unknown) {
    vp_cell_memo_take_back_list(memo);
    return answer;
  }
  if (!vp_cell_memo_intern_list(&scan.eval.view->world->memory, memo, &answer)) {
    return VP_NO_ANSWER;
  }
  return learn_list(eval, heading, answer) ? answer : VP_NO_ANSWER;
}
