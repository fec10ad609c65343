#include "tile/read_trie.h"

#include "rules/move_eval.h"

_Static_assert(VP_GRID_CELLS <= INT16_MAX, "a node holds an offset in the grid");
_Static_assert(2 * VP_MAX_OFFSET + VP_MAX_BODY + VP_MAX_MARGIN <= INT8_MAX, "a node holds the x and z of any read");

/* Ids are scattered, so that adding one to a key makes a good hash. An odd factor keeps them distinct, and not 0. */
#define ID_FACTOR 0x85EBCA6Bu

static vp_pos offset_of(const vp_trie_node *node) {
  return vp_at(node->x, node->y, node->z);
}

/* ---- Reading ---- */

static bool is_probe(const vp_trie_node *node) {
  return node->kind == VP_TRIE_NEAR_PROBE || node->kind == VP_TRIE_FAR_PROBE;
}

/* The result of an inner node's read. False if it needs a chunk that the view has not seen. */
static bool read_key(vp_class_grid *grid, const vp_trie_node *node, vp_pos local, uint64_t *key) {
  vp_pos at = vp_add(local, offset_of(node));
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

const vp_trie_node *vp_trie_child(const vp_read_trie *trie, const vp_trie_node *node, vp_class_grid *grid,
                                  vp_pos local) {
  uint64_t key;
  return read_key(grid, node, local, &key) ? vp_trie_slot(trie, node->id, key) : NULL;
}

void vp_trie_log_read(const vp_trie_node *node, vp_read_log *log) {
  if (is_probe(node)) {
    vp_log_probe(log, vp_add(log->origin, offset_of(node)));
  } else {
    vp_log_run(log, offset_of(node), node->mask);
  }
}

/* One word has a bit for each look-up of a batch. */
enum { BATCH = 64 };

static void find_batch(vp_read_trie trie, const vp_trie_node *root, const vp_class_grid *grid, const uint16_t *cells,
                       uint32_t count, uint32_t *answers) {
  uint32_t quick_kinds = 1u << VP_TRIE_NEAR_RUN | (uint32_t)grid->hazard_free << VP_TRIE_NEAR_PROBE;
  const vp_trie_node *nodes[BATCH];
  int32_t origins[BATCH];
  for (uint32_t i = 0; i < count; i++) {
    VP_ASSERT(vp_box_holds(grid->filled, vp_box_shift(trie.near, vp_local(cells[i]))));
    nodes[i] = root;
    origins[i] = vp_grid_index(vp_local(cells[i]));
  }

  uint64_t moving = (quick_kinds >> root->kind & 1) ? UINT64_MAX >> (BATCH - count) : 0;
  while (moving) {
    /* Each slot is asked for a whole round before it is compared, since a wrong guess there would stop the fetching. */
    uint64_t keys[BATCH];
    for (uint64_t left = moving; left; left &= left - 1) {
      uint32_t i = vp_lowest_bit(left);
      uint64_t run;
      memcpy(&run, grid->cells + origins[i] + nodes[i]->grid_offset, sizeof run);
      keys[i] = run & nodes[i]->mask;
      VP_PREFETCH(&trie.slots[vp_trie_home(&trie, nodes[i]->id, keys[i])]);
    }
    for (uint64_t left = moving; left; left &= left - 1) {
      uint32_t i = vp_lowest_bit(left);
      nodes[i] = vp_trie_slot(&trie, nodes[i]->id, keys[i]);
      moving ^= (uint64_t)(~quick_kinds >> nodes[i]->kind & 1) << i;
    }
  }

  for (uint32_t i = 0; i < count; i++) {
    answers[i] = nodes[i]->kind == VP_TRIE_LEAF ? nodes[i]->answer : VP_NO_ANSWER;
  }
}

void vp_trie_find_many(const vp_read_trie *trie, const vp_trie_node *root, const vp_class_grid *grid,
                       const uint16_t *cells, uint32_t count, uint32_t *answers) {
  for (uint32_t done = 0; done < count; done += BATCH) {
    uint32_t left = count - done;
    find_batch(*trie, root, grid, cells + done, left < BATCH ? left : BATCH, answers + done);
  }
}

/* ---- Adding ---- */

/* Makes room for so many more nodes. */
static bool reserve(vp_read_trie *trie, vp_view *view, uint32_t more) {
  _Static_assert(VP_TRIE_FIRST_SLOTS > 2 * (VP_READ_LOG_RUNS + VP_READ_LOG_PROBES + 1), "one doubling is enough");
  if (2 * (trie->count + more) <= trie->capacity) {
    return true;
  }
  if (trie->capacity == VP_TRIE_MAX_SLOTS) {
    trie->full = true;
    return false;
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
      *vp_trie_slot(trie, old.slots[i].parent, old.slots[i].key) = old.slots[i];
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
    if (is_near) {
      node->grid_offset = (int16_t)vp_grid_offset(run->bottom);
    }
    return true;
  }
  if (log->probe_count > 0) {
    bool is_near = vp_box_has(trie->near, log->probes[0]);
    make_inner(trie, node, is_near ? VP_TRIE_NEAR_PROBE : VP_TRIE_FAR_PROBE, log->probes[0]);
  }
  return log->probe_count > 0;
}

bool vp_trie_add(vp_read_trie *trie, vp_trie_node *root, vp_class_grid *grid, vp_read_log *log, uint32_t answer) {
  vp_view *view = grid->eval->view;
  vp_pos local = vp_sub(log->origin, grid->corner);
  if (log->overflowed || view->failed || !reads_are_classed(trie, grid, log, local)) {
    return false;
  }
  if (!reserve(trie, view, log->run_count + log->probe_count + 1)) {
    return false;
  }

  /* A leaf is met if the look-up failed only because the evaluation had not yet seen some chunk. */
  vp_trie_node *node = root;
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
    if (!read_key(grid, node, local, &key)) {
      return false;
    }
    strike_out(log, node);
    uint32_t parent = node->id;
    node = vp_trie_slot(trie, parent, key);
    node->parent = parent;
    node->key = key;
  }
  return false;
}
