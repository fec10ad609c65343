-- A way over regions, whose cells are searched one leg at a time.
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")
local extras = require("voxelpath._internal.extras")
local query = require("voxelpath._internal.query")

---@class voxelpath.RoutePoint: voxelpath.Point
---@field type string? the region's type; the two ends have none

---@class voxelpath.Route
---@field cost number
---@field partial boolean
---@field goal integer? which of the goals it reaches
---@field target voxelpath.Point? the block that its goal meets
---@field package _entries voxelpath.Path the start, the cell where each region is entered, and the end
local Route = check.class("route")

local route = {}

--- Takes the results of a search, and returns them with a route in the place of the path.
---@param entries voxelpath.Path?
---@param ... any
---@return voxelpath.Route?, voxelpath.Reason?, voxelpath.Detail?
function route.of(entries, ...)
  if not entries then
    return nil, ...
  end
  local fields = { cost = entries.cost, partial = entries.partial, goal = entries.goal, _entries = entries }
  fields.target = entries.target
  return setmetatable(fields, Route), ...
end

--- The start, the centre of each region that it enters, and the end.
---@return voxelpath.RoutePoint[]
function Route:points()
  check.self(self, Route)
  local agent, points = self._entries:agent(), {}
  for i, step in ipairs(self._entries:points()) do
    local region = i > 1 and i < #self._entries and agent:region_at(step) or nil
    local at = region and region.center or step
    points[i] = { x = at.x, y = at.y, z = at.z, type = region and region.type }
  end
  return points
end

--- One fewer than its points.
---@return integer
function Route:legs()
  check.self(self, Route)
  return #self._entries - 1
end

--- The path into the region of point i + 1, or to the end.
---@param i integer
---@param from voxelpath.Position? where the NPC is; default: where the leg before it ends
---@return voxelpath.Path?, voxelpath.Reason?, voxelpath.Detail?
function Route:leg(i, from)
  check.self(self, Route)
  local entries = self._entries
  check.integer(i, "the leg", 1, #entries - 1)
  local x, y, z = entries:step(i + 1)
  local record = query.with(core.path_query(entries), {
    goals = { { x, y, z } },
    ask = false,
    owners = false,
    partial = false,
    journey = false,
  })
  record.extras = record.extras and extras.without(record.extras, "round_trip")
  if from == nil then
    x, y, z = entries:step(i)
    from = { x, y, z }
  end
  return query.ask(record, from)
end

return route
