#include "tile/read_trie.h"

#include "rules/move_eval.h"

_Static_assert(VP_GRID_CELLS <= INT16_MAX, "a turned trie holds strides in the grid");
_Static_assert(2 * VP_MAX_OFFSET + VP_MAX_BODY + VP_MAX_MARGIN <= INT8_MAX, "a node holds the x and z of any read");

/* Ids are scattered, so that adding one to a key makes a good hash. An odd factor keeps them distinct, and not 0. */
#define ID_FACTOR 0x85EBCA6Bu

static vp_pos offset_of(const vp_trie_node *node) {
  return vp_at(node->x, node->y, node->z);
}

/* The slot of this child, which is free if there is none. */
static inline vp_trie_node *find_slot(const vp_read_trie *trie, uint32_t parent, uint64_t key) {
  uint64_t hash = (key + parent) * VP_HASH_MULTIPLIER;
  for (size_t i = (size_t)(hash >> trie->shift);; i = (i + 1) & (trie->capacity - 1)) {
    vp_trie_node *slot = &trie->slots[i];
    if ((slot->key == key && slot->parent == parent) || slot->kind == VP_TRIE_FREE) {
      return slot;
    }
  }
}

/* ---- Reading ---- */

static bool is_probe(const vp_trie_node *node) {
  return node->kind == VP_TRIE_NEAR_PROBE || node->kind == VP_TRIE_FAR_PROBE;
}

/* The result of an inner node's read. False if it needs a chunk that the view has not seen. */
static bool read_key(vp_class_grid *grid, const vp_trie_node *node, int32_t turn, vp_pos local, uint64_t *key) {
  vp_pos at = vp_add(local, vp_turned(offset_of(node), turn));
  if (is_probe(node)) {
    bool is_clear = grid->hazard_free && vp_box_has(grid->filled, at);
    *key = !is_clear && vp_eval_near_hazard(grid->eval, vp_add(grid->corner, at));
    return true;
  }

  uint8_t run[VP_RUN_CELLS];
  if (node->kind == VP_TRIE_NEAR_RUN || vp_box_holds(grid->filled, (vp_box){at, vp_raised(at, VP_RUN_CELLS - 1)})) {
    memcpy(run, grid->cells + vp_grid_index(at), sizeof run);
  } else {
    memcpy(run, &node->mask, sizeof run);
    for (int32_t y = 0; y < VP_RUN_CELLS; y++) {
      if (run[y] && !vp_class_grid_peek(grid, vp_raised(at, y), &run[y])) {
        return false;
      }
    }
  }
  memcpy(key, run, sizeof run);
  *key &= node->mask;
  return true;
}

/* For a near run, all of which start at the same height. */
static inline const vp_trie_node *step(vp_turned_trie turned, const vp_trie_node *node, const uint8_t *origin) {
  uint64_t run;
  int32_t offset = node->x * turned.x_stride + node->z * turned.z_stride + turned.trie->near.min.y;
  memcpy(&run, origin + offset, sizeof run);
  return find_slot(turned.trie, node->id, run & node->mask);
}

uint32_t vp_trie_find(vp_turned_trie turned, vp_class_grid *grid, vp_pos local) {
  VP_ASSERT(vp_box_holds(grid->filled, vp_box_shift(turned.trie->near, local)));
  const vp_trie_node *node = &turned.trie->root;
  const uint8_t *origin = grid->cells + vp_grid_index(local);
  while (node->kind != VP_TRIE_LEAF) {
    if (node->kind == VP_TRIE_NEAR_RUN) {
      node = step(turned, node, origin);
      continue;
    }
    uint64_t key;
    if (node->kind == VP_TRIE_FREE || !read_key(grid, node, turned.turn, local, &key)) {
      return VP_NO_ANSWER;
    }
    node = find_slot(turned.trie, node->id, key);
  }
  return node->answer;
}

/* The kinds of node that step() can leave. Where there is no hazard a probe gives 0, just as a run with its empty mask
 * does. */
static inline uint32_t quick_kinds_in(const vp_class_grid *grid) {
  return 1u << VP_TRIE_NEAR_RUN | (uint32_t)grid->hazard_free << VP_TRIE_NEAR_PROBE;
}

static inline uint32_t answer_at(const vp_trie_node *node) {
  return node->kind == VP_TRIE_LEAF ? node->answer : VP_NO_ANSWER;
}

