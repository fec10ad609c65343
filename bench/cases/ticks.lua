-- The longest update(1) in a streamed, edited and snowy world. Its time is that of the host's thread on the CPU, and
-- each scene counts with the best of three runs, so that a busy machine is not taken for a slow call.
local Game = require("bench.lib.game")
local agents = require("bench.lib.agents")
local peers = require("bench.lib.peers")
local report = require("bench.lib.report")
local vp = require("voxelpath")

local RUNS, MOST_TICKS = 3, 20000
local DIGGER = { height = 1.75, can = { "walk", "fall", "dig" } }
local ALL_ROUNDER = { height = 1.75, can = { "walk", "fall", "wade", "swim", "climb", "door", "dig", "build" } }

local function milliseconds(work, ...)
  local start = peers.thread_seconds()
  local result = work(...)
  return 1000 * (peers.thread_seconds() - start), result
end

local function middle_of(land)
  return land.min[1] + land.size[1] / 2
end

local function cut_in_two(world, land)
  world:fill({ middle_of(land), land.min[2], land.min[3] }, { middle_of(land), land.max[2], land.max[3] }, "void")
end

local function requests(agent, trips, options)
  local jobs = {}
  for i, trip in ipairs(trips) do
    jobs[i] = agent:request(trip.from, trip.to, options)
  end
  return jobs
end

-- Each starts some work in a world, and gives what must be kept from the collector.
local SCENES = {
  {
    "a digger with no way",
    function(world, land, trips)
      cut_in_two(world, land)
      return requests(world:agent(DIGGER), { trips.across }, { max_work = 2e5 })
    end,
  },
  {
    "a walker with no way, for a partial path",
    function(world, land, trips)
      cut_in_two(world, land)
      return requests(world:agent(Game.WALKER), { trips.across }, { partial = true })
    end,
  },
  {
    "eight capabilities",
    function(world, _, trips)
      return requests(world:agent(ALL_ROUNDER), trips.short)
    end,
  },
  {
    "miners",
    function(world, _, trips)
      local agent, jobs = world:agent(DIGGER), {}
      for i, trip in ipairs(trips.short) do
        jobs[i] = agent:request(trip.from, { trip.to[1], trip.to[2] - 12, trip.to[3] })
      end
      return jobs
    end,
  },
  {
    "villagers on long trips",
    function(world, _, trips)
      return requests(world:agent(agents.villager), trips.long)
    end,
  },
  {
    "flyers on long trips",
    function(world, _, trips)
      return requests(world:agent(agents.flyer), trips.long)
    end,
  },
  {
    "a flyer's field",
    function(world, _, trips)
      local field = world:agent(agents.flyer):field({ trips.across.from }, { jobs = true, max_cost = 48 })
      field:next(trips.across.to)
      return { field }
    end,
  },
}

local function longest_update(game, threads, start, trips)
  local world = game:world(threads)
  local kept, edit, longest = start(world, game.land, trips), game:editor(world), 0
  for _ = 1, MOST_TICKS do
    edit(trips.across.from)
    local time, left = milliseconds(world.update, world, 1)
    longest = math.max(longest, time)
    if left == 0 then
      world:close()
      return longest, kept
    end
  end
  report.fault("the jobs never ended")
  return longest
end

local function best_of_runs(work, ...)
  local best = math.huge
  for _ = 1, RUNS do
    collectgarbage()
    best = math.min(best, (work(...)))
  end
  return best
end

local function making(def)
  local world = vp.world()
  local time = milliseconds(world.agent, world, def)
  world:close()
  return time
end

local function on_terrain(land)
  local game = Game.new(land, function()
    return Game.SNOW
  end)
  local trips = { short = land:trips(32, 8), long = land:trips(200, 20) }
  repeat
    trips.across = land:trips(32, 1)[1]
  until (trips.across.from[1] - middle_of(land)) * (trips.across.to[1] - middle_of(land)) < -4

  local with_a_thread = 0
  for _, scene in ipairs(SCENES) do
    local label = scene[1] .. ": longest update(1), milliseconds"
    report.figure(label, best_of_runs(longest_update, game, 0, scene[2], trips), { at_most = 2.5 })
    with_a_thread = math.max(with_a_thread, best_of_runs(longest_update, game, 1, scene[2], trips))
  end
  report.figure("the longest of all these with a worker thread, milliseconds", with_a_thread, { at_most = 2.5 })
  report.figure("making a villager, milliseconds", best_of_runs(making, agents.villager), { at_most = 5 })
  report.figure("making an agent with eight capabilities, milliseconds", best_of_runs(making, ALL_ROUNDER))
end

return { title = "the longest update(1), streamed, edited and in snow", on_terrain = on_terrain }
