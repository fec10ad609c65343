-- What zones, links, obstacles and pins share. The core keeps them, and each has one Lua object, for reading.
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")
local streaming = require("voxelpath._internal.streaming")

---@class voxelpath.Feature
---@field name string?
---@field _world voxelpath.World
---@field _id number

local feature = {}

--- The one object for an id, which is made from these fields if the world has none yet.
---@param world voxelpath.World
---@param class table
---@param id number
---@param fields table
---@return any
function feature.view(world, class, id, fields)
  local views = world._features[class] or {}
  fields._world, fields._id = world, id
  world._features[class], views[id] = views, views[id] or setmetatable(fields, class)
  return views[id]
end

--- All of a class, oldest first.
---@param world voxelpath.World
---@param class table
---@param read fun(world: voxelpath.World, index: integer): id: number?, fields: table? no id past the end
---@return any[]
function feature.list(world, class, read)
  local list = {}
  while true do
    local id, fields = read(world, #list)
    if not (id and fields) then
      return list
    end
    list[#list + 1] = feature.view(world, class, id, fields)
  end
end

--- The centres of a box's lowest and highest cells.
---@param world voxelpath.World
---@param min voxelpath.Position
---@param max voxelpath.Position
---@return voxelpath.Point min, voxelpath.Point max
function feature.corners(world, min, max)
  local x1, y1, z1, x2, y2, z2 = core.cell_box(world._handle, min, max)
  return world:_point(x1, y1, z1), world:_point(x2, y2, z2)
end

--- Gives one that has a box another.
---@param object voxelpath.Zone|voxelpath.Obstacle|voxelpath.Pin
---@param class table
---@param action function
---@param min voxelpath.Position
---@param max voxelpath.Position
function feature.move(object, class, action, min, max)
  check.self(object, class)
  local world = object._world
  local low, high = feature.corners(world, min, max)
  local moved, reason = streaming.call(world, action, world._handle, object._id, low, high)
  if reason == "not_found" then
    local noun = class.__name:match("%a+$")
    check.fail("the %s has been removed; add another with world:%s", noun, noun)
  end
  check.succeeded(moved, reason)
  object.min, object.max = low, high
end

---@param object voxelpath.Feature
---@param class table
---@param action function
---@return boolean removed
function feature.remove(object, class, action)
  check.self(object, class)
  local removed, reason = streaming.call(object._world, action, object._world._handle, object._id)
  check.succeeded(removed or reason == "not_found", reason)
  object._world._features[class][object._id] = nil
  return removed == true
end

return feature
