-- A terrain together with the flat graph of the standard walker, which draws trips on it and checks their paths.
local ffi = require("ffi")
local lfs = require("lfs")
local measure = require("bench.lib.measure")
local peers = require("bench.lib.peers")
local report = require("bench.lib.report")
local terrain = require("bench.terrain")
local vp = require("voxelpath")

local OPEN, SOLID, BARRED = 0, 1, 2

local Land = {}
Land.__index = Land

Land.STONE = "default:stone"

local function kinds_of(piece)
  local kind_of, kinds = ffi.new("uint8_t[256]"), ffi.new("uint8_t[?]", #piece.data)
  for value, name in pairs(piece.palette) do
    local material = piece.materials[name] or {}
    kind_of[value] = material.solid and SOLID or material.liquid and BARRED or OPEN
  end
  local bytes = ffi.cast("const uint8_t *", piece.data)
  for i = 0, #piece.data - 1 do
    kinds[i] = kind_of[bytes[i]]
  end
  return kinds
end

-- The nodes above sea level of the largest piece of land that can be walked both ways.
local function mainland(land)
  local best, most, nodes = nil, 0, {}
  for _ = 1, 40 do
    local node = land:any_node()
    local size = peers.walk_flood(land.graph, node, true, land.seen)
    if size > most then
      best, most = node, size
    end
  end
  peers.walk_flood(land.graph, best, true, land.seen)
  for node = 0, land.count - 1 do
    if land.seen[node] == 1 and land:position(node)[2] >= 0 then
      nodes[#nodes + 1] = node
    end
  end
  return nodes
end

function Land.read(prefix, min, max)
  local land = setmetatable(terrain.read(prefix, min, max), Land)
  land.kinds = kinds_of(land)
  land.graph = ffi.gc(peers.walk_build(land.kinds, unpack(land.size)), peers.walk_free)
  land.count = peers.walk_count(land.graph)
  land.seen = ffi.new("uint8_t[?]", land.count)
  land.mainland = mainland(land)
  return land
end

-- Visits every terrain in the folder that TERRAIN names, or else the repository's own.
function Land.each(visit)
  local folder, prefixes = os.getenv("TERRAIN") or "", {}
  folder = folder ~= "" and folder or terrain.JUNGLE:match("^(.*)/")
  for file in lfs.dir(folder) do
    local name = file:match("^(.+)%.u8%.xz$")
    prefixes[#prefixes + 1] = name and folder .. "/" .. name
  end
  assert(#prefixes > 0, "no NAME.u8.xz in " .. folder)
  table.sort(prefixes)
  for _, prefix in ipairs(prefixes) do
    visit(Land.read(prefix))
    collectgarbage()
  end
end

-- Its cells, with a layer of the values that `value_at(x, z)` gives on every floor that sees the sky.
function Land:covered_with(value_at)
  local bytes, width, height = ffi.new("uint8_t[?]", #self.data), self.size[1], self.size[2]
  ffi.copy(bytes, self.data, #self.data)
  for z = 0, self.size[3] - 1 do
    for x = 0, width - 1 do
      local bottom, y = x + width * height * z, height - 1
      while y > 0 and self.kinds[bottom + width * y] == OPEN do
        y = y - 1
      end
      if y < height - 1 and self.kinds[bottom + width * y] == SOLID then
        bytes[bottom + width * (y + 1)] = value_at(x, z)
      end
    end
  end
  return ffi.string(bytes, #self.data)
end

-- A fresh world with these cells. `options` are vp.world's; `materials` and `background` are filled in.
function Land:world(options)
  options = options or {}
  options.materials, options.background = options.materials or self.materials, "void"
  local world = vp.world(options)
  world:set_area(self.min, self.max, self.data, self.palette)
  return world
end

-- An agent as it is in a running game: prepared, and used on other trips than those to be timed.
function Land:warm(world, def, trips)
  local agent = world:agent(def or {})
  agent:prepare(self.min, self.max)
  measure.each(measure.finder(agent), trips or self:trips(200, 300))
  return agent
end

function Land:position(node)
  local cell = peers.walk_cell(self.graph, node)
  return { cell.x + self.min[1], cell.y + self.min[2], cell.z + self.min[3] }
end

function Land:node(x, y, z)
  return peers.walk_node(self.graph, x - self.min[1], y - self.min[2], z - self.min[3])
end

function Land:any_node()
  return math.random(0, self.count - 1)
end

function Land:mainland_node()
  return self.mainland[math.random(#self.mainland)]
end

function Land:trip(a, b)
  return { a = a, b = b, from = self:position(a), to = self:position(b) }
end

-- Trips on the mainland whose ends are `least` to `most` apart on the map. `accept` may adjust or refuse each.
function Land:trips_between(least, most, count, accept)
  local trips = {}
  for _ = 1, 2e7 do
    local a, b = self:mainland_node(), self:mainland_node()
    local p, q = peers.walk_cell(self.graph, a), peers.walk_cell(self.graph, b)
    local distance = math.sqrt((p.x - q.x) ^ 2 + (p.z - q.z) ^ 2)
    local trip = distance > least and distance < most and self:trip(a, b)
    if trip and (not accept or accept(trip)) then
      trips[#trips + 1] = trip
      if #trips == count then
        return trips
      end
    end
  end
  error(("the mainland of %s has no room for trips of %d cells"):format(self.name, least))
end

function Land:trips(distance, count, accept)
  return self:trips_between(0.9 * distance, 1.1 * distance, count, accept)
end

-- Work that sets trip.best to the cheapest cost, by flat A*.
function Land:flat_finder()
  return function(trip)
    trip.best = peers.walk_search(self.graph, trip.a, trip.b)
  end
end

-- Puts a block on a mainland cell, and returns the function that takes it away.
function Land:block(world, spot)
  spot = spot or self:position(self:mainland_node())
  local was = world:get(spot)
  world:set(spot, Land.STONE)
  return function()
    world:set(spot, was)
  end
end

-- The cost of a walker's trip.path, move by move; or nil, after reporting what is wrong with it.
function Land:checked_cost(trip)
  local path = trip.path
  if not path then
    return report.trip_fault("no path: " .. tostring(trip.reason), trip)
  end
  local at, cost = trip.a, 0
  for i = 2, #path do
    local to = self:node(path:step(i))
    local move = peers.walk_move(self.graph, at, to)
    if move < 0 then
      return report.trip_fault(("step %d is no legal move"):format(i), trip)
    end
    at, cost = to, cost + move
  end
  if at ~= trip.b or math.abs(path.cost - cost) > 0.001 * cost then
    return report.trip_fault("wrong end or cost", trip)
  end
  return cost
end

return Land
