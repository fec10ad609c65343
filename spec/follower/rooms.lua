-- Random rooms of real blocks, and trips through them by a body that collides with their boxes.
local Body = require("spec.follower.body")
local vp = require("voxelpath")

local rooms = {}

local MATERIALS = {
  rock = { solid = true },
  dirt = { solid = true, dig = 1 },
  water = { liquid = true },
  lava = { liquid = true, hazard = true },
  web = { cost = 8 },
  ladder = { climb = true },
  door = { solid = true, door = true },
}

local function box(x1, y1, z1, x2, y2, z2)
  return { x1 / 16 - 0.5, y1 / 16 - 0.5, z1 / 16 - 0.5, x2 / 16 - 0.5, y2 / 16 - 0.5, z2 / 16 - 0.5 }
end

local function define(name, fields, ...)
  fields.solid, fields.boxes = true, { ... }
  MATERIALS[name] = fields
end

-- Defines `name` with 1 to 4 appended, each a quarter turn further. The first is against +x.
local function define_turned(name, fields, ...)
  local boxes = { ... }
  for turn = 1, 4 do
    MATERIALS[name .. turn] = { solid = true, climb = fields.climb, boxes = boxes }
    local turned = {}
    for i, b in ipairs(boxes) do
      turned[i] = { -b[6], b[2], b[1], -b[3], b[5], b[4] }
    end
    boxes = turned
  end
end

define("carpet", {}, box(0, 0, 0, 16, 1, 16))
define("snow", {}, box(0, 0, 0, 16, 4, 16))
define("slab", {}, box(0, 0, 0, 16, 8, 16))
define("soil", {}, box(0, 0, 0, 16, 15, 16))
define("top_slab", {}, box(0, 8, 0, 16, 16, 16))
define("chest", {}, box(1, 0, 1, 15, 14, 15))
define("post", {}, box(6, 0, 6, 10, 24, 10))
define("wet_slab", { liquid = true }, box(0, 0, 0, 16, 8, 16))
define("hatch", { door = true }, box(0, 13, 0, 16, 16, 16))
define("low_hatch", { door = true }, box(0, 0, 0, 16, 3, 16))
define(
  "vat",
  {},
  box(0, 0, 0, 16, 2, 16),
  box(0, 0, 0, 2, 16, 16),
  box(14, 0, 0, 16, 16, 16),
  box(0, 0, 0, 16, 16, 2),
  box(0, 0, 14, 16, 16, 16)
)
define_turned("stair", {}, box(0, 0, 0, 16, 8, 16), box(8, 8, 0, 16, 16, 16))
define_turned("fence", {}, box(6, 0, 0, 10, 24, 16))
define_turned("pane", {}, box(7, 0, 0, 9, 16, 16))
define_turned("kerb", {}, box(13, 0, 0, 16, 6, 16))
define_turned("flap", {}, box(13, 0, 0, 16, 16, 16))
define_turned("rungs", { climb = true }, box(13, 0, 0, 16, 16, 16))
define_turned("pod", {}, box(11, 4, 5, 16, 12, 11))
define_turned("shelf", {}, box(11, 6, 0, 16, 8, 16))

local PLAIN = { "rock", "rock", "rock", "web", "carpet", "snow", "slab", "soil", "top_slab", "chest", "post", "vat" }
local TURNED = { "stair", "stair", "fence", "pane", "kerb", "flap", "pod", "shelf" }
local SIDES = { { 1, 0 }, { 0, 1 }, { -1, 0 }, { 0, -1 } }
local SIZE, UPSTAIRS = 10, 5

local function any_block(random)
  return random:chance(0.5) and random:pick(PLAIN) or random:pick(TURNED) .. random:int(1, 4)
end

local function add_ladder(random, world, x, z)
  local turn = random:int(1, 4)
  local wall_x, wall_z = x + SIDES[turn][1], z + SIDES[turn][2]
  world:fill({ wall_x, 1, wall_z }, { wall_x, UPSTAIRS - 1, wall_z }, "rock")
  world:fill({ x, 1, z }, { x, UPSTAIRS + 1, z }, "air")
  local hatch = random:maybe(0.5, random:pick({ "hatch", "low_hatch" }))
  local top = UPSTAIRS - (hatch and 2 or random:int(1, 2))
  world:fill({ x, random:int(1, 2), z }, { x, top, z }, random:chance(0.5) and "ladder" or "rungs" .. turn)
  world:set({ x, top + 1, z }, hatch or "air")
end

