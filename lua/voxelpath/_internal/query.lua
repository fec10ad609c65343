-- Checks a goal and its options, turns them into the record that the core takes, and runs the search.
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")
local eviction = require("voxelpath._internal.eviction")
local extras = require("voxelpath._internal.extras")
local goal = require("voxelpath._api.goal")
local material = require("voxelpath._internal.material")
local streaming = require("voxelpath._internal.streaming")
local pairs = require("voxelpath._internal.keys").pairs

---@alias voxelpath.Reason
---| "unreachable" # proven
---| "unloaded" # the detail lists the {min, max} of chunks worth loading
---| "limit" # the detail names it
---| "bad_start"
---| "bad_goal"
---| "pending"
---| "cancelled"
---| "no_memory"

---@alias voxelpath.Detail string|voxelpath.Point[][]

--- One NPC's memory of a trip through a world that is still loading.
---@class voxelpath.Journey: userdata

---@class voxelpath.Bounds
---@field snap boolean|number? true: sink or rise a little (the default); n: the nearest place within n
---@field within voxelpath.Position[]? {min, max}
---@field max_work integer?

---@class voxelpath.ReachOptions: voxelpath.Bounds
---@field round_trip boolean? there must be a way back too
---@field assume table[]? {{pos, material}, ...}: answers as if those cells were set
---@field load boolean? false uses only what is in memory
---@field escape boolean?

---@class voxelpath.FieldOptions: voxelpath.Bounds
---@field max_cost number? default 128, and more while the field is small
---@field drift number? how far the goals may move before the whole field is searched anew; default 0
---@field jobs boolean? reads never search: world:update does all the work

---@class voxelpath.FindOptions: voxelpath.ReachOptions
---@field avoid voxelpath.Avoided[]?
---@field exact boolean? the cheapest path
---@field partial boolean? if the goal is out of reach, the path that ends closest to it
---@field max_cost number?
---@field blocks integer? how many it may place
---@field journey voxelpath.Journey? partial paths explore
---@field escape boolean? the start may be where the agent cannot stay

--- A path keeps its query, for repairs; so nothing in it is shared with the caller.
---@class voxelpath.Query
---@field agent voxelpath.Agent
---@field goals table[]? absent when the goal is the path's last step
---@field owners integer[]?
---@field ask string?
---@field yes_or_no boolean?
---@field exact boolean?
---@field partial boolean?
---@field escape boolean?
---@field no_snap boolean?
---@field snap_radius number?
---@field max_cost number?
---@field blocks integer?
---@field max_work integer?
---@field drift number?
---@field jobs boolean?
---@field within number[][]?
---@field extras voxelpath._Extras?
---@field followed boolean? an NPC is on its way, so the path must hold in the world as it is
---@field journey voxelpath.Journey?

local MAX_WORK, MAX_BLOCKS = 1e15, 2 ^ 31 - 1
--- Of the agent's height, which the core knows only to a sixteenth.
local EYE_SHARE = 0.9

local query = {}

--- The options that each question takes.
query.OPTIONS = {
  path = "exact partial max_cost within blocks max_work snap journey assume avoid load round_trip escape",
  route = "partial max_cost within blocks max_work snap journey exact assume avoid load round_trip escape",
  estimate = "max_cost within blocks max_work snap exact assume avoid load round_trip escape",
  reachable = "round_trip within max_work snap assume load escape",
  field = "max_cost within max_work snap drift jobs",
}

---@param value any
---@param what string
---@return number[][]
local function read_box(value, what)
  local corners = check.list(value, what, 2)
  return { check.position(corners[1], what .. "[1]"), check.position(corners[2], what .. "[2]") }
end

--- A cap beyond the most that can be spent, such as math.huge, caps nothing.
---@param read function check.number or check.integer
---@param value any
---@param what string
---@param most number
---@return any
local function read_cap(read, value, what, most)
  return read(type(value) == "number" and value > most and most or value, what, 0, most)
end

--- Most queries have one option or none, so only those that are given cost a call or a field.
---@param record voxelpath.Query
---@param options table
local function read_limits(record, options)
  if options.max_cost ~= nil then
    record.max_cost = read_cap(check.number, options.max_cost, "max_cost", core.limits.path_cost)
  end
  if options.blocks ~= nil then
    record.blocks = read_cap(check.integer, options.blocks, "blocks", MAX_BLOCKS)
  end
  if options.max_work ~= nil then
    record.max_work = check.integer(options.max_work, "max_work", 1, MAX_WORK)
  end
  if options.drift ~= nil then
    record.drift = check.number(options.drift, "drift", 0, core.limits.radius)
  end
  if options.within ~= nil then
    record.within = read_box(options.within, "within")
  end
