-- What holds an NPC up: the place that it stands on, and whether it is in the middle of a move that cannot be stopped.
local core = require("voxelpath.core")

---@class voxelpath._Footing
---@field airborne boolean the NPC has been launched on such a move, and has not come to rest
---@field package patience number
---@field package x number where it was at the last update
---@field package y number
---@field package z number
---@field package level number seconds for which its height has not changed
---@field package still number seconds for which it has not moved at all
---@field package slowed number seconds since it last got nearer to the end of the move
---@field package closest number the least distance so far to that
---@field package idle number seconds since that shrank
local Footing = {}
Footing.__index = Footing

-- In cells.
local SNAP_RADIUS = 3
local CLEARANCE = 1 / 32 -- keeps feet that rest on a cell's top out of that cell
local ON_FLOOR = 1 / 256 -- allows for a game that keeps positions as floats
local NO_MOTION = 1e-4

-- In seconds.
local AT_REST = 0.1 -- longer than a body hangs at the top of a jump
local LEAST_PATIENCE = 1
local LONGEST_FLIGHT = 10 -- without progress; a body that bobs in lava or falls through the void never lands

local abs = math.abs
local probe = { 0, 0, 0 }

-- The offsets within SNAP_RADIUS, nearest first.
local NEARBY, FACE_NEIGHBOURS = {}, 7
for square = 0, SNAP_RADIUS ^ 2 do
  for y = -SNAP_RADIUS, SNAP_RADIUS do
    for z = -SNAP_RADIUS, SNAP_RADIUS do
      for x = -SNAP_RADIUS, SNAP_RADIUS do
        NEARBY[#NEARBY + 1] = x * x + y * y + z * z == square and { x, y, z } or nil
      end
    end
  end
end

-- The position of the cell that the feet are in. A body of even width has its middle half a cell from that cell's.
local function cell_of_feet(course, x, y, z)
  return x - course.off_center, y + CLEARANCE * course.unit, z - course.off_center
end

local function center_of(course, x, y, z)
  probe[1], probe[2], probe[3] = x, y, z
  return course.world:center(course.world:cell(probe))
end

local function place_at(course, access, x, y, z)
  probe[1], probe[2], probe[3] = x, y, z
  -- A loader may use the probe too, so a call that has to load gets a position of its own.
  local found, height, _, kind = core.place_at(course.agent._profile.handle, probe)
  if height == "needs_chunks" then
    found, height, _, kind = access(course.world, core.place_at, course.agent._profile.handle, { x, y, z })
  end
  return found, height, kind
end

-- The place that holds the NPC up: at a ledge that is not the one under its middle. Returns its cell, the height of the
-- feet there and its region type; false in mid-air; and nil if that cannot be told, or it is in or on a hazard.
local function support(course, access, x, y, z)
  x, y, z = cell_of_feet(course, x, y, z)
  local center_x, center_y, center_z = center_of(course, x, y, z)
  local dx, dz = x < center_x and -course.unit or course.unit, z < center_z and -course.unit or course.unit
  local z_first = abs(z - center_z) > abs(x - center_x) and 2 or 3
  local on_hazard = false
  for corner = 1, 4 do
    local place_x = center_x + ((corner == 4 or corner == 5 - z_first) and dx or 0)
    local place_z = center_z + ((corner == 4 or corner == z_first) and dz or 0)
    local found, height, kind = place_at(course, access, place_x, center_y, place_z)
    if found then
      return place_x, center_y, place_z, height, kind
    elseif height ~= "not_found" and height ~= "bad_start" then
      return nil
    end
    on_hazard = on_hazard or corner == 1 and height == "bad_start"
  end
  if on_hazard then
    return nil
  end
  return false
end

--- Whether no place holds the NPC up. False if that cannot be told.
---@param course voxelpath._Course
---@param access voxelpath.Access
---@return boolean
function Footing.is_in_mid_air(course, access, x, y, z)
  return support(course, access, x, y, z) == false
end

--- The place that holds the NPC up; false in mid-air, and nil if that cannot be told.
---@param course voxelpath._Course
---@param access voxelpath.Access
---@return number[]|false|nil
function Footing.place(course, access, x, y, z)
  local place_x, place_y, place_z = support(course, access, x, y, z)
  return place_x and { place_x, place_y, place_z }
end

--- Where a search starts: at that place, or else at the nearest, or else at the feet. One that may escape takes only a
--- place right beside it, which no wall can part it from.
---@param course voxelpath._Course
---@param access voxelpath.Access
---@param escapes boolean?
---@return number x, number y, number z
function Footing.start(course, access, x, y, z, escapes)
  local place_x, place_y, place_z = support(course, access, x, y, z)
  if place_x and place_y and place_z then
    return place_x, place_y, place_z
  end
  local unit = course.unit
  place_x, place_y, place_z = center_of(course, cell_of_feet(course, x, y, z))
  for i = 1, escapes and FACE_NEIGHBOURS or #NEARBY do
    local by = NEARBY[i]
    local near_x, near_y, near_z = place_x + by[1] * unit, place_y + by[2] * unit, place_z + by[3] * unit
    if place_at(course, access, near_x, near_y, near_z) then
      return near_x, near_y, near_z
    end
  end
  return cell_of_feet(course, x, y, z)
end

---@param patience number
---@return voxelpath._Footing
function Footing.new(patience)
  local self = { airborne = false, patience = math.max(patience, LEAST_PATIENCE), x = 0, y = 0, z = 0 }
  self.level, self.still, self.slowed, self.closest, self.idle = 0, 0, math.huge, math.huge, 0
  return setmetatable(self, Footing)
end

--- Notes that the NPC has been told to make a move that cannot be stopped.
---@param course voxelpath._Course
function Footing:launch(course)
  if not course.launched then
    course.launched, self.slowed = true, math.huge
  elseif self.airborne then
    return
  end
  self.airborne, self.closest, self.idle = true, math.huge, 0
end

-- A jump passes the height of its end on the way up. On a stair, or in a mod's own medium, the feet rest at
-- another height than the place's.
local function is_held_up(self, course, rising, x, y, z)
  local found, _, _, height, kind = support(course, course.access, x, y, z)
  if found then
    return course.is_free(kind) or not rising and abs(y - height) <= ON_FLOOR * course.unit or self.level >= AT_REST
  end
  return found == nil and self.level >= AT_REST
end

-- A body that runs up to a ledge is still on it, but would slide off. It is worth that risk only if the move is broken.
local function is_committed(self, course, x, y, z)
  return course.launched
    and self.slowed < AT_REST
    and course:has_run_up()
    and not course:is_done(x, y, z)
    and course:check(course.access, course.to) ~= false
end

--- Takes the NPC's position on each tick.
---@param course voxelpath._Course
function Footing:update(course, x, y, z, dt)
  local least = NO_MOTION * course.unit
  self.level = abs(y - self.y) < least and self.level + dt or 0
  self.still = abs(x - self.x) + abs(y - self.y) + abs(z - self.z) < least and self.still + dt or 0
  local before = self.airborne and course:distance(self.x, self.y, self.z)
  local rising = y > self.y + least
  self.x, self.y, self.z = x, y, z
  if not self.airborne then
    return
  end
  local distance = course:distance(x, y, z)
  self.slowed = distance < before - least and 0 or self.slowed + dt
  self.idle = distance < self.closest - least and 0 or self.idle + dt
  self.closest = math.min(self.closest, distance)
  local never_lands = self.idle > self.patience + (self.still >= AT_REST and 0 or LONGEST_FLIGHT)
  self.airborne = not never_lands
    and (is_committed(self, course, x, y, z) or not is_held_up(self, course, rising, x, y, z))
end

return Footing
