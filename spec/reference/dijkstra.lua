-- Dijkstra's search over any rule of movement.
local grid = require("spec.reference.grid")

grid.interpreted()

local function push(heap, item)
  local i = #heap + 1
  while i > 1 and heap[math.floor(i / 2)].cost > item.cost do
    heap[i], i = heap[math.floor(i / 2)], math.floor(i / 2)
  end
  heap[i] = item
end

local function pop(heap)
  local top, last, i = heap[1], table.remove(heap), 1
  while heap[i * 2] do
    local child = heap[i * 2 + 1] and heap[i * 2 + 1].cost < heap[i * 2].cost and i * 2 + 1 or i * 2
    if heap[child].cost >= last.cost then
      break
    end
    heap[i], i = heap[child], child
  end
  heap[i] = heap[1] and last
  return top
end

-- Floods from `start`, { x, y, z, state }; moves_from(node) lists { x, y, z, state, cost }.
-- Gives the nodes reached, cheapest first, each with its `cost`, `parent` and `move`; the list is `uncertain` if any
-- list of moves was, and `at(pos)` finds the cheapest node in a cell.
return function(start, moves_from)
  local reached, cheapest, best = {}, {}, {}
  local heap = { { x = start.x, y = start.y, z = start.z, state = start.state or "none", cost = 0 } }
  best[heap[1].state] = {}
  grid.put(best[heap[1].state], start.x, start.y, start.z, 0)
  while heap[1] do
    local node = pop(heap)
    if node.cost == grid.get(best[node.state], node.x, node.y, node.z) then
      reached[#reached + 1] = node
      grid.put(cheapest, node.x, node.y, node.z, grid.get(cheapest, node.x, node.y, node.z) or node)
      local list = moves_from(node)
      reached.uncertain = reached.uncertain or list.uncertain
      for _, move in ipairs(list) do
        local state, cost = move.state or "none", node.cost + move.cost
        best[state] = best[state] or {}
        if cost < (grid.get(best[state], move.x, move.y, move.z) or math.huge) then
          grid.put(best[state], move.x, move.y, move.z, cost)
          push(heap, { x = move.x, y = move.y, z = move.z, state = state, cost = cost, parent = node, move = move })
        end
      end
    end
  end
  function reached.at(pos)
    return grid.get(cheapest, grid.xyz(pos))
  end
  return reached
end
