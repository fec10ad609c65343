-- A box whose chunks stay in memory, whatever the budget.
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")
local feature = require("voxelpath._internal.feature")
local streaming = require("voxelpath._internal.streaming")

---@class voxelpath.Pin: voxelpath.Feature
---@field min voxelpath.Point
---@field max voxelpath.Point
local Pin = check.class("pin")

local pin = {}

---@param world voxelpath.World
---@param min voxelpath.Position
---@param max voxelpath.Position
---@return voxelpath.Pin
function pin.new(world, min, max)
  local low, high = feature.corners(world, min, max)
  local id = check.succeeded(streaming.call(world, core.pin_add, world._handle, low, high))
  return feature.view(world, Pin, id, { min = low, max = high })
end

--- Loads the new box, and lets go of what only the old one touched.
---@param min voxelpath.Position
---@param max voxelpath.Position
function Pin:move(min, max)
  feature.move(self, Pin, core.pin_move, min, max)
end

---@return boolean removed false if it was gone already
function Pin:remove()
  return feature.remove(self, Pin, core.pin_remove)
end

return pin
