-- Decides which job a follower with `jobs` asks its planner for, what comes of the answer, and how far the NPC may go
-- meanwhile.
local core = require("voxelpath.core")
local questions = require("voxelpath._internal.questions")
local repair = require("voxelpath._internal.repair")
local trip = require("voxelpath._internal.follower_trip")

local jobs = {}

local function search_ahead(follower, x, y, z)
  local record = trip.own_query(follower)
  follower._planner:search_ahead(follower._course, "search", record, follower._lookout.broken, x, y, z)
  follower._replan_due, follower._searches = false, follower._searches + 1
end

--- Starts whatever job the course needs, if none is under way.
---@param follower voxelpath.Follower
function jobs.check_world(follower, x, y, z)
  local course = follower._course
  local lookout = follower._lookout --[[@as voxelpath._Lookout]]
  local planner = follower._planner --[[@as voxelpath._Planner]]
  local sure = lookout:look(x, y, z)
  local broken = lookout.broken
  local can_move = not lookout.line_broken and course:is_short_of(broken, x, y, z)
  if lookout.whole and not broken then
    planner.detours = 0
  end
  local repairable = broken and broken > course.from and not (course.line or course.editing or follower._replan_due)
  if not (can_move or repairable) then
    return trip.start_over(follower)
  elseif not planner.plan and (can_move or not follower._footing.airborne) then
    if follower._replan_due or broken and course.line then
      search_ahead(follower, x, y, z)
    elseif broken then
      planner:repair(course, broken, x, y, z)
    end
  end
  local hold = planner.plan and planner.plan.hold
  follower._paused = not (sure and can_move) or hold ~= nil and hold < course.to
end

-- A job that fails makes way for a wider one: a detour for a repair, and that for the follower's own search.
local function take_failure(follower, plan, x, y, z)
  local course, planner, request = follower._course, follower._planner, plan.request
  if plan.kind == "detour" then
    planner.detours = repair.MAX_DETOURS
  elseif plan.kind == "repair" and questions.key(trip.own_query(follower)) ~= request.question.key then
    follower._replan_due = true
  elseif follower._replan_due and not follower._doubted and request.changes ~= core.activity(course.world._handle) then
    follower._doubted, follower._search_due = true, plan.hold == 0 and 0 or nil
  else
    follower._doubted = false
    return trip.finish(follower, "blocked", request.reason)
  end
  if trip.is_under_way(follower) then
    jobs.check_world(follower, x, y, z)
  end
end

--- Goes on with the answer of the job, if that has come.
---@param follower voxelpath.Follower
function jobs.take_answer(follower, x, y, z)
  local old, closest = follower._course, follower._closest
  local plan, course, failed =
    follower._planner:poll(old, follower._lookout.broken, follower._footing.airborne, x, y, z)
  if plan and course then
    follower._repairs, follower._doubted = follower._repairs + (plan.kind == "search" and 0 or 1), false
    trip.set_course(follower, course, true)
    if course.to > 1 then
      follower._closest = closest
    else
      follower._idle = 0
    end
  elseif failed then
    take_failure(follower, plan, x, y, z)
  elseif plan then
    follower._replan_due = follower._replan_due or plan.kind == "search"
    follower._search_due = plan.hold == 0 and 0 or nil
  end
end

--- While its path is broken, the NPC makes no move that it cannot undo: the way round may begin behind it.
---@param follower voxelpath.Follower
---@return boolean
function jobs.must_halt(follower)
  local course, plan, broken = follower._course, follower._planner.plan, follower._lookout.broken
  if not course.after then
    return false
  elseif plan and plan.hold and course.after > plan.hold then
    return true
  end
  return broken ~= nil and broken > course.to and (broken <= course.after or not course:next_is_reversible())
end

--- Whether the game has changed the goal, and asked for a search that has not been answered.
---@param follower voxelpath.Follower
---@return boolean
function jobs.awaits_new_goal(follower)
  local path, planner = follower._course.path, follower._planner
  if not (follower._goal and planner and (follower._replan_due or planner.plan)) then
    return false
  end
  return questions.key(trip.own_query(follower).goals) ~= questions.key(repair.query_from(path, 1).goals)
end

return jobs
