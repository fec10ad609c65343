-- Turns the map's nodes into the catalog's materials.
local Catalog = require("voxelpath.luanti._catalog")
local Dependents = require("voxelpath.luanti._dependents")
local cells = require("voxelpath.luanti._cells")
local doors = require("voxelpath.luanti._doors")

local LOWEST_WALL = 0.25 -- above a cell's centre; anything lower is stepped on

---@class voxelpath.luanti.MapReader: voxelpath.luanti.Reader
---@field catalog voxelpath.luanti.Catalog
---@field dependents voxelpath.luanti.Dependents
local Reader = {}
Reader.__index = Reader

---@param catalog voxelpath.luanti.Catalog
---@return voxelpath.luanti.MapReader
function Reader.new(catalog)
  return setmetatable({ catalog = catalog, palette = catalog.palette, dependents = Dependents.new() }, Reader)
end

local probe = { x = 0, y = 0, z = 0 }

local function node_at(x, y, z)
  probe.x, probe.y, probe.z = x, y, z
  local node = core.get_node_or_nil(probe)
  if not node then
    core.load_area(probe)
  end
  return node or core.get_node(probe)
end

function Reader:_count_wall(x, y, z)
  local material = self.catalog.defined[node_at(x, y, z).name]
  if not (material and material.solid) then
    return 0
  end
  for _, box in ipairs(material.boxes or {}) do
    if box[5] > LOWEST_WALL then
      return 1
    end
  end
  return material.boxes and 0 or 1
end

-- Both halves are judged from the lower one, at x, y, z, so they agree.
function Reader:_door(node, turn, layer, x, y, z)
  local is_shut = doors.is_shut_among(node, turn, function(dx, dz)
    return self:_count_wall(x + dx, y, z + dz) + self:_count_wall(x + dx, y + 1, z + dz)
  end)
  if is_shut == doors.is_shut(node, turn) then
    return self.catalog:value_of(node, turn, nil, layer)
  end
  return self.catalog:value_of(node, turn, is_shut, layer)
end

function Reader:_above_door(id, x, y, z)
  local under = node_at(x, y - 1, z)
  local node = self.catalog.nodes[under.name]
  if not (node and node.door and node.door.above) then
    return id
  end
  return self:_door(node, under.param2 % node.turns, 1, x, y - 1, z)
end

function Reader:_value(id, param2, x, y, z)
  local catalog, name = self.catalog, self.palette[id]
  if not name then
    self.palette[id], catalog.plain[id] = Catalog.UNKNOWN, 1
  end
  if catalog.plain[id] == 1 then
    return id
  end
  local node = catalog.nodes[name]
  if not catalog:needs_neighbours(name, node) then
    return catalog:value_of(node, param2 % node.turns)
  end
  self.dependents:add(x, y, z)
  if not node.door then
    return self:_above_door(id, x, y, z)
  end
  local is_top = node.door.top and name:find(node.door.top)
  return self:_door(node, param2 % node.turns, nil, x, is_top and y - 1 or y, z)
end

local block_param2 = {}

--- Turns one block's content ids into palette values, in place.
---@param data integer[]
---@param manip table the VoxelManip that they came from
---@param min table the block's lowest position
function Reader:translate(data, manip, min)
  local plain, known = self.catalog.plain, {}
  local i = cells.find_unusual(data, plain, 1)
  if i then
    manip:get_param2_data(block_param2)
  end
  while i do
    local id, param2 = data[i], block_param2[i]
    local value = known[id * 256 + param2]
    if not value then
      local x, y, z = (i - 1) % 16, math.floor((i - 1) / 16) % 16, math.floor((i - 1) / 256)
      value = self:_value(id, param2, min.x + x, min.y + y, min.z + z)
      known[id * 256 + param2] = not self.catalog:needs_neighbours(self.palette[id]) and value or nil
    end
    data[i] = value
    i = cells.find_unusual(data, plain, i + 1)
  end
end

---@param pos table
---@param node table
---@return string
function Reader:material_of(pos, node)
  if not core.registered_nodes[node.name] then
    return Catalog.UNKNOWN
  end
  return self.palette[self:_value(core.get_content_id(node.name), node.param2, pos.x, pos.y, pos.z)]
end

--- The lower half of the door that a cell is part of, or else that cell.
---@param pos table
---@return table pos
---@return table node
function Reader:base_of(pos)
  local name = core.get_node(pos).name
  local rule = self.catalog.nodes[name] and self.catalog.nodes[name].door
  local is_top = self.catalog.games.above[name] or rule and rule.top and name:find(rule.top)
  local base = vector.new(pos.x, is_top and pos.y - 1 or pos.y, pos.z)
  return base, core.get_node(base)
end

--- Whether a door there bars the way.
---@param pos table
---@return boolean
function Reader:is_shut(pos)
  return self.catalog.shut[self:material_of(pos, core.get_node(pos))] == true
end

return Reader
