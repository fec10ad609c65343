local Random = require("spec.reference.random")
local support = require("spec.api.support")
local vp = require("voxelpath")

local function layer(bottom, top)
  return { solid = true, boxes = { { -0.5, bottom / 16 - 0.5, -0.5, 0.5, top / 16 - 0.5, 0.5 } } }
end

local builds_by = support.builds_during

local function steps_of(path, reason)
  if not path then
    return reason
  end
  local steps = { path.cost }
  for i = 1, #path do
    steps[i + 1] = table.concat({ path:step(i) }, " ", 1, 4)
  end
  return table.concat(steps, ", ")
end

describe("kinds of mob", function()
  local FROM, TO = { 0, 1, 3 }, { 90, 1, 3 }

  local function snowfield(options)
    local world = support.meadow(95, 7, options)
    world:material("snow", layer(0, 4))
    world:material("beam", layer(10, 16))
    world:fill({ 0, 1, 0 }, { 95, 1, 7 }, "snow")
    return world
  end

  local function builds_to_cross(world, agent)
    return builds_by(world, function()
      agent:find(FROM, TO)
    end)
  end

  it("build nothing where the terrain cannot tell their heights apart", function()
    local world = snowfield()
    local first = world:agent({ height = 1.75 })
    assert.is_true(builds_to_cross(world, first) >= 6)
    local regions = world:stats().regions
    for _, height in ipairs({ 1.6, 1.5, 1.1 }) do
      assert.equal(0, builds_to_cross(world, world:agent({ height = height })))
    end
    assert.equal(regions, world:stats().regions)
  end)

  it("build only the tiles near a shape that tells them apart", function()
    local world = snowfield()
    world:fill({ 40, 2, 0 }, { 40, 2, 7 }, "beam")
    world:fill({ 40, 3, 0 }, { 40, 4, 7 }, "rock")
    local short, tall = world:agent({ height = 22 / 16 }), world:agent({ height = 23 / 16 })
    assert.is_true(builds_to_cross(world, short) >= 6)
    assert.is_true(builds_by(world, function()
      assert.truthy(tall:find({ 50, 1, 3 }, TO))
    end) <= 1)
    assert.truthy(short:find(FROM, TO))
    assert.is_nil((tall:find(FROM, TO)))
  end)

  it("share regions where a shape could tell them apart, but does not", function()
    local world = snowfield()
    local first, second = world:agent({ height = 1.75 }), world:agent({ height = 2 })
    first:prepare({ 0, 0, 0 }, { 95, 4, 7 })
    local regions = world:stats().regions
    second:prepare({ 0, 0, 0 }, { 95, 4, 7 })
    assert.equal(regions, world:stats().regions)
  end)

  it("rebuild once between them after an edit", function()
    local world = snowfield()
    local first, second = world:agent({ height = 1.75 }), world:agent({ height = 1.5 })
    builds_to_cross(world, first)
    builds_to_cross(world, second)
    world:set({ 40, 1, 3 }, "rock")
    assert.equal(1, builds_to_cross(world, second))
    assert.equal(0, builds_to_cross(world, first))
  end)

  it("keep to their own superclusters, where they share some tiles of a sector and not others", function()
    local function roofed_field()
      local world = support.meadow(399, 63)
      world:material("beam", layer(10, 16))
      for x = 40, 360, 64 do
        world:fill({ x, 2, 0 }, { x, 2, 50 }, "beam")
      end
      return world
    end
    local world, heights, agents, expected = roofed_field(), { 1.5, 1.75 }, {}, {}
    local from, to = { 1, 1, 5 }, { 398, 1, 9 }
    for i, height in ipairs(heights) do
      agents[i], expected[i] =
        world:agent({ height = height }), steps_of(roofed_field():agent({ height = height }):find(from, to))
    end
    assert.are_not.equal(expected[1], expected[2])
    for _, i in ipairs({ 1, 1, 2, 2, 1, 2, 1 }) do
      assert.equal(expected[i], steps_of(agents[i]:find(from, to)))
    end
  end)

  it("give up their shared tiles to a budget", function()
    local budget = 2 ^ 20
    local world = support.world({ load = support.plain, memory = budget })
    local agents = { world:agent({ height = 1.75 }), world:agent({ height = 1.5 }), world:agent({ height = 1.25 }) }
    for x = 0, 3000, 40 do
      for _, agent in ipairs(agents) do
        assert.truthy(agent:find({ x, 0, 0 }, { x + 40, 0, 20 }))
      end
    end
    assert.is_true(world:stats().memory <= budget)
  end)
end)

