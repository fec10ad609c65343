-- How a body stands at a position: what holds its feet up, and its shift. Lengths are in sixteenths.
local grid = require("spec.reference.grid")
local shape = require("spec.reference.shape")

grid.interpreted()

local NONE = {}
local stance = { MIDDLE = { 0, 0 } }

function stance.axis(side)
  return side <= 2 and 1 or 2
end

-- How far a shift { x, z } is towards a side.
function stance.towards(shift, side)
  return shift[stance.axis(side)] * (side % 2 == 1 and 1 or -1)
end

-- Whether a narrow body with that shift reaches into a panel that is level with it.
function stance.reaches(agent, shift, side, depth)
  return agent.narrow and stance.towards(shift, side) + agent.width / 2 > 8 - depth
end

-- The depth of the deepest panel on one side of a column that is level with a body whose feet are at `low`, or 0.
local function depth_beside(view, x, z, side, low)
  local depth, high = 0, low + view.agent.height
  for y = math.floor(low / 16) - 1, math.floor((high - 1) / 16) do
    local panel = ((view:cell(x, y, z).shape or NONE).panels or NONE)[side]
    depth = panel and shape.fills(panel, y, low, high) and math.max(depth, panel.depth) or depth
  end
  return depth
end

-- The top edge under a position that is a floor, and its side; or nil.
function stance.edge(view, x, y, z)
  local panels, found, found_side = (view:cell(x, y - 1, z).shape or NONE).panels, nil, nil
  for _, side in ipairs(panels and shape.SIDE_ORDER or NONE) do
    local panel = panels[side]
    local higher = panel and panel.has_edge and (not found or panel.top > found.top)
    if higher and depth_beside(view, x, z, side, (y - 1) * 16 + panel.top) == 0 then
      found, found_side = panel, side
    end
  end
  return found, found_side
end

-- How far above the bottom of a position the cell under it would hold the feet; nil if it would not.
function stance.top_below(view, x, y, z)
  local below, edge = view:cell(x, y - 1, z).shape, stance.edge(view, x, y, z)
  local top = not below and 16 or edge and edge.top or not below.low and below.top
  return top and top - 16 or nil
end

-- The inset of a cell's block on a side, or from shape.CORNER.
function stance.inset(cell, side)
  return cell.shape and cell.shape.insets and cell.shape.insets[side] or 0
end

-- Whether the low block at a position is a ledge on the top that reaches up through it.
function stance.is_ledge(view, x, y, z, side)
  local own, below = view:cell(x, y, z), view:cell(x, y - 1, z)
  local within_step = stance.top_below(view, x, y, z) - own.shape.top <= view.agent.step
  return within_step and stance.inset(own, side) < stance.inset(below, side)
end

-- How high one column holds the feet up; with `side`, where the body crosses that side of it.
function stance.support(view, x, y, z, side)
  local own, top = view:cell(x, y, z).shape, stance.top_below(view, x, y, z) or 0
  if not (own and own.low) then
    return top
  end
  local way_in = side and own.sides[side]
  local height = way_in and way_in.edge > 0 and way_in.riser <= view.agent.step and way_in.edge or own.top
  return side and top > height and stance.is_ledge(view, x, y, z, side) and height or math.max(height, top)
end

-- The top edge that carries the feet of a body one cell wide, and its side; or nil.
function stance.carrying_edge(view, x, y, z)
  local carrier, layer = view:carrier(x, y, z, x, z)
  if carrier and layer < y then
    return stance.edge(view, x, y, z)
  end
end

-- From the middle of the cell, as { x, z }.
function stance.shift(view, x, y, z)
  local agent = view.agent
  if not agent.narrow then
    return stance.MIDDLE
  end
  local shift, low, _, edge_side = { 0, 0 }, y * 16 + view:feet(x, y, z), stance.carrying_edge(view, x, y, z)
  for axis = 1, 2 do
    local plus, minus = depth_beside(view, x, z, axis * 2 - 1, low), depth_beside(view, x, z, axis * 2, low)
    if edge_side and stance.axis(edge_side) == axis then
      shift[axis] = (8 - agent.width / 2) * (edge_side % 2 == 1 and 1 or -1)
    elseif math.max(plus, minus) > 8 - agent.width / 2 then
      shift[axis] = (minus - plus) / 2
    end
  end
  return shift
end

return stance
