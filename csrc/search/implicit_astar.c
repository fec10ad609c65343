#include "search/implicit_astar.h"

#include "base/status.h"
#include "search/nodes.h"
#include "search/recent_edits.h"

/* The cost to beat in a cell that has no label, and in one that has been expanded. */
#define UNREACHED UINT32_MAX
#define CLOSED 0

enum { PAGE_EDGE = VP_CHUNK / 2, PAGE_CELLS = PAGE_EDGE * PAGE_EDGE * PAGE_EDGE };

typedef struct {
  uint32_t parent; /* or VP_NO_LABEL for a seed */
  uint32_t cost;
  uint32_t overburden; /* an index into `overburdens` */
  vp_arc arc;          /* between the parent and here, in the direction in which the move is made */
  uint16_t blocks;     /* placed between the seed and here; it stops at its greatest value */
  uint8_t since_edit;
  uint8_t penalty; /* cells added to its estimate, for those of its last unbroken run of edits that led no nearer */
  bool by_link;
  bool by_walk_tile; /* so the arc's move is one of the walk-only profile */
} cell_label;

typedef struct vp_label_page {
  vp_pos corner;
  uint32_t number;
  uint32_t to_beat[PAGE_CELLS];   /* one more than the label's cost, UNREACHED or CLOSED */
  cell_label *labels[PAGE_CELLS]; /* only of the cells that are reached */
} label_page;

/* ---- Labels ---- */

static vp_memory *memory_of(const vp_implicit_astar *astar) {
  return &astar->problem.profile->world->memory;
}

static inline vp_pos page_corner(vp_pos cell) {
  return vp_at(cell.x & -PAGE_EDGE, cell.y & -PAGE_EDGE, cell.z & -PAGE_EDGE);
}

static inline uint32_t place_of(vp_pos pos) {
  uint32_t x = (uint32_t)pos.x % PAGE_EDGE;
  uint32_t y = (uint32_t)pos.y % PAGE_EDGE;
  uint32_t z = (uint32_t)pos.z % PAGE_EDGE;
  return x + PAGE_EDGE * (y + PAGE_EDGE * z);
}

static inline label_page *page_of(const vp_implicit_astar *astar, uint32_t label) {
  VP_ASSERT(label / PAGE_CELLS < astar->pages.count);
  return astar->pages.items[label / PAGE_CELLS];
}

static inline cell_label *label_numbered(const vp_implicit_astar *astar, uint32_t label) {
  VP_ASSERT(page_of(astar, label)->to_beat[label % PAGE_CELLS] != UNREACHED);
  return page_of(astar, label)->labels[label % PAGE_CELLS];
}

static inline vp_pos pos_of(const vp_implicit_astar *astar, uint32_t label) {
  int32_t place = (int32_t)(label % PAGE_CELLS);
  vp_pos local = vp_at(place % PAGE_EDGE, place / PAGE_EDGE % PAGE_EDGE, place / (PAGE_EDGE * PAGE_EDGE));
  return vp_add(page_of(astar, label)->corner, local);
}

/* NULL without memory. */
static label_page *find_or_add_page(vp_implicit_astar *astar, vp_pos corner) {
  uint32_t known = vp_map_value(&astar->page_numbers, corner);
  if (known) {
    return astar->pages.items[known - 1];
  }

  vp_memory *memory = memory_of(astar);
  uint32_t number = astar->pages.count;
  label_page *page = vp_arena_take(memory, &astar->arena, sizeof *page);
  if (!page || !VP_PUSH(memory, astar->pages, page) || !vp_map_put(memory, &astar->page_numbers, corner, number + 1)) {
    return NULL;
  }
  page->corner = corner;
  page->number = number;
  memset(page->to_beat, UINT8_MAX, sizeof page->to_beat);
  astar->work += VP_WORK_OF_A_LABEL_PAGE;
  return page;
}

