-- Agents for the map, which may carry a tool, and how long each takes to dig a node.
local merged = require("voxelpath._internal.merged")
local nodes = require("voxelpath.luanti._nodes")
local tools = require("voxelpath.luanti._tools")

local agents = {}

local STANDARD_TAGS = { "climb", "diggable", "door", "hazard", "liquid", "loose", "solid" }

-- The `dig` that an agent's overrides give a material: by standard tag, then by its own tags, then by name.
local function overridden_dig(overrides, name, material)
  local dig
  local function take(tag)
    if type(overrides[tag]) == "table" and overrides[tag].dig ~= nil then
      dig = overrides[tag].dig
    end
  end
  for _, tag in ipairs(STANDARD_TAGS) do
    if material[tag == "diggable" and "dig" or tag] then
      take(tag)
    end
  end
  for _, tag in ipairs(material.tags) do
    take(tag)
  end
  take(name)
  return dig
end

--- An agent's `materials`, with the dig times of a tool wherever neither it nor a mod's override gives one.
---@param catalog voxelpath.luanti.Catalog
---@param given table?
---@param tool string
---@return table
function agents.with_tool(catalog, given, tool)
  local overrides = merged(given)
  for name, def in pairs(core.registered_nodes) do
    local material = catalog.defined[name]
    local by_groups = material and material.dig and catalog:fields_of(def).dig == nil
    if by_groups and overridden_dig(given or {}, name, material) == nil then
      overrides[name] = merged(overrides[name])
      overrides[name].dig = nodes.dig_cost(tools.seconds_with(def.groups or {}, tool)) or false
    end
  end
  return overrides
end

--- Makes an agent from a definition that may have the fields `tool` and `active`.
---@param catalog voxelpath.luanti.Catalog
---@param world voxelpath.World
---@param def table
---@return voxelpath.Agent
function agents.new(catalog, world, def)
  local plain = merged(def)
  plain.tool, plain.active = nil, nil
  if def.tool ~= nil then
    if not core.registered_items[def.tool] then
      error(("tool '%s' is not a registered item"):format(tostring(def.tool)), 0)
    end
    plain.materials = agents.with_tool(catalog, def.materials, def.tool)
  end
  return world:agent(plain)
end

--- Makes a function that gives the seconds that an agent takes to dig a node, or nil if it cannot.
---@param catalog voxelpath.luanti.Catalog
---@return fun(agent: voxelpath.Agent, node: string): number?
function agents.dig_timer(catalog)
  local overrides_of = setmetatable({}, { __mode = "k" })
  return function(agent, name)
    local material = catalog.defined[name]
    if name == "air" or (material and not material.solid) then
      return 0
    end
    overrides_of[agent] = overrides_of[agent] or agent:def().materials or {}
    local dig = material and overridden_dig(overrides_of[agent], name, material)
    if dig == nil then
      dig = material and material.dig
    end
    return dig and dig / tools.CELLS_A_SECOND or nil
  end
end

return agents
