local new_random = require("spec.formats.random")
local support = require("spec.formats.support")
local tiles = require("voxelpath.formats.tiles")
local vp = require("voxelpath")

local raises = support.raises

local function crosses(map, can, world)
  local agent = (world or map.world):agent({ can = can or { "walk" } })
  return agent:find(map:position(0, 0), map:position(map.width - 1, map.depth - 1))
end

describe("a tile map", function()
  it("is walked up to the steepest slope, at the real heights", function()
    local map = tiles.new({ heights = { { 10, 11, 12.5, 11 } }, tile_size = 2, max_slope = 0.75 })
    local path = assert(crosses(map))
    assert.equal(3, path.cost)
    assert.same({ 4, 12.5, 0 }, { path:position(3) })
    assert.is_nil(crosses(tiles.new({ heights = { { 0, 1 } }, max_slope = 0.75 })))
    assert.is_nil(crosses(tiles.new({ heights = { { 1, 0 } }, max_slope = 0.75 })))
    assert.is_truthy(crosses(tiles.new({ heights = { { 0, 0.3, 0.6, 0.9 } }, max_slope = 0.3 })))
    assert.is_truthy(crosses(tiles.new({ heights = { { 0, 2.5, -0.5 } }, max_slope = 3 })))
  end)

  it("lets only swimmers through water, however shallow", function()
    for _, bed in ipairs({ 4.29, 3, -20 }) do
      local map = tiles.new({ heights = { { 4.6, bed, bed, 4.3 } }, water_level = 4.3, max_slope = 0.5 })
      assert.is_nil(crosses(map))
      assert.is_truthy(crosses(map, { "walk", "swim" }))
      map:set_walkable(2, 0, false)
      assert.is_nil(crosses(map, { "walk", "swim", "dive" }))
    end
    assert.is_nil(crosses(tiles.new({ heights = { { 0, -1, 2 } }, water_level = 0 }), { "walk", "swim" }))
  end)

  it("takes a walkability map, and single tiles later", function()
    local map = tiles.new({ heights = { { 0, 0.5, 0 } }, walkable = { { true, false, true } }, max_slope = 2 })
    assert.is_false(map:walkable(1, 0))
    assert.is_nil(crosses(map))
    map:set_walkable(1, 0, true)
    local path = assert(crosses(map))
    assert.same({ 1, 0.5, 0 }, { path:position(2) })
    map:set_walkable(1, 0, false)
    assert.is_false((path:valid()))
  end)

  it("has the cells of a new map after its heights are edited, and calls no tile under water walkable", function()
    local random, heights = new_random(5), {}
    for i = 1, 36 do
      heights[i] = 4
    end
    local options = { heights = heights, width = 6, depth = 6, water_level = 1, height_scale = 0.5, tile_size = 2 }
    local map = tiles.new(options)
    for _ = 1, 80 do
      local x, z, height = random(0, 5), random(0, 5), random(-200, 200) / 8
      heights[1 + x + 6 * z] = height
      map:set_height(x, z, height)
      assert.equal(height >= 2, map:walkable(x, z))
    end
    local fresh = tiles.new(options)
    for i = 0, 35 do
      local x, z = i % 6, math.floor(i / 6)
      assert.same(fresh:position(x, z), map:position(x, z))
      for y = math.floor(heights[i + 1] / 2) - 2, 20 do
        assert.equal(fresh.world:get({ 2 * x, y, 2 * z }), map.world:get({ 2 * x, y, 2 * z }))
      end
    end
    raises("the height at tile 1, 2", map.set_height, map, 1, 2, "high")
  end)

  it("sends the rest of a straight ramp from any step as its end alone", function()
    local map = tiles.new({
      width = 40,
      depth = 1,
      heights = function(x)
        return 0.4 * x
      end,
    })
    local path, wire = assert(crosses(map)), require("voxelpath.formats.wire")
    local points = path:collapse({ axes = "xz" })
    local function rest(from)
      return wire.unpack_rest(wire.pack_rest(points, true, { axes = "xz", from = from }), { axes = "xz" }).points
    end
    assert.same({ { x = 0, z = 0 }, { x = 39, z = 0 } }, rest(1))
    assert.same({ { { x = 39, z = 0 } }, { { x = 39, z = 0 } }, {} }, { rest(3), rest(40), rest(41) })
    raises("from 1 to 41", wire.pack_rest, points, true, { from = 42 })
  end)

  it("takes its maps as rows, a list, bytes or a function", function()
    local function height(x, z)
      return 2 * x + 4 * z
    end
    for _, heights in ipairs({ { { 0, 2 }, { 4, 6 } }, { 0, 2, 4, 6 }, "\0\2\4\6", height }) do
      local map = tiles.new({ heights = heights, walkable = "\1\0\1\1", width = 2, depth = 2, height_scale = 0.25 })
      assert.same({ 0, 1, 1 }, { assert(crosses(map)):position(2) })
    end
  end)

  it("reads walkable as text, in one run or a line for each row", function()
    for _, text in ipairs({ "101110", ".#...#", ".#.\n..#\n", "101\r\n110", "  .#. \n \n\t..#\n  " }) do
      local map, read = tiles.new({ heights = { { 0, 0, 0 }, { 0, 0, 0 } }, walkable = text }), {}
      for i = 0, 5 do
        read[i + 1] = map:walkable(i % 3, math.floor(i / 3))
      end
      assert.same({ true, false, true, true, true, false }, read)
    end
    local flat = { { 0, 0 }, { 0, 0 } }
    assert.is_true(tiles.new({ heights = flat, walkable = "0#\0\255" }):walkable(0, 0), "bytes stay bytes")
    raises("walkable is text that holds '@'", tiles.new, { heights = flat, walkable = "..@." })
    raises("3 tiles in row 1, but the width is 2", tiles.new, { heights = flat, walkable = "..#\n." })
  end)

  it("reads rows and lists that are indexed from 0", function()
    local expected = tiles.new({ heights = { { 1, 2, 3 }, { 4, 5, 6 } }, walkable = "011111" }).world:serialize()
    local walkable = { [0] = { [0] = false, true, true }, { [0] = true, true, true } }
    for _, options in ipairs({
      { heights = { [0] = { [0] = 1, 2, 3 }, { [0] = 4, 5, 6 } }, walkable = walkable },
      { heights = { [0] = { 1, 2, 3 }, { 4, 5, 6 } }, walkable = { [0] = 0, 1, 1, 1, 1, 1 } },
      { heights = { { [0] = 1, 2, 3 }, { [0] = 4, 5, 6 } }, walkable = walkable },
      { heights = { [0] = 1, 2, 3, 4, 5, 6 }, width = 3, depth = 2, walkable = walkable },
    }) do
      assert.equal(expected, tiles.new(options).world:serialize())
    end
    raises("see row 1", tiles.new, { heights = { [0] = { [0] = 1, 2 }, { [0] = 1 } } })
    raises("heights has a value at the index -1", tiles.new, { heights = { { [-1] = 0, [0] = 0, 0 } } })
  end)

  it("keeps its slope when its world is saved", function()
    local map = tiles.new({ heights = { { 0, 0.5, 1.5 } }, max_slope = 0.5 })
    local copy = assert(vp.deserialize(map.world:serialize()))
    assert.is_nil(crosses(map, { "walk" }, copy))
    assert.is_truthy(copy:agent({}):find(map:position(0, 0), map:position(1, 0)))
  end)

  it("agrees with a flood fill over random tiles", function()
    local random, size, heights, walkable = new_random(3), 24, {}, {}
    for i = 1, size * size do
      heights[i], walkable[i] = random(-3, 22) / 16, random(1, 10) > 1
    end
    local start = 1 + 12 + size * 12
    heights[start], walkable[start] = 0.625, true
    local reached = {}
    local function flood(x, z, from)
      local i = 1 + x + size * z
      local inside = math.min(x, z) >= 0 and math.max(x, z) < size
      if inside and not reached[i] and walkable[i] and heights[i] >= 0 and math.abs(heights[i] - from) <= 0.625 then
        reached[i] = true
        for _, by in ipairs({ { 1, 0 }, { -1, 0 }, { 0, 1 }, { 0, -1 } }) do
          flood(x + by[1], z + by[2], heights[i])
        end
      end
    end
    flood(12, 12, heights[start])
    local map = tiles.new({
      heights = heights,
      walkable = walkable,
      width = size,
      depth = size,
      max_slope = 0.625,
      water_level = 0,
    })
    local agent, count = map.world:agent({ can = { "walk" } }), 0
    for i = 1, size * size do
      local goal = map:position((i - 1) % size, math.floor((i - 1) / size))
      assert.equal(reached[i] or false, (agent:reachable(map:position(12, 12), goal)))
      count = count + (reached[i] and 1 or 0)
    end
    assert.is_true(count > 50 and count < size * size - 50)
  end)

  it("raises for misuse", function()
    local flat = { { 0, 0 } }
    raises("heights must be", tiles.new, {})
    raises("see row 2", tiles.new, { heights = { { 0, 0 }, { 0 } } })
    raises("width must be a whole number", tiles.new, { heights = "\0" })
    raises("map_side", tiles.new, { heights = math.max, width = 1e9, depth = 1e9 })
    raises("tile_cells", tiles.new, { heights = math.max, width = 100, depth = 100, height_scale = 1e5 })
    raises("tile_cells", tiles.new, { heights = math.max, width = 16, depth = 16, water_level = 1e7 })
    raises("walkable has 1 values", tiles.new, { heights = flat, walkable = { true } })
    raises("walkable at tile 1, 0", tiles.new, { heights = flat, walkable = { true, "no" } })
    raises("heights at tile 1, 0", tiles.new, { heights = { { 0, 0 / 0 } } })
    raises("max_slope must be", tiles.new, { heights = flat, max_slope = -1 })
    raises("give tile_size", tiles.new, { heights = flat, world = { cell_size = 2 } })
    local map = tiles.new({ heights = flat })
    raises("x must be a whole number from 0 to 1", map.set_walkable, map, 2, 0, true)
  end)
end)
