-- Work in Lua that world:update does a slice at a time, beside its jobs. Tasks take turns, and one that raises is
-- dropped until it is woken again.
local core = require("voxelpath.core")

---@class voxelpath.Task
---@field slice fun(self: any): boolean? does a bounded piece of the work, and says whether more is left
---@field queued boolean?

---@class voxelpath.Tasks
---@field first integer
---@field last integer
---@field [integer] voxelpath.Task?

local tasks = {}

---@return voxelpath.Tasks
function tasks.new_queue()
  return { first = 1, last = 0 }
end

---@param world voxelpath.World
---@return integer
function tasks.count(world)
  local queue = world._jobs.tasks
  return queue.last - queue.first + 1
end

--- Queues a task, unless it is queued.
---@param world voxelpath.World
---@param task voxelpath.Task
function tasks.wake(world, task)
  local queue = world._jobs.tasks
  if not task.queued then
    -- Starting over keeps the queue in the table's array, so that waking a task makes no garbage.
    if queue.first > queue.last then
      queue.first, queue.last = 1, 0
    end
    queue[queue.last + 1] = task
    queue.last, task.queued = queue.last + 1, true
  end
end

--- When the jobs have to stop, so that the tasks get half of the time that is left.
---@param world voxelpath.World
---@param deadline number
---@return number
function tasks.deadline_of_jobs(world, deadline)
  return tasks.count(world) > 0 and math.min(deadline, (core.clock() + deadline) / 2) or deadline
end

--- Runs slices until the deadline, and at least one.
---@param world voxelpath.World
---@param deadline number
---@return boolean again whether some ran and time is left, for the jobs that they may have started
function tasks.run(world, deadline)
  local queue, ran = world._jobs.tasks, false
  while queue.first <= queue.last and core.alive(world._handle) do
    local task = queue[queue.first] --[[@as voxelpath.Task]]
    queue[queue.first], queue.first, task.queued, ran = nil, queue.first + 1, false, true
    if task:slice() then
      tasks.wake(world, task)
    end
    if core.clock() >= deadline then
      return false
    end
  end
  return ran and core.alive(world._handle)
end

return tasks
