-- Repairs a broken path by splicing in a short detour around each break, or else by searching for the whole path again.
local core = require("voxelpath.core")
local query = require("voxelpath._internal.query")
local streaming = require("voxelpath._internal.streaming")

--- A detour leaves the path this many steps before the break, and may rejoin it at this many steps after.
local STEPS_BEFORE, STEPS_AFTER = 2, 8
--- Breaks that are closer than this are repaired as one.
local GAP = 4
local MAX_DETOURS, LONGEST_BREAK = 8, 64
--- A detour may cost this many times the stretch that it replaces, and this much more.
local DETOUR_FACTOR, DETOUR_COST = 4, 64

local repair = {}

---@param path voxelpath.Path
---@param step integer
---@return number[]
local function position(path, step)
  local x, y, z = core.path_step(path, step)
  return { x, y, z }
end

--- The first broken step from this one on; one past the end if there is none, or nil if that cannot be told.
---@param world voxelpath.World
---@param path voxelpath.Path
---@param step integer
---@return integer?
local function first_break(world, path, step)
  local valid, broken = streaming.call(world, core.path_check, path, step)
  return valid and #path + 1 or valid == false and broken or nil
end

--- The first and last step at which a detour may rejoin the path.
---@param world voxelpath.World
---@param path voxelpath.Path
---@param broken integer
---@return integer? first, integer? last
local function rejoin_range(world, path, broken)
  local step = broken
  while step <= math.min(#path, broken + LONGEST_BREAK) do
    local stop = first_break(world, path, step) or step
    if stop > #path or stop > step + GAP then
      return step, math.min(stop - 1, step + STEPS_AFTER)
    end
    step = math.max(stop, step + 1)
  end
end

--- Where a detour starts: a search knows only the world as it is, so not past any digging or building still to do.
---@param path voxelpath.Path
---@param from integer
---@param broken integer
---@return integer
local function detour_start(path, from, broken)
  local step = math.max(from, broken - 1 - STEPS_BEFORE)
  for _, edit in ipairs(core.path_edits(path)) do
    if edit.step > from and edit.action ~= "open" then
      return math.min(step, edit.step - 1)
    end
  end
  return step
end

--- The path from step `from` on, with its first break repaired.
---@param record voxelpath.Query
---@param path voxelpath.Path
---@param from integer
---@param broken integer one past the end, to only drop the steps before `from`
---@return voxelpath.Path?
local function repair_first_break(record, path, from, broken)
  local world, first = record.agent._world, from
  local rejoin, last = from, from ---@type integer?, integer?
  if broken <= #path then
    first = detour_start(path, from, broken)
    rejoin, last = rejoin_range(world, path, math.max(broken, from + 1))
  end
  if not (rejoin and last) then
    return nil
  end
  local goals = {}
  for step = rejoin, last do
    goals[#goals + 1] = position(path, step)
  end
  local stretch = select(4, core.path_cell(path, last)) - select(4, core.path_cell(path, first))
  local detour = query.ask({
    agent = record.agent,
    goals = goals,
    no_snap = true,
    exact = record.exact,
    within = record.within,
    blocks = record.blocks,
    max_work = record.max_work,
    max_cost = math.min(DETOUR_FACTOR * stretch + DETOUR_COST, core.limits.path_cost),
  }, position(path, first))
  if not detour then
    return nil
  end
  local repaired = streaming.call(world, core.path_splice, path, detour, from, first, rejoin + detour.goal - 1)
  core.free(detour)
  return repaired
end

--- How many blocks a path places up to a step.
---@param path voxelpath.Path
---@param last integer
---@return integer
local function blocks_placed(path, last)
  local count = 0
  for _, edit in ipairs(core.path_edits(path)) do
    count = count + (edit.action == "place" and edit.step <= last and 1 or 0)
  end
  return count
end

---@param record voxelpath.Query
---@param path voxelpath.Path
---@param from integer
---@param broken integer?
---@return voxelpath.Path?
local function repair_all_breaks(record, path, from, broken)
  for _ = 1, MAX_DETOURS do
    local repaired = broken and repair_first_break(record, path, from, broken)
    if not repaired then
      return nil
    end
    path, from, broken = repaired, 1, first_break(record.agent._world, repaired, 1)
    if broken == #path + 1 then
      local affordable = path.cost <= (record.max_cost or math.huge)
      return affordable and blocks_placed(path, #path) <= (record.blocks or math.huge) and path or nil
    end
  end
end

--- The path changes only if the repair succeeds.
---@param path voxelpath.Path
---@param from integer
---@return true? done, voxelpath.Reason? reason, voxelpath.Detail? detail
function repair.run(path, from)
  local record = core.path_query(path)
  local broken = first_break(record.agent._world, path, from)
  if from == 1 and broken == #path + 1 then
    return true
  end
  record = query.with(record, {
    goals = record.goals or { position(path, #path) },
    blocks = record.blocks and math.max(0, record.blocks - blocks_placed(path, from)),
  })
  local start = position(path, from)
  local result, reason, detail = repair_all_breaks(record, path, from, broken), nil, nil
  if not result then
    result, reason, detail = query.ask(record, start)
  end
  if result then
    core.path_swap(path, result, record)
    core.free(result)
  end
  return query.results(result and true, reason, detail)
end

return repair
