#include "binding/handle.h"

#include <stdlib.h>

#include "binding/values.h"

typedef struct {
  vp_world *world; /* NULL in a free slot */
  uint64_t serial;
  vpl_units units;
  size_t budget;
  size_t weight; /* of its objects, and `cells` */
  size_t cells;  /* the world's own memory, when it was last weighed */
  uint32_t threads;
  bool pinned;
} world_slot;

typedef struct {
  uintptr_t seal;
  world_slot *slots;
  uint32_t slot_count, threads;
  uint64_t serials;
  /* Bytes that the collector cannot see: now, after its last cycle, and gained since its last step. */
  size_t weight, settled, owed;
  bool closed;
} host;

/* Its address is the registry's key for the host, and salts the seals. */
static const char host_key = 0;

static const char *const kind_names[VPL_KINDS] = {"world", "agent", "path", "search", "field", "journey"};

static uintptr_t seal_of(const void *block, const void *salt) {
  return ~((uintptr_t)block * 31U + (uintptr_t)salt);
}

static void *to_sealed(lua_State *L, int index, size_t size, const void *salt) {
  uintptr_t *block = lua_touserdata(L, index);
  /* A light userdata has no length. */
  return block && lua_rawlen(L, index) == size && *block == seal_of(block, salt) ? block : NULL;
}

static host *to_host(lua_State *L, int index) {
  return to_sealed(L, index, sizeof(host), &host_key);
}

static host *check_host(lua_State *L) {
  host *h = to_host(L, lua_upvalueindex(VPL_UP_HOST));
  if (!h) {
    vpl_raise(L, "the upvalues of voxelpath.core have been changed");
  }
  return h;
}

static world_slot *slot_of(const host *h, const vpl_handle *handle) {
  if (handle->slot >= h->slot_count) {
    return NULL;
  }
  world_slot *slot = &h->slots[handle->slot];
  return slot->world && slot->serial == handle->serial ? slot : NULL;
}

/* ---- The collector's view of C memory ---- */

static void add_weight(host *h, world_slot *slot, size_t weight) {
  slot->weight += weight;
  h->weight += weight;
  h->owed += weight;
}

static void drop_weight(host *h, world_slot *slot, size_t weight) {
  slot->weight -= weight;
  h->weight -= weight;
  if (h->settled > h->weight) {
    h->settled = h->weight;
  }
}

/* Worlds grow unseen, but they can only pile up when another is made. */
static void weigh_worlds(host *h) {
  for (uint32_t i = 0; i < h->slot_count; i++) {
    world_slot *slot = &h->slots[i];
    size_t cells = slot->world ? vp_world_stats(slot->world).memory : 0;
    if (cells <= slot->cells) {
      continue;
    }
    add_weight(h, slot, cells - slot->cells);
    slot->cells = cells;
  }
}

/* Garbage may grow as large as Lua's heap, as Lua's own does, but must not crowd cells out of a world's budget. */
static size_t slack(lua_State *L, const host *h) {
  size_t bytes = ((size_t)lua_gc(L, LUA_GCCOUNT, 0) << 10) + h->settled / 2;
  for (uint32_t i = 0; i < h->slot_count; i++) {
    if (h->slots[i].budget && h->slots[i].budget / 8 < bytes) {
      bytes = h->slots[i].budget / 8;
    }
  }
  return bytes;
}

static void pace_collector(lua_State *L, host *h) {
  enum { LEAST_OWED = 32 << 10, MOST_KILOBYTES = 1 << 20 };
  if (h->owed < LEAST_OWED) {
    return;
  }
  size_t kilobytes = h->owed >> 9; /* twice the pace, as a finalized object takes two cycles to go */
  h->owed = 0;
#ifdef LUA_GCISRUNNING
  if (lua_gc(L, LUA_GCISRUNNING, 0) != 1) {
    return;
  }
#endif
  if (h->weight - h->settled < slack(L, h)) {
    return;
  }
  if (lua_gc(L, LUA_GCSTEP, kilobytes < MOST_KILOBYTES ? (int)kilobytes : MOST_KILOBYTES) == 1) {
    h->settled = h->weight;
  }
}

/* ---- Worlds ---- */

static void close_slot(host *h, world_slot *slot) {
  if (!slot->world) {
    return;
  }
  vp_world_destroy(slot->world);
  drop_weight(h, slot, slot->weight);
  h->threads -= slot->threads;
  *slot = (world_slot){0};
}

static int close_host(lua_State *L) {
  host *h = to_host(L, 1);
  if (!h) {
    return 0;
  }
  for (uint32_t i = 0; i < h->slot_count; i++) {
    close_slot(h, &h->slots[i]);
  }
  free(h->slots);
  *h = (host){.seal = h->seal, .closed = true};
  return 0;
}

