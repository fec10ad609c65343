local Random = require("spec.reference.random")
local support = require("spec.api.support")
local vp = require("voxelpath")

local DIGGER = { can = { "walk", "fall", "dig" } }
local BUILDER = { can = { "walk", "fall", "dig", "build" } }
local MATERIALS = {
  stone = { solid = true, dig = 3 },
  ore = { solid = true, dig = 3 },
  rock = { solid = true },
  snow = { solid = true, dig = 0.5, boxes = { { -0.5, -0.5, -0.5, 0.5, -0.25, 0.5 } } },
}
local FROM = { 0, 1, 0 }

--- Endless stone up to y = 0. `shape` may change each chunk as it is loaded.
local function quarry(shape, options)
  local loads = { count = 0 }
  options = options or {}
  options.materials = MATERIALS
  function options.load(world, min, max)
    loads.count = loads.count + 1
    world:fill(min, max, max.y < 0 and "stone" or "air")
    if min.y == 0 then
      world:fill(min, { max.x, 0, max.z }, "stone")
    end
    if shape then
      shape(world, min, max)
    end
  end
  return vp.world(options), loads
end

local function fill_part(world, min, max, low, high, name)
  local from = { math.max(min.x, low[1]), math.max(min.y, low[2]), math.max(min.z, low[3]) }
  local to = { math.min(max.x, high[1]), math.min(max.y, high[2]), math.min(max.z, high[3]) }
  if from[1] <= to[1] and from[2] <= to[2] and from[3] <= to[3] then
    world:fill(from, to, name)
  end
end

local function box(low, high, name)
  return function(world, min, max)
    fill_part(world, min, max, low, high, name)
  end
end

local function steps_of(path)
  local steps = {}
  for i = 1, #path do
    steps[i] = table.concat({ path:step(i) }, " ", 1, 4)
  end
  return steps
end

