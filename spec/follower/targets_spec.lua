-- Followers of fields and of moving targets, and doors that are shut behind them.
local Body = require("spec.follower.body")
local vp = require("voxelpath")

local MATERIALS = {
  rock = { solid = true },
  dirt = { solid = true, dig = 1 },
  door = { solid = true, door = true },
  ladder = { climb = true },
}
local VILLAGER = { can = { "walk", "fall", "climb", "door" }, width = 0.6, height = 1.8 }

local function yard(length)
  local world = vp.world({ materials = MATERIALS, background = "void" })
  world:fill({ 0, 0, 0 }, { length, 0, 10 }, "rock")
  world:fill({ 0, 1, 0 }, { length, 9, 10 }, "air")
  return world, world:agent(VILLAGER)
end

local function wall(world, x, gap)
  world:fill({ x, 1, 0 }, { x, 9, 10 }, "rock")
  world:fill({ x, 1, 5 }, { x, 2, 5 }, gap)
end

describe("field:path", function()
  it("gives the rest of the way, its edits and its goal", function()
    local world, agent = yard(30)
    wall(world, 10, "door")
    local field = agent:field({ { 0, 1, 0 }, vp.goal.any({ { 30, 1, 0 }, vp.goal.near({ 14, 1, 5 }, 2) }) })
    local path = assert(field:path({ 9, 3, 5 }))
    assert.same({ 9, 1, 5, "start" }, { path:step(1) })
    assert.same({ 12, 1, 5, "walk" }, { path:step(#path) })
    assert.same({ 2, 2, false, true }, { path.goal, #path:edits(), path.partial, path:valid() })
    assert.near(field:cost({ 9, 1, 5 }), path.cost, 1e-6)
    assert.same({ 1, 1 }, { #field:path({ 0, 1, 0 }), field:path({ 0, 1, 0 }).goal })
    assert.same({ nil, "bad_start" }, { field:path({ 10, 5, 0 }) })
  end)

  it("goes through cells that are yet to be dug, and by links", function()
    local world = yard(30)
    wall(world, 10, "dirt")
    wall(world, 11, "dirt")
    world:link({ 13, 1, 5 }, { 29, 1, 5 }, { action = "portal" })
    local digger = world:agent({ can = { "walk", "dig" } })
    local path = assert(digger:field({ 30, 1, 5 }):path({ 8, 1, 5 }))
    assert.same({ 4, "portal" }, { #path:edits(), select(4, path:step(#path - 1)) })
    assert.near(digger:find({ 8, 1, 5 }, { 30, 1, 5 }, { exact = true }).cost, path.cost, 1e-6)
  end)

  it("is pending where an old answer no longer holds, and can be repaired", function()
    local world, agent = yard(30)
    local field = agent:field({ 30, 1, 0 }, { jobs = true })
    assert.same({ nil, "pending" }, { field:path({ 0, 1, 0 }) })
    repeat
    until world:update(10) == 0
    local path = assert(field:path({ 0, 1, 0 }))
    wall(world, 10, "air")
    assert.same({ nil, "pending" }, { field:path({ 0, 1, 0 }) })
    assert.is_true(path:repair())
    assert.equal(30, (path:step(#path)))
  end)
end)

describe("a follower of a field", function()
  it("jumps, opens a door and climbs, over several stretches", function()
    local world, agent = yard(100)
    world:fill({ 5, 1, 0 }, { 5, 1, 10 }, "rock")
    wall(world, 10, "door")
    world:fill({ 90, 1, 0 }, { 100, 5, 10 }, "rock")
    world:fill({ 89, 1, 2 }, { 89, 5, 2 }, "ladder")
    local body, follower = Body.new(world, 1, 0.5, 1), vp.follower(agent:field({ 98, 6, 9 }))
    assert.is_nil((follower:path()))
    assert.equal("arrived", (body:run(follower, 40)))
    assert.is_true(body:distance_to(98, 5.5, 9) < 0.5 and body.actions.jump and body.actions.climb)
    assert.same({ "open", "open" }, body.edits)
  end)

  it("follows the goal when it moves, and goes on when a wall is gone", function()
    local world, agent = yard(30)
    local field = agent:field({ 28, 1, 5 })
    local body, follower = Body.new(world, 8, 0.5, 5), vp.follower(field)
    assert.equal("late", body:run(follower, 1))
    field:move({ 2, 1, 2 }, { now = true })
    assert.equal("arrived", (body:run(follower, 5.5)))
    assert.is_true(body:distance_to(2, 0.5, 2) < 0.5)

    wall(world, 10, "rock")
    field:move({ 20, 1, 2 }, { now = true })
    local function after_a_while()
      for _ = 1, 6 do
        body:tick(follower, 0.05)
      end
      return { body:run(follower, body.time + 10) }
    end
    assert.same({ "blocked", "unreachable" }, after_a_while())
    body:fill({ 10, 1, 5 }, { 10, 2, 5 }, "air")
    assert.same({ "arrived" }, after_a_while())
    assert.is_true(body:distance_to(20, 0.5, 2) < 0.5)
  end)

  it("waits for a field with jobs, and goes round a new wall", function()
    local world, agent = yard(30)
    local body, follower = Body.new(world, 1, 0.5, 0), vp.follower(agent:field({ 28, 1, 0 }, { jobs = true }))
    assert.equal("waiting", (body:tick(follower, 0.05)))
    local state = body:run(follower, 15, function()
      world:update(10)
      if body.at[1] > 8 and world:get({ 10, 1, 0 }) == "air" then
        body:fill({ 10, 1, 0 }, { 10, 9, 8 }, "rock")
      end
    end)
    assert.equal("arrived", state)
    assert.error_matches(function()
      follower:chase({ 1, 1, 1 })
    end, "field:move")
  end)
end)

describe("a chaser", function()
  local ALL = { plain = {}, jobs = { jobs = true }, smooth = { smooth = true }, both = { jobs = true, smooth = true } }
  for kind, options in pairs(ALL) do
    it("keeps moving and seldom searches: " .. kind, function()
      local world, agent = yard(80)
      wall(world, 10, "air")
      local body = Body.new(world, 0, 0.5, 0)
      local follower = vp.follower(assert(agent:find({ 0, 1, 0 }, { 20, 1, 1 })), options)
      local target, ticks = { 20, 0.5, 1 }, 0
      while body:distance_to(target[1], target[2], target[3]) > 1.5 do
        ticks, target[1], target[3] = ticks + 1, target[1] + 0.1, 5 - 4 * math.cos(ticks / 40)
        follower:chase(target)
        world:update(10)
        assert.equal("moving", (body:tick(follower, 0.05)))
        assert.is_true(ticks < 400)
      end
      assert.is_true(follower:stats().searches < ticks / 8)

      assert.equal("arrived", (body:run(follower, 30, function()
        world:update(10)
      end)))
      follower:chase({ 2, 1, 2 })
      for _ = 1, 400 do
        world:update(10)
        body:tick(follower, 0.05)
      end
      assert.is_true(body:distance_to(2, 0.5, 2) < 0.5)
    end)
  end
end)

describe("close_doors", function()
  local function trip(goal_x, options)
    local world, agent = yard(30)
    wall(world, 10, "door")
    wall(world, 14, "door")
    local body, follower = Body.new(world, 7, 0.5, 5), vp.follower(agent:find({ 7, 1, 5 }, { goal_x, 1, 5 }), options)
    function body.edit(_, x, y, z, action)
      local gap = math.abs(body.at[1] - x) - 0.8
      assert(action == "open" or gap >= 0 and gap < 1, "it shuts a door on itself, or from afar")
      body:fill({ x, y, z }, { x, y, z }, action == "open" and "air" or "door")
      body.edits[#body.edits + 1] = action
    end
    assert.equal("arrived", (body:run(follower, 20, function()
      world:update(10)
    end)))
    assert.same({ repairs = 0, searches = 0 }, follower:stats())
    return table.concat(body.edits, " ")
  end

  it("shuts each cell of each door once the body is clear, and before it arrives", function()
    local both = "open open close close open open close close"
    assert.equal(both, trip(25, { close_doors = true }))
    assert.equal(both, trip(25, { close_doors = true, smooth = true, jobs = true }))
    assert.equal(both, trip(15, { close_doors = true, reach = 0.4 }))
  end)

  it("leaves open a door that the NPC ends in, and all doors without the option", function()
    assert.equal("open open close close open open", trip(14, { close_doors = true }))
    assert.equal("open open open open", trip(25))
  end)
end)
