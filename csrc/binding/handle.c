#include "binding/handle.h"

#include <stdlib.h>

#include "base/assert.h"

#include "binding/values.h"

typedef struct {
  vp_world *world; /* NULL in a free slot */
  uint64_t serial;
  vpl_units units;
  size_t budget;
  size_t bytes;       /* of its objects, and `world_bytes` */
  size_t world_bytes; /* the world's own memory, when it was last measured */
  uint32_t threads;
  bool pinned; /* only the end of the Lua state closes it */
} world_slot;

typedef struct {
  uintptr_t seal;
  world_slot *slots;
  uint32_t slot_count, threads;
  uint64_t last_serial;
  size_t bytes;    /* that the collector cannot see */
  size_t baseline; /* the same after the collector's last cycle; never more than `bytes` */
  size_t debt;     /* bytes gained since its last step */
  bool closed;
} world_set;

/* Its address is the registry's key for the set of worlds, and salts the seals. */
static const char world_set_key = 0;

static const char *const kind_names[VPL_KINDS] = {"world", "agent",   "path",  "search",
                                                  "field", "journey", "crowd", "member"};

static uintptr_t seal_of(const void *block, const void *salt) {
  return ~((uintptr_t)block * 31U + (uintptr_t)salt);
}

static void *to_sealed(lua_State *L, int index, size_t size, const void *salt) {
  uintptr_t *block = lua_touserdata(L, index);
  /* A light userdata has no length. */
  if (!block || lua_rawlen(L, index) != size) {
    return NULL;
  }
  return *block == seal_of(block, salt) ? block : NULL;
}

static world_set *to_world_set(lua_State *L, int index) {
  return to_sealed(L, index, sizeof(world_set), &world_set_key);
}

static world_set *check_world_set(lua_State *L) {
  world_set *worlds = to_world_set(L, lua_upvalueindex(VPL_UP_WORLDS));
  if (!worlds) {
    vpl_raise(L, "the upvalues of voxelpath.core have been changed");
  }
  return worlds;
}

/* NULL if the handle's world has been closed. */
static world_slot *slot_of(const world_set *worlds, const vpl_handle *handle) {
  if (handle->slot >= worlds->slot_count) {
    return NULL;
  }
  world_slot *slot = &worlds->slots[handle->slot];
  return slot->world && slot->serial == handle->serial ? slot : NULL;
}

/* ---- The collector's view of C memory ---- */

static void add_bytes(world_set *worlds, world_slot *slot, size_t bytes) {
  slot->bytes += bytes;
  worlds->bytes += bytes;
  worlds->debt += bytes;
}

static void remove_bytes(world_set *worlds, world_slot *slot, size_t bytes) {
  VP_ASSERT(bytes <= slot->bytes && slot->bytes <= worlds->bytes);
  slot->bytes -= bytes;
  worlds->bytes -= bytes;
  if (worlds->baseline > worlds->bytes) {
    worlds->baseline = worlds->bytes;
  }
}

/* Worlds grow unseen, but they can only pile up when another is made. */
static void measure_worlds(world_set *worlds) {
  for (uint32_t i = 0; i < worlds->slot_count; i++) {
    world_slot *slot = &worlds->slots[i];
    size_t world_bytes = slot->world ? vp_world_stats(slot->world).memory : 0;
    if (world_bytes <= slot->world_bytes) {
      continue;
    }
    add_bytes(worlds, slot, world_bytes - slot->world_bytes);
    slot->world_bytes = world_bytes;
  }
}

/* Garbage may grow as large as Lua's heap, as Lua's own does, but must not crowd cells out of a world's budget. */
static size_t allowed_garbage(lua_State *L, const world_set *worlds) {
  enum { BUDGET_SHARE = 8 };
  size_t lua_heap = (size_t)lua_gc(L, LUA_GCCOUNT, 0) * 1024;
  size_t allowed = lua_heap + worlds->baseline / 2;
  for (uint32_t i = 0; i < worlds->slot_count; i++) {
    size_t budget = worlds->slots[i].budget;
    if (budget > 0 && budget / BUDGET_SHARE < allowed) {
      allowed = budget / BUDGET_SHARE;
    }
  }
  return allowed;
}

