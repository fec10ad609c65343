local measure = require("bench.lib.measure")
local report = require("bench.lib.report")

local NPCS, CHASES, ROUNDS = 200, 5, 60
-- The horde is spread over nearly all that the field covers.
local REACH, FARTHEST, DRIFT = 128, 112, 24

local function horde(land, field)
  local npcs = {}
  while #npcs < NPCS do
    local pos = land:position(land:mainland_node())
    npcs[#npcs + 1] = (field:cost(pos) or math.huge) <= FARTHEST and { from = pos } or nil
  end
  return npcs
end

-- Each round, the target takes a step and every NPC learns its next one: by a find of its own, and by the field.
local function chase(land, agent, trip, drift)
  local flight, field =
    assert(agent:find(trip.from, trip.to)), agent:field({ trip.from }, { max_cost = REACH, drift = drift })
  local npcs, find, finding, reading = horde(land, field), measure.finder(agent), 0, 0
  local function follow(target)
    field:move({ target }, { now = true })
    for _, npc in ipairs(npcs) do
      local x, y, z = field:next(npc.from)
      if x then
        npc.from[1], npc.from[2], npc.from[3] = x, y, z
      elseif y ~= "arrived" then
        report.trip_fault("the field says " .. y, npc)
      end
    end
  end
  for round = 1, ROUNDS do
    local x, y, z = flight:step(round + 1)
    local target = { x, y, z }
    for _, npc in ipairs(npcs) do
      npc.to = target
    end
    finding, reading = finding + measure.each(find, npcs), reading + measure.cpu(follow, target)
  end
  return finding, reading
end

local function chase_all(land, agent, trips, drift)
  local finding, reading = 0, 0
  for _, trip in ipairs(trips) do
    local by_finds, by_field = chase(land, agent, trip, drift)
    finding, reading = finding + by_finds, reading + by_field
  end
  return finding / reading, 1e6 * reading / (CHASES * ROUNDS)
end

local function on_terrain(land)
  local world = land:world()
  local agent, trips = land:warm(world), land:trips(96, CHASES)
  local speedup, microseconds = chase_all(land, agent, trips, DRIFT)
  report.figure("moving the field and 200 reads: microseconds", microseconds)
  report.speedup("a field for 200 NPCs", "200 finds", speedup, 10)
  report.figure("the same with no drift: times as fast as 200 finds", (chase_all(land, agent, trips, 0)))
  world:close()
end

return { title = "200 NPCs chasing one moving target", on_terrain = on_terrain }
