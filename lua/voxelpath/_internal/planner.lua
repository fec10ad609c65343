-- Gets a follower with jobs its repairs and new paths, one request at a time, while the NPC goes on along its course.
--
-- A search starts at a step that the NPC is heading for, and its answer is joined on where it meets the course. If the
-- NPC has by then gone another way, the next search starts some steps ahead, and the NPC does not pass that step. So
-- every second answer, at least, can be used.
local Footing = require("voxelpath._internal.footing")
local Request = require("voxelpath._internal.request")
local access = require("voxelpath._internal.access")
local core = require("voxelpath.core")
local query = require("voxelpath._internal.query")
local questions = require("voxelpath._internal.questions")
local repair = require("voxelpath._internal.repair")
local watch = require("voxelpath._internal.watch")

--- A "detour" goes round one break. A "repair" is for all the rest of the path, with the path's own query. A "search"
--- has the follower's goal and options.
---@alias voxelpath._PlanKind "detour"|"repair"|"search"

---@class voxelpath._Plan
---@field kind voxelpath._PlanKind
---@field request voxelpath._Request
---@field record voxelpath.Query for the path that comes of it
---@field placed integer how many blocks the NPC had placed at the time
---@field heading_for integer and the step that it was heading for
---@field step integer? where on the course it starts; otherwise where the NPC was
---@field hold integer? the step that the NPC may not pass; 0 if it stands still
---@field rejoin integer? the step that is a detour's first goal

---@class voxelpath._Planner
---@field plan voxelpath._Plan? the one under way
---@field detours integer since the path was last seen whole
---@field package priority integer
---@field package lead integer? steps ahead at which to start, after an answer that came too late
local Planner = {}
Planner.__index = Planner

-- In steps.
local LONGEST_LEAD = 32
local JOINED_WITHIN = 256 -- of the answer's start

---@param priority integer
---@return voxelpath._Planner
function Planner.new(priority)
  return setmetatable({ priority = priority, detours = 0 }, Planner)
end

function Planner:cancel()
  if self.plan then
    self.plan.request:cancel()
  end
  self.plan, self.lead, self.detours = nil, nil, 0
end

local function begin(self, course, plan, awaits_proof, prepare)
  plan.placed, plan.heading_for = course.placed, course.to
  plan.request = Request.new(course.world, self.priority, awaits_proof, prepare)
  self.plan, self.lead = plan, nil
end

-- A search knows only the world as it is, so it does not start beyond an edit that is still to be made.
local function nearest_start(course, broken)
  return (course:edit() or broken and broken <= course.to) and course.from or course.to
end

--- Searches from where the NPC is. It stands still meanwhile, unless it is on a straight line that holds.
---@param course voxelpath._Course
---@param record voxelpath.Query
---@param keeps_moving boolean
function Planner:search_from(course, record, keeps_moving, x, y, z)
  local plan = { kind = "search", record = record, hold = not keeps_moving and 0 or nil }
  begin(self, course, plan, true, function()
    local start = { Footing.start(course, access.in_task, x, y, z, record.escape) }
    return questions.new(record, start, course.path, course:step_at(start))
  end)
end

