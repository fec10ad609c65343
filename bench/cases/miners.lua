local Game = require("bench.lib.game")
local agents = require("bench.lib.agents")
local measure = require("bench.lib.measure")
local report = require("bench.lib.report")
local vp = require("voxelpath")

local FLAT = "flat A*"
local ERRANDS, COMPARED, ORES = 40, 10, 12

-- From the surface to a block of the ground that is 12 to 24 cells down, and up to 16 to each side.
local function errands_on(land)
  local whole, errands = land:world(), {}
  while #errands < ERRANDS do
    local from = land:position(land:mainland_node())
    local block = { from[1] + math.random(-16, 16), from[2] - math.random(12, 24), from[3] + math.random(-16, 16) }
    if whole:get(block) == "default:stone" then
      errands[#errands + 1] = { from = from, block = block, to = vp.goal.touch(block) }
    end
  end
  whole:close()
  return errands
end

local function time_to_only_ore(world, digger, errands)
  local find, spent = measure.finder(digger), 0
  world:material("ore", { solid = true, dig = 2 })
  for i = 1, ORES do
    local trip = { from = errands[i].from, to = vp.goal.material("ore", 40) }
    world:set(errands[i].block, "ore")
    spent = spent + measure.cpu(find, trip)
    world:set(errands[i].block, "default:stone")
    if errands[i].path and not trip.path then
      report.fault("a miner finds no way to the only ore")
    end
  end
  return spent / ORES
end

-- A ravine right across the land and through all its depth, in a world where nothing else is loaded.
local function time_at_ravine(game)
  local land, world = game.land, game:world()
  local middle = land.min[1] + math.floor(land.size[1] / 2)
  world:fill({ middle, land.min[2], land.min[3] }, { middle + 4, land.max[2], land.max[3] }, "air")
  local trip
  repeat
    trip = land:trips(32, 1)[1]
  until trip.from[1] < middle - 4 and trip.to[1] > middle + 8
  local seconds = measure.cpu(measure.finder(world:agent(agents.digger)), trip)
  if trip.path then
    report.trip_fault("a way across a ravine", trip)
  end
  world:close()
  return seconds
end

local function on_terrain(land)
  local game, trips = Game.new(land), land:trips(128, 60)
  local flat = measure.each(land:flat_finder(), trips) / #trips
  local world = game:world()
  local digger = game:warm(world, agents.digger)
  local ours, longest = Game.under_edits(digger, game:editor(world), trips)
  report.figure("a digger, 128 cells: microseconds", 1e6 * ours / #trips)
  report.figure("a digger, 128 cells: the longest, microseconds", 1e6 * longest)
  report.speedup("a digger, 128 cells", FLAT, flat * #trips / ours, 3)

  local errands = errands_on(land)
  ours = measure.each(measure.finder(digger), errands) / #errands
  report.figure("a miner to a buried block: microseconds", 1e6 * ours)
  report.figure("a miner to a buried block: in flat A* trips of 128 cells", ours / flat, { at_most = 0.5 })
  report.figure("to the nearest ore: in those trips", time_to_only_ore(world, digger, errands) / flat, { at_most = 1 })

  local of_digger = Game.cost_over_exact(digger, land:trips(48, 30))
  report.figure("a digger, 48 cells: cost over the exact search's, mean", of_digger, { at_most = 1.04 })
  local of_miner = Game.cost_over_exact(digger, { unpack(errands, 1, COMPARED) })
  report.figure("a miner: cost over the exact search's, mean", of_miner, { at_most = 1.04 })
  world:close()

  local snowy = Game.new(land, function()
    return Game.SNOW
  end)
  ours = snowy:first_queries(agents.builder, { unpack(trips, 1, 8) }) / 8
  report.figure("a builder's first query in snow: in flat A* trips of 128 cells", ours / flat, { at_most = 8 })
  report.figure("no way across a ravine, a digger's first query in snow: in those trips", time_at_ravine(snowy) / flat)
end

return { title = "diggers and builders in a streamed world that is being edited", on_terrain = on_terrain }
