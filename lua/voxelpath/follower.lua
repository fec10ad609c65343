-- Steers one NPC along a path or a field, and gets it a new path when the old one no longer serves.
local Chase = require("voxelpath._internal.chase")
local Course = require("voxelpath._internal.course")
local Doors = require("voxelpath._internal.doors")
local FieldGuide = require("voxelpath._internal.field_guide")
local Footing = require("voxelpath._internal.footing")
local Lookout = require("voxelpath._internal.lookout")
local Member = require("voxelpath._internal.member")
local Planner = require("voxelpath._internal.planner")
local access = require("voxelpath._internal.access")
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")
local crowd = require("voxelpath._api.crowd")
local field = require("voxelpath._api.field")
local job = require("voxelpath._api.job")
local merged = require("voxelpath._internal.merged")
local query = require("voxelpath._internal.query")
local questions = require("voxelpath._internal.questions")
local repair = require("voxelpath._internal.repair")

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
---@field package _course voxelpath._Course
---@field package _options table
---@field package _unit number a cell's edge
---@field package _goal? table
---@field package _footing voxelpath._Footing
---@field package _member? voxelpath._Member while it is in a crowd
---@field package _new_course? boolean the crowd has yet to hear of the course
---@field package _on_own_move? boolean the crowd has left the course's move to the follower
---@field package _calm voxelpath._Calm|false while the crowd's steering is all that the NPC needs; the course may lag
---@field package _doors? voxelpath._Doors with `close_doors`
---@field package _edit_asked? boolean the game is making an edit of the path
---@field package _field_guide? voxelpath._FieldGuide while it follows a field
---@field package _chase? voxelpath._Chase
---@field package _review_in number seconds until it next asks whether the field or the target has moved
---@field package _planner? voxelpath._Planner with jobs, unless it follows a field
---@field package _lookout? voxelpath._Lookout with jobs
---@field package _replan_due? boolean with jobs: a search is to start as soon as none is under way
---@field package _doubted? boolean with jobs: the last failure was put aside, as older than a call to `replan`
---@field package _paused? boolean the NPC is to stand still on this tick, though it keeps its course
---@field package _outcome? voxelpath.FollowerState
---@field package _reason? string
---@field package _search_due? number seconds for which a search has waited for the NPC to land
---@field package _closest? number the least distance so far to the end of the move
---@field package _idle number seconds since that shrank
---@field package _failures integer in a row, at one place
---@field package _failed_at number[]
---@field package _repairs integer
---@field package _searches integer
local Follower = check.class("follower")

local OPTIONS = check.set("goal search jobs smooth reach stray patience retries close_doors crowd speed")
local SEARCH_OPTIONS = check.set(query.OPTIONS.path)
local JOB_OPTIONS = check.set(query.OPTIONS.path .. " priority")
local PATIENCE, RETRIES = 2, 3
local LANDING_SECONDS = 1
local REVIEW_SECONDS = 0.2
local LARGEST = 1e100
local STATES = Member.STATES

-- In cells.
local REACH, STRAY, SPEED = 0.2, 1.5, 4
local MIN_PROGRESS = 0.05
local SAME_PLACE = 2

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

