-- An edit costs what it changes, and a budget evicts what is not in use.
local core = require("voxelpath.core")
local new_random = require("spec.formats.random")
local support = require("spec.api.support")

--- Flat rock below y = 8, which notes the chunks that are loaded.
local function streamed(options)
  local loaded = {}
  options.load = function(world, min, max)
    loaded[#loaded + 1] = ("%d %d %d"):format(min.x, min.y, min.z)
    world:fill(min, max, min.y < 0 and "rock" or "air")
    if min.y == 0 then
      world:fill(min, { max.x, 7, max.z }, "rock")
    end
  end
  local world = support.world(options)
  return world, world:agent(), loaded
end

local builds_during = support.builds_during

local function outline(path)
  local words = { path and path.cost or "none" }
  for i = 1, path and #path or 0 do
    words[i + 1] = table.concat({ path:step(i) }, " ")
  end
  return table.concat(words, ", ")
end

describe("a patched tile", function()
  it("gives the paths of a world that began with its edits, among cubes, shapes and prices", function()
    local materials = { "rock", "air", "air", "snow", "mud" }
    local function new_world()
      local world = support.world({ background = "void" })
      world:material("snow", { solid = true, dig = 0.5, boxes = { { -0.5, -0.5, -0.5, 0.5, -0.25, 0.5 } } })
      world:material("mud", { solid = true, dig = 1, cost = 2 })
      world:fill({ 0, 0, 0 }, { 47, 23, 31 }, "air")
      world:fill({ 0, 0, 0 }, { 47, 14, 31 }, "rock")
      return world
    end

    for _, can in ipairs({ { "walk", "fall" }, { "walk", "fall", "dig" }, { "fly" } }) do
      local random, edits, world = new_random(3), {}, new_world()
      local agent, found = world:agent({ can = can }), nil
      for i = 1, 150 do
        edits[i] = { { random(4, 43), random(13, 16), random(8, 23) }, materials[random(1, #materials)] }
        world:set(edits[i][1], edits[i][2])
        found = agent:find({ 1, 15, 14 }, { 46, 15, 17 })
      end

      local fresh = new_world()
      for _, edit in ipairs(edits) do
        fresh:set(edit[1], edit[2])
      end
      assert.equal(outline(assert(fresh:agent({ can = can }):find({ 1, 15, 14 }, { 46, 15, 17 }))), outline(found))
    end
  end)
end)

describe("a world over its budget", function()
  local BUDGET = 6 * 2 ^ 20

  local function roam(agent, first, last)
    for row = first, last do
      assert(agent:find({ 0, 8, 1000 + 48 * row }, { 150, 8, 1000 + 48 * row }))
    end
  end

  --- Takes a long trip between every few others, until its cells have been evicted.
  local function commute()
    local world, agent, loaded = streamed({ memory = BUDGET })
    local function trip()
      return assert(agent:find({ 0, 8, 8 }, { 300, 8, 8 }))
    end
    assert.equal("superclusters", core.path_level(trip()))
    local late_builds = 0
    for round = 0, 59 do
      roam(agent, 4 * round, 4 * round + 3)
      -- Paths count against the budget until they are collected, and when that is depends on the other specs.
      collectgarbage()
      local builds = builds_during(world, trip)
      late_builds = late_builds + (round >= 40 and builds or 0)
    end
    assert.is_true(world:stats().memory <= BUDGET)
    return world, loaded, trip, late_builds
  end

  it("keeps the tiles of a trip that is still being made, although only its superclusters are read", function()
    assert.equal(0, (select(4, commute())))
  end)

  it("builds nothing when evicted cells are loaded again", function()
    local world, loaded, trip = commute()
    local before = #loaded
    for x = 0, 300, 16 do
      world:raycast({ x, 10, 8 }, { x, 5, 8 })
    end
    assert.is_true(#loaded > before + 10)
    assert.equal(0, builds_during(world, trip))
  end)

  it("reads only the chunk of an edit to patch its tile", function()
    local world, loaded, trip = commute()
    local before = #loaded
    world:set({ 152, 8, 3 }, "rock")
    assert.equal(1, builds_during(world, trip))
    assert.same({ "144 0 0" }, { (table.unpack or unpack)(loaded, before + 1) })
  end)
end)
