-- Compares two set-ups that should be equally fast.
local measure = require("bench.lib.measure")
local report = require("bench.lib.report")

-- What two runs of the very same code may differ by.
local ALIKE = { at_most = 1.05 }

-- `variant` and `plain` each return a fresh world and the definition of an agent.
return function(land, label, variant, plain)
  local trips, agents = land:trips(128, 100), {}
  local function preparer(key, make)
    return function()
      if agents[key] then
        agents[key]:world():close()
      end
      local world, def = make()
      agents[key] = world:agent(def)
      return measure.cpu(agents[key].prepare, agents[key], land.min, land.max)
    end
  end
  local function searcher(key)
    local find = measure.finder(agents[key], nil, key)
    return function()
      return measure.each(find, trips)
    end
  end
  report.figure(
    label:format("prepare"),
    measure.ratio(4, preparer("variant", variant), preparer("plain", plain)),
    ALIKE
  )
  report.figure(label:format("find"), measure.ratio(15, searcher("variant"), searcher("plain")), ALIKE)
  for _, trip in ipairs(trips) do
    if not (trip.variant and trip.plain and trip.variant.cost == trip.plain.cost) then
      report.trip_fault("the two differ", trip)
    end
  end
  for _, agent in pairs(agents) do
    agent:world():close()
  end
end
