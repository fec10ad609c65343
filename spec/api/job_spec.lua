local support = require("spec.api.support")

local finish, raises = support.finish, support.raises
local FROM, TO = { 0, 1, 0 }, { 100, 1, 20 }

for name, threads in pairs({ ["without threads"] = 0, ["with #threads"] = 2 }) do
  describe("a job " .. name, function()
    local world, agent
    before_each(function()
      world, agent = support.meadow(100, 20, { threads = threads })
    end)
    after_each(function()
      world:close()
    end)

    it("is pending until an update delivers what find gives", function()
      local job = agent:request(FROM, TO)
      assert.same({ nil, "pending" }, { job:result() })
      assert.equal(1, world:stats().jobs)
      finish(world)
      assert.same(agent:find(FROM, TO):points(), job:result():points())
      assert.equal(job:result(), job:result())
      job:cancel()
      assert.truthy(job:result())
    end)

    it("answers each question, and each failure", function()
      local route, yes = agent:request(FROM, TO, { ask = "route" }), agent:request(FROM, TO, { ask = "reachable" })
      local no = agent:request(FROM, { 0, 50, 0 }, { ask = "reachable", round_trip = true })
      local expensive = agent:request(FROM, TO, { max_cost = 5 })
      finish(world)
      assert.same(agent:route(FROM, TO):points(), route:result():points())
      assert.same({ { true }, { false, "bad_goal" } }, { { yes:result() }, { no:result() } })
      assert.same({ nil, "limit", "max_cost" }, { expensive:result() })
      raises("unknown option 'exact'", agent.request, agent, FROM, TO, { ask = "reachable", exact = true })
      raises("did you mean 'route'", agent.request, agent, FROM, TO, { ask = "rout" })
      raises("on_done must be a function", agent.request, agent, FROM, TO, { on_done = true })
      raises("ms must be", world.update, world, -1)
    end)

    it("calls back even if the script dropped it, but not once it is cancelled", function()
      local results = {}
      local function note(path)
        results[#results + 1] = #path > 1
      end
      agent:request(FROM, TO, { on_done = note })
      local cancelled = agent:request(FROM, TO, { on_done = note })
      cancelled:cancel()
      support.collect()
      finish(world)
      assert.same({ { true }, { nil, "cancelled" } }, { results, { cancelled:result() } })
    end)

    it("is cancelled when nothing holds it", function()
      coroutine.wrap(function()
        agent:request(FROM, TO)
      end)()
      support.collect()
      assert.equal(0, world:stats().jobs)
    end)

    it("ends however short the updates are", function()
      local job, ticks = agent:request(FROM, TO), 0
      while world:update(0) > 0 do
        ticks = ticks + 1
        assert.is_true(ticks < 1e7)
      end
      assert.truthy(job:result())
    end)

    it("gives a valid path though its chunks are edited every tick", function()
      local valid, tick
      agent:request(FROM, TO, {
        on_done = function(path)
          valid = path:valid()
        end,
      })
      tick = 0
      while world:update(0.05) > 0 do
        tick = tick + 1
        support.wall(world, 50, 0, 20, "air")
        support.wall(world, 50, tick % 2, 19 + tick % 2)
        assert.is_true(tick < 1e5)
      end
      assert.is_true(valid)
    end)

    it("gives a valid path though an earlier callback has just broken it", function()
      local valid = {}
      local function block(path)
        valid[#valid + 1] = path:valid()
        local x, _, z = path:step(50)
        support.wall(world, x, z, z)
      end
      for _ = 1, 3 do
        agent:request(FROM, TO, { on_done = block })
      end
      repeat
      until world:update(1000) == 0
      assert.same({ true, true, true }, valid)
    end)

    it("follows rules that are redefined under it", function()
      local held, job = agent:find(FROM, TO), agent:request(FROM, TO, { exact = true })
      world:update(0)
      local delivered = job:result()
      local step = { by = { 1, 0, 0 }, turns = true, cost = 1 }
      world:region_type("walk", { where = { body = "open", floor = "solid" }, moves = { step } })
      finish(world)
      assert.is_false((held:valid()))
      assert.is_true(delivered ~= nil or job:result().cost == 120)
    end)

    it("passes on a callback's error, and delivers the others later", function()
      local calls = 0
      for _ = 1, 3 do
        agent:request(FROM, TO, {
          on_done = function()
            calls = calls + 1
            assert(calls > 1, "a bug in the mod")
          end,
        })
      end
      raises("a bug in the mod", finish, world)
      finish(world)
      assert.equal(3, calls)
    end)

    it("lets a callback request, update, yield or close the world", function()
      local log = {}
      local function close()
        log[#log + 1] = "closed"
        world:close()
      end
      agent:request(FROM, TO, {
        on_done = function()
          coroutine.yield("yielded")
          agent:request(TO, FROM, { on_done = close })
          agent:request(TO, FROM, { on_done = close })
          finish(world)
        end,
      })
      local run = coroutine.wrap(finish)
      log[1] = run(world)
      run()
      assert.same({ "yielded", "closed" }, log)
    end)

    it("wakes the coroutines that wait for it", function()
      local job, cancelled, log = agent:request(FROM, TO), agent:request(FROM, TO), {}
      coroutine.wrap(function()
        log.path = job:wait()
        log.again = job:wait()
      end)()
      coroutine.wrap(function()
        log.reason = select(2, cancelled:wait())
      end)()
      raises("in a coroutine", job.wait, job)
      cancelled:cancel()
      support.collect()
      finish(world)
      assert.same({ path = job:result(), again = job:result(), reason = "cancelled" }, log)
    end)

    it("leaves alone a coroutine that its host has already resumed", function()
      local job, stage = agent:request(FROM, TO), 0
      local resume = coroutine.wrap(function()
        job:wait()
        stage = 1
        coroutine.yield()
        stage = 2
      end)
      resume()
      resume()
      assert.equal(0, stage)
      job:cancel()
      resume()
      finish(world)
      assert.equal(1, stage)
    end)
  end)
end

describe("priorities", function()
  it("put a late but urgent job ahead of the crowd", function()
    local world, agent = support.meadow(100, 20)
    local order = {}
    for i = 1, 30 do
      agent:request(FROM, TO, {
        exact = true,
        priority = i == 30 and 10 or 0,
        on_done = function()
          order[#order + 1] = i
        end,
      })
    end
    finish(world)
    local place = 1
    while order[place] ~= 30 do
      place = place + 1
    end
    assert.is_true(#order == 30 and place <= 10)
  end)
end)
