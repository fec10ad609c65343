-- A world of cells, with its materials, region types, zones, links and obstacles.
local Agent = require("voxelpath._api.agent")
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")
local crowd = require("voxelpath._api.crowd")
local disk = require("voxelpath._internal.disk")
local eviction = require("voxelpath._internal.eviction")
local link = require("voxelpath._api.link")
local mask = require("voxelpath._api.mask")
local material = require("voxelpath._internal.material")
local obstacle = require("voxelpath._api.obstacle")
local pin = require("voxelpath._api.pin")
local region_type = require("voxelpath._internal.region_type")
local rules = require("voxelpath._internal.rules")
local save_writer = require("voxelpath._internal.save_writer")
local scheduler = require("voxelpath._internal.scheduler")
local sense = require("voxelpath._internal.sense")
local streaming = require("voxelpath._internal.streaming")
local watch = require("voxelpath._internal.watch")
local zone = require("voxelpath._api.zone")
local pairs = require("voxelpath._internal.keys").pairs

---@class voxelpath.Point
---@field x number
---@field y number
---@field z number

---@alias voxelpath.Position voxelpath.Point|number[]

---@class voxelpath.Stats
---@field memory integer bytes
---@field chunks integer in memory
---@field stored_chunks integer
---@field regions integer
---@field chunk_builds integer how often a chunk's regions were worked out or looked up anew, for all queries to use
---@field changes integer grows with every edit, load and redefinition
---@field jobs integer not yet delivered
---@field over_budget string? why cells had to stay in memory

--- Its private fields belong to the modules that work on them.
---@class voxelpath.World
---@field _handle userdata
---@field _units { cell_size: number, origin: number[] }
---@field _numbers table<string, integer> of materials
---@field _names table<integer, string>
---@field _tags table<string, true>
---@field _capabilities table<string, true>
---@field _types voxelpath.TypeEntry[] in order; replaced, never changed
---@field _type_named table<string, voxelpath.TypeEntry>
---@field _profiles table<string, voxelpath.Profile> weak, by the agent's fields
---@field _features table<table, table<number, voxelpath.Feature>>
---@field _jobs voxelpath.Jobs
---@field _watches voxelpath.Watches
---@field _streams boolean whether a call may need chunks, or a trim
---@field _load function
---@field _budget number?
---@field _store voxelpath.Store?
---@field _over_budget string?
---@field _puts integer how many calls to store:put have begun
---@field _putting table<string, true> the keys whose store:put has not returned
---@field _loads_set_aside integer how often the load of a suspended coroutine has been set aside
---@field _may_have_declined boolean whether a call has to begin a new round
---@field _host_calls voxelpath.HostCall[] those that are open, innermost last
---@field _innermost_host_call table<any, voxelpath.HostCall|false> weak: the innermost of each coroutine
local World = check.class("world")

--- Raises unless this is an open world.
function World:_check()
  check.self(self, World)
  if not core.alive(self._handle) then
    check.fail("the world is closed")
  end
end
local open = World._check

--- The centre of a cell, in the game's units.
---@param x integer
---@param y integer
---@param z integer
---@return voxelpath.Point
function World:_point(x, y, z)
  local px, py, pz = core.center(self._handle, x, y, z)
  return { x = px, y = py, z = pz }
end

--- From now on no script can close it. It still closes with the Lua state.
function World:_pin()
  core.pin(self._handle)
end

--- Defines or redefines a material.
---@param name string
---@param def voxelpath.Material
function World:material(name, def)
  open(self)
  material.define(self, name, def)
end

--- Fresh definitions of all materials but the built-in ones.
---@return table<string, voxelpath.Material>
function World:materials()
  open(self)
  return material.all(self)
end

--- Defines or redefines a region type; or, without `def`, reads one.
---@param name string
---@param def voxelpath.RegionTypeDef?
---@return voxelpath.RegionTypeDef? def
function World:region_type(name, def)
  open(self)
  if def ~= nil then
    return rules.define(self, name, def)
  end
  local entry = self._type_named[check.name(name, "a region type's name")]
  return entry and region_type.copy(entry.def)
end

