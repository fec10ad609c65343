local Body = require("spec.follower.body")
local core = require("voxelpath.core")
local vp = require("voxelpath")

local MATERIALS = {
  rock = { solid = true },
  dirt = { solid = true, dig = 1 },
  lava = { liquid = true, hazard = true },
}
local SEARCHES = { "find", "ask", "search", "run", "reachable" }
local UNBOUNDED = { "path_check", "path_splice", "stretch_smooth", "nearest", "region_at", "trim", "begin_load" }

-- How often an action calls any of these functions of the core.
local function calls(names, action)
  local count, originals = 0, {}
  for _, name in ipairs(names) do
    originals[name] = assert(core[name])
    core[name] = function(...)
      count = count + 1
      return originals[name](...)
    end
  end
  local ran, failure = pcall(action)
  for name, original in pairs(originals) do
    core[name] = original
  end
  assert(ran, failure)
  return count
end

local function settle(world)
  repeat
    local left = world:update(50)
  until left == 0
end

local function meadow(options, fields)
  local world = vp.world({ materials = MATERIALS })
  world:fill({ 0, 0, 0 }, { 47, 0, 15 }, "rock")
  local path = assert(world:agent(fields):find({ 1, 1, 8 }, { 46, 1, 8 }, { exact = true }))
  options = options or {}
  options.jobs = true
  return Body.new(world, path:position(1)), vp.follower(path, options), world, path
end

-- Runs a body, with the world's work done on every nth tick. No tick of the follower may do unbounded work.
local function travel(body, follower, period, each_tick)
  local waits = 0
  for tick = 1, 2000 do
    if tick % period == 0 then
      settle(body.world)
    end
    if each_tick then
      each_tick(tick)
    end
    local state, reason
    local function step()
      state, reason = body:tick(follower, 0.05)
    end
    local unbounded
    assert.equal(
      0,
      calls(SEARCHES, function()
        unbounded = calls(UNBOUNDED, step)
      end)
    )
    assert.equal(0, unbounded)
    waits = waits + (state == "waiting" and 1 or 0)
    if state == "arrived" or state == "blocked" or state == "stuck" then
      return state, reason, waits
    end
  end
  return "late"
end

