local Random = require("spec.reference.random")
local check = require("spec.reference.check")
local grid = require("spec.reference.grid")
local support = require("spec.api.support")
local vp = require("voxelpath")
local yards = require("spec.api.yards")

local ROUND = { round_trip = true }

-- Makes the path's edits, asks a walker for the way back, and undoes them.
local function leads_back(world, path, walker)
  local edits, old = path:edits(), {}
  for i, edit in ipairs(edits) do
    old[i] = world:get(edit)
    world:set(edit, edit.action == "place" and "rock" or "air")
  end
  local x, y, z = path:step(1)
  local back = walker:reachable(support.last(path), { x, y, z }, { snap = false })
  for i = #edits, 1, -1 do
    world:set(edits[i], old[i])
  end
  return back
end

-- Endless ground with its top at y = -1, and pits three deep.
local function pitted(xs, options)
  options = options or {}
  options.load = support.plain
  local world = support.world(options)
  for _, x in ipairs(xs) do
    world:fill({ x, -3, 0 }, { x + 1, -1, 1 }, "air")
  end
  return world, world:agent()
end

describe("a round trip", function()
  it("ends at the nearest goal that has a way back #one_thread", function()
    local refused, moved = 0, 0
    Random.rounds(6, function(random)
      local twin, pair, places = yards.make(random, { can = { "walk", "fall" }, jump = 0.5 })
      for trip = 1, 8 do
        local from, center, least = random:pick(places), random:pick(places), nil
        local goal = vp.goal.near(center, trip % 2 * 4)
        for _, node in ipairs(check.flood(pair, from)) do
          local meets = grid.distance(node, center) <= trip % 2 * 4
          least = least or meets and pair.engine:reachable(node, from) and node.cost or nil
        end
        local path, why = pair.engine:find(from, trip % 4 == 0 and center or goal, { round_trip = true, exact = true })
        local plain = pair.engine:find(from, goal, { exact = true })
        assert.equal(least ~= nil, (pair.engine:reachable(from, goal, ROUND)))
        assert.is_true(path and check.close(least, path.cost) or not least and why == "unreachable")
        assert.is_true(not path or leads_back(twin.engine, path, pair.engine))
        refused = refused + (plain and not path and 1 or 0)
        moved = moved + (path and path.cost > plain.cost and 1 or 0)
      end
    end)
    assert.is_true(refused > 3 and moved > 0, refused .. " " .. moved)
  end)

  it("leaves a digger or a builder a way to walk back #one_thread", function()
    local other_way = 0
    Random.rounds(6, function(random, seed)
      local def = seed % 2 == 0 and yards.DIGGER or yards.BUILDER
      local twin, pair, places = yards.make(random, def, { "dirt", "dirt", "dirt", "rock" }, { 10, 9, 10 })
      local min, max = twin.box[1], twin.box[2]
      twin:fill({ min[1], min[2] - 7, min[3] }, { max[1], min[2] + 1, max[3] }, "dirt")
      local walker = twin.engine:agent()
      for _ = 1, 4 do
        local from, block = random:pick(places), random:cell({ { min[1], min[2] - 5, min[3] }, max })
        local plain = pair.engine:find(from, vp.goal.touch(block))
        local path, why, limit = pair.engine:find(from, vp.goal.touch(block), ROUND)
        if path then
          check.path(pair, path)
          assert.is_true(leads_back(twin.engine, path, walker))
          other_way = other_way + (leads_back(twin.engine, plain, walker) and 0 or 1)
        else
          assert.is_true(why == "unreachable" or limit == "own_edits" or not plain)
        end
      end
    end)
    assert.is_true(other_way > 5, other_way)
  end)

  it("digs a winding stair straight down, and builds one straight up #one_thread", function()
    local world = support.world({
      load = function(world, min, max)
        world:fill(min, max, max.y < 0 and "dirt" or "air")
      end,
    })
    for def, y in pairs({ [yards.DIGGER] = -12, [yards.BUILDER] = 9 }) do
      local path = assert(world:agent(def):find({ 0, 0, 0 }, { 0, y, 0 }, ROUND))
      assert.is_true(leads_back(world, path, world:agent()))
      assert.equal(path.cost, world:agent(def):estimate({ 0, 0, 0 }, { 0, y, 0 }, ROUND))
    end
  end)

  it("takes a drop from which another way leads back", function()
    local world, agent = pitted({ 5 })
    assert.equal("unreachable", select(2, agent:find({ 0, 0, 0 }, { 5, -3, 0 }, ROUND)))
    assert.equal("unreachable", select(2, world:agent(yards.DIGGER):find({ 0, 0, 0 }, { 5, -3, 0 }, ROUND)))
    world:link({ 6, -3, 1 }, { 30, 0, 30 })
    assert.equal(agent:find({ 0, 0, 0 }, { 5, -3, 0 }).cost, agent:find({ 0, 0, 0 }, { 5, -3, 0 }, ROUND).cost)
  end)

  it("passes over the goals in pits, in an endless world with threads and a budget", function()
    local world, agent = pitted({ 5, 10, 15 }, { threads = 2, memory = 400000, store = support.store() })
    local goals = { { 5, -3, 0 }, { 10, -3, 0 }, { 15, -3, 0 } }
    assert.equal("unreachable", select(2, yards.by_job(agent, { 0, 0, 0 }, vp.goal.any(goals), ROUND)))
    goals[4] = { 60, 0, 0 }
    assert.equal(4, yards.by_job(agent, { 0, 0, 0 }, vp.goal.any(goals), ROUND).goal)
    local route = assert(agent:route({ 0, 0, 0 }, vp.goal.any(goals), ROUND))
    assert.same({ 4, { 60, 0, 0 } }, { route.goal, support.last(route:leg(route:legs())) })
    assert.is_true(route:legs() < 8)
    world:close()
  end)

  it("stops at the rim with partial, and says when the way back is not loaded", function()
    local _, agent = pitted({ 5 })
    local path, why = agent:find({ 0, 0, 0 }, { 5, -3, 0 }, { round_trip = true, partial = true })
    assert.same({ true, "unreachable", { 4, 0, 0 } }, { path.partial, why, support.last(path) })
    agent:world():fill({ 7, -2, 0 }, { 7, -1, 0 }, "unloaded")
    assert.equal("unloaded", select(2, agent:find({ 0, 0, 0 }, { 5, -3, 0 }, ROUND)))
  end)

  it("is true when its job is delivered, though only the way back was edited #one_thread", function()
    for turns = 0, 30, 2 do
      local world, agent = pitted({ 5 })
      world:link({ 6, -3, 1 }, { 60, 0, 60 })
      local job = agent:request({ 0, 0, 0 }, { 5, -3, 0 }, ROUND)
      for _ = 1, turns * turns do
        world:update(0)
      end
      local was_pending = job:result() == nil
      world:fill({ 60, 0, 60 }, { 60, 3, 60 }, "rock")
      support.finish(world)
      assert.equal(was_pending, job:result() == nil)
    end
  end)

  it("is kept by a repair", function()
    local world, agent = pitted({ 5 })
    world:fill({ 4, -2, 0 }, { 4, -1, 0 }, "air")
    world:set({ 3, -1, 0 }, "air")
    local path = assert(agent:find({ 0, 0, 0 }, { 5, -3, 0 }, ROUND))
    world:fill({ 4, -2, 0 }, { 4, 2, 0 }, "rock")
    assert.same({ nil, "unreachable" }, { path:repair() })
  end)
end)
