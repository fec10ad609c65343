-- Watches one course for a follower with jobs. The follower's update checks the next few steps, in what is in memory.
-- A task checks the rest, smooths it, and loads what either check lacks.
local access = require("voxelpath._internal.access")
local core = require("voxelpath.core")
local tasks = require("voxelpath._internal.tasks")

---@class voxelpath._Lookout: voxelpath.Task
---@field broken integer? the first step that is known to be broken
---@field line_broken boolean? something has changed on the straight line that the NPC is on
---@field whole boolean? the whole path has been seen to hold at least once
---@field package course voxelpath._Course
---@field package closed boolean?
---@field package changes number? the world's count when the last pass began, and its own loads since
---@field package next integer? the step at which the pass goes on
---@field package smoothed integer? the step at which smoothing goes on
---@field package lacks_chunks boolean? the task is to look near the NPC
---@field package has_looked boolean? and has, since the follower last did
---@field package near_from integer? the step from which the next few were last checked
---@field package near_at number? and the world's count then
---@field package x number
---@field package y number
---@field package z number
local Lookout = {}
Lookout.__index = Lookout

-- In steps.
local NEAR = 6 -- farther than a body needs to stop
local SLICE = 48

--- `fresh` is for a path that a job has just given: it is not smoothed yet, and was valid a moment ago.
---@param course voxelpath._Course
---@param fresh boolean
---@param smooth boolean
---@return voxelpath._Lookout
function Lookout.new(course, fresh, smooth)
  local self = { course = course, has_looked = fresh, smoothed = fresh and smooth and 1 or nil, x = 0, y = 0, z = 0 }
  return setmetatable(self, Lookout)
end

function Lookout:close()
  self.closed = true
end

--- Whether the whole path is known to hold, so that there is nothing to look at until the world changes.
---@return boolean
function Lookout:is_done()
  return self.whole == true and not (self.next or self.broken or self.lacks_chunks)
end

-- False if it cannot tell.
local function check_near(self, reader)
  local course = self.course
  local first = course:first_checked_step()
  if first == self.near_from and core.activity(course.world._handle) == self.near_at then
    return true
  end
  local last = math.min(#course.path, first + NEAR)
  local valid, broken = course:check(reader, last)
  if valid == false then
    self.broken = broken
  elseif valid and self.broken and self.broken <= last then
    self.broken, self.changes = nil, nil
  end
  self.near_from, self.near_at = valid ~= nil and first or nil, core.activity(course.world._handle)
  return valid ~= nil
end

-- False if it cannot tell.
local function look_near(self, reader)
  local checked = check_near(self, reader)
  local holds = self.course:line_holds(reader, self.x, self.y, self.z)
  self.line_broken = self.line_broken or holds == false
  return checked and holds ~= nil
end

--- Brings `broken` and `line_broken` up to date for the steps near the NPC.
---@return boolean sure false if that has to wait for chunks
function Lookout:look(x, y, z)
  local world = self.course.world
  self.x, self.y, self.z = x, y, z
  self.lacks_chunks = not look_near(self, access.in_memory)
  local sure = not self.lacks_chunks or self.has_looked == true
  self.has_looked = false
  local changes = core.activity(world._handle)
  if not self.next and changes ~= self.changes then
    self.next, self.changes = 1, changes
  end
  if self.next or self.lacks_chunks or self.smoothed then
    tasks.wake(world, self)
  end
  return sure
end

local function check_slice(self)
  local course = self.course
  local first = math.max(self.next, course:first_checked_step())
  local last = math.min(#course.path, first + SLICE)
  local valid, broken = access.in_task(course.world, core.stretch_check, course.path, math.min(first, last), last)
  if valid == false then
    -- A nearer break may have come since the pass went by there.
    self.broken, self.next = self.broken and self.broken < first and self.broken or broken, nil
  elseif valid then
    self.next = last < #course.path and last or nil
    self.whole = self.whole or not self.next
    if self.broken and self.broken >= first and self.broken <= last then
      self.broken = nil
    end
  else
    self.next, self.changes = nil, nil
  end
end

local function smooth_slice(self)
  local course = self.course
  local first = math.max(self.smoothed, course.to)
  local last = math.min(#course.path, first + SLICE)
  self.smoothed = last < #course.path and last or nil
  if first < last then
    course:smooth(access.in_task, first, last)
  end
end

---@return boolean more
function Lookout:slice()
  if self.closed then
    return false
  end
  local handle = self.course.world._handle
  local before = core.activity(handle)
  if self.lacks_chunks then
    self.lacks_chunks = false
    self.has_looked = look_near(self, access.in_task)
  elseif self.smoothed then
    smooth_slice(self)
  elseif self.next then
    check_slice(self)
  end
  -- Its own loads count as changes. Were they to start another pass, one that outgrows the budget would never end.
  if before == self.changes and core.alive(handle) then
    self.changes = core.activity(handle)
  end
  return self.next ~= nil or self.smoothed ~= nil
end

return Lookout