void vpl_push_host(lua_State *L) {
  lua_pushlightuserdata(L, (void *)&host_key);
  lua_rawget(L, LUA_REGISTRYINDEX);
  if (to_host(L, -1)) {
    return;
  }
  lua_pop(L, 1);
  host *h = lua_newuserdata(L, sizeof *h);
  *h = (host){.seal = seal_of(h, &host_key)};
  lua_createtable(L, 0, 1);
  lua_pushcfunction(L, close_host);
  lua_setfield(L, -2, "__gc");
  lua_setmetatable(L, -2);
  lua_pushlightuserdata(L, (void *)&host_key);
  lua_pushvalue(L, -2);
  lua_rawset(L, LUA_REGISTRYINDEX);
}

static world_slot *free_slot(host *h) {
  for (uint32_t i = 0; i < h->slot_count; i++) {
    if (!h->slots[i].world) {
      return &h->slots[i];
    }
  }
  world_slot *slots = realloc(h->slots, ((size_t)h->slot_count + 1) * sizeof *slots);
  if (!slots) {
    return NULL;
  }
  h->slots = slots;
  slots[h->slot_count] = (world_slot){0};
  return &slots[h->slot_count++];
}

const char *vpl_open_world(lua_State *L, vpl_handle *handle, const vp_world_def *def, const vpl_units *units) {
  host *h = check_host(L);
  if (h->closed) {
    return "closed";
  }
  if (h->threads + def->threads > VPL_MAX_STATE_THREADS) {
    return "threads";
  }
  world_slot *slot = free_slot(h);
  vp_world *world = slot ? vp_world_create(def) : NULL;
  if (!world) {
    return "no_memory";
  }
  *slot = (world_slot){
      .world = world, .serial = ++h->serials, .units = *units, .budget = def->memory, .threads = def->threads};
  h->threads += def->threads;
  handle->slot = (uint32_t)(slot - h->slots);
  handle->serial = slot->serial;
  handle->object = world;
  return NULL;
}

/* ---- Handles ---- */

vpl_handle *vpl_new(lua_State *L, vpl_kind kind) {
  host *h = check_host(L);
  if (kind == VPL_WORLD) {
    weigh_worlds(h);
  }
  pace_collector(L, h);
  vpl_handle *handle = lua_newuserdata(L, sizeof *handle);
  *handle = (vpl_handle){.seal = seal_of(handle, h), .kind = kind};
  vpl_check_table(L, lua_upvalueindex(VPL_UP_METATABLES), "an upvalue");
  lua_rawgeti(L, lua_upvalueindex(VPL_UP_METATABLES), kind == VPL_PATH ? 2 : 1);
  vpl_check_table(L, -1, "a metatable");
  lua_setmetatable(L, -2);
  return handle;
}

void vpl_adopt(lua_State *L, vpl_handle *handle, const vpl_ref *parent, void *object, size_t weight) {
  host *h = check_host(L);
  handle->slot = parent->handle->slot;
  handle->serial = parent->handle->serial;
  handle->object = object;
  handle->weight = weight;
  add_weight(h, &h->slots[handle->slot], weight);
}

vpl_ref vpl_check(lua_State *L, int index, vpl_kind kind) {
  host *h = check_host(L);
  vpl_handle *handle = to_sealed(L, index, sizeof *handle, h);
  if (!handle || handle->kind != kind) {
    vpl_raise(L, "expected a voxelpath %s, got %s; call methods with a colon", kind_names[kind],
              handle ? kind_names[handle->kind] : luaL_typename(L, index));
  }
  const world_slot *slot = slot_of(h, handle);
  if (!slot) {
    vpl_raise(L, "the world is closed");
  }
  if (!handle->object) {
    vpl_raise(L, "the %s has been freed", kind_names[kind]);
  }
  return (vpl_ref){handle, slot->world, handle->object, slot->units};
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
  default:
    vp_journey_destroy(handle->object);
    break;
  }
}

/* Also every handle's finalizer, so it takes anything, any number of times. */
static int handle_free(lua_State *L) {
  host *h = check_host(L);
  vpl_handle *handle = to_sealed(L, 1, sizeof *handle, h);
  world_slot *slot = handle && handle->object ? slot_of(h, handle) : NULL;
  if (!slot || (handle->kind == VPL_WORLD && slot->pinned)) {
    return 0;
  }
  if (handle->kind == VPL_WORLD) {
    close_slot(h, slot);
  } else {
    destroy_object(handle);
    drop_weight(h, slot, handle->weight);
  }
  handle->object = NULL;
  return 0;
}

static int handle_alive(lua_State *L) {
  const host *h = check_host(L);
  const vpl_handle *handle = to_sealed(L, 1, sizeof *handle, h);
  lua_pushboolean(L, handle && handle->object && slot_of(h, handle));
  return 1;
}

static int handle_pin(lua_State *L) {
  vpl_ref world = vpl_check(L, 1, VPL_WORLD);
  check_host(L)->slots[world.handle->slot].pinned = true;
  return 0;
}

const luaL_Reg vpl_handle_functions[] = {
    {"free", handle_free}, {"alive", handle_alive}, {"pin", handle_pin}, {NULL, NULL}};
