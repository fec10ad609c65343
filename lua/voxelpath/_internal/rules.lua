-- A world's list of region types, and the capabilities that they require.
local check = require("voxelpath._internal.check")
local profiles = require("voxelpath._internal.profiles")
local region_type = require("voxelpath._internal.region_type")
local standard = require("voxelpath.movement")

---@class voxelpath.TypeEntry
---@field name string
---@field def voxelpath.RegionTypeDef
---@field requires string[]
---@field is_standard boolean?

local rules = {}

--- The default agent, as a region type sees it.
---@type voxelpath.AgentFields
local DEFAULT_FIELDS =
  { height = 2, width = 1, step = 9 / 16, jump = 1.25, fall = 3, plunge = 64, can = { walk = true, fall = true } }

---@param world voxelpath.World
---@param entry voxelpath.TypeEntry
---@param types voxelpath.TypeEntry[] the new list, with the entry in it
local function commit(world, entry, types)
  world._types, world._type_named[entry.name] = types, entry
  for _, name in ipairs(entry.requires) do
    world._capabilities[name] = true
  end
end

--- Gives a new world the standard types.
---@param world voxelpath.World
function rules.start(world)
  local types = {}
  for i, type in ipairs(standard) do
    types[i] = { name = type.name, def = type.def, requires = type.requires, is_standard = true }
    commit(world, types[i], types)
  end
end

--- The list of types with this one at the end, or in the place of the one that it replaces.
---@param types voxelpath.TypeEntry[]
---@param entry voxelpath.TypeEntry
---@return voxelpath.TypeEntry[]
local function with_type(types, entry)
  local list, place = {}, #types + 1
  for i, other in ipairs(types) do
    list[i], place = other, other.name == entry.name and i or place
  end
  list[place] = entry
  return list
end

---@param world voxelpath.World
---@param name string
---@param def voxelpath.RegionTypeDef
function rules.define(world, name, def)
  if check.name(name, "a region type's name") == "any" then
    check.fail("a region type cannot be named 'any', which stands for all of them in moves")
  end
  def = region_type.copy_definition(def)
  local requires = region_type.compile(name, def, DEFAULT_FIELDS, world._tags).requires
  local entry = { name = name, def = def, requires = requires }
  local types = with_type(world._types, entry)
  profiles.recompile(world, entry, types)
  commit(world, entry, types)
end

return rules
