-- A search that runs over many ticks. The scheduler works on it, and shares its private fields.
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")
local query = require("voxelpath._internal.query")
local route = require("voxelpath._api.route")
local scheduler = require("voxelpath._internal.scheduler")
local streaming = require("voxelpath._internal.streaming")
local pairs = require("voxelpath._internal.keys").pairs

---@class voxelpath.RequestOptions: voxelpath.FindOptions
---@field ask "path"|"route"|"reachable"? default "path"
---@field priority integer? default 0; higher gets more of the time
---@field on_done fun(result: any, reason: voxelpath.Reason?, detail: voxelpath.Detail?)?

---@class voxelpath.Job
---@field _world voxelpath.World
---@field _query voxelpath.Query
---@field _from number[]
---@field _priority integer
---@field _on_done function?
---@field _make_route function? turns the core's answer into a route, if one was asked for
---@field _search userdata?
---@field _ticket number
---@field _loads_set_aside integer the world's count when it was submitted
---@field _waiters { thread: thread? }[]
---@field _answer any[]? once it has ended
local Job = check.class("job")

local MAX_PRIORITY = 2 ^ 31 - 1
local ASKS = check.set("path route reachable")
local OPTIONS = {}
for ask in pairs(ASKS) do
  OPTIONS[ask] = check.set(query.OPTIONS[ask] .. " ask priority on_done")
end

local job = {}

---@param agent voxelpath.Agent
---@param from voxelpath.Position
---@param target voxelpath.Target
---@param options voxelpath.RequestOptions?
---@return voxelpath.Job
function job.new(agent, from, target, options)
  local ask = type(options) == "table" and check.optional(check.choice, options.ask, "ask", ASKS) or "path"
  options = check.fields(options, OPTIONS[ask], "the options")
  from = check.position(from, "from")
  local record = query.new(agent, target, ask, options)
  return job.start(record, from, job.priority(options), check.optional(check.callback, options.on_done, "on_done"))
end

---@param options table
---@return integer
function job.priority(options)
  return check.optional(check.integer, options.priority, "priority", -MAX_PRIORITY, MAX_PRIORITY) or 0
end

--- Starts a job whose arguments have been checked.
---@param record voxelpath.Query
---@param from number[]
---@param priority integer
---@param on_done function?
---@return voxelpath.Job
function job.start(record, from, priority, on_done)
  local self = setmetatable({
    _world = record.agent._world,
    _from = from,
    _query = record,
    _priority = priority,
    _on_done = on_done,
    _make_route = record.ask == "route" and route.of or nil,
    _ticket = 0,
    _waiters = {},
  }, Job)
  streaming.begin(self._world)
  scheduler.submit(self)
  return self
end

--- What find, route or reachable would return; or nil and "pending" or "cancelled".
---@return any result, voxelpath.Reason? reason, voxelpath.Detail? detail
function Job:result()
  check.self(self, Job)
  self._world:_check()
  local answer = self._answer
  if not answer then
    return nil, "pending"
  end
  return query.results(answer[1], answer[2], answer[3])
end

--- Stops a pending job. Its `on_done` is not called.
function Job:cancel()
  check.self(self, Job)
  if not self._answer then
    self._on_done = nil
    scheduler.finish(self, nil, "cancelled")
  end
end

--- Yields the running coroutine until the job has ended. world:update resumes it then.
---@async
---@return any result, voxelpath.Reason? reason, voxelpath.Detail? detail
function Job:wait()
  local thread, is_main = coroutine.running()
  if select(2, Job.result(self)) == "pending" then
    if not thread or is_main then
      check.fail("job:wait() must be called in a coroutine; elsewhere use job:result() or on_done")
    end
    local waiter = { thread = thread }
    self._waiters[#self._waiters + 1], self._world._jobs.kept[self] = waiter, true
    repeat
      coroutine.yield()
    until self._answer or not core.alive(self._world._handle)
    -- The host may have resumed it first, and it must not be woken from some later yield.
    waiter.thread = nil
  end
  return self:result()
end

return job
