-- One follower's wait for a search. A task works out the question, and starts a job for it only if no earlier failure
-- and no job that is under way will answer it.
local core = require("voxelpath.core")
local questions = require("voxelpath._internal.questions")
local tasks = require("voxelpath._internal.tasks")

---@class voxelpath._SharedJob
---@field question voxelpath._Question
---@field job voxelpath.Job
---@field requests voxelpath._Request[] those that wait for it; never empty

---@class voxelpath._Request: voxelpath.Task
---@field question voxelpath._Question?
---@field ended boolean?
---@field path voxelpath.Path? the answer, which other requests may hold too, so it must not be changed
---@field reason voxelpath.Reason?
---@field changes number? the world's count for which its answer holds
---@field package world voxelpath.World
---@field package priority integer
---@field package prepare fun(): voxelpath._Question?
---@field package shared voxelpath._SharedJob?
---@field package proof { question: voxelpath._Question, changes: number }? of the job that it has waited for
---@field package awaits_proof boolean whether a failure from another start is likely enough to wait for
local Request = {}
Request.__index = Request

local MOST_COMPARED = 4 -- jobs with other starts

--- `prepare` runs in world:update, so it may load. If it gives nothing, the request fails.
---@param world voxelpath.World
---@param priority integer
---@param awaits_proof boolean
---@param prepare fun(): voxelpath._Question?
---@return voxelpath._Request
function Request.new(world, priority, awaits_proof, prepare)
  local self = setmetatable({ world = world, priority = priority, awaits_proof = awaits_proof }, Request)
  self.prepare = prepare
  tasks.wake(world, self)
  return self
end

local function remove(list, item)
  for i = 1, #list do
    if list[i] == item then
      return table.remove(list, i)
    end
  end
end

local function unlist(shared)
  local key, pending = shared.question.key, shared.question.record.agent._profile.questions.pending
  remove(pending[key], shared)
  pending[key] = pending[key][1] and pending[key] or nil
end

local function finish(self, path, reason, changes)
  self.ended, self.path, self.reason = true, path, reason
  self.changes = changes or core.activity(self.world._handle)
end

local function deliver(shared, path, reason)
  local question = shared.question
  local world = question.record.agent._world
  unlist(shared)
  -- An earlier callback may have changed the world since the core gave this answer.
  local changes, proof = core.activity(world._handle), nil
  if not path and world._jobs.changes == changes then
    questions.note_failure(question, reason)
    proof = reason == "unreachable" and { question = question, changes = changes } or nil
  end
  for _, request in ipairs(shared.requests) do
    request.shared = nil
    if questions.have_one_start(question, request.question) then
      finish(request, path, reason)
    else
      request.awaits_proof, request.proof = reason == "unreachable", proof
      tasks.wake(world, request)
    end
  end
end

local function job_to_wait_for(self, pending)
  for _, shared in ipairs(pending) do
    if questions.have_one_start(shared.question, self.question) then
      return shared
    end
  end
  for i = 1, self.awaits_proof and math.min(#pending, MOST_COMPARED) or 0 do
    if questions.leads_to(pending[i].question, self.question) then
      return pending[i]
    end
  end
end

local function start_job(self, pending)
  local question = self.question
  local shared = { question = question, requests = {} }
  shared.job = question.record.agent._start_job(question.record, question.start, self.priority, function(path, reason)
    if shared.requests[1] then
      deliver(shared, path, reason)
    end
  end)
  pending[#pending + 1] = shared
  questions.of(question.record.agent).pending[question.key] = pending
  return shared
end

function Request:slice()
  local question = not self.ended and (self.question or self.prepare())
  -- A loader may have cancelled it meanwhile.
  if self.ended or self.shared then
    return
  end
  self.question = question or nil
  -- Many that have waited take more than one update, and an edit between two would have them all ask again.
  local proof = self.proof
  self.proof = nil
  if question and proof and questions.leads_to(proof.question, question) then
    return finish(self, nil, "unreachable", proof.changes)
  end
  local known = question and questions.known_failure(question)
  if known or not question then
    return finish(self, nil, known or "limit")
  end
  local pending = questions.of(question.record.agent).pending[question.key] or {}
  self.shared = job_to_wait_for(self, pending) or start_job(self, pending)
  table.insert(self.shared.requests, self)
end

--- Whether it has ended. If a loader's error has dropped its task, that is queued again.
---@return boolean
function Request:poll()
  if not (self.ended or self.shared) then
    tasks.wake(self.world, self)
  end
  return self.ended == true
end

--- The job stops once nobody waits for it.
function Request:cancel()
  local shared = self.shared
  self.ended, self.shared = true, nil
  if shared then
    remove(shared.requests, self)
    if not shared.requests[1] then
      unlist(shared)
      shared.job:cancel()
    end
  end
end

return Request
