-- Whole chunks of many materials, and terrain so varied that no two cells have the same moves.
local Random = require("spec.reference.random")
local support = require("spec.api.support")
local vp = require("voxelpath")

local function bytes_of(count, value_at)
  local bytes = {}
  for i = 1, count do
    bytes[i] = string.char(value_at(i))
  end
  return table.concat(bytes)
end

-- Materials m0 to m255, of which every third is solid.
local function many_materials(portable)
  local materials, palette = {}, {}
  for value = 0, 255 do
    palette[value] = "m" .. value
    materials[palette[value]] = { solid = value % 3 == 0 }
  end
  return vp.world({ materials = materials, background = "void", portable = portable }), palette
end

-- Goes to any open neighbour, whatever lies between.
local function ghost(world)
  local moves = {}
  for dy = -1, 1 do
    moves[#moves + 1] = { by = { 1, dy, 0 }, turns = true, cost = 2 }
    moves[#moves + 1] = { by = { 1, dy, 1 }, turns = true, cost = 2 }
    moves[#moves + 1] = dy ~= 0 and { by = { 0, dy, 0 }, cost = 1 } or nil
  end
  for _, move in ipairs(moves) do
    move.when = {}
  end
  world:region_type("ghost", { where = { body = "open" }, moves = moves })
  return world:agent({ can = "ghost", height = 1 })
end

local function assert_moves(agent, pos, is_open)
  local wanted, found = {}, {}
  for i = 0, 26 do
    local x, y, z = pos[1] + i % 3 - 1, pos[2] + math.floor(i / 3) % 3 - 1, pos[3] + math.floor(i / 9) - 1
    wanted[("%d,%d,%d"):format(x, y, z)] = i ~= 13 and is_open(x, y, z) or nil
  end
  local moves = agent:moves(pos)
  for _, move in ipairs(moves or {}) do
    found[("%d,%d,%d"):format(move.x, move.y, move.z)] = true
  end
  assert.same(is_open(pos[1], pos[2], pos[3]) and wanted or nil, moves and found)
end

-- Fills a box from the origin with bytes, and checks a ghost's moves in it.
local function assert_haunts(world, palette, size, data, random)
  local function is_open(x, y, z)
    local inside = math.min(x, y, z) >= 0 and x < size[1] and y < size[2] and z < size[3]
    return inside and data:byte(1 + x + size[1] * (y + size[2] * z)) % 3 ~= 0
  end
  local max = { size[1] - 1, size[2] - 1, size[3] - 1 }
  world:set_area({ 0, 0, 0 }, max, data, palette)
  local agent = ghost(world)
  agent:prepare({ 0, 0, 0 }, max)
  for _ = 1, 600 do
    assert_moves(agent, { random:int(0, max[1]), random:int(0, max[2]), random:int(0, max[3]) }, is_open)
  end
end

for _, portable in ipairs({ false, true }) do
  describe(portable and "without SIMD," or "with SIMD,", function()
    it("a string of whole chunks keeps every cell, for any number of values", function()
      local random = Random.new(1)
      for _, values in ipairs({ 1, 2, 3, 17, 129, 255, 256 }) do
        local world, palette = many_materials(portable)
        local data = bytes_of(32 * 16 * 16, function()
          return 256 - random:int(1, values)
        end)
        world:set_area({ -16, 0, 16 }, { 15, 15, 31 }, data, palette)
        local cells, names = world:get_area({ -16, 0, 16 }, { 15, 15, 31 })
        assert.equal(
          data,
          bytes_of(#cells, function(i)
            return tonumber(names[cells[i]]:sub(2))
          end)
        )
      end
    end)

    it("a chunk is told from a uniform one by its last cell, and values may share a material", function()
      local world = support.world({ portable = portable })
      world:set_area({ 0, 0, 0 }, { 15, 15, 15 }, ("\1"):rep(4095) .. "\2", { "rock", "water" })
      assert.same({ "rock", "water" }, { world:get({ 14, 15, 15 }), world:get({ 15, 15, 15 }) })
      world:set_area({ 0, 0, 0 }, { 15, 15, 15 }, ("\1\2"):rep(2048), { "ice", "ice" })
      assert.same({ "ice", "ice" }, { world:get({ 14, 15, 15 }), world:get({ 15, 15, 15 }) })
    end)

    it("a gap in the palette is refused only if the data has that value, however late", function()
      local world, palette = support.world({ portable = portable }), { "rock", [3] = "dirt" }
      local good = ("\1\3"):rep(4095)
      support.raises("palette[2] is nil", world.set_area, world, { 0, 0, 0 }, { 31, 15, 15 }, good .. "\1\2", palette)
      assert.is_nil(world:bounds())
      world:set_area({ 0, 0, 0 }, { 31, 15, 15 }, good .. "\1\3", palette)
      assert.equal("dirt", world:get({ 31, 15, 15 }))
    end)

    it("moves are right in chunks of 256 materials", function()
      local random, world, palette = Random.new(2), many_materials(portable)
      local data = bytes_of(32 * 32 * 32, function()
        return random:int(0, 255)
      end)
      assert_haunts(world, palette, { 32, 32, 32 }, data, random)
    end)

    it("moves are right where there are more sets of them than tiles can share", function()
      local random, world, palette = Random.new(3), many_materials(portable)
      local data = bytes_of(64 * 32 * 32, function()
        return random:chance(0.28) and 1 or 0
      end)
      assert_haunts(world, palette, { 64, 32, 32 }, data, random)
    end)
  end)
end

describe("a material that is defined late", function()
  it("tells apart conditions that all earlier ones met alike", function()
    local world = vp.world({ materials = { rock = { solid = true } }, background = "void" })
    world:fill({ 0, 0, 0 }, { 8, 0, 0 }, "rock")
    world:fill({ 0, 1, 0 }, { 8, 2, 0 }, "air")
    local agent = world:agent()
    assert.equal(8, agent:find({ 0, 1, 0 }, { 8, 1, 0 }).cost)
    world:material("embers", { solid = true, hazard = true })
    world:set({ 4, 0, 0 }, "embers")
    assert.same({ nil, "unreachable" }, { agent:find({ 0, 1, 0 }, { 8, 1, 0 }) })
  end)
end)
