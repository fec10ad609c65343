-- Gets a follower a new path when it is due one, and mends the path of one without jobs within its own update.
local Footing = require("voxelpath._internal.footing")
local query = require("voxelpath._internal.query")
local questions = require("voxelpath._internal.questions")
local repair = require("voxelpath._internal.repair")
local trip = require("voxelpath._internal.follower_trip")

local LANDING_SECONDS = 1

local searches = {}

local function search_now(follower, record, start)
  local course = follower._course
  local path, reason = questions.answer(questions.new(record, start, course.path, course:step_at(start)), function()
    return query.ask_to_follow(record, start)
  end)
  if not path or (path.partial and #path == 1) then
    return trip.finish(follower, "blocked", reason)
  end
  follower._idle = 0
  trip.set_course(follower, course:restarted_on(path), false)
end

local function read_field(follower, x, y, z)
  local guide = follower._field_guide
  local course = guide.course
  follower._course = course
  guide.start[1], guide.start[2], guide.start[3] = Footing.start(course, course.access, x, y, z)
  local path, result = guide:read()
  if path then
    follower._search_due, follower._idle = nil, 0
    trip.set_course(follower, course:start(path, result), false)
  elseif result ~= "pending" then
    trip.finish(follower, "blocked", result)
  end
end

--- A search from mid-air would start where the NPC may never land, so it waits a moment.
---@param follower voxelpath.Follower
function searches.search_once_landed(follower, x, y, z, dt)
  local course = follower._course
  follower._search_due = follower._search_due + dt
  if follower._search_due <= LANDING_SECONDS and Footing.is_in_mid_air(course, course.access, x, y, z) then
    return
  elseif follower._field_guide then
    return read_field(follower, x, y, z)
  end
  -- Followers share their answers by the query, so one that stands on a place asks as a repair would.
  local record = trip.own_query(follower)
  record.escape = record.escape
    or follower._options.search.escape == nil and not Footing.place(course, course.access, x, y, z)
  if follower._planner then
    follower._planner:search_from(course, record, false, x, y, z)
  else
    search_now(follower, record, { Footing.start(course, course.access, x, y, z, record.escape) })
  end
  follower._search_due, follower._replan_due, follower._searches = nil, false, follower._searches + 1
end

local function repair_now(follower)
  local old = follower._course
  local path, from = old.path, old.from
  local question = questions.new(repair.query_from(path, from), repair.position(path, from), path, from)
  -- Another follower's "limit" rules out only the search for the whole path, and a detour may yet be found.
  if questions.known_failure(question) == "unreachable" then
    return trip.start_over(follower)
  end
  local done, reason = path:repair(from)
  if not done then
    questions.note_failure(question, reason)
    return trip.start_over(follower)
  end
  follower._repairs = follower._repairs + 1
  trip.set_course(follower, old:restarted_on(path), false)
  local course = follower._course
  if course.after and course.cx == old.bx and course.cy == old.by and course.cz == old.bz then
    course:begin(1, course.after)
  end
end

--- Checks the path, and repairs it or gives it up if it has broken.
---@param follower voxelpath.Follower
function searches.check_world(follower, x, y, z)
  local course = follower._course
  local valid, broken = course.path:valid(course:first_checked_step())
  follower._paused = false
  if valid then
    follower._search_due = course:line_holds(course.access, x, y, z) == false and 0 or nil
  elseif course.line or course.editing and broken <= course.to then
    -- A straight line may start far behind the NPC, and a repair would send it back there.
    trip.start_over(follower)
  elseif follower._footing.airborne then
    follower._paused = true
  elseif not course.editing then
    local mend = follower._field_guide and trip.start_over or repair_now
    mend(follower)
  end
end

return searches
