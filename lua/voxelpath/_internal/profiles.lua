-- A profile is an agent's rules as the core has compiled them, with all that it has cached for them. Equal agents share
-- one, and it is freed with the last of them.
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")
local region_type = require("voxelpath._internal.region_type")
local pairs = require("voxelpath._internal.keys").pairs

--- What sets a profile apart besides the fields that region types see.
---@class voxelpath._Extras
---@field width number as the core takes it
---@field breath number?
---@field hazard_margin integer
---@field hazard_cost number
---@field overrides table[]
---@field costs table<string, number>

--- One agent of the core, and what is needed to compile it again.
---@class voxelpath.Profile
---@field questions voxelpath._Questions? what followers of these agents have asked
---@field handle userdata
---@field weak_handle userdata[] a weak table, which loses the handle once that is due to be finalized
---@field fields voxelpath.AgentFields
---@field extras voxelpath._Extras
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
---@param profile voxelpath.Profile
---@param types voxelpath.TypeEntry[]
---@return table
local function flatten(world, profile, types)
  local fields, records, standard_conditions = profile.fields, {}, {}
  for _, entry in ipairs(types) do
    if has_type(fields, entry) then
      local compiled = entry.is_standard and standard_conditions or nil
      local record = region_type.compile(entry.name, entry.def, fields, world._tags, compiled)
      if table.concat(record.requires, "\0") ~= table.concat(entry.requires, "\0") then
        check.fail("region_types.%s.requires must not vary with the agent", entry.name)
      end
      record.cost = profile.extras.costs[entry.name]
      records[#records + 1] = record
    end
  end
  -- Every agent has the type `escape` unasked, so that must not be what takes one past the limit.
  if #records > core.limits.types then
    for i = #records, 1, -1 do
      if records[i].name == "escape" and records[i].escapes then
        table.remove(records, i)
      end
    end
  end
  region_type.inherit_edits(records)
  return {
    height = fields.height,
    width = profile.extras.width,
    breath = profile.extras.breath,
    step = fields.step,
    fall = fields.fall,
    can = check.sorted_keys(fields.can),
    hazard_margin = profile.extras.hazard_margin,
    hazard_cost = profile.extras.hazard_cost,
    overrides = profile.extras.overrides,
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

--- Redefines every profile or, if the core refuses one, none.
---@param records table<voxelpath.Profile, table>
local function redefine(records)
  local done = {}
  for profile, record in pairs(records) do
    local ran, result, reason = pcall(core.redefine, profile.handle, record)
    if not (ran and result) then
      for _, earlier in ipairs(done) do
        core.redefine(earlier.handle, earlier.record)
      end
      check.succeeded(not ran, reason)
      error(result, 0)
    end
    done[#done + 1] = profile
  end
  for profile, record in pairs(records) do
    profile.record, profile.checked = record, false
  end
end

--- In Lua 5.1, a dead path keeps its profile in a weak table while the profile's handle is waiting to be finalized.
---@param profile voxelpath.Profile?
---@return boolean
local function usable(profile)
  return profile ~= nil and profile.weak_handle[1] ~= nil and core.alive(profile.handle)
end

--- Compiles anew each profile that has this region type, or had the one that it replaces. If it raises, none changes.
---@param world voxelpath.World
---@param entry voxelpath.TypeEntry
---@param types voxelpath.TypeEntry[] the list that the world is going to have, with the entry in it
function profiles.recompile(world, entry, types)
  local before, replaced, affected = world._types, world._type_named[entry.name], {}
  for _, profile in pairs(world._profiles) do
    if usable(profile) and (has_type(profile.fields, entry) or has_type(profile.fields, replaced)) then
      affected[#affected + 1] = profile
    end
  end
  local records = {}
  for _, profile in ipairs(affected) do
    records[profile] = flatten(world, profile, types)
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

--- The profile for these fields. It is compiled only if no living agent has it.
---@param world voxelpath.World
---@param fields voxelpath.AgentFields
---@param extras table
---@return voxelpath.Profile
function profiles.get(world, fields, extras)
  local key, types = key_of({ fields, extras }), world._types
  local profile = world._profiles[key]
  if not usable(profile) then
    profile = { fields = fields, extras = extras } --[[@as table]]
    profile.record = flatten(world, profile, types)
    check_unchanged(world, types)
  end
  if not profile.checked then
    region_type.check_names(profile.record.types, world._type_named)
    profile.checked = true
  end
  if not profile.handle then
    profile.handle = check.succeeded(core.agent(world._handle, profile.record))
    profile.weak_handle = setmetatable({ profile.handle }, { __mode = "v" })
  end
  -- A region type's function may have made the same agent meanwhile, and only one of the two would be redefined.
  local other = world._profiles[key]
  world._profiles[key] = usable(other) and other or profile
  return world._profiles[key]
end

return profiles
