-- The space that a body passes through in one move. Heights are in sixteenths above y = 0.
local grid = require("spec.reference.grid")
local shape = require("spec.reference.shape")
local stance = require("spec.reference.stance")

grid.interpreted()

local Sweep = {}
Sweep.__index = Sweep

-- The height of the feet at `tip` as the body crosses to or from `other`.
local function threshold(view, tip, other)
  local side, agent, height = grid.side_towards(tip, other), view.agent, 0
  if view:feet(tip.x, tip.y, tip.z) == 0 then
    return tip.y * 16
  end
  for x = tip.x + agent.first, tip.x + agent.last do
    for z = tip.z + agent.first, tip.z + agent.last do
      local crossed = not view:in_footprint(other.x, other.z, x, z) and side
      height = math.max(height, stance.support(view, x, tip.y, z, crossed))
    end
  end
  return tip.y * 16 + height
end

-- The highest top that reaches up into a position's layer, and so is under a body that stands on a ledge there.
local function top_from_below(view, tip)
  local agent, height = view.agent, 0
  for x = tip.x + agent.first, tip.x + agent.last do
    for z = tip.z + agent.first, tip.z + agent.last do
      height = math.max(height, (view:cell(x, tip.y - 1, z).shape or {}).top or 0)
    end
  end
  return height > 16 and (tip.y - 1) * 16 + height or -math.huge
end

function Sweep.new(view, move, a, b)
  local leaves, enters = threshold(view, a, b), threshold(view, b, a)
  local sweep = { view = view, move = move, a = a, b = b, leaves = leaves, rise = enters - leaves }
  sweep.crossing = math.max(leaves, enters)
  return setmetatable(sweep, Sweep)
end

-- How far apart the feet would be among the positions of the move's rectangle, in its start's layer.
function Sweep:unevenness()
  local a, b, lowest, highest = self.a, self.b, 16, 0
  grid.each(grid.box(a, { b.x, a.y, b.z }), function(x, y, z)
    local feet = self.view:feet(x, y, z)
    lowest, highest = math.min(lowest, feet), math.max(highest, feet)
  end)
  return highest - lowest
end

function Sweep:ends_over(x, z)
  return self.view:in_footprint(self.a.x, self.a.z, x, z), self.view:in_footprint(self.b.x, self.b.z, x, z)
end

-- Whether the body passes through one side of a column.
function Sweep:crosses(x, z, side)
  return grid.inside(self.area, x + grid.SIDES[side][1], self.area[1][2], z + grid.SIDES[side][3])
end

-- The top of the highest panel that the move may rise over, or nil.
function Sweep:highest_hurdle()
  local min, max, found = self.area[1], self.area[2], nil
  local limit = math.min(self.leaves + self.move.hurdle[2], max[2] * 16 + 16)
  grid.each({ { min[1], min[2] - 1, min[3] }, max }, function(x, y, z)
    for side, panel in pairs((self.view:cell(x, y, z).shape or {}).panels or {}) do
      local top, level =
        y * 16 + panel.top, shape.fills(panel, y, self.crossing, self.crossing + self.view.agent.height)
      found = level and top <= limit and self:crosses(x, z, side) and math.max(found or top, top) or found
    end
  end)
  return found
end

function Sweep:meets_hurdle()
  local hurdle = self.move.hurdle
  if not hurdle or hurdle[1] == 0 then
    return true
  end
  self:cells()
  return self.hurdle ~= nil and self.hurdle - self.leaves >= hurdle[1]
end

function Sweep:measure()
  local view, a, b = self.view, self.a, self.b
  self.feet_a, self.feet_b = a.y * 16 + view:feet(a.x, a.y, a.z), b.y * 16 + view:feet(b.x, b.y, b.z)
  local first, last, layer = view.agent.first, view.agent.last, math.max(a.y, b.y)
  self.area = {
    { math.min(a.x, b.x) + first, layer, math.min(a.z, b.z) + first },
    { math.max(a.x, b.x) + last, layer, math.max(a.z, b.z) + last },
  }
  if self.move.sweep == "box" then
    self.crossing = math.max(self.feet_a, self.feet_b)
    return
  end
  self.crossing = math.max(self.crossing, top_from_below(view, a), top_from_below(view, b))
  grid.each(self.area, function(x, y, z)
    local in_a, in_b = self:ends_over(x, z)
    local block = not in_a and not in_b and view:cell(x, y, z).shape
    self.crossing = math.max(self.crossing, block and block.low and y * 16 + block.top or self.crossing)
  end)
  self.hurdle = self.move.hurdle and self:highest_hurdle()
  self.crossing = self.hurdle or self.crossing
