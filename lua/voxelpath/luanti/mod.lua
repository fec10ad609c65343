-- Starts the Luanti mod, and makes the table that other mods see as `voxelpath`.
local Budget = require("voxelpath.luanti._budget")
local Catalog = require("voxelpath.luanti._catalog")
local Crowds = require("voxelpath.luanti._crowds")
local Driver = require("voxelpath.luanti._driver")
local Mirror = require("voxelpath.luanti._mirror")
local OpenDoors = require("voxelpath.luanti._open_doors")
local Protection = require("voxelpath.luanti._protection")
local Reader = require("voxelpath.luanti._reader")
local Targets = require("voxelpath.luanti._targets")
local agents = require("voxelpath.luanti._agents")
local changes = require("voxelpath.luanti._changes")
local commands = require("voxelpath.luanti._commands")
local find_path = require("voxelpath.luanti.find_path")
local merged = require("voxelpath._internal.merged")
local mobs = require("voxelpath.luanti._mobs")
local region_type = require("voxelpath._internal.region_type")
local settings = require("voxelpath.luanti._settings")
local upkeep = require("voxelpath.luanti._upkeep")
local vp = require("voxelpath")

local mod = {}

--- The parts of the running mod.
---@class voxelpath.luanti.Context
---@field budget voxelpath.luanti.Budget
---@field catalog voxelpath.luanti.Catalog
---@field changes voxelpath.luanti.Changes
---@field crowds voxelpath.luanti.Crowds
---@field mirrors table<"map"|"active_map"|"find_path", voxelpath.luanti.Mirror>
---@field open_doors voxelpath.luanti.OpenDoors
---@field protection voxelpath.luanti.Protection
---@field reader voxelpath.luanti.MapReader
---@field targets voxelpath.luanti.Targets
---@field drivers table<voxelpath.luanti.Driver, true> weak
---@field driver_count integer made so far
---@field tool_of table<voxelpath.Agent, string> weak
---@field early_agents table<voxelpath.Agent, table>? while mods load: the definitions of those with tools

local function is_active(min)
  return core.compare_block_status(min, "active") == true
end

local function is_position(pos)
  return type(pos) == "table" and type(pos.x) == "number" and type(pos.y) == "number" and type(pos.z) == "number"
end

-- Mods change nodes and tools in on_mods_loaded too, and the first server step is too late for work of this size. The
-- engine has counted its callbacks by now, so this takes the place of the last.
local function after_all_mods(finish)
  core.register_on_mods_loaded(function()
    local callbacks = core.registered_on_mods_loaded
    local last = callbacks[#callbacks]
    callbacks[#callbacks] = function(...)
      last(...)
      finish()
    end
    core.callback_origins[callbacks[#callbacks]] = core.callback_origins[last]
  end)
  core.register_on_mods_loaded(function() end)
end

local function finish_loading(context)
  context.catalog:refresh()
  for agent, def in pairs(context.early_agents) do
    agents.renew(context.catalog, agent, def)
  end
  context.early_agents = nil
end

local function add_material_calls(api, context)
  local catalog = context.catalog
  local function forget_if(stale)
    if stale then
      context.mirrors.map:forget()
      context.mirrors.active_map:forget()
    end
  end

  function api.override_node(target, fields)
    forget_if(catalog:override(target, fields))
  end

  function api.register_game(def)
    if not context.early_agents then
      error("register_game must be called while mods load", 2)
    end
    catalog.games:add(def)
  end

  local override_item = core.override_item
  function core.override_item(name, ...)
    override_item(name, ...)
    if catalog.nodes[name] and not context.early_agents then
      forget_if(catalog:refresh_node(name))
    end
  end
end

local function add_npc_calls(api, context)
  function api.agent(def)
    def = def or {}
    if type(def) ~= "table" or (def.active ~= nil and type(def.active) ~= "boolean") then
      error("expected a table of agent fields, with 'active' true or false", 2)
    elseif context.early_agents then
      context.catalog:refresh(true)
    end
    local made, agent = pcall(agents.new, context.catalog, def.active and api.active_map or api.map, def)
    if not made then
      error((tostring(agent):gsub("^.-:%d+: ", "")), 2)
    end
    context.tool_of[agent] = def.tool
    if def.tool and context.early_agents then
      local copy = agent:def() --[[@as table]]
      copy.tool, copy.materials = def.tool, region_type.copy(def.materials)
      context.early_agents[agent] = copy
    end
    return agent
  end

  function api.driver(object, agent, options)
    local started = core.get_us_time()
    local driver, problem = Driver._new(context, object, agent, options)
    context.drivers[driver or error(problem, 2)] = true
    context.budget:charge(started)
    return driver
  end

  function api.find_for(...)
    return context.protection:find_for(...)
  end

  function api.may_edit(...)
    return context.protection:may_edit(...)
  end
end

local function add_map_calls(api, context)
  function api.changed(min, max)
    if not (is_position(min) and is_position(max or min)) then
      error("expected one position, or the two corners of a box", 2)
    end
    context.changes:area(min, max or min)
  end

  function api.stats()
    local all = {}
    for name, mirror in pairs(context.mirrors) do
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

local function new_context(options, find_path_mirror)
  local catalog, budget, memory = Catalog.new(), Budget.new(options.step_budget), options.memory * 2 ^ 20
  local reader = Reader.new(catalog)
  local map = Mirror.new(reader, { memory = memory, threads = options.threads })
  local active_map = Mirror.new(reader, { memory = memory, threads = options.threads, admits = is_active })
  local crowds = Crowds.new({ map.world, active_map.world })
  catalog:serve(map.world)
  catalog:serve(active_map.world)
  return {
    budget = budget,
    catalog = catalog,
    changes = changes.watch({ map, active_map, find_path_mirror }, reader, budget),
    crowds = crowds,
    mirrors = { map = map, active_map = active_map, find_path = find_path_mirror },
    open_doors = OpenDoors.new(reader, crowds),
    protection = Protection.new(reader),
    reader = reader,
    targets = Targets.new(),
    drivers = setmetatable({}, { __mode = "k" }),
    driver_count = 0,
    tool_of = setmetatable({}, { __mode = "k" }),
    early_agents = {},
  }
end

--- Call once, while mods load.
---@return table api everything in `require("voxelpath")`, and the calls of docs/luanti.md
function mod.start()
  local options, api = settings.read(), merged(vp)
  local drop_in, find_path_mirror = find_path.new(options.memory * 2 ^ 20, core.find_path)
  local context = new_context(options, find_path_mirror)
  api.follower = vp.follower -- loaded on first use, so not among the keys
  api.map, api.active_map = context.mirrors.map.world, context.mirrors.active_map.world
  api.find_path, api.engine_find_path = drop_in, core.find_path
  if options.replace_find_path then
    core.find_path = drop_in
  end

  add_material_calls(api, context)
  add_npc_calls(api, context)
  add_map_calls(api, context)
  commands.register(api.map, api.stats, context.drivers)
  local take_over_mobs = mobs.prepare(api, options)
  after_all_mods(function()
    finish_loading(context)
    take_over_mobs()
  end)
  core.register_globalstep(upkeep.new(context))
  return api
end

return mod
