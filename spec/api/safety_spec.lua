local core = require("voxelpath.core")
local support = require("spec.api.support")
local vp = require("voxelpath")

local raises = support.raises
local FROM, TO = { 0, 1, 0 }, { 20, 1, 0 }

--- One of every object, all of one world.
local function objects(options)
  local world, agent = support.meadow(20, 2, options)
  return {
    world = world,
    agent = agent,
    path = agent:find(FROM, TO),
    route = agent:route(FROM, TO),
    job = agent:request(FROM, TO),
    field = agent:field({ TO }),
    journey = agent:journey(),
    zone = world:zone(FROM, TO, { name = "zone", forbid = { "dig", "fly" } }),
    link = world:link(FROM, TO, { name = "link", cost = 50, requires = { "dig", "fly" } }),
  }
end

local function handles(all)
  return { all.world._handle, all.agent._profile.handle, all.path, all.job._search, all.field._handle, all.journey }
end

--- Calls that between them reach most of the binding.
local function uses(all)
  local world, agent, path = all.world, all.agent, all.path
  return {
    { world.get, world, FROM },
    { world.set, world, { 0, 4, 0 }, "air" },
    { world.get_area, world, FROM, { 20, 20, 20 } },
    { world.material, world, "moss", { tags = { "green", "soft" }, boxes = { { 0, 0, 0, 0.5, 0.5, 0.5 } } } },
    { world.materials, world },
    { world.agent, world, { can = "climb" } },
    { world.zones, world },
    { world.links, world },
    { world.update, world, 0 },
    { agent.find, agent, FROM, TO },
    { agent.find, agent, FROM, vp.goal.material("rock", 3), { journey = all.journey } },
    { agent.moves, agent, FROM },
    { agent.region_at, agent, FROM },
    { agent.places, agent, FROM, TO },
    { agent.request, agent, FROM, TO },
    { path.points, path },
    { path.edits, path },
    { path.repair, path, 2 },
    { all.route.points, all.route },
    { all.job.result, all.job },
    { all.field.next, all.field, FROM },
    { all.field.move, all.field, { FROM, TO } },
  }
end

local function try(use)
  return pcall(use[1], use[2], use[3], use[4], use[5])
end

describe("misuse", function()
  it("raises at the caller's line, however deep the check", function()
    local world, agent = support.meadow(20, 0)
    for _, mistake in ipairs({
      function(here)
        world:set({ 0, here() and 0 / 0, 0 }, "rock")
      end,
      function(here)
        agent:find(FROM, TO, { within = { here() } })
      end,
      function(here)
        world:region_type("x", { where = { all = { { none = { { cell = here() } } } } } })
      end,
      function(here)
        vp.world({ materials = { x = { dig = here() } } })
      end,
    }) do
      local line
      local _, message = pcall(mistake, function()
        line = debug.getinfo(2, "l").currentline
        return true
      end)
      assert.matches("safety_spec.lua:" .. line .. ": ", message, 1, true)
    end
  end)

  it("with a dot for a colon says so", function()
    local all = objects()
    raises("call methods with a colon", all.world.set, FROM, "rock")
    raises("call methods with a colon", all.agent.find, FROM, TO)
    raises("call methods with a colon", all.path.step, 1)
    raises("call methods with a colon", all.job.result)
  end)

  it("of vp.world names the option", function()
    for text, options in pairs({
      ["did you mean 'threads'"] = { thread = 2 },
      ["load must be a function"] = { load = "map.lua" },
      ["memory must be"] = { memory = "32M" },
      ["store must have the methods"] = { store = "cache/" },
      ["cell_size must be"] = { cell_size = 0 },
      ["unknown material 'sky' in background"] = { background = "sky" },
      ["each key of materials"] = { materials = { "stone" } },
    }) do
      raises(text, vp.world, options)
    end
  end)

  it("with NaN, infinities and huge numbers is refused", function()
    local world, agent = support.meadow(20, 0)
    for _, bad in ipairs({ 0 / 0, math.huge, -math.huge, 1e300, 2 ^ 63 }) do
      raises("the y of pos", world.set, world, { 0, bad, 0 }, "rock")
      raises("the x of goal", agent.find, agent, FROM, { bad, 0, 0 })
      raises("radius", agent.nearest, agent, FROM, bad)
      raises("snap", agent.find, agent, FROM, TO, { snap = bad })
      raises("max_work", agent.find, agent, FROM, TO, { max_work = bad })
      raises("priority", agent.request, agent, FROM, TO, { priority = bad })
      raises("height", world.agent, world, { height = bad })
      raises("cost", world.zone, world, FROM, TO, { cost = bad })
    end
    assert.equal(20, agent:find(FROM, TO).cost)
  end)
end)

