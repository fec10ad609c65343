-- voxelpath.find_path against the engine's, on the same trips in the same server.
local TRIPS, SEARCH_DISTANCE, JUMP, DROP = 40, 16, 1, 3
local OTHER_TRIPS = 600 -- made before those with new ends, as on a server that has run for a while
local REPEATS = 10 -- of voxelpath's calls, which are too short for one reading of the clock

local function milliseconds(find, trip, repeats)
  local started = os.clock()
  for _ = 1, repeats do
    assert((find(trip.from, trip.to, SEARCH_DISTANCE, JUMP, DROP) == nil) == (trip.sealed == true))
  end
  return (os.clock() - started) * 1000 / repeats
end

local function median(values)
  table.sort(values)
  return values[math.ceil(#values / 2)]
end

local function connected_trips(distance)
  local list = {}
  while #list < TRIPS do
    local from, to = trips.pick(distance)
    list[#list + 1] = core.find_path(from, to, SEARCH_DISTANCE, JUMP, DROP) and { from = from, to = to } or nil
  end
  return list
end

-- Puts the goal in a hut with no door. Returns a function that takes the hut away.
local function seal(trip)
  local min, max = trip.to:subtract(2), trip.to:add(2)
  local before = VoxelManip(min, max)
  checks.fill(min, max, "default:stone")
  checks.fill(trip.to:offset(-1, 0, -1), trip.to:add(1), "air")
  trip.sealed = true
  return function()
    before:write_to_map()
    trip.sealed = nil
  end
end

local function measure(label, list, prepare, repeats, target)
  local theirs, ours = {}, {}
  for i, trip in ipairs(list) do
    local undo = prepare(trip)
    ours[i] = milliseconds(voxelpath.find_path, trip, repeats)
    theirs[i] = milliseconds(core.find_path, trip, 1)
    if undo then
      undo()
    end
    coroutine.yield()
  end
  local ratio = median(theirs) / median(ours)
  local verdict = target and ("target %g: %s"):format(target, ratio >= target and "met" or "MISSED") or ""
  checks.say("%-30s %9.3f %9.3f %9.2f   %s", label, median(theirs), median(ours), ratio, verdict)
  return ratio >= (target or 0)
end

-- The second search through a block still builds shortcuts across it.
local function warm(trip)
  milliseconds(voxelpath.find_path, trip, 2)
end

local function warm_and_sealed(trip)
  local undo = seal(trip)
  warm(trip)
  return undo
end

-- Rolling back makes voxelpath forget the whole map, and with rollback off it does nothing else.
local function cold()
  core.rollback_revert_actions_by("nobody", 1)
  assert(voxelpath.stats().find_path.chunks == 0)
end

checks.it("find_path meets its targets", function()
  trips.generate(384)
  checks.say("%s %s, mapgen v7, medians of %d trips", core.get_version().project, core.get_version().string, TRIPS)
  checks.say("%-30s %9s %9s %9s", "ms of processor time a call", "engine", "voxelpath", "ratio")
  local middling = connected_trips(128)
  measure("32 nodes", connected_trips(32), warm, REPEATS)
  local fast = measure("128 nodes", middling, warm, REPEATS, 50)
  measure("256 nodes", connected_trips(256), warm, REPEATS)
  for _ = 1, OTHER_TRIPS do
    local from, to = trips.pick(128)
    voxelpath.find_path(from, to, SEARCH_DISTANCE, JUMP, DROP)
  end
  measure("128 nodes, new ends, one call", connected_trips(128), function() end, 1)
  local sealed = measure("128 nodes, sealed goal", middling, warm_and_sealed, REPEATS, 500)
  measure("128 nodes, just sealed", middling, seal, 1)
  local first = measure("128 nodes, nothing read yet", middling, cold, 1, 0.5)
  assert(fast and first and sealed, "a target was missed")
end)
