-- Makes a call to the core, serves the chunks that it lacks, and makes it again.
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")
local eviction = require("voxelpath._internal.eviction")
local loader = require("voxelpath._internal.loader")

--- How often one call may ask for one chunk before trimming stops, and before it is given up.
local TRIMMED_REPEATS, MAX_REPEATS = 2, 64

local streaming = {}

--- Starts a call: unless it comes from a loader, chunks that were declined will be asked for again.
---@param world voxelpath.World
function streaming.begin(world)
  if not (world._host_calls[1] and loader.set_aside_suspended(world)) and world._may_have_declined then
    world._may_have_declined = core.next_round(world._handle)
  end
end

--- Loads or restores the chunks that the core last asked for: at least one, and more until the deadline.
---@param world voxelpath.World
---@param wanted (integer|boolean)[] from core.wanted
---@param deadline number?
function streaming.serve(world, wanted, deadline)
  for i = 1, #wanted, 4 do
    local serve = wanted[i + 3] and eviction.restore or loader.load
    serve(world, wanted[i] --[[@as integer]], wanted[i + 1] --[[@as integer]], wanted[i + 2] --[[@as integer]])
    if deadline and core.clock() >= deadline then
      return
    end
  end
end

--- Serves one round of a call. `asked` counts the requests for each chunk, so that one that is dropped again each time
--- cannot hang the call.
---@param world voxelpath.World
---@param asked table<string, integer>
---@param may_trim boolean?
local function serve_round(world, asked, may_trim)
  local wanted = core.wanted(world._handle)
  local key = table.concat(wanted, " ", 1, math.min(#wanted, 3))
  asked[key] = (asked[key] or 0) + 1
  if asked[key] > MAX_REPEATS then
    check.fail("the chunk at (%s) was loaded %d times in one call; does `load` unload others?", key, MAX_REPEATS)
  elseif may_trim and asked[key] <= TRIMMED_REPEATS then
    eviction.trim(world)
  end
  streaming.serve(world, wanted)
end

--- Calls a function of the core until it has the chunks that it needs.
---@param world voxelpath.World
---@param action function
---@return any, any, any, any
function streaming.supply(world, action, a, b, c, d, e)
  local asked
  local first, second, third, fourth = action(a, b, c, d, e)
  while first == nil and second == "needs_chunks" do
    asked = asked or {}
    serve_round(world, asked)
    first, second, third, fourth = action(a, b, c, d, e)
  end
  return first, second, third, fourth
end

--- The same as a call of its own, which then trims the world.
---@param world voxelpath.World
---@param action function
---@return any, any, any, any
function streaming.call(world, action, a, b, c, d, e)
  if not world._streams then
    return action(a, b, c, d, e)
  end
  streaming.begin(world)
  local first, second, third, fourth = streaming.supply(world, action, a, b, c, d, e)
  eviction.trim(world)
  return first, second, third, fourth
end

--- The same for a function that writes cells.
---@param world voxelpath.World
---@param action function
---@return boolean? done, string? reason, any detail
function streaming.edit(world, action, a, b, c, d)
  if not world._streams then
    return action(world._handle, a, b, c, d)
  end
  streaming.begin(world)
  loader.before_write(world)
  local asked
  local done, reason, detail = action(world._handle, a, b, c, d)
  while reason == "needs_chunks" do
    asked = asked or {}
    serve_round(world, asked)
    loader.before_write(world)
    done, reason, detail = action(world._handle, a, b, c, d)
  end
  local failure = eviction.trim(world)
  if done and failure then
    return false, "over_budget", failure
  end
  return done, reason, detail
end

--- Runs a search that has been found to need chunks, within the budget all the way.
---@param world voxelpath.World
---@param agent userdata
---@param from voxelpath.Position
---@param query voxelpath.Query
---@param search userdata? the search that found so, if the core has kept it
---@return any result, string? reason, any detail
function streaming.search(world, agent, from, query, search)
  local asked = {}
  local result, reason, detail
  repeat
    local set_aside = world._loads_set_aside
    if search then
      serve_round(world, asked, true)
    else
      search, reason = core.search(agent, from, query)
      if not search then
        return nil, reason
      end
    end
    while select(2, core.run(search)) == "needs_chunks" do
      serve_round(world, asked, true)
    end
    result, reason, detail = core.answer(search, query)
    core.free(search)
    search = nil
  -- If a load was set aside meanwhile, the search saw its chunk as declined, and may have gone around it.
  until set_aside == world._loads_set_aside
  return result, reason, detail
end

--- Prepares a box. It trims only after progress, since a trim could otherwise drop the chunks that it is waiting for.
---@param world voxelpath.World
---@param agent userdata
---@param min voxelpath.Position
---@param max voxelpath.Position
---@return true? done, string? reason
function streaming.prepare(world, agent, min, max)
  streaming.begin(world)
  local asked, before = {}, 0
  local done, reason, progress = core.prepare(agent, min, max, 0)
  while reason == "needs_chunks" do
    asked = progress > before and {} or asked
    serve_round(world, asked, progress > before)
    before = progress
    done, reason, progress = core.prepare(agent, min, max, progress)
  end
  eviction.trim(world)
  if done then
    return true
  end
  return nil, reason --[[@as string]]
end

return streaming