void vp_tries_find(const vp_turned_trie *tries, uint32_t count, const vp_class_grid *grid, vp_pos local,
                   uint32_t *answers) {
  VP_ASSERT(count <= VP_TRIE_BATCH);
  uint32_t quick_kinds = quick_kinds_in(grid);
  const uint8_t *origin = grid->cells + vp_grid_index(local);
  const vp_trie_node *nodes[VP_TRIE_BATCH];
  uint8_t moving[VP_TRIE_BATCH];
  size_t moving_count = 0;
  for (uint32_t i = 0; i < count; i++) {
    nodes[i] = &tries[i].trie->root;
    moving[moving_count] = (uint8_t)i;
    moving_count += quick_kinds >> nodes[i]->kind & 1;
  }

  while (moving_count > 0) {
    size_t kept = 0;
    for (size_t place = 0; place < moving_count; place++) {
      uint8_t i = moving[place];
      nodes[i] = step(tries[i], nodes[i], origin);
      moving[kept] = i;
      kept += quick_kinds >> nodes[i]->kind & 1;
    }
    moving_count = kept;
  }
  for (uint32_t i = 0; i < count; i++) {
    answers[i] = answer_at(nodes[i]);
  }
}

void vp_trie_find_batch(vp_turned_trie turned, const vp_class_grid *grid, const vp_trie_batch *batch,
                        uint32_t *answers) {
  const vp_trie_node *root = &turned.trie->root;
  uint32_t quick_kinds = quick_kinds_in(grid);
  vp_read_trie table = *turned.trie; /* A copy stays in registers. */
  turned.trie = &table;
  uint32_t count = batch->count;
  VP_ASSERT(count <= VP_TRIE_BATCH);

  const vp_trie_node *nodes[VP_TRIE_BATCH];
  uint8_t moving[VP_TRIE_BATCH];
  size_t moving_count = 0;
  for (uint32_t i = 0; i < count; i++) {
    nodes[i] = root->kind == VP_TRIE_NEAR_RUN ? step(turned, root, grid->cells + batch->origins[i]) : root;
    moving[moving_count] = (uint8_t)i;
    moving_count += quick_kinds >> nodes[i]->kind & 1;
  }

  while (moving_count > 0) {
    size_t kept = 0;
    for (size_t place = 0; place < moving_count; place++) {
      uint8_t i = moving[place];
      const vp_trie_node *node = step(turned, nodes[i], grid->cells + batch->origins[i]);
      nodes[i] = node;
      moving[kept] = i;
      kept += quick_kinds >> node->kind & 1;
    }
    moving_count = kept;
  }

  for (uint32_t i = 0; i < count; i++) {
    answers[i] = answer_at(nodes[i]);
  }
}

/* ---- Adding ---- */

/* Makes room for so many more nodes. */
static bool reserve(vp_read_trie *trie, vp_view *view, uint32_t more) {
  _Static_assert(VP_TRIE_FIRST_SLOTS > VP_TRIE_SLOTS_PER_NODE * (VP_READ_LOG_RUNS + VP_READ_LOG_PROBES + 1),
                 "one doubling is enough");
  if (VP_TRIE_SLOTS_PER_NODE * (trie->count + more) <= trie->capacity) {
    return true;
  }
  if (trie->capacity == VP_TRIE_MAX_SLOTS) {
    memset(trie->slots, 0, trie->capacity * sizeof *trie->slots);
    trie->root = (vp_trie_node){0};
    trie->count = 0;
    trie->last_id = 0;
    return true;
  }

  vp_read_trie old = *trie;
  uint32_t capacity = old.capacity ? 2 * old.capacity : VP_TRIE_FIRST_SLOTS;
  vp_trie_node *slots = vp_alloc_zero(&view->world->memory, capacity * sizeof *slots);
  if (!slots) {
    view->failed = true;
    return false;
  }
  trie->slots = slots;
  trie->capacity = capacity;
  trie->shift = 64 - vp_lowest_bit(capacity);
  for (uint32_t i = 0; i < old.capacity; i++) {
    if (old.slots[i].kind != VP_TRIE_FREE) {
      *find_slot(trie, old.slots[i].parent, old.slots[i].key) = old.slots[i];
    }
  }
  vp_free(&view->world->memory, old.slots);
  return true;
}

/* Whether every cell that was read whole has a class. */
static bool reads_are_classed(const vp_read_trie *trie, vp_class_grid *grid, const vp_read_log *log, vp_pos local) {
  /* A cell in the grid that is unclassed has made the classes exhausted. */
  for (uint32_t i = 0; i < log->run_count; i++) {
    const vp_read_run *run = &log->runs[i];
    if (!grid->classes->exhausted && vp_box_has(trie->near, run->bottom)) {
      continue;
    }
    for (int32_t y = 0; y < VP_RUN_CELLS; y++) {
      if (run->bits[y] != VP_WHOLE_CELL) {
        continue;
      }
      uint8_t cell_class;
      vp_pos cell = vp_add(local, vp_raised(run->bottom, y));
      if (!vp_class_grid_peek(grid, cell, &cell_class) || vp_is_unclassed(cell_class)) {
        return false;
      }
    }
  }
  return true;
}

