-- A world from a height map. Cell y = 0 starts at the water's surface, so water always fills whole cells.
local fault = require("voxelpath.formats._fault")
local grid = require("voxelpath.formats._grid")
local limits = require("voxelpath.formats._limits")
local source = require("voxelpath.formats._tile_source")
local vp = require("voxelpath")
local pairs = require("voxelpath._internal.keys").pairs

---@class voxelpath.TileOptions
---@field heights number[][]|number[]|string|fun(x: integer, z: integer): number
---@field walkable? table|string|fun(x: integer, z: integer): boolean|number
---@field width? integer
---@field depth? integer
---@field tile_size? number
---@field height_scale? number
---@field max_slope? number
---@field water_level? number
---@field world? table

local tiles = {}

local SIXTEENTHS = 16 -- in a cell's height
local STEEPEST = 64
local HIGHEST = 2 ^ 24 -- cells from the water level
local MAP = "table or string or function"
local OPTIONS = { heights = MAP, walkable = MAP, world = "table" }
for name in ("width depth tile_size height_scale max_slope water_level"):gmatch("%S+") do
  OPTIONS[name] = "number"
end

-- Values below SIXTEENTHS are ground of that height. Nobody stands on a hazard, so nobody climbs onto `unwalkable`.
local GROUND, WATER, UNWALKABLE = SIXTEENTHS, SIXTEENTHS + 1, SIXTEENTHS + 2
local PALETTE = { [0] = "air", [GROUND] = "ground", [WATER] = "water", [UNWALKABLE] = "unwalkable" }
local MATERIALS = { ground = { solid = true }, water = { liquid = true }, unwalkable = { solid = true, hazard = true } }
for height = 1, SIXTEENTHS - 1 do
  PALETTE[height] = "ground_" .. height
  MATERIALS[PALETTE[height]] = { solid = true, boxes = { { -0.5, -0.5, -0.5, 0.5, height / SIXTEENTHS - 0.5, 0.5 } } }
end

---@class voxelpath.TileMap
---@field world voxelpath.World
---@field width integer
---@field depth integer
---@field package _surface integer[] each tile's height in sixteenths of a cell; under water, a whole number of cells
---@field package _unwalkable table<integer, boolean>
---@field package _has_water boolean
---@field package _units { base: number, tile_size: number, scale: number } of the heights
---@field package _low number in cells, the least height that a tile has had
---@field package _high number and the greatest, or that of the water
local TileMap = {}

local function number_in(options, name, default, low, high)
  local value = options[name] or default
  if not (fault.is_finite(value) and value >= low and value <= high) then
    fault.misuse("%s must be a number from %g to %g, not %s", name, low, high, fault.quote(value))
  end
  return value
end

-- Above the water level.
local function in_cells(map, height, what, x, z)
  local units = map._units
  local cells = type(height) == "number" and (height * units.scale - units.base) / units.tile_size or math.huge
  if not fault.is_finite(cells) or math.abs(cells) > HIGHEST then
    fault.misuse("%s at tile %d, %d must be a number within 2^24 tiles, not %s", what, x, z, fault.quote(height))
  end
  return cells
end

local function surface_of(map, cells)
  local under_water = map._has_water and cells < 0
  return under_water and math.floor(cells) * SIXTEENTHS or math.floor(cells * SIXTEENTHS + 0.5)
end

local function set_range(map, low, high)
  if (high - low) * map.width * map.depth > limits.tile_cells then
    fault.misuse(
      "the tiles times their range of heights and water are over the limit of %d (tile_cells)",
      limits.tile_cells
    )
  end
  map._low, map._high = low, high
end

local function sample(map, options)
  local heights = source.sampler(options.heights, "heights", map.width, map.depth)
  local walkable = options.walkable and source.walkable(options.walkable, map.width, map.depth)
  local low, high = math.huge, map._has_water and 0 or -math.huge
  for z = 0, map.depth - 1 do
    for x = 0, map.width - 1 do
      local cells, tile = in_cells(map, heights(x, z), "heights", x, z), 1 + x + map.width * z
      map._surface[tile] = surface_of(map, cells)
      map._unwalkable[tile] = walkable and not walkable(x, z) or nil
      low, high = math.min(low, cells), math.max(high, cells)
    end
  end
  set_range(map, low, high)
end

-- The lowest layer of the world, which is ground under every tile.
local function bottom_of(map)
  return math.floor(map._low) - 1
end

-- The lowest and highest cell of a tile that is neither whole ground nor always air.
local function span(map, tile)
  local lowest = math.floor(map._surface[tile] / SIXTEENTHS)
  return lowest, map._has_water and math.max(lowest, -1) or lowest
end

local function value_at(map, tile, y)
  local lowest, highest = span(map, tile)
  if y < lowest or y > highest then
    return y < lowest and GROUND or 0
  elseif map._unwalkable[tile] then
    return UNWALKABLE
  end
  return map._has_water and y < 0 and WATER or map._surface[tile] % SIXTEENTHS
end

