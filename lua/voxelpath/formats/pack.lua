-- Rule packs: materials, region types and agents in JSON.
local fault = require("voxelpath.formats._fault")
local files = require("voxelpath.formats._file")
local grid = require("voxelpath.formats._grid")
local json = require("voxelpath.formats._json")
local merged = require("voxelpath._internal.merged")
local rules = require("voxelpath.formats._rules")
local writer = require("voxelpath.formats._json_writer")
local next, pairs = require("voxelpath._internal.keys").next, require("voxelpath._internal.keys").pairs

---@class voxelpath.PackOptions
---@field agents? table<string, voxelpath.Agent>
---@field skip_functions? boolean leave out region types that are functions

local pack = {}

local SECTIONS = { materials = true, region_types = true, agents = true }
local WRITE_OPTIONS = { agents = "table", skip_functions = "boolean" }

local function check_definitions(definitions, section, name)
  if not json.is_object(definitions) then
    fault.refuse(name .. ": " .. section, 'must be an object of definitions by name, {"name": {...}}')
  end
  local keys = fault.sorted_keys(definitions)
  if section ~= "materials" then
    fault.limit(name .. ": " .. section, "their number", #keys, "definitions")
  end
  for _, key in ipairs(keys) do
    if not json.is_object(definitions[key]) then
      fault.refuse(name .. ": " .. json.path(section, key), "must be an object of fields, {...}")
    end
  end
end

local function parse(bytes, name)
  local data = json.document(bytes, name)
  for _, section in ipairs(fault.sorted_keys(data)) do
    local place = name .. ": " .. json.path("", section)
    if SECTIONS[section] then
      check_definitions(data[section], section, name)
    elseif section ~= "capabilities" then
      fault.refuse(place, "unknown section; use materials, region_types, agents or capabilities")
    elseif not json.is_list(data[section]) then
      fault.refuse(place, 'must be a list of names, ["name"]')
    end
  end
  return data
end

local function define(world, data, name)
  local function each(section, call)
    local results = {}
    for _, key in ipairs(fault.sorted_keys(data[section] or {})) do
      results[key] = fault.with_data(name .. ": " .. json.path(section, key), call, world, key, data[section][key])
    end
    return results
  end
  each("materials", world.material)
  for i, capability in ipairs(data.capabilities or {}) do
    fault.with_data(name .. ": " .. json.path("capabilities", i), world.capability, world, capability)
  end
  -- An agent can give materials a tag that no material has, and a region type can ask for that tag.
  each("agents", function(_, _, def)
    return def.materials and world:agent({ can = { "walk" }, materials = def.materials })
  end)
  each("region_types", world.region_type)
  return each("agents", function(_, _, def)
    return world:agent(def)
  end)
end

-- Definitions cannot be taken back, so the whole pack is first tried on a world with the same rules and no cells.
local function dry_run(world, data, name)
  grid.scratch(function(copy)
    for key, def in pairs(world:materials()) do
      copy:material(key, def)
    end
    for key, def in pairs(merged(rules.region_types(world))) do
      -- It fails only for a tag that came from an agent, which the copy does not have.
      pcall(copy.region_type, copy, key, def)
    end
    for _, capability in ipairs(world:capabilities()) do
      copy:capability(capability)
    end
    return define(copy, data, name)
  end)
end

local function apply(world, bytes, name)
  grid.expect_world(world)
  local data = parse(bytes, name)
  dry_run(world, data, name)
  return define(world, data, name)
end

local function encode(world, options)
  grid.expect_world(world)
  options = fault.options(options, WRITE_OPTIONS)
  local types, functions = rules.region_types(world)
  if next(functions) and not options.skip_functions then
    local remedy = "define it as a table, or pass skip_functions = true"
    fault.refuse(nil, "region type %s is a function; %s", fault.quote(fault.sorted_keys(functions)[1]), remedy)
  end
  local agents = {}
  for key, agent in pairs(options.agents or {}) do
    fault.expect("each key of agents", key, "string")
    if type(agent) ~= "table" or not agent.def then
      fault.misuse("agents.%s must be an agent from world:agent", key)
    end
    agents[key] = agent:def()
  end
  local data = { materials = world:materials(), region_types = types, agents = agents }
  local capabilities = rules.capabilities(world, types)
  data.capabilities = capabilities[1] and capabilities
  return writer.document(data)
end

--- Defines everything in a pack, or nothing if it has a mistake.
---@param world voxelpath.World
---@param text string
---@param name? string for messages
---@return table<string, voxelpath.Agent>|nil agents, string|nil problem
function pack.decode(world, text, name)
  fault.expect("name", name, "string or nil")
  return apply(world, text, name or "rule pack")
end

--- As `decode`, from a file.
---@param world voxelpath.World
---@param file string
---@return table<string, voxelpath.Agent>|nil agents, string|nil problem
function pack.load(world, file)
  return apply(world, files.read(file, "json_bytes"), file)
end

--- A pack as tables, with its definitions unchecked.
---@param file string
---@return table|nil pack, string|nil problem
function pack.read(file)
  return parse(files.read(file, "json_bytes"), file)
end

---@param world voxelpath.World
---@param options? voxelpath.PackOptions
---@return string|nil text, string|nil problem
function pack.encode(world, options)
  return encode(world, options)
end

---@param world voxelpath.World
---@param file string
---@param options? voxelpath.PackOptions
---@return true|nil saved, string|nil problem
function pack.save(world, file, options)
  return files.write(file, encode(world, options))
end

return fault.guard(pack)
