-- A box of one material that is laid over the cells, and can be moved.
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")
local feature = require("voxelpath._internal.feature")
local material = require("voxelpath._internal.material")
local streaming = require("voxelpath._internal.streaming")

---@class voxelpath.Obstacle: voxelpath.Feature
---@field min voxelpath.Point
---@field max voxelpath.Point
---@field material string
local Obstacle = check.class("obstacle")

local OPTIONS = check.set("name")

local obstacle = {}

---@param world voxelpath.World
---@param min voxelpath.Position
---@param max voxelpath.Position
---@param name string its material
---@param options { name: string? }?
---@return voxelpath.Obstacle
function obstacle.new(world, min, max, name, options)
  options = check.fields(options, OPTIONS, "the obstacle")
  local record = { name = check.optional(check.name, options.name, "name"), material = material.number(world, name) }
  local fields = { name = record.name, material = name }
  fields.min, fields.max = feature.corners(world, min, max)
  local id = check.succeeded(streaming.call(world, core.obstacle_add, world._handle, min, max, record))
  return feature.view(world, Obstacle, id, fields)
end

---@param world voxelpath.World
---@param index integer
---@return number? id, table? fields
local function read(world, index)
  local id, name, min, max, number = core.obstacle_at(world._handle, index)
  return id, id and { name = name, min = min, max = max, material = world._names[number] }
end

---@param world voxelpath.World
---@return voxelpath.Obstacle[]
function obstacle.list(world)
  return feature.list(world, Obstacle, read)
end

--- Uncovers the cells beneath.
---@return boolean removed false if it was gone already
function Obstacle:remove()
  return feature.remove(self, Obstacle, core.obstacle_remove)
end

---@param min voxelpath.Position
---@param max voxelpath.Position
function Obstacle:move(min, max)
  feature.move(self, Obstacle, core.obstacle_move, min, max)
end

return obstacle
