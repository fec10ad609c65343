-- Into a doorway, opening it. The way out is any move that the opened door allows.
local parts = require("voxelpath.movement._parts")

local PACE = 2
local PASSABLE = { "open", { cell = "door", none = { { cell = "hazard" } } } }

---@param agent voxelpath.AgentFields
---@return table
return function(agent)
  local moves = {}
  parts.add_steps(moves, { from = "any", when = { swept = PASSABLE }, action = "door" }, agent, PACE)
  return { edit = "open", where = { part = "door", body = PASSABLE, all = { parts.footing(agent) } }, moves = moves }
end