describe("a change", function()
  local world, walker

  local function builds_after(change)
    local function ask()
      walker:prepare({ 0, 0, 0 }, { 47, 31, 15 })
    end
    ask()
    return builds_by(world, function()
      change()
      ask()
    end)
  end

  before_each(function()
    world, walker = support.meadow(47, 15)
    world:material("snow", layer(0, 4))
    world:fill({ 0, 5, 0 }, { 47, 31, 15 }, "air")
  end)

  it("of an obstacle within solid rock costs nothing", function()
    assert.equal(
      0,
      builds_after(function()
        local obstacle = world:obstacle({ 3, 0, 3 }, { 20, 0, 5 }, "dirt")
        obstacle:move({ 4, 0, 3 }, { 30, 0, 6 })
        obstacle:remove()
      end)
    )
  end)

  it("of an obstacle under a newer one costs nothing", function()
    local older = world:obstacle({ 5, 1, 5 }, { 5, 1, 5 }, "water")
    world:obstacle({ 4, 1, 4 }, { 8, 2, 8 }, "rock")
    assert.equal(
      0,
      builds_after(function()
        older:move({ 6, 1, 5 }, { 7, 2, 5 })
      end)
    )
  end)

  it("of a long obstacle costs only the tiles at its ends", function()
    local train = world:obstacle({ 5, 1, 5 }, { 40, 2, 6 }, "rock")
    assert.equal(
      2,
      builds_after(function()
        train:move({ 6, 1, 5 }, { 41, 2, 6 })
      end)
    )
  end)

  it("of a zone or a link costs nothing to those whom it does not concern", function()
    assert.equal(
      0,
      builds_after(function()
        world:zone({ 0, 0, 0 }, { 47, 4, 15 }, { forbid = { "dig" } })
        world:zone({ 0, 12, 0 }, { 47, 31, 15 }, { cost = 3 })
        world:link({ 2, 1, 2 }, { 40, 1, 2 }, { requires = { "fly" } })
      end)
    )
  end)

  it("that is undone brings back the regions of a tile, even of one with a link", function()
    world:link({ 2, 1, 2 }, { 40, 1, 2 })
    builds_after(function() end)
    local regions = world:stats().regions
    world:zone({ 4, 1, 4 }, { 8, 1, 8 }, { cost = 3 }):remove()
    world:obstacle({ 4, 1, 4 }, { 8, 1, 8 }, "rock"):remove()
    assert.equal(regions, world:stats().regions)
    builds_after(function() end)
    assert.equal(regions, world:stats().regions)
  end)

  it("of a cell spares a neighbouring tile that does not read it", function()
    world:set({ 20, 16, 8 }, "rock")
    for _, pos in ipairs({ { 17, 1, 8 }, { 16, 10, 8 }, { 28, 13, 8 } }) do
      assert.equal(
        1,
        builds_after(function()
          world:set(pos, "rock")
        end)
      )
    end
  end)
end)

