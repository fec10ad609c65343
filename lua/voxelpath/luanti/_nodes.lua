-- What a registered node is as a material.
local boxes = require("voxelpath.luanti._boxes")
local doors = require("voxelpath.luanti._doors")
local tools = require("voxelpath.luanti._tools")

local nodes = {}

local LONGEST_DIG = 10000

--- A time to dig as a cost.
---@param seconds number?
---@return number?
function nodes.dig_cost(seconds)
  return seconds and math.min(seconds * tools.CELLS_A_SECOND, LONGEST_DIG)
end

-- A node with rules of its own for digging, such as a chest, expects a player.
local function is_breakable(def)
  local usual_dig = def.on_dig == nil or def.on_dig == core.nodedef_default.on_dig
  return def.diggable ~= false and not def.can_dig and usual_dig and not doors.is_any(def)
end

local function is_liquid(def)
  if def.liquid_move_physics ~= nil then
    return def.liquid_move_physics
  end
  return (def.liquidtype or "none") ~= "none"
end

local function tags_of(def, extra)
  local tags = {}
  for group, rating in pairs(def.groups or {}) do
    tags[#tags + 1] = rating ~= 0 and "group:" .. group or nil
  end
  table.sort(tags)
  tags[#tags + 1] = def.protected and doors.is_shut(def) and "locked" or nil
  for _, tag in ipairs(extra or {}) do
    tags[#tags + 1] = tag
  end
  return tags
end

local function shape_of(def, fields)
  if fields.solid == false or (fields.solid == nil and def.walkable == false) then
    return nil
  elseif fields.boxes ~= nil then
    return fields.boxes and { type = "fixed", fixed = fields.boxes } or nil
  end
  return boxes.shape_of(def)
end

--- How many values of param2 make a difference to this node.
---@param def table
---@param fields table what mods override
---@return integer
function nodes.turns(def, fields)
  return boxes.turns(def, shape_of(def, fields))
end

--- The node's material.
---@param def table
---@param fields table what mods override
---@param turn integer param2, modulo `nodes.turns`
---@param timer fun(groups: table): number? seconds to dig
---@param layer integer? 1 for the upper half of a door
---@return table material
function nodes.material(def, fields, turn, timer, layer)
  local groups, list = def.groups or {}, boxes.of(def, shape_of(def, fields), turn)
  if list and doors.is_tall(def) then
    list = boxes.layer(list, layer or 0)
  end
  local material = {
    solid = def.walkable ~= false,
    liquid = def.walkable == false and is_liquid(def),
    hazard = (def.damage_per_second or 0) > 0,
    climb = def.climbable == true,
    door = doors.is_shut(def) and not def.protected,
    loose = (groups.falling_node or 0) ~= 0,
    dig = def.walkable ~= false and is_breakable(def) and nodes.dig_cost(timer(groups)) or nil,
  }
  for key, value in pairs(fields) do
    material[key] = value
  end
  material.open, material.dig, material.tags = nil, material.dig or nil, tags_of(def, fields.tags)
  material.solid = material.solid and not (list and #list == 0)
  material.boxes = material.solid and list or nil
  return material
end

return nodes
