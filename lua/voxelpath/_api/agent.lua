-- A body and its ways of moving, which any number of NPCs share, and the queries that it can make.
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")
local field = require("voxelpath._api.field")
local goal = require("voxelpath._api.goal")
local job = require("voxelpath._api.job")
local mask = require("voxelpath._api.mask")
local material = require("voxelpath._internal.material")
local profiles = require("voxelpath._internal.profiles")
local query = require("voxelpath._internal.query")
local region_type = require("voxelpath._internal.region_type")
local route = require("voxelpath._api.route")
local sense = require("voxelpath._internal.sense")
local streaming = require("voxelpath._internal.streaming")
local pairs = require("voxelpath._internal.keys").pairs

-- The core makes paths, so nothing here names their class. Loading it gives them their methods.
require("voxelpath._api.path")

---@class voxelpath.AgentDef
---@field can voxelpath.Capabilities? default {"walk", "fall"}
---@field height number? default 2
---@field width number? default 1
---@field step number? default 0.6
---@field jump number? default 1.25
---@field fall number? default 3
---@field plunge number? default 64
---@field breath number? the most that a run of moves may cost with the head in a liquid; default: no limit
---@field hazard_margin integer? moves that end this near a hazard cost more; default 0
---@field hazard_cost number? how many times as much; default 4
---@field materials table<string, voxelpath.Override>? by material or tag
---@field costs table<string, number>? a factor on the moves of each of these region types

---@class voxelpath.Region
---@field id string
---@field type string
---@field center voxelpath.Point
---@field size integer

---@class voxelpath.PossibleMove: voxelpath.Step
---@field cost number

---@class voxelpath.Agent
---@field _world voxelpath.World
---@field _profile voxelpath.Profile
---@field _def voxelpath.AgentDef
---@field package _query voxelpath.Query for searches without options
local Agent = check.class("agent")

local limits = core.limits
local Goal = goal._class

local FIELDS = check.set("can height width step jump fall plunge breath hazard_margin hazard_cost materials costs")
local REACH = { step = 0.6, jump = 1.25, fall = 3, plunge = 64 }
local OPTIONS = {}
for ask, names in pairs(query.OPTIONS) do
  OPTIONS[ask] = check.set(names)
end
--- Allows for the rounding error in a size that was computed, such as 1.1 + 0.9.
local EPSILON = 1e-6

---@param given any
---@param what string
---@param world voxelpath.World
---@return table<string, number>
local function read_costs(given, what, world)
  local costs = {}
  for name, factor in pairs(check.fields(given, world._type_named, what, "region type")) do
    costs[name] = check.positive(factor, what .. "." .. name, limits.cost)
  end
  return costs
end

---@param world voxelpath.World
---@param given table
---@return table def with every default filled in
local function read_def(world, given)
  local def = {
    can = check.optional(mask.list, given.can, "can", world._capabilities) or { "fall", "walk" },
    height = check.optional(check.positive, given.height, "height", limits.body) or 2,
    width = check.optional(check.positive, given.width, "width", limits.body) or 1,
    hazard_margin = check.optional(check.integer, given.hazard_margin, "hazard_margin", 0, limits.margin) or 0,
    hazard_cost = check.optional(check.number, given.hazard_cost, "hazard_cost", 1, limits.cost) or 4,
    breath = given.breath ~= math.huge and check.optional(check.positive, given.breath, "breath", limits.cost) or nil,
    materials = region_type.copy(given.materials),
    costs = check.optional(read_costs, given.costs, "costs", world),
  }
  for name, default in pairs(REACH) do
    def[name] = check.optional(check.number, given[name], name, 0, limits.rise) or default
  end
  return def
end

---@param def table
---@return voxelpath.AgentFields
local function rounded(def)
  local fields = {
    can = mask.read(def.can, "can"),
    height = math.max(1, math.ceil(def.height * 16 - EPSILON)) / 16,
    width = math.max(1, math.ceil(def.width - EPSILON)),
  }
  for name in pairs(REACH) do
    fields[name] = math.floor(def[name] * 16 + EPSILON) / 16
  end
  return fields
end

