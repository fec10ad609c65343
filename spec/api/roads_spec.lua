-- Cheap materials and zones: taken when they pay, and free for a trip that passes none.
local core = require("voxelpath.core")
local vp = require("voxelpath")

local MATERIALS = { rock = { solid = true }, road = { solid = true, cost = 0.3 } }
local FROM, TO = { 0, 1, 0 }, { 120, 1, 0 }

--- An endless plain. If `road_z` is given, a road runs along it from beside the start to beside the goal.
local function plain(road_z, options)
  options = options or {}
  options.materials = options.materials or MATERIALS
  function options.load(world, min, max)
    world:fill(min, max, min.y < 0 and "rock" or "air")
    if min.y == 0 then
      world:fill(min, { max.x, 0, max.z }, "rock")
    end
    if road_z and min.y == 0 and min.z <= road_z and road_z <= max.z and min.x >= 0 and min.x < 128 then
      world:fill({ min.x, 0, road_z }, { max.x, 0, road_z }, "road")
    end
  end
  return vp.world(options)
end

local function outline(path)
  local words = {}
  for i = 1, #path do
    words[i] = table.concat({ path:step(i) }, " ")
  end
  return table.concat(words, ", ")
end

local function assert_near_cheapest(agent, to, options)
  local path = assert(agent:find(FROM, to, options))
  local cheapest = agent:find(FROM, to, { exact = true }).cost
  assert(path.cost <= 1.07 * cheapest, ("%g, and the cheapest is %g"):format(path.cost, cheapest))
  return path
end

describe("a road", function()
  it("is taken from any distance at which it pays, though its chunks are not loaded #one_thread", function()
    for z = -56, 56, 8 do
      assert_near_cheapest(plain(z):agent({}), TO)
    end
  end)

  it("is taken by a job in slices, with threads and under a small budget", function()
    local want = outline(plain(30):agent({}):find(FROM, TO))
    for _, options in ipairs({ {}, { threads = 2 }, { memory = 2 ^ 20 } }) do
      local world = plain(30, options)
      local job = world:agent({}):request(FROM, TO)
      repeat
        world:update(0.01)
      until world:stats().jobs == 0
      assert.equal(want, outline(job:result()))
      world:close()
    end
  end)

  it("keeps a trip within a max_cost that the direct way exceeds", function()
    for _, max_cost in ipairs({ 85, 115 }) do
      assert(assert_near_cheapest(plain(20):agent({}), TO, { max_cost = max_cost }).cost <= max_cost)
    end
  end)

  it("is looked for only inside `within`, and under its lowest cells", function()
    local world = plain(12)
    assert(assert(world:agent({}):find(FROM, TO, { within = { { 0, 1, -15 }, { 127, 9, 15 } } })).cost < 70)
    world = plain()
    assert(world:agent({}):find(FROM, TO, { within = { { 0, 1, -15 }, { 127, 9, 15 } } }))
    assert.is_true(world:loaded({ 60, 0, -15 }))
    assert.is_false(world:loaded({ 60, 0, -40 }))
  end)

  it("makes a farther goal the nearest", function()
    local path = assert_near_cheapest(plain(20):agent({}), vp.goal.any({ { -80, 1, 0 }, { 120, 1, 20 } }))
    assert.equal(120, path:points()[#path].x)
  end)

  it("is noticed when it is laid, and forgotten when it is taken up", function()
    local world = plain()
    local agent = world:agent({})
    local direct = outline(agent:find(FROM, TO))
    local min, max = { 0, 0, 30 }, { 120, 0, 30 }
    local ways = {
      function()
        world:fill(min, max, "road")
        return function()
          world:fill(min, max, "rock")
        end
      end,
      function()
        local obstacle = world:obstacle(min, max, "road")
        return function()
          obstacle:remove()
        end
      end,
      function()
        local zone = world:zone({ 0, 1, 30 }, { 120, 1, 30 }, { cost = 0.3 })
        return function()
          zone:remove()
        end
      end,
    }
    for _, lay in ipairs(ways) do
      local take_up = lay()
      assert(assert_near_cheapest(agent, TO).cost < 100)
      take_up()
      assert.equal(direct, outline(agent:find(FROM, TO)))
    end
  end)

  it("that is far away, or nowhere, makes a trip search no more than in a world without roads", function()
    local function searched(world)
      local path = world:agent({}):find(FROM, TO)
      return { outline(path), core.path_level(path), assert(world:stats().regions) }
    end
    local want = searched(plain(nil, { materials = { rock = MATERIALS.rock } }))
    assert.same(want, searched(plain()))
    assert.same(want, searched(plain(200)))

    local zoned = plain(nil, { materials = { rock = MATERIALS.rock } })
    zoned:zone({ 0, 1, 300 }, { 120, 1, 300 }, { cost = 0.3 })
    assert.same(want, searched(zoned))
  end)
end)
