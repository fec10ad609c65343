-- What a move's cost is multiplied by, for the position where it ends.
local grid = require("spec.reference.grid")

grid.interpreted()

local function near_hazard(view, b)
  local agent, margin, found = view.agent, view.agent.def.hazard_margin or 0, false
  if margin > 0 then
    local min = { b.x + agent.first - margin, b.y - margin, b.z + agent.first - margin }
    local top = b.y + math.ceil(agent.height / 16) - 1
    grid.each({ min, { b.x + agent.last + margin, top + margin, b.z + agent.last + margin } }, function(x, y, z)
      found = found or view:cell(x, y, z).tags.hazard
    end)
  end
  return found
end

local function is_low(cell)
  return cell.shape and cell.shape.low
end

local function in_body(view, b, x, y, z)
  local cell, edits = view:cell(x, y, z), view.agent.edits
  local clearable = cell.tags.solid and (edits.dig and cell.dig or edits.open and cell.tags.door)
  return clearable and not (y == b.y and is_low(cell)) and 1 or cell.cost
end

local function under_feet(view, b, x, _, z)
  local floor = not is_low(view:cell(x, b.y, z)) and view:carrier(b.x, b.y, b.z, x, z)
  return floor and floor.tags.solid and floor.cost or 1
end

-- The position's own cost, or the highest above 1 in the body's columns up to the layer `top`.
local function highest(view, b, top, cost_of)
  local first, last, result = view.agent.first, view.agent.last, cost_of(view, b, b.x, b.y, b.z)
  grid.each({ { b.x + first, b.y, b.z + first }, { b.x + last, top, b.z + last } }, function(x, y, z)
    local cost = cost_of(view, b, x, y, z)
    result = cost > 1 and math.max(result, cost) or result
  end)
  return result
end

return function(view, b)
  local product = highest(view, b, view:head_layer(b.x, b.y, b.z), in_body) * highest(view, b, b.y, under_feet)
  for _, zone in ipairs(view.agent.world.zones) do
    product = product * (grid.inside(zone.box, b.x, b.y, b.z) and zone.options.cost or 1)
  end
  return product * (near_hazard(view, b) and view.agent.def.hazard_cost or 1)
end
