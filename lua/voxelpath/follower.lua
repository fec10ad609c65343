-- Steers one NPC along a path or a field, and gets it a new path when the old one no longer serves. This file has its
-- calls and the order of a tick, whose parts are in _internal/follower_*.lua.
local Chase = require("voxelpath._internal.chase")
local Course = require("voxelpath._internal.course")
local Doors = require("voxelpath._internal.doors")
local FieldGuide = require("voxelpath._internal.field_guide")
local Footing = require("voxelpath._internal.footing")
local Member = require("voxelpath._internal.member")
local Planner = require("voxelpath._internal.planner")
local access = require("voxelpath._internal.access")
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")
local crowd = require("voxelpath._api.crowd")
local field = require("voxelpath._api.field")
local instruction = require("voxelpath._internal.follower_instruction")
local job = require("voxelpath._api.job")
local jobs = require("voxelpath._internal.follower_jobs")
local merged = require("voxelpath._internal.merged")
local progress = require("voxelpath._internal.follower_progress")
local searches = require("voxelpath._internal.follower_searches")
local trip = require("voxelpath._internal.follower_trip")

---@class voxelpath.FollowerOptions
---@field goal? table what later searches aim for
---@field search? table options for those searches
---@field jobs? boolean search within `world:update`
---@field smooth? boolean follow straight lines
---@field reach? number how near a step counts as being there
---@field stray? number how far from the current move counts as off course
---@field patience? number seconds without progress before it searches again
---@field retries? integer such searches in a row before it is stuck
---@field close_doors? boolean shut the doors that it has opened
---@field crowd? voxelpath.Crowd get past its other members
---@field speed? number how far the NPC goes in a second, for the crowd

---@alias voxelpath.FollowerState "moving"|"editing"|"waiting"|"arrived"|"blocked"|"stuck"

---@class voxelpath.Follower
---@field _course voxelpath._Course
---@field _options table
---@field _unit number a cell's edge
---@field _goal? table
---@field _footing voxelpath._Footing
---@field _member? voxelpath._Member while it is in a crowd
---@field _new_course? boolean the crowd has yet to hear of the course
---@field _on_own_move? boolean the crowd has left the course's move to the follower
---@field _calm voxelpath._Calm|false while the crowd's steering is all that the NPC needs; the course may lag
---@field _doors? voxelpath._Doors with `close_doors`
---@field _edit_asked? boolean the game is making an edit of the path
---@field _field_guide? voxelpath._FieldGuide while it follows a field
---@field _chase? voxelpath._Chase
---@field _review_in number seconds until it next asks whether the field or the target has moved
---@field _planner? voxelpath._Planner with jobs, unless it follows a field
---@field _lookout? voxelpath._Lookout with jobs
---@field _replan_due? boolean with jobs: a search is to start as soon as none is under way
---@field _doubted? boolean with jobs: the last failure was put aside, as older than a call to `replan`
---@field _paused? boolean the NPC is to stand still on this tick, though it keeps its course
---@field _outcome? voxelpath.FollowerState
---@field _reason? string
---@field _search_due? number seconds for which a search has waited for the NPC to land
---@field _closest? number the least distance so far to the end of the move
---@field _idle number seconds since that shrank
---@field _failures integer in a row, at one place
---@field _failed_at number[]
---@field _repairs integer
---@field _searches integer
local Follower = check.class("follower")

local OPTIONS = check.set("goal search jobs smooth reach stray patience retries close_doors crowd speed")
local PATIENCE, RETRIES = 2, 3
local LARGEST = 1e100

-- In cells.
local REACH, STRAY, SPEED = 0.2, 1.5, 4

local function agent_of(way)
  if getmetatable(way) == field.class then
    return way._agent
  elseif type(way) ~= "userdata" or not way.repair then
    check.fail("expected a path from agent:find, or a field, got %s", check.show(way))
  end
  return way:agent()
end

