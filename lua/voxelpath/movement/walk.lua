-- On a floor: level steps, diagonals, jumps and drops.
local parts = require("voxelpath.movement._parts")

---@param agent voxelpath.AgentFields
---@return table
return function(agent)
  local moves, standing = {}, parts.standing(agent)
  parts.add_steps(moves, { when = { swept = "open" } }, agent, 1)
  parts.add_diagonal(moves, agent, standing, 1)
  return { where = standing, moves = moves }
end
