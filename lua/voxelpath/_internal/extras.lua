-- The options by which one query sees the world otherwise than the rest do. Few queries have any, so a record keeps
-- them in one table. Repairs and followers' searches pass that on.
local check = require("voxelpath._internal.check")
local core = require("voxelpath.core")
local material = require("voxelpath._internal.material")
local merged = require("voxelpath._internal.merged")

---@class voxelpath.Avoided
---@field center voxelpath.Position
---@field radius number
---@field cost number how many times as much a move costs that ends within the radius; at least 1

--- It is shared, and so never changed.
---@class voxelpath._Extras
---@field assume table[]? positions, each with the number of its `material`
---@field avoid table[]? positions, each with its `radius` and `cost`
---@field no_load boolean?
---@field round_trip boolean?
---@field eye_height number?

local SPHERE_FIELDS = check.set("center radius cost")
local LARGEST = 1e300

local extras = {}

---@param given any
---@param what string
---@param world voxelpath.World
---@return table[]
local function read_assume(given, what, world)
  local cells = check.list(given, what, core.limits.listed_cells)
  for i, pair in ipairs(cells) do
    if type(pair) ~= "table" or type(rawget(pair, 1)) ~= "table" then
      check.fail("assume[%d] must be {pos, material}; assume is a list of such pairs", i)
    end
    local cell = check.position(rawget(pair, 1), "each position in assume") --[[@as table]]
    cell.material = material.number(world, rawget(pair, 2), what)
    cells[i] = cell
  end
  return cells
end

---@param given any
---@param what string
---@return table[]
local function read_avoid(given, what)
  local spheres = check.list(given, what, core.limits.avoided)
  for i, fields in ipairs(spheres) do
    check.fields(fields, SPHERE_FIELDS, "each of avoid", "field")
    local sphere = check.position(fields.center, "each center in avoid") --[[@as table]]
    sphere.radius = check.number(fields.radius, "each radius in avoid", 0, LARGEST)
    sphere.cost = check.number(fields.cost, "each cost in avoid", 1, core.limits.cost)
    spheres[i] = sphere
  end
  return spheres
end

--- Nil if the options have none of them. One that is turned off is kept, so that it is not inherited.
---@param world voxelpath.World
---@param options table
---@param eye_height number? if a goal needs it
---@return voxelpath._Extras?
function extras.read(world, options, eye_height)
  if options.assume == nil and options.avoid == nil and options.load == nil and options.round_trip == nil then
    return eye_height and { eye_height = eye_height }
  end
  local read = {
    assume = check.optional(read_assume, options.assume, "assume", world),
    avoid = check.optional(read_avoid, options.avoid, "avoid"),
    round_trip = check.flag(options.round_trip, "round_trip"),
    eye_height = eye_height,
  }
  if check.flag(options.load, "load") ~= nil then
    read.no_load = not options.load
  end
  return read
end

--- Those of a path's query, and over them those of a later search for the same NPC.
---@param earlier voxelpath._Extras?
---@param own voxelpath._Extras?
---@return voxelpath._Extras?
function extras.inherit(earlier, own)
  return earlier and own and merged(earlier, own) or earlier or own
end

--- A copy with one of them turned off.
---@param given voxelpath._Extras
---@param name string
---@return voxelpath._Extras
function extras.without(given, name)
  return merged(given, { [name] = false })
end

return extras
