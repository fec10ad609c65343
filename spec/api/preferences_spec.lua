local Random = require("spec.reference.random")
local generate = require("spec.reference.generate")
local pack = require("voxelpath.formats.pack")
local scene = require("voxelpath.formats.scene")
local support = require("spec.api.support")
local vp = require("voxelpath")
local yards = require("spec.api.yards")

local FROM, TO = { 0, 1, 0 }, { 20, 1, 0 }
local GUEST = { can = { "walk", "guest" } }

local function gatehouse()
  local world, guard = support.meadow(20, 0, { capabilities = { "guest" } })
  world:zone({ 2, 1, 0 }, { 2, 1, 0 }, { cost = 3 })
  local gate = world:zone({ 10, 1, 0 }, { 10, 4, 0 }, { forbid = true, applies_to = { "guest", "fly" } })
  return world, guard, gate
end

describe("a zone with applies_to", function()
  it("is a zone to those that it names, and none to the others, wherever it moves", function()
    Random.rounds(4, function(random, seed)
      local twin, _, places = yards.make(random, yards.WALKER, seed % 2 == 0 and generate.SHAPES or generate.PRICED)
      local world, with, without = twin.engine, twin:fresh(), twin:fresh()
      local swimmer, walker = world:agent(yards.VILLAGER), world:agent(yards.WALKER)
      local options = ({ { forbid = true }, { cost = 5 } })[math.ceil(seed / 2) % 2 + 1]
      local zone =
        world:zone(places[1], places[1], { forbid = options.forbid, cost = options.cost, applies_to = { "swim" } })
      for _ = 1, 6 do
        local a, b, from, to = random:pick(places), random:pick(places), random:pick(places), random:pick(places)
        local plain = with:zone(a, b, options)
        zone:move(a, b)
        assert.equal(yards.text(with:agent(yards.VILLAGER):find(from, to)), yards.text(swimmer:find(from, to)))
        assert.equal(yards.text(without:agent(yards.WALKER):find(from, to)), yards.text(walker:find(from, to)))
        plain:remove()
      end
    end)
  end)

  it("bars links, breaks paths and is explained only for them", function()
    local world, guard, gate = gatehouse()
    local guest = world:agent(GUEST)
    assert(guard:find(FROM, TO))
    assert.equal(
      0,
      support.builds_during(world, function()
        gate:move({ 12, 1, 0 }, { 12, 4, 0 })
        assert.equal(22, guard:find(FROM, TO).cost)
      end)
    )
    world:link(FROM, { 15, 1, 0 })
    local guests, guards = assert(guest:find(FROM, TO)), assert(guard:find(FROM, TO))
    gate:move({ 15, 1, 0 }, { 15, 4, 0 })
    assert.same({ false, true, 15 }, { (guests:valid()), guards:valid(), gate.min.x })
    assert.is_false((guest:reachable(FROM, TO)))
    assert.matches("a zone forbids", select(2, guest:explain({ 14, 1, 0 }, { 15, 1, 0 })))
    assert.is_true((guard:explain({ 14, 1, 0 }, { 15, 1, 0 })))
  end)

  it("is kept by saves and scenes", function()
    local world = gatehouse()
    local bytes = world:serialize()
    for _, copy in ipairs({ assert(vp.deserialize(bytes)), (assert(scene.decode(scene.encode(world)))) }) do
      assert.same({ { "fly", "guest" } }, { copy:zones()[2].applies_to, copy:zones()[1].applies_to })
      assert.is_false((copy:agent(GUEST):reachable(FROM, TO)))
      assert.equal(22, copy:agent():find(FROM, TO).cost)
    end
    world:zones()[2]:remove()
    assert.same({ false, true }, { not bytes:find("ZON2"), not world:serialize():find("ZON2") })
  end)

  it("names a mistake", function()
    local world, _, gate = gatehouse()
    support.raises("did you mean 'guest'", world.zone, world, FROM, TO, { applies_to = { "gest" } })
    support.raises("must name a capability", world.zone, world, FROM, TO, { applies_to = {} })
    gate:remove()
    support.raises("the zone has been removed", gate.move, gate, FROM, TO)
  end)
end)

describe("an agent's costs", function()
  local CAT = { can = { "walk", "swim" }, costs = { swim = 10, walk = 0.5 } }

  local function pond()
    local world = support.meadow(20, 0)
    world:fill({ 5, 0, 0 }, { 9, 0, 0 }, "water")
    return world
  end

  it("multiply the moves of a type, and of no other agent", function()
    local world = pond()
    local usual = world:agent({ can = CAT.can }):find(FROM, TO).cost
    assert.near(7 + 10 * (usual - 14), world:agent(CAT):find(FROM, TO).cost, 0.01)
    assert.equal(usual, world:agent({ can = CAT.can, costs = { fly = 3 } }):find(FROM, TO).cost)
  end)

  it("follow a type that is redefined", function()
    local world = pond()
    local cat = world:agent(CAT)
    world:region_type("walk", { where = { body = "open" }, moves = { { by = { 1, 0, 0 }, cost = 4 } } })
    assert.equal(40, cat:find(FROM, TO, { exact = true }).cost)
  end)

  it("are kept by rule packs and scenes", function()
    local world = pond()
    local cat = world:agent(CAT)
    local copy, info = assert(scene.decode(scene.encode(world, { agent = cat })))
    assert.equal(cat:find(FROM, TO).cost, copy:agent(info.agent):find(FROM, TO).cost)
    assert.same(CAT.costs, pack.decode(vp.world(), pack.encode(world, { agents = { cat = cat } })).cat:def().costs)
  end)

  it("name a mistake", function()
    local world = pond()
    support.raises("did you mean 'swim'", world.agent, world, { costs = { swimm = 2 } })
    support.raises("costs.swim must be a number above 0", world.agent, world, { costs = { swim = 0 } })
  end)
end)