static void pace_collector(lua_State *L, world_set *worlds) {
  enum { MIN_DEBT = 32 << 10, MAX_KILOBYTES = 1 << 20 };
  if (worlds->debt < MIN_DEBT) {
    return;
  }

  size_t kilobytes = worlds->debt / 512; /* twice the pace, as a finalized object takes two cycles to go */
  worlds->debt = 0;
#ifdef LUA_GCISRUNNING
  if (lua_gc(L, LUA_GCISRUNNING, 0) != 1) {
    return;
  }
#endif
  if (worlds->bytes - worlds->baseline < allowed_garbage(L, worlds)) {
    return;
  }

  int step_size = kilobytes < MAX_KILOBYTES ? (int)kilobytes : MAX_KILOBYTES;
  bool ended_cycle = vpl_step_collector(L, step_size);
  if (ended_cycle) {
    worlds->baseline = worlds->bytes;
  }
}

/* ---- Worlds ---- */

static void close_slot(world_set *worlds, world_slot *slot) {
  if (!slot->world) {
    return;
  }
  VP_ASSERT(slot->threads <= worlds->threads);
  vp_world_destroy(slot->world);
  remove_bytes(worlds, slot, slot->bytes);
  worlds->threads -= slot->threads;
  *slot = (world_slot){0};
}

static int close_world_set(lua_State *L) {
  world_set *worlds = to_world_set(L, 1);
  if (!worlds) {
    return 0;
  }
  for (uint32_t i = 0; i < worlds->slot_count; i++) {
    close_slot(worlds, &worlds->slots[i]);
  }
  free(worlds->slots);
  *worlds = (world_set){.seal = worlds->seal, .closed = true};
  return 0;
}

void vpl_push_world_set(lua_State *L) {
  lua_pushlightuserdata(L, (void *)&world_set_key);
  lua_rawget(L, LUA_REGISTRYINDEX);
  if (to_world_set(L, -1)) {
    return;
  }
  lua_pop(L, 1);

  world_set *worlds = lua_newuserdata(L, sizeof *worlds);
  *worlds = (world_set){.seal = seal_of(worlds, &world_set_key)};
  lua_createtable(L, 0, 1);
  lua_pushcfunction(L, close_world_set);
  lua_setfield(L, -2, "__gc");
  lua_setmetatable(L, -2);

  lua_pushlightuserdata(L, (void *)&world_set_key);
  lua_pushvalue(L, -2);
  lua_rawset(L, LUA_REGISTRYINDEX);
}

static world_slot *find_free_slot(world_set *worlds) {
  for (uint32_t i = 0; i < worlds->slot_count; i++) {
    if (!worlds->slots[i].world) {
      return &worlds->slots[i];
    }
  }

  world_slot *slots = realloc(worlds->slots, ((size_t)worlds->slot_count + 1) * sizeof *slots);
  if (!slots) {
    return NULL;
  }
  worlds->slots = slots;
  slots[worlds->slot_count] = (world_slot){0};
  return &slots[worlds->slot_count++];
}

const char *vpl_open_world(lua_State *L, vpl_handle *handle, const vp_world_def *def, const vpl_units *units) {
  world_set *worlds = check_world_set(L);
  if (worlds->closed) {
    return "closed";
  }
  if (worlds->threads + def->threads > VPL_MAX_STATE_THREADS) {
    return "threads";
  }

  world_slot *slot = find_free_slot(worlds);
  vp_world *world = slot ? vp_world_create(def) : NULL;
  if (!world) {
    return "no_memory";
  }

  worlds->last_serial++;
  *slot = (world_slot){
      .world = world, .serial = worlds->last_serial, .units = *units, .budget = def->memory, .threads = def->threads};
  worlds->threads += def->threads;
  handle->slot = (uint32_t)(slot - worlds->slots);
  handle->serial = slot->serial;
  handle->object = world;
  return NULL;
}

/* ---- Handles ---- */

