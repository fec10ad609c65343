-- Two hundred zombies chase a running player through a hall of walls. One search serves them all.
local vp = require("voxelpath")

local world = vp.world({ materials = { stone = { solid = true } } })
world:fill({ 0, 0, 0 }, { 63, 0, 63 }, "stone")
for x = 8, 56, 16 do
  world:fill({ x, 1, 8 }, { x, 3, 55 }, "stone")
end

local zombie = world:agent({ can = { "walk", "fall" } })
local player = { x = 2, y = 1, z = 2 }
local field = zombie:field(player, { max_cost = 200 })

local horde = {}
for seed = 1, 200 do
  horde[seed] = assert(zombie:random({ 32, 1, 32 }, 30, seed))
end

local arrived, ticks = 0, 0
while arrived < #horde and ticks < 1000 do
  ticks, arrived = ticks + 1, 0
  if player.x < 60 then
    player.x = player.x + 1
    field:move(player) -- the old field serves until update has made the new one
  end
  world:update(2)

  for _, position in ipairs(horde) do
    local x, y, z = field:next(position)
    if x then
      position.x, position.y, position.z = x, y, z
    elseif position.x == player.x and position.z == player.z then
      arrived = arrived + 1
    end
  end
end
print(("%d of %d zombies caught the player in %d ticks"):format(arrived, #horde, ticks))
