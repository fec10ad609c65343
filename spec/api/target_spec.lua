local Random = require("spec.reference.random")
local generate = require("spec.reference.generate")
local grid = require("spec.reference.grid")
local support = require("spec.api.support")
local vp = require("voxelpath")
local yards = require("spec.api.yards")

local FROM = { 0, 1, 0 }

-- By a ray, from the end of a path in the world as it is.
local function reaches(path, block, range)
  local world, height = path:agent():world(), path:agent():def().height
  local x, feet, z = path:position(#path)
  local eye = { x, feet + 0.9 * height, z }
  local hole = world:obstacle(block, block, "air")
  local hit = world:raycast(eye, block)
  hole:remove()
  local in_column = math.abs(x - block[1]) < 1 and math.abs(z - block[3]) < 1
  local inside = in_column and block[2] >= support.last(path)[2] and block[2] - 0.5 < feet + height
  local under = in_column and block[2] == support.last(path)[2] - 1
  return grid.distance(eye, block) <= range and not (inside or under or hit)
end

describe("a reach goal", function()
  it("is met exactly where a ray says so among cubes, and never falsely among shapes #one_thread", function()
    local counts = { [true] = 0, [false] = 0 }
    Random.rounds(4, function(random, seed)
      local shaped = seed % 2 == 0
      local _, pair, places = yards.make(random, yards.VILLAGER, shaped and generate.SHAPES or { "rock", "water" })
      for _ = 1, 150 do
        local from, range = random:pick(places), random:int(4, 10) / 2
        local block = { from[1] + random:int(-3, 3), from[2] + random:int(-1, 3), from[3] + random:int(-3, 3) }
        local stay = pair.engine:find(from, from, { snap = false })
        local met = pair.engine:find(from, vp.goal.reach(block, range), { max_cost = 0, snap = false }) ~= nil
        if stay and pair.twin.engine:get(block) ~= "void" then
          assert.is_true(
            met == reaches(stay, block, range) or shaped and not met,
            grid.text(from) .. " " .. grid.text(block)
          )
          counts[met] = counts[met] + 1
        end
      end
    end)
    assert.is_true(counts[true] > 100 and counts[false] > 100)
  end)

  it("is in sight once the path's own edits are made #one_thread", function()
    local edited = 0
    Random.rounds(4, function(random)
      local twin, _, places = yards.make(random, yards.BUILDER, { "dirt" }, { 10, 12, 10 })
      for _ = 1, 4 do
        local world, block = twin:fresh(), random:cell(twin.box)
        block[2] = math.max(block[2], twin.box[1][2] + 3) -- at eye height over the rock
        local path = assert(world:agent(yards.BUILDER):find(random:pick(places), vp.goal.reach(block, 2)))
        for _, edit in ipairs(path:edits()) do
          world:set(edit, edit.action == "place" and "rock" or "air")
        end
        assert.is_true(reaches(path, block, 2))
        assert.equal(0, grid.distance(path.target, block))
        edited = edited + math.min(1, #path:edits())
      end
    end)
    assert.is_true(edited > 3)
  end)

  it("sees over a slab, loads what lies between, and tells a buried block", function()
    local world = support.world({ load = support.plain, threads = 1 })
    world:material("slab", { solid = true, boxes = { { -0.5, -0.5, -0.5, 0.5, 0, 0.5 } } })
    world:fill({ 1, 0, -3 }, { 1, 0, 3 }, "slab")
    local agent = world:agent()
    assert.equal(1, #agent:find({ 0, 0, 0 }, vp.goal.reach({ 2, 0, 0 }, 3)))
    assert.equal(1, #yards.by_job(agent, { 0, 0, 0 }, vp.goal.reach({ 0, 90, 0 }, 100)))
    assert.equal("bad_goal", select(2, agent:find({ 0, 0, 0 }, vp.goal.reach({ 9, -2, 0 }, 4))))
    world:close()
  end)
end)

describe("a path's target", function()
  local function quarry()
    local world, agent = support.meadow(40, 2)
    for x = 10, 30, 10 do
      world:set({ x, 1, 2 }, "ice")
    end
    return world, agent
  end

  it("is the block that its goal met, and stays through a repair", function()
    local world, agent = quarry()
    local path = assert(agent:find(FROM, vp.goal.any({ { 40, 1, 0 }, vp.goal.material("slippery", 40) })))
    assert.same({ x = 10, y = 1, z = 2 }, path.target)
    local x, _, z = path:step(5)
    support.wall(world, x, z, z)
    assert.is_true(path:repair(2))
    assert.same({ x = 10, y = 1, z = 2 }, path.target)
    assert.same({ x = 20, y = 1, z = 2 }, agent:route(FROM, vp.goal.touch({ 20, 1, 2 })).target)
    assert.is_nil(agent:find(FROM, { 5, 1, 0 }).target)
    assert.is_nil(agent:find(FROM, vp.goal.touch({ 20, 9, 2 }), { partial = true }).target)
  end)

  it("is never one of the blocks that are left out", function()
    local _, agent = quarry()
    local claimed = {}
    for x = 10, 30, 10 do
      claimed[#claimed + 1] = agent:find(FROM, vp.goal.material("ice", 40, { except = claimed })).target
      assert.equal(x, claimed[#claimed].x)
    end
    assert.same({ false, "bad_goal" }, { agent:reachable(FROM, vp.goal.material("ice", 40, { except = claimed })) })
    support.raises("each of except", vp.goal.material, "ice", 40, { except = { 1, 2, 3 } })
  end)

  it("is still there when its job is delivered", function()
    for turns = 0, 12 do
      local world, agent = quarry()
      local job = agent:request(FROM, vp.goal.material("ice", 40))
      for _ = 1, turns do
        world:update(0)
      end
      local was_pending = job:result() == nil
      world:set({ 10, 1, 2 }, "dirt")
      support.finish(world)
      assert.equal(was_pending and 20 or 10, job:result().target.x)
    end
  end)
end)