/* Takes what a node reads out of the log. Probes keep their order. */
static void strike_out(vp_read_log *log, const vp_trie_node *node) {
  if (is_probe(node)) {
    /* The evaluation has had the same results so far as the one that made the node, so its next probe is the same. */
    VP_ASSERT(log->probe_count > 0 && vp_same(log->probes[0], offset_of(node)));
    log->probe_count--;
    memmove(log->probes, log->probes + 1, log->probe_count * sizeof *log->probes);
    return;
  }

  vp_read_run *run = vp_read_log_find(log, offset_of(node));
  if (run) {
    uint64_t bits;
    memcpy(&bits, run->bits, sizeof bits);
    bits &= ~node->mask;
    memcpy(run->bits, &bits, sizeof bits);
  }
}

static void make_inner(vp_read_trie *trie, vp_trie_node *node, vp_trie_kind kind, vp_pos offset) {
  trie->last_id++;
  node->id = trie->last_id * ID_FACTOR;
  node->kind = (uint8_t)kind;
  node->x = (int8_t)offset.x;
  node->y = (int16_t)offset.y;
  node->z = (int8_t)offset.z;
  VP_ASSERT(vp_same(offset_of(node), offset));
}

/* Makes a free node the next read that is left in the log. False if there is none. Probes come after all runs, so that
 * a look-up makes only those that its evaluation would. */
static bool take_next_read(vp_read_trie *trie, const vp_read_log *log, uint32_t *next_run, vp_trie_node *node) {
  for (; *next_run < log->run_count; *next_run += 1) {
    const vp_read_run *run = &log->runs[*next_run];
    memcpy(&node->mask, run->bits, sizeof node->mask);
    if (node->mask == 0) {
      continue;
    }
    bool is_near = vp_box_has(trie->near, run->bottom);
    make_inner(trie, node, is_near ? VP_TRIE_NEAR_RUN : VP_TRIE_FAR_RUN, run->bottom);
    return true;
  }
  if (log->probe_count > 0) {
    bool is_near = vp_box_has(trie->near, log->probes[0]);
    make_inner(trie, node, is_near ? VP_TRIE_NEAR_PROBE : VP_TRIE_FAR_PROBE, log->probes[0]);
  }
  return log->probe_count > 0;
}

bool vp_log_has_direction(vp_class_grid *grid, const vp_read_log *log) {
  vp_pos local = vp_sub(log->origin, grid->corner);
  for (uint32_t i = 0; i < log->run_count; i++) {
    for (int32_t y = 0; y < VP_RUN_CELLS; y++) {
      uint8_t cell_class;
      vp_pos cell = vp_add(local, vp_raised(log->runs[i].bottom, y));
      if (log->runs[i].bits[y] == VP_WHOLE_CELL && vp_class_grid_peek(grid, cell, &cell_class) &&
          grid->classes->definitions[cell_class].has_direction) {
        return true;
      }
    }
  }
  return false;
}

static void turn_log(vp_read_log *log, int32_t turn) {
  for (uint32_t i = 0; i < log->run_count; i++) {
    log->runs[i].bottom = vp_turned(log->runs[i].bottom, turn);
  }
  for (uint32_t i = 0; i < log->probe_count; i++) {
    log->probes[i] = vp_turned(log->probes[i], turn);
  }
}

bool vp_trie_add(vp_turned_trie turned, vp_class_grid *grid, vp_read_log *log, uint32_t answer) {
  vp_read_trie *trie = turned.trie;
  vp_view *view = grid->eval->view;
  vp_pos local = vp_sub(log->origin, grid->corner);
  if (log->overflowed || view->failed || !reads_are_classed(trie, grid, log, local)) {
    return false;
  }
  if (!reserve(trie, view, log->run_count + log->probe_count + 1)) {
    return false;
  }

  turn_log(log, (VP_QUARTER_TURNS - turned.turn) % VP_QUARTER_TURNS);

  /* A leaf is met if the look-up failed only because the evaluation had not yet seen some chunk. */
  vp_trie_node *node = &trie->root;
  uint32_t next_run = 0;
  while (node->kind != VP_TRIE_LEAF) {
    if (node->kind == VP_TRIE_FREE) {
      trie->count++;
      if (!take_next_read(trie, log, &next_run, node)) {
        node->kind = VP_TRIE_LEAF;
        node->answer = answer;
        return true;
      }
    }

    uint64_t key;
    if (!read_key(grid, node, turned.turn, local, &key)) {
      return false;
    }
    strike_out(log, node);
    uint32_t parent = node->id;
    node = find_slot(trie, parent, key);
    node->parent = parent;
    node->key = key;
  }
  return false;
}
