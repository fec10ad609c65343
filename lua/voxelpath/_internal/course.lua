-- Where an NPC is along a path: the move that it is making, from step `from` at a to step `to` at b, and the move after
-- that, to c. Everything is kept in numbers, so that asking makes no garbage. Lengths are in the game's units.
local Line = require("voxelpath._internal.line")

---@class voxelpath._Course
---@field path voxelpath.Path
---@field unit number a cell's edge
---@field reach number
---@field step number the rise that the agent can walk up
---@field from integer
---@field to integer
---@field [string] any
local Course = {}
Course.__index = Course

-- Whether each standard action follows the ground or moves freely in y. The game alone handles any other action.
local GROUND, FREE = "ground", "free"
local MEDIUM = {}
for action in ("walk jump drop fall wade leap door dig build"):gmatch("%a+") do
  MEDIUM[action] = GROUND
end
for action in ("swim dive fly climb crawl"):gmatch("%a+") do
  MEDIUM[action] = FREE
end

-- Once their edits are made, these are plain walking.
local WALKS = { jump = true, door = true, dig = true, build = true }

-- In cells.
local HEIGHT_TOLERANCE = 1 / 32 -- heights this near are the same
local FLOOR_TOLERANCE, HOP_HEIGHT = 0.3, 0.55 -- how far below and above a floor still counts as on it
local SWIM_TOLERANCE = 0.6 -- how far a swimmer floats from where its path has it
local CUSTOM_MOVE_TOLERANCE = 0.5 -- how near the end of the game's own move is near enough
local LANDING_RADIUS = 0.7 -- within this of a leap's end, the body is over the far side
local LIFT = 1 / 16 -- how far above a step to aim when rising to it
local JUMP_HEIGHT = 1.5 -- how far a jump may rise above both ends of its move

local abs, min, max, sqrt = math.abs, math.min, math.max, math.sqrt

-- Projects the point p onto the segment from 0 to d. Returns its place as a fraction of d, and its distance from the
-- segment.
local function project(px, py, pz, dx, dy, dz)
  local square = dx * dx + dy * dy + dz * dz
  local along = square > 0 and (px * dx + py * dy + pz * dz) / square or 0
  local fraction = min(1, max(0, along))
  return along, sqrt((px - dx * fraction) ^ 2 + (py - dy * fraction) ^ 2 + (pz - dz * fraction) ^ 2)
end

-- The lines of the smoothed path that skip steps, by the step where each starts.
local function straight_lines(path, unit)
  local lines, points = {}, path:smooth()
  for i = 2, #points do
    local a, b = points[i - 1], points[i]
    lines[a.step] = b.step > a.step + 1 and Line.new(path:agent(), a, b, unit) or nil
  end
  return lines
end

local function action_of(path, i)
  local _, _, _, action = path:step(i)
  return action
end

--- Starts by heading for the path's first step.
---@param path voxelpath.Path
---@param options { reach: number, smooth: boolean }
---@param unit number
---@return voxelpath._Course
function Course.new(path, options, unit)
  local agent = path:agent()
  local self = setmetatable({ path = path, unit = unit, reach = options.reach, probe = { 0, 0, 0 } }, Course)
  self.world, self.step = agent:world(), agent:def().step * unit
  self.edits, self.next_edit = path:edits(), 1
  self.lines = options.smooth and straight_lines(path, unit) or {}
  local x, y, z = path:step(1)
  local region = agent:region_at({ x, y, z })
  self.first_action = region and MEDIUM[region.type] == FREE and region.type or "walk"
  self:begin(1, 1)
  return self
end

---@param i integer
---@return string
function Course:material_at(i)
  local probe = self.probe
  probe[1], probe[2], probe[3] = self.path:step(i)
  return self.world:get(probe)
end

-- Whether the move needs a jump. A stair is walked, however high; a diver or climber needs one only to get out, or in.
---@return boolean
function Course:needs_jump()
  local action = self.action
  if self.by - self.ay <= (action == "swim" and 0 or self.step) + HEIGHT_TOLERANCE * self.unit then
    return action == "jump"
  elseif action == "dive" or action == "climb" then
    return self:material_at(self.from) ~= self:material_at(self.to)
  end
  return WALKS[action] or action == "swim" or action == "wade"
end

---@param from integer
---@param to integer
function Course:begin(from, to)
  local path = self.path
  self.from, self.to, self.after, self.editing =
    from, to, to < #path and (self.lines[to] and self.lines[to].to or to + 1), false
  self.ax, self.ay, self.az = path:position(from)
  self.bx, self.by, self.bz = path:position(to)
  self.cx, self.cy, self.cz = path:position(self.after or to)
  self.action = to == 1 and self.first_action or action_of(path, to)
  self.next_action = self.after and action_of(path, self.after)
  self.jumps = self:needs_jump()
end

--- The edit that comes before this move, if one is left.
---@return { step: integer, action: string, x: number, y: number, z: number }|nil
function Course:edit()
  local edit = self.edits[self.next_edit]
  return edit and edit.step <= self.to and edit or nil
end

function Course:edited()
  self.next_edit, self.editing = self.next_edit + 1, true
end

--- The step from which the path has to hold. Once a move's edits are under way, they are taken as made.
---@return integer
function Course:first_checked_step()
  return self.editing and self.to or self.from
end

--- False if the move is a straight line, and something has changed on it.
---@return boolean
function Course:line_holds(x, y, z)
  local line = self.to > self.from and self.lines[self.from]
  local ax, ay, az = self.ax, self.ay, self.az
  return not line or line:holds((project(x - ax, y - ay, z - az, self.bx - ax, self.by - ay, self.bz - az)))
end

