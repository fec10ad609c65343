-- Bridges and pillars: wherever a placed block would give a floor.
local parts = require("voxelpath.movement._parts")

---@param agent voxelpath.AgentFields
---@return table
return function(agent)
  local moves = {}
  parts.add_building(moves, { from = "any" }, agent, "open")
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
