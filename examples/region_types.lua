-- Two ways of moving that a mod adds: a zip line off a tower, and a river's current.
-- Give a file name, such as zip.html, to get a picture of the result.
local vp = require("voxelpath")

local world = vp.world({
  materials = {
    grass = { solid = true },
    planks = { solid = true },
    cable = {},
    current = { liquid = true, cost = 2 },
  },
})
world:fill({ 0, 0, 0 }, { 47, 1, 15 }, "grass")
world:fill({ 0, 1, 10 }, { 47, 1, 12 }, "current")
world:fill({ 0, 2, 2 }, { 2, 9, 4 }, "planks")
for x = 2, 18 do
  world:set({ x, 12 - math.floor((x - 2) / 2), 3 }, "cable")
end

-- The rider hangs two cells under the cable. No move leads back up, so the line is one-way.
world:region_type("zip", {
  where = { body = "open", all = { { cell = "cable", at = { 0, 2, 0 } } } },
  moves = {
    { by = { 1, 0, 0 }, cost = 0.25 },
    { by = { 1, -1, 0 }, cost = 0.25, when = { swept = "open" } },
  },
})

-- Every swimmer is carried along, so this type needs no capability of its own.
world:region_type("drift", {
  requires = { "swim" },
  where = { feet = "current", all = { { footprint = "open", at = { 0, 1, 0 } } } },
  moves = { { by = { 1, 0, 0 }, cost = 0.1 } },
})

local rider = world:agent({ can = { "walk", "swim", "zip" } })
local tower, meadow = { 0, 10, 3 }, { 46, 2, 14 }
local path = assert(rider:find(tower, meadow))

local actions = {}
for _, point in ipairs(path:points()) do
  if point.action ~= actions[#actions] then
    actions[#actions + 1] = point.action
  end
end
print(("down: %s, at cost %.1f"):format(table.concat(actions, ", "), path.cost))
print("back up: " .. select(2, rider:find(meadow, tower)))

if arg[1] then
  assert(require("voxelpath.viewer").write(world, arg[1], { agents = { rider = rider }, paths = { path } }))
end
