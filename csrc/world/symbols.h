/* String interning: tags, capabilities and actions as numbers, so that rules compare integers. A symbol lasts as long
 * as its world and its text never moves, so a worker may hold on to the text. Only the host's thread uses the table. */
#ifndef VP_WORLD_SYMBOLS_H
#define VP_WORLD_SYMBOLS_H

#include "base/index.h"

typedef uint32_t vp_symbol;
#define VP_NO_SYMBOL VP_NO_ITEM

/* Every world starts with these, in this order. The first seven match the bits of a material's flags. */
enum {
  VP_TAG_SOLID,
  VP_TAG_LIQUID,
  VP_TAG_HAZARD,
  VP_TAG_CLIMB,
  VP_TAG_DOOR,
  VP_TAG_LOOSE,
  VP_TAG_DIGGABLE,
  VP_TAG_OPEN,
  VP_TAG_VOID,
  VP_TAG_UNLOADED,
  VP_STANDARD_TAGS, /* how many there are; the words that follow are no tags */
  VP_WORD_START = VP_STANDARD_TAGS,
  VP_WORD_ANY
};

/* A name with its final zero, or a list of symbols. */
typedef struct {
  void *bytes;
  uint32_t size;
} vp_interned;

typedef struct {
  VP_ARRAY(vp_interned) texts; /* by symbol */
  vp_index index;
} vp_symbols;

/* Lists are interned too: equal ones have the same `items`, which last as long as the world. */
typedef struct {
  const vp_symbol *items;
  uint32_t count;
} vp_symbol_list;

/* Interns the standard symbols. False without memory. */
bool vp_symbols_init(vp_memory *memory, vp_symbols *symbols);
void vp_symbols_free(vp_memory *memory, vp_symbols *symbols);

/* ---- Names ---- */

/* Whether the host's input is within the public limits. A name may not be NULL or empty. */
bool vp_name_valid(const char *name);
bool vp_names_valid(vp_names names);

/* VP_NO_SYMBOL if the name has not been interned. */
vp_symbol vp_symbol_find(const vp_symbols *symbols, const char *name);
/* VP_NO_SYMBOL without memory. */
vp_symbol vp_intern(vp_memory *memory, vp_symbols *symbols, const char *name);

static inline const char *vp_symbol_name(const vp_symbols *symbols, vp_symbol symbol) {
  VP_ASSERT(symbol < symbols->texts.count);
  return symbols->texts.items[symbol].bytes;
}

/* ---- Lists ---- */

/* For names that vp_names_valid() has passed. False without memory. */
bool vp_intern_list(vp_memory *memory, vp_symbols *symbols, vp_names names, vp_symbol_list *list);
/* The list's texts, in a new array that the caller frees. NULL without memory. */
const char **vp_list_names(vp_memory *memory, const vp_symbols *symbols, vp_symbol_list list);
bool vp_list_has(vp_symbol_list list, vp_symbol symbol);
/* Whether the list has every symbol of `part`. */
bool vp_list_holds(vp_symbol_list list, vp_symbol_list part);
/* Whether they have a symbol in common. */
bool vp_lists_overlap(vp_symbol_list a, vp_symbol_list b);

#endif
