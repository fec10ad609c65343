-- The heuristic among many links and many goals: it stays admissible, and keeps the search small.
local new_random = require("spec.formats.random")
local support = require("spec.api.support")
local vp = require("voxelpath")

local SIDE, DIAGONAL_EXTRA = 255, math.sqrt(2) - 1
local abs = math.abs

local function anywhere(random, side)
  return { random(0, side), 1, random(0, side) }
end

local function octile(a, b)
  local x, z = abs(a[1] - b[1]), abs(a[3] - b[3])
  return x > z and x + DIAGONAL_EXTRA * z or z + DIAGONAL_EXTRA * x
end

--- Adds links at random, and returns each direction as { from, to, cost }.
local function scatter(world, random, count, side)
  local directed = {}
  for i = 1, count do
    local from, to, cost = anywhere(random, side), anywhere(random, side), random(1, 12)
    world:link(from, to, { cost = cost, both_ways = i % 3 > 0 })
    directed[#directed + 1] = { from, to, cost }
    directed[#directed + 1] = i % 3 > 0 and { to, from, cost } or nil
  end
  return directed
end

--- The cheapest cost on a bare floor, by Dijkstra's algorithm over the links.
local function cheapest(directed, start, goals)
  local open, best = {}, math.huge
  for i, link in ipairs(directed) do
    open[i] = { from = link[1], to = link[2], price = link[3], cost = math.huge }
  end
  local at, cost = start, 0
  while cost < best do
    for _, goal in ipairs(goals) do
      best = math.min(best, cost + octile(at, goal))
    end
    local nearest, least = nil, math.huge
    for i = 1, #open do
      local link = open[i]
      -- A walk costs at least its length along x, which spares most of the work.
      if cost + abs(at[1] - link.from[1]) + link.price < link.cost then
        link.cost = math.min(link.cost, cost + octile(at, link.from) + link.price)
      end
      if link.cost < least then
        nearest, least = i, link.cost
      end
    end
    if not nearest then
      break
    end
    at, cost = table.remove(open, nearest).to, least
  end
  return best
end

describe("a search among many links", function()
  for _, count in ipairs({ 3, 100, 1200 }) do
    it(("finds the cheapest way with exact, and nearly that without, among %d"):format(count), function()
      local world, agent = support.meadow(SIDE, SIDE)
      local random = new_random(count)
      local directed, ratios, trips = scatter(world, random, count, SIDE), 0, count > 100 and 4 or 20
      for _ = 1, trips do
        local from, to = anywhere(random, SIDE), anywhere(random, SIDE)
        local best = cheapest(directed, from, { to })
        assert.near(best, agent:find(from, to, { exact = true }).cost, 0.01)
        local path = agent:find(from, to)
        assert.is_true(path:valid())
        ratios = ratios + path.cost / best
      end
      assert.is_true(ratios / trips < 1.08)
    end)
  end

  it("finds the cheapest way to any of more goals than it measures to one by one", function()
    local world, agent = support.meadow(SIDE, SIDE)
    local random, goals = new_random(5), {}
    local directed = scatter(world, random, 200, SIDE)
    for i = 1, 1600 do
      goals[i] = { i % 2 * (SIDE - 8) + random(0, 8), 1, i % 2 * (SIDE - 8) + random(0, 8) }
    end
    for _ = 1, 5 do
      local from = anywhere(random, SIDE)
      assert.near(cheapest(directed, from, goals), agent:find(from, vp.goal.any(goals), { exact = true }).cost, 0.01)
    end
  end)

  it("gives the same paths in plain C", function()
    local function steps(portable, def)
      local world, random, all = support.meadow(SIDE, SIDE, { portable = portable }), new_random(9), {}
      local agent = world:agent(def)
      scatter(world, random, 61, SIDE)
      for _ = 1, 20 do
        local goal = vp.goal.any({ anywhere(random, SIDE), vp.goal.near(anywhere(random, SIDE), 3) })
        local path = assert(agent:find(anywhere(random, SIDE), goal))
        for i = 1, #path do
          all[#all + 1] = table.concat({ path:step(i) }, " ", 1, 3)
        end
      end
      return all
    end
    for _, def in ipairs({ {}, { height = 1, can = { "fly" } } }) do
      assert.same(steps(false, def), steps(true, def))
    end
  end)

  it("builds few tiles", function()
    local builds = 0
    for seed = 1, 5 do
      local world, agent = support.meadow(SIDE, SIDE)
      scatter(world, new_random(seed), 100, SIDE)
      assert(agent:find({ 40, 1, 40 }, { 200, 1, 200 }))
      builds = builds + world:stats().chunk_builds
    end
    assert.is_true(builds / 5 < 25, builds)
  end)

  it("gives the same path with links that are all far off", function()
    local world, agent = support.meadow(SIDE, 40)
    support.wall(world, 100, 0, 30)
    local plain = agent:find({ 0, 1, 3 }, { 150, 1, 9 })
    for i = 1, 300 do
      world:link({ 5000 + 7 * i, 1, i }, { 9000 - 5 * i, 1, -i }, { both_ways = true })
    end
    local path = agent:find({ 0, 1, 3 }, { 150, 1, 9 })
    assert.equal(#plain, #path)
    for i = 1, #path do
      assert.same({ plain:step(i) }, { path:step(i) })
    end
  end)

  it("follows a chain that leads far away and back", function()
    local world, agent = support.meadow(SIDE, 8)
    world:fill({ 1e9, 0, 0 }, { 1e9 + 8, 0, 8 }, "rock")
    world:fill({ 1e9, 1, 0 }, { 1e9 + 8, 4, 8 }, "air")
    world:link({ 0, 1, 4 }, { 1e9, 1, 4 })
    world:link({ 1e9 + 8, 1, 4 }, { 250, 1, 4 })
    assert.near(35, agent:find({ 20, 1, 4 }, { 255, 1, 4 }).cost, 0.01)
  end)

  it("learns of a link that replaces another, and of a zone that is removed", function()
    local world, agent = support.meadow(SIDE, 8)
    local function cost()
      return agent:find({ 40, 1, 4 }, { 250, 1, 4 }, { exact = true }).cost
    end
    local link = world:link({ 30, 1, 4 }, { 250, 1, 4 })
    assert.near(11, cost(), 0.01)
    link:remove()
    world:link({ 0, 1, 4 }, { 245, 1, 4 })
    assert.near(46, cost(), 0.01)
    local zone = world:zone({ 245, 1, 4 }, { 245, 1, 4 }, { forbid = true })
    assert.is_true(cost() > 200)
    zone:remove()
    assert.near(46, cost(), 0.01)
  end)
end)

describe("a search for many goals", function()
  it("builds few tiles though they lie all around", function()
    local world, agent = support.meadow(SIDE, SIDE)
    local goals = { { 228, 1, 128 } }
    for i = 1, 40 do
      goals[i + 1] = { 128 + math.floor(120 * math.cos(i)), 1, 128 + math.floor(120 * math.sin(i)) }
    end
    assert.near(100, agent:find({ 128, 1, 128 }, vp.goal.any(goals), { exact = true }).cost, 0.01)
    assert.is_true(world:stats().chunk_builds < 80, world:stats().chunk_builds)
  end)
end)
