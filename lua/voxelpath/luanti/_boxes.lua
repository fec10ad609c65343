-- A node's collision boxes, turned by its param2 as the engine turns them.
local boxes = {}

local CUBE = { -0.5, -0.5, -0.5, 0.5, 0.5, 0.5 }
local SPECK = { -0.1, -0.1, -0.1, 0.1, 0.1, 0.1 } -- what the engine makes of a number in a list of boxes
local THINNEST = 1 / 64
local FARTHEST = 2
local WALL_DEFAULTS = {
  wall_top = { -0.5, 7 / 16, -0.5, 0.5, 0.5, 0.5 },
  wall_bottom = { -0.5, -0.5, -0.5, 0.5, -7 / 16, 0.5 },
  wall_side = { -0.5, -0.5, -0.5, -7 / 16, 0.5, 0.5 },
}

-- A rotation lists, for x, y and z, the axis that it is taken from, with a sign.
local SAME = { 1, 2, 3 }
local SPINS = { [0] = SAME, { 3, 2, -1 }, { -1, 2, -3 }, { -3, 2, 1 } }
local TILTS = { [0] = SAME, { 1, -3, 2 }, { 1, 3, -2 }, { 2, -1, 3 }, { -2, 1, 3 }, { -1, -2, 3 } }
local WALL_SPINS = { [2] = SPINS[2], [3] = SAME, [4] = SPINS[1], [5] = SPINS[3] }
local WALL_FACEDIRS = { [0] = 20, 0, 17, 15, 8, 6, 21, 1 }

local function rotate(box, rotation)
  local turned = {}
  for axis, source in ipairs(rotation) do
    if source > 0 then
      turned[axis], turned[axis + 3] = box[source], box[source + 3]
    else
      turned[axis], turned[axis + 3] = 0 - box[3 - source], 0 - box[-source]
    end
  end
  return turned
end

-- The engine takes corners in any order, and collides with a box of no thickness.
local function normalize(box)
  local normal = {}
  for axis = 1, 3 do
    local a, b = tonumber(box[axis]) or 0, tonumber(box[axis + 3]) or 0
    local low = math.max(-FARTHEST, math.min(a, b, FARTHEST))
    local high = math.min(FARTHEST, math.max(a, b, -FARTHEST))
    if high - low < THINNEST then
      low, high = low > 0 and high - THINNEST or low, low > 0 and high or low + THINNEST
    end
    normal[axis], normal[axis + 3] = low, high
  end
  return normal
end

local function is_one_box(fixed)
  for i = 1, 6 do
    if not tonumber(fixed[i]) then
      return false
    end
  end
  return #fixed == 6
end

local function append(list, one_or_many)
  if type(one_or_many) == "table" then
    for _, box in ipairs(is_one_box(one_or_many) and { one_or_many } or one_or_many) do
      list[#list + 1] = normalize(type(box) == "table" and box or SPECK)
    end
  end
  return list
end

--- The node box that the engine collides with, or nil for a full cube.
---@param def table a node's definition
---@return table?
function boxes.shape_of(def)
  local collision = def.collision_box
  local shape = collision and #append({}, collision.fixed) > 0 and collision or def.node_box
  return shape and shape.type ~= "regular" and shape.type and shape or nil
end

local function kind_of_param2(def)
  return ((def.paramtype2 or "none"):gsub("^color", ""))
end

--- How many low values of param2 give different boxes; the bits above hold a colour.
---@param def table
---@param shape table?
---@return integer
function boxes.turns(def, shape)
  local kind = kind_of_param2(def)
  if not shape or shape.type == "connected" then
    return 1
  elseif shape.type == "wallmounted" then
    return kind == "wallmounted" and 8 or 1
  elseif kind == "leveled" then
    return shape.type == "leveled" and 128 or 1
  end
  return ({ facedir = 32, wallmounted = 8, ["4dir"] = 4 })[kind] or 1
end

local function fixed_boxes(def, shape, turn)
  local kind, list = kind_of_param2(def), append({}, shape.fixed)
  local facedir = kind == "wallmounted" and WALL_FACEDIRS[turn] or kind ~= "leveled" and turn % 24 or 0
  local level = kind == "leveled" and turn > 0 and turn or math.min(def.leveled or 0, def.leveled_max or 127)
  for i, box in ipairs(list) do
    if shape.type == "leveled" then
      box[5] = level / 64 - 0.5
    end
    list[i] = rotate(rotate(normalize(box), SPINS[facedir % 4]), TILTS[math.floor(facedir / 4)])
  end
  return list
end

local function wall_boxes(shape, turn)
  local spin = WALL_SPINS[turn]
  local key = spin and "wall_side" or turn % 2 == 0 and "wall_top" or "wall_bottom"
  return {
    rotate(normalize(shape[key] or WALL_DEFAULTS[key]), spin or turn > 5 and SPINS[turn == 6 and 3 or 1] or SAME),
  }
end

-- A fence's post alone bars its cell, so its arms make no difference and the neighbours need not be read.
local function connected_boxes(shape)
  local list = append({}, shape.fixed)
  for _, side in ipairs({ "top", "bottom", "front", "left", "back", "right" }) do
    append(append(list, shape["connect_" .. side]), shape["disconnected_" .. side])
  end
  return append(append(list, shape.disconnected), shape.disconnected_sides)
end

local function fills_cell(box)
  for i = 1, 6 do
    if box[i] ~= CUBE[i] then
      return false
    end
  end
  return true
end

--- The boxes of a shape, or nil for a full cube.
---@param def table
---@param shape table?
---@param turn integer param2, modulo `boxes.turns`
---@return number[][]?
function boxes.of(def, shape, turn)
  if not shape then
    return nil
  end
  local list = shape.type == "connected" and connected_boxes(shape)
    or shape.type == "wallmounted" and wall_boxes(shape, turn)
    or fixed_boxes(def, shape, turn)
  return not (#list == 1 and fills_cell(list[1])) and list or nil
end

--- The parts of these boxes that lie in the cell `layer` cells above their own, relative to that cell's centre.
---@param list number[][]
---@param layer integer
---@return number[][]
function boxes.layer(list, layer)
  local parts = {}
  for _, box in ipairs(list) do
    local low, high = math.max(box[2] - layer, -0.5), math.min(box[5] - layer, 0.5)
    if high > low then
      parts[#parts + 1] = { box[1], low, box[3], box[4], high, box[6] }
    end
  end
  return parts
end

return boxes
