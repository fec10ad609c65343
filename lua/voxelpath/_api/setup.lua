-- vp.world: it makes a world from its options. The two steps are separate so that a save can be read between them.
local World = require("voxelpath._api.world")
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")
local material = require("voxelpath._internal.material")
local rules = require("voxelpath._internal.rules")
local scheduler = require("voxelpath._internal.scheduler")
local watch = require("voxelpath._internal.watch")
local pairs = require("voxelpath._internal.keys").pairs

---@class voxelpath.WorldOptions
---@field materials table<string, voxelpath.Material>?
---@field region_types table<string, voxelpath.RegionTypeDef>?
---@field capabilities string[]? those that no region type requires
---@field background string? what cells never set hold: "air", or "unloaded" when there is a `load`
---@field load fun(world: voxelpath.World, min: voxelpath.Point, max: voxelpath.Point)?
---@field memory number? a budget in bytes
---@field store voxelpath.Store? takes the cells that do not fit
---@field threads integer? workers for jobs
---@field cell_size number? in the game's units
---@field origin voxelpath.Position? the centre of cell (0, 0, 0), in the game's units
---@field portable boolean? uses no SIMD; the answers are the same

local OPTIONS =
  check.set("materials region_types capabilities background load memory store threads cell_size origin portable")
local MAX_MEMORY = 2 ^ 53

local setup = {}

---@param store any
---@param what string
---@return voxelpath.Store
local function check_store(store, what)
  local indexable = type(store) == "table" or type(store) == "userdata"
  if not (indexable and type(store.get) == "function" and type(store.put) == "function") then
    check.fail("%s must have the methods get(key) and put(key, bytes); vp.directory_store makes one", what)
  end
  return store
end

---@param record table
---@return userdata
local function open_handle(record)
  local handle, reason = core.world(record)
  if reason == "threads" then
    -- Worlds that were dropped may still hold theirs.
    collectgarbage()
    collectgarbage()
    handle, reason = core.world(record)
  end
  if reason == "threads" then
    check.fail("threads is past the limit of %d for all worlds together; close one", core.limits.state_threads)
  end
  return check.succeeded(handle, reason)
end

--- A world with only the built-in materials and the standard region types.
---@param options voxelpath.WorldOptions?
---@return voxelpath.World
function setup.empty(options)
  options = check.fields(options, OPTIONS, "vp.world")
  local record = {
    load = check.optional(check.callback, options.load, "load"),
    memory = check.optional(check.number, options.memory, "memory", 1, MAX_MEMORY),
    store = check.optional(check_store, options.store, "store"),
    threads = check.optional(check.integer, options.threads, "threads", 0, core.limits.threads),
    cell_size = check.optional(check.number, options.cell_size, "cell_size", 1e-9, 1e9) or 1,
    origin = check.optional(check.position, options.origin, "origin") or { 0, 0, 0 },
    portable = check.flag(options.portable, "portable"),
  }
  local world = setmetatable({
    _handle = open_handle(record),
    _units = { cell_size = record.cell_size, origin = record.origin },
    _numbers = {},
    _names = {},
    _tags = {},
    _capabilities = {},
    _type_named = {},
    _profiles = setmetatable({}, { __mode = "v" }),
    _features = {},
    _jobs = scheduler.new_list(),
    _watches = watch.new(),
    _streams = record.load ~= nil or record.memory ~= nil,
    _load = record.load,
    _budget = record.memory,
    _store = record.store,
    _puts = 0,
    _putting = {},
    _loads_set_aside = 0,
    _may_have_declined = false,
    _host_calls = {},
    _innermost_host_call = setmetatable({}, { __mode = "k" }),
  }, World)
  material.read_back(world)
  rules.start(world)
  return world
end

--- Defines each entry of a table, in the order of their names.
---@param world voxelpath.World
---@param defs any
---@param what string
---@param define function
local function define_all(world, defs, what, define)
  for name in pairs(defs == nil and {} or check.type(defs, "table", what)) do
    check.name(name, "each key of " .. what)
  end
  for _, name in ipairs(check.sorted_keys(defs or {})) do
    define(world, name, defs[name])
  end
end

--- Gives a world the materials, capabilities, region types and background of its options.
---@param world voxelpath.World
---@param options voxelpath.WorldOptions
function setup.define(world, options)
  define_all(world, options.materials, "materials", material.define)
  for _, name in ipairs(check.optional(check.names, options.capabilities, "capabilities") or {}) do
    world:capability(name)
  end
  define_all(world, options.region_types, "region_types", rules.define)
  if options.background ~= nil then
    check.succeeded(core.set_background(world._handle, material.number(world, options.background, "background")))
  end
end

---@param options voxelpath.WorldOptions?
---@return voxelpath.World
function setup.world(options)
  local world = setup.empty(options)
  local ran, failure = pcall(setup.define, world, options or {})
  if not ran then
    world:close()
    error(failure, 0)
  end
  return world
end

return setup