local function add_furniture(random, world, y)
  local x, z = random:int(0, SIZE), random:int(0, SIZE)
  local kind = random:int(1, 12)
  if kind == 1 then
    world:fill({ x, y, z }, { x, y + 1, z }, "door")
  elseif kind == 2 then
    world:set({ x, y, z }, random:pick({ "post", "fence1", "fence2" }))
    world:set({ x, y + 1, z }, random:pick({ "carpet", "snow" }))
  elseif kind == 3 then
    local corner = { math.min(SIZE, x + random:int(0, 2)), y - 1, math.min(SIZE, z + random:int(0, 2)) }
    world:fill({ x, y - 1, z }, corner, y > 1 and "air" or random:pick({ "water", "wet_slab", "lava" }))
  elseif kind == 4 then
    local along = random:pick(SIDES)
    local corner = { x + 3 * math.abs(along[1]), y, z + 3 * math.abs(along[2]) }
    world:fill({ x, y, z }, corner, any_block(random))
  else
    world:set({ x, y + (random:chance(0.25) and 1 or 0), z }, any_block(random))
  end
end

-- Two floors within walls, and the box of their inside.
function rooms.random(random)
  local world = vp.world({ materials = MATERIALS, background = "void" })
  local min, max = { 0, 0, 0 }, { SIZE, UPSTAIRS + 5, SIZE }
  world:fill({ min[1], 1, min[3] }, max, "air")
  world:fill({ 0, -1, 0 }, { SIZE, 0, SIZE }, "rock")
  world:fill({ 0, UPSTAIRS - 1, 0 }, { SIZE, UPSTAIRS - 1, random:int(3, SIZE) }, "rock")
  for _ = 1, 60 do
    add_furniture(random, world, random:chance(0.6) and 1 or UPSTAIRS)
  end
  for _ = 1, 3 do
    add_ladder(random, world, random:int(1, SIZE - 1), random:int(1, SIZE - 1))
  end
  for _, edge in ipairs({ -1, SIZE + 1 }) do
    world:fill({ edge, -1, -1 }, { edge, max[2], SIZE + 1 }, "rock")
    world:fill({ -1, -1, edge }, { SIZE + 1, max[2], edge }, "rock")
  end
  return world, min, max
end

rooms.AGENTS = {
  { can = { "walk", "fall", "climb", "door", "wade", "swim" }, height = 1.8, width = 0.6 },
  { can = { "walk", "fall", "climb", "door", "wade", "leap", "parkour" }, height = 1.8, width = 0.6 },
  { can = { "walk", "fall", "climb", "door" }, height = 0.7, width = 0.4 },
  { can = { "walk", "fall", "leap" }, height = 1.3, width = 0.9 },
}

-- An agent that opens a saved village's doors, and its places in and around the buildings.
function rooms.villager(world)
  local materials, doors, places = world:materials(), {}, {}
  for name in pairs(materials) do
    doors[name] = name:find("wooden_door", 1, true) and { door = true } or nil
  end
  local agent = world:agent({ can = rooms.AGENTS[1].can, height = 1.8, width = 0.6, materials = doors })
  for _, place in ipairs(agent:places(world:bounds())) do
    local _, palette = world:get_area(
      { place.x - 1, place.y - 1, place.z - 1 },
      { place.x + 1, place.y + 1, place.z + 1 }
    )
    local is_built = false
    for _, name in pairs(palette) do
      is_built = is_built or (materials[name] or {}).boxes and not name:find("snow", 1, true)
    end
    places[#places + 1] = is_built and place or nil
  end
  return agent, places
end

function rooms.pair_within(random, places, distance)
  local from, to = random:pick(places), random:pick(places)
  while math.abs(from.x - to.x) > distance or math.abs(from.z - to.z) > distance do
    to = random:pick(places)
  end
  return from, to
end

-- No real body can be put there.
function rooms.starts_in_door(path)
  return select(2, path:agent():explain({ path:step(1) })):find("once opened", 1, true) ~= nil
end

-- Has a body of the agent's size follow a path to its end, without touching a hazard. Gives nil, or what went wrong.
-- Doors that it has opened are shut again afterwards.
function rooms.failure(path)
  local world, def = path:agent():world(), path:agent():def()
  local x, y, z = path:position(1)
  local body, before, burnt = Body.new(world, x, y, z, def), {}, false
  local fill = body.fill
  function body.fill(_, cell, _, name)
    table.insert(before, 1, { cell, world:get(cell) })
    fill(body, cell, cell, name)
  end
  local follower = vp.follower(path)
  local state = body:run(follower, 10 + path.cost, function()
    burnt = burnt or body:is_in("hazard")
  end)
  for _, edit in ipairs(before) do
    world:set(edit[1], edit[2])
  end
  if state ~= "arrived" or burnt then
    local last, step = follower:path()
    local to_x, to_y, to_z, action = last:step(step)
    local text = "%s at %.2f, %.2f, %.2f, on its '%s' to %d, %d, %d"
    return text:format(burnt and "burnt" or state, body.at[1], body.at[2], body.at[3], action, to_x, to_y, to_z),
      follower,
      body
  end
end

return rooms
