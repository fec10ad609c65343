local Random = require("spec.reference.random")
local support = require("spec.api.support")

local SIDE = 192

local PALETTE = { "air", "rock", "void" }

-- Every third band of the ground lies three cells lower, so that it can be entered and not left.
local function ground_at(z)
  return z % 48 >= 36 and -3 or 0
end

-- A loader of a square of land, with void all round and a wall of void across its middle.
local function load_land(world, min, max)
  if min.x < 0 or min.z < 0 or min.x >= SIDE or min.z >= SIDE or min.y > 0 or min.y < -16 then
    return world:fill(min, max, "void")
  end
  local rows = {}
  for z = min.z, max.z do
    for y = min.y, max.y do
      local cell = y < ground_at(z) and "\2" or "\1"
      rows[#rows + 1] = (min.x == SIDE / 2 and "\3" or cell) .. cell:rep(15)
    end
  end
  world:set_area(min, max, table.concat(rows), PALETTE)
end

local function land(options)
  options = options or {}
  options.load = options.load or load_land
  local world = support.world(options)
  return world, world:agent()
end

local function builds(world)
  return world:stats().chunk_builds
end

local WEST, EAST = { 80, 0, 20 }, { 110, 0, 20 }

local function ask_across(agent, times)
  for _ = 1, times do
    assert.same({ nil, "unreachable" }, { agent:find(WEST, EAST) })
  end
end

describe("a goal beyond a wall", function()
  it("is still ruled out without a search after an edit", function()
    local world, agent = land()
    ask_across(agent, 200)
    for x = 4, 90, 5 do
      world:set({ x, 0, 8 }, "rock")
      local before = builds(world)
      -- No search gets across 30 cells and round all the land with this little work.
      assert.same({ false, "unreachable" }, { agent:reachable(WEST, EAST, { max_work = 600 }) })
      assert.is_true(builds(world) - before <= 8)
    end
  end)

  it("is reached once the wall has a gap, and no longer once that is closed", function()
    local world, agent = land()
    for _ = 1, 3 do
      ask_across(agent, 200)
      world:fill({ SIDE / 2, -1, 5 }, { SIDE / 2, -1, 5 }, "rock")
      world:fill({ SIDE / 2, 0, 5 }, { SIDE / 2, 1, 5 }, "air")
      assert.is_true(agent:reachable(WEST, EAST))
      assert.is_truthy(agent:find(WEST, EAST))
      world:set({ SIDE / 2, 1, 5 }, "void")
    end
  end)

  it("is ruled out without loading once the tiles have been evicted", function()
    local loads = 0
    local world, agent = land({
      memory = 2 * 2 ^ 20,
      load = function(world, min, max)
        loads = loads + 1
        if min.x >= 1000 then
          return support.plain(world, min, max)
        end
        load_land(world, min, max)
      end,
    })
    ask_across(agent, 200)
    local other = world:agent({ height = 3 })
    for x = 2000, 32000, 100 do
      assert.is_truthy(other:find({ x, 0, 0 }, { x + 100, 0, 0 }))
    end
    assert.is_false(world:loaded({ 8, 0, 8 }))

    loads = 0
    ask_across(agent, 1)
    assert.is_true(loads <= 20)

    -- The summaries of evicted tiles hear of changes too.
    local link = world:link({ 8, 0, 8 }, { 180, 0, 8 })
    assert.is_true(agent:reachable(WEST, EAST))
    link:remove()
    ask_across(agent, 1)
  end)

  it("costs a trip that has a way no tiles beyond its own", function()
    local world, agent = land()
    ask_across(agent, 200)
    for z = 100, 120, 4 do
      world:set({ 8, 0, z }, "rock")
    end
    local before = builds(world)
    assert.is_truthy(agent:find(WEST, { 70, 0, 20 }))
    assert.equal(before, builds(world))
  end)
end)

describe("reachable", function()
  local function anywhere(random)
    local z = random:int(0, SIDE - 1)
    return { random:int(0, SIDE - 1), ground_at(z), z }
  end

  -- Each gives a function that makes the same change to any world.
  local CHANGES = {
    function(random) -- a step out of a low band, or a block in the way
      local pos = { random:int(0, SIDE - 1), -3, 48 * random:int(0, 3) + (random:int(0, 1) == 0 and 36 or 46) }
      local name = random:int(0, 2) == 0 and "air" or "rock"
      return function(world)
        world:fill(pos, { pos[1], -2, pos[3] + 1 }, "air")
        world:fill(pos, { pos[1], -3, pos[3] + 1 }, name)
        world:set({ pos[1], -2, pos[3] % 48 == 36 and pos[3] or pos[3] + 1 }, name)
      end
    end,
    function(random) -- a gate in the middle wall, opened or closed
      local z, name = 48 * random:int(0, 3) + 10, random:int(0, 2) == 0 and "air" or "void"
      return function(world)
        world:set({ SIDE / 2, -1, z }, "rock")
        world:fill({ SIDE / 2, 0, z }, { SIDE / 2, 2, z }, name)
      end
    end,
    function(random) -- a long wall, put up or taken down
      local x, z, name = 24 * random:int(0, 7) + 7, 48 * random:int(0, 3), random:int(0, 1) == 0 and "air" or "rock"
      return function(world)
        world:fill({ x, 0, z }, { x, 3, z + 35 }, name)
      end
    end,
    function(random) -- a pit, or a block
      local pos, digs = anywhere(random), random:int(0, 1) == 0
      return function(world)
        world:fill({ pos[1], pos[2] - (digs and 2 or 0), pos[3] }, pos, digs and "air" or "rock")
      end
    end,
    function(random) -- a link in place of the oldest
      local from, to = anywhere(random), anywhere(random)
      return function(world)
        if #world:links() >= 3 then
          world:links()[1]:remove()
        end
        world:link(from, to)
      end
    end,
  }

  local function play(seed, options)
    local random, history = Random.new(seed), {}
    local world, agent = land(options)
    local function change(apply)
      history[#history + 1] = apply
      apply(world)
    end

    for round = 1, 25 do
      for _ = 1, random:int(1, 4) do
        change(CHANGES[random:int(1, #CHANGES)](random))
      end
      if round % 6 == 0 then
        local corner = anywhere(random)
        change(function(changed)
          changed:unload({ corner[1], -16, corner[3] }, { corner[1] + 20, 15, corner[3] + 20 })
        end)
      end

      local fresh, judge = land()
      for _, apply in ipairs(history) do
        apply(fresh)
      end
      -- A job never asks the index.
      local function has_way(from, to)
        local job = judge:request(from, to)
        support.finish(fresh)
        return job:result() ~= nil
      end

      local where = ("seed %d, round %d"):format(seed, round)
      for _ = 1, 25 do
        local from, to = anywhere(random), anywhere(random)
        local truth = has_way(from, to)
        assert.equal(truth, agent:reachable(from, to), where)
        assert.equal(truth, agent:find(from, to) ~= nil, where)
        if truth and random:chance(0.3) then
          assert.equal(has_way(to, from), agent:reachable(from, to, { round_trip = true }), where)
        end
      end
      fresh:close()
    end
    world:close()
  end

  local first_seed, rounds = tonumber(os.getenv("VP_SEED")) or 1, tonumber(os.getenv("VP_ROUNDS")) or 1
  for seed = first_seed, first_seed + rounds - 1 do
    it("agrees with a fresh world through edits, links and unloading, seed " .. seed, function()
      play(seed)
    end)

    it("agrees with a fresh world under a budget that evicts its tiles, seed " .. seed, function()
      play(seed, { memory = 1.5 * 2 ^ 20 })
    end)
  end
end)
