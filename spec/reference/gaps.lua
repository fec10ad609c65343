-- The condition `carried`: whether the floors at a move's ends leave a gap that the body would fall through.
local grid = require("spec.reference.grid")
local shape = require("spec.reference.shape")
local stance = require("spec.reference.stance")

grid.interpreted()

local gaps = {}

local function edge_gap(edge, edge_side, side)
  return side == shape.CORNER and 16 or side == shape.OPPOSITE[edge_side] and 16 - edge.depth or 0
end

-- From one side of a position, or a corner, to its floor. Also gives the side of a top edge that is that floor.
local function gap(view, pos, side)
  local x, y, z = pos.x, pos.y, pos.z
  local own, below = view:cell(x, y, z), view:cell(x, y - 1, z)
  local carrier, layer = view:carrier(x, y, z, x, z)
  local edge, edge_side = stance.carrying_edge(view, x, y, z)
  if edge then
    return edge_gap(edge, edge_side, side), edge_side
  elseif layer == y then
    local on_full_solid = below.tags.solid and not below.shape
    return on_full_solid and own.shape.top <= view.agent.step and 0 or stance.inset(own, side)
  elseif carrier and own.shape and own.shape.low and stance.is_ledge(view, x, y, z, side) then
    return stance.inset(own, side)
  end
  return carrier and stance.inset(below, side) or 0
end

function gaps.carried(view, a, b)
  if view.agent.width > 16 then
    return true
  end
  local side = grid.side_towards(a, b)
  local behind, first_edge = gap(view, a, side or shape.CORNER)
  if (a.y - b.y) * 16 + view:feet(a.x, a.y, a.z) - view:feet(b.x, b.y, b.z) > view.agent.step then
    return not first_edge or behind < view.agent.width
  end
  local ahead, second_edge = gap(view, b, shape.OPPOSITE[side] or shape.CORNER)
  local apart = first_edge and second_edge == shape.OPPOSITE[first_edge] and first_edge ~= side
  return not apart and behind + ahead < view.agent.width
end

return gaps
