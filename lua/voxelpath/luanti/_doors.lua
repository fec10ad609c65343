-- Whether a door, a gate or a trapdoor bars the way.
--
-- A door's two states are the same leaf, a quarter turn apart. Builders and schematics set it either way round, so its
-- name does not tell: it is shut when the leaf spans the gap between the walls beside it.
local boxes = require("voxelpath.luanti._boxes")

local doors = {}

local X, Y, Z = 1, 2, 3

-- The axis along which the leaf is thinnest, and the side of the cell that it is on.
local function leaf_of(node, turn)
  local thinnest, side, least = nil, 1, 1
  local list = boxes.of(node.def, node.shape, turn) or {}
  for axis = X, Z do
    local low, high = math.huge, -math.huge
    for _, box in ipairs(list) do
      low, high = math.min(low, box[axis]), math.max(high, box[axis + 3])
    end
    if list[1] and high - low < least then
      thinnest, side, least = axis, low + high < 0 and -1 or 1, high - low
    end
  end
  return thinnest, side
end

--- Whether it opens without a lever or a button.
---@param node voxelpath.luanti.Node
---@return boolean
function doors.can_be_worked(node)
  return node.def.on_rightclick ~= nil or node.fields.open ~= nil
end

---@param node voxelpath.luanti.Node
---@return boolean
function doors.has_lock(node)
  return node.door ~= nil and node.door.lock ~= nil and node.def[node.door.lock] and true or false
end

--- Whether its state depends on the nodes beside it.
---@param node voxelpath.luanti.Node
---@return boolean
function doors.needs_walls(node)
  return node.door ~= nil and node.door.kind == "door" and doors.can_be_worked(node)
end

--- Whether it is shut, as far as the node alone tells.
---@param node voxelpath.luanti.Node
---@param turn integer
---@return boolean
function doors.is_shut(node, turn)
  if not node.door then
    return false
  elseif node.door.kind == "trapdoor" then
    return leaf_of(node, turn) == Y
  end
  return not node.def.name:find(node.door.open)
end

--- Whether a door is shut, where it stands.
---@param node voxelpath.luanti.Node
---@param turn integer
---@param walls fun(dx: integer, dz: integer): integer how many of the two cells on that side of the door are walls
---@return boolean
function doors.is_shut_among(node, turn, walls)
  local axis, side = leaf_of(node, turn)
  if axis ~= X and axis ~= Z then
    return doors.is_shut(node, turn)
  end
  local dx, dz = axis == X and side or 0, axis == Z and side or 0
  local at_leaf, opposite = walls(dx, dz), walls(-dx, -dz)
  local at_edges = walls(dz, dx) + walls(-dz, -dx)
  if at_edges ~= at_leaf + opposite then
    return at_edges > at_leaf + opposite
  elseif at_leaf ~= opposite then
    return at_leaf < opposite
  end
  return doors.is_shut(node, turn)
end

return doors
