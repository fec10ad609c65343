-- Takes a follower from step to step, alone or in a crowd. It notes when the NPC has arrived or makes no headway, and
-- when its field or its target has moved.
local Footing = require("voxelpath._internal.footing")
local Member = require("voxelpath._internal.member")
local jobs = require("voxelpath._internal.follower_jobs")
local trip = require("voxelpath._internal.follower_trip")

local STATES = Member.STATES
local REVIEW_SECONDS = 0.2
local MIN_PROGRESS = 0.05 -- in cells

local progress = {}

-- Asks for a new path if the field or the target has moved enough.
local function review(follower, at_end, x, y, z)
  local course, guide, chase = follower._course, follower._field_guide, follower._chase
  follower._review_in = (guide or chase) and REVIEW_SECONDS or math.huge
  if guide and follower._outcome ~= "stuck" and (follower._outcome == "blocked" or guide:is_stale(course, at_end)) then
    trip.replan(follower)
  elseif chase and chase:is_stale(course, at_end, x, y, z) then
    follower._goal, follower._failures = chase:take_aim(), follower._outcome and 0 or follower._failures
    trip.replan(follower)
  end
end

--- A path that starts at once begins at the middle of a cell, so it waits until the NPC has just come to one.
---@param follower voxelpath.Follower
---@param at_step boolean
function progress.review_when_due(follower, at_step, x, y, z, dt)
  local course = follower._course
  follower._review_in = follower._review_in - dt
  if follower._review_in > 0 or follower._search_due or follower._footing.airborne then
    return
  elseif
    follower._outcome
    or not course.editing
      and (at_step or follower._planner or course.line or follower._member and not follower._on_own_move)
  then
    review(follower, follower._outcome ~= nil, x, y, z)
  end
end

local function reach_end(follower, x, y, z)
  review(follower, true, x, y, z)
  local goes_on = follower._course.path.partial and follower._goal
  if
    follower._search_due
    or goes_on and follower._planner and follower._planner.plan
    or jobs.awaits_new_goal(follower)
  then
    return
  elseif goes_on then
    trip.start_over(follower)
  else
    trip.finish(follower, "arrived")
  end
end

-- Returns whether the NPC has got as far as it may go for now.
local function advance(follower, x, y, z)
  local course = follower._course
  while true do
    course.halts = follower._planner ~= nil and jobs.must_halt(follower)
    if not course:is_done(x, y, z) then
      return false
    elseif course.halts then
      return true
    elseif course.after then
      course:begin(course.to, course.after)
      follower._closest, follower._idle = nil, 0
    else
      reach_end(follower, x, y, z)
      return true
    end
  end
end

-- Takes the crowd's steering, and has the course keep up with it.
local function steer_member(follower, x, y, z, dt)
  local course, member = follower._course, follower._member
  if follower._new_course then
    member:follow(course)
    follower._new_course = false
  end
  member:steer(x, y, z, dt)
  local step, on_own_move = member.step, member.state == Member.PATHS_MOVE
  if step ~= course.to and not follower._footing.airborne or on_own_move and not follower._on_own_move then
    course:begin(math.max(1, step - 1), step)
    follower._closest, follower._idle = nil, 0
  end
  follower._on_own_move = on_own_move
end

-- As advance, in a crowd.
local function advance_in_crowd(follower, x, y, z, dt)
  local course, member = follower._course, follower._member
  steer_member(follower, x, y, z, dt)
  course.halts = true
  if follower._on_own_move and course:is_done(x, y, z) then
    member:end_move(true)
    follower._on_own_move, follower._footing.airborne = false, false
    steer_member(follower, x, y, z, dt)
    course.halts = true
  end
  if member.state == Member.ARRIVED then
    reach_end(follower, x, y, z)
    return true
  elseif member.state == Member.LOST then
    trip.start_over(follower)
  elseif member.state == Member.STUCK then
    trip.count_failure(follower)
  end
  return follower._planner ~= nil and not follower._on_own_move and jobs.must_halt(follower)
end

--- Returns whether the NPC has got as far as it may go for now.
---@param follower voxelpath.Follower
---@return boolean
function progress.get_on(follower, x, y, z, dt)
  local member = follower._member
  if trip.is_under_way(follower) then
    return (member and advance_in_crowd or advance)(follower, x, y, z, dt)
  elseif member and follower._outcome == "arrived" then
    member:steer(x, y, z, dt)
    if not STATES[member.state] then
      trip.replan(follower)
    end
  end
  return false
end

--- Counts a failure if the NPC is off course, or has made no headway for too long.
---@param follower voxelpath.Follower
function progress.check(follower, x, y, z, dt)
  local course = follower._course
  if follower._member and (follower._member.hindered or not follower._on_own_move) then
    follower._idle = 0
    return
  end
  local distance = course:distance(x, y, z)
  follower._closest, follower._idle = follower._closest or distance, follower._idle + dt
  if distance < follower._closest - MIN_PROGRESS * follower._unit then
    follower._closest, follower._idle = distance, 0
  elseif course:edit() and not course:approach(x, y, z) and not course:is_pillar() then
    follower._idle = 0
  end
  if follower._footing.airborne then
    return
  end
  local strayed = course:deviation(x, y, z) > follower._options.stray
  if
    strayed and not Footing.is_in_mid_air(course, course.access, x, y, z)
    or follower._idle > follower._options.patience
  then
    trip.count_failure(follower)
  end
end

return progress
