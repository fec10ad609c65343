-- Through a liquid one cell deep, on its floor.
local parts = require("voxelpath.movement._parts")

local PACE = 1.5

---@param agent voxelpath.AgentFields
---@return table
return function(agent)
  local moves, where = {}, { all = { parts.AT_SURFACE, parts.footing(agent) } }
  parts.add_steps(moves, { when = { swept = parts.OPEN_OR_LIQUID }, action = "wade" }, agent, PACE)
  parts.add_diagonal(moves, { when = parts.CARRIED }, agent, { any = { where, parts.standing(agent) } }, PACE)
  parts.add_banks(moves, agent, PACE)
  return { where = where, moves = moves }
end
