local hills = require("bench.lib.hills")
local measure = require("bench.lib.measure")
local peers = require("bench.lib.peers")
local report = require("bench.lib.report")

local JOBS = 500

-- Adds the milliseconds of each update(1) to `times`, until every trip has its path.
local function serve(world, def, trips, times)
  local agent, jobs = world:agent(def), {}
  for i, trip in ipairs(trips) do
    jobs[i] = agent:request(trip.from, trip.to)
  end
  repeat
    local cpu = peers.cpu_seconds()
    local seconds, left = measure.wall(world.update, world, 1)
    table.insert(times.cpu, 1000 * (peers.cpu_seconds() - cpu))
    table.insert(times.wall, 1000 * seconds)
  until left == 0
  for i, job in ipairs(jobs) do
    local path, reason = job:result()
    if not path then
      report.trip_fault("no path: " .. reason, trips[i])
    end
  end
  world:close()
end

local function summarise(what, times)
  report.figure(what .. ": p99 of update(1), milliseconds", measure.percentile(times.wall, 99), { at_most = 1.5 })
  -- Far below the figure above, this shows that the machine was busy.
  report.figure(what .. ": p99 in CPU time, milliseconds", measure.percentile(times.cpu, 99))
  report.figure(what .. ": longest call, milliseconds", measure.percentile(times.wall, 100))
end

local function on_terrain(land)
  local times = { wall = {}, cpu = {} }
  -- One batch may take too few calls to have a 99th percentile.
  repeat
    serve(land:world(), {}, land:trips_between(16, 384, JOBS), times)
  until #times.wall >= 1000
  summarise("unprepared", times)

  local trips = {}
  for n = 1, JOBS do
    local i, k = math.random(0, 7), math.random(0, 7)
    trips[n] = { from = hills.waypoint(i, k), to = hills.waypoint(i + 1, k + math.random(-1, 1)) }
  end
  times = { wall = {}, cpu = {} }
  serve(hills.world(), hills.AGENT, trips, times)
  summarise("unloaded, with a Lua loader", times)
end

return { title = "update(1) over 500 jobs", on_terrain = on_terrain }
