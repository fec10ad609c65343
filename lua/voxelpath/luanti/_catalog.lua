-- Keeps the materials of the map's worlds equal to the registered nodes, and turns map data into them.
--
-- A node's material has the node's name, and its content id as its value in the palette. Each param2 that changes the
-- node's boxes makes a variant when it is first seen: a material of its own, with the node's name as a tag.
local cells = require("voxelpath.luanti._cells")
local doors = require("voxelpath.luanti._doors")
local merged = require("voxelpath._internal.merged")
local nodes = require("voxelpath.luanti._nodes")
local tools = require("voxelpath.luanti._tools")
local vp = require("voxelpath")

local FIRST_VARIANT = 32768 -- content ids end below this
local UNKNOWN = "unknown"
local FLAGS = { "solid", "liquid", "hazard", "climb", "door", "loose", "dig", "cost" }

---@class voxelpath.luanti.Catalog: voxelpath.luanti.Reader
---@field palette table<integer, string>
---@field defined table<string, table> each material, by name
---@field worlds voxelpath.World[]
---@field turns table<integer, integer> by content id, how many values of param2 matter; 0 for the top of a door
---@field signatures table<string, string>
---@field variants table<string, { value: integer, node: string, turn: integer, layer: integer? }>
---@field variant_count integer
---@field overrides { name: string?, group: string?, fields: table }[]
local Catalog = {}
Catalog.__index = Catalog

---@return voxelpath.luanti.Catalog
function Catalog.new()
  return setmetatable({
    worlds = {},
    palette = { [core.CONTENT_AIR] = "air", [core.CONTENT_IGNORE] = "unloaded" },
    turns = { [core.CONTENT_AIR] = 1, [core.CONTENT_IGNORE] = 1 },
    defined = {},
    signatures = {},
    variants = {},
    variant_count = 0,
    overrides = {},
  }, Catalog)
end