describe("an agent among its siblings", function()
  local BOX = { { 0, 0, 0 }, { 79, 19, 23 } }
  local CAPABILITIES = {
    { "walk", "fall" },
    { "walk", "fall", "leap" },
    { "walk", "fall", "wade", "swim", "climb", "door" },
    { "walk", "fall", "hop" },
    { "walk", "fall", "dig" },
  }
  local HOP = {
    where = { body = "open", floor = "solid" },
    moves = {
      {
        by = { 2, 0, 0 },
        turns = true,
        from = "any",
        into = "any",
        lift = 5 / 16,
        cost = 1.5,
        when = { swept = "open" },
      },
    },
  }

  local function random_shape(random)
    local bottom, top = random:int(1, 14) / 16 - 0.5, random:int(1, 15) / 16 - 0.5
    local kinds = {
      layer(0, random:int(1, 15)),
      layer(0, random:int(17, 28)),
      layer(random:int(1, 14), 16),
      { solid = true, boxes = { { -0.5, -0.5, -0.5, 0.5, top, 0.5 }, { 0, -0.5, -0.5, 0.5, 0.5, 0.5 } } },
      { solid = true, boxes = { { 0.4375, bottom, -0.5, 0.5, 0.5, 0.5 } } },
    }
    return random:pick(kinds)
  end

  -- The ground is terraced and crosses a border between chunks.
  local function ground_at(x)
    return 13 + math.floor(x / 9) % 4
  end

  local function place_near_ground(random, low, high)
    local cell = random:cell(BOX)
    cell[2] = ground_at(cell[1]) + random:int(low, high)
    return cell
  end

  local function box_from(random, min, size)
    return min, { min[1] + random:int(0, size), min[2] + random:int(0, 1), min[3] + random:int(0, size) }
  end

  -- A change is a function of a world and of the list of its features, so that it can be made again in a fresh one.
  local function random_change(random, names)
    local min, max = box_from(random, place_near_ground(random, -1, 3), 5)
    local name, other, far = random:pick(names), random:int(1, 8), place_near_ground(random, 1, 1)
    local zone = random:pick({ { cost = 3 }, { forbid = true }, { forbid = { "leap" } }, { forbid = { "walk" } } })
    local link = { both_ways = random:chance(0.5), requires = random:maybe(0.3, { "leap" }) }
    local start = place_near_ground(random, 1, 1)
    return random:pick({
      function(world)
        world:fill(min, max, name)
      end,
      function(world)
        world:set(min, name)
      end,
      function(world, features)
        features[#features + 1] = world:obstacle(min, max, name)
      end,
      function(world, features)
        features[#features + 1] = world:zone(min, max, zone)
      end,
      function(world, features)
        features[#features + 1] = world:link(start, far, link)
      end,
      function(world)
        for _, obstacle in ipairs(world:obstacles()) do
          local low, high = obstacle.min, obstacle.max
          obstacle:move({ low.x + other % 3 - 1, low.y, low.z }, { high.x + other % 3 - 1, high.y, high.z + other % 2 })
        end
      end,
      function(_, features)
        if features[other] then
          table.remove(features, other):remove()
        end
      end,
    })
  end

  local function new_world(materials, changes)
    local world, features = vp.world({ materials = materials, background = "void" }), {}
    world:region_type("hop", HOP)
    world:fill(BOX[1], { BOX[2][1], 31, BOX[2][3] }, "air")
    for x = 0, BOX[2][1] do
      world:fill({ x, 0, 0 }, { x, ground_at(x), BOX[2][3] }, "dirt")
    end
    for _, change in ipairs(changes) do
      change(world, features)
    end
    return world, features
  end

  it("finds exactly the path that it finds alone in a fresh world", function()
    Random.rounds(6, function(random)
      local materials, names, changes = { dirt = support.MATERIALS.dirt }, { "air", "dirt", "water", "door" }, {}
      materials.water, materials.door = support.MATERIALS.water, support.MATERIALS.door
      for i = 1, random:int(1, 3) do
        materials["shape" .. i], names[#names + 1] = random_shape(random), "shape" .. i
      end
      for i = 1, 60 do
        local min, max = box_from(random, place_near_ground(random, 1, 3), 6)
        local name = random:pick(names)
        changes[i] = function(world)
          if min[1] > 30 or not name:find("shape") then
            world:fill(min, { max[1], min[2], max[3] }, name)
          end
        end
      end

      local world, features = new_world(materials, changes)
      local can, cells, width, defs, agents =
        random:pick(CAPABILITIES), random:int(0, 1), random:pick({ 1, 1, 2 }), {}, {}
      for i = 1, 6 do
        defs[i] = { can = can, width = width, height = cells + random:int(1, 16) / 16 }
        agents[i] = world:agent(defs[i])
      end

      for _ = 1, 8 do
        local from, to = place_near_ground(random, 1, 1), place_near_ground(random, 1, 1)
        local options = { exact = random:chance(0.3) }
        for i, agent in ipairs(agents) do
          local alone = new_world(materials, changes)
          assert.equal(steps_of(alone:agent(defs[i]):find(from, to, options)), steps_of(agent:find(from, to, options)))
          alone:close()
        end
        for _ = 1, 4 do
          changes[#changes + 1] = random_change(random, names)
          changes[#changes](world, features)
        end
      end
      world:close()
    end)
  end)
end)
