-- A material as one agent sees it: its tags, costs and shape. Heights are in sixteenths above the cell's bottom.
local material = {}

local FLAGS = { "solid", "liquid", "hazard", "climb", "door", "loose" }
local STANDARD = { diggable = true, open = true, void = true, unloaded = true }
for _, flag in ipairs(FLAGS) do
  STANDARD[flag] = true
end

local function in_sixteenths(box)
  local rounded = {}
  for axis = 1, 3 do
    rounded[axis] = math.max(0, math.floor((math.min(box[axis], box[axis + 3]) + 0.5) * 16))
    rounded[axis + 3] = math.min(axis == 2 and 32 or 16, math.ceil((math.max(box[axis], box[axis + 3]) + 0.5) * 16))
  end
  return rounded
end

-- How far in from one of grid.SIDES a box begins and ends.
local function depths(box, side)
  local axis = side <= 2 and 1 or 3
  if side % 2 == 1 then
    return 16 - box[axis + 3], 16 - box[axis]
  end
  return box[axis], box[axis + 3]
end

-- A table from sides to { bottom, top }, if every box is a panel.
local function panels_of(boxes)
  local panels = {}
  for _, box in ipairs(boxes) do
    local found
    for side = 1, 4 do
      local near, far = depths(box, side)
      found = found or near <= 1 and far <= 4 and box[5] - box[2] > far - near and side
    end
    if not found then
      return nil
    end
    local old = panels[found] or { bottom = box[2], top = box[5] }
    panels[found] = { bottom = math.min(old.bottom, box[2]), top = math.max(old.top, box[5]) }
  end
  return panels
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

-- Nil for a full cube. A shape has either `panels`, or `bottom`, `top` and `sides`.
local function shape_of(given, door)
  local boxes, bottom, top, sides, lowest_edge = {}, 32, 0, {}, 16
  for i, box in ipairs(given) do
    boxes[i] = in_sixteenths(box)
    bottom, top = math.min(bottom, boxes[i][2]), math.max(top, boxes[i][5])
  end
  local panels = panels_of(boxes)
  if door and top - bottom >= 12 then
    return not panels and top > 16 and { bottom = 0, top = top } or nil
  elseif panels then
    return { panels = panels }
  end
  for side = 1, 4 do
    sides[side] = approach(boxes, side)
    lowest_edge = math.min(lowest_edge, sides[side].edge)
  end
  local low = top < 16 or top == 16 and lowest_edge > 0 and lowest_edge < 16
  return (low or bottom > 0 or top > 16) and { bottom = bottom, top = top, low = low, sides = sides } or nil
end

local function tags_of(name, def)
  local tags = { diggable = def.dig and true or nil }
  for _, flag in ipairs(FLAGS) do
    tags[flag] = def[flag] or nil
  end
  for _, tag in ipairs(def.tags or {}) do
    tags[tag] = true
  end
  local nothing = name == "void" or name == "unloaded"
  tags.open = not (nothing or def.solid or def.liquid or def.hazard) or nil
  if nothing or not STANDARD[name] then
    tags[name] = true
  end
  return tags
end

-- An override by name wins over one by tag.
local function overridden(name, def, overrides)
  local tags, keys, result = tags_of(name, def), {}, {}
  for key in pairs(overrides) do
    keys[#keys + 1] = key ~= name and tags[key] and key or nil
  end
  table.sort(keys)
  keys[#keys + 1] = overrides[name] and name or nil
  for field, value in pairs(def) do
    result[field] = value
  end
  for _, key in ipairs(keys) do
    for field, value in pairs(overrides[key]) do
      result[field] = value
    end
  end
  return result
end

function material.new(name, def, overrides)
  def = overridden(name, def, overrides or {})
  local boxes = def.solid and def.boxes and def.boxes[1] and def.boxes or nil
  return {
    name = name,
    tags = tags_of(name, def),
    dig = def.dig or nil,
    cost = def.cost or 1,
    boxes = boxes,
    shape = boxes and shape_of(boxes, def.door),
  }
end

material.AIR = material.new("air", {})
material.PLACED = material.new("(placed)", { solid = true })

return material
