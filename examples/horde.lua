-- Two hundred zombies chase a running player through a hall of walls. One search serves them all, and a crowd keeps
-- them out of each other's way.
local vp = require("voxelpath")

local DT, SPEED = 0.05, 4

local world = vp.world({ materials = { stone = { solid = true } } })
world:fill({ 0, 0, 0 }, { 63, 0, 63 }, "stone")
for x = 8, 56, 16 do
  world:fill({ x, 1, 8 }, { x, 3, 55 }, "stone")
end

local zombie, crowd = world:agent({ can = { "walk", "fall" }, width = 0.6, height = 1.8 }), world:crowd()
local player, players_body = { x = 2, y = 0.5, z = 2 }, crowd:body({ width = 0.6, height = 1.8 })
local field = zombie:field(player, { max_cost = 200, drift = 16 })

local horde = {}
for i = 0, 199 do
  local follower = vp.follower(field, { crowd = crowd, speed = SPEED })
  horde[i + 1] =
    { x = 10 + i % 20 * 2 + (i % 20 >= 7 and 1 or 0), z = 20 + math.floor(i / 20) * 3, follower = follower }
end

local arrived, ticks = 0, 0
while arrived < #horde and ticks < 5000 do
  ticks, arrived = ticks + 1, 0
  if player.x < 48 then
    player.x = player.x + 5 * DT
    field:move(player) -- the old field serves until update has made the new one
  end
  players_body:move(player.x, player.y, player.z)
  world:update(2)
  crowd:update(DT)

  for _, npc in ipairs(horde) do
    local state, x, _, z = npc.follower:update(npc.x, 0.5, npc.z, DT)
    if state == "moving" then
      local share = math.min(1, SPEED * DT / math.sqrt((x - npc.x) ^ 2 + (z - npc.z) ^ 2))
      npc.x, npc.z = npc.x + (x - npc.x) * share, npc.z + (z - npc.z) * share
    elseif state == "arrived" then
      arrived = arrived + 1
    end
  end
end
print(("%d of %d zombies stand round the player after %.0f seconds"):format(arrived, #horde, ticks * DT))
