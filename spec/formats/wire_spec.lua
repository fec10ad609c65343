local new_random = require("spec.formats.random")
local support = require("spec.formats.support")
local vp = require("voxelpath")
local wire = require("voxelpath.formats.wire")

local refused, raises = support.refused, support.raises

local function hex(bytes)
  return (bytes:gsub(".", function(char)
    return ("%02x"):format(char:byte())
  end))
end

local function f32(value)
  return wire.pack_rest({ { value, 0, 0 } }, false):sub(9, 12)
end

describe("the wire format", function()
  local POINTS = { { x = 1, y = -2.5, z = 0 }, { x = 0.5, y = 3, z = 1024 } }

  it("lays a whole path out as id, count and points", function()
    local head = "0201000000000000" .. "0200000000000000"
    assert.equal(head .. "0000803f000020c000000000" .. "0000003f0000404000008044", hex(wire.pack(258, POINTS)))
    assert.equal(head .. "0000803f00000000" .. "0000003f00008044", hex(wire.pack(258, POINTS, { axes = "xz" })))
    assert.same({ id = 258, points = POINTS }, wire.unpack(wire.pack(258, POINTS)))
  end)

  it("lays a late joiner's path out with no id and an is-moving byte", function()
    local options = { axes = "xz", from = 2, position = { 2, 9, -1 } }
    local bytes = wire.pack_rest(POINTS, true, options)
    assert.equal("0200000000000000" .. "00000040000080bf" .. "0000003f00008044" .. "01", hex(bytes))
    local points = { { x = 2, z = -1 }, { x = 0.5, z = 1024 } }
    assert.same({ moving = true, points = points }, wire.unpack_rest(bytes, { axes = "xz" }))
    assert.same({ moving = false, points = {} }, wire.unpack_rest(wire.pack_rest(POINTS, false, { from = 3 })))
  end)

  it("sends where the feet are at each step of a path", function()
    local world = vp.world({ materials = { rock = { solid = true } } })
    world:fill({ 0, 0, 0 }, { 2, 0, 0 }, "rock")
    local path = world:agent({}):find({ 0, 1, 0 }, { 2, 1, 0 })
    local points = { { x = 1, y = 0.5, z = 0 }, { x = 2, y = 0.5, z = 0 } }
    assert.same(points, wire.unpack(wire.pack(1, path, { from = 2 })).points)
  end)

  it("rounds to the nearest f32, ties to even", function()
    for _, case in ipairs({
      { 0.1, "cdcccc3d" },
      { 2 ^ 24 + 1, "0000804b" },
      { 2 ^ 24 + 3, "0200804b" },
      { 2 - 2 ^ -25, "00000040" },
      { 2 ^ -149, "01000000" },
      { 2 ^ -150, "00000000" },
      { 2 ^ -126 - 2 ^ -151, "00008000" },
      { 2 ^ 128 - 2 ^ 104, "ffff7f7f" },
      { -1 / math.huge, "00000080" },
    }) do
      assert.equal(case[2], hex(f32(case[1])))
    end
  end)

  it("gives back the bytes of any finite f32", function()
    local random = new_random(1)
    for _ = 1, 3000 do
      local bytes = string.char(random(0, 255), random(0, 255), random(0, 255), random(0, 126) + 128 * random(0, 1))
      local message = wire.unpack_rest("\1\0\0\0\0\0\0\0" .. bytes:rep(3) .. "\0")
      assert.equal(hex(bytes), hex(f32(message.points[1].x)))
    end
  end)

  local has_ffi, ffi = pcall(require, "ffi")
  local native = string.pack
    or has_ffi and function(_, value)
      return ffi.string(ffi.new("float[1]", value), 4)
    end
  if native then
    it("rounds as the processor does", function()
      local random = new_random(2)
      for _ = 1, 3000 do
        local value = random(-2 ^ 26, 2 ^ 26) * 2 ^ random(-180, 100)
        assert.equal(hex(native("<f", value)), hex(f32(value)))
      end
    end)
  end

  it("keeps every digit of an id", function()
    for id, bytes in pairs({
      [2 ^ 53 - 1] = "ffffffffffff1f00",
      ["9007199254740992"] = "0000000000002000",
      ["9007199254740993"] = "0100000000002000",
      ["18446744073709551615"] = "ffffffffffffffff",
    }) do
      assert.equal(bytes, hex(wire.pack(id, {}):sub(1, 8)))
      assert.equal(id, wire.unpack(wire.pack(id, {})).id)
      assert.equal(id, wire.from_json(wire.to_json({}, { id = id })).id)
    end
    if math.maxinteger then
      assert.equal("9223372036854775807", wire.unpack(wire.pack(math.maxinteger, {})).id)
    end
    for _, id in ipairs({ -1, 1.5, 2 ^ 53, 0 / 0, math.huge, "18446744073709551616", "", "0x10", {} }) do
      raises("id must be a whole number", wire.pack, id, {})
    end
  end)

  it("refuses a message that is cut anywhere, or too long", function()
    for read, bytes in pairs({ unpack = wire.pack(7, POINTS), unpack_rest = wire.pack_rest(POINTS, true) }) do
      for length = 0, #bytes - 1 do
        refused("it is cut", wire[read](bytes:sub(1, length)))
      end
      refused("too long", wire[read](bytes .. "\0"))
      refused("2 points of 2 axes", wire[read](bytes, { axes = "xz" }))
      refused("more than max_points", wire[read](bytes, { max_points = 1 }))
    end
  end)

  it("refuses a huge count, a NaN and a bad is-moving byte", function()
    refused("wire_points", wire.unpack(("\255"):rep(16)))
    refused("y of point 1 is not finite", wire.unpack_rest("\1\0\0\0\0\0\0\0" .. "\0\0\0\0\0\0\192\127\0\0\0\0\1"))
    refused("is-moving byte is 2", wire.unpack_rest(("\0"):rep(8) .. "\2"))
  end)

  it("writes and reads JSON exactly", function()
    local text = wire.to_json(POINTS, { id = 3, moving = false })
    assert.equal('{"id":3,"moving":false,"points":[[1,-2.5,0],[0.5,3,1024]]}', text)
    assert.same({ id = 3, moving = false, points = POINTS }, wire.from_json(text))
    assert.equal('{"points":[]}', wire.to_json({}))
    local far, flat = { { x = 2 ^ 30 + 1 / 3, z = 0.1 } }, { axes = "xz" }
    assert.same(far, wire.from_json(wire.to_json(far, flat), flat).points)
  end)

  it("refuses JSON that is no path", function()
    refused("points must be a list", wire.from_json('{"points": {"x": 1}}'))
    refused("points[2] must be [x, y, z]", wire.from_json('{"points": [[1, 2, 3], [1, 2]]}'))
    refused("moving must be", wire.from_json('{"points": [], "moving": 1}'))
    refused("string of digits", wire.from_json('{"points": [], "id": 9007199254740993}'))
    refused("ends too soon", wire.from_json('{"points": ['))
  end)

  it("raises for misuse", function()
    raises("y of point 1", wire.pack, 1, { { x = 1, z = 1 } })
    raises("fits an f32", wire.pack, 1, { { 1e39, 0, 0 } })
    raises("axes must be", wire.pack, 1, POINTS, { axes = "xy" })
    raises("from must be a whole number from 1 to 3", wire.pack, 1, POINTS, { from = 4 })
    raises("unknown option 'form'", wire.pack, 1, POINTS, { form = 1 })
    raises("moving must be a boolean", wire.pack_rest, POINTS)
    raises("must be a string", wire.unpack, nil)
  end)
end)