uint32_t vp_implicit_astar_label_at(const vp_implicit_astar *astar, vp_pos pos) {
  uint32_t known = vp_map_value(&astar->page_numbers, page_corner(pos));
  if (!known || astar->pages.items[known - 1]->to_beat[place_of(pos)] == UNREACHED) {
    return VP_NO_LABEL;
  }
  return (known - 1) * PAGE_CELLS + place_of(pos);
}

uint32_t vp_implicit_astar_cost(const vp_implicit_astar *astar, uint32_t label) {
  return label_numbered(astar, label)->cost;
}

/* ---- The queue ----
 * Its items are those of astar_state.h, with a part of a goal in the place of a cluster state. */

static inline vp_status push(vp_implicit_astar *astar, uint64_t priority, uint32_t number, bool is_part) {
  uint64_t item = vp_queue_item(vp_capped(priority), number, is_part);
  return vp_queue_push(memory_of(astar), &astar->queue, item) ? VP_OK : VP_NO_MEMORY;
}

/* Without the overburden. */
static inline uint64_t estimate_at(const vp_implicit_astar *astar, vp_pos pos) {
  const vp_implicit_problem *problem = &astar->problem;
  if (problem->backward) {
    return vp_bound_between(&problem->bound, (vp_box){problem->start, problem->start}, (vp_box){pos, pos});
  }
  return vp_heuristic_estimate(&astar->heuristic, pos);
}

static inline vp_status set_label(vp_implicit_astar *astar, label_page *page, vp_pos pos, const cell_label *label) {
  uint32_t place = place_of(pos);
  if (page->to_beat[place] == UNREACHED) {
    page->labels[place] = vp_arena_take(memory_of(astar), &astar->arena, sizeof *label);
  }
  if (!page->labels[place]) {
    return VP_NO_MEMORY;
  }
  page->to_beat[place] = label->cost + 1;
  *page->labels[place] = *label;
  uint64_t digging = vp_overburden_cost(astar->overburdens.items[label->overburden], pos.y, label->cost,
                                        vp_edits_terrain(label->arc.edit)) +
                     label->penalty * VP_ONE;
  return push(astar, label->cost + estimate_at(astar, pos) + digging, page->number * PAGE_CELLS + place, false);
}

static inline bool improves(const label_page *page, vp_pos pos, uint32_t cost) {
  return cost + 1 < page->to_beat[place_of(pos)];
}

/* Only the start may lie outside. */
static inline bool is_within(const vp_implicit_problem *problem, vp_pos pos) {
  const vp_astar_options *options = problem->options;
  return !options->has_within || vp_box_has(options->within, pos) || vp_same(pos, problem->start);
}

/* The seed lies under the overburden that was added last. */
vp_status vp_implicit_astar_seed(vp_implicit_astar *astar, vp_pos pos, uint32_t cost) {
  label_page *page = find_or_add_page(astar, page_corner(pos));
  if (!page) {
    return VP_NO_MEMORY;
  }
  if (!improves(page, pos, cost) || !is_within(&astar->problem, pos)) {
    return VP_OK;
  }
  cell_label label = {.parent = VP_NO_LABEL, .cost = cost, .overburden = astar->overburdens.count - 1};
  return set_label(astar, page, pos, &label);
}

static vp_status push_parts(vp_implicit_astar *astar, uint32_t first) {
  const vp_implicit_problem *problem = &astar->problem;
  vp_box start = {problem->start, problem->start};
  for (uint32_t number = first; number < astar->goal_cells.parts.count; number++) {
    vp_box positions = vp_goal_part_positions(problem->goals, &astar->goal_cells.parts.items[number]);
    VP_TRY(push(astar, vp_bound_between(&problem->bound, start, positions), number, true));
  }
  return VP_OK;
}

