-- Tells which held paths an edit has broken. Watching a path does not keep it alive.
local core = require("voxelpath.core")
local pairs = require("voxelpath._internal.keys").pairs

---@class voxelpath.Watches
---@field paths table<integer, voxelpath.Path> weak, by a number that grows
---@field states table<voxelpath.Path, { number: integer, from: integer, reported: boolean? }> weak
---@field count integer
---@field changes number? the world's count when all were last checked

local watch = {}

---@return voxelpath.Watches
function watch.new()
  return { paths = setmetatable({}, { __mode = "v" }), states = setmetatable({}, { __mode = "k" }), count = 0 }
end

---@param watches voxelpath.Watches
---@param path voxelpath.Path
---@param from integer
function watch.add(watches, path, from)
  local state = watches.states[path]
  if not state then
    watches.count = watches.count + 1
    state = { number = watches.count }
    watches.paths[state.number], watches.states[path], watches.changes = path, state, nil
  elseif from < state.from or state.reported then
    watches.changes = nil
  end
  state.from = from
end

---@param watches voxelpath.Watches
---@param path voxelpath.Path
function watch.remove(watches, path)
  local state = watches.states[path]
  if state then
    watches.paths[state.number], watches.states[path] = nil, nil
  end
end

--- A repaired path is whole again, from its new first step.
---@param watches voxelpath.Watches
---@param path voxelpath.Path
function watch.repaired(watches, path)
  local state = watches.states[path]
  if state then
    state.from, state.reported = 1, nil
  end
end

--- The paths that have broken since they were last seen whole, in the order in which they were watched.
---@param world voxelpath.World
---@return voxelpath.Path[]
function watch.broken(world)
  local watches, changes = world._watches, core.activity(world._handle)
  local numbers, broken, states = {}, {}, {}
  if changes == watches.changes then
    return broken
  end
  -- A check may call the loader, which may watch more paths or raise.
  for number in pairs(watches.paths) do
    numbers[#numbers + 1] = number
  end
  table.sort(numbers)
  local count = watches.count
  for _, number in ipairs(numbers) do
    local path = watches.paths[number]
    local state = path and core.alive(path) and watches.states[path]
    if state and path:valid(state.from) then
      state.reported = nil
    elseif state and not state.reported then
      broken[#broken + 1], states[#states + 1] = path, state
    end
  end
  for _, state in ipairs(states) do
    state.reported = true
  end
  watches.changes = count == watches.count and changes or nil
  return broken
end

return watch
