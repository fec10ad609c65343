-- Bridges and pillars whose blocks go into a liquid, even a harmful one.
local parts = require("voxelpath.movement._parts")

local OVER_LIQUID = { cell = "liquid", none = { { cell = "solid" } }, at = parts.DOWN }

---@param agent voxelpath.AgentFields
---@return table
return function(agent)
  local moves, shared = {}, { from = "any", action = "build", wet = true }
  parts.add_building(moves, shared, agent, parts.OPEN_OR_LIQUID)
  -- One block does not cover the lava under a wide body.
  local floor = agent.width > 1 and "hazard" or "solid"
  local where = { body = "open", all = { OVER_LIQUID }, none = { { floor = floor } } }
  return { requires = { "build", "build_wet" }, edit = "place", where = where, moves = moves }
end
