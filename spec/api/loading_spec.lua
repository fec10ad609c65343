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

describe("a hazard in a chunk that no move reads", function()
  --- The same cells twice: all in memory, and behind a loader. The third result lists the corners that were loaded.
  local function loaded_and_streamed(boxes)
    local loaded, corners = support.world({ background = "rock" }), {}
    for _, box in ipairs(boxes) do
      loaded:fill(box[1], box[2], box[3])
    end
    local streamed = support.world({
      load = function(world, min, max)
        corners[#corners + 1] = ("%d,%d,%d"):format(min.x, min.y, min.z)
        world:set_area(min, max, loaded:get_area(min, max))
      end,
    })
    return loaded, streamed, corners
  end

  local function corridor(x, y, lava_x, lava_y)
    return { { { x, y, 5 }, { x, y + 1, 10 }, "air" }, { { lava_x, lava_y, 5 }, { lava_x, lava_y, 10 }, "lava" } }
  end

  local QUESTIONS = {
    function(agent, from, to)
      return agent:find(from, to).cost
    end,
    function(agent, from, to)
      return agent:find(from, to, { exact = true }).cost
    end,
    function(agent, from, to)
      return agent:field(to):cost(from)
    end,
  }

  it("makes the moves within hazard_margin dearer, beside it, above it and below it", function()
    for _, can in ipairs({ { "walk" }, { "walk", "dig" }, { "fly" } }) do
      for _, at in ipairs({ { 12, 6, 16, 6 }, { 3, 6, -1, 6 }, { 8, 11, 8, 16 }, { 8, 3, 8, -1 } }) do
        for _, ask in ipairs(QUESTIONS) do
          local loaded, streamed = loaded_and_streamed(corridor(at[1], at[2], at[3], at[4]))
          local from, to = { at[1], at[2], 5 }, { at[1], at[2], 10 }
          local careful = { can = can, hazard_margin = 4 }
          local cost = ask(loaded:agent(careful), from, to)
          assert.equal(4 * ask(loaded:agent({ can = can }), from, to), cost)
          assert.equal(cost, ask(streamed:agent(careful), from, to))
        end
      end
    end
  end)

  it("counts from where a fall ends", function()
    local loaded, streamed = loaded_and_streamed({
      { { 7, 9, 8 }, { 7, 10, 8 }, "air" },
      { { 8, 3, 8 }, { 8, 10, 8 }, "air" },
      { { 8, -1, 8 }, { 8, -1, 8 }, "lava" },
    })
    local function cost(world, margin)
      return world:agent({ fall = 6, hazard_margin = margin }):moves({ 7, 9, 8 })[1].cost
    end
    assert.equal(4 * cost(loaded, 3), cost(loaded, 4))
    assert.equal(cost(loaded, 4), cost(streamed, 4))
  end)

  it("is not loaded if it is beyond the margin", function()
    local _, streamed, corners = loaded_and_streamed(corridor(8, 6, 16, 6))
    assert.equal(5, streamed:agent({ hazard_margin = 4 }):find({ 8, 6, 5 }, { 8, 6, 10 }).cost)
    assert.same({ "0,0,0" }, corners)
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
