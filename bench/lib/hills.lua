-- An endless generated world of hills, lakes, trees and walls. It repeats along x every PERIOD cells.
local bit = require("bit")
local ffi = require("ffi")
local vp = require("voxelpath")

local hills = { PERIOD = 46080, WAYPOINT = 128, loads = 0 }

local AIR, STONE, SOIL, WATER, WOOD = 0, 1, 2, 3, 4
local PALETTE = { [AIR] = "air", [STONE] = "stone", [SOIL] = "soil", [WATER] = "water", [WOOD] = "wood" }
local MATERIALS =
  { stone = { solid = true }, soil = { solid = true }, water = { liquid = true }, wood = { solid = true } }
local SEA, HIGHEST = 7, 32

hills.AGENT = { can = { "walk", "fall", "wade", "swim" } }

-- From 0 to 1. The products stay below 2^53, so they are exact.
local function hash(x, z, salt)
  local h = bit.tobit(x % hills.PERIOD * 374761 + z * 668265 + salt * 97531)
  h = bit.tobit(bit.bxor(h, bit.rshift(h, 13)) * 1274127)
  h = bit.tobit(bit.bxor(h, bit.rshift(h, 16)) * 1597335)
  return bit.rshift(h, 8) / 2 ^ 24
end

local function noise(x, z, scale)
  local u, v = x % scale, z % scale
  x, z, u, v = x - u, z - v, u / scale, v / scale
  local near = hash(x, z, scale) * (1 - u) + hash(x + scale, z, scale) * u
  local far = hash(x, z + scale, scale) * (1 - u) + hash(x + scale, z + scale, scale) * u
  return near * (1 - v) + far * v
end

local function ground(x, z)
  return math.floor(18 * noise(x, z, 64) + 6 * noise(x, z, 16))
end

-- How high a tree or a wall stands here. Every waypoint is in a clearing.
local function obstacle(x, z)
  if (x + 2) % hills.WAYPOINT <= 4 and (z + 2) % hills.WAYPOINT <= 4 then
    return 0
  elseif x % 32 == 16 and hash(x, z - z % 24, 1) < 0.5 then
    return 4
  end
  return hash(x, z, 2) < 0.04 and 6 or 0
end

local cells = ffi.new("uint8_t[4096]")

local function fill_column(first, x, bottom, z)
  local level = ground(x, z)
  local top = level + obstacle(x, z)
  for y = bottom, bottom + 15 do
    cells[first + 16 * (y - bottom)] = y < level - 2 and STONE
      or y <= level and SOIL
      or y <= top and WOOD
      or y <= SEA and WATER
      or AIR
  end
end

local function load(world, min, max)
  hills.loads = hills.loads + 1
  if min.y >= HIGHEST or max.y < 0 then
    return world:fill(min, max, max.y < 0 and "stone" or "air")
  end
  for z = 0, 15 do
    for x = 0, 15 do
      fill_column(x + 256 * z, min.x + x, min.y, min.z + z)
    end
  end
  world:set_area(min, max, ffi.string(cells, 4096), PALETTE)
end

function hills.world(memory)
  return vp.world({ materials = MATERIALS, load = load, memory = memory })
end

-- Where the agent stands or floats at the waypoint (i, k).
function hills.waypoint(i, k)
  local x, z = i * hills.WAYPOINT, k * hills.WAYPOINT
  return { x, math.max(ground(x, z) + 1, SEA), z }
end

return hills
