local hills = require("bench.lib.hills")
local measure = require("bench.lib.measure")
local peers = require("bench.lib.peers")
local report = require("bench.lib.report")

local MB = 2 ^ 20
local BUDGET = 32 * MB
-- The world repeats after nine tenths of the way, so the last tenth crosses the same land as the first.
local TENTH = hills.PERIOD / hills.WAYPOINT / 9

local function run()
  local before = measure.settled_memory()
  local world = hills.world(BUDGET)
  local find = measure.finder(world:agent(hills.AGENT))
  local tenths, resident, counted = {}, 0, 0
  for leg = 0, 10 * TENTH - 1 do
    local trip, tenth = { from = hills.waypoint(leg, 0), to = hills.waypoint(leg + 1, 0) }, math.floor(leg / TENTH) + 1
    tenths[tenth] = (tenths[tenth] or 0) + measure.cpu(find, trip)
    if not trip.path then
      report.trip_fault("no path: " .. trip.reason, trip)
    end
    resident, counted = math.max(resident, peers.resident_bytes()), math.max(counted, world:stats().memory)
  end
  report.figure("growth of the process at its peak: MB", (resident - before) / MB, { at_most = 40 })
  report.figure("the world's own count at its peak: MB", counted / MB)
  report.figure("chunks loaded", hills.loads)
  report.figure("chunks held at the end", world:stats().chunks)
  report.figure("the last tenth's time over the first's", tenths[10] / tenths[1], { at_most = 1.05 })
end

return { title = "51,200 cells through an endless world, with a budget of 32 MB", run = run }
