-- What a registered node is as a material.
local Tools = require("voxelpath.luanti._tools")
local boxes = require("voxelpath.luanti._boxes")
local doors = require("voxelpath.luanti._doors")
local overrides = require("voxelpath.luanti._overrides")

local nodes = {}

local LONGEST_DIG = 10000
local DRAG = 0.3 -- for each level of `move_resistance`, as in the engine's physics for players

--- All that the materials of one node are made from.
---@class voxelpath.luanti.Node
---@field def table
---@field fields table what the game and mods override
---@field shape table? nil for a full cube
---@field turns integer how many values of param2 make a difference
---@field door voxelpath.luanti.DoorRule?
---@field class voxelpath.luanti.DigClass? if a player can dig it, and it has no `on_dig` of its own
---@field drag number how many times as long it takes to go through

--- A time to dig as a cost.
---@param seconds number?
---@return number?
function nodes.dig_cost(seconds)
  return seconds and math.min(seconds * Tools.CELLS_A_SECOND, LONGEST_DIG)
end

local function is_liquid(def, fields)
  if fields.liquid ~= nil then
    return fields.liquid
  elseif def.liquid_move_physics ~= nil then
    return def.walkable == false and def.liquid_move_physics
  end
  return def.walkable == false and (def.liquidtype or "none") ~= "none"
end

local function shape_of(def, fields)
  if fields.solid == false or (fields.solid == nil and def.walkable == false) then
    return nil
  elseif fields.boxes ~= nil then
    return fields.boxes and { type = "fixed", fixed = fields.boxes } or nil
  end
  return boxes.shape_of(def)
end

-- The ways of moving in a liquid have their own costs.
local function drag_of(def, fields)
  local resistance = tonumber(def.move_resistance or def.liquid_viscosity) or 0
  return def.walkable == false and not is_liquid(def, fields) and 1 + DRAG * math.max(0, resistance) or 1
end

---@param def table
---@param fields table
---@param games voxelpath.luanti.Games
---@param tools voxelpath.luanti.Tools
---@return voxelpath.luanti.Node
function nodes.read(def, fields, games, tools)
  local shape, usual_dig = shape_of(def, fields), def.on_dig == nil or def.on_dig == core.nodedef_default.on_dig
  local class = def.diggable ~= false and usual_dig and not games:is_unbreakable(def) and tools:class_of(def.groups)
  return {
    def = def,
    fields = fields,
    shape = shape,
    turns = boxes.turns(def, shape),
    door = games:door_rule(def),
    class = class and class.seconds and class or nil,
    drag = drag_of(def, fields),
  }
end

local function tags_of(node, is_locked)
  local tags = {}
  for group, rating in pairs(node.def.groups or {}) do
    tags[#tags + 1] = rating ~= 0 and "group:" .. group or nil
  end
  table.sort(tags)
  tags[#tags + 1] = is_locked and "locked" or nil
  for _, tag in ipairs(node.fields.tags or {}) do
    tags[#tags + 1] = tag
  end
  return tags
end

--- Whether paths dig it at the time that its groups give. One with a `can_dig`, such as a chest, expects a player.
---@param node voxelpath.luanti.Node
---@return boolean
function nodes.is_dug_by_groups(node)
  local def = node.def
  return node.class ~= nil and node.fields.dig == nil and def.walkable ~= false and not (def.can_dig or node.door)
end

---@param node voxelpath.luanti.Node
---@param turn integer param2, modulo `node.turns`
---@param is_shut boolean whether it is a door that bars the way
---@param layer integer? 1 for the upper half of a door whose boxes are two cells high
---@return table material
function nodes.material(node, turn, is_shut, layer)
  local def, fields = node.def, node.fields
  local list = boxes.of(def, node.shape, turn)
  if list and node.door and node.door.above then
    list = boxes.layer(list, layer or 0)
  end
  local material = {
    solid = def.walkable ~= false,
    liquid = is_liquid(def, fields),
    hazard = (def.damage_per_second or 0) > 0,
    climb = def.climbable == true,
    door = is_shut and doors.can_be_worked(node) and not doors.has_lock(node),
    loose = overrides.is_in_group(def, "falling_node"),
    dig = nodes.is_dug_by_groups(node) and nodes.dig_cost(node.class.seconds) or nil,
    cost = node.drag > 1 and node.drag or nil,
  }
  for key, value in pairs(fields) do
    if not overrides.CALLBACKS[key] then
      material[key] = value
    end
  end
  material.dig, material.tags = material.dig or nil, tags_of(node, is_shut and doors.has_lock(node))
  material.solid = material.solid and not (list and #list == 0)
  material.boxes = material.solid and list or nil
  return material
end

return nodes
