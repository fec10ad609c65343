-- Timing, memory and statistics.
local peers = require("bench.lib.peers")

local measure = {}

local function timer(clock)
  return function(work, ...)
    local start = clock()
    local result = work(...)
    return clock() - start, result
  end
end

-- Both give the seconds that work(...) takes, then its result.
measure.cpu = timer(peers.cpu_seconds)
measure.wall = timer(peers.wall_seconds)

-- CPU seconds that `work` takes on items[first..last].
function measure.each(work, items, first, last)
  local start = peers.cpu_seconds()
  for i = first or 1, last or #items do
    work(items[i])
  end
  return peers.cpu_seconds() - start
end

-- Work that finds a trip's path, keeps it in trip[key or "path"], and reads along it, so that nothing can be put off
-- until the timer has stopped.
function measure.finder(agent, options, key)
  return function(trip)
    local path, reason = agent:find(trip.from, trip.to, options)
    for i = path and #path or 0, 1, -8 do
      path:step(i)
    end
    trip[key or "path"], trip.reason = path, reason
  end
end

-- For two sides that should be alike: runs them in turn, each returning its seconds, and gives the first's best over
-- the second's. The best round is the one least disturbed by the rest of the machine.
function measure.ratio(rounds, first, second)
  local a, b = math.huge, math.huge
  for _ = 1, rounds do
    a, b = math.min(a, (first())), math.min(b, (second()))
  end
  return a / b
end

function measure.mean(values)
  local sum = 0
  for _, value in ipairs(values) do
    sum = sum + value
  end
  return sum / #values
end

-- Sorts `values`.
function measure.percentile(values, percent)
  table.sort(values)
  return values[math.ceil(#values * percent / 100)]
end

-- Resident bytes once all garbage has gone back to the system.
function measure.settled_memory()
  collectgarbage()
  collectgarbage()
  peers.return_free_memory()
  return peers.resident_bytes()
end

return measure
