-- Along the surface of a liquid of any depth.
local parts = require("voxelpath.movement._parts")

local PACE = 2

---@param agent voxelpath.AgentFields
---@return table
return function(agent)
  local moves = {}
  local reach = { step = 0, jump = 1, floats = true }
  parts.add_steps(moves, { when = { swept = parts.OPEN_OR_LIQUID }, action = "swim" }, reach, PACE)
  parts.add_diagonal(moves, {}, agent, parts.AT_SURFACE, PACE)
  parts.add_banks(moves, agent, PACE)
  return { where = parts.AT_SURFACE, moves = moves }
end
