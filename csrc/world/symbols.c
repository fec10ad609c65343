#include "world/symbols.h"

#include <string.h>

#include "base/map.h"

static uint32_t hash_of(const void *bytes, size_t size) {
  return (uint32_t)vp_hash_bytes(bytes, size, 0);
}

static vp_symbol find_bytes(const vp_symbols *symbols, const void *bytes, size_t size) {
  uint32_t hash = hash_of(bytes, size);
  VP_CANDIDATES (symbol, &symbols->index, hash) {
    vp_interned text = symbols->texts.items[symbol];
    if (text.size == size && memcmp(text.bytes, bytes, size) == 0) {
      return symbol;
    }
  }
  return VP_NO_SYMBOL;
}

static vp_symbol intern_bytes(vp_memory *memory, vp_symbols *symbols, const void *bytes, size_t size) {
  vp_symbol symbol = find_bytes(symbols, bytes, size);
  if (symbol != VP_NO_SYMBOL) {
    return symbol;
  }

  symbol = symbols->texts.count;
  if (!VP_RESERVE(memory, symbols->texts, (size_t)symbol + 1)) {
    return VP_NO_SYMBOL;
  }
  void *copy = vp_alloc_copy(memory, bytes, size);
  if (!copy) {
    return VP_NO_SYMBOL;
  }
  if (!vp_index_add(memory, &symbols->index, hash_of(bytes, size), symbol)) {
    vp_free(memory, copy);
    return VP_NO_SYMBOL;
  }

  symbols->texts.items[symbol] = (vp_interned){copy, (uint32_t)size};
  symbols->texts.count++;
  return symbol;
}

vp_symbol vp_symbol_find(const vp_symbols *symbols, const char *name) {
  return find_bytes(symbols, name, strlen(name) + 1);
}

vp_symbol vp_intern(vp_memory *memory, vp_symbols *symbols, const char *name) {
  return intern_bytes(memory, symbols, name, strlen(name) + 1);
}

bool vp_intern_list(vp_memory *memory, vp_symbols *symbols, vp_names names, vp_symbol_list *list) {
  VP_ASSERT(names.count <= VP_MAX_TAGS);
  *list = (vp_symbol_list){0};
  if (!names.count) {
    return true;
  }

  vp_symbol items[VP_MAX_TAGS];
  for (uint32_t i = 0; i < names.count; i++) {
    items[i] = vp_intern(memory, symbols, names.names[i]);
    if (items[i] == VP_NO_SYMBOL) {
      return false;
    }
  }

  vp_symbol whole = intern_bytes(memory, symbols, items, names.count * sizeof *items);
  if (whole == VP_NO_SYMBOL) {
    return false;
  }
  *list = (vp_symbol_list){symbols->texts.items[whole].bytes, names.count};
  return true;
}

bool vp_symbols_init(vp_memory *memory, vp_symbols *symbols) {
  static const char *const STANDARD[] = {
      [VP_TAG_SOLID] = "solid",       [VP_TAG_LIQUID] = "liquid", [VP_TAG_HAZARD] = "hazard",
      [VP_TAG_CLIMB] = "climb",       [VP_TAG_DOOR] = "door",     [VP_TAG_LOOSE] = "loose",
      [VP_TAG_DIGGABLE] = "diggable", [VP_TAG_OPEN] = "open",     [VP_TAG_VOID] = "void",
      [VP_TAG_UNLOADED] = "unloaded", [VP_WORD_START] = "start",  [VP_WORD_ANY] = "any",
  };
  for (size_t i = 0; i < sizeof STANDARD / sizeof *STANDARD; i++) {
    vp_symbol symbol = vp_intern(memory, symbols, STANDARD[i]);
    if (symbol == VP_NO_SYMBOL) {
      return false;
    }
    VP_ASSERT(symbol == i);
  }
  return true;
}

void vp_symbols_free(vp_memory *memory, vp_symbols *symbols) {
  for (uint32_t i = 0; i < symbols->texts.count; i++) {
    vp_free(memory, symbols->texts.items[i].bytes);
  }
  VP_DISCARD(memory, symbols->texts);
  vp_index_free(memory, &symbols->index);
}

bool vp_name_valid(const char *name) {
  return name && *name && strlen(name) <= VP_MAX_NAME;
}

bool vp_names_valid(vp_names names) {
  if (names.count > VP_MAX_TAGS || (names.count && !names.names)) {
    return false;
  }
  for (uint32_t i = 0; i < names.count; i++) {
    if (!vp_name_valid(names.names[i])) {
      return false;
    }
  }
  return true;
}

const char **vp_list_names(vp_memory *memory, const vp_symbols *symbols, vp_symbol_list list) {
  const char **names = vp_alloc(memory, list.count * sizeof *names);
  if (!names) {
    return NULL;
  }
  for (uint32_t i = 0; i < list.count; i++) {
    names[i] = vp_symbol_name(symbols, list.items[i]);
  }
  return names;
}

bool vp_list_has(vp_symbol_list list, vp_symbol symbol) {
  for (uint32_t i = 0; i < list.count; i++) {
    if (list.items[i] == symbol) {
      return true;
    }
  }
  return false;
}

bool vp_list_holds(vp_symbol_list list, vp_symbol_list part) {
  for (uint32_t i = 0; i < part.count; i++) {
    if (!vp_list_has(list, part.items[i])) {
      return false;
    }
  }
  return true;
}

bool vp_lists_overlap(vp_symbol_list a, vp_symbol_list b) {
  for (uint32_t i = 0; i < b.count; i++) {
    if (vp_list_has(a, b.items[i])) {
      return true;
    }
  }
  return false;
}