vpl_handle *vpl_new(lua_State *L, vpl_kind kind) {
  world_set *worlds = check_world_set(L);
  if (kind == VPL_WORLD) {
    measure_worlds(worlds);
  }
  pace_collector(L, worlds);

  vpl_handle *handle = lua_newuserdata(L, sizeof *handle);
  *handle = (vpl_handle){.seal = seal_of(handle, worlds), .kind = kind};
  vpl_check_table(L, lua_upvalueindex(VPL_UP_METATABLES), "an upvalue");
  lua_rawgeti(L, lua_upvalueindex(VPL_UP_METATABLES), kind == VPL_PATH ? VPL_PATH_METATABLE : VPL_PLAIN_METATABLE);
  vpl_check_table(L, -1, "a metatable");
  lua_setmetatable(L, -2);
  return handle;
}

void vpl_adopt(lua_State *L, vpl_handle *handle, const vpl_ref *parent, void *object, size_t bytes) {
  world_set *worlds = check_world_set(L);
  VP_ASSERT(slot_of(worlds, parent->handle));
  handle->slot = parent->handle->slot;
  handle->serial = parent->handle->serial;
  handle->object = object;
  handle->bytes = bytes;
  add_bytes(worlds, &worlds->slots[handle->slot], bytes);
}

vpl_ref vpl_check(lua_State *L, int index, vpl_kind kind) {
  world_set *worlds = check_world_set(L);
  vpl_handle *handle = to_sealed(L, index, sizeof *handle, worlds);
  if (!handle || handle->kind != kind) {
    vpl_raise(L, "expected a voxelpath %s, got %s; call methods with a colon", kind_names[kind],
              handle ? kind_names[handle->kind] : luaL_typename(L, index));
  }
  const world_slot *slot = slot_of(worlds, handle);
  if (!slot) {
    vpl_raise(L, "the world is closed");
  }
  if (!handle->object) {
    vpl_raise(L, "the %s has been freed", kind_names[kind]);
  }
  return (vpl_ref){.handle = handle, .world = slot->world, .object = handle->object, .units = slot->units};
}

vpl_ref vpl_check_beside(lua_State *L, int index, vpl_kind kind, const vpl_ref *other) {
  vpl_ref ref = vpl_check(L, index, kind);
  if (ref.world != other->world) {
    vpl_raise(L, "the %s belongs to another world", kind_names[kind]);
  }
  return ref;
}

static void destroy_object(const vpl_handle *handle) {
  switch (handle->kind) {
  case VPL_AGENT:
    vp_agent_destroy(handle->object);
    break;
  case VPL_PATH:
    vp_path_destroy(handle->object);
    break;
  case VPL_SEARCH:
    vp_search_destroy(handle->object);
    break;
  case VPL_FIELD:
    vp_field_destroy(handle->object);
    break;
  case VPL_CROWD:
    vp_crowd_destroy(handle->object);
    break;
  case VPL_MEMBER:
    vp_member_destroy(handle->object);
    break;
  default:
    VP_ASSERT(handle->kind == VPL_JOURNEY);
    vp_journey_destroy(handle->object);
    break;
  }
}

/* This is also every handle's finalizer, so it takes anything, any number of times. */
static int handle_free(lua_State *L) {
  world_set *worlds = check_world_set(L);
  vpl_handle *handle = to_sealed(L, 1, sizeof *handle, worlds);
  world_slot *slot = handle && handle->object ? slot_of(worlds, handle) : NULL;
  if (!slot || (handle->kind == VPL_WORLD && slot->pinned)) {
    return 0;
  }

  if (handle->kind == VPL_WORLD) {
    close_slot(worlds, slot);
  } else {
    destroy_object(handle);
    remove_bytes(worlds, slot, handle->bytes);
  }
  handle->object = NULL;
  return 0;
}

static int handle_alive(lua_State *L) {
  const world_set *worlds = check_world_set(L);
  const vpl_handle *handle = to_sealed(L, 1, sizeof *handle, worlds);
  lua_pushboolean(L, handle && handle->object && slot_of(worlds, handle));
  return 1;
}

static int handle_pin(lua_State *L) {
  vpl_ref world = vpl_check(L, 1, VPL_WORLD);
  check_world_set(L)->slots[world.handle->slot].pinned = true;
  return 0;
}

const luaL_Reg vpl_handle_functions[] = {
    {"free", handle_free}, {"alive", handle_alive}, {"pin", handle_pin}, {NULL, NULL}};
