-- A path over cells. Paths are userdata that the core makes, and this file fills in their metatable.
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")
local query = require("voxelpath._internal.query")
local repair = require("voxelpath._internal.repair")
local streaming = require("voxelpath._internal.streaming")
local watch = require("voxelpath._internal.watch")

---@class voxelpath.Step: voxelpath.Point
---@field action string

---@class voxelpath.Bend: voxelpath.Step
---@field step integer which step of the path it is

---@class voxelpath.Edit: voxelpath.Point
---@field step integer the edit comes before the move that ends here
---@field action voxelpath.EditAction

---@class voxelpath.Path
---@field cost number the sum of its moves' costs
---@field partial boolean
---@field goal integer? which of the goals it reaches
---@field target voxelpath.Point? the block that a material, touch or reach goal met
---@operator len: integer
local Path = {}

local COLLAPSE_OPTIONS, AXES = check.set("axes"), check.set("xyz xz")

--- The cell where a move ends, and its action. Step 1 is the start.
---@type fun(self: voxelpath.Path, i: integer): x: number, y: number, z: number, action: string
Path.step = core.path_step

--- Where the middle of the feet really is at a step.
---@type fun(self: voxelpath.Path, i: integer): x: number, y: number, z: number
Path.position = core.path_position

--- What to dig, place or open, in order.
---@type fun(self: voxelpath.Path): voxelpath.Edit[]
Path.edits = core.path_edits

---@param path voxelpath.Path
---@param i integer
---@return voxelpath.Step
local function point(path, i)
  local x, y, z, action = core.path_step(path, i)
  return { x = x, y = y, z = z, action = action }
end

---@return voxelpath.Step[]
function Path:points()
  local points = {}
  for i = 1, core.path_length(self) do
    points[i] = point(self, i)
  end
  return points
end

--- Whether the move after a step differs in direction or action from the one before it.
---@param path voxelpath.Path
---@param i integer
---@return boolean
local function turns_at(path, i)
  local x0, y0, z0 = core.path_cell(path, i - 1)
  local x1, y1, z1 = core.path_cell(path, i)
  local x2, y2, z2 = core.path_cell(path, i + 1)
  local ax, ay, az, bx, by, bz = x1 - x0, y1 - y0, z1 - z0, x2 - x1, y2 - y1, z2 - z1
  local straight = ay * bz == az * by and az * bx == ax * bz and ax * by == ay * bx and ax * bx + ay * by + az * bz > 0
  return not straight or select(4, core.path_step(path, i)) ~= select(4, core.path_step(path, i + 1))
end

--- A test like turns_at, for the map alone. It must be asked about each step in turn: a move straight up or down has
--- no direction there, and keeps the one before it.
---@param path voxelpath.Path
---@return fun(path: voxelpath.Path, i: integer): boolean
local function turns_on_map(path)
  local function heading(i)
    local x0, _, z0 = core.path_cell(path, i)
    local x1, _, z1 = core.path_cell(path, i + 1)
    return x1 - x0, z1 - z0
  end
  local ax, az
  return function(_, i)
    if not ax then
      ax, az = heading(i - 1)
    end
    local bx, bz = heading(i)
    if bx == 0 and bz == 0 then
      return false
    end
    local turns = ax * bz ~= az * bx or ax * bx + az * bz < 0
    ax, az = bx, bz
    return turns
  end
end

--- Only the ends, and the steps after which direction or action changes; with the axes "xz", the direction on the map.
---@param options { axes: "xyz"|"xz"? }?
---@return voxelpath.Bend[]
function Path:collapse(options)
  local axes = check.optional(check.choice, check.fields(options, COLLAPSE_OPTIONS, "the options").axes, "axes", AXES)
  local turns = axes == "xz" and turns_on_map(self) or turns_at
  local points, length = {}, core.path_length(self)
  for i = 1, length do
    if i == 1 or i == length or turns(self, i) then
      local x, y, z, action = core.path_step(self, i)
      points[#points + 1] = { x = x, y = y, z = z, action = action, step = i }
    end
  end
  return points
end

--- The ends of straight lines at any angle, as real positions of the middle of the feet.
---@return voxelpath.Bend[]
function Path:smooth()
  local points = {}
  local world = Path.agent(self)._world
  for i, step in ipairs(check.succeeded(streaming.call(world, core.stretch_smooth, self, 1, #self))) do
    local x, y, z = core.path_position(self, step)
    points[i] = { x = x, y = y, z = z, action = select(4, core.path_step(self, step)), step = step }
  end
  return points
end

---@return voxelpath.Agent
function Path:agent()
  return core.path_query(self).agent
end

--- Whether it can still be followed from a step, with its edits up to there taken as made.
---@param i integer? default 1
---@return boolean? valid, integer|"no_memory"? broken the first broken step
function Path:valid(i)
  local valid, broken = core.path_check(self, i)
  if valid then
    return true
  end
  local world = Path.agent(self)._world
  if world._streams then
    valid, broken = streaming.call(world, core.path_check, self, i)
  end
  if valid then
    return true
  end
  return valid, broken
end

--- Repairs the path in place. Step `i` becomes step 1.
---@param i integer? default 1
---@return true? done, voxelpath.Reason? reason, voxelpath.Detail? detail
function Path:repair(i)
  i = i == nil and 1 or i --[[@as integer]]
  local watches = Path.agent(self)._world._watches
  local done, reason, detail = repair.run(self, i)
  if done then
    watch.repaired(watches, self)
  end
  return query.results(done, reason, detail)
end

--- Has world:broken_paths report this path when it breaks at or after a step.
---@param i integer? default 1
---@return voxelpath.Path self
function Path:watch(i)
  i = i == nil and 1 or i --[[@as integer]]
  core.path_cell(self, i)
  watch.add(Path.agent(self)._world._watches, self, i)
  return self
end

function Path:unwatch()
  watch.remove(Path.agent(self)._world._watches, self)
end

local metatable = core.path_metatable
metatable.__name = "voxelpath.path"
metatable.__len = core.path_length

function metatable.__index(path, key)
  local method = Path[key]
  if key == "target" then
    return core.path_target(path)
  elseif method or (key ~= "cost" and key ~= "partial" and key ~= "goal") then
    return method
  end
  local cost, partial, goal = core.path_summary(path)
  if key == "cost" then
    return cost
  elseif key == "partial" then
    return partial
  end
  local owners = core.path_query(path).owners
  return not partial and (owners and owners[goal] or goal) or nil
end

function metatable.__tostring(path)
  return core.alive(path) and ("voxelpath.path: %d steps, cost %.2f"):format(#path, path.cost)
    or "voxelpath.path: closed"
end

return Path
