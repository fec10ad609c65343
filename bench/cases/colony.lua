local agents = require("bench.lib.agents")
local measure = require("bench.lib.measure")
local report = require("bench.lib.report")

local KINDS = { "walker", "amphibian", "flyer", "digger" }
local NPCS, TICKS_A_SECOND, SECONDS_BETWEEN_ASKING, EDITS_A_SECOND = 1000, 20, 2, 50
local WARM_UP_TICKS, TICKS = 40, 500
-- A run that has taken this many seconds is far over its target, and ends as soon as it has a 99th percentile.
local PATIENCE, LEAST_TICKS = 15, 100
local ASKS_A_TICK = NPCS / SECONDS_BETWEEN_ASKING / TICKS_A_SECOND
local TICK_MS = 1000 / TICKS_A_SECOND
local STANDING_BLOCKS = 200

-- Returns a function that makes the edits due by a tick: blocks are put on the mainland, and the oldest taken away.
local function editor(land, world)
  local made, oldest, newest, undo = 0, 1, 0, {}
  return function(tick)
    while made < tick * EDITS_A_SECOND / TICKS_A_SECOND do
      if newest - oldest >= STANDING_BLOCKS then
        undo[oldest]()
        oldest = oldest + 1
      else
        newest = newest + 1
        undo[newest] = land:block(world)
      end
      made = made + 1
    end
  end
end

local function on_terrain(land)
  local world, finders = land:world(), {}
  for i, name in ipairs(KINDS) do
    finders[i] = measure.finder(land:warm(world, agents[name], {}))
  end
  local trips = land:trips_between(8, 64, ASKS_A_TICK * (WARM_UP_TICKS + TICKS))
  local edit, times, spent, asked, found = editor(land, world), {}, { 0, 0, 0, 0 }, 0, 0
  local function play(tick)
    edit(tick)
    for _ = 1, ASKS_A_TICK do
      asked = asked + 1
      local kind, trip = asked % #KINDS + 1, trips[asked]
      spent[kind] = spent[kind] + measure.cpu(finders[kind], trip)
      found, trip.path = found + (trip.path and 1 or 0), nil
    end
  end
  local elapsed = 0
  for tick = 1, WARM_UP_TICKS + TICKS do
    local seconds = measure.cpu(play, tick)
    times[#times + 1] = tick > WARM_UP_TICKS and 1000 * seconds or nil
    elapsed = elapsed + seconds
    if elapsed > PATIENCE and #times >= LEAST_TICKS then
      break
    end
  end
  report.figure("a tick, mean: milliseconds", measure.mean(times))
  report.figure("a tick, p99: milliseconds", measure.percentile(times, 99), { at_most = TICK_MS / 10 })
  report.figure("a tick, the longest: milliseconds", measure.percentile(times, 100))
  for kind, name in ipairs(KINDS) do
    report.figure(name .. ", a query: microseconds", 1e6 * spent[kind] * #KINDS / asked)
  end
  report.figure("ticks measured", #times)
  report.figure("share of queries that found a path", found / asked)
  world:close()
end

return { title = "1,000 NPCs of four kinds, each asking every 2 s, with 50 edits a second", on_terrain = on_terrain }
