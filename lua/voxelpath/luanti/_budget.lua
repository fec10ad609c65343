-- The mod's time in each server step.
--
-- Jobs get what the last step's other work would leave. Once the time is spent, a driver is put off if its entity
-- stands still or has some way to walk. Crowds that need much of the time plan in every other step, which leaves the
-- steps between to the rest.

-- Shares of the whole.
local LEAST_FOR_JOBS, FOR_CHANGES, FOR_CROWDS = 1 / 4, 1 / 4, 1 / 2
local FOR_FRESH_WORK, FOR_OVERDUE_WORK = 0.9, 1.2 -- up to which work that could wait is let in

--- Its times are in microseconds.
---@class voxelpath.luanti.Budget
---@field for_changes number
---@field for_crowds number
---@field package whole number
---@field package used number in this step
---@field package spent number since jobs were last offered time
---@field package jobs_waited boolean they got none in the last step
local Budget = {}
Budget.__index = Budget

---@param milliseconds number
---@return voxelpath.luanti.Budget
function Budget.new(milliseconds)
  local whole = milliseconds * 1000
  local self = { whole = whole, for_changes = whole * FOR_CHANGES, for_crowds = whole * FOR_CROWDS }
  self.used, self.spent, self.jobs_waited = 0, 0, false
  return setmetatable(self, Budget)
end

function Budget:begin_step()
  self.used = 0
end

--- Counts the time since `started`.
---@param started number from core.get_us_time
function Budget:charge(started)
  local time = core.get_us_time() - started
  self.spent, self.used = self.spent + time, self.used + time
end

--- Whether work that can wait has to.
---@param waited number how long it has, as a share of the longest that it may
---@return boolean
function Budget:is_spent(waited)
  return self.used > self.whole * (FOR_FRESH_WORK + (FOR_OVERDUE_WORK - FOR_FRESH_WORK) * waited)
end

--- Runs this step's jobs. They never go without time for two steps in a row.
---@param run fun(microseconds: number)
function Budget:spend_rest(run)
  local started, least = core.get_us_time(), self.whole * LEAST_FOR_JOBS
  self.jobs_waited = not self.jobs_waited and self.used + least > self.whole
  if not self.jobs_waited then
    run(math.max(self.whole - self.spent, least))
  end
  self.spent, self.used = 0, self.used + core.get_us_time() - started
end

return Budget
