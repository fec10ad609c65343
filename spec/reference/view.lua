-- The world as one agent's body meets it, with some edits taken as made. Heights are in sixteenths.
local grid = require("spec.reference.grid")
local material = require("spec.reference.material")
local shape = require("spec.reference.shape")
local stance = require("spec.reference.stance")

grid.interpreted()

local View = {}
View.__index = View

function View.new(agent, under)
  return setmetatable({ agent = agent, under = under, cells = {}, heights = {}, shifts = {}, kinds = {} }, View)
end

-- A view without the world's obstacles.
function View.bare(agent)
  local view = View.new(agent)
  view.ignores_obstacles = true
  return view
end

local function floods(view, edit)
  for face = 1, 5 do
    local offset = grid.FACES[face]
    if view:cell(edit.x + offset[1], edit.y + offset[2], edit.z + offset[3]).tags.liquid then
      return true
    end
  end
end

local function left_by(view, edit)
  if edit.action == "place" then
    return material.PLACED
  end
  local wet = edit.action == "dig" and not edit.implied and view.agent.digs_wet
  return wet and floods(view, edit) and material.FLOODED or material.AIR
end

-- A new view, in which these { action, x, y, z } have been carried out. An edit that is only `implied` floods nothing.
function View:after(edits)
  local view = View.new(self.agent, self.under or self)
  view.edits = {}
  for _, list in ipairs({ self.edits or {}, edits }) do
    for _, edit in ipairs(list) do
      view.edits[#view.edits + 1] = edit
      grid.put(view.cells, edit.x, edit.y, edit.z, left_by(view, edit))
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
  local world = self.agent.world
  local name = self.ignores_obstacles and world:get({ x, y, z }) or world:seen(x, y, z)
  return grid.put(self.cells, x, y, z, self.agent:material(name))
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
      height = math.max(height, stance.support(self, cx, y, cz))
    end
  end
  return grid.put(self.heights, x, y, z, height)
end

function View:shift(x, y, z)
  return grid.get(self.shifts, x, y, z) or grid.put(self.shifts, x, y, z, stance.shift(self, x, y, z))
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

-- What the body at (x, y, z) finds in one of its cells: the rest of the cell, if it misses the shape there.
function View:met(x, y, z, cx, cy, cz)
  local cell, low = self:cell(cx, cy, cz), y * 16 + self:feet(x, y, z)
  if not cell.shape then
    return low < cy * 16 + 16 and cell or material.AIR
  end
  local high = low + self.agent.height
  for side, panel in pairs(cell.shape.panels or {}) do
    local spanned = self:in_footprint(x, z, cx + grid.SIDES[side][1], cz + grid.SIDES[side][3])
    local reached = spanned or stance.reaches(self.agent, self:shift(x, y, z), side, panel.depth)
    if reached and shape.fills(panel, cy, low, high) then
      return cell
    end
  end
  return shape.fills(cell.shape, cy, low, high) and cell or cell.rest
end

-- What is right under the feet in one column, and its layer; nil if they are clear of it.
function View:carrier(x, y, z, cx, cz)
  local feet, own, below = self:feet(x, y, z), self:cell(cx, y, cz), self:cell(cx, y - 1, cz)
  if own.shape and own.shape.low and own.shape.top == feet then
    return own, y
  end
  return stance.top_below(self, cx, y, cz) == feet and below or nil, y - 1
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
