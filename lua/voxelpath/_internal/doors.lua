-- The cells of the doors that a follower has opened, until each can be shut behind it.
---@class voxelpath._Doors
---@field asked boolean the game has been told to shut the first
---@field package cells voxelpath.Edit[]
---@field package stepping number seconds for which an NPC that has arrived has been stepping clear
local Doors = {}
Doors.__index = Doors

local CLEARANCE, REACH = 1 / 64, 1.5 -- in cells
local LONGEST_STEP = 1 -- in seconds

local min, max = math.min, math.max

---@return voxelpath._Doors
function Doors.new()
  return setmetatable({ cells = {}, asked = false, stepping = 0 }, Doors)
end

---@param cell voxelpath.Edit
function Doors:opened(cell)
  for _, known in ipairs(self.cells) do
    if known.x == cell.x and known.y == cell.y and known.z == cell.z then
      return
    end
  end
  self.cells[#self.cells + 1], self.stepping = cell, 0
end

--- The cell that is to be shut next.
---@return voxelpath.Edit?
function Doors:first()
  return self.cells[1]
end

--- Forgets that cell.
function Doors:drop()
  table.remove(self.cells, 1)
  self.asked = false
end

local function spans(middle, a, b, reach)
  return middle > min(a, b) - reach and middle < max(a, b) + reach
end

-- Whether the body would come within `margin` cells of the cell, in the box between two positions of its feet.
local function meets(course, cell, margin, ax, ay, az, bx, by, bz)
  local def, unit = course.agent._def, course.unit
  local across, middle = ((def.width + 1) / 2 + margin) * unit, def.height / 2 * unit
  return spans(cell.x, ax, bx, across)
    and spans(cell.z, az, bz, across)
    and spans(cell.y - middle, ay, by, middle + (0.5 - CLEARANCE) * unit)
end

--- Whether the first cell is clear of the body, and of the move that it is making.
---@param course voxelpath._Course
---@param under_way boolean
---@return boolean
function Doors:is_clear(course, under_way, x, y, z)
  local cell = self.cells[1]
  if not under_way then
    return not meets(course, cell, self.stepping > LONGEST_STEP and -CLEARANCE or 0, x, y, z, x, y, z)
  end
  return not meets(course, cell, CLEARANCE, x, y, z, x, y, z)
    and not meets(course, cell, -CLEARANCE, course.ax, course.ay, course.az, course.bx, course.by, course.bz)
end

--- Whether the NPC has gone too far from the first cell to shut it.
---@param course voxelpath._Course
---@return boolean
function Doors:is_out_of_reach(course, x, y, z)
  return not meets(course, self.cells[1], REACH, x, y, z, x, y, z)
end

--- For an NPC that has arrived, and is not clear: whether it should go on to the very end of its path, where it is.
---@param course voxelpath._Course
---@param dt number
---@return boolean
function Doors:must_step_on(course, dt)
  local x, y, z = course.bx, course.by, course.bz
  local goes_on = self.stepping <= LONGEST_STEP and not meets(course, self.cells[1], -CLEARANCE, x, y, z, x, y, z)
  self.stepping = self.stepping + dt
  return goes_on
end

return Doors
