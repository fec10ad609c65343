-- Off a ledge and straight down, in one step. The air on the way is no place to stay, so there is no `where`.
local parts = require("voxelpath.movement._parts")

local LEDGE = {
  any = { { floor = "solid" }, parts.ON_LADDER, parts.AT_SURFACE },
  swept = "open",
}

---@param agent voxelpath.AgentFields
---@return table
return function(agent)
  local moves, shared = {}, { from = "any", when = LEDGE, cost = 1, rise_cost = 0.25 }
  if agent.fall > 0 then
    local rise = { -agent.fall, -parts.SIXTEENTH }
    parts.add(moves, shared, { rise = rise, into = "any", finish = parts.standing(agent) })
    local puddle = { all = { parts.AT_SURFACE, parts.footing(agent) } }
    parts.add(moves, shared, { rise = rise, into = parts.WATER_TYPES, finish = puddle })
  end
  if agent.plunge > 0 then
    local rise = { -agent.plunge, -parts.SIXTEENTH }
    parts.add(moves, shared, { rise = rise, into = { "swim", "dive" }, finish = parts.AT_SURFACE })
  end
  return { moves = moves }
end
