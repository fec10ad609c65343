local Random = require("spec.reference.random")
local generate = require("spec.reference.generate")
local support = require("spec.api.support")
local vp = require("voxelpath")
local yards = require("spec.api.yards")

local FROM, TO = { 0, 1, 0 }, { 20, 1, 0 }

local function column(x, z, name)
  return { { { x, 1, z }, name }, { { x, 2, z }, name } }
end

local function passes(path, x, z)
  for _, point in ipairs(path:points()) do
    if point.x == x and point.z == z then
      return true
    end
  end
  return false
end

describe("assume", function()
  it("gives the answers of a world in which those cells are set #one_thread", function()
    local changed = 0
    Random.rounds(10, function(random, seed)
      local def = ({ yards.WALKER, yards.VILLAGER, yards.FLYER, yards.DIGGER, yards.BUILDER })[seed % 5 + 1]
      local twin, pair, places = yards.make(random, def, ({ generate.SHAPES, generate.PRICED })[seed % 5 + 1])
      generate.feature(random, twin, places)
      twin:obstacle(random:pick(places), random:pick(places), "air")
      local edited, assume = twin:fresh(), {}
      for i = 1, 12 do
        assume[i] = { random:maybe(0.7, random:pick(places)) or random:cell(twin.box), random:pick(twin.palette) }
        edited:set(assume[i][1], assume[i][2])
      end
      local other = edited:agent(def)
      for trip = 1, 6 do
        local from, to = random:pick(places), random:pick(places)
        local goal = ({ vp.goal.material("water", 9), vp.goal.reach(to, 3) })[trip] or to
        local before = yards.text(pair.engine:find(from, goal, { exact = trip == 3 }))
        local got = yards.text(pair.engine:find(from, goal, { assume = assume, exact = trip == 3 }))
        assert.equal(yards.text(other:find(from, goal, { exact = trip == 3 })), got)
        assert.equal(other:reachable(from, goal), (pair.engine:reachable(from, goal, { assume = assume })))
        assert.equal(before, yards.text(pair.engine:find(from, goal, { exact = trip == 3 })))
        changed = changed + (got ~= before and 1 or 0)
      end
    end)
    assert.is_true(changed > 5)
  end)

  it("holds on a long trip, in a prepared world, and leaves all that is cached", function()
    local world, agent = support.meadow(400, 40)
    local from, to, wall = { 0, 1, 20 }, { 400, 1, 20 }, {}
    for i = 0, 81 do
      wall[#wall + 1] = { { 200, 1 + i % 2, math.floor(i / 2) }, "rock" }
    end
    agent:prepare({ 0, 0, 0 }, { 400, 4, 40 })
    local usual, changes = yards.text(agent:find(from, to)), world:stats().changes
    assert.equal("unreachable", select(2, agent:find(from, to, { assume = wall })))
    assert.is_false((agent:reachable(from, to, { assume = wall })))
    wall[#wall], wall[#wall - 1] = nil, nil
    local path = assert(agent:find(from, to, { assume = wall }))
    assert.equal("superclusters", require("voxelpath.core").path_level(path))
    assert.is_true(passes(path, 200, 40))
    assert.equal(
      0,
      support.builds_during(world, function()
        assert.equal(usual, yards.text(agent:find(from, to)))
      end)
    )
    assert.equal(changes, world:stats().changes)
  end)

  it("works for routes and jobs, with threads, a loader and a budget", function()
    local world = support.world({ load = support.plain, memory = 300000, threads = 2 })
    local agent, from, to, ring = world:agent(), { 0, 0, 0 }, { 47, 0, 16 }, {}
    for i = 0, 7 do
      local by = ({ { 1, 0 }, { -1, 0 }, { 0, 1 }, { 0, -1 } })[i % 4 + 1]
      ring[#ring + 1] = { { to[1] + by[1], math.floor(i / 4), to[3] + by[2] }, "rock" }
    end
    for _, ask in ipairs({ "path", "route", "reachable" }) do
      assert.equal("unreachable", select(2, yards.by_job(agent, from, to, { assume = ring, ask = ask })))
    end
    assert.equal("unreachable", select(2, agent:estimate(from, to, { assume = ring })))
    assert.is_truthy(yards.by_job(agent, from, to))
    world:close()
  end)

  it("answers a job for the world as it is at delivery", function()
    for turns = 0, 12 do
      local world, agent = support.meadow(20, 1)
      support.wall(world, 10, 1, 1)
      local job = agent:request(FROM, TO, { ask = "reachable", assume = column(10, 0, "rock") })
      for _ = 1, turns do
        world:update(0)
      end
      local was_pending = job:result() == nil
      support.wall(world, 10, 1, 1, "air")
      support.finish(world)
      assert.equal(was_pending, (job:result()))
    end
  end)

  it("gives a path that is valid only once the cells are really set", function()
    local world, agent = support.meadow(20, 0)
    support.wall(world, 10, 0, 0)
    local path = assert(agent:find(FROM, TO, { assume = column(10, 0, "air") }))
    assert.same({ false, 11 }, { path:valid() })
    assert.same({ nil, "unreachable" }, { path:repair() })
    support.wall(world, 10, 0, 0, "air")
    assert.is_true(path:valid())
  end)

  it("is kept by a repair", function()
    local world, agent = support.meadow(20, 2)
    local path = assert(agent:find(FROM, TO, { assume = column(10, 1, "rock"), exact = true }))
    support.wall(world, 10, 0, 0)
    assert.is_true(path:repair())
    assert.is_true(passes(path, 10, 2))
  end)

  it("does not keep a follower at a gap that is not there", function()
    for _, jobs in ipairs({ false, true }) do
      local world, agent = support.meadow(20, 6)
      support.wall(world, 10, 0, 5)
      local follower = vp.follower(agent:find(FROM, TO, { assume = column(10, 0, "air") }), { jobs = jobs })
      for _ = 1, 20 do
        follower:update(0, 0.5, 0, 0.01)
        support.finish(world)
      end
      assert.is_true(passes(follower:path(), 10, 6))
    end
  end)

  it("names a mistake", function()
    local _, agent = support.meadow(20, 0)
    support.raises("a list of such pairs", agent.find, agent, FROM, TO, { assume = { TO, "rock" } })
    support.raises("did you mean 'rock'", agent.find, agent, FROM, TO, { assume = { { TO, "rok" } } })
    support.raises("assume", agent.find, agent, FROM, TO, { assume = { { { 2 ^ 40, 0, 0 }, "rock" } } })
    support.raises("unknown option 'assume'", agent.field, agent, TO, { assume = {} })
  end)
end)
