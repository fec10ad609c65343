-- What followers of one kind of agent have asked, so that one search can answer many.
--
-- Two searches ask the same question if their goals and options are equal. With the same start, they have the same
-- answer. And if there is no way from a start, there is none from any place that can be reached from it: from the steps
-- of the path that lay ahead of it, and from those of any other path that can be retraced from one of them. Both are
-- checked at the time of use, and a failure is remembered only until the world next changes.
local core = require("voxelpath.core")
local pairs = require("voxelpath._internal.keys").pairs

--- A question, and where it is asked from.
---@class voxelpath._Question
---@field record voxelpath.Query
---@field start number[]
---@field key string
---@field path voxelpath.Path? the steps ahead of the start, which is the first of them
---@field reason voxelpath.Reason? once it has failed

---@class voxelpath._Questions
---@field pending table<string, voxelpath._SharedJob[]> by key
---@field failed voxelpath._Question[] latest first
---@field changes number? the world's count for which those hold
---@field types table? and its region types

local AHEAD = 128 -- steps within which two paths have to meet
local MOST_FAILURES = 8
--- The other reasons can pass without a change to the world.
local LASTING = { unreachable = true, limit = true, bad_start = true, bad_goal = true }
local NOT_ASKED = { agent = true, ask = true, owners = true }

local questions = {}

--- A string that is equal for equal goals, or for queries that ask the same.
---@param value any
---@return string
function questions.key(value)
  if type(value) ~= "table" then
    return type(value) == "number" and ("%.17g"):format(value) or ("%q"):format(tostring(value))
  end
  local parts = {}
  for name, item in pairs(value) do
    parts[#parts + 1] = item and not NOT_ASKED[name] and name .. "=" .. questions.key(item) or nil
  end
  table.sort(parts)
  return "{" .. table.concat(parts, ",") .. "}"
end

--- Those of all agents with the same fields.
---@param agent voxelpath.Agent
---@return voxelpath._Questions
function questions.of(agent)
  local profile, world = agent._profile, agent._world
  local all, changes = profile.questions or { pending = {}, failed = {} }, core.activity(world._handle)
  if all.changes ~= changes or all.types ~= world._types then
    all.failed, all.changes, all.types = {}, changes, world._types
  end
  profile.questions = all
  return all
end

-- A partial path ends somewhere else for each start, and a material is looked for around the start. A round trip
-- leads back there, and under an assumption one start may not lead to the next.
local function depends_on_start(record)
  for _, goal in ipairs(record.goals) do
    if goal.tag then
      return true
    end
  end
  return record.partial or record.extras and (record.extras.round_trip or record.extras.assume)
end

--- It copies what it needs of the path, which may be repaired in place later.
---@param record voxelpath.Query with its goals
---@param start number[]
---@param path voxelpath.Path? one that passes through the start
---@param step integer? at this step
---@return voxelpath._Question
function questions.new(record, start, path, step)
  local question = { record = record, start = start, key = questions.key(record) }
  if path and step and not depends_on_start(record) then
    local last = math.min(#path, step + AHEAD)
    question.path = core.stretch_join(path, step, last, path, last, last, record)
  end
  return question
end

---@param a voxelpath._Question
---@param b voxelpath._Question
---@return boolean
function questions.have_one_start(a, b)
  return a.start[1] == b.start[1] and a.start[2] == b.start[2] and a.start[3] == b.start[3]
end

--- Whether the start of `b` is known to be reachable from that of `a`, with no edit, by what is in memory.
---@param a voxelpath._Question
---@param b voxelpath._Question
---@return boolean
function questions.leads_to(a, b)
  local ahead, other = a.path, b.path
  if not (ahead and other) then
    return false
  end
  local edit = core.path_edits(ahead)[1]
  local back, forth = core.stretch_meet(other, 1, #other, ahead, 1, edit and edit.step - 1 or #ahead)
  return back ~= nil and core.stretch_check(ahead, 1, forth) == true and core.stretch_reversible(other, 1, back) == back
end

--- Why a search would fail, if that is known.
---@param question voxelpath._Question
---@return voxelpath.Reason?
function questions.known_failure(question)
  for _, failed in ipairs(questions.of(question.record.agent).failed) do
    if failed.key == question.key then
      local same = questions.have_one_start(failed, question)
      if same or failed.reason == "unreachable" and questions.leads_to(failed, question) then
        return failed.reason
      end
    end
  end
  return nil
end

--- Notes that a search has failed in the world as it is now.
---@param question voxelpath._Question
---@param reason voxelpath.Reason?
function questions.note_failure(question, reason)
  if LASTING[reason] and not question.record.journey then
    local failed = questions.of(question.record.agent).failed
    question.reason = reason
    table.insert(failed, 1, question)
    failed[MOST_FAILURES + 1] = nil
  end
end

--- Runs a search now, unless it is known to fail.
---@param question voxelpath._Question
---@param search fun(): any, voxelpath.Reason?
---@return any result, voxelpath.Reason? reason
function questions.answer(question, search)
  local known = questions.known_failure(question)
  if known then
    return nil, known
  end
  local result, reason = search()
  if not result then
    questions.note_failure(question, reason)
  end
  return result, reason
end

return questions
