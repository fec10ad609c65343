-- Runs the host's loader and store, which may raise, yield or call back into the world.
--
-- The core wants loads to end in reverse order, and takes every write to a loading chunk for its contents. Coroutines
-- respect neither. So when the world is used while a loader is suspended, that load is set aside, and it begins anew
-- at the loader's first write.
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")

--- One run of the loader, for a chunk, or of the store, for none.
---@class voxelpath.Visit
---@field x integer?
---@field y integer?
---@field z integer?
---@field thread thread? while it is open; nil also for Lua 5.1's main thread
---@field open boolean? whether it is in the world's stack of visits
---@field wrote boolean?
---@field depth integer?

local MAX_DEPTH = 32
--- Stops a loader whose chunk was loaded by another while it was suspended.
local OVERTAKEN = {}
local SPOILED = "the world was used while `load` was suspended halfway; yield only before its first write"

local loader = {}

---@param world voxelpath.World
---@param keep boolean
local function close_top(world, keep)
  local visit = table.remove(world._visits)
  visit.open, visit.thread = false, nil
  if visit.x and core.alive(world._handle) then
    check.made(core.end_load(world._handle, visit.x, visit.y, visit.z, keep))
  end
end

--- To searches that are under way the chunk is then declined, so they are told by a count.
---@param world voxelpath.World
local function set_aside_top(world)
  local loading = world._visits[#world._visits].x ~= nil
  close_top(world, false)
  if loading and core.alive(world._handle) then
    world._set_aside = world._set_aside + 1
    core.next_round(world._handle)
  end
end

--- Sets aside the visits of suspended coroutines.
---@param world voxelpath.World
---@return boolean inside whether the caller is still inside one
function loader.settle(world)
  local visits = world._visits
  while visits[1] do
    local thread = visits[#visits].thread
    local status = thread and coroutine.status(thread)
    if status ~= "suspended" and status ~= "dead" then
      return true
    end
    set_aside_top(world)
  end
  return false
end

---@param world voxelpath.World
---@param visit voxelpath.Visit
---@return boolean opened false if its chunk is no longer wanted
local function open(world, visit)
  loader.settle(world)
  visit.thread = coroutine.running()
  -- It goes on the stack first, since that can fail and a load must not begin without an end.
  local visits = world._visits
  visits[#visits + 1] = visit
  local ran, begun, reason = true, true, nil ---@type boolean, any, string?
  if visit.x then
    ran, begun, reason = pcall(core.begin_load, world._handle, visit.x, visit.y, visit.z)
  end
  visit.open = ran and begun
  if not visit.open then
    visits[#visits], visit.thread = nil, nil
    if not ran then
      error(begun, 0)
    end
    check.made(reason == "not_found", reason)
  end
  return visit.open == true
end

--- Calls `action` as pcall does, inside a visit.
---@param world voxelpath.World
---@param visit voxelpath.Visit
---@param action function
---@param ... any
---@return boolean ran, any result, any message
local function run(world, visit, action, ...)
  local thread = coroutine.running() or world
  local outer = world._visiting[thread]
  visit.depth = (outer and outer.depth or 0) + 1
  if visit.depth > MAX_DEPTH then
    check.fail("calls to `load` are past the limit of %d on nesting; keep a loader to its own chunk", MAX_DEPTH)
  end
  world._visiting[thread] = outer or false -- so that nothing is allocated between the load's begin and the pcall
  if not open(world, visit) then
    return true
  end
  world._visiting[thread] = visit
  local ran, result, message = pcall(action, ...)
  world._visiting[thread] = outer
  if visit.open then
    while world._visits[#world._visits] ~= visit do
      set_aside_top(world)
    end
    close_top(world, ran)
  elseif ran and visit.wrote then
    check.fail(SPOILED)
  else
    loader.settle(world)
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
  local last = core.limits.coordinate
  local max = world:_point(math.min(x + 15, last), math.min(y + 15, last), math.min(z + 15, last))
  local ran, failure = run(world, { x = x, y = y, z = z }, world._load, world, world:_point(x, y, z), max)
  if not ran and failure ~= OVERTAKEN then
    error(failure, 0)
  end
end

--- Comes before each write to the world, to take up a load that was set aside.
---@param world voxelpath.World
function loader.before_write(world)
  local visit = world._visiting[coroutine.running() or world]
  if not (visit and visit.x) then
    return
  end
  if not visit.open then
    if visit.wrote then
      check.fail(SPOILED)
    end
    if not open(world, visit) then
      error(OVERTAKEN)
    end
  end
  visit.wrote = true
end

return loader
