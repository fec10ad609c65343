-- Steers one NPC along a path, and gets it a new one when the old one no longer serves.
local Course = require("voxelpath._internal.course")
local check = require("voxelpath._internal.check")
local merged = require("voxelpath._internal.merged")

---@class voxelpath.FollowerOptions
---@field goal? table what later searches aim for
---@field search? table options for those searches
---@field jobs? boolean search within `world:update`
---@field smooth? boolean follow straight lines
---@field reach? number how near a step counts as being there
---@field stray? number how far from the current move counts as off course
---@field patience? number seconds without progress before it searches again
---@field retries? integer such searches in a row before it is stuck

---@alias voxelpath.FollowerState "moving"|"editing"|"waiting"|"arrived"|"blocked"|"stuck"

---@class voxelpath.Follower
---@field package _course voxelpath._Course
---@field package _options table
---@field package _unit number a cell's edge
---@field package _goal? table
---@field package _job? voxelpath.Job
---@field package _outcome? voxelpath.FollowerState
---@field package _reason? string
---@field package _search_due? number seconds for which a search has waited for the NPC to land
---@field package _closest? number the least distance so far to the end of the move
---@field package _idle number seconds since that shrank
---@field package _failures integer in a row, at one place
---@field package _failed_at number[]
---@field package _placed integer
---@field package _repairs integer
---@field package _searches integer
local Follower = check.class("follower")

local OPTIONS = check.set("goal search jobs smooth reach stray patience retries")
local PATIENCE, RETRIES = 2, 3
local LANDING_SECONDS = 1
local LARGEST = 1e100

-- In cells.
local REACH, STRAY = 0.2, 1.5
local MIN_PROGRESS = 0.05
local SAME_PLACE = 2
local SNAP_RADIUS = 3
local CLEARANCE = 1 / 32 -- keeps feet that rest on a cell's top out of that cell

local function check_path(path)
  if type(path) ~= "userdata" or not path.repair then
    check.fail("expected a path from agent:find, got %s", check.show(path))
  end
end

local function read_options(given, unit)
  given = check.fields(given, OPTIONS, "the follower's options")
  return {
    search = merged(check.optional(check.type, given.search, "table", "search")),
    jobs = check.flag(given.jobs, "jobs"),
    smooth = check.flag(given.smooth, "smooth"),
    reach = check.optional(check.positive, given.reach, "reach", math.huge) or REACH * unit,
    stray = check.optional(check.positive, given.stray, "stray", math.huge) or STRAY * unit,
    patience = check.optional(check.positive, given.patience, "patience", math.huge) or PATIENCE,
    retries = check.optional(check.number, given.retries, "retries", 0, math.huge) or RETRIES,
  }
end

local function set_course(self, path)
  self._course, self._closest = Course.new(path, self._options, self._unit), nil
end

local function finish(self, state, reason)
  self._outcome, self._reason = state, reason
end

local function cancel_job(self)
  if self._job then
    self._job:cancel()
    self._job = nil
  end
end

-- The position of the cell that the feet are in. A body of even width has its middle half a cell from that cell's.
local function cell_of_feet(self, x, y, z)
  local course = self._course
  local step_x, _, step_z = course.path:step(course.to)
  return x - (course.bx - step_x), y + CLEARANCE * self._unit, z - (course.bz - step_z)
end

-- The place that holds the NPC up: at a ledge that is not the one under its middle. Nil in mid-air.
local function supporting_place(self, x, y, z)
  local agent, unit = self._course.path:agent(), self._unit
  local world = agent:world()
  x, y, z = cell_of_feet(self, x, y, z)
  local center_x, center_y, center_z = world:center(world:cell({ x, y, z }))
  local dx, dz = x < center_x and -unit or unit, z < center_z and -unit or unit
  local shifts = { { 0, 0 }, { dx, 0 }, { dx, dz } }
  table.insert(shifts, math.abs(z - center_z) > math.abs(x - center_x) and 2 or 3, { 0, dz })
  for _, shift in ipairs(shifts) do
    local place = agent:nearest({ center_x + shift[1], center_y, center_z + shift[2] }, unit / 4)
    if place then
      return place
    end
  end
end

