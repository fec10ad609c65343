/* Notes which lines of lua/voxelpath run, in every coroutine, by appending each to a file when it first does. A hook
 * written in Lua would make the specs many times slower. */
#include <stdio.h>
#include <string.h>

#include <lauxlib.h>

enum { MAX_FILES = 256, MAX_LINES = 2048, LONGEST_NAME = 128, CALLS_AND_RETURNS = LUA_MASKCALL | LUA_MASKRET };

static struct {
  char name[LONGEST_NAME];
  char seen[MAX_LINES];
} files[MAX_FILES];
static FILE *output;

static int file_number(const char *name) {
  static int last;
  if (strcmp(files[last].name, name) == 0) {
    return last;
  }
  last = 0;
  while (last < MAX_FILES - 1 && *files[last].name && strcmp(files[last].name, name) != 0) {
    last++;
  }
  snprintf(files[last].name, LONGEST_NAME, "%s", name);
  return last;
}

/* NULL outside the library. */
static const char *library_file(const lua_Debug *frame) {
  return *frame->source == '@' ? strstr(frame->source, "lua/voxelpath/") : NULL;
}

static void note_line(lua_State *L, lua_Debug *event) {
  lua_getinfo(L, "S", event);
  const char *name = library_file(event);
  if (!name || event->currentline >= MAX_LINES) {
    return;
  }
  char *seen = &files[file_number(name)].seen[event->currentline];
  if (*seen) {
    return;
  }
  *seen = 1;
  fprintf(output, "%s:%d\n", name, event->currentline);
  fflush(output);
}

/* Watching lines slows every instruction, and most are the specs' own. So it is on only in the library's functions. */
static void hook(lua_State *L, lua_Debug *event) {
  if (event->event == LUA_HOOKLINE) {
    note_line(L, event);
    return;
  }

  lua_Debug next;
  int level = event->event == LUA_HOOKRET ? 1 : 0;
  if (!lua_getstack(L, level, &next) || !lua_getinfo(L, "S", &next) || *next.what == 'C') {
    return;
  }
  int mask = library_file(&next) ? CALLS_AND_RETURNS | LUA_MASKLINE : CALLS_AND_RETURNS;
  if (mask != lua_gethookmask(L)) {
    lua_sethook(L, hook, mask, 0);
  }
}

int note_lines(lua_State *L) {
  output = fopen(luaL_checkstring(L, 1), "a");
  if (!output) {
    return luaL_error(L, "cannot write the list of lines");
  }
  lua_sethook(L, hook, CALLS_AND_RETURNS, 0);
  return 0;
}
