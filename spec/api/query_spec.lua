local support = require("spec.api.support")
local vp = require("voxelpath")

local goal, last, raises = vp.goal, support.last, support.raises
local FROM, TO = { 0, 1, 0 }, { 40, 1, 0 }

describe("a query", function()
  local world, agent
  before_each(function()
    world, agent = support.meadow(40, 0)
  end)

  it("returns a path alone, or nil and the reason", function()
    assert.equal(1, select("#", agent:find(FROM, TO)))
    assert.same({ nil, "bad_start" }, { agent:find({ 0, 9, 0 }, TO) })
    assert.same({ nil, "bad_goal" }, { agent:find(FROM, { 0, 9, 0 }) })
    support.wall(world, 20, 0, 0)
    assert.same({ nil, "unreachable" }, { agent:find(FROM, TO) })
  end)

  it("names the limit that ended it", function()
    assert.same({ nil, "limit", "max_cost" }, { agent:find(FROM, TO, { max_cost = 39 }) })
    assert.equal(40, agent:find(FROM, TO, { max_cost = 40 }).cost)
    assert.same({ nil, "limit", "max_work" }, { agent:find(FROM, TO, { max_work = 1, exact = true }) })
    world:fill({ 20, 0, 0 }, { 21, 0, 0 }, "air")
    local builder = world:agent({ can = { "walk", "build" }, jump = 0 })
    assert.same({ nil, "limit", "blocks" }, { builder:find(FROM, TO, { blocks = 1 }) })
    assert.equal(2, #builder:find(FROM, TO, { blocks = 2 }):edits())
  end)

  it("keeps within a box", function()
    world, agent = support.meadow(40, 4)
    support.wall(world, 20, 0, 3)
    assert.same({ nil, "limit", "within" }, { agent:find(FROM, TO, { within = { { 40, 4, 3 }, { 0, 0, 0 } } }) })
    assert.truthy(agent:find(FROM, TO, { within = { { 40, 4, 4 }, { 0, 0, 0 } } }))
  end)

  it("snaps its ends as it is told", function()
    local high, aside = { 0, 3, 0 }, { 0, 1, 3 }
    assert.equal(40, agent:find(high, TO).cost)
    assert.equal(40, agent:find(high, TO, { snap = true }).cost)
    assert.same({ nil, "bad_start" }, { agent:find(high, TO, { snap = false }) })
    assert.same({ nil, "bad_start" }, { agent:find(aside, TO, { snap = 2 }) })
    assert.equal(40, agent:find(aside, TO, { snap = 3 }).cost)
  end)

  it("gives a partial path and then the reason", function()
    support.wall(world, 20, 0, 0)
    local path, reason = agent:find(FROM, TO, { partial = true })
    assert.same({ { 19, 1, 0 }, true, "unreachable" }, { last(path), path.partial, reason })
    assert.is_nil(path.goal)
    assert.is_false(agent:find(FROM, { 5, 1, 0 }, { partial = true }).partial)
  end)

  it("says true, false or nil to reachable", function()
    assert.same({ true }, { agent:reachable(FROM, TO) })
    assert.same({ false, "bad_goal" }, { agent:reachable(FROM, { 0, 9, 0 }) })
    support.wall(world, 20, 0, 0)
    assert.same({ false, "unreachable" }, { agent:reachable(FROM, goal.near(TO, 2)) })
    support.wall(world, 20, 0, 0, "unloaded")
    local reachable, reason = agent:reachable(FROM, TO)
    assert.same({ nil, "unloaded" }, { reachable, reason })
  end)

  it("tells a round trip from a way there", function()
    world:fill({ 0, 1, 0 }, { 0, 2, 0 }, "rock")
    assert.is_true(agent:reachable({ 0, 3, 0 }, TO))
    assert.is_false((agent:reachable({ 0, 3, 0 }, TO, { round_trip = true })))
  end)

  it("estimates a trip", function()
    assert.near(40, agent:estimate(FROM, TO), 4)
    support.wall(world, 20, 0, 0)
    assert.same({ nil, "unreachable" }, { agent:estimate(FROM, TO) })
  end)

  it("meets each kind of goal at its first step there", function()
    world:fill({ 30, 1, 0 }, { 40, 1, 0 }, "ice")
    for _, case in ipairs({
      { goal.near({ 20, 1, 0 }, 3), { 17, 1, 0 } },
      { goal.touch({ 12, 0, 0 }), { 12, 1, 0 } },
      { goal.column(35, 0), { 35, 2, 0 } },
      { goal.level(2), { 30, 2, 0 } },
      { goal.away(FROM, 5), { 5, 1, 0 } },
      { goal.material("slippery", 40), { 29, 1, 0 } },
    }) do
      assert.same(case[2], last(agent:find(FROM, case[1])))
    end
  end)

  it("reports which of many goals is nearest, however they nest", function()
    local far = {}
    for i = 1, 1000 do
      far[i] = { 20 + i % 20, 1, 0 }
    end
    assert.equal(20, agent:find(FROM, goal.any(far)).goal % 20 + 20)
    assert.equal(2, agent:find(FROM, goal.any({ goal.any(far), goal.any({ TO, goal.near(TO, 30) }), TO })).goal)
    assert.equal(1, agent:find(FROM, TO).goal)
  end)

  it("names each bad goal or option", function()
    for text, options in pairs({
      ["did you mean 'exact'"] = { exat = true },
      ["unknown option 'priority'"] = { priority = 1 },
      ["partial must be true or false"] = { partial = "yes" },
      ["max_cost must be"] = { max_cost = -1 },
      ["blocks must be a whole number"] = { blocks = 1.5 },
      ["within[2] must be a position"] = { within = { FROM } },
      ["snap must be true, false or a distance"] = { snap = "near" },
      ["journey must come from agent:journey()"] = { journey = {} },
      ["belongs to another world"] = { journey = vp.world():agent():journey() },
      ["the options must be a table"] = true,
    }) do
      raises(text, agent.find, agent, FROM, TO, options)
    end
    raises("goal must be a position", agent.find, agent, FROM, { FROM, TO })
    raises("from must be a position", agent.find, agent, nil, TO)
    raises("unknown tag 'oak'", agent.find, agent, FROM, goal.material("oak", 5))
    raises("radius must be", goal.near, FROM, -1)
    raises("at least one goal", goal.any, {})
  end)
end)

describe("places", function()
  local world, agent
  before_each(function()
    world, agent = support.meadow(40, 1)
  end)

  it("are listed for a box, across chunks", function()
    assert.same(
      { { x = 15, y = 1, z = 1 }, { x = 16, y = 1, z = 1 }, { x = 17, y = 1, z = 1 } },
      agent:places({ 17, 20, 1 }, { 15, -20, 5 })
    )
  end)

  it("have their moves", function()
    local costs = {}
    for _, move in ipairs(agent:moves(FROM)) do
      costs[("%d %d %d %s"):format(move.x, move.y, move.z, move.action)] = math.floor(move.cost * 100)
    end
    assert.same({ ["1 1 0 walk"] = 100, ["0 1 1 walk"] = 100, ["1 1 1 walk"] = 141 }, costs)
    assert.is_nil(agent:moves({ 0, 0, 0 }))
  end)

  it("have all their moves when there are many", function()
    for x = 2, 40 do
      world:link(FROM, { x, 1, 0 })
      world:link(FROM, { x, 1, 1 })
    end
    assert.equal(3 + 78, #agent:moves(FROM))
  end)

  it("lie in regions", function()
    local region = agent:region_at(FROM)
    assert.same({ "string", "walk", 32, 1 }, { type(region.id), region.type, region.size, region.center.y })
    assert.equal(region.id, agent:region_at({ 15, 1, 1 }).id)
    assert.not_equal(region.id, agent:region_at({ 16, 1, 1 }).id)
    assert.is_nil(agent:region_at({ 0, 0, 0 }))
  end)

  it("are found near a point", function()
    assert.same({ x = 40, y = 1, z = 1 }, agent:nearest({ 43, 1, 1 }, 3))
    assert.is_nil(agent:nearest({ 43, 1, 1 }, 2.9))
  end)

  it("are drawn at random among those that it can reach", function()
    support.wall(world, 5, 0, 1)
    local seen = {}
    for seed = 1, 100 do
      local place = agent:random(FROM, 10, seed)
      assert.same(place, agent:random(FROM, 10, seed))
      seen[place.x + 1] = true
    end
    assert.same({ true, true, true, true, true }, seen)
    assert.is_true(agent:random(FROM, 10).x < 5 and agent:random(FROM, 10, -0.5).x < 5)
    assert.same({ nil, "bad_start" }, { agent:random({ 0, 20, 0 }, 10, 1) })
  end)

  it("are built ahead by prepare", function()
    assert.same({ true }, { agent:prepare({ -16, -16, -16 }, { 60, 20, 20 }) })
    local builds = world:stats().chunk_builds
    assert.truthy(agent:find(FROM, TO))
    assert.is_true(builds >= 3 and builds == world:stats().chunk_builds)
  end)
end)

describe("a route", function()
  it("passes region centres, and its legs add up to the trip", function()
    local _, agent = support.meadow(100, 8)
    local to = { x = 100, y = 1, z = 8 }
    local route = agent:route(FROM, to)
    local points = route:points()
    assert.same({ { x = 0, y = 1, z = 0 }, to, #points - 1 }, { points[1], points[#points], route:legs() })
    assert.is_true(#points >= 7)
    local at, cost = FROM, 0
    for i = 1, route:legs() do
      local leg = route:leg(i, at)
      at, cost = last(leg), cost + leg.cost
      assert.same(leg:points(), route:leg(i):points())
      if i < route:legs() then
        local centre = agent:region_at(at).center
        assert.same({ x = centre.x, y = centre.y, z = centre.z, type = "walk" }, points[i + 1])
      end
    end
    assert.same({ 100, 1, 8 }, at)
    assert.near(route.cost, cost, 10)
    raises("the leg must be", route.leg, route, route:legs() + 1)
  end)

  it("fails as find does", function()
    local world, agent = support.meadow(40, 0)
    support.wall(world, 20, 0, 0)
    assert.same({ nil, "unreachable" }, { agent:route(FROM, TO) })
  end)
end)

describe("a field", function()
  local world, agent, field
  before_each(function()
    world, agent = support.meadow(40, 0)
    field = agent:field({ TO }, { max_cost = 30 })
  end)

  it("gives the next step and the cost that is left", function()
    assert.same({ 21, 1, 0, "walk" }, { field:next({ 20, 1, 0 }) })
    assert.same({ 20 }, { field:cost({ 20, 1, 0 }) })
    assert.same({ nil, "arrived" }, { field:next(TO) })
    assert.equal(0, field:cost(TO))
    assert.same({ nil, "limit", "max_cost" }, { field:next(FROM) })
  end)

  it("follows edits", function()
    assert.equal(20, field:cost({ 20, 1, 0 }))
    support.wall(world, 30, 0, 0)
    assert.same({ nil, "unreachable" }, { field:next({ 20, 1, 0 }) })
  end)

  it("serves the old goals until the new ones are ready", function()
    assert.equal(21, (field:next({ 20, 1, 0 })))
    field:move({ goal.near(FROM, 2) })
    assert.same({ true, 21 }, { field:pending(), (field:next({ 20, 1, 0 })) })
    support.finish(world)
    assert.same({ false, 18 }, { field:pending(), field:cost({ 20, 1, 0 }) })
    field:move(TO, { now = true })
    assert.equal(21, (field:next({ 20, 1, 0 })))
  end)

  it("refuses goals that name no cells", function()
    raises("cannot take a level goal", agent.field, agent, { goal.level(1) })
  end)

  it("is read without garbage", function()
    local pos = { 20, 1, 0 }
    assert.is_true(support.garbage(function()
      field:next(pos)
    end) < 1000)
  end)
end)