-- A path that comes from a job is smoothed by its lookout.
local function set_course(self, course, from_job)
  local smooth = self._options.smooth
  if smooth and course.path and not from_job then
    course:smooth(access.loading, 1, #course.path)
  end
  if self._lookout then
    self._lookout:close()
  end
  self._course, self._closest, self._paused, self._new_course = course, nil, false, true
  self._lookout = self._planner and Lookout.new(course, from_job, smooth)
end

local function cancel_searches(self)
  self._search_due, self._replan_due = nil, false
  if self._planner then
    self._planner:cancel()
  end
end

local function finish(self, state, reason)
  cancel_searches(self)
  self._outcome, self._reason = state, reason
end

-- Gives up the course: the NPC stands still until there is a path from where it is.
local function start_over(self)
  cancel_searches(self)
  self._search_due = 0
end

local function is_under_way(self)
  local plan = self._planner and self._planner.plan
  return not (self._outcome or self._search_due or plan and plan.hold == 0)
end

-- The query for the follower's own searches.
local function own_query(self)
  local course = self._course
  local options = check.fields(self._options.search, self._planner and JOB_OPTIONS or SEARCH_OPTIONS, "the options")
  local record = query.new(course.agent, self._goal or repair.position(course.path, #course.path), "path", options)
  record.blocks = record.blocks and math.max(0, record.blocks - course.placed)
  return repair.inherit(record, course.path)
end

local function search_now(self, record, start)
  local course = self._course
  local path, reason = questions.answer(questions.new(record, start, course.path, course:step_at(start)), function()
    return query.ask_to_follow(record, start)
  end)
  if not path or (path.partial and #path == 1) then
    return finish(self, "blocked", reason)
  end
  self._idle = 0
  set_course(self, course:restarted_on(path), false)
end

local function read_field(self, x, y, z)
  local course, guide = self._course, self._field_guide
  guide.start[1], guide.start[2], guide.start[3] = Footing.start(course, course.access, x, y, z)
  local path, result = guide:read()
  if path then
    self._search_due, self._idle = nil, 0
    set_course(self, course:start(path, result), false)
  elseif result ~= "pending" then
    finish(self, "blocked", result)
  end
end

-- A search from mid-air would start where the NPC may never land, so it waits a moment.
local function search_once_landed(self, x, y, z, dt)
  local course = self._course
  self._search_due = self._search_due + dt
  if self._search_due <= LANDING_SECONDS and Footing.is_in_mid_air(course, course.access, x, y, z) then
    return
  elseif self._field_guide then
    return read_field(self, x, y, z)
  end
  -- Followers share their answers by the query, so one that stands on a place asks as a repair would.
  local record = own_query(self)
  record.escape = record.escape
    or self._options.search.escape == nil and not Footing.place(course, course.access, x, y, z)
  if self._planner then
    self._planner:search_from(course, record, false, x, y, z)
  else
    search_now(self, record, { Footing.start(course, course.access, x, y, z, record.escape) })
  end
  self._search_due, self._replan_due, self._searches = nil, false, self._searches + 1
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
    start_over(self)
  end
end

local function repair_now(self)
  local old = self._course
  local path, from = old.path, old.from
  local question = questions.new(repair.query_from(path, from), repair.position(path, from), path, from)
  -- Another follower's "limit" rules out only the search for the whole path, and a detour may yet be found.
  if questions.known_failure(question) == "unreachable" then
    return start_over(self)
  end
  local done, reason = path:repair(from)
  if not done then
    questions.note_failure(question, reason)
    return start_over(self)
  end
  self._repairs = self._repairs + 1
  set_course(self, old:restarted_on(path), false)
  local course = self._course
  if course.after and course.cx == old.bx and course.cy == old.by and course.cz == old.bz then
    course:begin(1, course.after)
  end
end

local function check_world_now(self, x, y, z)
  local course = self._course
  local valid, broken = course.path:valid(course:first_checked_step())
  self._paused = false
  if valid then
    self._search_due = course:line_holds(course.access, x, y, z) == false and 0 or nil
  elseif course.line or course.editing and broken <= course.to then
    -- A straight line may start far behind the NPC, and a repair would send it back there.
    start_over(self)
  elseif self._footing.airborne then
    self._paused = true
  elseif not course.editing then
    local mend = self._field_guide and start_over or repair_now
    mend(self)
  end
end

local function search_ahead(self, x, y, z)
  self._planner:search_ahead(self._course, "search", own_query(self), self._lookout.broken, x, y, z)
  self._replan_due, self._searches = false, self._searches + 1
end

-- Starts whatever job the course needs, if none is under way.
local function check_world_by_jobs(self, x, y, z)
  local course, lookout, planner = self._course, self._lookout, self._planner
  local sure = lookout:look(x, y, z)
  local broken = lookout.broken
  local can_move = not lookout.line_broken and course:is_short_of(broken, x, y, z)
  if lookout.whole and not broken then
    planner.detours = 0
  end
  local repairable = broken and broken > course.from and not (course.line or course.editing or self._replan_due)
  if not (can_move or repairable) then
    return start_over(self)
  elseif not planner.plan and (can_move or not self._footing.airborne) then
    if self._replan_due or broken and course.line then
      search_ahead(self, x, y, z)
    elseif broken then
      planner:repair(course, broken, x, y, z)
    end
  end
  local hold = planner.plan and planner.plan.hold
  self._paused = not (sure and can_move) or hold ~= nil and hold < course.to
end

-- A job that fails makes way for a wider one: a detour for a repair, and that for the follower's own search.
local function take_failure(self, plan, x, y, z)
  local course, planner, request = self._course, self._planner, plan.request
  if plan.kind == "detour" then
    planner.detours = repair.MAX_DETOURS
  elseif plan.kind == "repair" and questions.key(own_query(self)) ~= request.question.key then
    self._replan_due = true
  elseif self._replan_due and not self._doubted and request.changes ~= core.activity(course.world._handle) then
    self._doubted, self._search_due = true, plan.hold == 0 and 0 or nil
  else
    self._doubted = false
    return finish(self, "blocked", request.reason)
  end
  if is_under_way(self) then
    check_world_by_jobs(self, x, y, z)
  end
end

local function take_answer(self, x, y, z)
  local old, closest = self._course, self._closest
  local plan, course, failed = self._planner:poll(old, self._lookout.broken, self._footing.airborne, x, y, z)
  if course then
    self._repairs, self._doubted = self._repairs + (plan.kind == "search" and 0 or 1), false
    set_course(self, course, true)
    if course.to > 1 then
      self._closest = closest
    else
      self._idle = 0
    end
  elseif failed then
    take_failure(self, plan, x, y, z)
  elseif plan then
    self._replan_due = self._replan_due or plan.kind == "search"
    self._search_due = plan.hold == 0 and 0 or nil
  end
end

-- While its path is broken, the NPC makes no move that it cannot undo: the way round may begin behind it.
local function must_halt(self)
  local course, plan, broken = self._course, self._planner.plan, self._lookout.broken
  if not course.after then
    return false
  elseif plan and plan.hold and course.after > plan.hold then
    return true
  end
  return broken ~= nil and broken > course.to and (broken <= course.after or not course:next_is_reversible())
end

-- Whether the game has changed the goal, and asked for a search that has not been answered.
local function awaits_new_goal(self)
  local path, planner = self._course.path, self._planner
  if not (self._goal and planner and (self._replan_due or planner.plan)) then
    return false
  end
  return questions.key(own_query(self).goals) ~= questions.key(repair.query_from(path, 1).goals)
end

local function replan(self)
  if self._planner and not self._outcome then
    self._replan_due = true
  else
    self._search_due = self._search_due or 0
  end
  self._outcome, self._reason, self._calm = nil, nil, false
end

-- Asks for a new path if the field or the target has moved enough.
local function review(self, at_end, x, y, z)
  local course, guide, chase = self._course, self._field_guide, self._chase
  self._review_in = (guide or chase) and REVIEW_SECONDS or math.huge
  if guide and self._outcome ~= "stuck" and (self._outcome == "blocked" or guide:is_stale(course, at_end)) then
    replan(self)
  elseif chase and chase:is_stale(course, at_end, x, y, z) then
    self._goal, self._failures = chase:take_aim(), self._outcome and 0 or self._failures
    replan(self)
  end
end

-- A path that starts at once begins at the middle of a cell, so it waits until the NPC has just come to one.
local function review_when_due(self, at_step, x, y, z, dt)
  local course = self._course
  self._review_in = self._review_in - dt
  if self._review_in > 0 or self._search_due or self._footing.airborne then
    return
  elseif
    self._outcome
    or not course.editing and (at_step or self._planner or course.line or self._member and not self._on_own_move)
  then
    review(self, self._outcome ~= nil, x, y, z)
  end
end

local function reach_end(self, x, y, z)
  review(self, true, x, y, z)
  local goes_on = self._course.path.partial and self._goal
  if self._search_due or goes_on and self._planner and self._planner.plan or awaits_new_goal(self) then
    return
  elseif goes_on then
    start_over(self)
  else
    finish(self, "arrived")
  end
end

-- Returns whether the NPC has got as far as it may go for now.
local function advance(self, x, y, z)
  local course = self._course
  while true do
    course.halts = self._planner ~= nil and must_halt(self)
    if not course:is_done(x, y, z) then
      return false
    elseif course.halts then
      return true
    elseif course.after then
      course:begin(course.to, course.after)
      self._closest, self._idle = nil, 0
    else
      reach_end(self, x, y, z)
      return true
    end
  end
end

-- Takes the crowd's steering, and has the course keep up with it.
local function steer_member(self, x, y, z, dt)
  local course, member = self._course, self._member
  if self._new_course then
    member:follow(course)
    self._new_course = false
  end
  member:steer(x, y, z, dt)
  local step, on_own_move = member.step, member.state == Member.PATHS_MOVE
  if step ~= course.to and not self._footing.airborne or on_own_move and not self._on_own_move then
    course:begin(math.max(1, step - 1), step)
    self._closest, self._idle = nil, 0
  end
  self._on_own_move = on_own_move
end

-- As advance, in a crowd.
local function advance_in_crowd(self, x, y, z, dt)
  local course, member = self._course, self._member
  steer_member(self, x, y, z, dt)
  course.halts = true
  if self._on_own_move and course:is_done(x, y, z) then
    member:end_move(true)
    self._on_own_move, self._footing.airborne = false, false
    steer_member(self, x, y, z, dt)
    course.halts = true
  end
  if member.state == Member.ARRIVED then
    reach_end(self, x, y, z)
    return true
  elseif member.state == Member.LOST then
    start_over(self)
  elseif member.state == Member.STUCK then
    count_failure(self)
  end
  return self._planner ~= nil and not self._on_own_move and must_halt(self)
end

local function check_progress(self, x, y, z, dt)
  local course = self._course
  if self._member and (self._member.hindered or not self._on_own_move) then
    self._idle = 0
    return
  end
  local distance = course:distance(x, y, z)
  self._closest, self._idle = self._closest or distance, self._idle + dt
  if distance < self._closest - MIN_PROGRESS * self._unit then
    self._closest, self._idle = distance, 0
  elseif course:edit() and not course:approach(x, y, z) and not course:is_pillar() then
    self._idle = 0
  end
  if self._footing.airborne then
    return
  end
  local strayed = course:deviation(x, y, z) > self._options.stray
  if strayed and not Footing.is_in_mid_air(course, course.access, x, y, z) or self._idle > self._options.patience then
    count_failure(self)
  end
end

local function moving(self, x, y, z, action)
  if action == "jump" or self._course:has_run_up() then
    self._footing:launch(self._course)
  end
  return "moving", x, y, z, action
end

-- What the NPC has to do about a door behind it, if anything.
local function door_instruction(self, x, y, z, dt)
  local course, doors = self._course, self._doors
  local cell = doors:first()
  doors.asked = doors:is_clear(course, not self._outcome, x, y, z)
  if doors.asked and doors:is_out_of_reach(course, x, y, z) then
    doors:drop()
  elseif doors.asked and self._member and self._member:sees_others_at(cell) then
    doors.asked = false
  elseif doors.asked then
    return "editing", cell.x, cell.y, cell.z, "close"
  elseif self._outcome == "arrived" and not self._member and doors:must_step_on(course, dt) then
    return "moving", course:steer(x, y, z)
  end
end

local function crowds_instruction(self, x, y, z)
  local member = self._member
  local state = STATES[member.state]
  if state then
    return state, member.x, member.y, member.z, member.action
  end
  return "waiting", x, y, z, nil
end

local function instruction(self, halted, x, y, z, dt)
  local course, doors = self._course, self._doors
  if doors and doors:first() and not (self._edit_asked or self._footing.airborne) then
    local state, to_x, to_y, to_z, action = door_instruction(self, x, y, z, dt)
    if state then
      return state, to_x, to_y, to_z, action
    end
  end
  self._edit_asked = false
  if self._outcome == "arrived" and self._member then
    return crowds_instruction(self, x, y, z)
  elseif self._outcome == "arrived" then
    return "arrived", course.bx, course.by, course.bz, nil
  elseif halted or self._paused or not is_under_way(self) then
    if self._footing.airborne then
      return "moving", course:landing(x, y, z)
    end
    return self._outcome or "waiting", x, y, z, self._reason
  elseif self._member and not self._on_own_move then
    if self._footing.airborne then
      return "moving", course:landing(x, y, z)
    end
    return crowds_instruction(self, x, y, z)
  end
  local edit = course:edit()
  if not edit then
    return moving(self, course:steer(x, y, z))
  elseif course:approach(x, y, z) then
    return moving(self, course:approach(x, y, z))
  end
  self._edit_asked = true
  return "editing", edit.x, edit.y, edit.z, edit.action
end

-- Returns whether the NPC has got as far as it may go for now.
local function get_on(self, x, y, z, dt)
  local member = self._member
  if is_under_way(self) then
    return (member and advance_in_crowd or advance)(self, x, y, z, dt)
  elseif member and self._outcome == "arrived" then
    member:steer(x, y, z, dt)
    if not STATES[member.state] then
      replan(self)
    end
  end
  return false
end

-- Tells the crowd of an NPC that is not doing as it says, and notes whether the next tick has more to do.
local function report_to_crowd(self, halted, x, y, z)
  local member, doors, arrived = self._member, self._doors, self._outcome == "arrived"
  local obeys = arrived or is_under_way(self) and not (halted or self._paused)
  if not (arrived or is_under_way(self) or self._footing.airborne) then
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
    take_answer(self, x, y, z)
  end
  local heading_for = self._course.to
  local halted = get_on(self, x, y, z, dt)
  if self._field_guide or self._chase then
    review_when_due(self, self._course.to ~= heading_for, x, y, z, dt)
  end
  if is_under_way(self) then
    local check_world = planner and check_world_by_jobs or check_world_now
    check_world(self, x, y, z)
  end
  -- What has just been found may keep the NPC from the next move, or set it free.
  if planner and is_under_way(self) and (self._member or self._course.halts ~= must_halt(self)) then
    halted = get_on(self, x, y, z, dt)
  end
  if is_under_way(self) and not (halted or self._paused or self._doors and self._doors.asked) then
    check_progress(self, x, y, z, dt)
  end
  if self._search_due and not footing.airborne then
    search_once_landed(self, x, y, z, dt)
  end
  -- A new path may start where the NPC already is.
  if not planner and is_under_way(self) and (self._course.to == 1 or self._member and self._new_course) then
    halted = get_on(self, x, y, z, dt)
  end
  local state, to_x, to_y, to_z, action = instruction(self, halted, x, y, z, dt)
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
  replan(self)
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
  finish(self, nil)
  self._goal, self._idle, self._failures, self._chase = not is_field and goal or nil, 0, 0, nil
  self._field_guide, self._search_due = is_field and FieldGuide.new(way --[[@as any]]) or nil, is_field and 0 or nil
  self._planner = options.jobs and not is_field and Planner.new(options.priority) or nil
  local course = Course.new(agent, options.reach, self._unit, self._planner and access.in_memory or access.loading)
  set_course(self, is_field and course or course:start(way --[[@as any]], true), false)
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
    start_over(self)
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
