-- The space that a body passes through in one move. Heights are in sixteenths above y = 0.
local View = require("spec.reference.view")
local grid = require("spec.reference.grid")
local material = require("spec.reference.material")

grid.interpreted()

local Sweep = {}
Sweep.__index = Sweep

local function side_towards(dx, dz)
  if dz == 0 and dx ~= 0 then
    return dx > 0 and 1 or 2
  elseif dx == 0 and dz ~= 0 then
    return dz > 0 and 3 or 4
  end
end

-- The height of the feet at `tip` as the body crosses to or from `other`.
local function threshold(view, tip, other)
  local side, agent, height = side_towards(other.x - tip.x, other.z - tip.z), view.agent, 0
  if view:feet(tip.x, tip.y, tip.z) == 0 then
    return tip.y * 16
  end
  for x = tip.x + agent.first, tip.x + agent.last do
    for z = tip.z + agent.first, tip.z + agent.last do
      height = math.max(height, view:support(x, tip.y, z, not view:in_footprint(other.x, other.z, x, z) and side))
    end
  end
  return tip.y * 16 + height
end

function Sweep.new(view, move, a, b)
  local leaves, enters = threshold(view, a, b), threshold(view, b, a)
  local sweep = { view = view, move = move, a = a, b = b, rise = enters - leaves, crossing = math.max(leaves, enters) }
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
  grid.each(self.area, function(x, y, z)
    local in_a, in_b = self:ends_over(x, z)
    local shape = not in_a and not in_b and view:cell(x, y, z).shape
    self.crossing = math.max(self.crossing, shape and shape.low and y * 16 + shape.top or self.crossing)
  end)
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

function Sweep:touches(shape, x, y, z, low, high)
  for side, panel in pairs(shape.panels or {}) do
    local nx, nz = x + grid.SIDES[side][1], z + grid.SIDES[side][3]
    if grid.inside(self.area, nx, self.area[1][2], nz) then
      local other_low, other_high = self:span(nx, nz)
      if View.fills(panel, y, math.max(low, other_low), math.min(high, other_high)) then
        return true
      end
    end
  end
  return View.fills(shape, y, low, high)
end

function Sweep:add_column(x, z)
  local view, a, b, list = self.view, self.a, self.b, self.list
  local low, high = self:span(x, z)
  local bottom, top = math.floor(low / 16), math.floor((high - 1) / 16)
  for y = top, bottom - 1, -1 do
    local cell = view:cell(x, y, z)
    local struck = cell.shape and self:touches(cell.shape, x, y, z, low, high)
    if struck or y >= bottom then
      local at_end = not struck and (view:in_body(a.x, a.y, a.z, x, y, z) or view:in_body(b.x, b.y, b.z, x, y, z))
      local met = cell.shape and not struck and material.AIR or cell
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
