-- A tile game's server sends a unit's path to its players, and the rest of it to one who joins late.
local tiles = require("voxelpath.formats.tiles")
local wire = require("voxelpath.formats.wire")

local map = tiles.new({
  width = 32,
  depth = 32,
  heights = function(x, z) -- a lake in the middle
    return math.min(math.sqrt((x - 16) ^ 2 + (z - 16) ^ 2) / 2, 6)
  end,
  tile_size = 2,
  max_slope = 0.5,
  water_level = 3,
})
local soldier = map.world:agent({ can = { "walk" } })

local function describe(points)
  local first, last = points[1], points[#points]
  return ("%d points from (%g, %g) to (%g, %g)"):format(#points, first.x, first.z, last.x, last.z)
end

-- The server, when unit 42 is ordered across the map. The clients know the heights, so two axes are enough.
local path = assert(soldier:find(map:position(2, 16), map:position(30, 16)))
local order = wire.pack(42, path, { axes = "xz" })

-- Each client.
local message = assert(wire.unpack(order, { axes = "xz" }))
print(("unit %d, %d bytes: %s"):format(message.id, #order, describe(message.points)))

-- The server, when a player joins while the unit is halfway from step 10 to step 11.
local x1, y1, z1 = path:position(10)
local x2, y2, z2 = path:position(11)
local now = { (x1 + x2) / 2, (y1 + y2) / 2, (z1 + z2) / 2 }
local catch_up = wire.pack_rest(path, true, { axes = "xz", from = 11, position = now })

-- The late joiner.
local rest = assert(wire.unpack_rest(catch_up, { axes = "xz" }))
print(("late joiner, %s: %s"):format(rest.moving and "moving" or "still", describe(rest.points)))