---@param world voxelpath.World
---@param given voxelpath.AgentDef?
---@return voxelpath.Agent
function Agent._new(world, given)
  local def = read_def(world, check.fields(given, FIELDS, "the agent", "field"))
  local overrides = def.materials ~= nil and material.overrides(world, def.materials) or {}
  local extras = { hazard_margin = def.hazard_margin, hazard_cost = def.hazard_cost, overrides = overrides }
  extras.costs = def.costs or {}
  extras.breath = def.breath
  -- Only a body that is narrower than a cell is measured more finely than by cells.
  extras.width = def.width < 1 and math.max(1, math.ceil(def.width * 16 - EPSILON)) / 16 or rounded(def).width
  local self = setmetatable({ _world = world, _def = def, _profile = profiles.get(world, rounded(def), extras) }, Agent)
  self._query = { agent = self }
  for _, override in ipairs(overrides) do
    material.add_tags(world, override.tags)
  end
  return self
end

--- A fresh table of its fields, which world:agent takes.
---@return voxelpath.AgentDef
function Agent:def()
  check.self(self, Agent)
  return region_type.copy(self._def)
end

---@return voxelpath.World
function Agent:world()
  check.self(self, Agent)
  return self._world
end

--- Calls a function of the core with this agent's handle, loading what it needs.
---@param action function
---@return any, any, any, any
function Agent:_call(action, a, b, c, d)
  check.self(self, Agent)
  return streaming.call(self._world, action, self._profile.handle, a, b, c, d)
end

---@param self voxelpath.Agent
---@param from any
---@param target any
---@param ask "path"|"route"|"reachable"
---@param options any
---@param known table<string, true>?
---@return voxelpath.Query
local function new_query(self, from, target, ask, options, known)
  check.self(self, Agent)
  check.not_loose(from, "from")
  check.not_loose(target, "goal")
  return query.new(self, target, ask, check.fields(options, known or OPTIONS[ask], "the options"))
end

--- A path; with `partial`, perhaps one that falls short, and then the reason too.
---@param from voxelpath.Position
---@param target voxelpath.Target
---@param options voxelpath.FindOptions?
---@return voxelpath.Path? path, voxelpath.Reason? reason, voxelpath.Detail? detail
function Agent:find(from, target, options)
  if options == nil and getmetatable(self) == Agent and getmetatable(target) ~= Goal then
    return query.ask(self._query, from, core.find, target)
  end
  return query.ask(new_query(self, from, target, "path", options), from)
end

--- True; false and the reason; or nil and the reason why it cannot know yet.
---@param from voxelpath.Position
---@param target voxelpath.Target
---@param options voxelpath.ReachOptions?
---@return boolean? reachable, voxelpath.Reason? reason, voxelpath.Detail? detail
function Agent:reachable(from, target, options)
  if options == nil and getmetatable(self) == Agent and getmetatable(target) ~= Goal then
    return query.ask(self._query, from, core.reachable, target)
  end
  return query.ask(new_query(self, from, target, "reachable", options), from)
end

--- The way over regions alone.
---@param from voxelpath.Position
---@param target voxelpath.Target
---@param options voxelpath.FindOptions?
---@return voxelpath.Route? route, voxelpath.Reason? reason, voxelpath.Detail? detail
function Agent:route(from, target, options)
  return route.of(query.ask(new_query(self, from, target, "route", options), from))
end

--- Roughly what the trip would cost, without working out its cells.
---@param from voxelpath.Position
---@param target voxelpath.Target
---@param options voxelpath.FindOptions?
---@return number? cost, voxelpath.Reason? reason, voxelpath.Detail? detail
function Agent:estimate(from, target, options)
  local entries, reason, detail = query.ask(new_query(self, from, target, "route", options, OPTIONS.estimate), from)
  local cost = entries and entries.cost
  core.free(entries)
  return query.results(cost, reason, detail)
end

--- Starts a search that world:update works on.
---@param from voxelpath.Position
---@param target voxelpath.Target
---@param options voxelpath.RequestOptions?
---@return voxelpath.Job
function Agent:request(from, target, options)
  check.self(self, Agent)
  check.not_loose(from, "from")
  check.not_loose(target, "goal")
  return job.new(self, from, target, options)
end

--- For followers, whose queries have been checked already.
---@param record voxelpath.Query
---@param from number[]
---@param priority integer
---@param on_done function
---@return voxelpath.Job
function Agent._start_job(record, from, priority, on_done)
  return job.start(record, from, priority, on_done)
end

--- One search for a horde.
---@param goals voxelpath.Target|voxelpath.Target[]
---@param options voxelpath.FieldOptions?
---@return voxelpath.Field
function Agent:field(goals, options)
  check.self(self, Agent)
  check.type(goals, "table", "goals")
  return field.new(self, goals, options)
