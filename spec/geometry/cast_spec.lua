local Random = require("spec.reference.random")
local Space = require("spec.geometry.space")
local support = require("spec.api.support")

local SHAPES = { "rock", "slab", "top_slab", "fence", "pane", "stair_up_x", "leaf_z", "chest", "water", "web" }
local NUDGE = 1e-4

local function point(x, y, z)
  return { x = x, y = y, z = z }
end

local function random_point(random)
  return point(20 * random:unit(), 1 + 14 * random:unit(), 20 * random:unit())
end

-- The way is clear up to the hit, and blocked just behind the face that was struck.
local function verify(space, from, to, width, height, hit)
  local reached = hit and hit.point or to
  local inside = hit and hit.normal.x == 0 and hit.normal.y == 0 and hit.normal.z == 0
  if not inside then
    Space.trace(from, reached, function(at)
      at.y = at.y + NUDGE
      local struck = space:touched(at, width - 2 * NUDGE, height - 2 * NUDGE, Space.is_solid)
      assert(not struck, struck)
    end)
  end
  if hit then
    local normal = hit.normal
    local behind = point(reached.x - NUDGE * normal.x, reached.y - NUDGE * normal.y, reached.z - NUDGE * normal.z)
    assert.truthy(space:touched(behind, width, height, function(def, x, y, z)
      return def.solid and x == hit.x and y == hit.y and z == hit.z
    end))
    assert.equal(space:name(hit.x, hit.y, hit.z), hit.material)
    assert.near(Space.distance(from, reached), hit.distance, 1e-9)
  end
end

