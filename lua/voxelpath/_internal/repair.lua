-- Repairs a broken path by splicing in a short detour around each break, or else by searching for the whole path again.
local core = require("voxelpath.core")
local extras = require("voxelpath._internal.extras")
local query = require("voxelpath._internal.query")
local streaming = require("voxelpath._internal.streaming")

--- A detour leaves the path this many steps before the break, and may rejoin it at this many steps after.
local STEPS_BEFORE, STEPS_AFTER = 2, 8
--- Breaks that are closer than this are repaired as one.
local GAP = 4
local MAX_DETOURS, LONGEST_BREAK = 8, 64
--- A detour may cost this many times the stretch that it replaces, and this much more.
local DETOUR_FACTOR, DETOUR_COST = 4, 64

local repair = { MAX_DETOURS = MAX_DETOURS }

---@param path voxelpath.Path
---@param step integer
---@return number[]
local function position(path, step)
  local x, y, z = core.path_step(path, step)
  return { x, y, z }
end
repair.position = position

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
---@param access voxelpath.Access
---@param world voxelpath.World
---@param path voxelpath.Path
---@param broken integer
---@return integer? first, integer? last
local function rejoin_range(access, world, path, broken)
  local step = broken
  while step <= math.min(#path, broken + LONGEST_BREAK) do
    local last = math.min(#path, step + STEPS_AFTER)
    local valid, stop = access(world, core.stretch_check, path, step, last)
    stop = valid and last + 1 or valid == false and stop or step
    if stop > #path or stop > step + GAP then
      return step, stop - 1
    end
    step = math.max(stop, step + 1)
  end
end

--- Where a detour starts: a search knows only the world as it is, so not past any digging or building still to do.
---@param path voxelpath.Path
---@param from integer
---@param broken integer
---@return integer
function repair.detour_start(path, from, broken)
  local step = math.max(from, broken - 1 - STEPS_BEFORE)
  for _, edit in ipairs(core.path_edits(path)) do
    if edit.step > from and edit.action ~= "open" then
      return math.min(step, edit.step - 1)
    end
  end
  return step
end

--- The query for a way from step `first` to any of the steps from `rejoin` to `last`.
---@param record voxelpath.Query
---@param path voxelpath.Path
---@param first integer
---@param rejoin integer
---@param last integer
---@return voxelpath.Query
local function query_between(record, path, first, rejoin, last)
  local goals = {}
  for step = rejoin, last do
    goals[#goals + 1] = position(path, step)
  end
  local stretch = select(4, core.path_cell(path, last)) - select(4, core.path_cell(path, first))
  -- Rounded, so that paths which came to the same stretch by different ways ask the same question.
  local most = math.floor(DETOUR_FACTOR * stretch + DETOUR_COST + 0.5)
  return {
    agent = record.agent,
    ask = "path",
    goals = goals,
    no_snap = true,
    exact = record.exact,
    within = record.within,
    blocks = record.blocks,
    max_work = record.max_work,
    extras = record.extras,
    followed = true,
    max_cost = math.min(most, core.limits.path_cost),
  }
end

--- The query for a detour from step `first` round a break, and the step that is its first goal. A round trip has
--- none, since only its whole path can be checked for a way back.
---@param access voxelpath.Access
---@param record voxelpath.Query
---@param path voxelpath.Path
---@param first integer
---@param broken integer
---@return voxelpath.Query? detour, integer? rejoin
function repair.detour_query(access, record, path, first, broken)
  if record.extras and record.extras.round_trip then
    return nil
  end
  local rejoin, last = rejoin_range(access, record.agent._world, path, broken)
  return rejoin and last and query_between(record, path, first, rejoin, last), rejoin
end

--- The path from step `from` on, with its first break repaired.
---@param record voxelpath.Query
---@param path voxelpath.Path
---@param from integer
---@param broken integer one past the end, to only drop the steps before `from`
---@return voxelpath.Path?
local function repair_first_break(record, path, from, broken)
  local first, rejoin = from, from ---@type integer, integer?
  local wanted
  if broken <= #path then
    first = repair.detour_start(path, from, broken)
    wanted, rejoin = repair.detour_query(streaming.call, record, path, first, math.max(broken, from + 1))
  else
    wanted = query_between(record, path, from, from, from)
  end
  local detour = wanted and query.ask_to_follow(wanted, position(path, first))
  if not detour then
    return nil
  end
  local world = record.agent._world
  local repaired = streaming.call(world, core.path_splice, path, detour, from, first, rejoin + detour.goal - 1)
  core.free(detour)
  return repaired
end

--- How many blocks a path places up to a step.
---@param path voxelpath.Path
---@param last integer
---@return integer
function repair.blocks_placed(path, last)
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
      return affordable and repair.blocks_placed(path, #path) <= (record.blocks or math.huge) and path or nil
    end
  end
end

--- The path's own query, for what is left of it after a step.
---@param path voxelpath.Path
---@param from integer
---@return voxelpath.Query
function repair.query_from(path, from)
  local record = core.path_query(path)
  return query.with(record, {
    ask = record.ask or "path",
    followed = true,
    goals = record.goals or { position(path, #path) },
    blocks = record.blocks and math.max(0, record.blocks - repair.blocks_placed(path, from)),
  })
end

--- Gives a follower's own query the `avoid`, `assume`, `load` and `round_trip` of its path, unless it has its own.
---@param record voxelpath.Query
---@param path voxelpath.Path
---@return voxelpath.Query record
function repair.inherit(record, path)
  record.extras, record.followed = extras.inherit(core.path_query(path).extras, record.extras), true
  return record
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
  record = repair.query_from(path, from)
  local start = position(path, from)
  local result, reason, detail = repair_all_breaks(record, path, from, broken), nil, nil
  if not result then
    result, reason, detail = query.ask_to_follow(record, start)
  end
  if result then
    core.path_swap(path, result, record)
    core.free(result)
  end
  return query.results(result and true, reason, detail)
end

return repair
