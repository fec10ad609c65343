-- Fifty settlers claim and mine ore, haul it home, and build a house from a blueprint, in an endless world.
local vp = require("voxelpath")

-- A caller that loads this file may pass a function, which hears of each claim and each block.
local given = ...
local report = type(given) == "function" and given or function() end

local SETTLERS, BRICKS_AN_ORE, ARM, HEIGHT = 50, 2, 4, 1.8
local HOME, HOUSE = { 0, 1, -4 }, { { -2, 1, -1 }, { 2, 4, 3 } }

-- Layers from the ground up, with rows along z.
local BLUEPRINT = {
  "##.## #...# #...# #...# #####",
  "##.## #...# ....# #...# #####",
  "##### #...# #...# #...# #####",
  "##### ##### ##### ##### #####",
}

local function generate(world, min, max)
  world:fill(min, max, max.y < 0 and "rock" or "air")
  if min.y == 0 then
    world:fill(min, { max.x, 0, max.z }, "rock")
  end
end

local world = vp.world({
  materials = { rock = { solid = true, dig = 1 }, ore = { solid = true }, brick = { solid = true } },
  load = generate,
  memory = 64 * 1024 * 1024,
})
world:pin({ -24, -8, -24 }, { 24, 8, 24 })
world:zone({ -5, -8, -6 }, { 5, 8, 6 }, { name = "village", forbid = { "dig" } })
for x = -16, 16, 4 do
  for z = -16, 16, 4 do
    if math.max(math.abs(x), math.abs(z)) > 4 then
      world:set({ x, -2 - (x + 2 * z) % 3, z }, "ore")
    end
  end
end

local miner = world:agent({ can = { "walk", "fall", "dig" }, height = HEIGHT })
local walker = world:agent({ can = { "walk", "fall" }, height = HEIGHT })

local unbuilt = {}
for y, layer in ipairs(BLUEPRINT) do
  for at in layer:gmatch("()#") do
    unbuilt[#unbuilt + 1] = { HOUSE[1][1] + (at - 1) % 6, y, HOUSE[1][3] + math.floor((at - 1) / 6) }
  end
end

local settlers, claimed, prospecting = {}, {}, false
local done = { ore = 0, dug = 0, bricks = 0, placed = 0 }

-- Another miner may take the floor from under a settler.
local function next_tick(settler)
  coroutine.yield()
  local at = settler.at
  while world:get({ at[1], at[2] - 1, at[3] }) == "air" do
    at[2] = at[2] - 1
  end
end

-- A step a tick. Returns whether the settler has got to the end: the others' work can break the path.
local function follow(settler, path)
  local edits, next_edit = path:edits(), 1
  for step = 2, #path do
    if not path:valid(step - 1) or settler.at[2] ~= select(2, path:step(step - 1)) then
      return false
    end
    while edits[next_edit] and edits[next_edit].step == step do
      world:set(edits[next_edit], "air")
      done.dug, next_edit = done.dug + 1, next_edit + 1
    end
    local x, y, z = path:step(step)
    settler.at = { x, y, z }
    next_tick(settler)
  end
  return settler.at[2] == select(2, path:step(#path))
end

-- There may be no way just now, as when another's tunnel has crossed the stairs.
local function travel(settler, agent, goal, options)
  repeat
    next_tick(settler)
    local path = agent:request(settler.at, goal, options):wait()
  until path and follow(settler, path)
end

-- One settler looks at a time, since two who looked at once would find the same ore.
local function claim_ore(settler)
  while prospecting do
    next_tick(settler)
  end
  prospecting = true
  local goal = vp.goal.material("ore", 32, { except = claimed })
  local path = assert(miner:request(settler.at, goal, { round_trip = true }):wait())
  claimed[#claimed + 1], prospecting = path.target, false
  report("claim", settler, path.target)
  return path
end

local function mine(settler)
  local path = claim_ore(settler)
  local ore = path.target
  if not follow(settler, path) then
    travel(settler, miner, vp.goal.touch(ore), { round_trip = true })
  end
  report("mine", settler, ore)
  world:set(ore, "air")
  travel(settler, miner, HOME)
  done.ore, done.bricks = done.ore + 1, done.bricks + BRICKS_AN_ORE
end

local function is_on_site(at)
  return at[1] >= HOUSE[1][1] and at[1] <= HOUSE[2][1] and at[3] >= HOUSE[1][3] and at[3] <= HOUSE[2][3]
end

-- The others have built meanwhile. The cell must still be in sight, and the block must leave everyone a way home.
local function may_place(settler, cell)
  local options = { snap = false, assume = { { cell, "brick" } } }
  for _, other in ipairs(settlers) do
    if is_on_site(other.at) and not walker:reachable(other.at, HOME, options) then
      return false
    end
  end
  return walker:find(settler.at, vp.goal.reach(cell, ARM), { max_cost = 0 }) ~= nil
end

local function build(settler, cell)
  while true do
    travel(settler, walker, vp.goal.reach(cell, ARM), { round_trip = true })
    if may_place(settler, cell) then
      break
    end
    travel(settler, walker, HOME) -- it may be in another's way
  end
  world:set(cell, "brick")
  done.placed = done.placed + 1
  report("place", settler, cell)
end

local function work(settler)
  mine(settler)
  while done.bricks > 0 and unbuilt[1] do
    done.bricks = done.bricks - 1
    build(settler, table.remove(unbuilt, 1))
  end
  travel(settler, walker, HOME)
end

for number = 1, SETTLERS do
  settlers[number] = { at = { HOME[1], HOME[2], HOME[3] }, thread = coroutine.create(work) }
end
report("start", { world = world, settlers = settlers, home = HOME, arm = ARM, height = HEIGHT })

-- The game's loop: all searches share 5 ms a tick, and each settler takes a step.
local ticks = 0
repeat
  world:update(5)
  local working = false
  for _, settler in ipairs(settlers) do
    if coroutine.status(settler.thread) == "suspended" then
      assert(coroutine.resume(settler.thread, settler))
      working = true
    end
  end
  ticks = ticks + 1
until not working
print(("%d ore delivered, %d cells dug, %d bricks laid, in %d ticks"):format(done.ore, done.dug, done.placed, ticks))
