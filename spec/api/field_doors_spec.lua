local Random = require("spec.reference.random")
local support = require("spec.api.support")
local vp = require("voxelpath")

local MATERIALS = {
  rock = { solid = true },
  ladder = { climb = true },
  door = { solid = true, door = true },
  gate = { solid = true, door = true, boxes = { { -0.5, -0.5, -0.125, 0.5, 1, 0.125 } } },
  hatch = { solid = true, door = true, boxes = { { -0.5, 0.3125, -0.5, 0.5, 0.5, 0.5 } } },
}
local VILLAGER = { can = { "walk", "fall", "climb", "door" }, width = 0.6, height = 1.8 }

-- Reads until the field has caught up, and has an answer.
local function cost_of(world, field, pos)
  for _ = 1, 100 do
    support.finish(world)
    local cost, reason, detail = field:cost(pos)
    if reason ~= "pending" then
      return cost, reason, detail
    end
  end
  error("the read stayed pending")
end

for _, options in ipairs({ {}, { jobs = true }, { drift = 8 }, { jobs = true, drift = 8, threads = 2 } }) do
  local name = ("jobs %s, drift %s"):format(tostring(options.jobs), tostring(options.drift))

  describe("a field's way through a hatch, " .. name, function()
    local CELLAR, BEYOND = { 0, 1, 0 }, { 5, 5, 0 }
    local world, agent, field

    -- The ladder leads out to the west only, since a block lies east of the hatch. The stairs are a long way round.
    before_each(function()
      world = vp.world({ materials = MATERIALS, background = "rock", threads = options.threads })
      world:fill({ 0, 1, 0 }, { 4, 2, 0 }, "air")
      world:fill({ 4, 1, 0 }, { 4, 2, 0 }, "ladder")
      world:fill({ 3, 4, 0 }, { 12, 7, 0 }, "air")
      world:set({ 4, 3, 0 }, "hatch")
      world:set({ 5, 4, 0 }, "rock")
      agent = world:agent(VILLAGER)
      field = agent:field(BEYOND, { jobs = options.jobs, drift = options.drift })
    end)
    after_each(function()
      world:close()
    end)

    local function add_stairs()
      world:fill({ 0, 1, 1 }, { 0, 2, 2 }, "air")
      world:fill({ 0, 1, 2 }, { 9, 2, 2 }, "air")
      for step = 0, 3 do
        world:fill({ 9 + step, 1 + step, 2 }, { 9 + step, 3 + step, 2 }, "air")
      end
      world:fill({ 12, 4, 1 }, { 12, 5, 1 }, "air")
    end

    it("does not go back over it, though others cross it", function()
      assert.same({ nil, "limit", "own_edits" }, { agent:find(CELLAR, BEYOND) })
      assert.same({ nil, "limit", "own_edits" }, { cost_of(world, field, CELLAR) })
      assert.same({ nil, "limit", "own_edits" }, { field:next(CELLAR) })
      assert.equal(2.5, field:cost({ 3, 4, 0 }))
      assert.same({ 4, 4, 0, "walk" }, { field:path({ 3, 4, 0 }):step(2) })
    end)

    it("gives way to the stairs once they are built, and leads a follower up them", function()
      assert.is_nil((cost_of(world, field, CELLAR)))
      add_stairs()
      local path = agent:find(CELLAR, BEYOND, { exact = true })
      assert.near(path.cost, cost_of(world, field, CELLAR), 1e-6)
      assert.same(path:points(), field:path(CELLAR):points())

      local follower = vp.follower(field)
      follower:update(0, 0.5, 0, 0.05)
      assert.same(path:points(), follower:path():points())
    end)

    it("follows the goal, and is taken again when that is on its side", function()
      add_stairs()
      for _, goal in ipairs({ BEYOND, { 6, 4, 0 }, { 3, 4, 0 }, BEYOND }) do
        field:move(goal, { now = true })
        cost_of(world, field, CELLAR)
        local path = field:path(CELLAR)
        assert.same({ goal, true }, { support.last(path), path:valid() })
        assert.equal(goal[1] == 3, #path:edits() > 0)
      end
    end)

    it("is read with no garbage", function()
      add_stairs()
      cost_of(world, field, CELLAR)
      local function read()
        field:next(CELLAR)
      end
      assert.equal(0, support.garbage(read))
    end)

    if next(options) == nil then
      it("has a further flood only while it needs one", function()
        local function searches_for(goal)
          field:move(goal)
          local count = world:stats().jobs
          cost_of(world, field, CELLAR)
          return count
        end
        cost_of(world, field, CELLAR)
        assert.equal(2, searches_for({ 6, 4, 0 }))
        assert.equal(2, searches_for({ 3, 4, 0 }))
        assert.equal(1, searches_for({ 3, 4, 0 }))
      end)
    end
  end)
end

describe("a field among doors, gates and hatches", function()
  local LENGTH, WIDTH = 7, 2

  local function furnish(world, random, x, z)
    local floor = random:pick({ 0, 0, 0, 1, 1, 2, 3 })
    world:fill({ x, 1, z }, { x, 8, z }, "air")
    world:fill({ x, 0, z }, { x, floor, z }, "rock")
    local kind = random:chance(0.25) and random:pick({ "door", "door", "gate", "hatch", "ladder" })
    local top = floor + (kind == "ladder" and random:int(1, 3) or kind == "door" and 2 or 1)
    if kind then
      world:fill({ x, kind == "hatch" and floor or floor + 1, z }, { x, kind == "hatch" and floor or top, z }, kind)
    end
    if kind == "ladder" then
      world:set({ x, top + 1, z }, "hatch")
    end
  end

  local function places_of(agent)
    local places = {}
    for i = 0, (LENGTH + 1) * (WIDTH + 1) * 7 - 1 do
      local pos = { i % (LENGTH + 1), 1 + math.floor(i / (LENGTH + 1)) % 7, math.floor(i / (LENGTH + 1) / 7) }
      places[#places + 1] = agent:moves(pos) and pos or nil
    end
    return places
  end

  -- The seeds are fixed, since the two may ban different steps where ways tie; docs/movement.md has the rule.
  it("gives the costs of an exact find, and ways that hold, before and after an edit", function()
    local found, refused = 0, 0
    for seed = 1, 30 do
      local random, world = Random.new(seed), vp.world({ materials = MATERIALS, background = "void" })
      for i = 0, (LENGTH + 1) * (WIDTH + 1) - 1 do
        furnish(world, random, i % (LENGTH + 1), math.floor(i / (LENGTH + 1)))
      end
      local agent = world:agent(VILLAGER)
      local goal = random:pick(places_of(agent))
      local field = agent:field(goal, { snap = false, jobs = seed % 2 == 0 })
      for _ = 1, 2 do
        for _, pos in ipairs(places_of(agent)) do
          local where = ("seed %d, from %s"):format(seed, table.concat(pos, ","))
          local exact, _, detail = agent:find(pos, goal, { exact = true, snap = false })
          local cost = cost_of(world, field, pos)
          local path = field:path(pos)
          assert.equal(exact and exact.cost, cost, where)
          assert.equal(cost, path and path:valid() and path.cost, where)
          found, refused = found + (cost and 1 or 0), refused + (detail == "own_edits" and 1 or 0)
        end
        furnish(world, random, random:int(0, LENGTH), random:int(0, WIDTH))
      end
      world:close()
    end
    assert.is_true(found > 500 and refused > 10, found .. " " .. refused)
  end)
end)
