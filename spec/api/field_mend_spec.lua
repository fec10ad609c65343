local Random = require("spec.reference.random")
local core = require("voxelpath.core")
local support = require("spec.api.support")
local vp = require("voxelpath")

local BOX = { { -6, 0, -6 }, { 19, 4, 19 } }
local MATERIALS = { "rock", "rock", "dirt", "air", "air", "air", "water", "door", "slab", "road" }

local function new_world(options)
  local world = support.world(options)
  world:material("slab", { solid = true, boxes = { { -0.5, -0.5, -0.5, 0.5, 0, 0.5 } } })
  world:material("road", { solid = true, cost = 0.5 })
  return world
end

local function yard(options)
  options = options or {}
  options.background = "void"
  local world = new_world(options)
  world:fill({ -6, -1, -6 }, { 19, -1, 19 }, "rock")
  world:fill(BOX[1], BOX[2], "air")
  return world
end

local function some_box(random)
  local min = random:cell({ { -6, -1, -6 }, { 17, 2, 17 } })
  local long = random:pick({ { 0, 0 }, { 2, 2 }, { 12, 0 }, { 0, 12 } })
  return min, { math.min(min[1] + long[1], 19), min[2] + random:int(0, 2), math.min(min[3] + long[2], 19) }
end

local function on_floor(random)
  return random:cell({ { -6, 0, -6 }, { 19, 0, 19 } })
end

