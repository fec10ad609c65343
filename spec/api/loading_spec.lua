local core = require("voxelpath.core")
local support = require("spec.api.support")
local vp = require("voxelpath")

local SWIMMER = { can = { "walk", "fall", "swim" } }

describe("a search that meets a missing chunk", function()
  it("goes on from there, and is not made again", function()
    local world = support.world({ load = support.plain })
    local agent, search, made = world:agent(), core.search, 0
    finally(function()
      core.search = search
    end)
    core.search = function(...)
      made = made + 1
      return search(...)
    end
    assert.equal(60, agent:find({ 0, 0, 0 }, { 60, 0, 0 }).cost)
    assert.equal(60, agent:find({ 0, 0, 200 }, { 60, 0, 200 }, { exact = true }).cost)
    assert.equal(0, made)
  end)
end)

describe("a streamed world", function()
  it("begins no round while no chunk is declined", function()
    local world = support.world({ load = support.plain })
    local agent, next_round, rounds = world:agent(), core.next_round, 0
    agent:find({ 0, 0, 0 }, { 5, 0, 0 })
    finally(function()
      core.next_round = next_round
    end)
    core.next_round = function(handle)
      rounds = rounds + 1
      return next_round(handle)
    end
    for _ = 1, 10 do
      world:set({ 2, 3, 2 }, world:get({ 2, -1, 2 }))
      agent:find({ 0, 0, 0 }, { 5, 0, 0 })
    end
    assert.is_true(rounds <= 1)
  end)
end)

for _, portable in ipairs({ false, true }) do
  describe(portable and "set_area without SIMD" or "set_area with SIMD", function()
    it("finds a value that occurs once, whatever it is and wherever it lies", function()
      local world = vp.world({ materials = { stone = { solid = true } }, portable = portable })
      local length, min, max = 77, { 0, 0, 0 }, { 76, 0, 0 }
      for value = 0, 255 do
        local common, x = (value + 128) % 256, value % length
        local filler = string.char(common)
        local data = filler:rep(x) .. string.char(value) .. filler:rep(length - x - 1)
        support.raises(
          ("palette[%d] is nil"):format(value),
          world.set_area,
          world,
          min,
          max,
          data,
          { [common] = "air" }
        )
        world:set_area(min, max, data, { [common] = "air", [value] = "stone" })
        assert.same({ "stone", "air" }, { world:get({ x, 0, 0 }), world:get({ (x + 1) % length, 0, 0 }) })
      end
    end)
  end)
end

describe("moves that need what no palette nearby has", function()
  local function cliff(options)
    options.materials = { stone = { solid = true }, water = { liquid = true } }
    return vp.world(options)
  end

  it("come back when an edit puts it at any depth, on either side of a chunk's border", function()
    for _, x in ipairs({ 7, 15 }) do
      local world = cliff({})
      local swimmer = world:agent(SWIMMER)
      world:set({ x, 69, 15 }, "stone")
      for y = 69, 6, -1 do
        local from, pool = { x, 70, 15 }, { x + 1, y, 15 }
        assert.same({}, swimmer:moves(from))
        world:set(pool, "water")
        assert.is_true(swimmer:reachable(from, pool, { snap = false }))
        world:unload({ x + 1, 0, 15 }, { x + 1, 69, 15 })
        world:set({ x, 69, 15 }, "stone")
      end
    end
  end)

  it("ask for the chunks that might have it", function()
    local world = cliff({
      load = function(world, min, max)
        world:fill(min, max, max.y < 32 and "water" or "air")
      end,
    })
    world:set({ 15, 69, 15 }, "stone")
    local path = world:agent(SWIMMER):find({ 15, 70, 15 }, { 16, 31, 15 }, { exact = true })
    assert.equal(2, #path)
  end)

  it("are told apart for more tags than there are ingredients", function()
    local world, tags = vp.world(), 40
    for i = 1, tags do
      world:material("rail" .. i, {})
      world:region_type("on_rail" .. i, {
        requires = "walk",
        where = { cell = "rail" .. i },
        moves = { { by = { 1, 0, 0 }, into = "any", cost = i } },
      })
    end
    local agent = world:agent()
    for i = 1, tags do
      world:fill({ 15, 0, 64 * i }, { 16, 0, 64 * i }, "rail" .. i)
      assert.equal(i, agent:find({ 15, 0, 64 * i }, { 16, 0, 64 * i }, { exact = true }).cost)
    end
  end)
end)