---@param world voxelpath.World
function Catalog:serve(world)
  self.worlds[#self.worlds + 1] = world
  world:material(UNKNOWN, { solid = true })
end

local function signature_of(material)
  local parts = { table.concat(material.tags, " ") }
  for _, key in ipairs(FLAGS) do
    parts[#parts + 1] = tostring(material[key])
  end
  for _, box in ipairs(material.boxes or {}) do
    parts[#parts + 1] = table.concat(box, " ")
  end
  return table.concat(parts, ",")
end

-- Redefining a material flushes derived data, so one that is as it was is left alone.
function Catalog:_define(name, material)
  local signature = signature_of(material)
  if self.signatures[name] ~= signature then
    for _, world in ipairs(self.worlds) do
      world:material(name, material)
    end
    self.signatures[name], self.defined[name] = signature, material
  end
end

--- What mods override of this node: its definition's `_voxelpath`, then each `override` in order.
---@param def table
---@return table
function Catalog:fields_of(def)
  local fields = merged(def._voxelpath)
  for _, override in ipairs(self.overrides) do
    if override.name == def.name or (override.group and ((def.groups or {})[override.group] or 0) ~= 0) then
      fields = merged(fields, override.fields)
    end
  end
  return fields
end

function Catalog:_describe(name, def, turn, layer)
  local material = nodes.material(def, self:fields_of(def), turn, self.timer, layer)
  if name ~= def.name then
    material.tags[#material.tags + 1] = def.name
  end
  self:_define(name, material)
end

-- One odd node among thousands must not stop the server.
function Catalog:_try_to_describe(name, def, turn, layer)
  local done, problem = pcall(self._describe, self, name, def, turn, layer)
  if not done then
    core.log("warning", ("voxelpath takes %s for a plain block: %s"):format(name, tostring(problem)))
    self:_define(name, { solid = def.walkable ~= false, tags = {} })
  end
end

--- Brings every material up to date with the registered nodes and tools.
---@return boolean stale whether blocks that were read before would now be read differently
function Catalog:refresh()
  local stale = false
  self.timer = tools.timer()
  for name, def in pairs(core.registered_nodes) do
    if name ~= "air" and name ~= "ignore" then
      local id = core.get_content_id(name)
      local counted, turns = pcall(function()
        return name == doors.TOP and 0 or nodes.turns(def, self:fields_of(def))
      end)
      turns = counted and turns or 1
      stale = stale or (self.turns[id] or turns) ~= turns
      self.palette[id], self.turns[id] = name, turns
      self:_try_to_describe(name, def, 0)
    end
  end
  for name, variant in pairs(self.variants) do
    self:_try_to_describe(name, core.registered_nodes[variant.node], variant.turn, variant.layer)
  end
  return stale
end

local function check_fields(fields)
  if fields.open ~= nil and type(fields.open) ~= "function" then
    error("'open' must be a function of the position, the node and the owner", 0)
  end
  local material = {}
  for key, value in pairs(fields) do
    if key ~= "open" and (value or (key ~= "dig" and key ~= "boxes")) then
      material[key] = value
    end
  end
  if material.boxes and material.solid == nil then
    material.solid = true
  end
  local scratch = vp.world()
  local valid, problem = pcall(scratch.material, scratch, "override", material)
  scratch:close()
  return valid or error((tostring(problem):gsub("^.-:%d+: ", "")), 0)
end

--- Records an override; `refresh` puts it into effect.
---@param target string a node's name, or "group:NAME"
---@param fields table
---@return boolean? recorded
---@return string? problem
function Catalog:override(target, fields)
  if type(target) ~= "string" or type(fields) ~= "table" then
    return nil, "expected a node's name or 'group:NAME', and a table of material fields"
  end
  local group, def = target:match("^group:(.+)"), core.registered_nodes[target]
  if not group and (not def or def.name == "air" or def.name == "ignore") then
    return nil, ("'%s' is not a node that can be overridden; does your mod depend on the one with it?"):format(target)
  end
  local valid, problem = pcall(check_fields, fields)
  if not valid then
    return nil, tostring(problem)
  end
  self.overrides[#self.overrides + 1] = { group = group, name = def and def.name, fields = merged(fields) }
  return true
end

function Catalog:_variant(id, param2, layer)
  local node, turn = self.palette[id], param2 % self.turns[id]
  if turn == 0 and not layer then
    return id
  end
  local name = node .. "#" .. turn .. (layer and "top" or "")
  if not self.variants[name] then
    self:_try_to_describe(name, core.registered_nodes[node], turn, layer)
    local value = FIRST_VARIANT + self.variant_count
    self.variants[name] = { value = value, node = node, turn = turn, layer = layer }
    self.palette[value], self.variant_count = name, self.variant_count + 1
  end
  return self.variants[name].value
end

function Catalog:_door_top(id, x, y, z)
  local under = vector.new(x, y - 1, z)
  core.load_area(under)
  local node = core.get_node(under)
  local def = core.registered_nodes[node.name]
  return def and doors.is_tall(def) and self:_variant(core.get_content_id(node.name), node.param2, 1) or id
end

function Catalog:_value(id, param2, x, y, z)
  local turns = self.turns[id]
  if not turns then
    self.palette[id], self.turns[id] = UNKNOWN, 1
    return id
  end
  return turns == 0 and self:_door_top(id, x, y, z) or self:_variant(id, param2)
end

local block_param2 = {}

--- Turns one block's content ids into palette values, in place.
---@param data integer[]
---@param manip table the VoxelManip that they came from
---@param min table the block's lowest position
function Catalog:translate(data, manip, min)
  local i = cells.find_unusual(data, self.turns, 1)
  if i then
    manip:get_param2_data(block_param2)
  end
  while i do
    local x, y, z = (i - 1) % 16, math.floor((i - 1) / 16) % 16, math.floor((i - 1) / 256)
    data[i] = self:_value(data[i], block_param2[i], min.x + x, min.y + y, min.z + z)
    i = cells.find_unusual(data, self.turns, i + 1)
  end
end

---@param pos table
---@param node table
---@return string
function Catalog:material_of(pos, node)
  if not core.registered_nodes[node.name] then
    return UNKNOWN
  end
  return self.palette[self:_value(core.get_content_id(node.name), node.param2, pos.x, pos.y, pos.z)]
end

return Catalog
