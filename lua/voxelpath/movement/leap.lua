-- Straight across a gap of one or two cells.
local parts = require("voxelpath.movement._parts")

local RUN_UP = 1

---@param agent voxelpath.AgentFields
---@return table
return function(agent)
  local moves = {}
  for gap = 1, 2 do
    local over = {}
    for x = 1, gap do
      over[x] = { x, 0, 0 }
    end
    parts.add(moves, {}, {
      by = { gap + 1, 0, 0 },
      rise = { -agent.step, agent.step },
      lift = 1,
      cost = gap + 1 + RUN_UP,
      when = parts.over_gap(over),
    })
  end
  return { where = parts.standing(agent), moves = moves }
end