end

-- The heights that the body fills in one column.
function Sweep:span(x, z)
  local in_a, in_b = self:ends_over(x, z)
  local low, high = self.crossing, self.crossing + self.move.lift
  if in_a and in_b or self.move.sweep == "box" and self.a.y ~= self.b.y then
    low = math.min(self.feet_a, self.feet_b)
  elseif in_a or in_b then
    low = in_a and self.feet_a or self.feet_b
  end
  return low, math.max(high, in_a and self.feet_a or high, in_b and self.feet_b or high) + self.view.agent.height
end

-- Whether a narrow body strikes a panel from its shift, without crossing that side.
function Sweep:brushes(panel, side, x, y, z)
  local view, a, b = self.view, self.a, self.b
  local in_a, in_b = self:ends_over(x, z)
  local function reaches(shift)
    return stance.reaches(view.agent, shift, side, panel.depth)
  end
  if not in_a and not in_b then
    return reaches(stance.MIDDLE)
  end
  local here, there = view:shift(grid.xyz(in_a and a or b)), view:shift(grid.xyz(in_a and b or a))
  if in_a and in_b then
    return reaches(here) and reaches(there)
  end
  local along = side <= 2 and a.x == b.x or side > 2 and a.z == b.z
  local level = shape.fills(panel, y, self.crossing, self.crossing + view.agent.height)
  return reaches(here) or along and level and stance.towards(there, side) > 0 and reaches(there)
end

function Sweep:touches(cell, x, y, z, low, high)
  local lowest = math.min(low, self.crossing)
  for side, panel in pairs(cell.shape.panels or {}) do
    if self:crosses(x, z, side) then
      local nx, nz = x + grid.SIDES[side][1], z + grid.SIDES[side][3]
      local other_low, other_high = self:span(nx, nz)
      local in_a, in_b = self:ends_over(x, z)
      local next_in_a, next_in_b = self:ends_over(nx, nz)
      local only_crossed = self.hurdle and not (in_a and next_in_a or in_b and next_in_b)
      if
        shape.fills(
          panel,
          y,
          only_crossed and self.hurdle or math.max(lowest, math.min(other_low, self.crossing)),
          math.min(high, other_high)
        )
      then
        return true
      end
    end
    if self.view.agent.narrow and shape.fills(panel, y, lowest, high) and self:brushes(panel, side, x, y, z) then
      return true
    end
  end
  return shape.fills(cell.shape, y, low, high)
end

function Sweep:add_column(x, z)
  local view, a, b, list = self.view, self.a, self.b, self.list
  local low, high = self:span(x, z)
  local bottom, top = math.floor(low / 16), math.floor((high - 1) / 16)
  for y = top, bottom - 1, -1 do
    local cell = view:cell(x, y, z)
    local struck = cell.shape and self:touches(cell, x, y, z, low, high)
    if struck or y >= bottom then
      local at_end = not struck and (view:in_body(a.x, a.y, a.z, x, y, z) or view:in_body(b.x, b.y, b.z, x, y, z))
      local met = cell.shape and not struck and cell.rest or cell
      list[#list + 1] = { x = x, y = y, z = z, met = met, highest = y == top, at_end = at_end }
    end
  end
end

-- Every cell touched: { x, y, z, met, highest (of its column), at_end }. A shape that is struck is never `at_end`.
function Sweep:cells()
  if not self.list then
    self.list = {}
    self:measure()
    grid.each(self.area, function(x, _, z)
      self:add_column(x, z)
    end)
  end
  return self.list
end

return Sweep
