/* Copies tables into C structs. The Lua side has already checked them and worded the errors; the checks here only
 * keep a script that calls the module directly from doing harm. */
#ifndef VPL_RECORD_H
#define VPL_RECORD_H

#include "binding/binding.h"

/* Memory that lasts while the arena is in scope, and the value that vpl_push_arena() pushed stays on the stack. */
typedef struct {
  lua_State *L;
  int anchor, blocks;
  char *next;
  size_t left, total;
  double first_block[64]; /* holds a usual query, which then leaves no garbage */
} vpl_arena;

void vpl_push_arena(lua_State *L, vpl_arena *arena);
void *vpl_allocate(vpl_arena *arena, size_t count, size_t size); /* zeroed */

/* These read one field of the table at an absolute index. An absent one is 0, false, NULL or empty. */
bool vpl_push_field(lua_State *L, int table, const char *key); /* pushes nothing if it is absent */
bool vpl_field_flag(lua_State *L, int table, const char *key);
double vpl_field_number(lua_State *L, int table, const char *key);
uint32_t vpl_field_count(lua_State *L, int table, const char *key, uint32_t max);
int vpl_field_choice(lua_State *L, int table, const char *key, const char *const *choices);
const char *vpl_field_name(vpl_arena *arena, int table, const char *key);
vp_names vpl_field_names(vpl_arena *arena, int table, const char *key);

/* A list, each item of which `read` is given at an absolute index, with its place in the array. */
typedef void (*vpl_reader)(vpl_arena *arena, int item, void *into, void *context);
typedef struct {
  const char *key;
  uint32_t max;
  size_t size;
  vpl_reader read;
} vpl_list;
/* Returns the array, in the arena. */
void *vpl_field_list(vpl_arena *arena, int table, const vpl_list *list, void *context, uint32_t *count);

#endif
