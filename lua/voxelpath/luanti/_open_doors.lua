-- The doors that drivers have opened, until each can be shut.
--
-- A follower's own `close_doors` does not serve here: the last one through a door is often not the one who opened it,
-- and a follower knows nothing of players and other mobs in the doorway.
local blocks = require("voxelpath.luanti._blocks")
local edits = require("voxelpath.luanti._edits")

local CHECK_SECONDS = 0.2
local SEARCH_RADIUS = 4 -- nodes; a driver that is farther off will open the door again

---@class voxelpath.luanti.OpenDoors
---@field package reader voxelpath.luanti.MapReader
---@field package people table<any, voxelpath.luanti.Person>
---@field package doors table<integer, table> by position
local OpenDoors = {}
OpenDoors.__index = OpenDoors

---@param reader voxelpath.luanti.MapReader
---@param crowds voxelpath.luanti.Crowds
---@return voxelpath.luanti.OpenDoors
function OpenDoors.new(reader, crowds)
  return setmetatable({ reader = reader, people = crowds.people, doors = {} }, OpenDoors)
end

---@param pos table of a door's lower half, which has just been opened
---@param node voxelpath.luanti.Node what it was when shut
---@param owner string
function OpenDoors:add(pos, node, owner)
  local door = { pos = pos, name = core.get_node(pos).name, node = node, owner = owner, wait = CHECK_SECONDS }
  self.doors[blocks.key(pos.x, pos.y, pos.z)] = door
end

local function is_in_doorway(object, door)
  local entity, properties = object:get_luaentity(), object:get_properties()
  if not properties or entity and (not properties.physical or entity.name == "__builtin:item") then
    return false
  end
  local box, at, pos = properties.collisionbox, object:get_pos(), door.pos
  local top = door.node.door and door.node.door.kind == "door" and 1.5 or 0.5
  return at.x + box[4] > pos.x - 0.5
    and at.x + box[1] < pos.x + 0.5
    and at.z + box[6] > pos.z - 0.5
    and at.z + box[3] < pos.z + 0.5
    and at.y + box[5] > pos.y - 0.5
    and at.y + box[2] < pos.y + top - 0.05
end

function OpenDoors:_is_in_use(door)
  local objects = core.get_objects_inside_radius(door.pos, SEARCH_RADIUS)
  for _, object in ipairs(objects) do
    local person = self.people[object]
    if person and person.driver and person.driver:_is_passing(door.pos) then
      return true
    end
  end
  for _, object in ipairs(objects) do
    if is_in_doorway(object, door) then
      return true
    end
  end
  return false
end

--- Call once in each server step.
---@param dtime number
function OpenDoors:update(dtime)
  local clear = {}
  for key, door in pairs(self.doors) do
    door.wait = door.wait - dtime
    if door.wait <= 0 then
      door.wait = CHECK_SECONDS
      local is_as_left = core.get_node(door.pos).name == door.name
      if not (is_as_left and self:_is_in_use(door)) then
        self.doors[key], clear[#clear + 1] = nil, is_as_left and door or nil
      end
    end
  end
  for _, door in ipairs(clear) do
    edits.close(self.reader, door.pos, door.node, door.owner)
  end
end

return OpenDoors
