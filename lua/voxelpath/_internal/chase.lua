-- Decides when a moving target is worth a new search. From afar, a path to where it was is nearly as good as one to
-- where it is, so it may stray by a share of its distance.
local core = require("voxelpath.core")

---@class voxelpath._Chase
---@field target number[] where it is now
---@field package aim number[] where it was when it was last searched for
local Chase = {}
Chase.__index = Chase

local SHARE = 0.25
local LEAST_DRIFT = 1 -- in cells
local LAST_STEPS = 2 -- on these any move of the target counts, so that the NPC need not stop for the answer

---@param path voxelpath.Path the one that the NPC is on
---@return voxelpath._Chase
function Chase.new(path)
  local x, y, z = path:step(#path)
  return setmetatable({ target = { x, y, z }, aim = { x, y, z } }, Chase)
end

local function distance(point, x, y, z)
  return math.sqrt((point[1] - x) ^ 2 + (point[2] - y) ^ 2 + (point[3] - z) ^ 2)
end

--- Whether a search would pay.
---@param course voxelpath._Course
---@param at_end boolean the NPC has got as far as the course leads
---@return boolean
function Chase:is_stale(course, at_end, x, y, z)
  local world, aim, target = course.world._handle, self.aim, self.target
  local aim_x, aim_y, aim_z = core.cell(world, aim)
  local target_x, target_y, target_z = core.cell(world, target)
  if aim_x == target_x and aim_y == target_y and aim_z == target_z then
    return false
  end
  local allowed = math.max(LEAST_DRIFT * course.unit, SHARE * distance(target, x, y, z))
  return at_end or #course.path - course.from <= LAST_STEPS or distance(target, aim[1], aim[2], aim[3]) > allowed
end

--- The goal for a search that is about to start.
---@return number[]
function Chase:take_aim()
  self.aim = { self.target[1], self.target[2], self.target[3] }
  return self.aim
end

return Chase
