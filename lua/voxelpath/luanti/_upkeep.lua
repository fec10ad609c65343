-- The work of each server step: path jobs under their budget, and the recheck of blocks that were read.
local upkeep = {}

local COMPARED_EACH_STEP = 2 -- blocks of each mirror; each costs a read
local RECHECKED_EACH_STEP = 64
local KILOBYTES_OF_A_READ = 20

---@param mirrors voxelpath.luanti.Mirror[]
---@param budget number milliseconds
---@param turn integer
local function run_jobs(mirrors, budget, turn)
  local deadline = core.get_us_time() / 1000 + budget
  -- Whichever world goes first may use the whole budget, so they take turns.
  for i = 1, #mirrors do
    local left = deadline - core.get_us_time() / 1000
    if left > 0 then
      mirrors[(turn + i) % #mirrors + 1].world:update(left)
    end
  end
end

---@param mirrors table<"map"|"active_map"|"find_path", voxelpath.luanti.Mirror>
---@param budget number milliseconds for jobs
---@param engine_reports_all boolean whether the engine tells of every change
---@return fun(dtime: number)
function upkeep.new(mirrors, budget, engine_reports_all)
  local with_jobs, turn, reads_collected = { mirrors.map, mirrors.active_map }, 0, 0
  return function(dtime)
    local reads = 0
    for _, mirror in pairs(mirrors) do
      -- Without the engine's notice, this is what finds a write that went around the wrappers.
      mirror:recheck(RECHECKED_EACH_STEP, not engine_reports_all and COMPARED_EACH_STEP or nil)
      reads = reads + mirror.reads
    end
    -- Every block once a second, for whether it is still active.
    mirrors.active_map:recheck(math.ceil(mirrors.active_map:block_count() * dtime))
    -- Lua's collector does not see the memory behind a VoxelManip, and would let thousands pile up.
    if reads > reads_collected then
      collectgarbage("step", (reads - reads_collected) * KILOBYTES_OF_A_READ)
      reads_collected = reads
    end
    turn = turn + 1
    run_jobs(with_jobs, budget, turn)
  end
end

return upkeep
