-- The option `escape`: the quickest way, by the moves of the types that escape, from any cell to a place.
local View = require("spec.reference.view")
local dijkstra = require("spec.reference.dijkstra")
local grid = require("spec.reference.grid")
local moves = require("spec.reference.moves")

grid.interpreted()

local escape = {}

-- A body that starts in an obstacle passes through them all.
local function view_from(agent, start)
  local view, inside = agent:view(), false
  for _, obstacle in ipairs(agent.world.obstacles) do
    view:each_body_cell(start.x, start.y, start.z, function(_, x, y, z)
      inside = inside or grid.inside(obstacle.box, x, y, z)
    end)
  end
  return inside and View.bare(agent) or view
end

-- Floods from `start` as far as the first places on every side. See spec.reference.dijkstra.
local function flood(agent, start)
  local view = view_from(agent, start)
  return dijkstra(start, function(node)
    return moves.can_be(agent:view(), node, "none") and {} or moves.escaping(view, node)
  end)
end

-- The places that are quickest to get to, each with its `cost`.
function escape.exits(agent, from)
  local exits, x, y, z = {}, grid.xyz(from)
  for _, node in ipairs(flood(agent, { x = x, y = y, z = z })) do
    local as_quick = not exits[1] or node.cost < exits[1].cost + 1e-6
    exits[#exits + 1] = as_quick and moves.can_be(agent:view(), node, "none") and node or nil
  end
  return exits
end

-- Follows the steps up to the first place. Gives its index and the cost so far; or a broken step's index alone.
function escape.replay(agent, steps)
  local view, cost, i = view_from(agent, steps[1]), 0, 1
  while not moves.can_be(agent:view(), steps[i], "none") do
    local least = math.huge
    for _, move in ipairs(steps[i + 1] and moves.escaping(view, steps[i]) or {}) do
      local same = grid.distance(move, steps[i + 1]) == 0 and move.action == steps[i + 1].action
      least = same and math.min(least, move.cost) or least
    end
    if least == math.huge then
      return math.min(i + 1, #steps)
    end
    cost, i = cost + least, i + 1
  end
  return i, cost
end

return escape
