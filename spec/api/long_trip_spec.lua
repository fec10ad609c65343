-- Trips that are long enough to be searched on superclusters, and what those must survive.
local core = require("voxelpath.core")
local new_random = require("spec.formats.random")
local support = require("spec.api.support")
local vp = require("voxelpath")

local LENGTH, WIDTH, BOTTOM, TOP = 240, 80, -24, 23
local MIN, MAX = { -120, BOTTOM, -40 }, { LENGTH - 121, TOP, WIDTH - 41 }
local PALETTE = { [0] = "air", "rock" }

--- Hills that cross the borders of chunks and sectors, with ledges, pits, posts and roofs that make many small regions.
local function rugged(seed)
  local random, heights, roofs, rows = new_random(seed), {}, {}, {}
  for i = 0, LENGTH * WIDTH - 1 do
    local x, z = i % LENGTH, math.floor(i / LENGTH)
    local bump = ({ 1, 1, -1, -1, 2, -2, -3, 6 })[random(1, 40)] or 0
    heights[i] = math.floor(-8 + 7 * math.sin(x / 19 + seed) + 5 * math.sin(z / 13 + x / 31)) + bump
    roofs[i] = x % 23 < 3 and z % 17 < 9 and heights[i] - bump + 3
  end
  for z = 0, WIDTH - 1 do
    for y = BOTTOM, TOP do
      local row = {}
      for i = z * LENGTH, (z + 1) * LENGTH - 1 do
        row[#row + 1] = (y <= heights[i] or y == roofs[i]) and "\1" or "\0"
      end
      rows[#rows + 1] = table.concat(row)
    end
  end
  return table.concat(rows)
end

local function outline(path, reason)
  local words = { path and core.path_level(path) or reason }
  for i = 1, path and #path or 0 do
    words[i + 1] = table.concat({ path:step(i) }, " ")
  end
  return table.concat(words, ", ")
end

local function assert_followable(agent, path, from, to)
  local points, cost = path:points(), 0
  assert.same({ from.x, from.y, from.z, to.x, to.y, to.z }, {
    points[1].x,
    points[1].y,
    points[1].z,
    points[#points].x,
    points[#points].y,
    points[#points].z,
  })
  for i = 2, #points do
    local step, taken = points[i], nil
    for _, move in ipairs(agent:moves(points[i - 1])) do
      taken = move.x == step.x and move.y == step.y and move.z == step.z and move or taken
    end
    assert(taken, "step " .. i .. " is no move")
    cost = cost + taken.cost
  end
  assert.near(cost, path.cost, 0.01)
end

describe("a long trip", function()
  local cells, trips

  local function land(options)
    options = options or {}
    options.background = "void"
    local world = support.world(options)
    world:set_area(MIN, MAX, cells, PALETTE)
    return world, world:agent()
  end

  setup(function()
    cells, trips = rugged(1), {}
    local world, agent = land()
    local random = new_random(2)
    while #trips < 24 do
      local half = #trips % 3 == 0 and random(20, 60) or random(85, 115)
      local side = #trips % 2 == 0 and 1 or -1
      local from = agent:nearest({ -side * half, -8, random(-36, 36) }, 16)
      local to = agent:nearest({ side * half, -8, random(-36, 36) }, 16)
      trips[#trips + 1] = agent:reachable(from, to) and { from, to } or nil
    end
    world:close()
  end)

  local function outlines(agent)
    local all = {}
    for i, trip in ipairs(trips) do
      local path, reason = agent:find(trip[1], trip[2])
      if path and math.abs(trip[1].x - trip[2].x) >= 170 then
        assert.equal("superclusters", core.path_level(path))
      end
      all[i] = outline(path, reason)
    end
    return all
  end

  it("is answered by the highest level of the hierarchy that its length repays", function()
    local world, agent = support.meadow(200, 40)
    local function level(who, x, options)
      return core.path_level(who:find({ 1, 1, 20 }, { x, 1, 24 }, options))
    end
    assert.equal("cells", level(agent, 12))
    assert.equal("clusters", level(agent, 90))
    assert.equal("superclusters", level(agent, 199))
    assert.equal("cells", level(agent, 199, { exact = true }))
    world:fill({ 0, 1, 0 }, { 200, 15, 40 }, "air")
    assert.equal("boxes", level(world:agent({ can = { "fly" } }), 199))
  end)

  it("can be followed, and is nearly the cheapest #one_thread", function()
    local _, agent = land()
    local cost, cheapest, on_superclusters = 0, 0, 0
    for _, trip in ipairs(trips) do
      local path = agent:find(trip[1], trip[2])
      assert_followable(agent, path, trip[1], trip[2])
      on_superclusters = on_superclusters + (core.path_level(path) == "superclusters" and 1 or 0)
      assert.near(path.cost, agent:estimate(trip[1], trip[2]), 0.05 * path.cost)
      cost, cheapest = cost + path.cost, cheapest + agent:find(trip[1], trip[2], { exact = true }).cost
    end
    assert.is_true(on_superclusters >= #trips / 2)
    assert.is_true(cost >= cheapest and cost < 1.05 * cheapest)
  end)

  it("is the same with limits that do not bind #one_thread", function()
    local _, agent = land()
    local around = { { MIN[1] - 64, BOTTOM - 64, MIN[3] - 64 }, { MAX[1] + 64, TOP + 64, MAX[3] + 64 } }
    for _, trip in ipairs(trips) do
      local plain = agent:find(trip[1], trip[2])
      for _, options in ipairs({ { max_cost = 2 * plain.cost }, { max_work = 1e6 }, { within = around } }) do
        assert.equal(outline(plain), outline(agent:find(trip[1], trip[2], options)))
      end
      local partial = agent:find(trip[1], trip[2], { partial = true, max_cost = 2 * plain.cost })
      assert.is_false(partial.partial)
      assert.not_equal("cells", core.path_level(partial))
      assert.is_true(partial.cost < 1.1 * plain.cost)
    end
  end)

  it("keeps to limits that bind #one_thread", function()
    local _, agent = land()
    local narrow, on_superclusters = { { MIN[1], BOTTOM - 24, -48 }, { MAX[1], TOP + 24, 21 } }, 0
    for _, trip in ipairs(trips) do
      local from, to = trip[1], trip[2]
      local cheapest = agent:find(from, to, { exact = true }).cost
      assert.is_true(agent:find(from, to, { max_cost = cheapest + 0.01 }).cost <= cheapest + 0.01)
      assert.same({ nil, "limit", "max_cost" }, { agent:find(from, to, { max_cost = 0.6 * cheapest }) })

      local path, best =
        agent:find(from, to, { within = narrow }), agent:find(from, to, { within = narrow, exact = true })
      assert.equal(best == nil, path == nil)
      for i = 2, path and #path or 0 do
        assert.is_true(select(3, path:step(i)) <= narrow[2][3])
      end
      on_superclusters = on_superclusters + (path and core.path_level(path) == "superclusters" and 1 or 0)
    end
    assert.is_true(on_superclusters > 0)
  end)

  it("ends as close to a sealed goal as an exact search does, whether or not that is known beforehand", function()
    local world, agent = land()
    local from, to = trips[3][1], trips[3][2]
    world:fill({ to.x - 3, BOTTOM, to.z - 3 }, { to.x + 3, TOP, to.z + 3 }, "void")
    world:set({ to.x, to.y - 1, to.z }, "rock")
    world:fill(to, { to.x, to.y + 1, to.z }, "air")
    local function gap(path)
      local x, y, z = path:step(#path)
      return (x - to.x) ^ 2 + (y - to.y) ^ 2 + (z - to.z) ^ 2
    end
    local path, reason = agent:find(from, to, { partial = true })
    assert.equal("unreachable", reason)
    assert.equal(gap(agent:find(from, to, { partial = true, exact = true })), gap(path))
    agent:prepare(MIN, MAX)
    assert.equal(outline(path), outline(agent:find(from, to, { partial = true })))
  end)

  it("is the same whatever was asked before, in plain C, with a loader, under a budget and as a job", function()
    local source, agent = land()
    local expected = outlines(agent)
    assert.same(expected, outlines(agent))
    local _, backwards = land({ portable = true })
    for i = #trips, 1, -1 do
      assert.equal(expected[i], outline(backwards:find(trips[i][1], trips[i][2])))
    end
    local function load(world, min, max)
      world:set_area(min, max, source:get_area(min, max))
    end
    assert.same(expected, outlines(support.world({ load = load, memory = 2 ^ 19 }):agent()))
    for threads = 0, 2, 2 do
      local world, worker = land({ threads = threads })
      local jobs = {}
      for i, trip in ipairs(trips) do
        jobs[i] = worker:request(trip[1], trip[2])
      end
      support.finish(world)
      for i, job in ipairs(jobs) do
        assert.equal(expected[i], outline(job:result()))
      end
      world:close()
    end
  end)

  it("is that of a fresh world after edits on and beside it, and after they are undone", function()
    local random = new_random(3)
    for threads = 0, 2, 2 do
      local world, agent = land({ threads = threads })
      local before, undo = outlines(agent), {}
      for round = 1, 3 do
        for _, trip in ipairs(trips) do
          local path = agent:find(trip[1], trip[2])
          local x, y, z = path:step(random(5, #path - 5))
          local spot = { x, y - random(0, 1), z + (round - 1) * random(-9, 9) }
          agent:request(trip[2], trip[1])
          world:update(0.05)
          undo[#undo + 1] = { spot, world:get(spot) }
          world:set(spot, world:get(spot) == "air" and "rock" or "air")
        end
        support.finish(world)
        local copy = support.world({ background = "void" })
        copy:set_area(MIN, MAX, world:get_area(MIN, MAX))
        assert.same(outlines(copy:agent()), outlines(agent))
        copy:close()
      end
      assert.not_same(before, outlines(agent))
      for i = #undo, 1, -1 do
        world:set(undo[i][1], undo[i][2])
      end
      assert.same(before, outlines(agent))
      world:close()
    end
  end)

  it("ends in any small region on the border of a sector that can be reached #one_thread", function()
    local _, agent = land()
    local from, small_regions = trips[3][1], 0
    for _, x in ipairs({ 63, 64, 95, 96 }) do
      for z = MIN[3], MAX[3] do
        for y = BOTTOM, 12 do
          local to = { x = x, y = y, z = z }
          local region = #(agent:moves(to) or {}) > 0 and agent:region_at(to)
          if region and region.size < 32 and agent:reachable(from, to) then
            local path = assert(agent:find(from, to))
            assert_followable(agent, path, from, to)
            assert.equal("superclusters", core.path_level(path))
            small_regions = small_regions + 1
          end
        end
      end
    end
    assert(from.x <= -100 and small_regions >= 5, small_regions .. " small regions, from x = " .. from.x)
  end)

  it("reaches the nearer of several goals, of any kind #one_thread", function()
    local _, agent = land()
    local from, far, farther = trips[3][1], { 85, -8, 20 }, { 115, -8, -20 }
    local goals = { vp.goal.near(farther, 12), vp.goal.near(far, 12) }
    local path, exact = agent:find(from, vp.goal.any(goals)), agent:find(from, vp.goal.any(goals), { exact = true })
    assert.same({ 2, 2 }, { path.goal, exact.goal })
    assert.equal("superclusters", core.path_level(path))
    assert.is_true(path.cost < 1.06 * exact.cost)
  end)

  it("reaches the nearest goal by path, also when another looks nearer", function()
    local world, agent = support.meadow(260, 60)
    local from, ahead, behind = { 130, 1, 30 }, { 230, 1, 30 }, { 22, 1, 30 }
    support.wall(world, 215, 6, 60)
    for _, goals in ipairs({ { ahead, behind }, { behind, ahead } }) do
      local path = agent:find(from, vp.goal.any(goals))
      assert.equal(behind, goals[path.goal])
      assert.is_true(path.cost < 110 and agent:find(from, ahead, { exact = true }).cost > 115)
    end
  end)

  it("is found over ground of any price, and takes a link on the way #one_thread", function()
    for _, cost in ipairs({ 1, 12, 90, 300 }) do
      local world, agent = support.meadow(200, 40)
      world:zone({ 64, 0, 0 }, { 130, 4, 40 }, { cost = cost })
      support.wall(world, 100, 0, 37)
      local from, to = { x = 1, y = 1, z = 3 }, { x = 199, y = 1, z = 5 }
      local path = agent:find(from, to)
      assert_followable(agent, path, from, to)
      assert.equal("superclusters", core.path_level(path))
      assert.is_true(path.cost < 1.05 * agent:find(from, to, { exact = true }).cost)
      world:link({ 60, 1, 3 }, { 140, 1, 5 }, { cost = 1 })
      assert.is_true(agent:find(from, to).cost < 125)
    end
  end)

  it("crosses a sector with more portals, or more edges, than a supercluster can have #one_thread", function()
    for _, top in ipairs({ 9, 42 }) do
      local world = support.world({ background = "void" })
      world:fill({ 0, 0, 0 }, { 200, 46, 95 }, "air")
      for floor = 0, top, 3 do
        world:fill({ 0, floor, 0 }, { 200, floor, 95 }, "rock")
      end
      for floor = 0, top - 3, 3 do -- stairs to the next floor, all in one sector
        local x = 98 + floor % 6 * 3
        world:fill({ x, floor + 3, 40 }, { x + 2, floor + 3, 40 }, "air")
        world:set({ x + 1, floor + 1, 40 }, "rock")
        world:fill({ x + 2, floor + 1, 40 }, { x + 2, floor + 2, 40 }, "rock")
      end
      local agent, from, to = world:agent(), { x = 1, y = 1, z = 45 }, { x = 199, y = top + 1, z = 45 }
      assert_followable(agent, assert(agent:find(from, to)), from, to)
    end
  end)
end)