vp_status vp_implicit_astar_begin(vp_implicit_astar *astar, const vp_implicit_problem *problem,
                                  vp_overburden of_start) {
  VP_ASSERT(!problem->seeks_short_cut || (!problem->backward && vp_goals_one_cell(problem->goals)));
  astar->problem = *problem;
  vp_memory *memory = memory_of(astar);
  astar->page_numbers.stride = sizeof(vp_entry);
  vp_map_clear(memory, &astar->page_numbers);
  astar->pages.count = 0;
  astar->overburdens.count = 0;
  vp_arena_reset(&astar->arena);
  vp_queue_reset(&astar->queue, VP_WEIGHTED_BUCKET_BITS);
  astar->current = VP_NO_QUEUE_ITEM;
  astar->work = 0;
  astar->arrived = VP_NO_LABEL;

  if (problem->backward) {
    return vp_goal_cells_begin(memory, &astar->goal_cells, problem->goals) ? push_parts(astar, 0) : VP_NO_MEMORY;
  }
  bool is_set = VP_PUSH(memory, astar->overburdens, of_start) &&
                vp_heuristic_set(&astar->heuristic, problem->bound, problem->goals, problem->start, problem->profile,
                                 &astar->graph.links);
  return is_set ? VP_OK : VP_NO_MEMORY;
}

/* ---- The path's own edits ---- */

/* The rules whose move a label's arc names. Both have the same body. */
static const vp_rules *rules_of(const vp_implicit_astar *astar, const cell_label *label) {
  const vp_profile *profile = astar->problem.profile;
  return label->by_walk_tile ? &profile->walk_only->rules : &profile->rules;
}

static void list_recent_edits(const vp_implicit_astar *astar, const cell_label *label, vp_pos pos,
                              vp_recent_edits *edits) {
  vp_recent_edits_begin(edits, &astar->problem.profile->rules, pos);
  for (uint32_t steps = 0; steps < VP_RECENT_EDIT_STEPS && label->since_edit; steps++) {
    vp_recent_edits_add(edits, rules_of(astar, label), &label->arc, pos);
    pos = vp_sub(pos, vp_arc_offset(&label->arc));
    label = label_numbered(astar, label->parent);
  }
}

static int32_t rise_of_later_steps(const vp_implicit_astar *astar, const cell_label *label) {
  int32_t y = 0;
  int32_t highest = INT32_MIN;
  for (uint32_t steps = 0; steps < VP_LATER_STEPS_CHECKED && label->parent != VP_NO_LABEL && !label->by_link; steps++) {
    y += label->arc.dy;
    highest = vp_max(highest, y);
    label = label_numbered(astar, label->parent);
  }
  return highest;
}

/* In a backward search, whether the edits of a move that ends at `pos` hinder the moves from its label on. */
static bool hinders_later_steps(const vp_implicit_astar *astar, const vp_arc *arc, vp_pos pos,
                                const cell_label *label) {
  const vp_rules *rules = &astar->problem.profile->rules;
  vp_recent_edits edits;
  vp_recent_edits_begin(&edits, rules, pos);
  vp_recent_edits_add(&edits, rules, arc, pos);
  for (uint32_t steps = 0; steps < VP_LATER_STEPS_CHECKED && label->parent != VP_NO_LABEL && !label->by_link; steps++) {
    if (vp_recent_edits_block(&edits, rules, pos, &label->arc)) {
      return true;
    }
    pos = vp_add(pos, vp_arc_offset(&label->arc));
    label = label_numbered(astar, label->parent);
  }
  return false;
}

/* ---- Expanding ---- */

typedef struct {
  uint32_t number;
  label_page *page;
  vp_pos pos;
  int32_t later_rise; /* in a backward search: how far above here the steps that are checked end at most */
  cell_label label;
  vp_recent_edits recent_edits; /* in a forward search, if the label has any */
} expansion;

