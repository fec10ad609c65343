local core = require("voxelpath.core")
local support = require("spec.api.support")
local vp = require("voxelpath")

-- An update with no time does the least that it can, so what it does is the size of one slice.
describe("a field with jobs", function()
  local FLYER, HOME, READER = { can = { "fly" }, height = 1 }, { 0, 1, 0 }, { 10, 1, 0 }
  local world, agent, loads

  local function open(options)
    options.load = function(...)
      loads = loads + 1
      support.plain(...)
    end
    world, loads = support.world(options), 0
    agent = world:agent(FLYER)
  end

  before_each(function()
    open({})
  end)

  local function work(field)
    return core.field_work(field._handle)
  end

  --- Returns how many updates that took.
  local function settle(field, each_tick)
    local ticks = 0
    while field:pending() do
      world:update(0)
      ticks = ticks + 1
      assert(ticks < 1e7, "the field never caught up")
      if each_tick then
        each_tick()
      end
    end
    return ticks
  end

  local function settled(options)
    options.jobs = true
    local field = agent:field(HOME, options)
    settle(field)
    return field
  end

  local function build_wall(material)
    world:fill({ 5, 0, -3 }, { 5, 6, 3 }, material or "rock")
  end

  it("refuses an option that is no flag", function()
    support.raises("jobs", agent.field, agent, HOME, { jobs = 1 })
  end)

  it("is pending until updates have searched it, in slices", function()
    local field = agent:field(HOME, { jobs = true, max_cost = 24 })
    assert.same({ nil, "pending" }, { field:next(READER) })
    assert.same({ nil, "pending" }, { field:cost(READER) })
    assert.same({ 0, 0 }, { loads, world:stats().chunk_builds })
    assert.is_true(settle(field) > work(field) / 2000)
    assert.equal(10, field:cost(READER))
  end)

  it("counts as a job until it has caught up", function()
    local field = settled({ max_cost = 24 })
    build_wall()
    assert.equal(1, world:update(0))
    support.finish(world)
    assert.is_false(field:pending())
  end)

  it("neither searches, builds nor loads for a reader", function()
    for _, snap in ipairs({ true, 8 }) do
      local field = settled({ max_cost = 24, snap = snap })
      build_wall(snap == true and "rock" or "air")
      field:move({ 1, 1, 0 }, { now = true })
      local before = { work(field), world:stats().chunk_builds, loads }
      assert.is_number(field:cost(READER))
      assert.equal(field:cost({ 10, 0, 0 }), field:cost({ 10, -1, 0 }))
      assert.same({ nil, "limit", "max_cost" }, { field:cost({ 900, 1, 0 }) })
      assert.same(before, { work(field), world:stats().chunk_builds, loads })
    end
  end)

  for _, threads in ipairs({ 0, 2 }) do
    it(("is mended in slices while its old answers serve (%d threads)"):format(threads), function()
      open({ threads = threads })
      local field, behind = settled({ max_cost = 24 }), { 22, 1, 0 }
      build_wall()
      local done, first, is_new = work(field), work(field), false
      settle(field, function()
        assert.is_true(work(field) - done <= 300)
        done = work(field)
        is_new = is_new or field:cost(READER) ~= 10
        assert.equal(is_new, field:cost(READER) > 12)
        assert.equal(not is_new and 22 or nil, (field:cost(behind)))
      end)
      assert.is_true(is_new and done - first > 3000)
    end)
  end

  it("has no old answer for a new place", function()
    local field = settled({ max_cost = 24 })
    world:set({ 3, -1, 0 }, "air")
    assert.same({ nil, "pending" }, { field:cost({ 3, -1, 0 }) })
    settle(field)
    assert.is_number(field:cost({ 3, -1, 0 }))
  end)

  it("catches up under an edit in every tick, and is never finished at one go", function()
    local field, ticks = agent:field(HOME, { jobs = true, max_cost = 24 }), 0
    local function tick_until(is_done)
      local start = ticks
      repeat
        ticks = ticks + 1
        world:set({ -3, 1, ticks % 5 }, ticks % 2 == 0 and "rock" or "air")
        world:update(0)
        assert(ticks < 20000, "the field never caught up")
      until is_done(field:cost(READER) or -1)
      return ticks - start
    end
    assert.is_true(tick_until(function(cost)
      return cost == 10
    end) > 20)
    build_wall()
    assert.is_true(tick_until(function(cost)
      return cost > 12
    end) > 20)
    field:move({ 12, 1, 0 })
    assert.is_true(tick_until(function(cost)
      return cost == 2
    end) > 20)
  end)

  it("follows edits while its goal drifts in every tick", function()
    local field = settled({ max_cost = 24, drift = 4 })
    build_wall()
    for tick = 1, 5000 do
      field:move({ 0, 1, tick % 2 })
      world:update(0)
      if field:cost({ 6, 1, 0 }) > 10 then
        return
      end
    end
    error("the wall was never noticed")
  end)

  it("searches only round a goal that has drifted", function()
    local field = settled({ max_cost = 24, drift = 8 })
    local first = work(field)
    field:move({ 1, 1, 0 })
    settle(field)
    assert.same({ nil, "arrived" }, { field:next({ 1, 1, 0 }) })
    assert.is_true(work(field) - first < first / 10)
  end)

  it("grows in updates for a reader that it misses", function()
    world, agent = support.meadow(300, 0)
    local field = settled({})
    for _ = 1, 2 do
      local before = work(field)
      assert.same({ nil, "pending" }, { field:cost({ 300, 1, 0 }) })
      assert.same({ 100, before }, { field:cost({ 100, 1, 0 }), work(field) })
      settle(field)
    end
    assert.equal(300, field:cost({ 300, 1, 0 }))
  end)

  it("seeds a wide goal in slices", function()
    local options = { jobs = true, max_cost = 0 }
    agent = world:agent()
    settle(agent:field(vp.goal.near(HOME, 24), options))
    assert.is_true(settle(agent:field(vp.goal.near(HOME, 24), options)) > 49 ^ 3 / 4096)
  end)

  for _, how in ipairs({ "replaced", "collected" }) do
    it("frees a large flood in slices once it is " .. how .. " #one_thread", function()
      open({ memory = 2 ^ 30 })
      local held = { field = settled({ max_cost = 80 }) }
      local start = world:stats().memory
      local memory = start
      if how == "replaced" then
        held.field:move({ 0, -40, 0 })
      else
        held.field = nil
        support.collect()
      end
      for _ = 1, 300 do
        world:update(0)
        assert.is_true(memory - world:stats().memory < 2 ^ 20)
        memory = world:stats().memory
      end
      assert.is_true(start - memory > 2 ^ 22)
    end)
  end

  it("shares the updates with jobs and with other fields", function()
    local large, small = settled({ max_cost = 40 }), agent:field({ 100, 1, 0 }, { jobs = true, max_cost = 3 })
    settle(small)
    agent:find({ 100, 1, 0 }, { 103, 1, 0 })
    world:fill({ 1, 0, -3 }, { 1, 6, 3 }, "rock")
    world:set({ 101, 1, 0 }, "rock")
    local job = agent:request({ 100, 1, 2 }, { 103, 1, 2 })
    settle(small)
    assert.is_true(large:pending())
    assert.equal(3, job:result().cost)
  end)

  it("follows a redefinition of its agent's materials", function()
    local field = settled({ max_cost = 24 })
    build_wall("dirt")
    settle(field)
    world:material("dirt", {})
    settle(field)
    assert.equal(10, field:cost(READER))
  end)
end)
