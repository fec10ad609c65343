local support = require("spec.api.support")
local vp = require("voxelpath")

local FROM, TOP = { 0, 0, 0 }, { 5, 10, 0 }
local MATERIALS = { dirt = { solid = true, dig = 3 }, rock = { solid = true }, gold = { solid = true, dig = 1 } }

describe("a small question in an endless world", function()
  local world, loads
  before_each(function()
    loads = 0
    world = support.world({
      materials = MATERIALS,
      load = function(self, min, max)
        loads = loads + 1
        self:fill(min, max, max.y < 0 and "dirt" or "air")
      end,
    })
    world:fill({ 5, 0, 0 }, { 5, 9, 0 }, "rock")
  end)
  after_each(function()
    world:close()
  end)

  local function ask(can, goal, options)
    return world:agent({ can = { "walk", "fall", can } }):find(FROM, goal, options)
  end

  for _, can in ipairs({ "walk", "dig" }) do
    it("rules out a pillar's top for one who can " .. can, function()
      assert.same({ nil, "unreachable" }, { ask(can, TOP) })
      assert.is_true(loads <= 200, loads)
    end)

    it("ends a partial path at the pillar's foot for one who can " .. can, function()
      local path, reason = ask(can, TOP, { partial = true })
      assert.same({ { 4, 0, 0 }, "unreachable" }, { support.last(path), reason })
      assert.is_true(loads <= 200, loads)
    end)
  end

  for can, most in pairs({ walk = 200, dig = 200, build = 200, fly = 400 }) do
    it("rules out a sealed room for one who can " .. can, function()
      world:fill({ 8, -1, -3 }, { 14, 4, 3 }, "rock")
      world:fill({ 9, 0, -2 }, { 13, 3, 2 }, "air")
      assert.same({ nil, "unreachable" }, { ask(can, { 11, 0, 0 }) })
      assert.is_true(loads <= most, loads)
    end)
  end

  it("reads nothing new when it is asked again", function()
    local agent = world:agent()
    agent:find(FROM, TOP, { partial = true })
    local before = loads
    agent:find(FROM, TOP, { partial = true })
    assert.equal(before, loads)
  end)

  it("still ends a partial path at a nearer place that only a long way leads to", function()
    world:fill({ 5, 5, 3 }, { 5, 5, 200 }, "rock")
    for step = 1, 5 do
      world:set({ 5, 5 - step, 200 + step }, "rock")
    end
    assert.same({ 5, 6, 3 }, support.last(ask("walk", TOP, { partial = true })))
  end)

  it("builds up to the top with enough blocks", function()
    local path = ask("build", TOP)
    assert.truthy(ask("build", TOP, { blocks = #path:edits() }))
    assert.is_true(loads <= 200, loads)
  end)

  for _, blocks in ipairs({ 0, 3 }) do
    it(("says that %d blocks are too few"):format(blocks), function()
      assert.same({ nil, "limit", "blocks" }, { ask("build", TOP, { blocks = blocks }) })
      assert.is_true(loads <= 200, loads)
    end)
  end

  it("still walks a long way round when it has no blocks", function()
    world:fill({ 5, 9, 1 }, { 5, 9, 200 }, "rock")
    for step = 1, 9 do
      world:set({ 5, 9 - step, 200 + step }, "rock")
    end
    assert.same({}, ask("build", TOP, { blocks = 0 }):edits())
  end)

  for radius, most in pairs({ [16] = 100, [64] = 500 }) do
    it("looks no further than " .. radius .. " cells for a material that is not there", function()
      assert.same({ nil, "bad_goal" }, { ask("walk", vp.goal.material("gold", radius)) })
      assert.equal(1, #ask("walk", vp.goal.material("gold", radius), { partial = true }))
      assert.is_true(loads <= most, loads)
    end)
  end

  it("finds a material at the very edge of the radius", function()
    world:set({ 64, 0, 0 }, "gold")
    assert.same({ 63, 0, 0 }, support.last(ask("walk", vp.goal.material("gold", 64))))
  end)

  it("tells a max_cost just under the cheapest path from one just over, in less work than the exact search", function()
    local goal, max_work = { -25, -17, -20 }, 60000
    local cost = ask("dig", goal, { exact = true }).cost
    assert.same({ nil, "limit", "max_work" }, { ask("dig", goal, { exact = true, max_work = max_work }) })
    assert.same({ nil, "limit", "max_cost" }, { ask("dig", goal, { max_cost = cost - 1, max_work = max_work }) })
    assert.near(cost, ask("dig", goal, { max_cost = cost + 0.01 }).cost, 0.02)
  end)
end)

describe("a digger before a ravine", function()
  it("is told that there is no way, though the land does not fit the budget", function()
    local world = support.world({
      materials = MATERIALS,
      memory = 2 ^ 24,
      load = function(self, min, max)
        local inside = math.max(math.abs(min.x + 8), math.abs(min.z + 8)) < 128 and min.y >= -32 and min.y < 16
        self:fill(min, max, not inside and "void" or max.y < 0 and "dirt" or "air")
        self:set({ min.x + min.z / 16 % 16, min.y + min.x / 16 % 16, min.z }, inside and "rock" or "void")
      end,
    })
    world:fill({ 5, -32, -128 }, { 5, 15, 127 }, "void")
    local agent = world:agent({ can = { "walk", "fall", "dig" } })
    assert.same({ nil, "unreachable" }, { agent:find({ 2, 0, 3 }, { 10, 0, 3 }) })
    world:close()
  end)
end)
