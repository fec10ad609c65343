-- A random building of two storeys: rooms of all sizes and bare junctions, joined by passages one cell wide, some with
-- doors. Many are dead ends. A ladder and a narrow stair lead up.
local Throng = require("spec.crowd.throng")
local vp = require("voxelpath")

local ROOMS, PITCH, STOREY = 3, 8, 4
local LAST = (ROOMS - 1) * PITCH

local function carve(world, places, min, max)
  world:fill(min, { max[1], max[2] + 2, max[3] }, "air")
  for x = min[1], max[1] do
    for z = min[3], max[3] do
      places[#places + 1] = { x, min[2], z }
    end
  end
end

-- A random spanning tree of the rooms, and a few more passages.
local function passages(random)
  local all, chosen, group = {}, {}, {}
  for room = 0, ROOMS * ROOMS - 1 do
    group[room] = room
    if room % ROOMS > 0 then
      table.insert(all, random:int(1, #all + 1), { room - 1, room })
    end
    if room >= ROOMS then
      table.insert(all, random:int(1, #all + 1), { room - ROOMS, room })
    end
  end
  for _, pair in ipairs(all) do
    local a, b = group[pair[1]], group[pair[2]]
    chosen[#chosen + 1] = (a ~= b or random:chance(0.25)) and pair or nil
    for room = 0, ROOMS * ROOMS - 1 do
      group[room] = group[room] == a and b or group[room]
    end
  end
  return chosen
end

local function middle(room, y)
  return { room % ROOMS * PITCH, y, math.floor(room / ROOMS) * PITCH }
end

local function storey(world, places, random, y)
  for room = 0, ROOMS * ROOMS - 1 do
    local at, most = middle(room, y), random:chance(0.2) and 0 or 3
    local function reach()
      return random:int(math.min(1, most), most)
    end
    carve(world, places, { at[1] - reach(), y, at[3] - reach() }, { at[1] + reach(), y, at[3] + reach() })
  end
  for _, pair in ipairs(passages(random)) do
    local a, b = middle(pair[1], y), middle(pair[2], y)
    carve(world, places, a, b)
    if random:chance(0.3) then
      local x, z = (a[1] + b[1]) / 2, (a[3] + b[3]) / 2
      world:fill({ x, y, z }, { x, y + 1, z }, "door")
    end
  end
end

local function ways_up(world, random)
  local z = random:int(0, ROOMS - 1) * PITCH
  for _, y in ipairs({ 1, 1 + STOREY }) do
    world:fill({ -5, y, z }, { 0, y + 2, z }, "air")
  end
  world:fill({ -6, 1, z }, { -6, STOREY + 3, z }, "air")
  world:fill({ -6, 1, z }, { -6, STOREY, z }, "ladder")

  z = random:int(0, ROOMS - 1) * PITCH
  world:fill({ LAST, 1, z }, { LAST + 5, 3, z }, "air")
  world:fill({ LAST, 1 + STOREY, z }, { LAST + 5, 3 + STOREY, z }, "air")
  local turns = { { 6, 0 }, { 7, 0 }, { 7, 1 }, { 7, 2 }, { 6, 2 }, { 5, 2 }, { 5, 1 } }
  for i, turn in ipairs(turns) do
    local y = math.min(i, 1 + STOREY)
    world:fill({ LAST + turn[1], y, z + turn[2] }, { LAST + turn[1], y + 2, z + turn[2] }, "air")
  end
end

local function draw_place(world, places, taken, random)
  while true do
    local place = random:pick(places)
    local key = table.concat(place, " ")
    if not taken[key] and world:get(place) == "air" then
      taken[key] = true
      return place
    end
  end
end

-- A throng of `count`, each with a start and a goal of its own anywhere in the building, and its own speed and width.
return function(random, count)
  local world, places = vp.world({ materials = Throng.MATERIALS, background = "rock" }), {}
  storey(world, places, random, 1)
  storey(world, places, random, 1 + STOREY)
  ways_up(world, random)
  local throng, starts, goals = Throng.new(world), {}, {}
  local options = { jobs = random:chance(0.3), close_doors = random:chance(0.3) }
  for _ = 1, count do
    local def = { can = Throng.PERSON.can, height = 1.8, width = random:pick({ 0.4, 0.6, 0.6, 0.8 }) }
    local from, to = draw_place(world, places, starts, random), draw_place(world, places, goals, random)
    local own = { jobs = options.jobs, close_doors = options.close_doors, speed = random:pick({ 2.5, 4, 4 }) }
    own.reach = math.min(0.2, (1 - def.width) / 2)
    throng:send(def, from, to, own)
  end
  return throng
end
