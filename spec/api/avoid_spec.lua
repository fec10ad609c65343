local Random = require("spec.reference.random")
local check = require("spec.reference.check")
local generate = require("spec.reference.generate")
local grid = require("spec.reference.grid")
local support = require("spec.api.support")
local vp = require("voxelpath")
local yards = require("spec.api.yards")

local FROM, TO = { 0, 1, 10 }, { 40, 1, 10 }
local MONSTER = { center = { 20, 1, 10 }, radius = 4, cost = 50 }

local function nearest(points, center)
  local least = math.huge
  for _, point in ipairs(points) do
    least = math.min(least, grid.distance(point, center))
  end
  return least
end

-- A world like the twin's, with a zone on each cell of each sphere.
local function with_zones(twin, spheres)
  local world = twin:fresh()
  for _, sphere in ipairs(spheres) do
    grid.each(twin.box, function(x, y, z)
      if grid.distance({ x, y, z }, sphere.center) <= sphere.radius then
        world:zone({ x, y, z }, { x, y, z }, { cost = sphere.cost })
      end
    end)
  end
  return world
end

local function cost_of_moves(agent, path)
  local points, total = path:points(), 0
  for i = 2, #points do
    local least = math.huge
    for _, move in ipairs(agent:moves(points[i - 1])) do
      least = grid.distance(move, points[i]) == 0 and math.min(least, move.cost) or least
    end
    total = total + least
  end
  return total
end

describe("avoid", function()
  it("costs what the same factors on cells do", function()
    local dearer = 0
    Random.rounds(6, function(random, seed)
      local def = ({ yards.WALKER, yards.VILLAGER, yards.FLYER })[seed % 3 + 1]
      local twin, pair, places = yards.make(random, def, generate.PRICED, { 36, 7, 12 })
      local avoid = {}
      for i = 1, 3 do
        avoid[i] = { center = random:pick(places), radius = random:int(2, 7) / 2, cost = random:int(2, 9) }
      end
      local other = with_zones(twin, avoid):agent(def)
      for trip = 1, 8 do
        local from, to = random:pick(places), trip % 2 == 0 and random:pick(avoid).center or random:pick(places)
        local want = other:find(from, to, { exact = true })
        local exact = pair.engine:find(from, to, { avoid = avoid, exact = true })
        local quick = pair.engine:find(from, to, { avoid = avoid })
        assert.same({ not want, not want }, { not exact, not quick })
        if want then
          assert.is_true(check.close(want.cost, exact.cost) and check.close(cost_of_moves(other, quick), quick.cost))
          assert.is_true(quick.cost <= 1.25 * want.cost + 1)
          assert.is_true(check.close(want.cost, pair.engine:estimate(from, to, { avoid = avoid, exact = true })))
          dearer = dearer + (want.cost > pair.engine:estimate(from, to, { exact = true }) + 0.01 and 1 or 0)
        end
      end
    end)
    assert.is_true(dearer > 10)
  end)

  it("keeps a long trip, and a flight, out of a sphere on a chunk's border", function()
    local world, walker = support.meadow(400, 60)
    local avoid = { { center = { 192, 1, 31 }, radius = 9, cost = 30 } }
    for _, agent in ipairs({ walker, world:agent(yards.FLYER) }) do
      local path = assert(yards.by_job(agent, { 0, 1, 31 }, { 400, 1, 31 }, { avoid = avoid }))
      assert.is_true(nearest(path:points(), avoid[1].center) > 9 and path.cost < 425)
    end
  end)

  it("multiplies links and digging too", function()
    local world, walker = support.meadow(40, 20)
    world:link(FROM, { 30, 1, 10 }, { cost = 2 })
    assert.equal(16, walker:find(FROM, TO, { avoid = { { center = { 30, 1, 10 }, radius = 0, cost = 3 } } }).cost)
    support.wall(world, 35, 0, 20, "dirt")
    local digger, avoid = world:agent(yards.DIGGER), { { center = { 35, 1, 10 }, radius = 0, cost = 3 } }
    assert.equal(9, digger:find({ 34, 1, 10 }, { 35, 1, 10 }, { avoid = avoid, within = { FROM, TO } }).cost)
  end)

  it("lets one flee round a monster, and not through it", function()
    local world, agent = support.meadow(40, 20)
    support.wall(world, 13, 0, 20)
    local path = assert(agent:find({ 15, 1, 10 }, vp.goal.away(MONSTER.center, 14), { avoid = { MONSTER } }))
    assert.is_true(nearest(path:points(), MONSTER.center) > 4)
  end)

  it("is kept by smoothing, repairs, a route's legs and a follower's searches", function()
    local world, agent = support.meadow(40, 20)
    local path = assert(agent:find(FROM, TO, { avoid = { MONSTER } }))
    local bends, samples = path:smooth(), {}
    for i = 2, #bends do
      for share = 0, 1, 1 / 64 do
        local a, b = bends[i - 1], bends[i]
        samples[#samples + 1] = { a.x + share * (b.x - a.x), 1, a.z + share * (b.z - a.z) }
      end
    end
    assert.is_true(nearest(samples, MONSTER.center) > 3.5 and #bends < #path / 2)

    local route = assert(agent:route(FROM, TO, { avoid = { MONSTER } }))
    for leg = 1, route:legs() do
      assert.is_true(nearest(route:leg(leg):points(), MONSTER.center) > 4)
    end

    local x, _, z = path:step(21)
    support.wall(world, x, z, z)
    assert.is_true(path:repair() and nearest(path:points(), MONSTER.center) > 4)

    local follower = vp.follower(path)
    follower:replan()
    follower:update(0, 0.5, 10, 0.05)
    assert.equal(1, follower:stats().searches)
    assert.is_true(nearest(follower:path():points(), MONSTER.center) > 4)
  end)

  it("is in the game's units, and names a mistake", function()
    local world = support.world({ cell_size = 2 })
    world:fill({ 0, 0, 0 }, { 20, 0, 0 }, "rock")
    local agent = world:agent()
    local function find(sphere)
      return agent:find({ 0, 2, 0 }, { 20, 2, 0 }, { avoid = { sphere } })
    end
    assert.equal(13, find({ center = { 10, 2, 0 }, radius = 2, cost = 2 }).cost)
    support.raises("each cost in avoid must be a number from 1", find, { center = TO, radius = 1, cost = 0.5 })
    support.raises("each radius in avoid", find, { center = TO, radius = 2000, cost = 2 })
    support.raises("did you mean 'center'", find, { centre = TO, radius = 1, cost = 2 })
  end)
end)
