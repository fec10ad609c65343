local support = require("spec.api.support")

--- Ridges and pits, with one wall that makes a search spread.
local function badlands(options)
  local world, agent = support.meadow(70, 70, options)
  world:fill({ 0, 5, 0 }, { 70, 8, 70 }, "air")
  for x = 1, 69 do
    for z = 1, 69 do
      local height = (x * x * 7 + z * z * 13 + x * z) % 11 - 7
      if height > 0 then
        world:fill({ x, 1, z }, { x, height, z }, "rock")
      end
    end
  end
  world:fill({ 40, 1, 0 }, { 40, 8, 60 }, "rock")
  return world, agent
end

local FROM, TO = { 0, 1, 0 }, { 70, 1, 0 }

describe("an exact search", function()
  it("follows one of many equally cheap ways over open ground", function()
    local _, agent = support.meadow(200, 100)
    local path = assert(agent:find(FROM, { 200, 1, 100 }, { exact = true, max_work = 1500 }))
    assert.near(100 + 100 * math.sqrt(2), path.cost, 0.01)
  end)

  it("costs what a field says, wherever the goal is", function()
    local _, agent = badlands()
    for z = 0, 70, 5 do
      local goal = { 70, 1, z }
      assert.equal(agent:field(goal, { max_cost = 500 }):cost(FROM), agent:find(FROM, goal, { exact = true }).cost)
    end
  end)

  it("finds the same path when it is paused at every chunk", function()
    local world, agent = badlands()
    local job = agent:request(FROM, TO, { exact = true })
    while select(2, job:result()) == "pending" do
      world:update(0)
    end
    assert.same(agent:find(FROM, TO, { exact = true }):points(), job:result():points())
  end)
end)

describe("a field's flood", function()
  it("gives the same moves when it is paused at every chunk", function()
    local world, agent = badlands()
    local paused = agent:field({ 0, 1, 70 }, { max_cost = 30 })
    assert.equal(1, paused:cost({ 0, 1, 69 }))
    paused:move(TO)
    while paused:pending() do
      world:update(0)
    end
    local whole = agent:field(TO, { max_cost = 30 })
    for _, place in ipairs(agent:places({ 41, 1, 0 }, { 70, 8, 30 })) do
      assert.same({ whole:next(place) }, { paused:next(place) })
    end
  end)

  it("gives the same moves whatever buffers earlier floods have left", function()
    local world, agent = badlands()
    world:zone({ 0, 0, 0 }, { 70, 8, 50 }, { cost = 0.3 })
    local function moves()
      local field, all = agent:field({ FROM, TO, { 20, 1, 70 } }, { max_cost = 200 }), {}
      for i, place in ipairs(agent:places({ 0, 1, 0 }, { 70, 8, 70 })) do
        all[i] = { field:next(place) }
      end
      return all
    end
    local first = moves()
    collectgarbage()
    collectgarbage()
    assert.same(first, moves())
  end)

  it("crosses a link between the far corners of the world", function()
    local far = 2 ^ 30 + 1000
    local world = support.world()
    world:fill({ -far, 0, 0 }, { -far + 4, 0, 0 }, "rock")
    world:fill({ far, 0, 0 }, { far + 4, 0, 0 }, "rock")
    world:link({ -far, 1, 0 }, { far, 1, 0 }, { cost = 20, action = "teleport" })
    local field = world:agent():field({ far + 4, 1, 0 })
    assert.same({ far, 1, 0, "teleport" }, { field:next({ -far, 1, 0 }) })
    assert.equal(28, field:cost({ -far + 4, 1, 0 }))
  end)

  it("follows a fall that is longer than a chunk", function()
    local world = support.world()
    world:fill({ 0, 40, 0 }, { 4, 40, 0 }, "rock")
    world:fill({ 5, 0, 0 }, { 9, 0, 0 }, "rock")
    local agent = world:agent({ fall = 50 })
    local field = agent:field({ 9, 1, 0 })
    assert.same({ 5, 1, 0, "fall" }, { field:next({ 4, 41, 0 }) })
    assert.equal(agent:find({ 0, 41, 0 }, { 9, 1, 0 }, { exact = true }).cost, field:cost({ 0, 41, 0 }))
  end)
end)
