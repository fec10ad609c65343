-- The work of each server step: changes to the map, the crowds, open doors, and path jobs in the time that is left.
local upkeep = {}

local COMPARED_EACH_STEP = 2 -- blocks of each mirror; each costs a read
local RECHECKED_EACH_STEP = 16
local SEARCHED_FOR_COMPARED = 64 -- among which to find some that are in the server's memory
local KILOBYTES_OF_A_READ = 20

local function run_jobs(mirrors, microseconds, turn)
  local deadline = core.get_us_time() + microseconds
  -- Whichever world goes first may use all the time, so they take turns.
  for i = 1, #mirrors do
    local left = deadline - core.get_us_time()
    if left > 0 then
      mirrors[(turn + i) % #mirrors + 1].world:update(left / 1000)
    end
  end
end

local function recheck(mirrors, engine_reports_all, dtime)
  for _, mirror in pairs(mirrors) do
    if engine_reports_all then
      mirror:recheck(RECHECKED_EACH_STEP)
    else
      -- Without the engine's notice, this is what finds a write that went around the wrappers.
      mirror:recheck(SEARCHED_FOR_COMPARED, COMPARED_EACH_STEP)
    end
  end
  -- Every block once a second, for whether it is still active.
  mirrors.active_map:recheck(math.ceil(mirrors.active_map:block_count() * dtime))
end

---@param context voxelpath.luanti.Context
---@return fun(dtime: number)
function upkeep.new(context)
  local mirrors, budget, changes = context.mirrors, context.budget, context.changes
  local with_jobs, turn, collected = { mirrors.map, mirrors.active_map }, 0, 0
  local function run(microseconds)
    turn = turn + 1
    run_jobs(with_jobs, microseconds, turn)
  end
  return function(dtime)
    budget:begin_step()
    context.targets:begin_step()
    local started = core.get_us_time()
    changes:catch_up(started + budget.for_changes)
    recheck(mirrors, changes.complete, dtime)
    context.open_doors:update(dtime)
    context.crowds:update(dtime, budget.for_crowds)
    -- Lua's collector does not see the memory behind a VoxelManip, and would let thousands pile up.
    local unclosed = mirrors.map.unclosed + mirrors.active_map.unclosed + mirrors.find_path.unclosed
    if unclosed > collected then
      collectgarbage("step", (unclosed - collected) * KILOBYTES_OF_A_READ)
      collected = unclosed
    end
    budget:charge(started)
    budget:spend_rest(run)
  end
end

return upkeep