describe("past a stated limit, the refusal names it:", function()
  local limits = vp.limits
  local world = support.world()
  local agent = world:agent()
  local low, high = { -2 ^ 29, -2 ^ 29, -2 ^ 29 }, { 2 ^ 29, 2 ^ 29, 2 ^ 29 }

  local function refuses(limit, call, ...)
    raises(("%d"):format(limits[limit]), call, ...)
  end

  it("coordinates and boxes", function()
    refuses("coordinate", world.get, world, { limits.coordinate + 1, 0, 0 })
    refuses("box_chunks", world.fill, world, low, high, "rock")
    refuses("box_chunks", agent.prepare, agent, low, high)
    refuses("area_cells", world.get_area, world, low, high)
    refuses("area_cells", agent.places, agent, low, high)
    refuses("obstacle_chunks", world.obstacle, world, low, high, "rock")
    refuses("radius", agent.random, agent, FROM, limits.radius + 1)
  end)

  it("bodies, names and goals", function()
    refuses("body", world.agent, world, { width = limits.body + 1 })
    refuses("rise", world.agent, world, { fall = limits.rise + 1 })
    refuses("name", world.material, world, ("x"):rep(limits.name + 1), {})
    refuses("threads", vp.world, { threads = limits.threads + 1 })
    local goals = vp.goal.any({ FROM })
    refuses("goals", function()
      for _ = 1, 20 do
        goals = vp.goal.any({ goals, goals })
      end
    end)
  end)

  it("conditions that are cyclic, deep, far or repeat themselves", function()
    local cyclic, deep, wide = {}, {}, { cell = "solid" }
    cyclic.any = { cyclic }
    for i = 1, 10000 do
      deep, wide = { none = { deep } }, i <= 28 and { any = { wide, wide } } or wide
    end
    local test = {}
    test[1] = test
    refuses("nesting", world.region_type, world, "x", { where = cyclic })
    refuses("nesting", world.region_type, world, "x", { where = deep })
    refuses("nesting", world.region_type, world, "x", { where = { cell = test } })
    refuses("conditions", world.region_type, world, "x", { where = wide })
    refuses("offset", world.region_type, world, "x", { where = { at = { 30, 0, 0 }, all = { { at = { 3, 0, 0 } } } } })
  end)

  it("types of one agent", function()
    local crowded = vp.world()
    for i = 1, limits.types do
      crowded:region_type("t" .. i, { requires = "fly" })
    end
    refuses("types", crowded.agent, crowded, { can = "fly" })
  end)

  it("#threads of all worlds, counting none that were dropped", function()
    support.collect()
    local held = {}
    refuses("state_threads", function()
      for i = 1, limits.state_threads do
        held[i] = vp.world({ threads = limits.threads })
      end
    end)
    held[1] = false
    vp.world({ threads = limits.threads }):close()
    for i = 2, #held do
      held[i]:close()
    end
  end)

  it("a search of an endless world", function()
    local endless = support.world({ background = "water" })
    local fish = endless:agent({ can = "dive" })
    assert.same({ nil, "limit", "max_work" }, { fish:find(FROM, vp.goal.level(2 ^ 29), { max_work = 10000 }) })
  end)
end)

