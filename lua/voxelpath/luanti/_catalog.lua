-- Keeps the materials of the map's worlds equal to the registered nodes.
--
-- A node's material has the node's name, and its content id as its value in the palette. Each param2 that changes the
-- node's boxes makes a variant when it is first seen: a material of its own, with the node's name as a tag. So does a
-- door that is not in the state that its name says.
local Games = require("voxelpath.luanti._games")
local Tools = require("voxelpath.luanti._tools")
local check = require("voxelpath._internal.check")
local doors = require("voxelpath.luanti._doors")
local nodes = require("voxelpath.luanti._nodes")
local overrides = require("voxelpath.luanti._overrides")

local FIRST_VARIANT = 65536 -- content ids have 16 bits
local FLAGS = { "solid", "liquid", "hazard", "climb", "door", "loose", "dig", "cost" }

---@class voxelpath.luanti.Variant
---@field value integer
---@field turn integer
---@field layer integer?
---@field is_shut boolean? for a door that is not as the node alone tells

--- The nodes that a tool digs alike, and that have the same standard tags.
---@class voxelpath.luanti.DigTag
---@field tag string
---@field class voxelpath.luanti.DigClass
---@field material table of one of them

---@class voxelpath.luanti.Catalog
---@field games voxelpath.luanti.Games
---@field palette table<integer, string>
---@field plain table<integer, integer> 1 for each content id that always has the node's own material
---@field nodes table<string, voxelpath.luanti.Node>
---@field defined table<string, table> each material, by name
---@field shut table<string, boolean> by material: whether it is a door that bars the way, locked or not
---@field dig_tags table<string, voxelpath.luanti.DigTag>
---@field package tools voxelpath.luanti.Tools
---@field package worlds voxelpath.World[]
---@field package signatures table<string, string>
---@field package variants table<string, table<string, voxelpath.luanti.Variant>> by node, then by material
---@field package variant_count integer
---@field package dig_tag_count integer
---@field package overrides voxelpath.luanti.Override[]
local Catalog = {}
Catalog.__index = Catalog

--- The material of a node that no mod has registered.
Catalog.UNKNOWN = "unknown"

---@return voxelpath.luanti.Catalog
function Catalog.new()
  return setmetatable({
    games = Games.new(),
    worlds = {},
    palette = { [core.CONTENT_AIR] = "air", [core.CONTENT_IGNORE] = "unloaded" },
    plain = { [core.CONTENT_AIR] = 1, [core.CONTENT_IGNORE] = 1 },
    nodes = {},
    defined = {},
    shut = {},
    signatures = {},
    variants = {},
    variant_count = 0,
    dig_tags = {},
    dig_tag_count = 0,
    overrides = {},
  }, Catalog)
end

