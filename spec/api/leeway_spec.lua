local support = require("spec.api.support")

local FROM, TO = { 0, 0, 0 }, { 30, 0, 0 }

describe("a chunk that the loader declined is asked for again", function()
  local world, agent
  before_each(function()
    local ready = false
    world = support.world({
      load = function(...)
        return ready and support.plain(...)
      end,
    })
    agent = world:agent()
    assert.equal("unloaded", (select(2, agent:find(FROM, TO))))
    ready = true
  end)

  it("by a later job", function()
    local job = agent:request(FROM, TO)
    repeat
    until world:update(10) == 0
    assert.equal(30, assert(job:result()).cost)
  end)

  it("by a later field", function()
    assert.equal(5, agent:field({ FROM }, { max_cost = 10 }):cost({ 5, 0, 0 }))
  end)
end)

describe("a cap", function()
  it("on cost or blocks may be math.huge", function()
    local _, agent = support.meadow(20, 0)
    assert.equal(20, agent:find({ 0, 1, 0 }, { 20, 1, 0 }, { max_cost = math.huge, blocks = math.huge }).cost)
    assert.equal(20, agent:field({ { 0, 1, 0 } }, { max_cost = math.huge }):cost({ 20, 1, 0 }))
  end)

  it("that a field was not given does not end it in a long corridor", function()
    local _, agent = support.meadow(1000, 0)
    assert.equal(1000, agent:field({ { 0, 1, 0 } }):cost({ 1000, 1, 0 }))
    assert.same({ nil, "limit", "max_cost" }, { agent:field({ { 0, 1, 0 } }, { max_cost = 128 }):cost({ 129, 1, 0 }) })
  end)

  it("that a field was not given still ends it on a wide plain", function()
    local _, agent = support.meadow(600, 600)
    assert.same({ nil, "limit", "max_cost" }, { agent:field({ { 300, 1, 300 } }):cost({ 0, 1, 0 }) })
  end)
end)

describe("a body of 8 cells", function()
  it("may both dig and plunge", function()
    local world = support.meadow(20, 7)
    world:fill({ 0, 1, 0 }, { 20, 8, 7 }, "air")
    world:fill({ 10, 1, 0 }, { 10, 8, 7 }, "dirt")
    local giant = world:agent({ can = { "walk", "fall", "swim", "dig" }, width = 8, height = 8 })
    assert.equal(64, #giant:find({ 3, 1, 3 }, { 16, 1, 3 }):edits())
  end)
end)