local function edit(world, random, features)
  local min, max = some_box(random)
  local kind = random:int(1, 10)
  if kind == 1 then
    local options = random:chance(0.3) and { forbid = true } or { cost = random:pick({ 0.5, 3, 20 }) }
    features[#features + 1] = world:zone(min, max, options)
  elseif kind == 2 then
    local options = { cost = random:int(1, 12), both_ways = random:chance(0.5) }
    local from, to = on_floor(random), on_floor(random)
    to[2] = from[1] == to[1] and from[3] == to[3] and 1 or 0
    features[#features + 1] = world:link(from, to, options)
  elseif kind == 3 then
    features[#features + 1] = world:obstacle(min, max, "rock")
  elseif kind <= 5 and #features > 0 then
    table.remove(features, random:int(1, #features)):remove()
  else
    world:fill(min, max, random:pick(MATERIALS))
  end
end

local function settle(world, field)
  for _ = 1, 1e6 do
    if not field:pending() then
      return
    end
    world:update(0)
  end
  error("the field never caught up")
end

--- The step is one of the agent's moves, and the cost falls by just what that move costs.
local function check_step(agent, field, pos, cost)
  local x, y, z, action = field:next(pos)
  local rest = field:cost({ x, y, z })
  for _, move in ipairs(agent:moves(pos)) do
    if move.x == x and move.y == y and move.z == z and move.action == action then
      if math.abs(rest + move.cost - cost) < 1e-6 then
        return
      end
    end
  end
  error(("no such step from %s: %s to %d,%d,%d"):format(table.concat(pos, ","), action, x, y, z))
end

local function answers_of(field)
  local answers = {}
  for x = BOX[1][1], BOX[2][1] do
    for z = BOX[1][3], BOX[2][3] do
      for y = -1, 3 do
        local answer = { x, y, z }
        answer.cost, answer.reason = field:cost({ x, y, z })
        answers[#answers + 1] = answer
      end
    end
  end
  return answers
end

--- `fresh` holds the answers of a fresh field. Any reason will do where that gives `any_for`.
local function compare(agent, field, fresh, random, checks_steps, any_for)
  for _, expected in ipairs(fresh) do
    local pos = { expected[1], expected[2], expected[3] }
    local cost, reason = field:cost(pos)
    if cost ~= expected.cost or (reason ~= expected.reason and expected.reason ~= any_for) then
      error(
        ("at %s: %s, and afresh %s"):format(table.concat(pos, ","), cost or reason, expected.cost or expected.reason)
      )
    end
    if checks_steps and cost and cost > 0 and random:chance(0.05) then
      check_step(agent, field, pos, cost)
    end
  end
end

local function with(options, more)
  local all = { snap = false }
  for _, given in ipairs({ options, more }) do
    for key, value in pairs(given) do
      all[key] = value
    end
  end
  return all
end

describe("a mended field equals a fresh one", function()
  local WALKER = { can = { "walk", "fall", "wade", "swim", "door" } }
  local CASES = {
    { "for a walker", WALKER, { max_cost = 200 } },
    { "for a flyer", { can = { "fly" }, height = 1 }, { max_cost = 200 } },
    { "for a digger and builder", { can = { "walk", "fall", "dig", "build" } }, { max_cost = 25 }, edits = true },
    { "within a max_cost", WALKER, { max_cost = 14 } },
    { "within a box", WALKER, { max_cost = 200, within = { { -3, -1, -6 }, { 17, 2, 12 } } } },
    { "within a max_work", WALKER, { max_cost = 200, max_work = 700 }, edits = true },
    { "when its goals sink", WALKER, { max_cost = 200, snap = true }, edits = true },
  }

  local function goals_of(random)
    local kinds = {
      on_floor(random),
      random:cell({ { 0, 0, 0 }, { 15, 2, 15 } }),
      vp.goal.near(on_floor(random), 3),
      vp.goal.touch(on_floor(random)),
    }
    return { random:pick(kinds), random:maybe(0.5, random:pick(kinds)) }
  end

  local function play(case, random, threads)
    local world, features = yard({ threads = threads }), {}
    local agent, goals = world:agent(case[2]), goals_of(random)
    local plain = agent:field(goals, with(case[3], {}))
    local sliced = agent:field(goals, with(case[3], { jobs = true }))
    for _ = 1, 15 do
      -- Some edits come in the middle of the work for earlier ones.
      for _ = 1, random:int(1, 4) do
        edit(world, random, features)
        for _ = 1, random:int(0, 25) do
          world:update(0)
        end
      end
      settle(world, sliced)
      local fresh = answers_of(agent:field(goals, with(case[3], {})))
      compare(agent, plain, fresh, random, not case.edits)
      compare(agent, sliced, fresh, random, not case.edits)
    end
    world:close()
  end

  for _, case in ipairs(CASES) do
    it(case[1] .. " #one_thread", function()
      Random.rounds(1, function(_, seed)
        play(case, Random.new(2 * seed), 0)
      end)
    end)

    it(case[1] .. ", with a thread", function()
      Random.rounds(2, function(_, seed)
        play(case, Random.new(2 * seed - 1), 1)
      end)
    end)
  end

  it("as chunks are loaded and unloaded #one_thread", function()
    Random.rounds(3, function(random)
      local is_ready = {}
      local world = new_world({
        load = function(into, min, max)
          if not is_ready[min.x .. "," .. min.z] then
            return false
          end
          support.plain(into, min, max)
        end,
      })
      is_ready["0,0"] = true
      local agent, options = world:agent(), { max_cost = 30 }
      local plain = agent:field({ 4, 0, 4 }, with(options, {}))
      local sliced = agent:field({ 4, 0, 4 }, with(options, { jobs = true }))
      for _ = 1, 15 do
        local x, z = 16 * random:int(-1, 1), 16 * random:int(-1, 1)
        is_ready[x .. "," .. z] = random:chance(0.7) or (x == 0 and z == 0)
        world:unload({ x, -16, z }, { x + 15, 15, z + 15 })
        world:set(random:cell({ { 6, 0, 0 }, { 15, 1, 15 } }), "rock")
        local fresh = agent:field({ 4, 0, 4 }, with(options, {}))
        fresh:cost({ 4, 0, 4 })
        settle(world, sliced)
        fresh = answers_of(fresh)
        compare(agent, plain, fresh, random, true)
        -- Its reads do not ask for chunks that it does not hold, so it cannot tell that one is declined.
        compare(agent, sliced, fresh, random, true, "unloaded")
      end
    end)
  end)

  it("with a local field #one_thread", function()
    local OLD, NEW = { 4, 0, 4 }, { 9, 0, 4 }
    Random.rounds(4, function(random, seed)
      local world, features = yard(), {}
      local agent = world:agent(WALKER)
      local function drifted(jobs)
        local field = agent:field(OLD, { drift = 12, max_cost = 500, snap = false, jobs = jobs })
        field:cost(OLD)
        settle(world, field)
        field:move(NEW, { now = true })
        field:cost(OLD)
        settle(world, field)
        return field
      end
      local field = drifted(seed % 2 == 0)
      for _ = 1, 15 do
        edit(world, random, features)
        settle(world, field)
        compare(agent, field, answers_of(drifted(false)), random, false)
        -- Once it has been searched anew, it no longer has the fresh one's history.
        if (agent:field(NEW, { max_cost = 12, snap = false }):cost(OLD) or math.huge) > 12 then
          break
        end
      end
    end)
  end)

  it("while its goal wanders, to which it leads #one_thread", function()
    Random.rounds(6, function(random, seed)
      local world, features, goal = yard(), {}, { 6, 0, 6 }
      local agent = world:agent(WALKER)
      local field = agent:field(goal, { drift = 10, max_cost = 500, snap = false, jobs = seed % 2 == 0 })
      for _ = 1, 40 do
        if random:chance(0.6) then
          goal = { goal[1] + random:int(-1, 1), 0, goal[3] + random:int(-1, 1) }
          field:move(goal, { now = true })
          world:update(0)
        end
        if random:chance(0.4) then
          edit(world, random, features)
        end
        settle(world, field)
        local fresh = agent:field(goal, { max_cost = 500, snap = false })
        for _ = 1, 20 do
          local pos = on_floor(random)
          local cost, least = field:cost(pos), fresh:cost(pos)
          if cost then
            assert.is_true(cost >= least - 1e-6)
            for _ = 1, 500 do
              local x, y, z = field:next(pos)
              pos = x and { x, y, z } or pos
            end
            assert.same(goal, pos)
          end
        end
      end
    end)
  end)
end)

describe("mending a field", function()
  local FLYER, HOME, FAR = { can = { "fly" }, height = 1 }, { 0, 1, 0 }, { 20, 1, 0 }

  local function work_of(field, act)
    local before = core.field_work(field._handle)
    act()
    field:cost(FAR)
    return core.field_work(field._handle) - before
  end

  local world, field, first

  before_each(function()
    world = support.world({ load = support.plain })
    field = world:agent(FLYER):field(HOME, { max_cost = 32 })
    first = work_of(field, function() end)
  end)

  local function work_after(pos, material)
    return work_of(field, function()
      world:set(pos, material)
    end)
  end

  it("takes no work for an edit that changes none of its tiles", function()
    assert.equal(0, work_after({ 200, 0, 0 }, "rock"))
    assert.equal(0, work_after({ 5, -1, 5 }, "dirt"))
  end)

  it("takes little for an edit far from the goal, whether costs rise or fall", function()
    for _, material in ipairs({ "rock", "air" }) do
      local work = work_after({ 20, 0, 13 }, material)
      assert.is_true(work > 0 and work < first / 50)
    end
  end)

  it("holds no more memory however often it is done", function()
    local function toggle(times)
      for _ = 1, times do
        local link = world:link({ 20, 1, 13 }, { 20, 1, 10 })
        work_after({ 20, 0, 13 }, "rock")
        link:remove()
        work_after({ 20, 0, 13 }, "air")
      end
      return world:stats().memory
    end
    local settled = toggle(5)
    assert.is_true(toggle(50) <= settled)
  end)

  it("notices when a limit ceases to matter, and when it does again", function()
    local yard_world, agent = support.meadow(40, 0)
    local bounded = agent:field({ 40, 1, 0 }, { max_cost = 20 })
    for _ = 1, 2 do
      assert.same({ nil, "limit", "max_cost" }, { bounded:cost({ 0, 1, 0 }) })
      support.wall(yard_world, 30, 0, 0)
      assert.same({ nil, "unreachable" }, { bounded:cost({ 0, 1, 0 }) })
      support.wall(yard_world, 30, 0, 0, "air")
    end
  end)

  it("takes little in one that ran out of memory", function()
    world = support.world({ load = support.plain, memory = 2 ^ 22 })
    field = world:agent(FLYER):field(HOME, { max_cost = 1000 })
    first = work_of(field, function() end)
    assert.same({ nil, "limit", "max_work" }, { field:cost({ 500, 1, 0 }) })
    assert.is_true(work_after({ 22, 0, 13 }, "rock") < first / 20)
    assert.same({ nil, "limit", "max_work" }, { field:cost({ 500, 1, 0 }) })
    assert.near(13 * math.sqrt(2) + 11, field:cost({ 24, 1, 13 }), 0.01)
  end)
end)
