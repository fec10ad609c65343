-- Ten miners cross a chasm, dig for ore and bring it home, in an endless world that is made as they need it.
local vp = require("voxelpath")

local HOME, MINERS = { 0, 1, 0 }, 10

local function ore_of(number)
  return { 40 + 3 * number, -4 - number % 3, 8 * number - 44 }
end

local function generate(world, min, max)
  local underground = max.y < 0
  world:fill(min, max, underground and "rock" or "air")
  if min.y == 0 then
    world:fill(min, { max.x, 0, max.z }, "rock")
  end
  if min.x == 16 then
    world:fill({ 20, min.y, min.z }, { 23, max.y, max.z }, "air")
  end
end

local world = vp.world({
  materials = { rock = { solid = true, dig = 2 }, ore = { solid = true }, planks = { solid = true, dig = 1 } },
  load = generate,
  memory = 64 * 1024 * 1024,
})
local miner = world:agent({ can = { "walk", "fall", "dig", "build" } })
local done = { dig = 0, place = 0, delivered = 0 }

-- Returns where the NPC ends up, and whether that is the path's end. Another miner's edit can break the path.
local function follow(path)
  local edits, next_edit = path:edits(), 1
  for step = 2, #path do
    if not path:valid(step - 1) then
      local x, y, z = path:step(step - 1)
      return { x, y, z }, false
    end
    while edits[next_edit] and edits[next_edit].step == step do
      local edit = edits[next_edit]
      world:set(edit, edit.action == "place" and "planks" or "air")
      done[edit.action], next_edit = done[edit.action] + 1, next_edit + 1
    end
    coroutine.yield()
  end
  local x, y, z = path:step(#path)
  return { x, y, z }, true
end

local function travel(position, goal)
  local arrived
  repeat
    position, arrived = follow(assert(miner:request(position, goal, { snap = 3 }):wait()))
  until arrived
  return position
end

local function work(ore)
  local position = travel(HOME, vp.goal.touch(ore))
  world:set(ore, "air")
  travel(position, vp.goal.near(HOME, 2))
  done.delivered = done.delivered + 1
end

local miners = {}
for number = 1, MINERS do
  world:set(ore_of(number), "ore")
  miners[number] = coroutine.create(function()
    work(ore_of(number))
  end)
end

-- The game's loop: all searches share 5 ms a tick, and each miner takes a step.
while done.delivered < MINERS do
  world:update(5)
  for _, thread in ipairs(miners) do
    if coroutine.status(thread) == "suspended" then
      assert(coroutine.resume(thread))
    end
  end
end
print(("%d ore delivered, %d cells dug, %d blocks placed"):format(done.delivered, done.dig, done.place))