---@return boolean
function Course:stops_at_end()
  local edit = self.edits[self.next_edit]
  return not self.after or self.next_action == "leap" or (edit ~= nil and edit.step <= self.after)
end

---@return number
function Course:distance(x, y, z)
  return sqrt((x - self.bx) ^ 2 + (y - self.by) ^ 2 + (z - self.bz) ^ 2)
end

-- Whether feet that are `height` above a step are level with it, for an NPC that gets there by this action.
---@return boolean
function Course:is_level(action, height)
  local cells = height / self.unit
  if action == "swim" then
    return abs(cells) <= SWIM_TOLERANCE and (not self.jumps or cells >= -HEIGHT_TOLERANCE)
  elseif MEDIUM[action] == FREE then
    return abs(height) <= self.reach
  end
  -- A plunge ends far under water, and there is no taking off or building from mid-air.
  local stops = self:stops_at_end()
  return (cells >= -FLOOR_TOLERANCE or (action == "fall" and not stops))
    and cells <= (stops and FLOOR_TOLERANCE or HOP_HEIGHT)
end

-- Whether the NPC is already on the line of the next move, as after overshooting. A move that turns back does not
-- count: its line runs over the one before.
---@return boolean
function Course:is_beyond(x, y, z)
  local medium = MEDIUM[self.next_action]
  local dx, dy, dz = self.cx - self.bx, self.cy - self.by, self.cz - self.bz
  if not medium or self:stops_at_end() or dx * (self.bx - self.ax) + dz * (self.bz - self.az) < 0 then
    return false
  end
  local height = y - self.by
  if medium == FREE and self.next_action ~= "swim" then
    local along, aside = project(x - self.bx, height, z - self.bz, dx, dy, dz)
    return along > 0 and (aside <= self.reach or along > 1 and self:is_ahead(x, y, z))
  end
  local along, aside = project(x - self.bx, 0, z - self.bz, dx, 0, dz)
  local off_level = height - min(max(height, min(0, dy)), max(0, dy))
  return along > 0
    and (aside <= self.reach or along > 1 and self:is_ahead(x, y, z))
    and self:is_level(self.action, off_level)
end

-- Whether this move and the next make one straight line, and the NPC is on it, however far along.
---@return boolean
function Course:is_ahead(x, y, z)
  local dx, dy, dz = self.cx - self.bx, self.cy - self.by, self.cz - self.bz
  local turn = abs(self.bx - self.ax - dx) + abs(self.by - self.ay - dy) + abs(self.bz - self.az - dz)
  local free = MEDIUM[self.action] == FREE and self.action ~= "swim"
  if turn > HEIGHT_TOLERANCE * self.unit or self.action ~= self.next_action or not (free or dy == 0) then
    return false
  end
  local _, aside = project(x - self.ax, free and y - self.ay or 0, z - self.az, 3 * dx, 3 * dy, 3 * dz)
  return aside <= self.reach
end

--- Whether the move is over.
---@return boolean
function Course:is_done(x, y, z)
  if self:edit() then
    return false
  elseif not MEDIUM[self.action] then
    return self:distance(x, y, z) <= max(self.reach, CUSTOM_MOVE_TOLERANCE * self.unit)
  end
  local near = (x - self.bx) ^ 2 + (z - self.bz) ^ 2 <= self.reach ^ 2
  return near and self:is_level(self.action, y - self.by) or self:is_beyond(x, y, z)
end

--- How far the NPC is from the space that its move uses.
---@return number
function Course:deviation(x, y, z)
  if not MEDIUM[self.action] then
    return 0
  end
  local _, aside = project(x - self.ax, 0, z - self.az, self.bx - self.ax, 0, self.bz - self.az)
  local apex = MEDIUM[self.action] == GROUND and JUMP_HEIGHT * self.unit or 0
  return max(aside, min(self.ay, self.by) - y, y - max(self.ay, self.by) - apex)
end

---@return string
function Course:action_now(x, y, z)
  local action = self.action
  local too_low = self.jumps and self.by - HEIGHT_TOLERANCE * self.unit
    or MEDIUM[action] == GROUND and min(self.ay, self.by) - self.step - HEIGHT_TOLERANCE * self.unit
  if too_low and y < too_low then
    return "jump"
  elseif action == "leap" and (x - self.bx) ^ 2 + (z - self.bz) ^ 2 < (LANDING_RADIUS * self.unit) ^ 2 then
    return "walk"
  end
  return WALKS[action] and "walk" or action
end

--- Where to go, and how. On a straight run it looks a step further, so that the NPC does not slow down at each one.
---@return number x, number y, number z, string action
function Course:steer(x, y, z)
  local action = self:action_now(x, y, z)
  -- Steering straight at a ledge from just below it, the feet would near its top for ever and never clear it.
  local lift = MEDIUM[action] == FREE and y < self.by and LIFT * self.unit or 0
  if MEDIUM[action] and action ~= "jump" and not self:stops_at_end() and self:is_ahead(x, y, z) then
    return self.cx, self.cy + lift, self.cz, action
  end
  return self.bx, self.by + lift, self.bz, action
end

--- Whether the next edit puts a block where the feet are.
---@return boolean
function Course:is_pillar()
  return self:edit().action == "place" and self.ax == self.bx and self.az == self.bz
end

--- Where the NPC must go before it can make the next edit; nothing if it is there.
---@return number|nil x, number|nil y, number|nil z, string|nil action
function Course:approach(x, y, z)
  if (x - self.ax) ^ 2 + (z - self.az) ^ 2 > (self.reach + CUSTOM_MOVE_TOLERANCE * self.unit) ^ 2 then
    return self.ax, self.ay, self.az, "walk"
  end
  if self:is_pillar() and y < self.by then
    return self.bx, self.by, self.bz, "jump"
  end
end

return Course
