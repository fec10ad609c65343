-- Where a follower's trip stands: on a course, due for a search, or at an end.
local Lookout = require("voxelpath._internal.lookout")
local access = require("voxelpath._internal.access")
local check = require("voxelpath._internal.check")
local query = require("voxelpath._internal.query")
local repair = require("voxelpath._internal.repair")

local SEARCH_OPTIONS = check.set(query.OPTIONS.path)
local JOB_OPTIONS = check.set(query.OPTIONS.path .. " priority")
local SAME_PLACE = 2 -- in cells

local trip = {}

--- A path that comes from a job is smoothed by its lookout.
---@param follower voxelpath.Follower
---@param course voxelpath._Course
---@param from_job boolean
function trip.set_course(follower, course, from_job)
  local smooth = follower._options.smooth
  if smooth and course.path and not from_job then
    course:smooth(access.loading, 1, #course.path)
  end
  if follower._lookout then
    follower._lookout:close()
  end
  follower._course, follower._closest, follower._paused, follower._new_course = course, nil, false, true
  follower._lookout = follower._planner and Lookout.new(course, from_job, smooth)
end

local function cancel_searches(follower)
  follower._search_due, follower._replan_due = nil, false
  if follower._planner then
    follower._planner:cancel()
  end
end

--- Ends the trip with this state; or, with none, clears the last outcome.
---@param follower voxelpath.Follower
---@param outcome voxelpath.FollowerState?
---@param reason string?
function trip.finish(follower, outcome, reason)
  cancel_searches(follower)
  follower._outcome, follower._reason = outcome, reason
end

--- Gives up the course: the NPC stands still until there is a path from where it is.
---@param follower voxelpath.Follower
function trip.start_over(follower)
  cancel_searches(follower)
  follower._search_due = 0
end

--- Has a search start as soon as it may.
---@param follower voxelpath.Follower
function trip.replan(follower)
  if follower._planner and not follower._outcome then
    follower._replan_due = true
  else
    follower._search_due = follower._search_due or 0
  end
  follower._outcome, follower._reason, follower._calm = nil, nil, false
end

--- Failures are counted by the step that the NPC failed to reach, so that missing one leap for ever ends too.
---@param follower voxelpath.Follower
function trip.count_failure(follower)
  local course, at = follower._course, follower._failed_at
  local again = at[1] and course:distance(at[1], at[2], at[3]) <= SAME_PLACE * follower._unit
  follower._failures = again and follower._failures + 1 or 1
  at[1], at[2], at[3] = course.bx, course.by, course.bz
  if follower._failures > follower._options.retries then
    trip.finish(follower, "stuck")
  else
    trip.start_over(follower)
  end
end

--- Whether the NPC has a course that it may follow.
---@param follower voxelpath.Follower
---@return boolean
function trip.is_under_way(follower)
  local plan = follower._planner and follower._planner.plan
  return not (follower._outcome or follower._search_due or plan and plan.hold == 0)
end

--- The query for the follower's own searches.
---@param follower voxelpath.Follower
---@return voxelpath.Query
function trip.own_query(follower)
  local course = follower._course
  local options =
    check.fields(follower._options.search, follower._planner and JOB_OPTIONS or SEARCH_OPTIONS, "the options")
  local record = query.new(course.agent, follower._goal or repair.position(course.path, #course.path), "path", options)
  record.blocks = record.blocks and math.max(0, record.blocks - course.placed)
  return repair.inherit(record, course.path)
end

return trip
