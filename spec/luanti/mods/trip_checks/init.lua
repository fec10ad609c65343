local it, equal, engine, is_walkable = checks.it, checks.equal, voxelpath.engine_find_path, trips.is_walkable

local function is_free(x, z, low, high)
  for y = low, high do
    if is_walkable(x, y, z) then
      return false
    end
  end
  return true
end

local function is_legal(a, b, jump, drop)
  if math.abs(a.x - b.x) + math.abs(a.z - b.z) ~= 1 or not is_walkable(b.x, b.y - 1, b.z) then
    return false
  end
  for y = a.y, b.y - 1 do
    if not is_walkable(b.x, y, b.z) then
      return false
    end
  end
  local top = math.max(a.y, b.y)
  return b.y - a.y <= jump and a.y - b.y <= drop and is_free(a.x, a.z, a.y, top) and is_free(b.x, b.z, b.y, top)
end

-- The engine's own steps are put to the same test, which shows that the test has its rules.
local function check_steps(path, jump, drop)
  for i = 2, #path do
    local a, b = path[i - 1], path[i]
    local hovers = (i == 2 or i == #path) and a.x == b.x and a.z == b.z
    assert(hovers or is_legal(a, b, jump, drop), "an illegal step to " .. core.pos_to_string(b))
  end
end

-- Search distances start at 2: in a smaller box, 5.6.1 writes past an array of its own and aborts.
local function compare(from, to, distance, jump, drop, algorithm)
  local theirs = engine(from, to, distance, jump, drop, algorithm)
  local ours = core.find_path(from, to, distance, jump, drop, algorithm)
  local trip = ("%s to %s, %d %d %d %s"):format(tostring(from), tostring(to), distance, jump, drop, tostring(algorithm))
  if ours and not theirs and algorithm == "Dijkstra" then
    -- The engine's Dijkstra misses some paths that its A* finds.
    theirs = engine(from, to, distance, jump, drop, "A*")
  end
  assert((theirs ~= nil) == (ours ~= nil), (theirs and "only the engine finds " or "only voxelpath finds ") .. trip)
  if not ours then
    return nil
  end
  assert(vector.check(ours[1]) and ours[1] == theirs[1] and ours[#ours] == theirs[#theirs], trip)
  check_steps(theirs, jump, drop)
  check_steps(ours, jump, drop)
  return trips.cost(ours), trips.cost(theirs)
end

it("is put in the engine's place by the setting", function()
  assert(core.find_path == voxelpath.find_path and engine ~= core.find_path)
end)

it("agrees with the engine on 500 trips over generated terrain", function()
  trips.generate(224)
  local random, found, our_cost, their_cost = PcgRandom(7), 0, 0, 0
  for trip = 1, 500 do
    local from, to = trips.pick(random:next(1, 100))
    if trip % 4 == 0 then
      from.y, to.y = from.y + random:next(-1, 4), to.y + random:next(-1, 2)
    end
    local distance, jump, drop = ({ 2, 4, 8, 16, 16 })[random:next(1, 5)], random:next(0, 9), random:next(0, 8)
    local ours, theirs = compare(from, to, distance, jump > 3 and 1 or jump, drop, trip % 2 == 0 and "A*" or nil)
    if ours then
      found, our_cost, their_cost = found + 1, our_cost + ours, their_cost + theirs
    end
  end
  checks.say(
    "      both find %d and neither %d; cost against the engine's: %.3f",
    found,
    500 - found,
    our_cost / their_cost
  )
  assert(found > 150 and found < 450, "the trips should be a mix")
  assert(our_cost < 1.06 * their_cost)
end)

it("agrees with it on 3,000 short trips through rubble, with every algorithm", function()
  local corner, random, found = vector.new(0, 200, 0), PcgRandom(8), 0
  checks.emerge(corner:subtract(16), corner:add(32))
  local function anywhere()
    return corner:offset(random:next(0, 7), random:next(0, 7), random:next(0, 7))
  end
  checks.fill(corner:subtract(6), corner:add(14), "air")
  for trip = 1, 3000 do
    core.set_node(anywhere(), { name = random:next(1, 5) <= 2 and "default:stone" or "air" })
    local algorithm = ({ "A*", "A*_noprefetch", "Dijkstra" })[trip % 3 + 1]
    local distance, jump, drop = random:next(2, 4), random:next(0, 4), random:next(0, 5)
    found = found + (compare(anywhere(), anywhere(), distance, jump, drop, algorithm) and 1 or 0)
  end
  assert(found > 100, found .. " found")
end)

it("returns a long path whole", function()
  local corner = vector.new(0, 400, 0)
  checks.emerge(corner:subtract(16), corner:offset(60, 16, 60))
  checks.fill(corner:subtract(4), corner:offset(48, 6, 48), "default:stone")
  for z = 0, 44, 2 do
    checks.fill(corner:offset(0, 0, z), corner:offset(44, 0, z), "air")
    core.remove_node(corner:offset(z % 4 == 0 and 44 or 0, 0, z + 1))
  end
  local path = core.find_path(corner, corner:offset(44, 0, 44), 2, 1, 1)
  equal(23 * 45 + 22, #path)
  equal(corner, path[1])
  check_steps(path, 1, 1)
end)

it("takes jumps and drops beyond a region type's reach, and refuses what the engine refuses", function()
  local foot = vector.new(0, 600, 0)
  checks.emerge(foot:subtract(16), foot:offset(16, 300, 16))
  checks.fill(foot:offset(0, -1, 0), foot:offset(1, 279, 0), "default:stone")
  checks.fill(foot, foot:offset(0, 279, 0), "air")
  assert(compare(foot, foot:offset(1, 280, 0), 2, 300, 0))
  assert(compare(foot:offset(1, 280, 0), foot, 2, 0, 1000))
  equal(nil, compare(foot:offset(1, 280, 0), foot, 2, 0, 279))
  checks.raises("bad argument #3", core.find_path, foot, foot)
  checks.raises("bad argument #2", core.find_path, foot, "there", 1, 1, 1)
end)

dofile(core.get_modpath("trip_checks") .. "/walkers.lua")
