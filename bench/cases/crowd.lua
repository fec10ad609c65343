local ffi = require("ffi")
local measure = require("bench.lib.measure")
local peers = require("bench.lib.peers")
local report = require("bench.lib.report")
local vp = require("voxelpath")

local PERSON = { width = 0.6, height = 1.8, can = { "walk" } }
local SPEED, DT = 4, 0.05
local FEW, MANY = 1000, 10000
local SHORTEST, LONGEST = 32, 48 -- so that nobody arrives while the clock runs
local WARM_UP, TICKS, BATCH = 20, 120, 10
local ROOM, EACH_WAY, DOORWAY_SECONDS, NEAR = 16, 50, 120, 1.5

-- ---- Both sides: each has `tick`, and `has_arrived` for the doorway ----

local function our_side(agent, trips)
  local crowd, npcs = agent:world():crowd(), {}
  for i, trip in ipairs(trips) do
    local path = assert(agent:find(trip.from, trip.to))
    local x, y, z = path:position(1)
    npcs[i] = { x = x, y = y, z = z, state = "", follower = vp.follower(path, { crowd = crowd, speed = SPEED }) }
  end
  local side = { npcs = npcs }
  function side.tick()
    crowd:update(DT)
    for i = 1, #npcs do
      local npc = npcs[i]
      local state, x, y, z = npc.follower:update(npc.x, npc.y, npc.z, DT)
      local dx, dy, dz = x - npc.x, y - npc.y, z - npc.z
      local share = state == "moving" and math.min(1, SPEED * DT / math.sqrt(dx * dx + dy * dy + dz * dz)) or 0
      npc.x, npc.y, npc.z, npc.state = npc.x + dx * share, npc.y + dy * share, npc.z + dz * share, state
    end
  end
  function side.has_arrived(i)
    local npc, goal = npcs[i], trips[i].to
    return npc.state == "arrived" and math.sqrt((npc.x - goal[1]) ^ 2 + (npc.z - goal[3]) ^ 2) < NEAR
  end
  return side
end

-- Its `add` gives whether Detour has a path for the trip.
local function their_side(detour, min, capacity)
  local crowd, side = ffi.gc(peers.detour_crowd(detour, capacity), peers.detour_crowd_free), {}
  local function cell(pos)
    return ffi.new("int[3]", pos[1] - min[1], pos[2] - min[2], pos[3] - min[3])
  end
  function side.add(trip)
    return peers.detour_crowd_add(detour, crowd, cell(trip.from), cell(trip.to), SPEED) >= 0
  end
  function side.tick()
    peers.detour_crowd_update(crowd, DT)
  end
  function side.has_arrived(i)
    return peers.detour_crowd_left(crowd, i - 1) < NEAR
  end
  return side
end

-- ---- The time of a tick ----

