-- Off a ledge and straight down, in one step. The air on the way is no place to stay, so there is no `where`.
local parts = require("voxelpath.movement.parts")

local LEDGE = {
  any = { { floor = "solid" }, { feet = "climb" }, parts.AT_SURFACE },
  swept = "open",
}

---@param agent voxelpath.AgentFields
---@return table
return function(agent)
  local moves, shared = {}, { from = "any", when = LEDGE, cost = 1, rise_cost = 0.25 }
  local plunge = math.max(agent.plunge, agent.fall)
  if agent.fall > 0 then
    local rise = { -agent.fall, -parts.NOTCH }
    parts.add(moves, shared, { rise = rise, into = "any", finish = parts.standing(agent) })
    parts.add(moves, shared, { rise = rise, into = "wade" })
  end
  if plunge > 0 then
    parts.add(moves, shared, { rise = { -plunge, -parts.NOTCH }, into = { "swim", "dive" }, finish = parts.AT_SURFACE })
  end
  return { moves = moves }
end