static bool is_ruled_out(const vp_implicit_astar *astar, const expansion *from, vp_pos pos, const cell_label *label) {
  const vp_implicit_problem *problem = &astar->problem;
  const vp_astar_options *options = problem->options;
  if (label->cost > options->max_cost || label->blocks > options->max_blocks || !is_within(problem, pos) ||
      vp_is_banned(options, problem->backward ? pos : from->pos, problem->backward ? from->pos : pos)) {
    return true;
  }
  if (label->by_link) {
    return false;
  }
  if (problem->backward) {
    bool may_hinder = label->arc.edit == VP_EDIT_PLACE ||
                      (label->arc.edit == VP_EDIT_DIG && from->later_rise > vp_min(0, -label->arc.dy));
    return may_hinder && hinders_later_steps(astar, &label->arc, from->pos, &from->label);
  }
  return from->label.since_edit &&
         vp_recent_edits_block(&from->recent_edits, rules_of(astar, label), from->pos, &label->arc);
}

static inline uint32_t avoiding_cost(const vp_implicit_problem *problem, const expansion *from, vp_pos pos,
                                     uint32_t cost) {
  return vp_avoiding_cost(problem->avoidance, problem->backward ? from->pos : pos, cost);
}

static uint8_t penalty_after(const vp_implicit_astar *astar, const expansion *from, const vp_arc *arc, vp_pos pos) {
  if (!astar->problem.seeks_short_cut || !vp_edits_terrain(arc->edit)) {
    return 0;
  }
  bool leads_nearer = estimate_at(astar, pos) < estimate_at(astar, from->pos);
  return (uint8_t)vp_min(from->label.penalty + (leads_nearer ? 0 : VP_STRAY_EDIT_PENALTY), UINT8_MAX);
}

/* NULL without memory. */
static inline label_page *page_near(vp_implicit_astar *astar, const expansion *from, vp_pos pos) {
  vp_pos corner = page_corner(pos);
  return vp_same(corner, from->page->corner) ? from->page : find_or_add_page(astar, corner);
}

static inline vp_status relax_arc(vp_implicit_astar *astar, const expansion *from, const vp_arc *arc,
                                  bool by_walk_tile) {
  vp_pos pos = vp_add(from->pos, vp_arc_offset(arc));
  label_page *page = page_near(astar, from, pos);
  if (!page) {
    return VP_NO_MEMORY;
  }
  uint32_t cost = vp_add_cost(from->label.cost, avoiding_cost(&astar->problem, from, pos, arc->cost));
  if (!improves(page, pos, cost)) {
    return VP_OK;
  }

  bool places = arc->edit == VP_EDIT_PLACE && from->label.blocks < UINT16_MAX;
  cell_label label = {.parent = from->number,
                      .cost = cost,
                      .overburden = from->label.overburden,
                      .arc = *arc,
                      .blocks = (uint16_t)(from->label.blocks + places),
                      .since_edit = vp_since_edit_after(from->label.since_edit, arc),
                      .penalty = penalty_after(astar, from, arc, pos),
                      .by_walk_tile = by_walk_tile};
  if (astar->problem.backward) {
    label.arc.dx = (int8_t)-arc->dx;
    label.arc.dy = (int16_t)-arc->dy;
    label.arc.dz = (int8_t)-arc->dz;
  }
  return is_ruled_out(astar, from, pos, &label) ? VP_OK : set_label(astar, page, pos, &label);
}

static vp_status relax_link(vp_implicit_astar *astar, const expansion *from, const vp_directed_link *link) {
  vp_pos pos = astar->problem.backward ? link->from : link->to;
  label_page *page = page_near(astar, from, pos);
  if (!page) {
    return VP_NO_MEMORY;
  }
  cell_label label = {.parent = from->number,
                      .cost = vp_add_cost(from->label.cost, avoiding_cost(&astar->problem, from, pos, link->cost)),
                      .overburden = from->label.overburden,
                      .blocks = from->label.blocks,
                      .by_link = true};
  if (!improves(page, pos, label.cost) || is_ruled_out(astar, from, pos, &label)) {
    return VP_OK;
  }
  return set_label(astar, page, pos, &label);
}

