local Random = require("spec.reference.random")
local vp = require("voxelpath")

local SIDE = 24

local function layer(depth)
  return { solid = true, dig = 1, boxes = { { -0.5, -0.5, -0.5, 0.5, depth - 0.5, 0.5 } } }
end

local function materials()
  return {
    rock = { solid = true, dig = 2 },
    snow = layer(0.25),
    slab = layer(0.5),
    lava = { liquid = true, hazard = true },
  }
end

local function snowfield()
  local world = vp.world({ materials = materials(), background = "void" })
  world:fill({ 0, 0, 0 }, { SIDE, 0, SIDE }, "rock")
  world:fill({ 0, 1, 0 }, { SIDE, 1, SIDE }, "snow")
  world:fill({ 0, 2, 0 }, { SIDE, 20, SIDE }, "air")
  return world
end

local function cost(agent, x, z)
  local path = agent:find({ x, 1, z }, { x + 1, 1, z }, { exact = true, snap = 0 })
  return path and path.cost
end

describe("what is remembered of cells among shapes", function()
  it("does not hide a zone, a hazard nearby or a redefinition", function()
    local world = snowfield()
    local agent = world:agent({ hazard_margin = 1, hazard_cost = 1.5 })
    assert.are.equal(1, cost(agent, 4, 4))
    world:zone({ 5, 1, 4 }, { 5, 1, 4 }, { cost = 1.25 })
    world:set({ 11, 0, 10 }, "lava")
    assert.are.same({ 1.25, 1.5, 1 }, { cost(agent, 4, 4), cost(agent, 9, 10), cost(agent, 8, 10) })

    local deep = layer(0.25)
    deep.cost = 3
    world:material("snow", deep)
    assert.are.equal(3, cost(agent, 18, 18))
  end)

  it("tells apart more kinds of shape than it has classes for", function()
    local world = snowfield()
    local agent = world:agent()
    local function place(i)
      return 2 * (i % 11), 2 * math.floor(i / 11)
    end
    for i = 1, 120 do
      local def, x, z = layer(0.25), place(i)
      def.cost = 1 + i / 1000
      world:material("drift" .. i, def)
      world:set({ x + 1, 1, z }, "drift" .. i)
    end
    for i = 1, 120 do
      assert.is_near(1 + i / 1000, cost(agent, place(i)), 1e-6)
    end
  end)

  it("gives the moves of a world that remembers nothing, in the same order", function()
    Random.rounds(2, function(random)
      local def = { can = { "walk", "fall", "dig" }, fall = 12, hazard_margin = 1 }
      local used, fresh = snowfield(), snowfield()
      local agent = used:agent(def)
      for i = 1, 120 do
        local pos = { random:int(12, 19), random:int(1, 17), random:int(12, 19) }
        local name = random:pick({ "rock", "rock", "snow", "slab", "slab", "lava" })
        used:set(pos, name)
        fresh:set(pos, name)
        if i % 20 == 0 then
          agent:moves(pos)
        end
      end
      local other = fresh:agent(def)
      for i = 0, 8 * 8 * 18 - 1 do
        local pos = { 12 + i % 8, 1 + math.floor(i / 64), 12 + math.floor(i / 8) % 8 }
        assert.are.same(other:moves(pos), agent:moves(pos))
      end
    end)
  end)
end)

describe("a streamed world", function()
  -- Flat land, with its surface in the middle of a chunk. Gives the chunks loaded and the tiles built by one trip.
  local function trip(defined, cover)
    local loads = 0
    local world = vp.world({
      materials = defined,
      load = function(world, min, max)
        loads = loads + 1
        world:fill(min, max, min.y < 0 and "rock" or "air")
        if min.y == 0 then
          world:fill(min, { max.x, 7, max.z }, "rock")
          world:fill({ min.x, 8, min.z }, { max.x, 8, max.z }, cover)
        end
      end,
    })
    assert(world:agent():find({ 8, 8, 8 }, { 72, 8, 8 }))
    return { loads, world:stats().chunk_builds }
  end

  it("does no more work for shapes that are only defined, or that lie on the ground", function()
    local bare = trip({ rock = { solid = true } }, "air")
    assert.are.same(bare, trip(materials(), "air"))
    assert.are.same(bare, trip(materials(), "snow"))
  end)
end)
