-- A villager finds the gap in a wall, and finds another way when the gap is closed.
local vp = require("voxelpath")

local world = vp.world({ materials = { stone = { solid = true }, water = { liquid = true } } })
world:fill({ 0, 0, 0 }, { 8, 0, 8 }, "stone")
world:fill({ 4, 1, 0 }, { 4, 3, 7 }, "stone")
world:fill({ 4, 1, 2 }, { 4, 2, 2 }, "air")
world:fill({ 3, 0, 8 }, { 5, 0, 8 }, "water")

local villager = world:agent({ can = { "walk", "swim" }, height = 1.8 })
local from, to = { 1, 1, 1 }, { 7, 1, 1 }

local path = assert(villager:find(from, to))
for i = 1, #path do
  print(path:step(i)) -- x, y, z, action
end
print(("through the gap: cost %.1f"):format(path.cost))

world:set({ 4, 1, 2 }, "stone")
print(("still valid: %s"):format(tostring((path:valid()))))
print(("by the pond: cost %.1f"):format(assert(villager:find(from, to)).cost))

local walker = world:agent({ can = { "walk" } })
print("without swimming: " .. select(2, walker:find(from, to)))