describe("a miner #one_thread", function()
  for _, goal in ipairs({ { -25, -16, -20 }, { 30, -10, 0 } }) do
    it("comes within 8% of the cheapest way to " .. table.concat(goal, ","), function()
      local world = quarry()
      local agent = world:agent(DIGGER)
      local path = assert(agent:find(FROM, goal))
      assert.is_true(path:valid())
      assert.is_true(path.cost <= 1.08 * agent:find(FROM, goal, { exact = true }).cost)
      world:close()
    end)
  end

  it("builds no tile for a buried block, and reads only the chunks on the way", function()
    local world, loads = quarry()
    local agent, path = world:agent(DIGGER), nil
    local builds = support.builds_during(world, function()
      path = agent:find(FROM, vp.goal.touch({ 12, -20, 9 }))
    end)
    assert.same({ x = 12, y = -20, z = 9 }, path.target)
    assert.equal(0, builds)
    assert.is_true(loads.count <= 24, loads.count)
    world:close()
  end)

  it("takes the ore that is cheapest to get to, which need not be the nearest", function()
    local world = quarry(box({ 20, -3, -1 }, { 30, 0, 1 }, "air"))
    world:set({ 0, -12, 0 }, "ore")
    world:set({ 25, -4, 0 }, "ore")
    local agent = world:agent(DIGGER)
    assert.same({ x = 25, y = -4, z = 0 }, agent:find(FROM, vp.goal.material("ore", 40)).target)
    local other = vp.goal.material("ore", 40, { except = { { 25, -4, 0 } } })
    assert.same({ x = 0, y = -12, z = 0 }, agent:find(FROM, other).target)
    world:close()
  end)

  it("takes a link to ore, or to a buried block, if that is cheaper than digging", function()
    local world = quarry(box({ 30, -20, 0 }, { 30, -19, 0 }, "air"))
    world:set({ 33, -20, 0 }, "ore")
    world:set({ 0, -14, 0 }, "ore")
    world:link({ -3, 1, 0 }, { 30, -20, 0 }, { cost = 1 })
    local agent = world:agent(DIGGER)
    for _, goal in ipairs({ vp.goal.material("ore", 48), vp.goal.touch({ 33, -20, 0 }) }) do
      assert.equal(3 + 1 + 2 * 7, agent:find(FROM, goal).cost)
    end
    world:close()
  end)

  it("goes down the stair that is there, rather than dig beside it", function()
    local world = quarry(function(world, min, max)
      for i = 1, 14 do
        fill_part(world, min, max, { 4 + i, 1 - i, 0 }, { 4 + i, 3 - i, 0 }, "air")
      end
    end)
    local path = world:agent(DIGGER):find(FROM, vp.goal.touch({ 19, -13, 0 }))
    assert.same({}, path:edits())
    world:close()
  end)

  for name, def in pairs({ digger = DIGGER, builder = BUILDER }) do
    it("gets out of its own shaft as a " .. name .. ", and builds no tile for it", function()
      local world = quarry(box({ 5, -20, 5 }, { 5, 0, 5 }, "air"))
      local agent, path = world:agent(def), nil
      local builds = support.builds_during(world, function()
        path = agent:find({ 5, -20, 5 }, vp.goal.touch({ 30, 1, 0 }))
      end)
      assert.is_true(path:valid())
      assert.equal(0, builds)
      world:close()
    end)
  end

  it("cuts through a thin wall that lies beyond a dead end of rock", function()
    local world = vp.world({ materials = MATERIALS, background = "void" })
    world:fill({ -20, 1, -80 }, { 140, 4, 80 }, "air")
    world:fill({ -20, -2, -80 }, { 140, 0, 80 }, "stone")
    world:fill({ 60, -2, -32 }, { 60, 4, 32 }, "rock")
    world:fill({ 36, -2, -32 }, { 60, 4, -32 }, "rock")
    world:fill({ 36, -2, 32 }, { 60, 4, 32 }, "rock")
    world:fill({ 110, 1, -45 }, { 110, 4, 45 }, "stone")
    local agent, goal = world:agent(DIGGER), { 116, 1, 0 }
    local path = assert(agent:find(FROM, goal))
    assert.equal(110, assert(path:edits()[1], "it walks round the wall").x)
    assert.is_true(path.cost <= 1.08 * agent:find(FROM, goal, { exact = true }).cost)
    world:close()
  end)

  it("digs a stair up to a ledge, though that takes a floor from the long walk there", function()
    for _, case in ipairs({ { 3, 1, 2 }, { 3, 2, 0 }, { 3, 2, 1 }, { 4, 2, 0 }, { 4, 2, 2 } }) do
      local height, width, lower = case[1], case[2], case[3]
      local world = vp.world({ materials = MATERIALS, background = "void" })
      world:fill({ -10, 1, -10 }, { 20, 14, 60 }, "air")
      world:fill({ -10, 0, -10 }, { 20, 0, 60 }, "rock")
      world:fill({ 5, 1, 0 }, { 4 + width, height, 0 }, "stone")
      world:fill({ 5, 1, -2 }, { 4 + width, height - lower, -1 }, "stone")
      world:fill({ 5 + width, height, 0 }, { 12 + width, height, 0 }, "rock")
      for y = 1, height do
        world:fill({ 5, y, 1 }, { 5, y, 41 + height - y }, "rock")
      end
      local agent, from, goal = world:agent(DIGGER), { 0, 1, -2 }, { 12 + width, height + 1, 0 }
      local path = assert(agent:find(from, goal))
      assert.is_true(path:valid())
      assert.is_true(path.cost <= 1.25 * agent:find(from, goal, { exact = true }).cost, table.concat(case, " "))
      world:close()
    end
  end)

  it("keeps to its limits", function()
    local world = quarry()
    local agent, goal = world:agent(DIGGER), vp.goal.touch({ 10, -8, 0 })
    local cost = agent:find(FROM, goal, { exact = true }).cost
    assert.equal(cost, agent:find(FROM, goal, { max_cost = cost }).cost)
    assert.same({ nil, "limit", "max_cost" }, { agent:find(FROM, goal, { max_cost = cost - 1 }) })
    assert.same({ nil, "limit", "max_work" }, { agent:find(FROM, goal, { max_work = 8 }) })

    local path = agent:find(FROM, goal, { within = { { 0, -8, 0 }, { 9, 1, 0 } } })
    for i = 1, #path do
      local x, _, z = path:step(i)
      assert.is_true(x <= 9 and z == 0)
    end
    world:close()
  end)
end)

describe("a builder #one_thread", function()
  it("bridges an endless ravine without first walking far along it", function()
    local world, loads = quarry(box({ 10, -40, -1e6 }, { 14, 0, 1e6 }, "air"))
    local path = world:agent(BUILDER):find(FROM, { 25, 1, 0 })
    assert.equal(25 + 5 * 2, path.cost)
    assert.is_true(loads.count <= 2000, loads.count)
    world:close()
  end)

  it("swims a pond under a sky in which the loader defines new materials", function()
    local world = quarry(function(world, min, max)
      local gas = ("gas %d %d %d"):format(min.x, min.y, min.z)
      world:material(gas, {})
      fill_part(world, min, max, { -1e6, 16, -1e6 }, { 1e6, 1e6, 1e6 }, gas)
    end)
    world:material("water", { liquid = true })
    world:fill({ 5, -2, 5 }, { 6, 0, 6 }, "water")
    local agent = world:agent({ can = { "walk", "fall", "swim", "build" } })
    local path = agent:find({ 4, 1, 5 }, vp.goal.near({ 6, 0, 5 }, 0))
    assert.same({ 6, 0, 5 }, support.last(path))
    world:close()
  end)

  it("still walks a long way round if building would cost more", function()
    local world = quarry(box({ 10, 1, -260 }, { 10, 300, 260 }, "rock"))
    world:zone({ -2000, -2000, -2000 }, { 2000, 0, 2000 }, { forbid = { "dig" } })
    local path = world:agent(BUILDER):find(FROM, { 25, 1, 0 })
    assert.same({}, path:edits())
    assert.is_true(path.cost < 560)
    world:close()
  end)
end)