describe("objects", function()
  it("all raise once their world is closed, which may be repeated", function()
    local all = objects()
    local calls = uses(all)
    all.world:close()
    all.world:close()
    for _, use in ipairs(calls) do
      assert.matches("the world is closed", select(2, try(use)))
    end
    raises("closed", all.zone.remove, all.zone)
    assert.equal("voxelpath.path: closed", tostring(all.path))
    all.job:cancel()
  end)

  it("do not come back to life in the next world", function()
    local old = objects()
    old.world:close()
    local new = objects()
    raises("closed", old.path.step, old.path, 1)
    core.free(old.world._handle)
    assert.is_true(new.path:valid())
  end)

  it("each keep alive what they need", function()
    local path, field, job = objects().path, objects().field, objects().job
    support.collect()
    support.finish(job._world)
    assert.same({ true, 1, 20 }, { path:valid(), (field:next(FROM)), job:result().cost })
  end)

  it("that are made again while their like is being collected stay usable #one_thread", function()
    local world = support.meadow(20, 0)
    for round = 1, 300 do
      local agent = world:agent({ height = 1 + round % 3 / 2 })
      collectgarbage("step", 64)
      assert.equal(20, agent:find(FROM, TO).cost)
      if round % 7 == 0 then
        world:region_type("walk", vp.region_types.walk)
      end
    end
  end)

  it("survive __gc by hand, twice and in any order", function()
    for first = 1, 6 do
      for stride = 1, 5, 4 do
        local all = objects()
        local list, calls = handles(all), uses(all)
        for i = 0, 5 do
          local handle = list[(first + i * stride) % 6 + 1]
          getmetatable(handle).__gc(handle)
          getmetatable(handle).__gc(handle)
          for _, use in ipairs(calls) do
            local ran, message = try(use)
            assert(ran or message:find("closed") or message:find("freed"), message)
          end
        end
        raises("closed", all.world.stats, all.world)
      end
    end
  end)

  it("are known by what they are, not by their metatable", function()
    local all = objects()
    local file = io.tmpfile()
    local own = getmetatable(file)
    debug.setmetatable(file, getmetatable(all.path))
    debug.setmetatable(all.journey, getmetatable(all.path))
    raises("expected a voxelpath path, got userdata", all.path.step, file, 1)
    raises("expected a voxelpath path, got journey", all.path.step, all.journey, 1)
    getmetatable(file).__gc(file)
    debug.setmetatable(file, own)
    assert.truthy(file:close())
    debug.setmetatable(all.path, nil)
    all.path = nil
    support.collect()
    assert.truthy(all.agent:find(FROM, TO))
  end)

  it("are read without running a script's metamethods", function()
    local world = support.world()
    local trap = setmetatable({}, { __index = world.close, __len = world.close })
    raises("pos must be a position", world.get, world, trap)
    raises("data has 0", world.set_area, world, FROM, FROM, trap, {})
    raises("palette[1] is nil", world.set_area, world, FROM, FROM, { 1 }, trap)
  end)

  it("survive a finalizer that closes the world in the middle of a C function #one_thread", function()
    if _VERSION >= "Lua 5.4" then -- its other mode runs all finalizers at once
      local mode = collectgarbage("incremental")
      finally(function()
        collectgarbage(mode)
      end)
    end
    local in_core, interrupted = {}, 0
    for _, value in pairs(core) do
      in_core[value] = true
    end
    for index = 1, #uses(objects()) do
      local all, left = objects(), 5000
      local use = uses(all)[index]
      local function finalizer()
        left = left - 1
        if in_core[(debug.getinfo(2, "f") or {}).func] and core.alive(all.path) then
          interrupted = interrupted + 1
          all.world:close()
        end
      end
      collectgarbage("stop")
      for _ = 1, left do
        support.on_collect(finalizer)
      end
      collectgarbage("restart")
      -- The rest of the finalizers then run a few at a time, at the allocations that follow.
      while left == 5000 do
        collectgarbage("step", 0)
      end
      collectgarbage("restart") -- Lua 5.2 takes those steps as credit, and after a large heap's would stand still.
      for _ = 1, 300 do
        local ran, message = try(use)
        assert(ran or message:find("closed") or message:find("the step"), message)
      end
      all.world:close()
    end
    assert.is_true(interrupted > 0)
  end)

  it("that are dropped do not pile up #one_thread", function()
    local world, agent = support.meadow(2000, 0)
    local far = { 2000, 1, 0 }
    local before = agent:find(FROM, far) and world:stats().memory
    local kept = agent:find(FROM, far)
    local each, peak = world:stats().memory - before, 0
    local heap = collectgarbage("count") * 1024
    for _ = 1, math.ceil(10 * heap / each) do
      agent:find(FROM, far)
      peak = math.max(peak, world:stats().memory - before)
    end
    assert.is_true(#kept > 2000 and each > 0 and peak < 5 * heap)
  end)
end)

describe("a pinned world", function()
  it("cannot be closed by any script", function()
    local world = support.world()
    world:_pin()
    raises("cannot be closed", world.close, world)
    getmetatable(world._handle).__gc(world._handle)
    assert.equal("air", world:get(FROM))
  end)
end)

describe("the C module", function()
  it("takes any arguments to any function #unwinds", function()
    local seed = 1
    local function draw(list)
      seed = seed * 16807 % 2147483647
      return list[seed % #list + 1]
    end
    local names = {}
    for name, value in pairs(core) do
      if type(value) == "function" and name ~= "mark_library" and name ~= "pin" then
        names[#names + 1] = name
      end
    end
    table.sort(names)
    local cyclic = { kind = "all" }
    cyclic.operands = { cyclic }
    for _ = 1, 30 do
      local all = objects()
      local own = handles(all)
      local values =
        { 0, 1, 2, 16, -1, 0.5, 0 / 0, 2 ^ 53, true, false, "rock", "\0", {}, FROM, TO, io.stdout, all.path }
      for _, record in ipairs({
        all.agent._profile.record,
        all.job._query,
        { goals = { TO }, ask = "reachable" },
        { goals = {}, yes_or_no = true },
        { height = 1, width = 1, types = { { name = "x", where = cyclic } } },
        { height = 1e9, width = -1, types = { { name = "x", moves = { { by = { 99, 0, 0 }, cost = 1e99 } } } } },
      }) do
        values[#values + 1] = record
      end
      for _ = 1, 3000 do
        local name = draw(names)
        if name ~= "free" then
          pcall(core[name], draw(own), draw(values), draw(values), draw(values), draw(values))
        end
      end
      all.world:close()
    end
    assert.equal(20, objects().path.cost)
  end)
end)
