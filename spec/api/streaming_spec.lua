local support = require("spec.api.support")

local plain, raises = support.plain, support.raises
local FROM, TO, EXACT = { 0, 0, 0 }, { 60, 0, 0 }, { exact = true }

local function streamed(load, options)
  options = options or {}
  options.load = load
  local world = support.world(options)
  return world, world:agent()
end

describe("a loader", function()
  it("is asked once for each chunk, and never by get", function()
    local asked = {}
    local world, agent = streamed(function(world, min, max)
      local key = min.x .. " " .. min.y .. " " .. min.z
      assert.is_nil(asked[key])
      asked[key] = true
      assert.same({ x = min.x + 15, y = min.y + 15, z = min.z + 15 }, max)
      plain(world, min, max)
    end)
    assert.same({ "unloaded", false, {} }, { world:get(FROM), world:loaded(FROM), asked })
    assert.equal(60, agent:find(FROM, TO, EXACT).cost)
    assert.equal(60, agent:find(FROM, TO, EXACT).cost)
    assert.same({ "air", true }, { world:get(FROM), world:loaded(FROM) })
  end)

  it("serves every kind of question", function()
    for name, ask in pairs({
      find = { FROM, TO },
      reachable = { FROM, TO },
      route = { FROM, TO },
      estimate = { FROM, TO },
      region_at = { FROM },
      moves = { FROM },
      nearest = { { 0, 5, 0 }, 6 },
      random = { FROM, 20 },
      prepare = { FROM, TO },
    }) do
      local world, agent = streamed(plain)
      assert.truthy(agent[name](agent, ask[1], ask[2]), name)
      assert.is_true(world:loaded(FROM), name)
    end
    assert.equal(61, #select(2, streamed(plain)):places(FROM, TO))
    assert.equal(20, select(2, streamed(plain)):field({ FROM }, { max_cost = 30 }):cost({ 20, 0, 0 }))
    local world, agent = streamed(plain)
    local job = agent:request(FROM, TO, EXACT)
    support.finish(world)
    assert.equal(60, job:result().cost)
  end)

  it("comes before an edit to part of a chunk, and not before one to all of it", function()
    local loads = 0
    local world = streamed(function(...)
      loads = loads + 1
      plain(...)
    end)
    world:fill({ 16, 0, 0 }, { 31, 15, 15 }, "dirt")
    assert.equal(0, loads)
    world:set({ 1, -1, 1 }, "dirt")
    assert.same({ 1, "dirt", "rock" }, { loads, world:get({ 1, -1, 1 }), world:get({ 2, -1, 1 }) })
  end)

  it("is asked again after an unload, and for a held path", function()
    local world, agent = streamed(plain)
    local path = agent:find(FROM, TO)
    world:set({ 30, 0, 0 }, "lava")
    world:unload({ 30, 0, 0 }, { 30, 0, 0 })
    assert.is_false(world:loaded({ 16, 0, 0 }))
    assert.is_true(path:valid())
  end)

  it("may leave a chunk for a later query, which lists it meanwhile", function()
    local ready = false
    local world, agent = streamed(function(world, min, max)
      if ready or min.x ~= 48 then
        plain(world, min, max)
      end
    end)
    local job = agent:request(FROM, TO)
    local path, reason, chunks = agent:find(FROM, TO)
    assert.same({ nil, "unloaded", 48, 63 }, { path, reason, chunks[1][1].x, chunks[1][2].x })
    repeat
    until world:update(0) == 0
    assert.equal("unloaded", (select(2, job:result())))
    ready = true
    assert.truthy(agent:find(FROM, TO))
  end)

  it("shares an update's time", function()
    local loads = 0
    local world, agent = streamed(function(...)
      loads = loads + 1
      plain(...)
    end)
    local job = agent:request(FROM, TO)
    repeat
      local before = loads
      local left = world:update(0)
      assert.is_true(loads - before <= 1)
    until left == 0
    assert.truthy(job:result())
  end)

  it("passes on its error as it is, and what it wrote is dropped", function()
    local failure = {}
    local world, agent = streamed(function(world, min, max)
      world:fill(min, max, "lava")
      if failure then
        error(failure)
      end
      plain(world, min, max)
    end)
    assert.equal(failure, select(2, pcall(agent.find, agent, FROM, TO)))
    assert.equal(failure, select(2, pcall(world.set, world, FROM, "rock")))
    assert.equal("unloaded", world:get(FROM))
    failure = nil
    assert.equal(60, agent:find(FROM, TO, EXACT).cost)
  end)

  it("that keeps raising for one chunk does not hold up other jobs", function()
    local world, agent = streamed(function(world, min, max)
      assert(min.x < 500, "a bad chunk")
      plain(world, min, max)
    end)
    local doomed, job, errors = agent:request({ 1000, 0, 0 }, { 1001, 0, 0 }), agent:request(FROM, TO), 0
    repeat
      local ran, left = pcall(world.update, world, 1)
      errors = errors + (ran and 0 or 1)
    until left == 0 or errors > 1000
    assert.is_true(errors > 0 and job:result() ~= nil)
    assert.equal("unloaded", (select(2, doomed:result())))
  end)

  it("serves the edge of the world", function()
    local edge = require("voxelpath").limits.coordinate
    for _, x in ipairs({ edge, -edge }) do
      local _, agent = streamed(plain)
      assert.equal(9, agent:find({ x, 0, x }, { x, 0, x - 9 * x / edge }, EXACT).cost)
    end
  end)

  it("may query and edit the world", function()
    local world, agent
    world, agent = streamed(function(_, min, max)
      plain(world, min, max)
      if min.x == 32 and min.y == 0 and min.z == 0 then
        world:set({ 200, 0, 0 }, "dirt")
        assert.truthy(agent:find({ 0, 0, 100 }, { 5, 0, 100 }))
        world:update(0)
      end
    end)
    assert.equal(60, agent:find(FROM, TO, EXACT).cost)
    assert.same({ "dirt", "air" }, { world:get({ 200, 0, 0 }), world:get({ 201, 0, 0 }) })
  end)

  it("may close the world", function()
    local world, agent = streamed(function(world)
      world:close()
    end)
    raises("closed", agent.find, agent, FROM, TO)
    raises("closed", world.get, world, FROM)
  end)

  it("is stopped if it loads without end, or undoes its own work", function()
    local world = streamed(function(world, min)
      world:set({ min.x + 16, 0, 0 }, "rock")
    end)
    raises("limit of 32", world.set, world, FROM, "rock")
    world = streamed(function(self, min, max)
      self:unload({ 16 - min.x, 0, 0 }, { 16 - min.x, 0, 0 })
      plain(self, min, max)
    end)
    raises("times in one call", world.fill, world, { 15, 0, 0 }, { 16, 0, 0 }, "rock")
  end)

  describe("that yields", function()
    local function finding(agent)
      return coroutine.create(function()
        return agent:find(FROM, TO, EXACT)
      end)
    end
    local function patient(world, min, max)
      local thread, is_main = coroutine.running()
      if thread and not is_main then
        coroutine.yield()
      end
      plain(world, min, max)
    end

    if not support.YIELDS_THROUGH_PCALL then
      it("raises, where Lua cannot do that, and harms nothing", function()
        local _, agent = streamed(patient)
        assert.matches("yield", select(2, coroutine.resume(finding(agent))))
        assert.equal(60, agent:find(FROM, TO, EXACT).cost)
      end)
      return
    end

    it("can be interleaved with others", function()
      local world, agent = streamed(patient)
      local threads, costs = { finding(agent), finding(agent) }, {}
      while not (costs[1] and costs[2]) do
        for i, thread in ipairs(threads) do
          if not costs[i] then
            local _, path = assert(coroutine.resume(thread))
            costs[i] = path and path.cost
          end
          world:update(0)
        end
      end
      assert.same({ 60, 60 }, costs)
    end)

    it("does not make a job take its chunk for unloaded", function()
      local world, agent = streamed(patient)
      local job, thread = agent:request(FROM, TO, EXACT), finding(agent)
      repeat
        coroutine.resume(thread)
      until world:update(0) == 0
      assert.equal(60, job:result().cost)
    end)

    it("neither blocks nor overwrites an edit made meanwhile", function()
      local world = streamed(patient)
      local thread = coroutine.wrap(function()
        return world:set({ 1, 1, 1 }, "ice")
      end)
      thread()
      world:set({ 2, 2, 2 }, "dirt")
      assert.is_true(thread())
      assert.same({ "ice", "dirt" }, { world:get({ 1, 1, 1 }), world:get({ 2, 2, 2 }) })
    end)

    it("halfway is told if its work was dropped", function()
      local world, agent = streamed(function(world, min, max)
        world:fill(min, max, "lava")
        patient(world, min, max)
      end)
      local thread = finding(agent)
      assert(coroutine.resume(thread))
      assert.equal("unloaded", world:get(FROM))
      assert.matches("yield only before its first write", select(2, coroutine.resume(thread)))
      assert.equal(60, agent:find(FROM, TO, EXACT).cost)
    end)
  end)
end)

describe("a journey", function()
  it("leaves a dead end that partial paths stay in", function()
    local world = support.world({ background = "unloaded" })
    local agent = world:agent()
    local function look_around(at)
      world:unload({ -200, -16, -200 }, { 200, 15, 200 })
      local x, z = at[1] - at[1] % 16, at[3] - at[3] % 16
      world:fill({ x - 16, -16, z - 16 }, { x + 31, -1, z + 31 }, "rock")
      world:fill({ x - 16, 0, z - 16 }, { x + 31, 15, z + 31 }, "air")
      if x - 16 <= 40 and 40 <= x + 31 and z - 16 <= 70 and z + 31 >= -70 then
        world:fill({ 40, 0, math.max(z - 16, -70) }, { 40, 5, math.min(z + 31, 70) }, "rock")
      end
    end
    local function arrives(options)
      local at = FROM
      for _ = 1, 100 do
        look_around(at)
        local path = assert(agent:find(at, { 90, 0, 0 }, options))
        at = support.last(path)
        if not path.partial then
          return true
        end
      end
      return false
    end
    assert.same({ false, true }, { arrives({ partial = true }), arrives({ journey = agent:journey() }) })
  end)
end)

describe("a memory budget", function()
  local BUDGET = 2 ^ 18

  --- Sets a cell in each of many chunks, and returns what the last edit did.
  local function scatter(world)
    for i = 1, 999 do
      world:set({ 16 * i, 1, 0 }, "dirt")
    end
    return world:set({ 0, 1, 0 }, "dirt")
  end

  local function assert_scattered(world)
    for i = 0, 999 do
      assert.equal("dirt", world:get({ 16 * i, 1, 0 }))
    end
  end

  it("drops what can be loaded again, and gives the same path", function()
    local far = { 1500, 0, 0 }
    local world, agent = streamed(plain, { memory = BUDGET })
    local free, unbounded = streamed(plain)
    assert.same(unbounded:find(FROM, far):points(), agent:find(FROM, far):points())
    assert.is_true(world:stats().memory <= BUDGET and free:stats().memory > BUDGET)
  end)

  it("sends edits to the store and brings them back", function()
    local world = support.world({ memory = BUDGET, store = support.store() })
    assert.same({ true }, { scatter(world) })
    assert.is_true(world:stats().stored_chunks > 0 and world:stats().memory <= BUDGET)
    assert.is_true(world:loaded({ 16, 1, 0 }))
    assert_scattered(world)
    assert.truthy(world:agent():find({ 16, 2, 0 }, { 16, 2, 0 }))
  end)

  it("tells the caller and keeps the cells when there is no store", function()
    local world = support.world({ memory = BUDGET })
    local within_budget, reason, message = scatter(world)
    assert.same({ false, "over_budget", message }, { within_budget, reason, world:stats().over_budget })
    assert.matches("no `store`", message)
    assert.same({ 0, "over_budget", message }, { world:update(0) })
    assert_scattered(world)
  end)

  it("does the same while the store fails, and recovers", function()
    local store = support.store()
    local world = support.world({ memory = BUDGET, store = store })
    store.failure = "disk full"
    assert.matches("disk full", select(3, scatter(world)))
    local put = store.put
    store.put = function()
      error("disk on fire")
    end
    assert.matches("disk on fire", select(3, world:trim()))
    store.put, store.failure = put, nil
    assert.same({ true }, { world:trim() })
    assert.is_nil(world:stats().over_budget)
    assert_scattered(world)
  end)

  it("raises while the store cannot give a chunk back", function()
    local store = support.store()
    local world = support.world({ memory = 1, store = store })
    world:set(FROM, "dirt")
    local bytes = store.contents["0_0_0"]
    store.contents["0_0_0"] = nil
    raises("store:get failed for chunk 0_0_0", world.set, world, FROM, "ice")
    store.contents["0_0_0"] = bytes:sub(1, -2)
    raises("wrong bytes for chunk 0_0_0", world.get, world, FROM)
    store.contents["0_0_0"] = bytes
    assert.equal("dirt", world:get(FROM))
  end)

  it("keeps an edit that the store itself makes while it takes the chunk", function()
    local store, world = support.store(), nil
    local put = store.put
    function store:put(key, bytes)
      self.put = put
      world:set({ 1, 0, 0 }, "ice")
      return put(self, key, bytes)
    end
    world = support.world({ memory = 1, store = store })
    world:set(FROM, "dirt")
    assert.same({ "dirt", "ice" }, { world:get(FROM), world:get({ 1, 0, 0 }) })
  end)

  it("too small for one query still lets it end", function()
    local world, agent = streamed(plain, { memory = 1 })
    assert.equal(60, agent:find(FROM, TO, EXACT).cost)
    assert.is_true(agent:prepare(FROM, TO))
    local job = agent:request(FROM, TO, EXACT)
    support.finish(world)
    assert.equal(60, job:result().cost)
  end)
end)
