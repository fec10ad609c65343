local measure = require("bench.lib.measure")
local peers = require("bench.lib.peers")
local report = require("bench.lib.report")

local FLAT = "flat A*"
local BATCH = 50
local CLASSES = {
  { distance = 32, count = 400, flat = 6, detour = 3 },
  { distance = 128, count = 200, flat = 20, detour = 5 },
  { distance = 384, count = 100, flat = 50, detour = 6 },
}

-- Times each trip once on each side, in alternating batches. Detour knows no falls and simplifies outlines, so it is
-- compared only on the trips that it completes.
local function race(land, agent, detour, class)
  local flat, ours = land:flat_finder(), measure.finder(agent)
  local function theirs(trip)
    local p, q = peers.walk_cell(land.graph, trip.a), peers.walk_cell(land.graph, trip.b)
    return peers.detour_search(detour, p.x, p.y, p.z, q.x, q.y, q.z)
  end
  local trips, solved, rest = land:trips(class.distance, class.count), {}, {}
  for _, trip in ipairs(trips) do
    table.insert(theirs(trip) and solved or rest, trip)
  end
  local flat_time, our_time, detour_time = 0, 0, 0
  for first = 1, #solved, BATCH do
    local last = math.min(first + BATCH - 1, #solved)
    flat_time = flat_time + measure.each(flat, solved, first, last)
    our_time = our_time + measure.each(ours, solved, first, last)
    detour_time = detour_time + measure.each(theirs, solved, first, last)
  end
  local what, our_total = class.distance .. " cells", our_time + measure.each(ours, rest)
  report.figure(what .. ": microseconds", 1e6 * our_total / #trips)
  report.speedup(what, FLAT, (flat_time + measure.each(flat, rest)) / our_total, class.flat)
  if #solved >= 10 then
    report.speedup(what, "Detour", detour_time / our_time, class.detour)
  end
  return trips
end

local function queries(land, agent, detour)
  local ratios = {}
  for _, class in ipairs(CLASSES) do
    for _, trip in ipairs(race(land, agent, detour, class)) do
      ratios[#ratios + 1] = (land:checked_cost(trip) or trip.best) / trip.best
    end
  end
  report.figure("cost over the cheapest, mean", measure.mean(ratios), { at_most = 1.03 })
  report.figure("cost over the cheapest, p99", measure.percentile(ratios, 99), { at_most = 1.12 })
end

-- A few long detours dominate the mean of short trips; this is the typical one.
local function median(land, agent)
  local trips = land:trips(32, 201)
  local function median_time(work)
    local times = {}
    for i, trip in ipairs(trips) do
      times[i] = measure.cpu(work, trip)
    end
    return measure.percentile(times, 50)
  end
  report.speedup("32 cells, median", FLAT, median_time(land:flat_finder()) / median_time(measure.finder(agent)), 2)
end

local function exact(land, agent)
  local trips = land:trips(128, 60)
  local flat = measure.each(land:flat_finder(), trips)
  report.speedup("exact at 128 cells", FLAT, flat / measure.each(measure.finder(agent, { exact = true }), trips), 1)
  for _, trip in ipairs(trips) do
    if (land:checked_cost(trip) or 0) > trip.best * 1.001 then
      report.trip_fault("exact is not the cheapest", trip)
    end
  end
end

local function unreachable(land, agent)
  local trips = {}
  peers.walk_flood(land.graph, land.mainland[1], false, land.seen)
  while #trips < 1000 do
    local goal = land:any_node()
    trips[#trips + 1] = land.seen[goal] == 0 and land:trip(land:mainland_node(), goal) or nil
  end
  local flat = measure.each(land:flat_finder(), trips, 1, 5) / 5
  report.speedup("unreachable goal", FLAT, flat / (measure.each(measure.finder(agent), trips) / #trips), 5000)
  for _, trip in ipairs(trips) do
    if trip.reason ~= "unreachable" then
      report.trip_fault("not found unreachable", trip)
    end
  end
end

local function first_query(land)
  local ours, flat = 0, 0
  for _, trip in ipairs(land:trips(128, 12)) do
    local world = land:world()
    ours = ours + measure.cpu(measure.finder(world:agent({})), trip)
    flat = flat + measure.cpu(land:flat_finder(), trip)
    land:checked_cost(trip)
    world:close()
  end
  report.speedup("first query, unprepared", "a warm flat A*", flat / ours, 0.2)
end

-- Puts a block on a short path and asks again; then takes it away and asks again.
local function edits(land, world, agent, detour)
  local find = measure.finder(agent)
  local trips = land:trips(12, 200, function(trip)
    local path = assert(agent:find(trip.from, trip.to))
    local x, y, z = path:step(math.floor(#path / 2))
    trip.spot = { x, y, z }
    return #path <= 24
  end)
  local ours = measure.each(function(trip)
    local unblock = land:block(world, trip.spot)
    find(trip)
    unblock()
    find(trip)
  end, trips) / 2
  local tile = measure.each(function(trip)
    peers.detour_rebuild(detour, trip.spot[1] - land.min[1], trip.spot[3] - land.min[3])
  end, trips)
  for _, trip in ipairs(trips) do
    land:checked_cost(trip)
  end
  report.figure("edit and ask again: microseconds", 1e6 * ours / #trips)
  report.speedup("edit and ask again", "one Recast tile", tile / ours, 4)
end

-- Nothing that makes long trips fast may have to be rebuilt whole after an edit.
local function long_trips_under_edits(land, world, agent)
  local trips, find = land:trips(384, 40), measure.finder(agent)
  local flat = measure.each(land:flat_finder(), trips)
  local ours = measure.each(function(trip)
    local unblock = land:block(world)
    find(trip)
    unblock()
  end, trips)
  report.speedup("edit, then 384 cells", FLAT, flat / ours, 20)
end

local function on_terrain(land)
  local warm_up = land:trips(200, 300)
  local before = measure.settled_memory()
  local loading, world = measure.cpu(land.world, land)
  local agent = world:agent({})
  local preparing = measure.cpu(agent.prepare, agent, land.min, land.max)
  for _, trip in ipairs(warm_up) do
    agent:find(trip.from, trip.to)
  end
  local memory = measure.settled_memory() - before
  local recast, detour = measure.cpu(peers.detour_build, land.kinds, unpack(land.size))

  queries(land, agent, detour)
  median(land, agent)
  exact(land, agent)
  unreachable(land, agent)
  first_query(land)
  report.speedup("load and prepare", "Recast", recast / (loading + preparing), 3)
  edits(land, world, agent, detour)
  long_trips_under_edits(land, world, agent)
  report.figure("memory, cells included: bytes a cell", memory / #land.data, { at_most = 1 })
  world:close()
end

return {
  title = "the best case: a walker in a prepared world of cubes, beside flat A* and Recast/Detour",
  on_terrain = on_terrain,
}