local function write_cells(map, min, max)
  local world, values, count = map.world, {}, 0
  for z = min[3], max[3] do
    for y = min[2], max[2] do
      for x = min[1], max[1] do
        count = count + 1
        values[count] = value_at(map, 1 + x + map.width * z, y)
      end
    end
  end
  world:set_area(grid.position(world, min), grid.position(world, max), values, PALETTE)
end

-- Writes the tiles of a rectangle, a chunk at a time, and returns the lowest y that it wrote.
local function write_tiles(map, x1, z1, x2, z2)
  local low, high = math.huge, -math.huge
  for z = z1, z2 do
    for x = x1, x2 do
      local lowest, highest = span(map, 1 + x + map.width * z)
      low, high = math.min(low, lowest), math.max(high, highest)
    end
  end
  for min, max in grid.pieces({ x1, low, z1 }, { x2, high, z2 }) do
    write_cells(map, min, max)
  end
  return low
end

local function write_all(map, bottom)
  for min, max in grid.pieces({ 0, bottom, 0 }, { map.width - 1, bottom, map.depth - 1 }) do
    max[2] = write_tiles(map, min[1], min[3], max[1], max[3]) - 1
    map.world:fill(grid.position(map.world, min), grid.position(map.world, max), "ground")
  end
end

-- As tables, these types hold for every agent and are saved with the world. A swimmer's feet are a cell under the
-- surface, so a bank is that much further up.
local function set_slope(world, slope)
  local step = math.ceil(slope * SIXTEENTHS) / SIXTEENTHS
  for name, jump in pairs({ walk = 0, wade = step + 1, swim = step + 1, dive = step + 1 }) do
    local fields = { height = 2, width = 1, step = step, jump = jump, fall = 0, plunge = 0, can = { [name] = true } }
    world:region_type(name, vp.region_types[name](fields))
  end
end

local function tile_at(map, x, z)
  for _, check in ipairs({ { "x", x, map.width }, { "z", z, map.depth } }) do
    local name, value, count = check[1], check[2], check[3]
    if type(value) ~= "number" or value % 1 ~= 0 or value < 0 or value >= count then
      fault.misuse("%s must be a whole number from 0 to %d, not %s", name, count - 1, fault.quote(value))
    end
  end
  return 1 + x + map.width * z
end

--- Where an agent is on a tile: on its ground, or at the surface of its water.
---@param x integer
---@param z integer
---@return { x: number, y: number, z: number }
function TileMap:position(x, z)
  local _, y = span(self, tile_at(self, x, z))
  return grid.position(self.world, { x, y, z })
end

--- Whether a tile is dry, and the walkability map allows it; whatever the slope.
---@param x integer
---@param z integer
---@return boolean
function TileMap:walkable(x, z)
  local tile = tile_at(self, x, z)
  return not (self._unwalkable[tile] or self._has_water and self._surface[tile] < 0)
end

--- Raises or lowers a tile. Water floods it, or drains from it.
---@param x integer
---@param z integer
---@param height number as in the map's `heights`
function TileMap:set_height(x, z, height)
  local tile = tile_at(self, x, z)
  local cells, old_bottom = in_cells(self, height, "the height", x, z), bottom_of(self)
  set_range(self, math.min(self._low, cells), math.max(self._high, cells))
  if bottom_of(self) < old_bottom then
    local min, max = { 0, bottom_of(self), 0 }, { self.width - 1, old_bottom, self.depth - 1 }
    self.world:fill(grid.position(self.world, min), grid.position(self.world, max), "ground")
  end
  local old_lowest, old_highest = span(self, tile)
  self._surface[tile] = surface_of(self, cells)
  local lowest, highest = span(self, tile)
  write_cells(self, { x, math.min(lowest, old_lowest), z }, { x, math.max(highest, old_highest), z })
end

---@param x integer
---@param z integer
---@param walkable boolean
function TileMap:set_walkable(x, z, walkable)
  fault.expect("walkable", walkable, "boolean")
  self._unwalkable[tile_at(self, x, z)] = not walkable or nil
  write_tiles(self, x, z, x, z)
end

local METATABLE = { __index = fault.guard(TileMap) }

---@param options voxelpath.TileOptions
---@return voxelpath.TileMap
function tiles.new(options)
  options = fault.options(options, OPTIONS)
  fault.expect("heights", options.heights, MAP)
  if options.world and (options.world.cell_size or options.world.origin) then
    fault.misuse("a tile map sets its world's cell_size and origin; give tile_size")
  end
  local slope = number_in(options, "max_slope", 1, 0, STEEPEST)
  local size, base = number_in(options, "tile_size", 1, 1e-6, 1e6), number_in(options, "water_level", 0, -1e9, 1e9)
  local map = setmetatable({ _surface = {}, _unwalkable = {}, _has_water = options.water_level ~= nil }, METATABLE)
  map.width, map.depth = source.size(options)
  map._units = { base = base, tile_size = size, scale = number_in(options, "height_scale", 1, -1e9, 1e9) + 0.0 }
  sample(map, options)
  local own = { materials = MATERIALS, cell_size = size, origin = { 0, base + size / 2, 0 } }
  grid.build(own, options.world, function(world)
    map.world = world
    set_slope(world, slope)
    return write_all(map, bottom_of(map))
  end)
  return map
end

return fault.guard(tiles)
