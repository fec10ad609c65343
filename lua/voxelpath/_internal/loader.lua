-- Runs the host's loader and store, which may raise, yield or call back into the world.
--
-- The core requires loads to end in reverse order, and treats every write to a loading chunk as that chunk's contents.
-- Coroutines can break both rules. So when the world is used while a loader is suspended, that load is set aside: it is
-- ended in the core without a result, and begins again at the loader's first write.
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")

--- One call to the host's loader or store. Only a call to the loader has a chunk, whose lowest cell is x, y, z.
---@class voxelpath.HostCall
---@field x integer?
---@field y integer?
---@field z integer?
---@field thread thread? while it is open; nil also for Lua 5.1's main thread
---@field open boolean? whether it is in the world's stack of calls
---@field wrote boolean?
---@field depth integer?

local MAX_DEPTH = 32
local LAST = core.limits.coordinate
--- Stops a loader whose chunk was loaded by another while it was suspended.
local ALREADY_LOADED = {}
local USED_WHILE_SUSPENDED = "the world was used while `load` was suspended halfway; yield only before its first write"

local loader = {}

---@param world voxelpath.World
---@param keep boolean
local function close_top(world, keep)
  local calls = world._host_calls
  local call = calls[#calls]
  calls[#calls] = nil
  call.open, call.thread = false, nil
  if call.x and core.alive(world._handle) then
    world._may_have_declined = true
    check.succeeded(core.end_load(world._handle, call.x, call.y, call.z, keep))
  end
end

--- Searches that are under way will see the chunk as declined. The count tells them that they have to run again.
---@param world voxelpath.World
local function set_aside_top(world)
  local loading = world._host_calls[#world._host_calls].x ~= nil
  close_top(world, false)
  if loading and core.alive(world._handle) then
    world._loads_set_aside = world._loads_set_aside + 1
    core.next_round(world._handle)
  end
end

--- Sets aside the host calls of suspended coroutines.
---@param world voxelpath.World
---@return boolean inside whether the caller is still inside one
function loader.set_aside_suspended(world)
  local calls = world._host_calls
  while calls[1] do
    local thread = calls[#calls].thread
    local status = thread and coroutine.status(thread)
    if status ~= "suspended" and status ~= "dead" then
      return true
    end
    set_aside_top(world)
  end
  return false
end

---@param world voxelpath.World
---@param call voxelpath.HostCall
---@return boolean opened false if its chunk is no longer wanted
local function open(world, call)
  loader.set_aside_suspended(world)
  call.thread = coroutine.running()
  -- It goes on the stack first, since that can fail and a load must not begin without an end.
  local calls = world._host_calls
  calls[#calls + 1] = call
  local ran, begun, reason = true, true, nil ---@type boolean, any, string?
  if call.x then
    ran, begun, reason = pcall(core.begin_load, world._handle, call.x, call.y, call.z)
  end
  call.open = ran and begun
  if not call.open then
    calls[#calls], call.thread = nil, nil
    if not ran then
      error(begun, 0)
    end
    check.succeeded(reason == "not_found", reason)
  end
  return call.open == true
end

--- Calls `action` as pcall does, with `call` on the world's stack meanwhile.
---@param world voxelpath.World
---@param call voxelpath.HostCall
---@param action function
---@param ... any
---@return boolean ran, any result, any message
local function run(world, call, action, ...)
  local thread = coroutine.running() or world
  local outer = world._innermost_host_call[thread]
  call.depth = (outer and outer.depth or 0) + 1
  if call.depth > MAX_DEPTH then
    check.fail("calls to `load` are past the limit of %d on nesting; keep a loader to its own chunk", MAX_DEPTH)
  end
  -- The entry is made now, so that nothing is allocated between the start of the load and the pcall.
  world._innermost_host_call[thread] = outer or false
  if not open(world, call) then
    return true
  end
  world._innermost_host_call[thread] = call
  local ran, result, message = pcall(action, ...)
  world._innermost_host_call[thread] = outer
  if call.open then
    while world._host_calls[#world._host_calls] ~= call do
      set_aside_top(world)
    end
    close_top(world, ran)
  elseif ran and call.wrote then
    check.fail(USED_WHILE_SUSPENDED)
  else
    loader.set_aside_suspended(world)
  end
  return ran, result, message
end

--- Calls a method of the store, as pcall does.
---@param world voxelpath.World
---@param method "get"|"put"
---@param key string
---@param bytes string?
---@return boolean ran, any result, any message
function loader.call_store(world, method, key, bytes)
  local store = world._store --[[@as table]]
  return run(world, {}, store[method], store, key, bytes)
end

--- Has the loader fill the chunk whose lowest cell is given.
---@param world voxelpath.World
---@param x integer
---@param y integer
---@param z integer
function loader.load(world, x, y, z)
  local min = world:_point(x, y, z)
  local max = world:_point(math.min(x + 15, LAST), math.min(y + 15, LAST), math.min(z + 15, LAST))
  -- Every field is named, so that the table is made once at its full size.
  local call = { x = x, y = y, z = z, thread = nil, open = false, wrote = false, depth = 0 }
  local ran, failure = run(world, call, world._load, world, min, max)
  if not ran and failure ~= ALREADY_LOADED then
    error(failure, 0)
  end
end

--- Must be called before each write to the world. It resumes a load that was set aside.
---@param world voxelpath.World
function loader.before_write(world)
  local call = world._innermost_host_call[coroutine.running() or world]
  if not (call and call.x) then
    return
  end
  if not call.open then
    if call.wrote then
      check.fail(USED_WHILE_SUSPENDED)
    end
    if not open(world, call) then
      error(ALREADY_LOADED)
    end
  end
  call.wrote = true
end

return loader
