-- Digging from within and beside a harmless liquid, which then fills the cell.
local digging = require("voxelpath.movement._digging")
local parts = require("voxelpath.movement._parts")

local REQUIRES = { "dig", "dig_wet" }
local WET = { any = { { part = "liquid" }, { touch = "liquid" } } }

---@param agent voxelpath.AgentFields
---@return table
return function(agent)
  local submerges = agent.can.dive or agent.can.crawl_wet
  if not (submerges or agent.can.wade or agent.can.swim) then
    return { requires = REQUIRES }
  end

  local moves, shared = {}, { from = "any", action = "dig", wet = true }
  shared.when = { any = { { floor = "solid" }, parts.ON_LADDER, { feet = "liquid" } }, all = { digging.SAFE_WET } }
  digging.add_steps(moves, shared, agent)
  local where = { part = "solid", body = digging.CLEARABLE_WET, all = { WET } }
  if submerges then
    parts.add(moves, shared, { by = parts.UP, cost = 1.5, when = { feet = "liquid", all = { digging.SAFE_WET } } })
    where.none = { { floor = "hazard" } }
  else
    where.all = { WET, parts.footing(agent), { footprint = digging.CLEARABLE, at = parts.UP } }
  end

  -- A head in a cell that is yet to be dug will be in the liquid beside it.
  local drains = { any = { parts.submerged(agent), { all = { where, { cell = "solid", at = parts.head(agent) } } } } }
  return { requires = REQUIRES, edit = "dig", where = where, moves = moves, drains = submerges and drains or nil }
end
