-- Rule packs: materials, region types and agents in JSON.
local fault = require("voxelpath.formats._fault")
local files = require("voxelpath.formats._file")
local grid = require("voxelpath.formats._grid")
local json = require("voxelpath.formats._json")
local rules = require("voxelpath.formats._rules")
local writer = require("voxelpath.formats._json_writer")

---@class voxelpath.PackOptions
---@field agents? table<string, voxelpath.Agent>
---@field skip_functions? boolean leave out region types that are functions

local pack = {}

local SECTIONS = { materials = true, region_types = true, agents = true }
local WRITE_OPTIONS = { agents = "table", skip_functions = "boolean" }

local function parse(bytes, name)
  local data = json.document(bytes, name)
  for _, section in ipairs(fault.sorted_keys(data)) do
    local place = name .. ": " .. json.path("", section)
    if not SECTIONS[section] then
      fault.refuse(place, "unknown section; use materials, region_types or agents")
    elseif not json.is_object(data[section]) then
      fault.refuse(place, 'must be an object of definitions by name, {"name": {...}}')
    end
    for _, key in ipairs(fault.sorted_keys(data[section])) do
      if not json.is_object(data[section][key]) then
        fault.refuse(name .. ": " .. json.path(section, key), "must be an object of fields, {...}")
      end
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
  each("region_types", world.region_type)
  return each("agents", function(_, _, def)
    return world:agent(def)
  end)
end

-- Definitions cannot be taken back, so the whole pack is first tried on a world with the same rules and no cells.
local function rehearse(world, data, name)
  grid.scratch(function(copy)
    for key, def in pairs(rules.materials(world)) do
      copy:material(key, def)
    end
    for key, def in pairs(grid.merged(rules.region_types(world))) do
      copy:region_type(key, def)
    end
    return define(copy, data, name)
  end)
end

local function apply(world, bytes, name)
  grid.expect_world(world)
  local data = parse(bytes, name)
  rehearse(world, data, name)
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
    agents[key] = fault.with_argument("agents." .. key .. " must be an agent", function()
      return agent:def()
    end)
  end
  return writer.document({ materials = rules.materials(world), region_types = types, agents = agents })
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
