-- Anywhere in a liquid. Its cells include those of `swim` and `wade`, which is what joins the three.
local parts = require("voxelpath.movement._parts")

-- Diving costs more than swimming, so that an agent that can do both keeps its head above water.
local PACE = 2.25

---@param agent voxelpath.AgentFields
---@return table
return function(agent)
  local moves = {}
  parts.add_flight(moves, { when = { swept = parts.OPEN_OR_LIQUID } }, PACE)
  parts.add_banks(moves, agent, PACE)
  local where = { feet = parts.SAFE_LIQUID, body = parts.OPEN_OR_LIQUID }
  return { where = where, moves = moves, drains = parts.submerged(agent) }
end