local function read_options(given, unit)
  given = check.fields(given, OPTIONS, "the follower's options")
  if given.crowd ~= nil and getmetatable(given.crowd) ~= crowd.class then
    check.fail("crowd must come from world:crowd(), got %s", check.show(given.crowd))
  end
  return {
    search = merged(check.optional(check.type, given.search, "table", "search")),
    jobs = check.flag(given.jobs, "jobs"),
    smooth = check.flag(given.smooth, "smooth") and not given.crowd,
    crowd = given.crowd,
    speed = check.optional(check.positive, given.speed, "speed", math.huge) or SPEED * unit,
    reach = check.optional(check.positive, given.reach, "reach", math.huge) or REACH * unit,
    stray = check.optional(check.positive, given.stray, "stray", math.huge) or STRAY * unit,
    patience = check.optional(check.positive, given.patience, "patience", math.huge) or PATIENCE,
    retries = check.optional(check.number, given.retries, "retries", 0, math.huge) or RETRIES,
    close_doors = check.flag(given.close_doors, "close_doors"),
  }
end

-- Tells the crowd of an NPC that is not doing as it says, and notes whether the next tick has more to do.
local function report_to_crowd(self, halted, x, y, z)
  local member, doors, arrived = self._member, self._doors, self._outcome == "arrived"
  local obeys = arrived or trip.is_under_way(self) and not (halted or self._paused)
  if not (arrived or trip.is_under_way(self) or self._footing.airborne) then
    member:end_move(false)
    self._on_own_move = false
  end
  if not obeys or doors and doors.asked then
    member:stand(x, y, z)
  end
  local planner = not arrived and self._planner
  local busy = self._on_own_move or self._footing.airborne or doors and doors:first()
  busy = busy or planner and (planner.plan or self._replan_due or not self._lookout:is_done())
  self._calm = obeys and not busy and member:begin_calm(arrived, self._review_in)
end

local function update(self, x, y, z, dt)
  local planner, footing = self._planner, self._footing
  footing:update(self._course, x, y, z, dt)
  if planner then
    jobs.take_answer(self, x, y, z)
  end
  local heading_for = self._course.to
  local halted = progress.get_on(self, x, y, z, dt)
  if self._field_guide or self._chase then
    progress.review_when_due(self, self._course.to ~= heading_for, x, y, z, dt)
  end
  if trip.is_under_way(self) then
    local check_world = planner and jobs.check_world or searches.check_world
    check_world(self, x, y, z)
  end
  -- What has just been found may keep the NPC from the next move, or set it free.
  if planner and trip.is_under_way(self) and (self._member or self._course.halts ~= jobs.must_halt(self)) then
    halted = progress.get_on(self, x, y, z, dt)
  end
  if trip.is_under_way(self) and not (halted or self._paused or self._doors and self._doors.asked) then
    progress.check(self, x, y, z, dt)
  end
  if self._search_due and not footing.airborne then
    searches.search_once_landed(self, x, y, z, dt)
  end
  -- A new path may start where the NPC already is.
  if not planner and trip.is_under_way(self) and (self._course.to == 1 or self._member and self._new_course) then
    halted = progress.get_on(self, x, y, z, dt)
  end
  local state, to_x, to_y, to_z, action = instruction.give(self, halted, x, y, z, dt)
  if self._member then
    report_to_crowd(self, halted, x, y, z)
  end
  return state, to_x, to_y, to_z, action
end

--- Says what the NPC should do now.
---@param x number the middle of its feet
---@param y number
---@param z number
---@param dt number seconds since the last call
---@return voxelpath.FollowerState state, number x, number y, number z, string|nil action
function Follower:update(x, y, z, dt)
  check.self(self, Follower)
  local calm = self._calm
  if calm then
    local state, to_x, to_y, to_z, action = Member.steer_calmly(calm, x, y, z, dt)
    if state then
      return state, to_x, to_y, to_z, action
    end
    self._review_in = Member.end_calm(calm)
  end
  check.number(x, "x", -LARGEST, LARGEST)
  check.number(y, "y", -LARGEST, LARGEST)
  check.number(z, "z", -LARGEST, LARGEST)
  check.number(dt, "dt", 0, LARGEST)
  return update(self, x, y, z, dt)
end

