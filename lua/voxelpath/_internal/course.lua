-- Where an NPC is along a path: the move that it is making, from step `from` at a to step `to` at b, and the move after
-- that, to c. Everything is kept in numbers, so that asking makes no garbage. Lengths are in the game's units.
local Line = require("voxelpath._internal.line")
local core = require("voxelpath.core")

---@class voxelpath._Course
---@field path voxelpath.Path nil until it is started
---@field unit number a cell's edge
---@field off_center number how far the middle of the body is from that of its cell, in x and z
---@field reach number
---@field step number the rise that the agent can walk up
---@field from integer
---@field to integer
---@field access voxelpath.Access how the follower's update reads cells
---@field placed integer blocks that the NPC has placed on this trip
---@field line voxelpath._Line|false the move, if it is a straight line that skips steps
---@field launched boolean the NPC has been told to leave the ground on this move
---@field exact boolean the move ends off the middle of a cell, in a gap or on an edge
---@field hangs boolean it is a fall from the side of a ladder
---@field halts boolean the next move is not to be begun for now
---@field [string] any
local Course = {}
Course.__index = Course

-- Whether each standard action follows the ground or moves freely in y. The game alone handles any other action.
local GROUND, FREE = "ground", "free"
local MEDIUM = {}
for action in ("walk jump drop fall wade leap door dig build"):gmatch("%a+") do
  MEDIUM[action] = GROUND