describe("a digger that can walk #one_thread", function()
  it("pays nothing for a road that is not there, and takes one that is", function()
    local function trip(has_material, has_road)
      local world = support.meadow(120, 120)
      if has_material then
        world:material("road", { solid = true, cost = 0.3 })
      end
      if has_road then
        world:fill({ 0, 0, 66 }, { 120, 0, 66 }, "road")
      end
      local agent, path = world:agent(DIGGER), nil
      local builds = support.builds_during(world, function()
        path = agent:find({ 2, 1, 60 }, { 118, 1, 60 })
      end)
      return path.cost, builds
    end
    assert.same({ trip(false, false) }, { trip(true, false) })
    assert.is_true(trip(true, true) < 60)
  end)
end)

describe("a digger at a snowy slope", function()
  it("climbs steps of three cells without counting on snow that it has dug", function()
    local world = vp.world({ materials = MATERIALS })
    world:fill({ -8, -12, -8 }, { 14, 14, 8 }, "air")
    for x = -8, 14 do
      local top = math.max(0, math.min(3 * x, 6))
      world:fill({ x, -12, -8 }, { x, top, 8 }, "stone")
      world:fill({ x, top + 1, -8 }, { x, top + 1, 8 }, "snow")
    end
    local agent = world:agent({ can = DIGGER.can, height = 1.75 })
    for _, exact in ipairs({ false, true }) do
      local path, _, detail = agent:find(FROM, { 1, 4, 0 }, { exact = exact })
      assert.truthy(path, detail)
      assert.is_true(#path:edits() > 0)
      assert.is_true(path:valid())
    end
    world:close()
  end)
end)

describe("in terraced land under snow, a path with edits", function()
  local SIDE, BLOCK = 48, 4

  local function terraces(random)
    local heights = {}
    for i = 0, (SIDE / BLOCK) ^ 2 - 1 do
      heights[i] = random:int(0, 2) * random:int(1, 2)
    end
    local function height_at(x, z)
      return heights[math.floor(x / BLOCK) + SIDE / BLOCK * math.floor(z / BLOCK)]
    end
    local function shape(world, min, max)
      for z = 0, SIDE - 1, BLOCK do
        for x = 0, SIDE - 1, BLOCK do
          local top = height_at(x, z)
          fill_part(world, min, max, { x, 1, z }, { x + BLOCK - 1, top, z + BLOCK - 1 }, "stone")
          fill_part(world, min, max, { x, top + 1, z }, { x + BLOCK - 1, top + 1, z + BLOCK - 1 }, "snow")
        end
      end
    end
    local trips = {}
    for i = 1, 8 do
      local x, z, to_x, to_z = random:int(4, 20), random:int(4, 43), random:int(28, 43), random:int(4, 43)
      local buried = vp.goal.touch({ to_x, -random:int(2, 8), to_z })
      trips[i] = { { x, height_at(x, z) + 1, z }, i % 2 == 0 and buried or { to_x, height_at(to_x, to_z) + 1, to_z } }
    end
    return shape, trips
  end

  it("is valid, and near the cheapest #one_thread", function()
    Random.rounds(2, function(random)
      local shape, trips = terraces(random)
      local world, total, least = quarry(shape), 0, 0
      local agent = world:agent(random:pick({ DIGGER, BUILDER }))
      for _, trip in ipairs(trips) do
        local path = assert(agent:find(trip[1], trip[2]))
        assert.is_true(path:valid())
        total, least = total + path.cost, least + agent:find(trip[1], trip[2], { exact = true }).cost
      end
      assert.is_true(total <= 1.08 * least, total / least)
      world:close()
    end)
  end)

  it("is the same cold or warm, at one go or in slices, with threads or under a small budget", function()
    Random.rounds(1, function(random)
      local shape, trips = terraces(random)
      local expected = {}
      for i, trip in ipairs(trips) do
        local cold = quarry(shape)
        expected[i] = steps_of(cold:agent(BUILDER):find(trip[1], trip[2]))
        cold:close()
      end

      for _, options in ipairs({ {}, { threads = 2 }, { memory = 2 ^ 20 } }) do
        local world, jobs = quarry(shape, options), {}
        -- A worker takes a chunk that this loader is still filling for one that is being edited.
        if options.threads then
          world:pin({ -48, -32, -48 }, { SIDE + 48, 31, SIDE + 48 })
        end
        local agent = world:agent(BUILDER)
        for i, trip in ipairs(trips) do
          jobs[i] = agent:request(trip[1], trip[2])
        end
        repeat
        until world:update(0) == 0
        for i, trip in ipairs(trips) do
          assert.same(expected[i], steps_of(jobs[i]:result()))
          assert.same(expected[i], steps_of(agent:find(trip[1], trip[2])))
        end
        world:close()
      end
    end)
  end)
end)
