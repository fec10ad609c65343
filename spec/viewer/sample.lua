-- A small world with one of everything that the page shows, across chunk borders and on both sides of 0.
local vp = require("voxelpath")

local sample = {}

sample.HOSTILE = [[</script><img src=x onerror="window.ran=1"><!--{{three}}%1]]

function sample.build(options)
  local world = vp.world(options)
  local function at(x, y, z)
    return { world:center(x, y, z) }
  end
  world:material("stone", { solid = true })
  world:material("dirt", { solid = true, dig = 1 })
  world:material("water", { liquid = true })
  world:material("slab", { solid = true, boxes = { { -0.5, -0.5, -0.5, 0.5, 0, 0.5 } } })
  world:material(sample.HOSTILE, { solid = true, tags = { sample.HOSTILE } })
  world:region_type(sample.HOSTILE, {
    requires = { "walk" },
    where = { cell = "open", all = { { cell = sample.HOSTILE, at = { 0, -2, 0 } } } },
    moves = { { by = { 1, 0, 0 }, turns = true, cost = 1 } },
  })
  world:fill(at(-8, 0, 0), at(23, 0, 11), "stone")
  world:fill(at(-8, 1, 0), at(-5, 3, 11), "stone")
  world:fill(at(4, 1, 0), at(4, 4, 11), "dirt")
  world:fill(at(10, 0, 0), at(12, 0, 11), "water")
  world:fill(at(18, 0, 8), at(20, 0, 10), sample.HOSTILE)
  world:fill(at(22, 1, 0), at(23, 7, 3), "unloaded")
  world:set(at(1, 1, 9), "slab")
  world:zone(at(14, 1, -50), at(15, 2, 2), { name = sample.HOSTILE, cost = 2 })
  world:zone(at(100, 0, 0), at(101, 0, 0), { name = "far away", cost = 2 })
  world:obstacle(at(7, 1, 9), at(8, 1, 10), "stone", { name = "cart" })
  world:link(at(17, 1, 11), at(14, 1, 11))

  local miner = world:agent({ can = { "walk", "fall", "swim", "dig" } })
  local agents = { walker = world:agent({}), miner = miner, bird = world:agent({ can = { "fly" }, height = 1 }) }
  local paths = { [sample.HOSTILE] = assert(miner:find(at(-7, 4, 5), at(20, 1, 5), { exact = true })) }
  return world, { min = at(-8, 0, 0), max = at(23, 7, 11), agents = agents, paths = paths, title = sample.HOSTILE }
end

--- The README's zip line, with more in the air, two paths and two searches that fail.
function sample.gorge()
  local materials = { stone = { solid = true, dig = 4 }, cable = {}, cloth = { solid = true } }
  local world = vp.world({ materials = materials, capabilities = { "key" } })
  world:fill({ 0, 0, 0 }, { 5, 5, 8 }, "stone")
  world:fill({ 20, 0, 0 }, { 25, 5, 8 }, "stone")
  world:fill({ 6, 8, 4 }, { 19, 8, 4 }, "cable")
  world:region_type("zip", {
    where = { body = "open", all = { { cell = "cable", at = { 0, 2, 0 } } } },
    moves = {
      { by = { 1, 0, 0 }, cost = 1, from = "walk" },
      { by = { 1, 0, 0 }, cost = 0.25 },
      { by = { 1, 0, 0 }, cost = 1, into = "walk" },
    },
  })
  world:obstacle({ 10, 12, 0 }, { 11, 13, 1 }, "cloth", { name = "balloon" })
  world:zone({ 15, 12, 0 }, { 17, 13, 1 }, { name = "storm", cost = 3, applies_to = { "zip" } })
  world:link({ 5, 6, 8 }, { 20, 6, 8 }, { name = "lift", cost = 90, requires = { "key" } })

  local rider, bird = world:agent({ can = { "walk", "zip" } }), world:agent({ can = { "fly" }, height = 1 })
  local overrides = { diggable = { dig = 2, cost = 2 }, stone = { dig = 0.5 } }
  local walker = world:agent({ step = 0.5, fall = 2, materials = overrides, costs = { walk = 1.5 } })
  local function failure(from, goal)
    local _, reason, detail = walker:find(from, goal)
    return { agent = walker, from = from, goal = goal, reason = reason, detail = detail }
  end
  return world,
    {
      min = { 0, 0, 0 },
      max = { 25, 14, 8 },
      agents = { rider = rider, walker = walker, bird = bird },
      paths = {
        rider = assert(rider:find({ 1, 6, 1 }, { 24, 6, 7 })),
        bird = assert(bird:find({ 7, 3, 7 }, { 18, 3, 7 }, { exact = true })),
      },
      failures = { across = failure({ 1, 6, 6 }, { 24, 6, 1 }), buried = failure({ 23, 6, 4 }, { 22, 2, 8 }) },
    }
end

return sample