---@param world voxelpath.World
function Catalog:serve(world)
  self.worlds[#self.worlds + 1] = world
  world:material(Catalog.UNKNOWN, { solid = true })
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

-- One that is as it was is left alone, which is several times quicker.
function Catalog:_define(name, material)
  local signature = signature_of(material)
  if self.signatures[name] ~= signature then
    for _, world in ipairs(self.worlds) do
      world:material(name, material)
    end
    self.signatures[name], self.defined[name] = signature, material
  end
end

-- An agent's overrides by tag apply in the order of the tags. These come first, so that a mod's own win.
function Catalog:_dig_tag(class, material)
  local key = class.key
  for _, flag in ipairs({ "liquid", "hazard", "climb", "door", "loose" }) do
    key = material[flag] and key .. " " .. flag or key
  end
  local entry = self.dig_tags[key]
  if not entry then
    self.dig_tag_count = self.dig_tag_count + 1
    entry = { tag = "!dig" .. self.dig_tag_count, class = class, material = material }
    self.dig_tags[key] = entry
  end
  entry.class = class
  return entry.tag
end

function Catalog:_describe(name, node, variant)
  local is_shut = variant.is_shut
  if is_shut == nil then
    is_shut = doors.is_shut(node, variant.turn)
  end
  local material = nodes.material(node, variant.turn, is_shut, variant.layer)
  if nodes.is_dug_by_groups(node) then
    table.insert(material.tags, 1, self:_dig_tag(node.class, material))
  end
  if name ~= node.def.name then
    material.tags[#material.tags + 1] = node.def.name
  end
  self:_define(name, material)
  self.shut[name] = is_shut or material.door
end

-- One odd node among thousands must not stop the server.
function Catalog:_give_up(name, def, problem)
  core.log("warning", ("voxelpath takes %s for a plain block: %s"):format(name, tostring(problem)))
  self:_define(name, { solid = def.walkable ~= false, tags = {} })
end

function Catalog:_try_to_describe(name, node, variant)
  local done, problem = pcall(self._describe, self, name, node, variant)
  if not done then
    self:_give_up(name, node.def, problem)
  end
end

-- A game's own knowledge gives way to the node's `_voxelpath`, and that to each override in order.
function Catalog:_read(def)
  local fields = {}
  self.games:apply(def, fields)
  for key, value in pairs(def._voxelpath or {}) do
    fields[key] = value
  end
  overrides.apply(self.overrides, def, fields)
  return nodes.read(def, fields, self.games, self.tools)
end

--- Brings one node's materials up to date.
---@param name string
---@return boolean stale whether blocks that were read before would now be read differently
function Catalog:refresh_node(name)
  local def, old = core.registered_nodes[name], self.nodes[name]
  if not def or def.name ~= name or name == "air" or name == "ignore" then
    return false
  end
  local done, node = pcall(self._read, self, def)
  if done then
    self:_try_to_describe(name, node, { turn = 0 })
  else
    self:_give_up(name, def, node)
    node = { def = def, fields = {}, turns = 1, drag = 1 }
  end
  local id, is_plain = core.get_content_id(name), node.turns == 1 and not self:needs_neighbours(name, node)
  self.nodes[name], self.palette[id], self.plain[id] = node, name, is_plain and 1 or 0
  for variant_name, variant in pairs(self.variants[name] or {}) do
    self:_try_to_describe(variant_name, node, variant)
  end
  return old ~= nil and (old.turns ~= node.turns or doors.needs_walls(old) ~= doors.needs_walls(node))
end

--- Takes in the tools and the nodes that are registered now.
---@param only_new boolean? leave out the nodes that it knows
function Catalog:refresh(only_new)
  local names = {}
  for name in pairs(core.registered_nodes) do
    local is_known = name == "air" or name == "ignore" or only_new and self.nodes[name]
    names[#names + 1] = not is_known and name or nil
  end
  if names[1] then
    self.tools = Tools.new(self.games)
  end
  for _, name in ipairs(names) do
    self:refresh_node(name)
  end
end

--- Puts an override into effect. It raises for a bad one.
---@param target any a node's name, or "group:NAME"
---@param fields any
---@return boolean stale as for `refresh_node`
function Catalog:override(target, fields)
  if type(target) ~= "string" or type(fields) ~= "table" then
    check.fail("override_node: expected a node's name or 'group:NAME', and a table of material fields")
  end
  local override, def = overrides.new(target, fields, "override_node"), core.registered_nodes[target]
  if override.name and (not def or def.name == "air" or def.name == "ignore") then
    local problem = "'%s' is not a node that can be overridden; does your mod depend on the one with it?"
    check.fail("override_node: " .. problem, target)
  end
  override.name = def and def.name -- the target may be an alias
  self.overrides[#self.overrides + 1] = override
  local stale = false
  for name, node in pairs(override.name and { [override.name] = self.nodes[override.name] } or self.nodes) do
    stale = overrides.is_for(override, node.def) and self:refresh_node(name) or stale
  end
  return stale
end

--- Whether a node's material depends on the nodes round it.
---@param name string
---@param node voxelpath.luanti.Node?
---@return boolean
function Catalog:needs_neighbours(name, node)
  node = node or self.nodes[name]
  return self.games.above[name] or node ~= nil and doors.needs_walls(node)
end

--- The palette value of a node in one of its forms.
---@param node voxelpath.luanti.Node
---@param turn integer
---@param is_shut boolean? for a door that is not as the node alone tells
---@param layer integer?
---@return integer
function Catalog:value_of(node, turn, is_shut, layer)
  local base = node.def.name
  if turn == 0 and is_shut == nil and not layer then
    return core.get_content_id(base)
  end
  local state = is_shut and "shut" or is_shut == false and "open" or ""
  local name, variants = base .. "#" .. turn .. state .. (layer and "top" or ""), self.variants[base] or {}
  if not variants[name] then
    local variant = { value = FIRST_VARIANT + self.variant_count, turn = turn, layer = layer, is_shut = is_shut }
    self:_try_to_describe(name, node, variant)
    self.variants[base], variants[name] = variants, variant
    self.palette[variant.value], self.variant_count = name, self.variant_count + 1
  end
  return variants[name].value
end

return Catalog
