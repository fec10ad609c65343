local Random = require("spec.reference.random")
local grid = require("spec.reference.grid")
local support = require("spec.api.support")
local yards = require("spec.api.yards")

local IN_MEMORY = { load = false }

-- An endless plain, which counts the calls to its loader and its store.
local function counted(options)
  local calls, store = { count = 0 }, support.store()
  local function counting(call)
    return function(...)
      calls.count = calls.count + 1
      return call(...)
    end
  end
  options.load, options.store = counting(support.plain), store
  store.get, store.put = counting(store.get), counting(store.put)
  return support.world(options), calls
end

describe("a query with load = false", function()
  it("answers as a world does that has only the chunks in memory, whatever tiles are cached", function()
    local reasons = {}
    Random.rounds(3, function(random)
      local world, calls = counted({ memory = 2 ^ 30 })
      local copy, agent = support.world({ background = "unloaded" }), world:agent()
      for _ = 1, 30 do
        local x, z = random:int(0, 63), random:int(0, 60)
        world:fill({ x, 0, z }, { x, 2, z + 3 }, "rock")
      end
      agent:prepare({ 0, -1, 0 }, { 63, 1, 63 })
      local core = require("voxelpath.core")
      grid.each({ { -1, -2, -1 }, { 4, 1, 4 } }, function(x, y, z)
        local min, max = { 16 * x, 16 * y, 16 * z }, { 16 * x + 15, 16 * y + 15, 16 * z + 15 }
        local bytes = core.export(world._handle, min[1], min[2], min[3])
        if bytes and random:chance(0.15) then
          assert(core.release(world._handle, min[1], min[2], min[3], bytes))
        elseif bytes then
          copy:set_area(min, max, world:get_area(min, max))
        end
      end)
      local before = calls.count
      for _ = 1, 12 do
        local from, to = random:cell({ { 0, 0, 0 }, { 63, 0, 63 } }), random:cell({ { 0, 0, 0 }, { 63, 0, 63 } })
        local path, why = agent:find(from, to, IN_MEMORY)
        assert.equal(yards.text(copy:agent():find(from, to)), yards.text(path, why))
        assert.equal(copy:agent():reachable(from, to), (agent:reachable(from, to, IN_MEMORY)))
        reasons[why or "path"] = true
      end
      assert.equal(before, calls.count)
    end)
    assert.is_true(reasons.path and reasons.unloaded)
  end)

  it("loads nothing as a job or in a repair, and leaves the next query to load", function()
    local world, calls = counted({ threads = 2 })
    local agent = world:agent()
    world:pin({ 0, -16, 0 }, { 47, 15, 47 })
    local before = calls.count
    local path = assert(yards.by_job(agent, { 2, 0, 40 }, { 45, 0, 40 }, IN_MEMORY))
    local _, why, chunks = yards.by_job(agent, { 2, 0, 40 }, { 90, 0, 40 }, IN_MEMORY)
    assert.same({ "unloaded", 80 }, { why, chunks[1][1].x })
    world:fill({ 20, 0, 0 }, { 20, 3, 47 }, "rock")
    assert.equal("unloaded", select(2, path:repair()))
    assert.equal(before, calls.count)
    assert.is_truthy(agent:find({ 2, 0, 40 }, { 45, 0, 40 }))
    world:close()
  end)
end)

describe("a pin", function()
  it("keeps its box in memory under any budget, until it moves or goes", function()
    local world, calls = counted({ memory = 1 })
    local agent = world:agent()
    local function walks(x)
      return agent:reachable({ x + 4, 0, 4 }, { x + 28, 0, 12 }, IN_MEMORY) == true
    end
    world:set({ 8, 0, 8 }, "ice")
    assert.equal(1, world:stats().stored_chunks)
    local pin, other = world:pin({ 31, 15, 15 }, { 0, -16, 0 }), world:pin({ 0, -16, 0 }, { 31, 15, 15 })
    assert.same({ x = 0, y = -16, z = 0 }, pin.min)
    assert.is_true(world:trim())
    local before = calls.count
    assert.is_true(walks(0) and world:get({ 8, 0, 8 }) == "ice")
    assert.equal(before, calls.count)

    pin:move({ 160, -16, 0 }, { 191, 15, 15 })
    assert.is_true(walks(0) and walks(160) and pin.min.x == 160)
    assert.is_true(other:remove())
    assert.is_false(other:remove())
    assert.is_true(not walks(0) and walks(160))
    assert.same({ 4, 1 }, { world:stats().chunks, world:stats().stored_chunks })
    support.raises("the pin has been removed", other.move, other, pin.min, pin.max)
  end)

  it("is not made if its box is too large or the loader raises", function()
    local world = support.world({
      memory = 1,
      load = function(world, min, max)
        assert(min.x < 16, "no disk")
        support.plain(world, min, max)
      end,
    })
    support.raises("limit of 32768", world.pin, world, { 0, 0, 0 }, { 9000, 9000, 9000 })
    support.raises("no disk", world.pin, world, { 0, 0, 0 }, { 31, 0, 0 })
    world:trim()
    assert.equal(0, world:stats().chunks)
  end)
end)
