-- Starts the Luanti mod, and makes the table that other mods see as `voxelpath`.
local Catalog = require("voxelpath.luanti._catalog")
local Driver = require("voxelpath.luanti._driver")
local Mirror = require("voxelpath.luanti._mirror")
local agents = require("voxelpath.luanti._agents")
local changes = require("voxelpath.luanti._changes")
local commands = require("voxelpath.luanti._commands")
local find_path = require("voxelpath.luanti.find_path")
local merged = require("voxelpath._internal.merged")
local mobs = require("voxelpath.luanti._mobs")
local protection = require("voxelpath.luanti._protection")
local settings = require("voxelpath.luanti._settings")
local upkeep = require("voxelpath.luanti._upkeep")
local vp = require("voxelpath")

local mod = {}

local function is_active(min)
  return core.compare_block_status(min, "active") == true
end

local function is_position(pos)
  return type(pos) == "table" and type(pos.x) == "number" and type(pos.y) == "number" and type(pos.z) == "number"
end

-- Mods register and override nodes until the server runs, some of them in on_mods_loaded.
local function keep_catalog_fresh(catalog, mirrors)
  local running = false
  local function refresh()
    if catalog:refresh() then
      mirrors.map:forget()
      mirrors.active_map:forget()
    end
  end
  core.register_on_mods_loaded(refresh)
  core.register_globalstep(function()
    if not running then
      running = true
      refresh()
    end
  end)
  return refresh, function()
    return running
  end
end

local function add_agents_and_drivers(api, catalog, mirrors, drivers)
  local refresh, is_running = keep_catalog_fresh(catalog, mirrors)
  local tool_of = setmetatable({}, { __mode = "k" })
  local context = { catalog = catalog, tool_of = tool_of, dig_seconds = agents.dig_timer(catalog) }

  function api.override_node(target, fields)
    local recorded, problem = catalog:override(target, fields)
    if not recorded then
      error("override_node: " .. problem, 2)
    elseif is_running() then
      refresh()
    end
  end

  function api.agent(def)
    def = def or {}
    if type(def) ~= "table" or (def.active ~= nil and type(def.active) ~= "boolean") then
      error("expected a table of agent fields, with 'active' true or false", 2)
    elseif not is_running() then
      refresh()
    end
    local made, agent = pcall(agents.new, catalog, def.active and api.active_map or api.map, def)
    if not made then
      error((tostring(agent):gsub("^.-:%d+: ", "")), 2)
    end
    tool_of[agent] = def.tool
    return agent
  end

  function api.driver(object, agent, options)
    local driver, problem = Driver._new(context, object, agent, options)
    drivers[driver or error(problem, 2)] = true
    return driver
  end
end

local function add_map_calls(api, mirrors, watcher)
  function api.changed(min, max)
    if not (is_position(min) and is_position(max or min)) then
      error("expected one position, or the two corners of a box", 2)
    end
    watcher:area(min, max or min)
  end

  function api.stats()
    local all = {}
    for name, mirror in pairs(mirrors) do
      all[name] = mirror.world:stats()
      all[name].reads = mirror.reads
    end
    return all
  end

  function api.require(name)
    if type(name) ~= "string" or not (name .. "."):find("^voxelpath%.formats%.") then
      error("voxelpath.require gives only voxelpath.formats and the modules under it", 2)
    end
    return (require(name))
  end
end

--- Call once, while mods load.
---@return table api everything in `require("voxelpath")`, and the calls of docs/luanti.md
function mod.start()
  local options, catalog, api = settings.read(), Catalog.new(), merged(vp)
  local memory, drivers = options.memory * 2 ^ 20, setmetatable({}, { __mode = "k" })
  api.follower = vp.follower -- loaded on first use, so not among the keys

  local mirrors = {
    map = Mirror.new(catalog, { memory = memory, threads = options.threads }),
    active_map = Mirror.new(catalog, { memory = memory, threads = options.threads, admits = is_active }),
  }
  api.map, api.active_map, api.engine_find_path = mirrors.map.world, mirrors.active_map.world, core.find_path
  api.find_path, mirrors.find_path = find_path.new(memory, core.find_path)
  api.mob_path, api.find_for, api.may_edit = mobs.new(api.map), protection.find_for, protection.may_edit
  catalog:serve(api.map)
  catalog:serve(api.active_map)
  if options.replace_find_path then
    core.find_path = api.find_path
  end

  local watcher = changes.watch({ mirrors.map, mirrors.active_map, mirrors.find_path })
  add_agents_and_drivers(api, catalog, mirrors, drivers)
  add_map_calls(api, mirrors, watcher)
  commands.register(api.map, api.stats, drivers)
  core.register_globalstep(upkeep.new(mirrors, options.step_budget, watcher.complete))
  return api
end

return mod
