local Land = require("bench.lib.land")
local measure = require("bench.lib.measure")
local report = require("bench.lib.report")
local terrain = require("bench.terrain")

-- The mainland touches both ends of this piece along z, so mirror images of it join into one land.
local MIN, LENGTH, COPIES = { -256, -48, -144 }, 400, 10
local TRIPS = 60
local SAME = { at_most = 1.3 }

local function large_world(land)
  local slices, area = {}, land.size[1] * land.size[2]
  for i = 1, LENGTH do
    slices[i] = land.data:sub((LENGTH - i) * area + 1, (LENGTH - i + 1) * area)
  end
  local world, mirrored = land:world(), table.concat(slices)
  local min, max = { unpack(land.min) }, { unpack(land.max) }
  for copy = 2, COPIES do
    min[3], max[3] = min[3] + LENGTH, max[3] + LENGTH
    world:set_area(min, max, copy % 2 == 0 and mirrored or land.data, land.palette)
  end
  local agent = world:agent({})
  agent:prepare(land.min, max)
  return agent
end

-- A mainland cell within 4 of the far or the near end of a copy.
local function at_end(land, copy, far)
  while true do
    local pos = land:position(land:mainland_node())
    local along = copy % 2 == 0 and land.max[3] - pos[3] or pos[3] - land.min[3]
    if far and along >= LENGTH - 4 or not far and along < 4 then
      return { pos[1], pos[2], land.min[3] + (copy - 1) * LENGTH + along }
    end
  end
end

local function crossing_time(land, agent, copies, count)
  local trips = {}
  for i = 1, 2 * count do
    trips[i] = { from = at_end(land, 1, false), to = at_end(land, copies, true) }
  end
  local find = measure.finder(agent)
  measure.each(find, trips, 1, count)
  local seconds = measure.each(find, trips, count + 1)
  for _, trip in ipairs(trips) do
    if not trip.path then
      report.trip_fault("no path: " .. trip.reason, trip)
    end
  end
  return seconds / count
end

local function run()
  local land = Land.read(terrain.JUNGLE, MIN)
  assert(land.size[3] == LENGTH)
  local small, large = land:warm(land:world()), large_world(land)
  local function compare(what, trips, work)
    local function side(agent)
      local find, world = measure.finder(agent), agent:world()
      return function()
        return measure.each(function(trip)
          work(trip, find, world)
        end, trips)
      end
    end
    report.figure(what .. ": time in a world 10 times as large", measure.ratio(5, side(large), side(small)), SAME)
  end
  compare("the same query", land:trips(128, 200), function(trip, find)
    find(trip)
  end)
  compare("the same edit and query", land:trips(12, 200), function(trip, find, world)
    local unblock = land:block(world, trip.to)
    find(trip)
    unblock()
    find(trip)
  end)
  local short, long = crossing_time(land, large, 1, TRIPS), crossing_time(land, large, COPIES, TRIPS)
  report.figure("4,000 cells: microseconds", 1e6 * long)
  report.figure("4,000 cells: time over that of 400 cells", long / short, { at_most = 15 })
end

return { title = "a larger world and a longer trip", run = run }
