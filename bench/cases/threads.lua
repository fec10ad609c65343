local measure = require("bench.lib.measure")
local peers = require("bench.lib.peers")
local report = require("bench.lib.report")

local TRIPS, ROUNDS = 1000, 3

-- With workers, the main thread only collects answers, so that it is not one more worker.
local function serve(agent, threads, trips)
  local world, jobs = agent:world(), {}
  for i, trip in ipairs(trips) do
    jobs[i] = agent:request(trip.from, trip.to)
  end
  while world:update(threads == 0 and 50 or 0) > 0 do
    peers.sleep_seconds(threads == 0 and 0 or 0.001)
  end
  return jobs
end

local function best_time(land, threads, trips)
  local world = land:world({ threads = threads })
  local agent, best = land:warm(world), math.huge
  for _ = 1, ROUNDS do
    local seconds, jobs = measure.wall(serve, agent, threads, trips)
    best = math.min(best, seconds)
    for i, trip in ipairs(trips) do
      local path = jobs[i]:result()
      trip.cost = trip.cost or path and path.cost
      if not path or path.cost ~= trip.cost then
        report.trip_fault(("no path or another one with %d threads"):format(threads), trip)
      end
    end
  end
  world:close()
  return best
end

local function on_terrain(land)
  local trips = land:trips(384, TRIPS)
  local none, one, two = best_time(land, 0, trips), best_time(land, 1, trips), best_time(land, 2, trips)
  report.speedup("two threads", "one", one / two, 1.6)
  report.speedup("two threads", "no threads", none / two)
end

return { title = "a batch of 384-cell trips as jobs", on_terrain = on_terrain }
