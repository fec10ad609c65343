local agents = require("bench.lib.agents")
local measure = require("bench.lib.measure")
local report = require("bench.lib.report")

local TRIPS, WARM_UP = 30, 100
local EXACT = { exact = true, max_work = 2 ^ 40 }
local KINDS =
  { { "amphibian", 1.05 }, { "flyer", 1.05 }, { "2-wide walker", 1.05 }, { "digger", 1.1 }, { "builder", 1.1 } }

local function compare(land, name, cost_limit)
  local world = land:world()
  local agent = land:warm(world, agents[name], land:trips(128, WARM_UP))
  -- Every other kind can go wherever the walker that the trips are drawn for can, but a wide one cannot.
  local trips = land:trips(128, TRIPS, agents[name].width and function(trip)
    return agent:reachable(trip.from, trip.to)
  end)
  local ours = measure.each(measure.finder(agent), trips)
  local exact = measure.each(measure.finder(agent, EXACT, "cheapest"), trips)
  local ratios = {}
  for _, trip in ipairs(trips) do
    if trip.path and trip.cheapest and trip.path:valid() then
      ratios[#ratios + 1] = trip.path.cost / trip.cheapest.cost
    else
      report.trip_fault(("no valid %spath for the %s"):format(trip.cheapest and "" or "exact ", name), trip)
    end
  end
  report.figure(name .. ": microseconds", 1e6 * ours / #trips)
  report.speedup(name, "its exact search", exact / ours, 5)
  report.figure(name .. ": cost over the exact search's, mean", measure.mean(ratios), { at_most = cost_limit })
  world:close()
end

return {
  title = "each kind of agent on 128-cell trips, beside its own exact search",
  on_terrain = function(land)
    for _, kind in ipairs(KINDS) do
      compare(land, unpack(kind))
    end
  end,
}
