-- The processor time that voxelpath takes of each server step: its callbacks, and the calls that go through `timed`.
local share = {}

local clock, spent, steps = os.clock, 0, {}

function share.timed(action, a, b, c)
  local started = clock()
  local first, second = action(a, b, c)
  spent = spent + clock() - started
  return first, second
end

local function time_callbacks(callbacks)
  local wrapper
  for i, callback in ipairs(callbacks or {}) do
    if core.callback_origins[callback].mod == "voxelpath" then
      function wrapper(a, b)
        share.timed(callback, a, b)
      end
      callbacks[i] = wrapper
    end
  end
  return wrapper
end
share.upkeep = assert(time_callbacks(core.registered_globalsteps), "voxelpath has no global step to time")
time_callbacks(core.registered_on_mapblocks_changed)
time_callbacks(core.registered_on_liquid_transformed)

-- A server step begins with the global steps.
table.insert(core.registered_globalsteps, 1, function()
  steps[#steps + 1], spent = spent * 1000, 0
end)

--- Leaves out the steps so far, in which the scene was set up. voxelpath must not have read any of the map.
function share.start()
  checks.equal(0, voxelpath.stats().map.reads)
  steps = {}
end

--- Reports on the steps since `start`, and holds the 99th percentile to twice the budget.
function share.check()
  local budget = tonumber(core.settings:get("voxelpath.step_budget")) or 3
  table.sort(steps)
  local median, p99 = steps[math.ceil(#steps / 2)], steps[math.ceil(#steps * 0.99)]
  local line = "      voxelpath's share of %d steps, in ms: median %.2f, p99 %.2f, worst %.2f; step_budget is %g"
  checks.say(line, #steps, median, p99, steps[#steps], budget)
  assert(p99 <= 2 * budget, "the p99 is over twice the budget")
end

return share
