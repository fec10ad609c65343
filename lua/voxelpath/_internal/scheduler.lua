-- The work of world:update: it runs a world's jobs until a deadline, loads the chunks that they lack, and delivers
-- their answers. Callbacks run only during a delivery, and may use or close the world.
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")
local eviction = require("voxelpath._internal.eviction")
local loader = require("voxelpath._internal.loader")
local query = require("voxelpath._internal.query")
local streaming = require("voxelpath._internal.streaming")
local tasks = require("voxelpath._internal.tasks")

--- A world's jobs. One that nobody holds is collected, and so cancelled, unless something waits for it.
---@class voxelpath.Jobs
---@field by_ticket table<number, voxelpath.Job> weak
---@field kept table<voxelpath.Job, true>
---@field tickets number
---@field calls table<integer, function> callbacks and wakings that are due, from `first` to `last`
---@field first integer
---@field last integer
---@field tasks voxelpath.Tasks
---@field changes number? the world's count when the core last delivered
---@field serving boolean? whether the last update stopped among its loads

local LONGEST_UPDATE = 1e8
--- Seconds past its deadline for which an update may trim. Its jobs have mostly used up the rest.
local TRIMMING_GRACE = 0.00025

local scheduler = {}

---@return voxelpath.Jobs
function scheduler.new_list()
  local by_ticket = setmetatable({}, { __mode = "v" })
  return { by_ticket = by_ticket, kept = {}, tickets = 0, calls = {}, first = 1, last = 0, tasks = tasks.new_queue() }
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

--- Ends a job with this answer. Its callback and its waiting coroutines run in the next delivery.
---@param job voxelpath.Job
---@param result any
---@param reason voxelpath.Reason?
---@param detail voxelpath.Detail?
function scheduler.finish(job, result, reason, detail)
  local jobs, on_done = job._world._jobs, job._on_done
  core.free(job._search)
  job._answer, job._search, job._on_done = { result, reason, detail }, nil, nil
  jobs.by_ticket[job._ticket], jobs.kept[job] = nil, nil
  if on_done then
    schedule(jobs, function()
      on_done(query.results(result, reason, detail))
    end)
  end
  for _, waiter in ipairs(job._waiters) do
    schedule(jobs, function()
      wake(waiter)
    end)
  end
end

--- Starts a job's search in the core, in place of any that it had.
---@param job voxelpath.Job
function scheduler.submit(job)
  local jobs = job._world._jobs
  local search, reason = core.search(job._query.agent._profile.handle, job._from, job._query)
  core.free(job._search)
  jobs.tickets, jobs.by_ticket[job._ticket] = jobs.tickets + 1, nil
  job._search, job._ticket, job._loads_set_aside = search, jobs.tickets, job._world._loads_set_aside
  jobs.by_ticket[job._ticket], jobs.kept[job] = job, (job._on_done or job._waiters[1]) and true or nil
  if search then
    reason = select(2, core.submit(search, job._priority, job._ticket))
  end
  if reason then
    scheduler.finish(job, nil, reason)
  end
end

--- Takes a job's answer from the core. It searches again if a callback has since broken its path, or if it may have
--- been stopped by a load that was only set aside.
---@param job voxelpath.Job
local function deliver(job)
  local world, record = job._world, job._query
  local result, reason, detail = core.answer(job._search --[[@as userdata]], record)
  local other = query.in_place_of(record, result)
  if other then
    job._query = other
    return scheduler.submit(job)
  elseif reason == "unloaded" and job._loads_set_aside ~= world._loads_set_aside then
    return scheduler.submit(job)
  elseif job._make_route then
    result = job._make_route(result)
  elseif result and record.ask == "path" and core.activity(world._handle) ~= world._jobs.changes then
    if not core.path_check(result) then
      return scheduler.submit(job)
    end
  end
  scheduler.finish(job, result, reason, detail)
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
    loader.set_aside_suspended(world)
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
function scheduler.update(world, ms)
  local deadline = core.clock() + math.min(check.number(ms, "ms", 0, math.huge), LONGEST_UPDATE) / 1000
  deliver_all(world)
  local again = core.alive(world._handle)
  while again do
    work(world, tasks.deadline_of_jobs(world, deadline))
    deliver_all(world)
    again = tasks.run(world, deadline)
  end
  local failure = core.alive(world._handle) and eviction.trim(world, deadline + TRIMMING_GRACE)
  local left = core.alive(world._handle) and select(2, core.activity(world._handle)) + tasks.count(world) or 0
  if failure then
    return left, "over_budget", failure
  end
  return left
end

return scheduler
