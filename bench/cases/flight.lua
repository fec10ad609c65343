local agents = require("bench.lib.agents")
local ffi = require("ffi")
local measure = require("bench.lib.measure")
local peers = require("bench.lib.peers")
local report = require("bench.lib.report")
local vp = require("voxelpath")

-- The outermost cells stay blocked, as the flat search needs.
local SX, SY, SZ = 256, 160, 256
local blocked = ffi.new("uint8_t[?]", SX * SY * SZ, 1)

local function index(x, y, z)
  return x + SX * (y + SY * z)
end

-- Sets the cells within `reach` of a centre, on each axis, to what shape(dx, dy, dz) gives, unless that is nil.
local function carve(center, reach, shape)
  for z = math.max(1, center[3] - reach), math.min(SZ - 2, center[3] + reach) do
    for y = math.max(1, center[2] - reach), math.min(SY - 2, center[2] + reach) do
      for x = math.max(1, center[1] - reach), math.min(SX - 2, center[1] + reach) do
        blocked[index(x, y, z)] = shape(x - center[1], y - center[2], z - center[3]) or blocked[index(x, y, z)]
      end
    end
  end
end

local function any_cell(margin)
  return {
    math.random(margin, SX - 1 - margin),
    math.random(margin, SY - 1 - margin),
    math.random(margin, SZ - 1 - margin),
  }
end

-- Rocks, and hollow hulls with two hatches each, adrift in open space.
local function generate()
  carve({ 0, 0, 0 }, SX + SY + SZ, function()
    return 0
  end)
  for _ = 1, 150 do
    local radius = math.random(3, 14)
    carve(any_cell(1), radius, function(x, y, z)
      return x * x + y * y + z * z <= radius * radius and 1 or nil
    end)
  end
  for _ = 1, 16 do
    local half = math.random(10, 24)
    carve(any_cell(half + 2), half, function(x, y, z)
      local hatch = math.abs(y) <= 2 and math.abs(z) <= 2
      return math.max(math.abs(x), math.abs(y), math.abs(z)) == half and not hatch and 1 or 0
    end)
  end
end

-- A free cell beside a rock or a hull: a trip between cells anywhere in space would mostly be a straight line.
local function landing()
  while true do
    local cell = any_cell(3)
    local at, stride = index(unpack(cell)), ({ 1, SX, SX * SY })[math.random(3)]
    if blocked[at] == 0 and blocked[at - stride] + blocked[at + stride] > 0 then
      return cell
    end
  end
end

local function draw(count)
  local trips = {}
  for i = 1, count do
    trips[i] = { from = landing(), to = landing() }
  end
  return trips
end

-- The length of a path whose every move sweeps only free cells; nil if one does not.
local function length(trip)
  local total, x, y, z = 0, unpack(trip.from)
  for i = 2, #trip.path do
    local nx, ny, nz = trip.path:step(i)
    for corner = 0, 7 do
      if blocked[index(corner % 2 == 0 and x or nx, corner % 4 < 2 and y or ny, corner < 4 and z or nz)] == 1 then
        return nil
      end
    end
    local squared = (nx - x) ^ 2 + (ny - y) ^ 2 + (nz - z) ^ 2
    if squared > 3 then
      return nil
    end
    total, x, y, z = total + math.sqrt(squared), nx, ny, nz
  end
  return index(x, y, z) == index(unpack(trip.to)) and total or nil
end

local function run()
  generate()
  local world = vp.world({ materials = { rock = { solid = true } }, background = "void" })
  world:set_area({ 0, 0, 0 }, { SX - 1, SY - 1, SZ - 1 }, ffi.string(blocked, SX * SY * SZ), { [0] = "air", "rock" })
  local find, grid = measure.finder(world:agent(agents.flyer)), peers.fly_build(blocked, SX, SY, SZ)
  measure.each(find, draw(200))

  -- Sealed goals are left out: each would cost the flat search the whole volume.
  local trips, flat, ratios = {}, 0, {}
  for _, trip in ipairs(draw(100)) do
    local seconds, best = measure.cpu(peers.fly_search, grid, index(unpack(trip.from)), index(unpack(trip.to)))
    if best > 0 then
      trips[#trips + 1], trip.best, flat = trip, best, flat + seconds
    end
  end
  local ours = measure.each(find, trips)
  for _, trip in ipairs(trips) do
    local total = trip.path and length(trip) or report.trip_fault("no legal path", trip)
    ratios[#ratios + 1] = total and total / trip.best
  end
  report.figure("flight: microseconds", 1e6 * ours / #trips)
  report.speedup("flight", "flat A*", flat / ours, 20)
  report.figure("cost over the cheapest, mean", measure.mean(ratios), { at_most = 1.03 })
  report.figure("cost over the cheapest, p99", measure.percentile(ratios, 99), { at_most = 1.1 })
end

return { title = "a flyer among rocks and hulls, beside flat A*", run = run }