--- Searches from a step of the course, or from the NPC's place on a straight line.
---@param course voxelpath._Course
---@param kind "repair"|"search"
---@param record voxelpath.Query
---@param broken integer?
function Planner:search_ahead(course, kind, record, broken, x, y, z)
  local path, step, lead = course.path, nearest_start(course, broken), self.lead
  if course.line and not (lead and step == course.to) then
    return self:search_from(course, record, not lead, x, y, z)
  elseif lead and step == course.to then
    step = core.stretch_reversible(path, step, math.min(#path, step + lead, (broken or math.huge) - 1)) or step
  end
  local plan = { kind = kind, record = record, step = step, hold = lead and step }
  local start = repair.position(path, step)
  begin(self, course, plan, broken ~= nil, function()
    return questions.new(record, start, path, step)
  end)
end

--- Starts to mend the course: by a detour, unless too many have not made it whole.
---@param course voxelpath._Course
---@param broken integer
function Planner:repair(course, broken, x, y, z)
  local path, from = course.path, nearest_start(course, broken)
  local record = repair.query_from(path, from)
  if self.detours >= repair.MAX_DETOURS or self.lead then
    return self:search_ahead(course, "repair", record, broken, x, y, z)
  end
  local first = repair.detour_start(path, from, broken)
  local plan = { kind = "detour", record = record, step = first, hold = first }
  self.detours = self.detours + 1
  begin(self, course, plan, false, function()
    local detour, rejoin = repair.detour_query(access.in_task, record, path, first, math.max(broken, from + 1))
    plan.rejoin = rejoin
    return detour and questions.new(detour, repair.position(path, first))
  end)
end

-- The step of the course and the step of the answer at which the NPC can change over without leaving its move.
local function junction(course, plan, found, broken)
  local path, to = course.path, course.to
  local last = math.min(math.max(to, plan.step or to), (broken or math.huge) - 1)
  if last < to or plan.hold == 0 then
    return nil
  end
  local first = last - to > JOINED_WITHIN and last - JOINED_WITHIN or to
  local here, there = core.stretch_meet(path, first, last, found, 1, math.min(#found, JOINED_WITHIN))
  -- The edits of the move that is under way stay, so the answer has to count on the same ones.
  if here and course:edit() and (plan.step or 0) < to then
    local same_move = there > 1 and core.stretch_meet(path, course.from, course.from, found, there - 1, there - 1)
    return same_move and here or nil, there
  end
  return here, there
end

-- The step of the answer at which the NPC can start afresh.
local function fresh_start(course, plan, found, x, y, z)
  if plan.hold == 0 or plan.step == course.from and (plan.hold or course:edit()) then
    return 1
  end
  local place = Footing.place(course, access.in_memory, x, y, z)
  for step = 1, place and math.min(#found, JOINED_WITHIN) or 0 do
    if course.is_at(found, step, place) then
      return step
    end
  end
end

local function is_affordable(plan, path, record)
  local cheap = plan.kind ~= "detour" or path.cost <= (record.max_cost or math.huge)
  return cheap and repair.blocks_placed(path, #path) <= (record.blocks or math.huge)
end

-- The course's own copy of an answer, from step `there` on, after the course's steps up to `here` if that is given.
local function own_path(course, plan, found, here, there)
  local record, blocks = plan.record, plan.record.blocks
  if blocks then
    blocks = blocks - (course.placed - plan.placed) + (here and course:blocks_placed_in_move() or 0)
    record = query.with(record, { blocks = math.max(0, blocks) })
  end
  local path
  if here then
    path = core.stretch_join(course.path, course.from, here, found, there, #found, record)
  else
    path = core.stretch_join(found, there, there, found, there, #found, record)
  end
  return path and is_affordable(plan, path, record) and path or nil, record
end

local function whole_answer(course, plan)
  local found, path = plan.request.path, course.path
  if found and plan.kind == "detour" then
    local rejoin = plan.rejoin + select(3, core.path_summary(found)) - 1
    return (core.stretch_join(found, 1, #found, path, rejoin, #path, plan.record))
  end
  local leads_nowhere = found and plan.kind == "search" and found.partial and #found == 1
  return not leads_nowhere and found or nil
end

--- Takes the answer, if it has come, and gives the course that follows from it. A repair changes the path in place.
--- Without a course, `failed` says whether the search failed, or its answer could not be used.
---@param course voxelpath._Course
---@param broken integer?
---@param airborne boolean
---@return voxelpath._Plan? ended, voxelpath._Course? course, boolean? failed
function Planner:poll(course, broken, airborne, x, y, z)
  local plan = self.plan
  if not (plan and plan.request:poll()) then
    return nil
  end
  local found = whole_answer(course, plan)
  if not found then
    self.plan = nil
    return plan, nil, true
  end
  local here, there = junction(course, plan, found, broken)
  if not here and airborne then
    return nil
  end
  self.plan = nil
  there = here and there or fresh_start(course, plan, found, x, y, z)
  local path, record
  if there then
    path, record = own_path(course, plan, found, here, there)
  end
  if not path then
    self.lead = math.min(LONGEST_LEAD, 2 * (course.to - plan.heading_for) + 2)
    return plan, nil, false
  end
  if plan.kind ~= "search" then
    core.path_swap(course.path, path, record)
    core.free(path)
    path = course.path
    watch.repaired(course.world._watches, path)
  end
  return plan, here and course:continued_on(path) or course:restarted_on(path)
end

return Planner
