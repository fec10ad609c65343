#include "binding/record.h"

#include <float.h>
#include <string.h>

#include "base/assert.h"
#include "binding/values.h"

enum { ARENA_BLOCK = 512, ARENA_ALIGNMENT = 8, ARENA_MAX_BYTES = 64 << 20, STACK_PER_LIST = 16 };

void vpl_push_arena(lua_State *L, vpl_arena *arena) {
  lua_pushnil(L);
  arena->L = L;
  arena->anchor = lua_gettop(L);
  arena->blocks = 0;
  arena->next = (char *)arena->first_block;
  arena->left = sizeof arena->first_block;
  arena->total = 0;
}

static void add_block(vpl_arena *arena, size_t size) {
  lua_State *L = arena->L;
  if (arena->blocks == 0) {
    lua_newtable(L);
    lua_replace(L, arena->anchor);
  }
  arena->next = lua_newuserdata(L, size);
  arena->left = size;
  arena->blocks++;
  lua_rawseti(L, arena->anchor, arena->blocks);
}

void *vpl_allocate(vpl_arena *arena, size_t count, size_t size) {
  if (count == 0) {
    return NULL;
  }
  VP_ASSERT(size > 0 && arena->total <= ARENA_MAX_BYTES);
  if (count > (ARENA_MAX_BYTES - arena->total) / size) {
    vpl_raise(arena->L, "the definition is past the limit of %d bytes", ARENA_MAX_BYTES);
  }

  size_t bytes = (count * size + ARENA_ALIGNMENT - 1) / ARENA_ALIGNMENT * ARENA_ALIGNMENT;
  arena->total += bytes;
  if (bytes > arena->left) {
    add_block(arena, bytes + arena->total / 2 + ARENA_BLOCK);
  }

  void *block = memset(arena->next, 0, bytes);
  arena->next += bytes;
  arena->left -= bytes;
  return block;
}

bool vpl_push_field(lua_State *L, int table, const char *key) {
  VP_ASSERT(table > 0);
  vpl_check_table(L, table, "a definition");
  lua_pushstring(L, key);
  lua_rawget(L, table);
  if (lua_toboolean(L, -1)) {
    return true;
  }
  lua_pop(L, 1);
  return false;
}

bool vpl_field_flag(lua_State *L, int table, const char *key) {
  if (!vpl_push_field(L, table, key)) {
    return false;
  }
  lua_pop(L, 1);
  return true;
}

double vpl_field_number(lua_State *L, int table, const char *key) {
  if (!vpl_push_field(L, table, key)) {
    return 0;
  }
  double value = vpl_check_number(L, -1, key, -DBL_MAX, DBL_MAX);
  lua_pop(L, 1);
  return value;
}

uint32_t vpl_field_count(lua_State *L, int table, const char *key, uint32_t max) {
  if (!vpl_push_field(L, table, key)) {
    return 0;
  }
  uint32_t value = (uint32_t)vpl_check_integer(L, -1, key, 0, max);
  lua_pop(L, 1);
  return value;
}

int vpl_field_choice(lua_State *L, int table, const char *key, const char *const *choices) {
  if (!vpl_push_field(L, table, key)) {
    return 0;
  }
  const char *name = vpl_check_name(L, -1, key);
  int choice = 0;
  while (choices[choice] && strcmp(choices[choice], name) != 0) {
    choice++;
  }
  if (!choices[choice]) {
    vpl_raise(L, "unknown %s '%s'", key, name);
  }
  lua_pop(L, 1);
  return choice;
}

static const char *copy_name(vpl_arena *arena, int index, const char *what) {
  const char *name = vpl_check_name(arena->L, index, what);
  size_t size = strlen(name) + 1;
  return memcpy(vpl_allocate(arena, size, 1), name, size);
}

const char *vpl_field_name(vpl_arena *arena, int table, const char *key) {
  if (!vpl_push_field(arena->L, table, key)) {
    return NULL;
  }
  const char *name = copy_name(arena, -1, key);
  lua_pop(arena->L, 1);
  return name;
}

void *vpl_field_list(vpl_arena *arena, int table, const vpl_list *list, void *context, uint32_t *count) {
  lua_State *L = arena->L;
  *count = 0;
  luaL_checkstack(L, STACK_PER_LIST, NULL);
  if (!vpl_push_field(L, table, list->key)) {
    return NULL;
  }
  vpl_check_table(L, -1, list->key);
  int source = lua_gettop(L);
  size_t length = lua_rawlen(L, source);
  if (length > list->max) {
    vpl_raise(L, "%s is past the limit of %d items", list->key, (int)list->max);
  }

  char *items = vpl_allocate(arena, length, list->size);
  for (size_t i = 0; i < length; i++) {
    lua_rawgeti(L, source, (int)i + 1);
    list->read(arena, source + 1, items + i * list->size, context);
    lua_settop(L, source);
  }
  lua_pop(L, 1);
  *count = (uint32_t)length;
  return items;
}

static void read_name(vpl_arena *arena, int item, void *into, void *key) {
  *(const char **)into = copy_name(arena, item, key);
}

vp_names vpl_field_names(vpl_arena *arena, int table, const char *key) {
  vpl_list list = {.key = key, .max = VP_MAX_TAGS, .size = sizeof(const char *), .read = read_name};
  vp_names names;
  names.names = (const char *const *)vpl_field_list(arena, table, &list, (void *)key, &names.count);
  return names;
}
