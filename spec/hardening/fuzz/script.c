/* Readers that are written in Lua. FUZZ_SCRIPT, in the environment, names a file that returns a function of the input,
 * which raises for a fault, and a list of valid inputs. The Lua lines that run guide the fuzzer, as branches of C do.
 */
#include <lualib.h>

#include "../rig/rig.h"
#include "binding/compat.h"

enum { CHECK = 1, SAMPLES };

int luaopen_voxelpath_core(lua_State *L);

static lua_State *state;
static uint32_t previous_line;
__attribute__((used, section("__libfuzzer_extra_counters"))) static uint8_t edges[1 << 14];

__attribute__((no_sanitize("address"))) static void note_line(lua_State *L, lua_Debug *event) {
  lua_getinfo(L, "S", event);
  /* The length of its name stands for the file. */
  uint64_t file = strlen(event->source);
  uint64_t function = (uint64_t)event->linedefined;
  uint32_t line = (uint32_t)scrambled((file << 32) ^ (function << 16) ^ (uint64_t)event->currentline);
  edges[(line ^ (previous_line >> 1)) % sizeof edges]++;
  previous_line = line;
}

int LLVMFuzzerInitialize(int *count, char ***arguments) {
  (void)count;
  (void)arguments;
  EXPECT(getenv("FUZZ_SCRIPT"), "FUZZ_SCRIPT is not set");

  state = luaL_newstate();
  luaL_openlibs(state);
  lua_getglobal(state, "package");
  lua_getfield(state, -1, "preload");
  lua_pushcfunction(state, luaopen_voxelpath_core);
  lua_setfield(state, -2, "voxelpath.core");
  lua_settop(state, 0);

  int failure = luaL_dofile(state, getenv("FUZZ_SCRIPT"));
  EXPECT(!failure, "%s", lua_tostring(state, -1));
  lua_sethook(state, note_line, LUA_MASKLINE, 0);
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  previous_line = 0;
  lua_pushvalue(state, CHECK);
  lua_pushlstring(state, (const char *)bytes, size);
  int failure = lua_pcall(state, 1, 0, 0);
  EXPECT(!failure, "%s", lua_tostring(state, -1));
  return 0;
}

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);

/* Now and then it starts from a valid input. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed) {
  if (seed % 64 != 0) {
    return LLVMFuzzerMutate(bytes, size, capacity);
  }
  int index = (int)(seed / 64 % lua_rawlen(state, SAMPLES));
  lua_rawgeti(state, SAMPLES, index + 1);
  const char *sample = lua_tolstring(state, -1, &size);
  if (size > capacity) {
    size = capacity;
  }
  memcpy(bytes, sample, size);
  lua_pop(state, 1);
  return size;
}
