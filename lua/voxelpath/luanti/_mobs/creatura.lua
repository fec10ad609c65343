-- Paths for creatura. Its mobs ask again in each step until they get one, so these are searched as jobs.
local body = require("voxelpath.luanti._mobs.body")

local creatura = {}

local DETOUR = 24 -- cells beyond the box around both ends
local MOVED = 3 -- nodes by which either end may move before the search is of no use
local LIFT = 0.1 -- keeps a point in the cell of the feet

local function every_cell(path)
  local points = {}
  for i = 1, #path do
    local x, _, z = path:position(i)
    points[i] = vector.new(x, select(2, path:step(i)), z)
  end
  return points
end

local function straight_lines(path)
  local points = {}
  for i, bend in ipairs(path:smooth()) do
    points[i] = vector.new(bend.x, bend.y + LIFT, bend.z)
  end
  return points
end

-- A mob says how it moves by the function that it gives for a cell's neighbours.
local function capabilities_by_function(pathfinder)
  local by_function = {}
  for name, can in pairs({ fly = { "fly" }, swim = { "dive" }, climb = { "walk", "fall", "crawl" } }) do
    by_function[pathfinder["get_neighbors_" .. name] or name] = can
  end
  return by_function
end

local function replace(pathfinder, name, agent_of, points_of)
  local original, by_function = pathfinder[name], capabilities_by_function(pathfinder)
  local pending = setmetatable({}, { __mode = "k" })
  pathfinder[name] = function(mob, from, to, neighbours)
    if neighbours and not by_function[neighbours] then
      return original(mob, from, to, neighbours)
    end
    local search = pending[mob]
    if search and math.max(vector.distance(from, search.from), vector.distance(to, search.to)) <= MOVED then
      local path, reason = search.job:result()
      pending[mob] = reason == "pending" and search or nil
      return path and points_of(path)
    elseif search then
      search.job:cancel()
    end
    local agent = agent_of(mob, { can = by_function[neighbours] or { "walk", "fall" }, fall = mob.max_fall })
    local options = { snap = math.ceil(agent._def.width) + 1, within = body.box_around(from, to, DETOUR) }
    from, to = vector.new(from.x, from.y, from.z), vector.new(to.x, to.y, to.z)
    pending[mob] = { from = from, to = to, job = agent:request(vector.new(from.x, from.y + LIFT, from.z), to, options) }
    return nil
  end
end

--- Returns whether creatura is there.
---@param agent_of function from `body.agents`
---@return boolean
function creatura.take_over(agent_of)
  local library = rawget(_G, "creatura")
  local pathfinder = type(library) == "table" and library.pathfinder
  if not (pathfinder and pathfinder.find_path) then
    return false
  end
  replace(pathfinder, "find_path", agent_of, every_cell)
  replace(pathfinder, "find_path_theta", agent_of, straight_lines)
  return true
end

return creatura
