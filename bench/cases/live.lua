-- Flat A* keeps its precomputed graph of the bare, unedited land throughout.
local Game = require("bench.lib.game")
local agents = require("bench.lib.agents")
local ffi = require("ffi")
local measure = require("bench.lib.measure")
local peers = require("bench.lib.peers")
local report = require("bench.lib.report")
local vp = require("voxelpath")

local FLAT = "flat A*"
local BARRED = 2 -- a cell of flat A*'s that is neither floor nor air

local function race(game, what, agent, edit, trips, target, options)
  local flat = measure.each(game.land:flat_finder(), trips)
  local ours, longest = Game.under_edits(agent, edit, trips, options)
  report.figure(what .. ": microseconds", 1e6 * ours / #trips)
  report.figure(what .. ": the longest, microseconds", 1e6 * longest)
  report.speedup(what, FLAT, flat / ours, target)
end

-- What a careful mod passes. None of these rules out the best path.
local function limits(trip)
  return ({ { max_cost = 2 * trip.best }, { partial = true }, { max_work = 1e6 } })[trip.a % 3 + 1]
end

local function on_bare_land(game)
  local land, world = game.land, game:world()
  local walker, edit = game:warm(world, Game.WALKER), game:editor(world)
  race(game, "live, 32 cells", walker, edit, land:trips(32, 400), 5)
  race(game, "live, 128 cells", walker, edit, land:trips(128, 200), 16)
  race(game, "live, 384 cells", walker, edit, land:trips(384, 100), 50)
  race(game, "live, 128 cells with limits", walker, edit, land:trips(128, 150), 15, limits)
  race(game, "live, a villager", game:warm(world, agents.villager), edit, land:trips(128, 150), 10)
  world:close()
end

local function in_snow(game)
  local world = game:world()
  local walker = game:warm(world, Game.WALKER)
  local excess = Game.cost_over_exact(walker, game.land:trips(128, 40))
  race(game, "live, 128 cells in snow", walker, game:editor(world), game.land:trips(128, 200), 14)
  report.figure("in snow: cost over the cheapest, mean", excess, { at_most = 1.03 })
  world:close()
end

local function first_query(game, what, target)
  local trips = game.land:trips(128, 20)
  local ours = game:first_queries(Game.WALKER, trips)
  report.figure(what .. ": milliseconds", 1e3 * ours / #trips)
  report.speedup(what, "a warm flat A*", measure.each(game.land:flat_finder(), trips) / ours, target)
end

-- Things that a game has in its world, and that should cost a trip little when it does not use them.
local function features(game)
  local land = game.land
  local function best_time(trips, set_up)
    local world = game:world()
    set_up(world)
    local walker = game:warm(world, Game.WALKER)
    local find, best = measure.finder(walker), math.huge
    for _ = 1, 4 do
      best = math.min(best, measure.each(find, trips))
    end
    if Game.cost_over_exact(walker, { unpack(trips, 1, 25) }) > 1.06 then
      report.fault("paths pass up a teleporter or a nearer goal")
    end
    world:close()
    return best
  end

  local trips, choices = land:trips(128, 100), {}
  for i, trip in ipairs(trips) do
    local goals = { trip.to }
    for other = 1, 3 do
      goals[#goals + 1] = trips[(i + other) % #trips + 1].to
    end
    choices[i] = { from = trip.from, to = vp.goal.any(goals) }
  end
  local function nothing() end
  local plain = best_time(trips, nothing)

  local with_road = best_time(trips, function(world)
    world:material("road", { solid = true, cost = 0.3 })
  end)
  local with_links = best_time(trips, function(world)
    for _ = 1, 100 do
      world:link(land:position(land:mainland_node()), land:position(land:mainland_node()), { both_ways = true })
    end
  end)
  report.figure("a cheap material that is not placed: times as slow", with_road / plain, { at_most = 1.1 })
  report.figure("100 teleporters: times as slow", with_links / plain, { at_most = 2 })
  report.figure("the nearest of 4 goals: times as slow", best_time(choices, nothing) / plain, { at_most = 2 })
end

local function flat_time_across(land, wall, trips)
  local kinds = ffi.new("uint8_t[?]", #land.data)
  ffi.copy(kinds, land.kinds, #land.data)
  for row = 0, land.size[2] * land.size[3] - 1 do
    kinds[wall - land.min[1] + land.size[1] * row] = BARRED
  end
  local graph = peers.walk_build(kinds, unpack(land.size))
  local function node(pos)
    return peers.walk_node(graph, pos[1] - land.min[1], pos[2] - land.min[2], pos[3] - land.min[3])
  end
  local seconds = measure.each(function(trip)
    peers.walk_search(graph, node(trip.from), node(trip.to))
  end, trips)
  peers.walk_free(graph)
  return seconds / #trips
end

-- A wall runs right across the land, so that neither side is small, and an edit comes before each question.
local function across_a_wall(game)
  local land, world = game.land, game:world()
  local wall = land.min[1] + land.size[1] / 2
  world:fill({ wall, land.min[2], land.min[3] }, { wall, land.max[2], land.max[3] }, "void")
  local walker, edit = world:agent(Game.WALKER), game:editor(world)
  local trips = land:trips(128, 120, function(trip)
    return (trip.from[1] - wall) * (trip.to[1] - wall) < 0
  end)
  local function ask(trip)
    edit(trip.from)
    if walker:find(trip.from, trip.to) then
      report.trip_fault("through the wall", trip)
    end
  end
  measure.each(ask, trips, 1, 20)
  local ours = measure.each(ask, trips, 21) / (#trips - 20)
  world:close()
  report.figure("live, an unreachable goal: microseconds", 1e6 * ours)
  report.speedup("live, an unreachable goal", FLAT, flat_time_across(land, wall, { unpack(trips, 21, 30) }) / ours, 200)
end

-- A game's mobs differ a little in size and in how far they fall, mostly in ways that the land cannot tell apart.
local function many_agents(game)
  local world, trips, times, kept = game:world(), game.land:trips(64, 10), {}, {}
  measure.each(measure.finder(world:agent({ height = 3, width = 3 })), trips) -- loads the cells
  for _, fall in ipairs({ 3, 4 }) do
    for _, height in ipairs({ 1.75, 1.7, 1.6, 1.5, 1.4, 1.3, 1.2, 0.7, 0.6, 0.5, 0.4, 0.3 }) do
      times[#times + 1] = measure.cpu(function()
        kept[#kept + 1] = world:agent({ height = height, width = 0.6, fall = fall })
        measure.each(measure.finder(kept[#kept]), trips)
      end)
    end
  end
  world:close()
  local ratio = #times * measure.mean(times) / times[1]
  report.figure("24 sizes of agent in snow: first queries over one's", ratio, { at_most = 5 })
end

local function on_terrain(land)
  local bare = Game.new(land)
  local snowy = Game.new(land, function()
    return Game.SNOW
  end)
  on_bare_land(bare)
  in_snow(snowy)
  across_a_wall(bare)
  first_query(bare, "first query, with loading", 0.5)
  first_query(snowy, "first query in snow", 0.33)
  features(bare)
  many_agents(snowy)
end

return { title = "a game's conditions: streamed under a budget, and edited all the time", on_terrain = on_terrain }
