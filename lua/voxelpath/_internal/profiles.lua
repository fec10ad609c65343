-- A profile is an agent's rules as the core has compiled them, with all that it has cached for them. Equal agents share
-- one, and it is freed with the last of them.
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")
local region_type = require("voxelpath._internal.region_type")
local pairs = require("voxelpath._internal.keys").pairs

--- One agent of the core, and what is needed to compile it again.
---@class voxelpath.Kind
---@field handle userdata
---@field weakly userdata[] holds the handle until the collector has doomed it
---@field fields voxelpath.AgentFields
---@field extras { hazard_margin: integer, hazard_cost: number, overrides: table[] }
---@field record table as the core last took it
---@field checked boolean whether the names in its moves are known to exist

local profiles = {}

---@param fields voxelpath.AgentFields
---@param entry voxelpath.TypeEntry?
---@return boolean
local function has_type(fields, entry)
  for _, name in ipairs(entry and entry.requires or {}) do
    if not fields.can[name] then
      return false
    end
  end
  return entry ~= nil
end

--- Everything that the core needs to know of an agent.
---@param world voxelpath.World
---@param kind voxelpath.Kind
---@param types voxelpath.TypeEntry[]
---@return table
local function flatten(world, kind, types)
  local fields, records = kind.fields, {}
  for _, entry in ipairs(types) do
    if has_type(fields, entry) then
      local record = region_type.compile(entry.name, entry.def, fields, world._tags)
      if table.concat(record.requires, "\0") ~= table.concat(entry.requires, "\0") then
        check.fail("region_types.%s.requires must not vary with the agent", entry.name)
      end
      records[#records + 1] = record
    end
  end
  region_type.settle_edits(records)
  return {
    height = fields.height,
    width = fields.width,
    step = fields.step,
    fall = fields.fall,
    can = check.sorted_keys(fields.can),
    hazard_margin = kind.extras.hazard_margin,
    hazard_cost = kind.extras.hazard_cost,
    overrides = kind.extras.overrides,
    types = records,
  }
end

---@param world voxelpath.World
---@param types voxelpath.TypeEntry[] its types before their functions were called
local function check_unchanged(world, types)
  if world._types ~= types then
    check.fail("a region type's function must not define region types")
  end
end

--- Redefines every kind or, if the core refuses one, none.
---@param records table<voxelpath.Kind, table>
local function redefine(records)
  local done = {}
  for kind, record in pairs(records) do
    local ran, result, reason = pcall(core.redefine, kind.handle, record)
    if not (ran and result) then
      for _, earlier in ipairs(done) do
        core.redefine(earlier.handle, earlier.record)
      end
      check.made(not ran, reason)
      error(result, 0)
    end
    done[#done + 1] = kind
  end
  for kind, record in pairs(records) do
    kind.record, kind.checked = record, false
  end
end

--- In Lua 5.1, a dead path keeps its kind in a weak table while the kind's handle is waiting to be finalized.
---@param kind voxelpath.Kind?
---@return boolean
local function usable(kind)
  return kind ~= nil and kind.weakly[1] ~= nil and core.alive(kind.handle)
end

--- Compiles anew each profile that has this region type, or had the one that it replaces. If it raises, none changes.
---@param world voxelpath.World
---@param entry voxelpath.TypeEntry
---@param types voxelpath.TypeEntry[] the list that the world is going to have, with the entry in it
function profiles.recompile(world, entry, types)
  local before, replaced, affected = world._types, world._type_named[entry.name], {}
  for _, kind in pairs(world._kinds) do
    if usable(kind) and (has_type(kind.fields, entry) or has_type(kind.fields, replaced)) then
      affected[#affected + 1] = kind
    end
  end
  local records = {}
  for _, kind in ipairs(affected) do
    records[kind] = flatten(world, kind, types)
  end
  check_unchanged(world, before)
  redefine(records)
end

--- A string that is equal for equal tables of plain values.
---@param value any
---@return string
local function key_of(value)
  if type(value) == "number" then
    return ("%.17g"):format(value)
  elseif type(value) ~= "table" then
    return #tostring(value) .. ":" .. tostring(value)
  end
  local parts = {}
  for key, item in pairs(value) do
    parts[#parts + 1] = key_of(key) .. "=" .. key_of(item)
  end
  table.sort(parts)
  return "{" .. table.concat(parts, ",") .. "}"
end

--- The kind for these fields. It is compiled only if no living agent has it.
---@param world voxelpath.World
---@param fields voxelpath.AgentFields
---@param extras table
---@return voxelpath.Kind
function profiles.get(world, fields, extras)
  local key, types = key_of({ fields, extras }), world._types
  local kind = world._kinds[key]
  if not usable(kind) then
    kind = { fields = fields, extras = extras } --[[@as table]]
    kind.record = flatten(world, kind, types)
    check_unchanged(world, types)
  end
  if not kind.checked then
    region_type.check_names(kind.record.types, world._type_named)
    kind.checked = true
  end
  if not kind.handle then
    kind.handle = check.made(core.agent(world._handle, kind.record))
    kind.weakly = setmetatable({ kind.handle }, { __mode = "v" })
  end
  -- A region type's function may have made the same agent meanwhile, and only one of the two would be redefined.
  local other = world._kinds[key]
  world._kinds[key] = usable(other) and other or kind
  return world._kinds[key]
end

return profiles
