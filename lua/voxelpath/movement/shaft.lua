-- Straight up through solids: it digs what is overhead, jumps, and places a block under its feet.
local digging = require("voxelpath.movement._digging")
local parts = require("voxelpath.movement._parts")

-- What rules out most cells comes first.
local WHERE = {
  all = { { cell = "open", at = parts.DOWN }, { part = "solid", body = digging.CLEARABLE } },
  none = { { floor = "hazard" } },
}

---@param agent voxelpath.AgentFields
---@return table
return function(agent)
  local moves, when = {}, { body = "open", floor = "solid", all = { digging.SAFE } }
  if agent.jump >= 1 then
    moves[1] = { by = parts.UP, from = "any", when = when, cost = 1.5 + parts.PLACING, digs = true, action = "build" }
  end
  return { requires = { "build", "dig" }, edit = "place", where = WHERE, moves = moves }
end
