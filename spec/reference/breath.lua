-- The agent's `breath`, as docs/movement.md counts it.
local condition = require("spec.reference.condition")
local grid = require("spec.reference.grid")
local moves = require("spec.reference.moves")

grid.interpreted()

local breath = {}

-- The engine rounds every move.
local ROUNDING = 1e-6

function breath.drains(view, pos)
  for _, kind in ipairs(view.agent.types) do
    if kind.drains and kind.drains(view, pos.x, pos.y, pos.z) == condition.YES then
      return true
    end
  end
  return false
end

-- What has been spent after one more move, or nil if that is too much. The flags say whether its ends drain.
function breath.after(agent, spent, cost, start_drains, end_drains)
  spent = (start_drains or end_drains) and spent + cost or 0
  return spent <= agent.def.breath + ROUNDING and (end_drains and spent or 0) or nil
end

-- The least cost of each cell that an agent without edits can reach, as a grid. It tries every way that no other
-- beats in both cost and breath.
function breath.costs(agent, from)
  local view, x, y, z = agent:view(), grid.xyz(from)
  local queue, labels, lists, least, head = { { x = x, y = y, z = z, cost = 0, spent = 0 } }, {}, {}, {}, 1
  local function is_beaten(label)
    for _, other in ipairs(grid.get(labels, label.x, label.y, label.z) or {}) do
      if other ~= label and other.cost <= label.cost + ROUNDING and other.spent <= label.spent + ROUNDING then
        return true
      end
    end
  end
  local function offer(label)
    if label.spent and not is_beaten(label) then
      table.insert(grid.get(labels, grid.xyz(label)) or grid.put(labels, label.x, label.y, label.z, {}), label)
      queue[#queue + 1] = label
    end
  end
  while queue[head] do
    local at = queue[head]
    head = head + 1
    grid.put(least, at.x, at.y, at.z, math.min(at.cost, grid.get(least, at.x, at.y, at.z) or math.huge))
    local list = grid.get(lists, at.x, at.y, at.z)
    if not list then
      list = grid.put(lists, at.x, at.y, at.z, moves.from(view, at))
      list.drains = breath.drains(view, at)
      for _, move in ipairs(list) do
        move.drains = breath.drains(view, move)
      end
    end
    for _, move in ipairs(is_beaten(at) and {} or list) do
      local spent = breath.after(agent, at.spent, move.cost, list.drains, move.drains)
      offer({ x = move.x, y = move.y, z = move.z, cost = at.cost + move.cost, spent = spent })
    end
  end
  return least
end

return breath
