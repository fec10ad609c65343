-- The world as one agent's body meets it, with some edits taken as made. Heights are in sixteenths.
local grid = require("spec.reference.grid")
local material = require("spec.reference.material")

grid.interpreted()

local View = {}
View.__index = View

function View.new(agent, under)
  return setmetatable({ agent = agent, under = under, cells = {}, heights = {}, kinds = {} }, View)
end

-- A new view, in which these { action, x, y, z } have been carried out.
function View:after(edits)
  local view = View.new(self.agent, self.under or self)
  view.edits = {}
  for _, list in ipairs({ self.edits or {}, edits }) do
    for _, edit in ipairs(list) do
      view.edits[#view.edits + 1] = edit
      grid.put(view.cells, edit.x, edit.y, edit.z, edit.action == "place" and material.PLACED or material.AIR)
    end
  end
  return view
end

function View:cell(x, y, z)
  local found = grid.get(self.cells, x, y, z)
  if found then
    return found
  elseif self.under then
    return self.under:cell(x, y, z)
  end
  return grid.put(self.cells, x, y, z, self.agent:material(self.agent.world:seen(x, y, z)))
end

-- How high one column holds the feet up; with `side`, where the body crosses that side of it.
function View:support(x, y, z, side)
  local own, below, height = self:cell(x, y, z).shape, self:cell(x, y - 1, z).shape, 0
  if own and own.low then
    local way_in = side and own.sides[side]
    height = way_in and way_in.edge > 0 and way_in.riser <= self.agent.step and way_in.edge or own.top
  end
  return math.max(height, below and below.top and below.top - 16 or 0)
end

-- The height of the feet above the bottom of the position's cell.
function View:feet(x, y, z)
  local height = grid.get(self.heights, x, y, z)
  if height then
    return height
  end
  height = 0
  for cx = x + self.agent.first, x + self.agent.last do
    for cz = z + self.agent.first, z + self.agent.last do
      height = math.max(height, self:support(cx, y, cz))
    end
  end
  return grid.put(self.heights, x, y, z, height)
end

-- On a stair, the body begins above its position's cell, where only a fence can reach it.
function View:foot_layer(x, y, z)
  return y + math.floor(self:feet(x, y, z) / 16)
end

function View:head_layer(x, y, z)
  return y + math.floor((self:feet(x, y, z) + self.agent.height - 1) / 16)
end

function View:in_footprint(x, z, cx, cz)
  local first, last = self.agent.first, self.agent.last
  return cx >= x + first and cx <= x + last and cz >= z + first and cz <= z + last
end

function View:in_body(x, y, z, cx, cy, cz)
  return self:in_footprint(x, z, cx, cz) and cy >= self:foot_layer(x, y, z) and cy <= self:head_layer(x, y, z)
end

-- Whether a shape or a panel in layer y fills any of the heights from `low` up to `high`.
function View.fills(shape, y, low, high)
  return shape.top ~= nil and math.max(y * 16 + shape.bottom, low) < math.min(y * 16 + shape.top, high)
end

-- What the body at (x, y, z) finds in one of its cells: air, if it misses the shape there.
function View:met(x, y, z, cx, cy, cz)
  local cell = self:cell(cx, cy, cz)
  local shape, low = cell.shape, y * 16 + self:feet(x, y, z)
  if not shape then
    return low < cy * 16 + 16 and cell or material.AIR
  end
  for side, panel in pairs(shape.panels or {}) do
    local spanned = self:in_footprint(x, z, cx + grid.SIDES[side][1], cz + grid.SIDES[side][3])
    if spanned and View.fills(panel, cy, low, low + self.agent.height) then
      return cell
    end
  end
  return View.fills(shape, cy, low, low + self.agent.height) and cell or material.AIR
end

-- What is right under the feet in one column, and its layer; nil if they are clear of it.
function View:carrier(x, y, z, cx, cz)
  local feet, own, below = self:feet(x, y, z), self:cell(cx, y, cz), self:cell(cx, y - 1, cz)
  if own.shape and own.shape.low and own.shape.top == feet then
    return own, y
  end
  local top = not below.shape and 16 or not below.shape.low and below.shape.top
  return top == 16 + feet and below or nil, y - 1
end

-- Calls visit(material as met, cx, cy, cz) for the body's cells, top down, until it returns true.
function View:each_body_cell(x, y, z, visit)
  for cy = self:head_layer(x, y, z), y, -1 do
    for cx = x + self.agent.first, x + self.agent.last do
      for cz = z + self.agent.first, z + self.agent.last do
        if visit(self:met(x, y, z, cx, cy, cz), cx, cy, cz) then
          return true
        end
      end
    end
  end
  return false
end

return View