--- Reports that the edit last asked for is made.
function Follower:edited()
  check.self(self, Follower)
  local course, doors = self._course, self._doors
  local edit = course:edit()
  if doors and doors.asked then
    return doors:drop()
  elseif not edit then
    check.fail('no edit is due; call edited() once after each edit that the state "editing" asks for')
  end
  self._idle, self._edit_asked = 0, false
  course:edited()
  if doors and edit and edit.action == "open" then
    doors:opened(edit)
    course:drop_next_line()
  end
end

--- Searches again at the next update; with jobs, once the search that is under way has been answered.
function Follower:replan()
  check.self(self, Follower)
  self._failures = 0
  trip.replan(self)
end

--- Says where a moving target is now. It may be called on every tick.
---@param pos voxelpath.Position
function Follower:chase(pos)
  check.self(self, Follower)
  if self._field_guide then
    check.fail("a follower of a field goes where the field leads; give the target to field:move")
  end
  core.cell(self._course.world._handle, pos)
  local x, y, z = core.position(pos, "pos")
  if not self._chase then
    self._chase, self._goal, self._review_in, self._calm = Chase.new(self._course.path), { x, y, z }, 0, false
  end
  local target = self._chase.target
  target[1], target[2], target[3] = x, y, z
end

--- Starts on another path or field.
---@param way voxelpath.Path|voxelpath.Field
---@param goal? table what later searches aim for
function Follower:follow(way, goal)
  check.self(self, Follower)
  local agent, options, is_field = agent_of(way), self._options, getmetatable(way) == field.class
  check.optional(check.type, goal, "table", "goal")
  if options.crowd and not (self._member and self._member.agent == agent) then
    local member = Member.new(options.crowd, agent, options, self._unit)
    if self._member then
      self._member:leave()
    end
    self._member, self._on_own_move = member, false
  end
  self._calm, self._review_in = false, is_field and 0 or math.huge
  trip.finish(self, nil)
  self._goal, self._idle, self._failures, self._chase = not is_field and goal or nil, 0, 0, nil
  self._planner = options.jobs and not is_field and Planner.new(options.priority) or nil
  local course = Course.new(agent, options.reach, self._unit, self._planner and access.in_memory or access.loading)
  self._field_guide = is_field and FieldGuide.new(way --[[@as any]], course) or nil
  self._search_due = is_field and 0 or nil
  if is_field and self._footing.airborne then
    -- A field is read once the NPC has landed, and only the old course knows where that is to be.
    trip.set_course(self, self._course, true)
  else
    trip.set_course(self, is_field and course or course:start(way --[[@as any]], true), false)
  end
  if self._member and not is_field then
    self._member:follow(course)
    self._new_course = false
  end
end

--- Takes the NPC out of its crowd. It goes on alone.
---@return boolean left false if it was in none
function Follower:leave()
  check.self(self, Follower)
  local member = self._member
  if not member then
    return false
  end
  member:leave()
  self._member, self._options.crowd, self._calm, self._on_own_move = nil, nil, false, false
  if not self._outcome then
    trip.start_over(self)
  end
  return true
end

--- Of a field, it is the stretch that has been read, and nil before the first.
---@return voxelpath.Path path, integer step the one that the NPC is heading for
function Follower:path()
  check.self(self, Follower)
  return self._course.path, self._calm and Member.step_in(self._calm) or self._course.to
end

---@return { repairs: integer, searches: integer }
function Follower:stats()
  check.self(self, Follower)
  return { repairs = self._repairs, searches = self._searches }
end

--- A follower for one NPC.
---@param way voxelpath.Path|voxelpath.Field
---@param options? voxelpath.FollowerOptions
---@return voxelpath.Follower
local function new(way, options)
  local unit = agent_of(way):world():units()
  local self = setmetatable({ _calm = false, _review_in = 0, _idle = 0 }, Follower)
  self._unit, self._failed_at, self._repairs, self._searches = unit, {}, 0, 0
  self._edit_asked, self._on_own_move, self._doubted = false, false, false
  self._options = read_options(options, unit)
  self._footing = Footing.new(self._options.patience)
  self._options.priority = self._options.jobs and job.priority(self._options.search)
  self._doors = self._options.close_doors and Doors.new() or nil
  self:follow(way, options and options.goal)
  return self
end

return { new = new }
