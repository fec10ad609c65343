local support = require("spec.api.support")
local vp = require("voxelpath")

local LENGTH, WIDTH, MOST_TICKS = 400, 100, 200000
local MOST_BUILDS = 8 -- of about 200 tiles
local FROM, TO = { 2, 1, 50 }, { LENGTH - 2, 1, 50 }

-- Runs a job in the shortest slices, with an edit before every few. Gives the most tiles that one slice built.
local function run(world, job, edit, slices_to_an_edit)
  local most = 0
  for tick = 1, MOST_TICKS do
    if tick % (slices_to_an_edit or 4) == 0 then
      edit(tick)
    end
    local before = world:stats().chunk_builds
    world:update(0)
    most = math.max(most, world:stats().chunk_builds - before)
    if select(2, job:result()) ~= "pending" then
      return most
    end
  end
  error("the job never ended")
end

-- Puts down or takes away a block somewhere on the start's side.
local function litterer(world)
  return function()
    local pos = { math.random(10, LENGTH / 2 - 10), 1, math.random(0, WIDTH) }
    world:set(pos, world:get(pos) == "air" and "rock" or "air")
  end
end

describe("a job that edits keep overtaking #one_thread", function()
  local world, agent
  before_each(function()
    math.randomseed(1)
    world, agent = support.meadow(LENGTH, WIDTH)
  end)
  after_each(function()
    world:close()
  end)

  for _, options in ipairs({ {}, { ask = "reachable" }, { partial = true } }) do
    it("proves that there is no way, a tile at a time, with " .. (next(options) or "no options"), function()
      support.wall(world, LENGTH / 2, 0, WIDTH)
      local job = agent:request(FROM, TO, options)
      assert.is_true(run(world, job, litterer(world), 8) <= MOST_BUILDS)
      local result, reason = job:result()
      assert.equal("unreachable", reason)
      assert.truthy(not result or result:valid())
      assert.equal(options.partial == true, result and true or false)
    end)
  end

  for _, hidden in ipairs({ "the start", "the goal" }) do
    it("sees a wall around " .. hidden .. " open, whenever that happens", function()
      local x = hidden == "the start" and 100 or LENGTH - 100
      local found = 0
      for opening = 50, 1500, 50 do
        support.wall(world, x, 0, WIDTH)
        local job = agent:request(FROM, TO)
        run(world, job, function(tick)
          local pos = { x + (hidden == "the start" and -20 or 20), 1, math.random(0, WIDTH) }
          world:set(pos, world:get(pos) == "air" and "rock" or "air")
          if tick >= opening then
            support.wall(world, x, 30, 30, "air")
          end
        end, 7)
        assert.same({ agent:reachable(FROM, TO) }, { job:result() ~= nil, select(2, job:result()) })
        found = found + (job:result() and 1 or 0)
      end
      assert.is_true(found > 0)
    end)
  end

  for name, can in pairs({ walker = { "walk", "fall" }, digger = { "walk", "fall", "dig" } }) do
    it("mends the path of a " .. name .. " whose every search is too slow for the edits", function()
      world:fill({ 100, 1, 0 }, { LENGTH, 4, 46 }, "rock")
      world:fill({ 100, 1, 54 }, { LENGTH, 4, WIDTH }, "rock")
      support.wall(world, 302, 47, 53, name == "digger" and "dirt" or "air")
      -- Each post leaves a gap on one side. Moving one of the first breaks any path that is being searched.
      local posts = {}
      local function move_post(x)
        support.wall(world, x, 47, 53, "air")
        posts[x] = posts[x] == 47 and 49 or 47
        support.wall(world, x, posts[x], posts[x] + 4)
      end
      for x = 104, 392, 4 do
        posts[x] = x % 8 == 0 and 47 or 49
        move_post(x)
      end
      local job = world:agent({ can = can }):request(FROM, TO, { exact = true })
      run(world, job, function()
        move_post(4 * math.random(26, 30))
      end, 56)
      assert.truthy(job:result(), select(3, job:result()))
      assert.same({ true, TO }, { job:result():valid(), support.last(job:result()) })
    end)
  end

  it("does not lengthen its path each time that the gap in a wall moves", function()
    for slices_to_an_edit = 10, 24 do
      local walled, walker = support.meadow(LENGTH, WIDTH)
      local job = walker:request(FROM, TO, { exact = true })
      run(walled, job, function(tick)
        local z = tick / slices_to_an_edit % 2 == 0 and 40 or 60
        support.wall(walled, LENGTH / 2, 0, WIDTH)
        support.wall(walled, LENGTH / 2, z, z, "air")
      end, slices_to_an_edit)
      assert.is_true(#job:result() < 1.15 * LENGTH, #job:result())
      walled:close()
    end
  end)

  it("gives a path though the gap in a wall is never where it was a few slices ago", function()
    local narrow, walker = support.meadow(100, 20)
    local function move_gap(tick)
      support.wall(narrow, 50, 0, 20)
      support.wall(narrow, 50, tick % 21, tick % 21, "air")
    end
    move_gap(0)
    local job = walker:request({ 0, 1, 0 }, { 100, 1, 20 })
    run(narrow, job, move_gap, 1)
    assert.truthy(job:result(), select(3, job:result()))
    assert.is_true(job:result():valid())
    narrow:close()
  end)

  it("gives a valid path, or a true reason, whatever is edited", function()
    local answers = {}
    for round = 1, 40 do
      local can = round % 2 == 0 and { "walk", "fall", "dig", "build" } or { "walk", "fall" }
      local small, to = support.meadow(70, 12), { 68, 1, 6 }
      local goal = round % 4 < 2 and to or vp.goal.near(to, 2)
      local asker = small:agent({ can = can })
      local job = asker:request({ 1, 1, 6 }, goal, { exact = round % 3 == 0 })
      run(small, job, function()
        local x, z = math.random(0, 70), math.random(0, 12)
        local length = math.random(20) == 1 and 12 or 3
        support.wall(small, x, z - length, z + length, ({ "rock", "dirt", "air", "air" })[math.random(4)])
      end, 1 + round % 5)
      local path, reason = job:result()
      if path then
        assert.is_true(path:valid())
      elseif reason ~= "limit" then
        assert.same({ false, reason }, { asker:reachable({ 1, 1, 6 }, goal) })
      end
      answers[reason or "path"] = true
      small:close()
    end
    assert.is_true(answers.path and answers.unreachable)
  end)
end)

describe("a time slice", function()
  it("ends within a tile that has many shapes to learn", function()
    local world = support.meadow(15, 15)
    for i = 1, 7 do
      world:material("layer" .. i, { solid = true, dig = 1, boxes = { { -0.5, -0.5, -0.5, 0.5, i / 8 - 0.5, 0.5 } } })
    end
    math.randomseed(1)
    for i = 0, 255 do
      world:set({ i % 16, 1, math.floor(i / 16) }, "layer" .. math.random(7))
    end
    local def = { height = 1.75, can = { "walk", "fall", "dig", "build" } }
    local job, slices, builds = world:agent(def):request({ 1, 2, 1 }, { 9, 2, 9 }, { exact = true }), 0, 0
    while builds == 0 do
      world:update(0)
      slices, builds = slices + 1, world:stats().chunk_builds
    end
    assert.is_true(slices > 5, slices)
    support.finish(world)
    assert.is_true(job:result():valid())
    world:close()
  end)

  for name, threads in pairs({ ["without threads"] = 0, ["with #threads"] = 1 }) do
    it("comes to a short walk while most of many long jobs still run, " .. name, function()
      local world = support.world({ load = support.plain, threads = threads })
      local walker, flyer, long = world:agent(), world:agent({ can = { "fly" } }), {}
      for i = 1, 40 do
        long[i] = flyer:request({ i, 5, 0 }, vp.goal.level(-20), { exact = true })
      end
      for _ = 1, 50 do
        world:update(0)
      end
      local walk = walker:request({ 0, 0, 0 }, { 10, 0, 0 })
      while select(2, walk:result()) == "pending" do
        world:update(1)
      end
      assert.equal(11, #walk:result())
      assert.is_true(world:stats().jobs > #long - 8)
      world:close()
    end)
  end
end)
