-- The part of a save that the core knows nothing of: units, tags, capabilities and region types.
local check = require("voxelpath._internal.check")
local material = require("voxelpath._internal.material")
local rules = require("voxelpath._internal.rules")
local standard = require("voxelpath.movement")
local values = require("voxelpath._internal.save_values")
local pairs = require("voxelpath._internal.keys").pairs

---@class voxelpath._SavedRules
---@field cell_size number?
---@field origin number[]?
---@field tags string[]? those that are not a material's name
---@field capabilities string[]?
---@field region_types { name: string, def: voxelpath.RegionType?, requires: string[]? }[]? in order

local SIGNATURE = "voxelpath.lua\n"
local MAX_TYPES, MAX_NAMES = 4096, 2 ^ 24

-- Every world has these anyway, and without them a world's bytes are the same in every release.
local UNLISTED = check.set("parkour dig_wet build_wet crawl_wet")

local host = {}

local STANDARD = {}
for _, type in ipairs(standard) do
  STANDARD[type.name] = type.def
end

---@param world voxelpath.World
---@return string? bytes, string? message
function host.encode(world)
  local types, tags, capabilities = {}, {}, {}
  for _, entry in ipairs(world._types) do
    if type(entry.def) == "table" then
      types[#types + 1] = { name = entry.name, def = entry.def }
    elseif entry.def ~= STANDARD[entry.name] then
      types[#types + 1] = { name = entry.name, requires = entry.requires }
    end
  end
  if #types > MAX_TYPES then
    return nil, ("the world is past the limit of %d region types for a save"):format(MAX_TYPES)
  end
  for tag in pairs(world._tags) do
    tags[tag] = not world._numbers[tag] or nil
  end
  for name in pairs(world._capabilities) do
    capabilities[name] = not UNLISTED[name] or nil
  end
  local saved = { cell_size = world._units.cell_size, origin = world._units.origin, region_types = types }
  saved.tags, saved.capabilities = check.sorted_keys(tags), check.sorted_keys(capabilities)
  return SIGNATURE .. values.encode(saved)
end

--- Raises if it is damaged. A section that a host written in C has saved is ignored.
---@param bytes string
---@return voxelpath._SavedRules
function host.decode(bytes)
  local saved = bytes:sub(1, #SIGNATURE) == SIGNATURE and values.decode(bytes, #SIGNATURE + 1) or {}
  check.optional(check.number, saved.cell_size, "cell_size", 1e-9, 1e9)
  check.optional(check.position, saved.origin, "origin")
  return saved
end

--- Keeps the place of a type that was a function, so that an agent never goes without it unnoticed.
---@param name string
---@param requires string[]
---@return function
local function placeholder(name, requires)
  local defined = false
  return function()
    if defined then
      check.fail("region type '%s' was a function, which a save cannot hold; give it again in region_types", name)
    end
    defined = true
    return { requires = requires }
  end
end

--- Raises if anything is not as a script could have defined it.
---@param world voxelpath.World
---@param saved voxelpath._SavedRules
function host.apply(world, saved)
  for _, tag in ipairs(check.list(saved.tags or {}, "tags", MAX_NAMES)) do
    material.add_tags(world, { check.name(tag, "a tag") })
  end
  for _, name in ipairs(check.list(saved.capabilities or {}, "capabilities", MAX_NAMES)) do
    world:capability(name)
  end
  for _, entry in ipairs(check.list(saved.region_types or {}, "region_types", MAX_TYPES)) do
    check.type(entry, "table", "each of region_types")
    rules.define(world, entry.name, entry.def or placeholder(entry.name, entry.requires))
  end
end

return host
