-- A world with one of everything that a save keeps. version-1.vpw is a save of it, and must never be written anew.
local assert = require("luassert")
local vp = require("voxelpath")

local sample = { FIXTURE = "spec/save/version-1.vpw" }

local MATERIALS = {
  rock = { solid = true },
  ice = { solid = true, dig = 0.1, cost = 0.75, tags = { "slippery" } },
  slab = { solid = true, boxes = { { -0.5, -0.5, -0.5, 0.5, 0, 0.5 } } },
  lava = { liquid = true, hazard = true },
  gate = { solid = true, door = true },
  sand = { solid = true, loose = true, dig = 1 },
  vine = { climb = true },
}
local NAMES = { "rock", "ice", "slab", "lava", "gate", "sand", "vine", "air", "void" }
local SKATE = {
  requires = { "skates" },
  where = { body = "open", floor = "slippery" },
  moves = { { by = { x = 1, y = 0, z = 0 }, turns = true, cost = 0.2, edit = false } },
}
local FAR = -2 ^ 30

function sample.hover()
  return { where = { body = "open" }, moves = { { by = { 0, 1, 0 }, cost = 1 } } }
end

local function at(x, y, z)
  return { x = 0.1 + 2 * x, y = 2 * y, z = -3 + 2 * z }
end

local function each_speckle(visit)
  for i = 0, 499 do
    visit(at(i * 7 % 40 - 20, -1 - i % 19, math.floor(i / 19) - 13), NAMES[i % #NAMES + 1])
  end
end

function sample.world()
  local world = vp.world({ materials = MATERIALS, cell_size = 2, origin = { 0.1, 0, -3 }, background = "void" })
  world:capability("key")
  world:region_type("skate", SKATE)
  world:region_type("hover", sample.hover)
  world:fill(at(0, 0, 0), at(31, 15, 15), "air")
  world:fill(at(0, 0, 0), at(20, 0, 0), "ice")
  world:set(at(FAR, FAR, FAR), "sand")
  each_speckle(function(pos, name)
    world:set(pos, name)
  end)
  world:zone(at(1, 1, 0), at(2, 1, 0), { name = "toll", cost = 2, forbid = { "dig" } })
  world:zone(at(0, 9, 0), at(3, 9, 3), { forbid = true })
  world:link(at(20, 1, 0), at(0, 1, 0), { name = "lift", action = "ride", cost = 1.5, requires = "key" })
  world:obstacle(at(5, 1, 5), at(6, 2, 6), "rock", { name = "cart" })
  return world
end

local function cell_of(world, pos)
  return { world:cell(pos) }
end

local function verify_features(world)
  local toll, sky, lift, cart = world:zones()[1], world:zones()[2], world:links()[1], world:obstacles()[1]
  assert.same({ "toll", 2, { "dig" }, { 2, 1, 0 } }, { toll.name, toll.cost, toll.forbid, cell_of(world, toll.max) })
  assert.same({ [2] = true }, { sky.name, sky.forbid })
  assert.same({ "lift", "ride", { 20, 1, 0 } }, { lift.name, lift.action, cell_of(world, lift.from) })
  assert.same({ "cart", "rock", { 6, 2, 6 } }, { cart.name, cart.material, cell_of(world, cart.max) })
end

function sample.verify(world)
  assert.same(MATERIALS, world:materials())
  assert.same(SKATE, world:region_type("skate"))
  assert.same({ 2, at(0, 0, 0) }, { world:units() })
  assert.same({ "sand", "void" }, { world:get(at(FAR, FAR, FAR)), world:get(at(99, 0, 0)) })
  each_speckle(function(pos, name)
    assert(world:get(pos) == name, "a cell differs")
  end)
  verify_features(world)
  local skater = world:agent({ can = { "skates", "key" } })
  assert.near(22 * 0.2 * 0.75, skater:find(at(0, 1, 0), at(20, 1, 0), { exact = true }).cost, 1e-9)
  assert.equal(1.5, skater:find(at(20, 1, 0), at(0, 1, 0), { exact = true }).cost)
end

return sample
