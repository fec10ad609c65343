local Random = require("spec.reference.random")
local by_hand = require("spec.save.by_hand")
local program = require("spec.program")
local sample = require("spec.save.sample")
local vp = require("voxelpath")

local section, number, chunk = by_hand.section, by_hand.number, by_hand.chunk
local MATS = section("MATS", by_hand.material(4, "rock", 1) .. by_hand.material(5, "water", 2))
local EMPTY_PLANE = ("\0"):rep(512)

local function refused(cause, bytes)
  local world, message = vp.deserialize(bytes)
  assert.is_nil(world)
  assert.matches(cause, message, 1, true)
end

local function with_rules(text)
  return by_hand.save(section("host", "voxelpath.lua\n" .. text))
end

describe("the save format", function()
  it("opens the save that version 0.1 wrote", function()
    sample.verify(assert(vp.open(sample.FIXTURE)))
  end)

  it("writes the same bytes on every machine and Lua version", function()
    local bytes = program.read(sample.FIXTURE)
    assert(assert(vp.deserialize(bytes)):serialize() == bytes, "the bytes differ")
  end)

  it("is as the manual describes it", function()
    local index = 3 + 16 * 2 + 256 * 1
    local plane = EMPTY_PLANE:sub(1, math.floor(index / 8)) .. string.char(2 ^ (index % 8))
    local cells = chunk(-16, { 4 }) .. chunk(16, { 0, 4, 5 }, EMPTY_PLANE .. (plane .. EMPTY_PLANE):sub(1, 512))
    local rules = section("host", "voxelpath.lua\n{k12:capabilities{s3:key}k6:origin{n1p-2;n0p0;n0p0;}k3:newt}")
    local world = assert(vp.deserialize(by_hand.save(rules .. MATS .. section("CELL", cells))))
    assert.same({ rock = { solid = true, cost = 2 }, water = { liquid = true, cost = 2 } }, world:materials())
    assert.same(
      { "rock", "water", "air" },
      { world:get({ -9, 9, 9 }), world:get({ 19, 2, 1 }), world:get({ 18, 2, 1 }) }
    )
    assert.equal(0.25, (world:center(0, 0, 0)))
    assert.is_true(world:mask("key"):has("key"))
  end)

  it("skips an optional section of a later version, and a C host's own", function()
    local bytes = by_hand.save(section("host", "theirs") .. section("note", "?") .. MATS)
    assert.truthy(assert(vp.deserialize(bytes)):materials().rock)
  end)

  it("refuses a later version, and a section that it would need", function()
    refused("newer version", by_hand.save(MATS, 2))
    refused("newer version", by_hand.save(section("NEXT", "")))
  end)

  it("names what is wrong with bytes that are no save", function()
    local bytes = by_hand.save(MATS)
    refused("empty", "")
    refused("not a voxelpath save", "type octile\n")
    refused("as if it were text", (bytes:gsub("\r\n", "\n")))
    refused("more bytes follow", bytes .. "\n")
  end)

  it("refuses every cut and every changed byte", function()
    local world = vp.world({ materials = { rock = { solid = true } } })
    world:set({ 1, 2, 3 }, "rock")
    local bytes = world:serialize()
    for i = 1, #bytes - 1 do
      refused("cut short", bytes:sub(1, i))
    end
    for i = 1, #bytes do
      refused(
        "cannot open",
        bytes:sub(1, i - 1) .. string.char((bytes:byte(i) + i % 255 + 1) % 256) .. bytes:sub(i + 1)
      )
    end
  end)

  it("refuses impossible contents under a good checksum", function()
    local box = by_hand.pos(0, 0, 0) .. by_hand.pos(2 ^ 30, 2 ^ 30, 2 ^ 30)
    for cause, sections in pairs({
      ["runs past its end"] = section("CELL", chunk(0, { 4 }), 18e9),
      ["cut short"] = section("CELL", chunk(0, { 4, 5 }, "short")),
      ["impossible header"] = section("CELL", chunk(1, { 4 })),
      ["coordinate"] = section("CELL", chunk(2 ^ 31 - 16, { 4 })),
      ["chunk twice"] = section("CELL", chunk(0, { 4 }):rep(2)),
      ["no material number 3"] = section("CELL", chunk(0, { 3 })),
      ["no material number 6"] = section("BACK", number(6, 3)),
      ["material twice"] = section("CELL", chunk(0, { 4, 4 }, EMPTY_PLANE)),
      ["palette lacks"] = section("CELL", chunk(0, { 0, 4, 5 }, (EMPTY_PLANE:sub(2) .. "\128"):rep(2))),
      ["out of order"] = section("MATS", by_hand.material(4, "rock", 1)),
      ["unknown flags"] = section("MATS", by_hand.material(6, "odd", 128)),
      ["name must have"] = section("MATS", by_hand.material(6, ("x"):rep(256), 0)),
      ["end of its section"] = section("ZONE", box .. "unended"),
      ["past the limit of 4096"] = section("OBST", box .. "\0" .. number(4, 2)),
      ["256 sections"] = section("note", ""):rep(256),
    }) do
      refused(cause, by_hand.save(MATS .. sections))
    end
  end)

  it("runs nothing in the Lua section, and checks it as it would a script", function()
    refused("cannot be read", with_rules("return os.exit()"))
    refused("cannot be read", with_rules(("{"):rep(1000)))
    refused("cannot be read", with_rules("{s999999999:}"))
    refused("cannot be read", with_rules("{}{}"))
    refused("cell_size", with_rules("{k9:cell_sizen0p0;}"))
    refused("unknown tag 'ice'", with_rules("{k12:region_types{{k3:def{k5:where{k4:cells3:ice}}k4:names1:x}}}"))
  end)

  it("opens or refuses a changed save whose checksum was made good, and never raises", function()
    local world =
      vp.world({ materials = { slab = { solid = true, tags = { "x" }, boxes = { { 0, 0, 0, 1, 1, 1 } } } } })
    world:region_type("hop", { where = { floor = "x" }, moves = { { by = { 1, 0, 0 }, cost = 0.5 } } })
    world:fill({ 0, 0, 0 }, { 15, 15, 15 }, "slab")
    world:link({ 0, 0, 0 }, { 1, 1, 1 }, { name = "l", requires = "hop" })
    local body, opened, rounds = world:serialize():sub(1, -5), 0, 0
    Random.rounds(150, function(random)
      local i = random:int(21, #body)
      local result, message =
        vp.deserialize(by_hand.seal(body:sub(1, i - 1) .. string.char(random:int(0, 255)) .. body:sub(i + 1)))
      assert.is_string(result and result:serialize() or message)
      opened, rounds = opened + (result and 1 or 0), rounds + 1
    end)
    assert(rounds < 150 or (opened > 0 and opened < rounds))
  end)
end)