--- Fresh definitions of all region types, the standard ones too.
---@return table<string, voxelpath.RegionTypeDef>
function World:region_types()
  open(self)
  local all = {}
  for name, entry in pairs(self._type_named) do
    all[name] = region_type.copy(entry.def)
  end
  return all
end

--- Declares a capability that no region type requires, such as a key for a link.
---@param name string
function World:capability(name)
  open(self)
  self._capabilities[check.name(name, "a capability's name")] = true
end

--- All capabilities, sorted.
---@return string[]
function World:capabilities()
  open(self)
  return check.sorted_keys(self._capabilities)
end

---@param capabilities voxelpath.Capabilities
---@return voxelpath.Mask
function World:mask(capabilities)
  open(self)
  return mask.new(capabilities, self._capabilities)
end

---@param def voxelpath.AgentDef?
---@return voxelpath.Agent
function World:agent(def)
  open(self)
  return Agent._new(self, def)
end

--- The material at a position. It never loads, and sees beneath obstacles.
---@param pos voxelpath.Position
---@return string
function World:get(pos)
  check.self(self, World)
  -- A cell that is in memory needs no round and no trim, unless a suspended load has to be set aside first.
  local number = not self._host_calls[1] and core.get(self._handle, pos)
  return self._names[number or check.succeeded(streaming.call(self, core.get, self._handle, pos))]
end

--- What an edit returns: true, or false when it was made but the world could not keep to its budget.
---@param done boolean?
---@param reason string?
---@param message string?
---@return boolean within_budget, "over_budget"? reason, string? message
local function edited(done, reason, message)
  if done == false then
    return false, "over_budget", message
  end
  return done or check.succeeded(done, reason)
end

---@param pos voxelpath.Position
---@param name string
---@return boolean within_budget, "over_budget"? reason, string? message
function World:set(pos, name)
  check.self(self, World)
  check.not_loose(pos, "pos")
  return edited(streaming.edit(self, core.set, pos, material.number(self, name)))
end

---@param min voxelpath.Position
---@param max voxelpath.Position
---@param name string
---@return boolean within_budget, "over_budget"? reason, string? message
function World:fill(min, max, name)
  check.self(self, World)
  check.not_loose(min, "min")
  return edited(streaming.edit(self, core.fill, min, max, material.number(self, name)))
end

--- Sets a box from a value for each cell: x fastest, then y, then z.
---@param min voxelpath.Position
---@param max voxelpath.Position
---@param data string|integer[]
---@param palette table<integer, string>
---@return boolean within_budget, "over_budget"? reason, string? message
function World:set_area(min, max, data, palette)
  check.self(self, World)
  local done, reason, detail = streaming.edit(self, core.set_area, min, max, data, palette)
  if reason == "palette" then
    local name = rawget(palette, detail)
    if name == nil then
      check.fail("data holds the value %d, but palette[%d] is nil", detail, detail)
    end
    material.number(self, name, ("palette[%d]"):format(detail))
  end
  return edited(done, reason, detail)
end

--- The cells of a box, as set_area takes them. It never loads.
---@param min voxelpath.Position
---@param max voxelpath.Position
---@return integer[] data, table<integer, string> palette
function World:get_area(min, max)
  check.self(self, World)
  local data, palette = streaming.call(self, core.get_area, self._handle, min, max)
  check.succeeded(data, palette)
  for number in pairs(palette) do
    palette[number] = self._names[number]
  end
  return data, palette
end

--- The box around every chunk that is held or stored.
---@return voxelpath.Point? min, voxelpath.Point? max
function World:bounds()
  check.self(self, World)
  local min, max = core.bounds(self._handle)
  if min then
    return min, max --[[@as voxelpath.Point]]
  end
  return nil
end

--- What cells that were never set hold.
---@return string
function World:background()
  check.self(self, World)
  return self._names[core.background(self._handle)]
end

--- Forgets every chunk that the box touches, edits included.
---@param min voxelpath.Position
---@param max voxelpath.Position
function World:unload(min, max)
  check.self(self, World)
  check.succeeded(streaming.call(self, core.unload, self._handle, min, max))
end

--- Loads a box, and keeps it in memory whatever the budget.
---@param min voxelpath.Position
---@param max voxelpath.Position
---@return voxelpath.Pin
function World:pin(min, max)
  open(self)
  return pin.new(self, min, max)