describe("a follower with jobs", function()
  for _, period in ipairs({ 1, 7, 40 }) do
    describe(("whose world works every %d ticks"):format(period), function()
      it("repairs its path in place", function()
        local body, follower, _, path = meadow()
        body:fill({ 15, 1, 4 }, { 16, 1, 15 }, "lava")
        body:fill({ 35, 1, 0 }, { 35, 3, 10 }, "rock")
        local state = travel(body, follower, period, function()
          assert.is_falsy(body:is_in("hazard"))
        end)
        assert.equal("arrived", state)
        assert.equal(path, (follower:path()))
        assert.same({ repairs = 2, searches = 0 }, follower:stats())
      end)

      it("finds a way round that is too long for a detour", function()
        local body, follower = meadow()
        body:fill({ 0, 0, 16 }, { 47, 0, 70 }, "rock")
        body:fill({ 20, 1, 0 }, { 20, 3, 68 }, "rock")
        assert.equal("arrived", (travel(body, follower, period)))
        assert.is_true(body:distance_to(46, 0.5, 8) < 0.7)
      end)

      it("is blocked when the way is shut", function()
        local body, follower = meadow()
        body:fill({ 20, 0, 0 }, { 22, 0, 15 }, "air")
        local state, reason = travel(body, follower, period)
        assert.same({ "blocked", "unreachable" }, { state, reason })
        assert.is_true(body.grounded)
      end)

      for _, smooth in ipairs({ false, true }) do
        it("follows a goal that moves, told to replan on every tick, smooth " .. tostring(smooth), function()
          local goal = { 46, 1, 8 }
          local body, follower = meadow({ goal = goal, smooth = smooth })
          local state, _, waits = travel(body, follower, period, function(tick)
            goal[1], goal[3] = 40, tick < 50 and 14 or 1
            follower:replan()
          end)
          assert.equal("arrived", state)
          assert.is_true(body:distance_to(40, 0.5, 1) < 0.7)
          assert.is_true(period > 7 or waits == 0)
        end)
      end

      it("digs and builds, told to replan on every tick", function()
        local world = vp.world({ materials = MATERIALS, background = "void" })
        world:fill({ 0, 0, 0 }, { 14, 8, 0 }, "air")
        world:fill({ 0, 0, 0 }, { 6, 0, 0 }, "rock")
        world:fill({ 3, 1, 0 }, { 4, 2, 0 }, "dirt")
        world:fill({ 3, 3, 0 }, { 4, 8, 0 }, "rock")
        world:fill({ 10, 0, 0 }, { 14, 3, 0 }, "rock")
        local path = assert(world:agent({ can = { "walk", "dig", "build" } }):find({ 0, 1, 0 }, { 14, 4, 0 }))
        local body, follower, edits =
          Body.new(world, path:position(1)), vp.follower(path, { jobs = true }), #path:edits()
        local state = travel(body, follower, period, function()
          follower:replan()
        end)
        assert.equal("arrived", state)
        assert.is_true(#body.edits <= edits + 1)
      end)
    end)
  end

  it("walks up to a break while no job gets any time, and no farther", function()
    local body, follower = meadow()
    body:fill({ 30, 0, 0 }, { 30, 0, 12 }, "air")
    assert.equal("late", (body:run(follower, 15)))
    assert.is_true(body.at[1] > 26 and body.at[1] < 29.5 and body.grounded)
    assert.equal("arrived", (travel(body, follower, 1)))
  end)

  it("does not fall off a ledge while the way round may begin on it", function()
    local world = vp.world({ materials = MATERIALS })
    world:fill({ 0, 3, 0 }, { 3, 3, 0 }, "rock")
    world:fill({ 4, 0, 0 }, { 12, 0, 0 }, "rock")
    world:fill({ 0, 3, 1 }, { 0, 3, 2 }, "rock")
    world:fill({ 0, 3, 3 }, { 12, 3, 3 }, "rock")
    world:fill({ 12, 0, 1 }, { 12, 0, 2 }, "rock")
    local path = assert(world:agent():find({ 1, 4, 0 }, { 12, 1, 0 }))
    local body, follower = Body.new(world, path:position(1)), vp.follower(path, { jobs = true })
    body:fill({ 6, 1, 0 }, { 6, 6, 0 }, "rock")
    assert.equal("arrived", (travel(body, follower, 40)))
  end)

  for _, smooth in ipairs({ false, true }) do
    it("leaves the loader and the store to world:update, smooth " .. tostring(smooth), function()
      local shelf, uses, store = {}, 0, {}
      function store.get(_, key)
        uses = uses + 1
        return shelf[key]
      end
      function store.put(_, key, bytes)
        shelf[key], uses = bytes, uses + 1
        return true
      end
      local function load(world, min, max)
        uses = uses + 1
        world:fill(min, max, min.z ~= 0 and "void" or max.y < 0 and "rock" or "air")
      end
      local world = vp.world({ materials = MATERIALS, memory = 1, store = store, load = load })
      local path = assert(world:agent():find({ 0, 0, 8 }, { 60, 0, 8 }))
      local follower = vp.follower(path, { jobs = true, smooth = smooth })
      world:fill({ 30, 0, 2 }, { 30, 2, 15 }, "rock")
      local x, z, state = 0, 8, nil
      for tick = 1, 1000 do
        z = tick == 20 and 14 or z
        local before = uses
        local now, to_x, _, to_z = follower:update(x, -0.5, z, 0.05)
        state = now
        assert.equal(before, uses)
        local share = math.min(1, 0.4 / math.sqrt((to_x - x) ^ 2 + (to_z - z) ^ 2))
        x, z = x + (to_x - x) * share, z + (to_z - z) * share
        assert.is_false(math.abs(x - 30) < 0.5 and z > 1.5)
        if state ~= "moving" and state ~= "waiting" then
          break
        end
        settle(world)
      end
      assert.equal("arrived", state)
    end)
  end

  it("chases a target, and follows a field with jobs, with no search of its own", function()
    local body, follower, world, path = meadow()
    local state = travel(body, follower, 3, function(tick)
      follower:chase({ 30, 1, math.min(15, math.floor(tick / 8)) })
    end)
    assert.same({ "arrived", true }, { state, body:distance_to(30, 0.5, 15) < 0.7 })

    local field = path:agent():field({ 1, 1, 1 }, { jobs = true })
    follower:follow(field)
    for tick = 1, 400 do
      if tick == 20 then
        body:fill({ 15, 1, 0 }, { 15, 3, 13 }, "rock")
      elseif tick % 3 == 0 then
        settle(world)
      end
      local before = { core.field_work(field._handle), world:stats().chunk_builds }
      state = body:tick(follower, 0.05)
      assert.same(before, { core.field_work(field._handle), world:stats().chunk_builds })
    end
    assert.same({ "arrived", true }, { state, body:distance_to(1, 0.5, 1) < 0.7 })
  end)

  it("checks only the next few steps of a long path, and leaves the rest to world:update", function()
    local world = vp.world({ materials = MATERIALS })
    world:fill({ 0, 0, 0 }, { 1000, 0, 2 }, "rock")
    local follower = vp.follower(assert(world:agent():find({ 0, 1, 1 }, { 1000, 1, 1 })), { jobs = true })
    world:fill({ 900, 1, 1 }, { 900, 2, 1 }, "rock")
    local original, steps = core.stretch_check, 0
    finally(function()
      core.stretch_check = original
    end)
    function core.stretch_check(path, first, last)
      steps = steps + last - first
      return original(path, first, last)
    end
    follower:update(0, 0.5, 1, 0.01)
    assert.is_true(steps > 0 and steps <= 8)
    assert.is_true(world:update(0) > 0)
    assert.is_true(steps <= 64)
    for _ = 1, 3 do
      settle(world)
      follower:update(0, 0.5, 1, 0.01)
    end
    assert.equal(1, follower:stats().repairs)
    assert.is_true(follower:path():valid())
  end)
end)

describe("twenty followers that lose one bridge", function()
  -- Two fields and a bridge at z = 8. The followers are all over the first.
  local function island(options)
    local world = vp.world({ materials = MATERIALS })
    world:fill({ 0, 0, 0 }, { 60, 0, 15 }, "rock")
    world:fill({ 30, 0, 0 }, { 39, 0, 15 }, "air")
    world:fill({ 30, 0, 8 }, { 39, 0, 8 }, "rock")
    local agent, crowd = world:agent(), {}
    for i = 1, 20 do
      local path = assert(agent:find({ i, 1, i * 7 % 16 }, { 55, 1, 8 }))
      crowd[i] = { follower = vp.follower(path, options), path:position(1) }
    end
    world:set({ 36, 0, 8 }, "air")
    return world, crowd, agent
  end

  local function states(world, crowd)
    local counts
    for _ = 1, 8 do
      counts = {}
      for _, npc in ipairs(crowd) do
        local state = npc.follower:update(npc[1], npc[2], npc[3], 0.01)
        counts[state] = (counts[state] or 0) + 1
      end
      settle(world)
    end
    return counts
  end

  for _, jobs in ipairs({ true, false }) do
    it("pay for one detour and one proof, jobs " .. tostring(jobs), function()
      local world, crowd = island({ jobs = jobs })
      local searches = calls(SEARCHES, function()
        assert.same({ blocked = 20 }, states(world, crowd))
      end)
      assert.equal(2, searches)
    end)

    it("forget the proof once the bridge is back, jobs " .. tostring(jobs), function()
      local world, crowd = island({ jobs = jobs })
      states(world, crowd)
      world:set({ 36, 0, 8 }, "rock")
      for _, npc in ipairs(crowd) do
        npc.follower:replan()
      end
      assert.same({ moving = 20 }, states(world, crowd))
    end)

    it("do not take it for one who has yet to fall in with them, jobs " .. tostring(jobs), function()
      local world, crowd, agent = island({ jobs = jobs })
      world:set({ 36, 0, 8 }, "rock")
      world:fill({ 25, 3, 15 }, { 25, 3, 70 }, "rock")
      world:fill({ 25, 3, 70 }, { 55, 3, 70 }, "rock")
      world:fill({ 55, 3, 15 }, { 55, 3, 70 }, "rock")
      local path = assert(agent:find({ 25, 4, 16 }, { 55, 1, 8 }))
      crowd[21] = { follower = vp.follower(path, { jobs = jobs }), path:position(1) }
      world:set({ 36, 0, 8 }, "air")
      assert.same({ blocked = 20, moving = 1 }, states(world, crowd))
    end)
  end

  it("share their proofs, though every tick has an edit elsewhere and time for one slice", function()
    local world, crowd = island({ jobs = true })
    local search, proofs, blocked = core.search, 0, 0
    finally(function()
      core.search = search
    end)
    -- A detour is a small search, with a limit on its cost.
    function core.search(agent, from, record)
      proofs = proofs + (record.max_cost and 0 or 1)
      return search(agent, from, record)
    end
    for tick = 1, 5000 do
      world:set({ 500, 0, 0 }, tick % 2 == 0 and "rock" or "air")
      blocked = 0
      for _, npc in ipairs(crowd) do
        blocked = blocked + (npc.follower:update(npc[1], npc[2], npc[3], 0) == "blocked" and 1 or 0)
      end
      if blocked == #crowd then
        break
      end
      world:update(0)
    end
    assert.equal(#crowd, blocked)
    -- The second is for those who see the break only after the first has ended.
    assert.is_true(proofs >= 1 and proofs <= 2, proofs)
  end)

  it("wait for one job when they search from one cell", function()
    local world, _, agent = island({ jobs = true })
    local crowd = {}
    for i = 1, 20 do
      local path = assert(agent:find({ 1, 1, 1 }, { 1, 1, 1 }))
      crowd[i] = { follower = vp.follower(path, { jobs = true, goal = { 25, 1, 14 } }), path:position(1) }
      crowd[i].follower:replan()
    end
    local searches = calls(SEARCHES, function()
      assert.same({ moving = 20 }, states(world, crowd))
    end)
    assert.equal(1, searches)
  end)

  it("still get their answer when the one who asked first goes elsewhere", function()
    local world, crowd, agent = island({ jobs = true })
    local started = 0
    while started < 2 do
      started = started
        + calls(SEARCHES, function()
          for _, npc in ipairs(crowd) do
            npc.follower:update(npc[1], npc[2], npc[3], 0)
          end
          world:update(0)
        end)
    end
    crowd[1].follower:follow(assert(agent:find({ 1, 1, 7 }, { 5, 1, 7 })))
    assert.same({ blocked = 19, moving = 1 }, states(world, crowd))
  end)
end)
