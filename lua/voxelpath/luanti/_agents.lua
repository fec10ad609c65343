-- Agents for the map, which may carry a tool, and how long each takes to dig a node.
local Tools = require("voxelpath.luanti._tools")
local merged = require("voxelpath._internal.merged")
local nodes = require("voxelpath.luanti._nodes")

local agents = {}

local STANDARD_TAGS = { "climb", "diggable", "door", "hazard", "liquid", "loose", "solid" }

local function dig_for(overrides, tag, otherwise)
  if type(overrides[tag]) == "table" and overrides[tag].dig ~= nil then
    return overrides[tag].dig
  end
  return otherwise
end

local function dig_by_standard_tag(overrides, material)
  local dig
  for _, tag in ipairs(STANDARD_TAGS) do
    if material[tag == "diggable" and "dig" or tag] then
      dig = dig_for(overrides, tag, dig)
    end
  end
  return dig
end

-- The `dig` that an agent's overrides give a material: by standard tag, then by its own tags, then by name.
local function overridden_dig(overrides, name, material)
  local dig = dig_by_standard_tag(overrides, material)
  for _, tag in ipairs(material.tags) do
    dig = dig_for(overrides, tag, dig)
  end
  return dig_for(overrides, name, dig)
end

-- An agent's `materials`, with the dig times of a tool wherever neither it nor a mod's override gives one.
local function with_tool(catalog, given, tool)
  local overrides = merged(given)
  for _, entry in pairs(catalog.dig_tags) do
    local seconds = Tools.seconds_with(entry.class, tool)
    if seconds ~= entry.class.seconds and dig_by_standard_tag(given or {}, entry.material) == nil then
      overrides[entry.tag] = { dig = nodes.dig_cost(seconds) or false }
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
    plain.materials = with_tool(catalog, def.materials, def.tool)
  end
  return world:agent(plain)
end

--- Gives an agent the dig times that its tool has now. Some games work those out only when all mods have loaded.
---@param catalog voxelpath.luanti.Catalog
---@param agent voxelpath.Agent
---@param def table that it was made from
function agents.renew(catalog, agent, def)
  local fresh = agents.new(catalog, agent:world(), def)
  agent._def, agent._profile = fresh._def, fresh._profile
end

--- The seconds that an agent takes to dig a node, or nil if it cannot.
---@param catalog voxelpath.luanti.Catalog
---@param agent voxelpath.Agent
---@param name string
---@return number?
function agents.dig_seconds(catalog, agent, name)
  local material = catalog.defined[name]
  if name == "air" or (material and not material.solid) then
    return 0
  end
  local dig = material and overridden_dig(agent._def.materials or {}, name, material)
  if dig == nil then
    dig = material and material.dig
  end
  return dig and dig / Tools.CELLS_A_SECOND or nil
end

return agents
