local support = require("spec.api.support")
local vp = require("voxelpath")

local last, raises, wall = support.last, support.raises, support.wall
local FROM, TO, EXACT = { 0, 1, 0 }, { 60, 1, 0 }, { exact = true }

describe("a path", function()
  it("gives its steps, positions and points", function()
    local world, agent = support.meadow(2, 0)
    world:set({ 2, 1, 0 }, "rock")
    local path = agent:find(FROM, { 2, 2, 0 })
    assert.same({ 3, 2.5, false, agent }, { #path, path.cost, path.partial, path:agent() })
    assert.same({
      { x = 0, y = 1, z = 0, action = "start" },
      { x = 1, y = 1, z = 0, action = "walk" },
      { x = 2, y = 2, z = 0, action = "jump" },
    }, path:points())
    assert.same({ 2, 1.5, 0 }, { path:position(3) })
    assert.equal("voxelpath.path: 3 steps, cost 2.50", tostring(path))
    assert.is_nil(path.length)
    for _, step in ipairs({ 0, 4, 1.5, 0 / 0, "1" }) do
      raises("the step must be", path.step, path, step)
    end
  end)

  it("lists its edits in order", function()
    local world = support.meadow(6, 0)
    wall(world, 2, 0, 0, "dirt")
    world:fill({ 4, 1, 0 }, { 4, 2, 0 }, "door")
    local edits = world:agent({ can = { "walk", "dig", "door" }, jump = 0 }):find(FROM, { 6, 1, 0 }):edits()
    assert.same({ step = 3, action = "dig", x = 2, y = 2, z = 0 }, edits[1])
    assert.same({ 4, 5, "open" }, { #edits, edits[4].step, edits[4].action })
  end)

  it("collapses to its ends and its changes of direction or action", function()
    local world, agent = support.meadow(9, 0)
    world:fill({ 6, 1, 0 }, { 9, 1, 0 }, "rock")
    world:link({ 2, 1, 0 }, { 4, 1, 0 })
    local xs = {}
    for i, point in ipairs(agent:find(FROM, { 9, 2, 0 }, EXACT):collapse()) do
      xs[i] = point.x
    end
    assert.same({ 0, 2, 4, 5, 6, 9 }, xs)
    assert.equal(1, #agent:find(FROM, FROM):collapse())
  end)

  it("collapses on the map to its turns alone, and names their steps", function()
    local world = support.meadow(9, 3)
    world:material("ladder", { climb = true })
    world:fill({ 0, 1, 1 }, { 8, 4, 3 }, "void")
    world:fill({ 2, 1, 0 }, { 2, 1, 0 }, "rock")
    world:fill({ 5, 1, 0 }, { 5, 2, 0 }, "ladder")
    world:fill({ 6, 1, 0 }, { 6, 2, 0 }, "rock")
    local path = assert(world:agent({ can = { "walk", "fall", "climb" } }):find(FROM, { 9, 1, 3 }, EXACT))
    local points = path:collapse({ axes = "xz" })
    assert.same({ 3, 9, 0, #path - 3, #path }, { #points, points[2].x, points[2].z, points[2].step, points[3].step })
    assert.same(path:collapse(), path:collapse({ axes = "xyz" }))
    assert.is_true(#path:collapse() > 6)
    support.raises("axes", path.collapse, path, { axes = "xy" })
  end)

  it("is read and checked without garbage, as cells are set and reachability is asked", function()
    local world, agent = support.meadow(60, 0)
    local path, spot = agent:find(FROM, TO), { 0, 100, 0 }
    assert.is_true(support.garbage(function()
      assert(path:step(#path) and path:position(1) and path:valid() and path.cost)
      assert(world:set(spot, "rock") and world:get(spot) and agent:reachable(FROM, TO))
    end) < 1000)
  end)
end)

describe("a repair", function()
  local world, agent, path
  before_each(function()
    world, agent = support.meadow(60, 9)
    path = agent:find(FROM, TO, EXACT)
  end)

  it("leaves a whole path as it is, but for the steps already taken", function()
    assert.same({ true }, { path:repair() })
    assert.equal(61, #path)
    assert.is_true(path:repair(11))
    assert.same({ 51, 50, { 10, 1, 0, "start" } }, { #path, path.cost, { path:step(1) } })
    assert.is_true(path:repair(#path))
    assert.equal(1, #path)
  end)

  it("repairs each break and keeps the rest", function()
    wall(world, 20, 0, 4)
    wall(world, 40, 0, 4)
    assert.is_true(path:repair(3))
    assert.is_true(path:valid())
    assert.same({ TO, 1 }, { last(path), path.goal })
    -- A new search would stay out at z = 5 between the walls.
    for _, step in ipairs(path:points()) do
      assert.is_true(step.z == 0 or math.abs(step.x - 20) < 8 or math.abs(step.x - 40) < 8)
    end
  end)

  it("searches anew for the goal when no detour rejoins the path", function()
    path = agent:find(FROM, vp.goal.any({ { 50, 1, 9 }, { 30, 1, 0 } }), EXACT)
    assert.equal(2, path.goal)
    wall(world, 30, 0, 0)
    assert.is_true(path:repair(5))
    assert.same({ { 50, 1, 9 }, 1, 4 }, { last(path), path.goal, (path:step(1)) })
  end)

  it("leaves the path alone when it fails", function()
    path = agent:find(FROM, TO)
    local before = path:points()
    wall(world, 30, 0, 9)
    assert.same({ nil, "unreachable" }, { path:repair(5) })
    assert.same(before, path:points())
  end)

  it("keeps to the path's own limits", function()
    local box = { { 0, 0, 0 }, { 60, 4, 2 } }
    local bounded, thrifty = agent:find(FROM, TO, { within = box }), agent:find(FROM, TO, { max_cost = 61 })
    box[2][3] = 9
    wall(world, 30, 0, 5)
    assert.same({ nil, "limit", "within" }, { bounded:repair() })
    assert.same({ nil, "limit", "max_cost" }, { thrifty:repair() })
  end)

  it("counts the blocks that are already placed", function()
    world = support.meadow(60, 0)
    world:set({ 10, 0, 0 }, "air")
    path = world:agent({ can = { "walk", "build" }, jump = 0 }):find(FROM, TO, { blocks = 1 })
    world:set({ 10, 0, 0 }, "rock")
    world:set({ 30, 0, 0 }, "air")
    assert.same({ nil, "limit", "blocks" }, { path:repair(15) })
  end)

  it("repairs a digger's path beyond a tunnel that is still to dig", function()
    world:fill({ 10, 1, 0 }, { 14, 4, 9 }, "dirt")
    path = world:agent({ can = { "walk", "dig" } }):find(FROM, TO)
    local x, _, z = path:step(17)
    wall(world, x, z, z)
    assert.is_true(path:repair(2))
    assert.is_true(path:valid())
    assert.same(TO, last(path))
  end)
end)

describe("watched paths", function()
  local world, agent
  before_each(function()
    world, agent = support.meadow(60, 9)
  end)

  it("are reported once for each time that they break", function()
    local near, far = agent:find(FROM, TO, EXACT):watch(), agent:find({ 0, 1, 9 }, { 60, 1, 9 }, EXACT):watch()
    assert.same({}, world:broken_paths())
    wall(world, 30, 0, 0)
    assert.same({ near }, world:broken_paths())
    wall(world, 31, 0, 0)
    assert.same({}, world:broken_paths())
    assert.is_true(near:repair())
    wall(world, 50, 0, 9)
    assert.same({ near, far }, world:broken_paths())
  end)

  it("are watched from a step on, until they are unwatched", function()
    local path = agent:find(FROM, TO, EXACT):watch(40)
    wall(world, 30, 0, 0)
    assert.same({}, world:broken_paths())
    path:watch(1)
    assert.same({ path }, world:broken_paths())
    assert.is_true(path:repair())
    path:unwatch()
    wall(world, 50, 0, 9)
    assert.same({}, world:broken_paths())
  end)

  it("are not kept alive", function()
    local held = setmetatable({ agent:find(FROM, TO):watch() }, { __mode = "v" })
    support.collect()
    wall(world, 30, 0, 9)
    assert.same({ {}, {} }, { held, world:broken_paths() })
  end)
end)