end

--- Memory for one NPC's trip, to pass as the option `journey`.
---@return voxelpath.Journey
function Agent:journey()
  check.self(self, Agent)
  return check.succeeded(core.journey(self._profile.handle))
end

--- Builds now what queries would build on first use.
---@param min voxelpath.Position
---@param max voxelpath.Position
---@return true? done, "no_memory"? reason
function Agent:prepare(min, max)
  check.self(self, Agent)
  return streaming.prepare(self._world, self._profile.handle, min, max)
end

--- Drops the reason "not_found", since nil alone says that.
---@return any result, voxelpath.Reason? reason
local function optional_result(result, reason)
  if result or reason == "not_found" then
    return result
  end
  return nil, reason
end

---@param pos voxelpath.Position
---@return voxelpath.Region? region, voxelpath.Reason? reason
function Agent:region_at(pos)
  return optional_result(Agent._call(self, core.region_at, pos))
end

--- The moves from a position; nil where the agent cannot be.
---@param pos voxelpath.Position
---@return voxelpath.PossibleMove[]? moves, voxelpath.Reason? reason
function Agent:moves(pos)
  return optional_result(Agent._call(self, core.moves, pos))
end

--- The nearest place where it can stay.
---@param pos voxelpath.Position
---@param radius number
---@return voxelpath.Point? place, voxelpath.Reason? reason
function Agent:nearest(pos, radius)
  return optional_result(Agent._call(self, core.nearest, pos, radius))
end

--- A place within the radius that it can reach. The same seed gives the same place.
---@param from voxelpath.Position
---@param radius number
---@param seed number? default: from math.random
---@return voxelpath.Point? place, voxelpath.Reason? reason
function Agent:random(from, radius, seed)
  return optional_result(Agent._call(self, core.random, from, radius, seed == nil and math.random(2 ^ 30) or seed))
end

--- Splits a range of coordinates at chunk borders, and returns where each part starts.
---@param low integer
---@param high integer
---@return integer[]
local function chunk_starts(low, high)
  local starts = { low }
  for start = low - low % 16 + 16, high, 16 do
    starts[#starts + 1] = start
  end
  return starts
end

--- Every place in a box where it can be.
---@param min voxelpath.Position
---@param max voxelpath.Position
---@return voxelpath.Point[]
function Agent:places(min, max)
  check.self(self, Agent)
  local world, places = self._world, {}
  local x1, y1, z1, x2, y2, z2 = core.cell_box(world._handle, min, max)
  if (x2 - x1 + 16.0) * (y2 - y1 + 16.0) * (z2 - z1 + 16.0) > limits.area_cells then
    check.fail("the box, with the chunks it touches, is past the limit of %d cells; work in pieces", limits.area_cells)
  end
  local corner = world:_point(x2, y2, z2)
  for _, z in ipairs(chunk_starts(z1, z2)) do
    for _, y in ipairs(chunk_starts(y1, y2)) do
      for _, x in ipairs(chunk_starts(x1, x2)) do
        local done, reason = self:_call(core.places, world:_point(x, y, z), corner, places)
        check.succeeded(done or reason ~= "no_memory", reason)
      end
    end
  end
  return places
end

--- Whether the body can go in a straight line between two positions of the middle of its feet.
---@param from voxelpath.Position
---@param to voxelpath.Position
---@return boolean clear, voxelpath.Hit? hit
function Agent:sweep(from, to)
  check.self(self, Agent)
  local hit = sense.named_hit(self._world, self:_call(core.sweep, from, to, self._def))
  if hit then
    return false, hit
  end
  return true
end

--- The nearest places where it can stay and a condition holds, nearest first.
---@param pos voxelpath.Position
---@param radius number
---@param where voxelpath.Condition?
---@param options voxelpath.SpotOptions?
---@return voxelpath.Point[]? spots, voxelpath.Reason? reason
function Agent:spots(pos, radius, where, options)
  check.self(self, Agent)
  check.not_loose(pos, "pos")
  return sense.spots(self, pos, radius, where, options)
end

--- Whether it can be at `from` or, with `to`, make one move from there; and why, in words.
---@param from voxelpath.Position
---@param to voxelpath.Position?
---@return boolean? allowed, string text or "no_memory"
function Agent:explain(from, to)
  local allowed, text = Agent._call(self, core.explain, from, to)
  return allowed, text
end

return Agent