end
--- The region types that hold a body at any height, and the actions that the opposite move may undo.
Course.FLOATING = { "swim", "dive", "fly", "climb", "crawl", "crawl_wet" }
Course.REVERSIBLE = { "walk", "jump", "drop", "wade" }
for _, action in ipairs(Course.FLOATING) do
  MEDIUM[action], Course.REVERSIBLE[#Course.REVERSIBLE + 1] = FREE, action
end

-- Once their edits are made, these are plain walking.
local WALKS = { jump = true, door = true, dig = true, build = true }
-- These leave the ground at its edge.
local OFF_A_LEDGE = { leap = true, fall = true, drop = true }

-- In cells.
local HEIGHT_TOLERANCE = 1 / 32 -- heights this near are the same
local FLOOR_TOLERANCE, HOP_HEIGHT = 0.3, 0.55 -- how far below and above a floor still counts as on it
local SWIM_TOLERANCE = 0.6 -- how far a swimmer floats from where its path has it
local CUSTOM_MOVE_TOLERANCE = 0.5 -- how near the end of the game's own move is near enough
local LANDING_RADIUS = 0.7 -- within this of a leap's end, the body is over the far side
local BREAK_MARGIN = 2 -- how near a broken step a straight line is followed
local EXACT_REACH = 1 / 14 -- how near a step counts that is off the middle of its cell, as on a rim
local LIFT = 1 / 16 -- how far above a step to aim when rising to it
local JUMP_HEIGHT = 1.5 -- how far a jump may rise above both ends of its move
local SIZE_TOLERANCE = 1e-6 -- as an agent's width is rounded

local NONE = {} -- never written to

local abs, min, max, sqrt = math.abs, math.min, math.max, math.sqrt

-- Projects the point p onto the segment from 0 to d. Returns its place as a fraction of d, and its distance from the
-- segment.
local function project(px, py, pz, dx, dy, dz)
  local square = dx * dx + dy * dy + dz * dz
  local along = square > 0 and (px * dx + py * dy + pz * dz) / square or 0
  local fraction = min(1, max(0, along))
  return along, sqrt((px - dx * fraction) ^ 2 + (py - dy * fraction) ^ 2 + (pz - dz * fraction) ^ 2)
end

local function action_of(path, i)
  local _, _, _, action = path:step(i)
  return action
end

--- Whether a region type holds the body at any height.
---@param kind string?
---@return boolean
function Course.is_free(kind)
  return MEDIUM[kind] == FREE
end

--- A course that has no path yet.
---@param agent voxelpath.Agent
---@param reach number
---@param unit number
---@param access voxelpath.Access
---@return voxelpath._Course
function Course.new(agent, reach, unit, access)
  local self = { agent = agent, world = agent:world(), unit = unit, reach = reach, access = access }
  self.step, self.probe, self.placed = agent._def.step * unit, { 0, 0, 0 }, 0
  self.off_center = math.ceil(agent._def.width - SIZE_TOLERANCE) % 2 == 0 and unit / 2 or 0
  self.edits, self.next_edit, self.lines = NONE, 1, NONE
  return setmetatable(self, Course)
end

local function next_of_trip(self, path)
  local new = Course.new(path:agent(), self.reach, self.unit, self.access)
  new.placed = self.placed
  return new
end

--- Starts by heading for a path's first step.
---@param path voxelpath.Path
---@param may_edit boolean false if the path is known to have no edits
---@return voxelpath._Course self
function Course:start(path, may_edit)
  local probe = self.probe
  self.path, self.edits, self.next_edit, self.lines = path, may_edit and path:edits() or NONE, 1, NONE
  probe[1], probe[2], probe[3] = path:step(1)
  local _, _, _, kind = self.access(self.world, core.place_at, self.agent._profile.handle, probe)
  kind = kind == "crawl_wet" and "crawl" or kind or action_of(path, min(2, #path))
  self.first_action = MEDIUM[kind] == FREE and kind or "walk"
  self:begin(1, 1)
  return self
end

--- The same as a new course, for the next path of a trip.
---@param path voxelpath.Path
---@return voxelpath._Course
function Course:restarted_on(path)
  return next_of_trip(self, path):start(path, true)
end

-- The numbers of the first and the last edit that have been made for this move.
local function edits_made_in_move(self)
  local first = self.next_edit
  while first > 1 and self.edits[first - 1].step > self.from do
    first = first - 1
  end
  return first, self.next_edit - 1
end

---@return integer
function Course:blocks_placed_in_move()
  local count, first, last = 0, edits_made_in_move(self)
  for i = first, last do
    count = count + (self.edits[i].action == "place" and 1 or 0)
  end
  return count
end

--- Goes on with this move, on a path that starts with it and its edits.
---@param path voxelpath.Path
---@return voxelpath._Course
function Course:continued_on(path)
  local new, to = next_of_trip(self, path), self.to - self.from + 1
  local first, last = edits_made_in_move(self)
  new.path, new.edits, new.lines = path, path:edits(), { self.line }
  new.next_edit, new.first_action = last - first + 2, self.first_action
  if self.line then
    self.line.to = to
  end
  new:begin(1, to)
  new.editing, new.launched, new.jumps = self.editing, self.launched, self.jumps
  return new
end

local function look_ahead(self)
  local path, to = self.path, self.to
  self.after = to < #path and (self.lines[to] and self.lines[to].to or to + 1)
  self.cx, self.cy, self.cz = path:position(self.after or to)
  self.reversible, self.reversible_at = false, false
  self.next_action = self.after and action_of(path, self.after)
end

--- Has the NPC follow straight lines between two steps that it has not passed.
---@param access voxelpath.Access
---@param first integer
---@param last integer
function Course:smooth(access, first, last)
  local path, a = self.path, nil
  self.lines = self.lines == NONE and {} or self.lines
  for _, step in ipairs(access(self.world, core.stretch_smooth, path, first, last) or {}) do
    local x, y, z = path:position(step)
    local b = { x = x, y = y, z = z, step = step }
    if a and step > a.step + 1 then
      self.lines[a.step] = Line.new(access, self.agent, a, b, self.unit)
    end
    a = b
  end
  look_ahead(self)
end

--- Has the NPC leave the end of this move by the path's own steps, and not by a straight line.
function Course:drop_next_line()
  if self.lines[self.to] then
    self.lines[self.to] = nil
    look_ahead(self)
  end
end

--- Whether a path's step is at this position.
---@param path voxelpath.Path
---@param step integer
---@param position number[]
---@return boolean
function Course.is_at(path, step, position)
  local x, y, z = path:step(step)
  return x == position[1] and y == position[2] and z == position[3]
end

--- The end of the move that is at this position, if either is.
---@param position number[]
---@return integer?
function Course:step_at(position)
  local path = self.path
  return Course.is_at(path, self.to, position) and self.to
    or Course.is_at(path, self.from, position) and self.from
    or nil
end

-- Of the cell that holds feet at this position. Nil if it is in the store, and may not be fetched.
local function material_at(self, x, y, z)
  local probe = self.probe
  probe[1], probe[2], probe[3] = x - self.off_center, y + HEIGHT_TOLERANCE * self.unit, z - self.off_center
  return (self.access(self.world, core.get, self.world._handle, probe))
end

-- Whether the move needs a jump. A stair is walked, however high; a diver or climber needs one only to get out, or in.
---@return boolean
function Course:needs_jump()
  local action = self.action
  if
    self.by - self.ay <= ((action == "swim" or action == "climb") and 0 or self.step) + HEIGHT_TOLERANCE * self.unit
  then
    return action == "jump"
  elseif action == "dive" or action == "climb" then
    local material = material_at(self, self.ax, self.ay, self.az)
    return not material or material ~= material_at(self, self.bx, self.by, self.bz)
  end
  return WALKS[action] or action == "swim" or action == "wade"
end

---@param from integer
---@param to integer
function Course:begin(from, to)
  local path = self.path
  self.from, self.to, self.line = from, to, to > from + 1 and self.lines[from] or false
  self.editing, self.launched, self.halts = false, false, false
  self.ax, self.ay, self.az = path:position(from)
  self.bx, self.by, self.bz = path:position(to)
  local x, _, z, action = path:step(to)
  self.action = to == 1 and self.first_action or action
  self.exact = abs(self.bx - self.off_center - x) + abs(self.bz - self.off_center - z) > SIZE_TOLERANCE * self.unit
  self.hangs = action == "fall" and action_of(path, from) == "climb"
  look_ahead(self)
  self.jumps = self:needs_jump()
end

--- Makes this its only move. It is for a course with no path.
---@param action string
function Course:begin_alone(ax, ay, az, bx, by, bz, action)
  self.ax, self.ay, self.az, self.bx, self.by, self.bz, self.action = ax, ay, az, bx, by, bz, action
  self.cx, self.cy, self.cz, self.after = bx, by, bz, false
  self.jumps = self:needs_jump()
end

--- The edit that comes before this move, if one is left.
---@return { step: integer, action: string, x: number, y: number, z: number }|nil
function Course:edit()
  local edit = self.edits[self.next_edit]
  return edit and edit.step <= self.to and edit or nil
end

function Course:edited()
  self.placed = self.placed + (self.edits[self.next_edit].action == "place" and 1 or 0)
  self.next_edit, self.editing = self.next_edit + 1, true
end

--- The step from which the path has to hold. Once a move's edits are under way, they are taken as made.
---@return integer
function Course:first_checked_step()
  return self.editing and self.to or self.from
end

--- Whether the path holds from there to a step; nil if that cannot be told.
---@param access voxelpath.Access
---@param last integer
---@return boolean? valid, integer? broken
function Course:check(access, last)
  local valid, broken = access(self.world, core.stretch_check, self.path, self:first_checked_step(), last)
  return valid, broken
end

--- False if the move is a straight line, and something has changed on it; nil if that cannot be told.
---@param access voxelpath.Access
---@return boolean?
function Course:line_holds(access, x, y, z)
  local line, ax, ay, az = self.line, self.ax, self.ay, self.az
  return not line or line:holds(access, (project(x - ax, y - ay, z - az, self.bx - ax, self.by - ay, self.bz - az)))
end

--- Whether the NPC can go on with this move, although a step is broken.
---@param broken integer?
---@return boolean
function Course:is_short_of(broken, x, y, z)
  if not broken or broken > self.to then
    return true
  end
  local beyond = self:distance(self.path:position(broken))
  return self.line and self:distance(x, y, z) > beyond + BREAK_MARGIN * self.unit
end

--- Whether the NPC could come back from the next move. Each line is made of moves that are level or free.
---@return boolean
function Course:next_is_reversible()
  local changes = core.activity(self.world._handle)
  if changes ~= self.reversible_at then
    self.reversible = self.after > self.to + 1 or core.stretch_reversible(self.path, self.to, self.after) == self.after
    self.reversible_at = changes
  end
  return self.reversible
end

--- Whether the move cannot be stopped once the NPC is making for its end, even before it leaves the ground.
---@return boolean
function Course:has_run_up()
  return OFF_A_LEDGE[self.action] or not MEDIUM[self.action]
end

--- Where to steer an NPC that has to stop, until it has landed.
---@return number x, number y, number z, string action
function Course:landing(x, y, z)
  if not self.launched then
    return self.ax, self.ay, self.az, "walk"
  end
  return self.bx, self.by, self.bz, self:is_done(x, y, z) and "walk" or self:action_now(x, y, z)
end

---@return boolean
function Course:stops_at_end()
  local edit = self.edits[self.next_edit]
  return not self.after
    or self.halts
    or self.exact
    or self.next_action == "leap"
    or (edit ~= nil and edit.step <= self.after)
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
    return abs(height) <= self.reach and not (self.exact and self.jumps and cells < -HEIGHT_TOLERANCE)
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
  local reach = self.exact and min(self.reach, EXACT_REACH * self.unit) or self.reach
  local near = (x - self.bx) ^ 2 + (z - self.bz) ^ 2 <= reach ^ 2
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

-- Whether the move goes sideways, and the middle of the body is still nearer to its start.
local function is_setting_out(self, x, z)
  return (x - self.ax) ^ 2 + (z - self.az) ^ 2 < (x - self.bx) ^ 2 + (z - self.bz) ^ 2
    and abs(self.bx - self.ax) + abs(self.bz - self.az) > self.unit / 2
end

---@return string
function Course:action_now(x, y, z)
  local action = self.action
  local too_low = self.jumps and self.by - HEIGHT_TOLERANCE * self.unit
    or (MEDIUM[action] == GROUND or action == "climb")
      and min(self.ay, self.by) - self.step - HEIGHT_TOLERANCE * self.unit
  -- A jump that gains no height is a hop over a panel.
  local hops = action == "jump" and y < self.ay + HEIGHT_TOLERANCE * self.unit and is_setting_out(self, x, z)
  if hops or too_low and y < too_low then
    return "jump"
  elseif action == "leap" and (x - self.bx) ^ 2 + (z - self.bz) ^ 2 < (LANDING_RADIUS * self.unit) ^ 2 then
    return "walk"
  end
  return WALKS[action] and "walk" or action
end

--- Where to go, and how. On a straight run it looks a step further, so that the NPC does not slow down at each one.
---@return number x, number y, number z, string action
function Course:steer(x, y, z)
  -- A body that slid down the ladder first might pass behind what the fall was to clear.
  if self.hangs and is_setting_out(self, x, z) and y > self.ay - self.step then
    return self.bx, self.ay + LIFT * self.unit, self.bz, "climb"
  end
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