static vp_status note_arrival(vp_implicit_astar *astar, vp_run_context *context, uint32_t number) {
  const vp_implicit_problem *problem = &astar->problem;
  vp_pos pos = pos_of(astar, number);
  bool has_arrived = vp_same(pos, problem->start);
  if (!problem->backward) {
    has_arrived = vp_goals_first_met(problem->goals, pos) != VP_NO_GOAL;
    VP_TRY(vp_view_report(problem->goals->view, context->build.wanted));
  }
  astar->arrived = has_arrived ? number : VP_NO_LABEL;
  return VP_OK;
}

static vp_status ask_for_arcs(vp_implicit_astar *astar, vp_run_context *context, const expansion *from) {
  const vp_implicit_problem *problem = &astar->problem;
  if (problem->seeks_short_cut) {
    return vp_implicit_graph_ask_at_obstacles(&astar->graph, context, from->pos, problem->goals->items[0].pos);
  }
  return vp_implicit_graph_ask(&astar->graph, &context->build, from->pos);
}

static vp_status expand_cell(vp_implicit_astar *astar, vp_run_context *context, uint32_t number) {
  VP_TRY(note_arrival(astar, context, number));
  if (astar->arrived != VP_NO_LABEL) {
    return VP_OK;
  }
  vp_implicit_graph *graph = &astar->graph;
  expansion from;
  from.number = number;
  from.page = page_of(astar, number);
  from.pos = pos_of(astar, number);
  from.label = *label_numbered(astar, number);
  VP_TRY(ask_for_arcs(astar, context, &from));

  from.page->to_beat[number % PAGE_CELLS] = CLOSED;
  astar->work++;
  if (graph->backward) {
    from.later_rise = rise_of_later_steps(astar, &from.label);
  } else if (from.label.since_edit) {
    list_recent_edits(astar, &from.label, from.pos, &from.recent_edits);
  }
  for (uint32_t i = 0; i < graph->arcs.count; i++) {
    VP_TRY(relax_arc(astar, &from, &graph->arcs.items[i], i < graph->walk_arc_count));
  }
  for (uint32_t i = 0; i < graph->links.count; i++) {
    VP_TRY(relax_link(astar, &from, &graph->links.items[i]));
  }
  return VP_OK;
}

static vp_status add_overburden(vp_implicit_astar *astar, vp_run_context *context, vp_pos pos) {
  int32_t highest = astar->problem.ignores_overburden ? pos.y : astar->problem.start.y;
  vp_overburden overburden = vp_measure_overburden(&astar->graph.cell_eval, pos, highest, false);
  VP_TRY(vp_view_report(&astar->graph.view, context->build.wanted));
  return VP_PUSH(memory_of(astar), astar->overburdens, overburden) ? VP_OK : VP_NO_MEMORY;
}

static vp_status open_part(vp_implicit_astar *astar, vp_run_context *context, uint32_t number) {
  vp_goal_cells *list = &astar->goal_cells;
  uint32_t first_new = list->parts.count;
  VP_TRY(vp_goal_cells_open(list, astar->problem.goals, &context->build, number));
  if (list->cells.count > 0) {
    VP_TRY(add_overburden(astar, context, list->cells.items[list->cells.count / 2]));
  }
  astar->work++;
  for (uint32_t i = 0; i < list->cells.count; i++) {
    VP_TRY(vp_implicit_astar_seed(astar, list->cells.items[i], 0));
  }
  return push_parts(astar, first_new);
}

