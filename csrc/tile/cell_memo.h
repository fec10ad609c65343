/* What one thread has learnt from the cell evaluator, for one profile in one direction: the classes of cells, tries,
 * and the arcs that their leaves name. memo_eval.c asks the questions.
 *
 * - The moves are grouped by heading, which is their offset in x and z. Each heading is a question with its own trie,
 *   since its arcs depend on a few columns, whereas all of a node's depend on too many to repeat.
 * - Where the rules are symmetric, the four turns of a heading share one trie, and so learn four times as fast. Only
 *   what rests on a shape with a direction goes into a heading's own.
 * - A memo outlasts the definition of new materials, but not a redefinition.
 * - Memos are bounded together, and the least recently used are dropped. One that is too large starts again. */
#ifndef VP_TILE_CELL_MEMO_H
#define VP_TILE_CELL_MEMO_H

#include "base/index.h"
#include "tile/read_trie.h"
#include "tile/tile.h"

#define VP_NO_MOVE UINT32_MAX

typedef struct {
  vp_turned_trie main; /* its answers are lists for the turn 0 */
  vp_read_trie shared; /* the main trie of all its turns, if it is the first of them */
  vp_read_trie own;
  vp_pos by;           /* only x and z count */
  uint32_t first_move; /* a directed move */
  bool has_turns;      /* so it shares its main trie */
  bool edits_terrain;  /* some of its moves dig or place */
} vp_heading;

typedef struct {
  vp_arc arc;
  int32_t rank;           /* a node's arcs are in this order: by directed move, and then from the highest end down */
  uint32_t build, number; /* its number in the tile that is being built, if `build` is the memo's */
} vp_memo_arc;

/* The arcs of one heading from a node. */
typedef struct {
  uint32_t first, count;             /* in `leaf_arcs` */
  int32_t depth;                     /* the lowest dy that was tried */
  uint32_t turned[VP_QUARTER_TURNS]; /* the same arcs at each turn, if it is an answer of a main trie */
} vp_memo_list;

/* Whose answers a memo holds. */
typedef struct {
  uint64_t profile; /* its id */
  bool backward;
  const vp_rules *rules;
  const vp_traits *traits;
  vp_box reach; /* of the cells that the rules read among cubes */
} vp_memo_owner;

typedef struct {
  uint64_t profile, redefinitions;
  bool backward;
  uint32_t shape_flags;  /* of the materials; without each kind, the evaluator reads less */
  bool has_paused_build; /* which needs what it has learnt, however large that has made it */
  uint32_t serial;       /* tells it from every other memo of the world */
  uint32_t build;        /* counts its uses, and does not wrap */

  vp_cell_classes classes;
  vp_read_trie of_types;

  VP_ARRAY(vp_heading) headings;
  VP_ARRAY(uint32_t) next_move; /* for each directed move, the next with its heading, or VP_NO_MOVE */

  VP_ARRAY(vp_memo_arc) arcs; /* no two are equal */
  vp_index arc_index;
  VP_ARRAY(uint32_t) leaf_arcs; /* indices into `arcs`; those of a list stand together, and one more may be read */
  VP_ARRAY(vp_memo_list) lists; /* no two are equal */
  vp_index list_index;
} vp_cell_memo;

/* The most recently used comes first. All zero is empty. */
typedef struct {
  vp_cell_memo *items[VP_CELL_MEMOS_KEPT];
  uint32_t count;
} vp_cell_memos;

/* The memo for one build, which lasts until the next call. NULL without memory. */
vp_cell_memo *vp_cell_memo_open(vp_world *world, vp_cell_memos *memos, const vp_memo_owner *owner);

/* Whether the next build will start a new one. */
static inline bool vp_cell_memo_is_spent(const vp_cell_memo *memo) {
  return memo->classes.exhausted || memo->build == UINT32_MAX;
}

/* A heading's list, from an answer of its main trie. */
static inline uint32_t vp_cell_memo_turned(const vp_cell_memo *memo, const vp_heading *heading, uint32_t answer) {
  return answer == VP_NO_ANSWER ? answer : memo->lists.items[answer].turned[heading->main.turn];
}

/* The other way round, for a list that has been interned. False without memory. */
bool vp_cell_memo_unturned(vp_memory *memory, vp_cell_memo *memo, const vp_rules *rules, const vp_heading *heading,
                           uint32_t list, uint32_t *answer);

/* Gives an arc's index in `arcs`. False without memory. */
bool vp_cell_memo_intern(vp_memory *memory, vp_cell_memo *memo, vp_arc arc, uint32_t *index);

/* Takes back the last of `lists`, whose contents last until another is added. */
static inline void vp_cell_memo_take_back_list(vp_cell_memo *memo) {
  memo->lists.count--;
  memo->leaf_arcs.count = memo->lists.items[memo->lists.count].first;
}

/* Gives the index of a list that equals the last, which is taken back if there is an earlier one. False without memory.
 */
bool vp_cell_memo_intern_list(vp_memory *memory, vp_cell_memo *memo, uint32_t *index);

void vp_cell_memos_free(vp_memory *memory, vp_cell_memos *memos);

#endif
