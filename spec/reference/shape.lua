-- A material's boxes, reduced for one width of body as docs/region-types.md says. Lengths are in sixteenths.
-- A shape has a block (`bottom`, `top`, `low`, `sides`, `insets`), or `panels`, or both.
-- Sides are indices of grid.SIDES.
local shape = {}

shape.SIDE_ORDER = { 1, 3, 2, 4 }
shape.OPPOSITE = { 2, 1, 4, 3 }
shape.CORNER = "corner"

local function in_sixteenths(box)
  local rounded = {}
  for axis = 1, 3 do
    rounded[axis] = math.max(0, math.floor((math.min(box[axis], box[axis + 3]) + 0.5) * 16))
    rounded[axis + 3] = math.min(axis == 2 and 32 or 16, math.ceil((math.max(box[axis], box[axis + 3]) + 0.5) * 16))
  end
  return rounded
end

-- How far in from a side a box begins and ends.
local function depths(box, side)
  local axis = side <= 2 and 1 or 3
  if side % 2 == 1 then
    return 16 - box[axis + 3], 16 - box[axis]
  end
  return box[axis], box[axis + 3]
end

-- Where along a side a box begins and ends.
local function extent(box, side)
  return depths(box, side <= 2 and 4 or 2)
end

local function panel_side(box, width)
  local found, least = nil, math.huge
  for _, side in ipairs(shape.SIDE_ORDER) do
    local near, far = depths(box, side)
    local thin = far <= 4 and box[5] - box[2] > far - near
    if near <= 1 and (thin or 16 - far >= width) and far < least then
      found, least = side, far
    end
  end
  return found
end

local function panel_of(boxes, side)
  local panel = { bottom = 32, top = 0, depth = 0, has_edge = false }
  for _, box in ipairs(boxes) do
    panel.bottom, panel.top = math.min(panel.bottom, box[2]), math.max(panel.top, box[5])
    panel.depth = math.max(panel.depth, (select(2, depths(box, side))))
  end
  for _, box in ipairs(boxes) do
    local first, last = extent(box, side)
    local sturdy = box[5] >= 16 and select(2, depths(box, side)) > 1 and first <= 2 and last >= 14
    panel.has_edge = panel.has_edge or box[5] == panel.top and sturdy
  end
  return panel
end

-- A table from sides to panels, and the boxes that are in none.
local function split(boxes, width)
  local by_side, panels, rest = { {}, {}, {}, {} }, {}, {}
  for _, box in ipairs(boxes) do
    table.insert(by_side[panel_side(box, width)] or rest, box)
  end
  for side, list in ipairs(by_side) do
    panels[side] = list[1] and panel_of(list, side)
  end
  return panels, rest
end

-- Walking in from one side: the height at the edge, and the highest step from there on.
local function approach(boxes, side)
  local height, edge, riser = 0, 0, 0
  for depth = 1, 16 do
    local before = height
    for _, box in ipairs(boxes) do
      height = depths(box, side) < depth and math.max(height, box[5]) or height
    end
    edge, riser = depth <= 2 and height or edge, depth > 2 and math.max(riser, height - before) or riser
  end
  return { edge = edge, riser = riser }
end

local function nearest(boxes, distance)
  local least = 16
  for _, box in ipairs(boxes) do
    least = math.min(least, distance(box))
  end
  return least < 2 and 0 or least
end

local function insets_of(block, boxes, width)
  local counted, insets = {}, { [shape.CORNER] = 0 }
  for _, box in ipairs(boxes) do
    counted[#counted + 1] = (block.low or box[5] == block.top) and box or nil
  end
  for side = 1, 4 do
    insets[side] = nearest(counted, function(box)
      local first, last = extent(box, side)
      return first < 8 + width / 2 and last > 8 - width / 2 and depths(box, side) or 16
    end)
  end
  for x_side = 1, 2 do
    for z_side = 3, 4 do
      local inset = nearest(counted, function(box)
        return math.max(depths(box, x_side), (depths(box, z_side)))
      end)
      insets[shape.CORNER] = math.max(insets[shape.CORNER], inset)
    end
  end
  return insets
end

local function block_of(boxes, width)
  local block, lowest_edge = { bottom = 32, top = 0, sides = {} }, 16
  for _, box in ipairs(boxes) do
    block.bottom, block.top = math.min(block.bottom, box[2]), math.max(block.top, box[5])
  end
  for side = 1, 4 do
    block.sides[side] = approach(boxes, side)
    lowest_edge = math.min(lowest_edge, block.sides[side].edge)
  end
  block.stair = block.top == 16 and lowest_edge > 0 and lowest_edge < 16
  block.low = block.top < 16 or block.stair
  block.insets = not block.stair and (width < 16 or block.top > 16) and insets_of(block, boxes, width) or nil
  return block
end

local function fits_between(panels, width)
  local function depth(side)
    return panels[side] and panels[side].depth or 0
  end
  return 16 - depth(1) - depth(2) >= width and 16 - depth(3) - depth(4) >= width
end

local function reduced(boxes, width, door)
  local whole, panels, rest = block_of(boxes, width), split(boxes, 16)
  if door and whole.top - whole.bottom >= 12 then
    return { bottom = 0, top = rest[1] and math.max(whole.top, 16) or 16 }
  elseif not rest[1] then
    return { panels = panels }
  elseif width >= 16 or whole.stair then
    return whole
  end
  panels, rest = split(boxes, width)
  local parted = rest[1] and block_of(rest, width) or {}
  parted.panels = panels
  return (parted.top or 0) < 16 and fits_between(panels, width) and parted or whole
end

local function is_cube(result)
  for _, inset in pairs(result.insets or {}) do
    if inset > 0 then
      return false
    end
  end
  return result.bottom == 0 and result.top == 16 and not result.low
end

-- Nil for what is as good as a cube.
function shape.new(given, width, door)
  local boxes = {}
  for i, box in ipairs(given) do
    boxes[i] = in_sixteenths(box)
  end
  local result = reduced(boxes, door and 16 or math.min(width, 16), door)
  return not is_cube(result) and result or nil
end

-- Whether a block or a panel in layer y fills any of the heights from `low` up to `high`.
function shape.fills(part, y, low, high)
  return part.top ~= nil and math.max(y * 16 + part.bottom, low) < math.min(y * 16 + part.top, high)
end

return shape