local function take_result(self, path, reason)
  self._job = nil
  if not path or (path.partial and #path == 1) then
    return finish(self, "blocked", reason)
  end
  self._idle = 0
  set_course(self, path)
end

local function search(self, start)
  local path, options = self._course.path, merged(self._options.search)
  local goal = self._goal
  if not goal then
    local x, y, z = path:step(#path)
    goal = { x, y, z }
  end
  options.blocks = options.blocks and math.max(0, options.blocks - self._placed)
  if self._options.jobs then
    self._job = path:agent():request(start, goal, options)
  else
    take_result(self, path:agent():find(start, goal, options))
  end
  self._search_due, self._searches = nil, self._searches + 1
end

-- A search from mid-air would start where the NPC may never land, so it waits a moment.
local function search_once_landed(self, x, y, z, dt)
  local start = supporting_place(self, x, y, z)
  self._search_due = self._search_due + dt
  if not start and self._search_due > LANDING_SECONDS then
    local feet = { cell_of_feet(self, x, y, z) }
    start = self._course.path:agent():nearest(feet, SNAP_RADIUS * self._unit) or feet
  end
  if start then
    search(self, start)
  end
end

local function poll_job(self)
  local path, reason = self._job:result()
  if path or reason ~= "pending" then
    take_result(self, path, reason)
  end
end

-- Failures are counted by the step that the NPC failed to reach, so that missing one leap for ever ends too.
local function count_failure(self)
  local course, at = self._course, self._failed_at
  local again = at[1] and course:distance(at[1], at[2], at[3]) <= SAME_PLACE * self._unit
  self._failures = again and self._failures + 1 or 1
  at[1], at[2], at[3] = course.bx, course.by, course.bz
  if self._failures > self._options.retries then
    finish(self, "stuck")
  else
    self._search_due = 0
  end
end

local function repair(self)
  local old = self._course
  -- A straight line may start far behind the NPC, and a repair would send it back there.
  if old.to > old.from + 1 or not old.path:repair(old.from) then
    self._search_due = 0
    return
  end
  self._repairs = self._repairs + 1
  set_course(self, old.path)
  local course = self._course
  if course.after and course.cx == old.bx and course.cy == old.by and course.cz == old.bz then
    course:begin(1, course.after)
  end
end

local function check_world(self, x, y, z)
  local course = self._course
  local valid, broken = course.path:valid(course:first_checked_step())
  if valid then
    self._search_due = not course:line_holds(x, y, z) and 0 or nil
  elseif not course.editing then
    repair(self)
  elseif broken <= course.to then
    self._search_due = 0
  end
end

local function advance(self, x, y, z)
  local course = self._course
  while course:is_done(x, y, z) do
    if course.after then
      course:begin(course.to, course.after)
      self._closest, self._idle = nil, 0
    elseif course.path.partial and self._goal then
      self._search_due = 0
      return
    else
      return finish(self, "arrived")
    end
  end
end

local function check_progress(self, x, y, z, dt)
  local course = self._course
  local distance = course:distance(x, y, z)
  self._closest, self._idle = self._closest or distance, self._idle + dt
  if distance < self._closest - MIN_PROGRESS * self._unit then
    self._closest, self._idle = distance, 0
  elseif course:edit() and not course:approach(x, y, z) and not course:is_pillar() then
    self._idle = 0
  end
  local off_course = course:deviation(x, y, z) > self._options.stray and supporting_place(self, x, y, z)
  if off_course or self._idle > self._options.patience then
    count_failure(self)
  end
end

local function is_under_way(self)
  return not (self._outcome or self._search_due or self._job)
end

local function instruction(self, x, y, z)
  local course = self._course
  if self._outcome == "arrived" then
    return "arrived", course.bx, course.by, course.bz, nil
  elseif not is_under_way(self) then
    return self._outcome or "waiting", x, y, z, self._reason
  end
  local edit = course:edit()
  if not edit then
    return "moving", course:steer(x, y, z)
  elseif course:approach(x, y, z) then
    return "moving", course:approach(x, y, z)
  end
  return "editing", edit.x, edit.y, edit.z, edit.action
end

--- Says what the NPC should do now.
---@param x number the middle of its feet
---@param y number
---@param z number
---@param dt number seconds since the last call
---@return voxelpath.FollowerState state, number x, number y, number z, string|nil action
function Follower:update(x, y, z, dt)
  check.self(self, Follower)
  check.number(x, "x", -LARGEST, LARGEST)
  check.number(y, "y", -LARGEST, LARGEST)
  check.number(z, "z", -LARGEST, LARGEST)
  check.number(dt, "dt", 0, LARGEST)
  if is_under_way(self) then
    advance(self, x, y, z)
  end
  if is_under_way(self) then
    check_world(self, x, y, z)
  end
  if is_under_way(self) then
    check_progress(self, x, y, z, dt)
  end
  if self._search_due then
    search_once_landed(self, x, y, z, dt)
  elseif self._job then
    poll_job(self)
  end
  -- A new path may start where the NPC already is.
  if is_under_way(self) and self._course.to == 1 then
    advance(self, x, y, z)
  end
  return instruction(self, x, y, z)
end

--- Reports that the edit last asked for is made.
function Follower:edited()
  check.self(self, Follower)
  local edit = self._course:edit()
  if not edit then
    check.fail('no edit is due; call edited() once after each edit that the state "editing" asks for')
  end
  ---@cast edit -nil
  self._placed, self._idle = self._placed + (edit.action == "place" and 1 or 0), 0
  self._course:edited()
end

--- Searches again at the next update.
function Follower:replan()
  check.self(self, Follower)
  cancel_job(self)
  finish(self, nil)
  self._search_due, self._failures = 0, 0
end

--- Starts on another path.
---@param path voxelpath.Path
---@param goal? table what later searches aim for
function Follower:follow(path, goal)
  check.self(self, Follower)
  check_path(path)
  check.optional(check.type, goal, "table", "goal")
  cancel_job(self)
  finish(self, nil)
  self._goal, self._search_due, self._idle, self._failures, self._placed = goal, nil, 0, 0, 0
  set_course(self, path)
end

---@return voxelpath.Path path, integer step the one that the NPC is heading for
function Follower:path()
  check.self(self, Follower)
  return self._course.path, self._course.to
end

---@return { repairs: integer, searches: integer }
function Follower:stats()
  check.self(self, Follower)
  return { repairs = self._repairs, searches = self._searches }
end

--- A follower for one NPC.
---@param path voxelpath.Path
---@param options? voxelpath.FollowerOptions
---@return voxelpath.Follower
local function new(path, options)
  check_path(path)
  local unit = path:agent():world():units()
  local self = setmetatable({ _unit = unit, _failed_at = {}, _repairs = 0, _searches = 0 }, Follower)
  self._options = read_options(options, unit)
  self:follow(path, options and options.goal)
  return self
end

return { new = new }