end

---@param record voxelpath.Query
---@param journey any
local function read_journey(record, journey)
  if type(journey) ~= "userdata" then
    check.fail("journey must come from agent:journey(), got %s", check.show(journey))
  end
  record.journey, record.partial = journey, true
end

---@param record voxelpath.Query
---@param snap any
local function read_snap(record, snap)
  if type(snap) == "number" then
    record.snap_radius = snap
  elseif type(snap) ~= "boolean" then
    check.fail("snap must be true, false or a distance, got %s", check.show(snap))
  end
  record.no_snap = snap == false
end

---@param agent voxelpath.Agent
---@param target any
---@param ask "path"|"route"|"reachable"
---@param options table whose keys have been checked
---@return voxelpath.Query
function query.new(agent, target, ask, options)
  local goals, owners = goal._members(target, "goal")
  local eye_height
  for i = 1, #goals do
    local member = goals[i]
    if member.tag then
      material.check_tag(agent._world._tags, member.tag, "the goal")
    elseif member.kind == "reach" then
      eye_height = EYE_SHARE * agent._def.height
    end
  end
  local record = {
    agent = agent,
    goals = goals,
    owners = owners,
    ask = ask,
    yes_or_no = ask == "reachable",
    exact = check.flag(options.exact, "exact"),
    partial = check.flag(options.partial, "partial") or false,
    escape = check.flag(options.escape, "escape"),
  }
  read_limits(record, options)
  if options.journey ~= nil then
    read_journey(record, options.journey)
  end
  record.extras = extras.read(agent._world, options, eye_height)
  if options.snap ~= nil then
    read_snap(record, options.snap)
  end
  return record
end

--- A copy with some fields changed; false removes one.
---@param record voxelpath.Query
---@param changes table
---@return voxelpath.Query
function query.with(record, changes)
  local copy = {}
  for key, value in pairs(record) do
    copy[key] = value
  end
  for key, value in pairs(changes) do
    copy[key] = value or nil
  end
  return copy
end

--- Returns no more values than there are, so that a result can be passed straight to print or assert.
---@return any result, voxelpath.Reason? reason, voxelpath.Detail? detail
function query.results(result, reason, detail)
  if detail ~= nil then
    return result, reason, detail
  elseif reason ~= nil then
    return result, reason
  end
  return result
end

--- If an NPC is to follow a path that only assumed cells allow, gives the query to ask in its place.
---@param record voxelpath.Query
---@param path any
---@return voxelpath.Query?
function query.in_place_of(record, path)
  local given = record.followed and record.extras
  if given and given.assume and path and core.path_check(path) == false then
    return query.with(record, { extras = extras.without(given, "assume") })
  end
end

--- As query.ask, for a path that an NPC is to follow.
---@param record voxelpath.Query
---@param from voxelpath.Position
---@return any result, voxelpath.Reason? reason, voxelpath.Detail? detail
function query.ask_to_follow(record, from)
  local path, reason, detail = query.ask(record, from)
  local other = query.in_place_of(record, path)
  if other then
    return query.ask(other, from)
  end
  return query.results(path, reason, detail)
end

--- Answers in one call to the core, unless chunks are lacking.
---@param record voxelpath.Query
---@param from voxelpath.Position
---@param action function? core.find or core.reachable, for a goal that is not in the record
---@param to voxelpath.Position? that goal
---@return any result, voxelpath.Reason? reason, voxelpath.Detail? detail
function query.ask(record, from, action, to)
  local world, agent = record.agent._world, record.agent._profile.handle
  if not world._streams then
    return (action or core.ask)(agent, from, record, to)
  end
  streaming.begin(world)
  local result, reason, detail = (action or core.ask)(agent, from, record, to, true)
  if reason == "needs_chunks" then
    record = action and query.new(record.agent, to, action == core.find and "path" or "reachable", {}) or record
    result, reason, detail = streaming.search(world, agent, from, record, detail)
  end
  if record.extras and record.extras.no_load then
    eviction.trim_without_store(world)
  else
    eviction.trim(world)
  end
  return query.results(result, reason, detail)
end

return query
