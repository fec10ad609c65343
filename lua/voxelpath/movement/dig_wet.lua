-- Digging from within and beside a harmless liquid, which then fills the cell.
local digging = require("voxelpath.movement._digging")
local parts = require("voxelpath.movement._parts")

local REQUIRES = { "dig", "dig_wet" }
local WET = { any = { { part = "liquid" }, { touch = "liquid" } } }

--- A search takes the cells that were just dug as air, where no type of the water holds. So this type has its own ways
--- on from them.
---@param moves table[]
---@param agent voxelpath.AgentFields
local function add_ways_on(moves, agent)
  digging.add_steps(moves, { into = { "dig_wet", "dig" }, action = "dig", wet = true, when = digging.SAFE_WET }, agent)
  local out = { into = "dive", edit = false, action = "dive", cost = 2.25, sweep = "box" }
  out.when = { swept = parts.OPEN_OR_LIQUID }
  for _, by in ipairs({ parts.AHEAD, parts.UP, parts.DOWN }) do
    parts.add(moves, out, { by = by })
  end
  -- A tall body has dug through a roof with its head, a stroke before its feet are there.
  parts.add(moves, out, { by = { 0, 2, 0 }, from = { "dig_wet", "dive" }, cost = 2 * out.cost })
end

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
    add_ways_on(moves, agent)
    where.none = { { floor = "hazard" } }
  else
    where.all = { WET, parts.footing(agent), { footprint = digging.CLEARABLE, at = parts.UP } }
  end

  -- A head in a cell that is yet to be dug will be in the liquid beside it.
  local drains = { any = { parts.submerged(agent), { all = { where, { cell = "solid", at = parts.head(agent) } } } } }
  return { requires = REQUIRES, edit = "dig", where = where, moves = moves, drains = submerges and drains or nil }
end
