-- Bridges and pillars: wherever a placed block would give a floor.
local parts = require("voxelpath.movement._parts")

local PLACING = 2

---@param agent voxelpath.AgentFields
---@return table
return function(agent)
  local moves = {}
  local shared = { from = "any", when = { body = "open", floor = "solid", swept = "open" } }
  parts.add(moves, shared, { cost = 1 + PLACING, when = { level = agent.step, all = { shared.when } } })
  if agent.jump >= 1 then
    parts.add(moves, shared, { by = parts.UP, cost = 1.5 + PLACING })
  end
  return {
    edit = "place",
    where = {
      body = "open",
      all = { { cell = "open", at = parts.DOWN } },
      -- A wide body places a block at every step, even while the last one still carries it.
      none = { { floor = agent.width > 1 and "hazard" or { "solid", "hazard" } } },
    },
    moves = moves,
  }
end