describe("rays and sweeps", function()
  it("agree with a body moved in small steps through random shapes", function()
    local outcomes = {}
    Random.rounds(15, function(random)
      local space = Space.new({ 20, 17, 20 })
      space:scatter(random, 60, SHAPES, 0, 17)
      local def = { width = random:pick({ 0.6, 1, 2.5 }), height = random:pick({ 0.3, 1.8 }) }
      local agent = space.world:agent(def)
      for _ = 1, 10 do
        local from, to = random_point(random), random_point(random)
        local hit = space.world:raycast(from, to)
        verify(space, from, to, 0, 0, hit)
        local clear, struck = agent:sweep(from, to)
        assert.equal(clear, struck == nil)
        verify(space, from, to, def.width, def.height, struck)
        outcomes[hit and "hit" or "miss"] = true
      end
    end)
    assert.same({ hit = true, miss = true }, outcomes)
  end)

  it("give the cell, the point, the face and the material, in the game's units", function()
    local world = support.world({ cell_size = 4, origin = { 100, 0, 0 } })
    world:set({ 140, 0, 0 }, "ice")
    local expected =
      { x = 140, y = 0, z = 0, point = point(138, 1, 0), normal = point(-1, 0, 0), distance = 38, material = "ice" }
    assert.same(expected, world:raycast({ 100, 1, 0 }, { 200, 1, 0 }))
    assert.equal(36, select(2, world:agent():sweep({ 100, 1, 0 }, { 200, 1, 0 })).distance)
  end)

  it("meet a box that reaches in from the next chunk", function()
    local world = support.world()
    world:material("mast", { solid = true, boxes = { { -0.1, -0.5, -0.1, 0.1, 2, 0.1 } } })
    world:set({ 5, 15, 5 }, "mast")
    assert.equal(15, world:raycast({ 0, 16.9, 5 }, { 9, 16.9, 5 }).y)
    assert.is_nil(world:raycast({ 0, 17.1, 5 }, { 9, 17.1, 5 }))
  end)

  it("do not slip between blocks that meet at an edge or a face", function()
    local world = support.world()
    world:set({ 1, 0, 0 }, "rock")
    world:set({ 0, 0, 1 }, "rock")
    world:set({ 1, 1, 0 }, "rock")
    assert.truthy(world:raycast({ -3, 0, -3 }, { 4, 0, 4 }))
    assert.truthy(world:raycast({ -3, 0.5, 0 }, { 4, 0.5, 0 }))
  end)

  it("slide along a floor and through a gap that just fits", function()
    local world, agent = support.meadow(20, 0)
    world:fill({ 0, 3, 0 }, { 20, 3, 0 }, "rock")
    assert.is_true(agent:sweep({ 0, 0.5, 0 }, { 20, 0.5, 0 }))
    assert.is_nil(world:raycast({ 0, 0.5, 0 }, { 20, 0.5, 0 }))
    assert.is_nil(world:raycast({ 0, 0.5, 0 }, { 9, 2.5, 0 }))
    local _, hit = agent:sweep({ 0, 0.5, 0 }, { 20, 0, 0 })
    assert.same({ 0, point(0, 1, 0) }, { hit.distance, hit.normal })
    assert.equal("void", select(2, agent:sweep({ 0, 0.5, 0 }, { 21, 0.5, 0 })).material)
  end)

  it("tell a start inside by a normal of zero", function()
    local world = support.meadow(3, 3)
    assert.same(point(0, 0, 0), world:raycast({ 1, 0, 1 }, { 1, 3, 1 }).normal)
    assert.equal(0, world:raycast({ 1, 0, 1 }, { 1, 0, 1 }).distance)
    assert.is_nil(world:raycast({ 1, 1, 1 }, { 1, 1, 1 }))
  end)

  it("stop at the tags asked for, at obstacles, and at what is solid to the agent", function()
    local world = support.world()
    world:set({ 3, 0, 0 }, "water")
    world:set({ 6, 0, 0 }, "ice")
    assert.equal("water", world:raycast({ 0, 0, 0 }, { 9, 0, 0 }, { tags = { "slippery", "liquid" } }).material)
    assert.is_nil(world:raycast({ 0, 0, 0 }, { 9, 0, 0 }, { tags = "lava" }))
    assert.is_true(world:agent({ materials = { ice = { solid = false } } }):sweep({ 0, 0, 0 }, { 9, 0, 0 }))
    world:obstacle({ 5, 0, 0 }, { 5, 0, 0 }, "dirt")
    assert.equal("dirt", world:raycast({ 0, 0, 0 }, { 9, 0, 0 }, {}).material)
  end)

  it("are exact at the edge of the world", function()
    local world, far = support.world(), 2 ^ 30
    world:set({ far, far, -far }, "rock")
    assert.equal(3999.5, world:raycast({ far - 4000, far, -far }, { far + 9, far, -far }).distance)
  end)

  it("load the chunks on the way, and stop where there are none", function()
    local world = support.world({
      load = function(self, min, max)
        return min.x < 64 and support.plain(self, min, max)
      end,
    })
    assert.equal("rock", world:raycast({ 0, 20, 0 }, { 50, -20, 0 }).material)
    local hit = world:raycast({ 0, 5, 0 }, { 500, 5, 0 })
    assert.same({ "unloaded", 63.5 }, { hit.material, hit.distance })
  end)

  it("refuse bad input", function()
    local world, agent = support.meadow(3, 3)
    support.raises("limit of 4096", world.raycast, world, { 0, 0, 0 }, { 4097, 0, 0 })
    support.raises("limit of 4096", agent.sweep, agent, { 0, 0, 0 }, { 1e9, 0, 0 })
    support.raises("NaN", world.raycast, world, { 0, 0, 0 }, { 0 / 0, 0, 0 })
    support.raises("did you mean 'liquid'", world.raycast, world, { 0, 0, 0 }, { 1, 0, 0 }, { tags = "liqid" })
    support.raises("did you mean 'tags'", world.raycast, world, { 0, 0, 0 }, { 1, 0, 0 }, { tag = "ice" })
    support.raises("must name a tag", world.raycast, world, { 0, 0, 0 }, { 1, 0, 0 }, { tags = {} })
  end)
end)