-- The share of the mainland that is nearest to its middle.
local function middle_of(land, share)
  local nodes, far, sum_x, sum_z = {}, {}, 0, 0
  for i, node in ipairs(land.mainland) do
    local cell = peers.walk_cell(land.graph, node)
    nodes[i], sum_x, sum_z = node, sum_x + cell.x, sum_z + cell.z
  end
  for _, node in ipairs(nodes) do
    local cell = peers.walk_cell(land.graph, node)
    far[node] = (cell.x - sum_x / #nodes) ^ 2 + (cell.z - sum_z / #nodes) ^ 2 + node / land.count
  end
  table.sort(nodes, function(a, b)
    return far[a] < far[b]
  end)
  return table.move(nodes, 1, math.floor(#nodes * share), 1, {})
end

local function draw_trips(land, nodes, count, accept)
  local whole, taken = land.mainland, {}
  land.mainland = nodes
  local trips = land:trips_between(SHORTEST, LONGEST, count, function(trip)
    local is_free = not taken[trip.a] and accept(trip)
    taken[trip.a] = taken[trip.a] or is_free
    return is_free
  end)
  land.mainland = whole
  return trips
end

local function ticks(side, count)
  for _ = 1, count do
    side.tick()
  end
end

local function share_moving(side)
  local moving = 0
  for _, npc in ipairs(side.npcs) do
    moving = moving + (npc.state == "moving" and 1 or 0)
    if npc.state == "stuck" or npc.state == "blocked" then
      report.fault("a member is %s at %.1f, %.1f, %.1f", npc.state, npc.x, npc.y, npc.z)
    end
  end
  return moving / #side.npcs
end

local function race(land)
  local world, detour = land:world(), peers.detour_build(land.kinds, unpack(land.size))
  local agent, theirs = world:agent(PERSON), their_side(detour, land.min, FEW)
  agent:prepare(land.min, land.max)
  local few = our_side(agent, draw_trips(land, middle_of(land, FEW / MANY), FEW, theirs.add))
  local many = our_side(agent, draw_trips(land, land.mainland, MANY, tostring))
  local theirs_spread = their_side(detour, land.min, FEW)
  local spread = our_side(agent, draw_trips(land, land.mainland, FEW, theirs_spread.add))
  local sides, seconds = { few, theirs, many, spread, theirs_spread }, { 0, 0, 0, 0, 0 }
  for _, side in ipairs(sides) do
    ticks(side, WARM_UP)
  end
  for _ = 1, TICKS / BATCH do
    for i, side in ipairs(sides) do
      seconds[i] = seconds[i] + measure.cpu(ticks, side, BATCH)
    end
  end
  report.figure("walkable cells for each member", #land.mainland / MANY)
  report.figure("1,000 members: share that is moving at the end", share_moving(few))
  report.figure("10,000 members: share that is moving at the end", share_moving(many))
  report.figure("1,000 members: milliseconds a tick", 1000 * seconds[1] / TICKS)
  report.speedup("a tick of 1,000 members", "DetourCrowd", seconds[2] / seconds[1], 5)
  report.figure("10,000 members: times as slow as 1,000", seconds[3] / seconds[1], { at_most = 15 })
  report.figure("1,000 over ten times the land: share that is moving at the end", share_moving(spread))
  report.figure("1,000 over ten times the land: milliseconds a tick", 1000 * seconds[4] / TICKS)
  report.speedup("1,000 over ten times the land", "DetourCrowd", seconds[5] / seconds[4], 5)
  world:close()
end

-- ---- The doorway ----

local function share_arrived(side, each_tick)
  local arrived, count = {}, 0
  for _ = 1, DOORWAY_SECONDS / DT do
    side.tick()
    each_tick(side)
    for i = 1, 2 * EACH_WAY do
      if not arrived[i] and side.has_arrived(i) then
        arrived[i], count = true, count + 1
      end
    end
  end
  return count / (2 * EACH_WAY)
end

local function check_apart(side)
  for i, a in ipairs(side.npcs) do
    for j = 1, i - 1 do
      local b = side.npcs[j]
      if math.max(math.abs(a.x - b.x), math.abs(a.z - b.z)) < PERSON.width - 0.01 then
        report.fault("two members overlap at %.1f, %.1f", a.x, a.z)
      end
    end
  end
end

local function doorway()
  local length, height, middle = 2 * ROOM, 5, ROOM / 2
  local kinds = ffi.new("uint8_t[?]", length * height * ROOM)
  for i = 0, length * height * ROOM - 1 do
    local x, y, z = i % length, math.floor(i / length) % height, math.floor(i / length / height)
    kinds[i] = (y == 0 or x == ROOM and z ~= middle) and 1 or 0
  end
  local world = vp.world({ materials = { stone = { solid = true } }, background = "void" })
  local cells = ffi.string(kinds, length * height * ROOM)
  world:set_area({ 0, 0, 0 }, { length - 1, height - 1, ROOM - 1 }, cells, { [0] = "air", "stone" })

  local theirs, trips = their_side(peers.detour_build(kinds, length, height, ROOM), { 0, 0, 0 }, 2 * EACH_WAY), {}
  for i = 0, 2 * EACH_WAY - 1 do
    local x, z = 2 * math.floor(i / 2 / middle), 2 * (math.floor(i / 2) % middle)
    local ends = { { x, 1, z }, { length - 1 - x, 1, z } }
    trips[i + 1] = { from = ends[i % 2 + 1], to = ends[2 - i % 2] }
    assert(theirs.add(trips[i + 1]), "Detour has no path through the doorway")
  end
  local ours = share_arrived(our_side(world:agent(PERSON), trips), check_apart)
  report.figure("50 each way through a doorway: share that arrives", ours, { at_least = 1 })
  report.figure("the same with DetourCrowd, whose agents may overlap", share_arrived(theirs, tostring))
end

local function on_terrain(land)
  race(land)
  doorway()
end

return { title = "a crowd of walkers, beside DetourCrowd with its avoidance on", on_terrain = on_terrain }
