-- Keeps a world within its budget, by moving chunks to its store and back.
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")
local loader = require("voxelpath._internal.loader")

---@class voxelpath.Store
---@field get fun(self: voxelpath.Store, key: string): string?, string?
---@field put fun(self: voxelpath.Store, key: string, bytes: string): boolean?, string?

local NO_STORE = "the world is over its `memory` budget, and has no `store` for cells that cannot be loaded again"

local eviction = {}

--- The store's key for the chunk whose lowest cell is given.
---@param x integer
---@param y integer
---@param z integer
---@return string
function eviction.key(x, y, z)
  return ("%d_%d_%d"):format(x, y, z)
end

--- The bytes of a stored chunk.
---@param world voxelpath.World
---@param key string
---@return string? bytes, string? message
function eviction.fetch(world, key)
  local ran, bytes, message = loader.call_store(world, "get", key)
  if ran and type(bytes) == "string" then
    return bytes
  end
  local cause = not ran and bytes or message or "it returned " .. check.show(bytes)
  return nil, ("store:get failed for chunk %s: %s"):format(key, tostring(cause))
end

--- Brings a chunk back. The call that needs it cannot go on without, so failure raises.
---@param world voxelpath.World
---@param x integer
---@param y integer
---@param z integer
function eviction.restore(world, x, y, z)
  local key, puts = eviction.key(x, y, z), world._puts
  local bytes, message = eviction.fetch(world, key)
  if not bytes then
    return check.fail("%s", message)
  elseif world._puts ~= puts then
    return -- The store yielded and the bytes may be stale. The chunk will be asked for again.
  end
  local restored, reason, cause = core.restore(world._handle, x, y, z, bytes)
  if reason == "damaged" then
    check.fail("store:get gave wrong bytes for chunk %s: %s", key, cause)
  end
  check.succeeded(restored or reason == "not_found", reason)
end

---@param world voxelpath.World
---@param x integer
---@param y integer
---@param z integer
---@return boolean? released, string? failure
local function evict(world, x, y, z)
  local key = eviction.key(x, y, z)
  -- A put that is suspended could land after a later one.
  local bytes = not world._putting[key] and core.export(world._handle, x, y, z)
  if not bytes then
    return false
  end
  world._putting[key], world._puts = true, world._puts + 1
  local entered, ran, stored, message = pcall(loader.call_store, world, "put", key, bytes)
  world._putting[key] = nil
  if not entered then
    error(ran, 0)
  end
  if not (ran and stored) then
    local cause = not ran and stored or message or "it did not return true"
    return nil, ("store:put failed for chunk %s: %s"):format(key, tostring(cause))
  end
  return core.alive(world._handle) and core.release(world._handle, x, y, z, bytes) or false
end

---@param world voxelpath.World
---@param chunks integer[]? from core.trim
---@param deadline number?
---@return string? failure
local function evict_all(world, chunks, deadline)
  if not world._store then
    return NO_STORE
  end
  while chunks do
    local progress = false
    for i = 1, #chunks, 3 do
      local released, failure = evict(world, chunks[i], chunks[i + 1], chunks[i + 2])
      if failure or not core.alive(world._handle) or (deadline and core.clock() >= deadline) then
        return failure
      end
      progress = progress or released == true
    end
    chunks = progress and core.trim(world._handle, deadline) or nil
  end
end

--- Does nothing inside a loader, whose caller may need what is in memory.
---@param world voxelpath.World
---@param deadline number? when to leave the rest for later
---@return string? failure why cells had to stay
function eviction.trim(world, deadline)
  if not world._budget or (world._host_calls[1] and loader.set_aside_suspended(world)) then
    return nil
  end
  local chunks = core.trim(world._handle, deadline)
  world._over_budget = chunks and evict_all(world, chunks, deadline)
  return world._over_budget
end

--- Frees what it can without the store, and leaves the rest to the next trim.
---@param world voxelpath.World
function eviction.trim_without_store(world)
  if world._budget and not world._host_calls[1] then
    core.trim(world._handle)
  end
end

return eviction
