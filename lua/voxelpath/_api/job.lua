-- Searches that run over many ticks, and the update that works on them.
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")
local eviction = require("voxelpath._internal.eviction")
local loader = require("voxelpath._internal.loader")
local query = require("voxelpath._internal.query")
local route = require("voxelpath._api.route")
local streaming = require("voxelpath._internal.streaming")
local pairs = require("voxelpath._internal.keys").pairs

---@class voxelpath.RequestOptions: voxelpath.FindOptions, voxelpath.ReachOptions
---@field ask "path"|"route"|"reachable"? default "path"
---@field priority integer? default 0; higher gets more of the time
---@field on_done fun(result: any, reason: voxelpath.Reason?, detail: voxelpath.Detail?)?

--- A world's jobs. One that nobody holds is collected, and so cancelled, unless something waits for it.
---@class voxelpath.Jobs
---@field by_ticket table<number, voxelpath.Job> weak
---@field kept table<voxelpath.Job, true>
---@field tickets number
---@field calls table<integer, function> callbacks and wakings that are due, from `first` to `last`
---@field first integer
---@field last integer
---@field changes number? the world's count when the core last delivered
---@field serving boolean? whether the last update stopped among its loads

---@class voxelpath.Job
---@field package _world voxelpath.World
---@field package _query voxelpath.Query
---@field package _from number[]
---@field package _priority integer
---@field package _on_done function?
---@field package _search userdata?
---@field package _ticket number
---@field package _set_aside integer the world's count when it was submitted
---@field package _waiters { thread: thread? }[]
---@field package _answer any[]? once it has ended
local Job = check.class("job")

local MOST_PRIORITY, LONGEST_UPDATE = 2 ^ 31 - 1, 1e8
local ASKS = check.set("path route reachable")
local OPTIONS = {}
for ask in pairs(ASKS) do
  OPTIONS[ask] = check.set(query.OPTIONS[ask] .. " ask priority on_done")
end

local job = {}

---@return voxelpath.Jobs
function job.new_list()
  return { by_ticket = setmetatable({}, { __mode = "v" }), kept = {}, tickets = 0, calls = {}, first = 1, last = 0 }
end

---@param jobs voxelpath.Jobs
---@param call function
local function schedule(jobs, call)
  jobs.calls[jobs.last + 1] = call
  jobs.last = jobs.last + 1
end

---@param waiter { thread: thread? }
local function wake(waiter)
  if waiter.thread and coroutine.status(waiter.thread) == "suspended" then
    local ran, failure = coroutine.resume(waiter.thread)
    if not ran then
      error(failure, 0)
    end
  end
end

---@param self voxelpath.Job
---@param result any
---@param reason voxelpath.Reason?
---@param detail voxelpath.Detail?
local function finish(self, result, reason, detail)
  local jobs, on_done = self._world._jobs, self._on_done
  core.free(self._search)
  self._answer, self._search, self._on_done = { result, reason, detail }, nil, nil
  jobs.by_ticket[self._ticket], jobs.kept[self] = nil, nil
  if on_done then
    schedule(jobs, function()
      on_done(query.results(result, reason, detail))
    end)
  end
  for _, waiter in ipairs(self._waiters) do
    schedule(jobs, function()
      wake(waiter)
    end)
  end
end

---@param self voxelpath.Job
local function submit(self)
  local jobs = self._world._jobs
  local search, reason = core.search(self._query.agent._kind.handle, self._from, self._query)
  core.free(self._search)
  jobs.tickets, jobs.by_ticket[self._ticket] = jobs.tickets + 1, nil
  self._search, self._ticket, self._set_aside = search, jobs.tickets, self._world._set_aside
  jobs.by_ticket[self._ticket], jobs.kept[self] = self, (self._on_done or self._waiters[1]) and true or nil
  if search then
    reason = select(2, core.submit(search, self._priority, self._ticket))
  end
  if reason then
    finish(self, nil, reason)
  end
end

---@param agent voxelpath.Agent
---@param from voxelpath.Position
---@param target voxelpath.Target
---@param options voxelpath.RequestOptions?
---@return voxelpath.Job
function job.new(agent, from, target, options)
  local ask = type(options) == "table" and check.optional(check.choice, options.ask, "ask", ASKS) or "path"
  options = check.fields(options, OPTIONS[ask], "the options")
  local self = setmetatable({
    _world = agent._world,
    _from = check.position(from, "from"),
    _query = query.new(agent, target, ask, options),
    _priority = check.optional(check.integer, options.priority, "priority", -MOST_PRIORITY, MOST_PRIORITY) or 0,
    _on_done = check.optional(check.callback, options.on_done, "on_done"),
    _ticket = 0,
    _waiters = {},
  }, Job)
  streaming.begin(agent._world)
  submit(self)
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
    finish(self, nil, "cancelled")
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

--- Takes a job's answer from the core. It searches again if a callback has since broken its path, or if it may have
--- been stopped by a load that was only set aside.
---@param self voxelpath.Job
local function deliver(self)
  local world, record = self._world, self._query
  local result, reason, detail = core.answer(self._search --[[@as userdata]], record)
  if reason == "unloaded" and self._set_aside ~= world._set_aside then
    return submit(self)
  elseif record.ask == "route" then
    result = route.of(result)
  elseif result and record.ask == "path" and core.activity(world._handle) ~= world._jobs.changes then
    if not core.path_check(result) then
      return submit(self)
    end
  end
  finish(self, result, reason, detail)
end

--- Delivers what the core has finished, one job at a time. After a callback's error, the next update goes on.
---@param world voxelpath.World
local function deliver_all(world)
  local jobs = world._jobs
  while core.alive(world._handle) do
    local call = jobs.calls[jobs.first]
    if call then
      jobs.calls[jobs.first], jobs.first = nil, jobs.first + 1
      call()
    else
      local ticket = core.next_delivered(world._handle)
      local finished = jobs.by_ticket[ticket]
      if not ticket then
        return
      elseif finished then
        deliver(finished)
      end
    end
  end
end

--- Searches and loads until the deadline. Each update does some of both, however short it is.
---@param world voxelpath.World
---@param deadline number
local function work(world, deadline)
  local jobs, handle = world._jobs, world._handle
  if world._streams and not jobs.serving then
    streaming.begin(world)
  else
    loader.settle(world)
  end
  local late = false
  while true do
    jobs.serving = select(2, core.update(handle, deadline)) == "needs_chunks"
    jobs.changes = core.activity(handle)
    if late or not jobs.serving then
      return
    end
    local wanted = core.wanted(handle)
    eviction.trim(world, deadline)
    streaming.serve(world, wanted, deadline)
    late = core.clock() >= deadline
  end
end

---@param world voxelpath.World
---@param ms number
---@return integer left, "over_budget"? reason, string? message
function job.update(world, ms)
  local deadline = core.clock() + math.min(check.number(ms, "ms", 0, math.huge), LONGEST_UPDATE) / 1000
  deliver_all(world)
  if core.alive(world._handle) then
    work(world, deadline)
    deliver_all(world)
  end
  local failure = core.alive(world._handle) and eviction.trim(world, deadline)
  local left = core.alive(world._handle) and select(2, core.activity(world._handle)) or 0
  if failure then
    return left, "over_budget", failure
  end
  return left
end

return job