end

--- Whether the chunk at a position is held or stored.
---@param pos voxelpath.Position
---@return boolean
function World:loaded(pos)
  check.self(self, World)
  return core.known(self._handle, pos)
end

--- The cell that holds a position.
---@param pos voxelpath.Position
---@return integer x, integer y, integer z
function World:cell(pos)
  check.self(self, World)
  return core.cell(self._handle, pos)
end

--- The centre of a cell, in the game's units.
---@param x integer
---@param y integer
---@param z integer
---@return number x, number y, number z
function World:center(x, y, z)
  check.self(self, World)
  return core.center(self._handle, x, y, z)
end

--- The size of a cell, and the centre of cell (0, 0, 0).
---@return number cell_size, voxelpath.Point origin
function World:units()
  open(self)
  return self._units.cell_size, self:_point(0, 0, 0)
end

--- Adds a teleporter or a lift.
---@param from voxelpath.Position
---@param to voxelpath.Position
---@param options voxelpath.LinkOptions?
---@return voxelpath.Link
function World:link(from, to, options)
  open(self)
  check.not_loose(from, "from")
  return link.new(self, from, to, options)
end

---@return voxelpath.Link[]
function World:links()
  open(self)
  return link.list(self)
end

--- Makes a box more expensive, cheaper or forbidden.
---@param min voxelpath.Position
---@param max voxelpath.Position
---@param options voxelpath.ZoneOptions?
---@return voxelpath.Zone
function World:zone(min, max, options)
  open(self)
  check.not_loose(min, "min")
  return zone.new(self, min, max, options)
end

---@return voxelpath.Zone[]
function World:zones()
  open(self)
  return zone.list(self)
end

--- Lays a box of a material over the cells.
---@param min voxelpath.Position
---@param max voxelpath.Position
---@param name string
---@param options { name: string? }?
---@return voxelpath.Obstacle
function World:obstacle(min, max, name, options)
  open(self)
  check.not_loose(min, "min")
  return obstacle.new(self, min, max, name, options)
end

---@return voxelpath.Obstacle[]
function World:obstacles()
  open(self)
  return obstacle.list(self)
end

--- The first solid, or whatever has one of `tags`, on a straight line. Void and unloaded cells stop it too.
---@param from voxelpath.Position
---@param to voxelpath.Position
---@param options { tags: string|string[]? }?
---@return voxelpath.Hit?
function World:raycast(from, to, options)
  check.self(self, World)
  check.not_loose(from, "from")
  return sense.raycast(self, from, to, options)
end

--- A crowd, in which followers get past each other.
---@return voxelpath.Crowd
function World:crowd()
  open(self)
  return crowd.new(self)
end

--- Works on jobs for this long, and delivers those that have ended.
---@param ms number
---@return integer left, "over_budget"? reason, string? message
function World:update(ms)
  open(self)
  return scheduler.update(self, ms)
end

--- The watched paths that have broken since the last call.
---@return voxelpath.Path[]
function World:broken_paths()
  open(self)
  return watch.broken(self)
end

--- Frees memory down to the budget now, as every edit and query does.
---@return boolean within_budget, "over_budget"? reason, string? message
function World:trim()
  open(self)
  local failure = eviction.trim(self)
  return edited(not failure, nil, failure)
end

---@return voxelpath.Stats
function World:stats()
  check.self(self, World)
  local stats = core.stats(self._handle)
  stats.over_budget = self._over_budget
  return stats
end

--- The whole world as a string, stored chunks included. They stay in the store.
---@return string? bytes, string? message
function World:serialize()
  open(self)
  return save_writer.serialize(self)
end

--- Replaces the file with a save of the world, or leaves it as it was.
---@param file string
---@return true? done, string? message
function World:save(file)
  open(self)
  disk.check_name(file, "file")
  local bytes, message = self:serialize()
  if not bytes then
    return nil, ("cannot write %s: %s"):format(file, message)
  end
  return disk.replace(file, bytes)
end

--- Frees the world and all that was made from it, and stops its threads. It may be repeated.
function World:close()
  check.self(self, World)
  core.free(self._handle)
  if core.alive(self._handle) then
    check.fail("this world is shared, and cannot be closed")
  end
end

return World