/* Makes the best item of the queue the current one, unless it is stale. */
static vp_status take_next(vp_implicit_astar *astar, uint64_t until) {
  if (vp_queue_empty(&astar->queue)) {
    return VP_NOT_FOUND;
  }
  if (astar->work >= until) {
    return VP_LIMIT;
  }
  uint64_t item = vp_queue_pop(&astar->queue);
  uint32_t number = vp_item_number(item);
  if (vp_item_is_group(item) || page_of(astar, number)->to_beat[number % PAGE_CELLS] != CLOSED) {
    astar->current = item;
  }
  return VP_OK;
}

static vp_status expand_current(vp_implicit_astar *astar, vp_run_context *context) {
  bool is_part = vp_item_is_group(astar->current);
  uint32_t number = vp_item_number(astar->current);
  uint32_t evaluations = astar->graph.memo_eval.evaluations;
  VP_TRY(is_part ? open_part(astar, context, number) : expand_cell(astar, context, number));
  astar->current = VP_NO_QUEUE_ITEM;

  bool was_slow = is_part || astar->graph.memo_eval.evaluations != evaluations;
  bool is_clock_due = was_slow || astar->work % VP_EXPANSIONS_BETWEEN_CLOCKS == 0;
  return is_clock_due && astar->arrived == VP_NO_LABEL && vp_out_of_time(context) ? VP_PENDING : VP_OK;
}

vp_status vp_implicit_astar_run(vp_implicit_astar *astar, vp_run_context *context, const vp_traits *traits,
                                uint64_t until) {
  VP_ASSERT(context->build.profile == astar->problem.profile);
  VP_TRY(vp_implicit_graph_take_up(&astar->graph, &context->build, traits, astar->problem.backward));
  while (astar->arrived == VP_NO_LABEL) {
    if (astar->current == VP_NO_QUEUE_ITEM) {
      VP_TRY(take_next(astar, until));
    }
    if (astar->current != VP_NO_QUEUE_ITEM) {
      VP_TRY(expand_current(astar, context));
    }
  }
  return VP_OK;
}

/* ---- The result ---- */

bool vp_implicit_astar_steps(const vp_implicit_astar *astar, uint32_t label, vp_waypoints *steps) {
  uint32_t count = 0;
  for (uint32_t number = label; number != VP_NO_LABEL; number = label_numbered(astar, number)->parent) {
    count++;
  }
  if (!VP_RESERVE(memory_of(astar), *steps, (size_t)steps->count + count)) {
    return false;
  }

  vp_waypoint *first = steps->items + steps->count;
  bool backward = astar->problem.backward;
  bool came_by_link = false;
  uint32_t number = label;
  for (uint32_t i = 0; i < count; i++) {
    const cell_label *at = label_numbered(astar, number);
    first[backward ? i : count - 1 - i] = (vp_waypoint){.pos = pos_of(astar, number),
                                                        .action = VP_WORD_START,
                                                        .is_link = backward ? came_by_link : at->by_link,
                                                        .lacks_stance = true};
    came_by_link = at->by_link;
    number = at->parent;
  }
  steps->count += count;
  return true;
}

void vp_implicit_astar_end(vp_memory *memory, vp_implicit_astar *astar) {
  vp_implicit_graph_close(memory, &astar->graph);
}

size_t vp_implicit_astar_size(const vp_implicit_astar *astar) {
  return astar->arena.size + vp_implicit_graph_size(&astar->graph) + vp_queue_size(&astar->queue) +
         vp_heuristic_size(&astar->heuristic) + vp_alloc_size(astar->goal_cells.parts.items);
}

void vp_implicit_astar_free(vp_memory *memory, vp_implicit_astar *astar) {
  vp_implicit_graph_free(memory, &astar->graph);
  vp_heuristic_free(memory, &astar->heuristic);
  vp_goal_cells_free(memory, &astar->goal_cells);
  VP_DISCARD(memory, astar->overburdens);
  VP_DISCARD(memory, astar->pages);
  vp_map_free(memory, &astar->page_numbers);
  vp_arena_free(memory, &astar->arena);
  vp_queue_free(memory, &astar->queue);
}
