-- On a floor: level steps, diagonals, jumps, drops, and hops over a panel.
local parts = require("voxelpath.movement._parts")

---@param agent voxelpath.AgentFields
---@return table
return function(agent)
  local moves, standing = {}, parts.standing(agent)
  parts.add_steps(moves, { when = { swept = "open" } }, agent, 1)
  parts.add_diagonal(moves, { when = parts.CARRIED }, agent, standing, 1)
  if agent.jump > agent.step then
    local hop = { rise = { -agent.jump, agent.step }, hurdle = { agent.step + parts.SIXTEENTH, agent.jump } }
    parts.add(moves, hop, { when = { swept = "open" }, cost = 1.75, rise_cost = 0.25, action = "jump" })
  end
  return { where = standing, moves = moves }
end
